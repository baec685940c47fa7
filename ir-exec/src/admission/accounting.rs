//! What becomes of each decoration, execution mode, image operand and memory operand.
//!
//! Nothing is dropped by default: what is on no list here is refused. Each arm gives its reason.

use ir_core::conventions::{Encoding, ImageArgs, ImageOp, MemoryOperands, Site};
use ir_core::{
    Annotated, AnnotationKind, Decoration, ExecutionMode, Function, IdMap, ImageOperands, Inst,
    MemoryAccess, Module, Opcode, Operand, StorageClass, Type, Value, ValueDef,
};

use self::Treatment::{Harmless, Honoured, Refused};
use super::code_of;
use crate::error::{Result, unsupported};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Treatment {
    /// The executor does what it asks.
    Honoured,
    /// No result of the executor's could depend on it.
    Harmless,
    Refused,
}

fn decoration(module: &Module, decoration: Decoration, target: Annotated) -> Treatment {
    use Decoration as D;
    match decoration {
        // Resources and their layout: `lower/variables.rs` and `lower/layout.rs`.
        D::DescriptorSet | D::Binding | D::Block | D::BufferBlock => Honoured,
        D::Offset | D::ArrayStride | D::MatrixStride | D::RowMajor | D::ColMajor => Honoured,
        // Inputs and outputs: `lower/ports.rs`.
        D::BuiltIn | D::Location | D::Component | D::Index => Honoured,
        // Constants are specialized first.
        D::SpecId => Honoured,
        // Floats: `lower/float_controls.rs`.
        D::NoContraction | D::FPFastMathMode => Honoured,
        D::FPRoundingMode if converts_to_float(module, target) => Honoured,
        // `lower/encoded.rs`.
        D::SaturatedToLargestFloat8NormalConversionEXT
            if converts_to_float(module, target) && is_float8(module, target) =>
        {
            Honoured
        }
        // Each access to memory that can change is made, in order, and all threads share one memory.
        D::Volatile | D::Coherent | D::Aliased | D::AliasedPointer => Honoured,
        // Equal code always gives equal bits.
        D::Invariant => Honoured,
        // Any index and any resource may differ between invocations.
        D::NonUniform => Honoured,

        // Permissions and promises, of which the executor takes no advantage.
        D::RelaxedPrecision | D::NoSignedWrap | D::NoUnsignedWrap => Harmless,
        D::Restrict | D::RestrictPointer | D::NonWritable | D::NonReadable | D::Constant => {
            Harmless
        }
        D::Uniform | D::UniformId | D::Alignment | D::AlignmentId => Harmless,
        D::MaxByteOffset | D::MaxByteOffsetId => Harmless,
        // They name the rule that the offsets and strides came from.
        D::GLSLShared | D::GLSLPacked => Harmless,
        // The caller gives each input's value at the pixel, whose one sample is at its centre.
        D::Flat | D::NoPerspective | D::Centroid | D::Sample | D::PerPrimitiveEXT => Harmless,
        // That sample is always covered, so to replace the coverage is to mask it.
        D::OverrideCoverageNV => Harmless,
        // They are for what comes after the shader. The caller gets the outputs as they are written.
        D::XfbBuffer | D::XfbStride | D::Stream => Harmless,
        D::ViewportRelativeNV | D::SecondaryViewportRelativeNV | D::PerViewNV => Harmless,
        // A subpass input is found by its binding.
        D::InputAttachmentIndex => Harmless,
        // Notes for reflection.
        D::CounterBuffer | D::UserSemantic | D::UserTypeGOOGLE => Harmless,
        // Nothing is linked, so only an import would be missed.
        D::LinkageAttributes if !is_imported(module, target) => Harmless,

        // There is no triangle whose vertices could be read.
        D::PerVertexKHR | D::ExplicitInterpAMD => Refused,
        _ => Refused,
    }
}

