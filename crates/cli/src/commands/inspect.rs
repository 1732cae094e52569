use super::Outcome;
use crate::{arguments::FormatArgs, console::Console};
use anyhow::anyhow;
use crucible_evidence::store;
use crucible_formats::Document;
use crucible_triage::Verdict;
use crucible_workflow::Mapped;
use serde_json::json;
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct Args {
    file: PathBuf,
    #[command(flatten)]
    format: FormatArgs,
    /// Write the parsed tree out again, which gives the same bytes
    #[arg(long, value_name = "OUT")]
    rewrite: Option<PathBuf>,
}

pub fn parse<'a>(
    path: &Path,
    bytes: &'a [u8],
    format: &FormatArgs,
) -> anyhow::Result<Box<dyn Document + 'a>> {
    let start = bytes[..bytes.len().min(8)].escape_ascii();
    let why =
        if bytes.is_empty() { "it is empty".into() } else { format!("it starts with \"{start}\"") };
    let detect = || crucible_formats::detect_file(&path.to_string_lossy(), bytes);
    let format = format.chosen()?.or_else(detect).ok_or_else(|| {
        anyhow!(
            "{} is in no format that Crucible knows by sight: {why}. --format names one of {}",
            path.display(),
            crucible_formats::names()
        )
    })?;
    format.parse(bytes).map_err(|cause| anyhow!("{}: {cause}", path.display()))
}

pub fn run(args: Args, console: &Console) -> Outcome {
    let bytes = Mapped::open(&args.file)?;
    let document = parse(&args.file, &bytes, &args.format)?;
    if let Some(out) = &args.rewrite {
        store::write_with(out, |file| document.write_to(&mut bytes.releasing(file)))?;
    }
    let (format, problems) = (document.format().name(), document.problems());
    let mut record = json!({ "format": format, "valid": problems.is_empty(), "problems": problems, "size": bytes.len() });
    if console.wants_json()
        && let Some(record) = record.as_object_mut()
        && let serde_json::Value::Object(structure) = document.describe()
    {
        record.extend(structure);
    }
    console.result(&record, || {
        let fields = document.fields();
        let width =
            fields.iter().map(|field| field.path.chars().count()).max().unwrap_or(0).min(56);
        let state = if problems.is_empty() { "valid" } else { "malformed" };
        let mut lines: Vec<String> =
            fields.iter().map(|field| format!("{:<width$}  {}", field.path, field.value)).collect();
        lines.push(format!("{}: {state} {format}, {} bytes", args.file.display(), bytes.len()));
        lines.extend(problems.iter().map(|problem| format!("  {problem}")));
        lines
    })?;
    Ok(if problems.is_empty() { Verdict::Holds } else { Verdict::Fails })
}
