//! Loads, stores and atomics of every shape, in and out of bounds, in buffers that touch guard pages.

use super::*;
use crate::alu::Alu::*;
use crate::graph::Update;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Load,
    Store,
    Atomic,
}

/// An index or a base, which native code may or may not see through.
fn term(b: &Builder, random: &mut Random, unit: u32) -> Word {
    let by = |alu, word, constant: u32| b.alu(alu, &[word, b.constant(constant)]);
    let (lane, given) = (lane(b), |row| read(b, 1, row, [0, 1]));
    let word = match random.below(12) {
        0..=2 => return b.constant(0),
        3 => b.constant(random.below(40)),
        4 | 5 => lane,
        6 => by(And, lane, random.pick(&[1, 3, 7, 15, 0x33])),
        7 => by(Shr, lane, random.below(6)),
        8 => by(Xor, lane, random.below(64)),
        9 => b.alu(ISub, &[b.constant(70), lane]),
        10 => by(And, given(lane), random.pick(&[3, 31, 255, !0])),
        _ => by(IMul, lane, random.pick(&[2, 3, 4, 17, 1 << 27, !0])),
    };
    let word = match random.below(6) {
        0 => by(IAdd, word, random.pick(&[1, 5, 64, !0, !40, 1 << 31])),
        1 => b.alu(
            IAdd,
            &[
                word,
                by(And, given(workgroup(b)), random.pick(&[7, 127, !0])),
            ],
        ),
        // The same numbers, but only a run can tell.
        2 => b.alu(Xor, &[word, by(Shr, by(And, given(lane), 1), 1)]),
        3 => b.alu(UMax, &[word, by(And, given(lane), 1)]),
        _ => word,
    };
    by(IMul, word, unit)
}

fn access(b: &Builder, random: &mut Random, kind: Kind) {
    let bytes = if kind == Kind::Atomic {
        4
    } else {
        random.pick(&[1, 2, 4, 4, 4])
    };
    let scale = random.pick(&[1, 1, 1, 2, 3, 4, 5, 32, 0, 1 << 28]) * bytes;
    let limit = random
        .pick(&[1, 4, 16, 40, 64, 100, u32::MAX, u32::MAX, u32::MAX])
        .min(u32::MAX / scale.max(1));
    let (first, count) = (
        random.pick(&[0, 0, 0, 4, 12, 256, 1, !3]),
        if bytes == 4 { 1 + random.below(4) } else { 1 },
    );
    let base_unit = random.pick(&[bytes, bytes, 16, 1]);
    let args = [buffer(b, 0), term(b, random, base_unit), term(b, random, 1)];
    let idle = b.alu(
        And,
        &[
            read(b, 1, lane(b), [0, 1]),
            b.constant(random.pick(&[0, 0, 0x100, 0x700])),
        ],
    );
    b.jump(
        Label::END,
        Some((b.alu(Ne, &[idle, b.constant(0)]), true)),
        &[],
    );
    b.jump(
        Label::END,
        Some((
            b.alu(ULt, &[lane(b), b.constant(random.pick(&[64, 64, 40, 5]))]),
            false,
        )),
        &[],
    );
    let at = |word: u32| Access {
        offset: u32::saturating_add(first, 4 * word),
        scale,
        limit,
        bytes: bytes as u8,
    };
    let row = b.alu(
        IAdd,
        &[b.alu(IMul, &[workgroup(b), b.constant(LANES)]), lane(b)],
    );
    if kind == Kind::Atomic {
        let update = Update::Combine(random.pick(&[IAdd, IAdd, And, Or, Xor, UMax]));
        let value = read(b, 1, lane(b), [0, 1]);
        let old = b.effect(
            Op::Atomic(at(0), update),
            &[args[0], args[1], args[2], value],
            1,
        )[0];
        if random.below(2) == 0 {
            write(b, 2, row, [0, 4], old);
        }
    } else if kind == Kind::Store {
        // Every lane writes the same bytes, so the order of those that overlap does not matter.
        // Their value depends on where they go, so that one in a wrong place shows.
        let place = b.alu(IAdd, &[args[1], b.alu(IMul, &[args[2], b.constant(scale)])]);
        let byte = |offset: u32| {
            b.alu(
                Or,
                &[
                    b.alu(
                        And,
                        &[b.alu(IAdd, &[place, b.constant(offset)]), b.constant(0x7F)],
                    ),
                    b.constant(0x80),
                ],
            )
        };
        let value = |word: u32| {
            (0..4).fold(b.constant(0), |all, it| {
                b.alu(
                    Or,
                    &[all, b.alu(Shl, &[byte(4 * word + it), b.constant(8 * it)])],
                )
            })
        };
        for (word, value) in (0..).zip(Vec::from_iter((0..count).map(value))) {
            b.effect(Op::Store(at(word)), &[args[0], args[1], args[2], value], 0);
        }
    } else {
        let loaded =
            Vec::from_iter((0..count).map(|word| b.effect(Op::Load(at(word)), &args, 1)[0]));
        (0..)
            .zip(loaded)
            .for_each(|(word, value)| write(b, 2, row, [word, 4], value));
    }
}

#[test]
fn accesses_of_every_shape_do_as_the_interpreters_do() {
    let mut touched = 0;
    for seed in 0..6_000 {
        let kind = [Kind::Load, Kind::Store, Kind::Atomic][seed as usize % 3];
        let mut random = Random(seed);
        let len = random.pick(&[0, 3, 16, 64, 100, 255, 256, 260, 512, 1024, 1027, 9000]);
        let memory = Vec::from_iter((0..len).map(|_| 1 + random.below(127) as u8));
        let buffers = [
            memory,
            bytes((0..LANES).map(|_| random.word())),
            vec![0; 3 * 16 * LANES as usize],
        ];
        let build = |b: &Builder| access(b, &mut Random(!seed), kind);
        let right = run(Backend::Interpreter, 3, &buffers, true, &build);
        touched += u32::from(right != buffers);
        for backend in native_backends() {
            let got = run(backend, 3, &buffers, seed % 8 < 6, &build);
            for (got, right) in got.iter().zip(&right) {
                let wrong = got
                    .iter()
                    .zip(right)
                    .enumerate()
                    .find(|(_, (got, right))| got != right);
                assert_eq!(wrong, None, "{backend:?}, seed {seed}, {len} bytes");
            }
        }
    }
    assert!(touched > 2_000, "only {touched} were in bounds");
}
