//! Makes the shader that times one row at one width.
//!
//! Operands and results are variables of its loop, so nothing is lifted out, dropped or fused.

use crate::rows::{Kind, Row};

/// How many times a turn of the loop does the operation.
pub(crate) const COPIES: usize = 4;

/// A number that differs in each lane and copy, and the start of a number of each type made from it.
const SEEDS: &str = "
    $seed = OpIAdd %u32 %id $start
    $product = OpIMul %u32 $seed %mixer
    $hash = OpShiftRightLogical %u32 $product %five
    $random = OpBitwiseAnd %u32 $hash %last
    $long = OpUConvert %u64 $hash
    $mixed = OpIMul %u64 $long %long_mixer
    $integer = OpShiftRightLogical %u64 $mixed $shift
    $whole = OpConvertUToF %f32 $random
    $part = OpFMul %f32 $whole %fraction
    $float = OpFAdd %f32 $part %half";

pub(crate) fn assembly(row: &Row, width: u32) -> String {
    let (ty, first) = match (row.kind, width) {
        (Kind::Integer, 64) => ("%u", "OpCopyObject $T $integer"),
        (Kind::Integer, _) => ("%u", "OpUConvert $T $integer"),
        (Kind::Float, 32) => ("%f", "OpCopyObject $T $float"),
        (Kind::Float, _) => ("%f", "OpFConvert $T $float"),
    };
    let for_copies = |text: &str| {
        let copy = |number: usize| {
            let operand = |at: usize| format!("%operand{} ", (number + at) % COPIES);
            // The names of a copy's own values start with a dollar sign and a small letter.
            (format!("{text} \n").replace('\n', " \n"))
                .replace("$a ", &operand(0))
                .replace("$b ", &operand(1))
                .replace("$c ", &operand(2))
                .replace("$START", &(number * 512).to_string())
                .replace("$SHIFT", &(number * 9).to_string())
                .replace("$T", "\0")
                .replace('$', &format!("%copy{number}_"))
                .replace('\0', "$T")
        };
        String::from_iter((0..COPIES).map(copy))
    };
    let result = row.result.unwrap_or("$T");
    let (phi, keep) = match row.result {
        Some(_) => (
            format!("$kept = OpPhi {result} %nothing %entry $r %body"),
            "OpStore %sink $kept",
        ),
        None => (String::new(), ""),
    };
    let constants = "$start = OpConstant %u32 $START\n$shift = OpConstant %u32 $SHIFT";
    let phis = format!(
        "$a = OpPhi $T $first %entry $a %body\n$n = OpPhi %u32 $random %entry $n %body\n{phi}"
    );
    include_str!("loop.spvasm")
        .replace("$CONSTANTS", &for_copies(constants))
        .replace(
            "$SETUP",
            &for_copies(&format!("{SEEDS}\n$first = {first}\n{}", row.setup)),
        )
        .replace("$PHIS", &for_copies(&phis))
        .replace("$BODY", &for_copies(&row.body))
        .replace("$KEEP", &for_copies(keep))
        .replace("$BYTES", &(width / 8).to_string())
        .replace("$R", result)
        .replace("$T", &format!("{ty}{width}"))
}
