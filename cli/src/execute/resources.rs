//! The flags that give a shader its buffers, images and push constants, and that save them.

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};

use ir_core::ScalarKind;
use ir_exec::{
    AddressMode, Bindings, Filter, Format, Image, ImageKind, ImageLayout, Resource, Sampler, limits,
};
use ir_reflect::{Binding, DataType, DescriptorKind, Element};

use super::json::Codec;
use super::{Shader, picture};
use crate::failure::{Failure, Result};
use crate::load::is_standard_stream;
use crate::output;

type Parsed<T> = std::result::Result<T, &'static str>;

#[derive(clap::Args)]
#[command(next_help_heading = "Resources (give a binding again for each element of an array)")]
pub(super) struct ResourceArgs {
    /// A buffer: a file of raw little-endian bytes, a `.json` file, JSON itself, or `zeros:BYTES`
    #[arg(long, value_name = "SET:BINDING=DATA", value_parser = placed)]
    buffer: Vec<(Place, String)>,

    /// The push constants, given as a buffer is
    #[arg(long, visible_alias = "push-constants", value_name = "DATA")]
    push: Option<String>,

    /// An image: a PNG file, several with commas between for layers, or `zeros:WxH`
    #[arg(long, visible_alias = "texture", value_name = "SET:BINDING=PNG", value_parser = placed)]
    image: Vec<(Place, String)>,

    /// A sampler, or all of them: `nearest` or `linear`, and `clamp`, `repeat`, `mirror` or
    /// `border` [default: linear,clamp]
    #[arg(long, value_name = "[SET:BINDING=]MODES", value_parser = sampler)]
    sampler: Vec<(Option<Place>, Sampler)>,

    /// Save a resource after the run: as `.json`, as `.png`, or else as raw bytes. `-` prints JSON
    #[arg(long, value_name = "SET:BINDING=FILE", value_parser = placed)]
    save: Vec<(Place, String)>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Place(u32, u32);

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "binding {}:{}", self.0, self.1)
    }
}

fn placed(text: &str) -> Parsed<(Place, String)> {
    let parse = || {
        let (place, rest) = text.split_once('=')?;
        let (set, binding) = place.split_once(':')?;
        Some((
            Place(set.trim().parse().ok()?, binding.trim().parse().ok()?),
            rest.to_owned(),
        ))
    };
    parse().ok_or("start with a set and a binding, as in `0:1=data.bin`")
}

fn sampler(text: &str) -> Parsed<(Option<Place>, Sampler)> {
    let (place, modes) = if text.contains('=') {
        placed(text).map(|it| (Some(it.0), it.1))?
    } else {
        (None, text.into())
    };
    let (mut filter, mut address) = Default::default();
    for mode in modes.split(',') {
        match mode.trim() {
            "nearest" => filter = Filter::Nearest,
            "linear" => filter = Filter::Linear,
            "clamp" => address = AddressMode::ClampToEdge,
            "repeat" => address = AddressMode::Repeat,
            "mirror" => address = AddressMode::MirroredRepeat,
            "border" => address = AddressMode::ClampToBorder,
            _ => return Err("the modes are nearest, linear, clamp, repeat, mirror and border"),
        }
    }
    Ok((place, Sampler::new(filter, address)))
}

enum Data {
    Buffer(Vec<u8>),
    Image(Image),
}

/// The memory of one run.
pub(super) struct Resources<'a> {
    args: &'a ResourceArgs,
    shader: &'a Shader,
    data: BTreeMap<Place, Vec<Data>>,
    push: Option<Vec<u8>>,
}

fn has_extension(path: &str, extension: &str) -> bool {
    Path::new(path)
        .extension()
        .is_some_and(|it| it.eq_ignore_ascii_case(extension))
}

