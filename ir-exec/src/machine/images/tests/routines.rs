//! Native code's routines, beside the kernels.

use std::array::from_fn;

use super::{Args, each_lane};
use crate::graph::Texel;
use crate::machine::{Code, Machine, Register};
use crate::native::frame::{self, Words};
use crate::native::images::{Caller, Form, Routines};
use crate::{Backend, Image, Resource};

const RESULTS: [u32; 4] = [12, 13, 14, 15];

/// The results of the active lanes, unless the call is left to a kernel. `used` has a bit for each
/// result that is wanted.
fn run(
    texel: Texel,
    resources: Vec<Resource>,
    args: &Args,
    lanes: u32,
    used: u32,
) -> Option<Vec<[u32; 4]>> {
    assert!(
        Backend::Native.is_available(),
        "this test needs a processor with AVX2"
    );
    let all_are = |at: usize, word| args.iter().all(|it| it[at] == word);
    let form = Form {
        texel,
        args: from_fn(|at| match all_are(at, args[0][at]) {
            true => Register::Uniform(at as u32),
            false => Register::Varying(at as u32),
        }),
        zeros: (0..11).filter(|&at| all_are(at, 0)).map(|at| 1 << at).sum(),
        results: from_fn(|at| (used >> at & 1 != 0).then_some(RESULTS[at])),
    };
    let (code, frame) = (Code::default(), Words::new(4096));
    for at in 0..11 {
        frame::uniforms(&frame)[at].set(args[0][at]);
        for (word, lane) in frame::varying(&frame, at as u32).iter().zip(args) {
            word.set(lane[at]);
        }
    }
    let machine = Machine::new(&code, 1, resources);
    let is_done = Caller::new(&Routines::default(), 1).run(&machine, &frame, (0, &form), lanes);
    let results =
        each_lane(lanes).map(|lane| RESULTS.map(|it| frame::varying(&frame, it)[lane].get()));
    is_done.then(|| results.collect())
}

/// Whether the lanes have one image of a word or more, and one sampler or one of its levels.
fn must_be_done(texel: Texel, resources: &[Resource], args: &Args, lanes: u32) -> bool {
    let is_sample = matches!(texel, Texel::Sample { .. });
    let mut keys =
        each_lane(lanes).map(|it| [args[it][0], args[it][if is_sample { 1 } else { 5 }]]);
    let first = keys.next().unwrap();
    let layout = resources.get(first[0] as usize).and_then(|it| it.layout);
    keys.all(|it| it == first)
        && layout.is_some_and(|it| {
            it.level_range(it.levels()).start >= 4 && (is_sample || first[1] < it.levels())
        })
}

pub(super) fn compare_reads(
    texel: Texel,
    resources: &[Resource],
    args: &Args,
    lanes: u32,
    wanted: &[[u32; 4]],
) {
    let used = match texel {
        Texel::Sample {
            compares: true,
            gathers: None,
        } => 1,
        _ => [0b1111, 0b1111, 0b0111, 0b1010][args[0][7].count_ones() as usize % 4],
    };
    let kept = |all: &[[u32; 4]]| {
        Vec::from_iter(
            all.iter()
                .map(|it| [0, 1, 2, 3].map(|at| it[at] * (used >> at & 1))),
        )
    };
    let case = || format!("{texel:?} {resources:?} {lanes:x} {args:x?}");
    match run(texel, resources.to_vec(), args, lanes, used) {
        Some(got) => assert_eq!(kept(&got), kept(wanted), "{}", case()),
        None => {
            // A routine leaves a filter that meets such a texel to the kernel.
            let is_wild = wanted
                .as_flattened()
                .iter()
                .any(|&it| it == f32::INFINITY.to_bits());
            assert!(
                is_wild || !must_be_done(texel, resources, args, lanes),
                "{}",
                case()
            );
        }
    }
}

pub(super) fn compare_writes(images: &[Image], args: &Args, lanes: u32, wanted: &[Image]) {
    let mut images = images.to_vec();
    let resources = Vec::from_iter(images.iter_mut().map(Resource::storage_image));
    let is_due = must_be_done(Texel::Write, &resources, args, lanes);
    assert_eq!(
        run(Texel::Write, resources, args, lanes, 0).is_some(),
        is_due
    );
    assert!(
        !is_due || images == wanted,
        "{images:?} {lanes:x} {args:x?}"
    );
    let read_only = images.iter().map(Resource::image).collect();
    assert_eq!(run(Texel::Write, read_only, args, lanes, 0), None);
}
