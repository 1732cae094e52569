//! The two figures of targets without coverage.

use crate::{breadth::Notes, fixtures};
use anyhow::{Context, Result, ensure};
use crucible_engine::Plan;
use crucible_evidence::{Ending, store};
use crucible_harness::{Argument, Purpose, Target};
use crucible_process::{Launch, Tool};
use crucible_workflow::{engines::Engine, seeds::Seeds};
use parking_lot::Mutex;
use std::{
    collections::HashSet,
    path::Path,
    time::{Duration, Instant},
};

const MAX_LEN: usize = 64 << 10;
const PROCESSES: usize = 20;
/// Arguments: the entry point, its function, the model, what the function takes, and folders.
const ONE_INPUT: &str = "\
import runpy, sys, types
entry, function, model, argument, *sys.path[:0] = sys.argv[1:]
load = runpy.run_path(entry)[function]
try:
    result = load(model if argument == 'path' else open(model, 'rb').read())
    isinstance(result, types.GeneratorType) and list(result)
except Exception:
    pass";

/// The peer gets every advantage: no ASan, and no time counted for its sandbox or for mutation.
pub fn python_path(folder: &Path, target: &Target, seconds: u64) -> Result<()> {
    let python = target.settings.python.as_ref().context("this is no Python harness")?;
    let seeds = Seeds::gather(target, None, None, MAX_LEN, &Notes)?;
    let survivors = Mutex::new(Vec::new());
    let tap =
        |input: &[u8], survived: bool, _| survivors.lock().extend(survived.then(|| input.to_vec()));
    let plan = Plan {
        format: seeds.format,
        max_len: MAX_LEN,
        tap: Some(&tap),
        ..fixtures::plan(target, folder, seconds)
    };
    let totals = fixtures::campaign(Engine::Crucible, plan, &seeds.inputs)?;
    let forked = totals.executions as f64 / totals.seconds;

    // A wrapper such as pyenv's would be timed too.
    let interpreter =
        Tool::new(&python.interpreter).args(["-c", "import sys; print(sys.executable)"]).run()?;
    let interpreter = interpreter.trim();
    let timed = |launch: Launch| -> Result<Duration> {
        let started = Instant::now();
        let finished = launch.run(Duration::from_secs(60), 4096)?;
        ensure!(finished.ending == Ending::Exited(0), "{}", finished.output);
        Ok(started.elapsed())
    };
    let survivors = survivors.into_inner();
    let mut times = Vec::new();
    for input in survivors.iter().step_by(survivors.len().div_ceil(PROCESSES).max(1)) {
        let launch = target.launch(Path::new(interpreter))?.named(interpreter);
        let extension = seeds.format.map_or("bin", |it| it.extension());
        let model = launch.scratch().join("mutant").with_extension(extension);
        store::write(&model, input)?;
        let argument = if python.argument == Argument::Path { "path" } else { "bytes" };
        let launch =
            (launch.args(["-c", ONE_INPUT]).args([&python.entry]).args([&python.function]))
                .args([&model])
                .args([argument])
                .args(python.path.iter().map(|it| it.as_path()).chain(python.entry.parent()))
                .envs([("OMP_NUM_THREADS", "1"), ("OPENBLAS_NUM_THREADS", "1")]);
        times.push(timed(launch)?.saturating_sub(timed(target.launch(Path::new("/bin/true"))?)?));
    }
    ensure!(!times.is_empty(), "the target survived no input");
    let fresh = times.len() as f64 / times.iter().sum::<Duration>().as_secs_f64();
    println!("a process for each of {} mutants: {fresh:.1}/s", times.len());
    println!(
        "campaign, with its start and its {} crashes: {forked:.0}/s, {:.0}x",
        totals.crashes,
        forked / fresh
    );
    Ok(())
}

/// Both arms have the same engine, seeds and feedback. One has the format, and the other only bytes.
pub fn outcomes(folder: &Path, target: &Target, seconds: u64, trials: u64) -> Result<()> {
    let seeds = Seeds::gather(target, None, None, MAX_LEN, &Notes)?;
    ensure!(seeds.format.is_some(), "the harness has no format, so both arms would be the same");
    let mut sums = [0; 2];
    for trial in 0..trials {
        for (arm, (name, format)) in
            [("Crucible", seeds.format), ("bytes", None)].into_iter().enumerate()
        {
            let folder = folder.join(format!("{name}-{trial}"));
            let survivors = Mutex::new(HashSet::new());
            let tap = |input: &[u8], survived: bool, _| {
                survivors.lock().extend(survived.then(|| input.to_vec()))
            };
            let plan = Plan {
                format,
                tap: Some(&tap),
                seed: trial + 1,
                max_len: MAX_LEN,
                ..fixtures::plan(target, &folder, seconds)
            };
            let totals = fixtures::campaign(Engine::Crucible, plan, &seeds.inputs)?;
            let (rejections, structures) = judge(target, &survivors.into_inner())?;
            println!(
                "{name}: {rejections} rejections and {structures} accepted structures in {} executions",
                totals.executions
            );
            sums[arm] += rejections + structures;
        }
    }
    println!("Ratio: {:.2}", sums[0] as f64 / sums[1] as f64);
    Ok(())
}

/// Runs every input again, kept or not, and counts by a rule other than the engine's. A structure counts only as the
/// entry point gives it, since a format's own would favour the arm that has the format.
fn judge(target: &Target, inputs: &HashSet<Vec<u8>>) -> Result<(usize, usize)> {
    let (mut server, request) =
        (target.serve(Purpose::Campaign)?, target.request(Purpose::Campaign));
    let (mut rejections, mut structures) = (HashSet::new(), HashSet::new());
    for input in inputs {
        if server.run(input, &request)?.ending != Ending::Returned {
            server = target.serve(Purpose::Campaign)?;
            continue;
        }
        let results = server.results();
        match results.messages() {
            message if message.is_empty() => {
                _ = structures.insert((results.stages(), results.structure()))
            }
            message => {
                let (mut words, echoed) = (prose(&message), String::from_utf8_lossy(input));
                words.retain(|word| !echoed.contains(word));
                rejections.insert(words);
            }
        }
    }
    Ok((rejections.len(), structures.len()))
}

/// The lower-case words outside quotes and brackets. Names, operators, types and numbers all go.
fn prose(message: &str) -> Vec<String> {
    let (mut depth, mut quote, mut outside) = (0u32, None, String::new());
    let mut previous = ' ';
    for character in message.chars() {
        match (quote, character) {
            (Some(open), _) => quote = Some(open).filter(|&open| open != character),
            (_, '\'' | '"') if !previous.is_alphabetic() => quote = Some(character),
            (_, '(' | '[' | '{') => depth += 1,
            (_, ')' | ']' | '}') => depth = depth.saturating_sub(1),
            _ if depth == 0 => outside.push(character),
            _ => {}
        }
        previous = character;
    }
    let words = outside.split_whitespace().map(|word| word.trim_end_matches(['.', ',', ':', ';']));
    let is_prose =
        |word: &&str| word.len() > 2 && word.bytes().all(|byte| byte.is_ascii_lowercase());
    words.filter(is_prose).map(Into::into).collect()
}
