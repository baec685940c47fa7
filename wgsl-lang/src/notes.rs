//! What a WGSL text declares and SPIR-V has no way to say.
//!
//! The reader leaves each such fact in the module as the string of an `OpSourceExtension`, and the
//! writer takes it from there. That instruction needs no capability, and drivers ignore it.
//!
//! ```text
//! OpSourceExtension "wgsl module: read"
//! OpSourceExtension "wgsl var shadow 0 1: sampler_comparison"
//! OpSourceExtension "wgsl override gain 2: by_name"
//! ```
//!
//! A string cannot refer to an id, so a note names its subject. It gives a binding or an id too,
//! since linking brings several texts together. A pass that changes one of those restates the note.

use std::fmt;

use ir_core::hash::FastSet;
use ir_core::{Declaration, Inst, Module, Opcode, Operand};

/// The default of the constant for an override whose own default depends on others. It stands for
/// "not set": a finite float, and a number that nobody would choose.
pub const UNSET: u32 = 0xf1d3_a7c5;

/// What a note is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Subject<'a> {
    Module,
    /// A variable, with its group and its binding.
    Resource(&'a str, u32, u32),
    /// An exported function, and the place of one of its parameters.
    Parameter(&'a str, u32),
    /// A specialization constant, with its `SpecId`.
    Override(&'a str, u32),
    EntryPoint(&'a str),
    /// An entry point, and a location that passes from the vertex to the fragment stage.
    Varying(&'a str, u32),
}

names! {
    /// What a note says.
    Fact {
        Read = "read",
        ComparisonSampler = "sampler_comparison",
        ExternalTexture = "texture_external",
        Bgra8unorm = "bgra8unorm",
        ByName = "by_name",
        NoDefault = "no_default",
        Either = "either",
        SubgroupSize = "subgroup_size",
        SubgroupSizeOverride = "subgroup_size_override",
        SubgroupSizeExpression = "subgroup_size_expression",
    }
}

/// One fact about one subject.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Note<'a> {
    pub subject: Subject<'a>,
    pub fact: Fact,
    /// The size for [`Fact::SubgroupSize`], or the `SpecId` for [`Fact::SubgroupSizeOverride`].
    pub number: Option<u32>,
}

impl<'a> Note<'a> {
    /// Every module from the reader has this one. Other compilers write `OpSource WGSL` too, and
    /// do not lay a module out as the writer then expects.
    pub const READ: Self = Self::new(Subject::Module, Fact::Read);

    pub const fn new(subject: Subject<'a>, fact: Fact) -> Self {
        let number = None;
        Self {
            subject,
            fact,
            number,
        }
    }

    /// The note that prints as `text`, if there is one.
    pub fn parse(text: &'a [u8]) -> Option<Self> {
        let text = str::from_utf8(text.strip_prefix(b"wgsl ")?).ok()?;
        let (subject, fact) = text.split_once(": ")?;
        let mut words = subject.split(' ');
        let (kind, name) = (words.next()?, words.next());
        let mut number = || words.next()?.parse().ok();
        let subject = match kind {
            "module" => Subject::Module,
            "var" => Subject::Resource(name?, number()?, number()?),
            "parameter" => Subject::Parameter(name?, number()?),
            "override" => Subject::Override(name?, number()?),
            "entry" => Subject::EntryPoint(name?),
            "location" => Subject::Varying(name?, number()?),
            _ => return None,
        };
        let (fact, number) = match fact.split_once(' ') {
            Some((fact, number)) => (fact, Some(number.parse().ok()?)),
            None => (fact, None),
        };
        Some(Self {
            subject,
            fact: Fact::from_name(fact)?,
            number,
        })
    }
}

impl Note<'_> {
    /// The notes of a module.
    pub fn all(module: &Module) -> impl Iterator<Item = Note<'_>> {
        declared(module).map(|it| it.1)
    }

    /// Gives each note the subject that `change` gives for its own, if any.
    pub fn rename<'n>(module: &mut Module, change: impl Fn(Subject<'_>) -> Option<Subject<'n>>) {
        Self::restate(module, |note| {
            let subject = change(note.subject)?;
            Some(Note { subject, ..note }.to_string())
        });
    }

    /// Gives each note about a resource the group and binding that `place` gives for its own.
    pub fn rebind(module: &mut Module, place: impl Fn([u32; 2]) -> [u32; 2]) {
        Self::restate(module, |note| {
            let Subject::Resource(name, group, binding) = note.subject else {
                return None;
            };
            let [group, binding] = place([group, binding]);
            let subject = Subject::Resource(name, group, binding);
            Some(Note { subject, ..note }.to_string())
        });
    }

    fn restate(module: &mut Module, text: impl Fn(Note<'_>) -> Option<String>) {
        let changes = declared(module).filter_map(|(inst, note)| Some((inst, text(note)?)));
        for (inst, text) in Vec::from_iter(changes) {
            let text = module.add_symbol(text);
            module.set_operands(inst, &[text.into()]);
        }
    }

    /// Removes the notes that `keeps` refuses.
    pub fn retain(module: &mut Module, keeps: impl Fn(Note<'_>) -> bool) {
        let dropped = FastSet::from_iter(declared(module).filter(|it| !keeps(it.1)).map(|it| it.0));
        module.retain_declarations(
            |_, it| !matches!(it, Declaration::Inst(inst) if dropped.contains(&inst)),
        );
    }
}

fn declared(module: &Module) -> impl Iterator<Item = (Inst, Note<'_>)> {
    module.declarations().iter().filter_map(|&it| match it {
        Declaration::Inst(inst)
            if module.op(inst) == Opcode::SourceExtension.into()
                && let &[Operand::String(text)] = module.operands(inst) =>
        {
            Some((inst, Note::parse(module.bytes(text))?))
        }
        _ => None,
    })
}

impl fmt::Display for Note<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.subject {
            Subject::Module => f.write_str("wgsl module"),
            Subject::Resource(name, group, binding) => {
                write!(f, "wgsl var {name} {group} {binding}")
            }
            Subject::Parameter(function, place) => write!(f, "wgsl parameter {function} {place}"),
            Subject::Override(name, id) => write!(f, "wgsl override {name} {id}"),
            Subject::EntryPoint(name) => write!(f, "wgsl entry {name}"),
            Subject::Varying(entry, location) => write!(f, "wgsl location {entry} {location}"),
        }?;
        write!(f, ": {}", self.fact)?;
        self.number.map_or(Ok(()), |it| write!(f, " {it}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_note_reads_back() {
        for subject in [
            Subject::Module,
            Subject::Resource("影", 1, 2),
            Subject::Parameter("f", 3),
            Subject::Override("gain", 4),
            Subject::EntryPoint("main"),
            Subject::Varying("main", 5),
        ] {
            for (&fact, number) in Fact::ALL.iter().zip([None, Some(32)].iter().cycle()) {
                let note = Note {
                    number: *number,
                    ..Note::new(subject, fact)
                };
                assert_eq!(Note::parse(note.to_string().as_bytes()), Some(note));
            }
        }
    }

    #[test]
    fn other_strings_are_no_notes() {
        for text in ["GL_GOOGLE_include_directive", "wgsl ", "wgsl var a: read"] {
            assert_eq!(Note::parse(text.as_bytes()), None);
        }
    }
}
