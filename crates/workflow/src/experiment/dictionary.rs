//! A dictionary of the target's strings, in the syntax that libFuzzer and AFL++ share.

use super::refuse;
use crate::{Mapped, WorkflowError};
use crucible_evidence::store;
use object::{Object, ObjectSection};
use std::{collections::BTreeSet, ops::RangeInclusive, path::Path};

/// libFuzzer's limits, which are the stricter ones.
const WORD_LENGTH: RangeInclusive<usize> = 2..=64;
const MAX_WORDS: usize = 1 << 14;

/// ASan aligns each constant of instrumented code to this, and puts at least so many zeros after it.
const ASAN_ALIGNMENT: u64 = 32;
const ASAN_PADDING: [u8; 16] = [0; 16];

pub fn write(binary: &Path, file: &Path) -> Result<(), WorkflowError> {
    let bytes = Mapped::open(binary)?;
    let constants = object::File::parse(&*bytes).ok().and_then(|elf| {
        let section = elf.section_by_name(".rodata")?;
        Some(words(section.data().ok()?, section.address()))
    });
    let Some(words) = constants.filter(|words| !words.is_empty()) else {
        return refuse(format!("{} holds no strings to make a dictionary of", binary.display()));
    };
    let lines = words.iter().take(MAX_WORDS).map(|word| format!("\"{word}\"\n"));
    Ok(store::write(file, lines.collect::<String>())?)
}

/// The sanitizer and the fuzzer are not instrumented, so padding tells the target's strings from
/// theirs. Without ASan nothing does, and all are taken.
fn words(constants: &[u8], address: u64) -> BTreeSet<&str> {
    let (mut padded, mut all, mut start) = (BTreeSet::new(), BTreeSet::new(), 0);
    for text in constants.split(|&byte| byte == 0) {
        let end = start + text.len();
        let is_padded = (address + start as u64).is_multiple_of(ASAN_ALIGNMENT)
            && constants[end..].starts_with(&ASAN_PADDING);
        for word in str::from_utf8(text).into_iter().flat_map(fixed_parts) {
            all.insert(word);
            padded.extend(is_padded.then_some(word));
        }
        start = end + 1;
    }
    let has_asan = all.contains("AddressSanitizer");
    if has_asan { padded } else { all }
}

/// What an input could hold of a name: all of it, or of `blk.%d.attn_q` the parts around the gap.
/// None of the characters needs escaping.
fn fixed_parts(text: &str) -> impl Iterator<Item = &str> {
    let is_name =
        text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"%._-/<>|[]".contains(&byte));
    let mut parts = text.split('%');
    let first = parts.next();
    let rest = parts.filter_map(|part| Some(part.split_once(['s', 'd', 'i', 'u', 'x', 'X'])?.1));
    first.into_iter().chain(rest).filter(move |part| is_name && WORD_LENGTH.contains(&part.len()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keeps_the_padded_names_of_a_binary_with_asan() {
        let padded = ["blk.%zu.attn_q", "gpt2", "not a name"].map(|text| format!("{text:\0<32}"));
        let constants = padded.concat() + "AddressSanitizer\0max_len\0";
        assert_eq!(words(constants.as_bytes(), 64), [".attn_q", "blk.", "gpt2"].into());
        assert_eq!(words(b"gpt2\0\"quoted\"\0%s.size\0", 3), [".size", "gpt2"].into());
    }
}
