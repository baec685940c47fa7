//! The loop over an expression, and how one node uses another: loads and automatic conversions.

use wgsl_lang::{Enable, Predeclared, Scalar};

use super::Checker;
use super::names::Entity;
use crate::arena::List;
use crate::constants::{Constant, Number};
use crate::diagnostic::Diagnostic;
use crate::evaluate::Outcome;
use crate::program::{ExprInfo, Meaning, Phase};
use crate::tree::{Expr, ExprKind, GlobalKind, Span, Symbol, Variable, VariableKind};
use crate::types::{Count, Traits, Type, TypeKind};

impl Checker<'_, '_> {
    /// Checks each node of an expression that no other holds.
    pub(super) fn expression(&mut self, root: Expr) {
        let tree = self.tree;
        for expr in tree.post_order(root) {
            let span = tree[expr].span;
            self.program.exprs[expr] = match tree[expr].kind {
                ExprKind::Bool(it) => self.literal(Scalar::Bool, Number::Bool(it), span),
                ExprKind::Int(it, scalar) => self.literal(scalar, Number::Int(it), span),
                ExprKind::Float(it, scalar) => self.literal(scalar, Number::Float(it), span),
                ExprKind::Name {
                    symbol, template, ..
                } => self.name(expr, symbol, template),
                ExprKind::Call { callee, arguments } => self.call(callee, &tree[arguments], span),
                ExprKind::Unary(op, operand) => self.unary(op, operand, span),
                ExprKind::Binary(op, left, right) => self.binary(op, left, right, span),
                ExprKind::ShortCircuit(op, left) => self.short_circuit(op, left),
                ExprKind::Index { base, index } => self.index(base, index),
                ExprKind::Member { base, name } => self.member(base, name),
            };
        }
    }

    /// Checks an expression that no other holds, and uses it as a value.
    pub(super) fn top_value(&mut self, root: Expr) -> Type {
        self.expression(root);
        self.value(root)
    }

    fn literal(&mut self, scalar: Scalar, number: Number, span: Span) -> ExprInfo {
        if scalar == Scalar::F16 {
            self.need(Enable::F16, "this literal", span);
        }
        let ty = Type::scalar(scalar);
        ExprInfo::value(
            ty,
            Phase::Const,
            Some(self.program.constants.add_number(ty, number)),
        )
    }

    fn name(&mut self, expr: Expr, symbol: Symbol, template: List<Expr>) -> ExprInfo {
        let span = self.tree[expr].span;
        let info = match self.entity(expr) {
            Entity::Local(variable) => {
                self.check_not_bypassed(variable, span);
                self.use_variable(variable)
            }
            Entity::Global(global) => match self.tree[global].kind {
                GlobalKind::Variable(variable) => self.use_global(variable, span),
                GlobalKind::Function(_) => ExprInfo::no_value(Type::VOID),
                _ => {
                    self.name_overrides_of(self.scope.types[global]);
                    ExprInfo::no_value(self.scope.types[global])
                }
            },
            // The call knows whether the builtin takes a template list.
            Entity::Predeclared(Predeclared::Function(_)) => return ExprInfo::no_value(Type::VOID),
            Entity::Predeclared(predeclared) => {
                let ty = self.predeclared_type(predeclared, expr, &self.tree[template]);
                return ExprInfo::no_value(ty);
            }
            Entity::Unknown => {
                self.unknown_name(symbol, span);
                return ExprInfo::ERROR;
            }
        };
        if !template.is_empty() {
            self.refuse_template(expr);
            return ExprInfo::ERROR;
        }
        info
    }

    #[inline]
    fn use_variable(&self, variable: Variable) -> ExprInfo {
        let (info, kind) = (&self.program[variable], self.tree[variable].kind);
        ExprInfo {
            meaning: Meaning::Variable(variable),
            ty: info.ty,
            phase: match kind {
                VariableKind::Const => Phase::Const,
                VariableKind::Override => Phase::Override,
                _ => Phase::Runtime,
            },
            value: info.value,
            reference: info
                .memory
                .filter(|it| it.space != wgsl_lang::AddressSpace::Handle),
            is_loaded: false,
            root: info.root,
        }
    }

