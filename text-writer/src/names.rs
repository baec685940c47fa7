//! Identifiers: made from the shader's names, and distinct from each other and from a
//! language's own words.

use std::borrow::Cow;
use std::hash::{BuildHasher, BuildHasherDefault};

use hashbrown::HashTable;
use ir_core::hash::{FastHasher, FastMap};
use ir_core::{Annotated, Annotation, AnnotationKind, Module, Type, Value};
use smallvec::SmallVec;

/// What temporaries are called, before their number.
const TEMPORARY: &[u8] = b"tmp";

/// Longer names are cut, since a name is repeated at each use.
const MAX_LENGTH: usize = 200;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Word {
    Reserved,
    Predeclared,
}

/// The words that a language keeps for itself.
pub struct Words {
    kinds: FastMap<&'static [u8], Word>,
    /// For each first byte, a bit for the length of each word that starts with it.
    lengths: [u64; 256],
}

impl Words {
    /// No identifier may be one of the first words. A declaration would hide one of the second,
    /// but a member may have its name.
    pub fn new(
        reserved: impl IntoIterator<Item = &'static str>,
        predeclared: impl IntoIterator<Item = &'static str>,
    ) -> Self {
        let reserved = reserved
            .into_iter()
            .map(|it| (it.as_bytes(), Word::Reserved));
        let predeclared = predeclared
            .into_iter()
            .map(|it| (it.as_bytes(), Word::Predeclared));
        let kinds = FastMap::from_iter(reserved.chain(predeclared));
        let mut lengths = [0; 256];
        for word in kinds.keys() {
            lengths[usize::from(word[0])] |= 1 << (word.len() % 64);
        }
        Self { kinds, lengths }
    }

    /// `name` is not empty. Most names are ruled out with no hash.
    #[inline]
    fn kind_of(&self, name: &[u8]) -> Option<Word> {
        let may_be_one = self.lengths[usize::from(name[0])] >> (name.len() % 64) & 1 != 0;
        may_be_one.then(|| self.kinds.get(name).copied())?
    }
}

/// Some text that [`Names`] holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Span {
    start: u32,
    end: u32,
}

impl Span {
    /// Whether it has no text.
    #[inline]
    pub fn is_empty(self) -> bool {
        self.start == self.end
    }
}

/// Where a name must be unique.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    /// The whole module.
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

/// The identifiers of one module, and other short texts that are written more than once.
pub struct Names {
    words: &'static Words,
    text: Vec<u8>,
    table: HashTable<Entry>,
    function: u32,
    structure: u32,
    temporaries: u32,
    /// The highest number of a temporary's name that the module has for something else.
    taken_temporaries: u32,
    /// Which names with other characters than ASCII's are identifiers as they stand.
    pub is_identifier: fn(&[u8]) -> bool,
}

impl Names {
    /// Makes room for a module with so many values.
    pub fn new(words: &'static Words, values: usize) -> Self {
        Self {
            words,
            text: Vec::with_capacity(256 + values * 3),
            table: HashTable::with_capacity(14 + values.min(4096) / 8),
            function: 1,
            structure: 1,
            temporaries: 0,
            taken_temporaries: 0,
            is_identifier: |_| false,
        }
    }

    /// The text of a span.
    #[inline]
    pub fn get(&self, span: Span) -> &[u8] {
        &self.text[span.start as usize..span.end as usize]
    }

