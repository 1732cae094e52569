//! What holds for every format, checked on seeded chains of mutants and on damaged bytes.

use std::collections::HashSet;

use crucible_formats::{
    Chooser, Comparison, Dictionary, Format, Mutation, Rng, all, by_name, detect_file,
};

const MAX_LEN: usize = 20_000;
const MAY_END_ANYWHERE: &[&str] = &[
    "protobuf",
    "onnx",
    "sentencepiece",
    "flatbuffers",
    "tflite",
    "whisper",
    "json",
    "json-schema",
    "gbnf",
    "jinja",
    "regex",
    "text",
    "ncnn",
];

/// Every format, or the one that the variable `FORMAT` names.
fn formats() -> Vec<&'static dyn Format> {
    std::env::var("FORMAT").map_or(all().into(), |name| vec![by_name(&name).unwrap()])
}

fn rewritten(format: &dyn Format, bytes: &[u8]) -> Vec<u8> {
    let mut out = Vec::new();
    format.parse(bytes).unwrap().write_to(&mut out).unwrap();
    out
}

/// Mutates each seed, then its mutant and so on, with earlier mutants as donors.
fn walk(format: &dyn Format, keep_valid: bool, mut visit: impl FnMut(&mut Rng, &mut Vec<u8>)) {
    let dictionary =
        Dictionary::from_iter(["general", "general.alignment", "x.y_count", "blk.%d.z", "q"]);
    let chooser = Chooser::new(format, keep_valid);
    let mut rng = Rng::with_seed(7);
    let mut donor = Vec::new();
    for seed in format.generate().iter().cycle().take(180) {
        let mut parent = seed.bytes.clone();
        for _ in 0..20 {
            let Ok(document) = format.parse(&parent) else { break };
            let mut mutation = Mutation {
                rng: &mut rng,
                max_len: MAX_LEN,
                donor: Some(&donor),
                dictionary: &dictionary,
            };
            let mut mutant = Vec::new();
            let Ok(applied) = chooser.mutate(&*document, &mut mutation, &mut mutant) else { break };
            assert!(!applied.is_empty() && mutant.len() <= MAX_LEN && mutant != parent);
            assert!(rewritten(format, &mutant) == mutant, "after {:?}", &*applied);
            visit(&mut rng, &mut mutant);
            drop(document);
            parent = mutant;
        }
        donor = parent;
    }
}

#[test]
fn seeds_are_valid_detected_and_always_the_same() {
    for format in formats() {
        let seeds = format.generate();
        assert_eq!(seeds, by_name(format.name()).unwrap().generate());
        assert!(seeds.starts_with(&format.starter_seeds()));
        for seed in seeds {
            let file = format!("{}.{}", seed.name, format.extension());
            assert_eq!(detect_file(&file, &seed.bytes).unwrap().name(), format.name());
            assert_eq!(format.parse(&seed.bytes).unwrap().problems(), [""; 0], "{}", seed.name);
            assert_eq!(rewritten(format, &seed.bytes), seed.bytes);
        }
    }
}

#[test]
fn strategies_that_keep_a_file_valid_do_so_in_any_combination() {
    for format in formats() {
        walk(format, true, |_, mutant| {
            assert_eq!(format.parse(mutant).unwrap().problems(), [""; 0])
        });
    }
}

#[test]
fn damaged_files_are_rewritten_exactly_and_survive_every_operation() {
    for format in formats() {
        walk(format, false, |rng, bytes| {
            if rng.u8(..4) == 0 {
                let at = rng.usize(..bytes.len());
                bytes[at] = rng.u8(..);
            }
            let Ok(document) = format.parse(bytes) else { return };
            assert!(rewritten(format, bytes) == *bytes);
            let comparison = Comparison::Integers {
                observed: rng.u64(..12),
                wanted: rng.u64(..) >> rng.u32(..64),
                width: 8,
            };
            let mut out = Vec::new();
            if document.substitute(comparison, &mut Mutation::new(rng, MAX_LEN), &mut out).is_ok() {
                assert!(document.operands().holds(comparison) && out.len() <= MAX_LEN);
            }
            if rng.u8(..32) == 0 {
                assert!(document.describe().is_object());
                let fields = document.fields();
                assert_eq!(
                    fields.iter().map(|field| &field.path).collect::<HashSet<_>>().len(),
                    fields.len()
                );
                assert!(fields.iter().all(|field| {
                    !format!("{}{}", field.path, field.value).contains(char::is_control)
                }));
                assert!(document.smaller().all(|candidate| candidate.len() < bytes.len()));
                if let Ok(cut) = document.cut_down(3000) {
                    assert!(cut.len() <= 3000 && format.parse(&cut).unwrap().problems().is_empty());
                }
            }
        });
    }
}

#[test]
fn every_prefix_of_a_seed_is_refused_or_rewritten_exactly() {
    for format in formats() {
        let seed = format.starter_seeds().remove(0).bytes;
        for prefix in (0..seed.len()).map(|len| &seed[..len]) {
            if let Ok(document) = format.parse(prefix) {
                // Much of a protobuf message or a text is a whole one.
                let has_an_end = !MAY_END_ANYWHERE.contains(&format.name());
                assert!(!has_an_end || !document.problems().is_empty(), "{} bytes", prefix.len());
                assert!(rewritten(format, prefix) == prefix, "{} bytes", prefix.len());
            }
        }
    }
}

#[test]
fn a_seed_fixes_the_mutants_and_most_of_them_differ() {
    for format in formats() {
        let chooser = Chooser::new(format, true);
        for seed in format.starter_seeds() {
            let document = format.parse(&seed.bytes).unwrap();
            let mutants = || {
                let mut rng = Rng::with_seed(3);
                let mut mutants = vec![Vec::new(); 500];
                for out in &mut mutants {
                    chooser.mutate(&*document, &mut Mutation::new(&mut rng, MAX_LEN), out).unwrap();
                }
                mutants
            };
            let first = mutants();
            assert!(first == mutants());
            assert!(first.iter().collect::<HashSet<_>>().len() >= 450, "{}", seed.name);
        }
    }
}

#[test]
fn every_strategy_applies_to_some_seed_and_those_that_break_it_do() {
    for format in formats() {
        let seeds = format.generate();
        let dictionary =
            Dictionary::from_iter(["learnt", "other.learnt_count", "blk.7.learnt.weight"]);
        let (mut rng, mut mutant) = (Rng::with_seed(5), Vec::new());
        for (index, strategy) in format.strategies().iter().enumerate() {
            let shows_its_effect = |seed: &crucible_formats::Seed| {
                let donor = rng.choice(&seeds).map(|seed| &seed.bytes[..]);
                let mut mutation =
                    Mutation { rng: &mut rng, max_len: 1 << 20, donor, dictionary: &dictionary };
                format
                    .parse(&seed.bytes)
                    .unwrap()
                    .mutate(&[index], &mut mutation, &mut mutant)
                    .is_ok()
                    && strategy.keeps_valid
                        == format.parse(&mutant).is_ok_and(|it| it.problems().is_empty())
            };
            assert!(seeds.iter().cycle().take(200).any(shows_its_effect), "{}", strategy.name);
        }
    }
}
