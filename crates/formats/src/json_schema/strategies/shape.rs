//! Strategies that add, move and link the schemas within a schema.

use super::{Edit, is_for};
use crate::json::file::Json;
use crate::json::node::{Node, Value};
use crate::json::random::edited_text;
use crate::json::syntax::Problems;
use crate::json_schema::keywords::Kind;
use crate::json_schema::references::pointer;
use crate::json_schema::{Schema, random, subschemas};
use crate::shared::{one_in, pick};

/// What belongs to the whole file, and stays at its root.
const FILE_KEYWORDS: &[&str] = &["$schema", "$id", "$defs", "definitions"];

fn is_file_keyword(member: &Node<'_>) -> bool {
    FILE_KEYWORDS.iter().any(|name| member.is_named(name))
}

/// A copy of a schema, to stand elsewhere.
fn body<'a>(root: &Node<'a>, path: &[usize]) -> Option<Value<'a>> {
    let mut schema = root.at(path)?.value.clone();
    schema.items_mut()?.retain(|member| !is_file_keyword(member));
    Some(schema)
}

fn put<'a>(edit: &mut Edit<'a>, path: &[usize], mut schema: Value<'a>) -> Option<()> {
    let old = edit.value(path)?;
    schema.items_mut()?.extend(old.items().iter().filter(|it| is_file_keyword(it)).cloned());
    *old = schema;
    Some(())
}

fn has_properties(schema: &Value<'_>) -> bool {
    schema.get("properties").is_some_and(|properties| !properties.items().is_empty())
}

fn is_listed(names: &Value<'_>, name: &[u8]) -> Option<usize> {
    names.items().iter().position(|item| item.value.text().is_some_and(|text| *text == *name))
}

pub fn add_property(edit: &mut Edit<'_>) -> Option<()> {
    let path = edit.subschema(|schema| has_properties(schema) || is_for(schema, "object"))?;
    let (name, new) = (random::name(edit.rng), random::schema(edit.rng, 1));
    let schema = &mut edit.tree.root.at_mut(&path)?.value;
    schema.entry("properties", Value::list(true, Vec::new()))?.set(&name, new)?;
    if edit.rng.bool() {
        let required = schema.entry("required", Value::array([]))?;
        if is_listed(required, &name).is_none() {
            required.items_mut()?.push(Value::string(name).into());
        }
    }
    Some(())
}

pub fn rename_property(edit: &mut Edit<'_>) -> Option<()> {
    let path = edit.subschema(has_properties)?;
    let (schema, rng) = (&mut edit.tree.root.at_mut(&path)?.value, &mut *edit.rng);
    let properties = schema.get("properties")?;
    let index = rng.usize(..properties.items().len());
    let old = properties.items()[index].name()?.into_owned();
    let sibling = rng.choice(properties.items())?.name()?;
    let name = if rng.bool() { edited_text(rng, &sibling) } else { random::name(rng) };
    let required = schema.get("required");
    if properties.get(&name).is_some() || required.is_some_and(|it| is_listed(it, &name).is_some())
    {
        return None;
    }
    if let Some(at) = required.and_then(|names| is_listed(names, &old)) {
        schema.entry("required", Value::array([]))?.items_mut()?[at].value = Value::string(&name);
    }
    schema.entry("properties", Value::array([]))?.items_mut()?[index].rename(&name);
    Some(())
}

pub fn require(edit: &mut Edit<'_>) -> Option<()> {
    let path = edit.subschema(has_properties)?;
    let schema = &mut edit.tree.root.at_mut(&path)?.value;
    let mut names: Vec<_> =
        schema.get("properties")?.items().iter().filter_map(Node::name).collect();
    names.sort();
    names.dedup();
    let required = Value::array(names.iter().filter(|_| edit.rng.bool()).map(Value::string));
    schema.set("required", required)
}

pub fn replace(edit: &mut Edit<'_>) -> Option<()> {
    let depth = pick(edit.rng, &[0, 1, 1, 2]);
    let schema = random::schema(edit.rng, depth);
    match edit.subschema(|_| true) {
        Some(path) => put(edit, &path, schema),
        None => edit.value(&[]).map(|root| *root = schema),
    }
}

pub fn wrap(edit: &mut Edit<'_>) -> Option<()> {
    let path = edit.subschema(|_| true)?;
    let (mut schema, rng) = (body(&edit.tree.root, &path)?, &mut *edit.rng);
    for _ in 0..pick(rng, &[1, 1, 1, 1, 1, 1, 2, 8]) {
        schema = Value::object([match rng.u8(..5) {
            0 => (pick(rng, &["items", "additionalProperties"]), schema),
            1 | 2 => ("properties", Value::object([(random::name(rng), schema)])),
            _ => (
                pick(rng, &["anyOf", "oneOf", "allOf", "prefixItems"]),
                Value::array([schema, random::schema(rng, 0)]),
            ),
        }]);
    }
    put(edit, &path, schema)
}

pub fn copy(edit: &mut Edit<'_>) -> Option<()> {
    let (from, to) = (edit.subschema(|_| true)?, edit.subschema(|_| true)?);
    let schema = body(&edit.tree.root, &from).filter(|_| from != to)?;
    put(edit, &to, schema)
}

pub fn add_branch(edit: &mut Edit<'_>) -> Option<()> {
    let (path, _) = edit.keyword(|kind| kind == Kind::Schemas)?;
    let member = edit.tree.root.at_mut(&path)?;
    let branch = match member.is_named("allOf") {
        true => random::conjuncts(edit.rng).items().first()?.clone(),
        false => random::schema(edit.rng, 1).into(),
    };
    member.value.items_mut().map(|branches| branches.push(branch))
}

fn refer(edit: &mut Edit<'_>, from: &[usize], to: &[usize]) -> Option<()> {
    let reference = Value::string(pointer(&edit.tree.root, to));
    put(edit, from, Value::object([("$ref", reference)]))
}

pub fn extract(edit: &mut Edit<'_>) -> Option<()> {
    let path = edit.subschema(|_| true)?;
    let (schema, name) = (body(&edit.tree.root, &path)?, random::name(edit.rng));
    let keyword = if one_in(edit.rng, 4) { "definitions" } else { "$defs" };
    let root = edit.value(&[])?;
    let definitions = root.entry(keyword, Value::list(true, Vec::new()))?;
    definitions.get(&name).is_none().then(|| definitions.set(&name, schema))??;
    let last = definitions.items().len() - 1;
    let target = [root.position(keyword)?, last];
    refer(edit, &path, &target)
}

pub fn point(edit: &mut Edit<'_>) -> Option<()> {
    let (from, to) = (edit.subschema(|_| true)?, edit.subschema(|_| true)?);
    // The target must outlast the schema that the reference replaces.
    (!to.starts_with(&from)).then(|| refer(edit, &from, &to))?
}

pub fn crossover(edit: &mut Edit<'_>) -> Option<()> {
    let donor = Json::<Schema>::parse(edit.donor?).root;
    let piece = Node::from(body(&donor, &subschemas::pick(&donor, edit.rng, |_| true)?)?);
    let mut problems = Problems::of(&piece, &[]);
    subschemas::check(&piece, &mut problems);
    let path = edit.subschema(|_| true).filter(|_| problems.list.is_empty())?;
    put(edit, &path, piece.value)
}
