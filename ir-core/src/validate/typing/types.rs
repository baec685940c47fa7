//! The declarations of types.

use spirv_syntax::grammar::{Grammar, InstructionClass};

use super::constant::is_constant;
use super::{Checked, Fault, any_of};
use crate::validate::error::ensure;
use crate::validate::shape::check_operands;
use crate::{Capability, Module, Opcode, Operand, ScalarKind, StorageClass, Type, TypeKind, Value};

#[inline]
pub(in crate::validate) fn check_type(module: &Module, ty: Type) -> Checked {
    let kind = |ty| module.type_kind(ty);
    let holds_values = |ty| !matches!(kind(ty), TypeKind::Void | TypeKind::Function { .. });
    let part = "a part or parameter cannot be void or a function";
    match kind(ty) {
        TypeKind::Void | TypeKind::Scalar(_) | TypeKind::Sampler => Ok(()),
        TypeKind::Vector { element, count } => {
            let is_scalar = matches!(
                module.type_opcode(element),
                any_of!(TypeBool TypeInt TypeFloat)
            );
            ensure(is_scalar, "a vector's components must be scalars")?;
            let has = |capability| module.capabilities().contains(&capability);
            ensure(
                matches!(count, 2..=4)
                    || matches!(count, 8 | 16) && has(Capability::Vector16)
                    || matches!(count, 5..=0xFFFF) && has(Capability::LongVectorEXT),
                "a vector has 2, 3 or 4 components, unless a capability allows more",
            )
        }
        TypeKind::Matrix { column, count } => ensure(
            matches!(count, 2..=4)
                && matches!(kind(column), TypeKind::Vector { element, .. }
                    if module.type_opcode(element) == Opcode::TypeFloat),
            "a matrix has 2, 3 or 4 columns, which are vectors of floats",
        ),
        TypeKind::Array { element, length } => {
            ensure(holds_values(element), part)?;
            check_length(module, length)
        }
        TypeKind::Other if module.type_opcode(ty) == Opcode::TypeVectorIdEXT => {
            let count = module.type_operands(ty).get(1).and_then(|it| it.value());
            count.map_or(Ok(()), |count| check_length(module, count))
        }
        TypeKind::RuntimeArray { element } => ensure(holds_values(element), part),
        TypeKind::Struct => ensure(module.members(ty).all(holds_values), part),
        TypeKind::Pointer { class, .. } => ensure(
            class <= StorageClass::StorageBuffer || class.name().is_some(),
            "unknown storage class",
        ),
        TypeKind::Function { result } => {
            let mut params = module.type_operands(ty)[1..]
                .iter()
                .filter_map(|it| it.ty());
            let returns_function = matches!(kind(result), TypeKind::Function { .. });
            ensure(!returns_function && params.all(holds_values), part)
        }
        TypeKind::Image => {
            check_grammar(module, ty)?;
            let texel = module.image_type(ty).map(|it| module.type_opcode(it.texel));
            ensure(
                matches!(texel, Some(any_of!(TypeVoid TypeInt TypeFloat))),
                "an image's component type must be an integer, a float or void",
            )
        }
        TypeKind::SampledImage { image } => ensure(
            kind(image) == TypeKind::Image,
            "a sampled image must hold an image",
        ),
        TypeKind::Other => {
            check_grammar(module, ty)?;
            let is_malformed = match (module.type_opcode(ty), module.type_operands(ty)) {
                (Opcode::TypeInt, [Operand::Literal(4), Operand::Literal(0 | 1)]) => false,
                (Opcode::TypeFloat, operands) => operands.len() == 1,
                (opcode, _) => opcode <= Opcode::TypeFunction && opcode != Opcode::TypeOpaque,
            };
            ensure(!is_malformed, "the type's operands are not valid for it")
        }
    }
}

fn check_grammar(module: &Module, ty: Type) -> Checked {
    let opcode = module.type_opcode(ty);
    match Grammar::get().instruction(opcode) {
        Some(info) if info.class == InstructionClass::Type => {
            check_operands(module, info.cursor(), module.type_operands(ty))
        }
        _ => Err(Fault::new(format_args!("Op{opcode} declares no type"))),
    }
}

fn check_length(module: &Module, length: Value) -> Checked {
    let scalar = match module.try_type_of(length).map(|ty| module.type_kind(ty)) {
        Some(TypeKind::Scalar(scalar)) if scalar.is_int() && is_constant(module, length) => scalar,
        _ => return Err(Fault::new("a length must be an integer constant")),
    };
    let is_positive =
        |bits| bits != 0 && (scalar.kind == ScalarKind::Uint || scalar.sign_extend(bits) > 0);
    ensure(
        module.constant_bits(length).is_none_or(is_positive),
        "a length must be at least 1",
    )
}
