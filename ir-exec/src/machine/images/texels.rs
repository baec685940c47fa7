//! Reads and writes of single texels.

use super::channel::Channel;
use super::texture::{Mip, Texture};
use super::{Arithmetic, Call, Operation, Register, Vector};

const X: usize = 1;
const Y: usize = 2;
const Z: usize = 3;
const LAYER: usize = 4;
pub(crate) const LEVEL: usize = 5;
const SAMPLE: usize = 6;
pub(crate) const COMPONENTS: usize = 7;

/// For each argument that places a texel: how many values it has, and the bytes between two.
#[inline(always)]
pub(crate) fn axes(texture: &Texture, mip: &Mip) -> [(usize, u32, u32); 5] {
    // No image has both layers and depth.
    [
        (X, mip.size[0], texture.bytes * texture.samples),
        (Y, mip.size[1], mip.row_bytes),
        (Z, mip.size[2], mip.slice_bytes),
        (LAYER, texture.layers, mip.slice_bytes),
        (SAMPLE, texture.samples, texture.bytes),
    ]
}

/// The first byte of each lane's texel, and the lanes whose texel the image has.
#[inline(always)]
fn locate<R: Register>(call: &Call) -> (Vector<R>, u32) {
    let texture = call.texture;
    let Some(mip) = texture.mips.get(call.second_key as usize) else {
        return (Vector::splat(0), 0);
    };
    let (mut offsets, mut is_inside) = (Vector::splat(mip.start), Vector::splat(u32::MAX));
    let is_flat = call.lacks(Z..LEVEL) && call.lacks(SAMPLE..COMPONENTS);
    for (arg, count, stride) in axes(texture, mip) {
        if arg <= Y || !is_flat {
            let at = call.arg::<R>(arg);
            (offsets, is_inside) = (
                offsets + at * stride,
                is_inside & at.at_most(Vector::splat(count - 1)),
            );
        }
    }
    (offsets, call.lanes & is_inside.bits())
}

/// Reads a texel, or zeros outside the image.
pub(super) struct Fetch;

impl Operation for Fetch {
    const SECOND_KEY: usize = LEVEL;
    const RESULTS: usize = 4;

    #[inline(always)]
    fn run<R: Register>(call: &Call) {
        by_words!(call, fetch::<R, WORDS>(call));
    }
}

#[inline(always)]
fn fetch<R: Register, const WORDS: usize>(call: &Call) {
    let (offsets, inside) = locate::<R>(call);
    let texel = [call.load::<R, WORDS>(offsets, inside)];
    for (component, channel) in call.texture.channels.iter().enumerate() {
        let mut value = Channel::scaled(channel.raw(&texel)[0], channel.scale);
        if inside != call.lanes {
            value = value & Vector::mask(inside);
        }
        call.set(component, value);
    }
}

/// Writes a texel, unless it is outside the image.
pub(super) struct Write;

impl Operation for Write {
    const SECOND_KEY: usize = LEVEL;
    const RESULTS: usize = 0;

    #[inline(always)]
    fn run<R: Register>(call: &Call) {
        by_words!(call, write::<R, WORDS>(call));
    }
}

#[inline(always)]
fn write<R: Register, const WORDS: usize>(call: &Call) {
    let (offsets, inside) = locate::<R>(call);
    let mut texel = [Vector::splat(0); WORDS];
    for (component, channel) in call.texture.channels.iter().enumerate() {
        channel.encode(call.arg(COMPONENTS + component), &mut texel);
    }
    offsets.store(call.memory, inside, texel, call.texture.bytes);
}
