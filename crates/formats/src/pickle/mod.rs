//! Python's pickle, protocols 0 to 5. It is read as data and never run, and no edit brings in a
//! global that could do harm: see [`globals`].

mod describe;
pub mod emit;
pub mod generate;
mod globals;
mod graph;
pub mod opcodes;
mod random;
mod rewrite;
mod smaller;
pub mod strategies;
#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::hash::Hasher;

pub use self::globals::Inert;
pub use self::graph::{Graph, Item};
pub use self::rewrite::Splice;
pub use self::smaller::Cut;

use self::opcodes::Kind;
use crate::Comparison;
use crate::fields::Fields;
use crate::shared::integers::sign_extend;
use crate::shared::wire::Sink;
use crate::tree::{Builtin, Edit, Held, Parsed, Tree};

pub static PICKLE: Builtin = Builtin {
    name: "pickle",
    extension: "pkl",
    recognizes: |bytes| graph::starts_a_pickle(bytes) && !Graph::new(bytes).roots.is_empty(),
    strategies: STRATEGIES,
    starter_seeds: generate::starter_seeds,
    other_seeds: generate::other_seeds,
    parse: |bytes| Ok(Parsed::boxed(&PICKLE, bytes, Pickle::parse(bytes))),
};

/// The operations stay encoded, and each edit reads them afresh.
#[derive(Clone)]
pub struct Pickle<'a> {
    program: Cow<'a, [u8]>,
    /// What follows the last pickle, such as the storages of a legacy checkpoint.
    data: &'a [u8],
}

impl<'a> Pickle<'a> {
    fn parse(bytes: &'a [u8]) -> Self {
        let graph = Graph::new(bytes);
        let data = if graph.fault.is_none() { graph.rest } else { &[] };
        Self { program: bytes[..bytes.len() - data.len()].into(), data }
    }
}

/// The data is edited with the program, since damage may lead a reader into it.
fn run(edit: &mut Edit<'_, Pickle<'_>>, change: strategies::Change, keeps: bool) -> Option<()> {
    (edit.tree.data.len() <= edit.max_len).then_some(())?;
    let bytes = edit.tree.to_bytes();
    let program = edit.nested(Graph::new(&bytes)).changed(change, keeps)?.into();
    edit.tree = Pickle { program, data: &[] };
    Some(())
}

strategies::pickle_strategies! {
    [crate::tree::strategies] run, ["pickle" for<'a> Pickle<'a>;]
    "crossover.value", |edit| run(edit, structure::crossover, true), KEEPS, 5,
        "Copy a value from another pickle, if it names only inert globals";
}

impl<'a> Graph<'a> {
    pub fn visit(&self, mut visit: impl FnMut(usize, Held<'a>)) {
        for (node, value) in self.nodes.iter().enumerate() {
            let held = match value.kind {
                Kind::Integer => self.integer(node).map(|value| Held::Integer(value as u64)),
                Kind::Text | Kind::Bytes => Some(Held::Bytes(self.maker(node).text())),
                Kind::Global => self.inert(node).map(|global| Held::Bytes(global.dotted())),
                _ => None,
            };
            held.into_iter().for_each(|held| visit(node, held));
        }
    }

    pub fn substituted(&self, node: usize, comparison: Comparison<'_>) -> Option<Vec<u8>> {
        let edited = match (comparison, self.nodes[node].kind) {
            (Comparison::Integers { wanted, width, .. }, _) => {
                let value = if width < 4 { wanted } else { sign_extend(wanted, width) };
                self.with_integer(node, value as i64)
            }
            (Comparison::Bytes { wanted, .. }, Kind::Global) => {
                let global = Inert::all().find(|global| global.dotted() == wanted)?;
                self.spliced([self.replacing(node, emit::global(global))])
            }
            (Comparison::Bytes { wanted, .. }, _) => self.with_string(node, wanted),
        };
        self.admit(edited?, true)
    }
}

impl<'a> Tree<'a> for Pickle<'a> {
    type Within<'b>
        = Pickle<'b>
    where
        'a: 'b;
    type Place = usize;
    type Cut = Option<Cut>;

    fn copy<'b>(&self) -> Pickle<'b>
    where
        'a: 'b,
    {
        self.clone()
    }

    fn write(&self, sink: &mut impl Sink) {
        sink.put(&self.program);
        sink.put(self.data);
    }

    fn problems(&self) -> Vec<String> {
        Graph::new(&self.program).fault.into_iter().collect()
    }

    fn fields(&self, fields: &mut Fields) {
        Graph::new(&self.program).fields_under("", fields);
        if !self.data.is_empty() {
            fields.add("data", format!("{} bytes", self.data.len()));
        }
    }

    fn structure(&self, hasher: &mut impl Hasher) {
        Graph::new(&self.program).structure(hasher);
    }

    fn apply(edit: &mut Edit<'a, Self>, strategy: usize) -> Option<()> {
        apply(edit, strategy)
    }

    fn visit<'t>(&'t self, visit: impl FnMut(usize, Held<'t>)) {
        Graph::new(&self.program).visit(visit);
    }

    fn substitute(edit: &mut Edit<'a, Self>, node: usize, wanted: Comparison<'a>) -> Option<()> {
        edit.tree.program = Graph::new(&edit.tree.program).substituted(node, wanted)?.into();
        Some(())
    }

    /// `None` drops the data.
    fn cuts(&self) -> Vec<Option<Cut>> {
        Graph::new(&self.program).cuts().into_iter().map(Some).chain([None]).collect()
    }

    fn cut(&mut self, cut: &Option<Cut>) -> Option<()> {
        match cut {
            Some(cut) => self.program = Graph::new(&self.program).after(cut)?.into(),
            None => self.data = &[],
        }
        Some(())
    }
}
