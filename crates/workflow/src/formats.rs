//! From what a user or a harness says about a format to the format itself.

use crate::WorkflowError;
use crucible_evidence::store;
use crucible_formats::Format;
use crucible_harness::{Settings, Target};
use crucible_rpc::{Profile, fuzz::Dialect};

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
