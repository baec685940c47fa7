//! Image instructions, whose shape the grammar has checked.

use super::{Checked, Kinds, Typing, always, any_of, bad_shape, broken, require};
use crate::{Dim, ImageOperands, ImageType, Opcode, Operand, StorageClass, Type, TypeKind};

/// How an instruction gets at texels.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Access {
    Sample { projects: bool, compares: bool },
    Gather { compares: bool },
    Fetch,
    Read,
    Write,
}

fn access(opcode: Opcode) -> Option<Access> {
    let sample = |projects, compares| Access::Sample { projects, compares };
    Some(match opcode {
        any_of!(
            ImageSampleImplicitLod ImageSampleExplicitLod
            ImageSparseSampleImplicitLod ImageSparseSampleExplicitLod
        ) => sample(false, false),
        any_of!(
            ImageSampleDrefImplicitLod ImageSampleDrefExplicitLod
            ImageSparseSampleDrefImplicitLod ImageSparseSampleDrefExplicitLod
        ) => sample(false, true),
        any_of!(ImageSampleProjImplicitLod ImageSampleProjExplicitLod) => sample(true, false),
        any_of!(ImageSampleProjDrefImplicitLod ImageSampleProjDrefExplicitLod) => {
            sample(true, true)
        }
        any_of!(ImageGather ImageSparseGather) => Access::Gather { compares: false },
        any_of!(ImageDrefGather ImageSparseDrefGather) => Access::Gather { compares: true },
        any_of!(ImageFetch ImageSparseFetch) => Access::Fetch,
        any_of!(ImageRead ImageSparseRead) => Access::Read,
        Opcode::ImageWrite => Access::Write,
        _ => return None,
    })
}

/// How many coordinates one layer has. A cube is sampled by a direction.
fn dimensions(image: &ImageType) -> u16 {
    match image.dim {
        Dim::Dim1D | Dim::Buffer => 1,
        Dim::Dim3D | Dim::Cube => 3,
        _ => 2,
    }
}

/// How many integers name a texel. A cube's face and layer share one.
fn texel_coordinates(image: &ImageType) -> u16 {
    dimensions(image) + u16::from(image.arrayed && image.dim != Dim::Cube)
}

