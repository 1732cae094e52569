//! Reading a process's output in bounded memory, while waiting for something else.

use rustix::{
    event::{PollFd, PollFlags, Timespec, poll},
    io::Errno,
};
use std::{
    collections::VecDeque,
    io::{self, PipeReader, PipeWriter},
    os::fd::BorrowedFd,
    time::{Duration, Instant},
};

const INTERRUPT_CHECK: Duration = Duration::from_millis(100);
const CHUNK: usize = 1 << 16;

/// The start and the end of what came through a pipe.
pub struct Capture {
    pipe: Option<PipeReader>,
    half: usize,
    head: Vec<u8>,
    tail: VecDeque<u8>,
    cut: bool,
}

impl Capture {
    pub fn new(limit: usize) -> io::Result<(Self, PipeWriter)> {
        let (pipe, writer) = io::pipe()?;
        rustix::io::ioctl_fionbio(&pipe, true)?;
        let (head, tail) = Default::default();
        Ok((Self { pipe: Some(pipe), half: limit / 2, head, tail, cut: false }, writer))
    }

    /// Reads one chunk, and says whether there was one.
    fn read_some(&mut self) -> bool {
        let mut buffer = [std::mem::MaybeUninit::uninit(); CHUNK];
        let Some(Ok((chunk, _))) =
            self.pipe.as_ref().map(|pipe| rustix::io::read(pipe, &mut buffer))
        else {
            return false;
        };
        if chunk.is_empty() {
            self.pipe = None;
        }
        let (first, rest) = chunk.split_at(chunk.len().min(self.half - self.head.len()));
        self.head.extend(first);
        self.tail.extend(rest);
        let excess = self.tail.len().saturating_sub(self.half);
        self.cut |= excess > 0;
        self.tail.drain(..excess);
        !chunk.is_empty()
    }

    /// The text since the last call, and whether its middle was dropped.
    pub fn take(&mut self) -> (String, bool) {
        // Bounded, because a straggler may still be writing. A pipe holds far less than this.
        for _ in 0..32 {
            if !self.read_some() {
                break;
            }
        }
        let mut bytes = std::mem::take(&mut self.head);
        if self.cut {
            bytes.extend(b"\n[...]\n");
        }
        bytes.extend(self.tail.drain(..));
        (String::from_utf8_lossy_owned(bytes), std::mem::take(&mut self.cut))
    }
}

/// Drains `captures` until `wanted` can be read. False means the deadline or an interrupt.
pub fn wait_readable(
    wanted: BorrowedFd<'_>,
    captures: &mut [Capture],
    deadline: Instant,
) -> io::Result<bool> {
    loop {
        let left = deadline.saturating_duration_since(Instant::now());
        let pause = Timespec::try_from(left.min(INTERRUPT_CHECK)).map_err(io::Error::other)?;
        let mut events = vec![PollFd::new(&wanted, PollFlags::IN)];
        let pipes = captures.iter().filter_map(|capture| capture.pipe.as_ref());
        events.extend(pipes.map(|pipe| PollFd::new(pipe, PollFlags::IN)));
        match poll(&mut events, Some(&pause)) {
            Ok(_) | Err(Errno::INTR) => {}
            Err(errno) => return Err(errno.into()),
        }
        if !events[0].revents().is_empty() {
            return Ok(true);
        }
        if left.is_zero() || crate::interrupted() {
            return Ok(false);
        }
        captures.iter_mut().for_each(|capture| _ = capture.read_some());
    }
}
