//! Builtin functions on numbers, and the way to all others.

use ir_core::{self as ir, BuiltinFn, Op, Opcode, Value};
use ir_passes::guards;
use wgsl_lang::{BuiltinFunction, Scalar};

use super::operators::Typed;
use super::{Item, Lowerer, requirements};
use crate::constants::Number;
use crate::tree::Expr;
use crate::types::{Type, TypeKind};

/// The instruction that does what a function does, with the same operands.
fn direct(function: BuiltinFunction) -> Option<Op> {
    use {BuiltinFunction as F, Opcode as O};
    let opcode = match function {
        F::All => O::All,
        F::Any => O::Any,
        F::Bitcast => O::Bitcast,
        F::CountOneBits => O::BitCount,
        F::Dot => O::Dot,
        F::Dpdx => O::DPdx,
        F::DpdxCoarse => O::DPdxCoarse,
        F::DpdxFine => O::DPdxFine,
        F::Dpdy => O::DPdy,
        F::DpdyCoarse => O::DPdyCoarse,
        F::DpdyFine => O::DPdyFine,
        F::Fwidth => O::Fwidth,
        F::FwidthCoarse => O::FwidthCoarse,
        F::FwidthFine => O::FwidthFine,
        F::QuantizeToF16 => O::QuantizeToF16,
        F::ReverseBits => O::BitReverse,
        F::Transpose => O::Transpose,
        _ => return function.to_ir().map(Op::from),
    };
    Some(opcode.into())
}

impl Lowerer<'_, '_> {
    pub(super) fn builtin(&mut self, function: BuiltinFunction, args: &[Expr], ty: Type) -> Item {
        use BuiltinFunction as F;
        requirements::of_builtin(&mut self.code, function);
        if let Some(item) = self.synchronization(function, args, ty) {
            return item;
        }
        let types = &self.program.types;
        Item::Value(match (function, types.kind(ty)) {
            (F::ArrayLength, _) => self.array_length(self.place(args[0])),
            (F::BufferLength, _) => self.buffer_length(self.place(args[0])),
            (F::BufferView | F::BufferArrayView, TypeKind::Pointer(_, viewed)) => {
                let (offset, size) = (self.value(args[1]), args.get(2).map(|&it| self.value(it)));
                return Item::Place(self.view(self.place(args[0]), viewed, offset, size));
            }
            (F::TextureGather, _) => return self.texture_builtin(function, args, ty),
            _ if self.program[args[0]].ty.numeric().is_none() => {
                return self.texture_builtin(function, args, ty);
            }
            _ => self.numeric_builtin(function, args, ty),
        })
    }

    fn numeric_builtin(&mut self, function: BuiltinFunction, exprs: &[Expr], ty: Type) -> Value {
        use BuiltinFunction as F;
        let (args, result) = (self.values(exprs), self.ty(ty));
        let typed = |index: usize| Typed::new(args[index], self.program[exprs[index]].ty);
        let (first, last) = (typed(0), typed(args.len() - 1));
        let (value, shape) = (first.value, first.shape);
        match function {
            F::Abs if shape.scalar == Scalar::U32 => value,
            F::All | F::Any if shape.is_scalar() => value,
            F::Bitcast if self.code.type_of(value) == result => value,
            F::Dot if shape.scalar.is_integer() => self.integer_dot(value, args[1], shape.rows, ty),
            F::Clamp => (self.code).build(|b| guards::clamp(b, value, args[1], args[2])),
            F::Saturate => {
                let [low, high] = [0.0, 1.0].map(|it| self.number(ty, Number::Float(it)));
                self.code
                    .apply(BuiltinFn::Clamp, result, &[value, low, high])
            }
            F::ExtractBits => {
                (self.code).build(|b| guards::extract_bits(b, value, args[1], args[2]))
            }
            F::InsertBits => {
                (self.code).build(|b| guards::insert_bits(b, value, args[1], args[2], args[3]))
            }
            F::CountLeadingZeros | F::CountTrailingZeros => self.code.build(|b| {
                let bits = b.bitcast(ir::Scalar::U32.vec(shape.rows.into()), value);
                // Both searches give -1 for zero.
                let count = if function == F::CountLeadingZeros {
                    let highest = b.builtin(BuiltinFn::FindMsb, bits);
                    b.sub(31u32, highest)
                } else {
                    let lowest = b.builtin(BuiltinFn::FindLsb, bits);
                    let all = match shape.rows {
                        1 => b.value(32u32),
                        rows => b.vector(&[32u32; 4][..rows.into()]),
                    };
                    b.builtin(BuiltinFn::Min, (lowest, all))
                };
                b.bitcast(result, count)
            }),
            F::Mix => {
                let ratio = self.widen(last, shape);
                self.code
                    .apply(BuiltinFn::Mix, result, &[value, args[1], ratio])
            }
            F::Select => {
                let condition = self.widen(last, shape);
                self.code
                    .apply(Opcode::Select, result, &[condition, args[1], value])
            }
            F::Smoothstep => self.smoothstep(exprs, &args, ty),
            F::Dot4I8Packed | F::Dot4U8Packed => {
                let [a, b] = [value, args[1]].map(|it| self.unpack_bytes(it, ty == Type::I32));
                self.integer_dot(a, b, 4, ty)
            }
            F::Unpack4xI8 | F::Unpack4xU8 => self.unpack_bytes(value, function == F::Unpack4xI8),
            F::Pack4xI8 | F::Pack4xU8 => self.pack_bytes(value),
            F::Pack4xI8Clamp | F::Pack4xU8Clamp => {
                let range = if shape.scalar == Scalar::I32 {
                    [-128, 127]
                } else {
                    [0, 255]
                };
                let bytes = shape.with(shape.scalar);
                let [low, high] = range.map(|it| self.number(bytes, Number::Int(it)));
                let bytes = self.ty(bytes);
                let clamped = self
                    .code
                    .apply(BuiltinFn::Clamp, bytes, &[value, low, high]);
                self.pack_bytes(clamped)
            }
            _ => {
                let op = direct(function).expect("every other function is one instruction");
                self.code.apply(op, result, &args)
            }
        }
    }

