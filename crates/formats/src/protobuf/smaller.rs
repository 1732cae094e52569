//! The cuts that shorten a message.

use std::collections::VecDeque;
use std::ops::Range;

use super::message::{Message, Value};
use super::site::Path;
use crate::shared::splice::divisions;

/// Deeper cuts come into reach as the file gets smaller.
const MAX_CUTS: usize = 512;
const MAX_PARTS: usize = 32;

pub enum Cut {
    Fields(Path, Range<usize>),
    Unread(Path),
    /// Keeps this many bytes of a field.
    Shorten(Path, usize),
}

pub fn cuts(root: &Message<'_>) -> Vec<Cut> {
    let (mut cuts, mut waiting) = (Vec::new(), VecDeque::from([(Path::new(), root)]));
    while let Some((path, message)) = waiting.pop_front().filter(|_| cuts.len() < MAX_CUTS) {
        // The first run is the whole, which the parent's cuts cover.
        let runs = divisions(message.fields().len(), MAX_PARTS).skip(1);
        cuts.extend(runs.map(|run| Cut::Fields(path.clone(), run)));
        if !message.unread().is_empty() {
            cuts.push(Cut::Unread(path.clone()));
        }
        for (at, field) in message.fields().iter().enumerate().take(MAX_PARTS) {
            let path = [&path[..], &[at]].concat();
            match &field.value {
                Value::Message(inner) | Value::Group(inner) => waiting.push_back((path, inner)),
                Value::Bytes(bytes) if bytes.len() > 1 => {
                    cuts.push(Cut::Shorten(path, bytes.len() / 2));
                }
                _ => {}
            }
        }
    }
    cuts
}

impl Cut {
    pub fn make(&self, root: &mut Message<'_>) -> Option<()> {
        match self {
            Self::Fields(path, run) => drop(root.at_mut(path)?.fields_mut().drain(run.clone())),
            Self::Unread(path) => root.at_mut(path)?.set_unread(Vec::new()),
            Self::Shorten(path, len) => {
                let value = &mut root.field_mut(path)?.value;
                *value = match value {
                    Value::Bytes(std::borrow::Cow::Borrowed(bytes)) => bytes.get(..*len)?.into(),
                    _ => value.bytes()?.get(..*len)?.to_vec().into(),
                };
            }
        }
        Some(())
    }
}
