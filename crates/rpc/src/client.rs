//! Connections to a launched server. Every wait ends at one deadline.

use crate::RpcError;
use crucible_evidence::{Breach, Ending};
use crucible_process::{Capture, Listener, Listening, wait_readable};
use std::{
    io::{self, ErrorKind, Read, Write},
    net::{Shutdown, TcpStream},
    os::fd::AsFd,
    slice,
    time::{Duration, Instant},
};

const START_POLL: Duration = Duration::from_millis(3);
const CHUNK: usize = 1 << 16;

/// Why a sequence did not reach its end.
#[derive(Debug, thiserror::Error)]
pub enum Stop {
    #[error("the server did not answer in time")]
    OverTime,
    #[error("the server does not listen, or does not answer a handshake")]
    Gone,
    #[error("{0}")]
    Undecided(String),
    #[error("the answer to {} broke the rule {}", .0.command, .0.check)]
    Breach(Breach),
    #[error(transparent)]
    Failed(Box<RpcError>),
}

impl From<RpcError> for Stop {
    fn from(error: RpcError) -> Self {
        Self::Failed(error.into())
    }
}

impl From<io::Error> for Stop {
    fn from(cause: io::Error) -> Self {
        RpcError::from(cause).into()
    }
}

pub struct Link {
    pub server: Listening,
    pub output: Capture,
    pub port: u16,
    pub deadline: Instant,
}

impl Link {
    pub fn ending(&mut self, patience: Duration) -> io::Result<Option<Ending>> {
        self.server.process.wait(slice::from_mut(&mut self.output), patience)
    }

    fn time_left(&self) -> Result<Duration, Stop> {
        let left = self.deadline.saturating_duration_since(Instant::now());
        if left.is_zero() || crucible_process::interrupted() {
            Err(Stop::OverTime)
        } else {
            Ok(left)
        }
    }

    fn refusal(&self, listener: Listener) -> Stop {
        match listener {
            Listener::Foreign => RpcError::NotOurs(self.port).into(),
            Listener::Exposed => RpcError::Exposed.into(),
            Listener::Absent | Listener::Ours => Stop::Gone,
        }
    }

    pub fn await_listener(&mut self) -> Result<(), Stop> {
        loop {
            let ended = self.ending(START_POLL)?.is_some();
            match self.server.listener()? {
                Listener::Ours => return Ok(()),
                Listener::Absent if !ended => _ = self.time_left()?,
                other => return Err(self.refusal(other)),
            }
        }
    }

    pub fn connect(&mut self) -> Result<TcpStream, Stop> {
        let left = self.time_left()?;
        self.server.connect(left)?.map_err(|listener| self.refusal(listener))
    }

    /// A connection that the server has closed shows in the next read.
    pub fn send(&mut self, mut stream: &TcpStream, mut bytes: &[u8]) -> Result<(), Stop> {
        while !bytes.is_empty() {
            stream.set_write_timeout(Some(self.time_left()?))?;
            match stream.write(bytes) {
                Ok(written) => bytes = &bytes[written..],
                Err(error)
                    if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => {}
                Err(_) => break,
            }
        }
        Ok(())
    }

    pub fn is_readable_by(&mut self, stream: &TcpStream, deadline: Instant) -> io::Result<bool> {
        wait_readable(stream.as_fd(), slice::from_mut(&mut self.output), deadline)
    }

    /// Gives fewer bytes only if the server closed the connection.
    fn read(&mut self, mut stream: &TcpStream, size: usize) -> Result<Vec<u8>, Stop> {
        let (mut bytes, mut chunk) = (Vec::new(), vec![0; size.min(CHUNK)]);
        while bytes.len() < size {
            self.time_left()?;
            if !self.is_readable_by(stream, self.deadline)? {
                return Err(Stop::OverTime);
            }
            match stream.read(&mut chunk[..CHUNK.min(size - bytes.len())]) {
                Ok(0) | Err(_) => break,
                Ok(got) => bytes.extend_from_slice(&chunk[..got]),
            }
        }
        Ok(bytes)
    }

    /// A reply of one of these sizes, or `None` if the server closed the connection instead.
    pub fn reply(&mut self, stream: &TcpStream, sizes: &[usize]) -> Result<Option<Vec<u8>>, Stop> {
        let cut = || Stop::Undecided("the server closed the connection within a reply".into());
        let length = self.read(stream, 8)?;
        if length.is_empty() {
            return Ok(None);
        }
        let size = usize::from_le_bytes(length.try_into().map_err(|_| cut())?);
        if !sizes.contains(&size) {
            let why =
                format!("the server announced a reply of {size} bytes, and {} are due", sizes[0]);
            return Err(Stop::Undecided(why));
        }
        let reply = self.read(stream, size)?;
        if reply.len() == size { Ok(Some(reply)) } else { Err(cut()) }
    }

    /// Waits until the server has closed its side too, and so has let go of this client's state.
    pub fn close(&mut self, stream: TcpStream) -> Result<(), Stop> {
        // It fails only where the server was first.
        let _ = stream.shutdown(Shutdown::Write);
        while self.read(&stream, CHUNK)?.len() == CHUNK {}
        Ok(())
    }
}
