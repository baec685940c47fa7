//! Names, decorations and execution modes, written as their target is.

use ir_core::{Annotated, Annotation, AnnotationKind, Decoration, Module, Opcode, Operand};

use crate::ids::Id;
use crate::writer::Writer;

/// What an annotation's parameters hold, which decides its opcode.
enum Parameters {
    Literals,
    Strings,
    Ids,
}

impl Parameters {
    #[inline]
    fn of(operands: &[Operand]) -> Self {
        operands
            .iter()
            .fold(Self::Literals, |so_far, operand| match (operand, so_far) {
                (Operand::Value(_) | Operand::Type(_) | Operand::Function(_), _)
                | (_, Self::Ids) => Self::Ids,
                (Operand::String(_), _) => Self::Strings,
                (Operand::Literal(_), so_far) => so_far,
            })
    }
}

impl Writer<'_> {
    #[inline(always)]
    pub(crate) fn annotate(&mut self, module: &Module, target: impl Into<Annotated>, id: Id) {
        for annotation in module.annotations(target) {
            self.write_annotation(module, annotation, id);
        }
    }

    fn write_annotation(&mut self, module: &Module, annotation: &Annotation, target: Id) {
        let (member, operands) = (annotation.member(), annotation.operands(module));
        let for_member = |whole, part| if member.is_some() { part } else { whole };
        let (section, opcode) = match (annotation.kind(), Parameters::of(operands)) {
            (AnnotationKind::Name(_), _) => (
                &mut self.out.names,
                for_member(Opcode::Name, Opcode::MemberName),
            ),
            (AnnotationKind::ExecutionMode(_), Parameters::Ids) => {
                (&mut self.out.execution_modes, Opcode::ExecutionModeId)
            }
            (AnnotationKind::ExecutionMode(_), _) => {
                (&mut self.out.execution_modes, Opcode::ExecutionMode)
            }
            // Its name is a string, but it is older than the opcode for those.
            (AnnotationKind::Decoration(Decoration::LinkageAttributes), _) if member.is_none() => {
                (&mut self.out.decorations, Opcode::Decorate)
            }
            (AnnotationKind::Decoration(_), parameters) => {
                let opcode = match parameters {
                    Parameters::Literals => for_member(Opcode::Decorate, Opcode::MemberDecorate),
                    Parameters::Strings => {
                        for_member(Opcode::DecorateString, Opcode::MemberDecorateString)
                    }
                    Parameters::Ids => for_member(Opcode::DecorateId, Opcode::MemberDecorateIdEXT),
                };
                (&mut self.out.decorations, opcode)
            }
        };
        let ids = &mut self.ids;
        let which = match annotation.kind() {
            AnnotationKind::Name(name) => {
                let start = section.begin(opcode, [target.0]);
                section.words.extend(member);
                section.push_string(module.bytes(name));
                return section.end(start);
            }
            AnnotationKind::Decoration(decoration) => decoration.0,
            AnnotationKind::ExecutionMode(mode) => mode.0,
        };
        match member {
            Some(member) => {
                section.emit_with(opcode, [target.0, member, which], operands, ids, module)
            }
            None => section.emit_with(opcode, [target.0, which], operands, ids, module),
        }
    }
}
