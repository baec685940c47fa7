//! A call of each overload of a texture builtin, for the textures that `memory` makes up.

use wgsl_lang::BuiltinFunction::{self, TextureDimensions, TextureLoad, TextureStore};
use wgsl_lang::Dimension::{self, *};
use wgsl_lang::Scalar::{self, *};
use wgsl_lang::{
    Access, Element, Parameter, Pattern, Rule, Shape, Signature, TexelFormat, Texture, TextureClass,
};

use super::calls::{Call, results};
use super::operations::{Choice, Type};

#[derive(Clone, Copy)]
struct Overload {
    function: BuiltinFunction,
    texture: Texture,
    choice: Choice,
    is_out_of_bounds: bool,
}

pub(super) fn calls(function: BuiltinFunction, signature: &Signature) -> Vec<Call> {
    let class = signature.parameters.iter().find_map(|it| match it.pattern {
        Pattern::Texture(class) => Some(class),
        _ => None,
    });
    let scalars = if signature.scalars.is_empty() {
        &[F32]
    } else {
        signature.scalars
    };
    let takes_texels = matches!(function, TextureLoad | TextureStore);
    let mut calls = Vec::new();
    for (&dimension, &scalar) in signature
        .dimensions
        .iter()
        .flat_map(|it| scalars.iter().map(move |scalar| (it, scalar)))
    {
        let textures = class.map(|it| textures(it, dimension, scalar, takes_texels));
        // The first alternative has signed integers and an offset, and the second neither.
        for (texture, alternative) in textures
            .into_iter()
            .flatten()
            .flat_map(|it| [(it, 0), (it, 1)])
        {
            let choice = Choice {
                scalar,
                alternative,
                columns: 1,
                rows: 1,
            };
            let overload = Overload {
                function,
                texture,
                choice,
                is_out_of_bounds: false,
            };
            calls.extend(overload.call(signature));
            // A store that is out of bounds may be dropped, which is what Vulkan does with it.
            if matches!(function, TextureLoad | TextureDimensions) {
                calls.extend(
                    Overload {
                        is_out_of_bounds: true,
                        ..overload
                    }
                    .call(signature),
                );
            }
        }
    }
    calls
}

fn textures(
    class: TextureClass,
    dimension: Dimension,
    scalar: Scalar,
    takes_texels: bool,
) -> Vec<Texture> {
    let modes = match class {
        TextureClass::Sampled => return vec![Texture::Sampled(dimension, scalar)],
        TextureClass::Multisampled => return vec![Texture::Multisampled(scalar)],
        TextureClass::Depth => return vec![Texture::Depth(dimension)],
        TextureClass::DepthMultisampled => return vec![Texture::DepthMultisampled],
        TextureClass::External => return vec![Texture::External],
        TextureClass::Storage(modes) => modes,
    };
    let mut all = Vec::new();
    for &format in TexelFormat::ALL.iter().filter(|it| it.channel() == scalar) {
        // Every device has these in each mode. The others are tried in one.
        let is_universal = format.name().starts_with("r32");
        let is_tried = |&&mode: &&Access| {
            is_universal || (takes_texels && dimension == D2 && mode != Access::ReadWrite)
        };
        all.extend(
            modes
                .iter()
                .filter(is_tried)
                .map(|&it| Texture::Storage(dimension, format, it)),
        );
    }
    all
}

impl Overload {
    fn call(self, signature: &Signature) -> Option<Call> {
        let (function, texture) = (self.function, self.texture);
        let parameters = (signature.parameters_for(texture.dimension()))
            .filter(|it| it.rule != Rule::Offset || self.choice.alternative == 0);
        let mut declarations = format!("@group(0) @binding(1) var image: {texture};\n");
        let (mut arguments, mut types) = (Vec::new(), Vec::new());
        for parameter in parameters {
            let (argument, ty) = match parameter.pattern {
                Pattern::Texture(_) => ("image".to_owned(), texture.to_string()),
                Pattern::Sampler => ("taker".to_owned(), "sampler".to_owned()),
                Pattern::ComparisonSampler => ("taker".to_owned(), "sampler_comparison".to_owned()),
                pattern => {
                    let ty = self.ty(pattern)?;
                    (
                        format!("{ty}({})", self.argument(parameter, ty)),
                        ty.to_string(),
                    )
                }
            };
            if argument == "taker" {
                declarations += &format!("@group(0) @binding(2) var taker: {ty};\n");
            }
            arguments.push(argument);
            types.push(ty);
        }
        if self.is_out_of_bounds && arguments.len() == 1 {
            return None;
        }
        let call = format!("{function}({})", arguments.join(", "));
        let body = match self.ty(signature.result) {
            Some(result) => {
                declarations += &results(result);
                format!("results[i] = {call};")
            }
            None => {
                let texels = match texture.dimension() {
                    D1 => 8,
                    D2 => 32,
                    _ => 64,
                };
                format!("if i < {texels} {{ {call}; }}")
            }
        };
        let mut call = Call::new(function, types.join(", "), declarations, body);
        call.is_out_of_bounds = self.is_out_of_bounds;
        Some(call)
    }

