//! The statistics against SciPy and lifelines. `expected.py` writes the expected values.

use crucible_workflow::experiment::statistics::{
    Wait, kaplan_meier, log_rank, mann_whitney, summarize,
};
use serde::de::DeserializeOwned;
use serde_json::Value;

fn cases(name: &str) -> Vec<Value> {
    let cases: Vec<Value> =
        get(&serde_json::from_str(include_str!("expected.json")).unwrap(), name);
    assert!(!cases.is_empty());
    cases
}

fn get<T: DeserializeOwned>(case: &Value, name: &str) -> T {
    serde_json::from_value(case[name].clone()).unwrap()
}

#[track_caller]
fn assert_close(found: f64, expected: f64, case: &Value) {
    assert!(
        (found - expected).abs() <= 1e-12 + 1e-8 * expected.abs(),
        "{found} is not {expected} in {case}"
    );
}

#[test]
fn medians_and_their_intervals() {
    for case in cases("medians") {
        let summary = summarize(&get::<Vec<f64>>(&case, "values"));
        assert_eq!(summary.median, get::<f64>(&case, "median"), "{case}");
        assert_eq!(summary.interval, get::<[f64; 2]>(&case, "interval"), "{case}");
        assert_close(summary.confidence, get(&case, "confidence"), &case);
    }
}

#[test]
fn mann_whitney_with_and_without_ties() {
    for case in cases("ranks") {
        let test =
            mann_whitney(&get::<Vec<f64>>(&case, "sample"), &get::<Vec<f64>>(&case, "other"));
        for (found, name) in [(test.u, "u"), (test.p, "p"), (test.a12, "a12")] {
            assert_close(found, get(&case, name), &case);
        }
    }
}

#[test]
fn survival_with_ties_and_censored_trials() {
    for case in cases("survivals") {
        let [sample, other] = ["sample", "other"].map(|name| {
            let waits = get::<Vec<(f64, bool)>>(&case, name).into_iter();
            waits.map(|(seconds, observed)| Wait { seconds, observed }).collect::<Vec<_>>()
        });
        let (curve, steps) = (kaplan_meier(&sample), get::<Vec<(f64, f64)>>(&case, "steps"));
        assert_eq!(curve.median_seconds, get::<Option<f64>>(&case, "median"), "{case}");
        assert_eq!(curve.steps.len(), steps.len(), "{case}");
        for (found, expected) in curve.steps.into_iter().zip(steps) {
            assert_eq!(found.0, expected.0, "{case}");
            assert_close(found.1, expected.1, &case);
        }
        let test = log_rank(&sample, &other).unwrap();
        assert_close(test.chi_squared, get(&case, "chi_squared"), &case);
        assert_close(test.p, get(&case, "p"), &case);
    }
}

#[test]
fn without_any_event_there_is_no_log_rank_test() {
    let censored = [Wait { seconds: 10.0, observed: false }; 3];
    assert!(log_rank(&censored, &censored).is_none());
}
