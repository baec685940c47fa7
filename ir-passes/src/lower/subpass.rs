//! A subpass input becomes a texture, which is read where the fragment is.
//!
//! ```text
//! subpassLoad(albedo)    =>    texelFetch(albedo, ivec2(gl_FragCoord.xy), 0)
//! ```

use ir_core::conventions::{ImageArgs, ImageOp};
use ir_core::hash::FastMap;
use ir_core::{
    Builder, BuiltIn, Constant, Declaration, Decoration, Dim, ImageOperands, Inst, Module, Opcode,
    Operand, Scalar, Type, TypeKind, Value,
};

use super::inputs::{complete_interfaces, load_builtin};
use super::replace;
use crate::edit::{decoration_of, result};

/// Turns each subpass input into a sampled 2D image at the same binding, and each read of one into
/// a fetch at the fragment's position. The host then binds the attachment as a texture.
pub fn lower_subpass_inputs(module: &mut Module) -> bool {
    let is_subpass = |ty| {
        module
            .image_type(ty)
            .is_some_and(|it| it.dim == Dim::SubpassData)
    };
    let inputs = Vec::from_iter(module.all_types().filter(|&it| is_subpass(it)));
    if inputs.is_empty() {
        return false;
    }
    let reads = Vec::from_iter(module.walk_functions().filter(|&inst| {
        module.op(inst) == Opcode::ImageRead.into()
            && is_subpass(module.type_of(module.arg(inst, 0)))
    }));
    let textures = inputs.into_iter().map(|it| (it, texture_for(module, it)));
    let textures = FastMap::from_iter(textures);
    replace_types(module, &textures);
    for variable in Vec::from_iter(module.variables()) {
        module.retain_annotations(variable, |it| {
            decoration_of(it) != Some(Decoration::InputAttachmentIndex)
        });
    }
    for read in reads {
        let texel = fetch(&mut Builder::before(module, read), read);
        replace(module, read, texel);
    }
    complete_interfaces(module);
    module.forget_uses();
    true
}

fn texture_for(module: &mut Module, input: Type) -> Type {
    const DIM: usize = 1;
    const ARRAYED: usize = 3;
    const SAMPLED: usize = 5;
    let mut operands = module.type_operands(input).to_vec();
    operands[DIM] = Operand::Literal(Dim::Dim2D.0);
    operands[ARRAYED] = Operand::Literal(0);
    operands[SAMPLED] = Operand::Literal(1);
    module.intern_type(Opcode::TypeImage, &operands)
}

/// The module may have the new type already, and SPIR-V allows no twin of an image or function type.
/// So the old ones give way, and only pointers and aggregates change in place.
fn replace_types(module: &mut Module, new: &FastMap<Type, Type>) {
    let mapped = |ty: Type| new.get(&ty).copied().unwrap_or(ty);
    let names_old = |module: &Module, ty| {
        let mut parts = module.type_operands(ty).iter().filter_map(|it| it.ty());
        parts.any(|it| new.contains_key(&it))
    };
    let is_signature =
        |module: &Module, ty| matches!(module.type_kind(ty), TypeKind::Function { .. });
    for value in module.all_values() {
        if let Some(&ty) = module.try_type_of(value).and_then(|it| new.get(&it)) {
            module.set_type(value, ty);
        }
    }
    for ty in module.all_types() {
        if names_old(module, ty) && !is_signature(module, ty) {
            let operands = module.type_operands(ty).iter();
            let operands = operands.map(|&it| it.ty().map_or(it, |it| mapped(it).into()));
            module.redefine_type(ty, module.type_opcode(ty), &Vec::from_iter(operands));
        }
    }
    for function in module.functions().to_vec() {
        if names_old(module, function.ty(module)) {
            let params = function.params(module).to_vec();
            function.set_signature(module, mapped(function.return_type(module)), &params);
        }
    }
    module.retain_declarations(|module, declaration| match declaration {
        Declaration::Type(ty) => !new.contains_key(&ty) && !names_old(module, ty),
        _ => true,
    });
}

fn fetch(b: &mut Builder<'_>, read: Inst) -> Value {
    let op = ImageOp::of(Opcode::ImageRead).expect("it is an image instruction");
    let args = ImageArgs::of(b, read, op);
    let position = load_builtin(b, BuiltIn::FragCoord, Scalar::F32.vec(4));
    let position = b.swizzle(position, &[0, 1]);
    let mut place = b.convert(Scalar::I32, position);
    // The coordinate counts from the fragment, though Vulkan allows only (0, 0).
    if let Some(offset) = args.coordinate.filter(|&it| !is_zero(b, it)) {
        let offset = b.swizzle(offset, &[0, 1]);
        let offset = b.convert(Scalar::I32, offset);
        place = b.add(place, offset);
    }
    let kept = ImageOperands::Sample | ImageOperands::SignExtend | ImageOperands::ZeroExtend;
    let mask = args.mask.0 & kept.0;
    let mut operands = vec![b.arg(read, 0).into(), place.into()];
    operands.extend((mask != 0).then_some(Operand::Literal(mask)));
    operands.extend(args.sample.map(Operand::from));
    let wanted = b.numeric(b.type_of(result(b, read)));
    let wanted = wanted.expect("a texel is a scalar or a vector");
    let texel = b.emit(Opcode::ImageFetch, wanted.scalar.vec(4), &operands);
    match wanted.count {
        4.. => texel,
        count => b.swizzle(texel, &Vec::from_iter(0..count.into())),
    }
}

fn is_zero(module: &Module, value: Value) -> bool {
    match module.constant(value) {
        Some(Constant::Composite(parts)) => {
            (parts.iter()).all(|it| it.value().is_some_and(|it| is_zero(module, it)))
        }
        Some(Constant::Null | Constant::Scalar(0)) => true,
        _ => false,
    }
}
