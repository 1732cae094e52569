//! Edits that keep a tensor's call, its storage's id and its storage's member in step, and edits
//! that set one against the others.

use super::records::{self, filled, find_record, misfits, storage_name};
use super::sheet::Sheet;
use super::tensor::{Tensor, contiguous, without_gradient};
use crate::Rng;
use crate::archive::{self, Edit, is_pickle};
use crate::pickle::strategies::{Change, structure};
use crate::pickle::{Graph, Inert, emit};
use crate::shared::elements::{FILLER, awkward_pattern, reshaped};
use crate::shared::wire::ByteOrder;
use crate::shared::{one_in, pick};
use crate::zip::Member;

/// A `strategies!` table for one of PyTorch's archives: the given rows, then those for tensors,
/// for pickles and for the container.
macro_rules! torch_strategies {
    ($prefix:literal; $($rows:tt)*) => {
        use $crate::torch::strategies::{self as tensors, on_pickle};
        use $crate::torch::{damage as torch_damage, entries};
        $crate::pickle::strategies::pickle_strategies! {
            [$crate::archive::strategies::archive_strategies] on_pickle, [$prefix;]
            $($rows)*
            "tensor.add", entries::add, KEEPS, 6,
                "Add a tensor with its storage, under a usual name or one that the target uses";
            "tensor.share", entries::share, KEEPS, 3,
                "Add a tensor that views another's storage";
            "tensor.remove", entries::remove, KEEPS, 2,
                "Remove a tensor with its storage";
            "tensor.reshape", tensors::reshape, KEEPS, 8,
                "Change a tensor's size, and its strides and storage to match";
            "tensor.retype", tensors::retype, KEEPS, 6,
                "Change a tensor's type, and its storage to match";
            "tensor.view", tensors::view, KEEPS, 6,
                "Transpose, expand, stride or shift a tensor, in a storage that holds it";
            "tensor.rebuild", tensors::rebuild, KEEPS, 3,
                "Rebuild a tensor with the other call, or as a parameter";
            "tensor.bad_size", torch_damage::size, BREAKS, 3,
                "State a size that overflows or outgrows the storage";
            "tensor.bad_view", torch_damage::view, BREAKS, 3,
                "State an offset or strides that leave the storage, or too few strides";
            "storage.data", tensors::data, KEEPS, 2,
                "Fill a storage with special floats or random bytes";
            "storage.location", tensors::location, KEEPS, 1,
                "State another device";
            "storage.provide", tensors::provide, KEEPS, 1,
                "Make each storage's member as long as is stated, or else make one longer";
            "storage.bad_count", torch_damage::count, BREAKS, 2,
                "Misstate a storage's number of elements";
            "storage.bad_member", torch_damage::member, BREAKS, 2,
                "Shorten or remove a storage's member";
            "record.set", entries::set_record, KEEPS, 2,
                "Set the version, the byte order, the alignment or the id, or add a folder";
            "record.rename_root", entries::rename_root, KEEPS, 1,
                "Rename the folder that holds the members";
            "record.bad_version", torch_damage::version, BREAKS, 1,
                "State a version that is unknown or no number";
            "crossover.tensor", entries::crossover, KEEPS, 3,
                "Add a tensor with the type, size and strides of one in another archive";
            "crossover.value", tensors::crossover, KEEPS, 3,
                "Copy a value from another archive, if it names only inert globals";
        }
    };
}
pub(crate) use torch_strategies;

/// One of the archive's pickles, most often `data.pkl`.
pub fn some_pickle<'a>(edit: &mut Edit<'a>) -> Option<(usize, Member<'a>)> {
    let main = find_record(&edit.tree.zip, "data.pkl").filter(|_| !one_in(edit.rng, 4));
    let index = main.or_else(|| edit.member(is_pickle))?;
    Some((index, edit.tree.zip.members[index].clone()))
}

fn with_donor(
    edit: &mut Edit<'_>,
    change: Change,
    keeps: bool,
    donor: Option<&[u8]>,
) -> Option<()> {
    let (index, pickle) = some_pickle(edit)?;
    let mut inner = edit.nested(Graph::new(pickle.content()?));
    inner.donor = donor;
    let edited = inner.changed(change, keeps)?;
    let count = |bytes: &[u8]| misfits(&edit.tree.zip, &pickle, &Graph::new(bytes)).len();
    let after = if keeps { count(&edited) } else { 0 };
    (after == 0 || after <= count(pickle.content()?)).then_some(())?;
    edit.tree.zip.members[index].set_content(edited);
    Some(())
}

/// An edit that keeps a file valid is declined if it sets a tensor against its storage.
pub fn on_pickle(edit: &mut Edit<'_>, change: Change, keeps_valid: bool) -> Option<()> {
    with_donor(edit, change, keeps_valid, None)
}

pub fn donor_pickle<'a>(edit: &Edit<'a>) -> Option<Member<'a>> {
    let mut donor = archive::open(edit.donor?)?;
    let index = find_record(&donor, "data.pkl")?;
    Some(donor.members.swap_remove(index))
}

