//! Encodes the instructions on scalars.

use iced_x86::{Code, OpKind, Register};

use super::assembler::{Operand, instruction};
use super::{Encoder, memory};
use crate::native::allocate::Place;
use crate::native::listing::{Address, Mark, Relation, ScalarOp, Var, Width};

/// The numbers of `rax`, `rcx` and `rdx`.
const SPARE: [u8; 3] = [0, 1, 2];

pub(super) fn sized(width: Width, number: u8) -> Register {
    by_width(width, [Register::EAX, Register::RAX]) + u32::from(number)
}

fn by_width<T>(width: Width, [word, pointer]: [T; 2]) -> T {
    match width {
        Width::Word => word,
        Width::Pointer => pointer,
    }
}

/// The operand for a constant, if an instruction of this width can hold it.
pub(super) fn immediate(width: Width, value: u64) -> Option<Operand> {
    match width {
        Width::Word => Some(Operand::Immediate(
            OpKind::Immediate32,
            value & u64::from(u32::MAX),
        )),
        Width::Pointer => i32::try_from(value.cast_signed())
            .is_ok()
            .then_some(Operand::Immediate(OpKind::Immediate32to64, value)),
    }
}

/// The jump and the move that depend on a comparison.
fn conditional(relation: Relation) -> (Code, Code) {
    match relation {
        Relation::Equal => (Code::Je_rel32_64, Code::Cmove_r64_rm64),
        Relation::NotEqual => (Code::Jne_rel32_64, Code::Cmovne_r64_rm64),
        Relation::Below => (Code::Jb_rel32_64, Code::Cmovb_r64_rm64),
        Relation::NotBelow => (Code::Jae_rel32_64, Code::Cmovae_r64_rm64),
        Relation::Less => (Code::Jl_rel32_64, Code::Cmovl_r64_rm64),
        Relation::NotLess => (Code::Jge_rel32_64, Code::Cmovge_r64_rm64),
    }
}