impl<'a> Resources<'a> {
    pub(super) fn load(args: &'a ResourceArgs, shader: &'a Shader) -> Result<Self> {
        let mut all = Self {
            args,
            shader,
            data: BTreeMap::new(),
            push: None,
        };
        for (place, source) in &args.buffer {
            let binding = all.binding(*place);
            let bytes = all.bytes(place, source, binding.map(|it| &it.ty))?;
            let data = match binding.and_then(|it| image_type(it, false)) {
                Some((ImageKind::Buffer, format)) => {
                    Data::Image(Image::row(format, &bytes).map_err(|it| blame(place, it))?)
                }
                _ => Data::Buffer(bytes),
            };
            all.data.entry(*place).or_default().push(data);
        }
        for (place, source) in &args.image {
            let image = all.image(*place, source)?;
            all.data.entry(*place).or_default().push(Data::Image(image));
        }
        let ty = shader.entry.push_constants.first().map(|it| &it.ty);
        all.push = args
            .push
            .as_ref()
            .map(|it| all.bytes(&"the push constants", it, ty))
            .transpose()?;
        for (place, _) in &args.save {
            if all.data.get(place).is_none_or(Vec::is_empty) {
                return Err(Failure::wrong_call(format_args!(
                    "{place} is to be saved, but is not given; try `zeros:`"
                )));
            }
        }
        Ok(all)
    }

