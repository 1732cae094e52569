use super::{floats, python, with_header};
use crate::common::Project;
use crucible_evidence::{Sha256, values::Verdict};
use crucible_values::{Names, Request};
use serde_json::json;
use std::sync::LazyLock;

/// What `samples.py` writes.
pub fn samples() -> Project {
    static FILES: LazyLock<Vec<(String, Vec<u8>)>> = LazyLock::new(|| {
        let project = Project::new();
        std::fs::create_dir(project.path("unsupported")).unwrap();
        project.expect(&mut python(&project, "samples.py"), 0);
        let files = project.files("").into_iter();
        let names =
            files.map(|it| it.strip_prefix(project.path("")).unwrap().display().to_string());
        names.map(|name| (name.clone(), project.read(&name))).collect()
    });
    let project = Project::new();
    FILES.iter().for_each(|(name, bytes)| project.write(name, bytes));
    project
}

#[track_caller]
fn is_unknown_against_itself(project: &Project, name: &str, cause: &str) {
    let diff = project.json(&format!("value-diff {name} {name}"), 2);
    assert_eq!((&diff["verdict"], &diff["mismatches"]), (&json!("UNKNOWN"), &json!(null)));
    assert!(diff["reason"].as_str().unwrap().contains(cause), "{cause:?} is not in {diff}");
}

#[test]
fn a_malformed_header_is_unknown_and_an_old_one_is_read() {
    let project = Project::new();
    let header = "{'descr': '<f4', 'fortran_order': False, 'shape': (2,), }\n";
    project.write("new.npy", with_header(header, &[0; 8]));
    project.write("old.npy", with_header(&header.replace("(2,), }", "(2L,)}   "), &[0; 8]));
    project.run("value-diff new.npy old.npy", 0);
    for (from, to, cause) in [
        ("(2,)", "(3,)", "cut short"),
        ("(2,)", "(1,)", "trailing bytes"),
        ("(2,)", "(02,)", "starts with a zero"),
        ("(2,)", "(-2,)", "no dictionary"),
        ("(2,)", "(2)", "no tuple"),
        ("(2,)", "(4294967296, 4294967296)", "overflows"),
        ("}", "'shape': (2,)}", "keys"),
        ("False", "0", "neither True nor False"),
        ("\n", " ", "line feed"),
        ("<f4", "=f4", "'=f4'"),
        ("<f4", "|f4", "'|f4'"),
    ] {
        project.write("bad.npy", with_header(&header.replace(from, to), &[0; 8]));
        is_unknown_against_itself(&project, "bad.npy", cause);
    }
    project.write("bad.npy", with_header(&header.replace("<f4", "|b1"), &[1, 2]));
    is_unknown_against_itself(&project, "bad.npy", "neither 0 nor 1");
    project.write("bad.npy", b"\x93NUMPY\x04\0\0\0\0\0");
    is_unknown_against_itself(&project, "bad.npy", "version 4.0");
    project.write("bad.npy", b"\x93NUMPY\x02\0\xff\xff\xff\xff");
    is_unknown_against_itself(&project, "bad.npy", "its header passes");
}

#[test]
fn what_cannot_be_compared_is_unknown() {
    let project = samples();
    let unsupported = project.files("unsupported");
    assert_eq!(unsupported.len(), 8);
    for file in unsupported {
        let name = format!("unsupported/{}", file.file_name().unwrap().display());
        is_unknown_against_itself(&project, &name, "not one that Crucible compares");
    }
    let entry = r#""a":{"dtype":"U8","shape":[0],"data_offsets":[0,0]}"#;
    let header = format!("{{{entry},{entry}}}");
    project.write("twice", [&(header.len() as u64).to_le_bytes(), header.as_bytes()].concat());
    for (name, cause) in [
        ("complex.safetensors", "C64"),
        ("twice", "comes twice"),
        ("twice.npz", "comes twice"),
        ("empty.npz", "no tensor"),
        ("unsupported", "not a regular file"),
        ("gone.npy", "No such file"),
    ] {
        is_unknown_against_itself(&project, name, cause);
    }
    project.run("value-diff zeros.npz zeros.npz", 0);
    let packed = project.run("value-diff zeros.npz zeros.npz --max-bytes 100kB", 2);
    assert!(packed.contains("over the limit of 100000"), "{packed}");
}

