//! Finding the schemas within a schema, and what is wrong with their keywords.

use super::keywords::{Kind, is_schema, kind_of};
use crate::Rng;
use crate::json::node::{Draw, Node, Path, Value};
use crate::json::syntax::Problems;

/// Shows the root and each value that stands where a schema should, in file order.
pub fn each<'t, 'a>(root: &'t Node<'a>, visit: &mut impl FnMut(&[usize], &'t Value<'a>)) {
    descend(&root.value, &mut Path::new(), visit);
}

fn descend<'t, 'a>(
    schema: &'t Value<'a>,
    path: &mut Path,
    visit: &mut impl FnMut(&[usize], &'t Value<'a>),
) {
    visit(path, schema);
    for (index, member) in schema.items().iter().enumerate() {
        path.push(index);
        match (kind(member), member.value.is_array()) {
            (Some(Kind::Schema | Kind::Items), false) => descend(&member.value, path, visit),
            (Some(Kind::Items | Kind::Schemas | Kind::NamedSchemas), _) => {
                for (index, item) in member.value.items().iter().enumerate() {
                    path.push(index);
                    descend(&item.value, path, visit);
                    path.pop();
                }
            }
            _ => {}
        }
        path.pop();
    }
}

/// What a member of a schema takes, if it is a keyword.
pub fn kind(member: &Node<'_>) -> Option<Kind> {
    kind_of(&member.name()?)
}

/// A random schema among those that are objects and that `suits` accepts.
pub fn pick(root: &Node<'_>, rng: &mut Rng, suits: impl Fn(&Value<'_>) -> bool) -> Option<Path> {
    let mut draw = Draw::default();
    each(root, &mut |path, schema| {
        if schema.is_object() && suits(schema) {
            draw.offer(rng, path);
        }
    });
    draw.chosen
}

/// Shows each keyword of each schema.
pub fn each_keyword(root: &Node<'_>, mut visit: impl FnMut(&[usize], Kind, &Value<'_>)) {
    let mut member_path = Path::new();
    each(root, &mut |path, schema| {
        for (index, member) in schema.items().iter().enumerate() {
            if let Some(kind) = kind(member) {
                path.clone_into(&mut member_path);
                member_path.push(index);
                visit(&member_path, kind, &member.value);
            }
        }
    });
}

pub fn check(root: &Node<'_>, problems: &mut Problems<'_>) {
    if !is_schema(&root.value) {
        problems.add(&[], "is not a schema");
    }
    each_keyword(root, |path, kind, value| {
        if let Some(wanted) = kind.unmet(value) {
            problems.add(path, format!("is not {wanted}"));
        }
    });
}
