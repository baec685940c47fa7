//! Reads and writes of single texels.

use super::{Call, Operation, Register, Vector};

const X: usize = 1;
const Y: usize = 2;
const Z: usize = 3;
const LAYER: usize = 4;
const LEVEL: usize = 5;
const SAMPLE: usize = 6;
const COMPONENTS: usize = 7;

/// The first byte of each lane's texel, and the lanes whose texel the image has.
#[inline(always)]
fn locate<R: Register>(call: &Call) -> (Vector<R>, u32) {
    let texture = call.texture;
    let (x, y, layout) = (call.arg::<R>(X), call.arg::<R>(Y), &texture.layout);
    if call.lacks(Z..COMPONENTS) {
        let ([width, height, _], stride) = (layout.size(), texture.bytes * layout.samples());
        let is_inside = x.at_most(Vector::splat(width - 1)) & y.at_most(Vector::splat(height - 1));
        return ((y * width + x) * stride, call.lanes & is_inside.bits());
    }
    let (level, last) = (call.arg::<R>(LEVEL), Vector::splat(layout.levels() - 1));
    let mip = texture.mips(level.unsigned_min(last), call.lanes);
    let (mut index, mut is_inside) = (Vector::splat(0), level.at_most(last));
    for (at, count) in [
        (call.arg(LAYER), Vector::splat(layout.layers())),
        (call.arg(Z), mip.size[2]),
        (y, mip.size[1]),
        (x, mip.size[0]),
        (call.arg(SAMPLE), Vector::splat(layout.samples())),
    ] {
        (index, is_inside) = (index * count + at, is_inside & at.at_most(count - 1));
    }
    (
        mip.start + index * texture.bytes,
        call.lanes & is_inside.bits(),
    )
}

/// Reads a texel, or zeros outside the image.
pub(super) struct Fetch;

impl Operation for Fetch {
    const RESOURCES: usize = 1;
    const RESULTS: usize = 4;

    #[inline(always)]
    fn run<R: Register, const WORDS: usize>(call: &Call) {
        let (offsets, inside) = locate::<R>(call);
        let texel = [call.load::<R, WORDS>(offsets, inside)];
        for (component, channel) in call.texture.channels.iter().enumerate() {
            let mut value = channel.finish(channel.raw(&texel)[0]);
            if inside != call.lanes {
                value = value & Vector::mask(inside);
            }
            call.set(component, value);
        }
    }
}

/// Writes a texel, unless it is outside the image.
pub(super) struct Write;

impl Operation for Write {
    const RESOURCES: usize = 1;
    const RESULTS: usize = 0;

    #[inline(always)]
    fn run<R: Register, const WORDS: usize>(call: &Call) {
        let (offsets, inside) = locate::<R>(call);
        let mut texel = [Vector::splat(0); WORDS];
        for (component, channel) in call.texture.channels.iter().enumerate() {
            channel.encode(call.arg(COMPONENTS + component), &mut texel);
        }
        offsets.store(call.memory, inside, texel, call.texture.bytes);
    }
}
