//! A run's results as numbers of their own types, so that only floats get a tolerance.

use std::collections::BTreeMap;

use half::f16;
use ir_exec::Format;
use ir_verify::{Inputs, Place};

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
    part: Place,
    spot: Spot,
}

#[derive(Clone, Copy, Debug)]
enum Spot {
    Bytes { at: usize, size: usize },
    Texel(usize),
}

impl Cell {
    pub(super) fn is_near(self, other: Self) -> bool {
        let (a, b) = (self.value, other.value);
        let scale = a.abs().min(b.abs()).max(1.0);
        let is_close = a.is_finite() && b.is_finite() && (a - b).abs() <= self.tolerance * scale;
        a == b || a.is_nan() && b.is_nan() || is_close
    }

    /// Sets each byte of a buffer's cell. A texel stays as it is.
    pub(super) fn fill(self, memory: &mut Inputs, byte: u8) {
        let mut parts = memory.parts_mut().iter_mut();
        if let Some(part) = parts.find(|it| it.place() == self.part)
            && let Spot::Bytes { at, size } = self.spot
        {
            part.bytes_mut()[at..][..size].fill(byte);
        }
    }

    pub(super) fn place(self) -> String {
        match self.spot {
            Spot::Bytes { at, .. } => format!("byte {at} of {}", self.part),
            Spot::Texel(at) => format!("texel {at} of {}", self.part),
        }
    }
}

/// Memory that was made for one entry point always gives the same places, in the same order.
pub(super) fn of(memory: &Inputs) -> Vec<Cell> {
    let mut cells = Vec::new();
    for part in memory.parts() {
        let mut add = |spot, (value, tolerance)| {
            cells.push(Cell {
                value,
                tolerance,
                part: part.place(),
                spot,
            });
        };
        if let Some(image) = part.image() {
            let tolerance = texel_tolerance(image.layout().format());
            for (at, texel) in image.texels().enumerate() {
                for value in texel {
                    add(Spot::Texel(at), (value, tolerance));
                }
            }
            continue;
        }
        let floats = part.fields().into_iter().filter(|it| it.1.is_float());
        let floats = BTreeMap::from_iter(floats.map(|(at, ty)| (at, ty.bytes())));
        let mut at = 0;
        while at < part.bytes().len() {
            let size = floats.get(&at).copied().unwrap_or(1);
            add(
                Spot::Bytes { at, size },
                number(&part.bytes()[at..][..size]),
            );
            at += size;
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
            part: Place::PushConstants,
            spot: Spot::Texel(0),
        }
    }
}
