//! Samples of integer textures, as functions that gather or fetch.
//!
//! Such a texture has only the nearest filter. A gather reads level 0 of a 2D texture or a cube
//! with the sampler's address modes, so the coordinate moves to where the wanted texel is the
//! gather's last. All else is fetched, with the coordinate clamped to the edge.

use ir_core::conventions::{ImageAction, ImageArgs, ImageOp, image_of};
use ir_core::hash::FastMap;
use ir_core::{
    Builder, BuiltinFn, Constant, Decoration, Dim, Function, ImageOperands, ImageType, Inst,
    Module, Opcode, Operand, Scalar, Type, TypeKind, Value,
};

use super::{named, replace};
use crate::edit::{has_decoration, operands_of, result};

/// How far into a texel a gather is made. From there the footprint starts at that texel, with a
/// margin for rounding on both sides.
const INTO_TEXEL: f32 = 0.75;

/// How closely the lowering follows a sample.
#[doc(hidden)]
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum IntegerSample {
    Exact,
    /// Past level 0 the coordinate is clamped, and the sampler's range of levels is ignored.
    ClampedPastLevelZero,
    /// The sampler is ignored.
    Clamped,
    /// A cube cannot be fetched from, so only level 0 is read.
    OnlyLevelZero,
}

impl IntegerSample {
    /// `None` for an instruction that [`lower_integer_sampling`] leaves alone.
    #[inline]
    pub fn of(module: &Module, inst: Inst, op: ImageOp) -> Option<Self> {
        if op.action != ImageAction::Sample || op.compares || op.is_sparse {
            return None;
        }
        let image = image_of(module, module.type_of(module.arg(inst, 0)))?;
        module
            .numeric(image.texel)
            .filter(|it| it.scalar.is_int())?;
        let is_base = is_at_level_zero(module, &ImageArgs::of(module, inst, op));
        match image.dim {
            Dim::Dim1D | Dim::Dim3D => Some(Self::Clamped),
            Dim::Dim2D | Dim::Cube if is_base => Some(Self::Exact),
            Dim::Dim2D => Some(Self::ClampedPastLevelZero),
            Dim::Cube => Some(Self::OnlyLevelZero),
            _ => None,
        }
    }
}

fn is_at_level_zero(module: &Module, args: &ImageArgs) -> bool {
    let level = args.level.and_then(|it| module.constant(it));
    matches!(level, Some(Constant::Null | Constant::Scalar(0)))
}

/// Rewrites each sample of an integer texture as gathers and fetches of the nearest texel.
///
/// Level 0 of a 2D texture, an array of them or a cube keeps the sampler's address modes. Other
/// levels, and 1D and 3D textures, are clamped to their edge, and a cube is read only at level 0.
/// Coordinates must be normalised, and the sampler's bias and range of levels are not applied.
pub fn lower_integer_sampling(module: &mut Module) -> bool {
    let samples = Vec::from_iter(module.walk_functions().filter_map(|inst| {
        let op = ImageOp::of(module.op(inst).opcode()?)?;
        Some((inst, op, IntegerSample::of(module, inst, op)?))
    }));
    let mut functions = FastMap::<Sampling, Function>::default();
    for &(inst, op, fidelity) in &samples {
        let b = &mut Builder::before(module, inst);
        let (sampling, args) = Sampling::of(b, inst, op, fidelity);
        let function = functions.entry(sampling);
        let function = *function.or_insert_with(|| sampling.define(b, &args));
        let texel = b.call(function, args.as_slice());
        replace(module, inst, texel);
    }
    module.forget_uses();
    !samples.is_empty()
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Level {
    Zero,
    /// A parameter gives it.
    Given,
    /// Two parameters give the gradients, and a third the bias.
    Gradients,
}

/// What tells one function from another. Its parameters come in the order of these fields.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Sampling {
    sampled: Type,
    /// The type of the sampler, if it comes after an image. SPIR-V passes no `OpSampledImage`.
    sampler: Option<Type>,
    /// After the coordinate, it says whether there is a layer.
    image: ImageType,
    has_offset: bool,
    level: Level,
    has_min_level: bool,
    texel: Type,
    extension: ImageOperands,
    is_non_uniform: bool,
}

