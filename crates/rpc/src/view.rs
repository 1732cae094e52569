//! A request's bytes as named fields.

use crate::{
    Profile,
    message::Slot,
    profile::{Address, Command, Field, Tail},
    script::Step,
};

/// A request that has its command's layout.
pub struct View<'p> {
    profile: &'p Profile,
    pub command: &'p Command,
    /// Of a graph.
    pub nodes: Option<Field>,
    /// Where each tensor starts.
    pub tensors: Vec<usize>,
}

/// A field of a request, or of its tensor with this index.
pub struct Place<'v> {
    pub tensor: Option<usize>,
    pub field: &'v Field,
    pub start: usize,
}

impl Place<'_> {
    pub fn slots(&self) -> impl ExactSizeIterator<Item = Slot> + use<> {
        self.field.slots(self.start)
    }
}

impl<'p> View<'p> {
    pub fn of(profile: &'p Profile, step: &Step) -> Option<Self> {
        let (command, bytes) = (profile.numbered(step.command?)?, &step.message.bytes);
        let tensors = command.request.tensors.iter().map(|tensor| tensor.1).collect();
        let (view, size) = (Self { profile, command, nodes: None, tensors }, command.request.size);
        match command.tail {
            Tail::None => (bytes.len() == size).then_some(view),
            Tail::Data => (bytes.len() >= size).then_some(view),
            Tail::Graph => {
                let width = profile.graph_count_width;
                let count_at = |offset| {
                    let count = Slot::plain(offset, width).read(bytes)? as usize;
                    (count <= bytes.len()).then_some(count)
                };
                let (offset, count) = (size + width, count_at(size)?);
                let (first, tensors) = (offset + 8 * count + width, count_at(offset + 8 * count)?);
                let address = Some(Address::Tensor);
                (first + tensors * profile.tensor.size == bytes.len()).then(|| Self {
                    nodes: Some(Field { name: "nodes".into(), offset, width: 8, count, address }),
                    tensors: (first..bytes.len()).step_by(profile.tensor.size).collect(),
                    ..view
                })
            }
        }
    }

    pub fn tensor_name(&self, index: usize) -> String {
        let named = self.command.request.tensors.get(index);
        named.map_or_else(|| format!("tensors[{index}]"), |(name, _)| name.clone())
    }

    /// The request's own fields first.
    pub fn places(&self) -> impl Iterator<Item = Place<'_>> {
        let own = self.command.request.fields.iter().chain(&self.nodes);
        let of_tensors = self.tensors.iter().enumerate().flat_map(|(index, &start)| {
            let fields = self.profile.tensor.fields.iter();
            fields.map(move |field| Place { tensor: Some(index), field, start })
        });
        own.map(|field| Place { tensor: None, field, start: 0 }).chain(of_tensors)
    }

    pub fn path(&self, place: &Place<'_>) -> String {
        match place.tensor {
            Some(index) => format!("{}.{}", self.tensor_name(index), place.field.name),
            None => place.field.name.clone(),
        }
    }
}
