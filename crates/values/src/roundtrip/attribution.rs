//! From which pairs of outputs differ to which step makes them differ.

use crucible_evidence::values::Verdict;
use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Attribution {
    None,
    ConversionOnly,
    RuntimeOnly,
    DirectLoadOnly,
    RuntimeAndConversion,
    Inconclusive,
}

impl Attribution {
    /// `pairs` are reference and direct, reference and reloaded, direct and reloaded.
    pub(super) fn of(verdict: Verdict, pairs: [Verdict; 3]) -> Option<Self> {
        use Verdict::{Diverged, Match, Unknown};
        Some(match (verdict, pairs) {
            (Unknown, _) => return None,
            (Match, _) => Self::None,
            (_, [Match, Diverged, Diverged]) => Self::ConversionOnly,
            (_, [Diverged, Diverged, Match]) => Self::RuntimeOnly,
            (_, [Diverged, Match, Diverged]) => Self::DirectLoadOnly,
            (_, [Diverged, Diverged, Diverged]) => Self::RuntimeAndConversion,
            _ => Self::Inconclusive,
        })
    }

    pub fn meaning(self) -> &'static str {
        match self {
            Self::None => "all three outputs agree",
            Self::ConversionOnly => {
                "conversion only: outputs agree until the model is converted and loaded again"
            }
            Self::RuntimeOnly => {
                "runtime only: it disagrees with the reference, and converting changes nothing"
            }
            Self::DirectLoadOnly => {
                "direct load only: the runtime agrees with the reference only after conversion"
            }
            Self::RuntimeAndConversion => {
                "runtime and conversion: each of the three outputs differs from both others"
            }
            Self::Inconclusive => {
                "inconclusive: the errors lie near the tolerance, or all outputs have the same NaNs"
            }
        }
    }
}
