//! Sampling and gathering by Vulkan's rules, for any image and sampler, a lane at a time.

use super::texels::{Mip, Texture};
use super::{Instr, Machine};
use crate::graph::{Op, Texel};
use crate::{AddressMode, BorderColor, Filter, Sampler};

/// Past this, a float has no fraction left, and sums of texel numbers still fit an `i32`.
pub(super) const FARTHEST: f32 = 16_777_216.0;

/// One invocation's request.
struct Lookup {
    sampler: Sampler,
    place: [f32; 3],
    /// For a cube, this counts faces.
    layer: u32,
    offset: [i32; 3],
    reference: Option<f32>,
}

pub(crate) fn sample_any(machine: &mut Machine, instr: &Instr, pc: usize) -> usize {
    let Op::Texel(Texel::Sample { compares, gathers }) = instr.op else {
        unreachable!("the instruction samples");
    };
    for lane in machine.active.lanes() {
        let args: [u32; 11] = std::array::from_fn(|at| machine.arg(instr, at, lane));
        let [image, sampler, u, v, w, lod, layer, reference, offset @ ..] = args;
        let lookup = Lookup {
            sampler: machine.sampler(sampler),
            place: [u, v, w].map(f32::from_bits),
            layer,
            offset: offset.map(|it| it.cast_signed().clamp(-1 << 24, 1 << 24)),
            reference: compares.then_some(f32::from_bits(reference)),
        };
        let texel = machine.texture(image).and_then(|texture| match gathers {
            Some(component) => Some(lookup.gather(texture.level(0)?, component.into())),
            None => lookup.sample(texture, f32::from_bits(lod)),
        });
        machine.set_texel(instr, lane, texel.unwrap_or([0; 4]));
    }
    pc + 1
}

fn mix(a: [u32; 4], b: [u32; 4], share: f32) -> [u32; 4] {
    let mix = |at: usize| f32::from_bits(a[at]) * (1.0 - share) + f32::from_bits(b[at]) * share;
    if share == 0.0 {
        a
    } else {
        std::array::from_fn(|at| mix(at).to_bits())
    }
}

/// The texel that a number stands for, or `None` for the border.
fn wrap(at: i32, size: i32, mode: AddressMode) -> Option<i32> {
    let mirror = |at: i32| if at < 0 { !at } else { at };
    Some(match mode {
        _ if (0..size).contains(&at) => at,
        AddressMode::Repeat => at.rem_euclid(size),
        AddressMode::MirroredRepeat => {
            size - 1
                - mirror((i64::from(at).rem_euclid(2 * i64::from(size)) - i64::from(size)) as i32)
        }
        AddressMode::ClampToEdge => at.clamp(0, size - 1),
        AddressMode::ClampToBorder => return None,
        AddressMode::MirrorClampToEdge => mirror(at).min(size - 1),
    })
}

/// The face and texel that lie just past one edge of a cube's face.
fn across_edge(face: u32, at: [i32; 2], size: i32) -> (u32, [i32; 2]) {
    // In half texels from the cube's centre. A face is at `size`, and the place past it at one more.
    let [s, t] = at.map(|it| 2 * it + 1 - size);
    let faces = |s: i32, t: i32, out: i32| {
        [
            [out, -t, -s],
            [-out, -t, s],
            [s, out, t],
            [s, -out, -t],
            [s, -t, out],
            [-s, -t, -out],
        ]
    };
    let direction = faces(s, t, size - 1)[face as usize];
    let along = |axis: [i32; 3]| (0..3).map(|at| axis[at] * direction[at]).sum::<i32>();
    let face = (0..6)
        .max_by_key(|&it| along(faces(0, 0, 1)[it]))
        .unwrap_or(0);
    let at = [faces(1, 0, 0), faces(0, 1, 0)].map(|axes| (along(axes[face]) + size - 1) / 2);
    (face as u32, at)
}

impl Lookup {
    fn sample(&self, texture: Texture<'_>, lod: f32) -> Option<[u32; 4]> {
        let can_mix = !texture.layout.format().is_integer();
        let filter = if lod > 0.0 {
            self.sampler.minify
        } else {
            self.sampler.magnify
        };
        let at_level = |level: f32| {
            let mip = texture.level(level as u32)?;
            Some(if filter == Filter::Linear && can_mix {
                self.linear(mip)
            } else {
                self.nearest(mip)
            })
        };
        let level = lod.max(0.0).min((texture.layout.levels() - 1) as f32);
        if self.sampler.mipmap == Filter::Nearest || !can_mix {
            return at_level((level + 0.5).ceil() - 1.0);
        }
        let finer = at_level(level)?;
        Some(if level.fract() == 0.0 {
            finer
        } else {
            mix(finer, at_level(level + 1.0)?, level.fract())
        })
    }

