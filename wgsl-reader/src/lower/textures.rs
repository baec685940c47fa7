//! Texture types, and the builtins that take them.

use ir_core::{self as ir, BuiltinFn, Dim, ImageFormat, ImageOperands, Opcode, Operand, Value};
use smallvec::{SmallVec, smallvec};
use wgsl_lang::{BuiltinFunction, Dimension, Scalar, Texture};

use super::operators::Typed;
use super::{Item, Lowerer, requirements};
use crate::constants::Number;
use crate::tree::Expr;
use crate::types::{Type, TypeKind};

/// WGSL clamps a bias to these.
const BIAS_LIMITS: [f32; 2] = [-16.0, 15.99];

fn has_layers(texture: Texture) -> bool {
    matches!(
        texture.dimension(),
        Dimension::D2Array | Dimension::CubeArray
    )
}

fn is_depth(texture: Texture) -> bool {
    matches!(texture, Texture::Depth(_) | Texture::DepthMultisampled)
}

fn is_multisampled(texture: Texture) -> bool {
    matches!(
        texture,
        Texture::Multisampled(_) | Texture::DepthMultisampled
    )
}

fn channel(texture: Texture) -> Scalar {
    match texture {
        Texture::Sampled(_, scalar) | Texture::Multisampled(scalar) => scalar,
        Texture::Storage(_, format, _) => format.channel(),
        Texture::Depth(_) | Texture::DepthMultisampled | Texture::External => Scalar::F32,
    }
}

/// A call of a texture builtin, whose arguments are taken from left to right.
struct Call<'a> {
    texture: Texture,
    image: Value,
    rest: std::slice::Iter<'a, Expr>,
}

impl Call<'_> {
    fn next(&mut self) -> Expr {
        *self.rest.next().expect("the overload has this argument")
    }
}

impl Lowerer<'_, '_> {
    pub(super) fn image_type(&mut self, texture: Texture) -> ir::Type {
        let format = match texture {
            Texture::Storage(_, format, _) => Some(format.spirv().unwrap_or(ImageFormat::Unknown)),
            _ => None,
        };
        let dim = match texture.dimension() {
            Dimension::D1 => Dim::Dim1D,
            Dimension::D2 | Dimension::D2Array => Dim::Dim2D,
            Dimension::D3 => Dim::Dim3D,
            Dimension::Cube | Dimension::CubeArray => Dim::Cube,
        };
        requirements::of_texture(&mut self.code, texture);
        let words = [
            dim.0,
            is_depth(texture).into(),
            has_layers(texture).into(),
            is_multisampled(texture).into(),
            if format.is_some() { 2 } else { 1 },
            format.unwrap_or(ImageFormat::Unknown).0,
        ];
        let mut operands: SmallVec<[Operand; 7]> =
            smallvec![self.ty(Type::scalar(channel(texture))).into()];
        operands.extend(words.map(Operand::Literal));
        self.code.intern_type(Opcode::TypeImage, &operands)
    }

