//! Contents that look random, and follow from a seed.

use ir_exec::Image;

use crate::error::{Error, Result, refuse};
use crate::formats::component_type;
use crate::{BufferType, Number, NumberType};

/// A source of numbers. One seed gives the same numbers on every machine and in every release.
///
/// Unless a range is set, floats are from 0 to 1 and integers from 0 to 99.
#[derive(Clone, Debug)]
pub struct Random {
    state: u64,
    range: Option<[f64; 2]>,
}

impl Random {
    /// The numbers of a seed.
    pub fn new(seed: u64) -> Self {
        Self {
            state: seed,
            range: None,
        }
    }

    /// Gives numbers from `least` to `most`, both included, as far as each type has them.
    ///
    /// # Errors
    ///
    /// If the ends are not finite, or are in the wrong order.
    pub fn with_range(self, least: f64, most: f64) -> Result<Self, Error> {
        if !(least.is_finite() && most.is_finite() && least <= most) {
            refuse!("a range has finite ends with the lesser first, unlike {least} to {most}");
        }
        let range = Some([least, most]);
        Ok(Self { range, ..self })
    }

    /// The next 64 bits, by SplitMix64.
    pub fn bits(&mut self) -> u64 {
        self.state = self.state.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mixed = (self.state ^ self.state >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
        mixed ^ mixed >> 31
    }

    /// The next number, of a type.
    pub fn number(&mut self, ty: NumberType) -> Number {
        if ty.is_float() {
            let [least, most] = self.range.unwrap_or([0.0, 1.0]);
            let share = (self.bits() >> 11) as f64 / (1_u64 << 53) as f64;
            return ty.nearest((least * (1.0 - share) + most * share).clamp(least, most));
        }
        let [least, most] = self.range.unwrap_or([0.0, 99.0]);
        let end = |it: f64| ty.nearest(it).to_integer().unwrap_or(0);
        let (least, most) = (end(least.ceil()), end(most.floor()));
        let count = (most - least).max(0) as u128 + 1;
        ty.clamped(least + ((u128::from(self.bits()) * count) >> 64) as i128)
    }

    /// Sets each number of a buffer. Padding and addresses stay as they are.
    pub fn fill_buffer(&mut self, ty: &BufferType, buffer: &mut [u8]) {
        ty.walk(buffer.len(), |field| {
            if !field.is_address() {
                self.number(field.ty()).write(&mut buffer[field.offset()..]);
            }
        });
    }

    /// Sets each texel of an image, in every level.
    pub fn fill_image(&mut self, image: &mut Image) {
        let ty = component_type(image.layout().format());
        image.fill(|_| [(); 4].map(|()| self.number(ty).to_f64()));
    }
}
