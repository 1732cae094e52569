//! A server's answer that broke a rule, as Crucible's own client saw it.

use crate::{Class, Frame, log::Claim};
use std::fmt;

const PREFIX: &str = "==client== ";

/// The client adds it to the report as the last line. It counts only with `Ending::Breached`, which
/// no target can bring about by printing.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Breach {
    pub class: Class,
    /// Stands for the site, since nothing shows where in the server the cause is.
    pub command: String,
    /// Stands for an assertion's condition.
    pub check: String,
}

impl fmt::Display for Breach {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{PREFIX}{} {} {}", self.class, self.command, self.check)
    }
}

pub(crate) fn claim(report: &str) -> Option<Claim> {
    let mut words = report.lines().last()?.strip_prefix(PREFIX)?.splitn(3, ' ');
    let (class, command, check) = (words.next()?, words.next()?, words.next()?);
    let class = *Class::ALL.iter().find(|known| known.name() == class)?;
    let site = Frame { function: Some(command.into()), ..Frame::default() };
    Some(Claim { condition: Some(check.into()), ..Claim::with_stack(class, vec![site]) })
}
