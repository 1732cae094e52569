//! Reaching a target that listens on loopback, and nothing else.
//!
//! Just before `exec`, the target's process makes the client sockets and hands them to Crucible. So
//! they belong to the target's network namespace, which Crucible never enters.

use crate::{Launch, ProcessError, Supervised};
use crucible_evidence::Isolation;
use std::{
    fs::{self, File},
    io::{self, Read, Seek},
    mem::zeroed,
    net::{Ipv4Addr, TcpStream},
    os::{
        fd::{AsRawFd, FromRawFd, OwnedFd, RawFd},
        unix::net::UnixDatagram,
    },
    path::PathBuf,
    time::Duration,
};

/// One message carries at most 253 descriptors.
pub const MAX_CONNECTIONS: usize = 250;
const LISTENING: &str = "0A";
/// A dying process gives up its descriptors a moment before its sockets close.
const SETTLING: (u32, Duration) = (25, Duration::from_millis(10));

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Listener {
    Absent,
    /// Every socket that listens on the port is the target's, and is bound to 127.0.0.1.
    Ours,
    Foreign,
    /// The target's, but on an address other than 127.0.0.1.
    Exposed,
}

/// A running target, and unconnected sockets in its network.
pub struct Listening {
    pub process: Supervised,
    port: u16,
    /// `/proc/net/tcp` as the target sees it.
    table: File,
    sockets: Vec<OwnedFd>,
}

/// The control message that carries the table and the sockets.
#[repr(C)]
struct Rights {
    header: libc::cmsghdr,
    fds: [RawFd; MAX_CONNECTIONS + 2],
}

pub(crate) struct Handover {
    channel: UnixDatagram,
    connections: usize,
    private_network: bool,
}

fn checked<T: PartialOrd + Default>(result: T) -> io::Result<T> {
    if result < T::default() { Err(io::Error::last_os_error()) } else { Ok(result) }
}

/// Calls `transfer` on a message of one byte that carries `count` descriptors.
fn with_message(
    rights: &mut Rights,
    count: usize,
    transfer: impl FnOnce(&mut libc::msghdr) -> isize,
) -> io::Result<()> {
    let mut byte = 0u8;
    let mut data = libc::iovec { iov_base: (&raw mut byte).cast(), iov_len: 1 };
    // SAFETY: `msghdr` is plain data.
    let mut message: libc::msghdr = unsafe { zeroed() };
    (message.msg_iov, message.msg_iovlen) = (&raw mut data, 1);
    message.msg_control = std::ptr::from_mut(rights).cast();
    message.msg_controllen = rights_length(count) as _;
    checked(transfer(&mut message)).map(drop)
}

fn rights_length(count: usize) -> usize {
    size_of::<libc::cmsghdr>() + count * size_of::<RawFd>()
}

impl Handover {
    /// Runs between `fork` and `exec`, which closes this process's copies.
    pub fn send(&self) -> io::Result<()> {
        let count = 1 + self.connections;
        // SAFETY: system calls on plain data that outlives them.
        unsafe {
            let mut rights: Rights = zeroed();
            let flags = libc::O_RDONLY | libc::O_CLOEXEC;
            rights.fds[0] = checked(libc::open(c"/proc/self/net/tcp".as_ptr(), flags))?;
            for fd in &mut rights.fds[1..count] {
                let kind = libc::SOCK_STREAM | libc::SOCK_CLOEXEC;
                *fd = checked(libc::socket(libc::AF_INET, kind, 0))?;
            }
            if self.private_network {
                let mut request: libc::ifreq = zeroed();
                request.ifr_name[..2].copy_from_slice(&[b'l' as _, b'o' as _]);
                request.ifr_ifru.ifru_flags = libc::IFF_UP as _;
                checked(libc::ioctl(rights.fds[1], libc::SIOCSIFFLAGS as _, &request))?;
            }
            rights.header.cmsg_len = rights_length(count) as _;
            rights.header.cmsg_level = libc::SOL_SOCKET;
            rights.header.cmsg_type = libc::SCM_RIGHTS;
            let channel = self.channel.as_raw_fd();
            with_message(&mut rights, count, |message| libc::sendmsg(channel, message, 0))
        }
    }
}

