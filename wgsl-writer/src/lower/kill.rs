//! WGSL's `discard` goes on running, so a function that kills the invocation returns, and its
//! callers must then return too.
//!
//! ```text
//! fn clip() { if … { killed = true; discard; return; } }
//! fn main() { clip(); if killed { return; } … }
//! ```

use ir_core::conventions::Call;
use ir_core::hash::FastSet;
use ir_core::{
    Builder, ConstructKind, Function, Inst, InstKind, Jump, Module, Op, Scalar, StorageClass,
    Terminator, TypeKind,
};

use super::jumps::{dissolve_continuing, relay_breaks};
use crate::survey::{Behaviour, Survey};

pub(super) fn stop_callers(module: &mut Module, survey: &Survey) {
    let mut flag = None;
    // The functions whose killing some caller must learn of.
    let mut watched = FastSet::<Function>::default();
    for facts in survey.functions.iter().rev() {
        let mut has_dissolved = false;
        for &Call { inst: call, callee } in survey.graph.calls_of(facts.function) {
            if !survey.facts(callee).behaviour.has(Behaviour::KILLS) {
                continue;
            }
            let is_last = is_last(module, call);
            if !is_last || watched.contains(&facts.function) {
                watched.insert(callee);
            }
            if is_last {
                continue;
            }
            let flag = *flag.get_or_insert_with(|| {
                let ty = module.scalar_type(Scalar::BOOL);
                let (flag, no) = (
                    module.add_variable(StorageClass::Private, ty),
                    module.value(false),
                );
                module.set_operands(module.def_inst(flag).expect("it is declared"), &[no.into()]);
                module.set_name(flag, "killed");
                flag
            });
            has_dissolved |= leave_continuing_blocks(module, call);
            let mut b = Builder::after(module, call);
            let killed = b.load(flag);
            b.if_then(killed, |b| return_anything(b, facts.function));
        }
        if let Some(body) = facts.function.body(module).filter(|_| has_dissolved) {
            relay_breaks(module, body);
        }
        if let Some(flag) = flag.filter(|_| watched.contains(&facts.function)) {
            let kills = [
                InstKind::Discard.into(),
                Op::from(Terminator::TerminateInvocation),
            ];
            for inst in survey.insts_of(facts) {
                if kills.contains(&module.op(inst)) {
                    Builder::before(module, inst).store(flag, true);
                }
            }
        }
    }
    module.forget_uses();
}

/// Whether the function does nothing after `inst` but return.
fn is_last(module: &Module, mut inst: Inst) -> bool {
    loop {
        inst = match module.next_inst(inst).map(|next| module.op(next)) {
            None | Some(Op::Terminator(Terminator::Return)) => return true,
            Some(Op::Terminator(Terminator::Jump(Jump::ExitIf(it)))) => it.inst(module),
            Some(Op::Terminator(Terminator::Jump(Jump::ExitSwitch(it)))) => it.inst(module),
            Some(_) => return false,
        };
    }
}

/// Nothing in a continuing block may return. Says whether `inst` was in one.
fn leave_continuing_blocks(module: &mut Module, mut inst: Inst) -> bool {
    let mut was_in_one = false;
    while let Some(block) = module.block_of(inst)
        && let Some(construct) = module.parent_construct(block)
    {
        inst = construct.inst(module);
        if let ConstructKind::Loop(looping) = construct.kind(module)
            && block == looping.continuing(module).block()
        {
            dissolve_continuing(module, looping);
            was_in_one = true;
        }
    }
    was_in_one
}

fn return_anything(b: &mut Builder<'_>, function: Function) {
    let ty = function.return_type(b);
    let value = (b.type_kind(ty) != TypeKind::Void).then(|| b.zero(ty));
    b.ret(value.as_slice());
}
