//! Holding each answer against what the sequence expects.

use crate::{
    Answer, Profile, Sequence,
    client::Stop,
    message::Handles,
    profile::{Command, Tail},
    script::Step,
    sequence::{Demand, Expectation, MARKER_SIZE},
    text::step_name,
    view::View,
};
use crucible_evidence::{Breach, Class};
use std::ops::Range;

pub struct Oracle<'a> {
    profile: &'a Profile,
    sequence: &'a Sequence,
    /// Where in the server the marker was written, and whether a search for it read any of that.
    marked: Vec<Range<u64>>,
    searched_marked: bool,
}

impl<'a> Oracle<'a> {
    pub fn new(profile: &'a Profile, sequence: &'a Sequence) -> Self {
        Self { profile, sequence, marked: Vec::new(), searched_marked: false }
    }

    /// After the last step.
    pub fn conclude(&self) -> Result<(), Stop> {
        if self.sequence.looks_for_residue() && !self.searched_marked {
            let why = "no read reached the marker's memory again, so the check could not fail";
            return Err(Stop::Undecided(why.into()));
        }
        Ok(())
    }

    pub fn judge(
        &mut self,
        handles: &Handles,
        step: &Step,
        demand: &Demand,
        answer: Answer,
        reply: &[u8],
    ) -> Result<(), Stop> {
        let (marker, touched) = (&self.sequence.marker, self.touched(step, handles));
        let (class, rule) = match (&demand.expectation, answer) {
            (Expectation::Any, _) | (Expectation::Refused, Answer::Closed) => (None, ""),
            (_, Answer::Closed | Answer::NotSent | Answer::None) => {
                let why = format!("the server closed the connection by line {}", demand.line);
                return Err(Stop::Undecided(why));
            }
            (Expectation::Served, _) => (None, ""),
            (Expectation::Refused, _) => (Some(Class::MisuseAccepted), "refused"),
            (Expectation::Reply(bytes), _) => {
                ((bytes != reply).then_some(Class::WrongData), "reply")
            }
            (Expectation::NoMarker, _) => {
                let covers = |marked: &Range<u64>| holds_a_copy(marked, &touched);
                self.searched_marked |= !reply.is_empty() && self.marked.iter().any(covers);
                (marker.is_in(reply).then_some(Class::ResidualData), "no_marker")
            }
        };
        if answer == Answer::Served && marker.is_in(&step.message.bytes) {
            self.marked.push(touched);
        }
        let Some(class) = class else { return Ok(()) };
        let command = format!("RPC_CMD_{}", step_name(self.profile, step).to_ascii_uppercase());
        Err(Stop::Breach(Breach {
            class,
            command,
            check: demand.check.clone().unwrap_or(rule.into()),
        }))
    }

    /// The server's memory that a read or a write names.
    fn touched(&self, step: &Step, handles: &Handles) -> Range<u64> {
        let range = || {
            let (view, bytes) = (View::of(self.profile, step)?, step.message.resolved(handles));
            let Command { request, tail, .. } = view.command;
            let data = self.profile.tensor.field("data")?.slots(*view.tensors.first()?).next()?;
            let start = data.read(&bytes)?.checked_add(request.slot("offset")?.read(&bytes)?)?;
            let size = match tail {
                Tail::Data => (bytes.len() - request.size) as u64,
                _ => request.slot("size")?.read(&bytes)?,
            };
            Some(start..start.checked_add(size)?)
        };
        range().unwrap_or_default()
    }
}

/// Whether `read` takes in one whole copy of the marker, which is repeated all over `marked`.
fn holds_a_copy(marked: &Range<u64>, read: &Range<u64>) -> bool {
    let (size, skipped) = (MARKER_SIZE as u64, read.start.saturating_sub(marked.start));
    let shared_end = marked.end.min(read.end).saturating_sub(marked.start);
    skipped.div_ceil(size) < shared_end / size
}
