//! `corpus minimize`, `corpus merge` and `coverage` on the control reader.

use crate::common::Project;
use std::fs;

/// `valid/` holds generated files, and `mixed/` those too, with a copy and a file that crashes.
fn project_with_corpora() -> Project {
    let project = Project::with_reader();
    for folder in ["valid", "mixed"] {
        project.succeeds(&format!("generate gguf --out {folder}"));
        // This one meets a planted fault as it is.
        fs::remove_file(project.path(folder).join("quantized.gguf")).unwrap();
    }
    let mut model = fs::read(project.path("valid/tiny-llama.gguf")).unwrap();
    fs::write(project.path("mixed/copy"), &model).unwrap();
    // A key is followed by its type and its value. This id is one past the last token.
    let key = b"eos_token_id";
    let at = model.windows(key.len()).position(|bytes| bytes == key).unwrap();
    model[at + key.len() + 4] = 10;
    fs::write(project.path("mixed/crash"), model).unwrap();
    project
}

#[test]
fn minimizing_and_merging_keep_every_edge_and_every_file() {
    let project = project_with_corpora();
    let count = |folder: &str| project.path(folder).read_dir().unwrap().count();
    let before = count("mixed");
    let minimized = project.succeeds("corpus minimize ./reader mixed --out small");
    assert_eq!(minimized["unfinished"], serde_json::json!(["mixed/crash"]));
    assert_eq!(minimized["copied"], count("small"));
    assert!((2..=before - 2).contains(&count("small")));
    assert_eq!(count("mixed"), before);

    let again = project.succeeds("corpus merge ./reader mixed valid --into small");
    assert_eq!((&again["copied"], &again["edges_before"]), (&0.into(), &minimized["edges"]));

    fs::create_dir(project.path("own")).unwrap();
    fs::copy(project.path("mixed/copy"), project.path("own/model")).unwrap();
    let merged = project.succeeds("corpus merge ./reader valid --into own");
    assert!(merged["edges_before"].as_u64() < merged["edges"].as_u64());
    assert_eq!(merged["edges"], minimized["edges"]);
    assert!(project.path("own/model").exists());

    project.refuses("corpus minimize ./reader mixed --out mixed", "is not empty");
    project.refuses("corpus merge ./reader absent --into own", "cannot read absent");
}

#[test]
fn coverage_outlives_a_crash_and_names_what_was_missed() {
    let project = project_with_corpora();
    let valid = project.succeeds("coverage ./reader valid");
    let mixed = project.succeeds("coverage ./reader mixed --html pages --lcov trace.info");
    assert_eq!((&valid["unfinished_inputs"], &mixed["unfinished_inputs"]), (&0.into(), &1.into()));
    assert!(valid["lines"]["covered"].as_u64().unwrap() > 100);
    assert!(mixed["lines"]["covered"].as_u64() >= valid["lines"]["covered"].as_u64());

    let unreached = mixed["unreached"].as_array().unwrap();
    let is_listed = |name: &str| unreached.iter().any(|function| function["name"] == name);
    assert!(is_listed("fault_expert_choice") && !is_listed("load_merges"), "{unreached:?}");
    assert!(unreached.is_sorted_by(|a, b| a["lines"].as_u64() >= b["lines"].as_u64()));
    // Each input is counted, those in the process that crashed too.
    let calls = format!("FNDA:{},LLVMFuzzerTestOneInput", mixed["inputs"]);
    assert!(fs::read_to_string(project.path("trace.info")).unwrap().contains(&calls));
    assert!(project.path("pages/index.html").exists());
}