    fn ty(self, pattern: Pattern) -> Option<Type> {
        let dimension = self.texture.dimension();
        let sized = |size: u8, element: Element| Pattern::Numeric(Shape::Fixed(size), element);
        self.choice.ty(match pattern {
            Pattern::Numeric(Shape::Coordinates, element) => {
                sized(dimension.coordinates(), element)
            }
            Pattern::Numeric(Shape::Extent, element) => sized(dimension.extent(), element),
            _ => pattern,
        })
    }

    /// An expression that converts to the parameter's type.
    fn argument(self, parameter: &Parameter, ty: Type) -> String {
        let first = |vector: &str| format!("({vector}).{}", &"xyzw"[..ty.rows]);
        let dimension = self.texture.dimension();
        let has_levels =
            matches!(self.texture, Texture::Sampled(..) | Texture::Depth(_)) && dimension != D1;
        let level = if has_levels { "(i % 3)" } else { "0" };
        let samples = !matches!(
            self.function,
            TextureLoad | TextureStore | TextureDimensions
        );
        // Neighbours in a quad are two texels apart, which is level 1. In a cube they are far nearer,
        // since devices differ in how they find its level.
        let is_cube = matches!(dimension, Cube | CubeArray);
        let step = if is_cube {
            "0.001"
        } else {
            "vec3f(0.25, 0.5, 1)"
        };
        match parameter.name {
            _ if self.is_out_of_bounds => {
                let wild = "array(0u, 1, 3, 4, 8, 0x7fffffff, 0x80000000, 0xffffffff)";
                let turn = parameter.name.len();
                first(&format!(
                    "vec3({wild}[(i + i / 8 * {turn}) % 8], {wild}[i / 8], {wild}[i * 3 % 8])"
                ))
            }
            "coords" if !samples => {
                first(&format!("vec3(i % 8, i / 8 % 4, i / 32) >> vec3u({level})"))
            }
            "coords" => {
                let centre = match is_cube {
                    true => {
                        "array(vec3f(2, 0.3, -0.2), vec3(0.1, 1, 0.3), vec3(-0.3, 0.2, 3))[quad % 3] * (f32(quad & 1) * 2 - 1)"
                    }
                    false => "vec3f(0.11, 0.19, 0.23) * (f32(quad) - 3.3)",
                };
                first(&format!(
                    "{centre} + {step} * vec3(f32(i & 1), f32(i / 8 % 2), 0)"
                ))
            }
            // A layer is a float in SPIR-V, and the drivers take one of 2^31 or more for the first.
            "array_index" if samples && ty.scalar == U32 => {
                "array(0x7fffff00u, 0, 1, 2, 3)[quad % 5]".to_owned()
            }
            "array_index" if samples => "i32(quad % 5) - 1".to_owned(),
            "array_index" => "i / 32".to_owned(),
            "level" if samples => "array(0i, 1, 2, 9, -1)[quad % 5]".to_owned(),
            "level" => level.to_owned(),
            "bias" => "array(0f, 1, -1, 100, -100)[quad % 5]".to_owned(),
            "ddx" => first(&format!("{step} * vec3f(f32(1u << (quad % 3)) / 2, 0, 0)")),
            "ddy" => first(&format!("{step} * vec3f(0, f32(1u << (quad / 8)) / 2, 0)")),
            "offset" => first("vec3(-7, 6, 1)"),
            "depth_ref" => "f32(i % 7) / 6 + 0.01".to_owned(),
            "sample_index" => "(i + i / 32) % 4".to_owned(),
            "component" => (1 + 2 * self.choice.alternative).to_string(),
            // The formats of floats clamp what they cannot hold.
            _ if ty.scalar == F32 => {
                "vec4(f32(i) / 16 - 1.5, 0.25, f32(i % 3), 1 / 3.0)".to_owned()
            }
            _ if ty.scalar == I32 => "vec4(i32(i) - 30, -128, 127, 1)".to_owned(),
            _ => "vec4(i, 255, 4 * i, i % 4)".to_owned(),
        }
    }
}
