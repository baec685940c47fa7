//! Sampling, loading, storing and asking about textures.

use ir_core::ScalarKind::{Float, Sint};
use ir_core::conventions::{ImageAction, ImageArgs, ImageOp, image_of};
use ir_core::{Dim, Inst, Module, Numeric, Opcode, Scalar, Value};
use text_writer::survey::texture_op;
use wgsl_lang::BuiltinFunction as F;

use super::constants::components;
use super::textures::Texture;
use super::value::Level;
use super::{CLOSE, COMMA, GAP, OPEN, Printer, put};

const XYZW: [u8; 4] = [0, 1, 2, 3];

/// As [`text_writer::arrange::for_each_use`]. An operand that may be left out counts twice as well, so that
/// its effects are kept.
#[inline]
pub(super) fn for_each_use(
    module: &Module,
    inst: Inst,
    op: ImageOp,
    mut each: impl FnMut(Value, u8),
) {
    let image = image_of(module, module.type_of(module.arg(inst, 0)));
    let is_storage = matches!(op.action, ImageAction::Read | ImageAction::Write);
    let has_layers = image.is_none_or(|it| it.arrayed || is_storage && it.dim == Dim::Cube);
    let drops_level = op.compares || image.is_none_or(|it| it.dim == Dim::Dim1D);
    // The layer of what was WGSL may be an operand of its own.
    let is_apart = |coordinate| {
        let count = module
            .numeric(module.type_of(coordinate))
            .map(|it| it.count);
        count == Some(2) && image.is_some_and(|it| it.dim == Dim::Dim2D)
    };
    for (index, value) in module.args(inst).enumerate() {
        let is_twice = match index {
            0 => false,
            1 => has_layers && !is_apart(value),
            2 if op.compares => false,
            _ => drops_level,
        };
        each(value, 1 + u8::from(is_twice));
    }
}

