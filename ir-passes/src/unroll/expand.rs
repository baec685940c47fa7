//! Writes out a loop's trips one after another.
//!
//! ```text
//! loop %first {                       loop {
//!   (%i): …                             %x = switch 0u { … exit_loop … exit_switch %y }
//!     … exit_loop …          =>         (the continuing block)
//!     continue %y                       (the same again for each later trip)
//!   (%x): …                             unreachable
//! }                                   }
//! ```
//!
//! The loop stays as the target of its exits, and never repeats. Invocations meet again at the end
//! of each `Switch`, as they did at the continuing block. Folding removes both where it can.

use ir_core::{
    Block, ConstructKind, Copier, Inst, InstKind, Join, Jump, Loop, Module, Op, Operand, Place,
    Step, Terminator, Value,
};

use crate::edit::{insert_before, replace_inst, stand_in};

/// Whether each `continue` can become an `exit_switch`, which crosses no other `Switch`.
pub(super) fn can_expand(module: &Module, it: Loop) -> bool {
    let is_switch = |it: ir_core::Construct| matches!(it.kind(module), ConstructKind::Switch(_));
    let mut switches = 0;
    module.steps(it.body(module).block()).all(|step| {
        match step {
            Step::Inst(inst) if module.op(inst).jump() == Some(Jump::Continue(it)) => {
                return switches == 0;
            }
            Step::Inst(inst) => {
                switches += u32::from(module.op(inst).construct().is_some_and(is_switch));
            }
            Step::End(construct) => switches -= u32::from(is_switch(construct)),
            Step::Enter(_) | Step::Leave(_) => {}
        }
        true
    })
}

/// The loop must surely leave before it starts its body for a time more than `copies`.
pub(super) fn expand(module: &mut Module, it: Loop, copies: u64) {
    let (body, continuing) = (it.body(module), it.continuing(module));
    let body_code: Vec<Inst> = module.insts(body.block()).collect();
    let mut continuing_code: Vec<Inst> = module.insts(continuing.block()).collect();
    let back_edge = continuing_code.pop().expect("the block has a terminator");
    let end = module.append_inst(body.block(), Terminator::Unreachable, None, &[]);
    let mut copier = Copier::new();
    let mut args: Vec<Value> = module.args(it.inst(module)).collect();
    for _ in 0..copies {
        for (param, arg) in body.params(module).to_vec().into_iter().zip(args) {
            copier.substitute(param, stand_in(module, param, arg, end));
        }
        copy_body(module, &mut copier, it, &body_code, end);
        for &inst in &continuing_code {
            copier.copy(module, inst, Place::Before(end));
        }
        let passed_to = |module: &Module, join| -> Vec<Value> {
            let args = module.edge_args(back_edge, join).iter();
            args.filter_map(|arg| Some(copier.value(arg.value()?)))
                .collect()
        };
        if let Op::Terminator(Terminator::BreakIf { when, .. }) = module.op(back_edge) {
            let condition = copier.value(module.arg(back_edge, 0));
            let results = passed_to(module, Join::After(it.into()));
            let operands = [condition].into_iter().chain(results).map(Operand::from);
            let jump = Jump::ExitLoop(it);
            let exit = InstKind::BranchIf { when, jump };
            let exit = insert_before(module, end, exit, None, &Vec::from_iter(operands));
            module.set_location(exit, module.location(back_edge));
        }
        args = passed_to(module, Join::Start(body));
    }
    for inst in body_code.into_iter().chain(continuing_code) {
        module.remove(inst);
    }
    module.retain_join_values(Join::Start(body), |_| false);
    module.retain_join_values(Join::Start(continuing), |_| false);
    replace_inst(module, back_edge, Terminator::NextIteration(it), &[]);
    it.construct().set_hints(module, &[]);
}

/// Copies the body into a `Switch` before `end`, whose results are the continuing block's parameters.
fn copy_body(module: &mut Module, copier: &mut Copier, it: Loop, code: &[Inst], end: Inst) {
    let zero = module.value(0u32);
    let trip = module.create_switch(zero);
    let case = trip.add_case(module, &[]);
    trip.set_default_case(module, case);
    module.set_location(trip.inst(module), module.location(it.inst(module)));
    module.insert(Place::Before(end), trip.inst(module));
    for param in it.continuing(module).params(module).to_vec() {
        let result = trip.construct().add_result(module, module.type_of(param));
        module.copy_annotations(param, result, |_| true);
        copier.substitute(param, result);
    }
    for &inst in code {
        copier.copy(module, inst, Place::End(case.block()));
    }
    redirect(
        module,
        case.block(),
        Jump::Continue(it),
        Jump::ExitSwitch(trip),
    );
}

fn redirect(module: &mut Module, block: Block, old: Jump, jump: Jump) {
    let code = module.walk(block);
    for inst in Vec::from_iter(code.filter(|&it| module.op(it).jump() == Some(old))) {
        let op: Op = match module.op(inst) {
            Op::Ordinary(InstKind::BranchIf { when, .. }) => {
                InstKind::BranchIf { when, jump }.into()
            }
            _ => jump.into(),
        };
        let (operands, weights) = (module.operands(inst).to_vec(), module.branch_weights(inst));
        let new = replace_inst(module, inst, op, &operands);
        module.set_branch_weights(new, weights);
    }
}
