//! The types of the unary and binary operators.

use wgsl_lang::Scalar;

use super::Checker;
use crate::constants::Number;
use crate::diagnostic::Diagnostic;
use crate::program::{ExprInfo, Phase};
use crate::tree::{BinaryOp, Expr, ExprKind, Span, UnaryOp};
use crate::types::{Numeric, Type, TypeKind};

/// The types that an operator's operands convert to, and that of its result.
#[derive(Clone, Copy)]
pub(super) struct Signature {
    pub left: Type,
    pub right: Type,
    pub result: Type,
}

/// The overload for these operands. It is abstract only if `is_const`.
fn signature(op: BinaryOp, a: Numeric, b: Numeric, is_const: bool) -> Option<Signature> {
    use BinaryOp::*;
    let is_same_shape = (a.columns, a.rows) == (b.columns, b.rows);
    let has_matrix = a.is_matrix() || b.is_matrix();
    if let ShiftLeft | ShiftRight = op {
        let left = a.with(if is_const {
            a.scalar
        } else {
            a.scalar.concrete()
        });
        let is_count = b.scalar.conversion_rank(Scalar::U32).is_some();
        return (is_same_shape && a.scalar.is_integer() && is_count).then_some(Signature {
            left,
            right: b.with(Scalar::U32),
            result: left,
        });
    }
    // A value that is not constant is concrete, so what the two have in common is too.
    let scalar = a.scalar.common(b.scalar)?;
    let (left, right) = (a.with(scalar), b.with(scalar));
    let is_number = scalar != Scalar::Bool;
    let result = match op {
        Add | Subtract if has_matrix => is_same_shape.then_some(left)?,
        Multiply if has_matrix => match (a.is_scalar(), b.is_scalar(), a.is_vector()) {
            (true, ..) => right,
            (_, true, _) => left,
            (.., true) => (a.rows == b.rows).then(|| Type::vector(scalar, b.columns))?,
            _ => (a.columns == b.rows).then(|| Type::matrix(scalar, b.columns, a.rows))?,
        },
        _ if has_matrix => return None,
        Add | Subtract | Multiply | Divide | Remainder if is_number => match a.is_scalar() {
            true => right,
            false => (is_same_shape || b.is_scalar()).then_some(left)?,
        },
        _ if !is_same_shape => return None,
        And | Or if !scalar.is_float() => left,
        Xor if scalar.is_integer() => left,
        Equal | NotEqual => a.with(Scalar::Bool),
        Less | LessEqual | Greater | GreaterEqual if is_number => a.with(Scalar::Bool),
        LogicalAnd | LogicalOr if left == Type::BOOL => left,
        _ => return None,
    };
    Some(Signature {
        left,
        right,
        result,
    })
}

impl Checker<'_, '_> {
    pub(super) fn unary(&mut self, op: UnaryOp, operand: Expr, span: Span) -> ExprInfo {
        let takes: fn(Scalar) -> bool = match op {
            UnaryOp::AddressOf => return self.address_of(operand, span),
            UnaryOp::Indirection => return self.indirection(operand, span),
            UnaryOp::Negate => |it| !matches!(it, Scalar::Bool | Scalar::U32),
            UnaryOp::Not => |it| it == Scalar::Bool,
            UnaryOp::Complement => Scalar::is_integer,
        };
        let ty = self.value(operand);
        if !ty
            .numeric()
            .is_some_and(|it| !it.is_matrix() && takes(it.scalar))
        {
            if ty != Type::ERROR {
                let message = format!("cannot apply `{}` to `{}`", op.spelling(), self.show(ty));
                let error = Diagnostic::error(span, message);
                self.report.add(match (op, ty.numeric()) {
                    (UnaryOp::Not, Some(it)) if it.scalar.is_integer() => {
                        error.with_help("`~` flips the bits of an integer, and `== 0` tests it")
                    }
                    _ => error,
                });
            }
            return ExprInfo::ERROR;
        }
        let ExprInfo { phase, value, .. } = self.program[operand];
        let value = value.and_then(|value| {
            let outcome = self.evaluator().unary(op, value);
            self.outcome(outcome, span)
        });
        ExprInfo::value(ty, phase, value)
    }

    /// Whether the left operand of `&&` or `||` is known to decide the result.
    fn decides(&self, op: BinaryOp, left: Expr) -> bool {
        self.number(left) == Some(Number::Bool(op == BinaryOp::LogicalOr))
    }

    pub(super) fn short_circuit(&mut self, op: BinaryOp, left: Expr) -> ExprInfo {
        match (self.decides(op, left), self.program[left].phase) {
            (true, Phase::Const) => self.skips += 1,
            (true, _) => self.errors_before_skips.push(self.pipeline_errors.len()),
            (false, _) => {}
        }
        ExprInfo::no_value(Type::VOID)
    }

    /// An override spares the right operand its errors only if that too is known with the pipeline.
    fn end_skip(&mut self, left: Expr, right: Expr) {
        if self.program[left].phase == Phase::Const {
            self.skips -= 1;
        } else if let Some(errors) = self.errors_before_skips.pop()
            && self.program[right].phase < Phase::Runtime
        {
            self.pipeline_errors.truncate(errors);
        }
    }

