//! Reads and writes of single texels, and questions about images and samplers.

use super::raw::{Isa, Region, Vectorized, to_signed};
use super::{BLOCK, Instr, Machine};
use crate::graph::Measure;
use crate::{Filter, ImageLayout, Sampler};

/// An image that a shader has named.
#[derive(Clone, Copy)]
pub(super) struct Texture<'a> {
    pub(super) layout: ImageLayout,
    pub(super) memory: Region<'a>,
}

/// A level of a texture.
#[derive(Clone, Copy)]
pub(super) struct Mip<'a> {
    pub(super) texture: Texture<'a>,
    pub(super) size: [u32; 3],
    first: u64,
}

impl<'a> Texture<'a> {
    #[inline]
    pub(super) fn level(self, level: u32) -> Option<Mip<'a>> {
        let (size, first) = (
            self.layout.level_size(level),
            self.layout.texels_before(level),
        );
        (level < self.layout.levels()).then_some(Mip {
            texture: self,
            size,
            first,
        })
    }
}

impl Mip<'_> {
    /// The first byte of a texel, if the level has it.
    #[inline]
    fn address(self, [x, y, z]: [u32; 3], layer: u32, sample: u32) -> Option<u64> {
        let (layout, [width, height, depth]) = (self.texture.layout, self.size);
        let steps = [
            (layer, layout.layers()),
            (z, depth),
            (y, height),
            (x, width),
            (sample, layout.samples()),
        ];
        let step = |index: u64, (at, count): (u32, u32)| {
            (at < count).then(|| index * u64::from(count) + u64::from(at))
        };
        Some((self.first + steps.into_iter().try_fold(0, step)?) * layout.format().bytes() as u64)
    }

    /// The components of a texel, or zeros outside the level.
    #[inline]
    pub(super) fn read(self, at: [u32; 3], layer: u32, sample: u32) -> [u32; 4] {
        let (format, memory) = (self.texture.layout.format(), self.texture.memory);
        let Some(address) = self.address(at, layer, sample) else {
            return [0; 4];
        };
        format.decode(match format.bytes() {
            1 => [memory.elements::<u8>(address, 1, 1).get(0).into(), 0, 0, 0],
            2 => [memory.elements::<u16>(address, 1, 1).get(0).into(), 0, 0, 0],
            bytes => {
                let words = memory.elements::<u32>(address, 4, bytes as u32 / 4);
                [0, 1, 2, 3].map(|at| words.get(at))
            }
        })
    }

    fn write(self, at: [u32; 3], layer: u32, sample: u32, components: [u32; 4]) {
        let (format, memory) = (self.texture.layout.format(), self.texture.memory);
        let Some(address) = self.address(at, layer, sample) else {
            return;
        };
        let texel = format.encode(components);
        match format.bytes() {
            1 => memory.elements(address, 1, 1).set(0, texel[0] as u8),
            2 => memory.elements(address, 1, 1).set(0, texel[0] as u16),
            bytes => {
                let words = memory.elements(address, 4, bytes as u32 / 4);
                (0..).zip(texel).for_each(|(at, word)| words.set(at, word));
            }
        }
    }
}

impl<'a> Machine<'a> {
    #[inline]
    pub(super) fn texture(&self, number: u32) -> Option<Texture<'a>> {
        let resource = self.resources.get(number as usize)?;
        Some(Texture {
            layout: resource.layout?,
            memory: resource.memory?,
        })
    }

    #[inline]
    pub(super) fn sampler(&self, number: u32) -> Sampler {
        self.resources
            .get(number as usize)
            .and_then(|it| it.sampler)
            .unwrap_or_default()
    }

    /// What is no image measures zero.
    pub(super) fn measure(&self, measure: Measure, number: u32, level: u32) -> u32 {
        let of_image =
            |get: &dyn Fn(ImageLayout) -> u32| self.texture(number).map_or(0, |it| get(it.layout));
        match measure {
            Measure::Bytes => self.region(number).len() as u32,
            Measure::Side(axis) => of_image(&|it| it.level_size(level)[usize::from(axis)]),
            Measure::Layers => of_image(&ImageLayout::layers),
            Measure::Levels => of_image(&ImageLayout::levels),
            Measure::Samples => of_image(&ImageLayout::samples),
            Measure::LodBias => self.sampler(number).lod_bias.to_bits(),
            Measure::MinLod => self.sampler(number).min_lod.to_bits(),
            Measure::MaxLod => self.sampler(number).max_lod.to_bits(),
            Measure::MixesLevels => {
                u32::from(self.sampler(number).mipmap == Filter::Linear).wrapping_neg()
            }
        }
    }

    #[inline(always)]
    pub(super) fn set_texel(&self, instr: &Instr, lane: usize, texel: [u32; 4]) {
        for (result, word) in instr.results.into_iter().zip(texel) {
            self.lanes(result).lane(lane).set(word);
        }
    }

    /// The level of a fetch or write, if all lanes have that one and it is a picture of RGBA8.
    #[inline(always)]
    fn plain_picture(&self, instr: &Instr) -> Option<Mip<'a>> {
        let is_shared = [0, 3, 4, 5, 6].into_iter().all(|at| instr.is_uniform(at));
        let arg = |at: usize| self.uniform(instr.args[at]);
        let texture = is_shared.then(|| self.texture(arg(0)))??;
        let is_plain = texture.layout.format().is_rgba8_unorm() && texture.layout.samples() == 1;
        texture
            .level(arg(5))
            .filter(|_| is_plain && arg(3) | arg(4) | arg(6) == 0)
    }
}

