//! A GGUF file as a tree. It stores no length, count, offset or padding size, only how the file
//! departs from the true ones, so an edit cannot leave one stale.

use std::borrow::Cow;

use super::array::Array;
use super::names::{ALIGNMENT, ARCHITECTURE};
use super::parse::Stop;
use super::tensor::{MAX_NAME_LEN, Tensor};
use super::value::{Kind, Number, Value};
use crate::shared::claim::Claim;
use crate::shared::wire::ByteOrder;

pub const MAGIC: &str = "GGUF";
pub const HEADER_LEN: usize = 24;
pub const DEFAULT_ALIGNMENT: u64 = 32;

#[derive(Clone, Debug, PartialEq)]
pub struct Entry<'a> {
    pub key: Cow<'a, [u8]>,
    pub value: Value<'a>,
}

/// A field, by the index of its key or tensor, that the writer can be told to misstate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Site {
    KeyLength(usize),
    ValueType(usize),
    ElementType(usize),
    /// A string's length or an array's count.
    ValueLength(usize),
    NameLength(usize),
    Rank(usize),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Tree<'a> {
    pub order: ByteOrder,
    pub version: u32,
    pub key_count: Claim,
    pub tensor_count: Claim,
    pub entries: Vec<Entry<'a>>,
    pub tensors: Vec<Tensor<'a>>,
    /// The padding that followed the tables in the parsed file.
    pub padding: &'a [u8],
    /// How much of its last padding the file has, if it ends within it.
    pub last_padding: Option<u64>,
    /// Bytes after the last tensor, or everything from where the tables stopped making sense.
    pub tail: Cow<'a, [u8]>,
    /// Where the tables of the parsed file stopped making sense.
    pub stop: Option<Stop>,
    /// Set by a strategy. Parsing the result gives a tail instead.
    pub misstated: Option<(Site, u64)>,
}

impl<'a> Tree<'a> {
    pub fn new(order: ByteOrder, version: u32) -> Self {
        Self {
            order,
            version,
            key_count: Claim::TRUE,
            tensor_count: Claim::TRUE,
            entries: Vec::new(),
            tensors: Vec::new(),
            padding: &[],
            last_padding: None,
            tail: Cow::default(),
            stop: None,
            misstated: None,
        }
    }

    pub fn position(&self, key: &[u8]) -> Option<usize> {
        self.entries.iter().position(|entry| *entry.key == *key)
    }

    pub fn get(&self, key: &[u8]) -> Option<&Value<'a>> {
        Some(&self.entries[self.position(key)?].value)
    }

    pub fn array_mut(&mut self, key: &[u8]) -> Option<&mut Array<'a>> {
        let index = self.position(key)?;
        self.entries[index].value.array_mut()
    }

    /// Replaces a key's value, or adds the key.
    pub fn set(&mut self, key: impl Into<Cow<'a, [u8]>>, value: Value<'a>) {
        let key = key.into();
        match self.position(&key) {
            Some(index) => self.entries[index].value = value,
            None => self.entries.push(Entry { key, value }),
        }
    }

    pub fn remove(&mut self, key: &[u8]) {
        self.entries.retain(|entry| *entry.key != *key);
    }

    /// Whether a valid file stays valid when an arbitrary value is added under this key.
    pub fn accepts_key(&self, key: &[u8]) -> bool {
        !key.is_empty() && key != ALIGNMENT && self.position(key).is_none()
    }

    /// An array in this file's byte order.
    pub fn array<'v>(
        &self,
        element: Kind,
        values: impl IntoIterator<Item = Value<'v>>,
    ) -> Value<'a> {
        Value::Array(Array::new(self.order, element, values))
    }

    /// The stated alignment; `None` if it is not a `u32` power of two.
    pub fn stated_alignment(&self) -> Option<u64> {
        match self.get(ALIGNMENT).map(Value::number) {
            None => Some(DEFAULT_ALIGNMENT),
            Some(Some(Number { kind: Kind::U32, bits })) if bits.is_power_of_two() => Some(bits),
            Some(_) => None,
        }
    }

    /// The alignment that the data is laid out by.
    pub fn alignment(&self) -> u64 {
        self.stated_alignment().unwrap_or(DEFAULT_ALIGNMENT)
    }

    pub fn architecture(&self) -> Option<&[u8]> {
        self.get(ARCHITECTURE)?.string()
    }

    /// `name` under the architecture's prefix.
    pub fn model_key(&self, name: &[u8]) -> Option<Vec<u8>> {
        Some([self.architecture()?, b".", name].concat())
    }

    /// The index, and the name after the prefix, of each key of the architecture.
    pub fn model_keys(&self) -> impl Iterator<Item = (usize, &[u8])> {
        // An architecture called `general` must not lay claim to the container's own keys.
        let prefix = self.architecture().filter(|&name| name != b"general");
        self.entries.iter().enumerate().filter_map(move |(index, entry)| {
            Some((index, entry.key.strip_prefix(prefix?)?.strip_prefix(b".")?))
        })
    }

    pub fn model_position(&self, name: &[u8]) -> Option<usize> {
        self.model_keys().find(|(_, held)| *held == name).map(|(index, _)| index)
    }

    /// Sets a key of the architecture, if the file names one.
    pub fn set_model(&mut self, name: &[u8], value: Value<'a>) -> Option<()> {
        self.set(self.model_key(name)?, value);
        Some(())
    }

    /// Renames the architecture along with its keys, unless that would make two keys one.
    pub fn rename_architecture(&mut self, name: &[u8]) -> Option<()> {
        let renamed: Vec<_> =
            self.model_keys().map(|(index, rest)| (index, [name, b".", rest].concat())).collect();
        if self.architecture() == Some(name)
            || !renamed.iter().all(|(_, key)| self.accepts_key(key))
        {
            return None;
        }
        for (index, key) in renamed {
            self.entries[index].key = key.into();
        }
        self.set(ARCHITECTURE, Value::String(name.to_vec().into()));
        Some(())
    }

    pub fn tensor(&self, name: &[u8]) -> Option<&Tensor<'a>> {
        self.tensors.iter().find(|tensor| *tensor.name == *name)
    }

    /// Whether a valid file stays valid with one more tensor of this name.
    pub fn accepts_tensor(&self, name: &[u8]) -> bool {
        name.len() <= MAX_NAME_LEN && self.tensor(name).is_none()
    }

    /// Adds a tensor, unless its name is taken or too long.
    pub fn add_tensor(&mut self, tensor: Tensor<'a>) -> Option<()> {
        self.accepts_tensor(&tensor.name).then(|| {
            // A file without tensors need not be padded, but now it has to be.
            if self.tensors.is_empty() {
                self.last_padding = None;
            }
            self.tensors.push(tensor);
        })
    }
}
