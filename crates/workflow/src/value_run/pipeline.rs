//! One model through all four tools.

use super::{
    settings::Settings,
    tool::{Failure, Model, Tool},
};
use crate::WorkflowError;
use crucible_evidence::values::{Diff, Policy, Treatment, Verdict};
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

/// A runtime, the model that it was given, and what it made of it.
pub type Ran<'a> = (Role, &'a Model, &'a Step);

impl Pass {
    pub fn runtimes<'a>(&'a self, source: &'a Model) -> [Ran<'a>; 3] {
        [(Role::Reference, source), (Role::Direct, source), (Role::Reloaded, &self.converted)]
            .map(|(role, model)| (role, model, &self.steps[role as usize]))
    }
}

type Attempt<T> = Result<Result<T, Failure>, WorkflowError>;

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
        // The source model is bound too, and may be far larger than what a tool may write.
        let usual = Limits::default().max_bytes;
        Limits { max_bytes: self.settings.limits.file.0.clamp(usual, CEILING_BYTES) }
    }

    /// Each tool writes to a folder of its own below `folder`.
    fn step(&self, role: Role, model: &Model, folder: &Path) -> Attempt<Step> {
        self.tools[role as usize].run(model, &self.inputs, &folder.join(role.to_string()))
    }

    pub fn run(&self, model: &Model, folder: &Path, announce: &dyn Fn(Role)) -> Attempt<Pass> {
        let loaded = succeeded!(self.load(model, folder, announce));
        self.convert(model, loaded, folder, announce)
    }

    /// The reference's output, and that of the direct load.
    pub fn load(
        &self,
        model: &Model,
        folder: &Path,
        announce: &dyn Fn(Role),
    ) -> Attempt<[Step; 2]> {
        announce(Role::Reference);
        let reference = succeeded!(self.step(Role::Reference, model, folder));
        announce(Role::Direct);
        Ok(Ok([reference, succeeded!(self.step(Role::Direct, model, folder))]))
    }

    pub fn convert(
        &self,
        model: &Model,
        [reference, direct]: [Step; 2],
        folder: &Path,
        announce: &dyn Fn(Role),
    ) -> Attempt<Pass> {
        announce(Role::Converter);
        let converter = succeeded!(self.step(Role::Converter, model, folder));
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
        announce(Role::Reloaded);
        let reloaded = succeeded!(self.step(Role::Reloaded, &converted, folder));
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

    pub fn compare(&self, steps: [&Step; 2]) -> Diff {
        let files = steps.map(|step| &step.outputs[0]);
        diff(&Request {
            paths: files.map(|file| file.path.as_path()),
            bound: Some(files.map(|file| file.sha256)),
            policy: self.policy_among_tools(),
            names: &Names::new(),
            max_bytes: [self.limits().max_bytes; 2],
            draws: false,
        })
    }

    /// Runs each runtime once more, and names the first that does not agree with itself.
    pub fn instability<'s>(
        &self,
        runs: impl IntoIterator<Item = Ran<'s>>,
        folder: &Path,
    ) -> Result<Option<String>, WorkflowError> {
        for (role, model, first) in runs {
            let out = folder.join(format!("{role}-again"));
            let again = match self.tools[role as usize].run(model, &self.inputs, &out)? {
                Ok(step) => step,
                Err(Failure { cause, .. }) => {
                    return Ok(Some(format!("{role} {cause} when it ran again")));
                }
            };
            let diff = self.compare([first, &again]);
            if diff.verdict != Verdict::Match {
                let how = value_headline(&diff);
                return Ok(Some(format!("{role} does not agree with itself: {how}")));
            }
        }
        Ok(None)
    }
}
