//! `-O` removes only guards that are needless, in generated programs that are full of them.
//!
//! Numbers are few and lie where something wraps, so that a limit often meets a guard exactly.
//! `SHIR_GUARD_PROGRAMS` sets how many programs there are.

use ir_core::{
    Builder, BuiltIn, BuiltinFn, Jump, Module, Op, Opcode, Operand, Place, Scalar, Terminator,
    Value, Version,
};
use ir_passes::guards;
use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};

const HALF: u32 = 1 << 31;
const SMALL: [u32; 8] = [0, 1, 2, 3, 4, 7, 8, 31];
const LARGE: [u32; 8] = [32, HALF - 2, HALF - 1, HALF, HALF + 1, !3, !1, !0];
const INVOCATIONS: u32 = 32;
/// No loop takes more trips, whatever its counter does.
const TRIPS: u32 = 12;

struct Generator {
    random: TestRng,
    /// The values in scope. All are `u32`, and are cast where a signed one is wanted.
    values: Vec<Value>,
    /// The pointer to a hash of all that the invocation has computed.
    hash: Value,
}

impl Generator {
    fn below(&mut self, count: usize) -> usize {
        self.random.next_u32() as usize % count
    }

    fn number(&mut self) -> u32 {
        [SMALL, SMALL, LARGE][self.below(3)][self.below(8)]
    }

    fn sign(&mut self) -> Scalar {
        [Scalar::U32, Scalar::I32][self.below(2)]
    }

    /// A value in scope, and most often a recent one.
    fn variable(&mut self, b: &mut Builder, ty: Scalar) -> Value {
        let reach = [1, 3, self.values.len()][self.below(3)];
        let back = self.below(reach);
        b.bitcast(ty, self.values[self.values.len() - 1 - back])
    }

    fn constant(b: &mut Builder, ty: Scalar, bits: u32) -> Value {
        let ty = b.scalar_type(ty);
        b.scalar_constant(ty, bits.into())
    }

    fn operand(&mut self, b: &mut Builder, ty: Scalar) -> Value {
        match self.below(3) {
            0 => self.variable(b, ty),
            _ => Self::constant(b, ty, self.number()),
        }
    }

    fn compare(&mut self, b: &mut Builder, x: Value) -> Value {
        let ty = self.sign();
        let mut sides = [b.bitcast(ty, x), self.operand(b, ty)];
        sides.rotate_left(self.below(2));
        let all = [
            Builder::lt,
            Builder::le,
            Builder::gt,
            Builder::ge,
            Builder::eq,
            Builder::ne,
        ];
        all[self.below(all.len())](b, sides[0], sides[1])
    }

    fn condition(&mut self, b: &mut Builder) -> Value {
        let x = self.variable(b, Scalar::U32);
        let first = self.compare(b, x);
        let y = self.variable(b, Scalar::U32);
        let second = self.compare(b, y);
        match self.below(8) {
            0 => b.and(first, second),
            1 => b.or(first, second),
            2 => {
                let skipped = b.value(self.below(2) == 0);
                let observed = |b: &mut Builder| {
                    self.observe(b, x);
                    [second]
                };
                b.if_else(first, observed, |_| [skipped])[0]
            }
            _ => first,
        }
    }

    fn expression(&mut self, b: &mut Builder) -> Value {
        let ty = self.sign();
        let (x, y) = (self.variable(b, ty), self.operand(b, ty));
        let value = match self.below(17) {
            0 => b.add(x, y),
            1 => b.sub(x, y),
            2 => b.mul(x, y),
            3 | 4 => b.and(x, y),
            5 => b.xor(x, y),
            6 => guards::divide(b, y, x),
            7 => guards::divide(b, x, y),
            8 => guards::remainder(b, x, y),
            9 => guards::shift_left(b, y, x),
            10 => guards::shift_right(b, x, y),
            11 => b.builtin(BuiltinFn::Max, (x, y)),
            12 => {
                let high = self.operand(b, ty);
                guards::clamp(b, x, y, high)
            }
            13 => {
                let condition = self.condition(b);
                b.select(condition, x, y)
            }
            14 => {
                // The bound of an index into a runtime array.
                let (mut length, one) = (self.variable(b, ty), Self::constant(b, ty, 1));
                if self.below(2) == 0 {
                    length = b.builtin(BuiltinFn::Max, (length, one));
                }
                let last = b.sub(length, one);
                b.builtin(BuiltinFn::Min, (x, last))
            }
            _ => b.builtin(BuiltinFn::Min, (x, y)),
        };
        b.bitcast(Scalar::U32, value)
    }

    fn observe(&mut self, b: &mut Builder, value: Value) {
        let old = b.load(self.hash);
        let spread = b.mul(old, 0x0100_0193u32);
        let new = b.add(spread, value);
        b.store(self.hash, new);
    }

