//! From what a log claims to a site and two identities.

use crate::{
    Access, Class, Exact, Frame, Role, Sha256, Site, Stable, UNATTRIBUTED,
    attribution::within_entry,
    identity::{function_key, position_key},
    log::Claim,
};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

const EXACT_FRAMES: usize = 3;
const KEPT_FRAMES: usize = 64;
const KEPT_CHARACTERS: usize = 400;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fault {
    pub class: Class,
    pub exact: Exact,
    pub stable: Stable,
    pub site: Site,
    pub access: Option<Access>,
    /// The source text of a failed assertion.
    pub condition: Option<String>,
    /// The fault in the log's words. It may hold values from the input, so no identity uses it.
    pub message: Option<String>,
    /// Innermost first.
    pub stack: Vec<Frame>,
}

/// Where a fault is, in the form that each identity hashes.
struct Place<'a> {
    frame: &'a Frame,
    stable: Vec<String>,
    exact: Vec<String>,
}

impl Fault {
    /// A fault that nothing places gets identities of its own, made from `occurrence`.
    pub(crate) fn identify(claim: Claim, occurrence: Sha256) -> Self {
        let place = place(&claim);
        let frame = place.as_ref().map(|place| place.frame);
        let named = frame.filter(|frame| frame.is_target()).and_then(|f| f.function.as_deref());
        let site = Site {
            function: named.unwrap_or(UNATTRIBUTED).into(),
            file: frame.and_then(|frame| frame.file.clone()),
            line: frame.and_then(|frame| frame.line),
        };

        let alone = || (vec![occurrence.to_string()], Vec::new());
        let (stable, exact) = place.map_or_else(alone, |place| (place.stable, place.exact));
        let kind = [claim.class.to_string(), claim.condition.clone().unwrap_or_default()];
        let stable = [&kind[..], &stable].concat();
        let access = [claim.access.map_or("", Access::name).to_owned()];

        let shorten = |text: String| text.chars().take(KEPT_CHARACTERS).collect();
        Self {
            class: claim.class,
            exact: Exact::of(&[&stable[..], &access, &exact].concat()),
            stable: Stable::of(&stable),
            site,
            access: claim.access,
            condition: claim.condition.map(shorten),
            message: claim.message.map(shorten),
            stack: within_entry(&claim.stack).iter().take(KEPT_FRAMES).cloned().collect(),
        }
    }
}

fn place(claim: &Claim) -> Option<Place<'_>> {
    let stack = within_entry(&claim.stack);
    let with_role = |role| stack.iter().filter(move |frame| frame.role() == role);
    let mut frames: Vec<&Frame> = with_role(Role::Target).collect();
    if frames.is_empty() {
        frames.extend(with_role(Role::Harness));
    }
    match claim.class {
        Class::Timeout | Class::OutOfMemory => {
            // Without a name, the outermost frame is just as likely the fuzzer's.
            frames.last().filter(|frame| frame.function.is_some()).map(|frame| anywhere_in(frame))
        }
        Class::StackOverflow => {
            cycle_member(&frames).map(anywhere_in).or_else(|| innermost(&frames, claim))
        }
        _ => innermost(&frames, claim),
    }
}

fn innermost<'a>(frames: &[&'a Frame], claim: &Claim) -> Option<Place<'a>> {
    let frame = *frames.first()?;
    let exact: Vec<_> = frames.iter().take(EXACT_FRAMES).map(|frame| position_key(frame)).collect();
    let stable = match &frame.function {
        Some(function) if frame.is_target() => vec![function.clone()],
        Some(_) => vec![position_key(frame)],
        None if frame.file.is_some() && claim.condition.is_some() => vec![frame.file_name().into()],
        // A nameless frame may be an abort helper, so its callers count too.
        None => exact.clone(),
    };
    Some(Place { frame, stable, exact })
}

/// For faults that stop at an arbitrary line.
fn anywhere_in(frame: &Frame) -> Place<'_> {
    Place { frame, stable: vec![function_key(frame)], exact: vec![frame.file_name().into()] }
}

/// The repeating function that sorts first. The inner half of the stack is left out, since it
/// also holds whatever the cycle was calling when the stack ran out.
fn cycle_member<'a>(frames: &[&'a Frame]) -> Option<&'a Frame> {
    let mut calls = BTreeMap::<_, Vec<&Frame>>::new();
    for frame in &frames[frames.len() / 2..] {
        calls.entry(function_key(frame)).or_default().push(frame);
    }
    calls.into_values().find(|calls| calls.len() > 1)?.into_iter().min_by_key(|frame| frame.line)
}
