//! Chooses the overload of a builtin function, and checks the arguments that are known early.

mod explain;
mod matching;
mod values;
mod views;

use smallvec::SmallVec;
use wgsl_lang::{BuiltinFunction, Pattern};

use self::matching::Fit;
pub(crate) use self::values::check_values;
pub(crate) use self::views::view_end;
use crate::constants::Constant;
use crate::diagnostic::Diagnostic;
use crate::program::Phase;
use crate::tree::Span;
use crate::types::{Type, Types};

/// An argument, after any load. Its type is never `Type::ERROR` or `Type::VOID`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Argument {
    pub ty: Type,
    pub phase: Phase,
    pub value: Option<Constant>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct BuiltinCall<'a> {
    pub function: BuiltinFunction,
    /// The types in its template list.
    pub template: &'a [Type],
    pub arguments: &'a [Argument],
    pub span: Span,
}

#[derive(Debug)]
pub(crate) struct Overload {
    /// The type that each argument converts to. None is abstract unless all arguments are constant.
    pub parameters: SmallVec<[Type; 8]>,
    /// `Type::VOID` if it returns nothing.
    pub result: Type,
}

/// Finds the overload, and checks that each argument that must be constant is.
pub(crate) fn resolve(
    types: &mut Types<'_>,
    call: BuiltinCall<'_>,
) -> Result<Overload, Diagnostic> {
    let Some(fit) = Fit::find(types, call) else {
        return Err(explain::no_overload(types, call));
    };
    let mut parameters = SmallVec::new();
    for (parameter, argument) in fit.parameters().zip(call.arguments) {
        if argument.phase != Phase::Const && parameter.rule.needs_const() {
            return Err(explain::not_const(call, parameter, argument));
        }
        parameters.push(fit.parameter_type(parameter.pattern, argument.ty));
    }
    if fit.signature.result == Pattern::View {
        views::check_type(types, call)?;
    }
    let result = fit.result(types, call, &parameters);
    Ok(Overload { parameters, result })
}
