//! From what a user or a harness says about a format to the format itself.

use crate::WorkflowError;
use crucible_evidence::store;
use crucible_formats::Format;
use crucible_harness::Settings;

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
