//! One LibAFL fuzzer on one thread, with its own target process.

use crate::{
    EngineError,
    executor::TargetExecutor,
    feedback::{NewCoverage, NewCrash},
    pool::Pool,
    scheduler::RarityScheduler,
    stages::Visit,
};
use crucible_evidence::store;
use crucible_formats::Rng;
use libafl::{
    Error, Evaluator, Fuzzer as _, HasFeedback, HasMetadata, HasScheduler, StdFuzzer,
    corpus::{Corpus, InMemoryCorpus, Testcase},
    events::NopEventManager,
    fuzzer::NopInputFilter,
    inputs::{BytesInput, BytesInputConverter},
    schedulers::Scheduler,
    state::{HasCorpus, HasMaxSize, StdState},
};
use libafl_bolts::rands::StdRand;
use parking_lot::Mutex;
use std::{path::PathBuf, time::Duration};

pub type State =
    StdState<InMemoryCorpus<BytesInput>, BytesInput, StdRand, InMemoryCorpus<BytesInput>>;
pub type Fuzzer<'a> = StdFuzzer<
    RarityScheduler<'a>,
    NewCoverage<'a>,
    BytesInputConverter,
    NopInputFilter,
    NewCrash<'a>,
>;

/// The corpus files that are still to be run, and how many workers are busy with them.
pub struct Backlog {
    pub files: Vec<PathBuf>,
    pub loading: usize,
}

pub fn work<'a>(
    pool: &'a Pool<'a>,
    id: usize,
    mut rng: Rng,
    backlog: &Mutex<Backlog>,
) -> Result<(), Error> {
    let mut feedback = NewCoverage { pool, worker: id, loading: true, found: None };
    let mut objective = NewCrash { pool, kept: None };
    let rand = StdRand::with_seed(rng.u64(..));
    let mut state = State::new(
        rand,
        InMemoryCorpus::new(),
        InMemoryCorpus::new(),
        &mut feedback,
        &mut objective,
    )?;
    state.set_max_size(pool.plan.max_len);
    let mut fuzzer: Fuzzer<'_> =
        StdFuzzer::new(RarityScheduler::new(pool, rng.fork()), feedback, objective);
    let mut executor = TargetExecutor::new(pool)?;
    let mut manager = NopEventManager::new();

    executor.patient = true;
    let next_file = || backlog.lock().files.pop();
    while let Some(file) = next_file() {
        let input = BytesInput::new(store::read(&file).map_err(|cause| pool.fail(cause))?);
        fuzzer.evaluate_input(&mut state, &mut executor, &mut manager, &input)?;
    }
    backlog.lock().loading -= 1;
    (executor.patient, fuzzer.feedback_mut().loading) = (false, false);

    let mut stages = (Visit::new(pool, id, rng), ());
    let mut imported = 0;
    while !pool.is_over() {
        let all_loaded = backlog.lock().loading == 0;
        let entries = pool.entries_from(imported);
        imported += entries.len();
        for entry in entries.iter().filter(|entry| entry.profile.finder != id) {
            let mut testcase = Testcase::new(BytesInput::new(entry.bytes.clone()));
            testcase.add_metadata(entry.profile.clone());
            let added = state.corpus_mut().add(testcase)?;
            fuzzer.scheduler_mut().on_add(&mut state, added)?;
        }
        if imported > 0 {
            fuzzer.fuzz_one(&mut stages, &mut executor, &mut state, &mut manager)?;
        } else if all_loaded {
            return Err(pool.fail(EngineError::NoCorpus));
        } else {
            std::thread::sleep(Duration::from_millis(5));
        }
    }
    Ok(())
}
