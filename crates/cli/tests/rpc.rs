//! `crucible rpc` on the stock server, and each oracle both ways on servers with planted faults.
//! Nothing here depends on a fault in ggml.

use crate::common::{Project, column, control_source};
use crucible_harness::build::pinned_source;
use crucible_rpc::{Server, checks};
use serde_json::Value;
use std::{
    path::PathBuf,
    process::Command,
    time::{Duration, Instant},
};

/// The name and class of each check that is not clean.
fn flagged(receipt: &Value) -> Vec<String> {
    let checks = receipt["checks"].as_array().unwrap().iter();
    let result = |check: &Value| {
        let what = check["class"].as_str().or(check["observation"].as_str()).unwrap();
        format!("{} {what}", check["name"].as_str().unwrap())
    };
    checks.filter(|check| check["observation"] != "clean").map(result).collect()
}

#[test]
fn the_stock_server_passes_its_controls_and_every_check_reaches_a_verdict() {
    let project = Project::new();
    let receipt = project.succeeds("rpc run --out out");
    assert_eq!(receipt["protocol"], "7.0.0");
    assert_eq!(receipt["controls"]["round_trip"], "passed");
    assert_eq!(receipt["controls"]["zero_on_allocation"], "passed");
    assert_eq!(receipt["strategies"].as_array().unwrap().len(), 7);
    assert_eq!(receipt["server"]["sanitizers"][0], "address");
    for observation in column(&receipt["checks"], "/observation") {
        assert!(["clean", "crash", "suspect"].contains(&&*observation), "{receipt:#}");
    }
    assert!(column(&receipt["checks"], "/overlap").contains(&"queued".into()));
}

#[test]
fn each_oracle_flags_its_planted_fault_and_not_a_sound_server() {
    let project = Project::new();
    let run = |name: &str, zeroing: &str, code| {
        let server = project.planted_server(name);
        project.json(&format!("rpc run {server} --zeroing-server {zeroing} --out {name}.out"), code)
    };
    assert_eq!(flagged(&run("sound", "sound", 0)), [""; 0]);
    let handles = ["use_after_free", "invented_handle", "other_client"];
    let expected = [
        &handles.map(|name| format!("{name} misuse-accepted"))[..2],
        &["out_of_order misuse-accepted".into(), "other_client misuse-accepted".into()],
        &["read_before_write residual-data".into(), "allocation_reuse residual-data".into()],
    ];
    let lenient = run("answers-any-handle,skips-handshake,pools-memory", "sound", 0);
    assert_eq!(flagged(&lenient), expected.concat());

    let crashing = run("trusts-handles", "sound", 0);
    let expected = [
        "use_after_free heap-use-after-free",
        "double_free heap-use-after-free",
        "invented_handle segv",
        "other_client heap-use-after-free",
    ];
    assert_eq!(flagged(&crashing), expected);

    // The findings are those of any other folder, and each reproducer shows the same identity.
    for (out, count) in
        [("trusts-handles.out", 2), ("answers-any-handle,skips-handshake,pools-memory.out", 6)]
    {
        let findings = project.record(&format!("{out}/findings.json"))["findings"].take();
        assert_eq!(findings.as_array().unwrap().len(), count);
        project.run(&format!("regress {out}/manifest.json"), 3);
        assert!(project.run(&format!("report {out} --format sarif"), 0).contains("\"error\""));
        let command = findings[0]["variants"][0]["reproduce_command"].as_str().unwrap();
        let mut again = Command::new("sh");
        again.current_dir(project.path("")).args([
            "-c",
            &format!("\"$0\" {}", &command[9..]),
            crate::common::CRUCIBLE,
        ]);
        let said = crate::common::text(&project.expect(&mut again, 0).stdout);
        assert!(said.contains(findings[0]["stable"].as_str().unwrap()), "{said}");
    }
}

#[test]
fn clients_are_interleaved_only_on_a_server_that_serves_them_together() {
    let project = Project::new();
    project.write("two.seq", "a hello\nb hello\na get_alignment\n");
    for (name, overlap, lines) in
        [("sound", "queued", [1, 3, 2]), ("serves-together", "served_together", [1, 2, 3])]
    {
        let run = format!("rpc run {} --sequence two.seq", project.planted_server(name));
        let check = &project.succeeds(&run)["checks"][1];
        assert!(check["observation"] == "clean" && check["overlap"] == overlap, "{check:#}");
        assert_eq!([0, 1, 2].map(|step| check["steps"][step]["line"].as_i64().unwrap()), lines);
    }
}

