//! Vulkan's rules for images, for one lane, as plainly as they can be put.

use crate::{AddressMode, BorderColor, Compare, Filter, Image, Sampler};

/// The bytes of a texel, if the image has it.
pub(super) fn bytes_of(
    image: &Image,
    [x, y, z, layer, level, sample]: [u32; 6],
) -> Option<std::ops::Range<usize>> {
    let layout = image.layout();
    let ([width, height, depth], bytes) = (layout.level_size(level), layout.format().bytes());
    let steps = [
        (layer, layout.layers()),
        (z, depth),
        (y, height),
        (x, width),
        (sample, layout.samples()),
    ];
    let step = |index: u32, (at, count)| (at < count).then(|| index * count + at);
    let start =
        layout.level_range(level).start + steps.into_iter().try_fold(0, step)? as usize * bytes;
    (level < layout.levels()).then_some(start..start + bytes)
}

pub(super) fn fetch(image: &Image, place: [u32; 6]) -> [u32; 4] {
    bytes_of(image, place).map_or([0; 4], |range| {
        let mut texel = [0; 4];
        bytemuck::bytes_of_mut(&mut texel)[..range.len()].copy_from_slice(&image.bytes()[range]);
        image.layout().format().decode(texel)
    })
}

pub(super) struct Lookup<'a> {
    pub(super) image: &'a Image,
    pub(super) sampler: Sampler,
    pub(super) place: [f32; 3],
    /// For a cube, this counts faces.
    pub(super) layer: u32,
    pub(super) offset: [i32; 3],
    pub(super) reference: Option<f32>,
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

impl Lookup<'_> {
    pub(super) fn sample(&self, lod: f32) -> [u32; 4] {
        let layout = self.image.layout();
        let can_mix = !layout.format().is_integer();
        let filter = if lod > 0.0 {
            self.sampler.minify
        } else {
            self.sampler.magnify
        };
        let at_level = |level: f32| match filter == Filter::Linear && can_mix {
            true => self.linear(level as u32),
            false => self.nearest(level as u32),
        };
        let level = lod.max(0.0).min((layout.levels() - 1) as f32);
        if self.sampler.mipmap == Filter::Nearest || !can_mix {
            return at_level((level + 0.5).ceil() - 1.0);
        }
        mix(at_level(level), at_level(level.ceil()), level.fract())
    }

    pub(super) fn gather(&self, component: usize) -> [u32; 4] {
        let [x, y, z] = self.locate(0, 0.5).0;
        [[0, 1], [1, 1], [1, 0], [0, 0]].map(|[i, j]| self.texel(0, [x + i, y + j, z])[component])
    }

    fn size(&self, level: u32) -> [i32; 3] {
        self.image.layout().level_size(level).map(u32::cast_signed)
    }

    /// The texel at or before the place less `back`, and how far past it that is.
    fn locate(&self, level: u32, back: f32) -> ([i32; 3], [f32; 3]) {
        let (mut first, mut shares) = ([0; 3], [0.0; 3]);
        for axis in 0..self.image.layout().kind().dimensions() {
            let at = self.place[axis] * self.size(level)[axis] as f32 - back;
            (first[axis], shares[axis]) = (at.floor() as i32 + self.offset[axis], at - at.floor());
        }
        (first, shares)
    }

    fn nearest(&self, level: u32) -> [u32; 4] {
        let mut at = self.locate(level, 0.0).0;
        if self.image.layout().kind().is_cube() {
            at = at.map(|it| it.clamp(0, self.size(level)[0] - 1));
        }
        self.texel(level, at)
    }

    fn linear(&self, level: u32) -> [u32; 4] {
        let ([x, y, z], shares) = self.locate(level, 0.5);
        let along =
            |axis: usize, part: &dyn Fn(i32) -> [u32; 4]| mix(part(0), part(1), shares[axis]);
        along(2, &|k| {
            along(1, &|j| {
                along(0, &|i| self.texel(level, [x + i, y + j, z + k]))
            })
        })
    }

    fn texel(&self, level: u32, at: [i32; 3]) -> [u32; 4] {
        let (layout, size) = (self.image.layout(), self.size(level));
        if layout.kind().is_cube() {
            return self.cube_texel(level, [at[0], at[1]]);
        }
        let wrapped = |axis: usize| {
            wrap(at[axis], size[axis], self.sampler.address[axis]).map(i32::cast_unsigned)
        };
        if let (Some(x), Some(y), Some(z)) = (wrapped(0), wrapped(1), wrapped(2)) {
            return self.compared(fetch(self.image, [x, y, z, self.layer, level, 0]));
        }
        let (one, count) = (layout.format().one(), layout.format().fields().count());
        let color = match self.sampler.border {
            BorderColor::TransparentBlack => [0; 4],
            BorderColor::OpaqueBlack => [0, 0, 0, one],
            BorderColor::OpaqueWhite => [one; 4],
        };
        let mut border = [0, 0, 0, one];
        border[..count].copy_from_slice(&color[..count]);
        self.compared(border)
    }

    fn cube_texel(&self, level: u32, at: [i32; 2]) -> [u32; 4] {
        let (size, face) = (self.size(level)[0], self.layer % 6);
        let inside = at.map(|it| it.clamp(0, size - 1));
        let read = |at: [i32; 2]| {
            let (other, [x, y]) = if at == inside {
                (face, at)
            } else {
                across_edge(face, at, size)
            };
            self.compared(fetch(
                self.image,
                [x as u32, y as u32, 0, self.layer - face + other, level, 0],
            ))
        };
        if at[0] == inside[0] || at[1] == inside[1] {
            read(at)
        } else if self.image.layout().format().is_integer() {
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

    fn compared(&self, texel: [u32; 4]) -> [u32; 4] {
        let (Some(mut reference), depth) = (self.reference, f32::from_bits(texel[0])) else {
            return texel;
        };
        if self.image.layout().format().to_string().ends_with("unorm") {
            reference = reference.clamp(0.0, 1.0);
        }
        let holds = match self.sampler.compare {
            Compare::Never => false,
            Compare::Less => reference < depth,
            Compare::Equal => reference == depth,
            Compare::LessOrEqual => reference <= depth,
            Compare::Greater => reference > depth,
            Compare::NotEqual => reference != depth,
            Compare::GreaterOrEqual => reference >= depth,
            Compare::Always => true,
        };
        [f32::from(holds).to_bits(); 4]
    }
}