fn dimensions(image: ImageType) -> u32 {
    match image.dim {
        Dim::Dim1D => 1,
        Dim::Dim2D => 2,
        _ => 3,
    }
}

fn leading(b: &mut Builder<'_>, vector: Value, count: u32) -> Value {
    match b.part_count(b.type_of(vector)) {
        Some(has) if has > count.into() => b.swizzle(vector, &Vec::from_iter(0..count)),
        _ => vector,
    }
}

/// The parameters of a function, and what it knows of its image.
struct Texture {
    sampled: Value,
    image: Value,
    place: Value,
    layer: Option<Value>,
    offset: Option<Value>,
}

impl Sampling {
    /// The function that a sample needs, and its arguments.
    fn of(
        b: &mut Builder<'_>,
        inst: Inst,
        op: ImageOp,
        fidelity: IntegerSample,
    ) -> (Self, Vec<Value>) {
        let (given, mut sampled) = (ImageArgs::of(b, inst, op), b.arg(inst, 0));
        let is_non_uniform = has_decoration(b, sampled, Decoration::NonUniform);
        while let Some(&[Operand::Value(original)]) = operands_of(b, sampled, Opcode::CopyObject) {
            sampled = original;
        }
        let mut args = match operands_of(b, sampled, Opcode::SampledImage) {
            Some(halves) => Vec::from_iter(halves.iter().filter_map(|it| it.value())),
            None => vec![sampled],
        };
        let sampler = args.get(1).map(|&it| b.type_of(it));
        let image = image_of(b, b.type_of(sampled)).expect("a sample takes a sampled image");
        let count = dimensions(image);
        let coordinate = b.convert(
            Scalar::F32,
            given.coordinate.expect("a sample has a coordinate"),
        );
        let mut place = leading(b, coordinate, count);
        if op.projects {
            let divisor = b.extract(coordinate, &[count]);
            place = b.div(place, divisor);
        }
        args.push(place);
        if image.arrayed {
            args.push(b.extract(coordinate, &[count]));
        }
        let offset = given.offset.filter(|_| image.dim != Dim::Cube);
        if let Some(offset) = offset {
            let ty = Scalar::F32.vec(count as u16);
            args.push(b.apply(Opcode::ConvertSToF, ty, offset));
        }
        let (level, choice) = match (given.level, given.gradients) {
            _ if fidelity == IntegerSample::OnlyLevelZero || is_at_level_zero(b, &given) => {
                (Level::Zero, Vec::new())
            }
            (Some(level), _) => (Level::Given, vec![level]),
            (None, gradients) => {
                let ty = b.type_of(place);
                let [dx, dy] = gradients.unwrap_or_else(|| {
                    [Opcode::DPdx, Opcode::DPdy].map(|it| b.apply(it, ty, place))
                });
                (
                    Level::Gradients,
                    vec![dx, dy, given.bias.unwrap_or_else(|| b.value(0f32))],
                )
            }
        };
        let min_level = given.min_level.filter(|_| level != Level::Zero);
        args.extend(
            choice
                .into_iter()
                .chain(min_level)
                .map(|it| b.convert(Scalar::F32, it)),
        );
        let extensions = ImageOperands::SignExtend | ImageOperands::ZeroExtend;
        let sampling = Self {
            sampled: b.type_of(sampled),
            sampler,
            image,
            has_offset: offset.is_some(),
            level,
            has_min_level: min_level.is_some(),
            texel: b.type_of(result(b, inst)),
            extension: ImageOperands(given.mask.0 & extensions.0),
            is_non_uniform,
        };
        (sampling, args)
    }

