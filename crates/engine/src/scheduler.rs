//! Which input to work on next: those that reach rare code, until they have had their turn.

use crate::{
    lottery::Lottery,
    pool::{Pool, Profile},
    resident::Resident,
    worker::State,
};
use crucible_formats::Rng;
use libafl::{
    Error, HasMetadata,
    corpus::{Corpus, CorpusId},
    inputs::BytesInput,
    schedulers::Scheduler,
    state::HasCorpus,
};

/// Weights are worked out again after this many picks.
const PICKS_PER_LOTTERY: usize = 16;
/// A large corpus is weighed less often, so that a pick costs no more than this many weights.
const WEIGHTS_PER_PICK: usize = 256;

struct Standing {
    rare_edges: Vec<u32>,
    picks: u32,
    /// How much it is worth for each rare edge.
    appeal: f64,
}

pub struct RarityScheduler<'a> {
    pool: &'a Pool<'a>,
    rng: Rng,
    /// By corpus id; nothing is ever removed.
    standings: Vec<Standing>,
    lottery: Lottery,
    picks_left: usize,
    pub resident: Resident,
}

impl<'a> RarityScheduler<'a> {
    pub fn new(pool: &'a Pool<'a>, rng: Rng) -> Self {
        Self {
            pool,
            rng,
            standings: Vec::new(),
            lottery: Lottery::default(),
            picks_left: 0,
            resident: Resident::default(),
        }
    }

    fn reweigh(&mut self) {
        let rarities =
            self.pool.rarities(self.standings.iter_mut().map(|standing| &mut standing.rare_edges));
        let weight = |(standing, rarity): (&Standing, f64)| {
            (rarity + 0.02).sqrt() * standing.appeal / f64::from(standing.picks + 1)
        };
        self.lottery = self.standings.iter().zip(rarities).map(weight).collect();
        let inputs = self.standings.len();
        self.picks_left = PICKS_PER_LOTTERY.max(inputs / WEIGHTS_PER_PICK).min(inputs);
    }
}

impl Scheduler<BytesInput, State> for RarityScheduler<'_> {
    fn on_add(&mut self, state: &mut State, id: CorpusId) -> Result<(), Error> {
        let mut testcase = state.corpus().get(id)?.borrow_mut();
        let profile = testcase.metadata_mut::<Profile>()?;
        let rare_edges = std::mem::take(&mut profile.rare_edges);
        // Mutants of an accepted input go everywhere that those of a rejected one do, and further.
        let depth = profile.stages.map_or(1.0, |stages| 4f64.powi(stages.min(3) as i32));
        let is_new = profile.new_edges > 0 || profile.new_outcome || profile.milestone;
        // An input that only made a loop longer is much like the one that it came from.
        let novelty = if is_new { 1.0 } else { 0.1 };
        let appeal = depth * novelty / (profile.cost.as_secs_f64() + 1e-3).sqrt();
        self.standings.push(Standing { rare_edges, picks: 0, appeal });
        drop(testcase);
        self.resident.note(state, id)
    }

    fn next(&mut self, state: &mut State) -> Result<CorpusId, Error> {
        if self.picks_left == 0 {
            self.reweigh();
        }
        let index =
            self.lottery.draw(&mut self.rng).ok_or_else(|| Error::empty("the corpus is empty"))?;
        self.picks_left -= 1;
        self.standings[index].picks += 1;
        self.set_current_scheduled(state, Some(CorpusId(index)))?;
        Ok(CorpusId(index))
    }

    fn set_current_scheduled(
        &mut self,
        state: &mut State,
        id: Option<CorpusId>,
    ) -> Result<(), Error> {
        *state.corpus_mut().current_mut() = id;
        Ok(())
    }
}
