use std::collections::HashSet;

use super::build::choices;
use super::graph::{Graph, empty_model, item};
use super::tensor::{TensorType, elements, shape_of};
use super::*;
use crate::flatbuffers::tests::mutants;
use crate::tree::Tree;
use crate::{Action, Format, Mutation, Repair, Rng, differences};

fn seed(name: &str) -> Vec<u8> {
    TFLITE.generate().into_iter().find(|seed| seed.name == name).unwrap().bytes
}

fn buffer(bytes: &[u8]) -> Buffer<'_> {
    Buffer::parse(&DIALECT, Some(&SCHEMA), bytes)
}

/// Every index is in range, every tensor that is read has a source, and constants fit their shapes.
fn is_coherent(model: &Node<'_>) -> bool {
    model.items("subgraphs").iter().all(|subgraph| {
        let mut known: HashSet<_> = subgraph.ints("inputs").chain([-1]).collect();
        for (tensor, index) in subgraph.items("tensors").iter().zip(0..) {
            let Some(buffer) = item(model, "buffers", tensor.int("buffer")) else { return false };
            let (held, shape) = (buffer.bytes("data").len(), shape_of(tensor));
            let wanted = TensorType::of(tensor).data(&mut Rng::with_seed(0), &shape, &[]);
            if held > 0 && wanted.is_some_and(|data| data.len() != held) {
                return false;
            }
            if held > 0 || tensor.int("is_variable") != 0 || elements(&shape) == Some(0) {
                known.insert(index);
            }
        }
        subgraph.items("operators").iter().all(|operator| {
            let is_fed = operator.ints("inputs").all(|index| known.contains(&index));
            known.extend(operator.ints("outputs"));
            is_fed && item(model, "operator_codes", operator.int("opcode_index")).is_some()
        })
    })
}

#[test]
fn every_recipe_builds_a_coherent_graph_on_each_of_its_types() {
    let mut rng = Rng::with_seed(1);
    for choice in choices() {
        for kind in choice.0.types() {
            let attempt = |_| {
                let mut model = empty_model()?;
                Graph { model: &mut model, index: 0 }.build(&mut rng, choice, kind, false)?;
                Some(model)
            };
            assert!(is_coherent(&(0..16).find_map(attempt).expect(choice.1)), "{}", choice.1);
        }
    }
}

#[test]
fn each_graph_strategy_changes_its_part_and_most_leave_the_graph_coherent() {
    let (parent, donor) = (seed("classifier-int8"), seed("recurrent"));
    for (name, part, stays_coherent) in [
        ("operator.add", "operators[6].inputs", true),
        ("operator.only", "subgraphs[0].operators", true),
        ("operator.rebuild", "operators[5].inputs", true),
        ("operator.remove", "subgraphs[0].operators", true),
        ("operator.option", "builtin_options.", true),
        ("operator.code", ".builtin_code", true),
        ("operator.version", "].version", true),
        ("operator.rewire", "].inputs", false),
        ("tensor.reshape", ".shape", true),
        ("tensor.dimension", ".shape", true),
        ("tensor.retype", ".type", true),
        ("tensor.retype_all", ".type", true),
        ("tensor.shape_overflow", ".shape", true),
        ("tensor.dynamic", ".shape_signature", true),
        ("tensor.sparse", ".array_indices.values", true),
        ("quantization.set", ".scale", true),
        ("buffer.value", ".data", true),
        ("buffer.toggle", "subgraphs[0].inputs", true),
        ("buffer.compute", "operators[0].builtin_options.new_shape", true),
        ("subgraph.control_flow", "subgraphs[2].tensors", true),
        ("signature.add", ".signature_key", true),
        ("metadata.add", "metadata[0].name", true),
        ("crossover.operator", ".is_variable", true),
    ] {
        let before = TFLITE.parse(&parent).unwrap().fields();
        let mutants = mutants(&TFLITE, &format!("tflite.{name}"), &parent, &donor);
        let changes_it = |mutant: &&Vec<u8>| {
            let after = TFLITE.parse(mutant).unwrap().fields();
            differences(&before, &after).iter().any(|it| it.path.contains(part))
        };
        assert!(mutants.iter().filter(changes_it).count() >= 10, "{name}");
        assert_eq!(
            mutants.iter().all(|it| is_coherent(buffer(it).root())),
            stays_coherent,
            "{name}"
        );
    }
}

#[test]
fn repairs_remove_an_operator_and_refit_data() {
    let seed = seed("classifier");
    let mut spoilt = buffer(&seed);
    spoilt.root_mut().item_mut("buffers", 1).unwrap().set_bytes("data", &[1][..]).unwrap();
    assert!(!is_coherent(spoilt.root()));
    let repair = |action, name: &str| Repair { action, name: name.into(), value: String::new() };
    let repairs = [
        repair(Action::RemoveKey, "SOFTMAX"),
        repair(Action::RemoveKey, "9"),
        repair(Action::Mutate, "tflite.buffer.refill"),
    ];
    let (bytes, mut rng, mut out) = (spoilt.to_bytes(), Rng::with_seed(1), Vec::new());
    let mut mutation = Mutation::new(&mut rng, 1 << 20);
    TFLITE.parse(&bytes).unwrap().repair(&repairs, &mut mutation, &mut out).unwrap();
    assert!(is_coherent(buffer(&out).root()));
    assert_eq!(buffer(&out).root().items("operator_codes").len(), 4);
}

#[test]
fn a_model_that_is_cut_short_never_gains_a_size_prefix() {
    let seed = seed("tiny-float");
    assert!((8..seed.len()).all(|len| !buffer(&seed[..len]).has_size_prefix));
}

#[test]
fn cutting_down_keeps_a_coherent_graph() {
    let seed = seed("classifier");
    let cut = TFLITE.parse(&seed).unwrap().cut_down(seed.len() * 2 / 3).unwrap();
    assert!(cut.len() <= seed.len() * 2 / 3 && is_coherent(buffer(&cut).root()));
    assert_eq!(buffer(&cut).root().items("subgraphs")[0].items("operators").len(), 3);
}

#[test]
fn appended_data_moves_into_its_buffer_with_a_new_layout() {
    let seed = seed("tiny-float");
    let mut model = buffer(&seed);
    let entry = model.root_mut().push_table("buffers").unwrap();
    entry.set_int("offset", 4096).and(entry.set_int("size", 5)).unwrap();
    let mut bytes = model.to_bytes();
    bytes.resize(4096, 0);
    bytes.extend(b"after");
    assert_eq!(buffer(&bytes).to_bytes(), bytes);
    let mutant = &mutants(&TFLITE, "tflite.signature.add", &bytes, &[])[0];
    assert!(mutant.len() < 4096);
    assert_eq!(buffer(mutant).root().items("buffers").last().unwrap().bytes("data"), b"after");
}
