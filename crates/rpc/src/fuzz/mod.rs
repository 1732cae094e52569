//! Sequences as formats that the engine can mutate and shrink. Each is bound to one profile.

mod commands;
mod cuts;
mod document;
mod edit;
mod graphs;
mod recipe;
mod shape;
mod strategies;

use crate::{
    Marker, Profile, RpcError, Script, Sequence,
    checks::{Check, check},
    script::MAGIC,
};
use crucible_formats::{Document, Format, ParseError, Rng, Seed, Strategy};
use std::sync::OnceLock;

pub(crate) const GRAPH_SEED: Check = check!("graph");
pub const SEEDS: [Check; 3] = [check!("buffers"), GRAPH_SEED, check!("clients")];

/// One for each harness. The last three share a file format, and differ in what they stress.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    Raw,
    Commands,
    Graph,
    Race,
}

impl Dialect {
    pub const ALL: [Self; 4] = [Self::Raw, Self::Commands, Self::Graph, Self::Race];

    pub fn name(self) -> &'static str {
        ["rpc-raw", "rpc-commands", "rpc-graph", "rpc-race"][self as usize]
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|dialect| dialect.name().eq_ignore_ascii_case(name))
    }

    /// The steps that the harness plays, and the bytes after them that it ignores.
    pub fn read(self, bytes: &[u8]) -> Option<(Script, &[u8])> {
        match self {
            Self::Raw => Some((Script::from_stream(bytes), &[])),
            _ => Script::decode(bytes),
        }
    }

    pub fn write(self, script: &Script) -> Vec<u8> {
        if self == Self::Raw { script.to_stream() } else { script.encode() }
    }

    /// The result is never freed.
    pub fn format(self, profile: Profile) -> &'static dyn Format {
        let (strategies, apply) = strategies::of(self);
        let (profile, strategies) = (&*Box::leak(Box::new(profile)), &*strategies.leak());
        let format = RpcFormat { dialect: self, profile, strategies, apply, this: OnceLock::new() };
        let format = &*Box::leak(Box::new(format));
        *format.this.get_or_init(|| format)
    }
}

/// A sequence's steps, with the same marker each time.
pub fn seed_script(profile: &Profile, text: &str) -> Result<Script, RpcError> {
    Ok(Sequence::parse(text, profile, Marker::new(&mut Rng::with_seed(0)))?.script)
}

struct RpcFormat {
    dialect: Dialect,
    profile: &'static Profile,
    strategies: &'static [Strategy],
    apply: Vec<strategies::Apply>,
    /// A document names its format for good, and `parse` is lent it only for the call.
    this: OnceLock<&'static Self>,
}

impl Format for RpcFormat {
    fn name(&self) -> &'static str {
        self.dialect.name()
    }

    fn extension(&self) -> &'static str {
        "rpc"
    }

    fn recognizes(&self, bytes: &[u8]) -> bool {
        self.dialect != Dialect::Raw && bytes.starts_with(MAGIC.as_bytes())
    }

    fn strategies(&self) -> &'static [Strategy] {
        self.strategies
    }

    fn starter_seeds(&self) -> Vec<Seed> {
        self.generate()
    }

    fn generate(&self) -> Vec<Seed> {
        let named = |&(name, text): &Check| Some((name, seed_script(self.profile, text).ok()?));
        let texts = &SEEDS[..2 + usize::from(self.dialect == Dialect::Race)];
        let mut scripts: Vec<_> = texts.iter().filter_map(named).collect();
        // The server hangs up at a stream's first handle, and would never read the later requests.
        if self.dialect == Dialect::Raw {
            for (name, whole) in scripts.clone() {
                scripts.extend(whole.each_request_alone().map(|script| (name, script)));
            }
        }
        let seed = |(name, script)| Seed { name, bytes: self.dialect.write(&script) };
        scripts.into_iter().map(seed).collect()
    }

    fn parse<'a>(&self, bytes: &'a [u8]) -> Result<Box<dyn Document + 'a>, ParseError> {
        let wrong = ParseError::WrongMagic { format: self.name(), magic: MAGIC };
        let (&format, (script, rest)) =
            self.this.get().zip(self.dialect.read(bytes)).ok_or(wrong)?;
        Ok(Box::new(document::Parsed { format, bytes, script, rest }))
    }
}

#[cfg(test)]
mod tests;
