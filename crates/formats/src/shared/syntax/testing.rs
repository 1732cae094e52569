//! Checks that the tests of every language use.

use super::grammar::Piece;
use super::{Language, Syntax};
use crate::{Dictionary, Format, Mutation, Rng};

pub fn problems(format: &dyn Format, text: impl AsRef<[u8]>) -> String {
    format.parse(text.as_ref()).unwrap().problems().join("\n")
}

/// Each text has a problem that contains these words, or none if there are no words.
pub fn assert_problems(format: &dyn Format, cases: &[(&str, &str)]) {
    for (text, expected) in cases {
        let found = problems(format, text);
        assert!(
            found.contains(expected) && found.is_empty() == expected.is_empty(),
            "{text:?}: {found}"
        );
    }
}

/// Each strategy has a row: its name, a parent, and what some mutant must show. A strategy that
/// breaks the file shows it among the problems. Any other shows it in the text, between `^` and
/// `$`, with `…` for a gap.
pub fn assert_effects(format: &dyn Format, donor: &str, rows: &[(&str, &str, &str)]) {
    let dictionary = Dictionary::from_iter(["learnt"]);
    for (index, strategy) in format.strategies().iter().enumerate() {
        let name = strategy.name.split_once('.').unwrap().1;
        let &(_, parent, effect) = rows.iter().find(|row| row.0 == name).expect(name);
        let shows_effect = |text: &[u8]| {
            let shown = match strategy.keeps_valid {
                true => format!("^{}$", String::from_utf8_lossy(text)),
                false => problems(format, text),
            };
            effect
                .split('…')
                .try_fold(&*shown, |rest, part| Some(rest.split_once(part)?.1))
                .is_some()
        };
        assert_eq!(problems(format, parent), "", "{name}");
        assert!(!shows_effect(parent.as_bytes()), "{name}");
        let document = format.parse(parent.as_bytes()).unwrap();
        let (mut rng, mut mutant) = (Rng::with_seed(1), Vec::new());
        let mut mutation = Mutation {
            rng: &mut rng,
            max_len: 1 << 16,
            donor: Some(donor.as_bytes()),
            dictionary: &dictionary,
        };
        let attempt = |_| {
            document.mutate(&[index], &mut mutation, &mut mutant).is_ok() && shows_effect(&mutant)
        };
        assert!((0..3000).any(attempt), "{name}");
    }
}

/// Every hole names a production, every expansion ends, and every rewrite is for a kind of node
/// that some seed has.
pub fn assert_grammar_is_sound(format: &dyn Format, language: &'static Language) {
    fn descend(language: &Language, piece: &Piece, depth: usize) {
        match piece {
            Piece::Production(name) => {
                assert!(depth < 16, "{name} recurses in its first line");
                let production = language.grammar.productions.get(name).expect(name);
                let simple = production.choices[..production.simple].iter();
                simple.flat_map(|it| &it.pieces).for_each(|it| descend(language, it, depth + 1));
            }
            Piece::Several(inner) | Piece::Run(inner) => descend(language, inner, depth),
            _ => {}
        }
    }
    let seeds = format.generate().into_iter();
    let seeds: Vec<_> = seeds.map(|seed| Syntax::new(language, seed.bytes.into())).collect();
    for choice in language.grammar.productions.values().flat_map(|it| &it.choices) {
        choice.pieces.iter().for_each(|piece| descend(language, piece, 0));
        for kind in &choice.targets {
            assert!(seeds.iter().any(|seed| seed.outline().all(kind).next().is_some()), "{kind}");
        }
    }
}
