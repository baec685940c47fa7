//! Projective sampling, and the offsets that WGSL's texture functions do not take.

use ir_core::conventions::{ImageAction, ImageArgs, ImageOp, image_of};
use ir_core::{
    Builder, BuiltinFn, Constant, Dim, ImageOperands, Inst, Module, Opcode, Operand, Scalar,
    TypeKind, Value,
};

use super::result_type;

pub(super) fn expands(module: &Module, inst: Inst, op: ImageOp) -> bool {
    if !matches!(op.action, ImageAction::Sample | ImageAction::Gather) {
        return false;
    }
    let args = ImageArgs::of(module, inst, op);
    let is_foreign = |offset| dimensions(module, inst) == 1 || !is_small_constant(module, offset);
    op.projects || args.offsets.is_some() || args.offset.is_some_and(is_foreign)
}

/// How many components of a coordinate come before the layer or the divisor.
fn dimensions(module: &Module, inst: Inst) -> u32 {
    match image_of(module, module.type_of(module.arg(inst, 0))).map(|image| image.dim) {
        Some(Dim::Dim1D) => 1,
        Some(Dim::Dim3D | Dim::Cube) => 3,
        _ => 2,
    }
}

fn is_small_constant(module: &Module, value: Value) -> bool {
    match module.constant(value) {
        Some(Constant::Scalar(bits)) => (-8..=7).contains(&(bits as i32)),
        Some(Constant::Composite(parts)) => parts
            .iter()
            .filter_map(|it| it.value())
            .all(|it| is_small_constant(module, it)),
        Some(Constant::Null | Constant::Undef) => true,
        None => false,
    }
}

pub(super) fn expand(
    b: &mut Builder<'_>,
    inst: Inst,
    op: ImageOp,
    warning: &mut Option<&'static str>,
) -> Value {
    let mut args = ImageArgs::of(b, inst, op);
    let coordinate = args.coordinate.expect("a sample has a coordinate");
    let count = dimensions(b, inst);
    let leading = Vec::from_iter(0..count);
    if op.projects {
        let (place, divisor) = (
            b.swizzle(coordinate, &leading),
            b.extract(coordinate, &[count]),
        );
        args.coordinate = Some(b.div(place, divisor));
        args.third = args.third.map(|depth| b.div(depth, divisor));
    } else if let Some(offsets) = args.offsets.take() {
        let texels = [0, 1, 2, 3].map(|index| {
            args.offset = Some(match b.constant(offsets) {
                Some(Constant::Composite(parts)) => {
                    parts[index].value().expect("a part is a value")
                }
                _ => b.extract(offsets, &[index as u32]),
            });
            // The last texel of a gather is the one at its offset.
            let gathered = emit(b, inst, op, &args);
            b.extract(gathered, &[3])
        });
        let ty = result_type(b, inst);
        return b.construct(ty, texels);
    } else if let Some(offset) = args.offset.take() {
        let level = args.level.filter(|&it| b.constant_bits(it) != Some(0));
        if op.action == ImageAction::Sample && (args.level.is_none() || level.is_some()) {
            *warning = Some(
                "an offset that WGSL does not take is scaled for one level of detail: \
                 `-O --pass unroll -O` makes a constant of one that a short loop counts",
            );
        }
        let shift = in_coordinates(b, inst, offset, level);
        let size = b
            .numeric(b.type_of(coordinate))
            .map_or(1, |it| u32::from(it.count));
        args.coordinate = Some(if size == count {
            b.add(coordinate, shift)
        } else {
            let place = b.swizzle(coordinate, &leading);
            let (place, layer) = (b.add(place, shift), b.extract(coordinate, &[count]));
            b.vector((place, layer))
        });
    }
    emit(b, inst, op, &args)
}

/// An offset in texels of the level nearest to `level`, as a share of the image's size.
fn in_coordinates(b: &mut Builder<'_>, inst: Inst, offset: Value, level: Option<Value>) -> Value {
    let (sampled, count) = (b.arg(inst, 0), dimensions(b, inst));
    let TypeKind::SampledImage { image: ty } = b.type_kind(b.type_of(sampled)) else {
        unreachable!("a sample takes a sampled image");
    };
    let is_arrayed = b.image_type(ty).is_some_and(|image| image.arrayed);
    let image = b.apply(Opcode::Image, ty, sampled);
    let level = match level {
        Some(level) => {
            let nearest = b.builtin(BuiltinFn::Round, level);
            let nearest = b.convert(Scalar::I32, nearest);
            let levels = b.apply(Opcode::ImageQueryLevels, Scalar::I32, image);
            let last = b.sub(levels, 1);
            b.builtin(BuiltinFn::Clamp, (nearest, 0, last))
        }
        None => b.value(0),
    };
    let size_type = Scalar::U32.vec(count as u16 + u16::from(is_arrayed));
    let mut size = b.apply(Opcode::ImageQuerySizeLod, size_type, (image, level));
    if is_arrayed {
        size = b.swizzle(size, &Vec::from_iter(0..count));
    }
    let size = b.convert(Scalar::F32, size);
    let offset = b.apply(Opcode::ConvertSToF, Scalar::F32.vec(count as u16), offset);
    b.div(offset, size)
}

/// The sample or gather that `inst` is, with no projection and with other operands.
fn emit(b: &mut Builder<'_>, inst: Inst, op: ImageOp, args: &ImageArgs) -> Value {
    let opcode = match (op.action, op.compares, op.implicit) {
        (ImageAction::Gather, false, _) => Opcode::ImageGather,
        (ImageAction::Gather, true, _) => Opcode::ImageDrefGather,
        (_, false, true) => Opcode::ImageSampleImplicitLod,
        (_, false, false) => Opcode::ImageSampleExplicitLod,
        (_, true, true) => Opcode::ImageSampleDrefImplicitLod,
        (_, true, false) => Opcode::ImageSampleDrefExplicitLod,
    };
    let offsets = ImageOperands::ConstOffset
        | ImageOperands::Offset
        | ImageOperands::ConstOffsets
        | ImageOperands::Offsets;
    let mut mask = args.mask.0 & !offsets.0;
    mask |= match args.offset {
        Some(offset) if b.constant(offset).is_some() => ImageOperands::ConstOffset.0,
        Some(_) => ImageOperands::Offset.0,
        None => 0,
    };
    let [dx, dy] = args.gradients.map_or([None; 2], |both| both.map(Some));
    let required = [Some(b.arg(inst, 0)), args.coordinate, args.third];
    let optional = [args.bias, args.level, dx, dy, args.offset, args.min_level];
    let mut operands = Vec::from_iter(required.into_iter().flatten().map(Operand::from));
    operands.extend((mask != 0).then_some(Operand::Literal(mask)));
    operands.extend(optional.into_iter().flatten().map(Operand::from));
    let ty = result_type(b, inst);
    b.emit(opcode, ty, &operands)
}
