//! Putting a compared value into the field that held the other operand.

use super::packed::{pack, unpack};
use super::strategies::values::suited;
use super::tree::{Edit, Tree};
use crate::Comparison;
use crate::shared::integers::sign_extend;
use crate::tree::Held;

#[derive(Clone, Copy)]
pub struct Place {
    /// Counted from 1 in file order.
    site: usize,
    /// Within a packed list.
    element: usize,
}

pub fn visit_fields<'t>(tree: &'t Tree<'_>, mut visit: impl FnMut(Place, Held<'t>)) {
    let mut place = Place { site: 0, element: 0 };
    tree.walk(|site| {
        place.site += 1;
        let field = site.field;
        match (field.value.integer(), field.value.bytes(), site.kind()) {
            _ if site.is_float() => {}
            (Some(value), ..) => visit(place, Held::Integer(value)),
            (_, Some(text), _) if site.is_text() => visit(place, Held::Bytes(text)),
            (_, Some(list), Some(kind)) if site.is_list() => {
                for (element, value) in unpack(kind.wire_type(), list).enumerate() {
                    visit(Place { element, ..place }, Held::Integer(value));
                }
            }
            _ => {}
        }
    });
}

pub fn substitute<'a>(edit: &mut Edit<'a>, place: Place, comparison: Comparison<'a>) -> Option<()> {
    let mut seen = 0;
    let chosen = edit.tree.find(|_| {
        seen += 1;
        seen == place.site
    })?;
    let value = &mut edit.tree.root.field_mut(&chosen.path)?.value;
    match comparison {
        Comparison::Bytes { wanted, .. } => *value = suited(wanted.into(), chosen.declared),
        Comparison::Integers { wanted, width, .. } => {
            // A negative int32 takes all 64 bits on the wire.
            let wanted = if width >= 4 { sign_extend(wanted, width) } else { wanted };
            let Some(list) = value.bytes() else {
                value.set_integer(wanted);
                return Some(());
            };
            let wire_type = chosen.declared?.kind.wire_type();
            let mut numbers: Vec<_> = unpack(wire_type, list).collect();
            *numbers.get_mut(place.element)? = wanted;
            *value = pack(wire_type, numbers).into();
        }
    }
    Some(())
}
