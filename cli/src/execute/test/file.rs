//! What a test file may say. A key that is not listed here is an error.

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};

use ir_data::Tolerance;
use ir_exec::{Checks, Sampler};
use ir_passes::SpecValue;
use serde::de::Error;
use serde::{Deserialize, Deserializer};
use toml::Value;

use super::contents::Contents;
use crate::constants::Constants;
use crate::execute::key::Key;
use crate::execute::resource_flags::sampler;
use crate::failure::{Failure, Result};
use crate::input::{self, Limit};

const TEST: Limit = Limit {
    bytes: 1 << 24,
    of: "a test file",
};

/// A file with none of these, but with others, is meant for another program.
const TELLING_KEYS: [&str; 6] = [
    "shader",
    "dispatch",
    "buffers",
    "images",
    "expect",
    "subgroup_sizes",
];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct TestFile {
    /// This and its constants are for each dispatch that names no shader.
    pub(super) shader: Option<PathBuf>,
    #[serde(default, deserialize_with = "constants")]
    pub(super) spec: Vec<Constants>,
    pub(super) subgroup_sizes: Option<Vec<u32>>,
    pub(super) check: Option<Check>,
    pub(super) tolerance: Option<Bounds>,
    pub(super) steps: Option<u64>,
    #[serde(default)]
    pub(super) buffers: BTreeMap<Key, Contents>,
    #[serde(default)]
    pub(super) images: BTreeMap<Key, Contents>,
    #[serde(default)]
    pub(super) samplers: BTreeMap<Key, Modes>,
    #[serde(default)]
    pub(super) dispatch: Vec<Dispatch>,
    /// After the last dispatch.
    #[serde(default)]
    pub(super) expect: BTreeMap<Key, Contents>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Dispatch {
    pub(super) shader: Option<PathBuf>,
    pub(super) entry: Option<String>,
    #[serde(default, deserialize_with = "constants")]
    pub(super) spec: Vec<Constants>,
    #[serde(default = "one_group", deserialize_with = "groups")]
    pub(super) groups: [u32; 3],
    pub(super) push: Option<Value>,
    /// From a resource of the shader to one of the file.
    #[serde(default)]
    pub(super) bind: BTreeMap<Key, Key>,
    #[serde(default)]
    pub(super) expect: BTreeMap<Key, Contents>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "Value")]
pub(super) struct Check(pub(super) Checks);

#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "Value")]
pub(super) struct Bounds(pub(super) Tolerance);

#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "String")]
pub(super) struct Modes(pub(super) Sampler);

impl TestFile {
    /// Gives nothing for another program's file, if `may_be_foreign`.
    pub(super) fn read(path: &Path, may_be_foreign: bool) -> Result<Option<Self>> {
        let bytes = input::read_file(path, TEST)?;
        let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
        let stray = |it| it == '\0' || is_malformed && it == char::REPLACEMENT_CHARACTER;
        if let Some(at) = text.find(stray) {
            return Err(Failure::in_text(
                path,
                &text,
                at..at,
                "this is not UTF-8; save it as that",
            ));
        }
        let is_foreign = |table: toml::Table| {
            !table.is_empty() && !TELLING_KEYS.iter().any(|it| table.contains_key(*it))
        };
        if may_be_foreign && toml::from_str(&text).is_ok_and(is_foreign) {
            return Ok(None);
        }
        let file: Self = toml::from_str(&text).map_err(|error| {
            let is_within = |it: &std::ops::Range<usize>| text.get(it.clone()).is_some();
            match error.span().filter(is_within) {
                Some(span) => Failure::in_text(path, &text, span, error.message()),
                None => Failure::in_file(path, error.message()),
            }
        })?;
        file.fault()
            .map_or(Ok(Some(file)), |it| Err(Failure::in_file(path, it)))
    }

    /// Whether any value is expected.
    pub(super) fn expects(&self) -> bool {
        !self.expect.is_empty() || self.dispatch.iter().any(|it| !it.expect.is_empty())
    }

