//! The flags that give a shader its buffers, images and push constants, and that name what to save.

use std::collections::BTreeMap;
use std::fmt;
use std::fs::File;
use std::path::Path;

use ir_core::ScalarKind;
use ir_data::BufferType;
use ir_exec::{
    AddressMode, Bindings, Filter, Format, Image, ImageKind, ImageLayout, Resource, Sampler, limits,
};
use ir_reflect::{Binding, DataType, DescriptorKind, Element};

use super::save::Target;
use super::{Shader, picture, raw};
use crate::failure::{Failure, Result};
use crate::input::{self, Limit};
use crate::output::{self, Contents};

const BUFFER: Limit = Limit {
    bytes: limits::RESOURCE_BYTES,
    of: "a buffer",
};

type Parsed<T> = std::result::Result<T, &'static str>;

#[derive(clap::Args)]
#[command(next_help_heading = "Resources (give a binding again for each element of an array)")]
pub(super) struct ResourceArgs {
    /// A buffer: a file of raw little-endian bytes, a `.json` file, JSON itself, or `zeros:BYTES`.
    /// `raw:FILE` takes the bytes of a file that looks like text or another format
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

    /// Save a resource after the run: as `.json`, as `.png`, or as raw bytes under a name that promises
    /// no other format, or as `raw:FILE`. `-` prints JSON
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

pub(super) enum Data {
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
            if !all.data.contains_key(place) {
                return Err(Failure::wrong_call(format_args!(
                    "{place} is to be saved, but is not given; try `zeros:`"
                )));
            }
        }
        // What cannot be saved is refused before the shader runs.
        all.files()?;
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
        let untyped = || {
            blame(
                what,
                "the shader does not use it, so it has no type to read JSON by",
            )
        };
        let typed = || {
            BufferType::new(&self.shader.reflection, ty.ok_or_else(untyped)?)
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
        } else if let Some(path) = source.strip_prefix(raw::PREFIX) {
            input::read_file(Path::new(path), BUFFER)
        } else if source.trim_start().starts_with(['[', '{']) || source.parse::<f64>().is_ok() {
            let bytes = typed()?.read_json(source.as_bytes());
            bytes.map_err(|it| blame(what, it))
        } else if raw::has_extension(path, "json") {
            let file = File::open(path).map_err(|it| Failure::in_file(path, it))?;
            let bytes = typed()?.read_json(file);
            bytes.map_err(|it| Failure::in_file(path, format_args!("{what}: {it}")))
        } else {
            read_raw(path)
        }
    }

    fn image(&self, place: Place, source: &str) -> Result<Image> {
        let mut pictures = Vec::new();
        let size = match source.strip_prefix("zeros:") {
            Some(size) => picture::size(size)
                .map_err(|it| Failure::wrong_call(format_args!("{place}: {it}")))?,
            None => {
                let paths = if Path::new(source).exists() {
                    vec![source]
                } else {
                    source.split(',').collect()
                };
                pictures = picture::read_layers(&paths)?;
                [pictures[0].width(), pictures[0].height()]
            }
        };
        let is_deep = pictures.iter().any(picture::has_16_bits);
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
        picture::to_image(layout, pictures).map_err(|it| blame(&place, it))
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

    /// Writes what `--save` asks for, and `also`. No file is replaced until all are written.
    pub(super) fn save(&self, also: Option<(&Path, Contents<'_>)>) -> Result<()> {
        let also = also.map(|(path, contents)| (path, contents as Contents<'_>));
        output::write_all(also.into_iter().chain(self.files()?))
    }

    fn files(&self) -> Result<Vec<(&Path, Contents<'_>)>> {
        let (mut files, mut counts) = (Vec::new(), BTreeMap::<Place, usize>::new());
        for (place, target) in &self.args.save {
            // Saving an array again takes its next element.
            let (elements, count) = (&self.data[place], counts.entry(*place).or_default());
            let data = &elements[*count % elements.len()];
            *count += 1;
            let target = Target::parse(target)?;
            let ty = self.binding(*place).map(|it| &it.ty);
            let contents = target.contents(data, &self.shader.reflection, ty);
            files.push((target.path, contents.map_err(|it| blame(place, it))?));
        }
        Ok(files)
    }
}

/// Refuses a file that is plainly in some format, since the shader would get nonsense.
fn read_raw(path: &Path) -> Result<Vec<u8>> {
    let refusal = |evidence: &str, format: &str| {
        let instead = if format == raw::PNG {
            "a picture is given with `--image`"
        } else {
            "JSON is read from a `.json` file"
        };
        let (prefix, name) = (raw::PREFIX, path.display());
        Failure::in_file(
            path,
            format_args!(
                "{evidence} {format}, but a buffer is read as raw little-endian bytes, and {instead}; \
             to take this file's bytes as they are, give `{prefix}{name}`"
            ),
        )
    };
    if let Some(format) = raw::format_by_name(path).filter(|_| path.exists()) {
        return Err(refusal("the name is that of", format));
    }
    let bytes = input::read_file(path, BUFFER)?;
    match raw::format_by_contents(path, &bytes) {
        Some(format) => Err(refusal("the file holds", format)),
        None => Ok(bytes),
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
