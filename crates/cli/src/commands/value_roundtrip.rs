use super::{Outcome, value_diff::exit, value_matrix};
use crate::console::Console;
use crucible_values::roundtrip::{self, Attribution, Roundtrip, Tool};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Args {
    /// What `value-run` or `value-manifest roundtrip` wrote
    manifest: PathBuf,
}

pub fn lines(roundtrip: &Roundtrip) -> Vec<String> {
    let why = roundtrip.attribution.map(Attribution::meaning).or(roundtrip.reason.as_deref());
    let mut lines = vec![format!("{}: {}", roundtrip.verdict, why.unwrap_or_default())];
    lines.extend(roundtrip.comparisons.iter().map(value_matrix::line));
    lines.extend(roundtrip.tools.iter().map(|Tool { role, name, version, supervised }| {
        let version = version.as_ref().map(|it| format!(" {it}")).unwrap_or_default();
        let caveat = if *supervised { "" } else { " (declared; Crucible did not run it)" };
        format!("  {role:<9} {name}{version}{caveat}")
    }));
    lines
}

pub fn run(args: Args, console: &Console) -> Outcome {
    let roundtrip = roundtrip::run(&args.manifest);
    console.result(&roundtrip, || lines(&roundtrip))?;
    Ok(exit(roundtrip.verdict))
}
