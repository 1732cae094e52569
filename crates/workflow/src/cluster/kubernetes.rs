//! A job's shards as a Kubernetes Indexed Job.

use super::Job;
use crate::WorkflowError;
use crucible_remote::Location;
use serde_json::{Value, json};

/// Where a pod's shard keeps its folder.
pub const WORK: &str = "/var/crucible";
const RETRIES_OF_A_SHARD: u32 = 6;

pub struct Kubernetes<'a> {
    image: &'a str,
    store: &'a Location,
    secret: Option<&'a str>,
    volume_claim: Option<&'a str>,
}

impl<'a> Kubernetes<'a> {
    pub fn new(
        image: &'a str,
        store: &'a Location,
        secret: Option<&'a str>,
        volume_claim: Option<&'a str>,
    ) -> Result<Self, WorkflowError> {
        let why = match (store, volume_claim) {
            (Location::Folder(_), None) => {
                "pods reach a folder only through a volume: name the one that holds the store with \
                 --volume-claim"
            }
            (Location::Bucket { .. }, Some(_)) => "--volume-claim goes with a store in a folder",
            _ => return Ok(Self { image, store, secret, volume_claim }),
        };
        Err(WorkflowError::Refused(why.into()))
    }

    /// `command` lacks only the shard's index. A shard that is done already ends at once.
    pub fn manifest(&self, job: &Job, command: &[String]) -> Value {
        // Kubernetes would expand `$(NAME)` in a path.
        let words = command.iter().map(|word| word.replace('$', "$$"));
        let command: Vec<_> = words.chain(["$(JOB_COMPLETION_INDEX)".into()]).collect();
        let mut mounts = vec![json!({ "name": "work", "mountPath": WORK })];
        let mut volumes = vec![json!({ "name": "work", "emptyDir": {} })];
        if let Some(claim) = self.volume_claim {
            mounts.push(json!({ "name": "store", "mountPath": self.store.to_string() }));
            volumes
                .push(json!({ "name": "store", "persistentVolumeClaim": { "claimName": claim } }));
        }
        let secrets = self.secret.iter().map(|name| json!({ "secretRef": { "name": name } }));
        // Each target may use its whole limit, and the engine holds the corpus.
        let memory = (job.harness.limits.memory_bytes >> 20) * job.jobs as u64 + 1024;
        let resources = json!({ "cpu": job.jobs.to_string(), "memory": format!("{memory}Mi") });
        let container = json!({
            "name": "shard",
            "image": self.image,
            "command": command,
            "envFrom": secrets.collect::<Vec<_>>(),
            "resources": { "requests": resources, "limits": resources },
            "volumeMounts": mounts,
            "securityContext": {
                "allowPrivilegeEscalation": false,
                "capabilities": { "drop": ["ALL"] },
            },
        });
        json!({
            "apiVersion": "batch/v1",
            "kind": "Job",
            "metadata": { "name": format!("crucible-{}", job.id().short()) },
            "spec": {
                "completionMode": "Indexed",
                "completions": job.shards(),
                "parallelism": job.shards(),
                "backoffLimitPerIndex": RETRIES_OF_A_SHARD,
                // Being pre-empted uses up no retry.
                "podFailurePolicy": { "rules": [{
                    "action": "Ignore",
                    "onPodConditions": [{ "type": "DisruptionTarget", "status": "True" }],
                }] },
                "template": { "spec": {
                    "restartPolicy": "Never",
                    "automountServiceAccountToken": false,
                    "containers": [container],
                    "volumes": volumes,
                } },
            },
        })
    }
}
