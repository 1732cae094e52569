//! The catalogue on the real llama.cpp. Nothing here depends on a fault in it.

use crate::common::Project;
use crucible_engine::Plan;
use crucible_harness::{Replayer, Selection, Target};

fn target(name: &str) -> Target {
    Target::open(&Selection { harness: name.into(), ..Selection::default() }, &|_| {}).unwrap()
}

#[test]
fn ggml_reads_the_mutants_that_keep_valid() {
    let (project, reader) = (Project::new(), target("llama/gguf"));
    project.model_with_blocks("model", 1);
    let mut replayer = Replayer::new(&reader);
    let mut read = |flag: &str, out: &str| {
        project.run(&format!("mutate model --count 1000 --seed 1 --out {out} {flag}"), 0);
        project
            .files(out)
            .iter()
            .filter(|file| replayer.takes(&std::fs::read(file).unwrap()).unwrap())
            .count()
    };
    assert!(read("--keep-valid", "valid") >= 990);
    assert!(read("", "any") < 990);
}

#[test]
fn split_models_load_by_path() {
    let loader = target("llama/model");
    let format = crucible_formats::by_name("gguf").unwrap();
    let seed = format.starter_seeds().remove(0).bytes;
    let split =
        format.strategies().iter().position(|strategy| strategy.name == "gguf.split.keys").unwrap();
    let (mut rng, mut mutant, mut replayer) =
        (crucible_formats::Rng::with_seed(1), Vec::new(), Replayer::new(&loader));
    let mut counts_that_load = std::collections::BTreeSet::new();
    for _ in 0..40 {
        format
            .parse(&seed)
            .unwrap()
            .mutate(&[split], &mut crucible_formats::Mutation::new(&mut rng, 1 << 16), &mut mutant)
            .unwrap();
        if replayer.takes(&mutant).unwrap() {
            let fields = format.parse(&mutant).unwrap().fields();
            counts_that_load.extend(
                fields
                    .into_iter()
                    .filter(|field| field.path == "split.count")
                    .map(|field| field.value),
            );
        }
    }
    assert!(
        ["1", "2", "3"]
            .iter()
            .all(|count| counts_that_load.iter().any(|value| value.starts_with(count))),
        "{counts_that_load:?}"
    );
}

#[test]
fn repair_alone_makes_most_architectures_load() {
    let (project, loader) = (Project::new(), target("llama/model"));
    let format = crucible_formats::by_name("gguf").unwrap();
    project.write("corpus/seed", format.starter_seeds().remove(0).bytes);
    let time = std::time::Duration::from_secs(600);
    let folder = project.path("");
    let plan = Plan { format: Some(format), ..Plan::new(&loader, &folder, time) };
    let architecture = |file: &Vec<u8>| {
        format
            .parse(file)
            .unwrap()
            .fields()
            .into_iter()
            .find(|field| field.path == "general.architecture")
            .unwrap()
            .value
    };
    let loaded: std::collections::BTreeSet<_> =
        crucible_engine::repaired_seeds(plan).unwrap().iter().map(architecture).collect();
    assert!(loaded.len() >= 110, "{}", loaded.len());
}

#[test]
fn a_checkout_can_stand_in_for_the_pinned_package() {
    let project = Project::new();
    project.refuses("harness build llama/gguf --source .", "no CMakeLists.txt");
    // The pinned source serves as the checkout, so that its objects need not be compiled again.
    let checkout = target("llama/gguf").build.unwrap().source_root;
    project.expect(project.command("harness build llama/gguf --out own --source").arg(checkout), 0);
    let run = project.json("fuzz own --time 1s --jobs 1", 0);
    assert!(run["harness"]["package"].as_str().unwrap().starts_with("the checkout at"));
}
