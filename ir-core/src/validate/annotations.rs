//! Names, decorations and execution modes.

use super::Validator;
use super::error::{Checked, Fault, Site, ensure};
use super::shape::{check_enumerant, one_of};
use crate::{Annotated, Annotation, AnnotationKind, Decoration, Id, Operand, TypeKind};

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
                _ => self.check_annotation(target, annotation),
            };
            if checked.is_err() {
                self.report(Site::of(module, target), checked);
            }
        }
    }

    fn check_annotation(&mut self, target: Annotated, annotation: &Annotation) -> Checked {
        let module = self.module;
        let operands = annotation.operands(module);
        for &operand in operands.iter().filter(|it| it.literal().is_none()) {
            self.check_id(operand)?;
            self.deferred.push((Site::of(module, target), operand));
        }
        match annotation.kind() {
            AnnotationKind::Name(name) => self.check_id(name.into()),
            AnnotationKind::Decoration(decoration) => {
                check_enumerant(module, one_of!(Decoration), decoration.0, operands)
                    .map_err(|fault| fault.within(format_args!("decoration {decoration}")))
            }
            AnnotationKind::ExecutionMode(mode) => {
                let is_entry = matches!(target, Annotated::Function(it) if self.calls.is_entry(it));
                ensure(is_entry, "only an entry point can have an execution mode")?;
                check_enumerant(module, one_of!(ExecutionMode), mode.0, operands)
                    .map_err(|fault| fault.within(format_args!("execution mode {mode}")))
            }
        }
    }
}
