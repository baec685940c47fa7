//! Turns specialization constants into constants.
//!
//! ```text
//! %n:u32 = spirv.spec_constant 8u @SpecId(0)       =>   %n:u32 = spirv.constant 64u
//! %twice:u32 = spirv.spec_constant_op add, %n, %n       %twice:u32 = spirv.constant 128u
//! ```
//!
//! Each is rewritten in place, so array types, execution modes and names keep pointing at it.

use std::collections::BTreeSet;

use ir_core::conventions::{Axis, Encoding, Family, Rounding, WorkgroupSize, WorkgroupSizes};
use ir_core::{
    AnnotationKind, Decoration, ExecutionMode, Inst, Module, Opcode, Operand, Scalar, ScalarKind,
    TypeKind, Value, ValueDef,
};

use crate::accounting::{Role, has_unknown_mode, roles};
use crate::error::choices;
use crate::fold::{FloatModes, fold_conversion, fold_under, is_constant, is_float};
use crate::{Error, ErrorKind, SpecValue, SpecValues, fold_constant};

/// Does what creating a pipeline does: sets the given specialization constants, and leaves the
/// others at their defaults for good. Expressions, array lengths and the workgroup size follow.
///
/// A conversion rounds and flushes as its decoration and the entry points ask. An expression stays
/// one where they would get different results.
///
/// # Errors
///
/// If the module has no constant with one of the ids, a value does not fit its constant, or the
/// values make the module invalid, as an array length or workgroup size of zero does.
pub fn specialize(module: &mut Module, values: &SpecValues) -> Result<(), Error> {
    run(module, values, Others::Fixed)
}

/// As [`specialize`], but a pipeline can still set the constants that `values` leaves out.
///
/// # Errors
///
/// As for [`specialize`].
pub fn specialize_only(module: &mut Module, values: &SpecValues) -> Result<(), Error> {
    run(module, values, Others::Kept)
}

/// What becomes of the constants that are given no value.
#[derive(Clone, Copy, PartialEq)]
enum Others {
    Fixed,
    Kept,
}

fn run(original: &mut Module, values: &SpecValues, others: Others) -> Result<(), Error> {
    let constants = spec_constants(original);
    let ids = constants
        .iter()
        .filter_map(|&(it, _)| spec_id(original, it));
    let ids: BTreeSet<u32> = ids.collect();
    if let Some((id, _)) = values.iter().find(|(id, _)| !ids.contains(id)) {
        let known = choices(ids.iter());
        return Err(ErrorKind::NotFound.because(format!(
            "no specialization constant has the id {id}; the module has {known}"
        )));
    }
    if constants.is_empty() {
        return Ok(());
    }
    let mut module = original.clone();
    let modes = (!has_unknown_mode(&module)).then(|| FloatModes::of(&module));
    for (value, inst) in constants {
        let id = spec_id(&module, value);
        if let Some((id, given)) = id.and_then(|id| Some((id, values.get(id)?))) {
            set_constant(&mut module, (value, inst), id, given)?;
        } else if others == Others::Fixed || id.is_none() {
            evaluate(&mut module, modes, value, inst);
        }
    }
    settle_workgroup_size(&mut module)?;
    crate::edit::unsign_negative_indices(&mut module);
    ir_core::validate(&module).map_err(|it| ErrorKind::BadArgument.for_invalid_result(&it))?;
    *original = module;
    Ok(())
}

fn spec_id(module: &Module, value: Value) -> Option<u32> {
    module.decoration_literal(value, Decoration::SpecId)
}

/// The opcode that a specialization constant has once it is fixed.
fn fixed_opcode(opcode: Opcode) -> Option<Opcode> {
    Some(match opcode {
        Opcode::SpecConstantTrue => Opcode::ConstantTrue,
        Opcode::SpecConstantFalse => Opcode::ConstantFalse,
        Opcode::SpecConstant => Opcode::Constant,
        Opcode::SpecConstantComposite => Opcode::ConstantComposite,
        Opcode::SpecConstantCompositeReplicateEXT => Opcode::ConstantCompositeReplicateEXT,
        _ => return None,
    })
}

