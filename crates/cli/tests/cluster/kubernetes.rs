//! The manifest, and its container's command. No cluster takes part.

use super::{states, with_faults};
use crate::common::{CRUCIBLE, Project};
use crucible_workflow::cluster::kubernetes::WORK;
use std::{path::Path, process::Command};

const SUBMIT: &str = "cluster submit faults --timeout 300ms --time 1s --shards 1 \
                      --scheduler kubernetes --image fuzzing:1";

#[test]
fn the_containers_command_runs_its_shard() {
    let project = with_faults();
    project.refuses(&format!("{SUBMIT} --store store"), "--volume-claim");
    project.succeeds(&format!("{SUBMIT} --store $(HOME) --volume-claim results"));
    let pod = project.record("crucible-job.json")["spec"]["template"]["spec"].take();
    assert_eq!(pod["volumes"][1]["persistentVolumeClaim"]["claimName"], "results");

    // What the kubelet does: expand the variables, and mount the empty folder.
    let expand = |word: &serde_json::Value| {
        let parts = word.as_str().unwrap().split("$$");
        let parts =
            parts.map(|it| it.replace("$(JOB_COMPLETION_INDEX)", "0").replace("$(HOME)", "/"));
        parts.collect::<Vec<_>>().join("$").replace(WORK, project.path("pod").to_str().unwrap())
    };
    let words: Vec<_> =
        pod["containers"][0]["command"].as_array().unwrap().iter().map(expand).collect();
    let folders = [Path::new(CRUCIBLE).parent().unwrap(), Path::new("/usr/bin")];
    let mut container = Command::new(&words[0]);
    container.args(&words[1..]).current_dir("/").env_clear();
    project.expect(container.env("PATH", std::env::join_paths(folders).unwrap()), 0);
    assert_eq!(states(&project.succeeds("cluster status --store $(HOME)")), ["done"]);
}

#[test]
#[ignore = "installs Kubernetes's schemas with pip; `make test-heavy` runs it"]
fn the_manifest_is_valid_under_its_schema() {
    let project = with_faults();
    let tools = Path::new(env!("CARGO_TARGET_TMPDIR")).join("kubernetes-validate");
    let validator = tools.join("bin/kubernetes-validate");
    if !validator.exists() {
        project.expect(Command::new("python3").args(["-m", "venv"]).arg(&tools), 0);
        let mut pip = Command::new(tools.join("bin/pip"));
        project.expect(pip.args(["install", "kubernetes-validate==1.37.0"]), 0);
    }
    let validate = |project: &Project, code| {
        let mut validate = Command::new(&validator);
        project.expect(validate.arg("--strict").arg(project.path("crucible-job.json")), code);
    };
    project.succeeds(&format!("{SUBMIT} --store store --volume-claim results --secret keys"));
    validate(&project, 0);
    project.edit_record("crucible-job.json", |it| it["spec"]["completionsMode"] = "Indexed".into());
    validate(&project, 1);
}
