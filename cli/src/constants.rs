//! `--spec`: values for specialization constants, by their ids or their names.

use std::str::FromStr;

use ir_core::{Decoration, Module};
use ir_passes::{SpecValue, SpecValues};

/// What one flag gives: `ID=VALUE` or `NAME=VALUE`, with commas between several.
#[derive(Clone, Default)]
pub(crate) struct Constants(pub(crate) Vec<(String, SpecValue)>);

impl FromStr for Constants {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let parse = |pair: &str| {
            let halves = pair.split_once('=').map(|(key, value)| (key.trim(), value));
            let (key, value) = halves
                .filter(|(key, _)| key.parse::<u32>().is_ok() || is_name(key))
                .ok_or_else(|| format!("{pair:?} is not ID=VALUE or NAME=VALUE"))?;
            let value = value.parse::<SpecValue>().map_err(|it| it.to_string())?;
            Ok((key.to_owned(), value))
        };
        text.split(',')
            .map(parse)
            .collect::<Result<_, _>>()
            .map(Self)
    }
}

/// The id of the specialization constant with this id or name, if `module` has one.
pub(crate) fn id_in(module: &Module, key: &str) -> Option<u32> {
    module.all_values().find_map(|it| {
        let id = module.decoration_literal(it, Decoration::SpecId)?;
        (key.parse() == Ok(id) || module.name(it).is_some_and(|name| name == key)).then_some(id)
    })
}

/// Whether some text could be a name from a shader, and is no mistyped number.
pub(crate) fn is_name(text: &str) -> bool {
    text.starts_with(|it: char| it.is_alphabetic() || "_$@".contains(it))
}

/// The values by their ids. Of two for one constant, the later counts.
pub(crate) fn resolve(flags: &[Constants], module: &Module) -> Result<SpecValues, String> {
    let pairs = flags.iter().flat_map(|it| &it.0);
    let mut named = Vec::new();
    if pairs.clone().any(|(key, _)| key.parse::<u32>().is_err()) {
        let reflection = ir_reflect::reflect(module).map_err(|it| it.to_string())?;
        let entry = reflection.entry_points.into_iter().next();
        let constants = entry.into_iter().flat_map(|it| it.spec_constants);
        named.extend(constants.filter_map(|it| Some((it.name?, it.id))));
    }
    let id = |key: &String| {
        let mut ids = named.iter().filter(|it| it.0 == *key).map(|it| it.1);
        match (key.parse().ok().or_else(|| ids.next()), ids.next()) {
            (Some(id), None) => Ok(id),
            (Some(one), Some(other)) => Err(format!(
                "the specialization constants {one} and {other} are both named {key:?}; give an id"
            )),
            (None, _) if named.is_empty() => Err(format!(
                "no specialization constant is named {key:?}, or has any name; give ID=VALUE"
            )),
            (None, _) => {
                let names = Vec::from_iter(named.iter().map(|it| &it.0));
                Err(format!(
                    "no specialization constant is named {key:?}, only {names:?}"
                ))
            }
        }
    };
    pairs.map(|(key, value)| Ok((id(key)?, *value))).collect()
}