fn spec_inst(module: &Module, value: Value) -> Option<Inst> {
    let ValueDef::Global(inst) = module.def(value) else {
        return None;
    };
    let opcode = module.op(inst).opcode()?;
    (Family::of(opcode) == Family::SpecConstant).then_some(inst)
}

/// Each comes after those that it is made of.
fn spec_constants(module: &Module) -> Vec<(Value, Inst)> {
    let (mut order, mut stack) = (Vec::new(), Vec::new());
    let mut seen = ir_core::IdMap::<Value, bool>::new();
    for root in module.all_values().filter(|&it| module.is_global(it)) {
        stack.push((root, false));
        while let Some((value, has_parts)) = stack.pop() {
            let Some(inst) = spec_inst(module, value) else {
                continue;
            };
            if has_parts {
                order.push((value, inst));
            } else if !std::mem::replace(&mut seen[value], true) {
                stack.push((value, true));
                stack.extend(module.args(inst).map(|part| (part, false)));
            }
        }
    }
    order
}

fn set_constant(
    module: &mut Module,
    (value, inst): (Value, Inst),
    id: u32,
    given: SpecValue,
) -> Result<(), Error> {
    let ty = module.type_of(value);
    let misfit = |kind: String| {
        ErrorKind::BadArgument.because(format!(
            "specialization constant {id} is {kind}, which cannot be {given}"
        ))
    };
    if let Some(encoding) = Encoding::of(module, ty) {
        let bits = given.encode_as(encoding);
        let bits = bits.ok_or_else(|| misfit(format!("a float of the type {encoding}")))?;
        module.rewrite(inst, Opcode::Constant, &[Operand::Literal(bits)]);
        forget_origin(module, value);
        return Ok(());
    }
    let TypeKind::Scalar(scalar) = module.type_kind(ty) else {
        return Err(ErrorKind::Unsupported.because(format!(
            "specialization constant {id} is not a bool, an integer, an IEEE float, a bfloat16, an E4M3 or an E5M2"
        )));
    };
    let bits = given
        .encode(scalar)
        .ok_or_else(|| misfit(describe(scalar)))?;
    let constant = module.scalar_constant(ty, bits);
    become_copy(module, value, inst, constant);
    Ok(())
}

fn describe(Scalar { kind, width }: Scalar) -> String {
    match kind {
        ScalarKind::Bool => "a bool".into(),
        ScalarKind::Sint => format!("a signed integer of {width} bits"),
        ScalarKind::Uint => format!("an unsigned integer of {width} bits"),
        ScalarKind::Float => format!("a float of {width} bits"),
    }
}

fn become_copy(module: &mut Module, value: Value, inst: Inst, constant: Value) {
    if let Some((op, operands)) = module.def_op(constant) {
        let operands = operands.to_vec();
        module.rewrite(inst, op, &operands);
        forget_origin(module, value);
    }
}

/// Removes what was said of how a constant is set or computed.
fn forget_origin(module: &mut Module, value: Value) {
    let id = AnnotationKind::Decoration(Decoration::SpecId);
    module.retain_annotations(value, |it| {
        it.kind() != id
            && !matches!(
                Role::of_annotation(it),
                Some(Role::Modifier | Role::Precise)
            )
    });
}

/// Fixes a constant at its default, or a composite or an operation if all its operands are fixed.
/// `modes` is `None` if they are not all known.
fn evaluate(module: &mut Module, modes: Option<FloatModes>, value: Value, inst: Inst) {
    if module.args(inst).any(|it| spec_inst(module, it).is_some()) {
        return;
    }
    let operands = module.operands(inst).to_vec();
    if let Some(opcode) = module.op(inst).opcode().and_then(fixed_opcode) {
        module.rewrite(inst, opcode, &operands);
        return forget_origin(module, value);
    }
    let [Operand::Literal(opcode), operands @ ..] = operands.as_slice() else {
        return;
    };
    let (opcode, ty) = (Opcode(*opcode as u16), module.type_of(value));
    let mut types = module.args(inst).filter_map(|it| module.try_type_of(it));
    let has_floats = is_float(module, ty) || types.any(|it| is_float(module, it));
    drop(types);
    let Some(modes) = modes.or((!has_floats).then(FloatModes::default)) else {
        return;
    };
    let rounding = Rounding::of_result(module, value);
    let folded = match (opcode, operands) {
        _ if !is_exact_without_decorations(module, value) => None,
        (Opcode::FConvert, &[Operand::Value(from)]) => {
            fold_conversion(module, modes, rounding, ty, from)
        }
        _ if rounding.is_some() => None,
        _ => fold_under(module, modes, opcode.into(), ty, operands)
            .or_else(|| fold_with_undefined_results(module, opcode, value, operands)),
    };
    if let Some(constant) = folded {
        become_copy(module, value, inst, constant);
    }
}

