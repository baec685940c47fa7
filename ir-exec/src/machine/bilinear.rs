//! The common case of sampling, eight lanes at a time: one picture of RGBA8 for all lanes, with no
//! border and no comparison. It follows the same rules as [`super::sampling`].

use std::array::from_fn;

use bytemuck::{Pod, cast};

use super::raw::{Elements, Isa, Vectorized};
use super::sampling::{FARTHEST, sample_any};
use super::{Chunk, Instr, Machine};
use crate::{AddressMode, Filter, ImageKind, Sampler};

type Floats = [f32; 8];

/// Builds a value for each lane. A plain loop becomes vector code where `map` does not.
macro_rules! lanes {
    (|$lane:ident| $value:expr) => {{
        let mut all = [Default::default(); 8];
        let mut $lane = 0;
        while $lane < 8 {
            all[$lane] = $value;
            $lane += 1;
        }
        in_register::<I, _>(all)
    }};
}

#[inline(always)]
fn in_register<I: Isa, T: Pod>(lanes: [T; 8]) -> [T; 8] {
    cast(I::whole(cast(lanes)))
}

struct Picture<'a> {
    texels: Elements<'a, u32>,
    size: [u32; 2],
    /// The first texel of each level.
    starts: [u32; 16],
    last_level: f32,
    sampler: Sampler,
    offset: [f32; 2],
}

/// Samples. Its `u`, `v` and level of detail are in varying registers.
pub(crate) struct Sample;

impl Vectorized for Sample {
    #[inline(always)]
    fn run<I: Isa>(machine: &mut Machine, instr: &Instr, pc: usize) -> usize {
        let Some(picture) = Picture::of(machine, instr) else {
            return sample_any(machine, instr, pc);
        };
        let args = [2, 3, 5].map(|at| machine.lanes(instr.args[at]).0);
        let results = instr.results.map(|it| machine.lanes(it).0);
        for live in machine.active.blocks() {
            let block = live.block as usize;
            for chunk in live.chunks() {
                let read = |at: usize| cast::<Chunk, Floats>(args[at][block].0[chunk].get());
                let color = picture.sample::<I>(read(0), read(1), read(2));
                for (component, white) in WHITE.into_iter().enumerate() {
                    let words = lanes!(|lane| (color[component][lane] / white).to_bits());
                    results[component][block].0[chunk].set(words);
                }
            }
        }
        pc + 1
    }
}

/// Gives `low` for a NaN.
#[inline(always)]
fn clamp(x: f32, low: f32, high: f32) -> f32 {
    let x = if x > low { x } else { low };
    if x < high { x } else { high }
}

#[inline(always)]
fn mix<I: Isa>(a: Floats, b: Floats, share: Floats) -> Floats {
    lanes!(|lane| (b[lane] - a[lane]).mul_add(share[lane], a[lane]))
}

/// What [`component`] gives for a byte of all ones. Leaving a byte in its place saves a shift.
const WHITE: [f32; 4] = [255.0, 65_280.0, 16_711_680.0, 255.0];

#[inline(always)]
fn component<I: Isa>(texels: Chunk, component: usize) -> Floats {
    match component {
        3 => lanes!(|lane| (texels[lane] >> 24) as i32 as f32),
        _ => lanes!(|lane| (texels[lane] & 255 << (8 * component)) as i32 as f32),
    }
}

/// Of a whole number from 0 to 2^23. Adding that leaves it in the low bits.
#[inline(always)]
fn to_index<I: Isa>(whole: Floats) -> Chunk {
    lanes!(|lane| (whole[lane] + 8_388_608.0).to_bits() & 0x7F_FFFF)
}

/// The texel that each whole number stands for.
#[inline(always)]
fn wrap<I: Isa>(at: Floats, size: Floats, mode: AddressMode) -> Chunk {
    let modulo = |at: f32, size: f32| at - (at / size).floor() * size;
    let mirror = |at: f32| (at + 0.5).abs() - 0.5;
    let at: Floats = match mode {
        AddressMode::Repeat => lanes!(|lane| modulo(at[lane], size[lane])),
        AddressMode::MirroredRepeat => {
            lanes!(|lane| size[lane]
                - 1.0
                - mirror(modulo(at[lane], 2.0 * size[lane]) - size[lane]))
        }
        AddressMode::MirrorClampToEdge => lanes!(|lane| mirror(at[lane])),
        AddressMode::ClampToEdge | AddressMode::ClampToBorder => at,
    };
    to_index::<I>(lanes!(|lane| clamp(at[lane], 0.0, size[lane] - 1.0)))
}

impl<'a> Picture<'a> {
    #[inline(never)]
    fn of(machine: &Machine<'a>, instr: &Instr) -> Option<Self> {
        let arg = |at: usize| {
            instr
                .is_uniform(at)
                .then(|| machine.uniform(instr.args[at]))
        };
        let (texture, sampler) = (machine.texture(arg(0)?)?, machine.sampler(arg(1)?));
        let (layout, offset) = (
            texture.layout,
            [arg(8)?, arg(9)?].map(|it| it as i32 as f32),
        );
        let is_common = layout.kind() == ImageKind::D2
            && layout.format().is_rgba8_unorm()
            && !sampler.address[..2].contains(&AddressMode::ClampToBorder);
        let mut start = 0;
        is_common.then(|| Self {
            texels: texture.memory.elements(0, 4, u32::MAX),
            size: [layout.size()[0], layout.size()[1]],
            starts: from_fn(|level| {
                let [width, height, _] = layout.level_size(level as u32);
                start += width * height;
                start - width * height
            }),
            last_level: (layout.levels() - 1) as f32,
            sampler,
            offset,
        })
    }

