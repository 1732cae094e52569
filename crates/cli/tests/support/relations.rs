//! A folder that holds a build of the control reader, `./reader`, and the program to run in it.

use serde_json::Value;
use std::{path::PathBuf, process::Command};

const ENTRY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../controls/relations/reader.cpp");

pub struct Bench(tempfile::TempDir);

impl Bench {
    pub fn new() -> Self {
        let bench = Self(tempfile::tempdir().unwrap());
        std::os::unix::fs::symlink(ENTRY, bench.path("reader.cpp")).unwrap();
        bench.succeeds("harness build --entry reader.cpp --out reader");
        bench
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    #[track_caller]
    pub fn succeeds(&self, arguments: &str) -> Value {
        self.run(arguments, 0)
    }

    #[track_caller]
    pub fn refuses(&self, arguments: &str, cause: &str) {
        let error = self.run(arguments, 2)["error"].to_string();
        assert!(error.contains(cause), "{arguments}: {error}");
    }

    #[track_caller]
    fn run(&self, arguments: &str, code: i32) -> Value {
        let mut command = Command::new(env!("CARGO_BIN_EXE_crucible"));
        let output =
            command.current_dir(&self.0).arg("--json").args(arguments.split(' ')).output().unwrap();
        let errors = String::from_utf8_lossy(&output.stderr);
        assert_eq!(output.status.code(), Some(code), "{arguments}: {errors}");
        serde_json::from_slice(&output.stdout).unwrap()
    }
}
