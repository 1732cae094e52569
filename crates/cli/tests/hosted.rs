//! Python functions and commands as targets: their faults, their controls and their containment.

use crate::common::{Project, column, control_source, text};
use crucible_evidence::Isolation;
use crucible_harness::{Target, controls};
use crucible_process::Sandbox;
use serde_json::Value;
use std::{collections::HashSet, fs, net::TcpListener, process::Command};

const PYTHON: &str = "[python]\nrejections = ['ValueError', 'OSError']\n";
const COMMAND: &str = "[command]\nrun = ['./toy', '@@']\n";

fn compile(project: &Project, out: &str, flags: &str) {
    let mut clang = Command::new("clang-19");
    clang.arg(control_source("hosted/toy.c")).args(flags.split_whitespace());
    project.expect(clang.arg("-o").arg(project.path(out)), 0);
}

fn bind(project: &Project, settings: &str) {
    project.write("h/harness.toml", format!("seed_files = ['seed']\n{settings}"));
}

/// With the harness `h`.
fn project(settings: &str) -> Project {
    let project = Project::new();
    project.write("h/seed", "valid model");
    project.write("h/load.py", fs::read(control_source("hosted/unruly.py")).unwrap());
    compile(&project, "h/libtoy.so", "-shared -fPIC");
    compile(&project, "h/toy", "");
    bind(&project, settings);
    project
}

#[track_caller]
fn replay(project: &Project, input: &str, flags: &str, observation: &str) -> Value {
    project.write("input", input);
    let code = if ["incomplete", "ambiguous"].contains(&observation) { 2 } else { 0 };
    let replayed = project.json(&format!("replay h input {flags}"), code);
    assert_eq!(replayed["observation"], observation, "{input}: {replayed:#}");
    replayed
}

#[track_caller]
fn fault(project: &Project, input: &str, class: &str, function: &str) -> String {
    let replayed = match class {
        "timeout" => replay(project, input, "--timeout 500ms", "suspect"),
        _ => replay(project, input, "", "crash"),
    };
    let seen = (replayed["class"].as_str(), replayed["site"]["function"].as_str());
    assert_eq!(seen, (Some(class), Some(function)), "{input}: {replayed:#}");
    replayed["stable"].as_str().unwrap().into()
}

/// How many controls passed. None failed.
#[track_caller]
fn passed(project: &Project, harness: &str) -> usize {
    let fuzzed = project.json(&format!("fuzz {harness} --time 300ms --jobs 1 --out out"), 0);
    column(&fuzzed["controls"], "/result").iter().filter(|result| *result == "passed").count()
}

#[test]
fn faults_under_python_keep_apart() {
    let project = project(PYTHON);
    let faults = [
        ("overflow", "heap-buffer-overflow", "overflow"),
        ("crash", "null-dereference", "crash"),
        ("null", "null-dereference", "read_null"),
        ("other-null", "null-dereference", "read_null_elsewhere"),
        ("key a", "python-exception", "look_up"),
        ("open ../a", "path-escape", "open_weights"),
        ("spin", "timeout", "load"),
    ];
    let identities = faults.map(|(input, class, function)| fault(&project, input, class, function));
    assert_eq!(HashSet::from(identities.clone()).len(), faults.len());
    assert_eq!(
        fault(&project, "key b\n==1==ERROR: x", "python-exception", "look_up"),
        identities[4]
    );
    assert_eq!(fault(&project, "open /b/c", "path-escape", "open_weights"), identities[5]);
    fault(&project, "key Sanitizer: SEGV on x", "python-exception", "look_up");
    fault(&project, "open /a:1: runtime error: insufficient space", "path-escape", "open_weights");
    for harmless in ["valid", "garbage", "open a/../weights.bin"] {
        replay(&project, harmless, "", "clean");
    }
    assert_eq!(passed(&project, "h"), 10);

    bind(&project, &format!("preload = 'stacks'\nfiles.confined = false\n{PYTHON}"));
    assert_eq!(fault(&project, "null", "null-dereference", "read_null"), identities[2]);
    replay(&project, "open ../a", "", "clean");
    assert_eq!(passed(&project, "h/harness.toml"), 6);
}

