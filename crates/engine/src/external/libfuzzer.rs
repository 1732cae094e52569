use super::{External, plain_files, workplace};
use crate::{CORPUS, EngineError, Plan};
use crucible_evidence::{campaign::Progress, store};
use crucible_harness::Purpose;
use crucible_process::Launch;
use regex::Regex;
use std::{path::PathBuf, sync::LazyLock};

static STATUS: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?m)^#(\d+): cov: (\d+) ft: \d+ corp: (\d+) .*crash: \d+/\d+/(\d+)")
        .expect("a valid pattern")
});

pub struct LibFuzzer {
    pub binary: PathBuf,
    pub dictionary: Option<PathBuf>,
}

impl External for LibFuzzer {
    fn name(&self) -> &'static str {
        "libFuzzer"
    }

    fn launches(&self, plan: &Plan<'_>) -> Result<Vec<Launch>, EngineError> {
        if plan.jobs > 1 && plan.target.settings.files.is_some() {
            return Err(EngineError::SharedModelFile);
        }
        let (artifacts, corpus) = (workplace(plan, "libfuzzer")?, plan.folder.join(CORPUS));
        let launch = plan.target.launch(&self.binary)?.writable(&artifacts).writable(&corpus);
        // libFuzzer starts its jobs through a shell without quoting, so it sees only these names.
        let links = [("harness", &self.binary), ("artifacts", &artifacts), ("corpus", &corpus)];
        for (name, path) in
            links.into_iter().chain(self.dictionary.iter().map(|file| ("dictionary", file)))
        {
            let link = launch.scratch().join(name);
            std::os::unix::fs::symlink(path, &link).map_err(store::StoreError::writing(&link))?;
        }
        let launch = (launch.named("./harness").envs([("TMPDIR", ".")]).readable(&self.dictionary))
            .envs(plan.target.environment(Purpose::Campaign, ""))
            .args(plan.target.libfuzzer_limits())
            .args(["-ignore_crashes=1", "-ignore_timeouts=1", "-ignore_ooms=1", "-detect_leaks=0"])
            // A custom mutator changes this default, which would make comparisons unequal.
            .args(["-len_control=100"])
            .args([
                format!("-fork={}", plan.jobs),
                format!("-seed={}", (plan.seed as u32).max(1)),
                format!("-max_len={}", plan.max_len),
                format!("-max_total_time={}", plan.time.as_secs().max(1)),
            ])
            .args(self.dictionary.iter().map(|_| "-dict=dictionary"))
            .args(["-artifact_prefix=artifacts/", "corpus"]);
        Ok(vec![launch])
    }

    /// Each job of `-fork` ends when a file `STOP` appears in the parent's temporary folder.
    fn ask_to_finish(&self, scratch: &std::path::Path) -> bool {
        let mut folders = scratch.read_dir().into_iter().flatten().flatten();
        folders.any(|folder| {
            folder.file_name().as_encoded_bytes().starts_with(b"libFuzzerTemp")
                && std::fs::File::create_new(folder.path().join("STOP")).is_ok()
        })
    }

    fn collect(
        &mut self,
        plan: &Plan<'_>,
        output: &str,
        totals: &mut Progress,
    ) -> Result<Vec<PathBuf>, EngineError> {
        if let Some(status) = STATUS.captures_iter(output).last() {
            [totals.executions, totals.edges, totals.corpus, totals.crashes] =
                status.extract().1.map(|number| number.parse().unwrap_or(0));
        }
        let mut files = plain_files(&workplace(plan, "libfuzzer")?).collect::<Vec<_>>();
        files.retain(|file| {
            file.file_name().is_some_and(|name| !name.as_encoded_bytes().starts_with(b"slow-unit"))
        });
        Ok(files)
    }
}
