//! From what a user or a harness says about a format to the format itself.

use crate::WorkflowError;
use crucible_evidence::store;
use crucible_formats::Format;
use crucible_harness::{Settings, Target};
use crucible_rpc::{Profile, fuzz::Dialect};
use serde::{Deserialize, Serialize};
use std::path::PathBuf;

/// What a user says about the format, over what the harness says.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Choice {
    pub name: Option<String>,
    pub schema: Option<PathBuf>,
    pub root: Option<String>,
}

impl Choice {
    /// Another format voids what the harness said of its own.
    pub fn apply(&self, settings: &mut Settings) {
        if let Some(name) = &self.name
            && let Some(own) = settings.format.replace(name.to_ascii_lowercase())
            && !own.eq_ignore_ascii_case(name)
        {
            (settings.schema, settings.root, settings.seeds) = (None, None, Vec::new());
            settings.repair.retain(|rule| rule.edit != "mutate");
        }
        settings.schema = self.schema.clone().or(settings.schema.take());
        settings.root = self.root.clone().or(settings.root.take());
    }
}

/// Like [`chosen`]. An RPC format is bound to the wire profile of the target's own build.
pub fn of_target(target: &Target) -> Result<Option<&'static dyn Format>, WorkflowError> {
    match target.settings.format.as_deref().and_then(Dialect::named) {
        Some(dialect) => Ok(Some(dialect.format(Profile::derive(&target.binary)?))),
        None => chosen(&target.settings),
    }
}

/// The format that the settings name, bound to their schema.
pub fn chosen(settings: &Settings) -> Result<Option<&'static dyn Format>, WorkflowError> {
    let schema = settings.schema.as_deref().map(store::read).transpose()?;
    crucible_formats::select(
        settings.format.as_deref(),
        schema.as_deref(),
        settings.root.as_deref(),
    )
    .map_err(|cause| {
        let file = settings.schema.as_ref().map(|file| format!("{}: ", file.display()));
        WorkflowError::Refused(format!("{}{cause}", file.unwrap_or_default()))
    })
}
