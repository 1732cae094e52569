//! A graph request, taken apart so that nodes and tensors can come and go.

use crate::{
    Profile,
    message::{Message, Slot},
    script::Step,
    view::View,
};

#[derive(Clone, Default)]
pub struct Graph {
    /// The request's fixed part.
    pub head: Message,
    pub nodes: Vec<u64>,
    pub tensors: Vec<Message>,
}

impl Graph {
    pub fn of(profile: &Profile, step: &Step) -> Option<Self> {
        let (view, message) = (View::of(profile, step)?, &step.message);
        let tensor = |&start: &usize| message.part(start..start + profile.tensor.size);
        Some(Self {
            nodes: view.nodes.as_ref()?.slots(0).map(|slot| message.get(slot)).collect(),
            head: message.part(0..view.command.request.size),
            tensors: view.tensors.iter().map(tensor).collect(),
        })
    }

    pub fn message(&self, profile: &Profile) -> Message {
        let mut message = self.head.clone();
        let mut add = |value: u64, width: usize| {
            let offset = message.bytes.len();
            message.resize(offset + width);
            message.set(Slot::plain(offset, width), value);
        };
        add(self.nodes.len() as u64, profile.graph_count_width);
        self.nodes.iter().for_each(|&node| add(node, 8));
        add(self.tensors.len() as u64, profile.graph_count_width);
        self.tensors.iter().for_each(|tensor| message.append(tensor));
        message
    }
}
