//! What one build puts on the wire: its version, command numbers and message layouts.

mod derive;
mod dwarf;

use crate::{RpcError, message::Slot};
use crucible_evidence::{Sha256, store};
use serde::{Deserialize, Serialize};
use std::{collections::BTreeMap, path::Path};

/// No real message's fixed part comes near it.
const LARGEST_LAYOUT: usize = 1 << 20;
/// The client cannot do its work without these.
const NEEDED_COMMANDS: [&str; 2] = ["hello", "get_alignment"];

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Profile {
    /// Of the executable or shared library that holds the server's code.
    pub binary: Sha256,
    /// It is a macro, which a plain `-g` leaves out. Then only the handshake tells it.
    pub version: Option<String>,
    pub commands: Vec<Command>,
    pub tensor: Layout,
    /// The width of each of the two counts in a graph request.
    pub graph_count_width: usize,
    pub operations: BTreeMap<String, u64>,
    pub types: BTreeMap<String, u64>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Command {
    pub name: String,
    pub number: u8,
    pub request: Layout,
    pub tail: Tail,
    pub reply: Reply,
}

/// What follows a request's fixed part.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Tail {
    None,
    Data,
    /// A count, that many node ids, a count, and that many tensors.
    Graph,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reply {
    /// Or an empty one, which some versions send.
    None,
    Fixed(Layout),
    /// As many bytes as the request's `size` asks for.
    Data,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Layout {
    pub size: usize,
    pub fields: Vec<Field>,
    /// The name and offset of each tensor within it.
    pub tensors: Vec<(String, usize)>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Field {
    pub name: String,
    pub offset: usize,
    pub width: usize,
    pub count: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub address: Option<Address>,
}

/// The kinds of field that hold an address, and so differ from one run to the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Address {
    /// A buffer in the server.
    Buffer,
    /// A place in a buffer's memory.
    Data,
    /// A tensor in the client.
    Tensor,
}

impl Field {
    /// Each element, in a layout that starts at `start`.
    pub(crate) fn slots(&self, start: usize) -> impl ExactSizeIterator<Item = Slot> + use<> {
        let Self { offset, width, count, address, .. } = *self;
        (0..count).map(move |index| Slot { offset: start + offset + index * width, width, address })
    }
}

impl Layout {
    pub(crate) fn field(&self, name: &str) -> Option<&Field> {
        self.fields.iter().find(|field| field.name == name)
    }

    pub(crate) fn slot(&self, name: &str) -> Option<Slot> {
        self.field(name)?.slots(0).next()
    }

    fn is_sound(&self, tensor_size: usize) -> bool {
        let ends_within = |offset: usize, size: usize| offset.saturating_add(size) <= self.size;
        let fits = |field: &Field| {
            let widths = if field.address.is_some() { &[8][..] } else { &[1, 2, 4, 8] };
            widths.contains(&field.width)
                && ends_within(field.offset, field.width.saturating_mul(field.count))
        };
        self.size <= LARGEST_LAYOUT
            && self.fields.iter().all(fits)
            && self.tensors.iter().all(|&(_, offset)| ends_within(offset, tensor_size))
    }
}

impl Command {
    /// Where in the reply the address is that a later step may use.
    pub(crate) fn kept_at(&self) -> Option<u8> {
        let Reply::Fixed(reply) = &self.reply else { return None };
        reply.fields.iter().find(|field| field.address.is_some())?.offset.try_into().ok()
    }
}

impl Profile {
    /// Reads the debug information of an executable or a shared library.
    pub fn derive(path: &Path) -> Result<Self, RpcError> {
        let derived = derive::profile(&store::read(path)?).and_then(Self::checked);
        derived.map_err(|why| RpcError::NoProfile { path: path.into(), why })
    }

    /// Reads a stored profile. With `build`, it must be of that one.
    pub fn load(path: &Path, build: Option<Sha256>) -> Result<Self, RpcError> {
        let profile: Self = store::read_record(path)?;
        match build {
            Some(build) if build != profile.binary => {
                Err(RpcError::OtherBuild { path: path.into(), profile: profile.binary, build })
            }
            _ => profile.checked().map_err(|why| RpcError::NoProfile { path: path.into(), why }),
        }
    }

    fn checked(self) -> Result<Self, String> {
        if let Some(name) = NEEDED_COMMANDS.iter().find(|name| self.command(name).is_none()) {
            return Err(format!("its protocol has no command {name}"));
        }
        let replies = self.commands.iter().filter_map(|command| match &command.reply {
            Reply::Fixed(layout) => Some(layout),
            _ => None,
        });
        let requests = self.commands.iter().map(|command| &command.request);
        let sound =
            requests.chain(replies).chain([&self.tensor]).all(|it| it.is_sound(self.tensor.size));
        let has_ids = self.tensor.slot("id").is_some_and(|id| id.address.is_some());
        if sound && has_ids && [1, 2, 4, 8].contains(&self.graph_count_width) {
            return Ok(self);
        }
        Err("a field lies outside its message, or has a width that no field has".into())
    }

    pub(crate) fn command(&self, name: &str) -> Option<&Command> {
        self.commands.iter().find(|command| command.name.eq_ignore_ascii_case(name))
    }

    pub(crate) fn numbered(&self, number: u8) -> Option<&Command> {
        self.commands.iter().find(|command| command.number == number)
    }

    /// The names of a tensor field's values, where it has any.
    pub(crate) fn names_of(&self, field: &str) -> Option<&BTreeMap<String, u64>> {
        match field {
            "op" => Some(&self.operations),
            "type" => Some(&self.types),
            _ => None,
        }
    }
}

#[cfg(test)]
pub(crate) mod tests {
    use super::*;

    /// That of the pinned server, which is built if need be.
    pub fn pinned() -> &'static Profile {
        static PROFILE: std::sync::LazyLock<Profile> = std::sync::LazyLock::new(|| {
            Profile::derive(&crate::Server::build_stock(None, &|_| {}).unwrap()).unwrap()
        });
        &PROFILE
    }

    #[test]
    fn a_field_outside_its_message_is_refused() {
        let mut profile = pinned().clone();
        assert!(profile.clone().checked().is_ok());
        profile.tensor.fields[0].offset = profile.tensor.size - 1;
        assert!(profile.checked().is_err());
    }
}
