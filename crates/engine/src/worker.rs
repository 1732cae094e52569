//! One LibAFL fuzzer on one thread, with its own target process.

use crate::{
    CORPUS, EngineError,
    executor::TargetExecutor,
    feedback::{NewCoverage, NewCrash},
    outcomes::Outcomes,
    pool::{Pool, Profile},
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
use std::{
    cmp::Reverse,
    path::{Path, PathBuf},
    sync::atomic::{AtomicUsize, Ordering::SeqCst},
    time::{Duration, Instant},
};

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
    files: Mutex<Vec<PathBuf>>,
    loading: AtomicUsize,
}

impl Backlog {
    pub fn of(folder: &Path, workers: usize) -> Result<Self, store::StoreError> {
        let mut files = store::files_below(&folder.join(CORPUS))?;
        // The smallest runs first, and so is the one that is kept for what several inputs reach.
        files.sort_by_cached_key(|file| Reverse(file.metadata().map_or(0, |file| file.len())));
        Ok(Self { files: Mutex::new(files), loading: workers.into() })
    }
}

pub struct Worker<'a> {
    pool: &'a Pool<'a>,
    id: usize,
    fuzzer: Fuzzer<'a>,
    executor: TargetExecutor<'a>,
    state: State,
    manager: NopEventManager,
    stages: (Visit<'a>, ()),
}

impl<'a> Worker<'a> {
    /// Starts a target, and runs corpus files on it until the backlog is empty.
    pub fn start(
        pool: &'a Pool<'a>,
        id: usize,
        mut rng: Rng,
        backlog: &Backlog,
    ) -> Result<Self, Error> {
        let mut feedback = NewCoverage {
            pool,
            worker: id,
            loading: None,
            milestone: false,
            found: None,
            outcomes: Outcomes::new(pool.black_box, pool.plan.format),
        };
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
        let next_file = || backlog.files.lock().pop();
        while let Some(file) = next_file() {
            let input = BytesInput::new(store::read(&file).map_err(|cause| pool.fail(cause))?);
            fuzzer.feedback_mut().loading = Some(file);
            fuzzer.evaluate_input(&mut state, &mut executor, &mut manager, &input)?;
        }
        backlog.loading.fetch_sub(1, SeqCst);
        (executor.patient, fuzzer.feedback_mut().loading) = (false, None);
        Ok(Self { pool, id, fuzzer, executor, state, manager, stages: (Visit::new(pool, rng), ()) })
    }

    pub fn fuzz(self, backlog: &Backlog) -> Result<(), Error> {
        let Self { pool, id, mut fuzzer, mut executor, mut state, mut manager, mut stages } = self;
        let mut imported = 0;
        while !pool.is_over() {
            let all_loaded = backlog.loading.load(SeqCst) == 0;
            let entries = pool.entries_from(imported);
            imported += entries.len();
            for entry in entries.iter().filter(|entry| entry.finder != id) {
                let mut testcase = Testcase::new(BytesInput::default());
                testcase.add_metadata(Profile::clone(entry));
                let added = state.corpus_mut().add(testcase)?;
                fuzzer.scheduler_mut().on_add(&mut state, added)?;
            }
            while let Some(peers) = pool.plan.peers
                && let Some(input) = peers.next()
            {
                let (input, started) = (BytesInput::new(input), Instant::now());
                fuzzer.evaluate_input(&mut state, &mut executor, &mut manager, &input)?;
                peers.tried(started.elapsed());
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

    pub fn repair_seeds(mut self, repaired: &mut Vec<Vec<u8>>) -> Result<(), Error> {
        let seeds = self.pool.entries_from(0).into_iter().map(|seed| store::read(&seed.file));
        let seeds = seeds.collect::<Result<Vec<_>, _>>().map_err(|cause| self.pool.fail(cause))?;
        let (visit, ()) = &mut self.stages;
        let (mut trial, _) =
            visit.trial(&mut self.fuzzer, &mut self.executor, &mut self.state, &mut self.manager);
        crate::stages::repair_each_word(
            &mut trial,
            &seeds.iter().map(Vec::as_slice).collect::<Vec<_>>(),
            repaired,
        )
    }
}
