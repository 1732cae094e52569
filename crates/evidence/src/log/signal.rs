//! A deadly signal, which every sanitizer reports in the same words.

use super::{Claim, Dialect, headline};
use crate::Class;

const PAGE_SIZE: u64 = 4096;

pub struct Signal;

impl Dialect for Signal {
    fn read(&self, line: &str, following: &[&str]) -> Option<Claim> {
        let (_, text) = headline(line, "ERROR: ")?.split_once("Sanitizer: ")?;
        let (signal, place) = text.split_once(" on ")?;
        let class = match signal {
            "SEGV" if is_null(place, following) => Class::NullDereference,
            "SEGV" => Class::Segv,
            "BUS" => Class::BusError,
            "FPE" => Class::ArithmeticException,
            "ILL" | "TRAP" => Class::IllegalInstruction,
            "ABRT" => Class::Abort,
            "stack-overflow" => Class::StackOverflow,
            _ => return None,
        };
        let mut claim = Claim::report(class, text, following);
        if class == Class::Abort {
            // The "address" of an abort is a process id.
            claim.message = None;
        }
        if is_high_address(following) {
            claim.access = None;
        }
        Some(claim)
    }
}

/// For a non-canonical address, the processor tells neither the address nor the access.
fn is_high_address(following: &[&str]) -> bool {
    following.iter().take(4).any(|line| line.contains("a high value address"))
}

fn is_null(place: &str, following: &[&str]) -> bool {
    let digits = place.strip_prefix("unknown address 0x").and_then(|rest| rest.split(' ').next());
    let address = digits.and_then(|digits| u64::from_str_radix(digits, 16).ok());
    address.is_some_and(|address| address < PAGE_SIZE) && !is_high_address(following)
}
