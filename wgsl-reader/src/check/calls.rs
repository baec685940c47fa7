//! Calls of declared and builtin functions.

use smallvec::SmallVec;
use wgsl_lang::{BuiltinFunction, Predeclared};

use super::Checker;
use super::names::Entity;
use crate::builtins::{self, Argument, BuiltinCall};
use crate::constants::Constant;
use crate::diagnostic::Diagnostic;
use crate::program::{ExprInfo, Meaning, Phase};
use crate::tree::{Expr, ExprKind, Function, GlobalKind, Span};
use crate::types::{Count, Type, TypeKind};

impl Checker<'_, '_> {
    pub(super) fn call(&mut self, callee: Expr, arguments: &[Expr], span: Span) -> ExprInfo {
        let mut are_sound = true;
        for &argument in arguments {
            are_sound &= self.value(argument) != Type::ERROR;
        }
        let named = self.program[callee];
        if named.ty == Type::ERROR {
            return ExprInfo::ERROR;
        }
        match self.entity(callee) {
            Entity::Global(global)
                if let GlobalKind::Function(function) = self.tree[global].kind =>
            {
                self.call_function(function, arguments, span)
            }
            _ if !are_sound => ExprInfo::ERROR,
            Entity::Predeclared(Predeclared::Function(function)) => {
                self.call_builtin(function, callee, arguments, span)
            }
            _ if named.meaning == Meaning::NoValue && named.ty != Type::VOID => {
                self.construct(named.ty, arguments, span)
            }
            Entity::Predeclared(
                generator
                @ (Predeclared::Vector(..) | Predeclared::Matrix(..) | Predeclared::Array),
            ) => self.construct_inferred(generator, callee, arguments, span),
            _ => {
                self.expected("a function or a constructor", callee);
                ExprInfo::ERROR
            }
        }
    }

    fn call_function(&mut self, callee: Function, arguments: &[Expr], span: Span) -> ExprInfo {
        let tree = self.tree;
        let (node, info) = (&tree[callee], &self.program[callee]);
        let (result, needs_uniformity) = (info.result, info.needs_uniformity);
        let name = tree.name(node.name.symbol);
        let refusal = match self.function {
            None => Some(format!(
                "`{name}` can be called only in the body of a function"
            )),
            Some(_) if info.stage.is_some() => Some(format!(
                "`{name}` is an entry point, so it cannot be called"
            )),
            Some(_) if node.parameters.len() != arguments.len() => Some(format!(
                "`{name}` takes {}, but is given {}",
                count(node.parameters.len(), "argument"),
                arguments.len()
            )),
            Some(_) => None,
        };
        if let Some(message) = refusal {
            self.report.add(
                Diagnostic::error(span, message).with_related(node.name.span, "declared here"),
            );
            return ExprInfo::ERROR;
        }
        for (&argument, parameter) in arguments.iter().zip(node.parameters) {
            let wanted = self.program[parameter].ty;
            if !self.is_wider_buffer(self.program[argument].ty, wanted) {
                let why = tree[parameter]
                    .ty
                    .map(|it| (tree[it].span, "the parameter's type"));
                self.expect(argument, wanted, why);
            }
            self.pass_buffer(argument, parameter);
        }
        if let Some(caller) = self.function {
            self.restrict_by_callee(caller, callee, span);
            let caller = &mut self.program.functions[caller];
            caller.calls.push(callee);
            caller.needs_uniformity |= needs_uniformity;
        }
        ExprInfo {
            meaning: Meaning::Call(callee),
            ..ExprInfo::value(result, Phase::Runtime, None)
        }
    }

    /// A pointer to a buffer can be passed for one to a smaller buffer, or to one with no size.
    fn is_wider_buffer(&self, found: Type, wanted: Type) -> bool {
        let buffer = |ty| match self.program.types.kind(ty) {
            TypeKind::Pointer(memory, store) => match self.program.types.kind(store) {
                TypeKind::Buffer(count) => Some((memory, count)),
                _ => None,
            },
            _ => None,
        };
        found != wanted
            && match buffer(found).zip(buffer(wanted)) {
                Some(((a, _), (b, Count::Runtime))) => a == b,
                Some(((a, Count::Fixed(size)), (b, Count::Fixed(least)))) => {
                    a == b && size >= least
                }
                _ => false,
            }
    }