    fn use_global(&mut self, variable: Variable, span: Span) -> ExprInfo {
        let node = &self.tree[variable];
        if node.kind == VariableKind::Var && self.function.is_none() {
            let message = format!(
                "`{}` is a `var`, so only a function can use it",
                self.tree.name(node.name.symbol)
            );
            let error =
                Diagnostic::error(span, message).with_related(node.name.span, "declared here");
            self.report.add(error);
            return ExprInfo::ERROR;
        }
        if node.kind != VariableKind::Const && self.note_named(variable) {
            self.restrict_by_variable(variable, span);
        }
        self.use_variable(variable)
    }

    /// Notes that the current declaration names a `var` or an override, and says if that is news.
    fn note_named(&mut self, variable: Variable) -> bool {
        let is_new = self.last_named_by[variable].replace(self.global) != Some(self.global);
        if is_new {
            self.named.push(variable);
        }
        is_new
    }

    /// To name an alias is to name the overrides that size its type.
    fn name_overrides_of(&mut self, mut ty: Type) {
        if let TypeKind::Pointer(_, store) = self.program.types.kind(ty) {
            ty = store;
        }
        match self.program.types.kind(ty) {
            TypeKind::Array(_, Count::Override(it)) | TypeKind::Buffer(Count::Override(it)) => {
                self.note_named(it);
            }
            TypeKind::Array(_, Count::Expression(it)) | TypeKind::Buffer(Count::Expression(it)) => {
                for part in self.tree.post_order(it) {
                    if let Meaning::Variable(variable) = self.program[part].meaning
                        && self.tree[variable].kind == VariableKind::Override
                    {
                        self.note_named(variable);
                    }
                }
            }
            _ => {}
        }
    }

    /// Uses an expression as a value or a reference, and gives its type.
    #[inline]
    pub(super) fn operand(&mut self, expr: Expr) -> Type {
        let info = &self.program[expr];
        if info.meaning != Meaning::NoValue && info.ty != Type::VOID {
            return info.ty;
        }
        self.refuse_as_value(expr)
    }

    #[cold]
    fn refuse_as_value(&mut self, expr: Expr) -> Type {
        let info = std::mem::replace(&mut self.program.exprs[expr], ExprInfo::ERROR);
        match self.tree[expr].kind {
            _ if info.ty == Type::ERROR => {}
            ExprKind::Call { callee, .. } => {
                let message = format!("`{}` returns no value", self.spelling(callee));
                let mut error = Diagnostic::error(self.tree[expr].span, message);
                if let Some(span) = self.declaration_span(callee) {
                    error = error.with_related(span, "declared with no return type");
                }
                self.report.add(error);
            }
            _ => self.expected("a value", expr),
        }
        Type::ERROR
    }

    /// Uses an expression as a value, which loads it if it is a reference.
    #[inline]
    pub(super) fn value(&mut self, expr: Expr) -> Type {
        let ty = self.operand(expr);
        let info = &mut self.program.exprs[expr];
        info.is_loaded = info.reference.is_some();
        ty
    }

    /// Gives a value a type that its own converts to.
    #[inline]
    pub(super) fn convert(&mut self, expr: Expr, to: Type) {
        let info = self.program[expr];
        if info.ty != to {
            let value = info.value.and_then(|value| {
                let outcome = self.evaluator().convert(value, to);
                self.outcome(outcome, self.tree[expr].span)
            });
            self.program.exprs[expr] = ExprInfo {
                ty: to,
                value,
                ..info
            };
        }
    }

    /// Gives an abstract value the type that it takes where nothing asks for another.
    #[inline]
    pub(super) fn concretize(&mut self, expr: Expr) -> Type {
        let ty = self.program.types.concrete(self.program.exprs[expr].ty);
        self.convert(expr, ty);
        ty
    }

    /// Converts a value to the type that its place takes. `why` says what asks for that type.
    #[inline]
    pub(super) fn expect(&mut self, expr: Expr, wanted: Type, why: Option<(Span, &str)>) -> bool {
        let found = self.program[expr].ty;
        if self.program.types.converts(found, wanted) {
            self.convert(expr, wanted);
            return true;
        }
        if found != Type::ERROR && wanted != Type::ERROR {
            let error = self.mismatch(expr, wanted);
            self.report.add(match why {
                Some((span, label)) => error.with_related(span, label),
                None => error,
            });
        }
        false
    }

