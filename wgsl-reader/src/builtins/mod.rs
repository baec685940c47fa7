//! Chooses the overload of a builtin function, and checks the arguments that are known early.

use smallvec::SmallVec;
use wgsl_lang::BuiltinFunction;

use crate::constants::{Constant, Constants};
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
    _types: &mut Types<'_>,
    _call: BuiltinCall<'_>,
) -> Result<Overload, Diagnostic> {
    todo!()
}

/// Checks those arguments that have a value, such as a texel offset or the two bounds of `clamp`.
/// The arguments have their parameters' types by now.
pub(crate) fn check_values(
    _types: &Types<'_>,
    _constants: &Constants,
    _call: BuiltinCall<'_>,
    _result: Type,
) -> Result<(), Diagnostic> {
    todo!()
}
