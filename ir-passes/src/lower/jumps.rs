//! Jumps that a language has no statement for. No code is copied.
//!
//! ```text
//! case 0:  a();                          case 0, 1: {
//! case 1:  b(); break;            =>       if selector == 0 { a(); }
//!                                          b();
//!                                        }
//!
//! loop { switch … { exit_loop } }  =>    loop { switch … { leave = true; break; } if leave { break; } }
//! ```

use ir_core::conventions::{class_of, is_reference};
use ir_core::hash::FastMap;
use ir_core::{
    Block, Builder, Construct, ConstructKind, Function, Inst, InstKind, Join, Jump, Loop, Module,
    MultiInBlock, Op, Operand, Place, Scalar, Step, StorageClass, Switch, Terminator, Value,
};

use crate::edit::{NESTING, is_continuing};

/// Lowering can double the depth of a function's constructs.
#[doc(hidden)]
pub const MAX_RESTRUCTURED_NESTING: usize = NESTING / 2;

/// The jumps that [`lower_jumps`] removes. The default is none of them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct JumpOptions {
    fallthrough: bool,
    loop_exits: bool,
    /// How many conditional exits one block of an `If` may keep.
    if_exits: Option<usize>,
    continuing: bool,
}

impl JumpOptions {
    /// Cases that fall into one another become one case, which tests the selector again.
    #[must_use]
    pub fn without_fallthrough(mut self) -> Self {
        self.fallthrough = true;
        self
    }

    /// A jump out of a loop leaves each `Switch` on its way first, as `break` must.
    #[must_use]
    pub fn without_loop_exits_in_switches(mut self) -> Self {
        self.loop_exits = true;
        self
    }

    /// A block of an `If` that has more than `most` conditional exits goes into a `Switch` of one
    /// case, which they leave instead. A writer can spell a few by nesting the rest of the block.
    #[must_use]
    pub fn with_most_if_exits(mut self, most: usize) -> Self {
        self.if_exits = Some(most);
        self
    }

    /// The code of each continuing block moves to the end of its loop's body.
    #[must_use]
    pub fn without_continuing(mut self) -> Self {
        self.continuing = true;
        self
    }
}

/// Rewrites the jumps that `options` names as others, and says whether it changed anything.
///
/// It leaves a function alone if a pointer, image or sampler passes through one of its joins, or if
/// its constructs nest more than 500 deep.
pub fn lower_jumps(module: &mut Module, options: &JumpOptions) -> bool {
    let mut functions = module.functions().to_vec();
    functions.retain(|&it| can_restructure(module, it));
    lower_jumps_in(module, &functions, options)
}

/// As [`lower_jumps`], for some functions, which [can be restructured](can_restructure).
#[doc(hidden)]
pub fn lower_jumps_in(module: &mut Module, functions: &[Function], options: &JumpOptions) -> bool {
    let before = module.inst_count();
    for function in functions {
        let Some(body) = function.body(module) else {
            continue;
        };
        let (mut constructs, unchanged) = (constructs_in(module, body), module.inst_count());
        for &construct in &constructs {
            match construct.kind(module) {
                ConstructKind::Switch(it) if options.fallthrough => merge_fallthroughs(module, it),
                ConstructKind::Loop(it)
                    if options.continuing && continues_with_code(module, it) =>
                {
                    dissolve_continuing(module, it);
                }
                _ => {}
            }
        }
        if let Some(most) = options.if_exits {
            if module.inst_count() != unchanged {
                constructs = constructs_in(module, body);
            }
            for construct in constructs {
                if let ConstructKind::If(_) = construct.kind(module) {
                    flatten_exits(module, construct, most);
                }
            }
        }
        relay_breaks(module, body, options.loop_exits);
    }
    module.forget_uses();
    // Every rewrite makes an instruction, and the count never falls.
    module.inst_count() != before
}

/// Whether each construct of a function may get another around its blocks. A pointer or handle
/// would need a phi to pass through that.
#[doc(hidden)]
pub fn can_restructure(module: &Module, function: Function) -> bool {
    let needs_no_phi = |&value: &Value| {
        !is_reference(module, module.type_of(value))
            || class_of(module, value) == Some(StorageClass::PhysicalStorageBuffer)
    };
    let mut depth = 0;
    let mut steps = (function.body(module).into_iter()).flat_map(|it| module.steps(it));
    steps.all(|step| match step {
        Step::Inst(inst) => {
            depth += usize::from(module.op(inst).construct().is_some());
            depth <= MAX_RESTRUCTURED_NESTING
        }
        Step::Enter(block) => module.block_params(block).iter().all(needs_no_phi),
        Step::Leave(_) => true,
        Step::End(construct) => {
            depth -= 1;
            construct.results(module).iter().all(needs_no_phi)
        }
    })
}

