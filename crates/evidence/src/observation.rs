//! The eight results of examining an execution.

use crate::Fault;
use serde::{Deserialize, Serialize, Serializer};
use std::{collections::BTreeMap, fmt};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Observation {
    Crash,
    Suspect,
    InterceptedFault,
    Diagnostic,
    Clean,
    Ambiguous,
    Incomplete,
    Unknown,
}

impl Observation {
    pub const ALL: [Self; 8] = [
        Self::Crash,
        Self::Suspect,
        Self::InterceptedFault,
        Self::Diagnostic,
        Self::Clean,
        Self::Ambiguous,
        Self::Incomplete,
        Self::Unknown,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Crash => "crash",
            Self::Suspect => "suspect",
            Self::InterceptedFault => "intercepted_fault",
            Self::Diagnostic => "diagnostic",
            Self::Clean => "clean",
            Self::Ambiguous => "ambiguous",
            Self::Incomplete => "incomplete",
            Self::Unknown => "unknown",
        }
    }

    /// Such a result always comes with a fault, and becomes a finding.
    pub fn needs_human_triage(self) -> bool {
        matches!(self, Self::Crash | Self::Suspect | Self::InterceptedFault)
    }

    /// The execution shows neither a fault nor the lack of one.
    pub fn is_inconclusive(self) -> bool {
        matches!(self, Self::Ambiguous | Self::Incomplete | Self::Unknown)
    }
}

impl fmt::Display for Observation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// An observation with its reason. In JSON, the fault's fields are at the top level.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
pub struct Observed {
    pub observation: Observation,
    /// Holds no text from the log.
    pub reason: String,
    /// With an inconclusive observation, this is only what the text claims.
    #[serde(flatten)]
    pub fault: Option<Fault>,
}

impl Observed {
    /// The fault, where the observation vouches for one.
    pub fn finding(&self) -> Option<&Fault> {
        self.fault.as_ref().filter(|_| self.observation.needs_human_triage())
    }
}

impl Serialize for Observed {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        #[serde(untagged)]
        enum FaultFields<'a> {
            Present(&'a Fault),
            Null { class: (), exact: (), stable: (), site: () },
        }

        #[derive(Serialize)]
        struct Fields<'a> {
            observation: Observation,
            needs_human_triage: bool,
            reason: &'a str,
            #[serde(flatten)]
            fault: FaultFields<'a>,
        }

        let null = FaultFields::Null { class: (), exact: (), stable: (), site: () };
        let fields = Fields {
            observation: self.observation,
            needs_human_triage: self.observation.needs_human_triage(),
            reason: &self.reason,
            fault: self.fault.as_ref().map_or(null, FaultFields::Present),
        };
        fields.serialize(serializer)
    }
}

/// How many inputs had each observation. All eight are always listed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ObservationCounts(BTreeMap<Observation, u64>);

impl Default for ObservationCounts {
    fn default() -> Self {
        Self(Observation::ALL.map(|observation| (observation, 0)).into())
    }
}

impl ObservationCounts {
    pub fn add(&mut self, observation: Observation) {
        *self.0.entry(observation).or_default() += 1;
    }

    pub fn get(&self, observation: Observation) -> u64 {
        self.0.get(&observation).copied().unwrap_or(0)
    }

    pub fn iter(&self) -> impl Iterator<Item = (Observation, u64)> {
        Observation::ALL.into_iter().map(|observation| (observation, self.get(observation)))
    }
}
