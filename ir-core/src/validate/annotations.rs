//! Names, decorations and execution modes.

use super::Validator;
use super::error::{Checked, Fault, Site, ensure};
use super::shape::{check_enumerant, one_of};
use super::typing::is_integer_constant;
use crate::{
    Annotated, Annotation, AnnotationKind, BuiltIn, Decoration, ExecutionMode, Id, Operand,
    TypeKind,
};

/// Spares the grammar the decorations that every shader is full of.
#[inline]
fn is_common(decoration: Decoration, operands: &[Operand]) -> bool {
    use Decoration as D;
    match operands {
        [] => matches!(
            decoration,
            D::RelaxedPrecision
                | D::Block
                | D::BufferBlock
                | D::RowMajor
                | D::ColMajor
                | D::Flat
                | D::Coherent
                | D::NonWritable
                | D::NonReadable
                | D::NoContraction
        ),
        [Operand::Literal(_)] => matches!(
            decoration,
            D::SpecId
                | D::ArrayStride
                | D::MatrixStride
                | D::Location
                | D::Binding
                | D::DescriptorSet
                | D::Offset
        ),
        _ => false,
    }
}

impl Validator<'_> {
    #[inline]
    pub(super) fn check_annotations(&mut self, target: impl Into<Annotated>) {
        let target = target.into();
        let annotations = self.module.annotations(target);
        if !annotations.is_empty() {
            self.check_each_annotation(target, annotations);
        }
    }

    #[inline(never)]
    fn check_each_annotation(&mut self, target: Annotated, annotations: &[Annotation]) {
        let module = self.module;
        let members = match target {
            Annotated::Type(ty) if module.type_kind(ty) == TypeKind::Struct => {
                module.type_operands(ty).len()
            }
            _ => 0,
        };
        let mut has_built_in = false;
        for annotation in annotations {
            let checked = match (annotation.member(), annotation.kind()) {
                (Some(member), _) if member as usize >= members => Err(Fault::new(format_args!(
                    "member {member} is named or decorated, and there is no such member"
                ))),
                (_, AnnotationKind::Name(name)) if name.index() < module.symbols.len() => Ok(()),
                (_, AnnotationKind::Decoration(it))
                    if is_common(it, annotation.operands(module)) =>
                {
                    Ok(())
                }
                (member, AnnotationKind::Decoration(Decoration::BuiltIn))
                    if let &[Operand::Literal(word)] = annotation.operands(module)
                        && BuiltIn(word).name().is_some() =>
                {
                    has_built_in = true;
                    self.check_built_in(target, member, BuiltIn(word))
                }
                _ => self.check_annotation(target, annotation),
            };
            if checked.is_err() {
                self.report(Site::from(target), checked);
            }
        }
        if let (Annotated::Type(block), true) = (target, has_built_in) {
            self.report(block, self.check_built_in_block(block));
        }
    }

    fn check_mode_operands(&self, mode: ExecutionMode, operands: &[Operand]) -> Checked {
        let module = self.module;
        let is_integer = |operand: &Operand| {
            operand
                .value()
                .is_some_and(|it| is_integer_constant(module, it))
        };
        match (mode, operands) {
            (ExecutionMode::LocalSizeId | ExecutionMode::LocalSizeHintId, _) => ensure(
                operands.iter().all(is_integer),
                "each side must be an integer constant",
            ),
            (ExecutionMode::FPFastMathDefault, [ty, flags]) => ensure(
                ty.ty().is_some() && is_integer(flags),
                "it takes a type and an integer constant",
            ),
            _ => Ok(()),
        }
    }

    fn check_annotation(&mut self, target: Annotated, annotation: &Annotation) -> Checked {
        let module = self.module;
        let operands = annotation.operands(module);
        for &operand in operands.iter().filter(|it| it.literal().is_none()) {
            self.check_id(operand)?;
            let rule = "a decoration or an execution mode cannot name a function";
            ensure(operand.function().is_none(), rule)?;
            self.deferred.push((Site::from(target), operand));
        }
        match annotation.kind() {
            AnnotationKind::Name(name) => self.check_id(name.into()),
            AnnotationKind::Decoration(decoration) => {
                check_enumerant(module, one_of!(Decoration), decoration.0, operands)
                    .map_err(|fault| fault.within(format_args!("decoration {decoration}")))
            }
            AnnotationKind::ExecutionMode(mode) => {
                let is_entry =
                    matches!(target, Annotated::Function(it) if self.functions.is_entry(it));
                ensure(is_entry, "only an entry point can have an execution mode")?;
                check_enumerant(module, one_of!(ExecutionMode), mode.0, operands)
                    .and_then(|()| self.check_mode_operands(mode, operands))
                    .map_err(|fault| fault.within(format_args!("execution mode {mode}")))
            }
        }
    }
}
