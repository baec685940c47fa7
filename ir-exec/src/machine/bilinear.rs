//! The common case of sampling, eight lanes at a time: one picture of RGBA8 for all lanes, with no
//! border and no comparison. It follows the same rules as [`super::sampling`].

use std::array::from_fn;

use super::raw::{Elements, Isa, Vectorized, to_signed};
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
        all
    }};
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
            for chunk in (0..4).filter(|chunk| (live.bits >> (8 * chunk)) as u8 != 0) {
                let read =
                    |at: usize| bytemuck::cast::<Chunk, Floats>(args[at][block].0[chunk].get());
                let color = picture.sample::<I>(read(0), read(1), read(2));
                for component in 0..4 {
                    let words = lanes!(|lane| (color[component][lane] / 255.0).to_bits());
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
fn mix(a: Floats, b: Floats, share: Floats) -> Floats {
    lanes!(|lane| a[lane] + (b[lane] - a[lane]) * share[lane])
}

#[inline(always)]
fn component(texels: Chunk, component: usize) -> Floats {
    lanes!(|lane| (texels[lane] >> (8 * component) & 255) as i32 as f32)
}

/// The texel that each whole number stands for.
#[inline(always)]
fn wrap(at: Floats, size: Floats, mode: AddressMode) -> Chunk {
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
    // Adding 2^23 leaves a small whole number in the low bits.
    lanes!(|lane| (clamp(at[lane], 0.0, size[lane] - 1.0) + 8_388_608.0).to_bits() & 0xFFFF)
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

    /// Components from 0 to 255.
    #[inline(always)]
    fn sample<I: Isa>(&self, u: Floats, v: Floats, lod: Floats) -> [Floats; 4] {
        let [magnify, minify] =
            [self.sampler.magnify, self.sampler.minify].map(|it| f32::from(it == Filter::Linear));
        let linear = lanes!(|lane| if lod[lane] > 0.0 { minify } else { magnify });
        let mut level = lanes!(|lane| clamp(lod[lane], 0.0, self.last_level));
        if self.sampler.mipmap == Filter::Nearest {
            level = lanes!(|lane| (level[lane] + 0.5).ceil() - 1.0);
        }
        let finer: Floats = lanes!(|lane| level[lane].floor());
        let share: Floats = lanes!(|lane| level[lane] - finer[lane]);
        let mut color = self.at_level::<I>(u, v, finer, linear);
        if I::signs(lanes!(|lane| u32::from(share[lane] > 0.0).wrapping_neg())) != 0 {
            let coarser = self.at_level::<I>(u, v, lanes!(|lane| level[lane].ceil()), linear);
            for component in 0..4 {
                color[component] = mix(color[component], coarser[component], share);
            }
        }
        color
    }

    /// The texels on either side of each place along one axis, and the share of the second.
    #[inline(always)]
    fn locate(
        &self,
        axis: usize,
        place: Floats,
        size: Chunk,
        linear: Floats,
    ) -> ([Chunk; 2], Floats) {
        let size = lanes!(|lane| size[lane] as i32 as f32);
        let at: Floats = lanes!(|lane| clamp(
            place[lane] * size[lane] - 0.5 * linear[lane],
            -FARTHEST,
            FARTHEST
        ));
        let share = lanes!(|lane| (at[lane] - at[lane].floor()) * linear[lane]);
        let first: Floats = lanes!(|lane| at[lane].floor() + self.offset[axis]);
        let mode = self.sampler.address[axis];
        (
            [
                wrap(first, size, mode),
                wrap(lanes!(|lane| first[lane] + 1.0), size, mode),
            ],
            share,
        )
    }

    /// `linear` is 1 where the filter is, and 0 where it takes the nearest texel.
    #[inline(always)]
    fn at_level<I: Isa>(&self, u: Floats, v: Floats, level: Floats, linear: Floats) -> [Floats; 4] {
        let level: Chunk = lanes!(|lane| to_signed(level[lane]) as u32 & 15);
        let width: Chunk = lanes!(|lane| (self.size[0] >> level[lane]).max(1));
        let height: Chunk = lanes!(|lane| (self.size[1] >> level[lane]).max(1));
        let start = I::look_up(&self.starts, level);
        let (x, across) = self.locate(0, u, width, linear);
        let (y, down) = self.locate(1, v, height, linear);
        let top: Chunk = lanes!(|lane| y[0][lane]
            .wrapping_mul(width[lane])
            .wrapping_add(start[lane]));
        let top_left = I::gather(
            self.texels,
            lanes!(|lane| top[lane].wrapping_add(x[0][lane])),
        );
        let mut color = [[0.0; 8]; 4];
        if self.sampler.magnify == Filter::Nearest && self.sampler.minify == Filter::Nearest {
            for (at, color) in color.iter_mut().enumerate() {
                *color = component(top_left, at);
            }
            return color;
        }
        let bottom: Chunk = lanes!(|lane| y[1][lane]
            .wrapping_mul(width[lane])
            .wrapping_add(start[lane]));
        let top_right = I::gather(
            self.texels,
            lanes!(|lane| top[lane].wrapping_add(x[1][lane])),
        );
        let bottom_left = I::gather(
            self.texels,
            lanes!(|lane| bottom[lane].wrapping_add(x[0][lane])),
        );
        let bottom_right = I::gather(
            self.texels,
            lanes!(|lane| bottom[lane].wrapping_add(x[1][lane])),
        );
        for (at, color) in color.iter_mut().enumerate() {
            let upper = mix(component(top_left, at), component(top_right, at), across);
            let lower = mix(
                component(bottom_left, at),
                component(bottom_right, at),
                across,
            );
            *color = mix(upper, lower, down);
        }
        color
    }
}
