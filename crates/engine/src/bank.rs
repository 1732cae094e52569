//! Crashes, keyed by kind and top target addresses. A few inputs are kept for each key, and the
//! rest are counted.

use crate::CRASHES;
use crucible_evidence::{
    Admission, Sha256,
    store::{self, StoreError},
};
use crucible_harness::Target;
use foldhash::HashMap;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use std::{collections::BTreeMap, path::Path};

const INPUTS_PER_KEY: usize = 3;
const AT_A_LIMIT: [&str; 2] = ["timeout", "out-of-memory"];
const FRAMES_PER_KEY: usize = 3;
/// A bound on memory where the stacks never repeat.
const CACHED_STACKS: usize = 4096;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct CrashKey {
    pub count: u64,
    pub inputs: Vec<Sha256>,
}

/// `crash-keys.json`. Addresses hold for one build, so a rebuild starts it anew.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CrashKeys {
    pub binary: Sha256,
    pub keys: BTreeMap<String, CrashKey>,
}

impl CrashKeys {
    const FILE: &str = "crash-keys.json";

    pub fn load(folder: &Path, binary: Sha256) -> Result<Self, StoreError> {
        let stored = store::read_optional_record::<Self>(&folder.join(Self::FILE))?;
        let mut record = stored
            .filter(|record| record.binary == binary)
            .unwrap_or(Self { binary, keys: BTreeMap::new() });
        for (name, key) in &mut record.keys {
            // One key covers every hang below a call, and a busy machine can fill it with false ones.
            let renewed = AT_A_LIMIT.iter().any(|kind| name.starts_with(kind));
            key.inputs
                .retain(|input| !renewed && folder.join(CRASHES).join(input.to_string()).exists());
        }
        Ok(record)
    }
}

struct Books {
    record: CrashKeys,
    keys_by_stack: HashMap<String, String>,
    this_run: u64,
}

pub struct Bank<'a> {
    target: &'a Target,
    folder: &'a Path,
    books: Mutex<Books>,
}

impl<'a> Bank<'a> {
    pub fn open(target: &'a Target, folder: &'a Path) -> Result<Self, StoreError> {
        let record = CrashKeys::load(folder, target.digest)?;
        Ok(Self {
            target,
            folder,
            books: Mutex::new(Books { record, keys_by_stack: HashMap::default(), this_run: 0 }),
        })
    }

    /// `fault` is the runtime's record: the kind, then one frame a line.
    pub fn key(&self, fault: &str) -> String {
        if let Some(key) = self.books.lock().keys_by_stack.get(fault) {
            return key.clone();
        }
        let key = self.derive_key(fault);
        let known = &mut self.books.lock().keys_by_stack;
        if known.len() >= CACHED_STACKS {
            known.clear();
        }
        known.insert(fault.into(), key.clone());
        key
    }

    fn derive_key(&self, fault: &str) -> String {
        let mut lines = fault.lines();
        let kind = lines.next().unwrap_or_default();
        let (mut in_target, mut in_entry) = (Vec::new(), Vec::new());
        for (module, offset) in lines.filter_map(|line| line.rsplit_once("+0x")) {
            let Ok(offset) = u64::from_str_radix(offset, 16) else { continue };
            let frames = self.target.symbolizer.frames(Path::new(module), offset);
            if frames.iter().any(|frame| frame.is_target()) {
                in_target.push((offset, frames.last().and_then(|frame| frame.function.clone())));
            } else if frames.iter().any(|frame| frame.role() == crucible_evidence::Role::Harness) {
                in_entry.push((offset, None));
            }
        }
        let address = |(offset, _): &(u64, _)| format!("{offset:#x}");
        let function =
            |frame: &(u64, Option<String>)| frame.1.clone().unwrap_or_else(|| address(frame));
        // These three stop at an arbitrary instruction, so they go by functions that cannot vary.
        let native = in_target.iter().chain(&in_entry).take(FRAMES_PER_KEY).map(address);
        // The innermost of Python's frames are often its standard library's.
        let script = fault.lines().filter_map(|line| line.strip_prefix("  File "));
        let script = script.take(FRAMES_PER_KEY + 1).map(String::from);
        let place: Vec<String> = match kind {
            _ if AT_A_LIMIT.contains(&kind) => in_target.last().map(function).into_iter().collect(),
            "stack-overflow" => {
                in_target.iter().skip(in_target.len() / 2).map(function).min().into_iter().collect()
            }
            _ => native.chain(script).collect(),
        };
        format!("{kind} {}", place.join(" ")).trim_end().into()
    }

    /// Whether no input with this fault has been kept yet.
    pub fn is_new(&self, fault: &str) -> bool {
        let key = self.key(fault);
        self.books.lock().record.keys.get(&key).is_none_or(|crash| crash.inputs.is_empty())
    }

    /// Counts a crash. Returns the input's hash if it was kept.
    pub fn record(&self, fault: &str, input: &[u8]) -> Result<Option<Sha256>, StoreError> {
        let key = self.key(fault);
        let mut books = self.books.lock();
        books.this_run += 1;
        let crash = books.record.keys.entry(key).or_default();
        crash.count += 1;
        if crash.inputs.len() >= INPUTS_PER_KEY || crash.inputs.contains(&Sha256::of(input)) {
            return Ok(None);
        }
        admit(self.folder, self.target, input)?;
        crash.inputs.push(store::write_input(&self.folder.join(CRASHES), input)?);
        Ok(crash.inputs.last().copied())
    }

    pub fn crashes_this_run(&self) -> u64 {
        self.books.lock().this_run
    }

    pub fn save(&self) -> Result<(), StoreError> {
        let record = self.books.lock().record.clone();
        store::write_record(&self.folder.join(CrashKeys::FILE), &record)
    }
}

/// Written before the input, so that a kill leaves no crash of ours without its admission.
pub fn admit(folder: &Path, target: &Target, input: &[u8]) -> Result<(), StoreError> {
    Admission::new(Sha256::of(input), target.digest, "fuzz").save_in(folder)
}
