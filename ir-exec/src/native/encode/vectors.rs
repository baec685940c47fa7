//! Encodes the instructions on vectors and masks.

use iced_x86::{Code, Register};
use smallvec::SmallVec;

use super::assembler::{Memory, Operand, instruction};
use super::scalars::sized;
use super::{Encoder, memory};
use crate::native::Isa;
use crate::native::allocate::Place;
use crate::native::listing::{Action, Class, Var, Width};
use crate::native::vector_ops::{Traits, VectorOp};

/// `k0` cannot be an instruction's mask.
const SPARE_MASK: u8 = 7;

impl Encoder<'_> {
    pub(super) fn load_vector_or_mask(&mut self, class: Class, number: u8, from: Place) {
        let (op, source) = match from {
            Place::Register(from) => (VectorOp::Load, self.register(class, from).into()),
            Place::Slot(slot) => (VectorOp::Load, memory(slot).into()),
            Place::Repeated(slot) => (VectorOp::LoadWord, memory(slot).into()),
            Place::Immediate(_) => unreachable!("only a scalar is an immediate"),
        };
        let code = if class == Class::Mask {
            Code::VEX_Kmovd_kr_km32
        } else {
            op.code(self.isa)
        };
        self.asm
            .emit(code, &[self.register(class, number).into(), source]);
    }

    pub(super) fn repeat(&mut self, result: Var, word: Var) {
        let target = self.target(result);
        let (whole, row) = (
            self.register(Class::Vector, target).into(),
            (Register::XMM0 + u32::from(target)).into(),
        );
        match (self.place(word), self.isa) {
            (Place::Register(number), Isa::Avx512) => {
                self.asm.emit(
                    Code::EVEX_Vpbroadcastd_zmm_k1z_r32,
                    &[whole, sized(Width::Word, number).into()],
                );
            }
            (Place::Register(number), Isa::Avx2) => {
                self.asm.emit(
                    Code::VEX_Vmovd_xmm_rm32,
                    &[row, sized(Width::Word, number).into()],
                );
                self.asm
                    .emit(Code::VEX_Vpbroadcastd_ymm_xmmm32, &[whole, row]);
            }
            (Place::Slot(slot), _) => {
                self.load_vector_or_mask(Class::Vector, target, Place::Repeated(slot))
            }
            _ => unreachable!("a constant is repeated beforehand"),
        }
        self.deliver(result, target);
    }

    /// A register as an instruction names it, which may be by a part of it.
    fn view(&self, class: Class, number: u8, is_half: bool, is_row: bool) -> Operand {
        let first = match (class, self.isa) {
            (Class::Scalar, _) => Register::EAX,
            (Class::Vector, Isa::Avx512) if is_half => Register::YMM0,
            (Class::Vector, _) if is_half || is_row => Register::XMM0,
            _ => self.register(class, 0),
        };
        (first + u32::from(number)).into()
    }

    /// The variable as the last argument of `op`, if that can be in memory and it is.
    fn in_memory(&self, op: VectorOp, var: Var) -> Option<Memory> {
        match self.place(var) {
            _ if op.has(Traits::NO_MEMORY) => None,
            Place::Slot(slot) => Some(memory(slot)),
            Place::Repeated(slot) if op.has(Traits::REPEATS_WORD) => Some(Memory {
                is_repeated: true,
                ..memory(slot)
            }),
            _ => None,
        }
    }

    /// A fused product replaces one of its arguments. This chooses the one that is in the target.
    fn arrange_fma(&self, op: VectorOp, args: &mut [Var], target: u8) -> VectorOp {
        let is_in_register = |var| matches!(self.place(var), Place::Register(_));
        let [in_a, in_b, in_c] =
            [0, 1, 2].map(|at| self.place(args[at]) == Place::Register(target));
        if in_c
            || !in_a
                && !in_b
                && !is_in_register(args[2])
                && !args[..2].iter().all(|&it| is_in_register(it))
        {
            args.rotate_right(1);
            if !is_in_register(args[1]) {
                args.swap(1, 2);
            }
            return if op == VectorOp::Fma {
                VectorOp::FmaIntoAddend
            } else {
                VectorOp::FmaDoubleIntoAddend
            };
        } else if in_b || !in_a && !is_in_register(args[1]) {
            args.swap(0, 1);
        }
        op
    }

    pub(super) fn vector(&mut self, mut op: VectorOp, action: &Action, result: Option<Var>) {
        let mut args = SmallVec::<[Var; 4]>::from_iter(action.args.into_iter().flatten());
        let mut target = result.map_or(0, |it| self.target(it));
        let is_fma = matches!(op, VectorOp::Fma | VectorOp::FmaDouble);
        if let (VectorOp::Gather, Some(result)) = (op, result) {
            return self.gather(action, result);
        } else if is_fma {
            op = self.arrange_fma(op, &mut args, target);
        } else if op.has(Traits::COMMUTES) && !matches!(self.place(args[0]), Place::Register(_)) {
            args.swap(0, 1);
        }
        let address = action.address.map(|it| Operand::from(self.address(it)));
        let mut operands = SmallVec::<[Operand; 5]>::new();
        if is_fma || op.has(Traits::TIED) {
            let (first, own) = (self.place(args.remove(0)), Place::Register(target));
            if first != own && args.iter().any(|&it| self.place(it) == own) {
                target = 0;
            }
            self.copy(Class::Vector, Place::Register(target), first);
        }
        match result {
            Some(result) => operands.push(self.view(
                self.class(result),
                target,
                op.has(Traits::HALF_RESULT),
                false,
            )),
            None => operands.extend(address),
        }
        for (at, &var) in args.iter().enumerate() {
            let (class, is_last) = (self.class(var), at + 1 == args.len() && address.is_none());
            operands.push(match self.in_memory(op, var).filter(|_| is_last) {
                Some(memory) => memory.into(),
                None => {
                    let number = self.in_register(
                        var,
                        if class == Class::Mask {
                            [0, SPARE_MASK][at]
                        } else {
                            1 + at as u8
                        },
                    );
                    self.view(
                        class,
                        number,
                        op.has(Traits::HALF_SOURCE),
                        op.has(Traits::ROW_SOURCE),
                    )
                }
            });
        }
        operands.extend(address.filter(|_| result.is_some()));
        operands.extend(op.has(Traits::IMMEDIATE).then_some(action.immediate.into()));
        let mask = action.mask.map(|var| {
            let number = self.in_register(
                var,
                if self.isa == Isa::Avx512 {
                    SPARE_MASK
                } else {
                    0
                },
            );
            self.register(self.class(var), number)
        });
        operands.extend(mask.filter(|_| self.isa == Isa::Avx2).map(Operand::from));
        let mut instruction = instruction(op.code(self.isa), &operands);
        if let (Some(mask), Isa::Avx512) = (mask, self.isa) {
            instruction.set_op_mask(mask);
            instruction.set_zeroing_masking(result.is_some() && op != VectorOp::Blend);
        }
        self.asm.add(instruction);
        result
            .into_iter()
            .for_each(|result| self.deliver(result, target));
    }

    /// It uses up its mask, and its target can be none of its arguments.
    fn gather(&mut self, action: &Action, result: Var) {
        let memory = self
            .address(action.address.expect("a gather has an address"))
            .into();
        let (mask, target) = (
            action.mask.expect("a gather has a mask"),
            self.register(Class::Vector, 0).into(),
        );
        let spare = if self.isa == Isa::Avx512 {
            SPARE_MASK
        } else {
            1
        };
        self.copy(self.class(mask), Place::Register(spare), self.place(mask));
        self.asm
            .emit(Code::VEX_Vpxor_xmm_xmm_xmmm128, &[Register::XMM0.into(); 3]);
        let (code, mask) = (
            VectorOp::Gather.code(self.isa),
            self.register(self.class(mask), spare),
        );
        if self.isa == Isa::Avx512 {
            let mut gather = instruction(code, &[target, memory]);
            gather.set_op_mask(mask);
            self.asm.add(gather);
        } else {
            self.asm.emit(code, &[target, memory, mask.into()]);
        }
        self.deliver(result, 0);
    }
}