impl Encoder<'_> {
    /// It leaves the flags as they are.
    pub(super) fn load_scalar(&mut self, number: u8, from: Place) {
        let to = sized(Width::Pointer, number).into();
        match from {
            Place::Register(from) => self.asm.emit(
                Code::Mov_r64_rm64,
                &[to, sized(Width::Pointer, from).into()],
            ),
            Place::Slot(slot) | Place::Repeated(slot) => self
                .asm
                .emit(Code::Mov_r64_rm64, &[to, memory(slot).into()]),
            Place::Immediate(value @ ..=0xFFFF_FFFF) => {
                self.asm.emit(
                    Code::Mov_r32_imm32,
                    &[
                        sized(Width::Word, number).into(),
                        Operand::Immediate(OpKind::Immediate32, value),
                    ],
                );
            }
            Place::Immediate(value) => self.asm.emit(
                Code::Mov_r64_imm64,
                &[to, Operand::Immediate(OpKind::Immediate64, value)],
            ),
        }
    }

    /// The variable in a register or in memory. A constant is put in `spare`.
    fn source(&mut self, width: Width, var: Var, spare: u8) -> Operand {
        match self.place(var) {
            Place::Slot(slot) => memory(slot).into(),
            _ => sized(width, self.in_register(var, spare)).into(),
        }
    }

    fn as_immediate(&self, width: Width, var: Var) -> Option<Operand> {
        match self.place(var) {
            Place::Immediate(value) => immediate(width, value),
            _ => None,
        }
    }

    pub(super) fn arithmetic(
        &mut self,
        op: ScalarOp,
        width: Width,
        result: Var,
        a: Var,
        b: Option<Var>,
    ) {
        use Code::*;
        let target = self.target(result);
        let Some(b) = b else {
            let code = match op {
                ScalarOp::CountOnes => Popcnt_r32_rm32,
                ScalarOp::LowestOne => Tzcnt_r32_rm32,
                ScalarOp::HighestOne => Bsr_r32_rm32,
                _ => VEX_Blsr_r32_rm32,
            };
            let source = self.source(width, a, SPARE[1]);
            self.asm.emit(code, &[sized(width, target).into(), source]);
            return self.deliver(result, target);
        };
        // The codes that take a register or memory, and those that take a constant.
        let (general, constant) = match op {
            ScalarOp::Add => (
                [Add_r32_rm32, Add_r64_rm64],
                [Add_rm32_imm32, Add_rm64_imm32],
            ),
            ScalarOp::Sub => (
                [Sub_r32_rm32, Sub_r64_rm64],
                [Sub_rm32_imm32, Sub_rm64_imm32],
            ),
            ScalarOp::Mul => (
                [Imul_r32_rm32, Imul_r64_rm64],
                [Imul_r32_rm32_imm32, Imul_r64_rm64_imm32],
            ),
            ScalarOp::And => (
                [And_r32_rm32, And_r64_rm64],
                [And_rm32_imm32, And_rm64_imm32],
            ),
            ScalarOp::Or => ([Or_r32_rm32, Or_r64_rm64], [Or_rm32_imm32, Or_rm64_imm32]),
            ScalarOp::Xor => (
                [Xor_r32_rm32, Xor_r64_rm64],
                [Xor_rm32_imm32, Xor_rm64_imm32],
            ),
            ScalarOp::ShiftLeft => (
                [VEX_Shlx_r32_rm32_r32, VEX_Shlx_r64_rm64_r64],
                [Shl_rm32_imm8, Shl_rm64_imm8],
            ),
            ScalarOp::ShiftRight => (
                [VEX_Shrx_r32_rm32_r32, VEX_Shrx_r64_rm64_r64],
                [Shr_rm32_imm8, Shr_rm64_imm8],
            ),
            ScalarOp::ShiftSigned => (
                [VEX_Sarx_r32_rm32_r32, VEX_Sarx_r64_rm64_r64],
                [Sar_rm32_imm8, Sar_rm64_imm8],
            ),
            _ => ([VEX_Pdep_r32_r32_rm32, VEX_Pdep_r64_r64_rm64], [INVALID; 2]),
        };
        let (general, constant) = (by_width(width, general), by_width(width, constant));
        let is_shift = matches!(
            op,
            ScalarOp::ShiftLeft | ScalarOp::ShiftRight | ScalarOp::ShiftSigned
        );
        let known = self.as_immediate(width, b).filter(|_| constant != INVALID);
        if known.is_none() && (is_shift || op == ScalarOp::Deposit) {
            let [a, b] = [(a, SPARE[0]), (b, SPARE[1])]
                .map(|(var, spare)| sized(width, self.in_register(var, spare)).into());
            self.asm.emit(general, &[sized(width, target).into(), a, b]);
            return self.deliver(result, target);
        }
        // The first argument is copied to the target, which must not spoil the second.
        let target = if self.place(b) == Place::Register(target) && self.place(a) != self.place(b) {
            SPARE[0]
        } else {
            target
        };
        self.copy(self.class(result), Place::Register(target), self.place(a));
        let to = sized(width, target).into();
        match known {
            Some(Operand::Immediate(_, count)) if is_shift => {
                self.asm.emit(constant, &[to, (count as u8).into()])
            }
            Some(factor) if op == ScalarOp::Mul => self.asm.emit(constant, &[to, to, factor]),
            Some(value) => self.asm.emit(constant, &[to, value]),
            None => {
                let source = self.source(width, b, SPARE[1]);
                self.asm.emit(general, &[to, source]);
            }
        }
        self.deliver(result, target);
    }

    fn compare(&mut self, width: Width, [a, b]: [Var; 2]) {
        let (code, operands) = match self.as_immediate(width, b) {
            Some(value) => (
                [Code::Cmp_rm32_imm32, Code::Cmp_rm64_imm32],
                [self.source(width, a, SPARE[0]), value],
            ),
            None => {
                let first = sized(width, self.in_register(a, SPARE[0])).into();
                (
                    [Code::Cmp_r32_rm32, Code::Cmp_r64_rm64],
                    [first, self.source(width, b, SPARE[1])],
                )
            }
        };
        self.asm.emit(by_width(width, code), &operands);
    }

    pub(super) fn branch(&mut self, relation: Relation, width: Width, args: [Var; 2], mark: Mark) {
        self.compare(width, args);
        self.asm.jump(conditional(relation).0, mark);
    }

    pub(super) fn choose(
        &mut self,
        relation: Relation,
        width: Width,
        result: Var,
        [a, b, yes, no]: [Var; 4],
    ) {
        self.compare(width, [a, b]);
        let target = self.target(result);
        let (relation, yes, no) = match self.place(yes) == Place::Register(target) {
            true => (relation.negated(), no, yes),
            false => (relation, yes, no),
        };
        self.copy(self.class(result), Place::Register(target), self.place(no));
        let source = self.source(Width::Pointer, yes, SPARE[1]);
        self.asm.emit(
            conditional(relation).1,
            &[sized(Width::Pointer, target).into(), source],
        );
        self.deliver(result, target);
    }

    pub(super) fn load(&mut self, bytes: u8, result: Var, address: Address) {
        let (memory, target) = (self.address(address), self.target(result));
        let (code, width) = match bytes {
            1 => (Code::Movzx_r32_rm8, Width::Word),
            2 => (Code::Movzx_r32_rm16, Width::Word),
            4 => (Code::Mov_r32_rm32, Width::Word),
            _ => (Code::Mov_r64_rm64, Width::Pointer),
        };
        self.asm
            .emit(code, &[sized(width, target).into(), memory.into()]);
        self.deliver(result, target);
    }

    pub(super) fn prefetch(&mut self, for_write: bool, address: Address) {
        let (code, memory) = (
            if for_write {
                Code::Prefetchw_m8
            } else {
                Code::Prefetcht0_m8
            },
            self.address(address),
        );
        self.asm.emit(code, &[memory.into()]);
    }

    pub(super) fn locked(
        &mut self,
        op: ScalarOp,
        result: Option<Var>,
        value: Var,
        address: Address,
    ) {
        let memory = self.address(address);
        self.load_scalar(SPARE[1], self.place(value));
        let code = match op {
            ScalarOp::Add => Code::Xadd_rm32_r32,
            ScalarOp::And => Code::And_rm32_r32,
            ScalarOp::Or => Code::Or_rm32_r32,
            ScalarOp::Xor => Code::Xor_rm32_r32,
            _ => unreachable!("no other operation takes a lock"),
        };
        let mut locked = instruction(code, &[memory.into(), sized(Width::Word, SPARE[1]).into()]);
        locked.set_has_lock_prefix(true);
        self.asm.add(locked);
        result.into_iter().for_each(|it| self.deliver(it, SPARE[1]));
    }

    pub(super) fn store(&mut self, bytes: u8, value: Var, address: Address) {
        let (memory, number) = (
            self.address(address),
            u32::from(self.in_register(value, SPARE[1])),
        );
        let (code, register) = match bytes {
            // The second bytes of the first four registers are numbered between.
            1 => (
                Code::Mov_rm8_r8,
                Register::AL + if number < 4 { number } else { number + 4 },
            ),
            2 => (Code::Mov_rm16_r16, Register::AX + number),
            _ => (Code::Mov_rm32_r32, Register::EAX + number),
        };
        self.asm.emit(code, &[memory.into(), register.into()]);
    }
}
