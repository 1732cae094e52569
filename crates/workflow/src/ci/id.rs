//! Ids that can be published. Anyone can hash each function of a public project and so look up a
//! Stable identity; these are hashed with a secret.

use super::ledger::Entry;
use crate::WorkflowError;
use crucible_evidence::Sha256;

const VARIABLE: &str = "CRUCIBLE_CI_KEY";
const SHORTEST: usize = 32;
const PREFIX: &str = "c1-";

pub struct IdKey(Sha256);

impl IdKey {
    /// The team's key, which outlives a state folder, or else that folder's own.
    pub(super) fn from_environment(own: Sha256) -> Result<Self, WorkflowError> {
        let given = std::env::var_os(VARIABLE).unwrap_or_default();
        match given.as_encoded_bytes().trim_ascii() {
            [] => Ok(Self(own)),
            key if key.len() < SHORTEST => Err(WorkflowError::Usage(format!(
                "{VARIABLE} needs {SHORTEST} characters or more, or ids could be guessed; \
                 `openssl rand -hex 32` makes one"
            ))),
            key => Ok(Self(Sha256::of(key))),
        }
    }

    /// A fault that returns gets another id, so an acceptance from before its fix does not cover it.
    pub(super) fn id(&self, entry: &Entry) -> String {
        let (stable, line) = entry.sighting.identity();
        let parts = [
            self.0.to_string(),
            stable.to_string(),
            line.unwrap_or_default(),
            entry.returns.to_string(),
        ];
        format!("{PREFIX}{}", Sha256::of_parts(parts).short())
    }

    pub fn is_id(text: &str) -> bool {
        let is_hash = |hash: &str| hash.len() == 16 && hash.bytes().all(|c| c.is_ascii_hexdigit());
        text.strip_prefix(PREFIX).is_some_and(is_hash)
    }
}
