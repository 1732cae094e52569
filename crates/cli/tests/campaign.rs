//! `fuzz` on control targets: what it finds, what it survives, and what it refuses.

use crate::common::{CRUCIBLE, Project, column, signal, text, wait_until};
use std::{fs, process::Command};

/// Resumes in short runs until `done`, so that a slow machine only takes longer.
fn fuzz_until(
    project: &Project,
    arguments: &str,
    done: impl Fn(&serde_json::Value) -> bool,
) -> serde_json::Value {
    let mut runs =
        (0..10).map(|_| project.json(&format!("fuzz {arguments} --time 3s --out out"), 0));
    runs.find(|run| done(run)).expect("ten runs were not enough")
}

#[test]
fn a_campaign_outlives_every_kind_of_fault_and_keeps_a_few_inputs_of_each() {
    let project = Project::new();
    project.build("faults/faults.cpp", "faults", "");
    let wanted = [
        "heap-buffer-overflow",
        "integer-overflow",
        "stack-overflow",
        "allocation-too-large",
        "timeout",
        "assertion",
    ];
    let has_all = |run: &serde_json::Value| {
        wanted.iter().all(|class| column(&run["findings"], "/class").contains(&class.to_string()))
    };
    let run = fuzz_until(&project, "faults --timeout 300ms --jobs 2", has_all);
    assert!(!column(&run["campaign"]["controls"], "/result").contains(&"failed".into()));

    let keys = project.record("out/crash-keys.json");
    let keys: Vec<_> = keys["keys"].as_object().unwrap().values().collect();
    assert!(keys.len() < 40 && keys.iter().all(|key| key["inputs"].as_array().unwrap().len() <= 3));
    assert!(keys.iter().any(|key| key["count"].as_u64() > Some(3)));

    let variant = &run["findings"][0]["variants"][0];
    let command =
        variant["reproduce_command"].as_str().unwrap().replacen("crucible", "\"$0\" --json", 1);
    let replayed = project.expect(Command::new("sh").args(["-c", &command, CRUCIBLE]), 0);
    assert!(text(&replayed.stdout).contains(variant["exact"].as_str().unwrap()));
}

#[test]
fn a_users_own_rules_teach_repair() {
    let project = Project::new();
    project.build("demanding/demanding.c", "demanding", "");
    let run = fuzz_until(&project, "demanding --jobs 1", |run| run["findings"][0].is_object());
    assert_eq!(run["findings"][0]["site"]["function"], "fully_configured");
    assert_eq!(run["findings"][0]["tier"], "loader");
    let strategies = project.json("mutate-stats out", 0)["strategies"].clone();
    let row =
        |name: &str| strategies.as_array().unwrap().iter().find(|row| row["name"] == name).unwrap();
    assert_eq!(row("repair")["exact"], run["findings"][0]["exact"]);
    assert!(row("gguf.metadata.add_known")["new_structures"].as_u64() > Some(10));
    project.refuses("mutate-stats .", "no telemetry");

    // The same loader without its rules, in a file as Windows saves it.
    project.write(
        "own/entry.c",
        fs::read(crate::common::control_source("demanding/demanding.c")).unwrap(),
    );
    project.write("own/harness.toml", "\u{feff}format = \"gguf\"\r\n\r\n");
    project.run("harness build --entry own/entry.c --out untaught", 0);
    assert_eq!(
        project.json("fuzz untaught --time 2s --jobs 1", 0)["findings"],
        serde_json::json!([])
    );

    project.write("own/harness.toml", "[[repair]]\nmessage = 'x'\nedit = 'mend'");
    project.run("harness build --entry own/entry.c --out mistaught", 0);
    project.refuses("fuzz mistaught --time 1s --format gguf", "repair rule 1");
    project.write("own/harness.toml", "format = 'gguf'\nseeds = ['tiny-lama']");
    project.run("harness build --entry own/entry.c --out misseeded", 0);
    project.refuses("fuzz misseeded --time 1s", "names the seed \"tiny-lama\"");
    project.write("own/harness.toml", "fromat = 'gguf'");
    project.refuses("harness build --entry own/entry.c --out misspelt", "fromat");
}

