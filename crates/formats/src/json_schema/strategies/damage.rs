//! Strategies that leave the JSON valid and break one rule of schemas.

use super::Edit;
use crate::json::node::Value;
use crate::json::random;
use crate::json_schema::keywords::Kind;
use crate::json_schema::pattern::BROKEN_ENDS;
use crate::json_schema::references::pointer;
use crate::shared::pick;

pub fn value(edit: &mut Edit<'_>) -> Option<()> {
    let (path, kind) = edit.keyword(|kind| kind != Kind::Any)?;
    let wrong =
        edit.draw(|edit| Some(random::value(edit.rng, 1)).filter(|it| kind.unmet(it).is_some()))?;
    edit.value(&path).map(|value| *value = wrong)
}

pub fn pattern(edit: &mut Edit<'_>) -> Option<()> {
    let (path, _) = edit.keyword(|kind| kind == Kind::Pattern)?;
    let end = pick(edit.rng, BROKEN_ENDS);
    let value = edit.value(&path)?;
    let old = value.text()?;
    // An anchor after a lone backslash would make an escape of it.
    let at = old.len() - usize::from(old.ends_with(b"$") && end != "\\");
    *value = Value::string([&old[..at], end.as_bytes(), &old[at..]].concat());
    Some(())
}

pub fn reference(edit: &mut Edit<'_>) -> Option<()> {
    const STEPS: &[&str] = &["/missing", "/", "/99", "/-1", "/18446744073709551616", "/type/0/0"];
    let (path, near) = (edit.subschema(|_| true)?, edit.tree.root.pick(edit.rng, |_| true)?);
    let target = [&pointer(&edit.tree.root, &near), pick(edit.rng, STEPS).as_bytes()].concat();
    edit.value(&path)?.set("$ref", Value::string(target))
}
