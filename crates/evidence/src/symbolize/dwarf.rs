//! Frames from DWARF, named alike whether clang or gcc wrote it.

use super::module::Reader;
use crate::{Frame, names};
use gimli::{AttributeValue, DebuggingInformationEntry, DwAt, Reader as _, UnitOffset, UnitRef};

type Unit<'a> = UnitRef<'a, Reader>;
type Entry = DebuggingInformationEntry<Reader>;

/// Damaged debug information can refer to itself.
const MAX_DEPTH: usize = 8;

/// `symbol` is what the symbol table calls the outermost of the frames.
pub fn frames(
    debug: &addr2line::Context<Reader>,
    offset: u64,
    symbol: Option<&str>,
) -> Option<Vec<Frame>> {
    let unit = debug.find_dwarf_and_unit(offset).skip_all_loads();
    let mut calls = debug.find_frames(offset).skip_all_loads().ok()?;
    let mut calls = std::iter::from_fn(|| calls.next().ok().flatten()).peekable();
    let mut frames = Vec::new();
    while let Some(call) = calls.next() {
        let entry = unit.zip(call.dw_die_offset);
        let name = call.function.as_ref().and_then(|function| function.raw_name().ok());
        let is_mangled = |name: &&str| name.starts_with("_Z") || name.starts_with("_R");
        let symbol = symbol.filter(|_| calls.peek().is_none());
        let function = (name.as_deref().filter(is_mangled).or(symbol).map(names::demangle))
            .or_else(|| entry.and_then(|(unit, at)| scoped_name(unit, at, MAX_DEPTH)))
            .or_else(|| name.map(String::from));
        let location = call.location.as_ref();
        frames.push(Frame {
            function,
            file: location.and_then(|location| location.file).map(String::from),
            line: location.and_then(|location| location.line).filter(|&line| line != 0),
            noreturn: entry.is_some_and(|(unit, at)| has_flag(unit, at, gimli::DW_AT_noreturn)),
            ..Frame::default()
        });
    }
    (!frames.is_empty()).then_some(frames)
}

/// An entry, then the definition that it is an instance of, then that one's declaration.
fn origins(unit: Unit, at: UnitOffset) -> impl Iterator<Item = Entry> {
    let origin = move |entry: &Entry| {
        let link = entry.attr_value(gimli::DW_AT_abstract_origin);
        match link.or_else(|| entry.attr_value(gimli::DW_AT_specification))? {
            AttributeValue::UnitRef(at) => unit.entry(at).ok(),
            _ => None,
        }
    };
    std::iter::successors(unit.entry(at).ok(), origin).take(MAX_DEPTH)
}

fn has_flag(unit: Unit, at: UnitOffset, flag: DwAt) -> bool {
    origins(unit, at)
        .any(|entry| matches!(entry.attr_value(flag), Some(AttributeValue::Flag(true))))
}

fn own_name(unit: Unit, entry: &Entry) -> Option<String> {
    let name = unit.attr_string(entry.attr_value(gimli::DW_AT_name)?).ok()?;
    Some(name.to_string_lossy().ok()?.into_owned())
}

/// gcc gives no mangled name to a function that is local to its file, so its scopes have to be
/// collected from the entries around it.
fn scoped_name(unit: Unit, at: UnitOffset, depth: usize) -> Option<String> {
    let declaration = origins(unit, at).last()?;
    let mut parts = Vec::new();
    for scope in enclosing(unit, declaration.offset())? {
        match scope.tag() {
            gimli::DW_TAG_namespace => parts.extend(own_name(unit, &scope)),
            gimli::DW_TAG_subprogram => {
                parts = vec![scoped_name(unit, scope.offset(), depth.checked_sub(1)?)?];
            }
            gimli::DW_TAG_structure_type | gimli::DW_TAG_class_type | gimli::DW_TAG_union_type => {
                let name = own_name(unit, &scope).filter(|name| !name.starts_with("<lambda"));
                parts.push(name.unwrap_or_else(|| names::LAMBDA.into()));
            }
            _ => {}
        }
    }
    parts.push(own_name(unit, &declaration)?);
    Some(parts.join("::"))
}

/// The entries that contain the one at `target`, outermost first.
fn enclosing(unit: Unit, target: UnitOffset) -> Option<Vec<Entry>> {
    let mut scopes: Vec<Entry> = Vec::new();
    loop {
        let mut tree = unit.entries_tree(scopes.last().map(Entry::offset)).ok()?;
        let mut children = tree.root().ok()?.children();
        let mut container = None;
        while let Some(child) = children.next().ok()? {
            match child.entry().offset() {
                at if at == target => return Some(scopes),
                at if at > target => break,
                at => container = Some(at),
            }
        }
        scopes.push(unit.entry(container?).ok()?);
    }
}
