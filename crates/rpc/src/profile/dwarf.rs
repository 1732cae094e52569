//! The types, constants and local variables that one source file's debug information describes.

use gimli::{AttributeValue, DwAt, EndianSlice, LittleEndian, UnitOffset, UnitRef};
use std::collections::BTreeMap;

pub type Reader<'a> = EndianSlice<'a, LittleEndian>;
type Entry<'a> = gimli::DebuggingInformationEntry<Reader<'a>>;

/// Damaged debug information can refer to itself.
const MAX_DEPTH: usize = 16;

/// A member of a struct, or a variable, with its typedefs resolved.
pub struct Member {
    pub name: String,
    pub offset: usize,
    /// Of one element.
    pub width: usize,
    /// `None` unless it is an array.
    pub count: Option<usize>,
    /// The name of the elements' type, if that is a struct.
    pub structure: Option<String>,
}

pub struct Declarations<'a> {
    unit: UnitRef<'a, Reader<'a>>,
    types: BTreeMap<String, UnitOffset>,
    /// The functions with a body, by their mangled name. An inlined one has several entries.
    functions: Vec<(String, UnitOffset)>,
}

impl<'a> Declarations<'a> {
    pub fn of(unit: UnitRef<'a, Reader<'a>>) -> gimli::Result<Self> {
        let mut found = Self { unit, types: BTreeMap::new(), functions: Vec::new() };
        for entry in found.children(None)? {
            match entry.tag() {
                gimli::DW_TAG_structure_type | gimli::DW_TAG_enumeration_type
                    if entry.has_children() =>
                {
                    let name = found.text(&entry, gimli::DW_AT_name);
                    found.types.extend(name.map(|name| (name, entry.offset())));
                }
                gimli::DW_TAG_subprogram => {
                    let declaration = found.follow(&entry, gimli::DW_AT_specification);
                    let name =
                        declaration.and_then(|it| found.text(&it, gimli::DW_AT_linkage_name));
                    found.functions.extend(name.map(|name| (name, entry.offset())));
                }
                _ => {}
            }
        }
        Ok(found)
    }

    fn children(&self, parent: Option<UnitOffset>) -> gimli::Result<Vec<Entry<'a>>> {
        let mut tree = self.unit.entries_tree(parent)?;
        let (mut children, mut entries) = (tree.root()?.children(), Vec::new());
        while let Some(child) = children.next()? {
            entries.push(child.entry().clone());
        }
        Ok(entries)
    }

    fn text(&self, entry: &Entry<'a>, attribute: DwAt) -> Option<String> {
        Some(self.unit.attr_string(entry.attr_value(attribute)?).ok()?.to_string_lossy().into())
    }

    fn follow(&self, entry: &Entry<'a>, attribute: DwAt) -> Option<Entry<'a>> {
        match entry.attr_value(attribute)? {
            AttributeValue::UnitRef(at) => self.unit.entry(at).ok(),
            _ => None,
        }
    }

    pub fn has(&self, name: &str) -> bool {
        self.types.contains_key(name)
    }

    /// The constants of an enum.
    pub fn constants(&self, name: &str) -> Option<BTreeMap<String, u64>> {
        let constant = |entry: &Entry<'a>| {
            let value = entry.attr_value(gimli::DW_AT_const_value)?.udata_value()?;
            Some((self.text(entry, gimli::DW_AT_name)?, value))
        };
        self.children(Some(*self.types.get(name)?)).ok()?.iter().map(constant).collect()
    }

    /// The size and the members of a struct.
    pub fn structure(&self, name: &str) -> Option<(usize, Vec<Member>)> {
        let at = *self.types.get(name)?;
        let mut members = self.children(Some(at)).ok()?;
        members.retain(|entry| entry.tag() == gimli::DW_TAG_member);
        let members = members.iter().map(|entry| self.member(entry)).collect::<Option<_>>()?;
        Some((number(&self.unit.entry(at).ok()?, gimli::DW_AT_byte_size)?, members))
    }

    /// A local variable of a method.
    pub fn local(&self, class: &str, method: &str, variable: &str) -> Option<Member> {
        let mangled = format!("_ZN{}{class}{}{method}E", class.len(), method.len());
        let bodies = self.functions.iter().filter(|(name, _)| name.starts_with(&mangled));
        let mut locals = bodies.flat_map(|&(_, at)| self.children(Some(at))).flatten();
        self.member(
            &locals.find(|it| self.text(it, gimli::DW_AT_name).as_deref() == Some(variable))?,
        )
    }

    fn member(&self, entry: &Entry<'a>) -> Option<Member> {
        let (mut kind, mut count) = (self.follow(entry, gimli::DW_AT_type)?, None);
        for _ in 0..MAX_DEPTH {
            if kind.tag() == gimli::DW_TAG_array_type {
                let range = self.children(Some(kind.offset())).ok()?.pop()?;
                let last = || number(&range, gimli::DW_AT_upper_bound)?.checked_add(1);
                count = Some(number(&range, gimli::DW_AT_count).or_else(last)?);
            } else if let Some(width) = number(&kind, gimli::DW_AT_byte_size) {
                let is_struct = kind.tag() == gimli::DW_TAG_structure_type;
                return Some(Member {
                    name: self.text(entry, gimli::DW_AT_name)?,
                    offset: number(entry, gimli::DW_AT_data_member_location).unwrap_or(0),
                    width,
                    count,
                    structure: self.text(&kind, gimli::DW_AT_name).filter(|_| is_struct),
                });
            }
            kind = self.follow(&kind, gimli::DW_AT_type)?;
        }
        None
    }
}

/// Small enough that no sum or product of two overflows.
fn number(entry: &Entry<'_>, attribute: DwAt) -> Option<usize> {
    let value = entry.attr_value(attribute)?.udata_value()?;
    (value <= super::LARGEST_LAYOUT as u64).then_some(value as usize)
}
