//! A crate's public API as lines, each of which is a promise.
//!
//! A change that can break a user's code takes a line away, and any other only adds lines. So a
//! type that users can match or build in full has all its parts on its own line.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;
use std::rc::Rc;

use anyhow::{Context, Result};
use public_api::{Builder, PublicItem};
use rustdoc_types::{Attribute, Crate, Id, Item, ItemEnum, StructKind, VariantKind};

use super::public_paths::{PublicPaths, UNNAMEABLE};

pub(super) struct Surface {
    lines: BTreeSet<String>,
    /// The lines of all our crates.
    everywhere: Rc<BTreeSet<String>>,
    paths: Rc<PublicPaths>,
}

pub(super) struct Changes<'a> {
    pub(super) gone: Vec<&'a str>,
    pub(super) new: Vec<&'a str>,
}

impl Surface {
    /// One for each file of rustdoc's JSON.
    pub(super) fn of_crates(files: &[PathBuf]) -> Result<Vec<Self>> {
        let open = |file: &PathBuf| {
            let api = Builder::from_rustdoc_json(file).omit_blanket_impls(true);
            let api = api.build().with_context(|| file.display().to_string())?;
            Ok((serde_json::from_slice(&fs::read(file)?)?, api))
        };
        let crates = files.iter().map(open).collect::<Result<Vec<_>>>()?;
        let paths = Rc::new(PublicPaths::new(&crates));
        let lines = Vec::from_iter(crates.iter().map(|(json, api)| {
            BTreeSet::from_iter(api.items().flat_map(|item| promises(json, item, &paths)))
        }));
        let everywhere = Rc::new(BTreeSet::from_iter(lines.iter().flatten().cloned()));
        let surfaces = lines.into_iter().map(|lines| Self {
            lines,
            everywhere: everywhere.clone(),
            paths: paths.clone(),
        });
        Ok(surfaces.collect())
    }

    pub(super) fn lines(&self) -> impl Iterator<Item = &str> {
        self.lines.iter().map(String::as_str)
    }

    pub(super) fn changes_from<'a>(&'a self, listing: &'a str) -> Changes<'a> {
        // A type may have gained a shorter path since it was listed.
        let listed = Vec::from_iter(listing.lines().map(|it| (it, self.paths.respell(it))));
        let has_moved = |line| {
            self.paths
                .follow(line)
                .is_some_and(|it| self.everywhere.contains(&it))
        };
        let gone = listed
            .iter()
            .filter(|(line, it)| !self.lines.contains(it) && !has_moved(line));
        let known = BTreeSet::from_iter(listed.iter().map(|(_, it)| it.as_str()));
        Changes {
            gone: gone.map(|&(line, _)| line).collect(),
            new: self.lines().filter(|it| !known.contains(it)).collect(),
        }
    }
}

fn promises(json: &Crate, public: &PublicItem, paths: &PublicPaths) -> Vec<String> {
    let item = &json.index[&public.id()];
    let parent = public.parent_id().map(|it| &json.index[&it].inner);
    let line = paths.respell(&public.to_string());
    let with_parts = |parts: &[Id], is_closed: bool| {
        let is_closed = is_closed && !item.attrs.contains(&Attribute::NonExhaustive);
        let mut names = Vec::from_iter(parts.iter().filter_map(|it| json.index[it].name.clone()));
        // The order of variants shows in casts and comparisons.
        if !matches!(item.inner, ItemEnum::Enum(_)) {
            names.sort();
        }
        match is_closed {
            true => vec![format!("{line} {{{}}}", names.join(", "))],
            false => vec![line.clone()],
        }
    };
    match &item.inner {
        ItemEnum::Enum(it) => with_parts(&it.variants, !it.has_stripped_variants),
        ItemEnum::Struct(it) => match &it.kind {
            StructKind::Plain {
                fields,
                has_stripped_fields,
            } => with_parts(fields, !has_stripped_fields),
            StructKind::Tuple(fields)
                if !fields.is_empty() && fields.iter().all(Option::is_none) =>
            {
                let private = format!("({})", vec!["_"; fields.len()].join(", "));
                vec![line.replace(&private, "")]
            }
            StructKind::Tuple(_) => vec![line],
            StructKind::Unit => vec![line + ";"],
        },
        ItemEnum::Variant(it) => match &it.kind {
            VariantKind::Struct {
                fields,
                has_stripped_fields,
            } => with_parts(fields, !has_stripped_fields),
            VariantKind::Plain | VariantKind::Tuple(_) => vec![line],
        },
        ItemEnum::Trait(it) => {
            let mut required = it.items.clone();
            required.retain(|it| is_required(&json.index[it]));
            let is_sealed = line.contains(UNNAMEABLE);
            let mut lines = with_parts(&required, !is_sealed);
            lines.extend(it.is_dyn_compatible.then(|| format!("dyn: {line}")));
            lines
        }
        ItemEnum::Impl(it) => {
            let is_unstable = |name: &str| {
                let traits = ["Freeze", "StructuralPartialEq", "UnsafeUnpin"];
                traits.contains(&name.rsplit("::").next().unwrap_or(name))
            };
            // An inherent block says nothing that its methods do not.
            let is_promised = it.trait_.as_ref().is_some_and(|it| !is_unstable(&it.path));
            Vec::from_iter((is_promised && !it.is_negative).then_some(line))
        }
        ItemEnum::Function(it) => match parent {
            // The trait gives its signature.
            Some(ItemEnum::Impl(block)) if block.trait_.is_some() => Vec::new(),
            _ if it.header.is_const => vec![line.replacen("const ", "", 1), line],
            _ => vec![line],
        },
        ItemEnum::Use(it) => {
            let source = it.id.and_then(|id| json.paths.get(&id));
            let source = source.map_or(it.source.clone(), |it| it.path.join("::"));
            vec![format!("{line} = {}", paths.respell(&source))]
        }
        _ => vec![line],
    }
}

/// Whether each implementation of its trait must give this item.
fn is_required(item: &Item) -> bool {
    match &item.inner {
        ItemEnum::Function(it) => !it.has_body,
        ItemEnum::AssocConst { value, .. } => value.is_none(),
        ItemEnum::AssocType { type_, .. } => type_.is_none(),
        _ => false,
    }
}
