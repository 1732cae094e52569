//! A search through a table of names stops at its match, and so hides the rest of the table.
//! Asking once for a name that is not there shows all of it.

use super::{swap::directions, trial::Trial};
use crucible_formats::{Comparison, Document, Field};
use foldhash::{HashMap, HashSet, fast::FixedState};
use libafl::Error;
use std::{hash::BuildHasher, rc::Rc};

const ABSENT: &[u8] = b"no-such-name";
const REMEMBERED_WORDS: usize = 4096;
const PROBES_PER_VISIT: usize = 4;

struct Table {
    /// Stands for the table, whichever word led to it: the hash of its first name.
    id: u32,
    /// The path of the field that is looked up in it.
    field: Rc<str>,
    names: Vec<Vec<u8>>,
}

#[derive(Default)]
pub struct Alternatives {
    by_word: HashMap<Vec<u8>, Vec<Table>>,
}

impl Alternatives {
    /// Gives the values of the input that matched in its trace, after probing those that are new.
    /// The executor holds the input's trace before and after.
    pub fn learn(
        &mut self,
        trial: &mut Trial<'_, '_>,
        input: &[u8],
        document: &dyn Document,
    ) -> Result<Vec<Vec<u8>>, Error> {
        let operands = document.operands();
        let mut matched = words(trial, |observed, wanted| {
            observed == wanted && !wanted.contains(&b'.') && operands.holds_bytes(wanted)
        });
        matched.retain(|word| word.len() > 1 && word[0].is_ascii_alphabetic());
        let is_new = |word: &&Vec<u8>| {
            self.by_word.len() < REMEMBERED_WORDS && !self.by_word.contains_key(*word)
        };
        let new: Vec<_> = matched.iter().filter(is_new).take(PROBES_PER_VISIT).cloned().collect();
        for word in &new {
            let (mut probe, mut found) = (Vec::new(), Vec::<Table>::new());
            // Several fields may hold the word, as `llama` names an architecture and a tokenizer.
            for _ in 0..operands.count_bytes(word).min(3).pow(3) {
                let comparison = Comparison::Bytes { observed: word, wanted: ABSENT };
                if document
                    .substitute(comparison, &mut trial.roomy_mutation(input), &mut probe)
                    .is_ok()
                {
                    trial.trace(&mut probe)?;
                    let names = words(trial, |observed, wanted| {
                        observed == ABSENT && !wanted.contains(&b'.') && wanted != ABSENT
                    });
                    let id = FixedState::default().hash_one(names.first()) as u32;
                    let fields = document.format().parse(&probe).map(|probe| probe.fields());
                    let probed = fields.into_iter().flatten().find(|field| shows(field, ABSENT));
                    if let Some(field) = probed
                        && found.iter().all(|table| table.id != id)
                    {
                        found.push(Table { id, field: field.path.into(), names });
                    }
                }
            }
            self.by_word.insert(word.clone(), found);
        }
        if !new.is_empty() {
            trial.trace(&mut input.to_vec())?;
        }
        Ok(matched)
    }

    /// Whether the word was probed as a field's value. A name is left to ordinary comparisons.
    pub fn knows(&self, word: &[u8]) -> bool {
        self.by_word.get(word).is_some_and(|tables| !tables.is_empty())
    }

    /// Each name that could stand where `observed` does among `fields`, with its table's id.
    pub fn of<'a>(
        &'a self,
        observed: &'a [u8],
        fields: &'a [Field],
    ) -> impl Iterator<Item = (Option<&'a Rc<str>>, (u32, Comparison<'a>))> {
        let tables = self.by_word.get(observed).into_iter().flatten();
        tables.filter(move |table| shown_at(fields, &table.field, observed)).flat_map(
            move |table| {
                let comparison = move |wanted| Comparison::Bytes { observed, wanted };
                table
                    .names
                    .iter()
                    .map(move |name| (Some(&table.field), (table.id, comparison(name))))
            },
        )
    }
}

fn shows(field: &Field, word: &[u8]) -> bool {
    memchr::memmem::find(field.value.as_bytes(), word).is_some()
}

/// Whether the field at `path` shows the word.
pub fn shown_at(fields: &[Field], path: &str, word: &[u8]) -> bool {
    fields.iter().any(|field| field.path == path && shows(field, word))
}

/// The distinct wanted operands of the last trace's comparisons that `suits` accepts.
fn words(trial: &Trial<'_, '_>, suits: impl Fn(&[u8], &[u8]) -> bool) -> Vec<Vec<u8>> {
    let wanted = |(_, comparison)| match comparison {
        Comparison::Bytes { observed, wanted } if suits(observed, wanted) => Some(wanted),
        _ => None,
    };
    let mut seen = HashSet::default();
    let all = trial.executor.results().comparisons().flat_map(directions).filter_map(wanted);
    all.filter(|word: &&[u8]| seen.insert(*word)).map(Vec::from).collect()
}
