//! Identifiers: made from the shader's names, and distinct from each other and from WGSL's own.

use std::hash::{BuildHasher, BuildHasherDefault};
use std::sync::LazyLock;

use hashbrown::HashTable;
use ir_core::hash::{FastHasher, FastMap};
use ir_core::{Annotated, AnnotationKind, Module, Type};

/// What temporaries are called, before their number.
const TEMPORARY: &[u8] = b"tmp";

/// Longer names are cut, since a name is repeated at each use.
const MAX_LENGTH: usize = 200;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Word {
    /// No identifier may be this.
    Reserved,
    /// A declaration would hide this, but a member may have its name.
    Predeclared,
}

static WORDS: LazyLock<FastMap<&[u8], Word>> = LazyLock::new(|| {
    let list = |text: &'static str, kind| {
        text.split_ascii_whitespace()
            .map(move |word| (word.as_bytes(), kind))
    };
    list(include_str!("reserved.txt"), Word::Reserved)
        .chain(list(include_str!("predeclared.txt"), Word::Predeclared))
        .collect()
});

/// Some text that [`Names`] holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Span {
    start: u32,
    end: u32,
}

impl Span {
    #[inline]
    pub(super) fn is_empty(self) -> bool {
        self.start == self.end
    }
}

/// Where a name must be unique.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Scope {
    Module,
    /// The function that is being written.
    Function,
    /// The struct that is being written.
    Members,
}

struct Entry {
    name: Span,
    hash: u64,
    /// The last function that had this name, or `u32::MAX` if the module has it.
    function: u32,
    /// The last struct that had it.
    structure: u32,
    /// The last number that was put after it.
    suffix: u32,
}

pub(super) struct Names {
    text: Vec<u8>,
    table: HashTable<Entry>,
    function: u32,
    structure: u32,
    temporaries: u32,
}

impl Names {
    pub(super) fn with_capacity(values: usize) -> Self {
        Self {
            text: Vec::with_capacity(256 + values * 3),
            table: HashTable::with_capacity(14 + values.min(4096) / 8),
            function: 1,
            structure: 1,
            temporaries: 0,
        }
    }

    #[inline]
    pub(super) fn get(&self, span: Span) -> &[u8] {
        &self.text[span.start as usize..span.end as usize]
    }

    #[inline]
    pub(super) fn append_to(&self, out: &mut Vec<u8>, span: Span) {
        // Copying a fixed length and cutting it is quicker than a call of `memcpy`.
        let length = (span.end - span.start) as usize;
        match self.text[span.start as usize..].first_chunk::<16>() {
            Some(chunk) if length <= chunk.len() => {
                let end = out.len() + length;
                out.extend_from_slice(chunk);
                out.truncate(end);
            }
            _ => out.extend_from_slice(self.get(span)),
        }
    }

    pub(super) fn string(&self, span: Span) -> String {
        String::from_utf8_lossy(self.get(span)).into_owned()
    }

    /// Holds text that is not a name.
    #[inline]
    pub(super) fn keep(&mut self, text: &[u8]) -> Span {
        let start = self.text.len();
        self.text.extend_from_slice(text);
        self.since(start)
    }

    #[inline]
    fn since(&self, start: usize) -> Span {
        Span {
            start: start as u32,
            end: self.text.len() as u32,
        }
    }

    pub(super) fn begin_function(&mut self) {
        self.function += 1;
        self.temporaries = 0;
    }

    pub(super) fn begin_struct(&mut self) {
        self.structure += 1;
    }

    #[inline]
    pub(super) fn temporary(&mut self) -> Span {
        self.temporaries += 1;
        let start = self.text.len();
        self.text.extend_from_slice(TEMPORARY);
        let mut digits = itoa::Buffer::new();
        self.text
            .extend_from_slice(digits.format(self.temporaries).as_bytes());
        self.since(start)
    }

    /// An identifier as like `wanted` as can be, which nothing else in the scope has.
    ///
    /// A module's name may be one that an earlier function had: that function does not use it.
    pub(super) fn claim(&mut self, wanted: &[u8], scope: Scope) -> Span {
        let start = self.text.len();
        push_identifier(&mut self.text, wanted);
        let name = &self.text[start..];
        let is_temporary = (name.strip_prefix(TEMPORARY))
            .is_some_and(|rest| !rest.is_empty() && rest.iter().all(u8::is_ascii_digit));
        let is_wgsl = match WORDS.get(name) {
            Some(Word::Reserved) => true,
            Some(Word::Predeclared) => scope != Scope::Members,
            None => is_temporary && scope != Scope::Members,
        };
        if is_wgsl {
            self.text.push(b'_');
        }
        let base = self.since(start);
        let Err(mut suffix) = self.take(base, scope) else {
            return base;
        };
        loop {
            suffix += 1;
            let start = self.text.len();
            self.text
                .extend_from_within(base.start as usize..base.end as usize);
            if self.text.last() != Some(&b'_') {
                self.text.push(b'_');
            }
            self.text
                .extend_from_slice(itoa::Buffer::new().format(suffix).as_bytes());
            let name = self.since(start);
            if self.take(name, scope).is_ok() {
                self.entry(base).suffix = suffix;
                return name;
            }
            self.text.truncate(start);
        }
    }

