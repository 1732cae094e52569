//! From declarations by name to slots, sizes and indices.

use foldhash::HashMap;

use super::{Declaration, Declarations, Entry, Member, Schema, Slot, Sort, Type};
use crate::flatbuffers::data::{Element, Scalar};
use crate::shared::text::printable;

const MAX_TYPES: usize = u16::MAX as usize;
const MAX_SLOTS: i64 = 4096;
/// A vtable states places in 16 bits.
const MAX_TABLE_SIZE: usize = u16::MAX as usize;
const MAX_STRUCT_DEPTH: usize = 32;

fn shown(name: &str) -> String {
    printable(name.as_bytes())
}

struct Resolver<'d> {
    types: &'d [Declaration],
    by_name: HashMap<&'d str, usize>,
    structs: HashMap<usize, Element>,
}

pub fn resolve(declared: &Declarations, root: Option<&str>) -> Result<Schema, String> {
    let types = &declared.types[..];
    if types.len() > MAX_TYPES {
        return Err(format!("the schema has more than {MAX_TYPES} types"));
    }
    let by_name = types.iter().enumerate().map(|(index, it)| (it.name.as_str(), index)).collect();
    let mut resolver = Resolver { types, by_name, structs: HashMap::default() };
    let root = root.or(declared.root.as_deref());
    let root = resolver.root(root.ok_or("the schema has no root_type: name the root table")?)?;
    let (mut tables, mut enumerations) = (Vec::new(), Vec::new());
    for it in types {
        let within = |why| format!("in {}: {why}", shown(&it.name));
        let (slots, members) = match it.sort {
            Sort::Table => (resolver.slots(it).map_err(within)?, Vec::new()),
            Sort::Struct => Default::default(),
            Sort::Enum(_) | Sort::Union => (Vec::new(), resolver.members(it).map_err(within)?),
        };
        tables.push(slots);
        enumerations.push(members);
    }
    Ok(Schema { tables, enumerations, root, identifier: declared.identifier })
}

fn alignment(stated: Option<i64>) -> Result<u8, String> {
    let align = u8::try_from(stated.unwrap_or(1)).ok().filter(|it| it.is_power_of_two());
    align.ok_or_else(|| "force_align is not a power of two up to 128".into())
}