/// Whether the plain result of an operation is right for it, its rounding aside. Most modifiers
/// only make some results undefined.
fn is_exact_without_decorations(module: &Module, value: Value) -> bool {
    let saturates = [
        Decoration::SaturatedConversion,
        Decoration::SaturatedToLargestFloat8NormalConversionEXT,
    ];
    roles(module, value).all(|it| it != Role::Unknown)
        && saturates
            .iter()
            .all(|&it| module.decoration(value, it).is_none())
}

/// Folds a division or shift by component, with zero where SPIR-V leaves the result undefined.
/// Defaults often divide by zero in an expression that they also switch off.
fn fold_with_undefined_results(
    module: &mut Module,
    opcode: Opcode,
    value: Value,
    operands: &[Operand],
) -> Option<Value> {
    let may_be_undefined = matches!(
        opcode,
        Opcode::UDiv
            | Opcode::SDiv
            | Opcode::UMod
            | Opcode::SRem
            | Opcode::SMod
            | Opcode::ShiftLeftLogical
            | Opcode::ShiftRightLogical
            | Opcode::ShiftRightArithmetic
    );
    let ty = module.type_of(value);
    let is_known = |it: &Operand| it.value().is_some_and(|it| is_constant(module, it));
    let numeric = module
        .numeric(ty)
        .filter(|_| may_be_undefined && operands.iter().all(is_known))?;
    if numeric.count == 1 {
        return Some(module.zero(ty));
    }
    let element = module.part_type(ty, 0)?;
    let mut components = Vec::new();
    for index in 0..numeric.count.into() {
        let mut component_of = |vector: &Operand| {
            let part = module.part_type(module.type_of(vector.value()?), 0)?;
            let path = [*vector, Operand::Literal(index)];
            fold_constant(module, Opcode::CompositeExtract.into(), part, &path).map(Operand::Value)
        };
        let sides: Vec<_> = operands
            .iter()
            .map(&mut component_of)
            .collect::<Option<_>>()?;
        let folded = fold_constant(module, opcode.into(), element, &sides);
        components.push(folded.unwrap_or_else(|| module.zero(element)));
    }
    Some(module.composite_constant(ty, &components))
}

/// Makes `LocalSize` say the size that each entry point now has.
fn settle_workgroup_size(module: &mut Module) -> Result<(), Error> {
    let sizes = WorkgroupSizes::new(module);
    let functions = module.entry_points().iter().map(|it| it.function);
    for function in BTreeSet::from_iter(functions) {
        let has = |mode| module.execution_mode(function, mode).is_some();
        let Some(WorkgroupSize::Axes([Axis::Fixed(x), Axis::Fixed(y), Axis::Fixed(z)])) =
            sizes.of(module, function)
        else {
            continue;
        };
        let size = [x, y, z];
        if !has(ExecutionMode::LocalSizeId) && !has(ExecutionMode::LocalSize) {
            continue;
        }
        if size.contains(&0) {
            let message = format!("the workgroup size would be {size:?}, and cannot hold a zero");
            return Err(ErrorKind::BadArgument.because(message));
        }
        let by_ids = AnnotationKind::ExecutionMode(ExecutionMode::LocalSizeId);
        module.retain_annotations(function, |annotation| annotation.kind() != by_ids);
        module.set_execution_mode(function, ExecutionMode::LocalSize, &size);
    }
    Ok(())
}
