//! What a module that was read from WGSL declared there.
//!
//! Its host has pipelines and layouts already. So the writer keeps each access, type, input and
//! key, where for other SPIR-V it chooses them by what the code does. [`Note`]s carry what SPIR-V
//! cannot say.

use ir_core::conventions::{descriptor_of, root_functions};
use ir_core::hash::FastMap;
use ir_core::{Declaration, Decoration, EntryPoint, Function, Module, Opcode, Operand, Value};
use spirv_syntax::SourceLanguage;
use text_writer::names::source_name;
use wgsl_lang::{Fact, Note, Subject};

/// The notes of a module, by what they are about. It is empty for other SPIR-V.
#[derive(Default)]
pub(crate) struct Authored {
    /// Whether any of the module was read from WGSL.
    pub(crate) is_wgsl: bool,
    /// Whether all of it was, so that its stages and bindings suit WebGPU as they are.
    pub(crate) is_only_wgsl: bool,
    /// The functions of a module that has no entry point.
    pub(crate) exports: Vec<Function>,
    /// Those of variables, parameters and specialization constants.
    values: FastMap<Value, Vec<Fact>>,
    /// Those of entry points, and of their locations.
    entries: FastMap<(Function, Option<u32>), Vec<Numbered>>,
}

type Numbered = (Fact, Option<u32>);

impl Authored {
    pub(crate) fn of(module: &Module) -> Self {
        let (mut notes, mut has_other_source) = (Vec::new(), false);
        for &declaration in module.declarations() {
            let Declaration::Inst(inst) = declaration else {
                continue;
            };
            match module.op(inst).opcode() {
                Some(Opcode::SourceExtension)
                    if let &[Operand::String(text)] = module.operands(inst) =>
                {
                    notes.extend(Note::parse(module.bytes(text)));
                }
                Some(Opcode::Source) => {
                    let language = module.operands(inst).first().and_then(|it| it.literal());
                    has_other_source |= language != Some(SourceLanguage::WGSL.0);
                }
                _ => {}
            }
        }
        if !notes.contains(&Note::READ) {
            return Self::default();
        }
        let mut authored = Self {
            is_wgsl: true,
            is_only_wgsl: !has_other_source,
            ..Self::default()
        };
        if module.entry_points().is_empty() {
            authored.exports = root_functions(module);
            let is_exported = |&it: &Function| export_name(module, it).is_some();
            authored.exports.retain(is_exported);
        }
        if notes.len() > 1 {
            authored.find_subjects(module, &notes);
        }
        authored
    }

    fn find_subjects(&mut self, module: &Module, notes: &[Note<'_>]) {
        let mut values = FastMap::<_, Vec<Value>>::default();
        for &declaration in module.declarations() {
            if let Declaration::Inst(inst) = declaration
                && let Some(value) = module.result(inst)
                && let Some(name) = source_name(module, value).and_then(text)
            {
                let id = module.decoration_literal(value, Decoration::SpecId);
                let subject = match descriptor_of(module, value) {
                    Some(at) => Some(Subject::Resource(name, at.set, at.binding)),
                    None => id.map(|id| Subject::Override(name, id)),
                };
                if let Some(subject) = subject {
                    values.entry(subject).or_default().push(value);
                }
            }
        }
        for &function in &self.exports {
            if let Some(name) = export_name(module, function).and_then(text) {
                let params = (0..).zip(function.params(module));
                values
                    .extend(params.map(|(place, &it)| (Subject::Parameter(name, place), vec![it])));
            }
        }
        let entries = module.entry_points().iter();
        let entries = FastMap::from_iter(entries.map(|it| (module.bytes(it.name), it.function)));
        for note in notes {
            let (name, location) = match note.subject {
                Subject::EntryPoint(name) => (name, None),
                Subject::Varying(name, location) => (name, Some(location)),
                subject => {
                    for &value in values.get(&subject).into_iter().flatten() {
                        self.values.entry(value).or_default().push(note.fact);
                    }
                    continue;
                }
            };
            if let Some(&function) = entries.get(name.as_bytes()) {
                let facts = self.entries.entry((function, location)).or_default();
                facts.push((note.fact, note.number));
            }
        }
    }

    /// Whether a fact holds of a variable, a parameter or a specialization constant.
    #[inline]
    pub(crate) fn has(&self, value: Value, fact: Fact) -> bool {
        self.is_wgsl && self.values.get(&value).is_some_and(|it| it.contains(&fact))
    }

    /// Makes the facts of one value those of another.
    pub(crate) fn transfer(&mut self, from: Value, to: Value) {
        if let Some(facts) = self.values.remove(&from) {
            self.values.insert(to, facts);
        }
    }

    /// Makes a constant that the writer has added the one that a host sets by its name.
    pub(crate) fn key_by_name(&mut self, value: Value) {
        self.values.insert(value, vec![Fact::ByName]);
    }

    /// Drops the facts of a value.
    pub(crate) fn forget(&mut self, value: Value) {
        self.values.remove(&value);
    }

    /// The facts of an entry point, or of one of its locations.
    #[inline]
    pub(crate) fn of_entry(&self, entry: &EntryPoint, location: Option<u32>) -> &[Numbered] {
        let facts = self.entries.get(&(entry.function, location));
        facts.map_or(&[], Vec::as_slice)
    }
}

fn text(bytes: &[u8]) -> Option<&str> {
    str::from_utf8(bytes).ok()
}

/// The name under which a library offers a function.
pub(crate) fn export_name(module: &Module, function: Function) -> Option<&[u8]> {
    function.body(module)?;
    match module.decoration(function, Decoration::LinkageAttributes)? {
        &[Operand::String(name), ..] => Some(module.bytes(name)),
        _ => None,
    }
}
