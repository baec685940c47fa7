//! Barriers, atomic operations, and the other instructions that have no result.

use ir_core::conventions::{class_of, contents_of, without_arrays};
use ir_core::{Inst, Op, Opcode, StorageClass, Terminator, Value};
use spirv_syntax::MemorySemantics;
use wgsl_lang::BuiltinFunction as F;

use super::function::STAGES;
use super::statements::Cost;
use super::value::Level;
use super::{CLOSE, COMMA, END, GAP, OPEN, Printer, put};

/// Each of WGSL's barriers, with the memory that it orders.
const BARRIERS: [(&str, MemorySemantics); 3] = [
    ("workgroupBarrier();", MemorySemantics::WorkgroupMemory),
    ("storageBarrier();", MemorySemantics::UniformMemory),
    ("textureBarrier();", MemorySemantics::ImageMemory),
];

/// Which of them are written in a run of barriers, where each serves for those after it too.
#[derive(Default)]
pub(super) struct Barriers([bool; 3]);

impl Printer<'_> {
    /// Writes an instruction that has no result.
    pub(super) fn effect(&mut self, inst: Inst) {
        let opcode = match self.module.op(inst) {
            Op::Terminator(Terminator::EndInvocation(opcode)) => opcode,
            op => op.opcode().unwrap_or(Opcode::Nop),
        };
        if !self.atomic(opcode, inst) && !self.image(opcode, inst, Level::Any) {
            self.refuse_opcode(opcode, inst);
        }
    }

    /// All of WGSL's barriers wait for the workgroup, which is more than some of SPIR-V's ask for.
    pub(super) fn barrier(&mut self, inst: Inst, Barriers(written): &mut Barriers) {
        let module = self.module;
        self.only_in(&STAGES[2..], "barriers outside a compute shader");
        let semantics = module
            .args(inst)
            .last()
            .and_then(|it| module.constant_bits(it));
        let asked = MemorySemantics(semantics.map_or(u32::MAX, |it| it as u32));
        let mut wanted = BARRIERS.map(|(_, memory)| asked.contains(memory));
        wanted[2] = wanted[2] && self.has_storage_textures();
        if wanted[2] {
            self.note_feature("readonly_and_readwrite_storage_textures");
        }
        wanted[0] |= !wanted.contains(&true) && !written.contains(&true);
        for (index, (statement, _)) in BARRIERS.into_iter().enumerate() {
            if wanted[index] && !std::mem::replace(&mut written[index], true) {
                self.line(|p| put!(p, statement));
            }
        }
    }

    /// GLSL's `memoryBarrier` and `subgroupBarrier` ask for images whether there are any or not.
    fn has_storage_textures(&mut self) -> bool {
        let (module, globals) = (self.module, &self.survey.globals);
        *self.has_storage_textures.get_or_insert_with(|| {
            let mut images = globals.iter().filter_map(|&it| {
                module.image_type(without_arrays(module, contents_of(module, it)))
            });
            images.any(|it| it.sampled != Some(true))
        })
    }

    /// Writes an atomic operation, and says whether `opcode` is one.
    pub(super) fn atomic(&mut self, opcode: Opcode, inst: Inst) -> bool {
        let is_pair = |p: &Self| {
            p.numeric(p.module.arg(inst, 3))
                .is_some_and(|it| it.count == 2)
        };
        let name = match opcode {
            Opcode::AtomicLoad if self.lowered.uniform_loads.contains(&inst) => {
                F::WorkgroupUniformLoad
            }
            Opcode::AtomicUMin if is_pair(self) => F::AtomicStoreMin,
            Opcode::AtomicUMax if is_pair(self) => F::AtomicStoreMax,
            Opcode::AtomicLoad => F::AtomicLoad,
            Opcode::AtomicStore => F::AtomicStore,
            Opcode::AtomicExchange => F::AtomicExchange,
            Opcode::AtomicIAdd | Opcode::AtomicIIncrement => F::AtomicAdd,
            Opcode::AtomicISub | Opcode::AtomicIDecrement => F::AtomicSub,
            Opcode::AtomicSMin | Opcode::AtomicUMin => F::AtomicMin,
            Opcode::AtomicSMax | Opcode::AtomicUMax => F::AtomicMax,
            Opcode::AtomicAnd => F::AtomicAnd,
            Opcode::AtomicOr => F::AtomicOr,
            Opcode::AtomicXor => F::AtomicXor,
            _ => return false,
        };
        put!(self, name, OPEN);
        self.atomic_pointer(inst);
        match self.module.args(inst).nth(3) {
            Some(operand) => put!(self, COMMA, operand),
            None if opcode == Opcode::AtomicLoad => {}
            None => put!(self, COMMA, "1"),
        }
        put!(self, CLOSE);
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
    pub(super) fn compare_exchange(&mut self, result: Value) {
        let module = self.module;
        let inst = module.def_inst(result).expect("an instruction exchanges");
        let (new, expected) = (module.arg(inst, 4), module.arg(inst, 5));
        let (old, attempt) = (self.name_local(result, result), self.names.temporary());
        self.declare_local(old, module.type_of(result), None);
        put!(self, ";", END);
        self.page.start_line();
        put!(self, "loop");
        self.block(Cost::Two, |p| {
            p.line(|p| {
                put!(
                    p,
                    "let ",
                    attempt,
                    " =",
                    GAP,
                    F::AtomicCompareExchangeWeak,
                    OPEN
                );
                p.atomic_pointer(inst);
                put!(p, COMMA, expected, COMMA, new, CLOSE, ";");
            });
            p.line(|p| put!(p, old, " = ", attempt, ".old_value;"));
            p.line(|p| {
                put!(p, "if ", attempt, ".exchanged", GAP, "|| ", old, " != ");
                put!(p, (expected, Level::Compared), " { break; }");
            });
        });
    }
}
