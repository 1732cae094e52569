use super::{JINJA, LANGUAGE};
use crate::shared::syntax::testing::*;

#[test]
fn the_grammar_is_sound() {
    assert_grammar_is_sound(&JINJA, &LANGUAGE);
}

#[test]
fn valid_is_what_both_readers_take() {
    assert_problems(
        &JINJA,
        &[
            ("\u{feff}{{ {'a': {'b': 1}}}}\r\n{{ a.0[1::2] is not in [1,] -}}", ""),
            ("{{ f(1, *a, b=2) if not a not in b else -1 }}", "sign after a word"),
            ("{{ f(a=1, 2) }}", "comes too late"),
            ("{{ a // 2 }}", "expected a name"),
            ("{{ a|first().b }}", "end of the tag"),
            ("{{ a is defined if b else c }}", "expected a value"),
            ("{% if a if b else c %}{% endif %}", "end of the tag"),
            ("{% for a in b %}{% endif %}", "does not close"),
            ("{% set true = 1 %}", "constant"),
            ("{% raw %}{% endraw %}", "unknown or misplaced"),
        ],
    );
}

#[test]
fn each_strategy_has_its_effect() {
    const A: &str = "{{ a }}";
    const IF: &str = "{% if a %}b{% endif %}";
    assert_effects(
        &JINJA,
        "{{ b|donated }}",
        &[
            ("statement.insert", A, "^{% for …{% endfor %}{{ a }}$"),
            ("statement.replace", A, "^{% set …%}$"),
            ("statement.fresh", A, "^{% macro "),
            ("statement.remove", "{{ a|trim }}", "^{{ a }}$"),
            ("statement.wrap", A, "{% call m() %}{{ a }}{% endcall %}"),
            ("statement.hoist", IF, "^b$"),
            ("statement.swap", "{{ a + 1 }}", "1 + a"),
            ("statement.branch", IF, "b{% elif "),
            ("expression.replace", A, "{{ messages }}"),
            ("expression.extend", A, "a[::-1]"),
            ("expression.arguments", "{{ f(a) }}", "(a, …="),
            ("expression.name", "{{ a|trim }}", "a|learnt"),
            ("expression.rename", "{{ a + a }}", "ns + ns"),
            ("literal.number", "{{ 1 }}", "9223372036854775807"),
            ("literal.string", "{{ 'a' }}", "'a\\n'"),
            ("layout.strip", A, "a -}}"),
            ("crossover.splice", A, "a|donated"),
            ("statement.bad_tag", A, "not closed"),
            ("expression.nest", A, "nested too deeply"),
            ("literal.invalid", "{{ 'a' }}", "unknown escape"),
            ("syntax.stray", A, "end of the tag"),
            ("syntax.truncate", "{# a #}", "ends too soon"),
        ],
    );
}
