//! From a source to an image.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use ir_core::ScalarKind;
use ir_data::{Npy, Pixels};
use ir_exec::{Format, Image, ImageKind, ImageLayout, limits};
use ir_reflect::{Binding, DescriptorKind, Element};

use super::buffer::json_fault;
use super::picture::{self, Room};
use super::source::{Origin, Source, image_size};
use super::{blame, raw};
use crate::failure::{Failure, Result};
use crate::input::{self, Limit};

const IMAGE: Limit = Limit {
    bytes: limits::RESOURCE_BYTES,
    of: "an image",
};

/// What is settled about an image before its contents are read.
#[derive(Clone, Copy)]
pub(super) struct ImageType {
    pub(super) kind: ImageKind,
    scalar: ScalarKind,
    pub(super) format: Option<Format>,
    /// The size to give to texels that come without theirs.
    size: Option<[u32; 3]>,
    has_mipmaps: bool,
    /// Where the format is open, it is to be one of floats.
    keeps_floats: bool,
}

impl ImageType {
    /// For an image that the shader does not ask for.
    pub(super) const PICTURE: Self = Self {
        kind: ImageKind::D2,
        scalar: ScalarKind::Float,
        format: None,
        size: None,
        has_mipmaps: false,
        keeps_floats: false,
    };

    /// `is_wanted_exact` says that what the shader writes will be looked at as floats.
    pub(super) fn declared(binding: &Binding, is_wanted_exact: bool) -> Option<Self> {
        let Element::Image {
            dim,
            arrayed,
            format,
            scalar,
            ..
        } = binding.ty.element
        else {
            return None;
        };
        Some(Self {
            kind: ImageKind::from_spirv(dim, arrayed)?,
            scalar: scalar?.kind,
            format: Format::from_spirv(format),
            size: None,
            has_mipmaps: matches!(
                binding.kind,
                DescriptorKind::CombinedImageSampler | DescriptorKind::SampledImage
            ),
            keeps_floats: is_wanted_exact && binding.access.writes(),
        })
    }

    pub(super) fn like(layout: ImageLayout) -> Self {
        let [width, height, depth] = layout.size();
        Self {
            kind: layout.kind(),
            format: Some(layout.format()),
            size: Some(match layout.kind() {
                ImageKind::D1Array => [width, layout.layers(), 1],
                _ => [width, height, depth * layout.layers()],
            }),
            ..Self::PICTURE
        }
    }

    /// The format that is declared, or else one that suits the pixels.
    fn format_for(self, parts: &[Pixels]) -> Format {
        let formats = parts.iter().map(|it| it.usual_format(self.scalar));
        let own = formats.max_by_key(|it| it.bytes());
        let usual = match self.scalar {
            ScalarKind::Sint => own.unwrap_or(Format::RGBA32_SINT),
            ScalarKind::Uint => own.unwrap_or(Format::RGBA32_UINT),
            _ if self.keeps_floats => own
                .filter(|it| it.is_float())
                .unwrap_or(Format::RGBA32_FLOAT),
            _ if self.kind == ImageKind::Buffer => own.unwrap_or(Format::RGBA32_FLOAT),
            _ => own.unwrap_or(Format::RGBA8_UNORM),
        };
        self.format.unwrap_or(usual)
    }

    fn is_cube(self) -> bool {
        matches!(self.kind, ImageKind::Cube | ImageKind::CubeArray)
    }

    fn layout(self, format: Format, [width, height, depth]: [u32; 3]) -> ImageLayout {
        let new = |size| ImageLayout::new(self.kind, format, size);
        let layout = match self.kind {
            ImageKind::D1Array => new([width, 1, 1]).with_layers(height.saturating_mul(depth)),
            ImageKind::D3 => new([width, height, depth]),
            // Faces are square, so a tall picture holds several.
            _ if self.is_cube() && depth == 1 && width > 0 && height.is_multiple_of(width) => {
                new([width, width, 1]).with_layers(height / width)
            }
            _ => new([width, height, 1]).with_layers(depth),
        };
        layout.with_levels(if self.has_mipmaps { u32::MAX } else { 1 })
    }
}

