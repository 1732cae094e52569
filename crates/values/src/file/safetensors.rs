//! safetensors: a length, a JSON header, and data without gaps.

use super::{Reading, Source, Tensor};
use crate::{Unreadable, element::Element};
use crucible_evidence::values::Header;
use crucible_formats::headers::{self, SafetensorsEntry};

pub fn read(source: &mut Source) -> Reading<Vec<Tensor>> {
    let length = source.pin(0, 4)?.iter().rfold(0, |len, &byte| len << 8 | u64::from(byte));
    let data_at = 8 + length;
    let head = source.pin(0, data_at)?;
    let mut entries =
        headers::safetensors(&head, source.len() - data_at).map_err(Unreadable::Malformed)?;
    entries.sort_by_key(|entry| entry.offsets);
    let tensor = |SafetensorsEntry { name, dtype, shape, offsets: [start, end] }| {
        let Some((element, descr)) = Element::of_safetensors(dtype) else {
            return Err(Unreadable::Unsupported(dtype.into()).within(Some(&name)));
        };
        let header = Header { name: Some(name), descr: descr.into(), shape, fortran_order: false };
        let stored = data_at + start..data_at + end;
        Ok(Tensor { header, element, len: end - start, stored, member: None })
    };
    entries.into_iter().map(tensor).collect()
}
