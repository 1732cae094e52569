//! The process between Crucible and whatever it starts. It ends the whole tree when the target
//! ends, when it passes a quota, when Crucible asks, or when Crucible dies.
//!
//! All of this runs between `fork` and `exec` of a threaded program, so nothing here allocates.

use crate::quota::Quota;
use rustix::{
    event::{PollFd, PollFlags, Timespec, poll},
    fs::{Mode, OFlags},
    io::Errno,
    process::{self, Pid, PidfdFlags, Signal, WaitOptions, WaitStatus},
};
use std::{
    ffi::{CStr, CString},
    io,
    os::fd::{BorrowedFd, RawFd},
    time::{Duration, Instant},
};

/// The least and the most time between two looks at the quota. A look that is slow is made less often.
const PAUSE: (Duration, Duration) = (Duration::from_millis(100), Duration::from_secs(1));
const PAUSE_PER_LOOK: u32 = 20;

pub struct Warden {
    /// A byte here asks for teardown. The end of the pipe means that Crucible is gone.
    pub lifeline: RawFd,
    /// Removed if Crucible dies and so cannot.
    pub scratch: Option<CString>,
    pub quota: Option<Quota>,
    pub in_pid_namespace: bool,
}

impl Warden {
    /// Forks. Returns only in the child, which goes on to become the target.
    pub fn fork_target(&self) -> io::Result<()> {
        process::set_child_subreaper(Some(process::getpid()))?;
        if self.in_pid_namespace && fork()?.is_none() {
            act_as_init();
        }
        match fork()? {
            Some(target) => self.watch(target),
            None => {
                process::setpgid(None, None)?;
                Ok(process::set_parent_process_death_signal(Some(Signal::KILL))?)
            }
        }
    }

    fn watch(&self, target: Pid) -> ! {
        // SAFETY: the lifeline moves to descriptor 0, which this process never closes.
        let lifeline = unsafe {
            libc::dup2(self.lifeline, 0);
            BorrowedFd::borrow_raw(0)
        };
        close_from(1);
        // Killing Crucible by name must leave this process to clean up.
        let _ = rustix::thread::set_name(c"warden");
        let (mut orphaned, mut passed) = (false, None);
        if let Ok(ended) = process::pidfd_open(target, PidfdFlags::empty()) {
            let mut events =
                [PollFd::new(&lifeline, PollFlags::IN), PollFd::new(&ended, PollFlags::IN)];
            passed = self.await_any(&mut events);
            orphaned = events[0].revents().contains(PollFlags::HUP);
        }
        let _ = process::kill_process_group(target, Signal::KILL);
        let _ = process::kill_process(target, Signal::KILL);
        let status =
            rustix::io::retry_on_intr(|| process::waitpid(Some(target), WaitOptions::empty()));
        // As a subreaper, this process inherits each descendant whose parent it has killed.
        while kill_children() {
            let _ = process::wait(WaitOptions::empty());
        }
        if let Some(scratch) = self.scratch.as_deref().filter(|_| orphaned) {
            remove_tree(scratch);
        }
        match passed {
            Some(signal) => end_by(signal),
            None => end_like(status.ok().flatten().map(|(_, status)| status)),
        }
    }

    /// Gives the signal of the quota that was passed meanwhile, if one was.
    fn await_any(&self, events: &mut [PollFd<'_>]) -> Option<i32> {
        let mut pause = PAUSE.0;
        loop {
            let timeout = self.quota.as_ref().and(Timespec::try_from(pause).ok());
            if !matches!(poll(events, timeout.as_ref()), Ok(0) | Err(Errno::INTR)) {
                return None;
            }
            let started = Instant::now();
            if let Some(signal) = self.quota.as_ref().and_then(|it| it.passed_by(process::getpid()))
            {
                return Some(signal);
            }
            pause = (started.elapsed() * PAUSE_PER_LOOK).clamp(PAUSE.0, PAUSE.1);
        }
    }
}

fn fork() -> io::Result<Option<Pid>> {
    // SAFETY: this process has one thread, and both sides make only system calls.
    match unsafe { libc::fork() } {
        -1 => Err(io::Error::last_os_error()),
        pid => Ok(Pid::from_raw(pid)),
    }
}

fn close_from(first: u32) {
    // SAFETY: the caller never returns to the code that owns these descriptors.
    unsafe {
        if libc::syscall(libc::SYS_close_range, first, u32::MAX, 0) != 0 {
            (first as RawFd..4096).for_each(|fd| _ = libc::close(fd));
        }
    }
}

/// The namespace's first process. The kernel kills the rest when it dies. The target cannot have
/// this role, because a first process ignores its own `abort`.
fn act_as_init() -> ! {
    let _ = process::set_parent_process_death_signal(Some(Signal::KILL));
    // Its memory is a copy of Crucible's, environment included, which the target must not read.
    let _ = process::set_dumpable_behavior(process::DumpableBehavior::NotDumpable);
    close_from(0);
    // SAFETY: plain system calls. Ignoring SIGCHLD makes the kernel reap orphans.
    unsafe {
        libc::signal(libc::SIGCHLD, libc::SIG_IGN);
        loop {
            libc::pause();
        }
    }
}

fn kill_children() -> bool {
    let mut list = [0; 4096];
    let length = rustix::fs::open(c"/proc/thread-self/children", OFlags::RDONLY, Mode::empty())
        .and_then(|file| rustix::io::read(file, &mut list))
        .unwrap_or(0);
    // Each number ends with a space, so one that the buffer cut short is left for the next round.
    let numbers = str::from_utf8(&list[..length]).unwrap_or("").split_inclusive(' ');
    numbers
        .filter_map(|number| Pid::from_raw(number.strip_suffix(' ')?.parse().ok()?))
        .filter(|&child| process::kill_process(child, Signal::KILL).is_ok())
        .count()
        > 0
}

fn remove_tree(folder: &CStr) {
    let arguments = [c"rm".as_ptr(), c"-rf".as_ptr(), folder.as_ptr(), std::ptr::null()];
    // SAFETY: the list holds C strings and ends with a null pointer.
    unsafe { libc::execv(c"/bin/rm".as_ptr(), arguments.as_ptr()) };
}

/// Passes the target's exit code or signal on to Crucible.
fn end_like(status: Option<WaitStatus>) -> ! {
    if let Some(code) = status.and_then(WaitStatus::exit_status) {
        // SAFETY: a plain system call that ends this process.
        unsafe { libc::_exit(code) }
    }
    end_by(status.and_then(WaitStatus::terminating_signal).unwrap_or(libc::SIGKILL))
}

fn end_by(signal: i32) -> ! {
    // SAFETY: plain system calls that end this process.
    unsafe {
        libc::prctl(libc::PR_SET_DUMPABLE, 0);
        libc::signal(signal, libc::SIG_DFL);
        libc::kill(libc::getpid(), signal);
        libc::_exit(128 + signal)
    }
}
