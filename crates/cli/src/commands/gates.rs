use super::Outcome;
use crate::console::Console;
use crucible_evidence::store::StoreError;
use crucible_workflow::gates::{self, Gate};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Args {
    /// The output folder of `fuzz`, `triage` or `cluster collect`
    #[arg(value_name = "DIR")]
    folder: PathBuf,
}

pub fn run(Args { folder }: Args, console: &Console) -> Outcome {
    folder.read_dir().map_err(StoreError::reading(&folder))?;
    let gates: Vec<Gate> = gates::EVIDENCE.iter().map(|gate| gate.run(&folder)).collect();
    let verdict = gates::verdict(&gates);
    console.result(&serde_json::json!({ "verdict": verdict, "gates": gates }), || {
        gates.iter().flat_map(Gate::lines).chain([gates::conclusion(verdict).into()]).collect()
    })?;
    Ok(verdict)
}
