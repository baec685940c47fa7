//! One name for each type and trait, which does not change when it moves between private modules.
//!
//! Rustdoc names another crate's type by the module that defines it.

use std::collections::HashMap;
use std::sync::LazyLock;

use public_api::PublicApi;
use regex_lite::{Captures, Regex};
use rustdoc_types::{Crate, ItemKind, ItemSummary};

/// Stands for the modules of a type that no user can name.
pub(super) const UNNAMEABLE: &str = "::_::";

/// A path, with the keyword before it if this is where it is declared.
static PATH: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"\b((?:struct|enum|union|trait|type|use) )?(\w+(?:::\w+)+)";
    Regex::new(pattern).expect("the pattern is valid")
});

/// From each path of a type, public or not, to its shortest public one.
pub(super) struct PublicPaths(HashMap<String, String>);

impl PublicPaths {
    pub(super) fn new(crates: &[(Crate, PublicApi)]) -> Self {
        let mut aliases = HashMap::<String, Vec<String>>::new();
        let is_ours = |name: &String| {
            let mut roots = crates.iter().map(|(json, _)| &json.index[&json.root]);
            roots.any(|it| it.name.as_ref() == Some(name))
        };
        for (json, api) in crates {
            let types = json.paths.values().filter(|it| is_type(it));
            for summary in types.filter(|it| is_ours(&it.path[0])) {
                aliases.entry(summary.path.join("::")).or_default();
            }
            for item in api.items() {
                let summary = json.paths.get(&item.id()).filter(|it| is_type(it));
                let line = item.to_string();
                if let Some((summary, declared)) = summary.zip(PATH.captures(&line)) {
                    let paths = aliases.entry(summary.path.join("::")).or_default();
                    paths.push(declared[2].to_owned());
                }
            }
        }
        let mut names = HashMap::new();
        for (definition, public) in &aliases {
            let name = match public.iter().min_by_key(|it| (it.len(), *it)) {
                Some(shortest) => shortest.clone(),
                None => unnameable(definition),
            };
            names.extend(public.iter().map(|it| (it.clone(), name.clone())));
            names.entry(definition.clone()).or_insert(name);
        }
        Self(names)
    }

    /// The line with that one name wherever it mentions a type, or a member of one.
    pub(super) fn respell(&self, line: &str) -> String {
        let respell = |found: &Captures| {
            let path = &found[2];
            let owner = path.rmatch_indices("::").map(|(at, _)| at);
            let mut ends = [path.len()].into_iter().chain(owner);
            match ends.find_map(|end| Some((self.0.get(&path[..end])?, &path[end..]))) {
                Some((name, member)) if found.get(1).is_none() => format!("{name}{member}"),
                _ => found[0].to_owned(),
            }
        };
        PATH.replace_all(line, respell).into_owned()
    }
}

fn is_type(summary: &ItemSummary) -> bool {
    use ItemKind::{Enum, Struct, Trait, TypeAlias, Union};
    matches!(summary.kind, Struct | Enum | Union | Trait | TypeAlias)
}

fn unnameable(definition: &str) -> String {
    let parts = Vec::from_iter(definition.split("::"));
    [parts[0], parts[parts.len() - 1]].join(UNNAMEABLE)
}
