//! The checks that a harness can tell inputs apart and that its detectors work.

mod inputs;
mod plants;

use crate::{HarnessError, Kind, Purpose, Replayer, Target};
use crucible_evidence::campaign::{
    Control,
    ControlResult::{self, Failed},
};
use crucible_process::ProcessError;

/// Trying more seeds than this only delays the message that none of them works.
pub const SEEDS_TRIED: usize = 32;

const NO_RUNTIME: &str = "this binary does not carry Crucible's runtime";

/// Says which controls failed, if any did.
pub fn require_passed(controls: &[Control]) -> Result<(), HarnessError> {
    let failed = controls.iter().filter(|control| control.result == Failed);
    let lines: String =
        failed.map(|control| format!("\n  {}: {}", control.name, control.detail)).collect();
    if lines.is_empty() { Ok(()) } else { Err(HarnessError::Controls(lines)) }
}

fn control(name: impl Into<String>, result: ControlResult, detail: impl Into<String>) -> Control {
    Control { name: name.into(), result, detail: detail.into() }
}

/// `seeds` should be valid. If `known_valid` is false they are only guesses, which the harness
/// must survive but need not accept.
pub fn run(
    target: &Target,
    seeds: &[&[u8]],
    known_valid: bool,
) -> Result<Vec<Control>, HarnessError> {
    let mut replayer = Replayer::new(target);
    let mut server =
        (target.kind == Kind::Crucible).then(|| target.serve(Purpose::Campaign)).transpose()?;
    let mut controls = inputs::run(&mut replayer, server.as_mut(), seeds, known_valid)?;
    controls.extend(plants::run(&mut replayer, server.as_mut())?);
    // An interrupt ends executions early, which says nothing about the harness.
    if crucible_process::interrupted() {
        return Err(ProcessError::Interrupted.into());
    }
    Ok(controls)
}