    /// Takes a name if it is free, or else gives the last suffix that it was given.
    fn take(&mut self, name: Span, scope: Scope) -> Result<(), u32> {
        let (function, structure) = (self.function, self.structure);
        let entry = self.entry(name);
        match scope {
            Scope::Members if entry.structure != structure => entry.structure = structure,
            Scope::Module | Scope::Function if entry.function < function => {
                entry.function = if scope == Scope::Module {
                    u32::MAX
                } else {
                    function
                };
                entry.suffix = 0;
            }
            _ => return Err(entry.suffix),
        }
        Ok(())
    }

    fn entry(&mut self, name: Span) -> &mut Entry {
        let text = |span: Span| &self.text[span.start as usize..span.end as usize];
        let hash = BuildHasherDefault::<FastHasher>::default().hash_one(text(name));
        let found = self
            .table
            .entry(hash, |it| text(it.name) == text(name), |it| it.hash);
        let new = Entry {
            name,
            hash,
            function: 0,
            structure: 0,
            suffix: 0,
        };
        found.or_insert(new).into_mut()
    }
}

/// Appends `name` with only ASCII letters, digits and underscores, as an identifier.
fn push_identifier(text: &mut Vec<u8>, name: &[u8]) {
    let start = text.len();
    let is_plain = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
    if let [first, rest @ ..] = name
        && first.is_ascii_alphabetic()
        && name.len() <= MAX_LENGTH
        && rest.iter().all(is_plain)
    {
        return text.extend_from_slice(name);
    }
    // glslang puts a function's parameter types after a bracket.
    for &byte in name
        .iter()
        .take(MAX_LENGTH)
        .take_while(|&&byte| byte != b'(')
    {
        match (byte, &text[start..]) {
            (b'0'..=b'9', []) => text.extend_from_slice(&[b'_', byte]),
            (b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9', _) | (b'_', [] | [_, _, ..]) => {
                text.push(byte)
            }
            (_, [] | [.., b'_']) => {}
            _ => text.push(b'_'),
        }
    }
    if matches!(&text[start..], [] | [b'_']) {
        text.truncate(start);
        text.extend_from_slice(b"unnamed");
    }
}

/// The shader's own name for something, unless that is empty.
#[inline]
pub(super) fn source_name(module: &Module, target: impl Into<Annotated>) -> Option<&[u8]> {
    let name = module
        .annotations(target)
        .iter()
        .find_map(|it| match it.kind() {
            AnnotationKind::Name(name) if it.member().is_none() => Some(module.bytes(name)),
            _ => None,
        });
    name.filter(|name| !name.is_empty())
}

pub(super) fn member_source_name(module: &Module, ty: Type, member: u32) -> Option<&[u8]> {
    let name = module
        .annotations(ty)
        .iter()
        .find_map(|it| match it.kind() {
            AnnotationKind::Name(name) if it.member() == Some(member) => Some(module.bytes(name)),
            _ => None,
        });
    name.filter(|name| !name.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn claim(names: &mut Names, wanted: &str, scope: Scope) -> String {
        let span = names.claim(wanted.as_bytes(), scope);
        names.string(span)
    }

    #[test]
    fn any_text_becomes_one_identifier() {
        for (wanted, expected) in [
            ("shade(vf3;f1;", "shade"),
            ("in.var.POSITION", "in_var_POSITION"),
            ("x; }\n@compute fn", "x_compute_fn"),
            ("__private", "_private"),
            ("_", "unnamed"),
            ("光", "unnamed"),
            ("2nd", "_2nd"),
            ("loop", "loop_"),
            ("vec3f", "vec3f_"),
            ("tmp1", "tmp1_"),
        ] {
            assert_eq!(
                claim(&mut Names::with_capacity(0), wanted, Scope::Function),
                expected
            );
        }
    }

    #[test]
    fn a_local_never_hides_a_global() {
        let mut names = Names::with_capacity(0);
        assert_eq!(claim(&mut names, "a", Scope::Module), "a");
        assert_eq!(claim(&mut names, "a_1", Scope::Function), "a_1");
        assert_eq!(claim(&mut names, "a", Scope::Function), "a_2");
        assert_eq!(claim(&mut names, "a_1", Scope::Module), "a_1_1");
        assert_eq!(claim(&mut names, "a", Scope::Members), "a");
        assert_eq!(claim(&mut names, "min", Scope::Members), "min");
        names.begin_function();
        assert_eq!(claim(&mut names, "a_1", Scope::Function), "a_1");
    }
}
