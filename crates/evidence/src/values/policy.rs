//! When two floats count as the same.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::{fmt, str::FromStr};

/// Floats match where |candidate - reference| <= atol + rtol * |reference|.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Policy {
    pub atol: Tolerance,
    pub rtol: Tolerance,
    /// Whether a NaN matches a NaN.
    pub nan: Treatment,
    /// Whether 0.0 matches -0.0.
    pub signed_zero: Treatment,
}

impl Default for Policy {
    fn default() -> Self {
        let zero = Tolerance::default();
        Self { atol: zero, rtol: zero, nan: Treatment::Differ, signed_zero: Treatment::Equal }
    }
}

impl fmt::Display for Policy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { atol, rtol, nan, signed_zero } = self;
        write!(f, "atol {:?}, rtol {:?}, NaNs {nan}, signed zeros {signed_zero}", atol.0, rtol.0)
    }
}

/// Finite and not negative.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "f64")]
#[schemars(!try_from)]
pub struct Tolerance(#[schemars(range(min = 0))] f64);

impl Tolerance {
    pub fn get(self) -> f64 {
        self.0
    }
}

impl TryFrom<f64> for Tolerance {
    type Error = String;

    fn try_from(value: f64) -> Result<Self, String> {
        match value.is_finite() && value >= 0.0 {
            true => Ok(Self(value.abs())),
            false => Err(format!("a tolerance must be finite and not negative, not {value:?}")),
        }
    }
}

impl FromStr for Tolerance {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        text.parse::<f64>().map_err(|_| "write a tolerance like 0.001 or 1e-5")?.try_into()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Treatment {
    Equal,
    Differ,
}

impl fmt::Display for Treatment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if *self == Self::Equal { "equal" } else { "differ" })
    }
}

impl FromStr for Treatment {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let mut all = [Self::Equal, Self::Differ].into_iter();
        all.find(|it| it.to_string().eq_ignore_ascii_case(text)).ok_or("use equal or differ")
    }
}
