//! The formats that the environment leaves the mutator to choose from.

use std::env;

use crucible_formats::{Chooser, Format};

pub enum Choice {
    /// Every input is read as this format.
    Named(&'static dyn Format, Chooser),
    Detected(Vec<(&'static dyn Format, Chooser)>),
}

impl Choice {
    pub fn from_environment() -> Result<Self, String> {
        let read = |path: String| std::fs::read(&path).map_err(|cause| format!("{path}: {cause}"));
        let [name, schema, root] = ["CRUCIBLE_FORMAT", "CRUCIBLE_SCHEMA", "CRUCIBLE_ROOT"]
            .map(|variable| env::var(variable).ok().filter(|value| !value.is_empty()));
        let schema = schema.map(read).transpose()?;
        let named = crucible_formats::select(name.as_deref(), schema.as_deref(), root.as_deref());
        let chooser = |format| Chooser::new(format, false);
        Ok(match named.map_err(|cause| cause.to_string())? {
            Some(format) => Self::Named(format, chooser(format)),
            None => Self::Detected(
                crucible_formats::all().iter().map(|&format| (format, chooser(format))).collect(),
            ),
        })
    }

    pub fn of(&self, input: &[u8]) -> Option<(&'static dyn Format, &Chooser)> {
        match self {
            Self::Named(format, chooser) => Some((*format, chooser)),
            Self::Detected(all) => {
                let (format, chooser) = all.iter().find(|(format, _)| format.recognizes(input))?;
                Some((*format, chooser))
            }
        }
    }
}
