//! Shards on a store in a folder. The scheduler's part is played by the test.

mod kubernetes;
mod s3;
mod slurm;

use crate::common::{Project, column, signal, wait_until};
use serde_json::{Value, json};
use std::{collections::BTreeSet, fs, net::TcpListener};

const SUBMIT: &str = "cluster submit faults --timeout 300ms --scheduler manual";

fn with_faults() -> Project {
    let project = Project::new();
    project.build("faults/faults.cpp", "faults", "");
    project
}

fn names(project: &Project, folder: &str) -> BTreeSet<String> {
    let files = project.files(folder).into_iter();
    files.map(|file| file.file_name().unwrap().to_str().unwrap().into()).collect()
}

/// What a shard has banked in its own folder.
fn banked(project: &Project, work: &str) -> BTreeSet<String> {
    let job = fs::read_dir(project.path(work)).into_iter().flatten().next();
    let own = job.map(|job| job.unwrap().path().join("shard-0/campaign/crashes"));
    own.map(|own| names(project, own.to_str().unwrap())).unwrap_or_default()
}

fn states(result: &Value) -> Vec<String> {
    column(&result["shards"], "/state")
}

#[test]
fn shards_share_their_finds_and_only_all_of_them_make_a_result() {
    let project = with_faults();
    project.write("seeds/one", "a?x");
    let submit = format!("{SUBMIT} --store store --shards 2 --time 5s --seeds seeds");
    assert_eq!(project.succeeds(&submit)["wanted"], json!([0, 1]));
    fs::remove_dir_all(project.path("seeds")).unwrap();
    project.succeeds("cluster shard faults --store store --index 0");

    project.refuses("cluster collect --store store --out out", "name it with --harness");
    let partial = project.json("cluster collect --harness faults --store store --out out", 2);
    assert_eq!(states(&partial), ["done", "missing"]);
    assert!(project.run("report out", 0).contains("1 control failed"));
    assert!(
        project.run("cluster status --store store", 2).contains("INCOMPLETE: 1 done, 1 missing")
    );

    project.build("crashy/crashy.c", "other", "");
    project.refuses("cluster shard other --store store --index 1", "and the job is for");
    assert_eq!(states(&project.json("cluster status --store store", 2)), ["done", "other_binary"]);
    project.refuses("cluster collect --store store --out out --harness other", "the job is for");
    project.write("seeds/one", "a?x");
    assert_eq!(project.succeeds(&submit)["wanted"], json!([1]));
    project.refuses(&submit.replace("5s", "3s"), "--time was 5000 ms");

    let second = project.succeeds("cluster shard faults --store store --index 1");
    assert!(second["exchange"]["received"].as_u64() > Some(0), "{second}");

    let whole = project.succeeds("cluster collect --harness faults --store store --out out");
    assert!(column(&whole["findings"], "/class").contains(&"heap-buffer-overflow".into()));
    assert!(!column(&whole["controls"], "/result").contains(&"failed".into()));
    assert_eq!(names(&project, "out/crashes"), names(&project, "store/crashes"));
    assert_eq!(whole["counts"]["unknown"], 0);
    let contents = || -> Vec<_> {
        let files = [project.files("out"), project.files("store")].concat();
        files.into_iter().map(|file| (fs::read(&file).unwrap(), file)).collect()
    };
    let before = contents();
    assert_eq!(project.succeeds("cluster shard faults --store store --index 0")["state"], "done");
    assert_eq!(project.succeeds("cluster collect --harness faults --store store --out out"), whole);
    assert!(contents() == before);

    // What the store has lost is named, and what merely lies in it is not admitted.
    let damaged = names(&project, "store/crashes").pop_first().unwrap();
    project.write(&format!("store/crashes/{damaged}"), "damaged");
    crucible_evidence::store::write_input(&project.path("store/crashes"), b"a!stray").unwrap();
    let again = project.json("cluster collect --harness faults --store store --out again", 2);
    assert_eq!((&again["lost"], &again["counts"]["unknown"]), (&json!([damaged]), &json!(1)));
    let unadmitted = names(&project, "out/crashes").pop_last().unwrap();
    let admissions = project.files("store/admissions");
    fs::remove_file(
        admissions.iter().find(|it| it.ends_with(format!("{unadmitted}.json"))).unwrap(),
    )
    .unwrap();
    let gone = names(&project, "store/corpus").pop_first().unwrap();
    fs::remove_file(project.path(&format!("store/corpus/{gone}"))).unwrap();
    let third = project.json("cluster collect --harness faults --store store --out third", 2);
    assert_eq!(third["lost"], json!(BTreeSet::from([damaged, unadmitted, gone])));
    project.write("store/shards/1/shard.json", "{");
    assert_eq!(states(&project.json("cluster status --store store", 2)), ["done", "damaged"]);
    project
        .refuses("cluster collect --harness faults --store store --out seeds", "holds other work");
    project.refuses("cluster shard faults --store store --index 2", "shards are 0 to 1");
}

