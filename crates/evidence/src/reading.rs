//! The claims in one execution's text, and how far its two channels bear each other out.

use crate::{
    Class, Frame, Role,
    log::{self, Claim, Dialect, Form, LAST_WORDS, LibFuzzer, SANITIZERS},
};

pub struct Reading<'a> {
    report: Vec<&'a str>,
    output: Vec<&'a str>,
}

impl<'a> Reading<'a> {
    pub fn new(report: &'a str, output: &'a str) -> Self {
        let lines = |text: &'a str| text.lines().map(|line| line.trim_end_matches('\r')).collect();
        Self { report: lines(report), output: lines(output) }
    }

    /// The last report on the sanitizers' channel: the process survived any earlier one.
    pub fn sanitizer_report(&self) -> Option<Claim> {
        let (_, mut claim) = log::claims(SANITIZERS, &self.report).next()?;
        log::insert_script_stack(&mut claim.stack, &self.report);
        Some(self.explain_abort(claim))
    }

    /// A stack on the sanitizers' channel that belongs to no report, as printed at a limit.
    pub fn bare_stack(&self) -> Vec<Frame> {
        let mut rest = &self.report[..];
        if let Some((start, _)) = log::claims(SANITIZERS, rest).next() {
            let summary = rest[start..].iter().position(|line| line.starts_with("SUMMARY: "));
            rest = summary.map_or(&[], |at| &rest[start + at + 1..]);
        }
        let (mut stack, _) = log::first_stack(rest);
        if !stack.is_empty() {
            log::insert_script_stack(&mut stack, rest);
        }
        stack
    }

    /// libFuzzer's verdict. It shares the output with the target, so it is only a claim.
    pub fn libfuzzer_verdict(&self) -> Option<Claim> {
        log::claims(&[&LibFuzzer], &self.output).next().map(|(_, claim)| claim)
    }

    /// The last assertion, exception, panic or traceback in the output.
    fn last_words(&self) -> Option<Claim> {
        log::claims(LAST_WORDS, &self.output)
            .map(|(_, claim)| claim)
            .find(|claim| claim.form != Form::Generic)
    }

    /// [`Self::last_words`] of a process that aborted, whose final line counts in any form.
    pub fn words_before_abort(&self) -> Option<Claim> {
        let final_line = &self.output[self.output.len().saturating_sub(1)..];
        let said = log::claims(LAST_WORDS, final_line).next().map(|(_, claim)| claim);
        said.or_else(|| self.last_words())
    }

    /// The best that the text says, when nothing is known about who wrote it.
    pub fn any_claim(&self) -> Option<Claim> {
        let printed = || {
            let dialects = [SANITIZERS, &[&LibFuzzer]].concat();
            let (_, claim) = log::claims(&dialects, &self.output).next()?;
            Some(self.explain_abort(claim))
        };
        self.sanitizer_report().or_else(printed).or_else(|| self.last_words())
    }

    /// Refines an abort. The stack decides the class; text only adds what the stack agrees with.
    pub fn explain_abort(&self, mut claim: Claim) -> Claim {
        let is_caller = |frame: &Frame| matches!(frame.role(), Role::Target | Role::Harness);
        // Nameless frames and the harness may come before `abort`, in a signal handler.
        let abort = claim.stack.iter().position(Frame::is_abort);
        match (claim.class, abort) {
            (Class::Abort | Class::DeadlySignal, Some(at)) => drop(claim.stack.drain(..at)),
            (Class::Abort, None) => {}
            _ => return claim,
        }
        claim.class = Class::Abort;
        let caller = claim.stack.iter().position(is_caller).unwrap_or(claim.stack.len());
        let raised = |dialect: &&'static dyn Dialect| {
            Some((*dialect, dialect.raised_by(&claim.stack[..caller])?))
        };
        let Some((dialect, class)) = LAST_WORDS.iter().find_map(raised) else { return claim };
        claim.class = class;

        let Some(words) = self.fitting_words(dialect, &claim.stack, caller) else { return claim };
        if let (Some(said), Some(site)) = (words.stack.first(), claim.stack.get_mut(caller)) {
            // Compilers merge identical calls, so the text knows the line better than the stack.
            if site.file.is_some() && same_file(said, site) {
                site.line = said.line;
            } else if site.line.is_none() && site.function.is_some() && said.is_target() {
                (site.file, site.line) = (said.file.clone(), said.line);
            }
        }
        Claim { condition: words.condition, message: words.message, ..claim }
    }

    /// The last text that names a line of the stack, or else the last that names one of its files.
    fn fitting_words(
        &self,
        dialect: &dyn Dialect,
        stack: &[Frame],
        caller: usize,
    ) -> Option<Claim> {
        let near = &stack[..stack.len().min(caller + 1)];
        let near = &near[near.len().saturating_sub(NEAR_FRAMES)..];
        let place_known = stack.get(caller).is_some_and(|frame| frame.line.is_some());
        let mut by_file = None;
        for (_, words) in log::claims(&[dialect], &self.output) {
            let Some(said) = words.stack.first() else { return Some(words) };
            let in_file = || near.iter().filter(|frame| same_file(said, frame));
            if in_file().any(|frame| frame.line == said.line) {
                return Some(words);
            }
            if by_file.is_none() && (!place_known || in_file().next().is_some()) {
                by_file = Some(words);
            }
        }
        by_file
    }
}

/// How many frames, from the caller inwards, a message may name.
const NEAR_FRAMES: usize = 8;

/// Output without a final newline, such as progress dots, runs into the start of a file's name.
fn same_file(said: &Frame, frame: &Frame) -> bool {
    frame.file.is_some() && said.file_name().ends_with(frame.file_name())
}