    fn binding(&self, place: Place) -> Option<&'a Binding> {
        self.shader
            .entry
            .bindings
            .iter()
            .find(|it| Place(it.set, it.binding) == place)
    }

    fn bytes(
        &self,
        what: &dyn fmt::Display,
        source: &str,
        ty: Option<&DataType>,
    ) -> Result<Vec<u8>> {
        let path = Path::new(source);
        let read = || std::fs::read(path).map_err(|it| Failure::in_file(path, it));
        let from_json = |text: &str| {
            let ty = ty.ok_or_else(|| {
                blame(
                    what,
                    "the shader does not use it, so it has no type to read JSON by",
                )
            })?;
            let value = serde_json::from_str(text).map_err(|it| blame(what, it))?;
            Codec(&self.shader.reflection)
                .encode(&value, ty)
                .map_err(|it| blame(what, it))
        };
        if let Some(size) = source.strip_prefix("zeros:") {
            let size = size.parse().ok().filter(|&it| it <= limits::RESOURCE_BYTES);
            let fault = || {
                Failure::wrong_call(format_args!(
                    "{what}: `zeros:` takes a number of bytes, up to {}",
                    limits::RESOURCE_BYTES
                ))
            };
            Ok(vec![0; size.ok_or_else(fault)?])
        } else if source.trim_start().starts_with(['[', '{']) || source.parse::<f64>().is_ok() {
            from_json(source)
        } else if has_extension(source, "json") {
            from_json(&encoding_rs::UTF_8.decode(&read()?).0)
        } else {
            read()
        }
    }

    fn image(&self, place: Place, source: &str) -> Result<Image> {
        let (mut pictures, mut is_deep) = (Vec::new(), false);
        let size = match source.strip_prefix("zeros:") {
            Some(size) => picture::size(size)
                .map_err(|it| Failure::wrong_call(format_args!("{place}: {it}")))?,
            None => {
                let paths = if Path::new(source).exists() {
                    vec![source]
                } else {
                    source.split(',').collect()
                };
                for path in paths {
                    let (picture, has_16_bits) = picture::read(Path::new(path))?;
                    pictures.push(picture);
                    is_deep |= has_16_bits;
                }
                if pictures
                    .iter()
                    .any(|it| it.dimensions() != pictures[0].dimensions())
                {
                    return Err(blame(&place, "its layers differ in size"));
                }
                pictures[0].dimensions().into()
            }
        };
        let binding = self.binding(place);
        let (kind, format) = binding
            .and_then(|it| image_type(it, is_deep))
            .unwrap_or((ImageKind::D2, Format::RGBA8_UNORM));
        let mut layout = ImageLayout::new(kind, format, [size[0], size[1], 1]);
        match (kind, pictures.len() as u32) {
            (_, 0) => {}
            (ImageKind::D3, depth) => {
                layout = ImageLayout::new(kind, format, [size[0], size[1], depth])
            }
            (_, layers) => layout = layout.with_layers(layers),
        }
        if binding.is_some_and(|it| {
            matches!(
                it.kind,
                DescriptorKind::CombinedImageSampler | DescriptorKind::SampledImage
            )
        }) {
            layout = layout.with_levels(u32::MAX);
        }
        picture::to_image(layout, &pictures).map_err(|it| blame(&place, it))
    }

    pub(super) fn bind(&mut self) -> Bindings<'_> {
        let sampler = |place| {
            let mut given = self
                .args
                .sampler
                .iter()
                .filter(|it| it.0.is_none_or(|it| it == place));
            given.next_back().map_or_else(Sampler::default, |it| it.1)
        };
        let mut bindings = Bindings::new();
        for binding in self
            .shader
            .entry
            .bindings
            .iter()
            .filter(|it| it.kind == DescriptorKind::Sampler)
        {
            let resource = Resource::sampler(sampler(Place(binding.set, binding.binding)));
            bindings = bindings.bind_array(
                binding.set,
                binding.binding,
                vec![resource; binding.count.unwrap_or(1).min(4096) as usize],
            );
        }
        for (&place, data) in &mut self.data {
            let resources = data.iter_mut().map(|data| match data {
                Data::Buffer(bytes) => Resource::buffer(bytes),
                Data::Image(image) => Resource::storage_image(image).with_sampler(sampler(place)),
            });
            bindings = bindings.bind_array(place.0, place.1, resources);
        }
        match &self.push {
            Some(bytes) => bindings.push_constants(bytes),
            None => bindings,
        }
    }

    /// Writes what `--save` asks for, and `also`. Nothing is written until all can be encoded.
    pub(super) fn save(&self, also: Option<(&Path, Vec<u8>)>) -> Result<()> {
        let mut files = Vec::from_iter(also.map(|(path, bytes)| (path.to_path_buf(), bytes)));
        let mut counts = BTreeMap::<Place, usize>::new();
        for (place, target) in &self.args.save {
            // Saving an array again takes its next element.
            let (elements, count) = (&self.data[place], counts.entry(*place).or_default());
            let data = &elements[*count % elements.len()];
            *count += 1;
            files.push((PathBuf::from(target), self.encode(*place, data, target)?));
        }
        output::write_all(&files)
    }

    fn encode(&self, place: Place, data: &Data, target: &str) -> Result<Vec<u8>> {
        let is_json = has_extension(target, "json") || is_standard_stream(Path::new(target));
        let value = match (data, self.binding(place)) {
            (Data::Image(image), _) if has_extension(target, "png") => {
                return picture::encode(image);
            }
            (Data::Buffer(_), _) if has_extension(target, "png") => {
                return Err(blame(&place, "a buffer is no picture"));
            }
            (Data::Image(image), _) if !is_json => {
                return Ok(image.bytes()[image.layout().level_range(0)].to_vec());
            }
            (Data::Buffer(bytes), _) if !is_json => return Ok(bytes.clone()),
            (Data::Image(image), _) => image
                .texels()
                .take(image.layout().level_range(0).len() / image.layout().format().bytes())
                .collect(),
            (Data::Buffer(bytes), Some(binding)) => {
                Codec(&self.shader.reflection).decode(bytes, &binding.ty)
            }
            (Data::Buffer(_), None) => {
                return Err(blame(
                    &place,
                    "the shader does not use it, so it has no type to write JSON by",
                ));
            }
        };
        Ok(format!("{value}\n").into_bytes())
    }
}

fn blame(what: &dyn fmt::Display, fault: impl fmt::Display) -> Failure {
    Failure::refused(format_args!("{what}: {fault}"))
}

/// The kind of an image, and the format that it declares or else one that suits it.
fn image_type(binding: &Binding, has_16_bits: bool) -> Option<(ImageKind, Format)> {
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
    let kind = ImageKind::from_spirv(dim, arrayed)?;
    let usual = match (scalar?.kind, kind) {
        (ScalarKind::Sint, _) => Format::RGBA32_SINT,
        (ScalarKind::Uint, _) => Format::RGBA32_UINT,
        (_, ImageKind::Buffer) => Format::RGBA32_FLOAT,
        _ if has_16_bits => Format::RGBA16_UNORM,
        _ => Format::RGBA8_UNORM,
    };
    Some((kind, Format::from_spirv(format).unwrap_or(usual)))
}
