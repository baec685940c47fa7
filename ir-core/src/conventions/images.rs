//! SPIR-V's image instructions, taken apart.

use crate::{ImageOperands, ImageType, Inst, Module, Opcode, Type, TypeKind, Value};

/// What an image instruction does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ImageAction {
    /// It filters texels through a sampler.
    Sample,
    /// It gives one component of each of the four texels that a filter would mix.
    Gather,
    /// It reads one texel of a sampled image.
    Fetch,
    /// It reads one texel of a storage image or a subpass input.
    Read,
    /// It writes one texel.
    Write,
    /// It makes a pointer to one texel, for atomic operations.
    TexelPointer,
    /// It asks for the size.
    Size,
    /// It asks which level of detail a sample would use.
    Lod,
    /// It asks how many levels there are.
    Levels,
    /// It asks how many samples a texel has.
    Samples,
}

/// What an image opcode says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ImageOp {
    /// What it does.
    pub action: ImageAction,
    /// Whether it compares depths with a reference.
    pub compares: bool,
    /// Whether the coordinate ends with a divisor.
    pub projects: bool,
    /// Whether the level of detail comes from derivatives.
    pub implicit: bool,
    /// Whether its result is a struct of a code of residency and the usual result.
    pub is_sparse: bool,
}

impl ImageOp {
    /// `None` for an opcode that is no image instruction of core SPIR-V for shaders.
    #[inline]
    pub fn of(opcode: Opcode) -> Option<Self> {
        use {ImageAction as A, Opcode as O};
        let plain = Self::without_residency(opcode);
        let (action, compares, projects, implicit) = match plain {
            O::ImageSampleImplicitLod => (A::Sample, false, false, true),
            O::ImageSampleExplicitLod => (A::Sample, false, false, false),
            O::ImageSampleDrefImplicitLod => (A::Sample, true, false, true),
            O::ImageSampleDrefExplicitLod => (A::Sample, true, false, false),
            O::ImageSampleProjImplicitLod => (A::Sample, false, true, true),
            O::ImageSampleProjExplicitLod => (A::Sample, false, true, false),
            O::ImageSampleProjDrefImplicitLod => (A::Sample, true, true, true),
            O::ImageSampleProjDrefExplicitLod => (A::Sample, true, true, false),
            O::ImageGather => (A::Gather, false, false, false),
            O::ImageDrefGather => (A::Gather, true, false, false),
            O::ImageFetch => (A::Fetch, false, false, false),
            O::ImageRead => (A::Read, false, false, false),
            O::ImageWrite => (A::Write, false, false, false),
            O::ImageTexelPointer => (A::TexelPointer, false, false, false),
            O::ImageQuerySize | O::ImageQuerySizeLod => (A::Size, false, false, false),
            O::ImageQueryLod => (A::Lod, false, false, true),
            O::ImageQueryLevels => (A::Levels, false, false, false),
            O::ImageQuerySamples => (A::Samples, false, false, false),
            _ => return None,
        };
        Some(Self {
            action,
            compares,
            projects,
            implicit,
            is_sparse: plain != opcode,
        })
    }

    /// The opcode that a sparse one is, apart from its code of residency. Others stay as they are.
    #[inline]
    pub fn without_residency(opcode: Opcode) -> Opcode {
        use Opcode as O;
        match opcode {
            O::ImageSparseSampleImplicitLod => O::ImageSampleImplicitLod,
            O::ImageSparseSampleExplicitLod => O::ImageSampleExplicitLod,
            O::ImageSparseSampleDrefImplicitLod => O::ImageSampleDrefImplicitLod,
            O::ImageSparseSampleDrefExplicitLod => O::ImageSampleDrefExplicitLod,
            O::ImageSparseSampleProjImplicitLod => O::ImageSampleProjImplicitLod,
            O::ImageSparseSampleProjExplicitLod => O::ImageSampleProjExplicitLod,
            O::ImageSparseSampleProjDrefImplicitLod => O::ImageSampleProjDrefImplicitLod,
            O::ImageSparseSampleProjDrefExplicitLod => O::ImageSampleProjDrefExplicitLod,
            O::ImageSparseFetch => O::ImageFetch,
            O::ImageSparseGather => O::ImageGather,
            O::ImageSparseDrefGather => O::ImageDrefGather,
            O::ImageSparseRead => O::ImageRead,
            _ => opcode,
        }
    }
}

/// The operands of an image instruction, after the image itself.
#[derive(Clone, Copy, Debug, Default)]
pub struct ImageArgs {
    /// Where in the image.
    pub coordinate: Option<Value>,
    /// The depth to compare with, the component to gather, or the texel to write.
    pub third: Option<Value>,
    /// What is added to an implicit level of detail.
    pub bias: Option<Value>,
    /// The level of detail, also of a query for the size.
    pub level: Option<Value>,
    /// The derivatives along x and y.
    pub gradients: Option<[Value; 2]>,
    /// `ConstOffset` or `Offset`: what is added to the texel's coordinate.
    pub offset: Option<Value>,
    /// `ConstOffsets` or `Offsets`: an array with an offset for each texel of a gather.
    pub offsets: Option<Value>,
    /// Which sample of a multisampled image, also of a texel pointer.
    pub sample: Option<Value>,
    /// The least level of detail.
    pub min_level: Option<Value>,
    /// The scope of `MakeTexelAvailable` or `MakeTexelVisible`.
    pub scope: Option<Value>,
    /// All the optional operands. Some, such as `SignExtend`, are only a bit here.
    pub mask: ImageOperands,
}

impl ImageArgs {
    /// `op` is that of the instruction.
    pub fn of(module: &Module, inst: Inst, op: ImageOp) -> Self {
        let mut values = module.args(inst).skip(1);
        let mask = module.operands(inst).iter().find_map(|it| it.literal());
        let mask = ImageOperands(mask.unwrap_or(0));
        let mut args = Self {
            mask,
            ..Self::default()
        };
        if op.action == ImageAction::Size {
            args.level = values.next();
            return args;
        }
        args.coordinate = values.next();
        if op.action == ImageAction::TexelPointer {
            args.sample = values.next();
            return args;
        }
        if op.compares || matches!(op.action, ImageAction::Gather | ImageAction::Write) {
            args.third = values.next();
        }
        // The parameters follow in the order of their bits.
        let mut take = |flag| mask.contains(flag).then(|| values.next()).flatten();
        args.bias = take(ImageOperands::Bias);
        args.level = take(ImageOperands::Lod);
        let gradients = take(ImageOperands::Grad).zip(take(ImageOperands::Grad));
        args.gradients = gradients.map(Into::into);
        args.offset = take(ImageOperands::ConstOffset).or(take(ImageOperands::Offset));
        args.offsets = take(ImageOperands::ConstOffsets);
        args.sample = take(ImageOperands::Sample);
        args.min_level = take(ImageOperands::MinLod);
        let available = take(ImageOperands::MakeTexelAvailable);
        args.scope = available.or(take(ImageOperands::MakeTexelVisible));
        args.offsets = args.offsets.or(take(ImageOperands::Offsets));
        args
    }

    /// Each bit of the mask alone, for a consumer to account for.
    pub fn flags(&self) -> impl Iterator<Item = ImageOperands> + use<> {
        super::memory_operands::bits(self.mask.0).map(ImageOperands)
    }
}

/// The image of an image type or sampled image type.
pub fn image_of(module: &Module, ty: Type) -> Option<ImageType> {
    match module.type_kind(ty) {
        TypeKind::SampledImage { image } => module.image_type(image),
        _ => module.image_type(ty),
    }
}
