use super::{LANGUAGE, REGEX};
use crate::shared::syntax::testing::*;

#[test]
fn the_grammar_is_sound() {
    assert_grammar_is_sound(&REGEX, &LANGUAGE);
}

#[test]
fn validity_follows_ecmascript() {
    assert_problems(
        &REGEX,
        &[
            (r"(?i:'s|'t)|[^\r\n\p{L}]?\p{L}+|\s+(?!\S)", ""),
            (r"(a)\1[[:alpha:]-]{2,}?[^]", ""),
            ("a**", "nothing to repeat"),
            ("^*", "nothing to repeat"),
            ("(?<=a)b", "unknown kind of group"),
            (r"[\x62-a]", "wrong order"),
            (r"(a)\2", "no group"),
            ("a)", "unmatched )"),
        ],
    );
}

#[test]
fn each_strategy_has_its_effect() {
    assert_effects(
        &REGEX,
        "(donated)",
        &[
            ("term.replace", "a", r"^\p{Lu}$"),
            ("term.insert", "a", r"^a\d$"),
            ("term.remove", "ab+", "^ab$"),
            ("term.group", "a", "(?!a)"),
            ("term.hoist", "(a|b)", "^b$"),
            ("term.repeat", "a", "a+?"),
            ("term.swap", "ab+", "b+a"),
            ("alternative.add", "a", "a|."),
            ("class.change", "[a]", "[a0-9]"),
            ("property.change", r"\p{L}", "{learnt}"),
            ("number.change", "a{50}", "{51}"),
            ("pattern.fresh", "a", r"|\p{"),
            ("crossover.splice", "a", "a|(donated)"),
            ("term.bad_count", "a", "wrong order"),
            ("term.bad_reference", "a", "no group"),
            ("term.nest", "a", "nested too deeply"),
            ("class.bad_range", "[a]", "a set cannot"),
            ("character.invalid", "a", "not UTF-8"),
            ("syntax.stray", "a", "expected )"),
            ("syntax.truncate", "[ab]", "ends too soon"),
        ],
    );
}
