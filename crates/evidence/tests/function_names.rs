//! clang's and gcc's debug information must give one function one name.

mod common;

use crucible_evidence::Symbolizer;
use std::{path::Path, process::Command};

#[test]
fn lambdas_templates_and_local_functions_are_named_alike() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/programs/scopes.cpp");
    let folder = tempfile::tempdir().unwrap();
    for (compiler, level) in
        [("clang++-19", "-O0"), ("clang++-19", "-O2"), ("g++", "-O0"), ("g++", "-O2")]
    {
        let binary = folder.path().join(format!("{compiler}{level}"));
        common::compile(
            compiler,
            &["-g", level, "-fsanitize=address"],
            std::slice::from_ref(&source),
            &binary,
        );
        let fault = common::run(Command::new(binary), "", "", &Symbolizer::new()).fault.unwrap();
        let target = fault.stack.into_iter().filter(|frame| frame.is_target());
        let mut names: Vec<_> = target.filter_map(|frame| frame.function).collect();
        names.dedup();
        let expected = [
            "model::Reader::operator<::{lambda}::operator()",
            "model::Reader::operator<",
            "model::Reader::Reader",
            "model::load::{lambda}::operator()",
            "model::load",
        ];
        assert_eq!(names, expected, "{compiler} {level}");
    }
}
