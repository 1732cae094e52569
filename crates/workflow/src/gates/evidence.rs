//! Gates 2, 4 and 5: the records can be read, and the evidence behind each finding bears it out.

use super::{Tally, findings_in, hashes};
use crate::WorkflowError;
use crucible_evidence::{
    Exact,
    campaign::{self, CampaignRecord},
    findings::{self, TriageRecord},
    store::{self, StoreError},
};
use crucible_triage::{
    Verdict,
    decisions::Decisions,
    regress::{AdmissionManifest, Entry, regress},
    reproducer_path,
};
use std::{
    collections::{HashMap, HashSet},
    path::Path,
};

pub fn records_parse(folder: &Path, tally: &mut Tally) -> Result<(), WorkflowError> {
    let findings = store::read_record::<TriageRecord>(&folder.join(findings::FILE_NAME));
    let mut seen = HashSet::new();
    for finding in findings.iter().flat_map(|record| &record.findings) {
        let stable = &finding.stable;
        tally.check(seen.insert(stable.to_string()), || format!("{stable} is listed twice"));
        let variants = finding.variants.iter().map(|variant| &variant.exact);
        tally.check(!finding.exact.is_empty() && variants.eq(&finding.exact), || {
            format!("{stable} does not have one variant for each of its Exact identities")
        });
    }
    for parsed in [
        findings.map(drop),
        AdmissionManifest::load(folder).map(drop),
        Decisions::load(folder).map(drop),
        store::read_optional_record::<CampaignRecord>(&folder.join(campaign::FILE_NAME)).map(drop),
    ] {
        match parsed {
            Err(damage @ StoreError::Damaged { .. }) => tally.check(false, || damage.to_string()),
            parsed => tally.check(parsed.map(|()| true)?, String::new),
        }
    }
    Ok(())
}

/// A coarse check: it vouches for no stack or build.
pub fn is_there(folder: &Path, tally: &mut Tally) -> Result<(), WorkflowError> {
    let entries = AdmissionManifest::load(folder)?.map(|it| it.entries).unwrap_or_default();
    for entry in &entries {
        let file = folder.join(&entry.evidence);
        tally.check(file.is_file(), || format!("{} is missing", file.display()));
    }
    let findings = findings_in(folder)?.findings;
    let listed: HashSet<_> = findings.iter().flat_map(|it| &it.exact).map(Exact::as_str).collect();
    for exact in entries.iter().filter_map(|entry| entry.recorded.exact.as_ref()) {
        tally.check(listed.contains(exact.as_str()), || format!("the findings lack {exact}"));
    }
    let entries: HashMap<_, _> = entries.iter().map(|entry| (entry.input, entry)).collect();
    for finding in &findings {
        tally.check(finding.variants.iter().any(|variant| variant.site == finding.site), || {
            format!("the site of {} is that of none of its variants", finding.stable)
        });
        for variant in &finding.variants {
            for input in [&variant.reproducer].into_iter().chain(&variant.minimized) {
                let file = reproducer_path(folder, input.sha256);
                tally.check(file.is_file(), || format!("{} is missing", file.display()));
            }
            let entry = entries.get(&variant.reproducer.sha256);
            let entry = entry.filter(|Entry { recorded, .. }| {
                recorded.class == Some(finding.class)
                    && recorded.stable.as_ref() == Some(&finding.stable)
                    && recorded.exact.as_ref() == Some(&variant.exact)
                    && recorded.site.as_ref() == Some(&variant.site)
            });
            let text = entry.and_then(|entry| entry.text_in(folder).ok());
            let holds_claims = text.is_some_and(|text| {
                sanitizer_claims(&findings::excerpt(&text))
                    .eq(sanitizer_claims(&variant.report_excerpt))
            });
            tally.check(holds_claims, || {
                format!("no log shows the {} that {} claims", finding.class, variant.exact)
            });
        }
    }
    for list in hashes::lists(folder)? {
        for (line, entry) in hashes::entries(&list)? {
            tally.check(entry.is_some_and(|(_, file)| file.is_file()), || {
                format!("line {line} of {} is not a SHA-256 and a file that exists", list.display())
            });
        }
    }
    Ok(())
}

/// Such as `Sanitizer: heap-buffer-overflow`. A word that starts with a digit differs between runs.
fn sanitizer_claims(excerpt: &str) -> impl Iterator<Item = &str> {
    excerpt.match_indices("Sanitizer: ").map(|(at, marker)| {
        let rest = &excerpt[at + marker.len()..];
        let word = rest.find(|it: char| !it.is_alphabetic() && it != '-').unwrap_or(rest.len());
        &excerpt[at..at + marker.len() + word]
    })
}

pub fn regresses(folder: &Path, tally: &mut Tally) -> Result<(), WorkflowError> {
    for entry in regress(folder)?.entries {
        tally.add(entry.verdict, || match entry.verdict {
            // A decision is about a finding, whichever input showed it.
            Verdict::AwaitsDecision => entry.reason,
            _ => format!("{}: {}", entry.input.short(), entry.reason),
        });
    }
    Ok(())
}