    /// The texel at or before the place less `back`, and how far past it that is.
    fn locate(&self, mip: Mip<'_>, back: f32) -> ([i32; 3], [f32; 3]) {
        let (mut first, mut shares) = ([0; 3], [0.0; 3]);
        for axis in 0..mip.texture.layout.kind().dimensions() {
            let at = self.place[axis] * mip.size[axis] as f32 - back;
            let at = if at.is_nan() {
                -FARTHEST
            } else {
                at.clamp(-FARTHEST, FARTHEST)
            };
            (first[axis], shares[axis]) = (at.floor() as i32 + self.offset[axis], at - at.floor());
        }
        (first, shares)
    }

    fn nearest(&self, mip: Mip<'_>) -> [u32; 4] {
        let mut at = self.locate(mip, 0.0).0;
        if mip.texture.layout.kind().is_cube() {
            at = at.map(|it| it.clamp(0, mip.size[0] as i32 - 1));
        }
        self.texel(mip, at)
    }

    fn linear(&self, mip: Mip<'_>) -> [u32; 4] {
        let ([x, y, z], shares) = self.locate(mip, 0.5);
        let along = |axis: usize, part: &dyn Fn(i32) -> [u32; 4]| {
            if shares[axis] == 0.0 {
                part(0)
            } else {
                mix(part(0), part(1), shares[axis])
            }
        };
        along(2, &|k| {
            along(1, &|j| {
                along(0, &|i| self.texel(mip, [x + i, y + j, z + k]))
            })
        })
    }

    fn gather(&self, mip: Mip<'_>, component: usize) -> [u32; 4] {
        let [x, y, z] = self.locate(mip, 0.5).0;
        [[0, 1], [1, 1], [1, 0], [0, 0]]
            .map(|[i, j]| self.texel(mip, [x + i, y + j, z])[component % 4])
    }

    fn texel(&self, mip: Mip<'_>, at: [i32; 3]) -> [u32; 4] {
        let layout = mip.texture.layout;
        let (format, size) = (layout.format(), mip.size.map(u32::cast_signed));
        if layout.kind().is_cube() {
            return self.cube_texel(mip, [at[0], at[1]]);
        }
        let wrapped = |axis: usize| {
            wrap(at[axis], size[axis], self.sampler.address[axis]).map(i32::cast_unsigned)
        };
        if let (Some(x), Some(y), Some(z)) = (wrapped(0), wrapped(1), wrapped(2)) {
            return self.compared(mip, mip.read([x, y, z], self.layer, 0));
        }
        let (one, mut border) = (format.one(), [0, 0, 0, format.one()]);
        let color = match self.sampler.border {
            BorderColor::TransparentBlack => [0; 4],
            BorderColor::OpaqueBlack => [0, 0, 0, one],
            BorderColor::OpaqueWhite => [one; 4],
        };
        border[..format.components()].copy_from_slice(&color[..format.components()]);
        self.compared(mip, border)
    }

    fn cube_texel(&self, mip: Mip<'_>, at: [i32; 2]) -> [u32; 4] {
        let (size, face) = (mip.size[0] as i32, self.layer % 6);
        let (inside, at) = (
            at.map(|it| it.clamp(0, size - 1)),
            at.map(|it| it.clamp(-1, size)),
        );
        let read = |at: [i32; 2]| {
            let (other, [x, y]) = if at == inside {
                (face, at)
            } else {
                across_edge(face, at, size)
            };
            self.compared(
                mip,
                mip.read([x as u32, y as u32, 0], self.layer - face + other, 0),
            )
        };
        if at[0] == inside[0] || at[1] == inside[1] {
            read(at)
        } else if mip.texture.layout.format().is_integer() {
            read(inside)
        } else {
            // Only three texels meet at a corner.
            mix(
                mix(read([at[0], inside[1]]), read([inside[0], at[1]]), 0.5),
                read(inside),
                1.0 / 3.0,
            )
        }
    }

    fn compared(&self, mip: Mip<'_>, texel: [u32; 4]) -> [u32; 4] {
        let Some(mut reference) = self.reference else {
            return texel;
        };
        if mip.texture.layout.format().is_unorm() {
            reference = reference.clamp(0.0, 1.0);
        }
        [f32::from(
            self.sampler
                .compare
                .holds(reference, f32::from_bits(texel[0])),
        )
        .to_bits(); 4]
    }
}
