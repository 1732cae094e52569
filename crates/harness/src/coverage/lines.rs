//! Line and function coverage from LLVM's tools.

use super::sweep;
use crate::{
    HarnessError, Target,
    build::{Driver, Progress},
    toolchain,
};
use crucible_evidence::{
    demangle,
    store::{self, StoreError},
};
use crucible_process::{ProcessError, Tool};
use serde::{Deserialize, Serialize};
use std::{
    cmp::Reverse,
    collections::BTreeMap,
    path::{Path, PathBuf},
};
use tempfile::TempDir;

const MERGED: &str = "merged.profdata";

/// The counters that a corpus left in a build for coverage.
pub struct Profile {
    binary: PathBuf,
    folder: TempDir,
    inputs: usize,
    unfinished_inputs: usize,
}

#[derive(Debug, Serialize)]
pub struct LineCoverage {
    pub inputs: usize,
    /// They crashed or passed a limit; what they reached until then counts.
    pub unfinished_inputs: usize,
    pub lines: Count,
    pub functions: Count,
    /// The largest first.
    pub unreached: Vec<Function>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Count {
    pub covered: u64,
    #[serde(alias = "count")]
    pub total: u64,
}

#[derive(Debug, Serialize)]
pub struct Function {
    pub name: String,
    pub file: String,
    pub line: u64,
    pub lines: u64,
}

/// The parts of `llvm-cov export` that are of use here.
#[derive(Deserialize)]
struct Export {
    data: [ExportedBinary; 1],
}

#[derive(Deserialize)]
struct ExportedBinary {
    totals: Totals,
    functions: Vec<ExportedFunction>,
}

#[derive(Deserialize)]
struct Totals {
    lines: Count,
    functions: Count,
}

#[derive(Deserialize)]
struct ExportedFunction {
    name: String,
    count: u64,
    filenames: Vec<String>,
    /// The first is the body: its first line and column, its last line and column, and more.
    regions: Vec<Vec<u64>>,
}

impl Profile {
    pub fn measure(
        target: &Target,
        corpus: &Path,
        progress: Progress<'_>,
    ) -> Result<Self, HarnessError> {
        let files = store::files_below(corpus)?;
        if files.is_empty() {
            return Err(HarnessError::Coverage(format!("{} holds no files", corpus.display())));
        }
        let profdata = toolchain::PROFDATA.find()?;
        toolchain::COV.find()?;
        let binary = target.relink(Driver::Coverage, progress)?;
        let folder = tempfile::tempdir().map_err(ProcessError::from)?;
        let raw = folder.path().join("raw");
        std::fs::create_dir(&raw).map_err(StoreError::writing(&raw))?;

        progress(&format!("running {} inputs", files.len()));
        // With %c the counters are written as they change, and with %m all processes share a file.
        let launch = (target.launch(&binary)?.writable(&raw))
            .envs([("LLVM_PROFILE_FILE", raw.join("%m%c.profraw"))]);
        let unfinished_inputs = sweep(target, launch, &files)?.unfinished;
        let merge = Tool::new(profdata).args(["merge", "-sparse", "-o"]);
        merge.arg(folder.path().join(MERGED)).args(store::files_below(&raw)?).run()?;
        Ok(Self { binary, folder, inputs: files.len(), unfinished_inputs })
    }

    pub fn summary(&self) -> Result<LineCoverage, HarnessError> {
        let json = self.llvm_cov("export")?.args(["-skip-expansions", "-skip-branches"]).run()?;
        let Export { data: [ExportedBinary { totals, functions }] } =
            serde_json::from_str(&json)
                .map_err(|cause| HarnessError::Coverage(format!("llvm-cov's export: {cause}")))?;
        Ok(LineCoverage {
            inputs: self.inputs,
            unfinished_inputs: self.unfinished_inputs,
            lines: totals.lines,
            functions: totals.functions,
            unreached: unreached(&functions),
        })
    }

    pub fn write_lcov(&self, file: &Path) -> Result<(), HarnessError> {
        Ok(store::write(file, self.llvm_cov("export")?.arg("-format=lcov").run()?)?)
    }

    pub fn write_html(&self, folder: &Path) -> Result<(), HarnessError> {
        let show = self.llvm_cov("show")?.args(["-format=html", "-show-instantiations=false"]);
        show.arg("-output-dir").arg(folder).run()?;
        Ok(())
    }

    fn llvm_cov(&self, command: &str) -> Result<Tool, HarnessError> {
        let tool = Tool::new(toolchain::COV.find()?).arg(command).arg(&self.binary);
        Ok(tool.arg("-instr-profile").arg(self.folder.path().join(MERGED)))
    }
}

/// A template or inline function is reached if any of its copies is.
fn unreached(functions: &[ExportedFunction]) -> Vec<Function> {
    let mut by_place = BTreeMap::new();
    for function in functions {
        if let (Some(file), Some(&[first, column, last, ..])) =
            (function.filenames.first(), function.regions.first().map(Vec::as_slice))
        {
            let (_, reached) =
                by_place.entry((file, first, column, last)).or_insert((function, false));
            *reached |= function.count > 0;
        }
    }
    let missed = by_place.into_iter().filter(|(_, (_, reached))| !reached);
    let mut missed: Vec<_> = missed
        .map(|((file, first, _, last), (function, _))| Function {
            // A function that is local to a file has that file's name in front.
            name: demangle(function.name.rsplit([':', ';']).next().unwrap_or(&function.name)),
            file: file.clone(),
            line: first,
            lines: last.saturating_sub(first) + 1,
        })
        .collect();
    missed.sort_by_key(|function| Reverse(function.lines));
    missed
}