fn receive(channel: &UnixDatagram, count: usize) -> io::Result<Vec<OwnedFd>> {
    // SAFETY: as above. The kernel has just given this process each descriptor that it lists.
    unsafe {
        let mut rights: Rights = zeroed();
        let flags = libc::MSG_DONTWAIT | libc::MSG_CMSG_CLOEXEC;
        with_message(&mut rights, count, |it| libc::recvmsg(channel.as_raw_fd(), it, flags))?;
        let listed = rights.header.cmsg_len.saturating_sub(rights_length(0)) / size_of::<RawFd>();
        let fds: Vec<_> = rights.fds[..listed].iter().map(|&fd| OwnedFd::from_raw_fd(fd)).collect();
        let whole = fds.len() == count;
        whole.then_some(fds).ok_or_else(|| io::Error::from_raw_os_error(libc::EMFILE))
    }
}

impl Launch {
    /// Starts a target that may listen, but not connect. Under namespaces it has a network of its
    /// own, with loopback only. Otherwise it shares the host's.
    pub fn spawn_listening(
        mut self,
        port: u16,
        connections: usize,
    ) -> Result<Listening, ProcessError> {
        let connections = connections.clamp(1, MAX_CONNECTIONS);
        let (ours, channel) = UnixDatagram::pair()?;
        let private_network = self.sandbox.isolation() == Isolation::Namespaces;
        self.handover = Some(Handover { channel, connections, private_network });
        let process = self.spawn()?;
        let mut sockets = receive(&ours, 1 + connections)?;
        Ok(Listening { process, port, table: sockets.remove(0).into(), sockets })
    }
}

impl Listening {
    pub fn listener(&mut self) -> io::Result<Listener> {
        for _ in 0..SETTLING.0 {
            let listeners = self.listeners()?;
            if listeners.is_empty() {
                return Ok(Listener::Absent);
            }
            let held = open_files(self.process.id());
            if listeners.iter().all(|(_, socket)| held.contains(socket)) {
                let on_loopback = listeners.iter().all(|(on_loopback, _)| *on_loopback);
                return Ok(if on_loopback { Listener::Ours } else { Listener::Exposed });
            }
            std::thread::sleep(SETTLING.1);
        }
        Ok(Listener::Foreign)
    }

    /// Whether each is bound to 127.0.0.1, and its name among a process's open files.
    fn listeners(&mut self) -> io::Result<Vec<(bool, PathBuf)>> {
        let mut table = String::new();
        self.table.rewind()?;
        self.table.read_to_string(&mut table)?;
        let (port, loopback) = (format!(":{:04X}", self.port), format!("{:08X}", localhost()));
        let listener = |line: &str| {
            let columns: Vec<&str> = line.split_ascii_whitespace().collect();
            let (address, inode) = (columns.get(1)?.strip_suffix(&port)?, columns.get(9)?);
            (columns[3] == LISTENING)
                .then(|| (address == loopback, format!("socket:[{inode}]").into()))
        };
        Ok(table.lines().filter_map(listener).collect())
    }

    /// Gives a connection only if the listener was the target's both before and after it was made.
    pub fn connect(&mut self, time: Duration) -> io::Result<Result<TcpStream, Listener>> {
        let before = self.listener()?;
        if before != Listener::Ours {
            return Ok(Err(before));
        }
        let socket = self.sockets.pop().ok_or_else(|| io::Error::other("no socket is left"))?;
        let stream = TcpStream::from(socket);
        stream.set_write_timeout(Some(time.max(Duration::from_millis(1))))?;
        stream.set_nodelay(true)?;
        let address = libc::sockaddr_in {
            sin_family: libc::AF_INET as _,
            sin_port: self.port.to_be(),
            sin_addr: libc::in_addr { s_addr: localhost() },
            sin_zero: [0; 8],
        };
        // SAFETY: the call reads `address`, whose size it is told.
        let connected = unsafe {
            let size = size_of_val(&address) as _;
            libc::connect(stream.as_raw_fd(), (&raw const address).cast(), size) == 0
        };
        Ok(match self.listener()? {
            Listener::Ours if connected => Ok(stream),
            Listener::Ours => Err(Listener::Absent),
            other => Err(other),
        })
    }
}

fn localhost() -> u32 {
    u32::from_ne_bytes(Ipv4Addr::LOCALHOST.octets())
}

/// Of a process and all its descendants. What cannot be read is not known to be theirs.
fn open_files(root: u32) -> Vec<PathBuf> {
    let entries = |path: String| fs::read_dir(path).into_iter().flatten().flatten();
    let (mut processes, mut files) = (vec![root.to_string()], Vec::new());
    while let Some(process) = processes.pop() {
        files.extend(entries(format!("/proc/{process}/fd")).flat_map(|fd| fd.path().read_link()));
        for thread in entries(format!("/proc/{process}/task")) {
            let children = fs::read_to_string(thread.path().join("children")).unwrap_or_default();
            processes.extend(children.split_ascii_whitespace().map(String::from));
        }
    }
    files
}
