//! The parts of [`Format`] and [`Document`] that are the same for every tree.

use std::hash::{BuildHasher, Hasher};
use std::io;

use foldhash::HashMap;

use super::smaller::{Smaller, cut_to_fit};
use super::{Edit, Held, Tree};
use crate::fields::Fields;
use crate::shared::integers::low_bytes;
use crate::shared::wire::Stream;
use crate::{
    Action, Comparison, CutError, Declined, Document, Field, Format, Mutation, Operands,
    ParseError, Repair, Seed, Stack, Strategy,
};

type Parse = for<'a> fn(&'a [u8]) -> Result<Box<dyn Document + 'a>, ParseError>;

/// A format that needs no schema from the user.
pub struct Builtin {
    pub name: &'static str,
    pub extension: &'static str,
    pub recognizes: fn(&[u8]) -> bool,
    pub strategies: &'static [Strategy],
    pub starter_seeds: fn() -> Vec<Seed>,
    pub other_seeds: fn() -> Vec<Seed>,
    pub parse: Parse,
}

impl Format for Builtin {
    fn name(&self) -> &'static str {
        self.name
    }

    fn extension(&self) -> &'static str {
        self.extension
    }

    fn recognizes(&self, bytes: &[u8]) -> bool {
        (self.recognizes)(bytes)
    }

    fn strategies(&self) -> &'static [Strategy] {
        self.strategies
    }

    fn starter_seeds(&self) -> Vec<Seed> {
        (self.starter_seeds)()
    }

    fn generate(&self) -> Vec<Seed> {
        [self.starter_seeds(), (self.other_seeds)()].concat()
    }

    fn parse<'a>(&self, bytes: &'a [u8]) -> Result<Box<dyn Document + 'a>, ParseError> {
        (self.parse)(bytes)
    }
}

/// A tree with the bytes that it came from.
pub struct Parsed<'a, T> {
    format: &'static dyn Format,
    bytes: &'a [u8],
    tree: T,
}

impl<'a, T: Tree<'a> + 'a> Parsed<'a, T> {
    pub fn boxed(format: &'static dyn Format, bytes: &'a [u8], tree: T) -> Box<dyn Document + 'a> {
        Box::new(Self { format, bytes, tree })
    }

    /// Writes the tree as `change` leaves it.
    fn edited<'b>(
        &self,
        mutation: &'b mut Mutation<'_>,
        out: &mut Vec<u8>,
        change: impl FnOnce(&mut Edit<'b, T::Within<'b>>) -> Result<(), Declined>,
    ) -> Result<(), Declined>
    where
        'a: 'b,
    {
        let Mutation { max_len, donor, dictionary, .. } = *mutation;
        let tree = self.tree.copy();
        let mut edit = Edit { tree, rng: mutation.rng, dictionary, donor, max_len, cut_at: None };
        change(&mut edit)?;
        edit.tree.write_within(max_len, out)?;
        out.truncate(edit.cut_at.unwrap_or(usize::MAX));
        if out == self.bytes { Err(Declined::Unchanged) } else { Ok(()) }
    }
}

/// Puts the wanted operand into one of the places that hold the observed one.
fn substitute<'b, T: Tree<'b>>(
    edit: &mut Edit<'b, T>,
    comparison: Comparison<'b>,
) -> Result<(), Declined> {
    let (mut chosen, mut total) = (None, 0);
    edit.tree.visit(|place, held| {
        let matches = match (comparison, held) {
            (Comparison::Integers { observed, width, .. }, Held::Integer(value)) => {
                low_bytes(value ^ observed, width) == 0
            }
            (Comparison::Bytes { observed, .. }, Held::Bytes(text)) => observed == text,
            _ => false,
        };
        if matches {
            let weight = T::weight(place);
            total += weight;
            if edit.rng.u64(..total) < weight {
                chosen = Some(place);
            }
        }
    });
    T::substitute(edit, chosen.ok_or(Declined::NoSuchField)?, comparison)
        .ok_or(Declined::NotApplicable)
}

impl<'a, T: Tree<'a> + 'a> Document for Parsed<'a, T> {
    fn format(&self) -> &'static dyn Format {
        self.format
    }

    fn write_to(&self, out: &mut dyn io::Write) -> io::Result<()> {
        let mut stream = Stream { out, result: Ok(()) };
        self.tree.write(&mut stream);
        stream.result
    }

    fn problems(&self) -> Vec<String> {
        self.tree.problems()
    }

    fn describe(&self) -> serde_json::Value {
        self.tree.describe()
    }

    fn fields(&self) -> Vec<Field> {
        let mut fields = Fields::default();
        self.tree.fields(&mut fields);
        fields.into_list()
    }

    fn structure(&self) -> u64 {
        let mut hasher = foldhash::fast::FixedState::default().build_hasher();
        self.tree.structure(&mut hasher);
        hasher.finish()
    }

    fn mutate(
        &self,
        strategies: &[usize],
        mutation: &mut Mutation<'_>,
        out: &mut Vec<u8>,
    ) -> Result<Stack, Declined> {
        let mut applied = Stack::default();
        self.edited(mutation, out, |edit| {
            let applies = |index: &usize| Tree::apply(edit, *index).is_some();
            applied = strategies.iter().copied().filter(applies).collect();
            if applied.is_empty() { Err(Declined::NotApplicable) } else { Ok(()) }
        })?;
        Ok(applied)
    }

    fn operands(&self) -> Operands<'_> {
        let (mut integers, mut strings) = (Vec::new(), HashMap::default());
        self.tree.visit(|_, held| match held {
            Held::Integer(value) => integers.push(value),
            Held::Bytes(text) => *strings.entry(text).or_default() += 1,
        });
        Operands::new(integers, strings)
    }

    fn substitute(
        &self,
        comparison: Comparison<'_>,
        mutation: &mut Mutation<'_>,
        out: &mut Vec<u8>,
    ) -> Result<(), Declined> {
        self.edited(mutation, out, |edit| substitute(edit, comparison))
    }

    fn repair(
        &self,
        repairs: &[Repair],
        mutation: &mut Mutation<'_>,
        out: &mut Vec<u8>,
    ) -> Result<(), Declined> {
        let strategies = self.format.strategies();
        self.edited(mutation, out, |edit| {
            let carry_out = |repair: &Repair| match repair.action {
                Action::Mutate => {
                    Tree::apply(edit, strategies.iter().position(|it| it.name == repair.name)?)
                }
                _ => Tree::repair(edit, repair),
            };
            let applied = repairs.iter().filter_map(carry_out).count();
            if applied == 0 { Err(Declined::NotApplicable) } else { Ok(()) }
        })
    }

    fn smaller(&self) -> Box<dyn Iterator<Item = Vec<u8>> + '_> {
        Box::new(Smaller::new(&self.tree))
    }

    fn cut_down(&self, max_len: usize) -> Result<Vec<u8>, CutError> {
        if let Some(problem) = self.problems().into_iter().next() {
            return Err(CutError::Malformed(problem));
        }
        self.tree.cut_down(max_len).unwrap_or_else(|| match self.bytes.len() <= max_len {
            true => Ok(self.bytes.into()),
            false => cut_to_fit(self.format, self.tree.clone(), max_len),
        })
    }
}
