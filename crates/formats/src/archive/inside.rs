//! Showing, substituting and cutting within an archive's members.

use std::hash::Hasher;
use std::ops::Range;

use super::damage::holds_data;
use super::{Layout, is_array, is_pickle};
use crate::Comparison;
use crate::fields::Fields;
use crate::npy::{self, Npy};
use crate::pickle::{self, Graph};
use crate::shared::claim::Claim;
use crate::shared::splice::divisions;
use crate::shared::text::{fingerprint, printable};
use crate::tree::{Held, Tree};
use crate::zip::{End, Field, Member, Style, ZIP64, Zip};

/// The numbers of a member's records that comparison feedback may change.
const COMPARED: [Field; 4] = [Field::Flags, Field::Method, Field::PackedSize, Field::Size];
/// How many members are searched for cuts of their own, the longest first.
const MOST_OPENED: usize = 8;
/// A few deflated bytes can hold thousands of values or lines, so only the first pickles and
/// source files have their contents shown.
const MOST_PICKLES_SHOWN: usize = 16;
const MOST_SOURCES_SHOWN: usize = 256;

#[derive(Clone, Copy)]
pub enum Place {
    Record(Field),
    Array(npy::Place),
    Pickle(usize),
}

pub enum Cut {
    Members(Range<usize>),
    /// Writes every member in the plainest way, without whatever could not be read.
    Plain,
    Cap(u64),
    Halve(usize),
    Array(usize, npy::Cut),
    Pickle(usize, pickle::Cut),
}

fn array<'m>(member: &'m Member<'_>) -> Option<Npy<'m>> {
    Npy::parse(is_array(member).then(|| member.content())??).ok()
}

fn graph<'m>(member: &'m Member<'_>) -> Option<Graph<'m>> {
    Some(Graph::new(is_pickle(member).then(|| member.content())??))
}

fn content_fields(member: &Member<'_>, fields: &mut Fields) {
    let prefix = format!("{}: ", printable(member.name()));
    if let Some(array) = array(member) {
        array.fields_under(&prefix, fields);
    } else if let Some(graph) = graph(member) {
        graph.fields_under(&prefix, fields);
    } else if let Some(source) = member.name().ends_with(b".py").then(|| member.content()).flatten()
    {
        for (number, line) in (1..=1000).zip(source.split(|&byte| byte == b'\n')) {
            fields.add(format!("{prefix}line {number}"), printable(line));
        }
    }
}

fn record_fields(member: &Member<'_>, fields: &mut Fields) {
    let (name, Member { central, local, .. }) = (printable(member.name()), member);
    fields.add(&name, format!("{} bytes, #{:08x}", member.size(), central.get(Field::Crc)));
    let [method, flags, version, time, attributes] =
        [Field::Method, Field::Flags, Field::Version, Field::Time, Field::Attributes]
            .map(|field| central.get(field));
    let Style { descriptor, zip64, aligned, .. } = member.style();
    let packing = format!(
        "method {method}, {} bytes, flags {flags:#x}, descriptor {descriptor:?}, zip64 {zip64}, \
         aligned {aligned}",
        central.get(Field::PackedSize)
    );
    fields.add(format!("{name}: packing"), packing);
    let entry = format!("version {version}, time {time:#x}, attributes {attributes:#x}");
    fields.add(format!("{name}: entry"), entry);
    let others = central.extra_fields().filter(|(id, ..)| *id != ZIP64);
    for (id, _, body) in others {
        fields.add(format!("{name}: extra field {id:#x}"), fingerprint(body));
    }
    if !central.comment().is_empty() {
        fields.add(format!("{name}: comment"), printable(central.comment()));
    }
    if member.offset != Claim::TRUE {
        fields.add(format!("{name}: offset"), format!("{:?}", member.offset));
    }
    if local.name() != central.name() {
        fields.add(format!("{name}: local name"), printable(local.name()));
    }
}

pub fn fields(zip: &Zip<'_>, fields: &mut Fields) {
    // Contents come first: a change in them says more than the checksum that follows from it.
    let (mut pickles, mut sources) = (0..MOST_PICKLES_SHOWN, 0..MOST_SOURCES_SHOWN);
    for member in &zip.members {
        let turns = if is_pickle(member) { &mut pickles } else { &mut sources };
        let is_limited = is_pickle(member) || member.name().ends_with(b".py");
        if !is_limited || turns.next().is_some() {
            content_fields(member, fields);
        }
    }
    zip.members.iter().for_each(|member| record_fields(member, fields));
    if let Some(end) = &zip.end {
        fields.add("zip64", end.zip64);
        fields.add("comment", printable(end.comment()));
        end.misstated().for_each(|total| fields.add(total.name, format!("{:?}", total.claim)));
    }
    let unread = zip.unread_members.len() + zip.unread_entries.len();
    if unread > 0 {
        fields.add("unread", format!("{unread} bytes"));
    }
}

