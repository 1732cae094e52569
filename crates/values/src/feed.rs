//! Reading one whole file, and handing over the chunks of the tensors that are to be compared.

use crate::{
    Unreadable,
    file::{Reading, Stream, Tensor, TensorFile, TensorReader},
    meeting::{Chunk, Seat},
    numbers::count_nans,
};
use crucible_evidence::Sha256;

/// Small enough that a chunk is still in the cache when it is hashed and compared.
pub const CHUNK_BYTES: usize = 256 << 10;

pub struct Wanted {
    pub tensor: usize,
    /// The elements in a chunk, which are as many in the other file.
    pub chunk_len: usize,
    pub transposed: bool,
}

pub struct Fed {
    pub sha256: Sha256,
    /// Those in the tensors that were not wanted.
    pub other_nans: u64,
}

/// Hands over the wanted tensors in their order. Every other byte is read and checked as well.
pub fn feed(file: &TensorFile, wanted: &[Wanted], seat: &Seat<'_>) -> Reading<Fed> {
    let mut places = vec![None; file.tensors.len()];
    wanted.iter().enumerate().for_each(|(place, it)| places[it.tensor] = Some(place));
    let (mut stream, mut other_nans) = (file.source.stream(), 0);
    let (mut next, mut postponed) = (0, Vec::new());
    for (tensor, place) in file.tensors.iter().zip(places) {
        let named = |cause: Unreadable| cause.within(tensor.header.name.as_deref());
        match place {
            None => other_nans += drain(&mut stream, tensor, seat).map_err(named)?,
            Some(place) if place == next => {
                hand_over(&mut stream, tensor, (place, &wanted[place]), seat).map_err(named)?;
                next += 1;
            }
            Some(place) => {
                stream.skip_to(tensor.stored.start)?;
                let before = stream.clone();
                stream.skip_to(tensor.stored.end)?;
                postponed.push((place, tensor, before, stream.digest()));
            }
        }
    }
    // A tensor that came out of turn is read again. The hash resumes at its start, and arrives
    // where it did the first time only if the bytes are the same.
    postponed.sort_by_key(|(place, ..)| *place);
    for (place, tensor, mut stream, after) in postponed {
        hand_over(&mut stream, tensor, (place, &wanted[place]), seat)
            .map_err(|cause| cause.within(tensor.header.name.as_deref()))?;
        if stream.digest() != after {
            return Err(Unreadable::Changed);
        }
    }
    Ok(Fed { sha256: stream.finish()?, other_nans })
}

/// The start and the length of each part of `total`.
fn parts(total: u64, most: usize) -> impl Iterator<Item = (u64, usize)> {
    (0..total).step_by(most).map(move |start| (start, (total - start).min(most as u64) as usize))
}

fn drain(stream: &mut Stream<'_>, tensor: &Tensor, seat: &Seat<'_>) -> Reading<u64> {
    let (mut reader, mut bytes, mut nans) = (TensorReader::new(stream, tensor)?, Vec::new(), 0);
    for (_, len) in parts(tensor.len, CHUNK_BYTES) {
        seat.check()?;
        bytes.resize(len, 0);
        reader.fill(&mut bytes)?;
        nans += count_nans(tensor.element, &bytes);
    }
    reader.finish().map(|()| nans)
}

fn hand_over(
    stream: &mut Stream<'_>,
    tensor: &Tensor,
    (pair, wanted): (usize, &Wanted),
    seat: &Seat<'_>,
) -> Reading<()> {
    let (mut reader, width) = (TensorReader::new(stream, tensor)?, tensor.element.width());
    let mut whole = vec![0; if wanted.transposed { tensor.len as usize } else { 0 }];
    whole.chunks_mut(CHUNK_BYTES).try_for_each(|part| reader.fill(part))?;
    let mut order = wanted.transposed.then(|| fortran_positions(&tensor.header.shape));
    for (start, len) in parts(tensor.elements(), wanted.chunk_len) {
        let mut bytes = seat.buffer(len * width);
        match &mut order {
            None => reader.fill(&mut bytes)?,
            Some(order) => {
                for (element, at) in bytes.chunks_exact_mut(width).zip(order) {
                    element.copy_from_slice(&whole[at * width..][..width]);
                }
            }
        }
        seat.deliver(Chunk { pair, start, bytes })?;
    }
    reader.finish()
}

/// Where Fortran order stores each element, in C order.
fn fortran_positions(shape: &[u64]) -> impl Iterator<Item = usize> + use<> {
    let (mut axes, mut stride, mut position) = (Vec::new(), 1, 0);
    for &size in shape {
        axes.push((0, size as usize, stride));
        stride *= size as usize;
    }
    std::iter::repeat_with(move || {
        let current = position;
        for (index, size, stride) in axes.iter_mut().rev() {
            (*index, position) = (*index + 1, position + *stride);
            if index < size {
                break;
            }
            (*index, position) = (0, position - *size * *stride);
        }
        current
    })
}
