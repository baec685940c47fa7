//! An operation in constant expressions: Dawn must refuse the rows that we refuse, and must pass
//! a `const_assert` of our value for each of the others.

use ir_exec::Checks;
use wgsl_lang::BuiltinFunction::*;
use wgsl_reader::Options;

use super::edges::{self, Number, Precision, Row};
use super::job::Job;
use super::operations::{Kind, Operation};
use super::{Tally, is_valid};
use crate::dawn;
use crate::regress::{Outcome, Stop};

/// Dawn takes these functions from its platform's C library, which rounds less well than we do.
const ULPS: f64 = 2.0;

pub(super) fn agree(operation: &Operation, rows: &[Row]) -> Outcome<Tally> {
    // Dawn cuts the exponent of `ldexp` to 32 bits, and so takes a very low one for another.
    let is_cut = |row: &Row| {
        let is_low = |it: &Number| matches!(*it, Number::Int(it) if it < i32::MIN.into());
        matches!(operation.kind, Kind::Builtin(Ldexp, _)) && row[1].iter().any(is_low)
    };
    let expressions = rows
        .iter()
        .filter(|row| !is_cut(row))
        .map(|row| operation.apply(&edges::literals(operation, row)));
    let declaration = |expression: &String| format!("enable f16; const value = {expression};");
    let (valid, refused): (Vec<_>, Vec<_>) = expressions.partition(|it| is_valid(&declaration(it)));
    let verdicts = dawn::job::are_valid(&Vec::from_iter(refused.iter().map(declaration)))?;
    if let Some(at) = verdicts.iter().position(|&is_valid| is_valid) {
        return Err(Stop::failed(
            "verdict",
            format!("only we refuse it\n{}", refused[at]),
        ));
    }
    if valid.is_empty() {
        return Err(Stop::failed("constant", "no row has a value"));
    }

    let values = evaluate(operation, &valid)?;
    let claims = Vec::from_iter(
        (valid.iter().zip(values.chunks(operation.result.numbers())))
            .map(|(expression, numbers)| claim(operation, expression, numbers)),
    );
    let program = |claims: &[String]| format!("enable f16; fn f() {{\n{}\n}}", claims.join("\n"));
    if dawn::job::are_valid(&[program(&claims)])? != [true] {
        let apart = Vec::from_iter(claims.chunks(1).map(program));
        let verdicts = dawn::job::are_valid(&apart)?;
        let wrong = claims
            .iter()
            .zip(verdicts)
            .filter(|it| !it.1)
            .map(|it| it.0.as_str());
        let wrong = Vec::from_iter(wrong).join("\n");
        return Err(Stop::failed(
            "constant",
            format!("Dawn refuses our value\n{wrong}"),
        ));
    }
    Ok(Tally {
        constants: valid.len(),
        refused: refused.len(),
        ..Tally::default()
    })
}

/// The numbers of each expression, as a shader that we have compiled stores them.
fn evaluate(operation: &Operation, expressions: &[String]) -> Outcome<Vec<Number>> {
    let (result, mut code, mut words) = (operation.result, "enable f16;\n".to_owned(), Vec::new());
    for (index, expression) in expressions.iter().enumerate() {
        code += &format!("const c{index} = {expression};\n");
        let name = format!("c{index}");
        words.extend(
            result
                .parts(&name)
                .flat_map(|it| edges::encode(result.scalar, &it)),
        );
    }
    code += &format!(
        "@group(0) @binding(0) var<storage, read_write> results: array<u32, {}>;
         @compute @workgroup_size(1) fn main() {{ results = array({}); }}",
        words.len(),
        words.join(", ")
    );
    let output = wgsl_reader::read_with(&code, &Options::default()).map_err(Stop::at("read"))?;
    let job = Job::over_words(1, &[&vec![0; words.len()]]);
    let after = job
        .on_executor(&output.module, Checks::Off)
        .map_err(Stop::at("constant"))?;
    Ok(edges::decode(result.scalar, &after.words(0)))
}

/// A block that asserts the numbers of an expression.
fn claim(operation: &Operation, expression: &str, numbers: &[Number]) -> String {
    let scalar = operation.result.scalar;
    let is_transcendental = matches!(
        operation.kind,
        Kind::Builtin(
            Acos | Acosh
                | Asin
                | Asinh
                | Atan
                | Atan2
                | Atanh
                | Cos
                | Cosh
                | Exp
                | Exp2
                | Log
                | Log2
                | Pow
                | Sin
                | Sinh
                | Tan
                | Tanh,
            _
        )
    );
    let tests = (operation.result.parts("value").zip(numbers)).map(|(part, number)| {
        if !is_transcendental {
            return format!("const_assert {part} == {};", number.literal(scalar));
        }
        let (precision, value) = (Precision::of(scalar), number.float());
        let [low, high] = [-ULPS, ULPS].map(|ulps| {
            (value + ulps * precision.ulp(value)).clamp(-precision.largest, precision.largest)
        });
        format!("const_assert {part} >= {low:?} && {part} <= {high:?};")
    });
    format!(
        "{{ const value = {expression}; {} }}",
        Vec::from_iter(tests).join(" ")
    )
}
