//! Calls of types: zero values, conversions, and composites made of their parts.

use smallvec::SmallVec;
use wgsl_lang::{Predeclared, Scalar};

use super::Checker;
use super::calls::count;
use crate::constants::Constant;
use crate::diagnostic::Diagnostic;
use crate::limits;
use crate::program::{ExprInfo, Meaning, Phase};
use crate::tree::{Expr, Span};
use crate::types::{Count, Numeric, Traits, Type, TypeKind};

impl Checker<'_, '_> {
    /// `vec3(…)`, `mat2x2(…)` or `array(…)`, whose arguments give the type.
    pub(super) fn construct_inferred(
        &mut self,
        generator: Predeclared,
        callee: Expr,
        arguments: &[Expr],
        span: Span,
    ) -> ExprInfo {
        let is_array = generator == Predeclared::Array;
        let part = |checker: &Self, expr: Expr| match checker.program[expr].ty.numeric() {
            Some(numeric) if !is_array => Type::scalar(numeric.scalar),
            _ => checker.program[expr].ty,
        };
        let Some(&first) = arguments.first() else {
            if let Predeclared::Vector(size, _) = generator {
                return self.construct(Type::vector(Scalar::AbstractInt, size), arguments, span);
            }
            self.error(
                span,
                format!(
                    "`{}` needs a template list, or arguments that give its type",
                    self.spelling(callee)
                ),
            );
            return ExprInfo::ERROR;
        };
        let (mut common, mut decider) = (part(self, first), first);
        for &argument in &arguments[1..] {
            let own = part(self, argument);
            let Some(next) = self.program.types.common(common, own) else {
                let message = format!(
                    "`{}` cannot hold both `{}` and `{}`",
                    self.spelling(callee),
                    self.show(common),
                    self.show(own)
                );
                let error =
                    Diagnostic::error(self.tree[argument].span, message).with_label(self.show(own));
                self.report
                    .add(error.with_related(self.tree[decider].span, self.show(common)));
                return ExprInfo::ERROR;
            };
            if next != common {
                (common, decider) = (next, argument);
            }
        }
        let ty = match (generator, self.program.types.kind(common)) {
            (Predeclared::Array, _) => {
                self.array_type(common, Count::Fixed(arguments.len() as u32), span)
            }
            (Predeclared::Vector(size, _), TypeKind::Scalar(scalar)) => Type::vector(scalar, size),
            (Predeclared::Matrix(columns, rows, _), TypeKind::Scalar(scalar))
                if scalar.is_float() || scalar.is_abstract() =>
            {
                let float = if scalar.is_float() {
                    scalar
                } else {
                    Scalar::AbstractFloat
                };
                Type::matrix(float, columns, rows)
            }
            _ => {
                let message = format!(
                    "`{}` cannot hold `{}`",
                    self.spelling(callee),
                    self.show(common)
                );
                self.error(self.tree[decider].span, message);
                Type::ERROR
            }
        };
        match ty {
            Type::ERROR => ExprInfo::ERROR,
            _ => self.construct(ty, arguments, span),
        }
    }

    pub(super) fn construct(&mut self, ty: Type, arguments: &[Expr], span: Span) -> ExprInfo {
        if !self.program.types.has(ty, Traits::CONSTRUCTIBLE) {
            self.not_constructible(ty, "what is constructed", span);
            return ExprInfo::ERROR;
        }
        let made = |phase, value| ExprInfo {
            meaning: Meaning::Construct,
            ..ExprInfo::value(ty, phase, value)
        };
        let program = &mut self.program;
        let Some(phase) = arguments.iter().map(|&it| program[it].phase).max() else {
            return made(
                Phase::Const,
                Some(program.constants.add_zero(&program.types, ty)),
            );
        };
        if let (&[argument], Some(to)) = (arguments, ty.numeric())
            && program[argument]
                .ty
                .numeric()
                .is_some_and(|from| from.with(to.scalar) == ty)
        {
            let value = program[argument].value.and_then(|value| {
                let outcome = self.evaluator().convert(value, ty);
                self.outcome(outcome, span)
            });
            return made(phase, value);
        }
        let fits = match ty.numeric() {
            Some(numeric) => self.components(numeric, arguments, span),
            None => self.parts(ty, arguments, span),
        };
        match fits {
            true if phase == Phase::Runtime => made(phase, None),
            true => made(phase, self.composite(ty, arguments)),
            false => ExprInfo::ERROR,
        }
    }

