//! Three outputs of one model, and whether the conversion or the runtime makes them differ.

mod attribution;
mod write;

pub use attribution::Attribution;
pub use write::{Chain, Step};

use crate::{
    CEILING_BYTES, Names, Request, ValuesError, diff,
    manifest::{self, Bound, CEILING_TOTAL_BYTES, Limits, within},
    matrix::NamedDiff,
    receipt::{Identity, Receipt, Role},
};
use crucible_evidence::{
    Sha256,
    store::SCHEMA_VERSION,
    values::{Policy, Treatment, Verdict},
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::path::Path;

/// All that went into the three outputs that `crucible value-roundtrip` compares.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Manifest {
    #[schemars(range(min = 1, max = SCHEMA_VERSION))]
    schema_version: u32,
    #[serde(default)]
    policy: Policy,
    #[serde(default)]
    limits: Limits,
    /// The names that outputs have after conversion, where they change.
    #[serde(default, skip_serializing_if = "Names::is_empty")]
    names: Names,
    /// The files of the source model.
    #[schemars(length(min = 1))]
    source: Vec<Bound>,
    /// What every tool was given beside the model.
    #[serde(default)]
    inputs: Vec<Bound>,
    /// Its outputs are the converted files.
    converter: Link,
    /// Each runtime has one output.
    reference: Link,
    direct: Link,
    reloaded: Link,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Link {
    identity: Bound,
    receipt: Bound,
    #[schemars(length(min = 1))]
    outputs: Vec<Bound>,
}

#[derive(Serialize)]
pub struct Roundtrip {
    pub verdict: Verdict,
    /// `None` if the verdict is unknown.
    pub attribution: Option<Attribution>,
    pub reason: Option<String>,
    pub manifest_sha256: Option<Sha256>,
    pub tools: Vec<Tool>,
    /// Empty unless every file and receipt was verified.
    pub comparisons: Vec<NamedDiff>,
}

#[derive(Serialize)]
pub struct Tool {
    pub role: Role,
    pub name: String,
    pub version: Option<String>,
    /// Whether its receipt records an invocation.
    pub supervised: bool,
}

const PAIRS: [[Role; 2]; 3] = [
    [Role::Reference, Role::Direct],
    [Role::Reference, Role::Reloaded],
    [Role::Direct, Role::Reloaded],
];

pub fn run(path: &Path) -> Roundtrip {
    judge(path).unwrap_or_else(|error| Roundtrip {
        verdict: Verdict::Unknown,
        attribution: None,
        reason: Some(error.to_string()),
        manifest_sha256: None,
        tools: Vec::new(),
        comparisons: Vec::new(),
    })
}

fn judge(path: &Path) -> Result<Roundtrip, ValuesError> {
    let (manifest, sha256, folder) = manifest::load::<Manifest>(path)?;
    let tools = manifest.verify(&folder)?;
    let comparisons = manifest.compare(&folder, manifest.policy);
    let verdicts = |pairs: &[NamedDiff; 3]| pairs.each_ref().map(|pair| pair.diff.verdict);
    let verdict = verdicts(&comparisons).into_iter().max().unwrap_or(Verdict::Unknown);
    // A NaN that differs from itself would make every output look different from every other.
    let has_nans = comparisons.iter().any(|pair| pair.diff.reference.nans > Some(0));
    let telling = match has_nans && manifest.policy.nan == Treatment::Differ {
        true => verdicts(
            &manifest.compare(&folder, Policy { nan: Treatment::Equal, ..manifest.policy }),
        ),
        false => verdicts(&comparisons),
    };
    Ok(Roundtrip {
        verdict,
        attribution: Attribution::of(verdict, telling),
        reason: comparisons.iter().find_map(|pair| pair.diff.reason.clone()),
        manifest_sha256: Some(sha256),
        tools,
        comparisons: comparisons.into(),
    })
}

fn hashes(files: &[Bound]) -> Vec<Sha256> {
    files.iter().map(|file| file.sha256).collect()
}

impl Manifest {
    fn link(&self, role: Role) -> &Link {
        [&self.converter, &self.reference, &self.direct, &self.reloaded][role as usize]
    }

    fn verify(&self, folder: &Path) -> Result<Vec<Tool>, ValuesError> {
        within("max_bytes", self.limits.max_bytes, CEILING_BYTES)?;
        if self.source.is_empty() {
            return Err(ValuesError::Refused("the manifest names no source model".into()));
        }
        let tools = Role::ALL.into_iter().map(|role| self.tool(role, folder));
        let tools = tools.collect::<Result<_, _>>()?;
        let outputs = Role::ALL.into_iter().flat_map(|role| &self.link(role).outputs);
        let files: Vec<_> = self.source.iter().chain(&self.inputs).chain(outputs).collect();
        let total = files.iter().fold(0, |sum, file| file.size(folder).saturating_add(sum));
        within("the size of all files", total, CEILING_TOTAL_BYTES)?;
        files.iter().try_for_each(|file| file.verify(folder, self.limits.max_bytes))?;
        Ok(tools)
    }

    /// Checks that the receipt ties this tool to this model, these inputs and these outputs.
    fn tool(&self, role: Role, folder: &Path) -> Result<Tool, ValuesError> {
        let link = self.link(role);
        let identity: Identity = link.identity.record(folder)?;
        let receipt: Receipt = link.receipt.record(folder)?;
        let model = if role == Role::Reloaded { &self.converter.outputs } else { &self.source };
        let has_failed = receipt.invocation.as_ref().is_some_and(|it| it.exit_code != 0);
        let flaws = [
            (identity.name.trim().is_empty(), "its identity has no name"),
            (link.outputs.is_empty(), "it has no output"),
            (link.outputs.len() > 1 && role != Role::Converter, "it has more than one output"),
            (receipt.role != role, "its receipt is for another role"),
            (receipt.identity != link.identity.sha256, "its receipt is for another tool"),
            (receipt.model != hashes(model), "its receipt is for another model"),
            (receipt.inputs != hashes(&self.inputs), "its receipt is for other inputs"),
            (receipt.outputs != hashes(&link.outputs), "its receipt is for other outputs"),
            (has_failed, "its receipt records a failure"),
        ];
        if let Some((_, flaw)) = flaws.iter().find(|(holds, _)| *holds) {
            return Err(ValuesError::Refused(format!("{role}: {flaw}")));
        }
        let Identity { name, version, .. } = identity;
        Ok(Tool { role, name, version, supervised: receipt.invocation.is_some() })
    }

    /// The hashes are checked once more, on the bytes that are compared.
    fn compare(&self, folder: &Path, policy: Policy) -> [NamedDiff; 3] {
        let unchanged = Names::new();
        PAIRS.map(|roles| {
            let files = roles.map(|role| &self.link(role).outputs[0]);
            let paths = files.map(|file| folder.join(&file.path));
            let diff = diff(&Request {
                paths: [&paths[0], &paths[1]],
                bound: Some(files.map(|file| file.sha256)),
                policy,
                names: if roles[1] == Role::Reloaded { &self.names } else { &unchanged },
                max_bytes: [self.limits.max_bytes; 2],
                draws: false,
            });
            NamedDiff { name: format!("{}_vs_{}", roles[0], roles[1]), diff }
        })
    }
}
