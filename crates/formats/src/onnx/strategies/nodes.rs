//! Changes to which nodes a graph has and how they connect.

use foldhash::HashSet;

use crate::onnx::graph::*;
use crate::onnx::operators::{CALLS, Call};
use crate::onnx::schema::{attribute, graph, model, node, opset, value};
use crate::protobuf::message::{Field, Message};
use crate::protobuf::site::Path;
use crate::protobuf::tree::Edit;
use crate::shared::{one_in, pick, pick_index};

const NEWEST_IR_VERSION: u64 = 14;
/// Shape inference follows the values that these compute.
const COMPUTE_SHAPES: &[&str] = &[
    "Shape",
    "Shape",
    "Constant",
    "Size",
    "Gather",
    "Slice",
    "Concat",
    "Cast",
    "Add",
    "Mul",
    "Squeeze",
    "Unsqueeze",
];

/// A node, and where it is.
pub struct Placed<'a> {
    pub graph: Path,
    pub position: usize,
    pub node: Message<'a>,
}

impl<'a> Placed<'a> {
    /// In any graph, but not in a function, which sees none of the graph's values.
    pub fn choose(edit: &mut Edit<'a>) -> Option<Self> {
        let chosen = edit.site(|site| site.holds("Node") && site.field.number == graph::NODE)?;
        let (graph, position) = chosen.place();
        Some(Self { graph: graph.into(), position, node: chosen.field.value.message()?.clone() })
    }

    /// Puts the node back, with `producer` before it.
    pub fn store(self, edit: &mut Edit<'a>, producer: Option<Message<'a>>) -> Option<()> {
        let nodes = producer.into_iter().chain([self.node]).map(|it| Field::new(graph::NODE, it));
        let graph = edit.tree.root.at_mut(&self.graph)?;
        graph.fields_mut().splice(self.position..=self.position, nodes);
        Some(())
    }

    /// Gives a random input this name, and gives back its old one.
    pub fn redirect(&mut self, edit: &mut Edit<'a>, name: Name) -> Option<Name> {
        let at = edit.rng.choice(self.node.positions(node::INPUT))?;
        let old = std::mem::replace(&mut self.node.fields_mut()[at].value, name.into());
        old.bytes().map(Vec::from)
    }

    fn visible_value(&self, edit: &mut Edit<'a>) -> Option<Name> {
        edit.rng
            .choice(defined_before(edit.tree.root.at(&self.graph)?, self.position))
            .map(Vec::from)
    }
}

/// An operator that the model's imports allow.
fn available(edit: &mut Edit<'_>) -> Option<(&'static str, &'static Call)> {
    let is_available = |call: &Call| {
        opset_of(&edit.tree.root, call.domain.as_bytes()).is_none_or(|it| call.opsets.contains(&it))
    };
    let call = &CALLS[pick_index(edit.rng, &CALLS, is_available)?];
    Some((pick(edit.rng, &call.names), call))
}

pub fn restart(edit: &mut Edit<'_>) -> Option<()> {
    let call = edit.rng.choice(&*CALLS)?;
    let opset = edit.rng.u64(if call.domain.is_empty() { call.opsets.clone() } else { 21..=21 });
    let (mut model, operator) =
        (new_model(edit.rng, NEWEST_IR_VERSION, opset), pick(edit.rng, &call.names));
    let new = instantiate(&mut model, edit.rng, (operator, call), None)?;
    model.child_mut(model::GRAPH).push(graph::NODE, new);
    edit.tree.root = model;
    Some(())
}

pub fn add(edit: &mut Edit<'_>) -> Option<()> {
    let (path, graph) = edit.message_of("Graph")?;
    let first = match edit.rng.u8(..3) {
        0 => graph.child(graph::NODE).and_then(|last| last.texts(node::OUTPUT).next()),
        1 => edit.rng.choice(defined_before(&graph, usize::MAX)),
        _ => None,
    };
    let call = available(edit)?;
    let new = instantiate(&mut edit.tree.root, edit.rng, call, first.map(Vec::from))?;
    edit.tree.root.at_mut(&path)?.push(graph::NODE, new);
    Some(())
}

pub fn feed(edit: &mut Edit<'_>) -> Option<()> {
    let (mut placed, opset) = (Placed::choose(edit)?, opset_of(&edit.tree.root, b"")?);
    let name = fresh_name(edit.rng);
    let old = placed.redirect(edit, name.clone()).filter(|_| edit.rng.bool());
    let operator = pick(edit.rng, COMPUTE_SHAPES);
    let call = match edit.rng.choice(calls_for(operator.as_bytes(), opset).collect::<Vec<_>>()) {
        Some(call) if !one_in(edit.rng, 4) => (operator, call),
        _ => available(edit)?,
    };
    let mut producer = instantiate(&mut edit.tree.root, edit.rng, call, old)?;
    producer.set(node::OUTPUT, name);
    placed.store(edit, Some(producer))
}

