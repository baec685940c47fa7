//! The code that enters and leaves native code, and passes the turn from gang to gang.
//!
//! Each gang runs to its next barrier or its end, and then the next in the order does. So when a
//! gang's turn comes again, all have come to the barrier.

use iced_x86::Register::{EDX, ESI, R12, R13, R14, R15, R15D, RAX, RBP, RBX, RCX, RDI, RSI, RSP};
use iced_x86::{Code, OpKind, Register};

use super::Encoder;
use super::assembler::{Assembler, Memory, Operand};
use crate::native::allocate::Place;
use crate::native::frame::{RESUME, gang, thread};
use crate::native::images::scratch;
use crate::native::listing::{Class, Mark};

/// The registers that the System V convention has a function keep.
const KEPT: [Register; 6] = [RBX, RBP, R12, R13, R14, R15];

/// The code that all shaders have.
#[derive(Clone, Copy)]
pub(super) struct Shared {
    pub(super) leave: Mark,
    pub(super) resume: Mark,
    pub(super) next_round: Mark,
    next_turn: Mark,
}

impl Shared {
    pub(super) fn new(asm: &mut Assembler) -> Self {
        Self {
            leave: asm.mark(),
            resume: asm.mark(),
            next_round: asm.mark(),
            next_turn: asm.mark(),
        }
    }
}

fn of_thread(offset: u32) -> Operand {
    Memory::at(RBX, offset).into()
}

fn of_gang(offset: u32) -> Operand {
    Memory::at(RBP, offset).into()
}

fn long(value: u32) -> Operand {
    Operand::Immediate(OpKind::Immediate32to64, value.into())
}

