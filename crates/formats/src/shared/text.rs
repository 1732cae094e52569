//! Editing and showing strings that may hold any bytes.

use super::pick;
use super::splice::{random_run, replaced};
use crate::Rng;

/// Pieces that text handling tends to get wrong: terminators, format directives, whitespace, and
/// UTF-8 that is long, combining, cut short, overlong or a surrogate.
const AWKWARD: &[&[u8]] = &[
    b"\0",
    b"%s",
    b"%d",
    b" ",
    b"\n",
    b"\t",
    b".",
    b"\\",
    b"\\x",
    b"<",
    b"'s",
    b"123",
    b"\xe2\x96\x81",
    b"\xe4\xb8\xad",
    b"\xf0\x9f\x98\x80",
    b"\xcc\x81",
    b"\xe2\x96",
    b"\xc0\x80",
    b"\xed\xa0\x80",
    b"\xff",
];

/// One to eight lower-case letters.
pub fn random_word(rng: &mut Rng) -> Vec<u8> {
    (0..rng.usize(1..=8)).map(|_| rng.lowercase() as u8).collect()
}

/// `text` after one random edit.
pub fn edited(rng: &mut Rng, text: &[u8]) -> Vec<u8> {
    let at = rng.usize(..=text.len());
    match (rng.u8(..8), random_run(rng, text.len(), 8)) {
        (0, Some(run)) => replaced(text, run, b""),
        (1, Some(run)) => text[..run.start].to_vec(),
        (2, Some(run)) => replaced(text, at..at, &text[run].repeat(rng.usize(1..=4))),
        (3, Some(run)) => replaced(text, run, &random_word(rng)),
        (4, _) => {
            // Fixed buffers tend to be a power of two long.
            let len = (1 << rng.u32(4..=9)) + rng.usize(..3) - 1;
            let mut stretched = text.to_vec();
            stretched.resize(len, rng.alphanumeric() as u8);
            stretched
        }
        _ => replaced(text, at..at, pick(rng, AWKWARD)),
    }
}

/// Whether `part`, which is not empty, occurs in `text`.
pub fn contains(text: &[u8], part: &str) -> bool {
    let part = part.as_bytes();
    text.windows(part.len()).any(|window| window[0] == part[0] && window == part)
}

/// The start of `text`, safe to print: whatever is not printable is escaped.
pub fn printable(text: &[u8]) -> String {
    const SHOWN: usize = 80;
    let mut shown = String::new();
    for chunk in text[..text.len().min(SHOWN)].utf8_chunks() {
        shown.extend(chunk.valid().escape_debug());
        shown.extend(chunk.invalid().escape_ascii().map(char::from));
    }
    if text.len() > SHOWN {
        shown += &format!("… ({} bytes, {})", text.len(), fingerprint(text));
    }
    shown
}

/// A short FNV-1a hash, by which two summaries differ when the parts left out do.
pub fn fingerprint(bytes: &[u8]) -> String {
    let step = |hash: u32, &byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193);
    format!("#{:08x}", bytes.iter().fold(0x811c_9dc5, step))
}

/// The fingerprint of the start of tensor data, so that a large model's weights stay unread.
pub fn start_of(data: &[u8]) -> String {
    fingerprint(&data[..data.len().min(4096)])
}

/// Stands for data that is not worth showing.
pub fn summary(data: &[u8]) -> String {
    format!("{} bytes, {}", data.len(), start_of(data))
}