    /// Writes some statements, and gives the last value of them.
    fn block(&mut self, b: &mut Builder, depth: u32, exits: &[Jump]) -> Value {
        let outer = self.values.len();
        for _ in 0..2 + self.below(4) {
            let value = match self.below(if depth == 0 { 6 } else { 10 }) {
                0 if !exits.is_empty() => {
                    let (condition, exit) = (self.condition(b), exits[self.below(exits.len())]);
                    match self.below(2) {
                        0 => drop(b.jump_if(condition, exit, ())),
                        _ => b.if_then(condition, |b| _ = b.jump(exit, ())),
                    }
                    continue;
                }
                6 | 7 => {
                    let condition = self.condition(b);
                    let other = self.operand(b, Scalar::U32);
                    b.if_else(
                        condition,
                        |b| [self.block(b, depth - 1, exits)],
                        |_| [other],
                    )[0]
                }
                8 | 9 => {
                    self.counted_loop(b, depth - 1);
                    continue;
                }
                _ => self.expression(b),
            };
            self.observe(b, value);
            self.values.push(value);
        }
        let last = self.variable(b, Scalar::U32);
        self.values.truncate(outer);
        last
    }

    /// A loop that tests its counter first, in its midst, or last.
    fn counted_loop(&mut self, b: &mut Builder, depth: u32) {
        let first = [self.operand(b, Scalar::U32), b.value(0u32)];
        let it = b.create_loop();
        let (inst, body, continuing) = (it.inst(b), it.body(b), it.continuing(b));
        b.append(inst);
        let ty = b.scalar_type(Scalar::U32);
        let [counter, trips] = first.map(|first| {
            let param = body.add_param(b, ty);
            b.push_arg(inst, param, first);
            param
        });
        let (after, place) = (b.place(), self.below(5));
        let exits = [Jump::ExitLoop(it), Jump::Continue(it)];
        let test = |own: &mut Self, b: &mut Builder| {
            let condition = own.compare(b, counter);
            match own.below(2) {
                0 => drop(b.jump_if(condition, exits[0], ())),
                _ => b.if_then(condition, |b| _ = b.jump(exits[0], ())),
            }
        };

        b.move_to(Place::End(body.block()));
        self.values.push(counter);
        let is_spent = b.eq(trips, TRIPS);
        b.jump_if(is_spent, exits[0], ());
        if place < 2 {
            test(self, b);
        }
        self.block(b, depth, &exits);
        if place == 2 {
            test(self, b);
        }
        b.jump(exits[1], ());

        b.move_to(Place::End(continuing.block()));
        let step = [1, 1, 2, 3, !0, !0, !1, HALF - 1][self.below(8)];
        let next = [b.add(counter, step), b.add(trips, 1u32)];
        let mut operands = Vec::from(next.map(Operand::from));
        let mut end = Terminator::NextIteration(it);
        if place > 2 {
            operands.insert(0, self.compare(b, [counter, next[0]][place - 3]).into());
            let when = self.below(2) == 0;
            end = Terminator::BreakIf { when, target: it };
        }
        b.emit_void(end, &operands);
        self.values.pop();
        b.move_to(after);
    }
}

/// A program, and the words of its buffer: a hash and two inputs for each invocation.
fn program(seed: u32) -> (Module, Vec<u32>) {
    let mut module = Module::new(Version::V1_3);
    let b = &mut Builder::compute(&mut module, "main", [8, INVOCATIONS / 8, 1]);
    let buffer = b.add_storage_buffer(0, 0, Scalar::U32.vec(4));
    let index = b.builtin_input(BuiltIn::LocalInvocationIndex, Scalar::U32);
    let id = b.builtin_input(BuiltIn::LocalInvocationId, Scalar::U32.vec(3));
    let [hash, x, y] = [0u32, 1, 2].map(|it| b.access(buffer, (0, index, it)));
    let mut generator = Generator {
        random: TestRng::from_seed(RngAlgorithm::ChaCha, &seed.to_le_bytes().repeat(8)),
        values: vec![
            index,
            b.extract(id, &[0]),
            b.extract(id, &[1]),
            b.load(x),
            b.load(y),
        ],
        hash,
    };
    generator.block(b, 2, &[]);
    let words = Vec::from_iter((0..4 * INVOCATIONS).map(|_| generator.number()));
    (module, words)
}

fn guard_count(module: &Module) -> usize {
    let guards: [Op; 3] = [
        BuiltinFn::Min.into(),
        BuiltinFn::Max.into(),
        Opcode::BitwiseAnd.into(),
    ];
    let code = module.walk_functions();
    code.filter(|&it| guards.contains(&module.op(it))).count()
}

#[test]
fn generated_programs_keep_their_result() {
    let count = std::env::var("SHIR_GUARD_PROGRAMS").map_or(500, |it| it.parse().unwrap());
    let (mut before, mut after) = (0, 0);
    for seed in 0..count {
        let (module, words) = program(seed);
        let mut optimized = module.clone();
        ir_passes::simplify(&mut optimized);
        ir_passes::fold_branches(&mut optimized);
        ir_passes::merge_common_subexpressions(&mut optimized);
        ir_passes::remove_dead_code(&mut optimized);
        before += guard_count(&optimized);
        ir_passes::optimize(&mut optimized);
        after += guard_count(&optimized);
        let [right, got] = [&module, &optimized].map(|it| crate::run(it, words.clone()));
        assert!(right == got, "program {seed}:\n{module}\n{optimized}");
    }
    assert!(after * 4 < before * 3, "{after} of {before} guards stay");
}