    pub(super) fn texture_builtin(
        &mut self,
        function: BuiltinFunction,
        args: &[Expr],
        ty: Type,
    ) -> Item {
        use BuiltinFunction as F;
        // Only the component of a gather comes before the texture.
        let at = usize::from(self.program[args[0]].ty.numeric().is_some());
        let TypeKind::Texture(texture) = self.program.types.kind(self.program[args[at]].ty) else {
            unreachable!("the checker has seen a texture");
        };
        if let F::TextureLoad | F::TextureStore = function {
            let (is_store, is_bounded) = (function == F::TextureStore, self.options.bounds_indexes);
            requirements::of_texel(&mut self.code, texture, is_store, is_bounded);
        }
        let mut call = Call {
            texture,
            image: self.value(args[at]),
            rest: args[at + 1..].iter(),
        };
        let result = self.ty(ty);
        Item::Value(match function {
            F::TextureNumLevels => {
                (self.code).apply(Opcode::ImageQueryLevels, result, &[call.image])
            }
            F::TextureNumSamples => {
                (self.code).apply(Opcode::ImageQuerySamples, result, &[call.image])
            }
            F::TextureDimensions | F::TextureNumLayers => {
                let level = call.rest.next().map(|&it| self.value(it));
                let size = self.image_size(&call, level);
                match function {
                    F::TextureNumLayers => self.extract(size, 2, ty),
                    _ if has_layers(texture) => self.code.build(|b| b.swizzle(size, &[0, 1])),
                    _ => size,
                }
            }
            F::TextureLoad => self.texture_load(call),
            F::TextureStore => {
                let (coordinate, texel) = (self.coordinate(&mut call), self.value(call.next()));
                let operands = [call.image, coordinate, texel].map(Operand::from);
                self.code.emit_void(Opcode::ImageWrite, &operands);
                return Item::Nothing;
            }
            _ => self.sample(function, call, args[..at].first().copied(), ty),
        })
    }

    /// The size of a level, and then the number of layers if there are any.
    fn image_size(&mut self, call: &Call<'_>, level: Option<Value>) -> Value {
        let count = match call.texture.dimension() {
            Dimension::D1 => 1,
            Dimension::D2 | Dimension::Cube => 2,
            Dimension::D2Array | Dimension::CubeArray | Dimension::D3 => 3,
        };
        let ty = self.ty(Type::vector(Scalar::U32, count));
        if is_multisampled(call.texture) || matches!(call.texture, Texture::Storage(..)) {
            return self.code.apply(Opcode::ImageQuerySize, ty, &[call.image]);
        }
        let level = level.unwrap_or_else(|| self.code.u32(0));
        (self.code).apply(Opcode::ImageQuerySizeLod, ty, &[call.image, level])
    }

    /// An integer as another scalar, with no instruction for a constant.
    fn integer_as(&mut self, expr: Expr, scalar: Scalar) -> Value {
        let (program, to) = (self.program, Type::scalar(scalar));
        match program[expr].value.and_then(|it| program.constants.int(it)) {
            Some(known) if scalar.is_float() => self.number(to, Number::Float(known as f64)),
            Some(known) => self.number(to, Number::Int(known)),
            None => {
                let value = self.value(expr);
                self.convert(value, program[expr].ty, to)
            }
        }
    }

    /// The next argument, with the layer after it as one more component.
    fn coordinate(&mut self, call: &mut Call<'_>) -> Value {
        let Typed { value, shape } = self.operand(call.next());
        if !has_layers(call.texture) {
            return value;
        }
        let layer = self.integer_as(call.next(), shape.scalar);
        let ty = self.ty(Type::vector(shape.scalar, shape.rows + 1));
        self.code
            .apply(Opcode::CompositeConstruct, ty, &[value, layer])
    }

    /// An instruction that gives four channels, of which a depth texture has only the first.
    fn texel(&mut self, opcode: Opcode, texture: Texture, operands: &[Operand]) -> Value {
        let ty = self.ty(Type::vector(channel(texture), 4));
        let texel = self.code.emit(opcode, ty, operands);
        match is_depth(texture) {
            true => self.extract(texel, 0, Type::F32),
            false => texel,
        }
    }

    fn texture_load(&mut self, mut call: Call<'_>) -> Value {
        let (image, coordinate) = (call.image.into(), self.coordinate(&mut call).into());
        let (mask, which) = match call.texture {
            Texture::Storage(..) => {
                return self.texel(Opcode::ImageRead, call.texture, &[image, coordinate]);
            }
            Texture::External => (ImageOperands::Lod, self.code.u32(0)),
            texture if is_multisampled(texture) => (ImageOperands::Sample, self.value(call.next())),
            _ => (ImageOperands::Lod, self.value(call.next())),
        };
        let operands = [image, coordinate, Operand::Literal(mask.0), which.into()];
        self.texel(Opcode::ImageFetch, call.texture, &operands)
    }

