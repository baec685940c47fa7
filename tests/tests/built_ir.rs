//! IR made with the builder survives writing and reading.
//!
//! A random statement list is run directly, and also built, written and evaluated.

use ir_core::{Builder, BuiltIn, BuiltinFn, Jump, Loop, Module, Scalar, Value, Version};
use proptest::collection::vec;
use proptest::prelude::*;
use tests::evaluator::evaluate;
use tests::generator::check;
use tests::properties::{check_all, during};

#[global_allocator]
static ALLOCATOR: tests::memory::Counting = tests::memory::Counting;

/// Acts on two words, `x` and `y`. A condition is a bit of `x`.
#[derive(Clone, Debug)]
enum Statement {
    /// `x = x * 31 + y + constant`
    Mix(u32),
    Swap,
    /// `y = max(x, y)`, as signed numbers.
    SignedMax,
    If(u32, Vec<Statement>, Vec<Statement>),
    /// On `x % 4`; the last list is the default.
    Switch(Vec<Vec<Statement>>),
    Repeat(u32, Vec<Statement>),
    /// Outside a loop, `Break` and `Continue` do nothing.
    LeaveIf {
        bit: u32,
        exit: Exit,
        inside_if: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Exit {
    Break,
    Continue,
    Return,
}

fn statements() -> impl Strategy<Value = Vec<Statement>> {
    let exit =
        prop_oneof![3 => Just(Exit::Break), 3 => Just(Exit::Continue), 1 => Just(Exit::Return)];
    let leaf = prop_oneof![
        3 => any::<u32>().prop_map(Statement::Mix),
        1 => Just(Statement::Swap),
        1 => Just(Statement::SignedMax),
        2 => (0..6u32, exit, any::<bool>())
            .prop_map(|(bit, exit, inside_if)| Statement::LeaveIf { bit, exit, inside_if }),
    ];
    let statement = leaf.prop_recursive(4, 64, 4, |inner| {
        let list = || vec(inner.clone(), 0..4);
        prop_oneof![
            (0..6u32, list(), list()).prop_map(|(bit, yes, no)| Statement::If(bit, yes, no)),
            vec(list(), 1..4).prop_map(Statement::Switch),
            (0..4u32, list()).prop_map(|(trips, body)| Statement::Repeat(trips, body)),
        ]
    });
    vec(statement, 1..5)
}

fn run(statements: &[Statement], state: &mut [u32; 2], in_loop: bool) -> Result<(), Exit> {
    for statement in statements {
        let [x, y] = *state;
        match statement {
            Statement::Mix(k) => state[0] = x.wrapping_mul(31).wrapping_add(y).wrapping_add(*k),
            Statement::Swap => *state = [y, x],
            Statement::SignedMax => state[1] = x.cast_signed().max(y.cast_signed()).cast_unsigned(),
            Statement::If(bit, yes, no) => run([no, yes][(x >> bit & 1) as usize], state, in_loop)?,
            Statement::Switch(cases) => {
                run(
                    &cases[(x as usize % 4).min(cases.len() - 1)],
                    state,
                    in_loop,
                )?;
            }
            Statement::Repeat(trips, body) => {
                for _ in 0..*trips {
                    match run(body, state, true) {
                        Err(Exit::Break) => break,
                        Err(Exit::Return) => return Err(Exit::Return),
                        Err(Exit::Continue) | Ok(()) => {}
                    }
                }
            }
            &Statement::LeaveIf { bit, exit, .. } => {
                if x >> bit & 1 == 1 && (in_loop || exit == Exit::Return) {
                    return Err(exit);
                }
            }
        }
    }
    Ok(())
}

/// `around` is the innermost loop, with its next count.
fn build(
    b: &mut Builder,
    statements: &[Statement],
    state: [Value; 2],
    around: Option<(Loop, Value)>,
) -> [Value; 2] {
    let test = |b: &mut Builder, x: Value, bit: u32| {
        let masked = b.and(x, 1u32 << bit);
        b.ne(masked, 0u32)
    };
    statements
        .iter()
        .fold(state, |[x, y], statement| match statement {
            Statement::Mix(k) => {
                let (scaled, sum) = (b.mul(x, 31u32), b.add(y, *k));
                [b.add(scaled, sum), y]
            }
            Statement::Swap => [y, x],
            Statement::SignedMax => {
                let signed = [x, y].map(|word| b.bitcast(Scalar::I32, word));
                let larger = b.builtin(BuiltinFn::Max, signed);
                [x, b.bitcast(Scalar::U32, larger)]
            }
            Statement::If(bit, yes, no) => {
                let condition = test(b, x, *bit);
                b.if_else(
                    condition,
                    |b| build(b, yes, [x, y], around),
                    |b| build(b, no, [x, y], around),
                )
            }
            Statement::Switch(cases) => {
                let (selector, default) = (b.rem(x, 4u32), cases.len() - 1);
                let literals: [&[u64]; 3] = [&[0], &[1], &[2]];
                b.switch(selector, &literals[..default], |b, case| {
                    build(b, &cases[case.unwrap_or(default)], [x, y], around)
                })
            }
            Statement::Repeat(trips, body) => {
                let zero = b.value(0u32);
                let [x, y, _] = b.repeat([x, y, zero], |b, this, [x, y, count]| {
                    let is_done = b.ge(count, *trips);
                    b.jump_if(is_done, Jump::ExitLoop(this), [x, y, count]);
                    let next = b.add(count, 1u32);
                    let [x, y] = build(b, body, [x, y], Some((this, next)));
                    [x, y, next]
                });
                [x, y]
            }
            &Statement::LeaveIf {
                bit,
                exit,
                inside_if,
            } => {
                let condition = test(b, x, bit);
                let (jump, next) = match (exit, around) {
                    (Exit::Break, Some((this, next))) => (Jump::ExitLoop(this), next),
                    (Exit::Continue, Some((this, next))) => (Jump::Continue(this), next),
                    (Exit::Return, _) => {
                        b.if_then(condition, |b| return_both(b, [x, y]));
                        return [x, y];
                    }
                    (_, None) => return [x, y],
                };
                if inside_if {
                    b.if_then(condition, |b| _ = b.jump(jump, [x, y, next]));
                } else {
                    b.jump_if(condition, jump, [x, y, next]);
                }
                [x, y]
            }
        })
}

fn return_both(b: &mut Builder, [x, y]: [Value; 2]) {
    let difference = b.sub(x, y);
    b.ret(difference);
}

fn build_module(statements: &[Statement]) -> Module {
    let mut module = Module::new(Version::V1_3);
    let mut b = Builder::function(&mut module, "work", Scalar::U32, &[Scalar::U32]);
    let (work, start) = (b.current_function(), [b.param(0), b.value(1u32)]);
    let end = build(&mut b, statements, start, None);
    return_both(&mut b, end);

    // `main` leaves out its trailing `ret`.
    let mut b = Builder::compute(&mut module, "main", [64, 1, 1]);
    let buffer = b.add_storage_buffer(0, 0, Scalar::U32);
    let index = b.builtin_input(BuiltIn::LocalInvocationIndex, Scalar::U32);
    let (slot, result) = (b.access(buffer, (0, index)), b.call(work, index));
    b.store(slot, result);
    module
}

#[test]
fn built_modules_keep_their_meaning() {
    check(statements(), 300, |statements| {
        let module = build_module(statements);
        ir_core::validate(&module).map_err(during("validating"))?;
        let words = spirv_writer::write(&module).map_err(during("writing"))?;
        let expected = (0..64).map(|index| {
            let mut state = [index, 1];
            _ = run(statements, &mut state, false);
            state[0].wrapping_sub(state[1])
        });
        let outcome = evaluate(&words).map_err(during("evaluating"))?;
        assert_eq!(outcome.words, Vec::from_iter(expected), "\n{module}");
        check_all(&words)
    });
}
