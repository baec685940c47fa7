//! Statements that store.

use wgsl_lang::{Access, AddressSpace, Scalar};

use super::Checker;
use super::spaces::is_view_or_handle;
use crate::diagnostic::Diagnostic;
use crate::program::Meaning;
use crate::tree::{BinaryOp, Expr, ExprKind, Span, VariableKind};
use crate::types::{Traits, Type};

impl Checker<'_, '_> {
    pub(super) fn assign(&mut self, target: Expr, op: Option<BinaryOp>, value: Expr, span: Span) {
        let store = self.target(target);
        self.top_value(value);
        if store == Type::ERROR {
            return;
        }
        let target_span = self.tree[target].span;
        let Some(op) = op else {
            self.expect(
                value,
                store,
                Some((target_span, "expected because of this")),
            );
            return;
        };
        if let Some(found) = self
            .operands(op, target, value, span)
            .map(|it| it.result)
            .filter(|&it| it != store)
        {
            let message = format!(
                "`{}=` gives `{}`, which cannot be stored as `{}`",
                op.spelling(),
                self.show(found),
                self.show(store)
            );
            self.error(span, message);
        }
    }

    /// `++` and `--`.
    pub(super) fn step(&mut self, target: Expr, op: BinaryOp) {
        let (ty, span, op) = (self.target(target), self.tree[target].span, op.spelling());
        let is_in_swizzle = self
            .vector_of(target)
            .is_some_and(|it| matches!(self.program[it].meaning, Meaning::Swizzle(_)));
        let message = match ty {
            Type::ERROR => return,
            Type::I32 | Type::U32 if is_in_swizzle => {
                format!("`{op}{op}` cannot change a part of a swizzle")
            }
            Type::I32 | Type::U32 => return,
            _ => format!(
                "`{op}{op}` takes an `i32` or a `u32`, not `{}`",
                self.show(ty)
            ),
        };
        let error = Diagnostic::error(span, message);
        self.report.add(match ty.numeric() {
            Some(it) if it.scalar != Scalar::Bool && !it.is_matrix() => {
                error.with_help(format!("use `{op}= 1`"))
            }
            _ => error,
        });
    }

    pub(super) fn phony(&mut self, value: Expr) {
        let ty = self.top_value(value);
        if self.program.types.has(ty, Traits::CONSTRUCTIBLE) {
            self.check_constructible(ty, "a value", self.tree[value].span);
        } else if !is_view_or_handle(self.program.types.kind(ty)) {
            let error = Diagnostic::error(
                self.tree[value].span,
                format!("`{}` cannot be read whole", self.show(ty)),
            );
            self.report
                .add(error.with_help("to mention it, take its address: `_ = &…;`"));
        }
    }

    /// Checks what is stored to, and gives the type that it holds.
    fn target(&mut self, target: Expr) -> Type {
        self.expression(target);
        let (ty, span) = (self.operand(target), self.tree[target].span);
        let error = match self.program[target].reference {
            _ if ty == Type::ERROR => return ty,
            None if matches!(
                self.program.types.kind(ty),
                crate::types::TypeKind::Pointer(..)
            ) =>
            {
                Diagnostic::error(span, "cannot assign to a pointer")
                    .with_help("to store through it, write `*` before it")
            }
            None => self.blame_declaration(
                Diagnostic::error(span, "cannot assign to a value that is not in a `var`"),
                target,
            ),
            Some(memory) if memory.access == Access::Read => {
                let error = Diagnostic::error(
                    span,
                    format!(
                        "cannot assign to `{}` memory that is read-only",
                        memory.space
                    ),
                );
                let error = match self.program[target].root {
                    Some(root) => error.with_related(self.tree[root].name.span, "declared here"),
                    None => error,
                };
                match memory.space {
                    AddressSpace::Storage => {
                        error.with_help("declare it with `<storage, read_write>`")
                    }
                    _ => error,
                }
            }
            Some(_) if self.repeats_a_component(target) => {
                Diagnostic::error(span, "this swizzle stores to a component twice")
            }
            Some(_) if self.program.types.has(ty, Traits::CONSTRUCTIBLE) => return ty,
            Some(_) => {
                self.not_constructible(ty, "what is assigned", span);
                return Type::ERROR;
            }
        };
        self.report.add(error);
        Type::ERROR
    }

    /// Whether a chain of swizzles, taken as one, names a component more than once.
    fn repeats_a_component(&self, mut expr: Expr) -> bool {
        let Meaning::Swizzle(mut whole) = self.program[expr].meaning else {
            return false;
        };
        while let Some(base) = self.vector_of(expr)
            && let Meaning::Swizzle(inner) = self.program[base].meaning
        {
            whole.components = whole.components.map(|it| inner.components[usize::from(it)]);
            expr = base;
        }
        let named = whole.components().iter().fold(0u8, |set, it| set | 1 << it);
        named.count_ones() < whole.len.into()
    }

    /// Points at the `let`, constant or parameter that an expression is a part of.
    pub(super) fn blame_declaration(&self, error: Diagnostic, mut expr: Expr) -> Diagnostic {
        while let ExprKind::Index { base, .. } | ExprKind::Member { base, .. } =
            self.tree[expr].kind
        {
            expr = base;
        }
        let Meaning::Variable(variable) = self.program[expr].meaning else {
            return error;
        };
        let node = &self.tree[variable];
        let (label, help) = match node.kind {
            _ if self.program[expr].root.is_some() => return error,
            VariableKind::Let => ("this is a `let`", "declare it with `var`"),
            VariableKind::Parameter => ("this is a parameter", "copy it to a `var`"),
            VariableKind::Const => ("this is a `const`", "copy it to a `var`"),
            VariableKind::Override => ("this is an override", "copy it to a `var`"),
            VariableKind::Var => return error,
        };
        error.with_related(node.name.span, label).with_help(help)
    }
}
