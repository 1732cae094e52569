//! A user's schema, through each command and engine that takes one.

use crate::common::{Project, column};

/// Only seeds that were made from the schema get past its first line.
const ENTRY: &str = r#"
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
static volatile int seen;
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size < 8 || memcmp(data + 4, "PETS", 4) != 0) return 0;
    for (size_t at = 0; at < size; at++) if (data[at] == 'a') seen++;
    return 0;
}
"#;

fn with_schema() -> Project {
    let project = Project::new();
    let schema = "\u{feff}table Pet { name: string; age: int; }\r\nroot_type Pet;\r\n";
    project.write("pets.fbs", format!("{schema}file_identifier \"PETS\";\r\n"));
    project
}

#[test]
fn a_schema_names_the_fields_of_seeds_and_mutants() {
    let project = with_schema();
    project.run("generate flatbuffers --schema pets.fbs --out seeds", 0);
    let given = "--format flatbuffers --schema pets.fbs";
    assert!(project.run(&format!("inspect seeds/full.fb {given}"), 0).contains("age"));
    assert!(!project.run("inspect seeds/full.fb", 0).contains("age"));
    let line = format!("mutate seeds/full.fb {given} --keep-valid --count 5 --out mutants");
    for mutant in column(&project.succeeds(&line)["mutants"], "/path") {
        project.run(&format!("inspect {mutant} {given}"), 0);
    }
}

#[test]
fn a_schema_that_cannot_be_used_is_explained() {
    let project = with_schema();
    project.write("broken.fbs", "table {");
    project.refuses("inspect pets.fbs --schema pets.fbs", "a schema needs a format");
    project.refuses("generate gguf --schema pets.fbs --out x", "takes no schema");
    project.refuses("generate protobuf --root Pet --out x", "needs a schema");
    project.refuses("generate protobuf --schema pets.fbs --out x", "pets.fbs: ");
    project.refuses("generate flatbuffers --schema broken.fbs --out x", "broken.fbs: ");
    project.refuses("generate flatbuffers --schema pets.fbs --root Cat --out x", "Cat");
    project.refuses("generate flatbuffers --schema absent.fbs --out x", "No such file");
}

#[test]
fn both_engines_get_the_schema_of_a_harness() {
    let project = with_schema();
    project.write("entry.c", ENTRY);
    project.write("harness.toml", "format = 'flatbuffers'\nschema = 'pets.fbs'");
    project.run("harness build --entry entry.c --out pets", 0);
    for engine in ["crucible", "libfuzzer"] {
        let run = project
            .succeeds(&format!("fuzz pets --engine {engine} --time 2s --jobs 1 --out {engine}"));
        let totals = run["campaign"]["timeline"].as_array().unwrap().last().unwrap();
        // A mutator that cannot read its schema ends each job at the first mutation.
        assert!(totals["executions"].as_u64() > Some(200) && totals["crashes"] == 0, "{totals}");
    }

    project.run("harness build --entry entry.c --out alone --engine libfuzzer", 0);
    let mut alone = std::process::Command::new(project.path("alone"));
    alone
        .arg("-runs=50")
        .env("CRUCIBLE_FORMAT", "flatbuffers")
        .env("CRUCIBLE_SCHEMA", "absent.fbs");
    let output = alone.current_dir(project.path("")).output().unwrap();
    assert!(
        !output.status.success()
            && crate::common::text(&output.stderr).contains("crucible: absent.fbs")
    );
}
