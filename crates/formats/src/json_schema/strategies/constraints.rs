//! Strategies that change the keywords of one schema.

use super::{Edit, is_for};
use crate::json::node::Value;
use crate::json::random::{nearby, value as any_value};
use crate::json_schema::keywords::{KEYWORDS, Kind, kind_of};
use crate::json_schema::{pattern, random};
use crate::shared::{one_in, pick, pick_index};

pub fn add(edit: &mut Edit<'_>) -> Option<()> {
    let path = edit.subschema(|_| true)?;
    let schema = &mut edit.tree.root.at_mut(&path)?.value;
    let suited = pick_index(edit.rng, KEYWORDS, |keyword| is_for(schema, keyword.subject));
    let index = suited.filter(|_| !one_in(edit.rng, 3)).or(edit.rng.choice(0..KEYWORDS.len()))?;
    schema.set(KEYWORDS[index].name, random::value(edit.rng, KEYWORDS[index].kind, 0))
}

pub fn add_learnt(edit: &mut Edit<'_>) -> Option<()> {
    let (name, path) = (edit.dictionary.plain_word(edit.rng)?, edit.subschema(|_| true)?);
    let value = match kind_of(name) {
        Some(kind) => random::value(edit.rng, kind, 0),
        None => any_value(edit.rng, 1),
    };
    edit.value(&path)?.set(name, value)
}

pub fn change(edit: &mut Edit<'_>) -> Option<()> {
    let (path, kind) =
        edit.keyword(|kind| !matches!(kind, Kind::NamedSchemas | Kind::Reference))?;
    let value = &mut edit.tree.root.at_mut(&path)?.value;
    let near = nearby(edit.rng, value).filter(|near| kind.unmet(near).is_none() && edit.rng.bool());
    *value = near.unwrap_or_else(|| random::value(edit.rng, kind, 0));
    Some(())
}

pub fn remove(edit: &mut Edit<'_>) -> Option<()> {
    let (path, _) = edit.keyword(|_| true)?;
    let (&index, schema) = path.split_last()?;
    edit.value(schema)?.items_mut()?.remove(index);
    Some(())
}

/// Gives a schema for `subject` the new members in the place of the `old` ones. If the file has no
/// such schema, one without others in it becomes that.
fn constrain<'a>(
    edit: &mut Edit<'a>,
    subject: &str,
    old: &[&str],
    new: impl IntoIterator<Item = (&'static str, Value<'a>)>,
) -> Option<()> {
    let found = edit.subschema(|schema| is_for(schema, subject));
    let is_leaf = |schema: &Value<'_>| !schema.items().iter().any(|it| it.value.is_list());
    let path = found.or_else(|| edit.subschema(is_leaf))?;
    let schema = edit.value(&path)?;
    if !is_for(schema, subject) {
        *schema = Value::object([("type", Value::string(subject))]);
    }
    schema.items_mut()?.retain(|member| !old.iter().any(|name| member.is_named(name)));
    new.into_iter().try_for_each(|(name, value)| schema.set(name, value))
}

pub fn integer_range(edit: &mut Edit<'_>) -> Option<()> {
    const ENDS: &[&str] = &["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"];
    let range = random::integer_range(edit.rng);
    constrain(edit, "integer", ENDS, range)
}

pub fn length_range(edit: &mut Edit<'_>) -> Option<()> {
    let (subject, ends) = pick(
        edit.rng,
        &[("string", ["minLength", "maxLength"]), ("array", ["minItems", "maxItems"])],
    );
    let range = random::length_range(edit.rng, ends);
    constrain(edit, subject, &[ends[0], ends[1], "pattern", "format"], range)
}

pub fn format(edit: &mut Edit<'_>) -> Option<()> {
    let learnt = edit.dictionary.plain_word(edit.rng).filter(|_| one_in(edit.rng, 4));
    let format = learnt.map_or_else(|| random::value(edit.rng, Kind::Format, 0), Value::string);
    constrain(edit, "string", &["pattern"], [("format", format)])
}

pub fn new_pattern(edit: &mut Edit<'_>) -> Option<()> {
    let pattern = Value::string(pattern::random(edit.rng));
    constrain(edit, "string", &[], [("pattern", pattern)])
}

pub fn grow_pattern(edit: &mut Edit<'_>) -> Option<()> {
    let (path, _) = edit.keyword(|kind| kind == Kind::Pattern)?;
    let (value, rng) = (&mut edit.tree.root.at_mut(&path)?.value, &mut *edit.rng);
    let old = String::from_utf8(value.text()?.into_owned()).ok()?;
    let body = old.strip_prefix('^').and_then(|rest| rest.strip_suffix('$')).unwrap_or(&old);
    let grown = match rng.u8(..16) {
        0 => {
            let depth = pick(rng, &[8, 99, 101]);
            format!("^{}{body}{}$", "(".repeat(depth), ")".repeat(depth))
        }
        1..5 => format!("^({body}){}$", pattern::quantifier(rng)),
        5..8 => format!("^{body}|{}$", pattern::run(rng, 1)),
        8..11 => format!("^{}{body}$", pattern::run(rng, 1)),
        _ => format!("^{body}{}$", pattern::run(rng, 1)),
    };
    pattern::is_whole(grown.as_bytes()).then(|| *value = Value::string(grown))
}