    #[cold]
    pub(super) fn mismatch(&self, expr: Expr, wanted: Type) -> Diagnostic {
        let (found, types) = (self.program[expr].ty, &self.program.types);
        let (found_name, wanted_name) = (self.show(found), self.show(wanted));
        let error = Diagnostic::error(
            self.tree[expr].span,
            format!("expected `{wanted_name}`, found `{found_name}`"),
        );
        let points_to =
            |pointer, store| matches!(types.kind(pointer), TypeKind::Pointer(_, it) if it == store);
        let is_constructor = found
            .numeric()
            .zip(wanted.numeric())
            .is_some_and(|(from, to)| {
                from.with(to.scalar) == wanted
                    || (to.is_vector() && types.converts(found, Type::scalar(to.scalar)))
            });
        if is_constructor {
            error.with_help(format!("convert it with `{wanted_name}(…)`"))
        } else if wanted == Type::BOOL
            && found.numeric().is_some_and(|it| it.scalar == Scalar::Bool)
        {
            error.with_help("`all(…)` or `any(…)` makes one `bool` of it")
        } else if points_to(wanted, found) && self.program[expr].reference.is_some() {
            error.with_help("take its address with `&`")
        } else if points_to(found, wanted) {
            error.with_help("read through the pointer with `*`")
        } else if found_name == wanted_name && !types.has(found, Traits::CREATION_FIXED) {
            error.with_note("counts match only if both are the name of one override")
        } else {
            error
        }
    }

    /// The value, or nothing after an error.
    #[inline]
    pub(super) fn outcome(&mut self, outcome: Outcome, span: Span) -> Option<Constant> {
        outcome
            .map_err(|fault| self.value_error(Diagnostic::error(span, fault.0)))
            .ok()
    }

    /// Whether an expression is known early enough for its place, which `what` describes.
    pub(super) fn known_by(&mut self, latest: Phase, expr: Expr, what: &str) -> bool {
        if self.program[expr].phase <= latest {
            return true;
        }
        let wanted = match latest {
            Phase::Const => "a constant expression",
            _ => "an expression of constants and overrides",
        };
        let mut error = Diagnostic::error(self.tree[expr].span, format!("{what} must be {wanted}"));
        let mut parts = self.tree.post_order(expr);
        let cause = parts
            .find(|&it| self.program[it].phase > latest)
            .unwrap_or(expr);
        let label = match self.program[cause].phase {
            Phase::Override => "this is known only when a pipeline is made",
            _ => "this is known only when the shader runs",
        };
        error = match cause == expr {
            true => error.with_label(label),
            false => error.with_related(self.tree[cause].span, label),
        };
        if let Some(span) = self.declaration_span(cause) {
            error = error.with_related(span, "declared here");
        }
        self.report.add(error);
        false
    }

    /// Refuses what needs a directive that the program lacks.
    #[inline]
    pub(super) fn need(&mut self, enable: Enable, what: impl std::fmt::Display, span: Span) {
        if !self.enabled[enable as usize] {
            let error = Diagnostic::error(span, format!("{what} needs the extension `{enable}`"));
            self.report.add(error.with_help(format!(
                "put `enable {enable};` before the first declaration"
            )));
            // One directive mends every use.
            self.enabled[enable as usize] = true;
        }
    }

    /// The identifier of a name, with no template list.
    pub(super) fn spelling(&self, expr: Expr) -> &str {
        match self.tree[expr].kind {
            ExprKind::Name { symbol, .. } => self.tree.name(symbol),
            _ => "",
        }
    }

    pub(super) fn const_assert(&mut self, condition: Expr) {
        self.top_value(condition);
        if self.expect(condition, Type::BOOL, None)
            && self.known_by(Phase::Const, condition, "the condition of `const_assert`")
            && self.number(condition) == Some(Number::Bool(false))
        {
            let error = Diagnostic::error(self.tree[condition].span, "the assertion fails");
            self.report.add(error.with_label("this is `false`"));
        }
    }

    pub(super) fn number(&self, expr: Expr) -> Option<Number> {
        self.program.constants.number(self.program[expr].value?)
    }

    pub(super) fn int(&self, expr: Expr) -> Option<i64> {
        self.program.constants.int(self.program[expr].value?)
    }

    /// Uses an expression as an `i32` or a `u32`, and says whether it is one.
    pub(super) fn integer(&mut self, expr: Expr, what: &str) -> bool {
        let ty = self.value(expr);
        if matches!(self.program.types.kind(ty), TypeKind::Scalar(it) if it.is_integer()) {
            self.concretize(expr);
            return true;
        }
        if ty != Type::ERROR {
            let message = format!(
                "{what} must be an `i32` or a `u32`, not `{}`",
                self.show(ty)
            );
            self.error(self.tree[expr].span, message);
        }
        false
    }
}
