//! What may be said about a finding's weight: nothing, until an operator ratifies a vector.

use crate::Class;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Severity {
    #[default]
    Unrated,
    None,
    Low,
    Medium,
    High,
    Critical,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CweHint {
    /// Such as `CWE-416`.
    pub hint: String,
    pub basis: String,
}

impl CweHint {
    pub fn of(class: Class) -> Option<Self> {
        let basis = "a hint from the class, not checked against the source".into();
        Some(Self { hint: format!("CWE-{}", class.cwe_hint()?), basis })
    }
}

#[derive(Debug, thiserror::Error)]
pub enum RatingError {
    #[error("{vector:?} is not a valid CVSS vector: {cause}")]
    Vector { vector: String, cause: String },
    #[error("a CVSS vector needs the name of the operator who ratifies it")]
    Anonymous,
}

/// A valid vector, and who stands behind it. Reading one from a file validates it again.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "StoredCvss")]
pub struct RatifiedCvss {
    vector: String,
    score: f64,
    ratified_by: String,
    #[serde(skip)]
    severity: Severity,
}

#[derive(Deserialize)]
struct StoredCvss {
    vector: String,
    ratified_by: String,
}

impl TryFrom<StoredCvss> for RatifiedCvss {
    type Error = RatingError;

    fn try_from(stored: StoredCvss) -> Result<Self, RatingError> {
        Self::new(&stored.vector, &stored.ratified_by)
    }
}

impl RatifiedCvss {
    pub fn new(vector: &str, operator: &str) -> Result<Self, RatingError> {
        if operator.trim().is_empty() {
            return Err(RatingError::Anonymous);
        }
        let invalid = |cause| RatingError::Vector { vector: vector.into(), cause };
        let parsed = vector.parse::<cvss::Cvss>().map_err(|error| invalid(error.to_string()))?;
        // The library scores a version 3 vector even when base metrics are missing.
        let mut base = ["/AV:", "/AC:", "/PR:", "/UI:", "/S:", "/C:", "/I:", "/A:"].into_iter();
        if vector.starts_with("CVSS:3")
            && let Some(metric) = base.find(|metric| vector.matches(metric).count() != 1)
        {
            return Err(invalid(format!(
                "it needs {} exactly once",
                metric.trim_matches(['/', ':'])
            )));
        }
        let severity = match parsed.severity() {
            cvss::Severity::None => Severity::None,
            cvss::Severity::Low => Severity::Low,
            cvss::Severity::Medium => Severity::Medium,
            cvss::Severity::High => Severity::High,
            cvss::Severity::Critical => Severity::Critical,
        };
        let (vector, ratified_by) = (vector.into(), operator.trim().into());
        Ok(Self { vector, score: parsed.score(), ratified_by, severity })
    }

    pub fn severity(&self) -> Severity {
        self.severity
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const VECTOR: &str = "CVSS:3.1/AV:L/AC:L/PR:N/UI:R/S:U/C:N/I:N/A:H";

    #[test]
    fn a_vector_is_scored_and_survives_storage() {
        let cvss = RatifiedCvss::new(VECTOR, "operator").unwrap();
        assert_eq!((cvss.score, cvss.severity()), (5.5, Severity::Medium));
        let stored = serde_json::to_string(&cvss).unwrap();
        assert_eq!(serde_json::from_str::<RatifiedCvss>(&stored).unwrap(), cvss);
        assert!(serde_json::from_str::<RatifiedCvss>(&stored.replace("AV:L", "AV:Q")).is_err());
    }

    #[test]
    fn partial_or_anonymous_ratings_are_refused() {
        for vector in ["", "high", "CVSS:3.1/AV:N", "CVSS:4.0/AV:N"] {
            assert!(RatifiedCvss::new(vector, "operator").is_err(), "{vector}");
        }
        assert!(RatifiedCvss::new(VECTOR, " ").is_err());
    }
}
