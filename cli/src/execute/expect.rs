//! What a resource should hold after a run, and the check that it does.

use ir_data::{BufferType, Comparison, Expected, NumberType, Pixels, Tolerance, compare_images};
use ir_exec::{Format, Image, ImageLayout};

use super::buffer::Typed;
use super::images::{self, ImageType};
use super::key::Key;
use super::memory::{Data, Memory};
use super::picture::{Depth, png_pixels};
use super::source::Source;
use super::{Shader, blame};
use crate::failure::{Failure, Result};

pub(super) struct Expectation {
    key: Key,
    element: usize,
    label: String,
    wanted: Wanted,
    tolerance: Tolerance,
}

enum Wanted {
    Buffer(BufferType, Expected),
    /// With a depth, the image is first rounded as saving it to such a PNG would.
    Image(Image, Option<Depth>),
}

impl Source {
    /// Whether an image of 8 bits could not be held to it.
    pub(super) fn is_finer_than_bytes(&self) -> bool {
        self.has_extension("npy")
            || self.has_extension("exr")
            || self.has_extension("hdr")
            || self.png_depth() == Some(Depth::Sixteen)
    }

    fn png_depth(&self) -> Option<Depth> {
        Depth::of_file(&self.path()?)
    }
}

impl Expectation {
    /// Reads the source, for an element of an item that has been filled and is of type `ty`.
    pub(super) fn new<'a>(
        memory: &mut Memory<'a>,
        shader: &'a Shader,
        (key, element, ty): (Key, usize, Typed),
        source: &Source,
        tolerance: Tolerance,
    ) -> Result<Self> {
        let item = &memory.items[&key];
        let label = match item.elements.len() {
            1 => item.label.clone(),
            _ => format!("element {element} of {}", item.label),
        };
        let what = &format!("what is expected of {label}");
        let wanted = match &item.elements[element] {
            Data::Image(image) => {
                let (format, mut ty) = (image.layout().format(), ImageType::like(image.layout()));
                let depth = source.png_depth().filter(|_| !format.is_integer());
                ty.format = Some(depth.map_or(format, |it| png_format(format, it)));
                Wanted::Image(images::read(what, source, ty)?, depth)
            }
            Data::Buffer(_) => {
                let (expected, ty) =
                    memory.with_reader(what, shader, ty, |it| it.expected(source))?;
                Wanted::Buffer(
                    ty.unwrap_or_else(|_| BufferType::list_of(NumberType::U8)),
                    expected,
                )
            }
        };
        let expectation = Self {
            key,
            element,
            label,
            wanted,
            tolerance,
        };
        let trial = expectation.compare(memory)?;
        if trial.agrees() && trial.compared() == 0 {
            return Err(blame(what, "there is no number to compare"));
        }
        Ok(expectation)
    }

    fn compare(&self, memory: &Memory<'_>) -> Result<Comparison> {
        let tolerance = self.tolerance;
        Ok(
            match (
                &self.wanted,
                &memory.items[&self.key].elements[self.element],
            ) {
                (Wanted::Buffer(ty, expected), Data::Buffer(found)) => {
                    ty.check(expected, found, tolerance)
                }
                (Wanted::Image(expected, None), Data::Image(found)) => {
                    compare_images(expected, found, tolerance)
                }
                (Wanted::Image(expected, Some(depth)), Data::Image(found)) => {
                    let (own, format) = (found.layout(), expected.layout().format());
                    let layout =
                        ImageLayout::new(own.kind(), format, own.size()).with_layers(own.layers());
                    let rounded = png_pixels(found, *depth)
                        .and_then(|it| Pixels::into_image(vec![it], layout));
                    compare_images(
                        expected,
                        &rounded.map_err(|it| blame(&self.label, it))?,
                        tolerance,
                    )
                }
                _ => unreachable!("a buffer never becomes an image"),
            },
        )
    }
}

/// Fails with the first differences of each resource that is not as expected.
pub(super) fn check(expectations: &[Expectation], memory: &Memory<'_>) -> Result<()> {
    let mut failures = Vec::new();
    for expectation in expectations {
        let (label, comparison) = (&expectation.label, expectation.compare(memory)?);
        if !comparison.agrees() {
            failures.push(Failure::refused(format_args!(
                "{label} is not as expected: {comparison}"
            )));
        }
    }
    failures
        .into_iter()
        .reduce(Failure::and)
        .map_or(Ok(()), Err)
}

/// The format with an image's components and a PNG's bits.
fn png_format(format: Format, depth: Depth) -> Format {
    match (format.component_bits().len(), depth) {
        (1, Depth::Eight) => Format::R8_UNORM,
        (2, Depth::Eight) => Format::RG8_UNORM,
        (_, Depth::Eight) => Format::RGBA8_UNORM,
        (1, Depth::Sixteen) => Format::R16_UNORM,
        (2, Depth::Sixteen) => Format::RG16_UNORM,
        (_, Depth::Sixteen) => Format::RGBA16_UNORM,
    }
}
