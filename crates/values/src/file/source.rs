//! Reading a file so that its hash covers the very bytes that were used.
//!
//! Headers have to be read out of order. Those bytes are pinned, and the stream that hashes the
//! file checks that it meets the same ones.

use super::Reading;
use crate::Unreadable;
use crucible_evidence::{Hasher, Sha256};
use std::{
    fs::{File, Metadata},
    io::{ErrorKind, Read, Seek, SeekFrom},
    path::Path,
};

/// A file up to this size is read in one go.
const HELD: u64 = 64 << 10;
const MAX_PINNED: u64 = 128 << 20;
const SKIP_STEP: u64 = 256 << 10;

enum Content {
    Held(Vec<u8>),
    Open(File, Metadata),
}

pub struct Source {
    content: Content,
    len: u64,
    pins: Vec<(u64, Vec<u8>)>,
    pinned: u64,
}

impl Source {
    pub fn open(path: &Path, limit: u64) -> Reading<Self> {
        // Opening a pipe would wait for its writer.
        let metadata = path.metadata()?;
        let len = metadata.len();
        if !metadata.is_file() {
            return Err(Unreadable::NotAFile);
        }
        if len > limit {
            return Err(Unreadable::TooLarge { size: len, limit });
        }
        let file = File::open(path)?;
        let content = if len <= HELD {
            let mut bytes = Vec::with_capacity(len as usize + 1);
            if file.take(len + 1).read_to_end(&mut bytes)? as u64 != len {
                return Err(Unreadable::Changed);
            }
            Content::Held(bytes)
        } else {
            Content::Open(file, metadata)
        };
        Ok(Self { content, len, pins: Vec::new(), pinned: 0 })
    }

    pub fn len(&self) -> u64 {
        self.len
    }

    pub fn read_at(&self, at: u64, out: &mut [u8]) -> Reading<()> {
        match &self.content {
            Content::Held(bytes) => out.copy_from_slice(&bytes[at as usize..][..out.len()]),
            Content::Open(file, _) => {
                let mut file: &File = file;
                file.seek(SeekFrom::Start(at))?;
                file.read_exact(out).map_err(|error| match error.kind() {
                    ErrorKind::UnexpectedEof => Unreadable::Changed,
                    _ => error.into(),
                })?;
            }
        }
        Ok(())
    }

    /// Bytes that a stream must later find unchanged.
    pub fn pin(&mut self, at: u64, len: u64) -> Reading<Vec<u8>> {
        if at.checked_add(len).is_none_or(|end| end > self.len) {
            return Err(Unreadable::CutShort);
        }
        self.pinned += len;
        if self.pinned > MAX_PINNED {
            return Err(Unreadable::Malformed(format!("its headers pass {MAX_PINNED} bytes")));
        }
        let mut bytes = vec![0; len as usize];
        self.read_at(at, &mut bytes)?;
        if matches!(self.content, Content::Open(..)) {
            self.pins.push((at, bytes.clone()));
        }
        Ok(bytes)
    }

    pub(super) fn sort_pins(&mut self) {
        self.pins.sort_by_key(|(at, _)| *at);
    }

    pub fn stream(&self) -> Stream<'_> {
        Stream { source: self, hasher: Hasher::default(), at: 0, pins: &self.pins }
    }
}

/// A file from its start, hashed on the way. A clone resumes from the same place.
#[derive(Clone)]
pub struct Stream<'a> {
    source: &'a Source,
    hasher: Hasher,
    at: u64,
    pins: &'a [(u64, Vec<u8>)],
}

impl Stream<'_> {
    pub fn fill(&mut self, out: &mut [u8]) -> Reading<()> {
        let (start, end) = (self.at, self.at + out.len() as u64);
        self.source.read_at(start, out)?;
        self.hasher.update(out);
        self.at = end;
        for (at, pinned) in self.pins.iter().take_while(|(at, _)| *at < end) {
            let from = start.max(*at);
            let pinned = pinned.get((from - at) as usize..).unwrap_or_default();
            if pinned.iter().zip(&out[(from - start) as usize..]).any(|(old, new)| old != new) {
                return Err(Unreadable::Changed);
            }
        }
        let passed = self.pins.iter().take_while(|(at, pinned)| at + pinned.len() as u64 <= end);
        self.pins = &self.pins[passed.count()..];
        Ok(())
    }

    pub fn skip_to(&mut self, at: u64) -> Reading<()> {
        let mut buffer = Vec::new();
        while self.at < at {
            buffer.resize((at - self.at).min(SKIP_STEP) as usize, 0);
            self.fill(&mut buffer)?;
        }
        Ok(())
    }

    /// The hash of the file up to here.
    pub fn digest(&self) -> Sha256 {
        self.hasher.digest()
    }

    /// The hash of the whole file.
    pub fn finish(mut self) -> Reading<Sha256> {
        self.skip_to(self.source.len)?;
        if let Content::Open(file, before) = &self.source.content {
            let now = file.metadata()?;
            if (now.len(), now.modified().ok()) != (before.len(), before.modified().ok()) {
                return Err(Unreadable::Changed);
            }
        }
        Ok(self.digest())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pinned_byte_that_changes_is_noticed_even_with_the_old_time() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let bytes = vec![7; 600_000];
        for (changed, is_pinned) in [(5, true), (262_143, true), (262_144, true), (9_000, false)] {
            std::fs::write(file.path(), &bytes).unwrap();
            let time = file.path().metadata().unwrap().modified().unwrap();
            let mut source = Source::open(file.path(), u64::MAX).unwrap();
            source.pin(0, 10).and(source.pin(262_000, 200)).unwrap();
            let mut new = bytes.clone();
            new[changed] = 8;
            std::fs::write(file.path(), &new).unwrap();
            file.as_file().set_modified(time).unwrap();
            match source.stream().finish() {
                Ok(digest) => assert!(!is_pinned && digest == Sha256::of(&new)),
                Err(error) => assert!(is_pinned && matches!(error, Unreadable::Changed)),
            }
        }
    }
}
