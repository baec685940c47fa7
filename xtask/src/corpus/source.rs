//! Finding the source files in a folder, and what each is to be built for.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use walkdir::WalkDir;

use super::{Language, Suite};
use crate::paths;

const STAGES: [&str; 14] = [
    "vert", "frag", "comp", "geom", "tesc", "tese", "mesh", "task", "rgen", "rint", "rahit",
    "rchit", "rmiss", "rcall",
];

/// The versions at which producers change what they write: storage buffers (1.3), interface lists
/// and logical copies (1.4), and the ways to drop a fragment (1.6).
const ENGINE_TARGETS: [&str; 4] = ["spv1.0", "spv1.3", "spv1.4", "spv1.6"];

/// A file to build. The first pair of environment and target that gives a valid module is used.
pub(super) struct Source {
    pub(super) name: String,
    pub(super) path: PathBuf,
    pub(super) suite: Suite,
    pub(super) language: Language,
    pub(super) targets: Vec<String>,
    pub(super) environments: Vec<String>,
}

impl Source {
    /// Reads the file and, after it, everything that it includes or imports.
    pub(super) fn contents_with_includes(&self) -> Result<Vec<u8>> {
        let mut all = Vec::new();
        let mut seen = BTreeSet::new();
        let mut pending = vec![self.path.clone()];
        while let Some(path) = pending.pop() {
            let bytes = fs::read(&path).with_context(|| format!("reading {}", path.display()))?;
            for name in String::from_utf8_lossy(&bytes).lines().filter_map(included) {
                if let Ok(found) = path.with_file_name(name).canonicalize()
                    && seen.insert(found.clone())
                {
                    pending.push(found);
                }
            }
            all.extend(bytes);
        }
        Ok(all)
    }
}

fn included(line: &str) -> Option<String> {
    let line = line.trim_start_matches(['#', '_', ' ', '\t']);
    let rest = line
        .strip_prefix("include")
        .or_else(|| line.strip_prefix("import "))?;
    match rest.split(['"', '<', '>']).nth(1) {
        Some(file) => Some(file.to_owned()),
        None => {
            let module = rest.split_once(';')?.0.trim();
            Some(format!("{}.slang", module.replace('.', "/")))
        }
    }
}

/// The corpus, the cases and the project's own shaders.
pub(super) fn standard() -> Result<Vec<Source>> {
    let mut sources = in_folder(&paths::shared().join("corpus"), Suite::Corpus, "")?;
    let cases = paths::workspace().join("tests/cases/control-flow");
    sources.extend(in_folder(&cases, Suite::ControlFlow, "control-flow/")?);
    let cases = ::tests::wgsl_case::folder();
    sources.extend(in_folder(&cases, Suite::Wgsl, "wgsl/")?);
    let engine = paths::workspace().join("tests/shaders");
    for source in in_folder(&engine, Suite::Engine, "engine/")? {
        // Slang writes nothing older than 1.3 rightly.
        let oldest = usize::from(source.language == Language::Slang);
        sources.extend(ENGINE_TARGETS[oldest..].iter().map(|&target| Source {
            name: format!("{}.{target}", source.name),
            path: source.path.clone(),
            targets: vec![target.to_owned()],
            environments: vec!["vulkan1.4".to_owned()],
            ..source
        }));
    }
    Ok(sources)
}

/// The files that the folder's `manifest.tsv` lists, or else all the shaders under it.
pub(super) fn in_folder(folder: &Path, suite: Suite, prefix: &str) -> Result<Vec<Source>> {
    let root = folder
        .canonicalize()
        .with_context(|| format!("cannot open {}", folder.display()))?;
    let source = |path: PathBuf, language, targets: &[&str], environments: &[&str]| {
        let base = if path == root { root.parent() } else { None };
        let relative = path.strip_prefix(base.unwrap_or(&root)).unwrap_or(&path);
        Source {
            name: format!("{prefix}{}", relative.display()),
            suite,
            language,
            targets: targets.iter().map(|&target| target.to_owned()).collect(),
            environments: environments.iter().map(|&name| name.to_owned()).collect(),
            path,
        }
    };

    let mut sources = Vec::new();
    let manifest = root.join("manifest.tsv");
    if manifest.exists() {
        for row in fs::read_to_string(&manifest)?.lines().skip(1) {
            let [file, target, valid_in, ..] = row.split('\t').collect::<Vec<_>>()[..] else {
                bail!("{}: not file, target, valid_in: {row}", manifest.display());
            };
            let path = root.join(file);
            let language = language(&path).with_context(|| format!("{file} is no shader"))?;
            sources.push(source(path, language, &[target], &[valid_in]));
        }
        return Ok(sources);
    }
    for entry in WalkDir::new(&root).follow_links(true).sort_by_file_name() {
        let path = entry?.into_path();
        let Some(language) = language(&path).filter(|_| path.is_file()) else {
            continue;
        };
        let stated = stated_target(&path, language)?;
        let targets: &[&str] = match (language, &stated) {
            (_, Some(target)) => &[target],
            (Language::Binary, _) => &[""],
            (Language::Assembly, _) => &["spv1.6", "spv1.5", "spv1.3", "spv1.0"],
            (Language::Glsl | Language::Hlsl | Language::Slang, _) => &["spv1.3", "spv1.6"],
        };
        sources.push(source(path, language, targets, &["vulkan1.4", "spv1.6"]));
    }
    Ok(sources)
}

/// The target that a `; Version:` comment gives.
fn stated_target(path: &Path, language: Language) -> Result<Option<String>> {
    if language != Language::Assembly {
        return Ok(None);
    }
    let bytes = fs::read(path)?;
    Ok(String::from_utf8_lossy(&bytes)
        .lines()
        .find_map(|line| line.strip_prefix("; Version:"))
        .map(|version| format!("spv{}", version.trim())))
}

fn language(path: &Path) -> Option<Language> {
    Some(match path.extension()?.to_str()?.to_lowercase().as_str() {
        "spv" => Language::Binary,
        "spvasm" => Language::Assembly,
        "hlsl" => Language::Hlsl,
        "slang" => Language::Slang,
        "glsl" => Language::Glsl,
        stage if STAGES.contains(&stage) => Language::Glsl,
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn includes_and_imports_are_found() {
        assert_eq!(included("# include \"a/b.h\"").unwrap(), "a/b.h");
        assert_eq!(included("import lib.brdf;").unwrap(), "lib/brdf.slang");
        assert_eq!(included("float important = 1.0;"), None);
    }

    #[test]
    fn an_included_file_is_part_of_the_contents_once() -> Result<()> {
        let folder = tempfile::tempdir()?;
        fs::write(folder.path().join("a.frag"), "#include \"b.h\"\n")?;
        fs::write(folder.path().join("b.h"), "#include \"b.h\"\nB")?;
        let sources = in_folder(folder.path(), Suite::Given, "")?;
        assert_eq!(sources.len(), 1);
        assert_eq!(
            sources[0].contents_with_includes()?,
            b"#include \"b.h\"\n#include \"b.h\"\nB"
        );
        Ok(())
    }
}
