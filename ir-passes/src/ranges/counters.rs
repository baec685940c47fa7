//! The ranges of a loop's counters, found before its body is walked.
//!
//! A counter moves by a constant on each trip. If a test that each trip passes keeps it from
//! wrapping, it stays between its first value and that test's limit.

use ir_core::{
    Block, Inst, InstKind, Jump, Loop, Module, Op, Opcode, Operand, Terminator, Value, ValueDef,
};
use smallvec::SmallVec;

use super::facts::{Comparison, Facts, Relation, is_tracked, origin};
use super::range::Range;

/// The most comparisons of one loop that each counter is looked for in.
const TESTS: usize = 8;

type Tests = SmallVec<[Comparison; TESTS]>;

/// Gives the counters of a loop their ranges, as the walk enters it.
pub(super) fn define(module: &Module, facts: &mut Facts, it: Loop) {
    let tests = tests(module, it);
    for &param in it.body(module).params(module) {
        if is_tracked(module, param)
            && let Some(range) = range(module, facts, it, param, &tests)
        {
            facts.define(param, range);
        }
    }
}

/// Comparisons that hold on each trip that starts another.
fn tests(module: &Module, it: Loop) -> Tests {
    let mut tests = Tests::new();
    let mut add = |inst: Inst, truth| {
        tests.extend(Comparison::all_of(module, module.arg(inst, 0), truth));
        tests.truncate(TESTS);
    };
    if let Some((inst, Terminator::BreakIf { when, .. })) =
        module.terminator(it.continuing(module).block())
    {
        add(inst, !when);
    }
    // A later test could be passed over by a `continue`.
    for inst in module.insts(it.body(module).block()) {
        match module.op(inst) {
            Op::Ordinary(InstKind::BranchIf { when, jump }) if jump == Jump::ExitLoop(it) => {
                add(inst, !when);
            }
            Op::Ordinary(InstKind::If(branch)) => {
                let (yes, no) = (branch.true_block(module), branch.false_block(module));
                let (truth, other) = match (leaves(module, yes), leaves(module, no)) {
                    (true, _) => (false, no),
                    (_, true) => (true, yes),
                    _ => break,
                };
                add(inst, truth);
                if straight_end(module, other) != Some(Terminator::Jump(Jump::ExitIf(branch))) {
                    break;
                }
            }
            op if op.opcode().is_some() => {}
            _ => break,
        }
    }
    tests
}

/// The end of a block that has no other control flow.
fn straight_end(module: &Module, block: Block) -> Option<Terminator> {
    let first = module
        .insts(block)
        .find(|&it| module.op(it).opcode().is_none());
    match module.op(first?) {
        Op::Terminator(terminator) => Some(terminator),
        Op::Ordinary(_) => None,
    }
}

fn leaves(module: &Module, block: Block) -> bool {
    matches!(
        straight_end(module, block),
        Some(Terminator::Return | Terminator::Jump(Jump::ExitLoop(_)))
    )
}

/// The range of a parameter of a loop's body, if it is a counter.
fn range(module: &Module, facts: &Facts, it: Loop, param: Value, tests: &Tests) -> Option<Range> {
    let mut edges = module
        .incoming(param)
        .map(|it| module.arg(it.inst, it.index));
    let (Some(first), Some(next), None) = (edges.next(), edges.next(), edges.next()) else {
        return None;
    };
    let (first, next) = (facts.range(module, first), origin(module, next));
    let step = step(module, facts, it, param, next)?;
    let ranges = tests.iter().filter_map(|test| {
        let (Relation::Less(sign) | Relation::AtMost(sign)) = test.relation else {
            return None;
        };
        let (tested, limit) = match step > 0 {
            true => (test.left, test.right),
            false => (test.right, test.left),
        };
        let (first, limit) = (first.read(sign), facts.range(module, limit).read(sign));
        // The furthest that the tested value can be, on a trip that starts another.
        let gap = i64::from(test.relation == Relation::Less(sign));
        let passing = if step > 0 {
            limit.high - gap
        } else {
            limit.low + gap
        };
        let reaching = |end: i64| match step > 0 {
            true => Range {
                high: first.high.max(end),
                ..first
            },
            false => Range {
                low: first.low.min(end),
                ..first
            },
        };
        if tested == param {
            Some(reaching(passing + step)).filter(|it| it.fits(sign))
        } else {
            // The step comes before the test, so it must not wrap from any value of the counter.
            let Range { low, high } = reaching(passing);
            let stepped = Range {
                low: low + step,
                high: high + step,
            };
            (tested == next && stepped.fits(sign)).then_some(Range { low, high })
        }
    });
    ranges.min_by_key(|it| it.high - it.low)
}

/// The constant that `next` is more than `param` by.
fn step(module: &Module, facts: &Facts, it: Loop, param: Value, mut next: Value) -> Option<i64> {
    // A step that is taken in the body comes through a parameter of the continuing block.
    if module.def(next) == ValueDef::BlockParam(it.continuing(module)) && is_tracked(module, next) {
        let mut args = module
            .incoming(next)
            .map(|it| module.arg(it.inst, it.index));
        let only = args.next()?;
        args.all(|it| it == only).then_some(())?;
        next = origin(module, only);
    }
    let (op, &[Operand::Value(a), Operand::Value(b)]) = module.def_op(next)? else {
        return None;
    };
    let amount = |it| Some(i64::from(facts.range(module, it).only()? as i32));
    let step = match op.opcode()? {
        Opcode::IAdd if origin(module, a) == param => amount(b)?,
        Opcode::IAdd if origin(module, b) == param => amount(a)?,
        Opcode::ISub if origin(module, a) == param => -amount(b)?,
        _ => return None,
    };
    (step != 0 && is_tracked(module, next)).then_some(step)
}
