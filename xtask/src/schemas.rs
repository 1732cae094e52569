//! The published JSON Schemas, as the code has them.

use anyhow::Result;
use crucible_evidence::store;
use std::path::PathBuf;

fn files() -> impl Iterator<Item = (PathBuf, String)> {
    let folder = crate::root().join("schemas");
    let schemas = crucible_values::schemas().into_iter();
    schemas.map(move |(name, schema)| (folder.join(name), format!("{:#}\n", schema.as_value())))
}

pub fn write() -> Result<()> {
    Ok(files().try_for_each(|(path, text)| store::write(&path, text))?)
}

#[test]
fn the_schemas_are_current() {
    for (path, text) in files() {
        let is_current = std::fs::read_to_string(&path).is_ok_and(|stored| stored == text);
        assert!(is_current, "run `cargo run -p xtask pages` to renew {}", path.display());
    }
}
