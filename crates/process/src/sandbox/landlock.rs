//! Isolation by Landlock, for hosts that allow no user namespaces.

use super::Access;
use landlock::{
    ABI, Access as _, AccessFs, CompatLevel, Compatible, Ruleset, RulesetAttr, RulesetCreatedAttr,
    RulesetError, Scope, path_beneath_rules,
};
use rustix::thread::{CapabilitySet, CapabilitySets, set_capabilities};
use std::{
    io,
    os::fd::{AsRawFd, OwnedFd},
};

/// Calls that change a file by its path and that some or all Landlock versions let through.
pub const UNGUARDED: &[i64] = &[
    libc::SYS_truncate,
    libc::SYS_fchmodat,
    SYS_FCHMODAT2,
    libc::SYS_fchownat,
    libc::SYS_utimensat,
    libc::SYS_setxattr,
    libc::SYS_lsetxattr,
    libc::SYS_removexattr,
    libc::SYS_lremovexattr,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_chmod,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_chown,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_lchown,
];
const SYS_FCHMODAT2: i64 = 452;

pub struct Plan(OwnedFd);

impl Plan {
    pub fn new(access: &Access) -> io::Result<Self> {
        let ruleset = ruleset(access).map_err(io::Error::other)?;
        ruleset.map(Self).ok_or_else(|| io::Error::other("the kernel does not offer it"))
    }

    pub fn enter(&self) -> io::Result<()> {
        rustix::thread::set_no_new_privs(true)?;
        // Root's capabilities would still let it read other processes' environments.
        let none = CapabilitySet::empty();
        set_capabilities(
            None,
            CapabilitySets { effective: none, permitted: none, inheritable: none },
        )?;
        // SAFETY: a system call on a descriptor that `self` owns. The library's own call allocates.
        match unsafe { libc::syscall(libc::SYS_landlock_restrict_self, self.0.as_raw_fd(), 0) } {
            0 => Ok(()),
            _ => Err(io::Error::last_os_error()),
        }
    }
}

fn ruleset(access: &Access) -> Result<Option<OwnedFd>, RulesetError> {
    let newest = ABI::V6;
    let created = Ruleset::default()
        .set_compatibility(CompatLevel::HardRequirement)
        .handle_access(AccessFs::from_all(ABI::V1))?
        .set_compatibility(CompatLevel::BestEffort)
        .handle_access(AccessFs::from_all(newest))?
        .scope(Scope::from_all(newest))?
        .create()?
        .add_rules(path_beneath_rules(["/proc"], AccessFs::from_read(newest)))?
        .add_rules(path_beneath_rules(&access.readable, AccessFs::from_read(newest)))?
        .add_rules(path_beneath_rules(&access.writable, AccessFs::from_all(newest)))?;
    Ok(created.into())
}
