//! A real Slurm of one node, with its own munge.

use super::{banked, names, states, with_faults};
use crate::common::{Daemon, private_network, text, wait_until};
use std::{fs, os::unix::fs::PermissionsExt, path::Path, process::Command};

fn configuration(folder: &Path) -> String {
    let host = fs::read_to_string("/proc/sys/kernel/hostname").unwrap();
    let (host, folder) = (host.trim().split('.').next().unwrap(), folder.display());
    format!(
        "ClusterName=test\nSlurmctldHost={host}(127.0.0.1)\nSlurmUser=root\n\
         AuthInfo=socket={folder}/munge.socket,cred_expire=10\nMpiDefault=none\n\
         ProctrackType=proctrack/linuxproc\nTaskPlugin=task/none\n\
         SelectType=select/cons_tres\nSelectTypeParameters=CR_CPU\n\
         SlurmdParameters=config_overrides\nSchedulerParameters=sched_interval=1,batch_sched_delay=0\n\
         StateSaveLocation={folder}\nSlurmdSpoolDir={folder}\n\
         SlurmctldPidFile={folder}/slurmctld.pid\nSlurmdPidFile={folder}/slurmd.pid\n\
         NodeName={host} NodeAddr=127.0.0.1 CPUs=2\nPartitionName=all Nodes=ALL Default=YES\n"
    )
}

#[test]
#[ignore = "needs root and Slurm; `make test-heavy` runs it"]
fn a_job_array_runs_and_a_requeued_shard_resumes() {
    let (mut project, state) = (with_faults(), tempfile::tempdir().unwrap());
    private_network();
    let own = |name: &str| state.path().join(name);
    fs::write(own("slurm.conf"), configuration(state.path())).unwrap();
    fs::write(own("munge.key"), "a dummy key for a test on loopback").unwrap();
    fs::set_permissions(own("munge.key"), fs::Permissions::from_mode(0o600)).unwrap();
    project.variables = vec![("SLURM_CONF", own("slurm.conf").display().to_string())];
    let slurm = |line: &str| {
        let mut words = line.split(' ');
        let mut command = Command::new(words.next().unwrap());
        command.args(words).envs(project.variables.clone());
        command
    };
    let files = ["socket", "key-file", "pid-file", "seed-file"].into_iter();
    let files = files.zip(["munge.socket", "munge.key", "munge.pid", "munge.seed"]);
    let files = files.map(|(option, name)| format!("--{option}={}", own(name).display()));
    let _munge = Daemon::start(slurm("/usr/sbin/munged -F -f").args(files), &own("munged.log"));
    wait_until("munge listens", || own("munge.socket").exists());
    let _controller = Daemon::start(&mut slurm("/usr/sbin/slurmctld -D"), &own("slurmctld.log"));
    let _node = Daemon::start(&mut slurm("/usr/sbin/slurmd -D"), &own("slurmd.log"));
    let printed = |line: &str| text(&slurm(line).output().unwrap().stdout);
    wait_until("the node is idle", || printed("sinfo -h -o %t").trim() == "idle");

    let submit =
        "cluster submit faults --store store --work work --shards 3 --time 8s --timeout 300ms";
    project.refuses(&format!("{submit} -- --partition=none"), "partition");
    let id = project.succeeds(submit)["slurm_job"].as_str().unwrap().to_owned();
    wait_until("the first shard has banked a crash", || !banked(&project, "work").is_empty());
    wait_until("two run at once", || printed("squeue -h -t running").lines().count() == 2);
    let found = banked(&project, "work");
    project.expect(&mut slurm(&format!("scontrol requeue {id}_0")), 0);
    let status = || project.command("--json cluster status --store store").output().unwrap();
    wait_until("it has been stopped", || {
        states(&serde_json::from_slice(&status().stdout).unwrap())[0] == "stopped"
    });
    wait_until("Slurm's queue is empty", || printed("squeue -h").is_empty());

    let collected = project.succeeds("cluster collect --harness faults --store store --out out");
    assert_eq!(states(&collected), ["done"; 3]);
    assert!(names(&project, "out/crashes").is_superset(&found));
    assert_eq!(project.succeeds(submit)["wanted"], serde_json::json!([]));
}
