//! From a row of the catalogue to what is linked or bound.

use super::{
    Driver, Prepared, Progress, flags::Compiler, library, link::Link, package, program, steps,
};
use crate::{
    HarnessError, Python, Settings, cache,
    catalogue::{self, Harness, Package},
    toolchain,
};
use serde_json::Value;
use std::{
    ffi::OsString,
    path::{Path, PathBuf},
};

/// A runtime that is ready to be called.
pub(super) struct Built {
    /// Its source, or the folder in which it is installed.
    pub source: PathBuf,
    /// What an entry point needs on its command line: include folders and archives.
    pub arguments: Vec<String>,
}

pub(super) fn build_runtime(
    harness: &Harness,
    checkout: Option<&Path>,
    compiler: &Compiler,
    progress: Progress<'_>,
) -> Result<Built, HarnessError> {
    let Package { name, folder, .. } = harness.package.clone();
    let prebuilt = harness.package.is_prebuilt();
    let source = match checkout {
        // Python would import another copy, and the report would name this one.
        Some(path) if prebuilt && !path.join(&folder).is_dir() => {
            return Err(HarnessError::NotInstalled { path: path.into(), name, folder });
        }
        Some(checkout) => checkout.to_owned(),
        None => package::source_of(&harness.package, progress)?,
    };
    let mut arguments = Vec::new();
    for cmake in &harness.builds {
        let built = match prebuilt {
            true => source.clone(),
            false => {
                library::build(harness, cmake, &source, checkout.is_none(), compiler, progress)?
            }
        };
        let [source, built] = [&source, &built].map(|folder| folder.display().to_string());
        let fill = |word: &String| word.replace("{build}", &built).replace("{source}", &source);
        arguments.extend(cmake.includes.iter().map(|include| format!("-I{source}/{include}")));
        arguments.extend(cmake.libraries.iter().map(|library| format!("{built}/{library}")));
        arguments.extend(cmake.arguments.iter().map(fill));
    }
    Ok(Built { source, arguments })
}

/// The compiler arguments that give another entry point the pinned runtime of a catalogue harness.
pub fn library_arguments(
    name: &str,
    driver: Driver,
    progress: Progress<'_>,
) -> Result<Vec<String>, HarnessError> {
    let harness = catalogue::find(name)?;
    let compiler = Compiler::new(driver, &harness.settings.sanitizers, progress)?;
    Ok(build_runtime(&harness, None, &compiler, progress)?.arguments)
}

pub(super) fn prepare(
    name: &str,
    checkout: Option<&Path>,
    driver: Driver,
    progress: Progress<'_>,
) -> Result<Prepared, HarnessError> {
    let harness = catalogue::find(name)?;
    let mut settings = harness.settings.clone();
    if settings.is_hosted() && driver != Driver::Crucible {
        return Err(HarnessError::OwnEngineOnly(harness.name));
    }
    let compiler = Compiler::new(driver, &settings.sanitizers, progress)?;
    let Built { source, arguments } = build_runtime(&harness, checkout, &compiler, progress)?;
    let entries = cache::unpack(&harness.package.folder, harness.files)?;
    let inputs = |file: &String| -> Vec<OsString> {
        [entries.join(file).into()].into_iter().chain(arguments.iter().map(Into::into)).collect()
    };
    let program = |compiler, main: &String| {
        let link = Link::without_engine(compiler, inputs(main));
        program::linked(&link, &entries.join(main), progress)
    };
    let importing = |python: Python, source: &Path, is_pinned: bool| {
        let python = Python { entry: entries.join(&python.entry), ..python };
        let in_conda = harness.package.with.iter().find_map(|pin| pin.strip_prefix("python="));
        // Its folder comes first, or a copy that the user has installed would be imported.
        let (interpreter, folder) = match in_conda.filter(|_| is_pinned) {
            Some(version) => (
                source.join("bin/python"),
                source.join(format!("lib/python{version}/site-packages")),
            ),
            None => (toolchain::PYTHON.find()?, source.into()),
        };
        Ok::<_, HarnessError>(Python { interpreter, path: vec![folder], ..python })
    };

    let mut places = vec![("{source}", source.clone())];
    if let Some(writer) = &harness.writer {
        let written = match writer.ends_with(".py") {
            true => {
                // A sanitized build cannot be imported without its sanitizer's runtime.
                let is_pinned = checkout.is_none() || harness.package.is_prebuilt();
                let source = match is_pinned {
                    true => package::source_of(&harness.package, progress)?,
                    false => source.clone(),
                };
                let writer = Python { entry: writer.into(), ..Python::default() };
                steps::written_by_python(&importing(writer, &source, is_pinned)?)
            }
            false => steps::written_by(&program(compiler.clone(), writer)?),
        };
        places.push(("{written}", written?));
    }
    let mut link = None;
    match (&harness.entry, &mut settings.python) {
        (_, Some(python)) => {
            *python = importing(python.clone(), &source, checkout.is_none())?;
            if checkout.is_none() {
                steps::import_once(python, progress)?;
            }
        }
        (Some(entry), _) if settings.command.is_some() => {
            // It gets its sanitizer as any command does, by preloading.
            let plain = Compiler { flags: vec!["-O1".into()], ..compiler };
            places.push(("{entry}", program(plain, entry)?));
        }
        (Some(entry), _) => link = Some(Link::new(driver, compiler, &settings, inputs(entry))?),
        (None, None) => {}
    }
    let mut settings = with_places(&settings, &places)?;
    settings.anchor(&entries)?;
    let package = checkout.map_or(harness.package.to_string(), |checkout| {
        format!("the checkout at {}", checkout.display())
    });
    Ok(Prepared {
        link,
        label: harness.name,
        working_folder: entries,
        settings,
        package: Some(package),
        source_root: source,
    })
}

/// Replaces the name of a place, wherever a setting starts with one.
fn with_places(settings: &Settings, places: &[(&str, PathBuf)]) -> Result<Settings, HarnessError> {
    fn fill(value: &mut Value, places: &[(&str, PathBuf)]) {
        match value {
            Value::Array(items) => items.iter_mut().for_each(|item| fill(item, places)),
            Value::Object(fields) => fields.values_mut().for_each(|field| fill(field, places)),
            Value::String(text) => {
                if let Some((name, path)) = places.iter().find(|(name, _)| text.starts_with(name)) {
                    text.replace_range(..name.len(), &path.to_string_lossy());
                }
            }
            _ => {}
        }
    }
    let filled = serde_json::to_value(settings).and_then(|mut value| {
        fill(&mut value, places);
        serde_json::from_value(value)
    });
    filled.map_err(|cause| HarnessError::Binding(cause.to_string()))
}
