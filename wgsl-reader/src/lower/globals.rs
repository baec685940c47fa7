//! Module-scope variables.

use ir_core::{Decoration, InstKind, Opcode, Value};
use spirv_syntax::MemorySemantics;
use wgsl_lang::{Access, AddressSpace, Texture};

use super::places::{PlaceKind, PlaceNode};
use super::types::{is_laid_out, storage_class};
use super::{Item, Lowerer, requirements};
use crate::diagnostic::Diagnostic;
use crate::tree::{GlobalKind, Variable, VariableKind};
use crate::types::{Memory, Traits, Type, TypeKind};

impl Lowerer<'_, '_> {
    pub(super) fn declare_globals(&mut self) {
        let (program, tree) = (self.program, self.tree);
        for &global in &program.order {
            let GlobalKind::Variable(variable) = tree[global].kind else {
                continue;
            };
            match (program[variable].memory, tree[variable].kind) {
                (_, VariableKind::Override) => self.declare_override(variable),
                (Some(memory), _)
                    if self.wanted_variables.as_ref().is_none_or(|it| it[variable]) =>
                {
                    self.declare_variable(variable, memory);
                }
                _ => {}
            }
        }
    }

    /// A variable with an initializer.
    pub(super) fn global(&mut self, space: AddressSpace, ty: Type, initializer: Value) -> Value {
        let pointer = self.pointer_type(space, ty);
        let inst = (self.code).declare(InstKind::Var, Some(pointer), &[initializer.into()]);
        self.code.result(inst).expect("it has a type")
    }

    fn declare_variable(&mut self, variable: Variable, Memory { space, access }: Memory) {
        let (info, node) = (&self.program[variable], &self.tree[variable]);
        let (ty, name) = (info.ty, self.tree.name(node.name.symbol));
        let is_wrapped = is_laid_out(space) && !self.is_block(ty);
        let mut stored = self.stored(space, ty);
        if self.program.types.has(ty, Traits::HOLDS_F16) {
            requirements::of_halves(&mut self.code, space);
        }
        if is_wrapped {
            stored = self.code.declare_type(Opcode::TypeStruct, &[stored.into()]);
            self.code.add_name(stored, Some(0), name);
            self.place_member(stored, 0, ty, 0);
        }
        if is_wrapped || (is_laid_out(space) && self.types.becomes_block(ty)) {
            (self.code).add_decoration(stored, None, Decoration::Block, None);
        }
        let pointer = match space {
            AddressSpace::Private => {
                let initializer = self.private_initializer(variable);
                self.global(space, ty, initializer)
            }
            AddressSpace::Workgroup => {
                let zero = self.code.null(stored);
                self.global(space, ty, zero)
            }
            _ => self.code.add_variable(storage_class(space), stored),
        };
        self.code.add_name(pointer, None, name);
        if let Some((group, binding)) = info.binding {
            (self.code).add_decoration(pointer, None, Decoration::DescriptorSet, Some(group));
            (self.code).add_decoration(pointer, None, Decoration::Binding, Some(binding));
            self.note_resource(variable, (group, binding));
        }
        let access = match self.program.types.kind(ty) {
            TypeKind::Texture(Texture::Storage(.., access)) => access,
            _ if space == AddressSpace::Storage => access,
            _ => Access::ReadWrite,
        };
        match access {
            Access::Read => {
                (self.code).add_decoration(pointer, None, Decoration::NonWritable, None)
            }
            Access::Write => {
                (self.code).add_decoration(pointer, None, Decoration::NonReadable, None);
            }
            Access::ReadWrite => {}
        }
        self.warn_of_texture(variable);
        let kind = match space {
            AddressSpace::Private | AddressSpace::Handle => PlaceKind::Whole(pointer),
            _ => PlaceKind::Shared {
                variable,
                pointer,
                is_wrapped,
            },
        };
        self.bindings[variable] = Item::Place(self.places.push(PlaceNode { ty, space, kind }));
    }

    /// Whether a buffer's type can be its block. No array or struct may hold a block.
    fn is_block(&self, ty: Type) -> bool {
        let types = &self.program.types;
        let may_be_held = self.types.is_nested(ty) && types.has(ty, Traits::FIXED);
        !types.members(ty).is_empty() && !may_be_held
    }

    /// The pointer to a module-scope `var` that is declared.
    pub(super) fn global_pointer(&self, variable: Variable) -> Option<Value> {
        let Item::Place(place) = self.bindings[variable] else {
            return None;
        };
        match self.places[place].kind {
            PlaceKind::Whole(pointer) | PlaceKind::Shared { pointer, .. } => Some(pointer),
            _ => None,
        }
    }

    fn warn_of_texture(&mut self, variable: Variable) {
        let (what, help) = match self.program.types.kind(self.program[variable].ty) {
            TypeKind::Texture(Texture::External) => (
                "is now a `texture_2d<f32>`, since SPIR-V has no external textures",
                "bind a frame that is in RGBA already",
            ),
            TypeKind::Texture(Texture::Storage(_, format, _)) if format.spirv().is_none() => (
                "has no format now, since SPIR-V has no name for its own",
                "ask the device for storage images without a format",
            ),
            _ => return,
        };
        let name = self.tree[variable].name;
        let message = format!("`{}` {what}", self.tree.name(name.symbol));
        (self.diagnostics).push(Diagnostic::about_spirv(name.span, message).with_help(help));
    }

    /// Under SPIR-V's first memory model, a barrier shows other invocations only what is written to
    /// coherent memory.
    pub(super) fn make_coherent(&mut self) {
        let (program, ordered) = (self.program, self.ordered);
        for (variable, info) in program.variables.iter() {
            let is_ordered = match (info.memory, program.types.kind(info.ty)) {
                (Some(_), TypeKind::Texture(Texture::Storage(.., Access::ReadWrite))) => {
                    ordered.contains(MemorySemantics::ImageMemory)
                }
                (Some(Memory { space, access }), _) => {
                    ordered.contains(MemorySemantics::UniformMemory)
                        && space == AddressSpace::Storage
                        && access == Access::ReadWrite
                }
                _ => false,
            };
            if let Some(pointer) = self.global_pointer(variable).filter(|_| is_ordered) {
                (self.code).add_decoration(pointer, None, Decoration::Coherent, None);
            }
        }
    }
}
