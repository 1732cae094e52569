//! The examples for other people's builds: an OSS-Fuzz style script, and a GitHub workflow.

use crate::common::{CRUCIBLE, Project, column, conda_programs, control_source, text};
use std::{path::Path, process::Command};

#[test]
fn the_oss_fuzz_recipe_links_the_mutator_where_it_can_run() {
    let project = Project::new();
    for (name, control) in
        [("fuzz.c", "fixable/fixable.c"), ("crucible.h", "../runtime/crucible.h")]
    {
        project
            .write(&format!("src/loader/{name}"), std::fs::read(control_source(control)).unwrap());
    }
    // The script goes by SANITIZER alone, so these flags serve for both of its ways.
    let flags = "-O1 -g -fsanitize=address,fuzzer-no-link -DFIX=1";
    for (sanitizer, result, code) in [("address", "called", 0), ("memory", "not_defined", 1)] {
        let (out, work) = (project.path(sanitizer), project.path(&format!("{sanitizer}-work")));
        [&out, &work].iter().for_each(|folder| std::fs::create_dir(folder).unwrap());
        let mut build = Command::new(control_source("../examples/oss-fuzz/build.sh"));
        build.envs([("SRC", project.path("src")), ("OUT", out), ("WORK", work)]);
        build.envs([
            ("CC", "clang-19"),
            ("CXX", "clang++-19"),
            ("CFLAGS", flags),
            ("CXXFLAGS", flags),
        ]);
        build.envs([("LIB_FUZZING_ENGINE", "-fsanitize=fuzzer"), ("FUZZING_ENGINE", "libfuzzer")]);
        build.envs([("SANITIZER", sanitizer), ("ARCHITECTURE", "x86_64")]);
        project.expect(build.env("CRUCIBLE", Path::new(CRUCIBLE).parent().unwrap()), 0);
        let checked = project.json(&format!("verify-mutators {sanitizer}"), code);
        assert_eq!(column(&checked["harnesses"], "/result"), [result]);
    }
    assert!(text(&project.read("address/load_fuzzer_seed_corpus.zip")).contains("tiny-llama.gguf"));
}

#[test]
#[ignore = "installs actionlint with micromamba"]
fn the_workflow_passes_actionlint() {
    let project = Project::new();
    let tools = conda_programs(&["actionlint", "shellcheck"]);
    let workflow =
        std::fs::read_to_string(control_source("../examples/github/crucible.yml")).unwrap();
    for (workflow, code) in [(workflow.replace("steps.ci.", "steps.absent."), 1), (workflow, 0)] {
        project.write("crucible.yml", workflow);
        let mut lint = Command::new(tools.join("actionlint"));
        lint.arg("-shellcheck").arg(tools.join("shellcheck"));
        project.expect(lint.arg(project.path("crucible.yml")), code);
    }
}
