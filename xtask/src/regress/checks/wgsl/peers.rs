//! The corpus files that Tint or naga turns into WGSL that Dawn compiles.

use std::collections::BTreeSet;
use std::fs;
use std::sync::OnceLock;

use anyhow::{Context, Result};

use crate::paths;

/// What we refuse though a peer writes WGSL for it, since that WGSL does something else.
/// `docs/wgsl.md` says what is lost in each.
pub(super) const CHANGE_THE_MEANING_OF: &[&str] = &[
    "an array of resources with no length",
    "a PointSize other than 1",
];

pub(super) fn translate(name: &str) -> Result<bool> {
    Ok(files()?.contains(name))
}

pub(super) fn count() -> Result<usize> {
    Ok(files()?.len())
}

fn files() -> Result<&'static BTreeSet<String>> {
    static FILES: OnceLock<BTreeSet<String>> = OnceLock::new();
    if let Some(files) = FILES.get() {
        return Ok(files);
    }
    let path = paths::shared().join("corpus/wgsl-peers.tsv");
    let table = fs::read_to_string(&path).with_context(|| path.display().to_string())?;
    let rows = table.lines().skip(1).filter_map(|row| row.split_once('\t'));
    Ok(FILES.get_or_init(|| rows.map(|(file, _)| file.to_owned()).collect()))
}
