//! What lies past the edge of an image, or of a cube's face.

use super::Arithmetic;
use crate::AddressMode;

/// The texel that a signed number stands for, and the mask of the lanes that take the border.
#[cfg_attr(optimized, inline(always))]
pub(super) fn wrap<V: Arithmetic>(at: V, size: V, mode: AddressMode) -> (V, V) {
    let (zero, last) = (V::splat(0), size - 1);
    let wrapped = match mode {
        AddressMode::Repeat => modulo(at, size),
        AddressMode::MirroredRepeat => last - mirror(modulo(at, size + size) - size),
        AddressMode::ClampToEdge => at.signed_max(zero),
        AddressMode::ClampToBorder => return (at.unsigned_min(last), !at.at_most(last)),
        AddressMode::MirrorClampToEdge => mirror(at),
    };
    (wrapped.unsigned_min(last), zero)
}

/// Turns -1 into 0, -2 into 1, and so on.
#[cfg_attr(optimized, inline(always))]
fn mirror<V: Arithmetic>(at: V) -> V {
    at ^ at.signed_shr(V::splat(31))
}

#[cfg_attr(optimized, inline(always))]
fn modulo<V: Arithmetic>(at: V, size: V) -> V {
    let turns = at
        .signed_to_float()
        .fdiv(size.signed_to_float())
        .floor()
        .float_to_signed();
    // Far out, the quotient can be off by one.
    let rest = at - turns * size;
    rest.unsigned_min(rest + size).unsigned_min(rest - size)
}

/// How to go over an edge of a face.
#[derive(Clone, Copy)]
struct Seam {
    /// The face on the other side, and which of its edges this is.
    face: u32,
    edge: u32,
    /// Whether the two faces count along the edge in opposite directions.
    is_reversed: bool,
}

const LEFT: u32 = 0;
const RIGHT: u32 = 1;
const TOP: u32 = 2;
const BOTTOM: u32 = 3;

/// Those of each face, from +X to -Z, by edge.
#[rustfmt::skip]
const SEAMS: [[Seam; 4]; 6] = {
    const fn with(face: u32, edge: u32) -> Seam { Seam { face, edge, is_reversed: false } }
    const fn against(face: u32, edge: u32) -> Seam { Seam { face, edge, is_reversed: true } }
    [
        [with(4, RIGHT), with(5, LEFT), against(2, RIGHT), with(3, RIGHT)],
        [with(5, RIGHT), with(4, LEFT), with(2, LEFT), against(3, LEFT)],
        [with(1, TOP), against(0, TOP), against(5, TOP), with(4, TOP)],
        [against(1, BOTTOM), with(0, BOTTOM), with(4, BOTTOM), against(5, BOTTOM)],
        [with(1, RIGHT), with(0, LEFT), with(2, BOTTOM), with(3, TOP)],
        [with(0, RIGHT), with(1, LEFT), against(2, TOP), against(3, BOTTOM)],
    ]
};

const REVERSED: u32 = 4;
const FACE_SHIFT: u32 = 3;

/// Each seam in a word.
static PACKED_SEAMS: [u32; 32] = {
    let (mut words, mut at) = ([0; 32], 0);
    while at < 24 {
        let seam = SEAMS[at / 4][at % 4];
        words[at] = seam.face << FACE_SHIFT | (seam.is_reversed as u32 * REVERSED) | seam.edge;
        at += 1;
    }
    words
};

/// A texel of a cube.
pub(super) struct CubeTexel<V> {
    pub(super) at: [V; 2],
    pub(super) layer: V,
    /// The mask of the lanes past a corner, where there is no texel. They get the one inside it.
    pub(super) is_missing: V,
}

/// The texel at a place that is at most one past a face's edges. `layer` counts faces.
#[cfg_attr(optimized, inline(always))]
pub(super) fn on_cube<V: Arithmetic>([x, y]: [V; 2], layer: V, size: V) -> CubeTexel<V> {
    let (zero, last) = (V::splat(0), size - 1);
    let (near_x, near_y) = (
        x.signed_max(zero).signed_min(last),
        y.signed_max(zero).signed_min(last),
    );
    let (has_x, has_y) = (x.equals(near_x), y.equals(near_y));
    let face = modulo(layer, V::splat(6));
    let edge = has_x.select(V::splat(BOTTOM) - (y >> 31), V::splat(RIGHT) - (x >> 31));
    let seam = (face << 2 | edge).look_up(&PACKED_SEAMS);
    let along = has_x.select(x, y);
    let along = (seam & REVERSED).equals(zero).select(along, last - along);
    let (across, is_upright) = (
        (seam & 1).equals(zero).select(zero, last),
        (seam & TOP).equals(zero),
    );
    let crosses = has_x ^ has_y;
    CubeTexel {
        at: [
            crosses.select(is_upright.select(across, along), near_x),
            crosses.select(is_upright.select(along, across), near_y),
        ],
        layer: crosses.select(layer - face + (seam >> FACE_SHIFT), layer),
        is_missing: !(has_x | has_y),
    }
}