    fn define(self, module: &mut Module, args: &[Value]) -> Function {
        let types = Vec::from_iter(args.iter().map(|&it| module.type_of(it)));
        let b = &mut Builder::function(module, "sample_nearest", self.texel, &types);
        let mut count = 0;
        let mut param = |b: &mut Builder<'_>, name| {
            count += 1;
            super::param(b, count - 1, name)
        };
        let first = param(b, "image");
        let sampler = self.sampler.map(|_| param(b, "addressing"));
        let (sampled, image) = match (sampler, b.type_kind(self.sampled)) {
            (None, TypeKind::SampledImage { image }) => {
                (first, b.apply(Opcode::Image, image, first))
            }
            _ => (sampler.unwrap_or(first), first),
        };
        let texture = Texture {
            sampled: self.mark(b, sampled),
            image: self.mark(b, image),
            place: param(b, "place"),
            layer: self.image.arrayed.then(|| param(b, "layer")),
            offset: self.has_offset.then(|| param(b, "offset")),
        };
        let level = match self.level {
            Level::Zero => None,
            Level::Given => Some(param(b, "detail")),
            Level::Gradients => {
                let given = ["dx", "dy", "bias"].map(|name| param(b, name));
                Some(self.detail(b, &texture, given))
            }
        };
        let level = level.map(|mut detail| {
            if self.has_min_level {
                let least = param(b, "least");
                detail = b.builtin(BuiltinFn::Max, (detail, least));
            }
            nearest_level(b, texture.image, detail)
        });
        let texel = match (self.image.dim, level) {
            (Dim::Dim2D | Dim::Cube, None) => self.gather(b, &texture),
            (Dim::Dim2D, Some(level)) => {
                let is_past_zero = b.gt(level, 0);
                b.if_then(is_past_zero, |b| {
                    let texel = self.fetch(b, &texture, level);
                    b.ret(texel);
                });
                self.gather(b, &texture)
            }
            _ => {
                let level = level.unwrap_or_else(|| b.value(0));
                self.fetch(b, &texture, level)
            }
        };
        b.ret(texel);
        b.current_function()
    }

    fn mark(self, b: &mut Builder<'_>, handle: Value) -> Value {
        if self.is_non_uniform {
            b.decorate(handle, Decoration::NonUniform, &[]);
        }
        handle
    }

    /// A level's size as floats, and then the number of layers.
    fn size(self, b: &mut Builder<'_>, texture: &Texture, level: Value) -> (Value, Option<Value>) {
        let count = if self.image.dim == Dim::Cube {
            2
        } else {
            dimensions(self.image)
        };
        let ty = Scalar::U32.vec(count as u16 + u16::from(self.image.arrayed));
        let whole = b.apply(Opcode::ImageQuerySizeLod, ty, (texture.image, level));
        let whole = b.convert(Scalar::F32, whole);
        let size = leading(b, whole, count);
        (
            named(b, size, "size"),
            self.image.arrayed.then(|| b.extract(whole, &[count])),
        )
    }

    /// The level of detail that two gradients and a bias give.
    fn detail(self, b: &mut Builder<'_>, texture: &Texture, [dx, dy, bias]: [Value; 3]) -> Value {
        let zero = b.value(0);
        let (size, _) = self.size(b, texture, zero);
        let [x, y] = [dx, dy].map(|gradient| {
            let step = b.mul(gradient, size);
            b.builtin(BuiltinFn::Length, step)
        });
        let scale = b.builtin(BuiltinFn::Max, (x, y));
        // Not every language has a logarithm of zero.
        let scale = b.builtin(BuiltinFn::Max, (scale, 1e-10f32));
        let detail = b.builtin(BuiltinFn::Log2, scale);
        let detail = b.add(detail, bias);
        named(b, detail, "detail")
    }

    /// The texel that holds the coordinate, as floats.
    fn texel_at(b: &mut Builder<'_>, place: Value, size: Value, offset: Option<Value>) -> Value {
        let scaled = b.mul(place, size);
        let texel = b.builtin(BuiltinFn::Floor, scaled);
        offset.map_or(texel, |it| b.add(texel, it))
    }

    fn fetch(self, b: &mut Builder<'_>, texture: &Texture, level: Value) -> Value {
        let (size, layers) = self.size(b, texture, level);
        let texel = Self::texel_at(b, texture.place, size, texture.offset);
        let mut texel = clamp_below(b, texel, size);
        if let Some((layer, layers)) = texture.layer.zip(layers) {
            let layer = b.builtin(BuiltinFn::RoundEven, layer);
            let layer = clamp_below(b, layer, layers);
            texel = b.vector((texel, layer));
        }
        let texel = b.convert(Scalar::I32, texel);
        let mask = Operand::Literal((ImageOperands::Lod | self.extension).0);
        b.emit(
            Opcode::ImageFetch,
            self.texel,
            &[texture.image.into(), texel.into(), mask, level.into()],
        )
    }

    fn gather(self, b: &mut Builder<'_>, texture: &Texture) -> Value {
        let zero = b.value(0);
        let (size, _) = self.size(b, texture, zero);
        let mut place = if self.image.dim == Dim::Cube {
            let side = b.extract(size, &[0]);
            aim_into_texel(b, texture.place, side)
        } else {
            let texel = Self::texel_at(b, texture.place, size, texture.offset);
            let inside = b.add(texel, INTO_TEXEL);
            b.div(inside, size)
        };
        if let Some(layer) = texture.layer {
            place = b.vector((place, layer));
        }
        let place = named(b, place, "inside");
        let mut sampled = texture.sampled;
        if self.sampler.is_some() {
            sampled = b.apply(Opcode::SampledImage, self.sampled, (texture.image, sampled));
            self.mark(b, sampled);
        }
        let channels = [0, 1, 2, 3].map(|channel| {
            let mut operands = vec![sampled.into(), place.into(), b.value(channel).into()];
            operands.extend((self.extension.0 != 0).then_some(Operand::Literal(self.extension.0)));
            let four = b.emit(Opcode::ImageGather, self.texel, &operands);
            b.extract(four, &[3])
        });
        b.construct(self.texel, channels)
    }
}

