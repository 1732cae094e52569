//! Inflating a member piece by piece, from bytes that the caller reads.

use super::Reading;
use crate::Unreadable;
use miniz_oxide::{
    DataFormat, MZError, MZFlush, MZStatus,
    inflate::stream::{InflateState, inflate},
};

pub struct Inflater {
    state: Box<InflateState>,
    input: Vec<u8>,
    used: usize,
    unread: u64,
    step: u64,
    has_ended: bool,
}

fn broken() -> Unreadable {
    Unreadable::malformed("it does not inflate to its stated size")
}

impl Inflater {
    /// Asks for `packed` bytes in all, and for at most `step` at once.
    pub fn new(packed: u64, step: u64) -> Self {
        let state = InflateState::new_boxed(DataFormat::Raw);
        Self { state, input: Vec::new(), used: 0, unread: packed, step, has_ended: false }
    }

    /// Fills `out` unless the stream ends first, and gives the length that it wrote.
    fn read(
        &mut self,
        out: &mut [u8],
        mut packed: impl FnMut(&mut [u8]) -> Reading<()>,
    ) -> Reading<usize> {
        let mut written = 0;
        while written < out.len() && !self.has_ended {
            if self.used == self.input.len() && self.unread > 0 {
                self.input.resize(self.unread.min(self.step) as usize, 0);
                packed(&mut self.input)?;
                (self.used, self.unread) = (0, self.unread - self.input.len() as u64);
            }
            let (input, rest) = (&self.input[self.used..], &mut out[written..]);
            let step = inflate(&mut self.state, input, rest, MZFlush::None);
            self.used += step.bytes_consumed;
            written += step.bytes_written;
            match step.status {
                Ok(MZStatus::StreamEnd) => self.has_ended = true,
                Ok(_) | Err(MZError::Buf) if step.bytes_consumed + step.bytes_written > 0 => {}
                _ => return Err(broken()),
            }
        }
        Ok(written)
    }

    pub fn fill(
        &mut self,
        out: &mut [u8],
        packed: impl FnMut(&mut [u8]) -> Reading<()>,
    ) -> Reading<()> {
        if self.read(out, packed)? == out.len() { Ok(()) } else { Err(broken()) }
    }

    /// Checks that the stream ends here, with the last packed byte.
    pub fn finish(mut self, packed: impl FnMut(&mut [u8]) -> Reading<()>) -> Reading<()> {
        let surplus = self.read(&mut [0], packed)? + self.input.len() - self.used;
        if surplus == 0 && self.unread == 0 { Ok(()) } else { Err(broken()) }
    }
}
