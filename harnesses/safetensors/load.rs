//! Uses a file as an application would: reads it, slices its tensors and saves them again.

use safetensors::slice::TensorIndexer::{self, Narrow, Select};
use safetensors::tensor::TensorView;
use safetensors::{SafeTensorError, SafeTensors};
use std::ffi::{CString, c_char};
use std::hint::black_box;
use std::num::NonZero;
use std::ops::Bound::{Excluded, Included};

unsafe extern "C" {
    safe fn crucible_entry_accept();
    fn crucible_entry_message(text: *const c_char);
}

/// Slices stay small, so that any large allocation is the file's doing.
const SLICED_AXES: usize = 3;
const SLICED_LEN: usize = 5;

fn report(error: impl ToString) {
    let text = CString::new(error.to_string()).unwrap_or_default();
    // SAFETY: the text ends in a NUL and outlives the call.
    unsafe { crucible_entry_message(text.as_ptr()) }
}

fn slice(tensor: &TensorView<'_>) {
    let ways: [fn(usize) -> TensorIndexer; 4] = [
        |_| (..).into(),
        |size| Select(size / 2),
        |size| (size.min(1)..size.min(SLICED_LEN)).into(),
        |size| Narrow(Included(0), Excluded(size.min(SLICED_LEN)), NonZero::new(2).unwrap()),
    ];
    for way in ways {
        let slices: Vec<_> = tensor.shape().iter().take(SLICED_AXES).map(|&it| way(it)).collect();
        match tensor.sliced_data(&slices) {
            Ok(parts) => {
                black_box((parts.remaining_byte_len(), parts.newshape()));
                parts.for_each(|part| _ = black_box(part.last().copied()));
            }
            Err(error) => _ = black_box(error.to_string()),
        }
    }
}

fn load(bytes: &[u8]) -> Result<(), SafeTensorError> {
    let file = SafeTensors::deserialize(bytes)?;
    crucible_entry_accept();
    let (_, header) = SafeTensors::read_metadata(bytes)?;
    for name in header.offset_keys() {
        let tensor = file.tensor(&name)?;
        black_box((tensor.dtype().to_string(), tensor.data().last().copied()));
        slice(&tensor);
    }
    let copy = safetensors::serialize(file.iter(), header.metadata().clone())?;
    black_box(SafeTensors::deserialize(&copy)?.tensors());
    crucible_entry_accept();
    Ok(())
}

/// A process outlives its aborts while fuzzing, and from the second panic on the default hook would
/// take the time to print a backtrace.
#[unsafe(no_mangle)]
extern "C" fn crucible_entry_prepare() {
    std::panic::set_hook(Box::new(|panic| eprintln!("thread 'main' {panic}")));
}

/// # Safety
/// `data` is not null and points to `size` bytes.
#[unsafe(no_mangle)]
unsafe extern "C" fn crucible_entry_load(data: *const u8, size: usize) {
    // SAFETY: the caller promises it.
    load(unsafe { std::slice::from_raw_parts(data, size) }).unwrap_or_else(report);
}
