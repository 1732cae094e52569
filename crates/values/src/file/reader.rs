//! One tensor's elements, unpacked, checked and in little-endian order.

use super::{Reading, Stream, Tensor, inflate::Inflater};
use crate::{Unreadable, element::Element, numbers};

const PACKED_STEP: u64 = 64 << 10;

pub struct TensorReader<'s, 'f> {
    stream: &'s mut Stream<'f>,
    tensor: &'s Tensor,
    inflater: Option<Inflater>,
    /// The checksum so far, and the one that the archive states.
    crc: Option<(crc32fast::Hasher, u64)>,
}

impl<'s, 'f> TensorReader<'s, 'f> {
    /// The stream must not have passed the tensor's start.
    pub fn new(stream: &'s mut Stream<'f>, tensor: &'s Tensor) -> Reading<Self> {
        stream.skip_to(tensor.stored.start)?;
        let mut reader = Self { stream, tensor, inflater: None, crc: None };
        if let Some(member) = tensor.member {
            let packed = tensor.stored.end - tensor.stored.start;
            reader.inflater = member.is_deflated.then(|| Inflater::new(packed, PACKED_STEP));
            reader.crc = Some((crc32fast::Hasher::new(), member.crc));
            reader.unpack(&mut vec![0; member.header_len as usize])?;
        }
        Ok(reader)
    }

    fn unpack(&mut self, out: &mut [u8]) -> Reading<()> {
        match &mut self.inflater {
            Some(inflater) => inflater.fill(out, |packed| self.stream.fill(packed))?,
            None => self.stream.fill(out)?,
        }
        if let Some((crc, _)) = &mut self.crc {
            crc.update(out);
        }
        Ok(())
    }

    /// Reads whole elements.
    pub fn fill(&mut self, out: &mut [u8]) -> Reading<()> {
        self.unpack(out)?;
        if self.tensor.header.descr.starts_with('>') {
            numbers::swap_bytes(self.tensor.element.width(), out);
        }
        // Some readers take any other byte as true, and some compare it as a number.
        if self.tensor.element == Element::Bool && out.iter().fold(0, |all, byte| all | byte) > 1 {
            return Err(Unreadable::malformed("a boolean is neither 0 nor 1"));
        }
        Ok(())
    }

    /// Follows the last element.
    pub fn finish(self) -> Reading<()> {
        if let Some(inflater) = self.inflater {
            inflater.finish(|packed| self.stream.fill(packed))?;
        }
        match self.crc.is_none_or(|(crc, stated)| u64::from(crc.finalize()) == stated) {
            true => Ok(()),
            false => Err(Unreadable::malformed("its checksum is wrong")),
        }
    }
}
