use super::Outcome;
use crate::console::Console;
use crucible_evidence::{
    store,
    values::{self, Policy, Tolerance, Treatment},
};
use crucible_report::{value_html, value_lines};
use crucible_triage::Verdict;
use crucible_values::{
    CEILING_BYTES, DEFAULT_MAX_BYTES, Names, Request, ValuesError, diff,
    manifest::{self, Limits},
};
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct Args {
    reference: PathBuf,
    candidate: PathBuf,
    #[command(flatten)]
    rules: Rules,
    /// Also write a page with an error histogram and a heat map
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
}

/// How files are compared.
#[derive(clap::Args)]
pub struct Rules {
    /// Floats match where |candidate - reference| <= atol + rtol * |reference|
    #[arg(long, value_name = "X", default_value = "0", allow_hyphen_values = true)]
    atol: Tolerance,
    /// The tolerance that is relative to the reference
    #[arg(long, value_name = "X", default_value = "0", allow_hyphen_values = true)]
    rtol: Tolerance,
    /// Whether a NaN matches a NaN
    #[arg(long, value_name = "equal|differ", default_value_t = Policy::default().nan)]
    nan: Treatment,
    /// Whether 0.0 matches -0.0
    #[arg(long, value_name = "equal|differ", default_value_t = Policy::default().signed_zero)]
    signed_zero: Treatment,
    /// A JSON object from tensors' names in the reference to their names in the candidate
    #[arg(long, value_name = "FILE")]
    pub map: Option<PathBuf>,
    /// The most that one file may hold, unpacked [default: 64GiB]
    #[arg(long, value_name = "SIZE", value_parser = file_size)]
    max_bytes: Option<u64>,
}

impl Rules {
    pub fn read(&self) -> Result<(Policy, Limits, Names), ValuesError> {
        let Self { atol, rtol, nan, signed_zero, .. } = *self;
        let limits = Limits { max_bytes: self.max_bytes.unwrap_or(DEFAULT_MAX_BYTES) };
        let names = self.map.as_deref().map(manifest::read_names).transpose()?;
        Ok((Policy { atol, rtol, nan, signed_zero }, limits, names.unwrap_or_default()))
    }
}

fn file_size(text: &str) -> Result<u64, &'static str> {
    let size = text.parse::<bytesize::ByteSize>().map_err(|_| "write it like 4096 or 200GiB")?;
    Some(size.0).filter(|&size| size <= CEILING_BYTES).ok_or("the most is 1TiB")
}

pub fn exit(verdict: values::Verdict) -> Verdict {
    match verdict {
        values::Verdict::Match => Verdict::Holds,
        values::Verdict::Diverged => Verdict::Fails,
        values::Verdict::Unknown => Verdict::CannotTell,
    }
}

/// Refuses to write over a file that the command reads.
pub fn keep_apart<'a>(out: &Path, read: impl IntoIterator<Item = &'a Path>) -> anyhow::Result<()> {
    let Ok(real) = out.canonicalize() else { return Ok(()) };
    let is_read = read.into_iter().any(|file| file.canonicalize().is_ok_and(|it| it == real));
    anyhow::ensure!(!is_read, "{} is an input, and would be overwritten", out.display());
    Ok(())
}

pub fn run(args: Args, console: &Console) -> Outcome {
    let (policy, limits, names) = args.rules.read()?;
    let paths = [args.reference.as_path(), &args.candidate];
    args.html.iter().try_for_each(|page| {
        keep_apart(page, paths.into_iter().chain(args.rules.map.as_deref()))
    })?;
    let (max_bytes, draws) = ([limits.max_bytes; 2], args.html.is_some());
    let diff = diff(&Request { paths, bound: None, policy, names: &names, max_bytes, draws });
    if let Some(page) = &args.html {
        store::write(page, value_html(&diff)?)?;
    }
    console.result(&diff, || value_lines(&diff))?;
    Ok(exit(diff.verdict))
}
