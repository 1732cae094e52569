//! The contenders.

use crate::engines::Engine::{self, Afl, Crucible, LibFuzzer};
use serde::{Deserialize, Deserializer, Serialize, de::Error};
use std::fmt;

/// What an engine gets besides the seeds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Aid {
    Nothing,
    Repair,
    Dictionary,
    Mutator,
    RepairedSeeds,
}

const ARMS: [(&str, Engine, Aid); 9] = [
    ("crucible", Crucible, Aid::Repair),
    ("crucible-no-repair", Crucible, Aid::Nothing),
    ("libfuzzer", LibFuzzer, Aid::Nothing),
    ("libfuzzer-dict", LibFuzzer, Aid::Dictionary),
    ("libfuzzer-mutator", LibFuzzer, Aid::Mutator),
    ("libfuzzer-repaired", LibFuzzer, Aid::RepairedSeeds),
    ("afl", Afl, Aid::Nothing),
    ("afl-dict", Afl, Aid::Dictionary),
    ("afl-mutator", Afl, Aid::Mutator),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Arm {
    name: &'static str,
    #[serde(skip)]
    pub(super) engine: Engine,
    #[serde(skip)]
    pub(super) aid: Aid,
    /// A size cap of its own, below the experiment's.
    pub(super) max_len: Option<usize>,
}

impl Arm {
    pub fn new(name: &str, max_len: Option<usize>) -> Result<Self, String> {
        let known = ARMS.into_iter().find(|(known, ..)| *known == name);
        let (name, engine, aid) = known.ok_or_else(|| {
            format!("{name:?} is not an arm ({})", ARMS.map(|(name, ..)| name).join(", "))
        })?;
        Ok(Self { name, engine, aid, max_len })
    }

    /// Whether the arm with this label owes nothing to Crucible.
    pub(super) fn is_peer(label: &str) -> bool {
        let arm = Self::new(label.split('@').next().unwrap_or(label), None);
        arm.is_ok_and(|arm| {
            arm.engine != Crucible && matches!(arm.aid, Aid::Nothing | Aid::Dictionary)
        })
    }
}

impl<'de> Deserialize<'de> for Arm {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        struct Stored {
            name: String,
            max_len: Option<usize>,
        }

        let Stored { name, max_len } = Stored::deserialize(deserializer)?;
        Self::new(&name, max_len).map_err(D::Error::custom)
    }
}

/// The label, which is the same however the cap was spelt.
impl fmt::Display for Arm {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.max_len {
            None => f.write_str(self.name),
            Some(cap) if cap.is_multiple_of(1024) => write!(f, "{}@{}KiB", self.name, cap / 1024),
            Some(cap) => write!(f, "{}@{cap}", self.name),
        }
    }
}
