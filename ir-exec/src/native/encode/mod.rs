//! Turns a listing whose variables have places into machine code.
//!
//! `rax`, `rcx`, `rdx`, the first three vector registers, `k0` and `k7` hold operands for the
//! length of one instruction of the listing. `r14` counts a gang's steps.

mod assembler;
mod scalars;
mod turns;
mod vectors;

use iced_x86::{Code, Register};
use ir_core::hash::FastMap;

use self::assembler::{Assembler, Memory};
use super::Isa;
use super::allocate::{Allocation, Place};
use super::frame::{Frame, Layout, Slot};
use super::listing::{Address, Class, Inst, Listing, Op, Var};
use super::loans::Loan;

/// Machine code, and the places in it that Rust needs. It starts with a function that takes the
/// thread's frame and one of `setup` and `resume`.
pub(super) struct Encoded {
    pub(super) code: Vec<u8>,
    pub(super) entries: Entries,
}

#[derive(Clone, Copy)]
pub(super) struct Entries {
    pub(super) setup: usize,
    /// Goes on with the gang whose turn it is.
    pub(super) resume: usize,
    /// Where a gang starts.
    pub(super) body: usize,
    /// Where the thread's frame goes on, when its turn comes.
    pub(super) next_round: usize,
}

struct Encoder<'a> {
    asm: Assembler,
    isa: Isa,
    listing: &'a Listing,
    allocation: &'a Allocation,
    layout: &'a mut Layout,
    /// The frame that registers are saved in, and each one's slot there.
    frame: Frame,
    saves: FastMap<(Class, u8), Slot>,
    shared: turns::Shared,
    /// Those that hold at this instruction.
    loans: Vec<Loan>,
}

pub(super) fn encode(
    listing: &Listing,
    allocation: &Allocation,
    isa: Isa,
    layout: &mut Layout,
    frame: Frame,
) -> Encoded {
    let mut encoder = Encoder::new(listing, allocation, isa, layout, frame);
    let ([setup, body], shared) = ([(); 2].map(|()| encoder.asm.mark()), encoder.shared);
    encoder.shared_code();
    encoder.asm.place(setup);
    listing
        .setup
        .iter()
        .for_each(|inst| encoder.inst(inst, None));
    encoder.asm.jump(Code::Jmp_rel32_64, shared.leave);
    encoder.asm.place(body);
    encoder.body();
    encoder.end_gang();
    let (code, [setup, resume, body, next_round]) =
        encoder
            .asm
            .finish([setup, shared.resume, body, shared.next_round]);
    Encoded {
        code,
        entries: Entries {
            setup,
            resume,
            body,
            next_round,
        },
    }
}

/// A function that takes both frames, the active lanes and an image, runs the body, and gives back the lanes
/// that are active then.
pub(super) fn routine(listing: &Listing, allocation: &Allocation, layout: &mut Layout) -> Vec<u8> {
    let mut encoder = Encoder::new(listing, allocation, Isa::Avx2, layout, Frame::Gang);
    encoder.start_routine();
    encoder.body();
    encoder.end_routine();
    encoder.asm.finish([]).0
}

fn memory(slot: Slot) -> Memory {
    Memory::at(
        match slot.frame {
            Frame::Thread => Register::RBX,
            Frame::Gang => Register::RBP,
        },
        slot.offset,
    )
}

impl<'a> Encoder<'a> {
    fn new(
        listing: &'a Listing,
        allocation: &'a Allocation,
        isa: Isa,
        layout: &'a mut Layout,
        frame: Frame,
    ) -> Self {
        let mut asm = Assembler::new(listing.mark_count);
        let shared = turns::Shared::new(&mut asm);
        Self {
            asm,
            isa,
            listing,
            allocation,
            layout,
            frame,
            saves: FastMap::default(),
            shared,
            loans: Vec::new(),
        }
    }

    fn body(&mut self) {
        let (body, mut later) = (&self.listing.body, self.allocation.loans.as_slice());
        for (at, inst) in (0..).zip(body) {
            // A jump to the very next mark is left out.
            let marks = body[at as usize + 1..].iter().take(4);
            let mut marks =
                marks.take_while(|it| matches!(it.action.op, Op::Mark(_) | Op::LoopEnd));
            let is_goal = |next: &Inst| matches!(inst.action.op, Op::Jump(mark) if next.action.op == Op::Mark(mark));
            if marks.any(|next| is_goal(next) && next.is_cold == inst.is_cold)
                || self.allocation.is_needless(inst)
            {
                continue;
            }
            let count = later.iter().take_while(|it| it.first == at).count();
            let new = later.split_off(..count).expect("it has so many");
            self.asm.is_cold = inst.is_cold;
            self.loans.retain(|it| it.last >= at);
            self.loans.extend(new);
            new.iter()
                .filter(|it| !it.is_set)
                .for_each(|it| self.settle(it));
            self.inst(inst, Some(at));
            new.iter()
                .filter(|it| it.is_set)
                .for_each(|it| self.settle(it));
        }
        self.asm.is_cold = false;
    }

