//! Running the manual's examples, briefly and on control targets. The guides are whole scripts,
//! which the tests follow as they are.

use super::manual::{Page, Usage};
use anyhow::{Context, Result};
use crucible_harness::build::pinned_source;
use crucible_process::Tool;
use crucible_workflow::gates::Tally;
use std::{env, path::Path, process::Command};

/// Each of these flags is set to its least, wherever a command has it.
const BRIEFLY: [(&str, &str); 3] = [("--time", "1s"), ("--trials", "1"), ("--jobs", "1")];
/// These need large runtimes, and `make test-heavy` runs them.
const HEAVY: [&str; 2] = ["crucible harness verify --table", "crucible value-run"];

pub fn run(root: &Path, pages: &[Page], program: &Usage, tally: &mut Tally) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let usual = env::var_os("PATH").unwrap_or_default();
    let own = super::crucible()?.with_file_name("");
    let path = env::join_paths([own].into_iter().chain(env::split_paths(&usual)))?;
    let printed = Tool::new(root.join("xtask/stand-ins"))
        .arg(pinned_source("llama/model", &crate::fixtures::quiet)?)
        .folder(folder.path())
        .envs([("PATH", &path)])
        .run()?;
    let stand_ins: Vec<_> = printed.lines().filter_map(|line| line.split_once(" => ")).collect();

    for page in pages.iter().filter(|page| !page.path.starts_with(root.join("docs/guides"))) {
        for example in &page.examples {
            if HEAVY.iter().any(|heavy| example.starts_with(heavy)) {
                continue;
            }
            let line =
                stand_ins.iter().fold(example.clone(), |line, (from, to)| line.replace(from, to));
            let mut command = Command::new("env");
            command.args(brief(&line, program)?).current_dir(folder.path()).env("PATH", &path);
            try_one(example, &mut command, tally);
        }
    }
    Ok(())
}

pub fn try_one(example: &str, command: &mut Command, tally: &mut Tally) {
    let failure = super::ask(command).err().map(|cause| format!("`{example}`: {cause}"));
    tally.check(failure.is_none(), || failure.unwrap_or_default());
}

/// The words for `env`, with `--json`: a record without an error shows that the command did its job.
pub fn brief(line: &str, program: &Usage) -> Result<Vec<String>> {
    let mut words = shlex::split(line).context("its quotes do not match")?;
    words.truncate(words.iter().position(|word| word == ">").unwrap_or(words.len()));
    let start = words.iter().position(|word| word == "crucible").context("it is no command")? + 1;
    let (command, rest) = program.find(&words[start..]);
    let flags_start = words.len() - rest.len();
    for (flag, least) in BRIEFLY.into_iter().filter(|(flag, _)| command.flags.contains(*flag)) {
        match words.iter().position(|word| word == flag) {
            Some(at) if at + 1 < words.len() => words[at + 1] = least.into(),
            // A campaign on a cluster has no trials.
            _ if flag == "--trials" && !words.contains(&"--arms".into()) => {}
            _ => words.insert(flags_start, format!("{flag}={least}")),
        }
    }
    words.insert(start, "--json".into());
    Ok(words)
}
