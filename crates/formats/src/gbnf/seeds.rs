//! Small grammars.

use crate::Seed;
use crate::shared::syntax::seeds;

const LIST: &str = r#"root ::= "[" (entry ("," entry)*)? "]"
entry ::= number | word | root
number ::= "-"? [0-9]{1,3}
word ::= [a-z]+
"#;

const REPLY: &str = r#"# A verdict, and a reason.
root ::= ("yes" | "no") ": " reason "\n"
reason ::= [^\n.]{2,} "."
"#;

const CHARACTERS: &str = r#"root ::= ("é" | "中" | "😀" | escaped | .)+
escaped ::= "\x41\u00e9\U0001F600" | [\t\r\[\]\\\"] | [à-ÿ一-龥]
"#;

const TOKENS: &str = "root ::= <[1]> !<[2]>* <[2]> \"done\"\n";

const LAYOUT: &str = "root ::=\r\n  ( # either\r\n    \"a\" { 2 , 4 } |\r\n    \"b\"\r\n  ) tail\r\n\r\ntail ::= | \"c\"";

pub fn starter_seeds() -> Vec<Seed> {
    seeds(&[("list", LIST), ("reply", REPLY)])
}

pub fn other_seeds() -> Vec<Seed> {
    seeds(&[("characters", CHARACTERS), ("tokens", TOKENS), ("layout", LAYOUT)])
}
