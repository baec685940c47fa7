//! The names and types of textures and samplers.

use ir_core::ScalarKind::{Float, Sint, Uint};
use ir_core::conventions::image_of;
use ir_core::{Dim, ImageFormat, ImageType, Module, Scalar, ScalarKind, TypeKind, Value};

use super::names::{Scope, Span, source_name};
use super::{Printer, put};
use crate::lower::NOT_UNROLLED;
use crate::resources::Part;
use crate::support::scalar_name;
use crate::survey::{Usage, is_handle, pointee_of};

/// A texture as WGSL has it.
#[derive(Clone, Copy)]
pub(super) struct Texture {
    pub(super) image: ImageType,
    pub(super) is_depth: bool,
    pub(super) is_storage: bool,
    /// The type of a texel's components.
    pub(super) texel: Scalar,
}

impl Texture {
    /// How many components of a coordinate come before the layer.
    pub(super) fn dimensions(self) -> u8 {
        match self.image.dim {
            Dim::Dim1D => 1,
            Dim::Cube if self.is_storage => 2,
            Dim::Dim3D | Dim::Cube => 3,
            _ => 2,
        }
    }

    /// The faces of a storage cube are layers.
    pub(super) fn has_layers(self) -> bool {
        self.image.arrayed || self.is_storage && self.image.dim == Dim::Cube
    }
}

fn storage_format(format: ImageFormat) -> Option<(&'static str, ScalarKind)> {
    use ImageFormat as F;
    let name = match format {
        F::Rgba32f => "rgba32float",
        F::Rgba16f => "rgba16float",
        F::Rg32f => "rg32float",
        F::Rg16f => "rg16float",
        F::R32f => "r32float",
        F::R16f => "r16float",
        F::R11fG11fB10f => "rg11b10ufloat",
        F::Rgba16 => "rgba16unorm",
        F::Rgb10A2 => "rgb10a2unorm",
        F::Rgba8 => "rgba8unorm",
        F::Rg16 => "rg16unorm",
        F::Rg8 => "rg8unorm",
        F::R16 => "r16unorm",
        F::R8 => "r8unorm",
        F::Rgba16Snorm => "rgba16snorm",
        F::Rgba8Snorm => "rgba8snorm",
        F::Rg16Snorm => "rg16snorm",
        F::Rg8Snorm => "rg8snorm",
        F::R16Snorm => "r16snorm",
        F::R8Snorm => "r8snorm",
        F::Rgba32i => "rgba32sint",
        F::Rgba16i => "rgba16sint",
        F::Rgba8i => "rgba8sint",
        F::Rg32i => "rg32sint",
        F::Rg16i => "rg16sint",
        F::Rg8i => "rg8sint",
        F::R32i => "r32sint",
        F::R16i => "r16sint",
        F::R8i => "r8sint",
        F::Rgba32ui => "rgba32uint",
        F::Rgba16ui => "rgba16uint",
        F::Rgb10a2ui => "rgb10a2uint",
        F::Rgba8ui => "rgba8uint",
        F::Rg32ui => "rg32uint",
        F::Rg16ui => "rg16uint",
        F::Rg8ui => "rg8uint",
        F::R32ui => "r32uint",
        F::R16ui => "r16uint",
        F::R8ui => "r8uint",
        _ => return None,
    };
    let kinds = [("sint", Sint), ("uint", Uint)];
    let kind = kinds.into_iter().find(|(end, _)| name.ends_with(end));
    Some((name, kind.map_or(Float, |(_, kind)| kind)))
}

/// Whether any WebGPU device lets one binding both read and write a format. One that the module
/// leaves open is given four 32-bit channels.
fn can_read_and_write(format: ImageFormat) -> bool {
    use ImageFormat as F;
    matches!(
        format,
        F::Rgba32f
            | F::Rgba32i
            | F::Rgba32ui
            | F::Rgba16f
            | F::Rgba16i
            | F::Rgba16ui
            | F::Rgba8
            | F::Rgba8i
            | F::Rgba8ui
            | F::R32f
            | F::R32i
            | F::R32ui
            | F::R16f
            | F::R16i
            | F::R16ui
            | F::R8
            | F::R8i
            | F::R8ui
    ) || storage_format(format).is_none()
}

fn is_storage(image: ImageType) -> bool {
    image.sampled == Some(false) && image.dim != Dim::SubpassData
}

/// The type that WGSL gives the components of an image's texels.
pub(crate) fn texel_of(module: &Module, image: ImageType) -> Option<Scalar> {
    let mut texel = module.numeric(image.texel)?.scalar;
    if let Some((_, kind)) = storage_format(image.format).filter(|_| is_storage(image)) {
        texel.kind = kind;
    }
    if texel.kind == Float {
        texel.width = texel.width.max(32);
    }
    Some(texel)
}

