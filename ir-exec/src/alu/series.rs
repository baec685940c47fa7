//! The constants of the functions on singles, for both back ends. Coefficients come highest first.

use std::f32::consts::LOG2_E;

/// Adding this rounds to a whole number, which the sum's low bits then hold.
pub(crate) const ROUNDER: f32 = 12_582_912.0;
/// What the nearest float to π has too much.
pub(crate) const PI_EXCESS: f32 = 8.742_278e-8;
pub(crate) const TAN_PI_8: f32 = 0.414_213_57;
/// Below this, the hyperbolic tangent comes from its series.
pub(crate) const TANH_NEAR: f32 = 0.35;

/// Taylor's series, with the last term bent so that the peak reaches 1.
pub(crate) const SINE: [f32; 5] = [
    -2.45e-8,
    1.0 / 362_880.0,
    -1.0 / 5040.0,
    1.0 / 120.0,
    -1.0 / 6.0,
];
pub(crate) const EXPONENTIAL: [f32; 8] = [
    1.0 / 5040.0,
    1.0 / 720.0,
    1.0 / 120.0,
    1.0 / 24.0,
    1.0 / 6.0,
    0.5,
    1.0,
    1.0,
];
pub(crate) const LOGARITHM: [f32; 5] = {
    let factor = 2.0 * LOG2_E;
    [
        factor / 9.0,
        factor / 7.0,
        factor / 5.0,
        factor / 3.0,
        factor,
    ]
};
pub(crate) const ARCTANGENT: [f32; 8] = [
    -1.0 / 15.0,
    1.0 / 13.0,
    -1.0 / 11.0,
    1.0 / 9.0,
    -1.0 / 7.0,
    0.2,
    -1.0 / 3.0,
    1.0,
];
pub(crate) const HYPERBOLIC_TANGENT: [f32; 6] = [
    -1382.0 / 155_925.0,
    62.0 / 2835.0,
    -17.0 / 315.0,
    2.0 / 15.0,
    -1.0 / 3.0,
    1.0,
];
