//! `crucible.toml`, and the upkeep of a cache. No test here touches the user's own cache.

use crate::common::{Project, column, wait_until};
use serde_json::{Value, json};
use std::{fs::File, os::unix::fs::symlink};

#[test]
fn flags_win_over_a_command_s_table_and_that_over_the_shared_keys() {
    let project = Project::new();
    project.build("fixable/fixable.c", "reader", "-- -DFIX=WHOLE");
    let settings = "\u{feff}harness = 'reader'\nformat = 'gguf'\njobs = 1\nmax_len = '2MiB'\n\n\
                    [fuzz]\ntime = '300ms'\nseed = 7\nmax-len = '3MiB'\nout = 'my out'\n\n\
                    [ci]\ntime = 0\nout = 'public'\naccept = []\n";
    project.write("crucible.toml", settings.replace('\n', "\r\n"));
    let campaign = &project.json("fuzz --seed 8", 0)["campaign"];
    assert_eq!(
        [&campaign["seed"], &campaign["max_len"], &campaign["jobs"]],
        [&json!(8), &json!(3 << 20), &json!(1)]
    );
    assert!(project.path("my out/findings.json").exists());
    project.refuses("ci", "nothing to replay, and --time is 0");
    assert!(project.path("public/junit.xml").exists());
    project.refuses("fuzz absent", "\"absent\" is neither a file");

    project.write("crucible.toml", "harness = 'llama/model'\nsource = '.'\nformat = 'onnx'");
    let other = project.json("fuzz reader --time 300ms --jobs 1 --out other", 0);
    assert_eq!(other["campaign"]["harness"]["format"], json!(null));
}

#[test]
fn a_bad_setting_is_named() {
    let project = Project::new();
    for (settings, cause) in [
        ("hraness = 'x'", "unknown key `hraness`"),
        ("out = 'x'", "unknown key `out`"),
        ("[fuz]", "unknown key `fuz`"),
        ("ci = 1", "`ci` must be a table"),
        ("[ci]\ntmie = 1", "`ci.tmie`: unknown key"),
        ("[fuzz]\ntime = 'soon'", "`fuzz.time`: invalid value 'soon'"),
        ("[fuzz]\nengine = 'other'", "libfuzzer"),
        ("jobs = -1", "`jobs`: invalid value '-1'"),
        ("seeds = ['a', 'b']", "`seeds`: it takes a string or a whole number"),
        ("[ci]\naccept = ['s1-0']", "`ci.accept`: invalid value 's1-0'"),
        ("[ci]\ndetails = true", "only the flag --details"),
        ("[fuzz]\nno-sandbox = true", "only the flag --no-sandbox"),
        ("\njobs = ", "line 2"),
    ] {
        project.write("crucible.toml", settings);
        let error = project.json("fuzz reader", 2)["error"].as_str().unwrap().to_owned();
        assert!(error.starts_with("crucible.toml: ") && error.contains(cause), "{error}");
    }
    project.run("generate gguf --out seeds", 0);
}

fn cache(project: &Project, verb: &str, code: i32) -> Value {
    let mut command = project.command(&format!("--json cache {verb}"));
    let output = project.expect(command.env("CRUCIBLE_CACHE", project.path("shared")), code);
    serde_json::from_slice(&output.stdout).unwrap()
}

#[test]
fn cleaning_removes_only_slots_and_none_that_is_in_use() {
    let project = Project::new();
    assert_eq!(cache(&project, "clean", 0)["entries"], json!([]));
    let others = [
        "shared/notes.txt",
        "shared/packages/mine/.lock",
        "shared/sources/mine-0123456789abcdef/a.c",
        "shared/crucible-out/fix-0123456789abcdef/.lock",
        "elsewhere/linked-0123456789abcdef/.lock",
    ];
    others.iter().for_each(|file| project.write(file, ""));
    symlink(project.path("elsewhere"), project.path("shared/tools")).unwrap();
    let link = project.path("shared/packages/linked-0123456789abcdef");
    symlink(project.path("elsewhere/linked-0123456789abcdef"), &link).unwrap();

    // The compiler waits for a header that is a pipe, while the build holds no slot.
    project.expect(std::process::Command::new("mkfifo").arg(project.path("slow.h")), 0);
    project.write("entry.c", "#include \"slow.h\"\n");
    let mut build = project.command("harness build --entry entry.c --out reader");
    let build =
        build.env("CRUCIBLE_CACHE", project.path("shared")).stderr(std::process::Stdio::null());
    let mut build = build.spawn().unwrap();
    let mut pipe = None;
    wait_until("the compiler reads the header", || {
        let mut options = File::options();
        std::os::unix::fs::OpenOptionsExt::custom_flags(options.write(true), libc::O_NONBLOCK);
        pipe = options.open(project.path("slow.h")).ok();
        pipe.is_some()
    });
    let refusal = cache(&project, "clean", 2)["error"].to_string();
    drop(pipe);
    build.wait().unwrap();
    assert!(refusal.contains("nothing was removed"), "{refusal}");

    let shown = cache(&project, "show", 0);
    let slots = column(&shown["entries"], "/path");
    assert!(shown["bytes"].as_u64() > Some(0));
    let held = File::open(format!("{}/.lock", slots[slots.len() - 1])).unwrap();
    held.lock().unwrap();
    cache(&project, "clean", 2);
    assert_eq!(cache(&project, "show", 0), shown);
    held.unlock().unwrap();

    assert_eq!(cache(&project, "clean", 0), shown);
    assert_eq!(project.files("shared").len(), 2, "{shown}");
    assert!(others.iter().all(|file| project.path(file).exists()) && link.exists());
    assert_eq!(cache(&project, "show", 0)["entries"], json!([]));
}
