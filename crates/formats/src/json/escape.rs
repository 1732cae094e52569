//! Between what a string says and how it is spelt.

use std::borrow::Cow;

const SHORT: [(u8, u8); 8] = [
    (b'"', b'"'),
    (b'\\', b'\\'),
    (b'/', b'/'),
    (b'b', 0x08),
    (b'f', 0x0c),
    (b'n', b'\n'),
    (b'r', b'\r'),
    (b't', b'\t'),
];

/// The plainest valid spelling. Bytes that are not UTF-8 become replacement characters.
pub fn escaped(text: &[u8]) -> Vec<u8> {
    let mut spelt = Vec::with_capacity(text.len());
    for byte in String::from_utf8_lossy(text).bytes() {
        if byte >= b' ' && byte != b'"' && byte != b'\\' {
            spelt.push(byte);
        } else if let Some(&(letter, _)) = SHORT.iter().find(|(_, meant)| *meant == byte) {
            spelt.extend([b'\\', letter]);
        } else {
            spelt.extend(format!("\\u{byte:04x}").bytes());
        }
    }
    spelt
}

/// The same text, with the characters that `chosen` accepts spelt as `\u` escapes.
pub fn respelt(spelt: &[u8], mut chosen: impl FnMut() -> bool) -> Vec<u8> {
    let mut out = Vec::new();
    for character in String::from_utf8_lossy(&decoded(spelt)).chars() {
        if chosen() {
            for unit in character.encode_utf16(&mut [0; 2]) {
                out.extend(format!("\\u{unit:04X}").bytes());
            }
        } else {
            out.extend(escaped(character.encode_utf8(&mut [0; 4]).as_bytes()));
        }
    }
    out
}

fn code_unit(text: &[u8]) -> Option<u16> {
    let digits = text.strip_prefix(b"\\u")?.get(..4)?;
    digits.iter().try_fold(0, |unit, &it| Some(unit << 4 | char::from(it).to_digit(16)? as u16))
}

/// The character that `text` starts with an escape for, and the length of that escape.
fn escape_at(text: &[u8]) -> Option<(char, usize)> {
    if let Some(&(_, meant)) = SHORT.iter().find(|(letter, _)| text.get(1) == Some(letter)) {
        return Some((meant.into(), 2));
    }
    let units = [code_unit(text)?].into_iter().chain(code_unit(&text[6..]));
    let character = char::decode_utf16(units).next()?.ok()?;
    Some((character, 6 * character.len_utf16()))
}

/// Adds what `spelt` says to `out`, and tells whether every escape was one.
fn decode(mut spelt: &[u8], out: &mut Vec<u8>) -> bool {
    let mut is_sound = true;
    while let Some(at) = spelt.iter().position(|&byte| byte == b'\\') {
        let escape = escape_at(&spelt[at..]);
        is_sound &= escape.is_some();
        let (character, len) = escape.unwrap_or(('\\', 1));
        out.extend(&spelt[..at]);
        out.extend(character.encode_utf8(&mut [0; 4]).bytes());
        spelt = &spelt[at + len..];
    }
    out.extend(spelt);
    is_sound
}

/// A backslash that starts no escape stands for itself.
pub fn decoded(spelt: &[u8]) -> Cow<'_, [u8]> {
    if !spelt.contains(&b'\\') {
        return spelt.into();
    }
    let mut text = Vec::new();
    decode(spelt, &mut text);
    text.into()
}

/// What is wrong with a spelling, if anything is.
pub fn flaw(spelt: &[u8]) -> Option<&'static str> {
    if str::from_utf8(spelt).is_err() {
        Some("is not UTF-8")
    } else if spelt.iter().any(|&byte| byte < b' ') {
        Some("holds a control character")
    } else if spelt.contains(&b'\\') && !decode(spelt, &mut Vec::new()) {
        Some("has a bad escape or half of a surrogate pair")
    } else {
        None
    }
}
