//! Other people's servers, which a test starts for itself.

use super::signal;
use std::{
    fs::File,
    path::{Path, PathBuf},
    process::{Child, Command},
};

/// It is asked to end, and waited for, when this is dropped.
pub struct Daemon(Child, PathBuf);

impl Daemon {
    pub fn start(command: &mut Command, log: &Path) -> Self {
        let file = File::create(log).unwrap();
        let child = command.stdout(file.try_clone().unwrap()).stderr(file).spawn();
        Self(child.expect("`scripts/setup heavy` installs the servers"), log.into())
    }

    pub fn kill(mut self) {
        self.0.kill().unwrap();
    }
}

impl Drop for Daemon {
    fn drop(&mut self) {
        signal(&self.0, libc::SIGTERM);
        let _ = self.0.wait();
        if std::thread::panicking() {
            eprintln!("{}", std::fs::read_to_string(&self.1).unwrap_or_default());
        }
    }
}

/// Leaves this thread, and all that it starts, with a loopback of their own and no other network.
pub fn private_network() {
    // SAFETY: a plain system call, which changes only this thread.
    assert_eq!(unsafe { libc::unshare(libc::CLONE_NEWNET) }, 0, "this test needs root");
    // Without a second address, the C library takes IPv4 for absent.
    let script = "ip link set lo up && ip address add 127.0.0.2/8 dev lo";
    assert!(Command::new("sh").args(["-c", script]).status().unwrap().success());
}

/// The `bin` folder of these packages from conda-forge.
pub fn conda_programs(packages: &[&str]) -> PathBuf {
    let prefix = Path::new(env!("CARGO_TARGET_TMPDIR")).join(packages[0]);
    if !prefix.join("bin").exists() {
        let mut install = Command::new("micromamba");
        install.args(["create", "-y", "-c", "conda-forge", "-p"]).arg(&prefix).args(packages);
        assert!(install.status().expect("this test needs micromamba on PATH").success());
    }
    prefix.join("bin")
}