fn execution_mode(mode: ExecutionMode) -> Treatment {
    use ExecutionMode as M;
    match mode {
        // Workgroups: `lower/stage.rs`.
        M::LocalSize | M::LocalSizeId => Honoured,
        M::DerivativeGroupQuadsKHR | M::DerivativeGroupLinearKHR => Honoured,
        // Floats: `lower/float_controls.rs`.
        M::DenormPreserve | M::DenormFlushToZero | M::RoundingModeRTE | M::RoundingModeRTZ => {
            Honoured
        }
        M::SignedZeroInfNanPreserve | M::FPFastMathDefault => Honoured,
        // `FragCoord` and the outputs: `lower/ports.rs`.
        M::OriginUpperLeft | M::OriginLowerLeft | M::PixelCenterInteger => Honoured,
        M::DepthReplacing | M::StencilRefReplacingEXT => Honoured,
        // Invocations that part meet again at the end of the construct.
        M::SubgroupUniformControlFlowKHR | M::MaximallyReconvergesKHR => Honoured,
        // Every quad starts whole, and takes derivatives by itself.
        M::RequireFullQuadsKHR | M::QuadDerivativesKHR => Honoured,
        // An index is checked in all its bits.
        M::Shader64BitIndexingEXT => Honoured,

        // There is no depth or stencil test to move, or to make a promise to.
        M::EarlyFragmentTests | M::EarlyAndLateFragmentTestsAMD | M::PostDepthCoverage => Harmless,
        M::DepthGreater | M::DepthLess | M::DepthUnchanged => Harmless,
        M::StencilRefUnchangedFrontAMD
        | M::StencilRefGreaterFrontAMD
        | M::StencilRefLessFrontAMD => Harmless,
        M::StencilRefUnchangedBackAMD | M::StencilRefGreaterBackAMD | M::StencilRefLessBackAMD => {
            Harmless
        }
        // Only one fragment covers a pixel, so there is nothing to order.
        M::PixelInterlockOrderedEXT | M::PixelInterlockUnorderedEXT => Harmless,
        M::SampleInterlockOrderedEXT | M::SampleInterlockUnorderedEXT => Harmless,
        M::ShadingRateInterlockOrderedEXT | M::ShadingRateInterlockUnorderedEXT => Harmless,
        M::NonCoherentColorAttachmentReadEXT | M::NonCoherentDepthAttachmentReadEXT => Harmless,
        M::NonCoherentStencilAttachmentReadEXT => Harmless,
        // The caller gets every output.
        M::Xfb => Harmless,

        _ => Refused,
    }
}

fn image_operand(operand: ImageOperands) -> Treatment {
    use ImageOperands as I;
    match operand {
        // `lower/images.rs` and `lower/sampling.rs`.
        I::Bias | I::Lod | I::Grad | I::MinLod | I::Sample | I::SignExtend | I::ZeroExtend => {
            Honoured
        }
        I::ConstOffset | I::Offset | I::ConstOffsets | I::Offsets => Honoured,
        // Each access is made, in order, and all threads share one memory.
        I::VolatileTexel | I::NonPrivateTexel | I::MakeTexelAvailable | I::MakeTexelVisible => {
            Honoured
        }
        // A hint for a cache.
        I::Nontemporal => Harmless,
        _ => Refused,
    }
}

fn memory_operand(operand: MemoryAccess) -> Treatment {
    use MemoryAccess as M;
    match operand {
        // Each access to memory that can change is made, in order, and all threads share one memory.
        M::Volatile | M::NonPrivatePointer | M::MakePointerAvailable | M::MakePointerVisible => {
            Honoured
        }
        // Any address works, and the other is a hint for a cache.
        M::Aligned | M::Nontemporal => Harmless,
        _ => Refused,
    }
}

fn converts_to_float(module: &Module, target: Annotated) -> bool {
    let Annotated::Value(value) = target else {
        return false;
    };
    let opcode = match module
        .def_op(value)
        .map(|(op, operands)| (op.opcode(), operands))
    {
        Some((Some(Opcode::SpecConstantOp), &[Operand::Literal(inner), ..])) => {
            Some(Opcode(inner as u16))
        }
        other => other.and_then(|it| it.0),
    };
    // Specialization leaves the decoration on the constant that it has rounded.
    module.constant(value).is_some()
        || matches!(
            opcode,
            Some(Opcode::FConvert | Opcode::ConvertSToF | Opcode::ConvertUToF)
        )
}

