//! A [`BindingMap`] as text.

use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;

use super::map::Subject;
use super::{BindingKind, BindingMap, BindingSelector, BindingTarget};

const KINDS: [(&str, BindingKind); 8] = [
    ("uniform", BindingKind::UniformBuffer),
    ("storage", BindingKind::StorageBuffer),
    ("readonly", BindingKind::ReadOnlyBuffer),
    ("texture", BindingKind::Texture),
    ("image", BindingKind::StorageImage),
    ("sampler", BindingKind::Sampler),
    ("comparison", BindingKind::ComparisonSampler),
    ("push", BindingKind::PushConstants),
];

const EVERY_ELEMENT: RangeInclusive<u32> = 0..=u32::MAX;

/// Why a text is not a [`BindingMap`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BindingMapError(String);

impl fmt::Display for BindingMapError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for BindingMapError {}

/// Reads rules of the form `FROM=TO`, with commas between them.
///
/// `FROM` is `SET:BINDING`, `SET:FIRST-LAST`, `SET`, a name, or nothing for all. `[N]`,
/// `[FIRST-LAST]` or `[]` may follow for elements, and then one of `@uniform`, `@storage`,
/// `@readonly`, `@texture`, `@image`, `@sampler`, `@comparison` and `@push`. `TO` is `SET:BINDING`,
/// `SET`, `+N` or `-N`.
impl FromStr for BindingMap {
    type Err = BindingMapError;

    fn from_str(text: &str) -> Result<Self, BindingMapError> {
        text.split(',').try_fold(Self::new(), |map, text| {
            let (from, to) =
                rule(text).map_err(|fault| BindingMapError(format!("in {text:?}, {fault}")))?;
            Ok(map.with_rule(from, to))
        })
    }
}

impl BindingMap {
    /// Each rule, as [`FromStr`] reads it.
    #[doc(hidden)]
    pub fn rule_texts(&self) -> Vec<String> {
        Vec::from_iter(self.rules.iter().map(|(from, to)| show_rule(from, *to)))
    }
}

/// Reads the `FROM` of a rule of a [`BindingMap`].
impl FromStr for BindingSelector {
    type Err = BindingMapError;

    fn from_str(text: &str) -> Result<Self, BindingMapError> {
        selector(text.trim()).map_err(BindingMapError)
    }
}

/// Writes it as [`FromStr`] reads it.
impl fmt::Display for BindingSelector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&show_selector(self))
    }
}

fn show_selector(from: &BindingSelector) -> String {
    let show_range = |range: &RangeInclusive<u32>| match (range.start(), range.end()) {
        (first, last) if first == last => first.to_string(),
        (first, last) => format!("{first}-{last}"),
    };
    let mut text = match &from.subject {
        Subject::All => String::new(),
        Subject::Set(set) => set.to_string(),
        Subject::Bindings(set, bindings) => format!("{set}:{}", show_range(bindings)),
        Subject::Name(name) => name.clone(),
    };
    text.extend(from.elements.as_ref().map(|it| match *it == EVERY_ELEMENT {
        true => "[]".into(),
        false => format!("[{}]", show_range(it)),
    }));
    let kind = KINDS.iter().find(|(_, kind)| Some(*kind) == from.kind);
    text.extend(kind.map(|(word, _)| format!("@{word}")));
    text
}

fn show_rule(text: &BindingSelector, to: BindingTarget) -> String {
    match to {
        BindingTarget::At { set, binding } => format!("{text}={set}:{binding}"),
        BindingTarget::Set(set) => format!("{text}={set}"),
        BindingTarget::Offset(offset) => format!("{text}={offset:+}"),
    }
}

fn rule(text: &str) -> Result<(BindingSelector, BindingTarget), String> {
    let (from, to) = (text.rsplit_once('=')).ok_or("write FROM=TO, such as 0:1=2:5")?;
    let to = destination(to.trim()).ok_or("what follows `=` must be SET:BINDING, SET, +N or -N")?;
    Ok((selector(from.trim())?, to))
}

fn selector(text: &str) -> Result<BindingSelector, String> {
    if let Some((rest, word)) = text.rsplit_once('@') {
        let Some(&(_, kind)) = KINDS.iter().find(|(known, _)| *known == word) else {
            let known = KINDS.map(|(word, _)| word).join(", ");
            return Err(format!("what follows `@` must be one of {known}"));
        };
        return Ok(elements(rest)?.with_kind(kind));
    }
    Ok(elements(text)?)
}

fn elements(text: &str) -> Result<BindingSelector, &'static str> {
    let Some((rest, inside)) = text.split_once('[') else {
        return subject(text);
    };
    let chosen = match inside.strip_suffix(']') {
        Some("") => Some(EVERY_ELEMENT),
        inside => inside.and_then(range),
    };
    let chosen = chosen.ok_or("elements must be [N], [FIRST-LAST] or []")?;
    Ok(subject(rest)?.with_elements(chosen))
}

fn subject(text: &str) -> Result<BindingSelector, &'static str> {
    let numbered = || match text.split_once(':') {
        Some((set, bindings)) => Some(BindingSelector::bindings(number(set)?, range(bindings)?)),
        None => number(text).map(BindingSelector::set),
    };
    match text.chars().next() {
        None => Ok(BindingSelector::all()),
        Some('0'..='9' | ':' | '-' | '+' | '*' | '@') => {
            numbered().ok_or("a resource must be SET:BINDING, SET:FIRST-LAST, SET or a name")
        }
        Some(_) => Ok(BindingSelector::named(text)),
    }
}

fn destination(text: &str) -> Option<BindingTarget> {
    if text.starts_with(['+', '-']) {
        return text.parse().ok().map(BindingTarget::Offset);
    }
    Some(match text.split_once(':') {
        Some((set, binding)) => BindingTarget::At {
            set: number(set)?,
            binding: number(binding)?,
        },
        None => BindingTarget::Set(number(text)?),
    })
}

fn range(text: &str) -> Option<RangeInclusive<u32>> {
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    Some(number(first)?..=number(last)?).filter(|it| !it.is_empty())
}

/// A sign would read as an offset.
fn number(text: &str) -> Option<u32> {
    text.parse().ok().filter(|_| !text.starts_with('+'))
}
