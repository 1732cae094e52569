//! Exact and Stable. Any change to what they hash needs a new version in their prefix.

use crate::{Frame, Sha256};
use serde::{Deserialize, Serialize};
use std::fmt;

macro_rules! identity {
    ($(#[$doc:meta])* $name:ident, $version:literal) => {
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        pub struct $name(String);

        impl $name {
            pub(crate) fn of(parts: &[String]) -> Self {
                Self(format!("{}-{}", $version, Sha256::of_parts(parts).short()))
            }

            pub fn as_str(&self) -> &str {
                &self.0
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(&self.0)
            }
        }
    };
}

identity!(
    /// A fault in one build.
    Exact,
    "e1"
);
identity!(
    /// A fault across rebuilds, compilers, checkout paths and shifted lines.
    Stable,
    "s1"
);

/// A frame's function, or its position where it has no name.
pub(crate) fn function_key(frame: &Frame) -> String {
    frame.function.clone().unwrap_or_else(|| position_key(frame))
}

/// A frame's function and position, without the folders of this checkout.
pub(crate) fn position_key(frame: &Frame) -> String {
    match frame.file {
        Some(_) => format!("{} {}:{}", frame.name(), frame.file_name(), frame.line.unwrap_or(0)),
        None => format!("{} {}+{:x}", frame.name(), frame.module_name(), frame.offset.unwrap_or(0)),
    }
}
