//! Keeping a worker and its target on one core. They take turns, and waking another, idle core for
//! every input costs a third of the executions.

use rustix::thread::{CpuSet, sched_getaffinity, sched_getcpu, sched_setaffinity};
use std::os::{
    linux::net::SocketAddrExt,
    unix::net::{SocketAddr, UnixDatagram},
};

/// A core that no other Crucible worker takes while this lives. The socket is only a name, which
/// the kernel gives back however the process ends.
pub struct Core {
    _claim: UnixDatagram,
}

impl Core {
    /// Binds this thread, and all that it starts, to a free core. With none free, nothing changes.
    pub fn claim() -> Option<Self> {
        let allowed = sched_getaffinity(None).ok()?;
        // The kernel put this thread where there was room, so that core is tried first.
        let cores = [sched_getcpu()].into_iter().chain(0..CpuSet::MAX_CPU);
        cores.filter(|&core| core < CpuSet::MAX_CPU && allowed.is_set(core)).find_map(|core| {
            let name = SocketAddr::from_abstract_name(format!("crucible-core-{core}")).ok()?;
            let claim = UnixDatagram::bind_addr(&name).ok()?;
            let mut only = CpuSet::new();
            only.set(core);
            sched_setaffinity(None, &only).ok().map(|()| Self { _claim: claim })
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_two_workers_get_one_core() {
        let claim = || {
            Core::claim()
                .map(|core| (core, sched_getaffinity(None).unwrap().count(), sched_getcpu()))
        };
        let cores = sched_getaffinity(None).unwrap().count();
        let claims: Vec<_> =
            (0..=cores).map(|_| std::thread::spawn(claim).join().unwrap()).collect();
        assert!(claims.last().unwrap().is_none());
        let mut taken = std::collections::HashSet::new();
        assert!(
            claims.iter().flatten().all(|(_, allowed, core)| *allowed == 1 && taken.insert(*core))
        );
    }
}
