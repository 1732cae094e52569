use super::{GBNF, LANGUAGE};
use crate::shared::syntax::testing::*;

#[test]
fn the_grammar_is_sound() {
    assert_grammar_is_sound(&GBNF, &LANGUAGE);
}

#[test]
fn validity_follows_the_loader() {
    assert_problems(
        &GBNF,
        &[
            ("root ::= \"a\" root |\r\n [b-]", ""),
            ("root ::= a{2} root?\na ::= <think>", ""),
            ("root ::= \"a\"\n | \"b\"", "expected a rule's name"),
            ("\u{feff}root ::= .", "byte order mark"),
            ("start ::= .", "no rule is named root"),
            ("root ::= a root\na ::= b\nb ::= \"x\"{0,1}", "left recursion"),
            ("root ::= (\"a\"?){2,}", "endless repetition"),
            ("root ::= .{2001}", "too many repetitions"),
        ],
    );
}

#[test]
fn a_chain_of_rules_is_limited() {
    let chain = |len| {
        let links: String = (0..len).map(|n| format!("r{n} ::= r{}\n", n + 1)).collect();
        format!("root ::= r0\n{links}r{len} ::= .")
    };
    assert_eq!(problems(&GBNF, chain(250)), "");
    assert!(problems(&GBNF, chain(5000)).contains("too long a chain"));
}

#[test]
fn each_strategy_has_its_effect() {
    const ONE: &str = "root ::= \"a\"";
    const TWO: &str = "root ::= . next\nnext ::= [a]{5}";
    assert_effects(
        &GBNF,
        "root ::= \"donated\"",
        &[
            ("item.replace", ONE, "::= [^"),
            ("item.insert", ONE, "\"a\" ."),
            ("item.remove", TWO, "[a]$"),
            ("item.group", ONE, "(\"a\")"),
            ("item.hoist", "root ::= (. | [a])", "::= [a]$"),
            ("item.repeat", ONE, "\"a\"+"),
            ("item.swap", TWO, "next ."),
            ("alternative.add", ONE, "\"a\" | \"a\" "),
            ("character.change", ONE, "\"\\u"),
            ("number.change", TWO, "{2000}"),
            ("rule.extract", ONE, "\n… ::= (\"a\") | "),
            ("rule.refer", ONE, "\"a\" root?"),
            ("rule.rename", TWO, ". …-…\n…-… ::="),
            ("layout.change", ONE, "^# "),
            ("crossover.splice", ONE, "\"a\" | \"donated\""),
            ("rule.undefined", ONE, "undefined rule"),
            ("rule.left_recursion", ONE, "left recursion"),
            ("item.bad_count", ONE, "wrong order"),
            ("item.nest", ONE, "nested too deeply"),
            ("character.invalid", ONE, "unknown escape"),
            ("syntax.stray", ONE, "expected )"),
            ("syntax.truncate", ONE, "ends too soon"),
        ],
    );
}
