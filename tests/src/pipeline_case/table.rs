//! The cases. The words and the pictures are worked out from Vulkan's rules.

use wgsl_writer::{BindingSelector, StorageAccess, StorageFormat};

use super::{Case, SIDE};

/// The width of a pixel.
const PIXEL: f32 = 1.0 / SIDE as f32;

/// Where a place in the picture is in clip space.
fn clip(at: f32) -> f32 {
    2.0 * at - 1.0
}

/// The texel that a sampler finds.
fn texel(at: f32) -> f32 {
    (4.0 * at).floor().clamp(0.0, 3.0)
}

fn truth(holds: bool) -> f32 {
    f32::from(u8::from(holds))
}

fn bits<const N: usize>(floats: [f32; N]) -> [u32; N] {
    floats.map(f32::to_bits)
}

/// The centre of the pixel in column 5 and row 2, in clip space.
const POINT: [f32; 4] = [0.375, -0.375, 0.0, 1.0];

fn point(x: f32, y: f32) -> [f32; 4] {
    [truth([clip(x), clip(y)] == POINT[..2]); 4]
}

/// All of them.
pub fn cases() -> Vec<Case> {
    [pairs(), fragments(), kernels()].concat()
}

fn pairs() -> Vec<Case> {
    let identity = || (0..16).map(|it| truth(it % 5 == 0).to_bits());
    vec![
        Case::new(&["array-clash.vert", "array-clash.frag"])
            .given(1, identity())
            .draws(|x, y| [0.6 * texel(clip(x)), 0.6 * texel(clip(y)), 0.6, 3.0]),
        Case::new(&["array-clash.vert", "same-register.frag.hlsl"])
            .has("@binding(500) var smp")
            .given(1, identity())
            .draws(|x, y| [0.2 * texel(clip(x)), 0.2 * texel(clip(y)), 0.0, 1.0]),
        Case::new(&["depth-two-ways.vert", "depth-two-ways.frag"])
            .lacks("texture_2d")
            .draws(|x, _| [truth(x < 0.875); 4]),
        Case::new(&["flat-one-side.vert", "flat-one-side.frag"])
            .only_linked()
            .draws(|_, _| [-1.0, -1.0, 0.0, 0.0]),
        Case::new(&["narrow-input.vert", "narrow-input.frag"])
            .only_linked()
            .draws(|x, y| [clip(x), clip(y), x, 1.0]),
        Case::new(&["packed.vert", "packed.frag"]).draws(|_, _| [1.0; 4]),
        Case::new(&["aggregates.vert", "aggregates.frag"])
            .only_linked()
            .given(1, bits([3.0, 0.125]))
            .draws(|x, _| [-3.0, clip(x), 2.0, 1.625]),
        Case::new(&["flip.vert", "flip.frag"]).draws(|x, y| [x, y, x / PIXEL, y / PIXEL]),
        Case::new(&["flip.vert", "facing.frag"]).draws(|_, _| [0.0, PIXEL, PIXEL, 1.0]),
        Case::new(&["flip.vert", "facing.frag"])
            .with(|it| it.with_y_flipped(false))
            .draws(|_, _| [1.0, PIXEL, -PIXEL, 1.0]),
        Case::new(&["point.vert", "white.frag"]).refused("PointSize"),
        Case::new(&["point.vert", "white.frag"])
            .with(|it| it.with_point_size_dropped(true))
            .at_point(POINT)
            .draws(point),
        Case::new(&["buffer-shared-by-compute-and-vertex.spvasm", "white.frag"])
            .given(0, bits(POINT.map(|it| it / 2.0)))
            .leaves(0, bits(POINT))
            .at_point(POINT)
            .draws(point),
    ]
}

fn fragments() -> Vec<Case> {
    vec![
        Case::new(&["flip.vert", "fence-in-fragment.frag"])
            .leaves(0, [SIDE * SIDE, 1, 1, 1, 1, 1, 1, 1, 1, 9])
            .draws(|_, _| [1.0; 4]),
        // The first column is demoted, and the second sees that. `spirv-opt` merges the two reads.
        Case::new(&["flip.vert", "helper-after-demote.frag"])
            .broken_by_spirv_opt()
            .draws(|x, _| {
                [
                    truth(x > PIXEL && x < 2.0 * PIXEL),
                    0.0,
                    0.0,
                    truth(x > PIXEL),
                ]
            }),
        Case::new(&["flip.vert", "sample-integer-texture.frag"])
            .draws(|x, y| [texel(x), texel(y), 0.0, 5.0]),
        Case::new(&["depth-two-ways.vert", "separate-compare.frag"])
            .has("sampler_comparison")
            .draws(|x, _| [truth(x < 0.875); 4]),
        Case::new(&["bits.vert", "plain-constants.frag"])
            .lacks("runtime_")
            .draws(|_, _| [0.0, 1.0, 1.0, 0.0]),
    ]
}

fn kernels() -> Vec<Case> {
    let all = BindingSelector::all;
    let narrowed = || {
        let case = Case::new(&["narrowed-access.comp"]);
        case.given(0, bits([2.0])).leaves(2, bits([2.5]))
    };
    let rgba8 = StorageFormat::named("rgba8unorm").expect("WebGPU has it");
    vec![
        Case::new(&["../wgsl/words-alias-views.comp"]).leaves(0, [1, 2, 3, 4, 9, 5]),
        Case::new(&["../wgsl/words-pointer-walks-buffer.spvasm"]).leaves(0, [14, 1]),
        Case::new(&["../wgsl/words-small-ints.comp"])
            .given(0, [0x0007_0302])
            .leaves(1, [12, 1]),
        Case::new(&["../wgsl/exclusive-max-scan.comp"]).leaves(0, [0, 9, 9, 9, 4]),
        Case::new(&["fence-in-varying-branch.comp"]).leaves(0, [1, 77, 2]),
        Case::new(&["subgroup-barrier-in-first-subgroup.comp"]).leaves(0, [6, 1]),
        // Three sizes of workgroup, and three views of one buffer.
        Case::new(&[
            "../wgsl/words-alias-views.comp",
            "fence-in-varying-branch.comp",
            "subgroup-barrier-in-first-subgroup.comp",
        ])
        .leaves(0, [2 + 77 + 3 + 4, 77, 3, 4, 9]),
        narrowed().has("<storage, read>"),
        narrowed()
            .with(|it| it.with_storage_access(all(), StorageAccess::Declared))
            .has("<r32float, read_write>")
            .lacks("<storage, read>"),
        Case::new(&["unformatted.comp"]).leaves(0, bits([1.0, 1.0, 1.0, 1.0, 0.5])),
        Case::new(&["unformatted.comp"])
            .with(|it| it.with_storage_format(all(), rgba8))
            .leaves(0, [u32::MAX, 0.5f32.to_bits()]),
    ]
}
