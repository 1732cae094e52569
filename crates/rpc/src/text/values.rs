//! The values on the right of `=`.

use crate::{
    Marker, Profile,
    message::{Handle, Message, Slot},
    profile::Field,
};

/// For all requests of a sequence together, and for one reply.
pub const MAX_BYTES: usize = 64 << 20;

/// The names of handles, without the `$`. Handle 1 has the first.
pub struct Names<'t>(pub Vec<&'t str>);

impl Names<'_> {
    pub fn handle(&self, word: &str) -> Result<Handle, String> {
        let index = self.0.iter().position(|&name| word.strip_prefix('$') == Some(name));
        let index = index.ok_or_else(|| format!("no step keeps {word:?}; write `-> $name`"))?;
        Handle::try_from(index + 1).map_err(|_| "a sequence has at most 255 handles".into())
    }

    /// A number, or a handle with a number added to it.
    pub fn put(&self, message: &mut Message, slot: Slot, word: &str) -> Result<(), String> {
        let (mut handle, mut value) = (None, word);
        if word.starts_with('$') {
            if slot.width != 8 {
                return Err(format!(
                    "{word:?} is an address, and this field is too narrow for one"
                ));
            }
            let (name, added) = word.split_at(word.find(['+', '-']).unwrap_or(word.len()));
            handle = Some(self.handle(name)?);
            value = if added.is_empty() { "0" } else { added.trim_start_matches('+') };
        }
        message.point(slot, handle, number(value, slot)?);
        Ok(())
    }

    /// A list for the field's first elements, or a text in quotes.
    pub fn assign(
        &self,
        profile: &Profile,
        message: &mut Message,
        field: &Field,
        value: &str,
    ) -> Result<(), String> {
        let quoted = value.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
        let words: Vec<String> = match quoted.filter(|_| field.width == 1) {
            Some(text) => text.bytes().map(|byte| byte.to_string()).collect(),
            None => value.split(',').map(String::from).collect(),
        };
        if words.len() > field.count {
            return Err(format!("{} takes at most {} values", field.name, field.count));
        }
        for (slot, word) in field.slots(0).zip(words) {
            match profile.names_of(&field.name).and_then(|it| it.get(&word.to_ascii_lowercase())) {
                Some(&value) => message.set(slot, value),
                None => self.put(message, slot, &word)?,
            }
        }
        Ok(())
    }
}

/// Decimal, hexadecimal or negative. With a point, it is a 32-bit float.
pub fn number(word: &str, slot: Slot) -> Result<u64, String> {
    let digits = word.strip_prefix('-').unwrap_or(word).to_ascii_lowercase();
    let size = match digits.strip_prefix("0x") {
        Some(digits) => u64::from_str_radix(digits, 16).ok(),
        None => digits.parse().ok(),
    };
    let float = || word.parse::<f32>().ok().filter(|_| word.contains('.') && slot.width == 4);
    match size {
        Some(size) if size > slot.largest() => {
            Err(format!("{word} does not fit in {} bits", 8 * slot.width))
        }
        Some(size) if word.starts_with('-') => Ok(size.wrapping_neg() & slot.largest()),
        Some(size) => Ok(size),
        None => float().map(|it| it.to_bits().into()).ok_or(format!("{word:?} is not a value")),
    }
}

/// Hexadecimal bytes, or `marker:SIZE`.
pub fn data(word: &str, marker: &Marker) -> Result<Vec<u8>, String> {
    let Some(size) = word.strip_prefix("marker:") else {
        return hex::decode(word).map_err(|_| "data is pairs of hex digits, or marker:SIZE".into());
    };
    match number(size, Slot::plain(0, 8))? as usize {
        size if size > MAX_BYTES => Err(too_large()),
        size => Ok(marker.repeated(size)),
    }
}

pub fn too_large() -> String {
    format!("a sequence holds at most {} MiB", MAX_BYTES >> 20)
}
