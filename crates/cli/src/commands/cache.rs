use super::Outcome;
use crate::{console::Console, summary::count};
use bytesize::ByteSize;
use crucible_harness::{cache_folder, cache_upkeep};
use crucible_triage::Verdict;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Show where the cache is, and the size of what Crucible keeps there
    Show,
    /// Remove what Crucible keeps there, and nothing else. It is fetched and built again when needed
    Clean,
}

pub fn run(command: Command, console: &Console) -> Outcome {
    let folder = cache_folder()?;
    let (entries, verb) = match command {
        Command::Show => (cache_upkeep::entries(&folder)?, "Kept in"),
        Command::Clean => (cache_upkeep::clean(&folder)?, "Removed from"),
    };
    let size = |entries: &[cache_upkeep::Entry]| entries.iter().map(|it| it.bytes).sum::<u64>();
    let amount = |entries: &[cache_upkeep::Entry]| {
        format!("{} in {}", ByteSize(size(entries)), count(entries.len(), "folder"))
    };
    let record = serde_json::json!({
        "folder": folder.display().to_string(),
        "bytes": size(&entries),
        "entries": serde_json::to_value(&entries)?,
    });
    console.result(&record, || {
        let kinds = entries.chunk_by(|a, b| a.kind == b.kind);
        let total = format!("{verb} {}: {}.", folder.display(), amount(&entries));
        kinds.map(|kind| format!("{:<10} {}", kind[0].kind, amount(kind))).chain([total]).collect()
    })?;
    Ok(Verdict::Holds)
}
