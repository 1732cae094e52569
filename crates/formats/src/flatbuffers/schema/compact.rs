//! Built-in schemas, written one type a row.
//!
//! A row is a name and its entries, set apart by spaces. A table's entries are its fields in slot
//! order: `name:type`, `name:[type]`, `name:[type]@alignment`, or `-` for a slot that is no longer
//! used. A field without a type is an `int`.

use super::{Declaration, Declarations, Entry, Schema, Sort, resolve};

pub type Rows = &'static [(&'static str, &'static str)];

pub struct Compact {
    pub identifier: [u8; 4],
    /// The first is the root.
    pub tables: Rows,
    /// A name is `Name:scalar`. Values count from zero.
    pub enums: Rows,
    /// A member that is not among the tables has no fields.
    pub unions: Rows,
}

fn field(text: &str) -> Entry {
    let (text, align) = text.split_once('@').unwrap_or((text, "1"));
    let (name, of) = text.split_once(':').unwrap_or((text, "int"));
    Entry {
        name: name.into(),
        of: of.trim_matches(['[', ']']).into(),
        is_vector: of.starts_with('['),
        align: align.parse().ok(),
        deprecated: name == "-",
        ..Entry::default()
    }
}

fn member(name: &str) -> Entry {
    Entry { name: name.into(), of: name.into(), ..Entry::default() }
}

fn declaration(name: &str, sort: Sort, entries: &str) -> Declaration {
    let entry = if sort == Sort::Table { field } else { member };
    let entries = entries.split_whitespace().map(entry).collect();
    Declaration { name: name.into(), sort, entries, align: None }
}

impl Compact {
    pub fn schema(&self) -> Schema {
        let table = |&(name, fields): &(&str, &str)| declaration(name, Sort::Table, fields);
        let mut types: Vec<_> = self.tables.iter().map(table).collect();
        for (name, values) in self.enums {
            let (name, scalar) = name.split_once(':').unwrap_or((name, "byte"));
            types.push(declaration(name, Sort::Enum(scalar.into()), values));
        }
        for (name, members) in self.unions {
            let is_empty = |name: &&str| self.tables.iter().all(|(table, _)| table != name);
            types.extend(members.split_whitespace().filter(is_empty).map(|it| table(&(it, ""))));
            types.push(declaration(name, Sort::Union, members));
        }
        let declared = Declarations { types, root: None, identifier: Some(self.identifier) };
        resolve::resolve(&declared, Some(self.tables[0].0)).expect("a built-in schema is whole")
    }
}
