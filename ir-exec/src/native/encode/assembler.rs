//! Puts x86 instructions together, in a section for usual code and one for cold code.

use iced_x86::{Code, Encoder, Instruction, OpKind, Register};

use crate::native::listing::Mark;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Memory {
    pub(super) base: Register,
    pub(super) index: Register,
    pub(super) shift: u8,
    pub(super) offset: u32,
    /// One word stands for a whole vector.
    pub(super) is_repeated: bool,
}

impl Memory {
    pub(super) fn at(base: Register, offset: u32) -> Self {
        Self {
            base,
            index: Register::None,
            shift: 0,
            offset,
            is_repeated: false,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Operand {
    Register(Register),
    Memory(Memory),
    /// With how the instruction holds it.
    Immediate(OpKind, u64),
}

impl From<Register> for Operand {
    fn from(register: Register) -> Self {
        Self::Register(register)
    }
}

impl From<Memory> for Operand {
    fn from(memory: Memory) -> Self {
        Self::Memory(memory)
    }
}

impl From<u8> for Operand {
    fn from(value: u8) -> Self {
        Self::Immediate(OpKind::Immediate8, value.into())
    }
}

/// A byte of a section.
#[derive(Clone, Copy, Default)]
struct Position {
    is_cold: bool,
    offset: usize,
}

pub(super) struct Assembler {
    encoders: [Encoder; 2],
    lens: [usize; 2],
    pub(super) is_cold: bool,
    marks: Vec<Position>,
    /// The end of each instruction whose last four bytes are the distance to a mark.
    references: Vec<(Position, Mark)>,
}

pub(super) fn instruction(code: Code, operands: &[Operand]) -> Instruction {
    let mut instruction = Instruction::new();
    instruction.set_code(code);
    for (at, &operand) in (0..).zip(operands) {
        match operand {
            Operand::Register(register) => {
                instruction.set_op_kind(at, OpKind::Register);
                instruction.set_op_register(at, register);
            }
            Operand::Memory(memory) => {
                instruction.set_op_kind(at, OpKind::Memory);
                instruction.set_memory_base(memory.base);
                instruction.set_memory_index(memory.index);
                instruction.set_memory_index_scale(1 << memory.shift);
                instruction.set_memory_displacement64(memory.offset.into());
                // The encoder takes more bytes where it must.
                instruction.set_memory_displ_size(if memory.base == Register::RIP { 8 } else { 1 });
                instruction.set_is_broadcast(memory.is_repeated);
            }
            Operand::Immediate(kind, value) => {
                instruction.set_op_kind(at, kind);
                instruction.set_immediate_u64(at, value);
            }
        }
    }
    instruction
}

impl Assembler {
    pub(super) fn new(mark_count: u32) -> Self {
        Self {
            encoders: [Encoder::new(64), Encoder::new(64)],
            lens: [0; 2],
            is_cold: false,
            marks: vec![Position::default(); mark_count as usize],
            references: Vec::new(),
        }
    }

    fn position(&self) -> Position {
        Position {
            is_cold: self.is_cold,
            offset: self.lens[usize::from(self.is_cold)],
        }
    }

    pub(super) fn add(&mut self, instruction: Instruction) {
        let section = usize::from(self.is_cold);

        let len = self.encoders[section].encode(&instruction, 0);
        self.lens[section] +=
            len.unwrap_or_else(|error| panic!("{:?}: {error}", instruction.code()));
    }

    pub(super) fn emit(&mut self, code: Code, operands: &[Operand]) {
        self.add(instruction(code, operands));
    }

    pub(super) fn mark(&mut self) -> Mark {
        self.marks.push(Position::default());
        Mark(self.marks.len() as u32 - 1)
    }

    pub(super) fn place(&mut self, mark: Mark) {
        self.marks[mark.0 as usize] = self.position();
    }

    /// `code` is a jump of 32 bits.
    pub(super) fn jump(&mut self, code: Code, mark: Mark) {
        let mut jump = instruction(code, &[]);
        jump.set_op0_kind(OpKind::NearBranch64);
        self.add(jump);
        self.references.push((self.position(), mark));
    }

    pub(super) fn load_address(&mut self, register: Register, mark: Mark) {
        self.emit(
            Code::Lea_r64_m,
            &[register.into(), Memory::at(Register::RIP, 0).into()],
        );
        self.references.push((self.position(), mark));
    }

    /// The code, and where in it these marks are.
    pub(super) fn finish<const N: usize>(mut self, wanted: [Mark; N]) -> (Vec<u8>, [usize; N]) {
        let mut code = self.encoders.each_mut().map(Encoder::take_buffer).concat();
        let offset = |at: Position| at.offset + if at.is_cold { self.lens[0] } else { 0 };
        for &(end, mark) in &self.references {
            let distance = offset(self.marks[mark.0 as usize]).wrapping_sub(offset(end)) as u32;
            code[offset(end) - 4..][..4].copy_from_slice(&distance.to_le_bytes());
        }
        (code, wanted.map(|mark| offset(self.marks[mark.0 as usize])))
    }
}
