//! The headers of tensor containers, for a reader that streams a file and never holds all of it.

use crate::npy::header::Header;
use crate::safetensors::file::{File, Run};
use crate::safetensors::problems::problems;
use crate::safetensors::tensors::Entry;

/// The records of a zip archive.
pub mod zip {
    pub use crate::zip::{CENTRAL, Directory, End, Field, LOCAL, Record, records_problem};
}

pub struct NpyHeader {
    /// As Python spells it, such as `'<f4'`, with the quotes.
    pub descr: String,
    pub fortran_order: bool,
    pub shape: Vec<u64>,
    pub data_len: Result<u64, String>,
}

/// Reads the dictionary of an `.npy` file, or says why it is malformed.
pub fn npy(text: &[u8]) -> Result<NpyHeader, String> {
    let header = Header::parse(text)?;
    let (descr, data_len) = (header.dtype.shown(), header.data_len());
    Ok(NpyHeader { descr, fortran_order: header.fortran_order, shape: header.shape, data_len })
}

pub struct SafetensorsEntry {
    pub name: String,
    pub dtype: &'static str,
    pub shape: Vec<u64>,
    /// Counted from the end of the header.
    pub offsets: [u64; 2],
}

/// The tensors of a file that has `data_len` bytes behind `head`, or why it is malformed. `head`
/// is the length and the JSON header.
pub fn safetensors(head: &[u8], data_len: u64) -> Result<Vec<SafetensorsEntry>, String> {
    let mut file = File::parse(head).map_err(|error| error.to_string())?;
    file.data = vec![Run { len: data_len, ..Run::default() }];
    if let Some(problem) = problems(&file).into_iter().next() {
        return Err(problem);
    }
    let entries = file.header.value.items().iter().filter_map(|member| {
        let Entry { dtype, shape, offsets } = Entry::read(member)?;
        let name = String::from_utf8_lossy(&member.name()?).into_owned();
        Some(SafetensorsEntry { name, dtype: dtype.name, shape, offsets })
    });
    Ok(entries.collect())
}