    /// Checks the arguments of a numeric type's constructor that is not a conversion.
    fn components(&mut self, whole: Numeric, arguments: &[Expr], span: Span) -> bool {
        let Numeric {
            scalar,
            columns,
            rows,
        } = whole;
        let by_columns = whole.is_matrix() && arguments.len() == columns.into();
        let is_vector = |&it: &Expr| {
            self.program[it]
                .ty
                .numeric()
                .is_some_and(Numeric::is_vector)
        };
        if whole.is_matrix() && !by_columns && arguments.iter().any(is_vector) {
            let (name, scalars) = (self.show(whole.with(scalar)), columns * rows);
            self.error(
                span,
                format!("`{name}` takes {columns} columns or {scalars} scalars"),
            );
            return false;
        }
        let (mut total, mut fits) = (0, true);
        for &argument in arguments {
            let wanted = match self.program[argument].ty.numeric() {
                _ if by_columns => rows,
                Some(own) if whole.is_vector() && own.is_vector() => own.rows,
                _ => 1,
            };
            total += usize::from(wanted);
            fits &= self.expect(argument, Type::vector(scalar, wanted), None);
        }
        let is_splat = whole.is_vector() && total == 1;
        let wanted = usize::from(columns * rows);
        if fits && total != wanted && !is_splat {
            let (name, wanted) = (self.show(whole.with(scalar)), count(wanted, "component"));
            self.error(span, format!("`{name}` has {wanted}, but is given {total}"));
            return false;
        }
        fits
    }

    /// Checks the arguments of an array's or a struct's constructor.
    fn parts(&mut self, ty: Type, arguments: &[Expr], span: Span) -> bool {
        let wanted = self.program.types.part_count(ty).unwrap_or(0);
        let is_struct = matches!(self.program.types.kind(ty), TypeKind::Struct(_));
        if wanted as usize != arguments.len() {
            let parts = count(
                wanted as usize,
                if is_struct { "member" } else { "element" },
            );
            self.error(
                span,
                format!(
                    "`{}` has {parts}, but is given {}",
                    self.show(ty),
                    arguments.len()
                ),
            );
            return false;
        }
        if wanted > limits::CONSTRUCTED_ELEMENTS {
            self.error(
                span,
                format!(
                    "a constructor takes at most {} elements",
                    limits::CONSTRUCTED_ELEMENTS
                ),
            );
            return false;
        }
        let mut fits = true;
        for (index, &argument) in arguments.iter().enumerate() {
            let types = &self.program.types;
            let why = types
                .members(ty)
                .get(index)
                .map(|it| (it.span, "it is for this member"));
            fits &= self.expect(argument, types.part(ty, index).unwrap_or(Type::ERROR), why);
        }
        fits
    }

    /// The constant that the arguments make, if each has a value.
    fn composite(&mut self, ty: Type, arguments: &[Expr]) -> Option<Constant> {
        let (constants, numeric) = (&mut self.program.constants, ty.numeric());
        let mut parts = SmallVec::<[Constant; 16]>::new();
        for &argument in arguments {
            let value = self.program.exprs[argument].value?;
            match constants.parts(value) {
                components @ [_, ..] if numeric.is_some_and(Numeric::is_vector) => {
                    parts.extend_from_slice(components)
                }
                _ => parts.push(value),
            }
        }
        match numeric {
            Some(vector) if parts.len() == 1 => parts.resize(vector.rows.into(), parts[0]),
            Some(Numeric {
                scalar,
                columns: columns @ 2..,
                rows,
            }) if parts.len() > columns.into() => {
                let column = Type::vector(scalar, rows);
                parts = parts
                    .chunks(rows.into())
                    .map(|it| constants.add_composite(column, it))
                    .collect();
            }
            _ => {}
        }
        Some(constants.add_composite(ty, &parts))
    }
}