    fn has_pointer_operator(&self, expr: Expr) -> bool {
        use UnaryOp::{AddressOf, Indirection};
        let mut kinds = self.tree.post_order(expr).map(|it| self.tree[it].kind);
        kinds.any(|it| matches!(it, ExprKind::Unary(AddressOf | Indirection, _)))
    }

    pub(super) fn binary(&mut self, op: BinaryOp, left: Expr, right: Expr, span: Span) -> ExprInfo {
        let is_logical = matches!(op, BinaryOp::LogicalAnd | BinaryOp::LogicalOr);
        let is_decided = is_logical && self.decides(op, left);
        if is_decided {
            self.end_skip(left, right);
        }
        self.value(left);
        self.value(right);
        let Some(Signature { result, .. }) = self.operands(op, left, right, span) else {
            return ExprInfo::ERROR;
        };
        let (a, b) = (self.program[left], self.program[right]);
        // Dawn takes `false && x` for a constant, unless `x` makes or follows a pointer.
        let is_skipped = is_decided && a.phase == Phase::Const;
        let phase = match is_skipped && !self.has_pointer_operator(right) {
            true => Phase::Const,
            false => a.phase.max(b.phase),
        };
        let value = match (a.value, b.value) {
            _ if is_skipped => a.value,
            _ if phase == Phase::Runtime => None,
            _ if is_decided => a.value,
            (Some(_), _) if is_logical => b.value,
            (Some(a), Some(b)) => {
                let outcome = self.evaluator().binary(op, a, b, result);
                self.outcome(outcome, span)
            }
            _ => None,
        };
        ExprInfo::value(result, phase, value)
    }

    /// Finds an operator's overload, and converts its operands.
    #[inline]
    pub(super) fn operands(
        &mut self,
        op: BinaryOp,
        left: Expr,
        right: Expr,
        span: Span,
    ) -> Option<Signature> {
        let (a, b) = (&self.program[left], &self.program[right]);
        let is_const = a.phase.max(b.phase) == Phase::Const;
        let found =
            a.ty.numeric()
                .zip(b.ty.numeric())
                .and_then(|(a, b)| signature(op, a, b, is_const));
        let Some(signature) = found else {
            self.no_overload(op, left, right, span);
            return None;
        };
        self.convert(left, signature.left);
        self.convert(right, signature.right);
        if let (None, Some(value)) = (self.program[left].value, self.program[right].value)
            && let Err(fault) = self.evaluator().check_right(op, signature.left, value)
        {
            self.value_error(Diagnostic::error(self.tree[right].span, fault.0));
        }
        Some(signature)
    }

    #[cold]
    fn no_overload(&mut self, op: BinaryOp, left: Expr, right: Expr, span: Span) {
        let (a, b) = (self.program[left].ty, self.program[right].ty);
        if a == Type::ERROR || b == Type::ERROR {
            return;
        }
        let (a_name, b_name) = (self.show(a), self.show(b));
        let message = format!(
            "cannot apply `{}` to `{a_name}` and `{b_name}`",
            op.spelling()
        );
        let mut error = Diagnostic::error(span, message)
            .with_related(self.tree[left].span, a_name)
            .with_related(self.tree[right].span, b_name);
        if let Some((a, b)) = a.numeric().zip(b.numeric()) {
            let works = |op, b: &Numeric| signature(op, a, *b, false).is_some();
            let is_shift = matches!(op, BinaryOp::ShiftLeft | BinaryOp::ShiftRight);
            let scalar = if is_shift {
                Scalar::U32
            } else {
                a.scalar.concrete()
            };
            let mut conversions = [Numeric { scalar, ..b }, Numeric { scalar, ..a }].into_iter();
            let fits = |it: &Numeric| {
                works(op, it) && !it.is_matrix() && (it.rows == b.rows || b.is_scalar())
            };
            let (eager, is_logical) = match op {
                BinaryOp::LogicalAnd => (BinaryOp::And, true),
                _ => (BinaryOp::Or, op == BinaryOp::LogicalOr),
            };
            if is_logical && a.scalar == Scalar::Bool && works(eager, &b) {
                error = error.with_help(format!("vectors take `{}`", eager.spelling()));
            } else if op == BinaryOp::Multiply
                && a.is_matrix()
                && b.is_vector()
                && a.columns != b.rows
            {
                let columns = a.columns;
                error = error.with_help(format!(
                    "a matrix of {columns} columns takes a vector of {columns} components"
                ));
            } else if op == BinaryOp::Xor && [a.scalar, b.scalar] == [Scalar::Bool; 2] {
                error = error.with_help("for `bool`, use `!=`");
            } else if !is_shift && !a.scalar.is_float() && b.scalar.is_float() {
                // The other way would lose the fraction.
                let scalar = b.scalar.concrete();
                if signature(op, Numeric { scalar, ..a }, b, false).is_some() {
                    let to = self.show(a.with(scalar));
                    error = error.with_help(format!("convert the left operand with `{to}(…)`"));
                }
            } else if let Some(to) = conversions.find(fits) {
                let to = self.show(to.with(scalar));
                error = error.with_help(format!("convert the right operand with `{to}(…)`"));
            }
        } else if [a, b]
            .iter()
            .any(|&it| matches!(self.program.types.kind(it), TypeKind::Atomic(_)))
        {
            error = error.with_help("an atomic is read with `atomicLoad(&…)`");
        }
        self.report.add(error);
    }
}