    /// Components from 0 to [`WHITE`].
    #[inline(always)]
    fn sample<I: Isa>(&self, u: Floats, v: Floats, lod: Floats) -> [Floats; 4] {
        let [magnify, minify] =
            [self.sampler.magnify, self.sampler.minify].map(|it| f32::from(it == Filter::Linear));
        let linear = lanes!(|lane| if lod[lane] > 0.0 { minify } else { magnify });
        let mut level = lanes!(|lane| clamp(lod[lane], 0.0, self.last_level));
        if self.sampler.mipmap == Filter::Nearest {
            level = lanes!(|lane| (level[lane] + 0.5).ceil() - 1.0);
        }
        let mut place = [u, v];
        for (place, mode) in place.iter_mut().zip(self.sampler.address) {
            if mode == AddressMode::Repeat {
                *place = lanes!(|lane| place[lane] - place[lane].floor());
            }
        }
        let finer: Floats = lanes!(|lane| level[lane].floor());
        let share: Floats = lanes!(|lane| level[lane] - finer[lane]);
        let mut color = self.at_level::<I>(place, finer, linear);
        if !I::is_zero(cast(share)) {
            let coarser = self.at_level::<I>(place, lanes!(|lane| level[lane].ceil()), linear);
            for component in 0..4 {
                color[component] = mix::<I>(color[component], coarser[component], share);
            }
        }
        color
    }

    /// `linear` is 1 where the filter is, and 0 where it takes the nearest texel.
    #[inline(always)]
    fn locate<I: Isa>(&self, axis: usize, place: Floats, level: Chunk, linear: Floats) -> Span {
        let count: Chunk = lanes!(|lane| (self.size[axis] >> (level[lane] & 15)).max(1));
        let size: Floats = lanes!(|lane| count[lane] as i32 as f32);
        let at: Floats = lanes!(|lane| place[lane] * size[lane] - 0.5 * linear[lane]);
        let at: Floats = lanes!(|lane| clamp(at[lane], -FARTHEST, FARTHEST));
        let floor: Floats = lanes!(|lane| at[lane].floor());
        Span {
            count,
            size,
            first: lanes!(|lane| floor[lane] + self.offset[axis]),
            share: lanes!(|lane| (at[lane] - floor[lane]) * linear[lane]),
        }
    }

    #[inline(always)]
    fn at_level<I: Isa>(&self, [u, v]: [Floats; 2], level: Floats, linear: Floats) -> [Floats; 4] {
        let level = to_index::<I>(level);
        let (x, y) = (
            self.locate::<I>(0, u, level, linear),
            self.locate::<I>(1, v, level, linear),
        );
        let (start, width) = (I::look_up(&self.starts, level), x.count);
        let [upper, lower] = if x.is_inside::<I>() & y.is_inside::<I>() {
            let top = texel_at::<I>(start, width, to_index::<I>(x.first), to_index::<I>(y.first));
            let bottom = lanes!(|lane| top[lane].wrapping_add(width[lane]));
            [
                I::gather_pairs(self.texels, top),
                I::gather_pairs(self.texels, bottom),
            ]
        } else {
            let [left, right] = x.wrapped::<I>(self.sampler.address[0]);
            let [top, bottom] = y.wrapped::<I>(self.sampler.address[1]);
            [
                [
                    I::gather(self.texels, texel_at::<I>(start, width, left, top)),
                    I::gather(self.texels, texel_at::<I>(start, width, right, top)),
                ],
                [
                    I::gather(self.texels, texel_at::<I>(start, width, left, bottom)),
                    I::gather(self.texels, texel_at::<I>(start, width, right, bottom)),
                ],
            ]
        };
        let shares = [x.share, y.share];
        [
            filter::<I>(upper, lower, shares, 0),
            filter::<I>(upper, lower, shares, 1),
            filter::<I>(upper, lower, shares, 2),
            filter::<I>(upper, lower, shares, 3),
        ]
    }
}

/// The two texels that each lane filters along one axis of its level.
struct Span {
    count: Chunk,
    size: Floats,
    first: Floats,
    /// The weight of the second.
    share: Floats,
}

impl Span {
    #[inline(always)]
    fn is_inside<I: Isa>(&self) -> bool {
        let room: Floats = lanes!(|lane| self.size[lane] - 2.0 - self.first[lane]);
        I::signs(lanes!(
            |lane| self.first[lane].to_bits() | room[lane].to_bits()
        )) == 0
    }

    #[inline(always)]
    fn wrapped<I: Isa>(&self, mode: AddressMode) -> [Chunk; 2] {
        let second = lanes!(|lane| self.first[lane] + 1.0);
        [
            wrap::<I>(self.first, self.size, mode),
            wrap::<I>(second, self.size, mode),
        ]
    }
}

#[inline(always)]
fn texel_at<I: Isa>(start: Chunk, width: Chunk, x: Chunk, y: Chunk) -> Chunk {
    let row: Chunk = lanes!(|lane| y[lane].wrapping_mul(width[lane]).wrapping_add(start[lane]));
    lanes!(|lane| row[lane].wrapping_add(x[lane]))
}

#[inline(always)]
fn filter<I: Isa>(
    upper: [Chunk; 2],
    lower: [Chunk; 2],
    [across, down]: [Floats; 2],
    at: usize,
) -> Floats {
    let upper = mix::<I>(
        component::<I>(upper[0], at),
        component::<I>(upper[1], at),
        across,
    );
    let lower = mix::<I>(
        component::<I>(lower[0], at),
        component::<I>(lower[1], at),
        across,
    );
    mix::<I>(upper, lower, down)
}