#[test]
fn a_kill_or_an_interrupt_loses_nothing_and_the_same_command_resumes() {
    let project = Project::new();
    project.build("fixable/fixable.c", "target", "-- -DFIX=0");
    let line = "fuzz target --format gguf --out out";
    let mut killed = project.spawn(line);
    wait_until("a crash is banked", || {
        !project.files("out/crashes").is_empty() && project.path("out/strategies.json").exists()
    });
    project.refuses(line, "another Crucible is at work");
    killed.kill().unwrap();
    killed.wait().unwrap();
    let banked = [project.files("out/crashes"), project.files("out/corpus")].concat();
    let executions = || {
        let record = project.record("out/campaign.json");
        record["timeline"]
            .as_array()
            .unwrap()
            .last()
            .map_or(0, |totals| totals["executions"].as_u64().unwrap())
    };
    let before = executions();

    let mut resumed = project.spawn(line);
    wait_until("the campaign has resumed", || executions() > before);
    signal(&resumed, libc::SIGINT);
    assert_eq!(resumed.wait().unwrap().code(), Some(0));
    assert!(banked.iter().all(|file| file.exists()));
    assert_eq!(
        column(&project.record("out/findings.json")["findings"], "/site/function"),
        ["read_last_block"]
    );
}

#[test]
fn a_file_that_merely_lies_among_the_crashes_is_not_admitted() {
    let project = Project::new();
    project.build("fixable/fixable.c", "target", "-- -DFIX=1");
    project.write("out/crashes/stray", "anything");
    assert_eq!(
        project.json("fuzz target --format gguf --time 1s --jobs 1 --out out", 0)["counts"]["unknown"],
        1
    );
}

#[test]
fn no_process_outlives_a_killed_campaign() {
    for flag in ["", "--no-sandbox"] {
        let project = Project::new();
        project.build("unsound/unsound.c", "escapes", "-- -DFLAW=ESCAPES");
        let binary = project.path("escapes");
        let running = || {
            let programs = fs::read_dir("/proc")
                .unwrap()
                .filter_map(|entry| fs::read_link(entry.ok()?.path().join("exe")).ok());
            programs.filter(|program| *program == binary).count()
        };
        let mut campaign =
            project.spawn(&format!("fuzz escapes --format gguf --jobs 1 --out out {flag}"));
        wait_until("a child has left its session", || {
            project.path("out/strategies.json").exists() && running() >= 3
        });
        campaign.kill().unwrap();
        campaign.wait().unwrap();
        wait_until("every target is gone", || running() == 0);
    }
}

#[test]
fn each_control_can_fail() {
    let project = Project::new();
    for (flags, failures) in [
        ("-DFLAW=DIES", &["died on every input"][..]),
        ("-DFLAW=DIES_AT_START", &["exit code 9 before its first input"]),
        ("-DFLAW=REJECTS_ALL", &["a valid input is accepted"]),
        ("-DFLAW=ACCEPTS_ALL", &["a broken input is rejected"]),
        ("-DFLAW=IGNORES_INPUT", &["the two differ in coverage"]),
        ("-DFLAW=SOUND -fno-sanitize=signed-integer-overflow", &["a signed overflow"]),
        (
            "-DFLAW=SOUND -fno-sanitize=address",
            &["past the input", "use after free", "a huge allocation", "a leak"],
        ),
        ("-DFLAW=SOUND -DQUIET_ABORT", &["an abort"]),
        ("-DFLAW=SOUND -DQUIET_LIMITS", &["a hang", "memory growth"]),
    ] {
        project.build("unsound/unsound.c", "unsound", &format!("-- {flags}"));
        let message = text(
            &project.expect(&mut project.command("fuzz unsound --format gguf --time 1s"), 2).stderr,
        );
        assert!(failures.iter().all(|failure| message.contains(failure)), "{flags}: {message}");
    }
    project.build("unsound/unsound.c", "sound", "-- -DFLAW=SOUND");
    let controls =
        &project.json("fuzz sound --format gguf --time 1s --jobs 1", 0)["campaign"]["controls"];
    assert_eq!(column(controls, "/result"), ["passed"; 11]);
}

