//! GGUF, the container of llama.cpp and the other ggml runtimes.

mod array;
mod cut_down;
mod describe;
mod generate;
mod geometry;
mod layers;
mod names;
mod parse;
mod problems;
mod smaller;
mod strategies;
mod substitute;
mod tensor;
mod tensor_type;
mod tree;
mod value;
mod vocabulary;
mod write;

use std::hash::{BuildHasher, Hash, Hasher};
use std::io;

use self::parse::Stop;
use self::tree::{MAGIC, Tree};
use crate::shared::wire::Stream;
use crate::{
    Comparison, CutError, Declined, Document, Field, Format, Mutation, Operands, ParseError,
    Repair, Seed, Stack, Strategy,
};

const NAME: &str = "gguf";

pub struct Gguf;

impl Format for Gguf {
    fn name(&self) -> &'static str {
        NAME
    }

    fn extension(&self) -> &'static str {
        NAME
    }

    fn recognizes(&self, bytes: &[u8]) -> bool {
        bytes.starts_with(MAGIC.as_bytes())
    }

    fn strategies(&self) -> &'static [Strategy] {
        strategies::STRATEGIES
    }

    fn starter_seeds(&self) -> Vec<Seed> {
        generate::starter_seeds()
    }

    fn generate(&self) -> Vec<Seed> {
        [generate::starter_seeds(), generate::other_seeds()].concat()
    }

    fn parse<'a>(&self, bytes: &'a [u8]) -> Result<Box<dyn Document + 'a>, ParseError> {
        let (tree, stop) = parse::parse(bytes)?;
        Ok(Box::new(File { bytes, tree, stop }))
    }
}

struct File<'a> {
    bytes: &'a [u8],
    tree: Tree<'a>,
    stop: Option<Stop>,
}

impl File<'_> {
    fn check_changed(&self, mutant: &[u8]) -> Result<(), Declined> {
        if mutant == self.bytes { Err(Declined::Unchanged) } else { Ok(()) }
    }
}

impl Document for File<'_> {
    fn format(&self) -> &'static dyn Format {
        &Gguf
    }

    fn write_to(&self, out: &mut dyn io::Write) -> io::Result<()> {
        let mut stream = Stream { out, result: Ok(()) };
        self.tree.write(&mut stream);
        stream.result
    }

    fn problems(&self) -> Vec<String> {
        problems::problems(&self.tree, self.stop)
    }

    fn describe(&self) -> serde_json::Value {
        describe::describe(&self.tree)
    }

    fn fields(&self) -> Vec<Field> {
        describe::fields(&self.tree)
    }

    fn structure(&self) -> u64 {
        let mut hasher = foldhash::fast::FixedState::default().build_hasher();
        for entry in &self.tree.entries {
            let array = entry.value.array().map(|array| (array.element as u8, array.len));
            (&entry.key, entry.value.kind() as u8, array).hash(&mut hasher);
        }
        for tensor in &self.tree.tensors {
            (&tensor.name, tensor.kind.0, &*tensor.shape).hash(&mut hasher);
        }
        hasher.finish()
    }

    fn mutate(
        &self,
        strategies: &[usize],
        mutation: &mut Mutation<'_>,
        out: &mut Vec<u8>,
    ) -> Result<Stack, Declined> {
        let applied = strategies::apply(&self.tree, strategies, mutation, out)?;
        self.check_changed(out).map(|()| applied)
    }

    fn operands(&self) -> Operands<'_> {
        substitute::operands(&self.tree)
    }

    fn substitute(
        &self,
        comparison: Comparison<'_>,
        mutation: &mut Mutation<'_>,
        out: &mut Vec<u8>,
    ) -> Result<(), Declined> {
        use strategies::{directed, repair};
        match comparison {
            Comparison::Bytes { observed, wanted } if self.tree.position(observed).is_some() => {
                directed(&self.tree, mutation, out, |edit| repair::add_key(edit, wanted))?;
            }
            Comparison::Bytes { observed, wanted } if self.tree.tensor(observed).is_some() => {
                directed(&self.tree, mutation, out, |edit| {
                    repair::add_tensor(edit, wanted.into())
                })?;
            }
            _ => substitute::substitute(&self.tree, comparison, mutation)?
                .write_within(mutation.max_len, out)?,
        }
        self.check_changed(out)
    }

    fn repair(
        &self,
        repairs: &[Repair],
        mutation: &mut Mutation<'_>,
        out: &mut Vec<u8>,
    ) -> Result<(), Declined> {
        strategies::directed(&self.tree, mutation, out, |edit| {
            let applied =
                repairs.iter().filter_map(|repair| strategies::repair::carry_out(edit, repair));
            (applied.count() > 0).then_some(())
        })?;
        self.check_changed(out)
    }

    fn smaller(&self) -> Box<dyn Iterator<Item = Vec<u8>> + '_> {
        Box::new(smaller::Smaller::new(&self.tree))
    }

    fn cut_down(&self, max_len: usize) -> Result<Vec<u8>, CutError> {
        match self.problems().into_iter().next() {
            Some(problem) => Err(CutError::Malformed(problem)),
            None => cut_down::cut_down(&self.tree, max_len),
        }
    }
}
