//! The part of the corpus that a worker keeps in memory. The rest is read again when it is picked,
//! so that memory stays flat however long a campaign runs.

use crate::{pool::Profile, worker::State};
use crucible_evidence::store;
use libafl::{
    Error, HasMetadata,
    corpus::{Corpus, CorpusId},
    inputs::BytesInput,
    state::HasCorpus,
};
use std::collections::VecDeque;

const MOST_BYTES: usize = 32 << 20;

/// An input that is not in memory stands in LibAFL's corpus as an empty one, which its byte
/// crossover skips.
#[derive(Default)]
pub struct Resident {
    /// Oldest first, with their sizes.
    inputs: VecDeque<(CorpusId, usize)>,
    bytes: usize,
}

impl Resident {
    pub fn note(&mut self, state: &State, id: CorpusId) -> Result<(), Error> {
        let size =
            state.corpus().get(id)?.borrow().input().as_ref().map_or(0, |it| it.as_ref().len());
        self.inputs.extend((size > 0).then_some((id, size)));
        self.bytes += size;
        while self.bytes > MOST_BYTES
            && let Some((oldest, size)) = self.inputs.pop_front()
        {
            state.corpus().get(oldest)?.borrow_mut().set_input(BytesInput::default());
            self.bytes -= size;
        }
        Ok(())
    }

    pub fn input(&mut self, state: &State, id: CorpusId) -> Result<Vec<u8>, Error> {
        let held: Vec<u8> = state.corpus().cloned_input_for_id(id)?.into();
        if !held.is_empty() {
            return Ok(held);
        }
        let mut testcase = state.corpus().get(id)?.borrow_mut();
        let bytes = store::read(&testcase.metadata::<Profile>()?.file);
        let bytes = bytes.map_err(|cause| Error::illegal_state(cause.to_string()))?;
        testcase.set_input(BytesInput::new(bytes.clone()));
        drop(testcase);
        self.note(state, id)?;
        Ok(bytes)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use libafl::corpus::{InMemoryCorpus, Testcase};
    use libafl_bolts::rands::StdRand;

    #[test]
    fn a_large_corpus_is_whole_and_mostly_on_disk() {
        let (folder, mut resident) = (tempfile::tempdir().unwrap(), Resident::default());
        let corpora = (InMemoryCorpus::new(), InMemoryCorpus::new());
        let mut state = State::new(StdRand::new(), corpora.0, corpora.1, &mut (), &mut ()).unwrap();
        let input = |number: usize| vec![number as u8; MOST_BYTES / 4];
        for number in 0..6 {
            let file = folder.path().join(number.to_string());
            store::write(&file, input(number)).unwrap();
            let mut testcase = Testcase::new(BytesInput::new(input(number)));
            testcase.add_metadata(Profile { file, ..Profile::default() });
            let id = state.corpus_mut().add(testcase).unwrap();
            resident.note(&state, id).unwrap();
        }
        for number in 0..6 {
            assert!(resident.input(&state, CorpusId(number)).unwrap() == input(number));
            let held =
                |id| state.corpus().cloned_input_for_id(CorpusId(id)).unwrap().as_ref().len();
            assert_eq!((0..6).map(held).sum::<usize>(), MOST_BYTES);
        }
    }
}
