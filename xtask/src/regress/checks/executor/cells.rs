//! A run's results as numbers of their own types, so that only floats get a tolerance.

use half::f16;
use ir_exec::Format;

use super::inputs::{Data, Memory, Part};

/// Vulkan lets `sin` be off by 2^-11 in an `f32`, and by 2^-7 in an `f16`. It asks no more of an
/// `f64` than of an `f32`. A texel of 8 bits may be rounded either way.
const FINE: f64 = 1e-3;
const COARSE: f64 = 2e-2;

/// A float, a byte of anything else in a buffer, or a component of a texel.
#[derive(Clone, Copy, Debug)]
pub(super) struct Cell {
    pub(super) value: f64,
    /// How far another may be, relative to the value or to 1.
    tolerance: f64,
    part: Part,
    place: (&'static str, usize),
}

impl Cell {
    pub(super) fn is_near(self, other: Self) -> bool {
        let (a, b) = (self.value, other.value);
        let scale = a.abs().min(b.abs()).max(1.0);
        let is_close = a.is_finite() && b.is_finite() && (a - b).abs() <= self.tolerance * scale;
        a == b || a.is_nan() && b.is_nan() || is_close
    }

    /// Sets each byte of a buffer's cell. A texel stays as it is.
    pub(super) fn fill(self, memory: &mut Memory, byte: u8) {
        if let Part::Descriptor(binding, element) = self.part
            && let Some(elements) = memory.descriptors.get_mut(&binding)
            && let Data::Buffer(bytes, floats) = &mut elements[element]
        {
            let at = self.place.1;
            bytes[at..][..floats.get(&at).copied().unwrap_or(1)].fill(byte);
        }
    }

    pub(super) fn place(self) -> String {
        format!("{} {} of {}", self.place.0, self.place.1, self.part)
    }
}

/// Memory that was made for one entry point always gives the same places, in the same order.
pub(super) fn of(memory: &Memory) -> Vec<Cell> {
    let mut cells = Vec::new();
    for (part, data) in memory.parts() {
        let mut add = |place, (value, tolerance)| {
            cells.push(Cell {
                value,
                tolerance,
                part,
                place,
            });
        };
        match data {
            Data::Buffer(bytes, floats) => {
                let mut at = 0;
                while at < bytes.len() {
                    let size = floats.get(&at).copied().unwrap_or(1);
                    add(("byte", at), number(&bytes[at..][..size]));
                    at += size;
                }
            }
            Data::Image(image) => {
                let tolerance = texel_tolerance(image.layout().format());
                for (at, texel) in image.texels().enumerate() {
                    for value in texel {
                        add(("texel", at), (value, tolerance));
                    }
                }
            }
            Data::Sampler => {}
        }
    }
    cells
}

fn number(bytes: &[u8]) -> (f64, f64) {
    use bytemuck::pod_read_unaligned as read;
    match bytes.len() {
        2 => (f16::from_bits(read(bytes)).into(), COARSE),
        4 => (read::<f32>(bytes).into(), FINE),
        8 => (read(bytes), FINE),
        _ => (bytes[0].into(), 0.0),
    }
}

fn texel_tolerance(format: Format) -> f64 {
    if format.is_integer() {
        0.0
    } else if [Format::R32_FLOAT, Format::RG32_FLOAT, Format::RGBA32_FLOAT].contains(&format) {
        FINE
    } else {
        COARSE
    }
}

#[cfg(test)]
impl Cell {
    pub(super) fn of_bytes(bytes: &[u8]) -> Self {
        let (value, tolerance) = number(bytes);
        Self {
            value,
            tolerance,
            part: Part::Descriptor((0, 0), 0),
            place: ("byte", 0),
        }
    }
}
