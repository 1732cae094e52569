use super::*;
use crate::{checks, profile::tests::pinned};
use crucible_formats::{Chooser, Mutation};
use std::collections::BTreeSet;

const MAX_LEN: usize = 8 << 10;

/// Walks from the seeds, and shows `look` each mutant with the strategies that made it.
fn walk(dialect: Dialect, keep_valid: bool, mut look: impl FnMut(&dyn Format, &[u8], &[usize])) {
    let (format, mut rng) = (dialect.format(pinned().clone()), Rng::with_seed(1));
    let (chooser, mut mutant) = (Chooser::new(format, keep_valid), Vec::new());
    let mut corpus: Vec<_> = format.generate().into_iter().map(|seed| seed.bytes).collect();
    for _ in 0..600 {
        let [parent, donor] = [(); 2].map(|()| corpus[rng.usize(..corpus.len())].clone());
        let mut mutation = Mutation { donor: Some(&donor), ..Mutation::new(&mut rng, MAX_LEN) };
        let stack = chooser.mutate(&*format.parse(&parent).unwrap(), &mut mutation, &mut mutant);
        if let Ok(stack) = stack {
            assert!(mutant.len() <= MAX_LEN && mutant != parent);
            look(format, &mutant, &stack);
            corpus.push(mutant.clone());
        }
    }
}

#[test]
fn every_strategy_applies_and_its_mutants_are_written_back_as_they_are() {
    for dialect in Dialect::ALL {
        let mut applied = BTreeSet::<usize>::new();
        walk(dialect, false, |format, mutant, stack| {
            applied.extend(stack);
            let mut written = Vec::new();
            format.parse(mutant).unwrap().write_to(&mut written).unwrap();
            assert!(written == mutant);
        });
        assert_eq!(applied.len(), strategies::of(dialect).0.len(), "{dialect:?}");
    }
}

#[test]
fn strategies_that_keep_valid_do() {
    walk(Dialect::Commands, true, |format, mutant, _| {
        assert_eq!(format.parse(mutant).unwrap().problems(), [""; 0]);
    });
}

#[test]
fn the_text_of_a_mutant_makes_the_same_requests() {
    // Handles are renumbered, so each stands for the first step that keeps it.
    let requests = |script: &Script| {
        let keeper = |handle| {
            script.steps.iter().position(|it| usize::from(it.keep) == handle && handle != 0)
        };
        let handles =
            std::array::from_fn(|handle| keeper(handle).map_or(0, |at| (at as u64 + 1) << 32));
        let request =
            |step: &crate::script::Step| (step.client, step.keep != 0, step.on_the_wire(&handles));
        script.steps.iter().map(request).collect::<Vec<_>>()
    };
    walk(Dialect::Race, false, |_, mutant, _| {
        let script = Script::decode(mutant).unwrap().0;
        let text = script.to_text(pinned());
        assert!(
            text.is_empty()
                || requests(&seed_script(pinned(), &text).unwrap()) == requests(&script),
            "{text}"
        );
    });
}

#[test]
fn damaged_inputs_are_read_mutated_and_cut_without_a_panic() {
    let (format, mut rng, mut out) =
        (Dialect::Commands.format(pinned().clone()), Rng::with_seed(2), Vec::new());
    let chooser = Chooser::new(format, false);
    for mut bytes in format.generate().into_iter().flat_map(|seed| vec![seed.bytes; 150]) {
        for _ in 0..rng.usize(1..6) {
            let at = rng.usize(MAGIC.len()..bytes.len());
            bytes[at] = rng.choice([0, 1, 0x80, 0xff]).unwrap();
        }
        let document = format.parse(&bytes).unwrap();
        let _ = chooser.mutate(&*document, &mut Mutation::new(&mut rng, MAX_LEN), &mut out);
        assert!(document.smaller().all(|smaller| smaller.len() < bytes.len()));
        out.clear();
        document.write_to(&mut out).unwrap();
        assert!(out == bytes);
    }
}

#[test]
fn a_sequence_saved_in_another_way_is_the_same() {
    for (_, text) in checks::STRATEGIES.into_iter().chain([checks::ROUND_TRIP]) {
        let saved =
            format!("\u{feff}\r\n{}", text.replace("a hello", "A  Hello").replace('\n', " \r\n"));
        assert_eq!(seed_script(pinned(), &saved).unwrap(), seed_script(pinned(), text).unwrap());
    }
}

#[test]
fn a_mistake_in_a_sequence_is_named_with_its_line() {
    for (text, message) in [
        ("a hello\na allocate", "line 2: \"allocate\" is not a command"),
        ("a hello\nz hello", "line 2: a step starts with its client"),
        ("a free_buffer remote_ptr=$lost", "no step keeps \"$lost\""),
        ("a get_tensor\n\n  tensor: colour=1", "line 3: \"colour\" is not a field"),
        ("a buffer_clear value=256", "does not fit in 8 bits"),
        ("a hello -> $name", "holds no address"),
        ("a set_tensor bytes=marker:99999999999", "at most 64 MiB"),
        ("# nothing", "there is no step"),
    ] {
        let error = seed_script(pinned(), text).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
}
