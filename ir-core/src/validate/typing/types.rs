//! The declarations of types.

use spirv_syntax::FPEncoding;
use spirv_syntax::grammar::{Grammar, InstructionClass};

use super::{Checked, Count, Fault, Kinds, Number, any_of, is_constant, is_integer_constant};
use crate::validate::error::ensure;
use crate::validate::shape::check_operands;
use crate::{
    Capability, Dim, Module, Opcode, Operand, ScalarKind, StorageClass, Type, TypeKind, Value,
    limits,
};

const MALFORMED: &str = "the type's operands are not valid for it";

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
            if count > limits::VECTOR_COMPONENTS {
                let limit = limits::VECTOR_COMPONENTS;
                let message = format_args!("a vector's components are past the limit of {limit}");
                return Err(Fault::new(message));
            }
            ensure(
                matches!(count, 2..=4)
                    || matches!(count, 8 | 16) && has(Capability::Vector16)
                    || count > 0 && has(Capability::LongVectorEXT),
                "a vector has 2, 3 or 4 components, unless a capability allows others",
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
            check_image(module, ty)
        }
        TypeKind::SampledImage { image } => match module.image_type(image) {
            Some(image) => ensure(
                image.sampled != Some(false),
                "a sampled image cannot hold a storage image",
            ),
            None => Err(Fault::new("a sampled image must hold an image")),
        },
        TypeKind::Other => {
            check_grammar(module, ty)?;
            check_extension_type(module, ty)
        }
    }
}

fn check_image(module: &Module, ty: Type) -> Checked {
    use Operand::Literal;
    let operands = module.type_operands(ty);
    let (
        Some(image),
        [
            _,
            _,
            Literal(0..=2),
            Literal(0 | 1),
            Literal(0 | 1),
            Literal(0..=2),
            ..,
        ],
    ) = (module.image_type(ty), operands)
    else {
        return Err(Fault::new(MALFORMED));
    };
    ensure(
        matches!(
            module.type_opcode(image.texel),
            any_of!(TypeVoid TypeInt TypeFloat)
        ),
        "an image's component type must be an integer, a float or void",
    )?;
    ensure(
        image.sampled == Some(false)
            || !matches!(image.dim, Dim::SubpassData | Dim::TileImageDataEXT),
        "an attachment cannot be sampled",
    )
}

/// Checks a type that has no [`TypeKind`] of its own. A core type with wrong operands has none.
fn check_extension_type(module: &Module, ty: Type) -> Checked {
    use Operand::Literal;
    let is_misplaced = |it: &Operand| {
        it.function().is_some()
            || it
                .value()
                .is_some_and(|it| module.try_type_of(it).is_none())
    };
    ensure(
        !module.type_operands(ty).iter().any(is_misplaced),
        "a type cannot name a function, a string or an import",
    )?;
    let is_scalar = |ty, kinds: Kinds| {
        Number::of(module, ty)
            .is_some_and(|it| it.count == Count::Scalar && kinds.has(it.scalar.kind))
    };
    let is_integer = |it: &Operand| it.value().is_some_and(|it| is_integer_constant(module, it));
    let is_sound = match (module.type_opcode(ty), module.type_operands(ty)) {
        (Opcode::TypeInt, [Literal(4), Literal(0 | 1)]) => true,
        (Opcode::TypeFloat, &[Literal(width), Literal(encoding)]) => {
            width_of(FPEncoding(encoding)) == Some(width)
        }
        (Opcode::TypeVectorIdEXT, &[Operand::Type(component), Operand::Value(count)]) => {
            check_length(module, count)?;
            is_scalar(component, Kinds::ANY)
        }
        (
            any_of!(TypeCooperativeMatrixKHR TypeCooperativeMatrixNV),
            [Operand::Type(component), sizes @ ..],
        ) => is_scalar(*component, Kinds::NUMBER) && sizes.iter().all(is_integer),
        (Opcode::TypeTensorARM, [Operand::Type(component), sizes @ ..]) => {
            is_scalar(*component, Kinds::ANY) && sizes.iter().all(|it| it.value().is_some())
        }
        (Opcode::TypeNodePayloadArrayAMDX, [Operand::Type(_)]) => true,
        (
            any_of!(
                TypeVoid TypeBool TypeInt TypeFloat TypeVector TypeMatrix TypeImage TypeSampler
                TypeSampledImage TypeArray TypeRuntimeArray TypeStruct TypePointer TypeFunction
                TypeVectorIdEXT TypeCooperativeMatrixKHR TypeCooperativeMatrixNV TypeTensorARM
                TypeNodePayloadArrayAMDX
            ),
            _,
        ) => false,
        _ => true,
    };
    ensure(is_sound, MALFORMED)
}

fn width_of(encoding: FPEncoding) -> Option<u32> {
    use FPEncoding as Is;
    match encoding {
        Is::BFloat16KHR => Some(16),
        Is::Float8E4M3EXT | Is::Float8E5M2EXT | Is::Float8UnsignedE8M0EXT | Is::MXInt8EXT => {
            Some(8)
        }
        Is::Float6E2M3EXT | Is::Float6E3M2EXT => Some(6),
        Is::Float4E2M1EXT => Some(4),
        _ => None,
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
