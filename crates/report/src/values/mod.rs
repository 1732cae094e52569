//! A comparison of tensors, for a terminal and as a page.

mod page;

pub use page::value_html;

use crate::units;
use crucible_evidence::values::{Diff, Figures, Input, Mismatch, TensorDiff, Verdict};

const SHOWN_TENSORS: usize = 20;

/// One line that says how the comparison came out. It is not escaped yet.
pub fn value_headline(diff: &Diff) -> String {
    if let Some(reason) = &diff.reason {
        return reason.clone();
    }
    let mut parts = Vec::new();
    if let Some(mismatches) = diff.mismatches {
        let elements = units::count(diff.elements, "element");
        parts.push(format!("{} of {elements} differ", units::number(mismatches)));
    }
    match &diff.tensors[..] {
        [tensor] => parts.extend(tensor.notes.iter().cloned()),
        tensors => {
            let diverged = tensors.iter().filter(|it| it.verdict != Verdict::Match).count();
            parts.push(format!("{diverged} of {} tensors diverge", tensors.len()));
        }
    }
    parts.join("; ")
}

/// The lines are not escaped yet.
pub fn value_lines(diff: &Diff) -> Vec<String> {
    let mut lines = vec![format!("{}: {}", diff.verdict, value_headline(diff))];
    let indented = |(label, text): (&str, String)| format!("  {label:<19}{text}");
    lines.extend(inputs(diff).into_iter().map(indented));
    let tensors = noteworthy(diff);
    for tensor in tensors.iter().take(SHOWN_TENSORS) {
        lines.extend([String::new(), title(tensor)]);
        lines.extend(facts(tensor).into_iter().map(indented));
    }
    if let Some(more @ 1..) = tensors.len().checked_sub(SHOWN_TENSORS) {
        lines.extend([String::new(), format!("--json lists {more} more that are not identical.")]);
    }
    lines
}

/// The tensors that diverge, and then those that match only by the tolerance.
fn noteworthy(diff: &Diff) -> Vec<&TensorDiff> {
    let has_error = |it: &TensorDiff| it.figures.iter().any(|it| it.max_absolute_error > 0.0);
    let tensors = diff.tensors.iter().filter(|it| it.verdict != Verdict::Match || has_error(it));
    let mut tensors: Vec<_> = tensors.collect();
    tensors.sort_by_key(|it| (it.figures.iter().all(|it| it.mismatches == 0), it.notes.is_empty()));
    tensors
}

fn inputs(diff: &Diff) -> [(&'static str, String); 3] {
    let input = |Input { path, sha256, nans }: &Input| {
        let sha256 = sha256.map(|it| format!(", SHA-256 {}…", it.short())).unwrap_or_default();
        let nans = nans.map(|it| format!(", {}", units::count(it, "NaN"))).unwrap_or_default();
        format!("{path}{sha256}{nans}")
    };
    [
        ("reference", input(&diff.reference)),
        ("candidate", input(&diff.candidate)),
        ("policy", diff.policy.to_string()),
    ]
}

fn title(tensor: &TensorDiff) -> String {
    let header = tensor.reference.iter().chain(&tensor.candidate).next();
    let header = header.map(|it| format!("{} {:?}", it.descr, it.shape)).unwrap_or_default();
    format!("{}  {header}", tensor.name().unwrap_or("array"))
}

fn facts(tensor: &TensorDiff) -> Vec<(&'static str, String)> {
    let mut facts: Vec<_> = tensor.notes.iter().map(|note| ("header", note.clone())).collect();
    let Some(it) = &tensor.figures else { return facts };
    let share = 100.0 * it.mismatches as f64 / it.elements.max(1) as f64;
    let [mismatches, elements] = [it.mismatches, it.elements].map(units::number);
    facts.push(("mismatches", format!("{mismatches} of {elements} ({}%)", figure(share))));
    let at = |Mismatch { index, reference, candidate }: &Mismatch| {
        format!("at {index:?}: {reference} became {candidate}")
    };
    facts.extend(it.first.as_ref().map(|first| ("first", at(first))));
    facts.extend(it.worst.as_ref().map(|worst| ("worst", at(worst))));
    let [absolute, relative] = [it.max_absolute_error, it.max_relative_error].map(figure);
    let ulps = units::number(it.max_ulp_error);
    facts.push(("largest error", format!("{absolute} absolute, {relative} relative, {ulps} ULP")));
    facts.extend(it.cosine_similarity.map(|cosine| ("cosine similarity", format!("{cosine:.9}"))));
    if it.reference_nans + it.candidate_nans > 0 {
        let [left, right] = [it.reference_nans, it.candidate_nans].map(units::number);
        facts.push(("NaNs", format!("{left} in the reference, {right} in the candidate")));
    }
    facts.extend((it.mismatches > 0).then(|| ("values pass with", remedy(it))));
    facts
}

fn remedy(figures: &Figures) -> String {
    let flags = [("atol", figures.passing_atol), ("rtol", figures.passing_rtol)];
    let flags =
        flags.iter().filter_map(|(flag, it)| Some(format!("--{flag} {}", at_least((*it)?))));
    match (flags.collect::<Vec<_>>().join(" or "), figures.special_mismatches) {
        (flags, _) if !flags.is_empty() => flags,
        (_, 0) => "no tolerance".into(),
        (_, special) => {
            format!("no tolerance: a NaN, an infinity or a zero's sign is in {special} of them")
        }
    }
}

/// Three digits.
fn figure(value: f64) -> String {
    match format!("{value:.2e}").parse::<f64>() {
        Ok(rounded) if value == 0.0 || (1e-3..1e6).contains(&value) => rounded.to_string(),
        _ => format!("{value:.2e}"),
    }
}

/// Rounded up, so that it can be typed back in.
fn at_least(value: f64) -> String {
    let mut roundings = (0..=10).map(|step| figure(value * (1.0 + f64::from(step) / 1000.0)));
    let is_enough = |text: &String| text.parse().is_ok_and(|it: f64| it >= value && it.is_finite());
    roundings.find(is_enough).unwrap_or_else(|| format!("{value:e}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_suggested_tolerance_is_never_too_small() {
        let shown = [0.5, 0.50001, 1.0004e-7, 999.4, f64::MAX].map(at_least);
        assert_eq!(shown, ["0.5", "0.501", "1.01e-7", "1000", "1.7976931348623157e308"]);
    }
}