fn continues_with_code(module: &Module, looping: Loop) -> bool {
    let first = module.first_inst(looping.continuing(module).block());
    first.is_some_and(|it| module.op(it) != Terminator::NextIteration(looping).into())
}

fn constructs_in(module: &Module, body: Block) -> Vec<Construct> {
    let (mut found, mut next) = (Vec::new(), Some(Step::Enter(body)));
    while let Some(step) = next {
        if let Step::Inst(inst) = step {
            found.extend(module.op(inst).construct());
        }
        next = module.next_step(step);
    }
    found
}

fn move_contents(module: &mut Module, from: Block, to: Block) {
    while let Some(inst) = module.first_inst(from) {
        module.insert(Place::End(to), inst);
    }
}

/// Gives a jump, with or without a condition, another target for the same arguments.
fn retarget(module: &mut Module, inst: Inst, jump: Jump) {
    let op = match module.op(inst) {
        Op::Ordinary(InstKind::BranchIf { when, .. }) => InstKind::BranchIf { when, jump }.into(),
        _ => Op::from(jump),
    };
    let operands = module.operands(inst).to_vec();
    Builder::before(module, inst).emit_void(op, &operands);
    module.remove(inst);
}

/// Gives `construct` a result of the type and name of each of `like`.
fn add_results_like(module: &mut Module, construct: Construct, like: &[Value]) -> Vec<Value> {
    let add = |&value: &Value| {
        let result = construct.add_result(module, module.type_of(value));
        module.copy_annotations(value, result, |_| true);
        result
    };
    like.iter().map(add).collect()
}

/// Makes one case of each run of cases that fall into one another.
fn merge_fallthroughs(module: &mut Module, switch: Switch) {
    let is_fallen_into =
        |module: &Module, case| module.jumps_to(Join::Start(case)).next().is_some();
    let cases = Vec::from_iter(switch.cases(module));
    if !cases.iter().any(|&case| is_fallen_into(module, case)) {
        return;
    }
    let runs = Vec::from_iter(cases.chunk_by(|_, &next| is_fallen_into(module, next)));
    let default = switch.default_case(module);
    for run in runs {
        let selectors = run.iter().flat_map(|&case| switch.selectors(module, case));
        let merged = switch.add_case(module, &Vec::from_iter(selectors.copied()));
        let default_at = run.iter().position(|&case| Some(case) == default);
        if default_at.is_some() {
            switch.set_default_case(module, merged);
        }
        merge_run(module, switch, run, default_at, merged.block());
    }
    let mut positions = 0..;
    switch.retain_cases(module, |_| positions.next() >= Some(cases.len()));
}

fn merge_run(
    module: &mut Module,
    switch: Switch,
    run: &[MultiInBlock],
    default_at: Option<usize>,
    merged: Block,
) {
    let mut b = Builder::new(module, Place::End(merged));
    let guards = guards(&mut b, switch, run, default_at);
    let mut arguments = initial_values(&mut b, run[0]);
    // What each result is if its case is skipped. All the cases before a skipped one are skipped.
    let mut if_skipped = FastMap::default();
    for (index, &case) in run.iter().enumerate() {
        for (param, argument) in case.params(&b).to_vec().into_iter().zip(arguments) {
            b.replace_all_uses(param, argument);
        }
        let Some(&next) = run.get(index + 1) else {
            return move_contents(&mut b, case.block(), merged);
        };
        let branch = b.create_if(guards[index]);
        let (inst, runs, skips) = (
            branch.inst(&b),
            branch.true_block(&b),
            branch.false_block(&b),
        );
        b.append(inst);
        let params = next.params(&b).to_vec();
        arguments = add_results_like(&mut b, branch.into(), &params);
        move_contents(&mut b, case.block(), runs);
        let jumps = Vec::from_iter(b.jumps_to(Join::Start(next)));
        let initial = initial_values(&mut b, next);
        for (position, argument) in arguments.iter_mut().enumerate() {
            // An earlier result serves for what this case only passes on, so it is not copied.
            let mut passed = jumps
                .iter()
                .map(|&it| b.edge_args(it, Join::Start(next))[position].value());
            if let Some(Some(earlier)) = passed.next()
                && if_skipped.get(&earlier) == Some(&initial[position])
                && passed.all(|it| it == Some(earlier))
            {
                *argument = earlier;
            } else {
                if_skipped.insert(*argument, initial[position]);
            }
        }
        for jump in jumps {
            retarget(&mut b, jump, Jump::ExitIf(branch));
        }
        Builder::new(&mut b, Place::End(skips)).jump(Jump::ExitIf(branch), initial.as_slice());
    }
}