/// Keeps whole numbers from 0 to one less than `end`.
fn clamp_below(b: &mut Builder<'_>, value: Value, end: Value) -> Value {
    let ty = b.type_of(value);
    let (zero, last) = (b.zero(ty), b.sub(end, 1f32));
    b.builtin(BuiltinFn::Clamp, (value, zero, last))
}

/// Half way between two levels, Vulkan prefers the lower.
fn nearest_level(b: &mut Builder<'_>, image: Value, detail: Value) -> Value {
    let lowered = b.sub(detail, 0.5f32);
    let level = b.builtin(BuiltinFn::Ceil, lowered);
    let levels = b.apply(Opcode::ImageQueryLevels, Scalar::U32, image);
    let levels = b.convert(Scalar::F32, levels);
    let level = clamp_below(b, level, levels);
    let level = b.convert(Scalar::I32, level);
    named(b, level, "level")
}

/// A direction into the same texel of a cube as `direction`, at [`INTO_TEXEL`] along its face's axes.
fn aim_into_texel(b: &mut Builder<'_>, direction: Value, side: Value) -> Value {
    let lengths = b.builtin(BuiltinFn::Abs, direction);
    let [x, y, z] = [0, 1, 2].map(|axis| b.extract(lengths, &[axis]));
    let flat = b.builtin(BuiltinFn::Max, (x, y));
    let (longest, is_z, is_y) = (
        b.builtin(BuiltinFn::Max, (flat, z)),
        b.ge(z, flat),
        b.ge(y, x),
    );
    let on_face = b.div(direction, longest);
    let on_face = named(b, on_face, "on_face");

    // Which way the face's own coordinates run along each axis, and 0 for the axis that it faces.
    let signs = b.builtin(BuiltinFn::Sign, direction);
    let [x, y, z] = [0, 1, 2].map(|axis| b.extract(signs, &[axis]));
    let minus_x = b.neg(x);
    let of_x = b.vector((0f32, -1f32, minus_x));
    let of_y = b.vector((1f32, 0f32, y));
    let of_z = b.vector((z, -1f32, 0f32));
    let axes = b.select(is_y, of_y, of_x);
    let axes = b.select(is_z, of_z, axes);
    let axes = named(b, axes, "axes");

    let (along, half) = (b.mul(on_face, axes), b.mul(side, 0.5f32));
    let from_corner = b.add(along, 1f32);
    let texel = Sampling::texel_at(b, from_corner, half, None);
    let sides = b.vector([side; 3]);
    let texel = clamp_below(b, texel, sides);
    let inside = b.add(texel, INTO_TEXEL);
    let inside = b.div(inside, half);
    let change = b.sub(inside, from_corner);
    let change = b.mul(change, axes);
    b.add(on_face, change)
}
