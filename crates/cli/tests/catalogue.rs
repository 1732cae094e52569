//! Each harness of the catalogue on its real runtime. Nothing here depends on a fault in one.

mod common;

use common::{Project, column};

fn pass_their_controls_and_gain_coverage(support: &str) {
    let project = Project::new();
    let list = project.json("harness list", 0);
    let rows = list["harnesses"].as_array().unwrap().iter();
    let rows: Vec<_> = rows.filter(|row| row["support"] == support).collect();
    assert!(!rows.is_empty());
    for row in rows {
        let [name, format] = ["name", "format"].map(|field| row[field].as_str().unwrap());
        let line = format!("fuzz {name} --time 2s --jobs 1 --out {name}");
        let campaign = &project.json(&line, 0)["campaign"];
        let results = column(&campaign["controls"], "/result");
        // The planted faults of a sanitizer that the runtime's compiler lacks do not apply.
        assert!(results[..3] == ["passed"; 3] && results.len() == 11, "{name}: {results:?}");
        let seeds = match format.starts_with("rpc-") {
            true => crucible_rpc::fuzz::SEEDS.len(),
            false => crucible_formats::by_name(format).unwrap().generate().len(),
        };
        assert!(project.files(&format!("{name}/corpus")).len() > seeds, "{name}");
    }
}

#[test]
fn the_tested_harnesses_work() {
    pass_their_controls_and_gain_coverage("tested");
}

#[test]
#[ignore = "builds heavy runtimes; `make test-heavy` runs it"]
fn the_verified_harnesses_work() {
    pass_their_controls_and_gain_coverage("verified");
}