    fn fault(&self) -> Option<String> {
        let mut given = self.buffers.iter().chain(&self.images);
        Some(if self.dispatch.is_empty() {
            "the test runs nothing; add a `[[dispatch]]`".into()
        } else if self.subgroup_sizes.as_ref().is_some_and(Vec::is_empty) {
            "the test runs nothing, since `subgroup_sizes` is empty".into()
        } else if self.shader.is_none() && self.dispatch.iter().any(|it| it.shader.is_none()) {
            "give a `shader`, at the top of the file or in each `[[dispatch]]`".into()
        } else if (self.shader.is_some() || !self.spec.is_empty())
            && self.dispatch.iter().all(|it| it.shader.is_some())
        {
            "the `shader` and `spec` at the top go unused, since each dispatch names its own".into()
        } else if let Some(key) = self.buffers.keys().find(|it| self.images.contains_key(it)) {
            format!("{key} is both a buffer and an image")
        } else {
            let (key, _) = given.find(|it| it.1.tolerance().is_some())?;
            format!("{key} has a `tolerance`, which belongs in `[expect]`")
        })
    }
}

impl<'de> Deserialize<'de> for Key {
    fn deserialize<D: Deserializer<'de>>(from: D) -> std::result::Result<Self, D::Error> {
        String::deserialize(from)?.parse().map_err(Error::custom)
    }
}

impl TryFrom<Value> for Check {
    type Error = &'static str;

    fn try_from(value: Value) -> std::result::Result<Self, Self::Error> {
        match value {
            Value::Boolean(false) => Ok(Self(Checks::Off)),
            Value::Boolean(true) => Ok(Self(Checks::Faults)),
            Value::String(text) if text == "nan" => Ok(Self(Checks::FaultsAndNan)),
            _ => Err("`check` is true, false or \"nan\""),
        }
    }
}

impl TryFrom<Value> for Bounds {
    type Error = String;

    fn try_from(value: Value) -> std::result::Result<Self, String> {
        parse(&value).map(Self)
    }
}

impl TryFrom<String> for Modes {
    type Error = String;

    fn try_from(modes: String) -> std::result::Result<Self, String> {
        sampler(&modes).map(Self)
    }
}

/// Parses a single value as it would be typed after a flag.
fn parse<T: std::str::FromStr<Err: fmt::Display>>(value: &Value) -> std::result::Result<T, String> {
    let text = match value {
        Value::String(text) => text.clone(),
        Value::Integer(number) => number.to_string(),
        Value::Float(number) => format!("{number:?}"),
        Value::Boolean(truth) => truth.to_string(),
        other => return Err(format!("give one value, and no {}", other.type_str())),
    };
    text.parse().map_err(|it: T::Err| it.to_string())
}

fn constants<'de, D: Deserializer<'de>>(from: D) -> std::result::Result<Vec<Constants>, D::Error> {
    let pairs = toml::Table::deserialize(from)?.into_iter();
    let pairs = pairs.map(|(key, value)| parse::<SpecValue>(&value).map(|value| (key, value)));
    let pairs = pairs.collect::<std::result::Result<_, _>>();
    Ok(vec![Constants(pairs.map_err(Error::custom)?)])
}

fn one_group() -> [u32; 3] {
    [1; 3]
}

fn groups<'de, D: Deserializer<'de>>(from: D) -> std::result::Result<[u32; 3], D::Error> {
    let counts = match Value::deserialize(from)? {
        Value::Array(counts) => counts,
        count => vec![count],
    };
    let count = |it: &Value| u32::try_from(it.as_integer()?).ok().filter(|&it| it > 0);
    match counts
        .iter()
        .map(count)
        .collect::<Option<Vec<_>>>()
        .as_deref()
    {
        Some(&[x]) => Ok([x, 1, 1]),
        Some(&[x, y]) => Ok([x, y, 1]),
        Some(&[x, y, z]) => Ok([x, y, z]),
        _ => Err(Error::custom(
            "`groups` is a count of at least 1, or a list of up to three",
        )),
    }
}