pub(super) fn read(label: &str, source: &Source, mut ty: ImageType) -> Result<Image> {
    if source.view.is_some() {
        return Err(blame(
            label,
            "it is an image, and only a buffer takes a type of number",
        ));
    }
    ty.format = source.format.or(ty.format);
    let reader = Reader { label, source, ty };
    match &source.origin {
        Origin::Zeros(size) => reader.zeros(size, ty.format_for(&[]).bytes()),
        Origin::Generated(size, random) => {
            let mut image = reader.zeros(size, 1)?;
            if let Some(mut random) = random.clone() {
                random.fill_image(&mut image);
                image.generate_mipmaps();
            }
            Ok(image)
        }
        Origin::Json(text) | Origin::Literal(text) => {
            let pixels = reader
                .json(text.as_bytes())
                .map_err(|it| blame(label, it))?;
            reader.join(vec![pixels])
        }
        Origin::Raw(path) => reader.raw(path, input::read_file(path, IMAGE)?),
        Origin::Files(names, folder) => reader.files(&match folder.join(names) {
            path if path.exists() => vec![path],
            _ => names.split(',').map(|it| folder.join(it)).collect(),
        }),
    }
}

struct Reader<'a> {
    label: &'a str,
    source: &'a Source,
    ty: ImageType,
}