/// `reach(false)` takes the store away, and `reach(true)` brings it back.
fn lose_nothing(project: &Project, store: &str, seconds: u64, mut reach: impl FnMut(bool)) {
    project.succeeds(&format!("{SUBMIT} --store {store} --shards 1 --time {seconds}s"));
    let shard = format!("cluster shard faults --store {store} --index 0 --work");
    let status = || project.json(&format!("cluster status --store {store}"), 2);
    let mut killed = project.spawn(&format!("{shard} here"));
    wait_until("the shard has joined", || states(&status()) == ["running"]);
    signal(&killed, libc::SIGSTOP);
    let before = banked(project, "here").len();
    reach(false);
    signal(&killed, libc::SIGCONT);
    wait_until("a crash is banked while the store is away", || {
        banked(project, "here").len() > before
    });
    killed.kill().unwrap();
    killed.wait().unwrap();
    let found = banked(project, "here");
    project.run(&format!("{shard} here --patience 0"), 2);

    let mut resumed = project.spawn(&format!("{shard} here"));
    reach(true);
    wait_until("the resumed shard has sent them and gone on", || {
        let status = status();
        status["crash_files"].as_u64() >= Some(found.len() as u64)
            && status["totals"]["seconds"].as_f64() >= Some(1.0)
    });
    signal(&resumed, libc::SIGTERM);
    assert_eq!(resumed.wait().unwrap().code(), Some(2));
    let (found, stopped) = (banked(project, "here"), status());
    assert_eq!(states(&stopped), ["stopped"]);

    // Another machine has none of its files.
    fs::remove_dir_all(project.path("here")).unwrap();
    let output = project.expect(&mut project.command(&format!("{shard} there")), 0);
    assert!(crate::common::text(&output.stderr).contains("resuming"));
    let collected =
        project.succeeds(&format!("cluster collect --harness faults --store {store} --out out"));
    assert!(collected["totals"]["corpus"].as_u64() > Some(2));
    assert!(names(project, "out/crashes").is_superset(&found));
    assert_eq!(collected["counts"]["unknown"], 0);
}

#[test]
fn a_kill_and_an_absent_store_lose_no_finding() {
    let project = with_faults();
    let (store, away) = (project.path("store"), project.path("away"));
    lose_nothing(&project, "store", 6, |is_there| match is_there {
        false => fs::rename(&store, &away).unwrap(),
        // As a mount does, this hides whatever was written in its place.
        true => {
            let _ = fs::remove_dir_all(&store);
            fs::rename(&away, &store).unwrap();
        }
    });
}

#[test]
fn trials_are_spread_without_exchange_and_scored_together() {
    let project = Project::with_reader();
    let submit = "cluster submit reader --store store --scheduler manual --time 1s --trials 1";
    project.refuses(&format!("{submit} --arms crucible,crucible"), "named twice");
    project.succeeds(&format!("{submit} --arms crucible,crucible-no-repair@64KiB"));
    assert!(project.json("cluster collect --store store --out out", 2)["score"].is_null());
    for index in 0..2 {
        let row = project.succeeds(&format!("cluster shard reader --store store --index {index}"));
        assert_eq!(row["exchange"]["received"], 0);
    }
    let collected = project.succeeds("cluster collect --store store --out out");
    assert_eq!(
        column(&collected["score"]["arms"], "/arm"),
        ["crucible", "crucible-no-repair@64KiB"]
    );
    assert_eq!(project.succeeds("experiment score out")["arms"], collected["score"]["arms"]);
    assert!(project.files("out/trials/crucible/1/corpus").len() > 3);

    project.edit_record("store/shards/1/shard.json", |it| it["design"] = "0".repeat(64).into());
    let mixed = project.json("cluster collect --store store --out out", 2);
    assert_eq!(states(&mixed), ["done", "other_conditions"]);
    assert_eq!(column(&mixed["score"]["arms"], "/arm"), ["crucible"]);
    project.write("store/shards/0/trial.json", "{");
    assert_eq!(project.json("cluster collect --store store --out out", 2), mixed);
    let damaged = project.json("cluster collect --store store --out anew", 2);
    assert_eq!(states(&damaged), ["damaged", "other_conditions"]);
    assert_eq!(project.record("anew/cluster.json")["complete"], false);
}

#[test]
fn no_metadata_address_is_asked_unless_the_user_says_so() {
    // It stands in for the cloud's address, and for the bucket's.
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    let address = format!("http://{}", listener.local_addr().unwrap());
    let project = Project::new();
    let status = |flag: &str| {
        let mut command =
            project.command(&format!("cluster status --store s3://bucket/job {flag}"));
        command.env_clear().envs([("AWS_METADATA_ENDPOINT", &address), ("AWS_ENDPOINT", &address)]);
        command
    };
    let refusal = crate::common::text(&project.expect(&mut status(""), 2).stderr);
    assert!(refusal.contains("AWS_ACCESS_KEY_ID") && listener.accept().is_err(), "{refusal}");

    let mut asking = status("--machine-credentials").spawn().unwrap();
    wait_until("the stand-in is asked", || listener.accept().is_ok());
    asking.kill().unwrap();
    asking.wait().unwrap();
    project.refuses("cluster status --store https://bucket/job", "s3://BUCKET/PREFIX");
    project.refuses("cluster status --store nowhere", "holds no job");
}
