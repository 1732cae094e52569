use super::{Outcome, StoreArgs, WORK};
use crate::{
    arguments::{self, FormatArgs, HarnessArgs, SearchArgs},
    console::Console,
    summary,
};
use crucible_evidence::{Isolation, store};
use crucible_harness::Target;
use crucible_triage::Verdict;
use crucible_workflow::{
    cluster::{
        self, Order, Trials, Work,
        kubernetes::{self, Kubernetes},
        slurm::Slurm,
    },
    experiment::Arm,
};
use serde_json::json;
use std::{
    num::NonZero,
    path::{self, Path, PathBuf},
    time::Duration,
};

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Scheduler {
    /// Run sbatch
    Slurm,
    /// Write an Indexed Job for kubectl
    Kubernetes,
    /// Print the command of a shard
    Manual,
}

#[derive(clap::Args)]
#[command(mut_arg("jobs", |it| it.default_value("1").help("How many cores each shard has")))]
pub struct Args {
    #[command(flatten)]
    harness: HarnessArgs,
    #[command(flatten)]
    store: StoreArgs,
    /// How many campaigns share their finds
    #[arg(long, value_name = "N", required_unless_present = "arms")]
    shards: Option<NonZero<u16>>,
    /// Run an experiment with these arms instead, with one trial in each shard
    #[arg(long, value_delimiter = ',', value_parser = arguments::arm, conflicts_with = "shards")]
    arms: Vec<Arm>,
    /// How many trials each arm gets
    #[arg(long, value_name = "N", default_value = "5", conflicts_with = "shards")]
    trials: NonZero<u16>,
    /// Count the values of this field that reach each stage of a trial
    #[arg(long, value_name = "FIELD", conflicts_with = "shards")]
    count_field: Option<String>,
    /// How long each shard fuzzes
    #[arg(long, default_value = "1h", value_parser = arguments::duration)]
    time: Duration,
    #[command(flatten)]
    search: SearchArgs,
    #[command(flatten)]
    format: FormatArgs,
    /// What starts the shards
    #[arg(long, default_value = "slurm")]
    scheduler: Scheduler,
    /// Where the shards make their folders, and Slurm's script and logs go
    #[arg(long, value_name = "DIR", default_value = WORK)]
    work: PathBuf,
    /// Kubernetes: an image with crucible on PATH, and the harness as it is here
    #[arg(long, required_if_eq("scheduler", "kubernetes"))]
    image: Option<String>,
    /// Kubernetes: the secret that holds the AWS_ variables
    #[arg(long, value_name = "NAME", requires = "image")]
    secret: Option<String>,
    /// Kubernetes: the claim to mount at the store's folder
    #[arg(long, value_name = "NAME", requires = "image")]
    volume_claim: Option<String>,
    /// Kubernetes: where the manifest goes
    #[arg(long, value_name = "FILE", default_value = "crucible-job.json", requires = "image")]
    out: PathBuf,
    /// Further options for sbatch, such as --partition=long
    #[arg(last = true, value_name = "SBATCH OPTIONS")]
    sbatch: Vec<String>,
}

impl Args {
    fn work(&self) -> Work {
        let (arms, count_field) = (self.arms.clone(), self.count_field.clone());
        match self.shards {
            Some(shards) => Work::Campaign { shards: shards.get() },
            None => Work::Experiment(Trials { arms, trials: self.trials.get(), count_field }),
        }
    }

    /// It ends with `--index`. What a shard runs, and how isolated, is said here and not in the store.
    fn shard_command(&self, program: &Path, target: &Target, work: &Path) -> Vec<String> {
        let mut words = [&program.to_string_lossy(), "cluster", "shard", &target.name]
            .map(String::from)
            .to_vec();
        words.extend([
            format!("--store={}", self.store.store),
            format!("--work={}", work.display()),
        ]);
        words.extend(self.store.machine_credentials.then(|| "--machine-credentials".into()));
        words
            .extend((target.sandbox.isolation() == Isolation::None).then(|| "--no-sandbox".into()));
        words.push("--index".into());
        words
    }
}

pub fn run(args: Args, console: &Console) -> Outcome {
    let is = |scheduler| args.scheduler == scheduler;
    anyhow::ensure!(
        args.image.is_none() || is(Scheduler::Kubernetes),
        "--image goes with --scheduler kubernetes"
    );
    anyhow::ensure!(
        args.sbatch.is_empty() || is(Scheduler::Slurm),
        "options for sbatch go with --scheduler slurm"
    );
    let (secret, claim) = (args.secret.as_deref(), args.volume_claim.as_deref());
    let kubernetes = args
        .image
        .as_deref()
        .map(|it| Kubernetes::new(it, &args.store.store, secret, claim))
        .transpose()?;
    let slurm = is(Scheduler::Slurm).then(Slurm::find).transpose()?;
    let shared = args.store.open()?;

    let (mut target, format) = (args.harness.open(console)?, args.format.choice()?);
    format.apply(&mut target.settings);
    let (search, seed_was_chosen) = (args.search.lasting(args.time), args.search.seed.is_some());
    let order = Order { target: &target, format, work: args.work(), search, seed_was_chosen };
    let submitted = cluster::submit(order, &shared, console)?;
    let (job, wanted) = (&submitted.job, summary::count(submitted.wanted.len(), "shard"));

    let work = path::absolute(&args.work)?;
    let words = args.shard_command(&std::env::current_exe()?, &target, &work);
    let command = shlex::try_join(words.iter().map(String::as_str))?;
    let mut record = json!({ "job": job.id(), "shards": job.shards(), "wanted": submitted.wanted });
    let line = match (slurm, kubernetes) {
        _ if submitted.wanted.is_empty() => "Every shard is done or running.".into(),
        (Some(slurm), _) => {
            let folder = work.join(job.id().short());
            let id = slurm.submit(&submitted, &command, &folder, &args.sbatch)?;
            record["slurm_job"] = json!(id);
            format!("Submitted {wanted} as Slurm job {id}. Logs: {}", folder.display())
        }
        (_, Some(kubernetes)) => {
            let words = args.shard_command("crucible".as_ref(), &target, kubernetes::WORK.as_ref());
            store::write(&args.out, format!("{:#}\n", kubernetes.manifest(job, &words)))?;
            record["manifest"] = json!(args.out);
            format!(
                "Start it, in place of any pods that still run: kubectl replace --force --cascade=foreground -f {}",
                shlex::try_quote(&args.out.to_string_lossy())?
            )
        }
        (None, None) => {
            record["command"] = json!(words);
            format!("For each N from 0 to {}, run: {command} N", job.shards() - 1)
        }
    };
    let store = shlex::try_quote(&args.store.store.to_string())?.into_owned();
    console.result(&record, || {
        vec![line, format!("Follow it with: crucible cluster status --store {store}")]
    })?;
    Ok(Verdict::Holds)
}