impl Printer<'_> {
    /// Writes an image instruction, and says whether `opcode` is one.
    pub(super) fn image(&mut self, opcode: Opcode, inst: Inst, place: Level) -> bool {
        let module = self.module;
        let Some(op) = texture_op(opcode) else {
            return false;
        };
        let image = module.arg(inst, 0);
        let Some(mut texture) = self.survey.root(image).and_then(|it| self.texture(it)) else {
            self.refuse_handle(image);
            return true;
        };
        let restored = &self.lowered.restored;
        texture.clamps_to_edge |= restored.clamped_to_edge.contains(&inst);
        if restored.layered.contains(&inst) {
            texture.layer = module.args(inst).last();
        }
        let args = ImageArgs::of(module, inst, op);
        let result = module.result(inst).and_then(|it| self.numeric(it));
        let query = |p: &mut Self, name| {
            p.converted(Scalar::U32.kind, result, place, |p, _| {
                p.call_on(name, image);
                put!(p, CLOSE);
            });
        };
        match (op.action, result) {
            (ImageAction::Levels, _) if texture.is_storage || texture.image.multisampled => {
                self.refuse("the levels of a texture that has none");
            }
            (ImageAction::Levels, _) => query(self, F::TextureNumLevels),
            (ImageAction::Samples, _) => query(self, F::TextureNumSamples),
            // Only what was WGSL asks for a part of the size.
            (ImageAction::Size, Some(Numeric { count: 1, .. })) if texture.image.arrayed => {
                query(self, F::TextureNumLayers)
            }
            (ImageAction::Size, _) => {
                texture.image.arrayed &=
                    result.is_none_or(|it| it.count > 2) || texture.dimensions() == 1;
                self.converted(Scalar::U32.kind, result, place, |p, _| {
                    p.size(image, texture, args.level)
                });
            }
            (_, None) => self.texture_store(image, texture, &args),
            (_, Some(result)) => self.shaped(op, texture, result, |p| match op.action {
                ImageAction::Sample | ImageAction::Gather => p.sample(image, op, texture, &args),
                _ => p.texture_load(image, texture, &args),
            }),
        }
        true
    }

    /// Starts a call whose first argument is a texture.
    fn call_on(&mut self, function: F, image: Value) {
        put!(self, function, OPEN);
        self.handle(image);
    }

    /// Gives what `write` reads from a texture the result's type.
    fn shaped(
        &mut self,
        op: ImageOp,
        texture: Texture,
        result: Numeric,
        write: impl FnOnce(&mut Self),
    ) {
        let is_one = texture.is_depth && op.action != ImageAction::Gather;
        let is_converted = result.scalar != texture.texel;
        if is_converted {
            put!(self, result, "(");
        }
        if is_one && result.count > 1 {
            put!(self, "vec4f", OPEN);
        }
        write(self);
        if is_one && result.count > 1 {
            put!(self, COMMA, "0.0, 0.0, 1.0", CLOSE);
        }
        if result.count < 4 && !(is_one && result.count == 1) {
            put!(self, &".xyz"[..=result.count.into()]);
        }
        put!(self, if is_converted { ")" } else { "" });
    }

    fn size(&mut self, image: Value, texture: Texture, level: Option<Value>) {
        let is_arrayed = texture.image.arrayed;
        if is_arrayed {
            put!(self, "vec3u", OPEN);
        }
        self.call_on(F::TextureDimensions, image);
        if let Some(level) = level.filter(|_| !texture.is_storage && !texture.is_external) {
            put!(self, COMMA, level);
        }
        put!(self, CLOSE);
        if is_arrayed {
            let counts_faces = texture.is_storage && texture.image.dim == Dim::Cube;
            put!(self, COMMA);
            self.call_on(F::TextureNumLayers, image);
            put!(self, CLOSE, if counts_faces { " / 6u" } else { "" }, CLOSE);
        }
    }

    /// Writes a comma and the coordinate, and then the layer if there is one.
    fn coordinate(&mut self, texture: Texture, coordinate: Option<Value>, offset: Option<Value>) {
        let Some(coordinate) = coordinate else { return };
        let (count, kind) = (usize::from(texture.dimensions()), self.kind(coordinate));
        put!(self, COMMA);
        match offset {
            Some(offset) => self.chain(Level::Sum, Level::Any, |p| {
                p.swizzle(coordinate, &XYZW[..count], Level::Sum);
                put!(p, GAP, "+ ");
                p.value_as(offset, kind, Level::Term);
            }),
            None => self.swizzle(coordinate, &XYZW[..count], Level::Compared),
        }
        if let Some(layer) = texture.layer {
            put!(self, COMMA, layer);
        } else if texture.has_layers() {
            put!(self, COMMA, if kind == Float { "i32(round(" } else { "" });
            self.swizzle(coordinate, &XYZW[count..=count], Level::Any);
            put!(self, if kind == Float { "))" } else { "" });
        }
    }

    fn texture_load(&mut self, image: Value, texture: Texture, args: &ImageArgs) {
        self.call_on(F::TextureLoad, image);
        self.coordinate(texture, args.coordinate, args.offset);
        match args.sample.or(args.level) {
            _ if texture.is_external => put!(self, CLOSE),
            Some(_) if texture.is_storage => self.refuse("levels or samples of a storage texture"),
            Some(which) => put!(self, COMMA, which, CLOSE),
            None if texture.is_storage => put!(self, CLOSE),
            None => put!(self, COMMA, "0", CLOSE),
        }
    }

    fn texture_store(&mut self, image: Value, texture: Texture, args: &ImageArgs) {
        let Some((texel, given)) = args.third.and_then(|it| Some((it, self.numeric(it)?))) else {
            return self.refuse("a texel that is not a number");
        };
        if args.level.is_some() {
            self.refuse("levels or samples of a storage texture");
        }
        self.call_on(F::TextureStore, image);
        self.coordinate(texture, args.coordinate, args.offset);
        put!(self, COMMA);
        if given.count < 4 {
            put!(self, texture.texel.vec(4), "(");
        }
        if given.scalar.width == texture.texel.width {
            self.value_as(texel, texture.texel.kind, Level::Any);
        } else {
            put!(self, texture.texel.vec(given.count), "(", texel, ")");
        }
        (given.count..4).for_each(|_| put!(self, ", 0"));
        put!(self, if given.count < 4 { ")" } else { "" }, CLOSE);
    }

    fn sample(&mut self, image: Value, op: ImageOp, texture: Texture, args: &ImageArgs) {
        let mut args = *args;
        let name = match self.sampling_function(op, texture, &mut args) {
            Ok(name) => name,
            Err(feature) => return self.refuse(feature),
        };
        if op.implicit {
            self.takes_derivative();
        }
        put!(self, name, OPEN);
        if op.action == ImageAction::Gather && !op.compares {
            match args
                .third
                .take()
                .and_then(|it| self.module.constant_bits(self.resolve(it)))
            {
                Some(0) if texture.is_depth => {}
                Some(component @ 0..4) if !texture.is_depth => put!(self, component as u32, COMMA),
                _ => self.refuse("a gather of a component that is not known, or not there"),
            }
        }
        self.handle(image);
        put!(self, COMMA);
        self.sampler_of(image);
        self.coordinate(texture, args.coordinate, None);
        if let Some(level) = args.level.take_if(|_| texture.is_depth) {
            match self.kind(level) {
                Float => put!(self, COMMA, "i32(round(", level, "))"),
                _ => put!(self, COMMA, level),
            }
        }
        let [dx, dy] = args.gradients.map_or([None; 2], |both| both.map(Some));
        for value in [args.third, args.bias, args.level, dx, dy]
            .into_iter()
            .flatten()
        {
            match self.numeric(value) {
                Some(it) if it.scalar.width != 32 => {
                    put!(self, COMMA, Scalar::F32.vec(it.count), "(", value, ")")
                }
                _ => put!(self, COMMA, value),
            }
        }
        if name == F::TextureSampleLevel && args.level.is_none() && !texture.is_depth {
            put!(self, COMMA, "0.0");
        }
        if let Some(offset) = args.offset {
            put!(self, COMMA);
            self.value_as(offset, Sint, Level::Any);
        }
        put!(self, CLOSE);
    }

    /// Chooses the function, and takes from `args` what that has no place for.
    fn sampling_function(
        &mut self,
        op: ImageOp,
        texture: Texture,
        args: &mut ImageArgs,
    ) -> Result<F, &'static str> {
        let is_zero = |value| {
            components(self.module, self.resolve(value))
                .is_some_and(|it| it.iter().all(|&it| it == 0))
        };
        let [dx, dy] = args.gradients.map_or([None; 2], |both| both.map(Some));
        let picks_level = ![args.bias, args.level, dx, dy]
            .into_iter()
            .flatten()
            .all(is_zero);
        if args.min_level.is_some() {
            return Err("sampling with a minimum level of detail");
        } else if texture.clamps_to_edge {
            args.level = None;
            return Ok(F::TextureSampleBaseClampToEdge);
        } else if op.action == ImageAction::Gather {
            return match (args.bias.or(args.level), op.compares) {
                (Some(_), _) => Err("a gather from a chosen level of detail"),
                (None, true) => Ok(F::TextureGatherCompare),
                (None, false) => Ok(F::TextureGather),
            };
        } else if texture.texel.kind != Float {
            return Err("sampling an integer texture");
        } else if op.compares {
            if picks_level {
                self.warn("a depth comparison ignores the level of detail that it asks for");
            }
            (args.bias, args.level, args.gradients) = (None, None, None);
            return Ok(if op.implicit {
                F::TextureSampleCompare
            } else {
                F::TextureSampleCompareLevel
            });
        } else if texture.image.dim == Dim::Dim1D {
            // WebGPU's 1D textures have one level.
            (args.bias, args.gradients) = (None, None);
        } else if texture.is_depth && (args.bias.is_some() || dx.is_some()) {
            return Err("a bias or gradients for a texture that is also compared with");
        } else if texture.is_depth && picks_level && !self.lowered.authored.is_only_wgsl {
            self.warn("a texture that is also compared with is sampled at the nearest level");
        }
        Ok(match (args.bias, args.gradients) {
            (Some(_), _) => F::TextureSampleBias,
            (_, Some(_)) => F::TextureSampleGrad,
            _ if op.implicit => F::TextureSample,
            _ => F::TextureSampleLevel,
        })
    }
}