#[test]
fn each_kind_of_command_shows_what_it_can() {
    let project = project(COMMAND);
    fault(&project, "crash", "null-dereference", "crash");
    fault(&project, "open ../a", "path-escape", "open_weights");
    fault(&project, "spin", "timeout", "load");
    replay(&project, "exit", "", "ambiguous");

    compile(&project, "h/sanitized", "-g -fsanitize=address");
    for run in ["'./toy'", "'./sanitized', '@@'", "'sh', '-c', '\"$0\" @@ || exit 1', './toy'"] {
        bind(&project, &format!("[command]\nrun = [{run}]"));
        fault(&project, "overflow", "heap-buffer-overflow", "overflow");
        assert_eq!(passed(&project, "h"), 10, "{run}");
    }
    compile(&project, "h/toy", "-DHIDES_CRASHES");
    bind(&project, COMMAND);
    fault(&project, "crash", "null-dereference", "crash");

    compile(&project, "h/toy", "-static");
    bind(&project, COMMAND);
    assert_eq!(replay(&project, "crash", "", "suspect")["class"], "segv");
    assert_eq!(passed(&project, "h"), 6);
}

#[test]
fn an_entry_point_gets_its_companions_and_is_watched() {
    let project = Project::new();
    project.write("entry/toy.c", fs::read(control_source("hosted/toy.c")).unwrap());
    project.write("entry/model/graph", "valid model");
    project.write("entry/model/weights.bin", "");
    project.write(
        "entry/harness.toml",
        "black_box = true\n[files]\nname = 'graph'\ncompanions = ['model']",
    );
    project.run("harness build --entry entry/toy.c --out h -- -DENTRY_POINT", 0);
    assert_eq!(passed(&project, "h"), 12);
    assert_eq!(project.record("out/campaign.json")["harness"]["feedback"], "black-box");
    fault(&project, "open ../a", "path-escape", "open_weights");
    fs::remove_file(project.path("entry/model/weights.bin")).unwrap();
    project.refuses("fuzz h --time 1s", "rejected every seed");
}

#[test]
fn each_control_can_fail() {
    let project = project(PYTHON);
    let fails = |failures: &[&str]| {
        let message = text(&project.expect(&mut project.command("fuzz h --time 1s"), 2).stderr);
        assert!(failures.iter().all(|failure| message.contains(failure)), "{message}");
    };
    bind(&project, "[python]");
    fails(&["a broken input is rejected", "python-exception ValueError"]);
    bind(&project, &format!("environment.ASAN_OPTIONS = 'replace_intrin=0'\n{PYTHON}"));
    fails(&["past the input", "use after free"]);

    bind(&project, PYTHON);
    project.write("h/load.py", "def load(path):\n    raise ValueError('no such version')");
    fails(&["a valid input is accepted", "no such version"]);
    project
        .write("h/load.py", "seen = []\ndef load(path):\n    seen.append(1)\n    return str(seen)");
    fails(&["a broken input is rejected", "outcome repeats"]);

    // The wrapper has the runtime, and the program that reads the model does not.
    bind(&project, "[command]\nrun = ['env', '-i', './toy', '@@']");
    fails(&["an abort", "outside the model's folder"]);
}

#[test]
fn the_hash_binds_the_script_what_it_imports_and_the_program() {
    let project = project(PYTHON);
    let digest = || {
        project.run("triage h/seed --harness h --out triaged", 0);
        project.record("triaged/findings.json")["harness"]["binary"].to_string()
    };
    let mut digests = vec![digest()];
    assert_eq!(digest(), digests[0]);
    project.write("h/load.py", text(&project.read("h/load.py")) + "\n");
    digests.push(digest());
    compile(&project, "h/libtoy.so", "-shared -fPIC -g");
    digests.push(digest());
    bind(&project, COMMAND);
    digests.push(digest());
    compile(&project, "h/toy", "-g");
    digests.push(digest());
    bind(&project, &format!("files.name = 'other'\n{COMMAND}"));
    digests.push(digest());
    assert_eq!(digests.iter().collect::<HashSet<_>>().len(), digests.len());
}

