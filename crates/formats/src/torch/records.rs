//! How an archive's members belong together: the pickle `root/NAME.pkl` has its storages in
//! `root/NAME/`.

use std::collections::{HashMap, HashSet};

use super::tensor::{Storage, Tensor};
use crate::archive::is_pickle;
use crate::pickle::Graph;
use crate::pickle::opcodes::Kind;
use crate::shared::elements::FILLER;
use crate::shared::shape::Shape;
use crate::shared::text::printable;
use crate::shared::wire::Sink;
use crate::zip::{Member, Zip};

/// How many pickles of one archive are read. PyTorch writes at most four.
pub const MAX_PICKLES: usize = 16;

/// A member's name after the folder that holds everything.
pub fn record_name<'m>(member: &'m Member<'_>) -> &'m [u8] {
    member.name().splitn(2, |&byte| byte == b'/').nth(1).unwrap_or_default()
}

pub fn find_record(zip: &Zip<'_>, name: &str) -> Option<usize> {
    zip.members.iter().position(|member| record_name(member) == name.as_bytes())
}

/// The name that a record has in this archive.
pub fn member_name(zip: &Zip<'_>, record: &str) -> Option<Vec<u8>> {
    let pickle = &zip.members[find_record(zip, "data.pkl")?];
    Some([pickle.name().strip_suffix(b"data.pkl")?, record.as_bytes()].concat())
}

pub fn storage_name(pickle: &Member<'_>, key: &[u8]) -> Vec<u8> {
    [pickle.name().strip_suffix(b".pkl").unwrap_or_default(), b"/", key].concat()
}

pub fn storages(graph: &Graph<'_>) -> Vec<Storage> {
    let ids = (0..graph.nodes.len()).filter(|&node| graph.nodes[node].kind == Kind::Persistent);
    ids.filter_map(|node| Storage::read(graph, node)).collect()
}

/// Clones, so that the archive can change while they are read.
pub fn pickles<'a>(zip: &Zip<'a>) -> Vec<(usize, Member<'a>)> {
    let pickles = zip.members.iter().enumerate().filter(|(_, member)| is_pickle(member));
    pickles.take(MAX_PICKLES).map(|(index, member)| (index, member.clone())).collect()
}

/// The storages that their members do not hold, and the tensors that their storages do not.
pub fn misfits(zip: &Zip<'_>, pickle: &Member<'_>, graph: &Graph<'_>) -> Vec<String> {
    let folder = storage_name(pickle, b"");
    let sizes: HashMap<_, _> = (zip.members.iter())
        .filter_map(|member| Some((member.name().strip_prefix(&*folder)?, member.size())))
        .collect();
    // PyTorch leaves out the data of the inputs that it traced a module with.
    let has_data = record_name(pickle) != b"traced_inputs.pkl";
    let storage = |storage: Storage| {
        let fault = match (sizes.get(&*storage.key), storage.len()) {
            (None, _) => "is missing",
            (Some(&size), Some(len)) if len <= size || !has_data => return None,
            _ => "has fewer elements than are stated",
        };
        Some(format!("storage {} {fault}", printable(&storage.key)))
    };
    let tensor = |(_, tensor): (usize, Tensor)| {
        let Tensor { offset, size, stride, storage, .. } = &tensor;
        (!tensor.fits()).then(|| {
            let (size, stride, key) = (&**size, &**stride, printable(&storage.key));
            format!("size {size:?}, stride {stride:?} and offset {offset} do not fit storage {key}")
        })
    };
    let tensors = Tensor::all(graph).into_iter().filter_map(tensor);
    storages(graph).into_iter().filter_map(storage).chain(tensors).collect()
}

pub fn problems(zip: &Zip<'_>) -> Vec<String> {
    let mut problems = Vec::new();
    if find_record(zip, "data.pkl").is_none() {
        problems.push("the archive has no data.pkl".into());
    }
    let version = find_record(zip, "version").or_else(|| find_record(zip, ".data/version"));
    let version = version.and_then(|index| zip.members[index].content());
    if !version.is_some_and(|it| matches!(it.trim_ascii(), [b'1'..=b'9'] | b"10")) {
        problems.push("the archive states no version from 1 to 10".into());
    }
    if zip.members.iter().filter(|member| is_pickle(member)).count() > MAX_PICKLES {
        problems.push(format!("more pickles than the limit of {MAX_PICKLES}"));
    }
    for (_, pickle) in pickles(zip) {
        let Some(graph) = pickle.content().map(Graph::new) else { continue };
        let faults = graph.fault.clone().into_iter().chain(misfits(zip, &pickle, &graph));
        let name = printable(pickle.name());
        problems.extend(faults.map(|fault| format!("{name}: {fault}")));
    }
    problems
}

/// Drops the members of storages that no string in their pickle names.
pub fn tidy(zip: &mut Zip<'_>) {
    for (_, pickle) in pickles(zip) {
        let Some(graph) = pickle.content().map(Graph::new) else { continue };
        let named: HashSet<_> = graph.ops.iter().map(|op| op.text()).collect();
        let folder = storage_name(&pickle, b"");
        zip.members.retain(|member| {
            member.name().strip_prefix(&*folder).is_none_or(|key| named.contains(key))
        });
    }
}

pub fn filled(pattern: &[u8], len: u64) -> Vec<u8> {
    let mut data = Vec::new();
    Sink::repeat(&mut data, pattern, len);
    data
}

/// Gives each tensor a small storage of its own.
pub fn cap(zip: &mut Zip<'_>, most: u64) -> Option<()> {
    let mut allowance: u64 = 16 << 20;
    for (index, pickle) in pickles(zip) {
        let (graph, mut splices) = (Graph::new(pickle.content()?), Vec::new());
        for (node, old) in Tensor::all(&graph) {
            let size: Shape = old.size.iter().map(|&size| size.min(most)).collect();
            let new = Tensor::dense(old.storage.kind, format!("{most}x{node}"), size);
            let (name, len) = (storage_name(&pickle, &new.storage.key), new.storage.len()?);
            // A member's records take some hundreds of bytes besides.
            allowance = allowance.checked_sub(len.checked_add(2 * name.len() as u64 + 512)?)?;
            let data = filled(FILLER, len);
            zip.members.push(Member::new(&name, data, pickle.style())?);
            splices.push(graph.replacing(node, new.emit()));
        }
        zip.members[index].set_content(graph.admit(graph.spliced(splices)?, true)?);
    }
    tidy(zip);
    Some(())
}
