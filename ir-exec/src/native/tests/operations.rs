//! Every operation gives the interpreter's bits, however its arguments are held.

use super::*;
use crate::alu::Alu;
use crate::graph::{Across, Span};

const GROUPS: u32 = 24;
const ROWS: u32 = GROUPS * LANES;

const EDGES: [u32; 26] = [
    0,
    1,
    2,
    31,
    32,
    33,
    63,
    64,
    0xFFFF,
    0x7C01,
    0x007F_FFFF,
    0x0080_0000,
    0x3F00_0000,
    0x3F80_0000,
    0x477F_F000,
    0x4EFF_FFFF,
    0x4F00_0000,
    0x4F7F_FFFF,
    0x4F80_0000,
    0x7F7F_FFFF,
    0x7F80_0000,
    0x7F80_0001,
    0x7FC0_1234,
    0x7FF0_0000,
    0x7FFF_FFFE,
    0x7FFF_FFFF,
];

fn awkward(random: &mut Random) -> u32 {
    match random.below(5) {
        0 | 1 => random.pick(&EDGES) | random.below(2) << 31,
        2 => (random.below(1 << 16) as f32 / 200.0 - 160.0).to_bits(),
        3 => random.word() >> random.below(32),
        _ => random.word(),
    }
}

/// A word of each kind that native code tells apart.
fn argument(b: &Builder, random: &mut Random, column: u32, kind: u32) -> Word {
    let row = b.alu(
        Alu::IAdd,
        &[
            b.alu(Alu::IMul, &[workgroup(b), b.constant(LANES)]),
            lane(b),
        ],
    );
    let (varying, uniform) = (
        read(b, 0, row, [column, 6]),
        read(b, 0, workgroup(b), [column, 6]),
    );
    match kind {
        0 => varying,
        1 => uniform,
        2 => b.constant(awkward(random)),
        3 => b.alu(
            Alu::IAdd,
            &[
                b.alu(Alu::Shl, &[row, b.constant(random.below(4))]),
                b.constant(awkward(random)),
            ],
        ),
        4 => b.alu(Alu::FAdd, &[varying, b.constant(0.5_f32.to_bits())]),
        _ => b.alu(Alu::ULt, &[varying, uniform]),
    }
}

/// `make` gives up to two results from its arguments. Where NaNs meet, `is_nan` says what may differ.
fn compare(
    name: &str,
    seed: u64,
    count: usize,
    is_nan: fn(&[u32]) -> bool,
    make: &dyn Fn(&Builder, &[Word]) -> Vec<Word>,
) {
    let mut random = Random(seed);
    let buffers = [
        bytes((0..6 * ROWS).map(|_| awkward(&mut random))),
        vec![0; 8 * ROWS as usize],
    ];
    let build = |b: &Builder| {
        let mut random = Random(seed);
        // The first seeds give all arguments one kind.
        let kinds = [(); 6].map(|()| {
            if seed < 2 {
                seed as u32
            } else {
                random.below(6)
            }
        });
        let args = Vec::from_iter(
            (0..)
                .zip(&kinds[..count])
                .map(|(column, &kind)| argument(b, &mut random, column, kind)),
        );
        let row = b.alu(
            Alu::IAdd,
            &[
                b.alu(Alu::IMul, &[workgroup(b), b.constant(LANES)]),
                lane(b),
            ],
        );
        (0..)
            .zip(make(b, &args))
            .for_each(|(column, result)| write(b, 1, row, [column, 2], result));
    };
    let right = words(&run(Backend::Interpreter, GROUPS, &buffers, true, &build)[1]);
    for backend in native_backends() {
        let got = words(&run(backend, GROUPS, &buffers, true, &build)[1]);
        for (row, (got, right)) in got.chunks(2).zip(right.chunks(2)).enumerate() {
            let given = &words(&buffers[0][24 * row..][..24]);
            assert!(
                got == right || is_nan(got) && is_nan(right),
                "{name} on {backend:?}, seed {seed}: {got:x?} for {right:x?}, from {given:x?}"
            );
        }
    }
}

fn is_nan_single(words: &[u32]) -> bool {
    f32::from_bits(words[0]).is_nan()
}

fn is_nan_double(words: &[u32]) -> bool {
    f64::from_bits(u64::from(words[1]) << 32 | u64::from(words[0])).is_nan()
}

fn argument_count(alu: Alu) -> usize {
    match alu {
        Alu::Offset => 4,
        Alu::Select | Alu::SignedOffset | Alu::Fma | Alu::FmaTowardZero => 3,
        Alu::Atan2 | Alu::Ldexp => 2,
        Alu::BitCount | Alu::BitReverse | Alu::FindMsb => 1,
        _ if alu >= Alu::Sqrt => 1,
        _ => 2,
    }
}

/// Whether it is open which NaN it gives: two can meet in it, or only some libraries make one quiet.
fn joins_floats(alu: Alu) -> bool {
    (Alu::FAdd..=Alu::FMax).contains(&alu)
        || (Alu::Floor..=Alu::RoundEven).contains(&alu)
        || alu == Alu::Atan2
}