/// The number of each texel in a picture, or all ones outside it.
#[inline(always)]
fn texel_numbers(mip: Mip<'_>, x: [u32; 8], y: [u32; 8]) -> [u32; 8] {
    let mut numbers = [0; 8];
    for lane in 0..8 {
        let is_inside = (x[lane] < mip.size[0]) & (y[lane] < mip.size[1]);
        numbers[lane] = y[lane].wrapping_mul(mip.size[0]).wrapping_add(x[lane])
            | u32::from(!is_inside).wrapping_neg();
    }
    numbers
}

/// Reads a texel. Its `x` and `y` are in varying registers.
pub(crate) struct Fetch;

impl Vectorized for Fetch {
    #[inline(always)]
    fn run<I: Isa>(machine: &mut Machine, instr: &Instr, pc: usize) -> usize {
        let Some(mip) = machine.plain_picture(instr) else {
            return fetch_any(machine, instr, pc);
        };
        let texels = mip
            .texture
            .memory
            .elements::<u32>(mip.first * 4, 4, u32::MAX);
        let (x, y) = (
            machine.lanes(instr.args[1]).0,
            machine.lanes(instr.args[2]).0,
        );
        let results = instr.results.map(|it| machine.lanes(it).0);
        for block in machine
            .active
            .blocks()
            .iter()
            .map(|live| live.block as usize)
        {
            for chunk in 0..4 {
                let packed = I::gather(
                    texels,
                    texel_numbers(mip, x[block].0[chunk].get(), y[block].0[chunk].get()),
                );
                for (component, result) in results.iter().enumerate() {
                    let mut words = packed;
                    for word in &mut words {
                        *word = ((*word >> (8 * component) & 255) as i32 as f32 / 255.0).to_bits();
                    }
                    result[block].0[chunk].set(words);
                }
            }
        }
        pc + 1
    }
}

#[inline(never)]
fn fetch_any(machine: &mut Machine, instr: &Instr, pc: usize) -> usize {
    for lane in machine.active.lanes() {
        let [image, x, y, z, layer, level, sample] =
            std::array::from_fn(|at| machine.arg(instr, at, lane));
        let mip = machine.texture(image).and_then(|it| it.level(level));
        machine.set_texel(
            instr,
            lane,
            mip.map_or([0; 4], |it| it.read([x, y, z], layer, sample)),
        );
    }
    pc + 1
}

/// Writes a texel. Its `x`, `y` and components are in varying registers.
pub(crate) struct Write;

impl Vectorized for Write {
    #[inline(always)]
    fn run<I: Isa>(machine: &mut Machine, instr: &Instr, pc: usize) -> usize {
        let Some(mip) = machine.plain_picture(instr) else {
            return write_any(machine, instr, pc);
        };
        let texels = mip
            .texture
            .memory
            .elements::<u32>(mip.first * 4, 4, u32::MAX);
        let [x, y, components @ ..] = [1, 2, 7, 8, 9, 10].map(|at| machine.lanes(instr.args[at]).0);
        for live in machine.active.blocks() {
            let block = live.block as usize;
            let (mut packed, mut numbers) = ([[0; 8]; 4], [[0; 8]; 4]);
            for chunk in 0..4 {
                numbers[chunk] =
                    texel_numbers(mip, x[block].0[chunk].get(), y[block].0[chunk].get());
                for (component, values) in components.iter().enumerate() {
                    let values = values[block].0[chunk].get();
                    for lane in 0..8 {
                        let value = f32::from_bits(values[lane]);
                        let value = if value > 0.0 { value } else { 0.0 };
                        let value = if value < 1.0 { value } else { 1.0 };
                        packed[chunk][lane] |= (to_signed((value * 255.0).round_ties_even())
                            as u32)
                            << (8 * component);
                    }
                }
            }
            let write = |lane: usize| {
                texels.set(
                    numbers[lane / 8 % 4][lane % 8],
                    packed[lane / 8 % 4][lane % 8],
                )
            };
            match live.bits {
                u32::MAX => (0..BLOCK).for_each(write),
                _ => live.lanes().for_each(write),
            }
        }
        pc + 1
    }
}

#[inline(never)]
fn write_any(machine: &mut Machine, instr: &Instr, pc: usize) -> usize {
    if instr.is_uniform(0) && machine.texture(machine.uniform(instr.args[0])).is_none() {
        return pc + 1;
    }
    for lane in machine.active.lanes() {
        let args: [u32; 11] = std::array::from_fn(|at| machine.arg(instr, at, lane));
        let [image, x, y, z, layer, level, sample, components @ ..] = args;
        if let Some(mip) = machine.texture(image).and_then(|it| it.level(level)) {
            mip.write([x, y, z], layer, sample, components);
        }
    }
    pc + 1
}