#[test]
fn a_wrong_binding_is_named() {
    let project = project(PYTHON);
    project.refuses("fuzz h/load.py", "its folder is the harness");
    project.refuses("fuzz h --engine libfuzzer", "only Crucible's own engine");
    project.refuses("corpus minimize h h/seed --out fewer", "black-box");
    for (settings, cause) in [
        ("[python]\nfunction = 'open_it'", "defines no function 'open_it'"),
        ("[python]\nrejections = ['NoSuchError']", "lists 'NoSuchError' under rejections"),
        ("[python]\nentry = 'gone.py'", "gone.py"),
        ("[python]\n[files]\nname = '../model'", "within the model's folder"),
        ("[command]\nrun = ['toy']", "starts with ./"),
        ("[command]\nrun = ['sh', '-c', './toy']", "by its path, with @@"),
        ("[command]\n[python]", "choose [python] or [command]"),
        ("", "no harness.toml in it has [python] or [command]"),
    ] {
        bind(&project, settings);
        project.refuses("replay h h/seed", cause);
    }
    project.run("harness new fresh --python", 0);
    assert_eq!(passed(&project, "fresh"), 10);
}

#[test]
fn the_controls_pass_in_each_sandbox_and_in_a_virtual_environment() {
    let project = project(COMMAND);
    let mut venv = Command::new("/usr/bin/python3");
    project.expect(venv.args(["-m", "venv", "--without-pip"]).arg(project.path("venv")), 0);
    let packages = fs::read_dir(project.path("venv/lib")).unwrap().next().unwrap().unwrap().path();
    fs::write(packages.join("site-packages/only_here.py"), "").unwrap();
    project.write("h/load.py", text(&project.read("h/load.py")) + "import only_here\n");
    for settings in [COMMAND, &format!("{PYTHON}interpreter = '../venv/bin/python'")] {
        bind(&project, settings);
        for kind in [Isolation::Namespaces, Isolation::LandlockSeccomp] {
            let Ok(sandbox) = Sandbox::probe(kind) else {
                eprintln!("{kind:?} is not tested on this host");
                continue;
            };
            let target = Target::at(&project.path("h"), sandbox).unwrap();
            controls::require_passed(&controls::run(&target, &[b"valid"], true).unwrap()).unwrap();
        }
    }
    fault(&project, "null", "null-dereference", "read_null");
}

#[test]
fn an_unruly_target_is_contained() {
    let project = project(PYTHON);
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    let (outside, mark) = (project.path("outside"), format!("77{}", std::process::id()));
    let port = listener.local_addr().unwrap().port();
    let variables = format!("OUTSIDE = '{}', MARK = '{mark}', PORT = '{port}'", outside.display());
    bind(&project, &format!("limits.scratch = '4 MiB'\nenvironment = {{ {variables} }}\n{PYTHON}"));
    for input in ["linger", "fill", "flood", "write", "connect"] {
        let is_cut_short = ["fill", "flood"].contains(&input);
        replay(&project, input, "", if is_cut_short { "incomplete" } else { "clean" });
        project.write(&format!("seeds/{input}"), input);
    }
    // The campaign runs each as a seed, and replaces a target that passes its quota.
    project.write("seeds/a", "valid");
    project.run("fuzz h --seeds seeds --time 2s --jobs 1 --out out", 0);

    let processes = fs::read_dir("/proc").unwrap();
    let mut commands = processes.filter_map(|it| fs::read(it.ok()?.path().join("cmdline")).ok());
    assert!(!commands.any(|command| command == format!("sleep\0{mark}\0").as_bytes()));
    assert!(!outside.exists() && listener.accept().is_err());

    replay(&project, "write", "--no-sandbox", "clean");
    replay(&project, "connect", "--no-sandbox", "clean");
    assert!(outside.exists() && listener.accept().is_ok());
}
