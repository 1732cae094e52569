//! The harness's repair rules: from a target's message to the edits that it asks for.

use crate::EngineError;
use crucible_formats::{Action, Format, Repair};
use crucible_harness::RepairRule;
use regex::{Regex, RegexSet};

pub struct Rules {
    any: RegexSet,
    rules: Vec<(Regex, Action, RepairRule)>,
}

impl Rules {
    pub fn new(rules: &[RepairRule], format: Option<&dyn Format>) -> Result<Self, EngineError> {
        let refuse = |index: usize, cause: String| EngineError::Rule { number: index + 1, cause };
        let compile = |(index, rule): (usize, &RepairRule)| {
            let pattern =
                Regex::new(&rule.message).map_err(|cause| refuse(index, cause.to_string()))?;
            let action =
                rule.edit.parse::<Action>().map_err(|cause| refuse(index, cause.to_string()))?;
            let lacks =
                |format: &dyn Format| format.strategies().iter().all(|it| it.name != rule.name);
            if action == Action::Mutate && format.is_some_and(lacks) {
                return Err(refuse(index, format!("the format has no strategy {:?}", rule.name)));
            }
            Ok((pattern, action, rule.clone()))
        };
        let compiled = rules.iter().enumerate().map(compile).collect::<Result<_, EngineError>>()?;
        let any = RegexSet::new(rules.iter().map(|rule| &rule.message))
            .map_err(|cause| refuse(0, cause.to_string()))?;
        Ok(Self { any, rules: compiled })
    }

    pub fn repairs(&self, messages: &str) -> Vec<Repair> {
        let repair = |index: usize| {
            let (pattern, action, rule) = &self.rules[index];
            let groups = pattern.captures(messages)?;
            let [mut name, mut value] = [String::new(), String::new()];
            groups.expand(&rule.name, &mut name);
            groups.expand(&rule.value, &mut value);
            Some(Repair { action: *action, name, value })
        };
        self.any.matches(messages).into_iter().filter_map(repair).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rule(message: &str, edit: &str) -> RepairRule {
        RepairRule {
            message: message.into(),
            edit: edit.into(),
            name: "$1".into(),
            value: "$2".into(),
        }
    }

    #[test]
    fn a_message_fills_in_its_rule() {
        let rules = Rules::new(&[rule(r"(\S+) should be (\w+)", "retype_key")], None).unwrap();
        let wanted = Repair { action: Action::RetypeKey, name: "a.b".into(), value: "f32".into() };
        assert_eq!(rules.repairs("error: a.b should be f32\n"), [wanted]);
        assert_eq!(rules.repairs("something else"), []);
    }

    #[test]
    fn a_bad_rule_is_named() {
        for (bad, cause) in [
            (rule("(", "add_key"), "unclosed group"),
            (rule("a", "mend"), "add_tensor"),
            (rule("a", "mutate"), "no strategy"),
        ] {
            let error = Rules::new(&[rule("a", "add_key"), bad], crucible_formats::by_name("gguf"))
                .err()
                .unwrap()
                .to_string();
            assert!(error.contains("rule 2") && error.contains(cause), "{error}");
        }
    }
}
