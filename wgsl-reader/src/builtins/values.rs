//! The rules about arguments that have a value before the shader runs, even if others have none.

use wgsl_lang::{BuiltinFunction as F, Scalar};

use super::matching::Fit;
use super::{Argument, BuiltinCall, views};
use crate::constants::{Constants, Number};
use crate::diagnostic::Diagnostic;
use crate::evaluate::Float;
use crate::types::{Type, Types};

/// Checks those arguments that have a value, such as a texel offset or the two bounds of `clamp`.
/// The arguments have their parameters' types by now.
pub(crate) fn check_values(
    types: &Types<'_>,
    constants: &Constants,
    call: BuiltinCall<'_>,
    result: Type,
) -> Result<(), Diagnostic> {
    match (call.function, call.arguments) {
        (F::Clamp, [_, low, high]) => check_clamp(constants, low, high),
        (F::Smoothstep, [low, high, _]) => check_edges(constants, low, high),
        (F::Ldexp, [_, exponent]) => check_exponent(types, constants, exponent, result),
        (F::ExtractBits | F::InsertBits, [.., offset, count]) => {
            check_bits(constants, call.function, offset, count)
        }
        (F::BufferView | F::BufferArrayView, _) => views::check_bytes(types, constants, call),
        // No constant function has a parameter with a range.
        (function, _) if function.is_const() => Ok(()),
        _ => check_ranges(types, constants, call),
    }
}

fn numbers(constants: &Constants, argument: &Argument) -> impl Iterator<Item = Number> {
    (argument.value.into_iter()).flat_map(|value| constants.numbers(value))
}

fn ints(constants: &Constants, argument: &Argument) -> impl Iterator<Item = i64> {
    numbers(constants, argument).filter_map(|number| match number {
        Number::Int(value) => Some(value),
        _ => None,
    })
}

/// A label that gives the value of an argument, or of one of its components.
fn label(argument: &Argument, component: usize, number: Number) -> String {
    let numeric = argument.ty.numeric();
    let value = number.show(numeric.map_or(Scalar::I32, |it| it.scalar));
    match numeric.is_some_and(|it| it.is_vector()) {
        true => format!("its `{}` is {value}", ['x', 'y', 'z', 'w'][component]),
        false => format!("this is {value}"),
    }
}

/// Refuses two arguments if any pair of their components is wrong.
fn check_pairs(
    constants: &Constants,
    [first, second]: [&Argument; 2],
    message: &str,
    is_wrong: impl Fn(Number, Number) -> bool,
) -> Result<(), Diagnostic> {
    let pairs = numbers(constants, first).zip(numbers(constants, second));
    match pairs.enumerate().find(|&(_, (a, b))| is_wrong(a, b)) {
        None => Ok(()),
        Some((component, (a, b))) => Err(Diagnostic::error(first.span, message)
            .with_label(label(first, component, a))
            .with_related(second.span, label(second, component, b))),
    }
}

fn check_clamp(constants: &Constants, low: &Argument, high: &Argument) -> Result<(), Diagnostic> {
    let message = "the low bound of `clamp` is above its high bound";
    check_pairs(constants, [low, high], message, |a, b| match (a, b) {
        (Number::Int(low), Number::Int(high)) => low > high,
        (Number::Float(low), Number::Float(high)) => low > high,
        _ => false,
    })
    .map_err(|error| error.with_help("the order of the arguments is `clamp(e, low, high)`"))
}

fn check_edges(constants: &Constants, low: &Argument, high: &Argument) -> Result<(), Diagnostic> {
    let message = "the two edges of `smoothstep` are equal";
    check_pairs(constants, [low, high], message, |a, b| a == b)
        .map_err(|error| error.with_help("for a sharp edge, use `step(edge, x)`"))?;
    let float = Float(low.ty.numeric().map_or(Scalar::F32, |it| it.scalar));
    let message = "the distance between the edges of `smoothstep` is too large for their type";
    check_pairs(
        constants,
        [low, high],
        message,
        |a, b| matches!((a, b), (Number::Float(a), Number::Float(b)) if float.round(b - a).is_none()),
    )
}

fn check_exponent(
    types: &Types<'_>,
    constants: &Constants,
    exponent: &Argument,
    result: Type,
) -> Result<(), Diagnostic> {
    // One more than the bias of the type's exponent.
    let most = match types[result].leaf {
        Some(Scalar::F16) => 16,
        Some(Scalar::F32) => 128,
        _ => 1024,
    };
    let mut components = ints(constants, exponent).enumerate();
    let Some((component, value)) = components.find(|&(_, value)| value > most) else {
        return Ok(());
    };
    let ty = types.show(result);
    let message = format!("the exponent of `ldexp` can be at most {most} for `{ty}`");
    let label = label(exponent, component, Number::Int(value));
    Err(Diagnostic::error(exponent.span, message).with_label(label))
}

fn check_bits(
    constants: &Constants,
    function: F,
    offset: &Argument,
    count: &Argument,
) -> Result<(), Diagnostic> {
    let message = match function {
        F::ExtractBits => "the offset and the count of `extractBits` add up to more than 32 bits",
        _ => "the offset and the count of `insertBits` add up to more than 32 bits",
    };
    check_pairs(
        constants,
        [offset, count],
        message,
        |a, b| matches!((a, b), (Number::Int(a), Number::Int(b)) if a + b > 32),
    )
}

/// Checks the ranges that the table gives.
fn check_ranges(
    types: &Types<'_>,
    constants: &Constants,
    call: BuiltinCall<'_>,
) -> Result<(), Diagnostic> {
    let Some(fit) = Fit::find(types, call) else {
        return Ok(());
    };
    for (parameter, argument) in fit.parameters().zip(call.arguments) {
        let Some(range) = parameter.rule.range() else {
            continue;
        };
        let mut components = ints(constants, argument).enumerate();
        if let Some((component, value)) = components.find(|(_, it)| !range.contains(it)) {
            let (name, function, (low, high)) = (parameter.name, call.function, range.into_inner());
            let message = format!("the `{name}` of `{function}` must be from {low} to {high}");
            let label = label(argument, component, Number::Int(value));
            return Err(Diagnostic::error(argument.span, message).with_label(label));
        }
    }
    Ok(())
}
