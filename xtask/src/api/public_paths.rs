//! One name for each type and trait, which does not change when it moves between private modules.
//!
//! Rustdoc names another crate's type by the module that defines it.

use std::collections::HashMap;
use std::sync::LazyLock;

use public_api::PublicApi;
use regex_lite::{Captures, Regex};
use rustdoc_types::{Crate, ItemEnum, ItemKind, ItemSummary};

/// Stands for the modules of a type that no user can name.
pub(super) const UNNAMEABLE: &str = "::_::";

/// A path, with the keyword before it if this is where it is declared.
static PATH: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"\b((?:struct|enum|union|trait|type|use) )?(\w+(?:::\w+)+)";
    Regex::new(pattern).expect("the pattern is valid")
});

pub(super) struct PublicPaths {
    /// From each path of a type, public or not, to its shortest public one in its own crate.
    names: HashMap<String, String>,
    /// The same for each path by which another of our crates exports it.
    exported: HashMap<String, String>,
}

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
        let mut exported = HashMap::new();
        for (json, api) in crates {
            for item in api.items() {
                if let ItemEnum::Use(it) = &json.index[&item.id()].inner
                    && let Some(source) = it.id.and_then(|id| json.paths.get(&id))
                    && let Some(name) = names.get(&source.path.join("::"))
                    && let Some(declared) = PATH.captures(&item.to_string())
                {
                    exported.insert(declared[2].to_owned(), name.clone());
                }
            }
        }
        names.extend(exported.clone());
        Self { names, exported }
    }

    /// What stands for a line in another crate's listing, if the line is about a type that moved
    /// there and is still exported from here.
    pub(super) fn follow(&self, line: &str) -> Option<String> {
        let mut has_moved = false;
        let follow = |found: &Captures| {
            let (keyword, path) = (found.get(1).map_or("", |it| it.as_str()), &found[2]);
            let moved = renamed(&self.exported, path).filter(|_| keyword != "use ");
            has_moved |= moved.is_some();
            moved.map_or(found[0].to_owned(), |it| format!("{keyword}{it}"))
        };
        let line = PATH.replace_all(line, follow).into_owned();
        has_moved.then(|| self.respell(&line))
    }

    /// The line with that one name wherever it mentions a type, or a member of one.
    pub(super) fn respell(&self, line: &str) -> String {
        let respell = |found: &Captures| {
            let name = renamed(&self.names, &found[2]).filter(|_| found.get(1).is_none());
            name.unwrap_or_else(|| found[0].to_owned())
        };
        PATH.replace_all(line, respell).into_owned()
    }
}

/// The path of a type or of one of its members, with the name that `names` has for the type.
fn renamed(names: &HashMap<String, String>, path: &str) -> Option<String> {
    let owners = path.rmatch_indices("::").map(|(at, _)| at);
    let mut ends = [path.len()].into_iter().chain(owners);
    ends.find_map(|end| Some(format!("{}{}", names.get(&path[..end])?, &path[end..])))
}

fn is_type(summary: &ItemSummary) -> bool {
    use ItemKind::{Enum, Struct, Trait, TypeAlias, Union};
    matches!(summary.kind, Struct | Enum | Union | Trait | TypeAlias)
}

fn unnameable(definition: &str) -> String {
    let parts = Vec::from_iter(definition.split("::"));
    [parts[0], parts[parts.len() - 1]].join(UNNAMEABLE)
}
