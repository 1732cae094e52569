//! A schema from a user's descriptor set, as `protoc --descriptor_set_out` writes it.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use super::message::{MAX_NUMBER, Message};
use super::schema::{Declared, Kind, Label, MessageType, Schema};
use super::{WIRE, problems, tree::Tree};
use crate::SchemaError;
use crate::shared::text::printable;

static DESCRIPTOR_SET: LazyLock<Schema> = LazyLock::new(|| {
    Schema::from_table(
        "Set: 1 file *File;
        File: 2 package text, 4 message_type *Message, 5 enum_type *Enum, 7 extension *Field,
            12 syntax text;
        Message: 1 name text, 2 field *Field, 3 nested_type *Message, 4 enum_type *Enum,
            6 extension *Field;
        Field: 1 name text, 2 extendee text, 3 number int, 4 label int, 5 type int, 6 type_name text;
        Enum: 1 name text, 2 value *EnumValue;
        EnumValue: 2 number int",
    )
});

/// Bounds the copying of an enum's values into fields, and of a scope's name into names.
const MAX_ENUM_VALUES: usize = 256;
const MAX_NAME_LEN: usize = 1024;

/// Everything that a set defines, by full name with a leading dot.
#[derive(Default)]
struct Definitions<'t, 'a> {
    messages: BTreeMap<Vec<u8>, usize>,
    enums: BTreeMap<Vec<u8>, Vec<u64>>,
    /// Each with the name of its message, and whether its file has strings checked.
    fields: Vec<(Vec<u8>, &'t Message<'a>, bool)>,
    types: Vec<MessageType>,
}

fn within(scope: &[u8], name: &[u8]) -> Result<Vec<u8>, SchemaError> {
    if scope.len() + name.len() >= MAX_NAME_LEN {
        return Err(SchemaError(format!("a full name has over {MAX_NAME_LEN} bytes")));
    }
    Ok([scope, b".", name].concat())
}

impl<'t, 'a> Definitions<'t, 'a> {
    /// A file and a message keep the same three things under different numbers.
    fn collect(
        &mut self,
        scope: &[u8],
        holder: &'t Message<'a>,
        [messages, enums, extensions]: [u32; 3],
        utf8: bool,
    ) -> Result<(), SchemaError> {
        for enumeration in holder.children(enums) {
            let values = enumeration.children(2).map(|value| value.integer(2).unwrap_or(0));
            let name = within(scope, enumeration.text(1))?;
            self.enums.insert(name, values.take(MAX_ENUM_VALUES).collect());
        }
        let extensions = holder.children(extensions);
        self.fields.extend(extensions.map(|field| (field.text(2).to_vec(), field, utf8)));
        for message in holder.children(messages) {
            let name = within(scope, message.text(1))?;
            self.fields.extend(message.children(2).map(|field| (name.clone(), field, utf8)));
            self.messages.insert(name.clone(), self.types.len());
            self.types.push(MessageType { name: printable(&name[1..]), fields: Vec::new() });
            self.collect(&name, message, [3, 4, 6], utf8)?;
        }
        Ok(())
    }

    fn declare(&self, field: &Message<'_>, utf8: bool) -> Result<Declared, SchemaError> {
        let (name, type_name) = (printable(field.text(1)), field.text(6));
        let missing = || {
            SchemaError(format!(
                "the set lacks {}, the type of the field {name}: give protoc --include_imports",
                printable(type_name)
            ))
        };
        let message = || self.messages.get(type_name).copied().ok_or_else(missing);
        let kind = match field.integer(5) {
            Some(1) => Kind::Double,
            Some(2) => Kind::Float,
            Some(3..=5 | 13 | 17 | 18) => Kind::Integer,
            Some(6 | 16) => Kind::Fixed64,
            Some(7 | 15) => Kind::Fixed32,
            Some(8) => Kind::Bool,
            Some(9) if utf8 => Kind::Utf8,
            Some(9) => Kind::Text,
            Some(10) => Kind::Group(message()?),
            Some(11) => Kind::Message(message()?),
            Some(12) => Kind::Data,
            Some(14) => {
                let values = self.enums.get(type_name).filter(|values| !values.is_empty());
                Kind::Enum(values.ok_or_else(missing)?.clone())
            }
            _ => return Err(SchemaError(format!("the field {name} has no known type"))),
        };
        let label = match field.integer(4) {
            Some(2) => Label::Required,
            Some(3) => Label::Repeated,
            _ => Label::Optional,
        };
        match field.integer(3).filter(|number| (1..=MAX_NUMBER.into()).contains(number)) {
            Some(number) => Ok(Declared { number: number as u32, name, kind, label }),
            None => Err(SchemaError(format!("the field {name} has no valid number"))),
        }
    }

    /// A full name, or the end of just one. Without a name, the only message.
    fn root(&self, name: Option<&str>) -> Result<usize, SchemaError> {
        let ending =
            name.map_or(String::new(), |name| format!(".{}", name.trim_start_matches('.')));
        let mut matches =
            self.messages.iter().filter(|(full, _)| full.ends_with(ending.as_bytes()));
        match (self.messages.get(ending.as_bytes()), matches.next(), matches.next()) {
            (Some(&index), ..) | (_, Some((_, &index)), None) => Ok(index),
            _ => {
                let names: Vec<_> = self.types.iter().take(20).map(|it| &it.name[..]).collect();
                Err(SchemaError(format!("name one root message, such as: {}", names.join(", "))))
            }
        }
    }
}

pub fn read(bytes: &[u8], root: Option<&str>) -> Result<Schema, SchemaError> {
    let set = Tree::parse(&WIRE, &DESCRIPTOR_SET, bytes);
    let mut defined = Definitions::default();
    for file in set.root.children(1) {
        let scope = if file.text(2).is_empty() { Vec::new() } else { within(b"", file.text(2))? };
        defined.collect(&scope, file, [4, 5, 7], !matches!(file.text(12), b"" | b"proto2"))?;
    }
    if defined.types.is_empty() || !problems::problems(&set).is_empty() {
        return Err(SchemaError(
            "not a descriptor set with a message in it. Make one with: \
             protoc --include_imports --descriptor_set_out=FILE X.proto"
                .into(),
        ));
    }
    for (owner, field, utf8) in std::mem::take(&mut defined.fields) {
        if let Some(&index) = defined.messages.get(&owner) {
            let declared = defined.declare(field, utf8)?;
            defined.types[index].fields.push(declared);
        }
    }
    for of_type in &mut defined.types {
        of_type.fields.sort_by_key(|field| field.number);
        of_type.fields.dedup_by_key(|field| field.number);
    }
    Ok(Schema { root: defined.root(root)?, types: defined.types })
}
