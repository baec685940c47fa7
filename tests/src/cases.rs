//! The runnable modules under `tests/cases`. All have the interface of generated programs.

use std::fs;
use std::path::{Path, PathBuf};

/// One `.spvasm` file.
#[derive(Clone, Debug)]
pub struct Case {
    /// The file's name, without its extension.
    pub name: String,
    /// The file's text.
    pub text: String,
    /// The assembled module.
    pub words: Vec<u32>,
    /// The buffer after a run, if a `.expected` file gives it.
    pub expected: Option<Vec<u32>>,
}

fn folder(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("cases")
        .join(name)
}

/// Hard control flow. The cases whose result depends on the subgroup size have no expected words.
pub fn control_flow() -> Vec<Case> {
    load(&folder("control-flow"))
}

/// Where `cargo xtask fuzz` saves a program that fails.
pub fn found_folder() -> PathBuf {
    folder("found")
}

/// The generated programs that once failed.
pub fn found() -> Vec<Case> {
    load(&found_folder())
}

/// Small WGSL programs that use most of the language, with a space between any two tokens.
pub fn wgsl_seeds() -> Vec<String> {
    let read = |path| fs::read_to_string(path).expect("a readable file");
    files(&folder("seeds"), "wgsl")
        .into_iter()
        .map(read)
        .collect()
}

fn files(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).unwrap_or_else(|error| panic!("{folder:?}: {error}"));
    let mut paths = Vec::from_iter(entries.map(|entry| entry.expect("a readable folder").path()));
    paths.retain(|path| path.extension().is_some_and(|it| it == extension));
    paths.sort();
    paths
}

fn load(folder: &Path) -> Vec<Case> {
    let load_one = |path: PathBuf| {
        let name = path
            .file_stem()
            .expect("a file")
            .to_string_lossy()
            .into_owned();
        let text = fs::read_to_string(&path).unwrap_or_else(|error| panic!("{name}: {error}"));
        let words = spirv_syntax::assemble(&text).unwrap_or_else(|error| panic!("{name}: {error}"));
        let expected = fs::read_to_string(path.with_extension("expected"))
            .ok()
            .map(|numbers| {
                numbers
                    .split_whitespace()
                    .map(|number| number.parse().expect("a word"))
                    .collect()
            });
        Case {
            name,
            text,
            words,
            expected,
        }
    };
    files(folder, "spvasm").into_iter().map(load_one).collect()
}