#[test]
fn each_control_can_fail() {
    let project = Project::new();
    let receipt = project.json(&format!("rpc run {}", project.planted_server("corrupts-data")), 2);
    assert_eq!(receipt["controls"]["round_trip"], "failed");
    assert_eq!(flagged(&receipt), ["round_trip wrong-data"]);

    let server = project.planted_server("pools-memory");
    let receipt = project.json(&format!("rpc run {server} --zeroing-server pools-memory"), 2);
    assert_eq!(receipt["controls"]["zero_on_allocation"], "failed");
    assert_eq!(receipt["strategies"], serde_json::json!([]));

    // A search that never reads the marker's memory proves nothing.
    let server = project.planted_server("sound");
    project.write("unmarked.seq", checks::ALLOCATION_REUSE.1.replace("marker:", "00 check="));
    let receipt = project
        .succeeds(&format!("rpc run {server} --zeroing-server sound --sequence unmarked.seq"));
    assert_eq!(flagged(&receipt), ["1-unmarked incomplete"]);
}

#[test]
fn an_expectation_that_could_not_fail_is_incomplete_or_refused() {
    let project = Project::new();
    let server = project.planted_server("pools-memory");
    project.planted_server("sound");
    let run = format!("rpc run {server} --zeroing-server sound --sequence idle.seq");
    // The server takes a first, before b has its buffer.
    let too_early = "a hello\nb hello\nb alloc_buffer size=64 -> $it\n\
                     a buffer_get_base remote_ptr=$it expect=refused";
    let too_short = checks::ALLOCATION_REUSE.1.replace("size=2048 expect", "size=60 expect");
    let too_short = too_short.replace("size=32768 expect", "size=60 expect");
    for sequence in [too_early, &too_short] {
        project.write("idle.seq", sequence);
        assert_eq!(flagged(&project.succeeds(&run)), ["1-idle incomplete"]);
    }
    for (step, cause) in [
        ("a get_alignment reply=00 expect=served", "only one expect= or reply="),
        ("a close expect=refused", "no answer to expect"),
        ("a alloc_buffer size=1 raw=00", "no field goes beside it"),
    ] {
        project.write("idle.seq", step);
        project.refuses(&run, cause);
    }
    project.refuses(&format!("rpc run {server} --sequence /dev/zero"), "larger than 16 MiB");
}

#[test]
fn a_server_that_passes_its_memory_limit_is_a_finding() {
    let project = Project::new();
    project.write("bad.seq", "a hello\na buffer_get_base remote_ptr=64 expect=refused\n");
    let server = project.planted_server("hoards-at-bad-handle");
    let receipt = project.succeeds(&format!("rpc run {server} --sequence bad.seq --timeout 1m"));
    assert_eq!(flagged(&receipt), ["1-bad out-of-memory"]);
}

#[test]
fn a_server_that_misbehaves_is_never_clean_and_holds_nothing_up() {
    let project = Project::new();
    project.write("bad.seq", "a hello\na buffer_get_base remote_ptr=64 expect=refused\n");
    for (name, code, expected) in [
        ("hangs", 2, "round_trip timeout"),
        ("closes", 2, "round_trip incomplete"),
        ("huge-length", 2, "round_trip incomplete"),
        ("closes-at-hello", 2, "round_trip incomplete"),
        ("huge-length-at-hello", 2, "round_trip incomplete"),
        ("never-listens", 2, "round_trip incomplete"),
        ("hangs-at-bad-handle", 0, "1-bad timeout"),
        ("huge-length-at-bad-handle", 0, "1-bad incomplete"),
        ("exits-at-bad-handle", 0, "1-bad ambiguous"),
    ] {
        let (server, started) = (project.planted_server(name), Instant::now());
        let receipt =
            project.json(&format!("rpc run {server} --sequence bad.seq --timeout 2s"), code);
        assert_eq!(flagged(&receipt), [expected], "{name}");
        assert!(started.elapsed() < Duration::from_secs(30), "{name}");
    }
}

