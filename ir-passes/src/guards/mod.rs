//! The guards that give WGSL's results where SPIR-V leaves a result open.
//!
//! This is the one place that knows their shapes. Each function takes scalars or vectors, and
//! leaves out what a constant operand makes needless.
//!
//! | WGSL | IR |
//! | --- | --- |
//! | `a / b` | `a / d`, where `d` is `select(b == 0 \|\| (a == MIN && b == -1), 1, b)` |
//! | `a % b` | `a % d` if unsigned, and `a - a / d * d` if signed |
//! | `a << b`, `a >> b` | `a << (b & 31)` |
//! | `i32(f)`, `u32(f)` | a conversion of `n_clamp(f, lowest, highest)` |
//! | `extractBits`, `insertBits` | an offset of `o = min(offset, 32)`, a count of `min(count, 32 - o)` |
//! | `clamp(e, low, high)` | `min(max(e, low), high)` |

mod build;
mod lanes;

pub use self::build::{
    clamp, divide, extract_bits, float_to_integer, insert_bits, remainder, shift_left, shift_right,
};
use ir_core::{Builder, Inst, InstKind, Module, Opcode, StorageClass, Value};

/// Says that a resource is in the interface of the entry point that `builder` is at the start of,
/// even if no code uses it. A mention is a copy of the variable's pointer that nothing uses.
pub fn mention(builder: &mut Builder, variable: Value) {
    let ty = builder.type_of(variable);
    builder.apply(Opcode::CopyObject, ty, variable);
}

/// Whether an instruction has the shape of a [`mention`]. The caller sees that nothing uses it.
#[inline]
pub fn is_mention(module: &Module, inst: Inst) -> bool {
    module.op(inst) == Opcode::CopyObject.into() && is_resource(module, module.arg(inst, 0))
}

fn is_resource(module: &Module, value: Value) -> bool {
    module.is_global(value)
        && module.def_op(value).map(|it| it.0) == Some(InstKind::Var.into())
        && matches!(
            module.storage_class(module.type_of(value)),
            Some(
                StorageClass::UniformConstant
                    | StorageClass::Uniform
                    | StorageClass::StorageBuffer
                    | StorageClass::PushConstant
            )
        )
}
