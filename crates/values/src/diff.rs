//! Comparing two files.

use crate::{
    CEILING_BYTES, Names, Unreadable, ValuesError,
    feed::{CHUNK_BYTES, Fed, Wanted, feed},
    file::{Tensor, TensorFile},
    meeting::meet,
    numbers::Comparison,
    pairing::{self, Pair, needs_transposing},
};
use crucible_evidence::{
    Sha256,
    values::{Diff, Figures, Input, Policy, TensorDiff, Verdict},
};
use std::path::Path;

/// For less data than this, a second thread costs more than it saves.
const THREADED_BYTES: u64 = 1 << 20;

/// Each array has the reference's, and then the candidate's.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub paths: [&'a Path; 2],
    /// The hashes that the files must have.
    pub bound: Option<[Sha256; 2]>,
    pub policy: Policy,
    pub names: &'a Names,
    /// The most that each file may hold, unpacked.
    pub max_bytes: [u64; 2],
    /// Whether to gather what a histogram and a heat map need.
    pub draws: bool,
}

pub fn diff(request: &Request<'_>) -> Diff {
    let [reference, candidate] = (request.paths).map(|path| Input {
        path: path.to_string_lossy().into(),
        sha256: None,
        nans: None,
    });
    let mut diff = Diff {
        verdict: Verdict::Unknown,
        reason: None,
        reference,
        candidate,
        policy: request.policy,
        elements: 0,
        mismatches: None,
        tensors: Vec::new(),
    };
    let result = open(request).and_then(|files| compare(request, &files, &mut diff));
    diff.reason = result.err().map(|error| error.to_string());
    diff
}

fn open(request: &Request<'_>) -> Result<[TensorFile; 2], ValuesError> {
    let open = |side: usize| {
        let (path, limit) = (request.paths[side], request.max_bytes[side].min(CEILING_BYTES));
        TensorFile::open(path, limit).map_err(|cause| cause.of(path))
    };
    Ok([open(0)?, open(1)?])
}

fn tensors_of<'a>(pair: &Pair, files: &'a [TensorFile; 2]) -> [Option<&'a Tensor>; 2] {
    [0, 1].map(|side| pair.tensors[side].map(|index| &files[side].tensors[index]))
}

/// Leaves the verdict unknown unless all went well.
fn compare(
    request: &Request<'_>,
    files: &[TensorFile; 2],
    diff: &mut Diff,
) -> Result<(), ValuesError> {
    let pairs = pairing::pairs(files.each_ref().map(|file| &file.tensors[..]), request.names)?;
    let (fed, figures) = measure(request, files, &pairs)?;
    [diff.reference.sha256, diff.candidate.sha256] = fed.each_ref().map(|it| Some(it.sha256));
    for (side, &bound) in request.bound.iter().flatten().enumerate() {
        let found = fed[side].sha256;
        if found != bound {
            return Err(Unreadable::OtherHash { found, bound }.of(request.paths[side]));
        }
    }
    let sum = |count: fn(&Figures) -> u64| figures.iter().map(count).sum::<u64>();
    diff.reference.nans = Some(fed[0].other_nans + sum(|it| it.reference_nans));
    diff.candidate.nans = Some(fed[1].other_nans + sum(|it| it.candidate_nans));
    diff.elements = sum(|it| it.elements);
    diff.mismatches = (!figures.is_empty()).then(|| sum(|it| it.mismatches));
    let mut figures = figures.into_iter();
    let tensor = |pair: Pair| {
        let figures = if pair.is_comparable { figures.next() } else { None };
        let agrees = pair.notes.is_empty() && figures.as_ref().is_some_and(|it| it.mismatches == 0);
        let verdict = if agrees { Verdict::Match } else { Verdict::Diverged };
        let [reference, candidate] = tensors_of(&pair, files).map(|it| Some(it?.header.clone()));
        TensorDiff { verdict, reference, candidate, notes: pair.notes, figures }
    };
    diff.tensors = pairs.into_iter().map(tensor).collect();
    diff.verdict = diff.tensors.iter().map(|it| it.verdict).max().unwrap_or(Verdict::Unknown);
    Ok(())
}

