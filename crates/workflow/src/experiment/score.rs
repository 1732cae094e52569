//! `experiment score`: from banked trials to medians, intervals and tests.

use super::{
    Arm, design,
    record::{self, Trial},
    refuse,
    statistics::{Wait, kaplan_meier, log_rank, mann_whitney, summarize},
};
use crate::WorkflowError;
use crucible_evidence::experiment::{ArmScore, Contrast, CoveragePoint, Score, Summary};
use std::{
    collections::{BTreeMap, BTreeSet},
    path::Path,
};

const CURVE_STEPS: u64 = 200;
/// With fewer trials in each arm, not even a clean split gives p < 0.05.
const FEWEST_USEFUL_TRIALS: usize = 4;
const DAY_MS: u64 = 24 * 3600 * 1000;

/// One arm's trials: at least one.
struct Sample {
    arm: String,
    trials: Vec<Trial>,
    time_ms: u64,
}

/// Without `baseline`, it is the peer with the most edges, or failing that the arm with the most.
pub fn score(folder: &Path, baseline: Option<&str>) -> Result<Score, WorkflowError> {
    let design = design::load(folder)?;
    let mut by_arm = BTreeMap::<_, Vec<_>>::new();
    for trial in record::load_all(folder, &design)? {
        by_arm.entry(trial.arm.clone()).or_default().push(trial);
    }
    let samples: Vec<_> = by_arm
        .into_iter()
        .map(|(arm, trials)| Sample { arm, trials, time_ms: design.time_ms })
        .collect();
    if samples.is_empty() {
        return refuse(format!("{} holds no finished trial", folder.display()));
    }
    let eligible = samples.iter().filter(|sample| baseline.is_none_or(|name| name == sample.arm));
    let Some(baseline) =
        eligible.max_by_key(|it| (Arm::is_peer(&it.arm), it.median_edges() as u64))
    else {
        let arms: Vec<_> = samples.iter().map(|sample| sample.arm.as_str()).collect();
        return refuse(format!("--baseline must be an arm with trials ({})", arms.join(", ")));
    };
    let stages =
        samples.iter().flat_map(|it| &it.trials).map(|trial| trial.field_values.len()).max();
    let mut caveats: Vec<_> = samples.iter().flat_map(Sample::caveats).collect();
    if design.time_ms < DAY_MS {
        caveats.push("The trials are shorter than the 24 hours that are usual in research.".into());
    }
    Ok(Score {
        arms: samples.iter().map(|sample| sample.score(baseline, stages.unwrap_or(0))).collect(),
        baseline: baseline.arm.clone(),
        design,
        caveats,
    })
}

fn seconds(ms: u64) -> f64 {
    ms as f64 / 1000.0
}

impl Sample {
    fn values(&self, measure: impl Fn(&Trial) -> u64) -> Vec<f64> {
        self.trials.iter().map(|trial| measure(trial) as f64).collect()
    }

    fn edges(&self) -> Vec<f64> {
        self.values(|trial| trial.edges_at(self.time_ms))
    }

    fn median_edges(&self) -> f64 {
        summarize(&self.edges()).median
    }

    fn identities(&self) -> Vec<f64> {
        self.values(|trial| trial.faults.identities.len() as u64)
    }

    /// A trial without the event is censored at its end.
    fn waits(&self, event_ms: impl Fn(&Trial) -> Option<u64>) -> Vec<Wait> {
        let wait = |ms: Option<u64>| Wait {
            seconds: seconds(ms.unwrap_or(self.time_ms)),
            observed: ms.is_some(),
        };
        self.trials.iter().map(event_ms).map(wait).collect()
    }

    fn first_faults(&self) -> Vec<Wait> {
        self.waits(|trial| trial.faults.identities.values().map(|fault| fault.first_ms).min())
    }

    fn score(&self, baseline: &Self, stages: usize) -> ArmScore {
        let goal = baseline.median_edges();
        let reached =
            |trial: &Trial| Some(trial.coverage.iter().find(|(_, edges)| *edges as f64 >= goal)?.0);
        let at_stage = |stage: usize| {
            summarize(
                &self.values(|trial| trial.field_values.get(stage).map_or(0, BTreeSet::len) as u64),
            )
        };
        let point = |ms: u64| {
            let Summary { median, interval, .. } =
                summarize(&self.values(|trial| trial.edges_at(ms)));
            CoveragePoint { seconds: seconds(ms), median, interval }
        };
        ArmScore {
            arm: self.arm.clone(),
            trials: self.trials.len(),
            edges: summarize(&self.edges()),
            executions: summarize(&self.values(|trial| trial.executions)),
            identities: summarize(&self.identities()),
            field_values: (0..stages).map(at_stage).collect(),
            fault_sites: self.fault_sites(),
            first_fault: kaplan_meier(&self.first_faults()),
            reached_baseline: kaplan_meier(&self.waits(reached)),
            against_baseline: (self.arm != baseline.arm).then(|| Contrast {
                edge_ratio: (goal > 0.0).then(|| self.median_edges() / goal),
                edges: mann_whitney(&self.edges(), &baseline.edges()),
                identities: mann_whitney(&self.identities(), &baseline.identities()),
                first_fault: log_rank(&self.first_faults(), &baseline.first_faults()),
            }),
            coverage: (0..=CURVE_STEPS)
                .map(|step| point(self.time_ms * step / CURVE_STEPS))
                .collect(),
        }
    }

    fn fault_sites(&self) -> BTreeMap<String, usize> {
        let mut sites = BTreeMap::new();
        for trial in &self.trials {
            let found: BTreeSet<_> =
                trial.faults.identities.values().map(|it| &it.function).collect();
            found.into_iter().for_each(|site| *sites.entry(site.clone()).or_default() += 1);
        }
        sites
    }

    fn caveats(&self) -> Vec<String> {
        let any = |flawed: &dyn Fn(&Trial) -> bool| self.trials.iter().any(flawed);
        let flaws = [
            (
                self.trials.len() < FEWEST_USEFUL_TRIALS,
                "has too few trials for the tests to show much",
            ),
            (
                any(&|it| it.crucible != self.trials[0].crucible),
                "was run by more than one build of Crucible",
            ),
            (
                any(&|it| it.faults.replayed < it.faults.crash_files),
                "left so many crash files that they were sampled: its identities are a lower bound",
            ),
            (
                any(&|it| it.faults.inconclusive > 0),
                "has crash files whose replay was inconclusive",
            ),
        ];
        let found = flaws.into_iter().filter(|(applies, _)| *applies);
        found.map(|(_, flaw)| format!("{} {flaw}.", self.arm)).collect()
    }
}