impl Printer<'_> {
    /// The texture of a variable or parameter.
    pub(super) fn texture(&self, root: Value) -> Option<Texture> {
        let module = self.module;
        let image = image_of(module, pointee_of(module, root))?;
        let (is_storage, texel) = (is_storage(image), texel_of(module, image)?);
        let is_depth = self.survey.usage(root).has(Usage::DEPTH);
        Some(Texture {
            image,
            is_depth,
            is_storage,
            texel,
        })
    }

    /// Names the texture or a sampler of a variable or parameter.
    pub(super) fn name_part(&mut self, root: Value, part: Part, scope: Scope) -> Span {
        let module = self.module;
        let is_sampler = module.type_kind(pointee_of(module, root)) == TypeKind::Sampler;
        let name =
            source_name(module, root).unwrap_or(if is_sampler { b"sampler" } else { b"texture" });
        let suffix: &[u8] = match part {
            Part::Comparison if self.survey.usage(root).has(Usage::SAMPLER) => b"_comparison",
            Part::Sampler | Part::Comparison if !is_sampler => b"_sampler",
            _ => b"",
        };
        let name = self.names.claim(&[name, suffix].concat(), scope);
        self.part_names.insert((root, part), name);
        name
    }

    /// Writes the texture or a sampler of an image, sampler or sampled image.
    pub(super) fn handle(&mut self, value: Value, part: Part) {
        let module = self.module;
        let root = match part {
            Part::Main => self.survey.root(value),
            Part::Sampler | Part::Comparison => self.survey.sampler_root(module, value),
        };
        let Some(root) = root.filter(|&it| is_handle(module, pointee_of(module, it))) else {
            return self.refuse_handle(value);
        };
        let name = self
            .part_names
            .get(&(root, part))
            .copied()
            .unwrap_or_else(|| {
                if !module.is_global(root) {
                    self.refuse_pointer(value);
                }
                self.variables.push((root, part));
                self.name_part(root, part, Scope::Module)
            });
        put!(self, name);
    }

    #[cold]
    pub(super) fn refuse_handle(&mut self, value: Value) {
        let module = self.module;
        match self
            .survey
            .root(value)
            .map(|it| module.type_kind(pointee_of(module, it)))
        {
            Some(TypeKind::RuntimeArray { .. }) => {
                self.refuse("an array of resources with no length")
            }
            Some(TypeKind::Array { .. }) => self.refuse(NOT_UNROLLED),
            _ => self.refuse_pointer(value),
        }
    }

    pub(super) fn handle_type(&mut self, root: Value, part: Part) {
        match (part, self.texture(root)) {
            (Part::Sampler, _) => put!(self, "sampler"),
            (Part::Comparison, _) => put!(self, "sampler_comparison"),
            (Part::Main, Some(texture)) => self.texture_type(texture, self.survey.usage(root)),
            (Part::Main, None) => self.refuse("a texture of this type"),
        }
    }

    fn texture_type(&mut self, texture: Texture, usage: Usage) {
        let Texture {
            image,
            is_depth,
            is_storage,
            texel,
        } = texture;
        let shape = match (image.dim, image.arrayed) {
            _ if image.multisampled && (is_storage || image.arrayed) => {
                return self.refuse("multisampled storage textures or arrays");
            }
            _ if is_depth
                && (texel.kind != Float || !matches!(image.dim, Dim::Dim2D | Dim::Cube)) =>
            {
                return self.refuse("depth textures that are not 2D or cubes");
            }
            (Dim::Buffer, _) => return self.refuse("texel buffers"),
            (Dim::Dim1D, true) => return self.refuse("arrays of 1D textures"),
            (Dim::Dim1D, false) => "1d",
            (Dim::Dim2D | Dim::SubpassData, false) if image.multisampled => "multisampled_2d",
            (Dim::Dim2D | Dim::SubpassData, false) => "2d",
            (Dim::Dim2D, true) => "2d_array",
            (Dim::Dim3D, false) => "3d",
            (Dim::Cube, _) if is_storage => {
                self.warn("a storage cube is now a 2D array of its faces: bind such a view");
                "2d_array"
            }
            (Dim::Cube, false) => "cube",
            (Dim::Cube, true) => "cube_array",
            _ => return self.refuse("a texture of this type"),
        };
        if let Err(feature) = scalar_name(texel) {
            return self.refuse(feature);
        } else if is_depth {
            return put!(self, "texture_depth_", shape);
        } else if !is_storage {
            return put!(self, "texture_", shape, "<", texel.vec(1), ">");
        }
        let format = storage_format(image.format)
            .map(|(name, _)| name)
            .unwrap_or_else(|| {
                let name = match texel.kind {
                    Sint => "rgba32sint",
                    Uint => "rgba32uint",
                    _ => "rgba32float",
                };
                self.warn(format_args!(
                    "a storage texture with no format is given {name}"
                ));
                name
            });
        let access = match (usage.has(Usage::READ), usage.has(Usage::WRITE)) {
            (true, true) if !can_read_and_write(image.format) => {
                let feature =
                    format!("a storage texture of {format} that is both read and written");
                return self.refuse(feature);
            }
            (true, true) => "read_write",
            (false, true) => "write",
            (_, false) => "read",
        };
        put!(
            self,
            "texture_storage_",
            shape,
            "<",
            format,
            ", ",
            access,
            ">"
        );
    }
}
