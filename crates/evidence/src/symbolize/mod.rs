//! Addresses to functions and lines, without starting a process.

mod dwarf;
mod module;

use crate::{Frame, ProcessFacts, TextEvidence, frame::FrameLine};
use module::Module;
use std::{
    collections::HashMap,
    fmt::Write,
    path::{Path, PathBuf},
    sync::{Arc, Mutex, OnceLock},
};

type LazyModule = Arc<OnceLock<Option<Mutex<Module>>>>;

/// Share one among threads. Each module is mapped on first use, and each address looked up once,
/// so a rebuilt binary needs a new symbolizer.
#[derive(Default)]
pub struct Symbolizer {
    modules: Mutex<HashMap<PathBuf, LazyModule>>,
}

impl Symbolizer {
    pub fn new() -> Self {
        Self::default()
    }

    /// The frames at an address, innermost first: one, and one more for each inlined call.
    ///
    /// `offset` is the address less the module's load bias, which is zero without PIE. For a
    /// return address, subtract one as the sanitizers do.
    pub fn frames(&self, module: &Path, offset: u64) -> Arc<[Frame]> {
        self.with_module(module, |module| module.frames(offset)).unwrap_or_else(|| {
            let module = Some(module.display().to_string());
            [Frame { module, offset: Some(offset), ..Frame::default() }].into()
        })
    }

    /// Rewrites the raw frames of a report. All other lines stay as they are.
    pub fn symbolize(&self, report: &str) -> String {
        let mut symbolized = String::with_capacity(report.len() * 2);
        let mut inlined = 0;
        for line in report.split_inclusive('\n') {
            // A last line without its end may be cut off, and must stay recognizably so.
            let Some(parsed) = FrameLine::parse(line).filter(|_| line.ends_with('\n')) else {
                symbolized.push_str(line);
                continue;
            };
            if parsed.number == 0 {
                inlined = 0;
            }
            let first = parsed.number.saturating_add(inlined);
            let Some(frames) = self.resolve(&parsed) else {
                let (old, new) = (format!("#{}", parsed.number), format!("#{first}"));
                symbolized.push_str(&line.replacen(&old, &new, 1));
                continue;
            };
            let address = if parsed.address.is_empty() { "0x0" } else { parsed.address };
            for (depth, frame) in frames.iter().enumerate() {
                let number = first.saturating_add(depth);
                // A line shows a source or a module, and only the module marks the interpreter.
                let file = frame.file.clone().filter(|_| !frame.is_python_interpreter());
                let frame = Frame { file, ..frame.clone() };
                let _ = writeln!(symbolized, "    #{number} {address} in {frame}");
            }
            inlined += frames.len() - 1;
        }
        symbolized
    }

    /// Symbolizes an execution's report in place. Facts that were bound to the raw text are bound
    /// to the new one; facts of another execution stay unbound.
    pub fn symbolize_execution(&self, text: &mut TextEvidence, facts: &mut ProcessFacts) {
        let bound = facts.text == text.digest();
        text.report = self.symbolize(&text.report);
        if bound {
            facts.text = text.digest();
        }
    }

    fn resolve(&self, line: &FrameLine) -> Option<Arc<[Frame]>> {
        let Frame { function: None, module: Some(path), offset: Some(offset), .. } = &line.frame
        else {
            return None;
        };
        let frames = self.with_module(Path::new(path), |module| {
            line.build_id.is_none_or(|id| module.has_build_id(id)).then(|| module.frames(*offset))
        })??;
        frames.iter().any(|frame| frame.function.is_some()).then_some(frames)
    }

    fn with_module<T>(&self, path: &Path, ask: impl FnOnce(&mut Module) -> T) -> Option<T> {
        let slot = self.modules.lock().ok()?.entry(path.into()).or_default().clone();
        let module = slot.get_or_init(|| Module::open(path).map(Mutex::new)).as_ref()?;
        Some(ask(&mut *module.lock().ok()?))
    }
}
