//! The header's entries as tensors with their data. Storing them recomputes the offsets.

use super::dtype::Dtype;
use super::file::{File, METADATA, Run};
use crate::json::node::{Node, Value};
use crate::shared::claim::Claim;

pub const DTYPE: &str = "dtype";
pub const SHAPE: &str = "shape";
pub const OFFSETS: &str = "data_offsets";

/// What a readable entry says.
#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    pub dtype: Dtype,
    pub shape: Vec<u64>,
    pub offsets: [u64; 2],
}

fn numbers(value: &Value<'_>) -> Option<Vec<u64>> {
    value.is_array().then(|| value.items().iter().map(|item| item.value.number()).collect())?
}

impl Entry {
    pub fn read(member: &Node<'_>) -> Option<Self> {
        let fields =
            Some(&member.value).filter(|it| it.is_object() && !member.is_named(METADATA))?;
        Some(Self {
            dtype: Dtype::named(&fields.get(DTYPE)?.text()?)?,
            shape: numbers(fields.get(SHAPE)?)?,
            offsets: numbers(fields.get(OFFSETS)?)?.try_into().ok()?,
        })
    }

    /// Leaves the spelling of a field that stays the same.
    fn write(&self, member: &mut Node<'_>) -> Option<()> {
        let (old, fields) = (Self::read(member), &mut member.value);
        if old.as_ref().is_none_or(|old| old.dtype != self.dtype) {
            fields.set(DTYPE, Value::string(self.dtype.name))?;
        }
        if old.as_ref().is_none_or(|old| old.shape != self.shape) {
            fields.set(SHAPE, Value::array(self.shape.iter().map(Value::of)))?;
        }
        if old.is_none_or(|old| old.offsets != self.offsets) {
            fields.set(OFFSETS, Value::array(self.offsets.map(Value::of)))?;
        }
        Some(())
    }
}

#[derive(Clone, Debug)]
pub struct Tensor<'a> {
    pub member: Node<'a>,
    /// Its place in the header. New tensors come last.
    pub position: usize,
    pub dtype: Dtype,
    pub shape: Vec<u64>,
    pub offsets: [Claim; 2],
    pub data: Run<'a>,
}

impl Tensor<'_> {
    pub fn new(name: impl AsRef<[u8]>, dtype: Dtype, shape: &[u64]) -> Option<Self> {
        let mut tensor = Self {
            member: Node::member(name, Value::list(true, Vec::new())),
            position: usize::MAX,
            dtype,
            shape: Vec::new(),
            offsets: [Claim::TRUE; 2],
            data: Run { pattern: dtype.filler().into(), len: 0 },
        };
        tensor.recast(dtype, shape).map(|()| tensor)
    }

    /// Changes the type and the shape, and the data with them. Types of less than a byte get the
    /// last dimension that whole bytes need.
    pub fn recast(&mut self, dtype: Dtype, shape: &[u64]) -> Option<()> {
        let mut shape = shape.to_vec();
        if dtype.bits < 8 && dtype.size(&shape).is_none() {
            let last = shape.pop().unwrap_or(1);
            shape.push(last.checked_next_multiple_of(4)?);
        }
        self.data.len = dtype.size(&shape)?;
        if dtype != self.dtype {
            self.data.pattern = dtype.filler().into();
        }
        (self.dtype, self.shape) = (dtype, shape);
        Some(())
    }
}

pub struct Table<'a> {
    /// In the order of their data.
    pub tensors: Vec<Tensor<'a>>,
    /// The metadata and the entries that cannot be read, with their places.
    others: Vec<(usize, Node<'a>)>,
    /// The data that no tensor accounts for.
    pub rest: Vec<Run<'a>>,
}

impl<'a> Table<'a> {
    /// Each tensor gets the next bytes of the data, so that a wrong offset stays wrong.
    pub fn read(file: &File<'a>) -> Option<Self> {
        let header = Some(&file.header.value).filter(|header| header.is_object())?;
        let (mut entries, mut others) = (Vec::new(), Vec::new());
        for (position, member) in header.items().iter().cloned().enumerate() {
            match Entry::read(&member) {
                Some(entry) => entries.push((entry, position, member)),
                None => others.push((position, member)),
            }
        }
        entries.sort_by_key(|(entry, ..)| entry.offsets);
        let mut rest: Vec<_> = file.data.iter().rev().filter(|run| run.len > 0).cloned().collect();
        let (mut tensors, mut start) = (Vec::new(), 0u64);
        for (Entry { dtype, shape, offsets: [from, to] }, position, member) in entries {
            let data = rest.last_mut().map(|run| run.take(to.saturating_sub(from)));
            let data = data.unwrap_or_default();
            rest.pop_if(|run| run.len == 0);
            let end = start.checked_add(data.len)?;
            let offsets = [Claim::new(from, start), Claim::new(to, end)];
            tensors.push(Tensor { member, position, dtype, shape, offsets, data });
            start = end;
        }
        rest.reverse();
        Some(Self { tensors, others, rest })
    }

    pub fn find(&self, name: &[u8]) -> Option<usize> {
        self.tensors.iter().position(|tensor| tensor.member.is_named(name))
    }

    pub fn is_free(&self, name: &[u8]) -> bool {
        let name = String::from_utf8_lossy(name);
        name != METADATA && self.find(name.as_bytes()).is_none()
    }

    pub fn add(&mut self, tensor: Tensor<'a>) -> Option<()> {
        let is_free = self.is_free(&tensor.member.name()?);
        is_free.then(|| self.tensors.push(Tensor { position: usize::MAX, ..tensor }))
    }

    fn store(self, file: &mut File<'a>) -> Option<()> {
        let (mut members, mut data, mut start) = (self.others, Vec::new(), 0u64);
        for mut tensor in self.tensors {
            let end = start.checked_add(tensor.data.len)?;
            let offsets = [tensor.offsets[0].stated(start), tensor.offsets[1].stated(end)];
            Entry { dtype: tensor.dtype, shape: tensor.shape, offsets }
                .write(&mut tensor.member)?;
            members.push((tensor.position, tensor.member));
            data.push(tensor.data);
            start = end;
        }
        members.sort_by_key(|(position, _)| *position);
        *file.header.value.items_mut()? = members.into_iter().map(|(_, member)| member).collect();
        data.extend(self.rest);
        file.data = data;
        Some(())
    }
}

impl<'a> File<'a> {
    /// Lays the file out as `change` leaves its tensors, or leaves it alone if that declines.
    pub fn change(&mut self, change: impl FnOnce(&mut Table<'a>) -> Option<()>) -> Option<()> {
        let mut table = Table::read(self)?;
        change(&mut table)?;
        table.store(self)
    }
}
