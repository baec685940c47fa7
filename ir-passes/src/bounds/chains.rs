//! The indexes of access chains.

use ir_core::conventions::pointee_of;
use ir_core::hash::FastMap;
use ir_core::{
    Builder, BuiltinFn, Decoration, Inst, Module, Opcode, Operand, Scalar, Type, TypeKind, Value,
};
use smallvec::SmallVec;

use super::Feature;
use super::clamp::{self, Length, is_known_within, is_zero};
use crate::edit::{inherit, result};

pub(super) const UNKNOWN_TYPE: Feature = "an index into a type of an extension";

/// The first `operands` of an access chain, whose last index names a member of a struct.
#[derive(Clone, Copy)]
struct Member {
    chain: Inst,
    operands: usize,
}

/// The member that each pointer to a runtime array points to. Only its struct knows its length.
#[derive(Default)]
pub(super) struct RuntimeArrays(FastMap<Value, Member>);

impl RuntimeArrays {
    /// Notes the result of a copy or an access chain with no indexes.
    pub(super) fn note(&mut self, module: &Module, copy: Inst) {
        if let Some(&member) = self.0.get(&module.arg(copy, 0)) {
            self.0.insert(result(module, copy), member);
        }
    }

    /// Whether an access chain has an index that may be out of bounds.
    #[inline]
    pub(super) fn has_work(&mut self, module: &Module, chain: Inst) -> Result<bool, Feature> {
        let operands = module.operands(chain).len();
        let mut ty = pointee_of(module, module.arg(chain, 0));
        let (mut has_work, mut is_member) = (false, false);
        for position in 1..operands {
            let index = module.arg(chain, position);
            let kind = module.type_kind(ty);
            has_work |= match kind {
                TypeKind::Struct => false,
                TypeKind::RuntimeArray { .. } => {
                    let is_known = match position {
                        1 => self.0.contains_key(&module.arg(chain, 0)),
                        _ => is_member,
                    };
                    if !is_known && !is_zero(module, index) {
                        return Err("a runtime array whose length cannot be asked for");
                    }
                    !is_zero(module, index)
                }
                _ => !is_known_within(module, index, length_of(module, ty).ok_or(UNKNOWN_TYPE)?),
            };
            is_member = kind == TypeKind::Struct;
            ty = part_at(module, ty, index).ok_or(UNKNOWN_TYPE)?;
        }
        if operands == 1 {
            self.note(module, chain);
        } else if is_member && matches!(module.type_kind(ty), TypeKind::RuntimeArray { .. }) {
            let member = Member { chain, operands };
            self.0.insert(result(module, chain), member);
        }
        Ok(has_work)
    }

    /// Bounds the indexes of the chain that the builder is just before. Returns whether any changed.
    pub(super) fn bound(&self, b: &mut Builder, chain: Inst) -> bool {
        let base = b.arg(chain, 0);
        let mut ty = pointee_of(b, base);
        let mut changed = false;
        for position in 1..b.operands(chain).len() {
            if b.type_kind(ty) != TypeKind::Struct {
                changed |= clamp::operand(b, chain, position, |b| match length_of(b, ty) {
                    Some(length) => length,
                    None if position == 1 => runtime_length(b, self.0[&base]),
                    None => {
                        let operands = position;
                        runtime_length(b, Member { chain, operands })
                    }
                });
            }
            ty = part_at(b, ty, b.arg(chain, position)).expect("the walk found its type");
        }
        changed
    }
}

/// The length that the type of a vector, matrix or array gives.
#[inline]
fn length_of(module: &Module, ty: Type) -> Option<Length> {
    match (module.part_count(ty), module.type_kind(ty)) {
        (Some(count), _) => Some(Length::Fixed(count)),
        (None, TypeKind::Array { length, .. }) => Some(Length::Of(length)),
        (None, _) => None,
    }
}

#[inline]
fn part_at(module: &Module, ty: Type, index: Value) -> Option<Type> {
    let member = match module.type_kind(ty) {
        TypeKind::Struct => module.constant_bits(index)?,
        _ => 0,
    };
    module.part_type(ty, member as u32)
}

/// The length of a runtime array, or 1 if it is empty. One less than 0 would bound nothing.
fn runtime_length(b: &mut Builder, Member { chain, operands }: Member) -> Length {
    let args: SmallVec<[Value; 4]> = b.args(chain).take(operands).collect();
    let (mut block, path, member) = (args[0], &args[1..operands - 1], args[operands - 1]);
    if !path.is_empty() {
        block = b.access(block, path);
        for marked in [result(b, chain)].iter().chain(path) {
            inherit(b, *marked, block, Decoration::NonUniform);
        }
    }
    let member = b.constant_bits(member).expect("a member is a constant");
    let operands = [block.into(), Operand::Literal(member as u32)];
    let length = b.emit(Opcode::ArrayLength, Scalar::U32, &operands);
    Length::Of(b.builtin(BuiltinFn::Max, (length, 1u32)))
}
