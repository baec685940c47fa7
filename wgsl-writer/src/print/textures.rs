//! The names and types of textures and samplers.

use ir_core::ScalarKind::Float;
use ir_core::conventions::{array_element, image_of, is_handle, pointee_of, sampler_in};
use ir_core::{Dim, ImageType, Module, Scalar, TypeKind, Value};
use text_writer::names::{Scope, Span, source_name};
use text_writer::report::{Access, FormatOrigin};
use text_writer::survey::Usage;

use super::{Printer, put};
use crate::StorageFormat;
use crate::error::Error;
use crate::lower::refuse_array;
use crate::support::scalar_name;

/// A texture as WGSL has it.
#[derive(Clone, Copy)]
pub(super) struct Texture {
    pub(super) image: ImageType,
    pub(super) is_depth: bool,
    pub(super) is_storage: bool,
    pub(super) is_external: bool,
    /// For one instruction: the layer, if that is no part of the coordinate.
    pub(super) layer: Option<Value>,
    /// For one instruction: whether it samples level 0 and clamps to the edge.
    pub(super) clamps_to_edge: bool,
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

fn is_storage(image: ImageType) -> bool {
    image.sampled == Some(false) && image.dim != Dim::SubpassData
}

/// The type that WGSL gives the components of an image's texels.
pub(crate) fn texel_of(module: &Module, image: ImageType) -> Option<Scalar> {
    let mut texel = module.numeric(image.texel)?.scalar;
    if is_storage(image)
        && let Some(format) = StorageFormat::of(image.format)
    {
        texel.kind = format.kind();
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
        let is_external = self.survey.usage(root).has(Usage::EXTERNAL);
        Some(Texture {
            image,
            is_depth,
            is_storage,
            is_external,
            layer: None,
            clamps_to_edge: is_external,
            texel,
        })
    }

    /// Whether a parameter that is a texture or a sampler is written. One that is not used has
    /// nothing to decide its type.
    pub(super) fn is_used_handle(&self, param: Value) -> bool {
        let uses = [
            Usage::TEXTURE,
            Usage::SAMPLER,
            Usage::COMPARISON,
            Usage::ADDRESSED,
        ];
        uses.into_iter().any(|it| self.survey.usage(param).has(it))
    }

    fn is_sampler(&self, root: Value) -> bool {
        self.module.type_kind(pointee_of(self.module, root)) == TypeKind::Sampler
    }

    /// Names a variable or parameter that is a texture or a sampler.
    pub(super) fn name_handle(&mut self, root: Value, scope: Scope) -> Span {
        let name = source_name(self.module, root).unwrap_or_else(|| match self.is_sampler(root) {
            true if self.lowered.origins.of(root).is_half => b"texture_sampler",
            true => b"sampler",
            false => b"texture",
        });
        let name = self.names.claim(name, scope);
        self.spellings[root].text = Some(name);
        name
    }

    /// Writes a sampler, an image, or the image of a sampled image.
    pub(super) fn handle(&mut self, value: Value) {
        let module = self.module;
        let root = self.survey.root(value);
        let Some(root) = root.filter(|&it| is_handle(module, pointee_of(module, it))) else {
            return self.refuse_handle(value);
        };
        let name = self.spellings[root].text.unwrap_or_else(|| {
            if !module.is_global(root) {
                self.refuse_pointer(value);
            }
            self.variables.push(root);
            self.name_handle(root, Scope::Module)
        });
        put!(self, name);
    }

    /// Writes the sampler of a sampled image.
    pub(super) fn sampler_of(&mut self, image: Value) {
        match sampler_in(self.module, image) {
            Some(sampler) => self.handle(sampler),
            None => self.refuse_handle(image),
        }
    }

    #[cold]
    fn refuse_access(&mut self, format: StorageFormat, origin: FormatOrigin, access: Access) {
        let how = match access {
            Access::ReadWrite => "both read and written",
            _ => "read",
        };
        let feature = format!("a storage texture of {format} that is {how}");
        let mut error = Error::unsupported(self.module, self.site, feature);
        if origin == FormatOrigin::Chosen {
            let widest = StorageFormat::widest(format.kind());
            error = error.with_hint(format!(
                "give it a format like {widest} with --storage-format"
            ));
        }
        self.error.get_or_insert(error);
    }

    #[cold]
    pub(super) fn refuse_handle(&mut self, value: Value) {
        let module = self.module;
        let is_array = |&it: &Value| array_element(module, pointee_of(module, it)).is_some();
        match self.survey.root(value).filter(is_array) {
            Some(array) => {
                _ = self
                    .error
                    .get_or_insert(refuse_array(module, self.site, array))
            }
            None => self.refuse_pointer(value),
        }
    }

    pub(super) fn handle_type(&mut self, root: Value) {
        match self.texture(root) {
            Some(texture) => self.texture_type(root, texture),
            None if !self.is_sampler(root) => self.refuse("a texture of this type"),
            None if self.survey.usage(root).has(Usage::COMPARISON) => {
                put!(self, "sampler_comparison")
            }
            None => put!(self, "sampler"),
        }
    }

    /// The access of a storage texture's variable or parameter.
    pub(super) fn texture_access(&self, root: Value) -> Access {
        let usage = self.survey.usage(root);
        let image = image_of(self.module, pointee_of(self.module, root));
        let format = image.map(|it| self.lowered.storage.format(self.lowered, root, it).0);
        match Access::allowing(usage.has(Usage::READ), usage.has(Usage::WRITE)) {
            access if self.lowered.authored.is_only_wgsl => access,
            // Only its size is asked for, which any access allows.
            access if !usage.has(Usage::READ) && format.is_some_and(|it| !it.allows(access)) => {
                Access::WriteOnly
            }
            access => access,
        }
    }

    fn texture_type(&mut self, root: Value, texture: Texture) {
        let Texture {
            image,
            is_depth,
            is_storage,
            is_external,
            texel,
            ..
        } = texture;
        if is_external {
            return put!(self, "texture_external");
        }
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
        let (format, origin) = self.lowered.storage.format(self.lowered, root, image);
        if origin == FormatOrigin::Guessed {
            self.warn(format_args!(
                "a storage texture with no format is given {format}: `--storage-format` chooses another"
            ));
        }
        let access = match self.texture_access(root) {
            access if !format.allows(access) && !self.lowered.authored.is_only_wgsl => {
                return self.refuse_access(format, origin, access);
            }
            Access::ReadOnly => "read",
            Access::WriteOnly => "write",
            _ => "read_write",
        };
        put!(
            self,
            "texture_storage_",
            shape,
            "<",
            format.name(),
            ", ",
            access,
            ">"
        );
    }
}
