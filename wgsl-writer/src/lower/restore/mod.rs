//! Puts back together what WGSL's reader had to take apart for SPIR-V, so that the text reads as
//! its author's did.
//!
//! The text is right without any of this. What it leaves is no longer valid IR, so only the printer
//! may follow, with [`Restored`].

mod builtins;
mod overrides;
mod ports;
mod textures;
mod twins;

use ir_core::conventions::Family;
use ir_core::hash::{FastMap, FastSet};
use ir_core::{Constant, Function, Inst, InstKind, Module, Op, Opcode, Type, Value};
use smallvec::SmallVec;
use wgsl_lang::BuiltinFunction;

pub(crate) use self::ports::MemberPort;
use super::Lowered;
use crate::Options;
use crate::error::Result;

/// What the instructions no longer say.
#[derive(Default)]
pub(crate) struct Restored {
    /// The results that are a function of their instruction's operands, whatever its opcode is.
    pub(crate) builtins: FastMap<Value, BuiltinFunction>,
    /// The samples that are `textureSampleBaseClampToEdge`.
    pub(crate) clamped_to_edge: FastSet<Inst>,
    /// The image instructions whose last operand is the layer.
    pub(crate) layered: FastSet<Inst>,
    /// For each struct that is written as another, that one.
    pub(crate) namesakes: FastMap<Type, Type>,
    /// The attributes of each struct that an entry point takes or returns.
    pub(crate) port_structs: FastMap<Type, Vec<MemberPort>>,
    /// For each input that is a member of a struct, the parameter that is that struct.
    pub(crate) parameters: FastMap<Value, Value>,
    /// The entry points that return their outputs.
    pub(crate) returning: FastSet<Function>,
}

impl Restored {
    /// The type that `ty` is written as.
    #[inline]
    pub(crate) fn written_type(&self, ty: Type) -> Type {
        self.namesakes.get(&ty).copied().unwrap_or(ty)
    }
}

pub(super) fn restore(lowered: &mut Lowered<'_>, options: &Options) -> Result<()> {
    let (module, survey) = (lowered.module.to_mut(), &lowered.survey);
    let mut restored = Restored::default();
    overrides::restore(module, &mut lowered.authored);
    twins::merge(module, survey, &lowered.layouts, &mut restored);
    ports::restore(module, &lowered.authored, options.target, &mut restored);
    for inst in survey.insts() {
        // An earlier match may have removed it.
        if module.block_of(inst).is_some() {
            builtins::restore(module, inst, &mut restored);
            textures::restore(module, survey, inst, &mut restored);
        }
    }
    lowered.restored = restored;
    lowered.edit(|_, _| ())
}

/// The operands of the instruction that makes `value`, if that is `op`.
fn made_by<const N: usize>(module: &Module, value: Value, op: impl Into<Op>) -> Option<[Value; N]> {
    let inst = module.def_inst(value)?;
    let args =
        (module.op(inst) == op.into()).then(|| SmallVec::<[_; 4]>::from_iter(module.args(inst)))?;
    args[..].try_into().ok()
}

/// The composite and the index, if `value` is one part of another.
fn part_of(module: &Module, value: Value) -> Option<(Value, u32)> {
    match module.def_op(value)? {
        (op, [whole, index]) if op == Opcode::CompositeExtract.into() => {
            whole.value().zip(index.literal())
        }
        _ => None,
    }
}

/// Whether a constant has these bits in its components. One number stands for all.
fn has_bits(module: &Module, value: Value, bits: &[u32]) -> bool {
    let is = |part: Option<Value>, bits| part.and_then(|it| module.constant_bits(it)) == Some(bits);
    let mut wanted = bits.iter().cycle().map(|&it| u64::from(it));
    match module.constant(value) {
        Some(Constant::Composite(parts)) => {
            (bits.len() == 1 || bits.len() == parts.len())
                && parts
                    .iter()
                    .zip(wanted)
                    .all(|(it, bits)| is(it.value(), bits))
        }
        Some(Constant::Null) => bits == [0],
        _ => bits.len() == 1 && wanted.next().is_some_and(|it| is(Some(value), it)),
    }
}

/// Removes what made `value`, if nothing uses it now. The printer would keep a query of a texture.
fn sweep(module: &mut Module, value: Value) {
    let mut pending = vec![value];
    while let Some(value) = pending.pop() {
        let Some(inst) = module
            .def_inst(value)
            .filter(|&it| module.block_of(it).is_some())
        else {
            continue;
        };
        let is_pure = match module.op(inst) {
            Op::Ordinary(InstKind::Builtin(_)) => true,
            Op::Ordinary(InstKind::Spirv(opcode)) => {
                Family::of(opcode).is_computation()
                    || Family::of(opcode) == Family::Composite
                    || opcode == Opcode::ImageQuerySizeLod
            }
            _ => false,
        };
        if is_pure && module.uses(value).is_empty() {
            pending.extend(module.args(inst));
            module.remove(inst);
        }
    }
}
