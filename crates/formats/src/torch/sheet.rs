//! Changing the tensors of one pickle together with the members of their storages.

use super::records::{self, filled, storage_name};
use super::tensor::Tensor;
use crate::Rng;
use crate::archive::Edit;
use crate::pickle::Graph;
use crate::shared::elements::FILLER;
use crate::zip::Member;

/// A pickle that is open for changes to its tensors.
pub struct Sheet<'p> {
    index: usize,
    pub pickle: &'p Member<'p>,
    pub graph: Graph<'p>,
}

impl<'p> Sheet<'p> {
    pub fn new((index, pickle): &'p (usize, Member<'p>)) -> Option<Self> {
        Some(Self { index: *index, pickle, graph: Graph::new(pickle.content()?) })
    }

    pub fn tensor(&self, rng: &mut Rng) -> Option<(usize, Tensor)> {
        rng.choice(Tensor::all(&self.graph))
    }

    /// Gives the tensor a key that is free and as many elements as it reaches, and makes the member.
    pub fn own_storage(&self, edit: &Edit<'_>, tensor: &mut Tensor) -> Option<Member<'static>> {
        let is_free =
            |key: &String| edit.tree.zip.find(&storage_name(self.pickle, key.as_bytes())).is_none();
        let first = edit.tree.zip.members.len();
        tensor.storage.key = (first..first + 16).map(|key| key.to_string()).find(is_free)?.into();
        tensor.storage.elements = tensor.reach()?;
        let len = tensor.storage.len().filter(|&len| len <= edit.max_len as u64 / 2)?;
        let name = storage_name(self.pickle, &tensor.storage.key);
        Member::new(&name, filled(FILLER, len), self.pickle.style())
    }

    /// Stores the edited pickle and the member that it needs, and drops those that it has let go.
    pub fn save(
        &self,
        edit: &mut Edit<'_>,
        edited: Vec<u8>,
        member: Option<Member<'static>>,
    ) -> Option<()> {
        edit.tree.zip.members[self.index].set_content(self.graph.admit(edited, true)?);
        edit.tree.zip.members.extend(member);
        records::tidy(&mut edit.tree.zip);
        Some(())
    }

    pub fn replace(&self, edit: &mut Edit<'_>, node: usize, mut tensor: Tensor) -> Option<()> {
        let member = self.own_storage(edit, &mut tensor)?;
        let edited = self.graph.spliced([self.graph.replacing(node, tensor.emit())])?;
        self.save(edit, edited, Some(member))
    }
}