    #[inline]
    pub(crate) fn append_to(&self, out: &mut Vec<u8>, span: Span) {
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

    /// The same, to keep.
    pub fn string(&self, span: Span) -> String {
        String::from_utf8_lossy(self.get(span)).into_owned()
    }

    /// Holds text that is not a name.
    #[inline]
    pub fn keep(&mut self, text: &[u8]) -> Span {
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

    /// Frees the names of the function before.
    pub fn begin_function(&mut self) {
        self.function += 1;
        self.temporaries = self.taken_temporaries;
    }

    /// Frees the names of the struct before.
    pub fn begin_struct(&mut self) {
        self.structure += 1;
    }

    /// A name for a value that the shader gives none.
    #[inline]
    pub fn temporary(&mut self) -> Span {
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
    pub fn claim(&mut self, wanted: &[u8], scope: Scope) -> Span {
        let start = self.text.len();
        push_identifier(&mut self.text, wanted, self.is_identifier);
        let name = &self.text[start..];
        let is_temporary = (name.strip_prefix(TEMPORARY))
            .is_some_and(|rest| !rest.is_empty() && rest.iter().all(u8::is_ascii_digit));
        let is_taken = match self.words.kind_of(name) {
            Some(Word::Reserved) => true,
            Some(Word::Predeclared) => scope != Scope::Members,
            None => is_temporary && scope != Scope::Members,
        };
        if is_taken {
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

    /// Whether a declaration of this name would hide something of the language.
    pub fn is_predeclared(&self, name: &[u8]) -> bool {
        !name.is_empty() && self.words.kind_of(name) == Some(Word::Predeclared)
    }

    /// Takes this very name for the module, if it is free and has the form of an identifier. The
    /// caller sees to the language's own words.
    pub fn claim_exactly(&mut self, name: &[u8]) -> Option<Span> {
        if !(self.is_identifier)(name) {
            return None;
        }
        let digits = name.strip_prefix(TEMPORARY).map(str::from_utf8);
        // No function has so many temporaries that a higher number could meet one.
        if let Some(Ok(number)) = digits.and_then(Result::ok).map(str::parse::<i32>) {
            self.taken_temporaries = self.taken_temporaries.max(number.unsigned_abs());
        }
        let name = self.keep(name);
        self.take(name, Scope::Module).ok().map(|()| name)
    }

    /// A name in the module for the instance of `generic` for a type, as `choose_array_f32_4`.
    pub fn claim_for_type(&mut self, generic: &str, ty: Span) -> Span {
        let words = self
            .get(ty)
            .split(|&it| !it.is_ascii_alphanumeric() && it != b'_');
        let mut wanted = generic.as_bytes().to_vec();
        for word in words.filter(|it| !it.is_empty()) {
            wanted.push(b'_');
            wanted.extend_from_slice(word);
        }
        self.claim(&wanted, Scope::Module)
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

/// Whether an identifier may hold each byte.
static IS_PLAIN: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0u8);
    while byte.is_ascii() {
        table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_';
        byte += 1;
    }
    table
};

/// Appends `name` as an identifier. Unless it is one, only ASCII letters, digits and underscores
/// stay.
fn push_identifier(text: &mut Vec<u8>, name: &[u8], is_identifier: fn(&[u8]) -> bool) {
    let start = text.len();
    let is_plain = |byte: &u8| IS_PLAIN[usize::from(*byte)];
    if let [first, rest @ ..] = name
        && first.is_ascii_alphabetic()
        && name.len() <= MAX_LENGTH
        && rest.iter().all(is_plain)
    {
        return text.extend_from_slice(name);
    } else if name.len() <= MAX_LENGTH && is_identifier(name) {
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

/// The value to name a variable after. A join that only hands one value on has no name of its own
/// after the optimiser, so it takes that value's.
pub fn namesake_of(module: &Module, variable: Value) -> Value {
    const MOST_JOINS: usize = 4;
    let source_of = |&value: &Value| {
        let mut args = module
            .incoming(value)
            .map(|it| module.arg(it.inst, it.index));
        let first = args.next().filter(|&it| !module.is_global(it))?;
        args.all(|it| it == first).then_some(first)
    };
    let mut chain = std::iter::successors(Some(variable), source_of).take(MOST_JOINS);
    chain
        .find(|&it| source_name(module, it).is_some())
        .unwrap_or(variable)
}

/// The shader's own name for something, unless that is empty.
#[inline(always)]
pub fn source_name(module: &Module, target: impl Into<Annotated>) -> Option<&[u8]> {
    match module.annotations(target) {
        [] => None,
        annotations => name_among(module, annotations, None),
    }
}

fn name_among<'m>(
    module: &'m Module,
    annotations: &[Annotation],
    member: Option<u32>,
) -> Option<&'m [u8]> {
    let name = annotations.iter().find_map(|it| match it.kind() {
        AnnotationKind::Name(name) if it.member() == member => Some(module.bytes(name)),
        _ => None,
    });
    name.filter(|name| !name.is_empty())
}

/// The shader's own name for a member of a struct, unless that is empty.
pub fn member_source_name(module: &Module, ty: Type, member: u32) -> Option<&[u8]> {
    name_among(module, module.annotations(ty), Some(member))
}

/// A name for each member of a struct. They need not be distinct.
pub fn member_names(module: &Module, ty: Type) -> SmallVec<[Cow<'_, [u8]>; 16]> {
    let mut names: SmallVec<_> = module.members(ty).map(|_| Cow::default()).collect();
    for annotation in module.annotations(ty) {
        if let (AnnotationKind::Name(name), Some(member)) = (annotation.kind(), annotation.member())
            && let Some(slot) = names.get_mut(member as usize)
        {
            *slot = Cow::Borrowed(module.bytes(name));
        }
    }
    for (index, name) in names.iter_mut().enumerate() {
        if name.is_empty() {
            *name = format!("member_{index}").into_bytes().into();
        }
    }
    names
}

#[cfg(test)]
mod tests {
    use std::sync::LazyLock;

    use super::*;

    static WORDS: LazyLock<Words> = LazyLock::new(|| Words::new(["loop"], ["vec3f", "min"]));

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
                claim(&mut Names::new(&WORDS, 0), wanted, Scope::Function),
                expected
            );
        }
    }

    #[test]
    fn a_local_never_hides_a_global() {
        let mut names = Names::new(&WORDS, 0);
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
