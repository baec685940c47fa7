//! Image instructions, whose shape the grammar has checked.

use super::{Checked, Fault, Kinds, Number, Typing, bad_shape, broken, is_constant, require};
use crate::conventions::{ImageAction as Action, ImageOp};
use crate::{Dim, ImageOperands, ImageType, Opcode, Operand, StorageClass, Type, TypeKind};

const WRONG_KIND: &str = "the instruction does not take an image of this kind";

/// Whether an image can have several levels.
fn has_levels(image: &ImageType) -> bool {
    matches!(image.dim, Dim::Dim1D | Dim::Dim2D | Dim::Dim3D | Dim::Cube) && !image.multisampled
}

/// Checks that `image` is of a kind that can be accessed in this way.
fn check_access(op: ImageOp, image: &ImageType) -> Checked {
    let (dim, is_single) = (image.dim, !image.multisampled);
    let is_allowed = match op.action {
        Action::Sample if op.projects => {
            is_single
                && !image.arrayed
                && matches!(dim, Dim::Dim1D | Dim::Dim2D | Dim::Dim3D | Dim::Rect)
        }
        Action::Sample => is_single,
        Action::Gather => is_single && matches!(dim, Dim::Dim2D | Dim::Cube | Dim::Rect),
        Action::Fetch => image.sampled == Some(true) && dim != Dim::Cube,
        Action::Read => image.sampled != Some(true) && dim != Dim::TileImageDataEXT,
        _ => image.sampled != Some(true) && !is_attachment(image),
    };
    require(is_allowed, WRONG_KIND)
}

fn is_attachment(image: &ImageType) -> bool {
    matches!(image.dim, Dim::SubpassData | Dim::TileImageDataEXT)
}

