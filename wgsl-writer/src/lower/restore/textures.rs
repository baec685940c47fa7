//! The arguments and results of WGSL's texture functions, where SPIR-V's have another shape.

use ir_core::conventions::{ImageAction, ImageArgs, ImageOp, image_of};
use ir_core::{BuiltinFn, Dim, Inst, Module, Opcode, Operand, Scalar, Value};
use text_writer::survey::{Survey, Usage, texture_op};

use super::{Restored, has_bits, made_by, part_of, sweep};

/// WGSL clamps a bias to these itself.
const BIAS_LIMITS: [f32; 2] = [-16.0, 15.99];

pub(super) fn restore(module: &mut Module, survey: &Survey, inst: Inst, restored: &mut Restored) {
    let Some(op) = module.op(inst).opcode().and_then(texture_op) else {
        return;
    };
    let texture = module.arg(inst, 0);
    let (Some(image), Some(root)) = (
        image_of(module, module.type_of(texture)),
        survey.root(texture),
    ) else {
        return;
    };
    let (args, is_depth) = (
        ImageArgs::of(module, inst, op),
        survey.usage(root).has(Usage::DEPTH),
    );
    if op.action == ImageAction::Size {
        if args.level.is_some_and(|it| has_bits(module, it, &[0])) {
            module.set_operands(inst, &[texture.into()]);
        }
        if image.arrayed {
            split_size(module, inst);
        }
        return;
    }
    if is_depth && !op.compares && op.action != ImageAction::Gather {
        take_depth(module, inst);
        if let Some(level) = args.level.and_then(|it| as_integer(module, it)) {
            replace_last(module, inst, args.level, level);
        }
    }
    if let Some([bias, low, high]) = args
        .bias
        .and_then(|it| made_by(module, it, BuiltinFn::Clamp))
        && has_bits(module, low, &[BIAS_LIMITS[0].to_bits()])
        && has_bits(module, high, &[BIAS_LIMITS[1].to_bits()])
    {
        replace_last(module, inst, args.bias, bias);
    }
    let Some(coordinate) = args.coordinate else {
        return;
    };
    if image.arrayed && split_layer(module, inst, coordinate).is_some() {
        restored.layered.insert(inst);
    } else if (image.dim, image.arrayed, is_depth) == (Dim::Dim2D, false, false)
        && let Some(inner) = unclamped(module, op, &args, |it| survey.root(it) == Some(root))
    {
        module.set_operand(inst, 1, inner);
        sweep(module, coordinate);
        restored.clamped_to_edge.insert(inst);
    }
}

/// Replaces the last operand that is `old`. An earlier one may be the same value.
fn replace_last(module: &mut Module, inst: Inst, old: Option<Value>, new: Value) {
    if let Some(index) = module
        .operands(inst)
        .iter()
        .rposition(|it| it.value() == old)
    {
        module.set_operand(inst, index, new);
    }
}

/// The integer that a float was made of.
fn as_integer(module: &mut Module, float: Value) -> Option<Value> {
    (module.numeric(module.type_of(float))?.scalar == Scalar::F32).then_some(())?;
    if let Some(bits) = module.constant_bits(float) {
        let number = f32::from_bits(bits as u32);
        return (number as i32 as f32 == number).then(|| module.value(number as i32));
    }
    let opcodes = [Opcode::ConvertSToF, Opcode::ConvertUToF];
    let [integer] = opcodes
        .into_iter()
        .find_map(|it| made_by(module, float, it))?;
    Some(integer)
}

/// Has `inst` give what its one user takes of its result, if `is_wanted` says so of that user's.
fn narrow(module: &mut Module, inst: Inst, is_wanted: impl Fn(&Module, Value) -> bool) {
    if let Some(whole) = module.result(inst)
        && let [only] = module.uses(whole)[..]
        && let Some(part) = module.result(only.inst).filter(|&it| is_wanted(module, it))
    {
        module.set_type(whole, module.type_of(part));
        module.copy_annotations(part, whole, |_| true);
        module.replace_all_uses(part, whole);
        module.remove(only.inst);
    }
}

/// A depth texture gives one number, where SPIR-V has four.
fn take_depth(module: &mut Module, inst: Inst) {
    narrow(module, inst, |module, it| {
        matches!(part_of(module, it), Some((_, 0)))
    });
}

/// The printer takes a size of two components for that of a layer, and of one for their number.
fn split_size(module: &mut Module, inst: Inst) {
    narrow(module, inst, |module, it| match module.def_op(it) {
        Some((op, [_, _, Operand::Literal(0), Operand::Literal(1)])) => {
            op == Opcode::VectorShuffle.into()
                && module.def_inst(module.arg(module.def_inst(it).unwrap_or(inst), 0)) == Some(inst)
        }
        _ => matches!(part_of(module, it), Some((_, 2))),
    });
}

fn split_layer(module: &mut Module, inst: Inst, coordinate: Value) -> Option<()> {
    let [within, layer] = made_by(module, coordinate, Opcode::CompositeConstruct)?;
    let numeric = module
        .numeric(module.type_of(layer))
        .filter(|it| it.count == 1)?;
    let layer = match numeric.scalar.is_int() {
        true => layer,
        false => as_integer(module, layer)?,
    };
    let mut operands = module.operands(inst).to_vec();
    operands[1] = within.into();
    operands.push(layer.into());
    module.set_operands(inst, &operands);
    Some(())
}

/// The coordinate of a sample at level 0, before it is kept half a texel from the edges.
fn unclamped(
    module: &Module,
    op: ImageOp,
    args: &ImageArgs,
    is_the_texture: impl Fn(Value) -> bool,
) -> Option<Value> {
    let [inner, low, high] = made_by(module, args.coordinate?, BuiltinFn::Clamp)?;
    let [one, again] = made_by(module, high, Opcode::FSub)?;
    let [half, size] = made_by(module, low, Opcode::FDiv)?;
    let [size] = made_by(module, size, Opcode::ConvertUToF)?;
    // A query of level 0 has lost its level by now.
    let [texture] = made_by(module, size, Opcode::ImageQuerySizeLod)?;
    (op.action == ImageAction::Sample
        && args.offset.is_none()
        && has_bits(module, args.level?, &[0])
        && has_bits(module, one, &[1f32.to_bits()])
        && has_bits(module, half, &[0.5f32.to_bits()])
        && again == low
        && is_the_texture(texture))
    .then_some(inner)
}