    fn call_builtin(
        &mut self,
        function: BuiltinFunction,
        callee: Expr,
        exprs: &[Expr],
        span: Span,
    ) -> ExprInfo {
        let tree = self.tree;
        let mut template = SmallVec::<[Type; 2]>::new();
        if let ExprKind::Name { template: list, .. } = tree[callee].kind {
            template.extend(tree[list].iter().map(|&it| self.type_of_name(it)));
        }
        if template.contains(&Type::ERROR) {
            return ExprInfo::ERROR;
        }
        if let Some(enable) = function.needs() {
            self.need(enable, format_args!("`{function}`"), tree[callee].span);
        }
        let mut arguments: SmallVec<[Argument; 8]> =
            exprs.iter().map(|&it| self.argument(it)).collect();
        let call = |arguments| BuiltinCall {
            function,
            template: &template,
            arguments,
            span,
        };
        let overload = match builtins::resolve(&mut self.program.types, call(&arguments)) {
            Ok(overload) => overload,
            Err(error) => {
                self.report.add(error);
                return ExprInfo::ERROR;
            }
        };
        let mut phase = match function.is_const() {
            true => Phase::Const,
            false => Phase::Runtime,
        };
        let mut values = SmallVec::<[Constant; 8]>::new();
        for ((&expr, &ty), argument) in exprs.iter().zip(&overload.parameters).zip(&mut arguments) {
            self.convert(expr, ty);
            *argument = self.argument(expr);
            phase = phase.max(argument.phase);
            values.extend(argument.value);
        }
        let call = BuiltinCall {
            function,
            template: &template,
            arguments: &arguments,
            span,
        };
        let result = overload.result;
        let mut value = None;
        if !values.is_empty() {
            match builtins::check_values(&self.program.types, &self.program.constants, call, result)
            {
                Err(error) => self.value_error(error),
                Ok(()) if phase < Phase::Runtime && values.len() == exprs.len() => {
                    let outcome = self.evaluator().builtin(function, &values, result);
                    value = outcome
                        .map_err(|fault| {
                            let label = format!("while `{function}` is worked out");
                            self.value_error(Diagnostic::error(span, fault.0).with_label(label));
                        })
                        .ok();
                }
                Ok(()) => {}
            }
        }
        let mut root = None;
        if phase == Phase::Runtime {
            self.restrict_by_builtin(function, span);
            if let TypeKind::Pointer(memory, view) = self.program.types.kind(result) {
                self.check_in_space(view, memory, tree[callee].span);
                root = self.program[exprs[0]].root;
                self.view(exprs[0], call);
            }
        }
        ExprInfo {
            meaning: Meaning::Builtin(function),
            root,
            ..ExprInfo::value(result, phase, value)
        }
    }

    #[inline]
    fn argument(&self, expr: Expr) -> Argument {
        let ExprInfo {
            ty, phase, value, ..
        } = self.program[expr];
        let span = self.tree[expr].span;
        Argument {
            ty,
            phase,
            value,
            span,
        }
    }

    pub(super) fn call_statement(&mut self, call: Expr) {
        self.expression(call);
        let must_use = match self.program[call].meaning {
            Meaning::Call(function) => self.program[function].must_use,
            Meaning::Builtin(function) => function.must_use(),
            meaning => meaning == Meaning::Construct,
        };
        if let (true, ExprKind::Call { callee, .. }) = (must_use, self.tree[call].kind) {
            let message = format!("the result of `{}` must be used", self.spelling(callee));
            let error = Diagnostic::error(self.tree[call].span, message);
            self.report
                .add(error.with_help("to ignore it, write `_ = ` before the call"));
        }
    }
}

/// A number and its noun, as in "1 argument" and "2 arguments".
pub(super) fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
