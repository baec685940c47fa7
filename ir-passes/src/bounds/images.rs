//! The coordinates, layers, levels and samples of image instructions.

use ir_core::conventions::{ImageAction, ImageArgs, ImageOp, pointee_of};
use ir_core::{
    Builder, ConstructKind, Decoration, Dim, ImageOperands, ImageType, Inst, Module, Opcode,
    Operand, Scalar, Value,
};
use smallvec::SmallVec;

use super::Feature;
use super::clamp::{self, Length, are_same, convert, is_zero, take_back, unsigned};
use crate::edit::{NESTING, inherit};
use crate::guards::numeric_of;

const FACES: u32 = 6;

/// The position of the coordinate among an instruction's operands.
const COORDINATE: usize = 1;

/// Whether an image instruction names a texel, level or sample that may not be there.
pub(super) fn has_work(module: &Module, inst: Inst, op: ImageOp) -> Result<bool, Feature> {
    use ImageAction::*;
    if !matches!(op.action, Fetch | Read | Write | TexelPointer | Size) {
        return Ok(false);
    }
    let args = ImageArgs::of(module, inst, op);
    let may_stray = |it: Option<Value>| it.is_some_and(|it| !is_zero(module, it));
    if ![args.coordinate, args.level, args.sample, args.offset]
        .into_iter()
        .any(may_stray)
    {
        return Ok(false);
    }
    let image = image_type(module, inst).ok_or("untyped pointers")?;
    let is_float = |it| !numeric_of(module, it).scalar.is_int();
    if matches!(image.dim, Dim::SubpassData | Dim::TileImageDataEXT) {
        Err("a chosen sample of a subpass input")
    } else if may_stray(args.level) && !has_levels(image) {
        Err("a chosen level of a storage image")
    } else if args.coordinate.is_some_and(is_float) {
        Err("a texel at a coordinate that is a float")
    } else if op.action == Write && is_deeply_nested(module, inst) {
        Err("a write to an image in control flow that nests so deep")
    } else {
        Ok(true)
    }
}

fn is_deeply_nested(module: &Module, inst: Inst) -> bool {
    let parent = |&it: &Inst| Some(module.parent_construct(module.block_of(it)?)?.inst(module));
    std::iter::successors(Some(inst), parent)
        .nth(NESTING)
        .is_some()
}

fn image_type(module: &Module, inst: Inst) -> Option<ImageType> {
    module.image_type(pointee_of(module, module.arg(inst, 0)))
}

fn has_levels(image: ImageType) -> bool {
    image.sampled != Some(false)
        && !image.multisampled
        && !matches!(image.dim, Dim::Buffer | Dim::Rect)
}

/// An image instruction that has work, which the builder is just before.
struct Site {
    inst: Inst,
    op: ImageOp,
    image: ImageType,
}

/// Bounds all that a read, texel pointer or query names. Returns whether that changed anything.
pub(super) fn bound(b: &mut Builder, inst: Inst) -> bool {
    let site = Site::of(b, inst);
    let mut changed = site.prepare(b);
    let args = site.args(b);
    // First, since the size depends on it.
    if args.level.is_some() {
        let position = site.position_of(b, ImageOperands::Lod);
        let levels = |b: &mut Builder| Length::Of(site.count(b, Opcode::ImageQueryLevels));
        changed |= clamp::operand(b, inst, position, levels);
    }
    if args.coordinate.is_some() {
        changed |= clamp::operand(b, inst, COORDINATE, |b| Length::Of(site.extent(b)));
    }
    if args.sample.is_some() && site.image.multisampled {
        let position = site.position_of(b, ImageOperands::Sample);
        let samples = |b: &mut Builder| Length::Of(site.count(b, Opcode::ImageQuerySamples));
        changed |= clamp::operand(b, inst, position, samples);
    }
    changed
}

/// Has a write run only if its texel is there, since a texel at the edge is another's to write.
/// Returns whether that changed anything.
pub(super) fn guard_write(b: &mut Builder, inst: Inst) -> bool {
    let site = Site::of(b, inst);
    let is_prepared = site.prepare(b);
    let mark = b.prev_inst(inst);
    let is_below = |b: &mut Builder, index: Value, length: Value| {
        let scalar = unsigned(numeric_of(b, index).scalar);
        let (index, length) = (convert(b, scalar, index), convert(b, scalar, length));
        match b.lt(index, length) {
            each if numeric_of(b, each).count > 1 => b.apply(Opcode::All, Scalar::BOOL, each),
            one => one,
        }
    };
    let (coordinate, extent) = (b.arg(inst, COORDINATE), site.extent(b));
    let mut is_inside = is_below(b, coordinate, extent);
    if let Some(sample) = site.args(b).sample {
        let samples = site.count(b, Opcode::ImageQuerySamples);
        let has_sample = is_below(b, sample, samples);
        is_inside = b.and(is_inside, has_sample);
    }
    if enclosing_condition(b, inst).is_some_and(|it| are_same(b, it, is_inside)) {
        take_back(b, mark, inst);
        return is_prepared;
    }
    b.if_then(is_inside, |b| b.append(inst));
    true
}

