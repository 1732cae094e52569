//! NumPy's `.npy`, on its own or as a member of an archive.

use super::{Reading, Source, Tensor};
use crate::{Unreadable, element::Element};
use crucible_evidence::values::Header;
use crucible_formats::headers;

pub const MAGIC: &[u8] = b"\x93NUMPY";
const MAX_HEADER_LEN: u64 = 1 << 20;

pub fn read(source: &mut Source) -> Reading<Tensor> {
    parse(source.len(), |at, len| source.pin(at, len))
}

/// Reads the header of a file of `size` bytes. `bytes` is asked for one stretch after another.
pub fn parse(size: u64, mut bytes: impl FnMut(u64, u64) -> Reading<Vec<u8>>) -> Reading<Tensor> {
    let mut at = 0;
    let mut next = |len: u64| {
        at += len;
        if at > size { Err(Unreadable::CutShort) } else { bytes(at - len, len) }
    };
    let length_width = match next(8)?.strip_prefix(MAGIC) {
        Some([1, 0]) => 2,
        Some([2 | 3, 0]) => 4,
        Some([major, minor]) => {
            return Err(Unreadable::Malformed(format!("its version {major}.{minor} is unknown")));
        }
        _ => return Err(Unreadable::malformed("it is not an .npy file")),
    };
    let text_len = next(length_width)?.iter().rfold(0, |len, &byte| len << 8 | u64::from(byte));
    if text_len > MAX_HEADER_LEN {
        return Err(Unreadable::Malformed(format!("its header passes {MAX_HEADER_LEN} bytes")));
    }
    let text = next(text_len)?;
    let header = headers::npy(&text).map_err(Unreadable::Malformed)?;
    let descr = header.descr.strip_prefix('\'').and_then(|it| it.strip_suffix('\''));
    let Some((descr, element)) = descr.and_then(|it| Some((it.into(), Element::of_numpy(it)?)))
    else {
        return Err(Unreadable::Unsupported(header.descr));
    };
    if !text.ends_with(b"\n") {
        return Err(Unreadable::malformed("its header does not end with a line feed"));
    }
    // Python 2 reads such a number as octal, and Python 3 not at all.
    let is_octal = |it: &[u8]| !it[0].is_ascii_digit() && it[1] == b'0' && it[2].is_ascii_digit();
    if text.windows(3).any(is_octal) {
        return Err(Unreadable::malformed("a size in its header starts with a zero"));
    }
    let (len, held) = (header.data_len.map_err(Unreadable::Malformed)?, size - at);
    if len != held {
        let flaw = if held < len { "is cut short" } else { "has trailing bytes" };
        let why = format!("it {flaw}: the header calls for {len} bytes of data, not {held}");
        return Err(Unreadable::Malformed(why));
    }
    let (shape, fortran_order) = (header.shape, header.fortran_order);
    let header = Header { name: None, descr, shape, fortran_order };
    Ok(Tensor { header, element, len, stored: at..size, member: None })
}