impl Resolver<'_> {
    /// A table's namespace may be left out.
    fn root(&self, name: &str) -> Result<usize, String> {
        let suffix = format!(".{name}");
        let short = || self.types.iter().position(|it| it.name.ends_with(&suffix));
        let index = self.by_name.get(name).copied().or_else(short);
        (index.filter(|&index| self.types[index].sort == Sort::Table))
            .ok_or_else(|| format!("the schema has no table {}", shown(name)))
    }

    /// Looks in the namespace of `owner`, then in those around it.
    fn find(&self, owner: &Declaration, name: &str) -> Result<usize, String> {
        let scopes = owner.name.rmatch_indices('.').map(|(dot, _)| &owner.name[..=dot]);
        let found = scopes.chain([""]).find_map(|it| self.by_name.get(&*format!("{it}{name}")));
        found.copied().ok_or_else(|| {
            let advice = "includes are not followed: compile with `flatc --binary --schema`";
            format!("the type {} is not declared ({advice})", shown(name))
        })
    }

    fn single(&mut self, owner: &Declaration, name: &str, depth: usize) -> Result<Type, String> {
        if name == "string" {
            return Ok(Type::Text);
        }
        if let Some(scalar) = Scalar::named(name) {
            return Ok(Type::Inline(Element::of(scalar)));
        }
        let index = self.find(owner, name)?;
        Ok(match &self.types[index].sort {
            Sort::Table => Type::Table(index),
            Sort::Union => Type::Union(index as u16),
            Sort::Struct => Type::Inline(self.structure(index, depth)?),
            Sort::Enum(scalar) => {
                let scalar = Scalar::named(scalar).ok_or("an enum's type is not a number")?;
                Type::Inline(Element { names: Some(index as u16), ..Element::of(scalar) })
            }
        })
    }

    fn structure(&mut self, index: usize, depth: usize) -> Result<Element, String> {
        if let Some(&known) = self.structs.get(&index) {
            return Ok(known);
        }
        let declared = &self.types[index];
        let refuse = |why| Err(format!("the struct {} {why}", shown(&declared.name)));
        if depth > MAX_STRUCT_DEPTH {
            return refuse("nests too deep");
        }
        let (mut size, mut align, mut common) = (0usize, alignment(declared.align)?, None);
        for entry in &declared.entries {
            let (Type::Inline(part), false) =
                (self.single(declared, &entry.of, depth + 1)?, entry.is_vector)
            else {
                return refuse("holds more than numbers and structs");
            };
            let count = entry.count.unwrap_or(1).clamp(0, 1 << 16) as usize;
            size = size.next_multiple_of(part.align.into()) + part.size * count;
            align = align.max(part.align);
            // Mixed members are edited in units of the narrowest.
            common = Some(match common {
                Some(scalar) if scalar != part.scalar => {
                    Scalar::Unsigned(part.scalar.width().min(Scalar::width(scalar)))
                }
                _ => part.scalar,
            });
        }
        let (Some(scalar), 1..=MAX_TABLE_SIZE) = (common, size) else {
            return refuse("is empty or too large");
        };
        let size = size.next_multiple_of(align.into());
        let element = Element { scalar, size, align, names: None };
        self.structs.insert(index, element);
        Ok(element)
    }

    fn field(&mut self, owner: &Declaration, entry: &Entry) -> Result<Type, String> {
        Ok(match (self.single(owner, &entry.of, 0)?, entry.is_vector) {
            (single, false) => single,
            (Type::Inline(element), _) => {
                let align = alignment(entry.align)?.max(element.align);
                Type::Vector(Element { align, ..element })
            }
            (Type::Text, _) => Type::Texts,
            (Type::Table(index), _) => Type::Tables(index),
            _ => return Err("vectors of unions are not supported".into()),
        })
    }

    fn slots(&mut self, table: &Declaration) -> Result<Vec<Slot>, String> {
        let unused = Slot { name: String::new(), holds: Type::Unused, required: false };
        let (mut slots, mut next) = (Vec::new(), 0);
        for entry in &table.entries {
            let holds = self.field(table, entry)?;
            let tags = i64::from(matches!(holds, Type::Union(_)));
            let number = entry.number.unwrap_or(next + tags);
            let name = shown(&entry.name);
            if !(tags..MAX_SLOTS.min(2 * table.entries.len() as i64)).contains(&number) {
                return Err(format!("the id of {name} is out of range"));
            }
            next = number + 1;
            slots.resize(slots.len().max(next as usize), unused.clone());
            let taken = &mut slots[(number - tags) as usize..next as usize];
            if taken.iter().any(|slot| *slot != unused) {
                return Err(format!("the id of {name} is taken"));
            }
            if entry.deprecated {
                continue;
            }
            if let Type::Union(union) = holds {
                let holds = Type::Tag(Element { names: Some(union), ..Element::BYTE });
                taken[0] = Slot { name: format!("{name}_type"), holds, required: false };
            }
            taken[tags as usize] = Slot { name, holds, required: entry.required };
        }
        let size = |slot: &Slot| slot.holds.inline().map_or(4, |element| element.size);
        if 4 + slots.iter().map(size).sum::<usize>() > MAX_TABLE_SIZE {
            return Err("the table is too large".into());
        }
        Ok(slots)
    }

    fn members(&mut self, declared: &Declaration) -> Result<Vec<Member>, String> {
        let is_union = declared.sort == Sort::Union;
        let (mut members, mut next) = (Vec::new(), i64::from(is_union));
        for entry in &declared.entries {
            let value = entry.number.unwrap_or(next);
            next = value.wrapping_add(1);
            let holds = if is_union { self.single(declared, &entry.of, 0)? } else { Type::Unused };
            if is_union
                && !(matches!(holds, Type::Table(_) | Type::Text) && (1..256).contains(&value))
            {
                return Err("a union's members must be tables or strings, numbered 1 to 255".into());
            }
            members.push(Member { name: shown(&entry.name), value, holds });
        }
        members.sort_by_key(|member| member.value);
        members.dedup_by_key(|member| member.value);
        Ok(members)
    }
}
