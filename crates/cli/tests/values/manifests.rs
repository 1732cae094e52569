use super::{diff::samples, floats, python, repository};
use crate::common::{Project, column, text};
use crucible_evidence::Sha256;
use serde_json::{Value, json};

fn with_matrix() -> Project {
    let project = Project::new();
    for (name, value) in [("one.npy", 1.0), ("sub/TWO.NPY", 1.5), ("three.npy", 1.05)] {
        project.write(&format!("job/left/{name}"), floats(&[1.0]));
        project.write(&format!("job/right/{name}"), floats(&[value]));
    }
    project.run("value-manifest matrix job/left job/right --atol 0.1 --out job/new/m.json", 0);
    project
}

/// The outputs are those of the reference, the direct load and the reload.
fn with_roundtrip(outputs: [f32; 3], flags: &str) -> Project {
    let project = Project::new();
    for name in ["model", "input", "converted", "weights"] {
        project.write(&format!("job/{name}"), name);
    }
    for (name, value) in ["a", "b", "c"].iter().zip(outputs) {
        project.write(&format!("job/{name}.npy"), floats(&[value]));
    }
    let line = "value-manifest roundtrip --source job/model --inputs job/input --converted \
                job/converted job/weights --reference job/a.npy --direct job/b.npy --reloaded \
                job/c.npy --tools c1 r1 t1 t2 --out job/m.json";
    project.run(&format!("{line} {flags}"), 0);
    project
}

#[test]
fn a_matrix_counts_every_pair_wherever_its_folder_moves() {
    let project = with_matrix();
    std::fs::rename(project.path("job"), project.path("moved")).unwrap();
    let matrix = project.json("value-matrix moved/new/m.json", 1);
    assert_eq!(column(&matrix["pairs"], "/verdict"), ["MATCH", "DIVERGED", "MATCH"]);

    project.edit_record("moved/new/m.json", |it| it["pairs"][1]["policy"]["rtol"] = json!(0.5));
    project.run("value-matrix moved/new/m.json", 0);
    project.edit_record("moved/new/m.json", |it| it["pairs"][1]["policy"] = json!({}));

    // The new file would match, but it is not the one that was bound.
    project.write("moved/right/three.npy", floats(&[1.0]));
    let matrix = project.json("value-matrix moved/new/m.json", 2);
    assert_eq!(matrix["counts"], json!({ "matched": 1, "diverged": 1, "unknown": 1 }));
    std::fs::remove_file(project.path("moved/left/one.npy")).unwrap();
    assert!(project.run("value-matrix moved/new/m.json", 2).contains("0 matched, 1 diverged, 2"));
    project.refuses("value-manifest matrix moved/left moved/right --out x", "right has one.npy");
}

#[test]
fn a_matrix_is_capped_before_any_pair_is_read() {
    let project = with_matrix();
    let manifest = project.record("job/new/m.json");
    let run_with = |pointer: &str, value: Value| {
        let mut edited = manifest.clone();
        *edited.pointer_mut(pointer).unwrap() = value;
        project.write("job/new/m.json", edited.to_string());
        project.json("value-matrix job/new/m.json", 2)
    };
    for (pointer, value, cause) in [
        ("/max_total_bytes", json!(100), "the size of all files"),
        ("/max_total_bytes", json!(u64::MAX), "max_total_bytes is"),
        ("/pairs/2/limits/max_bytes", json!(1u64 << 41), "max_bytes is"),
        ("/pairs/2/policy/atol", json!(-1), "not negative"),
        ("/pairs/2/policy", json!({ "tolerance": 1 }), "unknown field"),
        ("/pairs", json!([]), "no pair"),
        ("/schema_version", json!(2), "upgrade Crucible"),
    ] {
        let matrix = run_with(pointer, value);
        assert!(matrix["reason"].as_str().unwrap().contains(cause), "{matrix}");
        assert_eq!((&matrix["verdict"], &matrix["pairs"]), (&json!("UNKNOWN"), &json!([])));
    }
    let matrix = run_with("/pairs/2/limits/max_bytes", json!(10));
    assert_eq!(column(&matrix["pairs"], "/verdict"), ["MATCH", "DIVERGED", "UNKNOWN"]);

    let project = samples();
    project.run("value-manifest matrix zeros.npz zeros.npz --out m.json", 0);
    project.run("value-matrix m.json", 0);
    project.edit_record("m.json", |it| it["max_total_bytes"] = json!(100_000));
    assert!(project.run("value-matrix m.json", 2).contains("over the limit of 50000"));
}