/// Checks that the optional operands in `mask` go with the instruction, the image and each other.
fn check_mask(op: ImageOp, image: &ImageType, mask: ImageOperands) -> Checked {
    use ImageOperands as Has;
    let count = |all: &[Has]| all.iter().filter(|&&it| mask.contains(it)).count();
    let (implicit, gathers) = (op.implicit, op.action == Action::Gather);
    let explicit = op.action == Action::Sample && !implicit;
    require(
        !explicit || count(&[Has::Lod, Has::Grad]) == 1,
        "it needs either a level or gradients",
    )?;
    require(
        mask.contains(Has::Sample) == image.multisampled,
        "a multisampled image, and no other, needs a Sample operand",
    )?;
    if mask == Has::None {
        return Ok(());
    }
    require(
        count(&[
            Has::ConstOffset,
            Has::Offset,
            Has::ConstOffsets,
            Has::Offsets,
        ]) < 2
            && count(&[Has::Bias, Has::Lod]) < 2
            && count(&[Has::SignExtend, Has::ZeroExtend]) < 2,
        "two of the image operands exclude each other",
    )?;
    let (levels, is_flat) = (has_levels(image), image.dim != Dim::Cube);
    // AMD's extensions give a level to gathers, reads and writes, and a bias to gathers.
    let allowed = [
        (Has::Bias, levels && (implicit || gathers)),
        // Outside fragment shaders, glslang samples a rectangle at level 0.
        (Has::Lod, explicit || levels && !implicit),
        (Has::Grad, explicit),
        (Has::ConstOffset, is_flat),
        (Has::Offset, is_flat),
        (Has::ConstOffsets, is_flat && gathers),
        (Has::Offsets, is_flat && gathers),
        (
            Has::MinLod,
            levels && (implicit || mask.contains(Has::Grad)),
        ),
        (Has::MakeTexelAvailable, op.action == Action::Write),
        (Has::MakeTexelVisible, op.action == Action::Read),
    ];
    match allowed
        .into_iter()
        .find(|&(it, is_allowed)| mask.contains(it) && !is_allowed)
    {
        Some((operand, _)) => Err(Fault::types(format_args!(
            "the operand {operand} does not go with this instruction and image"
        ))),
        None => Ok(()),
    }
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
    /// `None` if `opcode` has no rule here.
    pub(super) fn image_rule(&self, opcode: Opcode) -> Option<Checked> {
        let Some(op) = ImageOp::of(opcode) else {
            return match opcode {
                Opcode::SampledImage => Some(self.combine()),
                Opcode::Image => Some(self.separate()),
                _ => None,
            };
        };
        Some(match op.action {
            Action::TexelPointer => self.texel_pointer(),
            Action::Size => self.query_size(),
            Action::Levels | Action::Samples => self.query_count(op.action),
            Action::Lod => self.query_level(),
            Action::Sample | Action::Gather | Action::Fetch | Action::Read | Action::Write => {
                self.access_texels(op)
            }
        })
    }

    fn separate(&self) -> Checked {
        let (image, [sampled]) = (self.result()?, self.args()?);
        let fits = self.module.type_kind(sampled) == TypeKind::SampledImage { image };
        require(fits, "the result must be the operand's image")
    }

    fn query_count(&self, action: Action) -> Checked {
        let image = self.image(self.args::<1>()?[0])?;
        self.scalar("the result", self.result()?, Kinds::INT)?;
        let has_them = match action {
            Action::Samples => image.dim == Dim::Dim2D && image.multisampled,
            _ => has_levels(&ImageType {
                multisampled: false,
                ..image
            }),
        };
        require(has_them, WRONG_KIND)
    }

    fn query_level(&self) -> Checked {
        let [sampled, coordinates] = self.args()?;
        let image = self.sampled_image(sampled)?;
        self.sized("the result", self.result()?, Kinds::FLOAT, 2)?;
        self.coordinates(coordinates, Kinds::FLOAT, dimensions(&image))?;
        require(
            has_levels(&ImageType {
                multisampled: false,
                ..image
            }),
            WRONG_KIND,
        )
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
        require(
            count.known().is_none_or(|it| it >= least),
            "the image needs more coordinates",
        )
    }

    fn combine(&self) -> Checked {
        let (result, [image, sampler]) = (self.result()?, self.args()?);
        let (image, combined) = (self.image(image)?, self.sampled_image(result)?);
        let is_sampler = self.module.type_kind(sampler) == TypeKind::Sampler;
        require(is_sampler, "a sampler is needed")?;
        let key = |it: ImageType| (it.texel, it.dim, it.arrayed, it.multisampled, it.sampled);
        require(
            key(image) == key(combined),
            "the result must hold an image like the operand",
        )
    }

    fn texel_pointer(&self) -> Checked {
        let [pointer, coordinates, sample] = self.args()?;
        self.point_to_texel(self.pointer(pointer)?.1, coordinates, sample)
    }

    pub(super) fn point_to_texel(&self, image: Type, coordinates: Type, sample: Type) -> Checked {
        let image = self.image(image)?;
        require(!is_attachment(&image), WRONG_KIND)?;
        self.coordinates(coordinates, Kinds::INT, texel_coordinates(&image))?;
        self.scalar("the sample", sample, Kinds::INT)?;
        let (class, texel) = self.pointee(self.result()?)?;
        // `AtomicFloat16VectorNV` points to several halves at once.
        let is_halves = |ty| {
            let numeric = self.module.numeric(ty);
            numeric.is_some_and(|it| !it.scalar.is_int() && it.scalar.width == 16 && it.count > 1)
        };
        require(
            class == StorageClass::Image
                && texel.is_none_or(|it| it == image.texel || is_halves(it)),
            "the result must point to the image's texel type, in the storage class Image",
        )
    }

    fn query_size(&self) -> Checked {
        let ([image], level) = self.leading()?;
        let image = self.image(image)?;
        if let &[level] = level {
            self.scalar("the level", self.type_of(level)?, Kinds::INT)?;
            require(has_levels(&image), WRONG_KIND)?;
        } else {
            let needs_level = has_levels(&image) && image.sampled == Some(true);
            require(!needs_level && !is_attachment(&image), WRONG_KIND)?;
        }
        let count = dimensions(&image) - u16::from(image.dim == Dim::Cube);
        let count = count + u16::from(image.arrayed);
        self.sized("the result", self.result()?, Kinds::INT, count)
            .map(drop)
    }

    fn access_texels(&self, op: ImageOp) -> Checked {
        let ([image, coordinates], mut rest) = self.leading()?;
        let filters = matches!(op.action, Action::Sample | Action::Gather);
        let image = match filters {
            true => self.sampled_image(image)?,
            false => self.image(image)?,
        };
        check_access(op, &image)?;
        let layered = dimensions(&image) + u16::from(image.arrayed);
        let (kinds, least) = match filters {
            true => (Kinds::FLOAT, layered + u16::from(op.projects)),
            false => (Kinds::INT, texel_coordinates(&image)),
        };
        self.coordinates(coordinates, kinds, least)?;

        let mut third = || self.type_of(*rest.split_off_first().ok_or_else(bad_shape)?);
        if op.compares {
            self.scalar("the depth reference", third()?, Kinds::FLOAT)?;
        } else if op.action == Action::Gather {
            self.scalar("the component", third()?, Kinds::INT)?;
        }
        let texel = match op.action {
            Action::Write => third()?,
            _ => self.texel_of_result(op)?,
        };
        let scalar = match op.action {
            Action::Sample if op.compares => self.scalar("the texel", texel, Kinds::NUMBER)?,
            Action::Read | Action::Write => self.numeric("the texel", texel, Kinds::NUMBER)?.scalar,
            _ => self.sized("the texel", texel, Kinds::NUMBER, 4)?,
        };
        let declared = Number::of(self.module, image.texel);
        require(
            declared.is_none_or(|declared| declared.scalar == scalar),
            "the texel must be made of the image's component type",
        )?;
        let mask = ImageOperands(rest.first().and_then(|it| it.literal()).unwrap_or(0));
        check_mask(op, &image, mask)?;
        self.image_operands(&image, filters, rest)
    }

    /// A sparse instruction gives a residency code before its texel.
    fn texel_of_result(&self, op: ImageOp) -> Checked<Type> {
        let result = self.result()?;
        if !op.is_sparse {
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
        let &[Operand::Literal(mask), _, ..] = operands else {
            return Ok(());
        };
        let mask = Has(mask);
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
            (Has::Offsets, "each offset", Kinds::INT, 0),
        ];
        let given = parameters.iter().filter(|it| mask.contains(it.0));
        for (&operand, &(which, what, kinds, count)) in operands.iter().skip(1).zip(given) {
            let (value, ty) = self.value(operand)?;
            match (count, self.module.type_kind(ty)) {
                (0, TypeKind::Array { element, .. }) if self.module.part_count(ty) == Some(4) => {
                    self.sized(what, element, kinds, 2)?
                }
                (0, _) => return Err(broken("the offsets must be an array of four")),
                _ => self.sized(what, ty, kinds, count)?,
            };
            require(
                !matches!(which, Has::ConstOffset | Has::ConstOffsets)
                    || is_constant(self.module, value),
                "the offset must be a constant",
            )?;
        }
        Ok(())
    }
}
