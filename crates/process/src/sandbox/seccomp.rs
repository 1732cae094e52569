//! The system calls that no model loader needs.

use seccompiler::{BpfProgram, SeccompAction, SeccompFilter};
use std::io;

/// `io_uring` can open sockets without calling `socket`.
const NETWORK: &[i64] = &[libc::SYS_socket, libc::SYS_io_uring_setup];

pub struct Filter(BpfProgram);

pub fn filter(also_denied: &[i64]) -> io::Result<Filter> {
    let rules = NETWORK.iter().chain(also_denied).map(|&call| (call, Vec::new())).collect();
    let machine = std::env::consts::ARCH.try_into().map_err(io::Error::other)?;
    SeccompFilter::new(
        rules,
        SeccompAction::Allow,
        SeccompAction::Errno(libc::EPERM as u32),
        machine,
    )
    .and_then(BpfProgram::try_from)
    .map(Filter)
    .map_err(io::Error::other)
}

impl Filter {
    pub fn apply(&self) -> io::Result<()> {
        seccompiler::apply_filter(&self.0).map_err(|_| io::Error::last_os_error())
    }
}
