//! Barriers, atomic operations, and the other instructions that have no result.

use ir_core::{Inst, Opcode, StorageClass, Value};
use spirv_syntax::MemorySemantics;

use super::function::STAGES;
use super::lines::Statement;
use super::value::{Form, Level};
use super::{Printer, put};
use crate::survey::{Behaviour, class_of};

/// Each of WGSL's barriers, with the memory that it orders.
const BARRIERS: [(&str, MemorySemantics); 3] = [
    ("workgroupBarrier();\n", MemorySemantics::WorkgroupMemory),
    ("storageBarrier();\n", MemorySemantics::UniformMemory),
    ("textureBarrier();\n", MemorySemantics::ImageMemory),
];

impl Printer<'_> {
    pub(super) fn effect(&mut self, inst: Inst, opcode: Opcode) {
        match opcode {
            Opcode::ControlBarrier => self.barrier(inst, 2),
            Opcode::MemoryBarrier => self.barrier(inst, 1),
            Opcode::AtomicStore | Opcode::ImageWrite => {
                self.prepare(inst, Behaviour::WRITES);
                self.line_of(Statement::Evaluation);
                _ = self.atomic(opcode, inst) || self.image(opcode, inst, Level::Any);
                put!(self, ";\n");
            }
            _ => self.refuse_opcode(opcode, inst),
        }
    }

    /// All of WGSL's barriers wait for the workgroup, which is more than some of SPIR-V's ask for.
    /// `semantics` is the position of that operand.
    fn barrier(&mut self, inst: Inst, semantics: usize) {
        let module = self.module;
        self.only_in(&STAGES[2..], "barriers outside a compute shader");
        let semantics = module.constant_bits(module.arg(inst, semantics));
        let asked = MemorySemantics(semantics.map_or(u32::MAX, |it| it as u32));
        let mut wanted = BARRIERS.map(|(_, memory)| asked.contains(memory));
        self.flush();
        // A barrier on the line before serves for this one too.
        let (mut written, line) = self.body.last_barriers;
        if line != self.body.line.number {
            written.fill(false);
        }
        wanted[0] |= !wanted.contains(&true) && !written.contains(&true);
        for (index, (statement, _)) in BARRIERS.into_iter().enumerate() {
            if wanted[index] && !std::mem::replace(&mut written[index], true) {
                self.line_of(Statement::Evaluation);
                put!(self, statement);
            }
        }
        self.body.last_barriers = (written, self.body.line.number);
    }

    /// Writes an atomic operation, and says whether `opcode` is one.
    pub(super) fn atomic(&mut self, opcode: Opcode, inst: Inst) -> bool {
        let name = match opcode {
            Opcode::AtomicLoad => "atomicLoad(",
            Opcode::AtomicStore => "atomicStore(",
            Opcode::AtomicExchange => "atomicExchange(",
            Opcode::AtomicIAdd | Opcode::AtomicIIncrement => "atomicAdd(",
            Opcode::AtomicISub | Opcode::AtomicIDecrement => "atomicSub(",
            Opcode::AtomicSMin | Opcode::AtomicUMin => "atomicMin(",
            Opcode::AtomicSMax | Opcode::AtomicUMax => "atomicMax(",
            Opcode::AtomicAnd => "atomicAnd(",
            Opcode::AtomicOr => "atomicOr(",
            Opcode::AtomicXor => "atomicXor(",
            _ => return false,
        };
        put!(self, name);
        self.atomic_pointer(inst);
        match self.module.args(inst).nth(3) {
            Some(operand) => put!(self, ", ", operand, ")"),
            None => put!(
                self,
                if opcode == Opcode::AtomicLoad {
                    ")"
                } else {
                    ", 1)"
                }
            ),
        }
        true
    }

    fn atomic_pointer(&mut self, inst: Inst) {
        let module = self.module;
        let pointer = module.arg(inst, 0);
        match self.survey.root(pointer).map(|it| class_of(module, it)) {
            Some(Some(StorageClass::StorageBuffer | StorageClass::Workgroup)) => {}
            Some(_) => {
                self.refuse("atomic operations outside storage buffers and workgroup memory")
            }
            None => self.refuse_pointer(pointer),
        }
        self.address(pointer);
    }

    /// WGSL's may fail for no reason, so it is tried until it succeeds or finds another value.
    pub(super) fn compare_exchange(&mut self, inst: Inst, result: Value) {
        let (new, expected) = (self.module.arg(inst, 4), self.module.arg(inst, 5));
        self.prepare(inst, Behaviour::WRITES);
        let (old, attempt) = (self.local_name(result), self.names.temporary());
        self.var_statement(old, self.module.type_of(result), None);
        self.slots[result].form = Form::Text(old);
        self.line();
        put!(self, "loop");
        self.open(2);
        self.line();
        put!(self, "let ", attempt, " = atomicCompareExchangeWeak(");
        self.atomic_pointer(inst);
        put!(self, ", ", expected, ", ", new, ");\n");
        self.line();
        put!(self, old, " = ", attempt, ".old_value;\n");
        self.line();
        put!(
            self,
            "if ",
            attempt,
            ".exchanged || ",
            old,
            " != ",
            (expected, Level::Sum),
            " { break; }\n"
        );
        self.close(2);
    }
}