impl Reader<'_> {
    /// The size of a texel buffer may be one number, of which `unit` make a texel.
    fn zeros(&self, size: &str, unit: usize) -> Result<Image> {
        let (label, ty) = (self.label, self.ty);
        let size = match size.parse::<usize>() {
            Ok(count) if ty.kind == ImageKind::Buffer && count.is_multiple_of(unit) => {
                Ok([u32::try_from(count / unit).unwrap_or(u32::MAX), 1, 1])
            }
            Ok(_) if ty.kind == ImageKind::Buffer => {
                return Err(blame(label, format_args!("a texel takes {unit} bytes")));
            }
            _ => image_size(size),
        };
        let mut size = size.map_err(|it| Failure::wrong_call(format_args!("{label}: {it}")))?;
        if ty.is_cube() && size[2] == 1 {
            size[2] = 6;
        }
        Image::new(ty.layout(ty.format_for(&[]), size)).map_err(|it| blame(label, it))
    }

    fn json(&self, text: impl Read) -> std::result::Result<Pixels, String> {
        let ty = self.ty;
        let read = Pixels::read_json(text, ty.kind, ty.format);
        let pixels = read.map_err(|it| json_fault(self.source, &it))?;
        let is_one_row = matches!(ty.kind, ImageKind::D1 | ImageKind::Buffer);
        if pixels.is_list() && !is_one_row && self.source.size.or(ty.size).is_none() {
            let count = pixels.size()[0];
            let name = match &self.source.origin {
                Origin::Files(name, _) => name,
                _ => "[…]",
            };
            return Err(format!(
                "a list of {count} texels, as `--save` writes, has no size; put the width and \
                 height before it, as `WxH:{name}`, or with layers as `WxHxD:{name}`"
            ));
        }
        Ok(pixels)
    }

    fn raw(&self, path: &Path, mut bytes: Vec<u8>) -> Result<Image> {
        let (ty, held) = (self.ty, bytes.len());
        let format = ty.format_for(&[]);
        let unfit = |fault: String| Failure::in_file(path, format_args!("{}: {fault}", self.label));
        let row = [(held / format.bytes()) as u32, 1, 1];
        let row = matches!(ty.kind, ImageKind::D1 | ImageKind::Buffer).then_some(row);
        let Some(size) = self.source.size.or(row).or(ty.size) else {
            return Err(unfit(format!(
                "this is no PNG, JPEG, OpenEXR, Radiance or NumPy file, and raw texels, as `--save` \
                 writes, have no size; put the width and height before the name, as \
                 `WxH:{name}`, or with layers as `WxHxD:{name}`",
                name = path.display()
            )));
        };
        let layout = ty.layout(format, size);
        let len = Image::new(layout)
            .map_err(|it| unfit(it.to_string()))?
            .bytes()
            .len();
        let needed = layout.level_range(0).len();
        if needed != held {
            let advice = ty.format.map_or(
                "; put any other format before the name, as in `rgba32f:`",
                |_| "",
            );
            return Err(unfit(format!(
                "as {format} the image takes {needed} bytes, not {held}{advice}"
            )));
        }
        bytes.resize(len, 0);
        let mut image = Image::from_bytes(layout, bytes).map_err(|it| unfit(it.to_string()))?;
        image.generate_mipmaps();
        Ok(image)
    }

    /// A picture or an array is known by what it holds, and JSON by its name.
    fn files(&self, paths: &[PathBuf]) -> Result<Image> {
        let ty = self.ty;
        let mut room = Room {
            bytes: limits::RESOURCE_BYTES as u64,
            may_be_stack: ty.kind != ImageKind::D2,
            is_for_bytes: match ty.format {
                Some(format) => format.is_integer() && format.component_bits()[0] <= 8,
                None => false,
            },
        };
        let mut parts = Vec::<Pixels>::new();
        for path in paths {
            let unfit =
                |fault: String| Failure::in_file(path, format_args!("{}: {fault}", self.label));
            let pixels = if raw::has_extension(path, "json") {
                let file = File::open(path).map_err(|it| Failure::in_file(path, it))?;
                self.json(file).map_err(unfit)?
            } else {
                let file = input::read_file(path, IMAGE)?;
                let named = raw::format_by_name(path);
                let is_lone_buffer = ty.kind == ImageKind::Buffer && paths.len() == 1;
                if is_lone_buffer && raw::take_in_doubt(path, &file) {
                    return self.raw(path, file);
                } else if file.starts_with(Npy::SIGNATURE) || named == Some(raw::NUMPY) {
                    let pixels = Npy::parse(&file).and_then(|it| it.to_pixels(ty.kind, ty.format));
                    pixels.map_err(|it| unfit(it.to_string()))?
                } else if let Some(decode) = picture::decoder(&file, named.is_some()) {
                    decode(&file, &mut room).map_err(unfit)?
                } else if let Some(format) = named.or(raw::format_by_contents(path, &file)) {
                    let known = "PNG, JPEG, OpenEXR, Radiance, NumPy or `.json`";
                    return Err(unfit(format!(
                        "this seems to be {format}, but is no {known} file"
                    )));
                } else if paths.len() == 1 {
                    return self.raw(path, file);
                } else {
                    return Err(unfit(
                        "raw texels come in one file, with all their layers".into(),
                    ));
                }
            };
            if let Some([width, height, _]) = parts.first().map(Pixels::size)
                && let [own_width, own_height, _] = pixels.size()
                && (own_width, own_height) != (width, height)
            {
                return Err(unfit(format!(
                    "a picture of {own_width}x{own_height} is not the {width}x{height} of the first layer"
                )));
            }
            parts.push(pixels);
        }
        self.join(parts)
    }

    fn join(&self, parts: Vec<Pixels>) -> Result<Image> {
        let unfit = |fault| blame(self.label, fault);
        let mut sized = Vec::new();
        for part in parts {
            sized.push(match (self.source.size, self.ty.size) {
                (Some(size), _) => part.with_size(size).map_err(unfit)?,
                (None, Some(size)) if part.can_have_size(size) => {
                    part.with_size(size).map_err(unfit)?
                }
                _ => part,
            });
        }
        let [width, height, _] = sized[0].size();
        let depth = sized
            .iter()
            .map(|it| it.size()[2])
            .fold(0, u32::saturating_add);
        let layout = self
            .ty
            .layout(self.ty.format_for(&sized), [width, height, depth]);
        Pixels::into_image(sized, layout).map_err(unfit)
    }
}