fn initial_values(module: &mut Module, case: MultiInBlock) -> Vec<Value> {
    let params = case.params(module).to_vec();
    let initial = |param| {
        module
            .initial_value(param)
            .unwrap_or_else(|| module.undef(module.type_of(param)))
    };
    params.into_iter().map(initial).collect()
}

/// For each case of a run but the last, whether the selector chose it or one before it. From the
/// default on, that is whether it chose none after it.
fn guards(
    b: &mut Builder<'_>,
    switch: Switch,
    run: &[MultiInBlock],
    default_at: Option<usize>,
) -> Vec<Value> {
    let selector = b.arg(switch.inst(b), 0);
    let ty = b.type_of(selector);
    let mut accumulate = |cases: &mut dyn Iterator<Item = &MultiInBlock>, is_any: bool| {
        let mut so_far = None;
        let step = |&case: &MultiInBlock| {
            for bits in switch.selectors(b, case).to_vec() {
                let label = b.scalar_constant(ty, bits);
                let test = if is_any {
                    b.eq(selector, label)
                } else {
                    b.ne(selector, label)
                };
                so_far = Some(match so_far {
                    Some(earlier) if is_any => b.or(earlier, test),
                    Some(later) => b.and(test, later),
                    None => test,
                });
            }
            so_far.unwrap_or_else(|| b.value(!is_any))
        };
        cases.map(step).collect::<Vec<_>>()
    };
    let split = default_at.unwrap_or(run.len() - 1);
    let mut guards = accumulate(&mut run[..split].iter(), true);
    guards.extend(
        accumulate(&mut run[split + 1..].iter().rev(), false)
            .into_iter()
            .rev(),
    );
    guards
}

/// Puts all that `block` holds in a switch with one case, which `jumps` then leave with their
/// arguments for `values`. What they cross is left for [`relay_breaks`].
fn wrap_in_switch(
    module: &mut Module,
    block: Block,
    jumps: &[Inst],
    values: &[Value],
) -> Vec<Value> {
    let zero = module.value(0u32);
    let switch = module.create_switch(zero);
    let case = switch.add_case(module, &[]);
    switch.set_default_case(module, case);
    move_contents(module, block, case.block());
    module.insert(Place::End(block), switch.inst(module));
    for &jump in jumps {
        retarget(module, jump, Jump::ExitSwitch(switch));
    }
    add_results_like(module, switch.into(), values)
}

/// Each conditional exit from an `If` would nest the rest of its block one deeper.
fn flatten_exits(module: &mut Module, branch: Construct, most: usize) {
    let exit = branch.exit(module);
    for block in branch.blocks(module).to_vec() {
        let jumps = module.jumps_to(Join::After(branch));
        let jumps = Vec::from_iter(jumps.filter(|&it| module.block_of(it) == Some(block)));
        let is_conditional = |jump: &&Inst| matches!(module.op(**jump), Op::Ordinary(_));
        if jumps.iter().filter(is_conditional).count() > most {
            let values = branch.results(module).to_vec();
            let results = wrap_in_switch(module, block, &jumps, &values);
            Builder::new(module, Place::End(block)).jump(exit, results.as_slice());
        }
    }
}

/// Moves a continuing block's code to the end of the body, where it may return. The function then
/// needs [`relay_breaks`].
pub(super) fn dissolve_continuing(module: &mut Module, looping: Loop) {
    let (body, continuing) = (looping.body(module), looping.continuing(module));
    let join = Join::Start(continuing);
    let (jumps, params) = (
        Vec::from_iter(module.jumps_to(join)),
        continuing.params(module).to_vec(),
    );
    let results = match jumps[..] {
        // The body only runs into its continuing block.
        [only]
            if module
                .terminator(body.block())
                .is_some_and(|it| it.0 == only) =>
        {
            let arguments = Vec::from_iter(module.args(only));
            module.remove(only);
            arguments
        }
        _ => wrap_in_switch(module, body.block(), &jumps, &params),
    };
    for (&param, result) in params.iter().zip(results) {
        module.replace_all_uses(param, result);
    }
    module.retain_join_values(join, |_| false);
    move_contents(module, continuing.block(), body.block());

    let (end, terminator) = module
        .terminator(body.block())
        .expect("a continuing block ends");
    let next = module.edge_args(end, Join::Start(body)).to_vec();
    let mut b = Builder::before(module, end);
    if let Terminator::BreakIf { when, .. } = terminator {
        let operands = [
            &b.operands(end)[..1],
            b.edge_args(end, Join::After(looping.into())),
        ]
        .concat();
        b.emit_void(
            InstKind::BranchIf {
                when,
                jump: Jump::ExitLoop(looping),
            },
            &operands,
        );
    }
    b.emit_void(Jump::Continue(looping), &next);
    module.remove(end);
    let types = Vec::from_iter(body.params(module).iter().map(|&it| module.type_of(it)));
    let params = Vec::from_iter(
        types
            .into_iter()
            .map(|ty| Operand::from(continuing.add_param(module, ty))),
    );
    Builder::new(module, Place::End(continuing.block()))
        .emit_void(Terminator::NextIteration(looping), &params);
}

