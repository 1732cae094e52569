//! The records that close an archive and say where its directory is.

use std::borrow::Cow;

use super::record::{Slot, patch, read};
use crate::shared::claim::Claim;
use crate::shared::integers::low_bytes;

const SIGNATURE: &[u8] = b"PK\x05\x06";
const LEN: usize = 22;
const ZIP64_SIGNATURE: &[u8] = b"PK\x06\x06";
const LOCATOR_SIGNATURE: &[u8] = b"PK\x06\x07";
const LOCATOR_AT: usize = 56;
/// The zip64 record with its locator.
const ZIP64_LEN: usize = 76;

/// What the numbers should say.
#[derive(Clone, Copy)]
pub struct Directory {
    pub entries: u64,
    pub start: u64,
    pub len: u64,
}

#[derive(Clone, Debug)]
pub struct Total {
    pub name: &'static str,
    pub claim: Claim,
    pub slot: Slot,
    actual: fn(Directory) -> u64,
}

#[derive(Clone, Debug)]
pub struct End<'a> {
    /// From the first closing record to the end of the file.
    bytes: Cow<'a, [u8]>,
    pub zip64: bool,
    pub totals: Vec<Total>,
}

fn totals(zip64: bool) -> Vec<Total> {
    let total = |name, slot, actual| Total { name, claim: Claim::TRUE, slot, actual };
    let (at, mut totals) = (if zip64 { ZIP64_LEN } else { 0 }, Vec::new());
    if zip64 {
        totals.extend([
            total("zip64 record length", (4, 8), (|_| 44) as fn(Directory) -> u64),
            total("zip64 disks", (16, 8), |_| 0),
            total("zip64 entries on disk", (24, 8), |it| it.entries),
            total("zip64 entries", (32, 8), |it| it.entries),
            total("zip64 directory length", (40, 8), |it| it.len),
            total("zip64 directory offset", (48, 8), |it| it.start),
            total("zip64 record offset", (LOCATOR_AT + 8, 8), |it| it.start + it.len),
            total("zip64 disk count", (LOCATOR_AT + 16, 4), |_| 1),
        ]);
    }
    totals.extend([
        total("disk", (at + 4, 2), |_| 0),
        total("directory disk", (at + 6, 2), |_| 0),
        total("entries on disk", (at + 8, 2), |it| it.entries),
        total("entries", (at + 10, 2), |it| it.entries),
        total("directory length", (at + 12, 4), |it| it.len),
        total("directory offset", (at + 16, 4), |it| it.start),
    ]);
    totals
}

impl<'a> End<'a> {
    pub fn new(zip64: bool, comment: &[u8]) -> Self {
        let mut bytes = Vec::new();
        if zip64 {
            let versions = [45, 0, 45, 0];
            bytes = [ZIP64_SIGNATURE, &[0; 8], &versions, &[0; 40], LOCATOR_SIGNATURE, &[0; 16]]
                .concat();
        }
        bytes
            .extend([SIGNATURE, &[0; 16], &(comment.len() as u16).to_le_bytes(), comment].concat());
        Self { bytes: bytes.into(), zip64, totals: totals(zip64) }
    }

    /// The closing records, and what lies before them.
    pub fn find(file: &'a [u8]) -> Option<(&'a [u8], Self)> {
        let last = file.len().checked_sub(LEN)?;
        let at = (last.saturating_sub(u16::MAX.into())..=last)
            .rfind(|&at| file[at..].starts_with(SIGNATURE))?;
        let zip64_at = at.checked_sub(ZIP64_LEN).filter(|&at| {
            file[at..].starts_with(ZIP64_SIGNATURE)
                && file[at + LOCATOR_AT..].starts_with(LOCATOR_SIGNATURE)
        });
        let ((before, bytes), zip64) = (file.split_at(zip64_at.unwrap_or(at)), zip64_at.is_some());
        Some((before, Self { bytes: bytes.into(), zip64, totals: totals(zip64) }))
    }

    /// Each number whose name ends so, the widest first.
    pub fn stated(&self, name: &str) -> impl Iterator<Item = u64> {
        let named = self.totals.iter().filter(move |total| total.name.ends_with(name));
        named.filter_map(|total| read(&self.bytes, total.slot))
    }

    /// Notes how each number relates to the truth.
    pub fn hold_against(&mut self, directory: Directory) {
        for total in &mut self.totals {
            let stated = read(&self.bytes, total.slot).unwrap_or(0);
            total.claim = Claim::new(stated, (total.actual)(directory));
        }
    }

    /// The numbers that are wrong. Beside a zip64 record, the narrow ones may be all ones.
    pub fn misstated(&self) -> impl Iterator<Item = &Total> {
        self.totals.iter().filter(|Total { claim, slot: (at, width), .. }| {
            let defers = self.zip64 && *at >= ZIP64_LEN;
            *claim != Claim::TRUE
                && !(defers && *claim == Claim::Fixed(low_bytes(u64::MAX, *width)))
        })
    }

    fn comment_at(&self) -> usize {
        LEN + if self.zip64 { ZIP64_LEN } else { 0 }
    }

    pub fn comment(&self) -> &[u8] {
        &self.bytes[self.comment_at()..]
    }

    pub fn comment_is_whole(&self) -> bool {
        read(&self.bytes, (self.comment_at() - 2, 2)) == Some(self.comment().len() as u64)
    }

    pub fn written(&self, directory: Directory) -> Cow<'a, [u8]> {
        let mut bytes = self.bytes.clone();
        for total in &self.totals {
            patch(&mut bytes, total.slot, total.claim.stated((total.actual)(directory)));
        }
        bytes
    }
}