impl Encoder<'_> {
    /// Starts a function whose first argument is the thread's frame.
    fn enter(asm: &mut Assembler) {
        KEPT.into_iter()
            .for_each(|it| asm.emit(Code::Push_r64, &[it.into()]));
        // A call wants the stack at a multiple of 16.
        asm.emit(Code::Sub_rm64_imm32, &[RSP.into(), long(8)]);
        asm.emit(Code::Mov_r64_rm64, &[RBX.into(), RDI.into()]);
    }

    fn leave(asm: &mut Assembler) {
        asm.emit(Code::Add_rm64_imm32, &[RSP.into(), long(8)]);
        KEPT.into_iter()
            .rev()
            .for_each(|it| asm.emit(Code::Pop_r64, &[it.into()]));
        asm.emit(Code::VEX_Vzeroupper, &[]);
        asm.emit(Code::Retnq, &[]);
    }

    pub(super) fn start_routine(&mut self) {
        Self::enter(&mut self.asm);
        self.asm.emit(Code::Mov_r64_rm64, &[RBP.into(), RSI.into()]);
        self.asm
            .emit(Code::Mov_rm64_r64, &[of_gang(scratch::IMAGE), RCX.into()]);
        self.asm
            .emit(Code::Mov_r32_rm32, &[R15D.into(), EDX.into()]);
    }

    pub(super) fn end_routine(&mut self) {
        self.asm.emit(Code::Mov_r64_rm64, &[RAX.into(), R15.into()]);
        Self::leave(&mut self.asm);
    }

    pub(super) fn shared_code(&mut self) {
        let (asm, shared) = (&mut self.asm, self.shared);
        Self::enter(asm);
        // The setup runs as if all lanes were active.
        asm.emit(
            Code::Mov_r32_imm32,
            &[
                R15D.into(),
                Operand::Immediate(OpKind::Immediate32, u32::MAX.into()),
            ],
        );
        asm.emit(Code::Jmp_rm64, &[RSI.into()]);

        asm.place(shared.leave);
        Self::leave(asm);

        asm.place(shared.next_round);
        asm.emit(Code::Mov_r64_rm64, &[RAX.into(), of_thread(thread::ORDER)]);
        self.take_turn();
        self.asm.place(shared.resume);
        self.asm
            .emit(Code::Mov_r64_rm64, &[RAX.into(), of_thread(thread::TURN)]);
        self.take_turn();
        self.asm.place(shared.next_turn);
        self.next_turn();
    }

    /// Goes on with the frame that `rax` points to in the order.
    fn take_turn(&mut self) {
        let asm = &mut self.asm;
        asm.emit(Code::Mov_rm64_r64, &[of_thread(thread::TURN), RAX.into()]);
        asm.emit(Code::Mov_r64_rm64, &[RBP.into(), Memory::at(RAX, 0).into()]);
        asm.emit(Code::Mov_r64_rm64, &[R14.into(), of_gang(gang::STEPS)]);
        asm.emit(Code::Mov_r32_rm32, &[R15D.into(), of_gang(gang::LANES)]);
        asm.emit(Code::Jmp_rm64, &[of_gang(RESUME)]);
    }

    fn next_turn(&mut self) {
        self.asm
            .emit(Code::Mov_r64_rm64, &[RAX.into(), of_thread(thread::TURN)]);
        self.asm.emit(Code::Add_rm64_imm32, &[RAX.into(), long(8)]);
        self.take_turn();
    }

    fn resume_at(&mut self, mark: Mark) {
        self.asm.load_address(RAX, mark);
        self.asm
            .emit(Code::Mov_rm64_r64, &[of_gang(RESUME), RAX.into()]);
    }

    /// Builds code that leaves the gang, which is to go on after it.
    fn suspend(&mut self, leave: impl FnOnce(&mut Self)) {
        let after = self.asm.mark();
        self.resume_at(after);
        self.asm
            .emit(Code::Mov_rm64_r64, &[of_gang(gang::STEPS), R14.into()]);
        self.asm
            .emit(Code::Mov_rm64_r64, &[of_gang(gang::LANES), R15.into()]);
        leave(self);
        self.asm.place(after);
    }

    pub(super) fn end_gang(&mut self) {
        self.asm
            .emit(Code::Sub_rm64_imm32, &[of_thread(thread::RUNNING), long(1)]);
        self.asm.jump(Code::Je_rel32_64, self.shared.leave);
        // From now on it passes its turn at once.
        self.resume_at(self.shared.next_turn);
        self.next_turn();
    }

    pub(super) fn barrier(&mut self) {
        self.suspend(Self::next_turn);
    }

    pub(super) fn step(&mut self, start: Mark) {
        self.asm.emit(Code::Inc_rm64, &[R14.into()]);
        self.asm.emit(
            Code::Cmp_r64_rm64,
            &[R14.into(), of_thread(thread::ALLOWANCE)],
        );
        self.asm.jump(Code::Jbe_rel32_64, start);
    }

    pub(super) fn pause(&mut self, number: u32) {
        self.suspend(|this| {
            this.asm.emit(
                Code::Mov_rm64_imm32,
                &[of_thread(thread::PAUSED_LOOP), long(number)],
            );
            this.asm.jump(Code::Jmp_rel32_64, this.shared.leave);
        });
    }

    pub(super) fn call(&mut self, number: u32) {
        let asm = &mut self.asm;
        asm.emit(
            Code::Mov_r64_rm64,
            &[RDI.into(), of_thread(thread::CONTEXT)],
        );
        asm.emit(
            Code::Mov_r32_imm32,
            &[
                ESI.into(),
                Operand::Immediate(OpKind::Immediate32, number.into()),
            ],
        );
        asm.emit(Code::Mov_r32_rm32, &[EDX.into(), R15D.into()]);
        asm.emit(Code::VEX_Vzeroupper, &[]);
        asm.emit(Code::Call_rm64, &[of_thread(thread::CALLEE)]);
    }

    /// Saves the registers that are in use at this instruction of the body, around its code.
    pub(super) fn keeping_registers(&mut self, at: Option<u32>, build: impl FnOnce(&mut Self)) {
        let mut saved = Vec::new();
        for (class, number) in at
            .into_iter()
            .flat_map(|at| self.allocation.kept_across(at))
        {
            let bytes = if class == Class::Vector {
                self.isa.vector_bytes()
            } else {
                8
            };
            let slot = *self
                .saves
                .entry((class, number))
                .or_insert_with(|| self.layout.slot(self.frame, bytes));
            saved.push((class, Place::Register(number), Place::Slot(slot)));
        }
        saved
            .iter()
            .for_each(|&(class, register, slot)| self.copy(class, slot, register));
        build(self);
        saved
            .iter()
            .for_each(|&(class, register, slot)| self.copy(class, register, slot));
    }
}
