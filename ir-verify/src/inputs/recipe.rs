//! All the choices behind one set of inputs. A recipe is small, so it is cheap to keep and to vary.

use std::collections::BTreeMap;

use ir_core::ExecutionModel;

use super::{Class, Inputs, Style};
use crate::instrument::FILLS;
use crate::interface::{Interface, MemberKey};
use crate::random::Random;

/// How the members that have no style of their own get one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Theme {
    /// As for [`Inputs::gentle`].
    Gentle,
    Mild,
    /// The members of a class are often alike, as the sizes and strides of a matrix product must be.
    Varied,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Recipe {
    pub(crate) seed: u64,
    pub(crate) theme: Theme,
    pub(crate) extent: [u32; 3],
    /// About how many elements an array with no length has.
    pub(crate) length: usize,
    /// The most bytes that such an array takes.
    pub(crate) room: usize,
    pub(crate) image_size: [u32; 3],
    /// What stands for undefined numbers.
    pub(crate) fill: f32,
    /// Whether builtins such as `FrontFacing` get values, or keep the executor's.
    pub(crate) sets_builtins: bool,
    /// The pixel or vertex whose inputs all the others get too.
    pub(crate) model: Option<usize>,
    /// Members with a style and a seed of their own.
    pub(crate) styles: BTreeMap<MemberKey, (Style, u64)>,
    /// Single numbers, by their member and their ordinal in it.
    pub(crate) edits: BTreeMap<(MemberKey, u32), f64>,
}

const USUAL_ROOM: usize = 1 << 16;

impl Recipe {
    pub(super) fn gentle(extent: [u32; 3]) -> Self {
        Self {
            seed: 0,
            theme: Theme::Gentle,
            extent,
            length: 64,
            room: 1 << 20,
            image_size: [Inputs::GENTLE_IMAGE_SIDE; 3],
            fill: 0.0,
            sets_builtins: false,
            model: None,
            styles: BTreeMap::new(),
            edits: BTreeMap::new(),
        }
    }

    /// One that owes nothing to earlier rounds. The first is the easiest to read.
    pub(crate) fn fresh(interface: &Interface, round: usize, random: &mut Random) -> Self {
        let extents = extents(interface);
        let extent = extents[if round < extents.len() {
            round
        } else {
            random.below(extents.len())
        }];
        let mut recipe = Self {
            seed: random.bits(),
            theme: if round < 2 {
                Theme::Mild
            } else {
                Theme::Varied
            },
            room: USUAL_ROOM,
            fill: FILLS[round % FILLS.len()],
            sets_builtins: round > 0,
            ..Self::gentle(extent)
        };
        let count = recipe.invocations(interface) as usize;
        recipe.length = (4 * count).clamp(16, 1_024).max(count);
        if round > 0 {
            let ample = recipe.length;
            recipe.length = random.pick([ample, ample, ample, 256, 1_024, count, count / 2 + 1]);
            recipe.image_size =
                random.pick([[8, 8, 4], [8, 8, 4], [5, 3, 2], [16, 12, 3], [20, 17, 2]]);
        }
        recipe
    }

    pub(crate) fn invocations(&self, interface: &Interface) -> u32 {
        let factors = self.extent.into_iter().chain(interface.workgroup_size);
        factors.fold(1, u32::saturating_mul)
    }

    pub(crate) fn any_extent(interface: &Interface, random: &mut Random) -> [u32; 3] {
        *random.among(extents(interface)).expect("there are some")
    }

    /// The style of a member, and its seed.
    pub(super) fn style(&self, member: MemberKey, class: Class, size: u32) -> (Style, u64) {
        if let Some(&own) = self.styles.get(&member) {
            return own;
        }
        let mut of_member = Random::new(self.seed, member.0);
        let mut of_class = Random::new(self.seed, class as u64);
        let seed = of_member.bits();
        let style = match self.theme {
            Theme::Gentle | Theme::Mild => Style::mild(class),
            Theme::Varied if of_class.one_in(2) => Style::any(class, size, &mut of_member),
            Theme::Varied => Style::any(class, size, &mut of_class),
        };
        (style, seed)
    }
}

fn extents(interface: &Interface) -> &'static [[u32; 3]] {
    let workgroup = (interface.workgroup_size.into_iter()).fold(1, u32::saturating_mul);
    match (interface.stage, workgroup) {
        (ExecutionModel::Vertex, _) => &[[8, 1, 1], [32, 1, 1], [1, 1, 1], [32, 1, 1], [70, 1, 1]],
        (ExecutionModel::Fragment, _) => &[[8, 4, 1], [8, 4, 1], [1, 1, 1], [16, 8, 1], [7, 5, 1]],
        (_, ..=4) => &[[1, 1, 1], [8, 1, 1], [1, 1, 1], [4, 3, 2], [40, 1, 1]],
        (_, ..=128) => &[[1, 1, 1], [2, 1, 1], [1, 1, 1], [2, 2, 2], [3, 2, 1]],
        _ => &[
            [1, 1, 1],
            [2, 1, 1],
            [1, 1, 1],
            [1, 2, 1],
            [1, 1, 1],
            [2, 1, 2],
        ],
    }
}
