//! Where the tasks find their inputs and keep their files.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

/// The root of the repository.
pub fn workspace() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .parent()
        .expect("xtask is a folder of the workspace")
}

/// The folder beside the repository that holds the corpus.
pub fn shared() -> PathBuf {
    workspace().join("../shared")
}

/// The folder `shir-tools` in the user's cache. Every checkout shares it, and it is safe to delete.
pub fn cache() -> Result<PathBuf> {
    let cache = dirs::cache_dir().context("this user has no cache folder")?;
    Ok(cache.join("shir-tools"))
}
