//! A flat view of a file, and the differences between two.

use std::collections::HashMap;
use std::fmt;

use serde::{Deserialize, Serialize};

/// One field. Both parts are printable: control characters from the file are escaped.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Field {
    pub path: String,
    pub value: String,
}

/// A path takes far more memory than the few bytes that a field may have in its file.
const MOST_FIELDS: usize = 1 << 17;

/// Collects fields, and numbers a path that comes again.
#[derive(Default)]
pub struct Fields {
    list: Vec<Field>,
    seen: HashMap<String, usize>,
}

impl Fields {
    /// Text from the file must have been through `printable`.
    pub fn add(&mut self, path: impl Into<String>, value: impl ToString) {
        if self.list.len() >= MOST_FIELDS {
            self.list.extend((!self.is_full()).then(|| Field {
                path: "(further fields)".into(),
                value: format!("not listed beyond the first {MOST_FIELDS}"),
            }));
            return;
        }
        let mut path = path.into();
        // A file may spell out the numbered form itself.
        while let Some(times) = self.seen.get_mut(&path) {
            *times += 1;
            path = format!("{path} (#{times})");
        }
        self.seen.insert(path.clone(), 1);
        self.list.push(Field { path, value: value.to_string() });
    }

    /// Whether a walk over the file can stop.
    pub fn is_full(&self) -> bool {
        self.list.len() > MOST_FIELDS
    }

    pub fn into_list(self) -> Vec<Field> {
        self.list
    }
}

/// A field that was changed, added (no `before`) or removed (no `after`).
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Difference {
    pub path: String,
    pub before: Option<String>,
    pub after: Option<String>,
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [before, after] =
            [&self.before, &self.after].map(|side| side.as_deref().unwrap_or("(absent)"));
        write!(f, "{}: {before} → {after}", self.path)
    }
}

/// What differs between two files' fields: changes first, then additions, then removals.
pub fn differences(before: &[Field], after: &[Field]) -> Vec<Difference> {
    fn by_path(fields: &[Field]) -> HashMap<&String, &String> {
        fields.iter().map(|field| (&field.path, &field.value)).collect()
    }
    let (old, new) = (by_path(before), by_path(after));
    let added = after.iter().filter(|field| !old.contains_key(&field.path));
    let mut found: Vec<_> = (before.iter().chain(added))
        .filter(|field| old.get(&field.path) != new.get(&field.path))
        .map(|Field { path, .. }| Difference {
            path: path.clone(),
            before: old.get(path).copied().cloned(),
            after: new.get(path).copied().cloned(),
        })
        .collect();
    found.sort_by_key(|difference| (difference.after.is_none(), difference.before.is_none()));
    found
}
