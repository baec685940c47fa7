//! Leaves in the module what the text declares and SPIR-V cannot say, for the WGSL writer.

use ir_core::{Decoration, Opcode, Value};
use wgsl_lang::{Access, Fact, Note, Subject, Texture};

use super::Lowerer;
use super::code::STRING_BYTES;
use crate::tree::{Function, Variable};
use crate::types::{Type, TypeKind};

impl Lowerer<'_, '_> {
    pub(super) fn note(&mut self, note: Note<'_>) {
        let text = note.to_string();
        if text.len() <= STRING_BYTES {
            let text = self.code.add_symbol(text);
            (self.code).declare(Opcode::SourceExtension, None, &[text.into()]);
        }
    }

    fn note_type(&mut self, subject: Subject<'_>, ty: Type) {
        let fact = match self.program.types.kind(ty) {
            TypeKind::ComparisonSampler => Fact::ComparisonSampler,
            TypeKind::Texture(Texture::External) => Fact::ExternalTexture,
            TypeKind::Texture(Texture::Storage(_, format, _)) if format.spirv().is_none() => {
                Fact::Bgra8unorm
            }
            _ => return,
        };
        self.note(Note::new(subject, fact));
    }

    pub(super) fn note_resource(&mut self, variable: Variable, (group, binding): (u32, u32)) {
        let name = self.tree.name(self.tree[variable].name.symbol);
        let subject = Subject::Resource(name, group, binding);
        self.note_type(subject, self.program[variable].ty);
    }

    pub(super) fn note_parameters(&mut self, exported: Function, made: ir_core::Function) {
        let node = &self.tree[exported];
        for (place, parameter) in (0..).zip(node.parameters) {
            let subject = Subject::Parameter(self.tree.name(node.name.symbol), place);
            let ty = self.program[parameter].ty;
            self.note_type(subject, ty);
            let lacking = match self.program.types.kind(ty) {
                TypeKind::Texture(Texture::Storage(.., Access::Read)) => Decoration::NonWritable,
                TypeKind::Texture(Texture::Storage(.., Access::Write)) => Decoration::NonReadable,
                _ => continue,
            };
            let param = made.params(&self.code)[place as usize];
            self.code.add_decoration(param, None, lacking, None);
        }
    }

    pub(super) fn note_override(&mut self, variable: Variable, id: u32) {
        let (tree, node) = (self.tree, &self.tree[variable]);
        let subject = Subject::Override(tree.name(node.name.symbol), id);
        if !tree.has_id(variable) {
            self.note(Note::new(subject, Fact::ByName));
        }
        if node.initializer.is_none() {
            self.note(Note::new(subject, Fact::NoDefault));
        }
    }

    /// `size` is the value of `@subgroup_size`, if that is a number or a name.
    pub(super) fn note_subgroup_size(&mut self, entry: &str, size: Option<Value>) {
        let known = size.and_then(|it| self.code.constant_bits(it));
        let id = size.and_then(|it| self.code.decoration_literal(it, Decoration::SpecId));
        let (fact, number) = match (known, id) {
            (Some(known), _) => (Fact::SubgroupSize, Some(known as u32)),
            (_, Some(_)) => (Fact::SubgroupSizeOverride, id),
            _ => (Fact::SubgroupSizeExpression, None),
        };
        let subject = Subject::EntryPoint(entry);
        self.note(Note {
            subject,
            fact,
            number,
        });
    }
}
