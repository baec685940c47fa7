//! Atomic operations and barriers.

use ir_core::{Inst, Opcode, ScalarKind, Scope, Value};

use super::Lowerer;
use super::number::Num;
use crate::alu::Alu;
use crate::error::{Result, unsupported};
use crate::graph::{Access, Op, Update, Word};

/// The bits of SPIR-V's memory semantics for buffers and images, which other threads can see.
const SHARED_MEMORY: u64 = 0x840;

fn update(opcode: Opcode) -> Update {
    Update::Combine(match opcode {
        Opcode::AtomicLoad => return Update::Keep,
        Opcode::AtomicStore | Opcode::AtomicExchange => return Update::Replace,
        Opcode::AtomicCompareExchange | Opcode::AtomicCompareExchangeWeak => {
            return Update::ReplaceIfEqual;
        }
        Opcode::AtomicSMin => Alu::SMin,
        Opcode::AtomicUMin => Alu::UMin,
        Opcode::AtomicSMax => Alu::SMax,
        Opcode::AtomicUMax => Alu::UMax,
        Opcode::AtomicAnd => Alu::And,
        Opcode::AtomicOr => Alu::Or,
        Opcode::AtomicXor => Alu::Xor,
        Opcode::AtomicFAddEXT => Alu::FAdd,
        Opcode::AtomicFMinEXT => Alu::FMin,
        Opcode::AtomicFMaxEXT => Alu::FMax,
        _ => Alu::IAdd,
    })
}

impl Lowerer<'_> {
    pub(super) fn atomic(&mut self, opcode: Opcode, inst: Inst) -> Result<Vec<Word>> {
        let (module, b) = (self.module, self.b);
        let (target, mut update) = (module.arg(inst, 0), update(opcode));
        let numeric = module
            .pointee(module.type_of(target))
            .and_then(|it| module.numeric(it));
        let scalar = match numeric.map(|it| (it.scalar, it.count)) {
            Some((scalar, 1)) if scalar.width >= 32 || scalar.kind == ScalarKind::Float => scalar,
            _ => return unsupported("atomic operations on vectors or narrow integers"),
        };
        if let (Update::Combine(alu), 16) = (update, scalar.width) {
            update = Update::CombineHalves(alu);
        }
        let mut pointer = self.pointer(target)?;
        if update != Update::Keep {
            self.prepare_write(target, &mut pointer);
        }
        let zero = Num::word(b, self.zero()).resized(scalar.width.into(), false);
        let values = match opcode {
            Opcode::AtomicIIncrement => zero.int(1).words().collect(),
            Opcode::AtomicIDecrement => zero.int(-1).words().collect(),
            Opcode::AtomicISub => zero
                .apply(Alu::ISub, &self.plain(module.arg(inst, 3))?)
                .words()
                .collect(),
            _ => self.all_words(
                module
                    .args(inst)
                    .skip(3 + usize::from(update == Update::ReplaceIfEqual)),
            )?,
        };
        let (address, access) = self.address(&pointer);
        let op = Op::Atomic(
            Access {
                bytes: scalar.width / 8,
                ..access
            },
            update,
        );
        Ok(
            b.effect(op, &[&address[..], &values].concat(), zero.words().count())
                .to_vec(),
        )
    }

    /// A subgroup always runs in lockstep, so only a wider scope has anything to wait for.
    pub(super) fn barrier(&self, scope: Value) {
        let scope = self.module.constant_bits(scope).map(|it| Scope(it as u32));
        if !matches!(scope, Some(Scope::Subgroup | Scope::Invocation)) {
            self.b.effect(Op::Barrier, &[], 0);
        }
    }

    /// A workgroup runs on one thread, so only other threads need an order.
    pub(super) fn fence(&self, scope: Value, semantics: Value) {
        let known = |value| self.module.constant_bits(value);
        let is_local = matches!(
            known(scope).map(|it| Scope(it as u32)),
            Some(Scope::Workgroup | Scope::Subgroup | Scope::Invocation)
        );
        if !is_local && known(semantics).is_none_or(|it| it & SHARED_MEMORY != 0) {
            self.b.effect(Op::Fence, &[], 0);
        }
    }
}
