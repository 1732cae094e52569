//! A scratch project in which the real binary runs.

mod daemons;
mod servers;

pub use daemons::{Daemon, conda_programs, private_network};

use serde_json::Value;
use std::{
    fs,
    path::{Path, PathBuf},
    process::{Child, Command, Output, Stdio},
    time::{Duration, Instant},
};

pub const CRUCIBLE: &str = env!("CARGO_BIN_EXE_crucible");

pub struct Project {
    folder: tempfile::TempDir,
    /// Every command gets these.
    pub variables: Vec<(&'static str, String)>,
}

pub fn signal(child: &Child, signal: i32) {
    // SAFETY: the child is ours and not yet reaped, so its id names no other process.
    unsafe { libc::kill(child.id() as i32, signal) };
}

pub fn control_source(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../controls").join(name)
}

pub fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into()
}

pub fn wait_until(what: &str, mut done: impl FnMut() -> bool) {
    let started = Instant::now();
    while !done() {
        assert!(started.elapsed() < Duration::from_secs(90), "still waiting until {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

/// One field of each element of a JSON array, as text.
pub fn column(rows: &Value, pointer: &str) -> Vec<String> {
    let cell =
        |row: &Value| row.pointer(pointer).and_then(Value::as_str).unwrap_or_default().to_owned();
    rows.as_array().unwrap().iter().map(cell).collect()
}

impl Project {
    /// The folder's name has a space and an accent, as users' folders do.
    pub fn new() -> Self {
        let folder = tempfile::Builder::new().prefix("my modèls ").tempdir().unwrap();
        Self { folder, variables: Vec::new() }
    }

    /// With a build of the relations control, `./reader`.
    pub fn with_reader() -> Self {
        let project = Self::new();
        std::os::unix::fs::symlink(
            control_source("relations/reader.cpp"),
            project.path("reader.cpp"),
        )
        .unwrap();
        project.build("relations/reader.cpp", "reader", "");
        project
    }

    #[track_caller]
    pub fn succeeds(&self, line: &str) -> Value {
        self.json(line, 0)
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    pub fn record(&self, name: &str) -> Value {
        serde_json::from_slice(&self.read(name)).unwrap()
    }

    pub fn edit_record(&self, name: &str, edit: impl FnOnce(&mut Value)) {
        let mut record = self.record(name);
        edit(&mut record);
        self.write(name, record.to_string());
    }

    pub fn files(&self, folder: &str) -> Vec<PathBuf> {
        crucible_evidence::store::files_below(&self.path(folder)).unwrap_or_default()
    }

    /// `line` is split at spaces.
    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(CRUCIBLE);
        command.current_dir(self.folder.path()).args(line.split_whitespace());
        command.envs(self.variables.clone());
        command
    }

    pub fn spawn(&self, line: &str) -> Child {
        self.command(line).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap()
    }

    #[track_caller]
    pub fn expect(&self, command: &mut Command, code: i32) -> Output {
        let output = command.output().unwrap();
        assert_eq!(
            output.status.code(),
            Some(code),
            "{command:?}\n{}{}",
            text(&output.stdout),
            text(&output.stderr)
        );
        output
    }

    #[track_caller]
    pub fn run(&self, line: &str, code: i32) -> String {
        text(&self.expect(&mut self.command(line), code).stdout)
    }

    #[track_caller]
    pub fn json(&self, line: &str, code: i32) -> Value {
        let record: Value =
            serde_json::from_str(&self.run(&format!("--json {line}"), code)).unwrap();
        assert_eq!(record["schema_version"], 1);
        record
    }

    /// The command exits 2, and its message holds `cause`.
    #[track_caller]
    pub fn refuses(&self, line: &str, cause: &str) {
        let message = text(&self.expect(&mut self.command(line), 2).stderr);
        assert!(message.contains(cause), "{cause:?} is not in: {message}");
    }

    /// Builds a file of `controls/`. `rest` is the rest of the command line.
    #[track_caller]
    pub fn build(&self, control: &str, binary: &str, rest: &str) {
        let mut command = self.command(&format!("harness build --out {binary} --entry"));
        self.expect(command.arg(control_source(control)).args(rest.split_whitespace()), 0);
    }

    /// A libFuzzer binary that Crucible had no part in.
    pub fn build_foreign(&self, control: &str, binary: &str, flags: &str) {
        let mut clang = Command::new("clang-19");
        clang.args([
            "-g",
            "-O1",
            "-fsanitize=fuzzer,address,signed-integer-overflow",
            "-fno-sanitize-recover=all",
        ]);
        clang
            .arg("-I")
            .arg(control_source("../runtime"))
            .args(flags.split_whitespace())
            .arg(control_source(control));
        self.expect(
            clang.args(["-fsanitize-link-c++-runtime", "-lstdc++", "-o"]).arg(self.path(binary)),
            0,
        );
    }

    /// The peak resident memory of a command and its children, in MiB.
    #[track_caller]
    pub fn peak_memory(&self, line: &str, code: i32) -> i64 {
        // A process inherits its parent's peak, so a small one stands between the tests and it.
        let measure = "import resource, subprocess as s, sys; \
                       code = s.call(sys.argv[1:], stdout=s.DEVNULL); \
                       print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss); sys.exit(code)";
        let mut python = Command::new("python3");
        python.current_dir(&self.folder).args(["-c", measure, CRUCIBLE]);
        let output = self.expect(python.args(line.split_whitespace()), code);
        text(&output.stdout).trim().parse::<i64>().unwrap() / 1024
    }

    /// Writes the generated seeds to `seeds/`, and a copy of one with this block count to `name`.
    pub fn model_with_blocks(&self, name: &str, blocks: u32) {
        self.run("generate gguf --out seeds", 0);
        let mut model = self.read("seeds/tiny-llama.gguf");
        let key = b"llama.block_count";
        let at = model.windows(key.len()).position(|window| window == key).unwrap() + key.len() + 4;
        model[at..at + 4].copy_from_slice(&blocks.to_le_bytes());
        self.write(name, model);
    }
}
