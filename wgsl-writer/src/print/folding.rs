//! Expressions of constants, which a WGSL compiler works out by rules of its own.
//!
//! It rejects overflow and division by zero, and computes with more bits where a literal has no
//! suffix. So such an expression is written as its value if we can work that out. Otherwise, unless
//! nothing can go wrong, its first operand passes through a call, which hides it from the compiler.

use ir_core::conventions::Rounding;
use ir_core::{
    BuiltinFn, Constant, Inst, InstKind, Numeric, Op, Opcode, ScalarKind, Value, ValueDef,
};
use smallvec::SmallVec;
use text_writer::arrange::{for_each_use, vector_pieces};
use text_writer::tree::Form;

use super::constants::{Components, components, is_finite, number};
use super::dialect::Wgsl;
use super::value::{Level, Traits};
use super::{Printer, put};

impl Printer<'_> {
    /// The traits of the operation that makes a value of the function.
    #[inline]
    pub(super) fn operation_traits(&mut self, value: Value) -> Traits {
        if !self.tree().is_of_constants(value) {
            return Traits::NONE;
        } else if !self.spellings[value].traits.has(Traits::CLASSIFIED) {
            self.spellings[value].traits = self.classify(value) | Traits::CLASSIFIED;
        }
        self.spellings[value].traits
    }

    #[cold]
    fn classify(&mut self, value: Value) -> Traits {
        let module = self.module;
        let (mut all, mut any) = (Traits::CONSTANT, Traits::NONE);
        let mut add = |p: &mut Self, operand| {
            let traits = p.traits(operand);
            (all, any) = (all & traits, any | traits);
        };
        match module.def(value) {
            ValueDef::Inst(inst) => for_each_use::<Wgsl<'_>>(module, inst, |it, _| add(self, it)),
            ValueDef::Result(construct) => {
                let logical = self.tree().logical(module, construct);
                logical
                    .iter()
                    .flat_map(|it| it.operands)
                    .for_each(|it| add(self, it));
            }
            _ => {}
        }
        let overrides = any & Traits::OVERRIDE;
        match module.def(value) {
            _ if !all.has(Traits::CONSTANT) => Traits::NONE,
            ValueDef::Inst(inst) if self.can_fail(inst, value, overrides != Traits::NONE) => {
                match self.fold(value) {
                    Some(_) => Traits::CONSTANT | Traits::FOLDED,
                    None => Traits::DEFERRED,
                }
            }
            _ => Traits::CONSTANT | overrides,
        }
    }

    /// Whether a WGSL compiler could reject this operation on constants, or give it another type
    /// than the module does. On overrides, only what no value can make fail is left to the pipeline.
    fn can_fail(&self, inst: Inst, value: Value, on_overrides: bool) -> bool {
        let scalar = self.numeric(value).map(|it| it.scalar);
        let opcode = match self.module.op(inst) {
            Op::Ordinary(InstKind::Spirv(opcode)) => opcode,
            Op::Ordinary(InstKind::Builtin(BuiltinFn::Min | BuiltinFn::Max)) => {
                return !on_overrides;
            }
            Op::Ordinary(InstKind::Builtin(_)) => return true,
            Op::Ordinary(_) | Op::Terminator(_) => return false,
        };
        match opcode {
            Opcode::CompositeConstruct
            | Opcode::CompositeExtract
            | Opcode::VectorShuffle
            | Opcode::Transpose
            | Opcode::Select
            | Opcode::FNegate => false,
            Opcode::ConvertSToF | Opcode::ConvertUToF => scalar.is_none_or(|it| it.width != 32),
            _ if scalar.is_some_and(|it| it.kind == ScalarKind::Bool) => false,
            Opcode::Bitcast => !on_overrides || scalar.is_none_or(|it| !it.is_int()),
            // A divisor is checked on its own.
            Opcode::IAdd
            | Opcode::ISub
            | Opcode::IMul
            | Opcode::Not
            | Opcode::UDiv
            | Opcode::UMod
            | Opcode::BitwiseAnd
            | Opcode::BitwiseOr
            | Opcode::BitwiseXor => !on_overrides,
            _ => true,
        }
    }

    /// The components of a scalar or vector that is written as a constant, if they are known.
    pub(super) fn known(&self, value: Value) -> Option<Components> {
        let value = self.tree().resolve(value);
        match self.tree().form(value) {
            Form::Outside => components(self.module, value),
            Form::Inline | Form::Repeated if self.tree().is_of_constants(value) => self.fold(value),
            _ => None,
        }
    }

    /// As [`Self::known`], for a scalar.
    #[inline]
    pub(super) fn known_scalar(&self, value: Value) -> Option<u64> {
        let value = self.resolve(value);
        match self.tree().form(value) {
            Form::Outside => self.module.constant_bits(value),
            _ => Some(self.known(value)?[0]),
        }
    }

    /// The result of the operation that makes a value, if its operands are known and it is finite.
    fn fold(&self, value: Value) -> Option<Components> {
        let module = self.module;
        let (inst, result) = (module.def_inst(value)?, self.numeric(value)?);
        let (op, operands) = (module.op(inst), module.operands(inst));
        let mut folded = Components::new();
        match op.opcode() {
            Some(opcode @ (Opcode::CompositeConstruct | Opcode::VectorShuffle)) => {
                for piece in vector_pieces(module, opcode, operands) {
                    let whole = self.known(piece.value)?;
                    match piece.components() {
                        [] => folded.extend(whole),
                        some => folded.extend(some.iter().map(|&it| whole[usize::from(it)])),
                    }
                }
                // One scalar fills a vector.
                folded.resize(result.count.into(), folded[0]);
            }
            Some(Opcode::CompositeExtract) => {
                let (mut whole, mut path) = (self.resolve(module.arg(inst, 0)), &operands[1..]);
                while let (Some(Constant::Composite(parts)), [index, rest @ ..]) =
                    (module.constant(whole), path)
                {
                    (whole, path) = (parts.get(index.literal()? as usize)?.value()?, rest);
                }
                match path {
                    _ if module.constant(whole) == Some(Constant::Null) => {
                        folded.resize(result.count.into(), 0)
                    }
                    [] => folded = self.known(whole)?,
                    [index] => folded.push(*self.known(whole)?.get(index.literal()? as usize)?),
                    _ => return None,
                }
            }
            _ if self.lowered.restored.builtins.contains_key(&value) => return None,
            _ if Rounding::of_result(module, value).is_some() => return None,
            _ if result.scalar.width == 16 && self.lowered.obligations.half_rounding.is_some() => {
                return None;
            }
            _ => {
                let args: Option<SmallVec<[_; 3]>> =
                    module.args(inst).map(|it| self.known(it)).collect();
                let (args, first) = (args?, self.numeric(module.args(inst).next()?)?);
                // An operation that mixes components is not one of scalars.
                if args.iter().any(|it| it.len() != usize::from(result.count)) {
                    return None;
                }
                for index in 0..usize::from(result.count) {
                    let scalars: SmallVec<[_; 3]> = args.iter().map(|it| it[index]).collect();
                    folded.push(ir_passes::fold_scalar(
                        op,
                        first.scalar,
                        result.scalar,
                        &scalars,
                    )?);
                }
            }
        }
        folded
            .iter()
            .all(|&it| is_finite(result.scalar, it))
            .then_some(folded)
    }

    /// Writes a value that is [`Traits::FOLDED`].
    #[cold]
    pub(super) fn folded(&mut self, value: Value, place: Level) {
        let folded = self.fold(value).zip(self.numeric(value));
        let (mut parts, numeric) = folded.expect("it was folded before");
        let Numeric { scalar, count } = numeric;
        if count == 1 {
            let is_negative = number(scalar, parts[0]).is_sign_negative();
            let level = if is_negative {
                Level::Unary
            } else {
                Level::Postfix
            };
            return self.bracketed(level, place, |p| p.literal(scalar, parts[0]));
        } else if parts.iter().all(|&it| it == parts[0]) {
            parts.truncate(1);
        }
        put!(self, numeric, "(");
        self.list(parts, |p, bits, _| p.literal(scalar, bits));
        put!(self, ")");
    }
}