pub fn crossover(edit: &mut Edit<'_>) -> Option<()> {
    let donor = donor_pickle(edit)?;
    with_donor(edit, structure::crossover, true, donor.content())
}

/// Changes some tensor, and gives it a storage that suits it.
fn recast(edit: &mut Edit<'_>, change: impl FnOnce(&mut Rng, &mut Tensor)) -> Option<()> {
    let pickle = some_pickle(edit)?;
    let sheet = Sheet::new(&pickle)?;
    let (node, mut tensor) = sheet.tensor(edit.rng)?;
    change(edit.rng, &mut tensor);
    sheet.replace(edit, node, tensor)
}

/// Writes what `change` gives in some tensor's place, and leaves the storages alone.
pub fn restate(
    edit: &mut Edit<'_>,
    change: impl FnOnce(&mut Rng, Tensor) -> Vec<u8>,
) -> Option<()> {
    let pickle = some_pickle(edit)?;
    let sheet = Sheet::new(&pickle)?;
    let (node, tensor) = sheet.tensor(edit.rng)?;
    let edited = sheet.graph.spliced([sheet.graph.replacing(node, change(edit.rng, tensor))])?;
    sheet.save(edit, edited, None)
}

pub fn some_kind(rng: &mut Rng) -> Inert {
    // The first six are those that models have.
    let kinds = if one_in(rng, 4) { &Inert::STORAGES[..] } else { &Inert::STORAGES[..6] };
    pick(rng, kinds).0
}

pub fn reshape(edit: &mut Edit<'_>) -> Option<()> {
    recast(edit, |rng, tensor| {
        tensor.size = reshaped(rng, tensor.size);
        tensor.stride = contiguous(&tensor.size);
    })
}

pub fn retype(edit: &mut Edit<'_>) -> Option<()> {
    recast(edit, |rng, tensor| tensor.storage.kind = some_kind(rng))
}

pub fn view(edit: &mut Edit<'_>) -> Option<()> {
    recast(edit, |rng, Tensor { offset, size, stride, .. }| {
        let rank = size.len().min(stride.len());
        match (rng.u8(..5), rng.choice(0..rank), rng.choice(0..rank)) {
            (0, Some(one), Some(other)) => {
                size.swap(one, other);
                stride.swap(one, other);
            }
            (1, Some(axis), _) => (size[axis], stride[axis]) = (1 << rng.u32(..20), 0),
            (2, Some(axis), _) => stride[axis] = rng.u64(..16),
            _ => *offset = rng.u64(..32),
        }
    })
}

pub fn rebuild(edit: &mut Edit<'_>) -> Option<()> {
    restate(edit, |rng, mut tensor| {
        if rng.bool() {
            let [gradient, hooks] = without_gradient();
            return emit::call(Inert::PARAMETER, &[tensor.emit(), gradient, hooks]);
        }
        let is_old = tensor.rebuild == Inert::TENSOR;
        tensor.rebuild = if is_old { Inert::TENSOR_V2 } else { Inert::TENSOR };
        tensor.emit()
    })
}

pub fn location(edit: &mut Edit<'_>) -> Option<()> {
    const DEVICES: &[&str] = &["cpu", "cpu:0", "cuda", "cuda:1", "cuda:-1", "mps", "meta", ""];
    restate(edit, |rng, mut tensor| {
        tensor.storage.location = pick(rng, DEVICES).into();
        tensor.emit()
    })
}

/// The member of some storage, and the tensor that led to it.
pub fn some_storage(edit: &mut Edit<'_>) -> Option<(usize, Tensor)> {
    let pickle = some_pickle(edit)?;
    let (_, tensor) = Sheet::new(&pickle)?.tensor(edit.rng)?;
    let index = edit.tree.zip.find(&storage_name(&pickle.1, &tensor.storage.key))?;
    (!is_pickle(&edit.tree.zip.members[index])).then_some((index, tensor))
}

pub fn data(edit: &mut Edit<'_>) -> Option<()> {
    let (index, tensor) = some_storage(edit)?;
    let member = &mut edit.tree.zip.members[index];
    let pattern = awkward_pattern(edit.rng, tensor.storage.floats(), ByteOrder::Little);
    (member.size() <= edit.max_len as u64)
        .then(|| member.set_content(filled(&pattern, member.size())))
}

pub fn provide(edit: &mut Edit<'_>) -> Option<()> {
    let (_, pickle) = some_pickle(edit)?;
    let (zip, mut allowance) = (&mut edit.tree.zip, edit.max_len as u64);
    let mut provided = None;
    for storage in records::storages(&Graph::new(pickle.content()?)).into_iter().take(64) {
        let name = storage_name(&pickle, &storage.key);
        let held = zip.find(&name).map(|index| zip.members[index].size());
        if let Some(len) = storage.len().filter(|&len| len <= allowance && held < Some(len)) {
            allowance -= len;
            provided = zip.put(&name, filled(FILLER, len)).or(provided);
        }
    }
    provided.or_else(|| {
        let (index, _) = some_storage(edit)?;
        let member = &mut edit.tree.zip.members[index];
        let content = member.content().filter(|content| content.len() <= edit.max_len)?;
        member.set_content([content, FILLER].concat());
        Some(())
    })
}
