use super::external::moved_out;
use super::schema::{SCHEMA, graph, model};
use super::strategies::shapes::MAX_COUPLED;
use super::tensors::{FLOAT, INT64, Tensor, typed};
use super::{DIALECT, ONNX};
use crate::protobuf::message::Message;
use crate::protobuf::tests::{assert_effects, own_strategies};
use crate::protobuf::tree::Tree;
use crate::{Action, Format, Mutation, Repair, Rng};

fn with_initializer(held: Message<'_>) -> Vec<u8> {
    let seed = ONNX.starter_seeds().remove(0).bytes;
    let mut model = Tree::parse(&DIALECT, &SCHEMA, &seed).root;
    model.child_mut(model::GRAPH).push(graph::INITIALIZER, held);
    model.to_bytes()
}

#[test]
fn each_strategy_has_its_effect() {
    let effects = [
        ("graph.restart", "ir_version: 10 → 14"),
        ("node.add", "node[4].op_type: (absent)"),
        ("node.feed", "→ \"Shape\""),
        ("node.remove", "op_type: \"Flatten\" → (absent)"),
        ("node.operator", "op_type: \"Relu\" →"),
        ("node.rewire", "input[0]: "),
        ("node.arity", "output[1]: (absent)"),
        ("opset.change", "version: 22 →"),
        ("attribute.set", "→ \"transA\""),
        ("attribute.value", ".ints[0]: "),
        ("attribute.remove", "\"else_branch\" → (absent)"),
        ("shape.dimension", "dim_param"),
        ("shape.rank", "dim[2].dim_value: (absent)"),
        ("type.element", "elem_type: 1 → 7"),
        ("type.wrap", "sequence_type"),
        ("type.hide", "→ \"Hide\""),
        ("type.declare", "value_info[0].name"),
        ("coupled.size", "dim_value: 3 →"),
        ("coupled.rank", "dim[2].dim_value: (absent) → 3"),
        ("coupled.element", "data_type: 1 →"),
        ("initializer.values", "int64_data"),
        ("initializer.layout", "data_type: 7 →"),
        ("initializer.from_input", "initializer[0].name"),
        ("initializer.to_input", "input[1].name: (absent)"),
        ("initializer.sparse", "indices.int64_data"),
        ("external.move", "→ \"data/weights.bin\""),
        ("external.outside", "no-such-weights.bin"),
        ("subgraph.wrap", "→ \"Loop\""),
        ("function.wrap", "ref_attr_name"),
        ("function.call", "functions[0].node[1].domain"),
        ("field.pack", "dims[0]: 2 → [2, "),
        ("crossover.graph", "node[4].op_type: (absent)"),
    ];
    assert_effects(&ONNX, &effects);
    assert_eq!(effects.len(), own_strategies(&ONNX));
}

#[test]
fn external_data_must_lie_in_the_models_folder() {
    let is_valid = |location| {
        let file = with_initializer(moved_out(&Message::default(), location, [0, 0]));
        ONNX.parse(&file).unwrap().problems().is_empty()
    };
    assert!(["a", "a/b..c", "./a"].into_iter().all(is_valid));
    assert!(!["/a", "..", "a/../../b", "a\\..\\..\\b", "\\a", "C:a"].into_iter().any(is_valid));
}

#[test]
fn a_tensor_reads_back_as_it_was_written() {
    for (element, raw) in [(FLOAT, true), (FLOAT, false), (INT64, true), (INT64, false)] {
        let tensor = Tensor { element, dims: vec![1, 3], values: vec![-2.0, 0.0, 300.0] };
        assert_eq!(Tensor::read(&tensor.to_message(b"t", raw).unwrap()), tensor);
    }
    assert!(Tensor::new(FLOAT, &[1 << 32, 1 << 32]).to_message(b"t", true).is_none());
    assert!(Tensor::new(FLOAT, &[257]).to_message(b"t", true).is_none());
}

#[test]
fn a_coupled_edit_stops_at_its_limit() {
    let input = typed(b"x", Tensor::new(FLOAT, &[1000; 2 * MAX_COUPLED]).to_type());
    let file = Message::of(model::GRAPH, Message::of(graph::INPUT, input)).to_bytes();
    let size = ONNX.strategies.iter().position(|it| it.name == "onnx.coupled.size").unwrap();
    let (mut rng, mut out) = (Rng::with_seed(1), Vec::new());
    let mut mutation = Mutation::new(&mut rng, 1 << 16);
    ONNX.parse(&file).unwrap().mutate(&[size], &mut mutation, &mut out).unwrap();
    let fields = ONNX.parse(&out).unwrap().fields();
    assert_eq!(fields.iter().filter(|it| it.value == "1000").count(), MAX_COUPLED);
}

#[test]
fn cutting_down_turns_weights_into_inputs() {
    let weight = Tensor::new(FLOAT, &[100, 100]).header(b"big").with(9, vec![0; 40_000]);
    let cut = ONNX.parse(&with_initializer(weight)).unwrap().cut_down(2000).unwrap();
    let fields = ONNX.parse(&cut).unwrap().fields();
    assert!(fields.iter().any(|it| it.path.starts_with("graph.input") && it.value == "\"big\""));
    assert!(fields.iter().any(|it| it.path == "graph.node[3].op_type"));
}

#[test]
fn a_repair_adds_or_removes_the_named_attribute() {
    let (mut file, mut rng) = (ONNX.starter_seeds().remove(1).bytes, Rng::with_seed(1));
    let mut axes_after = |action| {
        let repair = Repair { action, name: "axis".into(), value: "Gather".into() };
        let mut out = file.clone();
        let _ = ONNX.parse(&file).unwrap().repair(
            &[repair],
            &mut Mutation::new(&mut rng, 4096),
            &mut out,
        );
        file = out;
        ONNX.parse(&file).unwrap().fields().iter().filter(|it| it.value == "\"axis\"").count()
    };
    assert_eq!(
        [Action::RemoveKey, Action::AddKey, Action::RemoveKey].map(&mut axes_after),
        [0, 1, 0]
    );
}
