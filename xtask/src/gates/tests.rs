//! Each gate with what it guards broken. `crucible gates` has more cases for those on evidence.

use super::*;
use crate::{fixtures, root};
use crucible_harness::build::{Driver, program};
use crucible_triage::Verdict::{CannotTell, Fails, Holds};
use std::collections::BTreeMap;

fn verdict(work: impl FnOnce(&mut Tally) -> Result<()>) -> Verdict {
    Gate::run(0, "", work).verdict
}

/// A copy of these parts of the project, after a script has run in it.
fn copy(parts: &str, script: &str) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    let script = format!("(cd \"$0\" && tar c {parts}) | tar x; {script}");
    let mut shell = Command::new("sh");
    assert!(
        shell.args(["-ec", &script]).arg(root()).current_dir(&folder).status().unwrap().success()
    );
    folder
}

#[test]
fn the_gates_on_records_and_pages_fail_or_say_that_they_could_not_run() {
    let parts = "findings docs/topology.md docs/metrics.md crates/*/Cargo.toml";
    let (whole, empty) = (copy(parts, ""), tempfile::tempdir().unwrap());
    for (number, damage) in [
        (2, "echo { >findings/decisions.json"),
        (3, "for file in findings/reproducers/*; do echo >>$file; done"),
        (4, "rm -r findings/evidence"),
        (5, "sed -i s/heap_read/elsewhere/ findings/manifest.json"),
        (6, "sed -i /llama.model/d docs/topology.md"),
        (6, "sed -i /crucible-formats/d crates/plugin/Cargo.toml"),
        (7, "sed -i 's/[0-9]/&0/' docs/metrics.md"),
        (7, "sed -i s/none/ADV-1/ findings/catalogue.md"),
        (8, "sed -i /double-free/d findings/catalogue.svg; echo >>findings/catalogue.svg"),
    ] {
        let verdicts =
            [&whole, &copy(parts, damage), &empty].map(|it| gate(number, it.path()).verdict);
        assert_eq!(verdicts, [Holds, Fails, CannotTell], "{number}: {damage}");
    }
    let gates = [gate(2, whole.path()), gate(10, empty.path())];
    assert_eq!(gates::verdict(&gates).exit_code(), 2);
}

#[test]
fn a_harness_without_the_mutator_fails_gate_1() {
    let folder = tempfile::tempdir().unwrap();
    let plain = fixtures::control("crashy/crashy.c", false, Driver::PlainLibFuzzer, folder.path());
    assert_eq!(verdict(|tally| mutator_is_called(&plain?.binary, tally)), Fails);
    assert_eq!(
        verdict(|tally| mutator_is_called(&folder.path().join("absent"), tally)),
        CannotTell
    );
}

#[test]
fn an_untrue_manual_fails_gate_9() {
    let program = manual::Usage::of_crucible().unwrap();
    for (text, wanted) in [
        ("`crucible rpc run --out x`, `--max-len`, [it](docs/ci.md), [it](#limits)", Holds),
        ("`crucible fuzzy`", Fails),
        ("`rpc walk`", Fails),
        ("`crucible --json fuzzy`", Fails),
        ("`--max-size`", Fails),
        ("```sh\ncd x && crucible fuzz a \\\n --shards 2\n```", Fails),
        ("[it](docs/absent.md)", Fails),
        ("[it](#absent)", Fails),
    ] {
        let page = manual::Page::read(text, root().join("README.md"));
        let check = |tally: &mut Tally| {
            manual::check(&[page], &program, tally);
            Ok(())
        };
        assert_eq!(verdict(check), wanted, "{text}");
    }
    for (example, wanted) in [("crucible harness list", Holds), ("crucible inspect absent", Fails)]
    {
        let run = |tally: &mut Tally| {
            let mut command = Command::new(crucible()?);
            examples::try_one(
                example,
                command.args(&examples::brief(example, &program)?[1..]),
                tally,
            );
            Ok(())
        };
        assert_eq!(verdict(run), wanted);
    }

    let one_command = manual::Usage {
        commands: [("fuzz".into(), manual::Usage::default())].into(),
        ..Default::default()
    };
    let (row, tests) =
        ("| It | `fuzz` | tested | `quick` | Some |", BTreeMap::from([("quick".into(), "tested")]));
    for (from, to, wanted) in [
        ("It", "That", Holds),
        ("fuzz", "ci", Fails),
        ("tested", "verified", Fails),
        ("quick", "absent", Fails),
        ("Some", "", Fails),
        ("Some |", "Some |\n| Short |", Fails),
    ] {
        let check = |tally: &mut Tally| {
            capabilities::check_page(&row.replace(from, to), &tests, &one_command, tally);
            Ok(())
        };
        assert_eq!(verdict(check), wanted, "{to}");
    }
}

#[test]
fn bad_formatting_and_a_failing_test_fail_gate_10() {
    let script = r#"mkdir src; echo '#[test] fn fails() { panic!("planted") }' >src/lib.rs
        printf '[package]\nname = "broken"\nedition = "2024"\n' >Cargo.toml; cargo -q generate-lockfile
        sed -i '2a unset CARGO_TARGET_DIR; exec >>"$0.log" 2>&1' scripts/lint scripts/test"#;
    let broken = copy("scripts/lint scripts/test", script);
    let gate = gate(10, broken.path());
    assert_eq!((gate.verdict, gate.problems.len()), (Fails, 2));
    let log =
        |script| store::read_text(&broken.path().join(format!("scripts/{script}.log"))).unwrap();
    assert!(log("lint").contains("Diff in") && log("test").contains("planted"));
}

#[test]
fn a_server_that_corrupts_data_fails_gate_11() {
    let folder = tempfile::tempdir().unwrap();
    let source = root().join("controls/rpc/planted_server.cpp");
    let server = folder.path().join("corrupts-data");
    std::fs::copy(program("rpc/commands", &source, None, &fixtures::quiet).unwrap(), &server)
        .unwrap();
    let with =
        |server: &Path| verdict(|it| rpc_round_trip(&["--server", server.to_str().unwrap()], it));
    assert_eq!([with(&server), with(&folder.path().join("absent"))], [Fails, CannotTell]);
}
