//! Barriers, atomic operations, and the other instructions that have no result.

use ir_core::{Inst, Opcode, Scope, StorageClass, Value};

use super::function::STAGES;
use super::value::{Form, Level};
use super::{Printer, put};
use crate::survey::{Behaviour, class_of};

/// The bits of SPIR-V's memory semantics that ask for an order.
const ORDERING: u64 = 0x1e;

/// Each of WGSL's barriers, with the bit of SPIR-V's memory semantics for its memory.
const BARRIERS: [(&str, u64); 3] = [
    ("workgroupBarrier();\n", 0x100),
    ("storageBarrier();\n", 0x40),
    ("textureBarrier();\n", 0x800),
];

impl Printer<'_> {
    pub(super) fn effect(&mut self, inst: Inst, opcode: Opcode) {
        match opcode {
            Opcode::ControlBarrier => self.barrier(inst, 1),
            Opcode::MemoryBarrier => self.barrier(inst, 0),
            Opcode::AtomicStore | Opcode::ImageWrite => {
                self.prepare(inst, Behaviour::WRITES);
                self.line();
                _ = self.atomic(opcode, inst) || self.image(opcode, inst, Level::Any);
                put!(self, ";\n");
            }
            _ => self.refuse_opcode(opcode, inst),
        }
    }

    /// All of WGSL's barriers wait for the workgroup, which is more than some of SPIR-V's ask for.
    /// `first` is the operand with the scope of memory.
    fn barrier(&mut self, inst: Inst, first: usize) {
        let module = self.module;
        self.only_in(&STAGES[2..], "barriers outside a compute shader");
        let [scope, semantics] =
            [first, first + 1].map(|it| module.constant_bits(module.arg(inst, it)));
        let (scope, semantics) = (
            Scope(scope.unwrap_or(0) as u32),
            semantics.unwrap_or(u64::MAX),
        );
        let mut wanted = BARRIERS.iter().fold(0, |all, (_, bit)| all | bit) & semantics;
        if wanted > 0
            && wanted != BARRIERS[0].1
            && !matches!(scope, Scope::Workgroup | Scope::Subgroup)
        {
            self.warn("a barrier orders buffers and textures only within a workgroup");
        }
        self.flush();
        let (written, end) = self.body.last_barriers;
        let written = if end == self.out.len() { written } else { 0 };
        if wanted == 0 && written == 0 {
            wanted = BARRIERS[0].1;
        }
        for (statement, bit) in BARRIERS {
            if wanted & !written & bit != 0 {
                self.line();
                put!(self, statement);
            }
        }
        self.body.last_barriers = (wanted | written, self.out.len());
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
        if module
            .constant_bits(module.arg(inst, 2))
            .is_none_or(|it| it & ORDERING != 0)
        {
            self.warn("an atomic operation is relaxed, so it orders no other memory");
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
