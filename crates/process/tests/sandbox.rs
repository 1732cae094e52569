//! Each guard, on real processes: it holds under both isolations, and fails with none.

use crucible_evidence::{Ending, Isolation, quota_signal};
use crucible_process::{Finished, Launch, Sandbox};
use std::{fs, net::TcpListener, path::Path, time::Duration};

fn bash(sandbox: Sandbox, script: &str, time: Duration) -> Finished {
    Launch::new(Path::new("/bin/bash"), sandbox)
        .unwrap()
        .args(["-c", script])
        .run(time, 4096)
        .unwrap()
}

fn works(sandbox: Sandbox, script: &str) -> bool {
    bash(sandbox, script, Duration::from_secs(30)).ending == Ending::Exited(0)
}

/// Those that this host has, of which there must be one.
fn sandboxes() -> Vec<Sandbox> {
    let probe = |kind| {
        Sandbox::probe(kind)
            .inspect_err(|why| eprintln!("{kind:?} is not tested on this host: {why}"))
            .ok()
    };
    let found: Vec<_> =
        [Isolation::Namespaces, Isolation::LandlockSeccomp].into_iter().filter_map(probe).collect();
    assert!(!found.is_empty(), "this host has no isolation to test");
    found
}

fn assert_guarded(script: &str) {
    for sandbox in sandboxes() {
        assert!(!works(sandbox, script), "{sandbox:?} let this through: {script}");
    }
    assert!(works(Sandbox::NONE, script), "it fails even without a sandbox: {script}");
}

#[test]
fn files_outside_the_scratch_folder_are_out_of_reach() {
    let outside = tempfile::tempdir().unwrap();
    let file = outside.path().join("private");
    fs::write(&file, "text").unwrap();
    for verb in ["cat", "chmod 600", "touch", "echo more >>", "rm"] {
        assert_guarded(&format!("{verb} {}", file.display()));
    }
    assert_guarded(&format!("mkdir {}", file.display()));
}

#[test]
fn the_scratch_folder_and_named_paths_are_usable() {
    let models = tempfile::tempdir().unwrap();
    fs::write(models.path().join("a model"), "text").unwrap();
    for sandbox in sandboxes() {
        let script = format!(
            "cp '{0}/a model' copy && grep text copy && ! touch {0}/new",
            models.path().display()
        );
        let launch =
            Launch::new(Path::new("/bin/bash"), sandbox).unwrap().readable([models.path()]);
        let scratch = launch.scratch();
        let finished = launch.args(["-c", &script]).run(Duration::from_secs(30), 4096).unwrap();
        assert_eq!(finished.ending, Ending::Exited(0), "{}", finished.output);
        drop(finished);
        assert!(!scratch.exists());
    }
}

#[test]
fn the_tests_own_listener_is_out_of_reach() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    assert_guarded(&format!("echo > /dev/tcp/127.0.0.1/{}", listener.local_addr().unwrap().port()));
}

#[test]
fn the_environment_is_scrubbed() {
    assert!(std::env::var_os("CARGO_MANIFEST_DIR").is_some());
    assert!(!works(Sandbox::NONE, "env | grep CARGO_MANIFEST_DIR"));
    assert_guarded("cat /proc/[0-9]*/environ | grep -aq 'CARGO_MANIFEST_[D]IR='");
}

#[test]
fn nothing_outlives_a_target_that_ends_or_hangs() {
    for (number, sandbox) in sandboxes().into_iter().chain([Sandbox::NONE]).enumerate() {
        let mark = format!("9{number}{}", std::process::id());
        let is_running = || {
            let commands = fs::read_dir("/proc")
                .unwrap()
                .filter_map(|entry| fs::read(entry.ok()?.path().join("cmdline")).ok());
            commands.into_iter().any(|command| command == format!("sleep\0{mark}\0").as_bytes())
        };
        let escape = format!(
            "(setsid sh -c 'touch started; exec sleep {mark}' &); until [ -e started ]; do :; done"
        );
        assert!(works(sandbox, &format!("{escape}; sleep 0.1")));
        assert!(!is_running());
        let hung = bash(sandbox, &format!("{escape}; sleep {mark}"), Duration::from_millis(300));
        assert!(hung.timed_out && !is_running());
    }
}

#[test]
fn a_full_scratch_folder_or_a_crowd_of_processes_ends_the_target() {
    let fill = "head -c 600000 /dev/zero";
    for sandbox in sandboxes() {
        let run = |script: &str, wait: &str| {
            let launch =
                Launch::new(Path::new("/bin/bash"), sandbox).unwrap().scratch_limit(1 << 20);
            // What is there at the start is not the target's doing.
            fs::write(launch.scratch().join("companion"), vec![1; 2 << 20]).unwrap();
            let script = format!("{script}; sleep {wait}");
            launch.args(["-c", &script]).run(Duration::from_secs(60), 4096).unwrap().ending
        };
        assert_eq!(run(&format!("{fill} > a"), "0.3"), Ending::Exited(0));
        for (script, signal) in [
            (format!("{fill} > a; mkdir -p b/c; {fill} > b/c/d"), quota_signal::SCRATCH),
            (format!("exec 3> a; rm a; {fill} >&3; {fill} >&3"), quota_signal::SCRATCH),
            ("touch {1..300}".into(), quota_signal::SCRATCH),
            ("for i in {1..300}; do sleep 30 & done".into(), quota_signal::PROCESSES),
        ] {
            assert_eq!(run(&script, "30"), Ending::Signalled(signal), "{sandbox:?}: {script}");
        }
    }
}

#[test]
fn endings_and_the_ends_of_long_output_are_kept() {
    let sandbox = Sandbox::detect().unwrap();
    let time = Duration::from_secs(30);
    assert_eq!(bash(sandbox, "exit 7", time).ending, Ending::Exited(7));
    assert_eq!(bash(sandbox, "kill -ABRT $$", time).ending, Ending::Signalled(6));
    let flood = bash(sandbox, "echo first; head -c 10000000 /dev/zero; echo last", time);
    assert!(flood.output_cut && flood.output.len() < 4200);
    assert!(flood.output.starts_with("first") && flood.output.ends_with("last\n"));
}
