//! `ci` over a team's runs, with each exit code, and what it keeps to itself.

use crate::common::{Project, column, control_source, text};
use serde_json::{Value, json};

const READ: &str = "    sink = table[blocks - 1];";
/// What the public may not learn of the planted faults.
const SECRETS: [&str; 9] = [
    "read_last_block",
    "LLVMFuzzer",
    "reader.c",
    "table[",
    "overflow",
    "Sanitizer",
    "s1-",
    "e1-",
    "GGUF",
];

/// Builds `controls/fixable` in a checkout of its own, with `line` in place of the faulty one.
fn checkout(project: &Project, name: &str, flags: &str, line: &str) {
    let source = std::fs::read_to_string(control_source("fixable/fixable.c")).unwrap();
    assert!(source.contains(READ));
    project.write(&format!("{name}-src/reader.c"), source.replace(READ, line));
    project.run(&format!("harness build --entry {name}-src/reader.c --out {name} -- {flags}"), 0);
}

fn secrets_in(project: &Project, printed: &str) -> Vec<&'static str> {
    let files = project.files("crucible-ci").into_iter();
    let published: String = files.map(|file| text(&std::fs::read(file).unwrap())).collect();
    SECRETS.into_iter().filter(|it| printed.contains(it) || published.contains(it)).collect()
}

fn command(project: &Project, rest: &str) -> std::process::Command {
    let time = if rest.contains("--time") { "" } else { "--time 0" };
    let mut command = project.command(&format!("ci {rest} {time} --format gguf --jobs 1"));
    command.env_remove("CRUCIBLE_CI_KEY");
    command
}

/// Every run is checked for what it gives away, and for files that agree with its exit code.
#[track_caller]
fn ci(project: &Project, rest: &str, code: i32) -> Value {
    let output = project.expect(command(project, rest).args(["--state", "state", "--json"]), code);
    assert_eq!(secrets_in(project, &(text(&output.stdout) + &text(&output.stderr))), [""; 0]);
    assert_eq!(project.files("crucible-ci").len(), 3);
    let word = ["Passed: ", "Failed: ", "Cannot tell: "][code as usize];
    assert!(text(&project.read("crucible-ci/summary.md")).contains(word));
    let junit = text(&project.read("crucible-ci/junit.xml"));
    assert_eq!(junit.contains("<error "), code == 2, "{junit}");
    assert!(code == 2 || junit.contains("<failure ") == (code == 1), "{junit}");
    let sarif = project.record("crucible-ci/crucible.sarif");
    assert_eq!(sarif["runs"][0]["invocations"][0]["executionSuccessful"], code != 2);
    serde_json::from_slice(&output.stdout).unwrap()
}

fn standings(check: &Value) -> Vec<String> {
    column(&check["findings"], "/standing")
}

fn first_id(check: &Value) -> String {
    column(&check["findings"], "/id").remove(0)
}

/// With the builds `faulty` and `mended`, and the fault triaged in `triaged`.
fn with_known_fault() -> (Project, String) {
    let project = Project::new();
    checkout(&project, "faulty", "-DFIX=NONE", READ);
    checkout(&project, "mended", "-DFIX=WHOLE", READ);
    project.model_with_blocks("crashes/zero", 0);
    let found = project.json("triage crashes --harness faulty --out triaged --minimize-time 0", 0);
    let stable = column(&found["findings"], "/stable").remove(0);
    (project, stable)
}

#[test]
fn a_finding_fails_until_it_is_fixed_or_accepted_and_again_when_it_returns() {
    let project = Project::new();
    checkout(&project, "faulty", "-DFIX=NONE", READ);
    checkout(&project, "mended", "-DFIX=WHOLE", READ);
    let clean = ci(&project, "mended --time 1s", 0);
    assert!(clean["executions"].as_u64() > Some(0) && clean["findings"] == json!([]));

    project.model_with_blocks("state/campaign/corpus/zero", 0);
    let found = ci(&project, "faulty --time 1s", 1);
    let id = first_id(&found);
    assert_eq!(standings(&found), ["new"]);
    assert_eq!(ci(&project, "faulty", 1)["findings"], found["findings"]);
    let private = text(&project.read("state/summary.md"));
    assert!(private.lines().any(|line| line.contains(&id) && line.contains("read_last_block")));

    assert_eq!(standings(&ci(&project, "faulty --base mended", 1)), ["new"]);
    project.write("crucible.toml", format!("[ci]\naccept = ['{id}']"));
    assert_eq!(standings(&ci(&project, "faulty", 0)), ["known"]);
    assert_eq!(standings(&ci(&project, "mended --time 1s", 0)), ["fixed"]);
    assert!(project.files("state/campaign/crashes").is_empty());

    let back = ci(&project, "faulty", 1);
    assert_eq!(standings(&back), ["returned"]);
    assert_eq!(ci(&project, "faulty", 1)["findings"], back["findings"]);
    let accepted = ci(&project, &format!("faulty --accept {}", first_id(&back)), 0);
    assert_eq!(standings(&accepted), ["known"]);
}

