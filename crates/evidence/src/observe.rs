//! The one function that decides what an execution shows.

use crate::{
    Admission, Class, Ending, Fault, Frame, Limit, Manifest,
    Observation::{self, *},
    Observed, ProcessFacts, Sha256, TextEvidence, breach, exit_code,
    log::{Claim, Form, without_colour},
    quota_signal,
    reading::Reading,
};

const SIGABRT: i32 = 6;
/// SIGHUP, SIGINT, SIGQUIT, SIGKILL and SIGTERM.
const STOP_SIGNALS: [i32; 5] = [1, 2, 3, 9, 15];

fn fault_signal(signal: i32) -> Option<Class> {
    match signal {
        4 | 5 => Some(Class::IllegalInstruction),
        SIGABRT => Some(Class::Abort),
        7 => Some(Class::BusError),
        8 => Some(Class::ArithmeticException),
        11 => Some(Class::Segv),
        31 => Some(Class::DeadlySignal),
        _ => None,
    }
}

struct Judgement(Observation, String, Option<Claim>);

fn judge(observation: Observation, reason: impl Into<String>, claim: Option<Claim>) -> Judgement {
    Judgement(observation, reason.into(), claim)
}

/// Judges one execution. `text.report` should be symbolized already, and `facts.text` must be the
/// digest of the very text that is passed here.
pub fn observe(
    admission: Option<&Admission>,
    text: &TextEvidence,
    facts: Option<&ProcessFacts>,
    manifest: Option<&Manifest>,
) -> Observed {
    let (report, output) = (without_colour(&text.report), without_colour(&text.output));
    let reading = Reading::new(&report, &output);
    let digest = text.digest();
    let (Judgement(observation, reason, claim), occurrence) = match bind(admission, facts, digest) {
        Ok(facts) => (execution(&reading, text, facts, manifest), facts.input),
        Err(reason) => (judge(Unknown, reason, reading.any_claim()), digest),
    };
    Observed { observation, reason, fault: claim.map(|claim| Fault::identify(claim, occurrence)) }
}

/// Reads a log that comes without an execution. The result is always `unknown`.
pub fn observe_log(log: &str) -> Observed {
    observe(None, &TextEvidence { output: log.into(), ..TextEvidence::default() }, None, None)
}

fn bind<'a>(
    admission: Option<&Admission>,
    facts: Option<&'a ProcessFacts>,
    text: Sha256,
) -> Result<&'a ProcessFacts, &'static str> {
    let facts = facts.ok_or("there are no process facts, and text alone proves nothing")?;
    let admission = admission.ok_or("the input was not admitted")?;
    if !admission.covers(facts) {
        return Err("the admission is for another input or another build");
    }
    if facts.text != text {
        return Err("the text is not from the execution that the process facts describe");
    }
    Ok(facts)
}

fn execution(
    reading: &Reading,
    text: &TextEvidence,
    facts: &ProcessFacts,
    manifest: Option<&Manifest>,
) -> Judgement {
    let report = reading.sanitizer_report();
    match (facts.ending, facts.limit) {
        _ if !facts.reached_input => {
            judge(Incomplete, "the target never reached the input", report)
        }
        (Ending::Stopped, _) => judge(Incomplete, "the execution was stopped from outside", report),
        (_, Some(limit)) => at_limit(reading, limit, report),
        _ if text.report_cut => judge(Incomplete, "the report passed its size limit", report),
        (Ending::Returned, None) => survived(reading, text, facts, manifest),
        (Ending::Breached, None) => match breach::claim(&text.report) {
            None => judge(Ambiguous, "an answer broke a rule, but no report says which", None),
            claim => judge(Suspect, "the server survived, and its answer broke a rule", claim),
        },
        (Ending::Signalled(signal), None) => signalled(reading, signal, report),
        (Ending::Exited(code), None) => exited(reading, code, report),
    }
}

fn reported(report: Claim) -> Judgement {
    if report.form == Form::CutOff {
        return judge(Incomplete, "the process died, and its report is cut off", Some(report));
    }
    judge(Crash, format!("the process died, and its report shows: {}", report.class), Some(report))
}

fn at_limit(reading: &Reading, limit: Limit, report: Option<Claim>) -> Judgement {
    let stack = reading.bare_stack();
    if let Some(report) = report.filter(|_| stack.is_empty()) {
        return judge(Suspect, "the process hit a limit after it began a report", Some(report));
    }
    let (class, reason) = match limit {
        Limit::Time => (Class::Timeout, "the process passed its time limit"),
        Limit::Memory if printed_by_allocation_hook(&stack) => {
            (Class::AllocationTooLarge, "one allocation passed the memory limit")
        }
        Limit::Memory => (Class::OutOfMemory, "the process passed its memory limit"),
    };
    judge(Suspect, reason, Some(Claim::with_stack(class, stack)))
}

