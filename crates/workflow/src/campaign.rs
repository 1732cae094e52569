//! Running an engine in a folder, and keeping `campaign.json` true across kills and resumes.

use crate::{Status, WorkflowError, engines::Ready};
use crucible_engine::{CORPUS, CRASHES, Plan};
use crucible_evidence::{
    campaign::{CampaignRecord, Control, FILE_NAME, Progress},
    store::{self, StoreError},
};

/// When the timeline is longer than this, every second point is dropped.
const TIMELINE_POINTS: usize = 600;

/// Adds `seeds` to the folder's corpus and fuzzes. The caller holds the folder's lock.
pub fn run(
    engine: Ready,
    plan: Plan<'_>,
    seeds: &[Vec<u8>],
    controls: Vec<Control>,
    status: &dyn Status,
) -> Result<CampaignRecord, WorkflowError> {
    let path = plan.folder.join(FILE_NAME);
    let earlier = store::read_optional_record::<CampaignRecord>(&path)?;
    // The corpus carries over to another build or engine, but what was measured does not.
    let earlier = earlier.filter(|record| {
        record.harness.binary == plan.target.digest && record.engine == engine.engine.name()
    });
    let timeline = earlier.map(|record| record.timeline).unwrap_or_default();
    let before = timeline.last().copied().unwrap_or_default();
    if before.executions > 0 {
        status.note(&format!(
            "resuming {} after {:.0} s and {} executions",
            plan.folder.display(),
            before.seconds,
            before.executions
        ));
    }
    let mut record = CampaignRecord {
        harness: plan.target.record(),
        engine: engine.engine.name().into(),
        seed: plan.seed,
        jobs: plan.jobs,
        max_len: plan.max_len,
        controls,
        timeline,
    };
    store::write_record(&path, &record)?;
    let crashes = plan.folder.join(CRASHES);
    std::fs::create_dir_all(&crashes).map_err(StoreError::writing(&crashes))?;
    for seed in seeds {
        store::write_input(&plan.folder.join(CORPUS), seed)?;
    }

    // A resumed campaign must not make the same mutants again.
    let plan = Plan { seed: plan.seed.wrapping_add(before.executions), ..plan };
    engine.run(plan, &mut |run| {
        let totals = Progress {
            seconds: before.seconds + run.seconds,
            executions: before.executions + run.executions,
            crashes: before.crashes + run.crashes,
            set_aside: before.set_aside + run.set_aside,
            ..run
        };
        extend(&mut record.timeline, totals);
        status.progress(&totals);
        store::write_record(&path, &record)
    })?;
    Ok(record)
}

/// Keeps the points about evenly spaced, and the newest totals last.
fn extend(timeline: &mut Vec<Progress>, totals: Progress) {
    if let [.., previous, last] = timeline[..]
        && last.seconds - previous.seconds < totals.seconds / TIMELINE_POINTS as f64
    {
        timeline.pop();
    }
    if timeline.len() > TIMELINE_POINTS {
        *timeline = timeline.iter().step_by(2).copied().collect();
    }
    timeline.push(totals);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_timeline_stays_short_and_ends_with_the_totals() {
        let mut timeline = Vec::new();
        (1..=86_400).for_each(|second| {
            extend(&mut timeline, Progress { seconds: second.into(), ..Progress::default() })
        });
        assert!((100..=TIMELINE_POINTS + 1).contains(&timeline.len()), "{}", timeline.len());
        assert_eq!((timeline[0].seconds, timeline[timeline.len() - 1].seconds), (1.0, 86_400.0));
    }
}