#[test]
fn no_damage_goes_unnoticed() {
    let project = samples();
    let damaged = project.path("damaged");
    for name in ["plain.npy", "stored.npz", "deflated.npz", "streamed.npz", "same.safetensors"] {
        let whole = project.read(name);
        let diff = |bytes: &[u8]| {
            std::fs::write(&damaged, bytes).unwrap();
            crucible_values::diff(&Request {
                paths: [&project.path(name), &damaged],
                bound: None,
                policy: Default::default(),
                names: &Names::new(),
                max_bytes: [1 << 20; 2],
                draws: true,
            })
        };
        assert_eq!(diff(&whole).verdict, Verdict::Match, "{name}");
        assert_eq!(diff(&[&whole[..], &[0]].concat()).verdict, Verdict::Unknown, "{name}");
        for at in 0..whole.len() {
            assert_eq!(diff(&whole[..at]).verdict, Verdict::Unknown, "{name} cut at {at}");
            let mut changed = whole.clone();
            changed[at] ^= 0x41;
            let diff = diff(&changed);
            // An archive has bytes that mean nothing, such as times, and a checksum of the rest.
            let ruled_out = if name.ends_with("npz") { Verdict::Diverged } else { Verdict::Match };
            assert_ne!(diff.verdict, ruled_out, "{name} changed at {at}");
            assert!(diff.candidate.sha256.is_none_or(|it| it == Sha256::of(&changed)));
        }
    }
}

#[test]
fn a_tolerance_that_is_no_size_is_refused() {
    let project = samples();
    for flag in ["--atol -1", "--rtol=-1e-9", "--atol nan", "--rtol NaN", "--atol inf"] {
        project.refuses(&format!("value-diff plain.npy plain.npy {flag}"), "not negative");
    }
}

#[test]
fn tensors_are_paired_by_name_across_containers() {
    let project = samples();
    project.run("value-diff stored.npz deflated.npz", 0);
    project.run("value-diff streamed.npz same.safetensors", 0);
    let unmapped = project.run("value-diff stored.npz renamed.safetensors", 1);
    assert!(unmapped.contains("only the reference has it"), "{unmapped}");
    assert!(unmapped.contains("only the candidate has it") && !unmapped.contains('\x1b'));

    project.write("map.json", "\u{feff}{\"a\": \"<i>\\u001b[2J\"}\r\n");
    let line = "value-diff stored.npz renamed.safetensors --map map.json";
    assert_eq!(project.json(line, 1)["mismatches"], 6);
    project.run(&format!("{line} --atol 1"), 0);
    for (map, cause) in [(r#"{"c": "a"}"#, "the reference lacks"), (r#"{"a": "b"}"#, "two tensors")]
    {
        project.write("map.json", map);
        assert!(project.run(line, 2).contains(cause));
    }

    project.run("value-diff stored.npz renamed.safetensors --html names.html", 1);
    let page = String::from_utf8(project.read("names.html")).unwrap();
    assert!(page.contains("&lt;i&gt;") && !page.contains("<i>") && !page.contains('\x1b'));
}

#[test]
fn a_person_is_told_where_and_how_far() {
    let project = Project::new();
    project.write("a.npy", floats(&[1.0, 2.0, 4.0, 8.0, 3.0]));
    project.write("b.npy", floats(&[1.0, 2.25, 4.0, 8.5, 3.001]));
    let printed = project.run("value-diff a.npy b.npy --atol 0.01 --html page.html", 1);
    for part in [
        "DIVERGED: 2 of 5 elements differ",
        "at [1]: 2.0 became 2.25",
        "at [3]: 8.0 became 8.5",
        "0.5 absolute, 0.125 relative, 1,048,576 ULP",
        "--atol 0.5 or --rtol 0.121",
    ] {
        assert!(printed.contains(part), "{part:?} is not in {printed}");
    }
    project.run("value-diff a.npy b.npy --atol 0.01 --rtol 0.121", 0);
    let page = String::from_utf8(project.read("page.html")).unwrap();
    assert!(page.contains("1e-1 to 1e0") && page.contains("1e-4 to 1e-3"), "{page}");
    assert_eq!((page.matches("<rect").count(), page.matches(": 1 differ").count()), (3, 2));
    project.refuses("value-diff a.npy b.npy --html ./b.npy", "would be overwritten");
}

#[test]
fn memory_does_not_grow_with_the_files() {
    let project = Project::new();
    let header = with_header("{'descr':'<f8','fortran_order':False,'shape':(16777216,)}\n", &[]);
    project.write("large.npy", &header);
    let file = std::fs::File::options().write(true).open(project.path("large.npy")).unwrap();
    file.set_len(header.len() as u64 + (128 << 20)).unwrap();
    assert!(project.peak_memory("value-diff large.npy large.npy", 0) < 64);
}
