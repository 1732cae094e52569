//! Putting what a target compared into a tree.

use super::node::{Node, Path, Value};
use crate::shared::integers::{low_bytes, sign_extend};
use crate::tree::Held;
use crate::{Comparison, Rng};

/// A node's key or its value, by the node's rank in the file.
#[derive(Clone, Copy)]
pub struct Place {
    rank: usize,
    pub is_key: bool,
}

pub fn visit<'t>(root: &'t Node<'_>, mut visit: impl FnMut(Place, Held<'t>)) {
    let mut rank = 0;
    root.walk(&mut |_, node| {
        if let Some(key) = &node.key {
            visit(Place { rank, is_key: true }, Held::Bytes(&key.text));
        }
        let held = match &node.value {
            Value::String(text) => Some(Held::Bytes(text)),
            value => value.number::<i128>().map(|number| Held::Integer(number as u64)),
        };
        held.into_iter().for_each(|held| visit(Place { rank, is_key: false }, held));
        rank += 1;
    });
}

impl Place {
    pub fn path(self, root: &Node<'_>) -> Path {
        let (mut rank, mut found) = (0, Path::new());
        root.walk(&mut |path, _| {
            if rank == self.rank {
                found = path.into();
            }
            rank += 1;
        });
        found
    }
}

/// Gives a value the wanted operand. JSON does not say whether the target read it as signed.
pub fn put(value: &mut Value<'_>, rng: &mut Rng, comparison: Comparison<'_>) {
    *value = match comparison {
        Comparison::Bytes { wanted, .. } => Value::string(wanted),
        Comparison::Integers { wanted, width, .. } if rng.bool() => {
            Value::of(sign_extend(wanted, width) as i64)
        }
        Comparison::Integers { wanted, width, .. } => Value::of(low_bytes(wanted, width)),
    };
}

/// A name that was compared with a key was looked up, so it is added beside that key, with the
/// value that `suited` knows for it or else with that key's.
pub fn substitute<'a>(
    root: &mut Node<'a>,
    rng: &mut Rng,
    place: Place,
    comparison: Comparison<'_>,
    suited: impl FnOnce(&mut Rng, &[u8]) -> Option<Value<'a>>,
) -> Option<()> {
    let path = place.path(root);
    match comparison {
        Comparison::Bytes { wanted, .. } if place.is_key => {
            let value = suited(rng, wanted).or_else(|| Some(root.at(&path)?.value.clone()))?;
            let object = &mut root.at_mut(path.split_last()?.1)?.value;
            object.get(wanted).is_none().then(|| object.set(wanted, value))?
        }
        _ => root.at_mut(&path).map(|node| put(&mut node.value, rng, comparison)),
    }
}
