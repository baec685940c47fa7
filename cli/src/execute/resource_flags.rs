//! The flags that give a shader its buffers, images and push constants, and that say what to save
//! and what to expect.

use ir_data::Tolerance;
use ir_exec::{AddressMode, Filter, Sampler};

use super::key::Key;

type Parsed<T> = Result<T, String>;

#[derive(clap::Args)]
#[command(
    next_help_heading = "Resources (a name may stand for SET:BINDING; give one again for each element of an array)"
)]
pub(super) struct ResourceArgs {
    /// A buffer: a `.npy` or `.json` file, JSON itself, `zeros:BYTES`, or a file of raw little-endian
    /// bytes. `raw:FILE` takes the bytes of any file, and `f32:DATA` a plain list of a type. In JSON,
    /// `"&NAME"` is a buffer's address, and a buffer with no binding may have any name
    #[arg(long, value_name = "SET:BINDING=DATA", value_parser = keyed)]
    pub(super) buffer: Vec<(Key, String)>,

    /// The push constants, given as a buffer is
    #[arg(long, visible_alias = "push-constants", value_name = "DATA")]
    pub(super) push: Option<String>,

    /// An image: a PNG, JPEG, `.exr`, `.hdr`, `.npy` or `.json` file, several with commas between
    /// for layers, or `zeros:WxH[xD]`. `WxH[xD]:FILE` gives a size that the file lacks, as raw texels
    /// do, and `rgba32f:DATA` a format that the shader leaves open
    #[arg(long, visible_alias = "texture", value_name = "SET:BINDING=DATA", value_parser = keyed)]
    pub(super) image: Vec<(Key, String)>,

    /// A sampler, or all of them: `nearest` or `linear`, and `clamp`, `repeat`, `mirror` or
    /// `border` [default: linear,clamp]
    #[arg(long, value_name = "[SET:BINDING=]MODES", value_parser = keyed_sampler)]
    pub(super) sampler: Vec<(Option<Key>, Sampler)>,

    /// Save a resource after the run: as `.json` or `.npy`, an image as `.png`, `png16:FILE` or `.exr`,
    /// or as raw bytes under a name that promises no other format, or as `raw:FILE`. `-` prints JSON
    #[arg(long, value_name = "SET:BINDING=FILE", value_parser = keyed)]
    pub(super) save: Vec<(Key, String)>,

    /// Exit with 1, and show the first differences, unless a resource holds this after the run. In
    /// JSON, a member that is left out, `null`, and the rest of a list after `"..."` may be anything
    #[arg(long, value_name = "SET:BINDING=DATA", value_parser = keyed)]
    pub(super) expect: Vec<(Key, String)>,

    /// How far a number may be from the expected one: a distance such as `0.001`, for floats also
    /// `0.1%` or `4ulp`, or several with commas between [default: 0]
    #[arg(long, value_name = "BOUNDS", requires = "expect")]
    pub(super) tolerance: Option<Tolerance>,
}

fn keyed(text: &str) -> Parsed<(Key, String)> {
    let advice = "start with a set and a binding, as in `0:1=data.bin`, or with a name";
    let (key, rest) = text.split_once('=').ok_or(advice)?;
    Ok((key.parse().map_err(|_| advice)?, rest.to_owned()))
}

fn keyed_sampler(text: &str) -> Parsed<(Option<Key>, Sampler)> {
    match text.contains('=') {
        true => keyed(text).and_then(|(key, modes)| Ok((Some(key), sampler(&modes)?))),
        false => Ok((None, sampler(text)?)),
    }
}

pub(super) fn sampler(modes: &str) -> Parsed<Sampler> {
    let (mut filter, mut address) = Default::default();
    for mode in modes.split(',') {
        match mode.trim() {
            "nearest" => filter = Filter::Nearest,
            "linear" => filter = Filter::Linear,
            "clamp" => address = AddressMode::ClampToEdge,
            "repeat" => address = AddressMode::Repeat,
            "mirror" => address = AddressMode::MirroredRepeat,
            "border" => address = AddressMode::ClampToBorder,
            _ => {
                return Err(
                    "the modes are nearest, linear, clamp, repeat, mirror and border".into(),
                );
            }
        }
    }
    Ok(Sampler::new(filter, address))
}
