//! Which tensor is held against which, and whether their values can be compared.

use crate::{ValuesError, file::Tensor};
use std::collections::{BTreeMap, HashMap};

/// From a tensor's name in the reference to its name in the candidate. Other names stay.
pub type Names = BTreeMap<String, String>;

/// To change the order of a tensor's axes, all of it is held in memory.
const MAX_TRANSPOSED: u64 = 1 << 30;

pub struct Pair {
    /// Indices into the reference's and the candidate's tensors.
    pub tensors: [Option<usize>; 2],
    /// Empty if the headers agree.
    pub notes: Vec<String>,
    pub is_comparable: bool,
}

/// In the order of the reference, and then what only the candidate has.
pub fn pairs(sides: [&[Tensor]; 2], names: &Names) -> Result<Vec<Pair>, ValuesError> {
    let [reference, candidate] = sides.map(|tensors| -> HashMap<Option<&str>, usize> {
        tensors.iter().map(|tensor| tensor.header.name.as_deref()).zip(0..).collect()
    });
    let refused = |why| Err(ValuesError::Refused(format!("the map of names {why}")));
    if let Some(name) = names.keys().find(|name| !reference.contains_key(&Some(name.as_str()))) {
        return refused(format!("has {name:?}, which the reference lacks"));
    }
    if let [[left], [right]] = sides
        && (left.header.name.is_none() || right.header.name.is_none())
    {
        return Ok(vec![pair(sides, [Some(0); 2])]);
    }
    let (mut pairs, mut is_taken) = (Vec::new(), vec![false; sides[1].len()]);
    for (index, tensor) in sides[0].iter().enumerate() {
        let name = tensor.header.name.as_ref().map(|name| names.get(name).unwrap_or(name).as_str());
        let partner = candidate.get(&name).copied();
        if partner.is_some_and(|partner| std::mem::replace(&mut is_taken[partner], true)) {
            return refused(format!("leads two tensors to {:?}", name.unwrap_or_default()));
        }
        pairs.push(pair(sides, [Some(index), partner]));
    }
    let left_over = (0..is_taken.len()).filter(|&index| !is_taken[index]);
    pairs.extend(left_over.map(|index| pair(sides, [None, Some(index)])));
    Ok(pairs)
}

/// Whether this tensor's elements must be put into C order to meet the other's.
pub fn needs_transposing(own: &Tensor, other: &Tensor) -> bool {
    let long_axes = own.header.shape.iter().filter(|&&size| size > 1).count();
    own.header.fortran_order && !other.header.fortran_order && long_axes > 1 && own.len > 0
}

fn pair(sides: [&[Tensor]; 2], tensors: [Option<usize>; 2]) -> Pair {
    let [Some(left), Some(right)] = [0, 1].map(|side| tensors[side].map(|at| &sides[side][at]))
    else {
        let holder = if tensors[0].is_some() { "reference" } else { "candidate" };
        let notes = vec![format!("only the {holder} has it")];
        return Pair { tensors, notes, is_comparable: false };
    };
    let (a, b, mut notes) = (&left.header, &right.header, Vec::new());
    if a.shape != b.shape {
        notes.push(format!("shape differs: {:?} against {:?}", a.shape, b.shape));
    }
    if a.descr != b.descr {
        notes.push(format!("descr differs: {} against {}", a.descr, b.descr));
    }
    if a.fortran_order != b.fortran_order {
        let (a, b) = (a.fortran_order, b.fortran_order);
        notes.push(format!("fortran_order differs: {a} against {b}"));
    }
    let are_floats = left.element.float().and(right.element.float()).is_some();
    let mut is_comparable = a.shape == b.shape && (are_floats || left.element == right.element);
    let is_too_large = |own, other| needs_transposing(own, other) && own.len > MAX_TRANSPOSED;
    if is_comparable && (is_too_large(left, right) || is_too_large(right, left)) {
        notes.push(format!("no figures: Crucible reorders at most {MAX_TRANSPOSED} bytes"));
        is_comparable = false;
    }
    Pair { tensors, notes, is_comparable }
}