    /// GLSL.std.450 leaves edges that are not in order undefined, and WGSL does not.
    fn smoothstep(&mut self, exprs: &[Expr], args: &[Value], ty: Type) -> Value {
        let (program, result) = (self.program, self.ty(ty));
        let edge = |index: usize| Some(program.constants.numbers(program[exprs[index]].value?));
        let is_rising = |pair| matches!(pair, (Number::Float(a), Number::Float(b)) if a < b);
        if (edge(0).zip(edge(1))).is_some_and(|(low, high)| low.zip(high).all(is_rising)) {
            return self.code.apply(BuiltinFn::SmoothStep, result, args);
        }
        // Between the edges 0 and 1, it is the rest of WGSL's formula.
        let [zero, one] = [0.0, 1.0].map(|it| self.number(ty, Number::Float(it)));
        self.code.build(|b| {
            let (along, width) = (b.sub(args[2], args[0]), b.sub(args[1], args[0]));
            let ratio = b.div(along, width);
            b.builtin(BuiltinFn::SmoothStep, (zero, one, ratio))
        })
    }

    /// Puts the components of a vector together with one operator.
    fn fold_components(&mut self, opcode: Opcode, vector: Value, size: u8, ty: Type) -> Value {
        let (mut total, result) = (self.extract(vector, 0, ty), self.ty(ty));
        for index in 1..size {
            let next = self.extract(vector, index.into(), ty);
            total = self.code.apply(opcode, result, &[total, next]);
        }
        total
    }

    fn integer_dot(&mut self, a: Value, b: Value, size: u8, ty: Type) -> Value {
        let products = self.code.build(|builder| builder.mul(a, b));
        self.fold_components(Opcode::IAdd, products, size, ty)
    }

    /// Each byte goes to the top of its component, and comes down with or without its sign.
    fn unpack_bytes(&mut self, word: Value, is_signed: bool) -> Value {
        self.code.build(|b| {
            let word = if is_signed {
                b.bitcast(ir::Scalar::I32, word)
            } else {
                word
            };
            let shifts = b.vector([24u32, 16, 8, 0]);
            let tops = b.shl(word, shifts);
            b.shr(tops, 24u32)
        })
    }

    fn pack_bytes(&mut self, vector: Value) -> Value {
        let placed = self.code.build(|b| {
            let bits = b.bitcast(ir::Scalar::U32.vec(4), vector);
            let (bytes, shifts) = (b.and(bits, 0xffu32), b.vector([0u32, 8, 16, 24]));
            b.shl(bytes, shifts)
        });
        self.fold_components(Opcode::BitwiseOr, placed, 4, Type::U32)
    }
}
