//! The globals that a pickle names. Loading one imports them, so no edit may bring in any but these
//! few, which rebuild tensors or hold data and can be made to do nothing else.

use std::collections::HashSet;

use super::graph::Graph;
use super::opcodes::{self as op, Kind};

/// A global from the fixed list. Nothing else can be written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Inert(&'static str);

/// A module and a name.
pub type Name<'a> = (&'a [u8], &'a [u8]);

impl Inert {
    pub const ORDERED_DICT: Self = Self("collections.OrderedDict");
    pub const TENSOR: Self = Self("torch._utils._rebuild_tensor");
    pub const TENSOR_V2: Self = Self("torch._utils._rebuild_tensor_v2");
    pub const PARAMETER: Self = Self("torch._utils._rebuild_parameter");
    pub const SIZE: Self = Self("torch.Size");
    pub const FLOATS: Self = Self("torch.FloatStorage");
    pub const HALVES: Self = Self("torch.HalfStorage");
    pub const BFLOATS: Self = Self("torch.BFloat16Storage");
    pub const DOUBLES: Self = Self("torch.DoubleStorage");
    pub const LONGS: Self = Self("torch.LongStorage");

    /// Each kind of storage, with the bytes that an element takes.
    pub const STORAGES: [(Self, u64); 12] = [
        (Self::FLOATS, 4),
        (Self::HALVES, 2),
        (Self::BFLOATS, 2),
        (Self::DOUBLES, 8),
        (Self::LONGS, 8),
        (Self("torch.IntStorage"), 4),
        (Self("torch.ShortStorage"), 2),
        (Self("torch.CharStorage"), 1),
        (Self("torch.ByteStorage"), 1),
        (Self("torch.BoolStorage"), 1),
        (Self("torch.ComplexFloatStorage"), 8),
        (Self("torch.ComplexDoubleStorage"), 16),
    ];
    const OTHERS: [Self; 8] = [
        Self::ORDERED_DICT,
        Self::TENSOR,
        Self::TENSOR_V2,
        Self::PARAMETER,
        Self::SIZE,
        Self("torch._utils._rebuild_tensor_v3"),
        Self("torch.device"),
        Self("torch.float32"),
    ];

    pub fn all() -> impl Iterator<Item = Self> {
        Self::OTHERS.into_iter().chain(Self::STORAGES.map(|(storage, _)| storage))
    }

    pub fn random(rng: &mut crate::Rng) -> Self {
        Self::all().nth(rng.usize(..Self::all().count())).unwrap_or(Self::ORDERED_DICT)
    }

    pub fn named((module, name): Name<'_>) -> Option<Self> {
        let is_it =
            |dotted: &[u8]| dotted.len() == module.len() + 1 + name.len() && dotted.ends_with(name);
        Self::all().find(|it| is_it(it.dotted()) && it.name() == (module, name))
    }

    pub fn dotted(self) -> &'static [u8] {
        self.0.as_bytes()
    }

    pub fn name(self) -> Name<'static> {
        let (module, name) = self.0.rsplit_once('.').unwrap_or_default();
        (module.as_bytes(), name.as_bytes())
    }
}

/// The global that an operation spells out. One from the extension registry goes by its code.
fn spelt<'a>(op: &op::Op<'a>) -> Option<Name<'a>> {
    match op.code {
        op::GLOBAL | op::INST => {
            let at = op.argument.iter().take(op::MAX_NAME_LEN).position(|&byte| byte == b'\n');
            Some(at.map_or((op.argument, &[]), |at| (&op.argument[..at], &op.argument[at + 1..])))
        }
        op::EXT1 | op::EXT2 | op::EXT4 => Some((b"<extension>", op.argument)),
        _ => None,
    }
}

impl<'a> Graph<'a> {
    pub fn global(&self, node: usize) -> Option<Name<'a>> {
        let value = self.value(node);
        match (value.kind, &value.operands[..]) {
            (Kind::Global, &[module, name]) => {
                Some(self.name(module).zip(self.name(name)).unwrap_or((b"<computed>", b"")))
            }
            (Kind::Global, _) => spelt(&self.maker(node)),
            _ => None,
        }
    }

    pub fn inert(&self, node: usize) -> Option<Inert> {
        Inert::named(self.global(node)?)
    }

    /// Every global that is not inert, those spelt out after a fault too. The reader of a legacy
    /// checkpoint goes on after `STOP` whether or not a protocol is stated there, and so does this.
    pub fn foreign_globals(&self) -> HashSet<Name<'a>> {
        let (mut foreign, mut rest) = (self.foreign_in_ops(), self.rest);
        while op::Op::parse(rest).is_some() {
            let later = Graph::new(rest);
            foreign.extend(later.foreign_in_ops());
            rest = later.rest;
        }
        foreign
    }

    fn foreign_in_ops(&self) -> HashSet<Name<'a>> {
        let from_stack = (0..self.nodes.len())
            .filter(|&node| self.ops[self.nodes[node].made_by].code == op::STACK_GLOBAL)
            .filter_map(|node| self.global(node));
        let named = self.ops.iter().filter_map(spelt).chain(from_stack);
        named.filter(|&name| Inert::named(name).is_none()).collect()
    }

    /// The edited bytes, unless they name a new foreign global, or have a fault that `keeps_valid`
    /// rules out. Every edit of a pickle leaves through here.
    pub fn admit(&self, edited: Vec<u8>, keeps_valid: bool) -> Option<Vec<u8>> {
        let after = Graph::new(&edited);
        let foreign = after.foreign_globals();
        let is_harmless = foreign.is_empty() || foreign.is_subset(&self.foreign_globals());
        let is_sound = !keeps_valid || after.fault.is_none() || self.fault.is_some();
        (is_harmless && is_sound && !edited.is_empty()).then_some(edited)
    }

    /// The arguments, if the node is a call of this global.
    pub fn call_of(&self, node: usize, callee: Inert) -> Option<&[super::graph::Item]> {
        let &[called, arguments] = &self.value(node).operands[..] else { return None };
        (self.maker(node).code == op::REDUCE && self.global(called)? == callee.name())
            .then(|| self.tuple(arguments))?
    }

    pub fn is_dict(&self, node: usize) -> bool {
        self.value(node).kind == Kind::Dict || self.call_of(node, Inert::ORDERED_DICT).is_some()
    }
}