pub fn structure(member: &Member<'_>, hasher: &mut impl Hasher) {
    array(member).inspect(|array| array.structure(hasher));
    graph(member).inspect(|graph| graph.structure(hasher));
}

pub fn visit<'t>(member: &'t Member<'_>, mut visit: impl FnMut(Place, Held<'t>)) {
    for field in COMPARED {
        visit(Place::Record(field), Held::Integer(member.central.get(field)));
    }
    if let Some(Some(content)) = is_array(member).then(|| member.content()) {
        npy::visit_file(content, |place, held| visit(Place::Array(place), held));
    } else if let Some(graph) = graph(member) {
        graph.visit(|node, held| visit(Place::Pickle(node), held));
    }
}

pub fn substitute(
    member: &mut Member<'_>,
    place: Place,
    comparison: Comparison<'_>,
    max_len: usize,
) -> Option<()> {
    let content = match (place, comparison) {
        (Place::Record(field), Comparison::Integers { wanted, .. }) => {
            // Read by another method, a pickle or code would be one that nothing has checked.
            let is_safe = field != Field::Method || holds_data(member);
            return is_safe.then(|| member.state(field, wanted));
        }
        (Place::Record(_), _) => return None,
        (Place::Array(place), _) => {
            let mut array = array(member)?;
            array.put(place, comparison, max_len)?;
            array.bytes_within(max_len)?
        }
        (Place::Pickle(node), _) => graph(member)?.substituted(node, comparison)?,
    };
    member.set_content(content);
    Some(())
}

pub fn cuts(zip: &Zip<'_>) -> Vec<Cut> {
    let mut cuts: Vec<_> = divisions(zip.members.len(), 32).map(Cut::Members).collect();
    cuts.extend([Cut::Plain, Cut::Cap(1), Cut::Cap(4)]);
    let mut longest: Vec<_> = zip.members.iter().enumerate().collect();
    longest.sort_by_key(|(_, member)| (!is_pickle(member), std::cmp::Reverse(member.size())));
    for (index, member) in longest.into_iter().take(MOST_OPENED) {
        if let Some(array) = array(member) {
            cuts.extend(array.cuts().into_iter().map(|cut| Cut::Array(index, cut)));
        } else if let Some(graph) = graph(member) {
            cuts.extend(graph.cuts().into_iter().map(|cut| Cut::Pickle(index, cut)));
        } else {
            cuts.push(Cut::Halve(index));
        }
    }
    cuts
}

impl Cut {
    /// Cuts that would copy more than this are not made.
    const MAX_COPIED: usize = 1 << 20;

    pub fn make(&self, zip: &mut Zip<'_>, layout: &Layout) -> Option<()> {
        let (index, content) = match self {
            Self::Members(run) => {
                zip.members.drain(run.clone());
                return Some(());
            }
            Self::Plain => {
                let plain = |member: &Member<'_>| {
                    let content = member.content().filter(|it| it.len() <= Self::MAX_COPIED)?;
                    Member::new(member.name(), content.into(), Style::PLAIN)
                };
                let members = zip.members.iter().map(|it| plain(it).unwrap_or_else(|| it.clone()));
                let end = Some(End::new(false, &[]));
                *zip = Zip { members: members.collect(), end, ..Zip::default() };
                return Some(());
            }
            Self::Cap(most) => return (layout.cap)(zip, *most),
            Self::Halve(index) => {
                let content = zip.members[*index].content()?;
                (*index, content[..Self::MAX_COPIED.min(content.len() / 2)].to_vec())
            }
            Self::Array(index, cut) => {
                let mut array = array(&zip.members[*index])?;
                array.cut(cut)?;
                (*index, array.bytes_within(Self::MAX_COPIED)?)
            }
            Self::Pickle(index, cut) => (*index, graph(&zip.members[*index])?.after(cut)?),
        };
        zip.members[index].set_content(content);
        if matches!(self, Self::Pickle(..)) {
            (layout.tidy)(zip);
        }
        Some(())
    }
}
