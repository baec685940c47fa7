//! Names and decorations. The parser applies them in the order of the text, so that order is kept.

use std::fmt::{self, Display};

use spirv_syntax::grammar::EnumKind;

use super::Printer;
use super::plan::Spelling;
use crate::text::vocabulary::parameters_cursor;
use crate::{Annotated, Annotation, AnnotationKind, Operand, Type};

fn is_name(annotation: &Annotation) -> bool {
    matches!(annotation.kind(), AnnotationKind::Name(_))
}

/// Where an annotation of a struct is printed.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Place {
    Before,
    Member(u32),
    After,
}

impl Printer<'_> {
    /// The annotations that are printed as attributes. A handle stands for a name that comes
    /// first and is the only one, and execution modes have lines of their own.
    fn explicit(&self, target: Annotated) -> impl Iterator<Item = &Annotation> {
        let all = self.module.annotations(target);
        let (spelling, is_function) = match target {
            Annotated::Value(value) => (self.plan.values[value], false),
            Annotated::Type(ty) => (self.plan.types[ty], false),
            Annotated::Function(function) => (self.plan.functions[function], true),
        };
        let mut names = all.iter().filter(|it| is_name(it));
        let is_implied = matches!(spelling, Spelling::Name(..))
            && names.next().is_some_and(|first| first.member().is_none())
            && names.all(|other| other.member().is_some());
        all.iter().filter(move |it| match it.kind() {
            AnnotationKind::Name(_) => !is_implied || it.member().is_some(),
            AnnotationKind::Decoration(_) => true,
            AnnotationKind::ExecutionMode(_) => !is_function,
        })
    }

    /// Each attribute of `target`, after a space.
    pub(super) fn attributes(&self, target: impl Into<Annotated>) -> impl Display {
        let target = target.into();
        fmt::from_fn(move |f| {
            self.explicit(target)
                .try_for_each(|it| self.write_attribute(f, it, it.member()))
        })
    }

    fn write_attribute(
        &self,
        f: &mut fmt::Formatter<'_>,
        annotation: &Annotation,
        member: Option<u32>,
    ) -> fmt::Result {
        f.write_str(" @")?;
        if let Some(member) = member {
            write!(f, "{member}.")?;
        }
        let operands = annotation.operands(self.module);
        match annotation.kind() {
            AnnotationKind::Name(name) => write!(f, "name({})", self.string(name)),
            AnnotationKind::Decoration(which) => {
                self.applied(EnumKind::Decoration, which.0, operands).fmt(f)
            }
            AnnotationKind::ExecutionMode(mode) => self
                .applied(EnumKind::ExecutionMode, mode.0, operands)
                .fmt(f),
        }
    }

    /// An enumerant with its parameters: `Block`, `Binding(2)`.
    pub(super) fn applied(&self, kind: EnumKind, value: u32, operands: &[Operand]) -> impl Display {
        fmt::from_fn(move |f| {
            kind.display(value).fmt(f)?;
            if operands.is_empty() {
                return Ok(());
            }
            write!(
                f,
                "({})",
                self.list(operands, parameters_cursor(kind, value), None)
            )
        })
    }

    /// A struct, with each member's name and decorations beside it as far as their order allows.
    pub(super) fn write_struct(&self, f: &mut fmt::Formatter<'_>, ty: Type) -> fmt::Result {
        let count = self.module.type_operands(ty).len();
        let (mut names_at, mut decorations_at) = (Place::Before, Place::Before);
        let place = |annotation: &Annotation| {
            let reached = if is_name(annotation) {
                &mut names_at
            } else {
                &mut decorations_at
            };
            *reached = match annotation.member() {
                None if *reached == Place::Before => Place::Before,
                Some(member) if is_name(annotation) && *reached == Place::Member(member) => {
                    Place::After
                }
                Some(member) if (member as usize) < count && *reached <= Place::Member(member) => {
                    Place::Member(member)
                }
                _ => Place::After,
            };
            (*reached, *annotation)
        };
        let mut placed: Vec<_> = self.explicit(ty.into()).map(place).collect();
        placed.sort_by_key(|(place, annotation)| (*place, !is_name(annotation)));
        let mut placed = placed.iter().peekable();

        f.write_str("struct")?;
        while let Some((_, annotation)) = placed.next_if(|it| it.0 == Place::Before) {
            self.write_attribute(f, annotation, None)?;
        }
        f.write_str(" {\n")?;
        for (index, member) in (0..).zip(self.module.members(ty)) {
            f.write_str("  ")?;
            let here = Place::Member(index);
            if let Some((_, name)) = placed.next_if(|it| it.0 == here && is_name(&it.1))
                && let AnnotationKind::Name(name) = name.kind()
            {
                write!(f, "{}: ", self.name(name))?;
            }
            self.ty(member).fmt(f)?;
            while let Some((_, annotation)) = placed.next_if(|it| it.0 == here) {
                self.write_attribute(f, annotation, None)?;
            }
            f.write_str(",\n")?;
        }
        f.write_str("}")?;
        placed.try_for_each(|(_, it)| self.write_attribute(f, it, it.member()))
    }
}