fn is_float8(module: &Module, target: Annotated) -> bool {
    let Annotated::Value(value) = target else {
        return false;
    };
    // A vector and a cooperative matrix both name their component first.
    let ty = module.type_of(value);
    let component = module.type_operands(ty).first().and_then(|it| it.ty());
    Encoding::of(module, component.unwrap_or(ty)).is_some_and(|it| it.width() == 8)
}

fn is_imported(module: &Module, target: Annotated) -> bool {
    const IMPORT: Operand = Operand::Literal(1);
    let linkage = module.decoration(target, Decoration::LinkageAttributes);
    linkage.and_then(<[_]>::last) == Some(&IMPORT)
}

/// Accounts for all that these functions use, and for the entry point's outputs.
pub(super) fn check(module: &Module, functions: &[Function]) -> Result<()> {
    let mut walk = Walk {
        module,
        seen_values: IdMap::new(),
        seen_types: IdMap::new(),
        pending: Vec::new(),
    };
    for &variable in &module.entry_points()[0].interface {
        if module.storage_class(module.type_of(variable)) == Some(StorageClass::Output) {
            walk.reach(variable.into());
        }
    }
    for &function in functions {
        walk.annotations(function.into())?;
        function
            .params(module)
            .iter()
            .for_each(|&it| walk.reach(it.into()));
        for inst in code_of(module, function).filter(|&it| !module.is_debug_info(it)) {
            walk.instruction(inst)?;
        }
    }
    walk.finish()
}

/// Visits each value and type once, so a type that is vast when it is spelled out costs nothing.
struct Walk<'m> {
    module: &'m Module,
    seen_values: IdMap<Value, bool>,
    seen_types: IdMap<Type, bool>,
    pending: Vec<Annotated>,
}

impl Walk<'_> {
    fn reach(&mut self, operand: Operand) {
        let (seen, target) = match operand {
            Operand::Value(value) => (&mut self.seen_values[value], value.into()),
            Operand::Type(ty) => (&mut self.seen_types[ty], ty.into()),
            _ => return,
        };
        if !std::mem::replace(seen, true) {
            self.pending.push(target);
        }
    }

    fn instruction(&mut self, inst: Inst) -> Result<()> {
        let module = self.module;
        module.operands(inst).iter().for_each(|&it| self.reach(it));
        module
            .results(inst)
            .iter()
            .for_each(|&it| self.reach(it.into()));
        for flag in MemoryOperands::of(module, inst).flags() {
            self.accept(memory_operand(flag), "memory operand", flag, inst.into())?;
        }
        if let Some(op) = module.op(inst).opcode().and_then(ImageOp::of) {
            for flag in ImageArgs::of(module, inst, op).flags() {
                self.accept(image_operand(flag), "image operand", flag, inst.into())?;
            }
        }
        Ok(())
    }

    fn finish(mut self) -> Result<()> {
        let module = self.module;
        while let Some(target) = self.pending.pop() {
            self.annotations(target)?;
            let parts = match target {
                Annotated::Type(ty) => module.type_operands(ty),
                Annotated::Value(value) => {
                    module
                        .try_type_of(value)
                        .into_iter()
                        .for_each(|it| self.reach(it.into()));
                    match module.def(value) {
                        ValueDef::Global(inst) => module.operands(inst),
                        _ => &[],
                    }
                }
                Annotated::Function(_) => &[],
            };
            parts.iter().for_each(|&it| self.reach(it));
        }
        Ok(())
    }

    fn annotations(&self, target: Annotated) -> Result<()> {
        let (module, site) = (self.module, target.into());
        module
            .annotations(target)
            .iter()
            .try_for_each(|annotation| match annotation.kind() {
                AnnotationKind::Name(_) => Ok(()),
                AnnotationKind::Decoration(it) => {
                    self.accept(decoration(module, it, target), "decoration", it, site)
                }
                AnnotationKind::ExecutionMode(it) => {
                    self.accept(execution_mode(it), "execution mode", it, site)
                }
            })
    }

    fn accept(
        &self,
        treatment: Treatment,
        kind: &str,
        name: impl std::fmt::Display,
        site: Site,
    ) -> Result<()> {
        match treatment {
            Honoured | Harmless => Ok(()),
            Refused => unsupported(format_args!("the {kind} {name}"))
                .map_err(|it| it.at_site(self.module, site)),
        }
    }
}