impl Typing<'_> {
    pub(super) fn image_rule(&self, opcode: Opcode) -> Checked {
        if let Some(access) = access(opcode) {
            return self.access_texels(opcode, access);
        }
        match opcode {
            Opcode::SampledImage => self.combine(),
            Opcode::Image => {
                let (image, [sampled]) = (self.result()?, self.args()?);
                let fits = self.module.type_kind(sampled) == TypeKind::SampledImage { image };
                always(fits, "the result must be the operand's image")
            }
            Opcode::ImageTexelPointer => self.texel_pointer(),
            any_of!(ImageQuerySize ImageQuerySizeLod) => self.query_size(),
            any_of!(ImageQueryLevels ImageQuerySamples) => {
                self.image(self.args::<1>()?[0])?;
                self.scalar("the result", self.result()?, Kinds::INT)
                    .map(drop)
            }
            Opcode::ImageQueryLod => {
                let [sampled, coordinates] = self.args()?;
                let image = self.sampled_image(sampled)?;
                self.sized("the result", self.result()?, Kinds::FLOAT, 2)?;
                self.coordinates(coordinates, Kinds::FLOAT, dimensions(&image))
            }
            Opcode::ImageSparseTexelsResident => {
                self.scalar("the code", self.args::<1>()?[0], Kinds::INT)?;
                self.scalar("the result", self.result()?, Kinds::BOOL)
                    .map(drop)
            }
            _ => Ok(()),
        }
    }

    fn image(&self, ty: Type) -> Checked<ImageType> {
        let image = self.module.image_type(ty);
        image.ok_or_else(|| broken("an image is needed"))
    }

    fn sampled_image(&self, ty: Type) -> Checked<ImageType> {
        match self.module.type_kind(ty) {
            TypeKind::SampledImage { image } => self.image(image),
            _ => Err(broken("a sampled image is needed")),
        }
    }

    fn coordinates(&self, ty: Type, kinds: Kinds, least: u16) -> Checked {
        let count = self.numeric("the coordinates", ty, kinds)?.count;
        require(count >= least, "the image needs more coordinates")
    }

    fn combine(&self) -> Checked {
        let (result, [image, sampler]) = (self.result()?, self.args()?);
        let (image, combined) = (self.image(image)?, self.sampled_image(result)?);
        let is_sampler = self.module.type_kind(sampler) == TypeKind::Sampler;
        always(is_sampler, "a sampler is needed")?;
        let key = |it: ImageType| (it.texel, it.dim, it.arrayed, it.multisampled);
        always(
            key(image) == key(combined),
            "the result must hold an image like the operand",
        )
    }

    fn texel_pointer(&self) -> Checked {
        let (result, [pointer, coordinates, sample]) = (self.result()?, self.args()?);
        let image = self.image(self.pointer(pointer)?.1)?;
        self.coordinates(coordinates, Kinds::INT, texel_coordinates(&image))?;
        self.scalar("the sample", sample, Kinds::INT)?;
        let (class, texel) = self.pointer(result)?;
        // `AtomicFloat16VectorNV` points to several halves at once.
        require(
            class == StorageClass::Image
                && (texel == image.texel || self.component(texel).is_some()),
            "the result must point to the image's texel type, in the storage class Image",
        )
    }

    fn query_size(&self) -> Checked {
        let ([image], level) = self.leading()?;
        let image = self.image(image)?;
        if let &[level] = level {
            self.scalar("the level", self.type_of(level)?, Kinds::INT)?;
        }
        let count = dimensions(&image) - u16::from(image.dim == Dim::Cube);
        let count = count + u16::from(image.arrayed);
        self.sized("the result", self.result()?, Kinds::INT, count)
            .map(drop)
    }

    fn access_texels(&self, opcode: Opcode, access: Access) -> Checked {
        let ([image, coordinates], mut rest) = self.leading()?;
        let filters = matches!(access, Access::Sample { .. } | Access::Gather { .. });
        let image = match filters {
            true => self.sampled_image(image)?,
            false => self.image(image)?,
        };
        let layered = dimensions(&image) + u16::from(image.arrayed);
        let (kinds, least) = match access {
            Access::Sample { projects, .. } => (Kinds::FLOAT, layered + u16::from(projects)),
            Access::Gather { .. } => (Kinds::FLOAT, layered),
            Access::Fetch | Access::Read | Access::Write => (Kinds::INT, texel_coordinates(&image)),
        };
        self.coordinates(coordinates, kinds, least)?;

        let mut third = || self.type_of(*rest.split_off_first().ok_or_else(bad_shape)?);
        match access {
            Access::Sample { compares: true, .. } | Access::Gather { compares: true } => {
                self.scalar("the depth reference", third()?, Kinds::FLOAT)?;
            }
            Access::Gather { .. } => drop(self.scalar("the component", third()?, Kinds::INT)?),
            _ => {}
        }
        let texel = match access {
            Access::Write => third()?,
            _ => self.texel_of_result(opcode)?,
        };
        let scalar = match access {
            Access::Sample { compares: true, .. } => {
                self.scalar("the texel", texel, Kinds::NUMBER)?
            }
            Access::Read | Access::Write => self.numeric("the texel", texel, Kinds::NUMBER)?.scalar,
            _ => self.sized("the texel", texel, Kinds::NUMBER, 4)?,
        };
        let declared = self.module.numeric(image.texel);
        require(
            declared.is_none_or(|declared| declared.scalar == scalar),
            "the texel must be made of the image's component type",
        )?;
        let mask = ImageOperands(rest.first().and_then(|it| it.literal()).unwrap_or(0));
        let is_explicit = matches!(
            opcode,
            any_of!(
                ImageSampleExplicitLod ImageSampleDrefExplicitLod ImageSampleProjExplicitLod
                ImageSampleProjDrefExplicitLod ImageSparseSampleExplicitLod
                ImageSparseSampleDrefExplicitLod
            )
        );
        let has_level = mask.contains(ImageOperands::Lod) != mask.contains(ImageOperands::Grad);
        always(
            has_level || !is_explicit,
            "it needs either a level or gradients",
        )?;
        self.image_operands(&image, filters, rest)
    }

    /// A sparse instruction gives a residency code before its texel.
    fn texel_of_result(&self, opcode: Opcode) -> Checked<Type> {
        let result = self.result()?;
        if opcode < Opcode::ImageSparseSampleImplicitLod {
            return Ok(result);
        }
        let mut members = self.module.members(result);
        let [Some(code), Some(texel), None] = [(); 3].map(|()| members.next()) else {
            return Err(broken("the result must be a struct of a code and a texel"));
        };
        self.scalar("the code", code, Kinds::INT).map(|_| texel)
    }

    fn image_operands(&self, image: &ImageType, filters: bool, operands: &[Operand]) -> Checked {
        use ImageOperands as Has;
        let mask = Has(operands.first().and_then(|it| it.literal()).unwrap_or(0));
        always(
            mask.contains(Has::Sample) == image.multisampled || filters,
            "a multisampled image, and no other, needs a Sample operand",
        )?;
        let plane = dimensions(image);
        let level = if filters { Kinds::FLOAT } else { Kinds::INT };
        // In the order of their bits. A count of 0 is the array of a gather's offsets.
        let parameters = [
            (Has::Bias, "the bias", Kinds::FLOAT, 1),
            (Has::Lod, "the level", level, 1),
            (Has::Grad, "a gradient", Kinds::FLOAT, plane),
            (Has::Grad, "a gradient", Kinds::FLOAT, plane),
            (Has::ConstOffset, "the offset", Kinds::INT, plane),
            (Has::Offset, "the offset", Kinds::INT, plane),
            (Has::ConstOffsets, "each offset", Kinds::INT, 0),
            (Has::Sample, "the sample", Kinds::INT, 1),
            (Has::MinLod, "the least level", Kinds::FLOAT, 1),
            (Has::MakeTexelAvailable, "the scope", Kinds::INT, 1),
            (Has::MakeTexelVisible, "the scope", Kinds::INT, 1),
        ];
        let given = parameters.iter().filter(|it| mask.contains(it.0));
        for (&operand, &(_, what, kinds, count)) in operands.iter().skip(1).zip(given) {
            let ty = self.type_of(operand)?;
            match (count, self.module.type_kind(ty)) {
                (0, TypeKind::Array { element, .. }) if self.module.part_count(ty) == Some(4) => {
                    self.sized(what, element, kinds, 2)?
                }
                (0, _) => return Err(broken("the offsets must be an array of four")),
                _ => self.sized(what, ty, kinds, count)?,
            };
        }
        Ok(())
    }
}