/// A signal handler that merely interrupted the hook has the C library's trampoline before it.
fn printed_by_allocation_hook(stack: &[Frame]) -> bool {
    let mut printers = stack.iter().take_while(|frame| !frame.module_name().starts_with("libc."));
    printers.any(|frame| {
        matches!(frame.name(), "__sanitizer_malloc_hook" | "fuzzer::Fuzzer::HandleMalloc")
    })
}

fn survived(
    reading: &Reading,
    text: &TextEvidence,
    facts: &ProcessFacts,
    manifest: Option<&Manifest>,
) -> Judgement {
    if text.output_cut {
        return judge(
            Incomplete,
            "the target survived, but its output passed the size limit",
            None,
        );
    }
    let Some(claim) = reading.any_claim() else {
        return judge(Clean, "the target ran to its end with no fault text", None);
    };
    let seen = format!("the target printed fault text ({}) and survived", claim.class);
    match manifest.filter(|manifest| manifest.intercepts_faults) {
        Some(manifest) if manifest.binary == facts.binary => {
            judge(InterceptedFault, format!("{seen}, as its manifest declares"), Some(claim))
        }
        Some(_) => judge(Diagnostic, format!("{seen}; its manifest is for another build"), None),
        None => judge(Diagnostic, format!("{seen}; text alone proves nothing"), None),
    }
}

fn signalled(reading: &Reading, signal: i32, report: Option<Claim>) -> Judgement {
    match (fault_signal(signal), report) {
        (Some(_), Some(report)) => reported(report),
        (Some(class), None) => {
            let cause = format!("signal {signal}");
            let words = reading.words_before_abort().filter(|_| signal == SIGABRT);
            with_bare_stack(reading, &cause, class)
                .unwrap_or_else(|| unreported(&cause, class, words))
        }
        (None, report) if signal == quota_signal::SCRATCH => {
            judge(Incomplete, "the target passed the size limit of its scratch folder", report)
        }
        (None, report) if signal == quota_signal::PROCESSES => {
            judge(Incomplete, "the target passed its limit of processes", report)
        }
        (None, report) if STOP_SIGNALS.contains(&signal) => {
            judge(Incomplete, format!("signal {signal} stopped the process from outside"), report)
        }
        (None, report) => {
            judge(Ambiguous, format!("signal {signal}, not a fault, ended the process"), report)
        }
    }
}

/// A signal that a fuzzer caught. Its stack places the fault, but names only an abort.
fn with_bare_stack(reading: &Reading, cause: &str, class: Class) -> Option<Judgement> {
    let stack = Some(reading.bare_stack()).filter(|stack| !stack.is_empty())?;
    let names_abort = stack.iter().any(Frame::is_abort);
    let claim = reading.explain_abort(Claim::with_stack(class, stack));
    Some(match names_abort {
        true => reported(claim),
        false => judge(
            Suspect,
            format!("{cause} ended the process, and no report names the fault"),
            Some(claim),
        ),
    })
}

/// A death without a stack. The output may say why, but nothing can bear it out.
fn unreported(cause: &str, class: Class, words: Option<Claim>) -> Judgement {
    let caveat = if words.is_some() { "; class and site rest on its own output" } else { "" };
    let reason = format!("{cause} ended the process without a report{caveat}");
    judge(Suspect, reason, words.or(Some(Claim::new(class))))
}

fn exited(reading: &Reading, code: i32, report: Option<Claim>) -> Judgement {
    if code == exit_code::LIBFUZZER_FAULT
        && let Some(judgement) = caught_by_libfuzzer(reading, report.is_some())
    {
        return judgement;
    }
    let declared = matches!(code, exit_code::SANITIZER | exit_code::LIBFUZZER_FAULT);
    let reason = match report {
        Some(report) if declared => return reported(report),
        None if declared => format!("exit code {code} means a fault, but no report shows one"),
        _ => format!("the process exited with code {code}, which the harness does not declare"),
    };
    judge(Ambiguous, reason, reading.any_claim())
}

/// libFuzzer handles the signals that no sanitizer does, and prints a stack if it can.
fn caught_by_libfuzzer(reading: &Reading, has_report: bool) -> Option<Judgement> {
    let stack = reading.bare_stack();
    // libFuzzer uses the same exit code when the target calls `exit`.
    if stack.iter().any(|frame| frame.name() == "fuzzer::Fuzzer::ExitCallback") {
        return Some(judge(Ambiguous, "the target called exit", None));
    }
    reading.libfuzzer_verdict().filter(|verdict| verdict.class == Class::DeadlySignal)?;
    let (cause, class) = ("a signal that libFuzzer caught", Class::DeadlySignal);
    with_bare_stack(reading, cause, class)
        .or_else(|| (!has_report).then(|| unreported(cause, class, reading.words_before_abort())))
}