/// The condition of the `If` whose true block `inst` stands in.
fn enclosing_condition(module: &Module, inst: Inst) -> Option<Value> {
    let block = module.block_of(inst)?;
    match module.parent_construct(block)?.kind(module) {
        ConstructKind::If(it) if it.true_block(module) == block => {
            Some(module.arg(it.inst(module), 0))
        }
        _ => None,
    }
}

impl Site {
    fn of(module: &Module, inst: Inst) -> Self {
        let op = module.op(inst).opcode().and_then(ImageOp::of);
        let (op, image) = op
            .zip(image_type(module, inst))
            .expect("the walk found both");
        Self { inst, op, image }
    }

    fn args(&self, module: &Module) -> ImageArgs {
        ImageArgs::of(module, self.inst, self.op)
    }

    /// The position of the mask of optional operands.
    fn mask_position(&self) -> usize {
        COORDINATE + 1 + usize::from(self.op.action == ImageAction::Write)
    }

    /// The position of the level, offset or sample. No other operand of a texel comes before those.
    fn position_of(&self, module: &Module, flag: ImageOperands) -> usize {
        match self.op.action {
            ImageAction::Size | ImageAction::TexelPointer => module.operands(self.inst).len() - 1,
            _ => {
                let earlier = self.args(module).mask.0 & (flag.0 - 1);
                self.mask_position() + 1 + earlier.count_ones() as usize
            }
        }
    }

    /// How many components a coordinate needs, and how many the size has.
    fn components(&self) -> (u16, u16) {
        let layers = u16::from(self.image.arrayed);
        match self.image.dim {
            Dim::Cube => (3, 2 + layers),
            Dim::Dim3D => (3 + layers, 3 + layers),
            Dim::Dim1D | Dim::Buffer => (1 + layers, 1 + layers),
            _ => (2 + layers, 2 + layers),
        }
    }

    /// Leaves the coordinate no spare components, and adds any offset to it. Returns whether that
    /// changed anything.
    fn prepare(&self, b: &mut Builder) -> bool {
        let args = self.args(b);
        let Some(old) = args.coordinate else {
            return false;
        };
        let (count, scalar) = (self.components().0, numeric_of(b, old).scalar);
        let mut coordinate = old;
        if numeric_of(b, old).count > count {
            coordinate = b.swizzle(old, &[0, 1, 2, 3][..count.into()]);
        }
        if let Some(offset) = args.offset {
            // An offset is signed, whatever its type says.
            let signed = Scalar {
                width: numeric_of(b, offset).scalar.width,
                ..Scalar::I32
            };
            let offset = b.convert(signed, offset);
            let mut offset = b.convert(scalar, offset);
            if numeric_of(b, offset).count < count {
                let ty = b.scalar_type(scalar);
                let layer = b.zero(ty);
                offset = b.vector((offset, layer));
            }
            coordinate = b.add(coordinate, offset);
            let flags = ImageOperands::ConstOffset | ImageOperands::Offset;
            let mut operands = SmallVec::<[Operand; 8]>::from_slice(b.operands(self.inst));
            operands.remove(self.position_of(b, ImageOperands::ConstOffset));
            match args.mask.0 & !flags.0 {
                0 => operands.truncate(self.mask_position()),
                mask => operands[self.mask_position()] = Operand::Literal(mask),
            }
            b.set_operands(self.inst, &operands);
        }
        b.set_operand(self.inst, COORDINATE, coordinate);
        coordinate != old
    }

    /// The image itself, of which a texel pointer has only the pointer.
    fn handle(&self, b: &mut Builder) -> Value {
        let image = b.arg(self.inst, 0);
        if self.op.action != ImageAction::TexelPointer {
            return image;
        }
        let loaded = b.load(image);
        inherit(b, image, loaded, Decoration::NonUniform);
        loaded
    }

    fn count(&self, b: &mut Builder, query: Opcode) -> Value {
        let image = self.handle(b);
        b.apply(query, Scalar::U32, image)
    }

    /// How many values each component of the coordinate can have.
    fn extent(&self, b: &mut Builder) -> Value {
        let image = self.handle(b);
        let ty = Scalar::U32.vec(self.components().1);
        let size = if has_levels(self.image) {
            // One zero for either sign, so that `-O` merges this query with the shader's own.
            let level = self
                .args(b)
                .level
                .filter(|&it| b.constant_bits(it) != Some(0));
            let level = level.unwrap_or_else(|| b.value(0u32));
            b.apply(Opcode::ImageQuerySizeLod, ty, (image, level))
        } else {
            b.apply(Opcode::ImageQuerySize, ty, image)
        };
        match (self.image.dim, self.image.arrayed) {
            (Dim::Cube, false) => b.vector((size, FACES)),
            (Dim::Cube, true) => {
                let scale = b.vector([1, 1, FACES]);
                b.mul(size, scale)
            }
            _ => size,
        }
    }
}