#[test]
fn each_operation_on_words_gives_the_interpreters_bits() {
    for (&alu, seed) in Alu::ALL
        .iter()
        .flat_map(|alu| (0..14).map(move |seed| (alu, seed)))
    {
        let is_nan = if joins_floats(alu) {
            is_nan_single
        } else {
            |_: &[u32]| false
        };
        compare(
            &format!("{alu:?}"),
            seed,
            argument_count(alu),
            is_nan,
            &|b, args| {
                let mut args = args.to_vec();
                if alu == Alu::Select {
                    args[0] = b.alu(Alu::SLt, &[args[0], b.constant(0)]);
                }
                vec![b.alu(alu, &args)]
            },
        );
    }
}

#[test]
fn each_operation_on_pairs_gives_the_interpreters_bits() {
    let has_pairs = |alu: &&Alu| !matches!(alu, Alu::Offset | Alu::SignedOffset | Alu::Select);
    for (&alu, seed) in Alu::ALL
        .iter()
        .filter(has_pairs)
        .flat_map(|alu| (0..5).map(move |seed| (alu, seed)))
    {
        let is_nan = if joins_floats(alu) {
            is_nan_double
        } else {
            |_: &[u32]| false
        };
        compare(
            &format!("wide {alu:?}"),
            seed,
            2 * argument_count(alu),
            is_nan,
            &|b, args| b.wide(alu, args).to_vec(),
        );
    }
}

#[test]
fn chains_of_operations_on_bits_give_the_interpreters() {
    for seed in 0..300 {
        compare("a chain", seed, 3, |_| false, &|b, args| {
            use Alu::*;
            let (mut random, mut words) = (Random(!seed), args.to_vec());
            for _ in 0..6 {
                let constant = b.constant(random.pick(&[1, 3, 4, 7, 15, 16, 25, 32, 0xF0, !0, !7]));
                let (last, other) = (words[words.len() - 1], random.pick(&words));
                words.push(
                    match random.pick(&[And, Or, Xor, Shl, Shr, IAdd, ISub, IMul, UMin, Sar]) {
                        Sar => b.alu(
                            Or,
                            &[
                                b.alu(Shl, &[last, b.constant(7)]),
                                b.alu(Shr, &[last, b.constant(25)]),
                            ],
                        ),
                        alu => b.alu(alu, &[last, random.pick(&[constant, other])]),
                    },
                );
            }
            vec![words[8], words[5]]
        });
    }
}

#[test]
fn operations_across_lanes_give_the_interpreters_bits() {
    use Alu::*;
    let mut all = vec![Across::First, Across::Ballot(0), Across::Shuffle];
    for alu in [IAdd, IMul, Xor, UMin, SMax, FAdd, FMul, FMin] {
        all.extend(
            [Span::All, Span::Inclusive, Span::Exclusive].map(|span| Across::Scan(alu, span)),
        );
    }
    all.extend([0, 1, 2, 3].map(|it| Across::Derivative {
        is_vertical: it & 1 != 0,
        is_fine: it & 2 != 0,
    }));
    for (across, size, seed) in all
        .into_iter()
        .flat_map(|it| (0..16).map(move |at| (it, 4 << (at % 4), at as u64 / 4)))
    {
        let is_float = matches!(
            across,
            Across::Scan(FAdd | FMul | FMin, _) | Across::Derivative { .. }
        );
        let is_nan = if is_float {
            is_nan_single
        } else {
            |_: &[u32]| false
        };
        compare(
            &format!("{across:?} of {size}"),
            seed,
            3,
            is_nan,
            &|b, args| {
                // Numbers of like size, whose sum depends on its order.
                let value = if is_float {
                    b.alu(SToF, &[b.alu(IMul, &[args[0], b.constant(0x9E37_79B1)])])
                } else {
                    args[0]
                };
                let (size, own) = match across {
                    Across::First => (size, vec![]),
                    Across::Ballot(_) => (size, vec![b.alu(SLt, &[value, b.constant(0)])]),
                    Across::Shuffle => (
                        size,
                        vec![
                            value,
                            b.alu(And, &[args[1], b.constant(2 * u32::from(size) - 1)]),
                        ],
                    ),
                    Across::Scan(alu, _) => {
                        let identity = match alu {
                            IMul => 1,
                            UMin => !0,
                            SMax => 1 << 31,
                            FMul => 0x3F80_0000,
                            FMin => 0x7F80_0000,
                            _ => 0,
                        };
                        (size, vec![value, b.constant(identity)])
                    }
                    Across::Derivative { .. } => (4, vec![value]),
                };
                b.jump(
                    Label::END,
                    Some((b.alu(ULt, &[args[2], b.constant(3)]), true)),
                    &[],
                );
                if b.is_reachable() {
                    b.effect(Op::Across(across, size), &own, 1).to_vec()
                } else {
                    Vec::new()
                }
            },
        );
    }
}
