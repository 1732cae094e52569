//! The tree of every format that is a zip archive. Arrays and pickles go to their own trees.

pub mod damage;
mod inside;
pub mod strategies;
#[cfg(test)]
mod tests;

use std::hash::{Hash, Hasher};

use self::inside::{Cut, Place};
use crate::fields::Fields;
use crate::shared::pick_index;
use crate::shared::wire::Sink;
use crate::tree::{Held, Parsed, Tree};
use crate::zip::{MAGIC, Member, Zip};
use crate::{Comparison, Document, Format, ParseError, Repair};

pub type Edit<'a> = crate::tree::Edit<'a, Archive<'a>>;

/// What one format asks of an archive's members.
pub struct Layout {
    pub problems: fn(&Zip<'_>) -> Vec<String>,
    pub apply: fn(&mut Edit<'_>, usize) -> Option<()>,
    pub repair: fn(&mut Edit<'_>, &Repair) -> Option<()>,
    /// Drops the members that a cut has left without a use.
    pub tidy: fn(&mut Zip<'_>),
    /// Makes no dimension of any tensor longer than the given size.
    pub cap: fn(&mut Zip<'_>, u64) -> Option<()>,
}

#[derive(Clone)]
pub struct Archive<'a> {
    pub zip: Zip<'a>,
    layout: &'static Layout,
}

pub fn parse<'a>(
    format: &'static dyn Format,
    layout: &'static Layout,
    bytes: &'a [u8],
) -> Result<Box<dyn Document + 'a>, ParseError> {
    let zip = open(bytes).ok_or(ParseError::WrongMagic { format: format.name(), magic: MAGIC })?;
    Ok(Parsed::boxed(format, bytes, Archive { zip, layout }))
}

pub fn open(bytes: &[u8]) -> Option<Zip<'_>> {
    bytes.starts_with(MAGIC.as_bytes()).then(|| Zip::parse(bytes))
}

pub fn is_array(member: &Member<'_>) -> bool {
    member.name().ends_with(b".npy")
}

pub fn is_pickle(member: &Member<'_>) -> bool {
    member.name().ends_with(b".pkl")
}

impl<'a> Edit<'a> {
    pub fn member(&mut self, suits: impl Fn(&Member<'a>) -> bool) -> Option<usize> {
        pick_index(self.rng, &self.tree.zip.members, suits)
    }
}

impl<'a> Tree<'a> for Archive<'a> {
    type Within<'b>
        = Archive<'b>
    where
        'a: 'b;
    type Place = (usize, Place);
    type Cut = Cut;

    fn copy<'b>(&self) -> Archive<'b>
    where
        'a: 'b,
    {
        self.clone()
    }

    fn write(&self, sink: &mut impl Sink) {
        self.zip.write(sink);
    }

    fn problems(&self) -> Vec<String> {
        [self.zip.problems(), (self.layout.problems)(&self.zip)].concat()
    }

    fn fields(&self, fields: &mut Fields) {
        inside::fields(&self.zip, fields);
    }

    fn structure(&self, hasher: &mut impl Hasher) {
        for member in &self.zip.members {
            (member.name(), member.size(), member.is_deflated()).hash(hasher);
            inside::structure(member, hasher);
        }
    }

    fn apply(edit: &mut Edit<'a>, strategy: usize) -> Option<()> {
        (edit.tree.layout.apply)(edit, strategy)
    }

    fn visit<'t>(&'t self, mut visit: impl FnMut(Self::Place, Held<'t>)) {
        for (index, member) in self.zip.members.iter().enumerate() {
            inside::visit(member, |place, held| visit((index, place), held));
        }
    }

    fn weight((_, place): Self::Place) -> u64 {
        if matches!(place, Place::Record(_)) { 1 } else { 4 }
    }

    fn substitute(
        edit: &mut Edit<'a>,
        (index, place): Self::Place,
        comparison: Comparison<'a>,
    ) -> Option<()> {
        inside::substitute(&mut edit.tree.zip.members[index], place, comparison, edit.max_len)
    }

    fn repair(edit: &mut Edit<'a>, repair: &Repair) -> Option<()> {
        (edit.tree.layout.repair)(edit, repair)
    }

    fn cuts(&self) -> Vec<Cut> {
        inside::cuts(&self.zip)
    }

    fn cut(&mut self, cut: &Cut) -> Option<()> {
        cut.make(&mut self.zip, self.layout)
    }
}
