//! `shir draw`

use std::path::PathBuf;

use ir_core::{ExecutionModel, Scalar, ScalarKind};
use ir_exec::{Plane, Port};
use ir_reflect::{DataType, Element};

use super::resources::{Canvas, Resources};
use super::save::Target;
use super::source::image_size;
use super::{Shader, ShaderArgs};
use crate::constants::is_name;
use crate::failure::{Failure, Result, warn};

const EXAMPLES: &str = "\
Examples:
  shir draw rings.spv --size 640x480 -o rings.png
  shir draw blur.spv --size 256x256 --texture 0:0=photo.png --push '{\"radius\": 3}' -o out.png
  shir draw sky.spv --size 64x64 --texture map=map.exr --expect output=sky.exr --tolerance 0.1%

Location 0 is stored with no colour conversion: as RGBA8 in a PNG, and as floats of any range in
`.exr`, `.npy` and `.json`. A discarded pixel is transparent black.";

/// Run a fragment shader for each pixel of a picture
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// The picture's width and height
    #[arg(long, value_name = "WxH", value_parser = size)]
    size: [u32; 2],

    /// The file to write: `.png`, `png16:FILE`, `.exr`, `.npy`, `.json` or `.bin`, or `-` for a PNG on
    /// standard output. `--save` and `--expect` call this picture `output`
    #[arg(short, long, value_name = "OUT.png", required_unless_present_any = ["expect", "save"])]
    output: Option<PathBuf>,

    /// Give the input at a location, or of a name, up to four numbers, or `uv` for the coordinate from 0 to 1
    /// [default for a vec2: uv]
    #[arg(long, value_name = "LOCATION=X[,Y,Z,W]", value_parser = input)]
    input: Vec<(String, Plane)>,

    #[command(flatten)]
    shader: ShaderArgs,
}

fn size(text: &str) -> std::result::Result<[u32; 2], &'static str> {
    match image_size(text) {
        Ok([width, height, 1]) => Ok([width, height]),
        _ => Err("give a width and a height of at least 1, as in `640x480`"),
    }
}

fn input(text: &str) -> std::result::Result<(String, Plane), &'static str> {
    let parse = || {
        let (location, numbers) = text.split_once('=')?;
        let mut value = [0.0; 4];
        for (at, number) in numbers.split(',').enumerate().filter(|_| numbers != "uv") {
            *value.get_mut(at)? = number.trim().parse().ok()?;
        }
        Some((
            (location.parse::<u32>().is_ok() || is_name(location)).then(|| location.into())?,
            if numbers == "uv" {
                Plane::COORDINATE
            } else {
                Plane::constant(value)
            },
        ))
    };
    parse().ok_or("give a location and its value, as in `1=0.5,0,0,1` or `0=uv`")
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let target = args
        .output
        .as_deref()
        .map(Target::for_picture)
        .transpose()?;
    let shader = args.shader.compile(ExecutionModel::Fragment)?;
    let mut inputs = Vec::new();
    for (key, plane) in &args.input {
        let location = location(key, &shader)?;
        if !has_input_at(&shader, location) {
            warn(format_args!(
                "an input is given for location {location}, but the shader reads none there"
            ));
        } else if inputs.iter().any(|&(it, _)| it == location) {
            warn(format_args!(
                "the input at location {location} is given again, and the last one counts"
            ));
        }
        inputs.push((location, *plane));
    }
    let canvas = Canvas {
        size: args.size,
        target,
    };
    let mut resources = Resources::load(&args.shader.resources, &shader, Some(canvas))?;
    let is_output_taken = resources.saves_to_stdout();
    let mut bindings = resources.bind();
    let is_pair = |ty: &DataType| matches!(ty.element, Element::Vector { components: 2, scalar, .. } if scalar.kind == ScalarKind::Float);
    let mut pairs = Vec::new();
    for input in &shader.entry.inputs {
        match (input.location, &input.ty.element) {
            (first, &Element::Struct { index, .. }) => {
                // Members that each take one location follow one another.
                let mut next = first;
                for member in &shader.reflection.structs[index].members {
                    next = member.location.or(next);
                    pairs.extend(next.filter(|_| is_pair(&member.ty)));
                    let takes_one = member.ty.arrays.is_empty()
                        && matches!(
                            member.ty.element,
                            Element::Scalar { .. } | Element::Vector { .. }
                        );
                    next = next.filter(|_| takes_one).map(|it| it.saturating_add(1));
                }
            }
            (location, _) => pairs.extend(location.filter(|_| is_pair(&input.ty))),
        }
    }
    for (location, plane) in pairs
        .into_iter()
        .map(|it| (it, Plane::COORDINATE))
        .chain(inputs)
    {
        bindings = bindings.plane(Port::Location(location), plane);
    }
    args.shader.execute(is_output_taken, |options| {
        shader.program.draw_with(args.size, &bindings, options)
    })?;
    resources.finish()
}

/// A location, or that of the input with this name.
fn location(key: &str, shader: &Shader) -> Result<u32> {
    let inputs = shader.entry.inputs.iter();
    let named = Vec::from_iter(inputs.filter_map(|it| Some((it.name.as_deref()?, it.location?))));
    let found = named.iter().find(|it| it.0 == key).map(|it| it.1);
    key.parse().ok().or(found).ok_or_else(|| {
        let names = Vec::from_iter(named.iter().map(|it| it.0));
        Failure::refused(format_args!(
            "no input with a location is named {key:?}, only {names:?}"
        ))
    })
}

fn has_input_at(shader: &Shader, location: u32) -> bool {
    let mut inputs = shader
        .entry
        .inputs
        .iter()
        .filter(|it| it.built_in.is_none() && it.used);
    inputs.any(|input| {
        let mut is_there = false;
        let mut next = input.location.map(u64::from);
        visit_locations(shader, &input.ty, &mut next, &mut |it| {
            is_there |= it == u64::from(location)
        });
        is_there
    })
}

/// Visits the locations that a value takes from `next` on. The executor has bounded its size.
fn visit_locations(
    shader: &Shader,
    ty: &DataType,
    next: &mut Option<u64>,
    visit: &mut dyn FnMut(u64),
) {
    // A location holds 128 bits.
    let of_vector =
        |scalar: Scalar, components: u32| (u32::from(scalar.width) * components).div_ceil(128);
    let lengths = ty.arrays.iter().map(|it| it.length.unwrap_or(1));
    for _ in 0..lengths.fold(1, u64::saturating_mul) {
        let count = match ty.element {
            Element::Struct { index, .. } => {
                for member in &shader.reflection.structs[index].members {
                    *next = member.location.map(u64::from).or(*next);
                    visit_locations(shader, &member.ty, next, visit);
                }
                0
            }
            Element::Vector {
                scalar, components, ..
            } => of_vector(scalar, components),
            Element::Matrix {
                scalar,
                columns,
                rows,
                ..
            } => columns * of_vector(scalar, rows),
            _ => 1,
        };
        if let Some(next) = next {
            (*next..).take(count as usize).for_each(&mut *visit);
            *next += u64::from(count);
        }
    }
}
