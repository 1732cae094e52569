use super::Outcome;
use crate::console::Console;
use crucible_triage::Verdict;
use crucible_workflow::strategy_stats::{Row, rows};
use std::path::PathBuf;

const CREDIT: &str = "A result counts for every strategy in its mutant's stack, and for repair if that followed: co-occurrence, not cause.";

#[derive(clap::Args)]
pub struct Args {
    /// The output folder of `fuzz`
    #[arg(value_name = "DIR")]
    folder: PathBuf,
}

pub fn run(args: Args, console: &Console) -> Outcome {
    let rows = rows(&args.folder)?;
    console.result(&serde_json::json!({ "credit": CREDIT, "strategies": rows }), || {
        let line = |name: &str, cells: [String; 8]| {
            format!("{name:<30}{}", cells.map(|cell| format!("{cell:>11}")).concat())
        };
        let heading = [
            "applied",
            "solo",
            "declined",
            "new shapes",
            "new inputs",
            "new edges",
            "Exact ids",
            "seconds",
        ];
        let body = rows.iter().map(|Row { name, counts, exact }| {
            let [a, b, c, d, e, f] = [
                counts.applications,
                counts.solo_applications,
                counts.declines,
                counts.new_structures,
                counts.new_coverage,
                counts.new_edges,
            ]
            .map(|count| count.to_string());
            let exact = exact.as_ref().map_or("not run".into(), |exact| exact.len().to_string());
            line(name, [a, b, c, d, e, f, exact, format!("{:.1}", counts.seconds)])
        });
        [line("strategy", heading.map(Into::into))]
            .into_iter()
            .chain(body)
            .chain([CREDIT.into()])
            .collect()
    })?;
    Ok(Verdict::Holds)
}