    fn sample(
        &mut self,
        function: BuiltinFunction,
        mut call: Call<'_>,
        component: Option<Expr>,
        ty: Type,
    ) -> Value {
        use {BuiltinFunction as F, ImageOperands as M, Opcode as O};
        let (sampler, mut coordinate) = (self.value(call.next()), self.coordinate(&mut call));
        let third = match function {
            F::TextureGather => Some(match component {
                Some(component) => self.value(component),
                None => self.code.u32(0),
            }),
            F::TextureGatherCompare | F::TextureSampleCompare | F::TextureSampleCompareLevel => {
                Some(self.value(call.next()))
            }
            _ => None,
        };
        let (opcode, mut mask, mut extras): (_, _, SmallVec<[Value; 3]>) = match function {
            F::TextureGather => (O::ImageGather, M::None, smallvec![]),
            F::TextureGatherCompare => (O::ImageDrefGather, M::None, smallvec![]),
            F::TextureSampleCompare => (O::ImageSampleDrefImplicitLod, M::None, smallvec![]),
            F::TextureSampleCompareLevel => {
                let level = self.zero(Type::F32);
                (O::ImageSampleDrefExplicitLod, M::Lod, smallvec![level])
            }
            F::TextureSampleBias => {
                let bias = self.bias(call.next());
                (O::ImageSampleImplicitLod, M::Bias, smallvec![bias])
            }
            F::TextureSampleGrad => {
                let (dx, dy) = (self.value(call.next()), self.value(call.next()));
                (O::ImageSampleExplicitLod, M::Grad, smallvec![dx, dy])
            }
            F::TextureSampleLevel => {
                let level = self.integer_as(call.next(), Scalar::F32);
                (O::ImageSampleExplicitLod, M::Lod, smallvec![level])
            }
            F::TextureSampleBaseClampToEdge => {
                coordinate = self.clamp_to_edge(&call, coordinate);
                (
                    O::ImageSampleExplicitLod,
                    M::Lod,
                    smallvec![self.zero(Type::F32)],
                )
            }
            _ => (O::ImageSampleImplicitLod, M::None, smallvec![]),
        };
        if let Some(&offset) = call.rest.next() {
            mask.0 |= M::ConstOffset.0;
            extras.push(self.value(offset));
        }
        let image = self.code.type_of(call.image);
        let combined = self.code.intern_type(O::TypeSampledImage, &[image.into()]);
        let combined = self
            .code
            .apply(O::SampledImage, combined, &[call.image, sampler]);
        let mut operands: SmallVec<[Operand; 8]> = smallvec![combined.into(), coordinate.into()];
        operands.extend(third.map(Operand::from));
        operands.extend((mask != M::None).then_some(Operand::Literal(mask.0)));
        operands.extend(extras.into_iter().map(Operand::from));
        if third.is_none() {
            return self.texel(opcode, call.texture, &operands);
        }
        let ty = self.ty(ty);
        self.code.emit(opcode, ty, &operands)
    }

    fn bias(&mut self, expr: Expr) -> Value {
        let (bias, [low, high]) = (self.value(expr), BIAS_LIMITS);
        match self.code.constant_bits(bias) {
            Some(bits) => self
                .code
                .value(f32::from_bits(bits as u32).clamp(low, high)),
            None => self
                .code
                .build(|b| b.builtin(BuiltinFn::Clamp, (bias, low, high))),
        }
    }

    /// Keeps a coordinate half a texel inside the first level.
    fn clamp_to_edge(&mut self, call: &Call<'_>, coordinate: Value) -> Value {
        let size = self.image_size(call, None);
        self.code.build(|b| {
            let size = b.convert(ir::Scalar::F32, size);
            let low = b.div(0.5, size);
            let high = b.sub(1.0, low);
            b.builtin(BuiltinFn::Clamp, (coordinate, low, high))
        })
    }
}
