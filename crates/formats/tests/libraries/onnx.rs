//! The table of ONNX's operators against ONNX's own checker.

use crucible_formats::{Mutation, Rng, by_name};

use super::{here, run};

#[test]
fn each_call_in_the_table_of_operators_passes_the_full_check() {
    let (format, folder) = (by_name("onnx").unwrap(), tempfile::tempdir().unwrap());
    let restart = format.strategies().iter().position(|it| it.name == "onnx.graph.restart");
    let (seed, mut rng, mut model) = (format.generate().remove(0), Rng::with_seed(1), Vec::new());
    let document = format.parse(&seed.bytes).unwrap();
    for number in 0..6000 {
        let mut mutation = Mutation::new(&mut rng, 1 << 16);
        document.mutate(&[restart.unwrap()], &mut mutation, &mut model).unwrap();
        let fields = format.parse(&model).unwrap().fields();
        let value = |path| &fields.iter().find(|field| field.path == path).unwrap().value;
        let operator = value("graph.node[0].op_type").trim_matches('"');
        let name = format!("{operator}-{}-{number}", value("opset_import[0].version"));
        std::fs::write(folder.path().join(name), &model).unwrap();
    }
    let refusals = run(&here().join("check_onnx.py"), "read", folder.path());
    assert!(refusals.is_empty(), "{refusals}");
}
