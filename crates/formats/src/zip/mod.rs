//! Zip archives, byte for byte. Offsets, totals and padding are recomputed when one is written.

mod end;
mod member;
mod parse;
mod problems;
mod record;

pub use self::end::{Directory, End};
pub use self::member::{Descriptor, Member, Style};
pub use self::problems::records_problem;
pub use self::record::{CENTRAL, Field, LOCAL, Record, ZIP64, extra_field};

use crate::shared::wire::Sink;

pub const MAGIC: &str = "PK";
/// How many bytes the deflated members of one archive may hold between them.
pub const MAX_INFLATED: u64 = 64 << 20;
pub const MAX_MEMBERS: usize = 32_768;

#[derive(Clone, Debug, Default)]
pub struct Zip<'a> {
    pub members: Vec<Member<'a>>,
    /// What lies between the last member that could be read and the directory.
    pub unread_members: &'a [u8],
    pub unread_entries: &'a [u8],
    pub end: Option<End<'a>>,
}

impl<'a> Zip<'a> {
    pub fn new(members: impl IntoIterator<Item = Member<'a>>, zip64: bool) -> Self {
        let end = Some(End::new(zip64, &[]));
        Self { members: members.into_iter().collect(), end, ..Self::default() }
    }

    pub fn find(&self, name: &[u8]) -> Option<usize> {
        self.members.iter().position(|member| member.name() == name)
    }

    /// Gives the member this content. A new one is written in the style of the last.
    pub fn put(&mut self, name: &[u8], content: Vec<u8>) -> Option<()> {
        match self.find(name) {
            Some(index) => self.members[index].set_content(content),
            None => self.members.push(Member::new(name, content, self.members.last()?.style())?),
        }
        Some(())
    }

    pub fn write(&self, sink: &mut impl Sink) {
        let mut written = 0;
        let mut put = |bytes: &[u8]| {
            sink.put(bytes);
            written += bytes.len() as u64;
            written
        };
        let mut offsets = Vec::with_capacity(self.members.len());
        for member in &self.members {
            // Stray bytes that have moved to the front would hide the magic.
            let hides_magic = offsets.is_empty() && !member.gap.starts_with(MAGIC.as_bytes());
            let offset = put(if hides_magic { &[] } else { member.gap });
            offsets.push(offset);
            put(&member.repadded(offset).as_ref().unwrap_or(&member.local).bytes);
            put(&member.packed);
            put(&member.descriptor);
        }
        let start = put(self.unread_members);
        for (member, offset) in self.members.iter().zip(offsets) {
            let mut entry = member.central.clone();
            entry.set(Field::Offset, member.offset.stated(offset));
            put(&entry.bytes);
        }
        let len = put(self.unread_entries) - start;
        if let Some(end) = &self.end {
            put(&end.written(Directory { entries: self.members.len() as u64, start, len }));
        }
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        self.write(&mut bytes);
        bytes
    }
}
