//! Writing a round trip's manifest, with its identities and receipts.

use super::{Link, Manifest, hashes};
use crate::{
    Names, ValuesError,
    manifest::{self, Bound, Limits},
    receipt::{Identity, Invocation, Receipt, Role},
};
use crucible_evidence::{store::SCHEMA_VERSION, values::Policy};
use std::path::Path;

/// What one tool did.
#[derive(Clone)]
pub struct Step {
    pub identity: Identity,
    pub invocation: Option<Invocation>,
    pub outputs: Vec<Bound>,
}

pub struct Chain<'a> {
    pub source: &'a [Bound],
    pub inputs: &'a [Bound],
    /// In the order of [`Role::ALL`].
    pub steps: &'a [Step; 4],
    pub policy: Policy,
    pub limits: Limits,
    pub names: &'a Names,
}

impl Chain<'_> {
    /// The identities and receipts go into a folder beside the manifest, which is written last.
    pub fn write(&self, path: &Path) -> Result<(), ValuesError> {
        let folder = manifest::folder_for(path)?;
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let records = folder.join(format!("{}.receipts", name.trim_end_matches(".json")));
        let relative = |files: &[Bound]| files.iter().map(|it| it.relative_to(&folder)).collect();
        let link = |role: Role| -> Result<Link, ValuesError> {
            let (step, converted) = (&self.steps[role as usize], &self.steps[0].outputs[..]);
            let file = |kind: &str| records.join(format!("{role}.{kind}.json"));
            let identity = manifest::save(&file("identity"), &step.identity)?;
            let receipt = Receipt {
                schema_version: SCHEMA_VERSION,
                role,
                identity: identity.sha256,
                model: hashes(if role == Role::Reloaded { converted } else { self.source }),
                inputs: hashes(self.inputs),
                outputs: hashes(&step.outputs),
                invocation: step.invocation.clone(),
            };
            Ok(Link {
                identity: identity.relative_to(&folder),
                receipt: manifest::save(&file("receipt"), &receipt)?.relative_to(&folder),
                outputs: relative(&step.outputs),
            })
        };
        let manifest = Manifest {
            schema_version: SCHEMA_VERSION,
            policy: self.policy,
            limits: self.limits,
            names: self.names.clone(),
            source: relative(self.source),
            inputs: relative(self.inputs),
            converter: link(Role::Converter)?,
            reference: link(Role::Reference)?,
            direct: link(Role::Direct)?,
            reloaded: link(Role::Reloaded)?,
        };
        manifest::save(path, &manifest)?;
        Ok(())
    }
}