pub fn remove(edit: &mut Edit<'_>) -> Option<()> {
    let Placed { graph: path, position, node: removed } = Placed::choose(edit)?;
    let outputs: HashSet<_> = removed.texts(node::OUTPUT).filter(|it| !it.is_empty()).collect();
    let source = removed.all(node::INPUT).next().cloned().unwrap_or(Name::new().into());
    let graph = edit.tree.root.at_mut(&path)?;
    graph.fields_mut().remove(position);
    graph.remove_children(graph::OUTPUT, |output| outputs.contains(output.text(value::NAME)));
    let reads = |field: &Field<'_>| {
        field.number == node::INPUT && field.value.bytes().is_some_and(|it| outputs.contains(it))
    };
    for reader in graph.children_mut(graph::NODE).filter(|it| it.fields().iter().any(reads)) {
        for input in reader.fields_mut().iter_mut().filter(|field| reads(field)) {
            input.value = source.clone();
        }
    }
    Some(())
}

pub fn operator(edit: &mut Edit<'_>) -> Option<()> {
    let (path, mut node) = edit.message_of("Node")?;
    let opset = opset_of(&edit.tree.root, node.text(node::DOMAIN))?;
    let old = node.text(node::OPERATOR);
    let inputs = node.texts(node::INPUT).count();
    let calls: Vec<_> = match calls_for(old, opset).find(|call| call.names.len() > 1) {
        Some(call) => vec![call],
        None => CALLS
            .iter()
            .filter(|it| it.inputs.len() == inputs && it.opsets.contains(&opset))
            .collect(),
    };
    let call = edit.rng.choice(calls)?;
    node.set(node::OPERATOR, edit.word(&call.names, 16));
    keep_known_attributes(&mut node, call, opset);
    edit.put(&path, node)
}

fn keep_known_attributes(node: &mut Message<'_>, call: &Call, opset: u64) {
    node.remove_children(node::ATTRIBUTE, |held| {
        call.attributes_at(opset).all(|known| known.name.as_bytes() != held.text(attribute::NAME))
    });
}

pub fn rewire(edit: &mut Edit<'_>) -> Option<()> {
    let mut placed = Placed::choose(edit)?;
    let name = placed.visible_value(edit)?;
    placed.redirect(edit, name)?;
    placed.store(edit, None)
}

pub fn arity(edit: &mut Edit<'_>) -> Option<()> {
    let mut placed = Placed::choose(edit)?;
    match edit.rng.u8(..8) {
        0 => drop(placed.redirect(edit, Name::new())?),
        1 => placed.node.set(node::OUTPUT, Name::new()),
        2 | 3 => placed.node.push(node::OUTPUT, fresh_name(edit.rng)),
        4 | 5 => {
            let name = placed.visible_value(edit)?;
            placed.node.push(node::INPUT, name);
        }
        side => {
            let last = *placed
                .node
                .positions(if side == 6 { node::INPUT } else { node::OUTPUT })
                .last()?;
            placed.node.fields_mut().remove(last);
        }
    }
    placed.store(edit, None)
}

pub fn opset(edit: &mut Edit<'_>) -> Option<()> {
    let (_, sample) = edit.message_of("Node")?;
    let (domain, operator) = (sample.text(node::DOMAIN), sample.text(node::OPERATOR));
    let old = opset_of(&edit.tree.root, domain)?;
    // Now and then it crosses to where the operator takes other inputs, or does not exist.
    let call = calls_for(operator, old).next().filter(|_| !one_in(edit.rng, 6));
    let new = edit.rng.u64(call.map_or(1..=*CALLS[0].opsets.end() + 1, |call| call.opsets.clone()));
    for path in edit.tree.paths(|site| site.holds("Opset")) {
        let import = edit.tree.root.at_mut(&path)?;
        if import.text(opset::DOMAIN) == domain {
            import.set(opset::VERSION, new);
        }
    }
    // Inner nodes first: dropping an attribute moves those after it.
    for path in edit.tree.paths(|site| site.holds("Node")).iter().rev() {
        let node = edit.tree.root.at_mut(path)?;
        let call = calls_for(node.text(node::OPERATOR), new).next();
        if let Some(call) = call.filter(|_| node.text(node::DOMAIN) == domain) {
            keep_known_attributes(node, call, new);
        }
    }
    Some(())
}

pub fn crossover(edit: &mut Edit<'_>) -> Option<()> {
    let (donor, own) = (edit.donor_tree()?.root, edit.tree.root.clone());
    let (theirs, ours) = (donor.child(model::GRAPH)?, own.child(model::GRAPH)?);
    let taken: HashSet<_> = defined_before(ours, usize::MAX).into_iter().collect();
    if defined_before(theirs, usize::MAX).iter().any(|name| taken.contains(name)) {
        return None;
    }
    let imported: HashSet<_> =
        own.children(model::OPSET).map(|it| it.text(opset::DOMAIN)).collect();
    let imports =
        donor.children(model::OPSET).filter(|it| !imported.contains(it.text(opset::DOMAIN)));
    let mut joined = (own.clone().with_all(model::OPSET, imports.cloned()))
        .with_all(model::FUNCTION, donor.children(model::FUNCTION).cloned());
    joined.child_mut(model::GRAPH).fields_mut().extend_from_slice(theirs.fields());
    edit.tree.root = joined;
    Some(())
}
