//! `shir draw`

use std::path::PathBuf;

use ir_core::{ExecutionModel, ScalarKind};
use ir_exec::{Format, Image, ImageKind, ImageLayout, Plane, Port};
use ir_reflect::Element;

use super::resources::Resources;
use super::{ShaderArgs, picture, raw};
use crate::failure::{Failure, Result};
use crate::output;

const EXAMPLES: &str = "\
Examples:
  shir draw rings.spv --size 640x480 -o rings.png
  shir draw blur.spv --size 256x256 --texture 0:0=photo.png --push '{\"radius\": 3}' -o out.png

Location 0 is stored as RGBA8 with no colour conversion. A discarded pixel is transparent black.";

/// Run a fragment shader for each pixel of a picture
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// The picture's width and height
    #[arg(long, value_name = "WxH", value_parser = picture::size)]
    size: [u32; 2],

    /// The PNG file to write, or `-` for standard output
    #[arg(short, long, value_name = "OUT.png")]
    output: PathBuf,

    /// Give the input at a location up to four numbers, or `uv` for the coordinate from 0 to 1
    /// [default for a vec2: uv]
    #[arg(long, value_name = "LOCATION=X[,Y,Z,W]", value_parser = input)]
    input: Vec<(u32, Plane)>,

    #[command(flatten)]
    shader: ShaderArgs,
}

fn input(text: &str) -> std::result::Result<(u32, Plane), &'static str> {
    let parse = || {
        let (location, numbers) = text.split_once('=')?;
        let mut value = [0.0; 4];
        for (at, number) in numbers.split(',').enumerate().filter(|_| numbers != "uv") {
            *value.get_mut(at)? = number.trim().parse().ok()?;
        }
        Some((
            location.parse().ok()?,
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
    output::refuse_terminal(
        &args.output,
        "a picture is not written to a terminal; use `-o FILE.png`",
    )?;
    if let Some(format) = raw::format_by_name(&args.output).filter(|&it| it != raw::PNG) {
        let message =
            format!("the name is that of {format}, but `draw` writes only PNG; end it in `.png`");
        return Err(Failure::in_file(&args.output, message));
    }
    let shader = args.shader.compile(ExecutionModel::Fragment)?;
    let color = shader
        .entry
        .outputs
        .iter()
        .find(|it| it.location == Some(0));
    let is_integer = color.is_some_and(|it| {
        matches!(it.ty.element, Element::Scalar { scalar, .. } | Element::Vector { scalar, .. } if scalar.kind != ScalarKind::Float)
    });
    let format = if is_integer {
        Format::RGBA8_UINT
    } else {
        Format::RGBA8_UNORM
    };
    let layout = ImageLayout::new(ImageKind::D2, format, [args.size[0], args.size[1], 1]);
    let mut target =
        Image::new(layout).map_err(|it| Failure::refused(format_args!("`--size`: {it}")))?;

    let mut resources = Resources::load(&args.shader.resources, &shader)?;
    let mut bindings = resources.bind().output(Port::Location(0), &mut target);
    let is_pair = |ty: &ir_reflect::DataType| matches!(ty.element, Element::Vector { components: 2, scalar, .. } if scalar.kind == ScalarKind::Float);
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
        .chain(args.input.iter().copied())
    {
        bindings = bindings.plane(Port::Location(location), plane);
    }
    args.shader
        .execute(|options| shader.program.draw_with(args.size, &bindings, options))?;
    resources.save(Some((&args.output, picture::encode(&target))))
}
