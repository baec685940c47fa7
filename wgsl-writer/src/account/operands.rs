//! Memory operands, image operands, and the scopes and semantics of barriers and atomics.

use ir_core::conventions::{Family, ImageArgs, ImageOp, MemoryOperands, image_of};
use ir_core::{
    ExecutionModel, ImageOperands, Inst, MemoryAccess, Opcode, ScalarKind, Scope, Value,
};
use spirv_syntax::MemorySemantics;

use super::Accountant;
use super::Verdict::{self, Dropped, Harmless, Honoured, Incoherent, Refused};
use super::decorations::{is_shared, is_workgroup};
use crate::error::Result;

impl Accountant<'_> {
    pub(super) fn operands(&mut self) -> Result<()> {
        let work = &self.survey.work;
        for &inst in work.qualified.iter().chain(&work.atomics) {
            let Some(opcode) = self.module.op(inst).opcode() else {
                continue;
            };
            match (Family::of(opcode), ImageOp::of(opcode)) {
                (Family::Atomic, _) => self.atomic(inst, opcode)?,
                (Family::Barrier, _) => self.barrier(inst, opcode)?,
                (_, Some(op)) => self.image_operands(inst, op)?,
                _ => self.memory_operands(inst, opcode)?,
            }
        }
        for inst in work.fused.iter().copied() {
            let result = self
                .module
                .result(inst)
                .and_then(|it| self.module.numeric(self.module.type_of(it)));
            if result.is_some_and(|it| it.scalar.width == 32) {
                self.output.warn(
                    self.module,
                    inst,
                    "OpFmaKHR may round twice, since WGSL's fma need not be fused",
                );
            }
        }
        Ok(())
    }

    /// Whether a scope may be wider than a workgroup.
    fn is_wide(&self, scope: Value) -> bool {
        !matches!(
            self.scope(scope),
            Some(Scope::Workgroup | Scope::Subgroup | Scope::Invocation)
        )
    }

    fn scope(&self, scope: Value) -> Option<Scope> {
        self.module.constant_bits(scope).map(|it| Scope(it as u32))
    }

    fn memory_operands(&mut self, inst: Inst, opcode: Opcode) -> Result<()> {
        use MemoryAccess as A;
        let module = self.module;
        let pointers = module
            .args(inst)
            .take(if opcode == Opcode::CopyMemory { 2 } else { 1 });
        let roots = pointers.map(|it| self.survey.root(it).unwrap_or(it));
        let shared = roots.filter(|&it| is_shared(module, it));
        let is_volatile = shared.clone().next().is_some();
        // The values after the first mask are scopes.
        let optional = module
            .operands(inst)
            .iter()
            .skip_while(|it| it.literal().is_none());
        let is_wide = optional
            .filter_map(|it| it.value())
            .any(|it| self.is_wide(it))
            && shared.clone().any(|it| !is_workgroup(module, it));
        for flag in MemoryOperands::of(module, inst).flags() {
            let verdict = match flag {
                A::Volatile if is_volatile => Incoherent,
                A::MakePointerAvailable | A::MakePointerVisible if is_wide => Incoherent,
                // WGSL's memory is coherent within a workgroup, and obeys its barriers.
                A::MakePointerAvailable | A::MakePointerVisible | A::NonPrivatePointer => Honoured,
                // Nothing else changes this memory.
                A::Volatile => Harmless,
                // Promises and hints.
                A::Aligned | A::Nontemporal | A::AliasScopeINTELMask | A::NoAliasINTELMask => {
                    Harmless
                }
                _ => Refused,
            };
            self.enter(verdict, inst, flag, "memory operand")?;
        }
        Ok(())
    }

    fn image_operands(&mut self, inst: Inst, op: ImageOp) -> Result<()> {
        use ImageOperands as I;
        let args = ImageArgs::of(self.module, inst, op);
        for flag in args.flags() {
            let verdict = match flag {
                // The printer warns or refuses where WGSL's function has no place for one.
                I::Bias
                | I::Lod
                | I::Grad
                | I::MinLod
                | I::Sample
                | I::ConstOffset
                | I::Offset
                | I::ConstOffsets
                | I::Offsets => Honoured,
                I::VolatileTexel => Incoherent,
                I::MakeTexelAvailable | I::MakeTexelVisible
                    if args.scope.is_none_or(|it| self.is_wide(it)) =>
                {
                    Incoherent
                }
                I::MakeTexelAvailable | I::MakeTexelVisible | I::NonPrivateTexel => Honoured,
                I::SignExtend => self.judge_extension(inst, ScalarKind::Sint),
                I::ZeroExtend => self.judge_extension(inst, ScalarKind::Uint),
                // A hint.
                I::Nontemporal => Harmless,
                _ => Refused,
            };
            self.enter(verdict, inst, flag, "image operand")?;
        }
        Ok(())
    }

    /// WGSL extends a texel by the sign of its texture's type.
    fn judge_extension(&self, inst: Inst, wanted: ScalarKind) -> Verdict {
        let module = self.module;
        let image = image_of(module, module.type_of(module.arg(inst, 0)));
        match image.and_then(|it| crate::print::texel_of(module, it)) {
            Some(texel) if texel.kind != wanted => {
                Dropped("texels have the sign of their texture's type")
            }
            _ => Honoured,
        }
    }

    /// What an operand of semantics asks for. One that is not a constant may ask for anything.
    fn semantics(&mut self, inst: Inst, operand: usize) -> Result<Asked> {
        use MemorySemantics as S;
        let Some(bits) = self.module.constant_bits(self.module.arg(inst, operand)) else {
            return Ok(Asked {
                order: true,
                resources: true,
            });
        };
        let mut asked = Asked::default();
        for flag in (0..u32::BITS).map(|it| S(bits as u32 & 1 << it)) {
            match flag {
                S::Acquire
                | S::Release
                | S::AcquireRelease
                | S::SequentiallyConsistent
                | S::MakeAvailable
                | S::MakeVisible => asked.order = true,
                S::UniformMemory | S::ImageMemory => asked.resources = true,
                // A barrier can order workgroup memory, and each atomic operation is carried out.
                S::Relaxed | S::WorkgroupMemory | S::Volatile => {}
                // Vulkan ignores the first three. Only other stages share their outputs.
                S::SubgroupMemory
                | S::CrossWorkgroupMemory
                | S::AtomicCounterMemory
                | S::OutputMemory => {}
                _ => self.enter(Refused, inst, flag, "memory semantics")?,
            }
        }
        Ok(asked)
    }

    fn atomic(&mut self, inst: Inst, opcode: Opcode) -> Result<()> {
        let module = self.module;
        // WGSL's atomics reach the whole device, which serves for any narrower scope.
        if let Some(scope @ Scope::CrossDevice) = self.scope(module.arg(inst, 1)) {
            self.enter(
                Dropped("an operation is atomic only on one device"),
                inst,
                scope,
                "scope",
            )?;
        }
        let mut is_ordered = self.semantics(inst, 2)?.order;
        if opcode == Opcode::AtomicCompareExchange {
            is_ordered |= self.semantics(inst, 3)?.order;
        }
        if is_ordered {
            self.output.warn(
                module,
                inst,
                "an atomic operation is relaxed, so it orders no other memory",
            );
        }
        Ok(())
    }

    fn barrier(&mut self, inst: Inst, opcode: Opcode) -> Result<()> {
        let module = self.module;
        let memory = usize::from(opcode == Opcode::ControlBarrier);
        // WGSL's barriers wait for the workgroup, which serves for any narrower scope.
        if opcode == Opcode::ControlBarrier && self.is_wide(module.arg(inst, 0)) {
            self.enter(
                Refused,
                inst,
                "wait for more than a workgroup",
                "at a barrier",
            )?;
        }
        // With no workgroup the barrier is dropped, which has a warning of its own.
        let mut stages = module.entry_points().iter().map(|it| it.stage);
        if self.semantics(inst, memory + 1)?.resources
            && self.is_wide(module.arg(inst, memory))
            && stages.any(|it| it == ExecutionModel::GLCompute)
        {
            self.output.warn(
                module,
                inst,
                "a barrier orders buffers and textures only within a workgroup",
            );
        }
        Ok(())
    }
}

/// The parts of memory semantics that WGSL may be unable to give.
#[derive(Default)]
struct Asked {
    order: bool,
    /// Whether buffers or images are concerned.
    resources: bool,
}
