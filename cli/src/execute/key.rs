//! How the user says which resource is meant: by its set and binding, or by a name.

use std::fmt;
use std::str::FromStr;

use ir_reflect::{Binding, Element};

use super::Shader;
use crate::constants::is_name;

/// A set and a binding.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Place(pub(super) u32, pub(super) u32);

impl Place {
    pub(super) fn of(binding: &Binding) -> Self {
        Self(binding.set, binding.binding)
    }
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Key {
    Place(Place),
    /// One that the shader gives to a resource, or the user to a buffer with no binding.
    Name(String),
    /// The picture that `draw` makes.
    Output,
}

impl FromStr for Key {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.trim();
        let place = || {
            let (set, binding) = text.split_once(':')?;
            Some(Place(
                set.trim().parse().ok()?,
                binding.trim().parse().ok()?,
            ))
        };
        let name = is_name(text).then(|| Self::Name(text.into()));
        let key = place().map(Self::Place).or(name);
        key.ok_or_else(|| format!("{text:?} is no set and binding, such as `0:1`, and no name"))
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Place(Place(set, binding)) => write!(f, "binding {set}:{binding}"),
            Self::Name(name) => write!(f, "{name:?}"),
            Self::Output => f.write_str("the output"),
        }
    }
}

impl Shader {
    /// The binding that a key means. A name is a variable's, or else a block's, or else that of a
    /// block's only member.
    pub(super) fn find(&self, key: &Key) -> Result<Option<&Binding>, String> {
        let bindings = self.entry.bindings.iter();
        let name = match key {
            Key::Place(place) => return Ok(bindings.clone().find(|it| Place::of(it) == *place)),
            Key::Name(name) => Some(name.as_str()),
            Key::Output => return Ok(None),
        };
        for rank in 0..3 {
            let mut named = bindings.clone().filter(|it| self.names(it)[rank] == name);
            let Some(first) = named.next() else { continue };
            return match named.find(|it| Place::of(it) != Place::of(first)) {
                None => Ok(Some(first)),
                Some(other) => {
                    let [first, other] = [first, other].map(|it| Key::Place(Place::of(it)));
                    Err(format!("{key} names both {first} and {other}"))
                }
            };
        }
        Ok(None)
    }

    fn names<'a>(&'a self, binding: &'a Binding) -> [Option<&'a str>; 3] {
        let block = match binding.ty.element {
            Element::Struct { index, .. } => Some(&self.reflection.structs[index]),
            _ => None,
        };
        let only = block.filter(|it| it.members.len() == 1);
        [
            binding.name.as_deref(),
            block.and_then(|it| it.name.as_deref()),
            only.and_then(|it| it.members[0].name.as_deref()),
        ]
        .map(|name| name.filter(|it| !it.is_empty()))
    }

    /// As in `binding 0:1 ("counts")`.
    pub(super) fn label(&self, binding: &Binding) -> String {
        let place = Key::Place(Place::of(binding));
        match self.names(binding).into_iter().flatten().next() {
            Some(name) => format!("{place} ({name:?})"),
            None => place.to_string(),
        }
    }

    /// Says which resources there are, for someone who gave another.
    pub(super) fn what_it_uses(&self) -> String {
        const SHOWN: usize = 12;
        let bindings = &self.entry.bindings;
        let labels = Vec::from_iter(bindings.iter().take(SHOWN).map(|it| self.label(it)));
        match bindings.len() {
            0 => "it uses no bindings".into(),
            1..=SHOWN => format!("it uses {}", labels.join(", ")),
            count => format!("it uses {}, and {} more", labels.join(", "), count - SHOWN),
        }
    }
}
