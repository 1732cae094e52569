//! Kills at random moments, and folders that cannot be used.

use crate::common::{CRUCIBLE, Project, column, text};
use crucible_evidence::{Admission, Sha256};
use std::{collections::BTreeSet, fs, process::Command, time::Duration};

/// Each command, its folder, and the longest wait before the kill.
const COMMANDS: [(&str, &str, u64); 3] = [
    ("fuzz faults --timeout 100ms --time 500ms --jobs 1 --out", "fuzzed", 2500),
    ("triage crashes --harness faults --timeout 100ms --jobs 1 --out", "triaged", 1200),
    (
        "experiment run reader --arms crucible --time 1s --jobs 1 --trials 100 --out",
        "compared",
        4000,
    ),
];

/// Checks that every file is whole, and gives all that must never vanish again.
fn banked(project: &Project, folder: &str) -> BTreeSet<String> {
    let mut banked = BTreeSet::new();
    for file in project.files(folder) {
        let (name, bytes) = (file.file_name().unwrap().to_str().unwrap(), fs::read(&file).unwrap());
        if let Ok(hash) = name.parse::<Sha256>() {
            assert_eq!(Sha256::of(&bytes), hash, "{}", file.display());
            if file.starts_with(project.path(folder).join("crashes")) {
                assert!(Admission::load_any(&project.path(folder), hash).unwrap().is_some());
                banked.insert(name.into());
            }
        } else if name.ends_with(".json") {
            let record: serde_json::Value = serde_json::from_slice(&bytes).unwrap();
            match name {
                "trial.json" => _ = banked.insert(record["seal"].to_string()),
                // A busy machine can make a timeout that the next replay does not show.
                "findings.json" => banked.extend(
                    (column(&record["findings"], "/stable").into_iter())
                        .zip(column(&record["findings"], "/class"))
                        .filter_map(|(stable, class)| (class != "timeout").then_some(stable)),
                ),
                _ => {}
            }
        }
    }
    banked
}

fn kill(times: usize) {
    let (project, mut rng) = (Project::with_reader(), fastrand::Rng::with_seed(1));
    project.build("faults/faults.cpp", "faults", "");
    let mut kept: [BTreeSet<String>; 3] = Default::default();
    let (mut kills, mut runs) = (0, 0);
    while kills < times {
        let (line, folder, longest) = COMMANDS[kills % 3];
        project.write(&format!("crashes/{runs}"), [b"abcdefghinopqrstu"[runs % 17], b'!']);
        let mut child = project.spawn(&format!("{line} {folder}"));
        std::thread::sleep(Duration::from_millis(rng.u64(..longest)));
        child.kill().unwrap();
        let code = child.wait().unwrap().code();
        std::assert_matches!(code, None | Some(0), "{line} could not open its folder again");
        let now = banked(&project, folder);
        assert!(now.is_superset(&kept[kills % 3]), "{line} lost something");
        kept[kills % 3] = now;
        (kills, runs) = (kills + usize::from(code.is_none()), runs + 1);
    }
    for ((line, folder, _), kept) in COMMANDS.into_iter().zip(kept) {
        project.succeeds(&format!("{} {folder}", line.replace("--trials 100", "--trials 1")));
        let now = banked(&project, folder);
        println!("{folder}: {} banked before the last kill", kept.len());
        assert!(!now.is_empty() && now.is_superset(&kept));
    }
    project.run("gates triaged", 3);
    println!("{kills} kills in {runs} runs");
}

#[test]
fn a_few_kills_lose_nothing() {
    kill(6);
}

#[test]
#[ignore = "takes minutes; `make test-heavy` runs it"]
fn two_hundred_kills_lose_nothing() {
    kill(200);
}

#[test]
fn a_read_only_folder_and_a_damaged_record_are_named_and_left_as_they_are() {
    let project = Project::new();
    project.build("crashy/crashy.c", "crashy", "");
    let line = "fuzz crashy --time 200ms --jobs 1 --out out";
    project.succeeds(line);
    let script = format!("mount --bind out out && mount -o remount,bind,ro out && \"$0\" {line}");
    let mut read_only = Command::new("unshare");
    read_only.current_dir(project.path("")).args(["-Urm", "sh", "-c", &script, CRUCIBLE]);
    assert!(
        text(&project.expect(&mut read_only, 2).stderr).contains("cannot write out: Read-only")
    );

    // With an hour to fuzz, only a refusal before the campaign lets the test go on.
    let line = line.replace("200ms", "1h");
    for name in ["campaign", "crash-keys", "strategies", "findings", "manifest", "decisions"] {
        let name = format!("out/{name}.json");
        let whole = fs::read(project.path(&name));
        for (damage, cause) in
            [("{\"schema", "is damaged"), ("{\"schema_version\": 99}", "has schema version 99")]
        {
            project.write(&name, damage);
            project.refuses(&line, &format!("{name} {cause}"));
            assert_eq!(project.read(&name), damage.as_bytes());
        }
        match whole {
            // As an editor on Windows saves it.
            Ok(whole) => {
                project.write(&name, format!("\u{feff}{}", text(&whole).replace('\n', "\r\n")))
            }
            Err(_) => fs::remove_file(project.path(&name)).unwrap(),
        }
    }
    project.run("regress out", 3);
    project.succeeds(&line.replace("1h", "200ms"));
}
