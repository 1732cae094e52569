//! Graph requests, compared without the addresses that differ from one run to the next.

use crate::{
    Marker, Profile, RpcError, Script, Sequence,
    graph::Graph,
    profile::{Address, Tail},
    script::Step,
    view::View,
};
use crucible_formats::{Difference, Field, Rng, differences};
use std::collections::HashMap;

/// The normalized fields of every graph request in a file.
pub struct Graphs {
    pub count: usize,
    fields: Vec<Field>,
}

impl Graphs {
    /// The file is a sequence in text or binary, the bytes of one connection, or one request's body.
    pub fn read(bytes: &[u8], profile: &Profile) -> Result<Self, RpcError> {
        let refuse = |why: &str| Err(RpcError::Refused(why.into()));
        let Some(command) = profile.commands.iter().find(|it| it.tail == Tail::Graph) else {
            return refuse("this protocol has no graph request");
        };
        let alone = Step { message: bytes.to_vec().into(), ..Step::request(0, command) };
        let text = str::from_utf8(bytes).ok().filter(|text| !text.contains('\0'));
        let mut steps = match (Script::decode(bytes), text) {
            (Some((script, [])), _) => script.steps,
            (Some(_), _) => return refuse("the sequence is damaged or cut short"),
            (_, Some(text)) => {
                Sequence::parse(text, profile, Marker::new(&mut Rng::with_seed(0)))?.script.steps
            }
            _ if Graph::of(profile, &alone).is_some() => vec![alone],
            _ => Script::from_stream(bytes).steps,
        };
        if steps.iter().any(|step| step.command.is_none() && !step.message.bytes.is_empty()) {
            return refuse(
                "it is not UTF-8 text, and holds over 4,095 requests or bytes that are no whole one",
            );
        }
        steps.retain(|step| step.command == Some(command.number));
        if steps.is_empty() {
            return refuse("it holds no graph request");
        }
        let mut fields = Vec::new();
        // Far apart, as the addresses of different buffers are.
        let handles = std::array::from_fn(|handle| (handle as u64) << 40);
        for (index, step) in steps.iter_mut().enumerate() {
            step.message = step.message.resolved(&handles).into();
            let Some(view) = View::of(profile, step) else {
                return refuse("a graph request's counts do not agree with its length");
            };
            fields.extend(
                normalized(profile, &view, step)
                    .map(|(path, value)| Field { path: format!("graph[{index}].{path}"), value }),
            );
        }
        Ok(Self { count: steps.len(), fields })
    }

    pub fn differences(&self, other: &Self) -> Vec<Difference> {
        differences(&self.fields, &other.fields)
    }
}

/// Tensors and buffers are numbered as they first appear, and data counts from the lowest address
/// in its buffer. So all that the addresses say about sharing and overlap is kept.
fn normalized<'v>(
    profile: &'v Profile,
    view: &'v View<'_>,
    step: &'v Step,
) -> impl Iterator<Item = (String, String)> {
    let of_tensor = move |start: usize, name: &str| {
        let slot = profile.tensor.field(name).and_then(|field| field.slots(start).next());
        slot.map_or(0, |slot| step.message.get(slot))
    };
    let mut lowest = HashMap::new();
    for &start in view.tensors.iter().filter(|&&start| of_tensor(start, "data") != 0) {
        let least = lowest.entry(of_tensor(start, "buffer")).or_insert(u64::MAX);
        *least = of_tensor(start, "data").min(*least);
    }
    let mut numbers = HashMap::<Address, HashMap<u64, usize>>::new();
    view.places().map(move |place| {
        let values = place.slots().map(|slot| match (slot.address, step.message.get(slot)) {
            (None, value) | (_, value @ 0) => value.to_string(),
            (Some(Address::Data), value) => {
                let least = lowest.get(&of_tensor(place.start, "buffer")).unwrap_or(&0);
                format!("+{}", value.wrapping_sub(*least))
            }
            (Some(kind), value) => {
                let seen = numbers.entry(kind).or_default();
                let next = seen.len() + 1;
                format!("#{}", seen.entry(value).or_insert(next))
            }
        });
        (view.path(&place), values.collect::<Vec<_>>().join(","))
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{fuzz::seed_script, profile::tests::pinned};

    /// The graph seed as a client would send it, with these addresses.
    fn request(buffers: u64, tensors: u64) -> Step {
        let (profile, script) = (pinned(), seed_script(pinned(), crate::fuzz::GRAPH_SEED.1));
        let mut steps = script.unwrap().steps.into_iter();
        let mut step = steps.find(|step| Graph::of(profile, step).is_some()).unwrap();
        let handles = std::array::from_fn(|handle| buffers + (handle as u64) * 4096);
        step.message = step.message.resolved(&handles).into();
        for slot in View::of(profile, &step).unwrap().places().flat_map(|it| it.slots()) {
            if slot.address == Some(Address::Tensor) && step.message.get(slot) != 0 {
                step.message.set(slot, tensors - 368 * step.message.get(slot));
            }
        }
        step
    }

    fn differs(a: &[u8], b: &[u8]) -> Option<bool> {
        let [a, b] = [a, b].map(|bytes| Graphs::read(bytes, pinned()).ok());
        Some(!a?.differences(&b?).is_empty())
    }

    #[test]
    fn addresses_do_not_count_in_any_form_of_file() {
        let (a, b) = (request(0x7f00_0000_1000, 0x5500_0000), request(0x6000_0040, 0x9900_1230));
        assert_ne!(a, b);
        assert_eq!(differs(&a.message.bytes, &b.on_the_wire(&[0; 256])), Some(false));
        assert_eq!(differs(&a.message.bytes, crate::fuzz::GRAPH_SEED.1.as_bytes()), Some(false));
    }

    #[test]
    fn a_change_to_any_one_byte_counts() {
        let bytes = request(0x7f00_0000_1000, 0x5500_0000).message.bytes;
        let original = Graphs::read(&bytes, pinned()).unwrap();
        for at in 0..bytes.len() {
            let mut changed = bytes.clone();
            changed[at] ^= 1;
            let changed = Graphs::read(&changed, pinned());
            assert!(changed.ok().is_none_or(|it| !it.differences(&original).is_empty()), "{at}");
        }
        assert_eq!(differs(&bytes[..bytes.len() - 1], &bytes), None);
    }
}
