//! Execution modes.

use ir_core::conventions::{Attributes, Family};
use ir_core::{AnnotationKind, BuiltIn, ExecutionMode, Function, Opcode, Operand};
use spirv_syntax::FPFastMathMode;

use super::Accountant;
use super::Verdict::{self, Dropped, Harmless, Honoured, Refused};
use super::floats::{SPECIAL_VALUES, keeps_order, keeps_special_values};
use crate::error::Result;

impl Accountant<'_> {
    pub(super) fn execution_modes(&mut self) -> Result<()> {
        for facts in self.survey.functions.iter().filter(|it| it.entries > 0) {
            for annotation in self.module.annotations(facts.function) {
                if let AnnotationKind::ExecutionMode(mode) = annotation.kind() {
                    let operands = annotation.operands(self.module);
                    let verdict = self.judge_mode(mode, operands, facts.function);
                    self.enter(verdict, facts.function, mode, "execution mode")?;
                }
            }
        }
        Ok(())
    }

    fn judge_mode(&self, mode: ExecutionMode, operands: &[Operand], entry: Function) -> Verdict {
        use ExecutionMode as M;
        match mode {
            M::LocalSize | M::LocalSizeId | M::OriginUpperLeft | M::DepthReplacing => Honoured,
            // Promises and hints, which only let a device work faster.
            M::DepthGreater
            | M::DepthLess
            | M::DepthUnchanged
            | M::LocalSizeHint
            | M::LocalSizeHintId
            | M::StencilRefUnchangedFrontAMD
            | M::StencilRefGreaterFrontAMD
            | M::StencilRefLessFrontAMD
            | M::StencilRefUnchangedBackAMD
            | M::StencilRefGreaterBackAMD
            | M::StencilRefLessBackAMD
            | M::ArithmeticPoisonKHR => Harmless,
            // These only say how an instruction or a builtin works that is refused itself.
            M::StencilRefReplacingEXT
            | M::NonCoherentColorAttachmentReadEXT
            | M::NonCoherentDepthAttachmentReadEXT
            | M::NonCoherentStencilAttachmentReadEXT
            | M::NonCoherentTileAttachmentReadQCOM
            | M::PixelInterlockOrderedEXT
            | M::PixelInterlockUnorderedEXT
            | M::SampleInterlockOrderedEXT
            | M::SampleInterlockUnorderedEXT
            | M::ShadingRateInterlockOrderedEXT
            | M::ShadingRateInterlockUnorderedEXT => Harmless,
            M::Shader64BitIndexingEXT => Dropped("a buffer can be reached only in its first 4 GiB"),
            M::OriginLowerLeft => Dropped("the fragment's position counts from the top"),
            M::PixelCenterInteger => Dropped("the fragment's position is half a pixel greater"),
            M::EarlyFragmentTests | M::EarlyAndLateFragmentTestsAMD => Dropped(
                "early fragment tests are not asked for, and the tests may follow the shader",
            ),
            M::PostDepthCoverage => Dropped("the sample mask is the one before the depth test"),
            M::RoundingModeRTE | M::RoundingModeRTZ => {
                Dropped("the rounding of arithmetic is left to the device")
            }
            M::DenormPreserve | M::DenormFlushToZero => Dropped("denormals are left to the device"),
            M::SignedZeroInfNanPreserve => Dropped(SPECIAL_VALUES),
            M::FPFastMathDefault => self.judge_default_liberties(operands),
            M::Xfb => Dropped("there is no transform feedback"),
            M::SubgroupSizeHalfQCOM | M::SubgroupSizeFullQCOM => {
                Dropped("the size of a subgroup is left to the device")
            }
            M::MaximallyReconvergesKHR
            | M::SubgroupUniformControlFlowKHR
            | M::RequireFullQuadsKHR
            | M::QuadDerivativesKHR => {
                Dropped("which invocations run together is left to the device")
            }
            M::DerivativeGroupQuadsKHR | M::DerivativeGroupLinearKHR => {
                self.judge_grouping(mode, entry)
            }
            _ => Refused,
        }
    }

    /// WGSL lets a device take every liberty with floats.
    fn judge_default_liberties(&self, operands: &[Operand]) -> Verdict {
        let mask = operands.last().and_then(|it| it.value());
        let bits = mask.and_then(|it| self.module.constant_bits(it));
        let liberties = FPFastMathMode(bits.unwrap_or(0) as u32);
        match (keeps_special_values(liberties), keeps_order(liberties)) {
            (false, false) => Harmless,
            (true, false) => Dropped(SPECIAL_VALUES),
            (false, true) => Dropped("float arithmetic may be fused or rearranged"),
            (true, true) => Dropped(
                "signed zeros, infinities, NaNs and the order of float arithmetic \
                 are left to the device",
            ),
        }
    }

    /// WGSL does not say which invocations of a workgroup make a quad. Devices take four in a row.
    fn judge_grouping(&self, mode: ExecutionMode, entry: Function) -> Verdict {
        let (module, survey) = (self.module, self.survey);
        let functions = survey.graph.reached_from(entry);
        let insts = functions
            .iter()
            .flat_map(|&it| survey.insts_of(survey.facts(it)));
        let mut sees_lanes = survey.globals_reached(entry).into_iter().any(|it| {
            let builtin = Attributes::of_variable(module, it).builtin;
            builtin.is_some_and(tells_lane)
        });
        for opcode in insts.filter_map(|it| module.op(it).opcode()) {
            let is_of_quads = matches!(
                opcode,
                Opcode::GroupNonUniformQuadSwap | Opcode::GroupNonUniformQuadBroadcast
            );
            if is_of_quads && mode == ExecutionMode::DerivativeGroupQuadsKHR {
                return Refused;
            }
            sees_lanes |= Family::of(opcode).sees_subgroups();
        }
        match sees_lanes {
            true => Dropped("which invocations make a quad is left to the device"),
            false => Harmless,
        }
    }
}

/// Whether a builtin shows where an invocation is among the subgroups.
fn tells_lane(builtin: BuiltIn) -> bool {
    matches!(
        builtin,
        BuiltIn::SubgroupId
            | BuiltIn::SubgroupLocalInvocationId
            | BuiltIn::SubgroupEqMask
            | BuiltIn::SubgroupGeMask
            | BuiltIn::SubgroupGtMask
            | BuiltIn::SubgroupLeMask
            | BuiltIn::SubgroupLtMask
    )
}