#[test]
fn a_second_fault_in_a_function_is_told_from_the_known_one() {
    let (project, stable) = with_known_fault();
    checkout(&project, "shifted", "-DFIX=NONE", "\n\n\tsink = table[ blocks-1 ];\r");
    checkout(
        &project,
        "second",
        "-DFIX=NONE",
        &format!("if (blocks == 7) table[blocks + 9] = 1;\n{READ}"),
    );
    assert_eq!(standings(&ci(&project, "shifted --known triaged", 0)), ["known"]);
    project.run(&format!("decide state {stable} --by operator --dismiss"), 0);

    project.model_with_blocks("state/campaign/corpus/seven", 7);
    let both = ci(&project, "second --time 1s --base faulty", 1);
    assert_eq!((standings(&both), &both["counts"]["dismissed"]), (vec!["new".into()], &json!(1)));
    let findings = &project.record("state/findings.json")["findings"];
    assert_eq!(
        (column(findings, "/stable"), &findings[0]["status"]),
        (vec![stable], &json!("open"))
    );

    checkout(
        &project,
        "base",
        "-DFIX=NONE",
        &format!("\nif (blocks == 7) table[blocks + 9] = 1;\n{READ}"),
    );
    assert_eq!(standings(&ci(&project, "second --base base", 0)), ["in_base"]);
    assert_eq!(standings(&ci(&project, "second", 1)), ["new"]);
}

#[test]
fn what_cannot_be_judged_never_passes() {
    let (project, _) = with_known_fault();
    let id = first_id(&ci(&project, "faulty --known triaged", 0));
    let ledger = project.read("state/ci.json");

    checkout(&project, "broken", "-DFIX=WHOLE", "sink = table[TABLE];");
    let error = ci(&project, "broken --time 1s", 2)["error"].to_string();
    assert!(error.contains("failed its controls") && error.contains("error.log"), "{error}");
    assert!(text(&project.read("state/error.log")).contains("no result from it could be trusted"));
    assert_eq!(project.read("state/ci.json"), ledger);

    // No control applies to a binary that Crucible did not build.
    project.build_foreign("fixable/fixable.c", "blind", "-DFIX=NONE -fno-sanitize=address");
    assert_eq!(standings(&ci(&project, "blind", 2)), ["not_replayed"]);
    checkout(&project, "exits", "-DFIX=NONE", "if (!blocks) exit(9);");
    assert_eq!(standings(&ci(&project, "exits", 2)), ["not_replayed"]);
    checkout(&project, "other", "-DFIX=OTHER_FAULT", READ);
    assert_eq!(standings(&ci(&project, &format!("other --forget {id}"), 1)), ["new", "masked"]);

    project.files("state/reproducers").iter().for_each(|file| std::fs::write(file, "").unwrap());
    let lost = ci(&project, "mended", 2);
    assert_eq!(standings(&lost), ["not_replayed"; 2]);
    let forget = column(&lost["findings"], "/id").join(" --forget ");
    assert_eq!(ci(&project, &format!("mended --forget {forget}"), 0)["findings"], json!([]));

    project.edit_record("state/ci.json", |ledger| ledger["entries"] = json!("read_last_block"));
    assert!(ci(&project, "mended", 2)["error"].to_string().contains("damaged"));
}

#[test]
fn a_crash_that_cannot_be_judged_is_named_and_kept() {
    let project = Project::new();
    checkout(&project, "exits", "-DFIX=NONE", "if (!blocks) exit(9);");
    ci(&project, "exits", 2);
    project.model_with_blocks("state/campaign/corpus/zero", 0);
    ci(&project, "exits --time 1s", 0);
    assert!(text(&project.read("crucible-ci/summary.md")).contains("could not be judged"));
    assert!(!project.files("state/unjudged").is_empty());
}

#[test]
fn details_are_published_only_on_request_and_ids_need_a_secret() {
    let (project, stable) = with_known_fault();
    let mut detailed = command(&project, "faulty --known triaged --details");
    let printed = text(&project.expect(&mut detailed, 0).stdout);
    assert!(printed.contains("read_last_block"), "{printed}");
    assert_eq!(secrets_in(&project, ""), SECRETS);
    let sarif = project.record("crucible-ci/crucible.sarif");
    assert_eq!(sarif["runs"][0]["results"][0]["partialFingerprints"]["crucibleStable/v1"], stable);

    let id_in = |state: &str, key: &str| {
        let mut run = command(&project, &format!("faulty --known triaged --state {state}"));
        let printed = text(&project.expect(run.env("CRUCIBLE_CI_KEY", key), 0).stdout);
        assert_eq!(secrets_in(&project, &printed), [""; 0]);
        printed.split(':').next().unwrap().to_owned()
    };
    let key = "k".repeat(32);
    assert_ne!(id_in("one", ""), id_in("two", ""));
    assert_eq!(id_in("one", &key), id_in("two", &key));
    project.expect(command(&project, "faulty").env("CRUCIBLE_CI_KEY", "short"), 2);

    project.run(&format!("decide triaged {stable} --by operator --dismiss"), 0);
    let hidden = ci(&project, "faulty --known triaged", 0);
    assert_eq!((&hidden["findings"], &hidden["counts"]["dismissed"]), (&json!([]), &json!(1)));

    project.refuses("ci faulty --state crucible-ci/state", "neither may lie in the other");
    project.refuses("ci faulty --state triaged", "a folder of its own");
    project.refuses("ci faulty --known crashes", "holds no findings.json");
    project.refuses(&format!("ci faulty --accept {stable}"), "an id that `ci` printed");
}

#[test]
fn junit_is_xml_whatever_an_error_says() {
    let project = Project::new();
    project.refuses("ci <a&\"b'\u{1}\u{ffff}>", "neither a file nor a harness");
    let read = "import xml.etree.ElementTree as t; \
                print(t.parse('crucible-ci/junit.xml').find('.//error').get('message'))";
    let mut python = std::process::Command::new("python3");
    let message = project.expect(python.current_dir(project.path("")).args(["-c", read]), 0).stdout;
    assert!(text(&message).contains("<a&"));
}
