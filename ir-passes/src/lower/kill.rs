//! In WGSL and HLSL an invocation goes on running after `discard`. So a function that kills it
//! returns, and its callers must then return too.
//!
//! ```text
//! fn clip() { if … { killed = true; discard; return; } }
//! fn main() { clip(); if killed { return; } … }
//! ```

use ir_core::conventions::{Call, CallGraph};
use ir_core::hash::FastSet;
use ir_core::{
    Builder, ConstructKind, Function, Inst, InstKind, Jump, Loop, Module, Op, Terminator, TypeKind,
};

use super::jumps::{can_restructure, dissolve_continuing, relay_breaks};
use super::{private_flag, renew_sampled_images};
use crate::edit::remove_after;

/// What [`lower_kill`] leaves in the place of a kill.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct KillOptions {
    demotes: bool,
}

impl KillOptions {
    /// Each kill becomes a demote and a return. By default it stays, for a writer to spell so.
    #[must_use]
    pub fn with_demote(mut self) -> Self {
        self.demotes = true;
        self
    }
}

/// Has each caller of a function that may kill the invocation return if it did. A kill, which is
/// `OpKill` or `OpTerminateInvocation`, then need only demote and return.
///
/// It changes only the functions that entry points reach. It does nothing if such a call is in a continuing block of a function that
/// [`lower_jumps`](crate::lower_jumps) would leave alone.
pub fn lower_kill(module: &mut Module, options: &KillOptions) -> bool {
    let entries = module.entry_points().iter().map(|it| it.function);
    let graph = CallGraph::of(module, entries);
    let mut killers = FastSet::<Function>::default();
    for &function in graph.callees_first() {
        let calls = Vec::from_iter(killing_calls(module, &graph, &killers, function));
        let is_in_continuing = |it: &Call| continuing_around(module, it.inst).is_some();
        if calls.iter().any(is_in_continuing) && !can_restructure(module, function) {
            return false;
        } else if !calls.is_empty() || !kills_in(module, function).is_empty() {
            killers.insert(function);
        }
    }

    let mut flag = None;
    // The functions whose killing some caller must learn of.
    let mut watched = FastSet::<Function>::default();
    for &function in graph.callees_first().iter().rev() {
        let Some(body) = function
            .body(module)
            .filter(|_| killers.contains(&function))
        else {
            continue;
        };
        let (mut has_dissolved, mut has_branched) = (false, false);
        for call in Vec::from_iter(killing_calls(module, &graph, &killers, function)) {
            let is_last = is_last(module, call.inst);
            if !is_last || watched.contains(&function) {
                watched.insert(call.callee);
            }
            if is_last {
                continue;
            }
            let flag = *flag.get_or_insert_with(|| private_flag(module, "killed"));
            // Nothing in a continuing block may return.
            while let Some(looping) = continuing_around(module, call.inst) {
                dissolve_continuing(module, looping);
                has_dissolved = true;
            }
            let mut b = Builder::after(module, call.inst);
            let killed = b.load(flag);
            b.if_then(killed, |b| return_anything(b, function));
            has_branched = true;
        }
        if has_dissolved {
            relay_breaks(module, body, false);
        }
        if has_branched {
            renew_sampled_images(module, body);
        }
        for kill in kills_in(module, function) {
            if let Some(flag) = flag.filter(|_| watched.contains(&function)) {
                Builder::before(module, kill).store(flag, true);
            }
            if options.demotes {
                remove_after(module, kill);
                let b = &mut Builder::before(module, kill);
                b.emit_void(InstKind::Demote, &[]);
                return_anything(b, function);
                module.remove(kill);
            }
        }
    }
    if flag.is_some() {
        module.complete_interfaces();
    }
    module.forget_uses();
    flag.is_some() || options.demotes && !killers.is_empty()
}

fn killing_calls<'a>(
    module: &'a Module,
    graph: &'a CallGraph,
    killers: &'a FastSet<Function>,
    function: Function,
) -> impl Iterator<Item = Call> + 'a {
    let calls = graph.calls_of(function).iter().copied();
    calls.filter(|it| killers.contains(&it.callee) && module.op(it.inst) == InstKind::Call.into())
}

fn kills_in(module: &Module, function: Function) -> Vec<Inst> {
    let kills = [
        InstKind::Discard.into(),
        Op::from(Terminator::TerminateInvocation),
    ];
    let code = function.body(module).into_iter();
    code.flat_map(|body| module.walk(body))
        .filter(|&it| kills.contains(&module.op(it)))
        .collect()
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

/// The innermost loop whose continuing block holds `inst`, at any depth.
fn continuing_around(module: &Module, mut inst: Inst) -> Option<Loop> {
    loop {
        let block = module.block_of(inst)?;
        let construct = module.parent_construct(block)?;
        if let ConstructKind::Loop(looping) = construct.kind(module)
            && block == looping.continuing(module).block()
        {
            return Some(looping);
        }
        inst = construct.inst(module);
    }
}

fn return_anything(b: &mut Builder<'_>, function: Function) {
    let ty = function.return_type(b);
    let value = match b.type_kind(ty) {
        TypeKind::Void => None,
        TypeKind::Scalar(_) | TypeKind::Vector { .. } | TypeKind::Matrix { .. } => Some(b.zero(ty)),
        // Pointers and handles have no zero, and an aggregate may hold them.
        _ => Some(b.undef(ty)),
    };
    b.ret(value.as_slice());
}
