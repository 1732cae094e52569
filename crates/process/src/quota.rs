//! The limits that no system call sets for a whole process tree: the size of its scratch folder, and
//! the number of its processes. The warden measures both, so nothing here allocates.

use crucible_evidence::quota_signal;
use rustix::{
    fd::{AsFd, OwnedFd},
    fs::{AtFlags, CWD, FileType, Mode, OFlags, RawDir, Stat, openat, statat},
    io::Errno,
    path::{Arg, DecInt},
    process::Pid,
};
use std::{
    ffi::{CStr, CString},
    io,
    mem::MaybeUninit,
};

pub const SCRATCH_LIMIT: u64 = 1 << 30;
const PROCESSES: u32 = 256;
/// An empty file takes memory too.
const LEAST_PER_FILE: u64 = 4096;
const DEEPEST: u32 = 64;

#[derive(Clone)]
pub(crate) struct Quota {
    scratch: CString,
    device: u64,
    most_bytes: u64,
}

struct Tally<'a> {
    quota: &'a Quota,
    bytes: u64,
    processes: u32,
}

impl Quota {
    pub fn new(scratch: CString, more_bytes: u64) -> io::Result<Self> {
        let device = rustix::fs::stat(&*scratch)?.st_dev;
        let quota = Self { scratch, device, most_bytes: u64::MAX };
        // A container's /dev/shm is small, and other targets share it.
        let disk = rustix::fs::statvfs(&*quota.scratch)?;
        let more_bytes = more_bytes.min(disk.f_bavail.saturating_mul(disk.f_frsize) / 2);
        let most_bytes = quota.measure_scratch().bytes.saturating_add(more_bytes);
        Ok(Self { most_bytes, ..quota })
    }

    /// The signal that stands for the quota which the descendants of `warden` have passed.
    pub fn passed_by(&self, warden: Pid) -> Option<i32> {
        let mut tally = self.measure_scratch();
        if let Ok(proc) = open_folder(CWD, c"/proc") {
            tally.children(&proc, DecInt::new(warden.as_raw_nonzero().get()).as_str());
        }
        let by_size = (tally.bytes > self.most_bytes).then_some(quota_signal::SCRATCH);
        by_size.or((tally.processes > PROCESSES).then_some(quota_signal::PROCESSES))
    }

    fn measure_scratch(&self) -> Tally<'_> {
        let mut tally = Tally { quota: self, bytes: 0, processes: 0 };
        tally.folder(CWD, &self.scratch, 0);
        tally
    }
}

fn open_folder(parent: impl AsFd, name: impl Arg) -> Result<OwnedFd, Errno> {
    openat(parent, name, OFlags::DIRECTORY | OFlags::NOFOLLOW | OFlags::CLOEXEC, Mode::empty())
}

impl Tally<'_> {
    fn has_room(&self) -> bool {
        self.bytes <= self.quota.most_bytes && self.processes <= PROCESSES
    }

    fn each_entry(&mut self, folder: &OwnedFd, mut visit: impl FnMut(&mut Self, &CStr)) {
        let mut buffer = [MaybeUninit::uninit(); 1024];
        let mut entries = RawDir::new(folder, &mut buffer);
        while let Some(Ok(entry)) = entries.next().filter(|_| self.has_room()) {
            if entry.file_name() != c"." && entry.file_name() != c".." {
                visit(self, entry.file_name());
            }
        }
    }

    fn file(&mut self, file: &Stat) {
        self.bytes = self.bytes.saturating_add(LEAST_PER_FILE.max(file.st_blocks as u64 * 512));
    }

    /// A folder that cannot be measured may hold anything.
    fn folder(&mut self, parent: impl AsFd, name: &CStr, depth: u32) {
        let folder = match open_folder(parent, name) {
            Ok(folder) if depth < DEEPEST => folder,
            Ok(_) | Err(Errno::ACCESS) => return self.bytes = u64::MAX,
            Err(_) => return,
        };
        self.each_entry(&folder, |tally, name| {
            match statat(&folder, name, AtFlags::SYMLINK_NOFOLLOW) {
                Ok(entry) => {
                    tally.file(&entry);
                    if FileType::from_raw_mode(entry.st_mode).is_dir() {
                        tally.folder(folder.as_fd(), name, depth + 1);
                    }
                }
                Err(Errno::ACCESS) => tally.bytes = u64::MAX,
                Err(_) => {}
            }
        });
    }

    fn children(&mut self, proc: &OwnedFd, pid: &str) {
        let Ok(threads) = open_folder(proc, pid).and_then(|it| open_folder(it, c"task")) else {
            return;
        };
        self.each_entry(&threads, |tally, thread| {
            // Enough for more children than the quota allows.
            let mut list = [0; 8 * PROCESSES as usize + 16];
            let length = open_folder(&threads, thread)
                .and_then(|thread| openat(thread, c"children", OFlags::CLOEXEC, Mode::empty()))
                .and_then(|file| rustix::io::read(file, &mut list))
                .unwrap_or(0);
            for child in str::from_utf8(&list[..length]).unwrap_or("").split_ascii_whitespace() {
                tally.processes += 1;
                if tally.has_room() {
                    tally.deleted_files(proc, child);
                    tally.children(proc, child);
                }
            }
        });
    }

    /// A temporary file is often deleted at once, and fills the folder unseen while it is open.
    fn deleted_files(&mut self, proc: &OwnedFd, pid: &str) {
        let Ok(files) = open_folder(proc, pid).and_then(|it| open_folder(it, c"fd")) else {
            return;
        };
        self.each_entry(&files, |tally, number| {
            let is_ours = |file: &Stat| file.st_nlink == 0 && file.st_dev == tally.quota.device;
            if let Some(file) = statat(&files, number, AtFlags::empty()).ok().filter(is_ours) {
                tally.file(&file);
            }
        });
    }
}
