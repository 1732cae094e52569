use crate::{
    fixtures,
    topology::{heading, row},
};
use anyhow::{Context, Error, Result};
use crucible_evidence::campaign::{Feedback, Progress};
use crucible_harness::catalogue;
use crucible_workflow::{
    Search, Status,
    experiment::{self, Arm, Experiment},
};
use std::{path::Path, time::Duration};

const ARMS: [&str; 2] = ["crucible", "libfuzzer"];

pub struct Notes;

impl Status for Notes {
    fn step(&self, _: &str) {}

    fn note(&self, text: &str) {
        eprintln!("{text}");
    }

    fn progress(&self, _: &Progress) {}
}

pub fn run(mut names: Vec<String>, seconds: u64, trials: u16, out: &Path) -> Result<()> {
    if names.is_empty() {
        let mut harnesses = catalogue::all()?;
        harnesses.retain(|harness| harness.settings.feedback() == Feedback::Instrumented);
        names = harnesses.into_iter().map(|harness| harness.name).collect();
    }
    let arms = ARMS.map(|arm| Arm::new(arm, None).map_err(Error::msg));
    let arms = arms.into_iter().collect::<Result<Vec<_>>>()?;
    let mut table =
        heading(&["Harness", "Seeds", "libFuzzer", "Crucible", "Ratio", "To libFuzzer's edges"]);
    let mut logarithms = 0.0;
    for name in &names {
        eprintln!("{name}");
        let out = out.join(name.replace('/', "-"));
        let job = Experiment {
            target: &fixtures::catalogue(name)?,
            arms: &arms,
            trials,
            only: None,
            search: Search {
                seeds: None,
                time: Duration::from_secs(seconds),
                jobs: std::thread::available_parallelism()?.get(),
                seed: 1,
                max_len: 64 << 10,
            },
            count_field: None,
            out: &out,
        };
        experiment::run(&job, &Notes)?;
        let score = experiment::score(&out, Some(ARMS[1]))?;
        let find =
            |name| score.arms.iter().find(|arm| arm.arm == name).context("an arm is missing");
        let (own, peer) = (find(ARMS[0])?, find(ARMS[1])?);
        let ratio = own.edges.median / peer.edges.median;
        logarithms += ratio.ln();
        let reached = own.reached_baseline.median_seconds;
        table += &row(&[
            &format!("`{name}`"),
            &score.design.seed_edges.to_string(),
            &format!("{:.0}", peer.edges.median),
            &format!("{:.0}", own.edges.median),
            &format!("{ratio:.2}"),
            &reached.map_or("not reached".into(), |seconds| format!("{seconds:.1} s")),
        ]);
    }
    println!("{table}\nGeometric mean: {:.2}", (logarithms / names.len() as f64).exp());
    Ok(())
}