#[test]
fn seeds_are_cut_down_or_refused_and_never_truncated() {
    let project = Project::new();
    project.build("fixable/fixable.c", "target", "-- -DFIX=1");
    fs::create_dir(project.path("none")).unwrap();
    project.refuses("fuzz target --seeds none", "is empty");
    project.write("notes/readme", "hello");
    project.refuses("fuzz target --seeds notes --format gguf", "not a gguf file");
    project.refuses("fuzz target --seeds notes --max-len 4", "cannot be cut down");

    project.model_with_blocks("large/model", 1);
    project.refuses("fuzz target --seeds large --max-len 100", "at its smallest");
    let output = project.expect(
        &mut project
            .command("fuzz target --seeds large --max-len 2500 --time 1s --jobs 1 --out out"),
        0,
    );
    assert!(text(&output.stderr).contains("was cut down from"));
    assert!(project.files("out/corpus").iter().all(|file| file.metadata().unwrap().len() <= 2500));
}

#[test]
fn a_missing_compiler_or_harness_is_named() {
    let project = Project::new();
    project.refuses("fuzz llama/modle", "llama/model");
    project.write("notes", "hello");
    project.refuses("fuzz notes", "not a harness");
    for (line, code) in [("fuzz llama/model", 2), ("doctor", 1)] {
        let output =
            project.expect(project.command(line).env("PATH", project.path("nothing")), code);
        assert!(
            text(&[output.stdout, output.stderr].concat()).contains("apt-get install -y clang-19")
        );
    }
    assert_eq!(project.json("doctor", 0)["ready"], true);
}

#[test]
fn a_full_disk_ends_the_campaign_with_its_cause() {
    let project = Project::new();
    project.build("faults/faults.cpp", "faults", "");
    fs::create_dir(project.path("small")).unwrap();
    let script = "mount -t tmpfs -o size=48k tmpfs small && \"$0\" fuzz faults --time 1m --jobs 1 --out small/out; \
                  code=$?; find small -name '.unfinished*' -o -size 0 -name '*.json'; exit $code";
    let mut private_mount = Command::new("unshare");
    let output = project.expect(
        private_mount.current_dir(project.path("")).args(["-Urm", "sh", "-c", script, CRUCIBLE]),
        2,
    );
    assert!(text(&output.stderr).contains("No space left on device"), "{}", text(&output.stderr));
    assert_eq!(text(&output.stdout), "");
}

#[test]
fn a_new_harness_runs_as_it_is_and_a_stale_one_is_not_relinked() {
    let project = Project::new();
    project.run("harness new mine", 0);
    project.refuses("harness new mine", "exists already");
    project.run("harness build --entry mine/entry.cpp --out first", 0);
    assert_eq!(
        column(&project.json("fuzz first --time 1s --jobs 1", 0)["controls"], "/result"),
        ["passed"; 11]
    );
    project.write("mine/entry.cpp", text(&project.read("mine/entry.cpp")).replace("not a", "no"));
    project.refuses("fuzz first --engine libfuzzer", "build it again");
}

#[test]
fn following_a_comparison_is_no_fault_of_the_target() {
    let project = Project::new();
    project.build("crashy/unterminated.c", "target", "");
    project.succeeds("fuzz target --time 1s --jobs 1 --out out");
    assert!(project.files("out/crashes").is_empty());
    let holds_text = |file| std::fs::read(file).unwrap().starts_with(b"PLAYROOM");
    assert!(project.files("out/corpus").into_iter().any(holds_text));
}