#[test]
fn a_roundtrip_names_the_step_that_disagrees() {
    for (outputs, attribution) in [
        ([1.0, 1.0, 1.0], "none"),
        ([1.0, 1.0, 2.0], "conversion_only"),
        ([1.0, 1.0, f32::NAN], "conversion_only"),
        ([1.0, 2.0, 2.0], "runtime_only"),
        ([1.0, f32::NAN, f32::NAN], "runtime_only"),
        ([1.0, 2.0, 1.0], "direct_load_only"),
        ([1.0, 2.0, 3.0], "runtime_and_conversion"),
        ([1.0, 1.08, 1.16], "inconclusive"),
        ([f32::NAN; 3], "inconclusive"),
    ] {
        let project = with_roundtrip(outputs, "--atol 0.1");
        let result = project.json("value-roundtrip job/m.json", (attribution != "none").into());
        assert_eq!(result["attribution"], attribution, "{outputs:?}");
        assert_eq!(result["tools"][0]["supervised"], false);
    }
}

#[test]
fn one_changed_byte_in_any_bound_file_stops_a_roundtrip() {
    let project = with_roundtrip([1.0; 3], "");
    let mut bound = project.files("job");
    bound.retain(|file| !file.ends_with("m.json"));
    assert_eq!(bound.len(), 15);
    for file in bound {
        let bytes = std::fs::read(&file).unwrap();
        let mut changed = bytes.clone();
        *changed.last_mut().unwrap() = b' ';
        std::fs::write(&file, changed).unwrap();
        let result = project.json("value-roundtrip job/m.json", 2);
        assert_eq!(result["comparisons"], json!([]));
        let named = format!("{}: its SHA-256", file.file_name().unwrap().display());
        assert!(result["reason"].as_str().unwrap().contains(&named), "{result}");
        std::fs::write(&file, bytes).unwrap();
    }
    project.run("value-roundtrip job/m.json", 0);
}

#[test]
fn a_receipt_must_be_about_the_bound_files() {
    let other = json!(Sha256::of("other"));
    let failed = json!({ "command": [], "exit_code": 1, "seconds": 1, "isolation": "none" });
    for (field, value, cause) in [
        ("role", json!("direct"), "another role"),
        ("identity", other.clone(), "another tool"),
        ("model", json!([Sha256::of("model")]), "another model"),
        ("inputs", json!([]), "other inputs"),
        ("outputs", json!([other]), "other outputs"),
        ("invocation", failed, "a failure"),
    ] {
        let (project, receipt) =
            (with_roundtrip([1.0; 3], ""), "job/m.receipts/reloaded.receipt.json");
        project.edit_record(receipt, |it| it[field] = value);
        let sha256 = json!(Sha256::of(project.read(receipt)));
        project.edit_record("job/m.json", |it| it["reloaded"]["receipt"]["sha256"] = sha256);
        assert!(project.run("value-roundtrip job/m.json", 2).contains(cause), "{cause}");
    }
}

#[test]
fn what_is_written_fits_the_published_schemas() {
    let project = with_roundtrip([1.0; 3], "");
    project.run("value-manifest matrix job/a.npy job/b.npy --out matrix.json", 0);
    project.write("negative.json", project.read("matrix.json"));
    project.edit_record("negative.json", |it| it["pairs"][0]["policy"]["atol"] = json!(-1));
    let mut check = python(&project, "schemas.py");
    for (schema, file) in [
        ("matrix", "matrix.json"),
        ("roundtrip", "job/m.json"),
        ("identity", "job/m.receipts/direct.identity.json"),
        ("receipt", "job/m.receipts/direct.receipt.json"),
        ("matrix", "negative.json"),
    ] {
        check.arg(repository().join(format!("schemas/value-{schema}.schema.json"))).arg(file);
    }
    assert_eq!(text(&project.expect(&mut check, 0).stdout), "True\nTrue\nTrue\nTrue\nFalse\n");
}