    /// Gives a new loan's register and its slot the same value.
    fn settle(&mut self, loan: &Loan) {
        let (register, slot) = (
            Place::Register(loan.register),
            self.allocation.places[loan.var.index()],
        );
        let (to, from) = if loan.is_set {
            (slot, register)
        } else {
            (register, slot)
        };
        self.copy(Class::Vector, to, from);
    }

    fn place(&self, var: Var) -> Place {
        let loan = self.loans.iter().find(|it| it.var == var);
        loan.map_or(self.allocation.places[var.index()], |it| {
            Place::Register(it.register)
        })
    }

    fn class(&self, var: Var) -> Class {
        self.listing.vars[var.index()].class
    }

    /// `at` is its number in the body.
    fn inst(&mut self, inst: &Inst, at: Option<u32>) {
        self.asm.is_cold = inst.is_cold;
        let action = &inst.action;
        let (arg, result) = (
            |at: usize| action.args[at].expect("it has the argument"),
            || inst.result.expect("it has a result"),
        );
        let address = || action.address.expect("it has an address");
        match action.op {
            Op::Copy => self.copy(
                self.class(result()),
                self.place(result()),
                self.place(arg(0)),
            ),
            Op::Scalar(op, width) => self.arithmetic(op, width, result(), arg(0), action.args[1]),
            Op::Choose(relation, width) => {
                self.choose(relation, width, result(), [0, 1, 2, 3].map(arg))
            }
            Op::Load(bytes) => self.load(bytes, result(), address()),
            Op::Store(bytes) => self.store(bytes, arg(0), address()),
            Op::Branch(relation, width, mark) => {
                self.branch(relation, width, [0, 1].map(arg), mark)
            }
            Op::Prefetch { for_write } => self.prefetch(for_write, address()),
            Op::Locked(op) => self.locked(op, inst.result, arg(0), address()),
            Op::Repeat => self.repeat(result(), arg(0)),
            Op::Vector(op) => self.vector(op, action, inst.result),
            Op::Mark(mark) => self.asm.place(mark),
            Op::Jump(mark) => self.asm.jump(Code::Jmp_rel32_64, mark),
            Op::LoopStart | Op::LoopEnd => {}
            Op::Step(start) => self.step(start),
            Op::Pause(number) => self.keeping_registers(at, |this| this.pause(number)),
            Op::Barrier => self.keeping_registers(at, Self::barrier),
            Op::Call(number) => self.keeping_registers(at, |this| this.call(number)),
        }
    }

    fn copy(&mut self, class: Class, to: Place, from: Place) {
        match (to, from) {
            _ if to == from => {}
            (Place::Register(to), _) if class == Class::Scalar => self.load_scalar(to, from),
            (Place::Register(to), _) => self.load_vector_or_mask(class, to, from),
            (Place::Slot(to), Place::Register(from)) => {
                let code = match class {
                    Class::Scalar => Code::Mov_rm64_r64,
                    Class::Vector => super::vector_ops::VectorOp::Store.code(self.isa),
                    Class::Mask => Code::VEX_Kmovd_m32_kr,
                };
                self.asm.emit(
                    code,
                    &[memory(to).into(), self.register(class, from).into()],
                );
            }
            (Place::Slot(_), _) => {
                self.copy(class, Place::Register(0), from);
                self.copy(class, to, Place::Register(0));
            }
            (Place::Repeated(_) | Place::Immediate(_), _) => {
                unreachable!("a constant is never set")
            }
        }
    }

    fn register(&self, class: Class, number: u8) -> Register {
        let first = match (class, self.isa) {
            (Class::Scalar, _) => Register::RAX,
            (Class::Vector, Isa::Avx512) => Register::ZMM0,
            (Class::Vector, Isa::Avx2) => Register::YMM0,
            (Class::Mask, _) => Register::K0,
        };
        first + u32::from(number)
    }

    /// The number of a register that holds the variable: its own, or else `spare`.
    fn in_register(&mut self, var: Var, spare: u8) -> u8 {
        match self.place(var) {
            Place::Register(own) => own,
            place => {
                self.copy(self.class(var), Place::Register(spare), place);
                spare
            }
        }
    }

    /// The number of the register to make a result in: its own, or else the first spare one.
    fn target(&self, result: Var) -> u8 {
        match self.place(result) {
            Place::Register(own) => own,
            _ => 0,
        }
    }

    fn deliver(&mut self, result: Var, register: u8) {
        self.copy(
            self.class(result),
            self.place(result),
            Place::Register(register),
        );
    }

    /// It may use `rax` and `rdx`, or for a gather the third vector register.
    fn address(&mut self, address: Address) -> Memory {
        let base = Register::RAX + u32::from(self.in_register(address.base, 0));
        let index = address.index.map_or(Register::None, |var| {
            let number = self.in_register(var, 2);
            self.register(self.class(var), number)
        });
        Memory {
            index,
            shift: address.shift,
            ..Memory::at(base, address.offset)
        }
    }
}
