//! What an executable file says about itself.

use crate::{HarnessError, Preload};
use crucible_evidence::{Sha256, store::StoreError};
use crucible_process::{Tool, forkserver::RUNTIME_MARKER};
use object::{Object, ObjectSection, ObjectSymbol};
use std::{
    fs::File,
    path::{Path, PathBuf},
};

const LIBFUZZER_MARKER: &str = "ERROR: libFuzzer: deadly signal";

/// What drives the entry point.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Crucible,
    LibFuzzer,
}

pub(crate) struct Binary {
    pub digest: Sha256,
    pub kind: Kind,
    pub has_asan: bool,
    /// libFuzzer refers to the symbol weakly, so every binary names it; few define it.
    pub defines_mutator: bool,
}

impl Binary {
    pub fn read(path: &Path) -> Result<Self, HarnessError> {
        let refuse = |why: &str| HarnessError::NotAHarness { path: path.into(), why: why.into() };
        if path.is_dir() {
            return Err(refuse(
                "it is a folder, and no harness.toml in it has [python] or [command]",
            ));
        }
        let bytes = map(path)?;
        let elf = object::File::parse(&*bytes).map_err(|_| refuse("it is no ELF executable"))?;
        let constants = elf
            .section_by_name(".rodata")
            .and_then(|section| section.data().ok())
            .unwrap_or_default();
        let holds = |text: &str| memchr::memmem::find(constants, text.as_bytes()).is_some();
        let kind = match (holds(RUNTIME_MARKER), holds(LIBFUZZER_MARKER)) {
            (true, _) => Kind::Crucible,
            (false, true) => Kind::LibFuzzer,
            _ => {
                return Err(refuse(
                    "it carries neither libFuzzer nor this version of Crucible's runtime",
                ));
            }
        };
        Ok(Self {
            digest: Sha256::of(&bytes),
            kind,
            has_asan: symbol(&elf, "__asan_init").is_some(),
            defines_mutator: symbol(&elf, "LLVMFuzzerCustomMutator")
                .is_some_and(|symbol| symbol.is_definition()),
        })
    }
}

/// What can be preloaded into a command's program. A script says nothing of what it will run.
pub(crate) fn possible_preload(program: &Path) -> Result<Preload, StoreError> {
    let bytes = map(program)?;
    Ok(match object::File::parse(&*bytes) {
        Ok(elf) if elf.section_by_name(".interp").is_none() => Preload::Nothing,
        Ok(elf) if symbol(&elf, "__asan_init").is_some() => Preload::OwnSanitizer,
        _ => Preload::Asan,
    })
}

fn map(path: &Path) -> Result<memmap2::Mmap, StoreError> {
    let file = File::open(path).map_err(StoreError::reading(path))?;
    // SAFETY: linkers replace a binary and do not rewrite it, so the mapping stays as it is.
    unsafe { memmap2::Mmap::map(&file) }.map_err(StoreError::reading(path))
}

fn symbol<'a, 'f>(elf: &'f object::File<'a>, name: &str) -> Option<object::Symbol<'a, 'f>> {
    let mut symbols = elf.dynamic_symbols().chain(elf.symbols());
    symbols.find(|symbol| symbol.name_bytes() == Ok(name.as_bytes()))
}

/// The shared libraries that the dynamic loader would give `program`, which does not run.
pub(crate) fn shared_libraries(program: &Path) -> Vec<PathBuf> {
    // `ldd` fails on a static binary, which needs none.
    let listing = Tool::new("/usr/bin/ldd").arg(program).run().unwrap_or_default();
    let path_in =
        |line: &str| Some(PathBuf::from(line.split_once(" => ")?.1.rsplit_once(" (0x")?.0));
    listing
        .lines()
        .filter_map(path_in)
        .filter_map(|path| {
            path.canonicalize().ok().map(|real| {
                // The loader opens the library by its own name, in a folder that may be spelt with `..`.
                let folder = path.parent().and_then(|folder| folder.canonicalize().ok());
                folder.zip(path.file_name()).map_or(real, |(folder, name)| folder.join(name))
            })
        })
        .collect()
}