#[test]
fn a_profile_is_bound_to_its_build_and_needs_debug_information() {
    let project = Project::new();
    let stock = project.server("stock", &Server::build_stock(None, &|_| {}).unwrap());
    assert_eq!(project.succeeds(&format!("rpc profile {stock}"))["version"], "7.0.0");
    project.refuses(
        &format!("rpc run {}", project.planted_server("other")),
        "profile of another build",
    );
    project.edit_record("profile.json", |profile| profile["version"] = "6.1.0".into());
    project.refuses(&format!("rpc profile {stock}"), "handshake says 7.0.0");
    project.expect(Command::new("llvm-strip-19").arg(project.path("stock")), 0);
    project.refuses("rpc profile --server stock", "stripped or has no debug information");
    project.refuses("rpc run --host example.com", "unexpected argument");
}

/// Builds another package's RPC library as a user would: shared, with a plain `-g`, and no sanitizer.
fn works_on_another_version(harness: &str, compiler: &str, version: &str) {
    let (project, ggml) = (Project::new(), pinned_source(harness, &|_| {}).unwrap().join("ggml"));
    let compile = |output: &str, files: Vec<PathBuf>, flags: &str| {
        let mut command = Command::new(compiler);
        command.current_dir(&ggml).args(files).args(flags.split(' ')).args(["-Iinclude", "-Isrc"]);
        project.expect(command.args(["-lstdc++", "-lm", "-o"]).arg(project.path(output)), 0);
    };
    let files = "ggml.c ggml-alloc.c ggml-quants.c ggml-backend.cpp ggml-backend-meta.cpp \
                 ggml-threading.cpp ggml-rpc/ggml-rpc.cpp ggml-rpc/transport.cpp";
    let files = files.split(' ').map(|file| ggml.join("src").join(file)).filter(|it| it.exists());
    let flags = r#"-g -shared -fPIC -Wl,-soname,libggml-rpc.so -D_GNU_SOURCE -DGGML_VERSION="0" -DGGML_COMMIT="0""#;
    compile("libggml-rpc.so", files.collect(), flags);
    let files = vec![control_source("rpc/bare_server.cpp"), project.path("libggml-rpc.so")];
    compile("server", files, "-Wl,-rpath,$ORIGIN");

    let profile = project.succeeds("rpc profile --server server --out profile.json");
    assert_eq!(profile["version"], version);
    assert!(!profile.to_string().contains("cache_flag"));
    project.write("free.seq", checks::STRATEGIES[0].1);
    let receipt =
        project.succeeds("rpc run --server server --profile profile.json --sequence free.seq");
    assert_eq!(receipt["controls"]["round_trip"], "passed");
    assert!(column(&receipt["checks"][1]["steps"], "/answer").contains(&"served".into()));
}

#[test]
fn protocol_3_6_works_from_the_same_code() {
    works_on_another_version("whisper/model", "gcc", "3.6.0");
}

#[test]
#[ignore = "`make test-heavy` runs it"]
fn protocol_4_0_works_from_the_same_code() {
    works_on_another_version("stable-diffusion/gguf", "clang-19", "4.0.0");
}

#[test]
fn graphs_are_equal_without_their_addresses_and_in_nothing_else() {
    let project = Project::new();
    project.planted_server("sound");
    let graph = |id: u64, data: u64, size: u64| {
        let tensor = format!("  tensor: ne={size},1,1,1 buffer={}", data / 2);
        let (next, later) = (id + 400, data + 64);
        format!(
            "a graph_compute nodes={id}\n{tensor} id={next} data={data}\n{tensor} id={id} data={later} op=dup src={next}"
        )
    };
    project.write("a", graph(0x5000, 0x7000, 4));
    project.write("moved", graph(0x9990, 0x123400, 4));
    project.write("wider", graph(0x5000, 0x7000, 5));
    project.write("none", "a hello");
    let compare = |other: &str| format!("rpc compare a {other} --profile profile.json");
    assert_eq!(project.json(&compare("moved"), 0)["verdict"], "equal");
    assert!(
        project.run(&compare("wider"), 1).contains("graph[0].tensors[1].ne: 4,1,1,1 → 5,1,1,1")
    );
    project.refuses(&compare("none"), "holds no graph request");
}
