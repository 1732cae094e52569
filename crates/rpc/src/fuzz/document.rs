//! One parsed input, as the engine and triage use it.

use super::{RpcFormat, cuts::Cuts, edit::Edit};
use crate::{
    Script,
    message::Slot,
    script::MAX_STEPS,
    text::{step_fields, step_name},
    view::View,
};
use crucible_formats::{
    Comparison, CutError, Declined, Document, Field, Format, Mutation, Operands, Repair, Stack,
};
use foldhash::fast::FixedState;
use std::{
    collections::BTreeMap,
    hash::{BuildHasher, Hash, Hasher},
    io,
};

/// A longer value is shown by its start and its length.
const SHOWN: usize = 96;

pub struct Parsed<'a> {
    pub format: &'static RpcFormat,
    pub bytes: &'a [u8],
    pub script: Script,
    /// From the first damaged step on.
    pub rest: &'a [u8],
}

impl Parsed<'_> {
    fn finish(&self, script: &Script, max_len: usize, out: &mut Vec<u8>) -> Result<(), Declined> {
        *out = self.format.dialect.write(script);
        match out {
            _ if out.len() > max_len || script.steps.len() > MAX_STEPS => Err(Declined::TooLarge),
            _ if out == self.bytes => Err(Declined::Unchanged),
            _ => Ok(()),
        }
    }

    /// The step, place and value of each number that the target may compare as it is.
    fn numbers(&self) -> Vec<(usize, Slot, u64)> {
        let mut numbers = Vec::new();
        for (at, step) in self.script.steps.iter().enumerate() {
            let Some(view) = View::of(self.format.profile, step) else { continue };
            let plain =
                view.places().filter(|it| it.field.address.is_none() && it.field.name != "name");
            numbers
                .extend(plain.flat_map(|it| it.slots()).map(|it| (at, it, step.message.get(it))));
        }
        numbers
    }
}

impl Document for Parsed<'_> {
    fn format(&self) -> &'static dyn Format {
        self.format
    }

    fn write_to(&self, out: &mut dyn io::Write) -> io::Result<()> {
        out.write_all(&self.format.dialect.write(&self.script))?;
        out.write_all(self.rest)
    }

    fn problems(&self) -> Vec<String> {
        let problem = |(at, step): (usize, &crate::script::Step)| match step.command {
            None if step.message.bytes.is_empty() => None,
            _ if View::of(self.format.profile, step).is_some() => None,
            _ => Some(format!("step {at} does not have the layout of a command")),
        };
        let damage =
            (!self.rest.is_empty()).then(|| format!("{} bytes are no step", self.rest.len()));
        self.script.steps.iter().enumerate().filter_map(problem).chain(damage).collect()
    }

    fn describe(&self) -> serde_json::Value {
        serde_json::json!({ "fields": self.fields() })
    }

    /// Steps are numbered within their client and command, so that one more shifts few others.
    fn fields(&self) -> Vec<Field> {
        let (profile, mut seen, mut fields) = (self.format.profile, BTreeMap::new(), Vec::new());
        for step in &self.script.steps {
            let times =
                seen.entry((step.client, step.command)).and_modify(|it| *it += 1).or_insert(0);
            let name =
                format!("{}.{}[{times}]", char::from(b'a' + step.client), step_name(profile, step));
            fields.push(Field { path: name.clone(), value: "sent".into() });
            fields.extend(step_fields(profile, step).into_iter().map(|(path, value)| Field {
                path: format!("{name}.{path}"),
                value: match value.get(..SHOWN) {
                    Some(start) => format!("{start}… ({} characters)", value.len()),
                    None => value,
                },
            }));
        }
        fields
    }

    fn structure(&self) -> u64 {
        let mut hasher = FixedState::default().build_hasher();
        for step in &self.script.steps {
            (step.client, step.command, step.message.bytes.len()).hash(&mut hasher);
        }
        hasher.finish()
    }

    fn mutate(
        &self,
        strategies: &[usize],
        mutation: &mut Mutation<'_>,
        out: &mut Vec<u8>,
    ) -> Result<Stack, Declined> {
        let (RpcFormat { dialect, profile, apply, .. }, donor) = (self.format, mutation.donor);
        let donor = || Some(dialect.read(donor?)?.0.steps);
        let (mut steps, mut applied) = (None, Stack::default());
        for &strategy in strategies.iter().take(Stack::CAPACITY) {
            // One that gives up may be half done, so each works on a copy.
            let copy = steps.as_ref().unwrap_or(&self.script.steps).clone();
            let mut edit = Edit { profile, steps: copy, rng: mutation.rng, donor: &donor };
            if apply.get(strategy).and_then(|apply| apply(&mut edit)).is_some() {
                steps = Some(edit.steps);
                applied.push(strategy);
            }
        }
        let script = Script { steps: steps.ok_or(Declined::NotApplicable)? };
        self.finish(&script, mutation.max_len, out).map(|()| applied)
    }

    fn operands(&self) -> Operands<'_> {
        Operands::new(self.numbers().into_iter().map(|it| it.2).collect(), Default::default())
    }

    fn substitute(
        &self,
        comparison: Comparison<'_>,
        mutation: &mut Mutation<'_>,
        out: &mut Vec<u8>,
    ) -> Result<(), Declined> {
        let Comparison::Integers { observed, wanted, width } = comparison else {
            return Err(Declined::NoSuchField);
        };
        let (mut holders, compared) = (self.numbers(), Slot::plain(0, width.into()).largest());
        holders.retain(|&(.., value)| (value ^ observed) & compared == 0);
        let (at, slot, _) = mutation.rng.choice(holders).ok_or(Declined::NoSuchField)?;
        let mut script = self.script.clone();
        script.steps[at].message.set(slot, wanted & compared);
        self.finish(&script, mutation.max_len, out)
    }

    fn repair(&self, _: &[Repair], _: &mut Mutation<'_>, _: &mut Vec<u8>) -> Result<(), Declined> {
        Err(Declined::NotApplicable)
    }

    fn smaller(&self) -> Box<dyn Iterator<Item = Vec<u8>> + '_> {
        Box::new(Cuts::of(&self.script, self.format.profile, self.format.dialect))
    }

    fn cut_down(&self, max_len: usize) -> Result<Vec<u8>, CutError> {
        let write = |steps: &[_]| self.format.dialect.write(&Script { steps: steps.into() });
        let (steps, counts) = (&self.script.steps, Vec::from_iter(1..=self.script.steps.len()));
        match counts.partition_point(|&count| write(&steps[..count]).len() <= max_len) {
            0 => Err(CutError::StillTooLarge {
                smallest: write(&steps[..steps.len().min(1)]).len() as u64,
                max_len,
            }),
            count => Ok(write(&steps[..count])),
        }
    }
}
