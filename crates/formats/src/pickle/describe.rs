//! A pickle's values, written much as Python would.

use std::hash::{Hash, Hasher};

use super::graph::Graph;
use super::opcodes::{self as op, Kind};
use crate::fields::Fields;
use crate::shared::text::{fingerprint, printable};

/// About how long a value is shown, which also bounds how deep it is followed.
const SHOWN: usize = 240;
/// Containers further in are shown as one field.
const MAX_DEPTH: usize = 8;
/// A value of one byte can have a path of thousands, so later values get no field.
pub const MAX_VALUES: usize = 1 << 14;

/// Without a fingerprint of the rest, which each alias of a long string would compute again.
fn brief(text: &[u8]) -> String {
    match text.split_at_checked(80) {
        Some((start, [_, ..])) => format!("{}… ({} bytes)", printable(start), text.len()),
        _ => printable(text),
    }
}

impl Graph<'_> {
    fn show_all(&self, brackets: [&str; 2], nodes: impl Iterator<Item = usize>, out: &mut String) {
        *out += brackets[0];
        for (index, node) in nodes.enumerate() {
            if out.len() > SHOWN {
                *out += "…";
                break;
            }
            *out += if index > 0 { ", " } else { "" };
            self.show(node, out);
        }
        *out += brackets[1];
    }

    fn show(&self, node: usize, out: &mut String) {
        let (value, maker) = (self.value(node), self.maker(node));
        let (items, operands) = (value.items.iter().map(|item| item.node), &value.operands);
        let shown = match value.kind {
            Kind::Tuple => return self.show_all(["(", ")"], items, out),
            Kind::List => return self.show_all(["[", "]"], items, out),
            Kind::Dict | Kind::Set => return self.show_all(["{", "}"], items, out),
            Kind::Call => return self.show_all(["call(", ")"], operands.iter().copied(), out),
            Kind::Persistent if maker.code == op::BINPERSID => {
                return self.show_all(["persistent ", ""], operands.iter().copied(), out);
            }
            Kind::Global => {
                let (module, name) = self.global(node).unwrap_or_default();
                format!("{}.{}", brief(module), brief(name))
            }
            Kind::Integer => maker.number().map_or_else(|| brief(maker.text()), |n| n.to_string()),
            Kind::Text | Kind::Persistent => format!("'{}'", brief(maker.text())),
            Kind::Bytes => format!("b'{}'", brief(maker.text())),
            _ => match maker.code {
                op::NONE => "None".into(),
                op::NEWTRUE => "True".into(),
                op::NEWFALSE => "False".into(),
                op::FLOAT => brief(maker.text()),
                op::BINFLOAT => {
                    format!("{:?}", f64::from_bits(maker.number().unwrap_or(0).swap_bytes() as u64))
                }
                _ => "buffer".into(),
            },
        };
        *out += &shown;
    }

    fn shown(&self, node: usize) -> String {
        let mut text = String::new();
        self.show(node, &mut text);
        text
    }

    fn list(&self, node: usize, path: &str, depth: usize, left: &mut usize, fields: &mut Fields) {
        let Some(fewer) = left.checked_sub(1) else { return };
        *left = fewer;
        let value = &self.nodes[node];
        if depth == MAX_DEPTH || path.len() > 2 * SHOWN {
            return fields.add(path, self.shown(node));
        }
        if value.items.is_empty() || value.kind == Kind::Set {
            fields.add(path, self.shown(node));
        } else {
            for (index, entry) in value.items.chunks(self.entry_len(node)).take(fewer).enumerate() {
                let (key, item) = match entry {
                    [key, item] => (self.shown(key.node), item),
                    _ => (index.to_string(), &entry[0]),
                };
                self.list(item.node, &format!("{path}[{key}]"), depth + 1, left, fields);
            }
        }
        if let Some(state) = value.state {
            self.list(state, &format!("{path}.state"), depth + 1, left, fields);
        }
    }

    pub fn fields_under(&self, prefix: &str, fields: &mut Fields) {
        for op in self.ops.iter().take(1).filter(|op| op.code == op::PROTO) {
            fields.add(format!("{prefix}protocol"), op.argument[0]);
        }
        let mut left = MAX_VALUES;
        for (index, &root) in self.roots.iter().enumerate() {
            let name = if self.roots.len() > 1 { format!("value {index}") } else { "value".into() };
            self.list(root, &format!("{prefix}{name}"), 0, &mut left, fields);
        }
        if let Some(fault) = &self.fault {
            fields.add(format!("{prefix}fault"), fault);
        }
        let program = &self.bytes[..self.bytes.len() - self.rest.len()];
        let summary = format!("{}, {}", self.ops.len(), fingerprint(program));
        fields.add(format!("{prefix}operations"), summary);
    }

    pub fn structure(&self, hasher: &mut impl Hasher) {
        self.ops.iter().for_each(|op| op.code.hash(hasher));
    }
}
