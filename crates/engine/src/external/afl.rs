use super::{External, plain_files, workplace};
use crate::{CORPUS, EngineError, Plan};
use crucible_evidence::{campaign::Progress, store};
use crucible_harness::Purpose;
use crucible_process::Launch;
use foldhash::HashSet;
use std::path::{Path, PathBuf};

pub struct Afl {
    /// The folder that holds `afl-fuzz`.
    pub installation: PathBuf,
    pub binary: PathBuf,
    pub cmplog_binary: PathBuf,
    pub mutator: Option<PathBuf>,
    pub dictionary: Option<PathBuf>,
    pub copied: HashSet<PathBuf>,
}

/// The folders of this run's instances, or of an earlier one's.
fn job_folders(plan: &Plan<'_>) -> Vec<PathBuf> {
    let folders = (0..).map(|job| plan.folder.join(format!("afl/job{job}")));
    folders.take_while(|folder| folder.is_dir() && !folder.is_symlink()).collect()
}

impl External for Afl {
    fn name(&self) -> &'static str {
        "AFL++"
    }

    fn launches(&self, plan: &Plan<'_>) -> Result<Vec<Launch>, EngineError> {
        let (output, corpus) = (workplace(plan, "afl")?, plan.folder.join(CORPUS));
        // Everything from an earlier run is in `corpus/` by now, and AFL++ starts from there.
        for job in job_folders(plan) {
            std::fs::remove_dir_all(&job).map_err(store::StoreError::writing(&job))?;
        }
        let switches = [
            "AFL_NO_UI",
            "AFL_SKIP_CPUFREQ",
            "AFL_NO_AFFINITY",
            "AFL_I_DONT_CARE_ABOUT_MISSING_CRASHES",
            "AFL_IGNORE_SEED_PROBLEMS",
        ];
        let instance = |job: usize| {
            let mut environment =
                plan.target.environment(Purpose::Campaign, "abort_on_error=1:handle_abort=0");
            // AFL++ insists on its own values in these, and sets them if they are absent.
            environment
                .retain(|name, _| !["LSAN_OPTIONS", "MSAN_OPTIONS"].contains(&name.as_str()));
            Ok((plan.target.launch(&self.installation.join("afl-fuzz"))?.writable(&output))
                .readable(
                    [&corpus, &self.binary, &self.cmplog_binary]
                        .into_iter()
                        .chain(&self.mutator)
                        .chain(&self.dictionary),
                )
                .envs(environment)
                .envs(switches.map(|name| (name, "1")))
                .envs([("AFL_FUZZER_STATS_UPDATE_INTERVAL", "1")])
                .envs(self.mutator.iter().map(|library| ("AFL_CUSTOM_MUTATOR_LIBRARY", library)))
                .args([
                    Path::new("-i"),
                    &corpus,
                    Path::new("-o"),
                    &output,
                    Path::new("-c"),
                    &self.cmplog_binary,
                ])
                .args(self.dictionary.iter().flat_map(|file| [Path::new("-x"), file]))
                .args([
                    format!("-Sjob{job}"),
                    format!("-s{}", plan.seed.wrapping_add(job as u64) as u32),
                ])
                .args([
                    format!("-G{}", plan.max_len),
                    format!("-t{}+", plan.target.settings.limits.time.as_millis()),
                ])
                .args([Path::new("--"), &self.binary]))
        };
        (0..plan.jobs).map(instance).collect()
    }

    fn collect(
        &mut self,
        plan: &Plan<'_>,
        _: &str,
        totals: &mut Progress,
    ) -> Result<Vec<PathBuf>, EngineError> {
        let mut crashes = Vec::new();
        totals.executions = 0;
        for folder in job_folders(plan) {
            let is_find = |file: &PathBuf| {
                file.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"id:"))
            };
            let finds = |kind: &str| plain_files(&folder.join(kind)).filter(is_find);
            for file in finds("queue") {
                // AFL++ rewrites a file when it trims it, so one may be empty or gone for a moment.
                if !self.copied.contains(&file)
                    && let Ok(input) = store::read(&file)
                    && !input.is_empty()
                {
                    store::write_input(&plan.folder.join(CORPUS), &input)?;
                    self.copied.insert(file);
                }
            }
            crashes.extend(finds("crashes").chain(finds("hangs")));
            let statistics =
                std::fs::read_to_string(folder.join("fuzzer_stats")).unwrap_or_default();
            let figure = |name: &str| {
                let line =
                    statistics.lines().find_map(|line| line.strip_prefix(name)?.split_once(':'));
                line.and_then(|(_, number)| number.trim().parse().ok()).unwrap_or(0)
            };
            totals.executions += figure("execs_done");
            totals.edges = totals.edges.max(figure("edges_found"));
            totals.corpus = totals.corpus.max(figure("corpus_count"));
        }
        Ok(crashes)
    }
}