/// A `break` leaves the innermost loop or switch. One that must go further leaves each switch on
/// its way, with a flag set. The IR itself lets the exit of a loop cross them.
pub(super) fn relay_breaks(module: &mut Module, body: Block, relays_loop_exits: bool) {
    // Each open loop or switch, and the jumps that leave more than it.
    let mut open: Vec<(Construct, Vec<Inst>)> = Vec::new();
    let mut step = Some(Step::Enter(body));
    while let Some(current) = step {
        match current {
            Step::Inst(inst) => match (module.op(inst), open.last_mut()) {
                (Op::Ordinary(InstKind::Loop(it)), _) => open.push((it.into(), Vec::new())),
                (Op::Ordinary(InstKind::Switch(it)), _) => open.push((it.into(), Vec::new())),
                (op, Some((innermost, crossing))) => {
                    if let Some(jump @ (Jump::ExitLoop(_) | Jump::ExitSwitch(_))) = op.jump()
                        && jump != innermost.exit(module)
                        && (relays_loop_exits || matches!(jump, Jump::ExitSwitch(_)))
                    {
                        crossing.push(inst);
                    }
                }
                (_, None) => {}
            },
            Step::End(construct) => {
                let mut crossing = open
                    .pop_if(|it| it.0 == construct)
                    .map_or(Vec::new(), |it| it.1);
                // The walk meets the jumps that this puts after the switch.
                while let Some(jump) = crossing.first().and_then(|&it| module.op(it).jump()) {
                    let is_alike = |inst: &mut Inst| module.op(*inst).jump() == Some(jump);
                    let alike = Vec::from_iter(crossing.extract_if(.., is_alike));
                    relay(module, construct, jump, &alike);
                }
            }
            Step::Enter(_) | Step::Leave(_) => {}
        }
        step = module.next_step(current);
    }
}

/// Makes `jumps` leave only `switch`, and takes `jump` after it if one of them ran.
fn relay(module: &mut Module, switch: Construct, jump: Jump, jumps: &[Inst]) {
    let (inst, target, exit) = (
        switch.inst(module),
        jump.target(module),
        switch.exit(module),
    );
    let types = |values: &[Value]| Vec::from_iter(values.iter().map(|&it| module.type_of(it)));
    let (carried, results) = (
        types(module.join_values(target)),
        types(switch.results(module)),
    );
    let unused = Vec::from_iter(results.into_iter().map(|ty| module.undef(ty)));

    let mut b = Builder::before(module, inst);
    // The jump's arguments leave as further results, which the switch's own exits do not set.
    let carry = |ty| b.add_join_value(Join::After(switch), ty, |module, _, _| module.undef(ty));
    let carried = Vec::from_iter(carried.into_iter().map(carry));
    let flag = b.var(Scalar::BOOL);
    b.set_name(flag, "leave");
    b.store(flag, false);
    for &old in jumps {
        let arguments = Vec::from_iter(b.edge_args(old, target).iter().filter_map(|it| it.value()));
        let leave = |b: &mut Builder<'_>| {
            b.store(flag, true);
            b.jump(exit, [&unused[..], &arguments].concat().as_slice());
        };
        b.move_to(Place::Before(old));
        if let Op::Ordinary(InstKind::BranchIf { when, .. }) = b.op(old) {
            let condition = b.arg(old, 0);
            let condition = if when { condition } else { b.not(condition) };
            b.if_then(condition, leave);
        } else {
            leave(&mut b);
        }
        b.remove(old);
    }
    b.move_to(Place::After(inst));
    // A continuing block may hold `unreachable` only after a construct that nothing leaves.
    let next = b.next_inst(inst).expect("a terminator follows");
    if b.op(next) == Terminator::Unreachable.into() && is_in_continuing(&b, inst) {
        b.remove(next);
        b.jump(jump, carried.as_slice());
    } else {
        let is_set = b.load(flag);
        b.jump_if(is_set, jump, carried.as_slice());
    }
}

fn is_in_continuing(module: &Module, inst: Inst) -> bool {
    let outer = |&block: &Block| module.block_of(module.parent_construct(block)?.inst(module));
    std::iter::successors(module.block_of(inst), outer).any(|it| is_continuing(module, it))
}