/// Reads both files, and gives the figures of each comparable pair.
fn measure(
    request: &Request<'_>,
    files: &[TensorFile; 2],
    pairs: &[Pair],
) -> Result<([Fed; 2], Vec<Figures>), ValuesError> {
    let (mut comparisons, mut wanted) = (Vec::new(), [Vec::new(), Vec::new()]);
    for pair in pairs.iter().filter(|pair| pair.is_comparable) {
        let [Some(left), Some(right)] = pair.tensors else { continue };
        let (indices, both) = ([left, right], [&files[0].tensors[left], &files[1].tensors[right]]);
        let chunk_len = CHUNK_BYTES / both[0].element.width().max(both[1].element.width());
        for (side, wanted) in wanted.iter_mut().enumerate() {
            let transposed = needs_transposing(both[side], both[1 - side]);
            wanted.push(Wanted { tensor: indices[side], chunk_len, transposed });
        }
        comparisons.push(Comparison {
            types: both.map(|tensor| tensor.element),
            elements: both[0].elements(),
            shape: &both[0].header.shape,
            fortran_order: both.iter().all(|tensor| tensor.header.fortran_order),
            policy: &request.policy,
            draws: request.draws,
        });
    }
    let threads = files.iter().any(|file| file.data_len() > THREADED_BYTES);
    match meet(&comparisons, threads, |side, seat| feed(&files[side], &wanted[side], seat)) {
        ([Ok(left), Ok(right)], tallies) => {
            let figures = comparisons.iter().zip(tallies).map(|(it, tally)| it.figures(tally));
            Ok(([left, right], figures.collect()))
        }
        ([Ok(_) | Err(Unreadable::Abandoned), Err(cause)], _) => Err(cause.of(request.paths[1])),
        ([Err(cause), _], _) => Err(cause.of(request.paths[0])),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::fs;

    /// A safetensors file with a large tensor of one repeated byte under each name.
    fn safetensors(tensors: [(&str, u8); 2]) -> Vec<u8> {
        const LEN: usize = 100_000;
        let entry = |at: usize| {
            let (name, start, end) = (tensors[at].0, at * LEN, (at + 1) * LEN);
            format!(r#""{name}":{{"dtype":"U8","shape":[{LEN}],"data_offsets":[{start},{end}]}}"#)
        };
        let header = format!("{{{},{}}}", entry(0), entry(1));
        let data = tensors.map(|(_, byte)| vec![byte; LEN]).concat();
        [&(header.len() as u64).to_le_bytes(), header.as_bytes(), &data].concat()
    }

    /// A writer that swaps the candidate's data to and fro must never get its other content matched.
    #[test]
    fn a_verdict_is_always_about_the_bytes_that_its_hash_names() {
        use std::{io::Write, sync::atomic::*};
        let folder = tempfile::tempdir().unwrap();
        let paths = ["reference", "candidate"].map(|name| folder.path().join(name));
        fs::write(&paths[0], safetensors([("a", 1), ("b", 2)])).unwrap();
        let contents = [2, 3].map(|byte| safetensors([("b", byte), ("a", 1)]));
        let request = Request {
            paths: [&paths[0], &paths[1]],
            bound: None,
            policy: Policy::default(),
            names: &Names::new(),
            max_bytes: [u64::MAX; 2],
            draws: false,
        };
        for (content, verdict) in contents.iter().zip([Verdict::Match, Verdict::Diverged]) {
            fs::write(&paths[1], content).unwrap();
            assert_eq!(diff(&request).verdict, verdict);
        }
        let (good, is_over) = (Sha256::of(&contents[0]), AtomicBool::new(false));
        let diffs: Vec<Diff> = std::thread::scope(|scope| {
            scope.spawn(|| {
                for content in contents.iter().cycle() {
                    let mut file = fs::File::options().write(true).open(&paths[1]).unwrap();
                    file.write_all(content).unwrap();
                    // The time of the change is hidden, so that only the hashes can tell.
                    file.set_modified(std::time::UNIX_EPOCH).unwrap();
                    std::thread::sleep(std::time::Duration::from_micros(50));
                    if is_over.load(Ordering::Relaxed) {
                        break;
                    }
                }
            });
            let diffs = (0..300).map(|_| diff(&request)).collect();
            is_over.store(true, Ordering::Relaxed);
            diffs
        });
        assert!(diffs.iter().any(|diff| diff.verdict != Verdict::Unknown));
        for diff in diffs.iter().filter(|diff| diff.verdict != Verdict::Unknown) {
            assert_eq!(diff.verdict == Verdict::Match, diff.candidate.sha256 == Some(good));
        }
    }
}
