//! Isolation by private user, PID, network, IPC and mount namespaces, with a root folder that
//! holds only the allowed paths.

use super::Access;
use rustix::{
    fs::{Mode, OFlags, StatVfsMountFlags},
    io::Errno,
    mount::{self, MountFlags, MountPropagationFlags, UnmountFlags},
    process,
    thread::{UnshareFlags, unshare_unsafe},
};
use std::{
    collections::{BTreeMap, BTreeSet},
    ffi::{CStr, CString},
    io,
    os::unix::ffi::OsStrExt,
    path::Path,
};

/// Any id but root's, so that `exec` drops the rights that set the mounts up.
const ID_INSIDE: u32 = 1000;

pub struct Plan {
    id_maps: [(&'static CStr, String); 3],
    root: CString,
    /// Relative to the new root, parents first.
    folders: Vec<CString>,
    binds: Vec<Bind>,
}

struct Bind {
    source: CString,
    target: CString,
    is_file: bool,
    read_only: Option<MountFlags>,
}

fn c_path(path: &Path) -> io::Result<CString> {
    Ok(CString::new(path.as_os_str().as_bytes())?)
}

fn below_root(path: &Path) -> &Path {
    path.strip_prefix("/").unwrap_or(path)
}

/// A user namespace may add restrictions to a mount, but must repeat those that it has.
fn read_only_flags(path: &Path) -> io::Result<MountFlags> {
    let mut flags = MountFlags::BIND | MountFlags::RDONLY | MountFlags::NOSUID | MountFlags::NODEV;
    let current = rustix::fs::statvfs(path)?.f_flag;
    flags.set(MountFlags::NOEXEC, current.contains(StatVfsMountFlags::NOEXEC));
    Ok(flags)
}

/// A remount reaches only the topmost mount. Kernels before 5.12 cannot do better.
fn protect_submounts(target: &CStr) -> io::Result<()> {
    let change = libc::mount_attr {
        attr_set: libc::MOUNT_ATTR_RDONLY,
        attr_clr: 0,
        propagation: 0,
        userns_fd: 0,
    };
    // SAFETY: a system call that only reads the path and `change`.
    let result = unsafe {
        libc::syscall(
            libc::SYS_mount_setattr,
            libc::AT_FDCWD,
            target.as_ptr(),
            libc::AT_RECURSIVE,
            &change,
            size_of_val(&change),
        )
    };
    let error = io::Error::last_os_error();
    if result == 0 || error.raw_os_error() == Some(libc::ENOSYS) { Ok(()) } else { Err(error) }
}

impl Plan {
    pub fn new(access: &Access, root: &Path) -> io::Result<Self> {
        let readable = access.readable.iter().map(|path| (path.as_path(), false));
        let writable = access.writable.iter().map(|path| (path.as_path(), true));
        let paths: BTreeMap<&Path, bool> = readable.chain(writable).collect();
        let mut folders = BTreeSet::from([Path::new("proc")]);
        let mut binds = Vec::new();
        for (&path, &writable) in &paths {
            if !writable && path.ancestors().skip(1).any(|parent| paths.contains_key(parent)) {
                continue;
            }
            let is_file = !path.is_dir();
            folders.extend(below_root(path).ancestors().skip(usize::from(is_file)));
            binds.push(Bind {
                source: c_path(path)?,
                target: c_path(below_root(path))?,
                is_file,
                read_only: (!writable).then(|| read_only_flags(path)).transpose()?,
            });
        }
        folders.remove(Path::new(""));
        Ok(Self {
            id_maps: [
                (c"/proc/self/setgroups", "deny".into()),
                (c"/proc/self/uid_map", format!("{ID_INSIDE} {} 1", process::geteuid().as_raw())),
                (c"/proc/self/gid_map", format!("{ID_INSIDE} {} 1", process::getegid().as_raw())),
            ],
            root: c_path(root)?,
            folders: folders.into_iter().map(c_path).collect::<io::Result<_>>()?,
            binds,
        })
    }

    pub fn unshare(&self) -> io::Result<()> {
        // SAFETY: the flags leave the descriptor table shared as it was.
        unsafe { unshare_unsafe(UnshareFlags::NEWUSER | UnshareFlags::NEWPID) }?;
        for (file, content) in &self.id_maps {
            let file = rustix::fs::open(*file, OFlags::WRONLY, Mode::empty())?;
            rustix::io::write(file, content.as_bytes())?;
        }
        Ok(())
    }

    pub fn enter(&self) -> io::Result<()> {
        let private = UnshareFlags::NEWNS | UnshareFlags::NEWNET | UnshareFlags::NEWIPC;
        // SAFETY: as above.
        unsafe { unshare_unsafe(private) }?;
        mount::mount_change(c"/", MountPropagationFlags::PRIVATE | MountPropagationFlags::REC)?;
        let plain = MountFlags::NOSUID | MountFlags::NODEV;
        mount::mount(c"tmpfs", &*self.root, c"tmpfs", plain, None)?;
        process::chdir(&*self.root)?;
        for folder in &self.folders {
            match rustix::fs::mkdir(&**folder, Mode::RWXU) {
                Err(Errno::EXIST) => {}
                other => other?,
            }
        }
        for bind in &self.binds {
            if bind.is_file {
                rustix::fs::open(&*bind.target, OFlags::CREATE | OFlags::RDONLY, Mode::RUSR)?;
            }
            mount::mount_bind_recursive(&*bind.source, &*bind.target)?;
            if let Some(flags) = bind.read_only {
                mount::mount_remount(&*bind.target, flags, c"")?;
                protect_submounts(&bind.target)?;
            }
        }
        mount::mount(
            c"proc",
            c"proc",
            c"proc",
            plain | MountFlags::NOEXEC | MountFlags::RDONLY,
            None,
        )?;
        process::pivot_root(c".", c".")?;
        mount::unmount(c".", UnmountFlags::DETACH)?;
        Ok(mount::mount_remount(c"/", plain | MountFlags::BIND | MountFlags::RDONLY, c"")?)
    }
}
