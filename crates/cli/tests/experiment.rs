//! `experiment run` and `experiment score` on the control reader.

use crate::common::Project;
use serde_json::Value;
use std::fs;

const RUN: &str = "experiment run ./reader --jobs 1 --seed 1 --count-field general.architecture";

#[test]
fn trials_are_banked_resumed_scored_and_validated() {
    let project = Project::with_reader();
    let read = |name: &str| fs::read_to_string(project.path(name)).unwrap();
    project.succeeds(&format!("{RUN} --arms crucible --trials 1 --time 1s --out a"));
    let record = "a/trials/crucible/1/trial.json";
    let banked = read(record);

    // What a killed trial left must not be built upon.
    let leftover = project.path("a/trials/crucible/2/corpus/leftover");
    fs::create_dir_all(leftover.parent().unwrap()).unwrap();
    fs::write(&leftover, "found earlier").unwrap();
    project.succeeds(&format!(
        "{RUN} --arms crucible,libfuzzer-dict@64K --trials 2 --time 1s --out a"
    ));
    assert_eq!(read(record), banked);
    assert!(!leftover.exists());
    let words = read("a/strings.dict");
    assert!(words.contains("\"tokenizer.ggml.merges\"\n") && !words.contains("detect_leaks"));

    let score = project.succeeds("experiment score a --html page.html");
    check_score(&score);
    assert_eq!(read("page.html").matches("<polygon").count(), 2);
    assert_eq!(project.succeeds("experiment score a --baseline crucible")["baseline"], "crucible");
    project.refuses("experiment score a --baseline afl", "an arm with trials");
    project.refuses(&format!("{RUN} --arms crucible --time 2s --out a"), "--time was 1000 ms");

    project.succeeds(&format!("{RUN} --arms crucible --trials 1 --time 1s --max-len 8K --out b"));
    let mut edited: Value = serde_json::from_str(&banked).unwrap();
    edited["coverage"][0][1] = 99_999.into();
    for (content, cause) in [
        (edited.to_string(), "changed after it was banked"),
        (read("b/trials/crucible/1/trial.json"), "under other conditions"),
        (read("a/trials/crucible/2/trial.json"), "the record of another trial"),
        (banked[..banked.len() / 2].into(), "is damaged"),
    ] {
        fs::write(project.path(record), content).unwrap();
        project.refuses("experiment score a", cause);
    }
}

fn check_score(score: &Value) {
    assert_eq!(score["baseline"], "libfuzzer-dict@64KiB");
    let seeds = score["design"]["seed_edges"].as_f64().unwrap();
    let [ours, peer] = &score["arms"].as_array().unwrap()[..] else { panic!("{score}") };
    let edges = |arm: &Value| arm["edges"]["median"].as_f64().unwrap();
    for arm in [ours, peer] {
        let curve = arm["coverage"].as_array().unwrap().iter();
        let curve: Vec<f64> = curve.map(|at| at["median"].as_f64().unwrap()).collect();
        assert!(seeds > 0.0 && edges(arm) > seeds && curve.is_sorted(), "{arm}");
        assert_eq!((curve[0], curve[curve.len() - 1]), (seeds, edges(arm)));
        assert_eq!(arm["trials"], 2);
        // The reader knows one architecture, and has two stages.
        assert_eq!(arm["field_values"][1]["median"], 1.0);
    }
    let ratio = ours["against_baseline"]["edge_ratio"].as_f64().unwrap();
    assert!((ratio - edges(ours) / edges(peer)).abs() < 1e-9);
    let sites = ours["fault_sites"].as_object().unwrap();
    assert!(!sites.is_empty() && sites.keys().all(|site| site.starts_with("fault_")), "{sites:?}");
}

#[test]
fn unfair_or_senseless_settings_are_refused_before_any_trial() {
    let project = Project::with_reader();
    for (flags, cause) in [
        ("--arms crucible,crucible", "named twice"),
        ("--arms libfuzzer@16", "the largest seed"),
        ("--arms libfuzzer@2MiB", "--max-len"),
        ("--arms crucible --jobs 9999", "a core of its own"),
        ("--arms crucible --time 1500ms", "whole seconds"),
        ("--arms crucible --count-field absent", "no seed has a field"),
    ] {
        project.refuses(&format!("experiment run ./reader --out a {flags}"), cause);
    }
    project.refuses("experiment score a", "holds no experiment.json");
}

#[test]
fn a_peer_that_never_gets_going_is_not_scored() {
    let project = Project::new();
    project.build("crashy/needs_a_byte.c", "target", "");
    project.refuses(
        "experiment run ./target --arms libfuzzer --trials 1 --time 2s --out a",
        "survive an empty input",
    );
}
