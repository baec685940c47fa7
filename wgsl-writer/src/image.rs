//! SPIR-V's image instructions, taken apart.

use ir_core::{ImageOperands, ImageType, Inst, Module, Opcode, Type, TypeKind, Value};

use crate::survey::Behaviour;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ImageAction {
    Sample,
    Gather,
    Fetch,
    Read,
    Write,
    Size,
    Levels,
    Samples,
}

/// What an image opcode says.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ImageOp {
    pub(crate) action: ImageAction,
    pub(crate) compares: bool,
    pub(crate) projects: bool,
    /// Whether the level of detail comes from derivatives.
    pub(crate) implicit: bool,
}

impl ImageOp {
    #[inline]
    pub(crate) fn of(opcode: Opcode) -> Option<Self> {
        use ImageAction::{Fetch, Gather, Levels, Read, Sample, Samples, Size, Write};
        let (action, compares, projects, implicit) = match opcode {
            Opcode::ImageSampleImplicitLod => (Sample, false, false, true),
            Opcode::ImageSampleExplicitLod => (Sample, false, false, false),
            Opcode::ImageSampleDrefImplicitLod => (Sample, true, false, true),
            Opcode::ImageSampleDrefExplicitLod => (Sample, true, false, false),
            Opcode::ImageSampleProjImplicitLod => (Sample, false, true, true),
            Opcode::ImageSampleProjExplicitLod => (Sample, false, true, false),
            Opcode::ImageSampleProjDrefImplicitLod => (Sample, true, true, true),
            Opcode::ImageSampleProjDrefExplicitLod => (Sample, true, true, false),
            Opcode::ImageGather => (Gather, false, false, false),
            Opcode::ImageDrefGather => (Gather, true, false, false),
            Opcode::ImageFetch => (Fetch, false, false, false),
            Opcode::ImageRead => (Read, false, false, false),
            Opcode::ImageWrite => (Write, false, false, false),
            Opcode::ImageQuerySize | Opcode::ImageQuerySizeLod => (Size, false, false, false),
            Opcode::ImageQueryLevels => (Levels, false, false, false),
            Opcode::ImageQuerySamples => (Samples, false, false, false),
            _ => return None,
        };
        Some(Self {
            action,
            compares,
            projects,
            implicit,
        })
    }

    pub(crate) fn behaviour(self) -> Behaviour {
        match self.action {
            ImageAction::Read => Behaviour::READS,
            ImageAction::Write => Behaviour::WRITES,
            _ if self.implicit => Behaviour::CONVERGENT,
            _ => Behaviour::NONE,
        }
    }
}

/// The operands of an image instruction.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct ImageArgs {
    pub(crate) coordinate: Option<Value>,
    /// The depth to compare with, the component to gather, or the texel to write.
    pub(crate) third: Option<Value>,
    pub(crate) bias: Option<Value>,
    pub(crate) level: Option<Value>,
    pub(crate) gradients: Option<[Value; 2]>,
    pub(crate) offset: Option<Value>,
    pub(crate) offsets: Option<Value>,
    pub(crate) sample: Option<Value>,
    pub(crate) min_level: Option<Value>,
    pub(crate) mask: ImageOperands,
}

impl ImageArgs {
    pub(crate) fn of(module: &Module, inst: Inst, op: ImageOp) -> Self {
        let mut values = module.args(inst).skip(1);
        let mask = module.operands(inst).iter().find_map(|it| it.literal());
        let mut args = Self {
            mask: ImageOperands(mask.unwrap_or(0)),
            ..Self::default()
        };
        if op.action == ImageAction::Size {
            args.level = values.next();
            return args;
        }
        args.coordinate = values.next();
        if op.compares || matches!(op.action, ImageAction::Gather | ImageAction::Write) {
            args.third = values.next();
        }
        let mask = args.mask;
        let mut take = |flag| mask.contains(flag).then(|| values.next()).flatten();
        args.bias = take(ImageOperands::Bias);
        args.level = take(ImageOperands::Lod);
        let gradients = take(ImageOperands::Grad).zip(take(ImageOperands::Grad));
        args.gradients = gradients.map(Into::into);
        args.offset = take(ImageOperands::ConstOffset).or(take(ImageOperands::Offset));
        args.offsets = take(ImageOperands::ConstOffsets);
        args.sample = take(ImageOperands::Sample);
        args.min_level = take(ImageOperands::MinLod);
        args
    }
}

/// The image of an image type or sampled image type.
pub(crate) fn image_of(module: &Module, ty: Type) -> Option<ImageType> {
    match module.type_kind(ty) {
        TypeKind::SampledImage { image } => module.image_type(image),
        _ => module.image_type(ty),
    }
}
