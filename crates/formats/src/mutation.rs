//! Asking for a mutant, and the default choice of strategies.

use std::ops::Deref;

use crate::shared::pick;
use crate::{Dictionary, Document, Format, Rng};

/// A named way to change a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
pub struct Strategy {
    /// Stable, such as `gguf.tensor.shape_overflow`.
    pub name: &'static str,
    pub summary: &'static str,
    /// Whether a well-formed container stays well formed.
    pub keeps_valid: bool,
    /// How often to choose it, relative to the others, until its yield has been measured.
    pub weight: u32,
}

/// What a mutation may draw on.
pub struct Mutation<'a> {
    pub rng: &'a mut Rng,
    /// No mutant is longer than this.
    pub max_len: usize,
    /// Another file to cross over with. It is parsed only if a strategy asks for it.
    pub donor: Option<&'a [u8]>,
    pub dictionary: &'a Dictionary,
}

impl<'a> Mutation<'a> {
    /// A mutation with no donor and an empty dictionary.
    pub fn new(rng: &'a mut Rng, max_len: usize) -> Self {
        static EMPTY: Dictionary = Dictionary::new();
        Self { rng, max_len, donor: None, dictionary: &EMPTY }
    }
}

/// Why there is no mutant. The caller falls back to byte mutation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Declined {
    #[error("no chosen strategy applies to this input")]
    NotApplicable,
    #[error("no field holds the compared value")]
    NoSuchField,
    #[error("the mutant would pass the size limit")]
    TooLarge,
    #[error("the mutant equals its parent")]
    Unchanged,
}

/// Indices into [`Format::strategies`], held inline. It dereferences to a slice.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Stack {
    indices: [usize; Self::CAPACITY],
    len: usize,
}

impl Stack {
    /// The most strategies that go into one mutant; any more are ignored.
    pub const CAPACITY: usize = 8;

    /// Adds a strategy, unless the stack is full.
    pub fn push(&mut self, index: usize) {
        if let Some(slot) = self.indices.get_mut(self.len) {
            *slot = index;
            self.len += 1;
        }
    }
}

impl Deref for Stack {
    type Target = [usize];

    fn deref(&self) -> &[usize] {
        &self.indices[..self.len]
    }
}

impl FromIterator<usize> for Stack {
    fn from_iter<I: IntoIterator<Item = usize>>(indices: I) -> Self {
        let mut stack = Self::default();
        indices.into_iter().take(Self::CAPACITY).for_each(|index| stack.push(index));
        stack
    }
}

/// Chooses one to four strategies by their default weights.
#[derive(Clone, Debug)]
pub struct Chooser {
    /// Each strategy's index, as many times as its weight.
    tickets: Vec<usize>,
    depths: &'static [usize],
}

impl Chooser {
    const ATTEMPTS: usize = 16;
    /// Short stacks come up more often: each further edit is another chance of being rejected.
    const SHALLOW: &[usize] = &[1, 1, 1, 2, 2, 2, 3, 4];
    /// Edits that keep a file valid can be stacked higher, and then fewer mutants repeat.
    const DEEP: &[usize] = &[1, 2, 2, 3, 3, 3, 3, 4, 4, 4, 4, 4];

    /// Chooses among all of a format's strategies, or only those that keep a file valid.
    pub fn new(format: &dyn Format, keep_valid: bool) -> Self {
        let depths = if keep_valid { Self::DEEP } else { Self::SHALLOW };
        Self { depths, ..Self::among(format, |strategy| strategy.keeps_valid || !keep_valid) }
    }

    /// Chooses among the strategies that `allowed` accepts.
    pub fn among(format: &dyn Format, allowed: impl Fn(&Strategy) -> bool) -> Self {
        let tickets = (format.strategies().iter().enumerate())
            .filter(|(_, strategy)| allowed(strategy))
            .flat_map(|(index, strategy)| std::iter::repeat_n(index, strategy.weight as usize))
            .collect();
        Self { tickets, depths: Self::SHALLOW }
    }

    /// One random stack.
    pub fn choose(&self, rng: &mut Rng) -> Stack {
        let depth = pick(rng, self.depths);
        (0..depth).filter_map(|_| rng.choice(&self.tickets).copied()).collect()
    }

    /// Like [`Document::mutate`], trying other stacks after a decline.
    pub fn mutate(
        &self,
        document: &dyn Document,
        mutation: &mut Mutation<'_>,
        out: &mut Vec<u8>,
    ) -> Result<Stack, Declined> {
        let mut outcome = Err(Declined::NotApplicable);
        for _ in 0..Self::ATTEMPTS {
            outcome = document.mutate(&self.choose(mutation.rng), mutation, out);
            if outcome.is_ok() {
                break;
            }
        }
        outcome
    }
}
