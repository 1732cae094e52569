//! Opening a model of any size without reading it.

use crucible_evidence::store::StoreError;
use std::{fs::File, io, ops::Deref, path::Path};

pub struct Mapped(memmap2::Mmap);

impl Mapped {
    pub fn open(path: &Path) -> Result<Self, StoreError> {
        let map = || {
            if !path.metadata()?.is_file() {
                return Err(io::Error::other("it is not a regular file"));
            }
            // SAFETY: any bytes are valid, and the parsers check each length. A file that shrinks
            // meanwhile ends the process with SIGBUS, as it does any program that maps its input.
            unsafe { memmap2::Mmap::map(&File::open(path)?) }
        };
        map().map(Self).map_err(StoreError::reading(path))
    }

    /// Passes what is written on to `out`, and gives the mapping's pages back as it goes, so that
    /// copying a large file takes little memory.
    pub fn releasing<'a>(&'a self, out: &'a mut dyn io::Write) -> impl io::Write + 'a {
        Releasing { map: &self.0, out, since_release: 0 }
    }
}

impl Deref for Mapped {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.0
    }
}

struct Releasing<'a> {
    map: &'a memmap2::Mmap,
    out: &'a mut dyn io::Write,
    since_release: usize,
}

impl io::Write for Releasing<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        const WINDOW: usize = 8 << 20;
        let written = self.out.write(&bytes[..bytes.len().min(WINDOW)])?;
        self.since_release += written;
        if self.since_release >= WINDOW {
            self.since_release = 0;
            // SAFETY: the mapping is read-only, so a dropped page comes back from the file as it was.
            unsafe { self.map.unchecked_advise(memmap2::UncheckedAdvice::DontNeed) }?;
        }
        Ok(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}
