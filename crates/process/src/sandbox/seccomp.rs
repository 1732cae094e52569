//! The system calls that no model loader needs.

use seccompiler::{
    BackendError, BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition,
    SeccompFilter, SeccompRule,
};
use std::{collections::BTreeMap, io};

/// `io_uring` can open sockets without calling `socket`.
const NETWORK: &[i64] = &[libc::SYS_socket, libc::SYS_io_uring_setup];

pub struct Filter(BpfProgram);

/// What is denied to a target that listens: any socket but TCP over IPv4, and each way to connect.
fn listener_rules() -> Result<[(i64, Vec<SeccompRule>); 5], BackendError> {
    use SeccompCmpOp::{MaskedEq, Ne};
    let when = |argument, test, value: i32| {
        let width = SeccompCmpArgLen::Dword;
        SeccompRule::new(vec![SeccompCondition::new(argument, width, test, value as u64)?])
    };
    let fast_open = |at| when(at, MaskedEq(libc::MSG_FASTOPEN as u64), libc::MSG_FASTOPEN);
    // Of the low bits of a socket's type, a stream has only the first.
    let has_bit = |bit: i32| when(1, MaskedEq(bit as u64), bit);
    let other_socket =
        [when(0, Ne, libc::AF_INET), has_bit(2), has_bit(4), has_bit(8), when(2, Ne, 0)];
    Ok([
        (libc::SYS_socket, other_socket.into_iter().collect::<Result<_, _>>()?),
        (libc::SYS_connect, Vec::new()),
        (libc::SYS_sendto, vec![fast_open(3)?]),
        (libc::SYS_sendmsg, vec![fast_open(2)?]),
        (libc::SYS_sendmmsg, vec![fast_open(3)?]),
    ])
}

pub fn filter(also_denied: &[i64], listens: bool) -> io::Result<Filter> {
    let mut rules: BTreeMap<_, _> =
        NETWORK.iter().chain(also_denied).map(|&call| (call, Vec::new())).collect();
    if listens {
        rules.extend(listener_rules().map_err(io::Error::other)?);
    }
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
