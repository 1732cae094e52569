//! What a grammar must meet beyond its syntax: every rule defined, and no loop that reads nothing.

use foldhash::HashMap;

use crate::shared::syntax::Outline;

/// How many nodes may lie between a rule and the first character that it reads.
const LONGEST_DESCENT: usize = 1024;

type Verdict<T> = Result<T, (usize, &'static str)>;

#[derive(Clone, Copy)]
enum State {
    Unseen,
    Entered,
    MayBeEmpty(bool),
}

struct Analysis<'t> {
    text: &'t [u8],
    outline: &'t Outline,
    rules: HashMap<&'t [u8], usize>,
    states: Vec<State>,
}

pub fn check(text: &[u8], outline: &Outline) -> Verdict<()> {
    let nodes = &outline.nodes;
    // A rule's name is followed by its alternatives. The last definition counts.
    let rules: HashMap<_, _> =
        outline.all("name").map(|name| (&text[nodes[name].span()], name + 1)).collect();
    if !rules.contains_key(&b"root"[..]) {
        return Err((text.len(), "no rule is named root"));
    }
    let mut analysis = Analysis { text, outline, rules, states: vec![State::Unseen; nodes.len()] };
    outline.all("item").try_for_each(|item| analysis.may_be_empty(item, 0).map(drop))
}

impl Analysis<'_> {
    /// Follows only what can be reached without reading a character.
    fn may_be_empty(&mut self, index: usize, depth: usize) -> Verdict<bool> {
        let (outline, depth) = (self.outline, depth + 1);
        let node = &outline.nodes[index];
        match self.states[index] {
            State::MayBeEmpty(known) => return Ok(known),
            State::Entered => return Err((node.start, "left recursion")),
            State::Unseen if depth > LONGEST_DESCENT => {
                return Err((node.start, "too long a chain of rules"));
            }
            State::Unseen => self.states[index] = State::Entered,
        }
        let text = &self.text[node.span()];
        let mut empty = node.kind == "sequence";
        match node.kind {
            "literal" | "class" => empty = node.after == index + 1,
            "reference" => {
                let rule = *self.rules.get(text).ok_or((node.start, "undefined rule"))?;
                empty = self.may_be_empty(rule, depth)?;
            }
            "alternatives" | "further" | "group" => {
                for child in outline.children(index) {
                    empty |= self.may_be_empty(child, depth)?;
                }
            }
            "sequence" => {
                for child in outline.children(index) {
                    empty = empty && self.may_be_empty(child, depth)?;
                }
            }
            "item" => {
                empty = self.may_be_empty(index + 1, depth)?;
                for quantifier in outline.children(index).skip(1) {
                    empty = self.repeated(quantifier, empty)?;
                }
            }
            _ => {}
        }
        self.states[index] = State::MayBeEmpty(empty);
        Ok(empty)
    }

    /// Whether an item may be empty under this quantifier.
    fn repeated(&self, quantifier: usize, empty: bool) -> Verdict<bool> {
        let node = &self.outline.nodes[quantifier];
        let text = &self.text[node.span()];
        let counts = &self.outline.nodes[quantifier + 1..node.after];
        let is_endless = matches!(text, b"*" | b"+") || counts.len() == 1 && text.contains(&b',');
        if empty && is_endless {
            return Err((node.start, "endless repetition of something that may be empty"));
        }
        let is_zero = |digits: &[u8]| digits.iter().all(|&digit| digit == b'0');
        let from_zero = counts.first().is_some_and(|least| is_zero(&self.text[least.span()]));
        Ok(empty || from_zero || matches!(text, b"*" | b"?"))
    }
}
