//! One model through all four tools.

use super::{
    settings::Settings,
    tool::{Failure, Model, Tool},
};
use crate::WorkflowError;
use crucible_evidence::values::{Policy, Treatment, Verdict};
use crucible_process::Sandbox;
use crucible_report::value_headline;
use crucible_values::{
    CEILING_BYTES, Names, Request, diff,
    manifest::{Bound, Limits},
    receipt::Role,
    roundtrip::{self, Chain, Roundtrip, Step},
};
use std::path::Path;

pub const MANIFEST: &str = "roundtrip.json";

pub struct Pipeline<'a> {
    settings: &'a Settings,
    /// In the order of [`Role::ALL`].
    tools: [Tool<'a>; 4],
    inputs: Vec<Bound>,
}

/// A model that every tool took.
pub struct Pass {
    steps: [Step; 4],
    converted: Model,
}

/// Leaves the function with a tool's failure.
macro_rules! succeeded {
    ($outcome:expr) => {
        match $outcome? {
            Ok(step) => step,
            Err(failure) => return Ok(Err(failure)),
        }
    };
}

impl<'a> Pipeline<'a> {
    pub fn new(settings: &'a Settings, sandbox: Sandbox) -> Result<Self, WorkflowError> {
        let [converter, reference, direct, reloaded] =
            Role::ALL.map(|role| Tool::new(role, settings, sandbox));
        let inputs = settings.inputs.iter().map(|input| Bound::of(&settings.folder.join(input)));
        let tools = [converter?, reference?, direct?, reloaded?];
        Ok(Self { settings, tools, inputs: inputs.collect::<Result<_, _>>()? })
    }

    /// NaNs are equal here: the same NaN on both sides is no disagreement between tools.
    pub fn policy_among_tools(&self) -> Policy {
        Policy { nan: Treatment::Equal, ..self.settings.policy }
    }

    fn limits(&self) -> Limits {
        Limits { max_bytes: self.settings.limits.file.0.min(CEILING_BYTES) }
    }

    /// Each tool writes to a folder of its own below `folder`.
    pub fn run(
        &self,
        model: &Model,
        folder: &Path,
        announce: &dyn Fn(Role),
    ) -> Result<Result<Pass, Failure>, WorkflowError> {
        let run = |role: Role, model| {
            announce(role);
            self.tools[role as usize].run(model, &self.inputs, &folder.join(role.to_string()))
        };
        let reference = succeeded!(run(Role::Reference, model));
        let direct = succeeded!(run(Role::Direct, model));
        let converter = succeeded!(run(Role::Converter, model));
        let (files, out) = (converter.outputs.clone(), folder.join(Role::Converter.to_string()));
        let path = match (&self.settings.converted_model, &files[..]) {
            (Some(name), _) => match files.iter().find(|file| file.path == out.join(name)) {
                Some(file) => file.path.clone(),
                None => {
                    let (role, cause) = (Role::Converter, format!("wrote no {}", name.display()));
                    return Ok(Err(Failure { role, was_killed: false, cause, output: Vec::new() }));
                }
            },
            (None, [only]) => only.path.clone(),
            (None, _) => out,
        };
        let converted = Model { path, files };
        let reloaded = succeeded!(run(Role::Reloaded, &converted));
        Ok(Ok(Pass { steps: [converter, reference, direct, reloaded], converted }))
    }

    /// Writes the manifest, and judges it as anyone else would.
    pub fn judge(
        &self,
        model: &Model,
        pass: &Pass,
        policy: Policy,
        folder: &Path,
    ) -> Result<Roundtrip, WorkflowError> {
        let chain = Chain {
            source: &model.files,
            inputs: &self.inputs,
            steps: &pass.steps,
            policy,
            limits: self.limits(),
            names: &self.settings.names,
        };
        chain.write(&folder.join(MANIFEST))?;
        Ok(roundtrip::run(&folder.join(MANIFEST)))
    }

    /// Runs each runtime once more, and names the first that does not agree with itself.
    pub fn instability(
        &self,
        model: &Model,
        pass: &Pass,
        folder: &Path,
    ) -> Result<Option<String>, WorkflowError> {
        for role in [Role::Reference, Role::Direct, Role::Reloaded] {
            let model = if role == Role::Reloaded { &pass.converted } else { model };
            let out = folder.join(format!("{role}-again"));
            let again = match self.tools[role as usize].run(model, &self.inputs, &out)? {
                Ok(step) => step,
                Err(Failure { cause, .. }) => {
                    return Ok(Some(format!("{role} {cause} when it ran again")));
                }
            };
            let files = [&pass.steps[role as usize], &again].map(|step| &step.outputs[0]);
            let diff = diff(&Request {
                paths: files.map(|file| file.path.as_path()),
                bound: Some(files.map(|file| file.sha256)),
                policy: self.policy_among_tools(),
                names: &Names::new(),
                max_bytes: [self.limits().max_bytes; 2],
                draws: false,
            });
            if diff.verdict != Verdict::Match {
                let how = value_headline(&diff);
                return Ok(Some(format!("{role} does not agree with itself: {how}")));
            }
        }
        Ok(None)
    }
}
