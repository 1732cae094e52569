//! Reading a `.bfbs` file, which is a FlatBuffer that describes a schema.

use std::sync::LazyLock;

use super::compact::Compact;
use super::{Declaration, Declarations, Entry, Schema, Sort};
use crate::flatbuffers::{Buffer, Node, TYPED};
use crate::tree::Tree;

/// The parts of the reflection schema that bear on layout.
static REFLECTION: LazyLock<Schema> = LazyLock::new(|| {
    let tables = &[
        ("Schema", "objects:[Object] enums:[Enum] identifier:string - root:Object"),
        ("Object", "name:string fields:[Field] is_struct:bool align"),
        (
            "Field",
            "name:string type:Type id:ushort - - - deprecated:bool required:bool - \
             attributes:[Attribute] - - - offset64:bool",
        ),
        ("Attribute", "key:string value:string"),
        ("Type", "base:byte element:byte index count:ushort"),
        ("Enum", "name:string values:[Value] is_union:bool type:Type"),
        ("Value", "name:string value:long - type:Type"),
    ];
    Compact { identifier: *b"BFBS", tables, enums: &[], unions: &[] }.schema()
});

/// By their codes. The first two are no type and a union's tag.
const SIMPLE_TYPES: [&str; 14] = [
    "", "ubyte", "bool", "byte", "ubyte", "short", "ushort", "int", "uint", "long", "ulong",
    "float", "double", "string",
];
const TAG: i64 = 1;
const VECTOR: i64 = 14;
const OBJECT: i64 = 15;
const ARRAY: i64 = 17;

fn text(node: &Node<'_>, name: &str) -> String {
    const MAX_LEN: usize = 256;
    let bytes = node.bytes(name);
    String::from_utf8_lossy(&bytes[..bytes.len().min(MAX_LEN)]).into()
}

fn simple(code: i64) -> Option<String> {
    SIMPLE_TYPES.get(usize::try_from(code).ok()?).map(|&name| name.into())
}

/// The `type` of a field or of a union's member, as an entry under its name.
fn typed(schema: &Node<'_>, owner: &Node<'_>) -> Option<Entry> {
    let stated = owner.get("type")?;
    let base = stated.int("base");
    let code = if matches!(base, VECTOR | ARRAY) { stated.int("element") } else { base };
    let index = stated.ints("index").next().and_then(|index| usize::try_from(index).ok());
    let of = match index {
        Some(index) => {
            text(schema.items(if code == OBJECT { "objects" } else { "enums" }).get(index)?, "name")
        }
        None => simple(code)?,
    };
    let count = (base == ARRAY).then(|| stated.int("count"));
    Some(Entry {
        name: text(owner, "name"),
        of,
        is_vector: base == VECTOR,
        count,
        ..Entry::default()
    })
}

fn field(schema: &Node<'_>, field: &Node<'_>) -> Option<Entry> {
    let align = field.items("attributes").iter().find(|it| it.bytes("key") == b"force_align");
    let entry = Entry {
        number: Some(field.int("id")),
        align: align.and_then(|attribute| text(attribute, "value").parse().ok()),
        required: field.int("required") != 0,
        deprecated: field.int("deprecated") != 0,
        ..typed(schema, field)?
    };
    (field.int("offset64") == 0).then_some(entry)
}

fn object(schema: &Node<'_>, object: &Node<'_>) -> Option<Declaration> {
    let is_tag = |it: &Node<'_>| it.int("base") == TAG || it.int("element") == TAG;
    let fields = object.items("fields").iter().filter(|it| !it.get("type").is_some_and(is_tag));
    let mut entries: Vec<_> = fields.map(|it| field(schema, it)).collect::<Option<_>>()?;
    entries.sort_by_key(|entry| entry.number);
    let sort = if object.int("is_struct") == 0 { Sort::Table } else { Sort::Struct };
    let align = Some(object.int("align").max(1));
    Some(Declaration { name: text(object, "name"), sort, entries, align })
}

fn enumeration(schema: &Node<'_>, declared: &Node<'_>) -> Option<Declaration> {
    let is_union = declared.int("is_union") != 0;
    let entry = |value: &Node<'_>| {
        let member = if is_union { typed(schema, value)? } else { Entry::default() };
        Some(Entry { name: text(value, "name"), number: Some(value.int("value")), ..member })
    };
    let values = declared.items("values").iter().filter(|it| !is_union || it.int("value") != 0);
    let scalar = simple(declared.get("type")?.int("base"))?;
    Some(Declaration {
        name: text(declared, "name"),
        sort: if is_union { Sort::Union } else { Sort::Enum(scalar) },
        entries: values.map(entry).collect::<Option<_>>()?,
        align: None,
    })
}

pub fn read(bytes: &[u8]) -> Result<Declarations, String> {
    let buffer = Buffer::parse(&TYPED, Some(&REFLECTION), bytes);
    if let Some(problem) = buffer.problems().first() {
        return Err(format!("the binary schema is malformed: {problem}"));
    }
    let schema = buffer.root();
    let objects = schema.items("objects").iter().map(|it| object(schema, it));
    let enums = schema.items("enums").iter().map(|it| enumeration(schema, it));
    let types = objects.chain(enums).collect::<Option<_>>();
    Ok(Declarations {
        types: types.ok_or("the binary schema has a type that is not supported")?,
        root: schema.get("root").map(|root| text(root, "name")),
        identifier: schema.bytes("identifier").try_into().ok(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn add<'t, 'a>(owner: &'t mut Node<'a>, list: &str, name: &'static str) -> &'t mut Node<'a> {
        let item = owner.push_table(list).unwrap();
        item.set_bytes("name", name.as_bytes()).unwrap();
        item
    }

    fn set_type(owner: &mut Node<'_>, [base, element, index]: [i64; 3]) {
        let stated = owner.entry("type").unwrap();
        for (name, value) in [("base", base), ("element", element), ("index", index)] {
            stated.set_int(name, value).unwrap();
        }
    }

    #[test]
    fn a_binary_schema_reads_as_its_text_does() {
        let mut schema = Node::table(Some(REFLECTION.root_kind()), Vec::new());
        let table = add(&mut schema, "objects", "T");
        // As flatc lists them: by name, with the union's tag as a field.
        for (name, id, stated) in [
            ("more", 3, [VECTOR, OBJECT, 0]),
            ("size", 0, [7, 0, -1]),
            ("u", 2, [16, 0, 0]),
            ("u_type", 1, [TAG, 0, 0]),
        ] {
            let field = add(table, "fields", name);
            field.set_int("id", id).unwrap();
            set_type(field, stated);
        }
        let union = add(&mut schema, "enums", "U");
        union.set_int("is_union", 1).unwrap();
        set_type(union, [TAG, 0, 0]);
        add(union, "values", "NONE");
        let member = add(union, "values", "T");
        member.set_int("value", 1).unwrap();
        set_type(member, [OBJECT, 0, 0]);

        let binary = Buffer::new(&TYPED, &REFLECTION, schema).to_bytes();
        let text = b"table T { size: int; u: U; more: [T]; } union U { T }";
        assert_eq!(
            Schema::read(&binary, Some("T")).unwrap(),
            Schema::read(text, Some("T")).unwrap()
        );
    }
}
