//! Inlining.
//!
//! ```text
//! %twice = func(%x:u32):u32 {
//!   %y:u32 = spirv.add<u32> %x, %x
//!   ret %y
//! }
//! %b:u32 = call %twice, %a            =>    %b:u32 = spirv.add<u32> %a, %a
//! ```
//!
//! Callers are done before their callees, and the walk goes on into each copy. So the work is in
//! proportion to the output, even for a long chain of calls.

mod growth;
mod returns;

use ir_core::{
    Block, Copier, Function, FunctionControl, IdMap, Inst, InstKind, Module, Op, Opcode, Place,
    Step, Terminator, Value,
};

use self::growth::{Budget, Census};
use crate::accounting::{has_unknown_mode, is_pinned, is_volatile};
use crate::debug::{self, InlinedScopes};
use crate::edit::{self, NESTING, Substitution, insert_before, is_continuing, is_loop, stand_in};
use crate::memory::{Memory, Region};
use crate::sample_shading;

/// Inlines every call, except of functions that are marked `DontInline`. See [`inline_calls`].
pub fn inline(module: &mut Module) -> bool {
    !has_unknown_mode(module)
        && inline_calls(module, |module, call| {
            let callee = module.operands(call)[0].function();
            callee.is_some_and(|it| !it.control(module).contains(FunctionControl::DontInline))
        })
}

/// Inlines the calls that `choose` accepts, and removes the functions that are left uncalled.
///
/// `choose` also sees the calls inside each inlined copy, with their arguments as they are there.
/// A function that returns early is wrapped in a `Switch` with one case.
///
/// A call stays in these cases:
/// - The chosen calls together would copy more than 262,144 instructions plus 16 times the module's
///   own, or come near SPIR-V's bound on ids. That is counted first, for which `choose` may be asked
///   about a call twice. Then only functions that are tiny, or have one call, are inlined.
/// - It would nest constructs more than 1,000 deep.
/// - It is in a continuing block, and the callee can end the invocation. SPIR-V has no form for it.
/// - The callee returns early, and an image or logical pointer would then need a phi.
/// - The call, either function or a parameter has a decoration that the passes do not know, or
///   `Volatile` on a parameter would be lost.
pub fn inline_calls(module: &mut Module, choose: impl FnMut(&Module, Inst) -> bool) -> bool {
    sample_shading::keep(module, |module| run(module, choose))
}

fn run(module: &mut Module, mut choose: impl FnMut(&Module, Inst) -> bool) -> bool {
    let census = Census::of(module);
    let budget = census.budget(module, &mut choose);
    let mut inliner = Inliner {
        memory: Memory::default(),
        profiles: IdMap::new(),
        needed: census.is_root,
        substitution: Substitution::default(),
        stretches: IdMap::new(),
        budget,
        changed: false,
    };
    for &function in census.graph.callees_first().iter().rev() {
        if let Some(body) = function.body(module).filter(|_| inliner.needed[function]) {
            let is_editable = !is_pinned(module, function);
            inliner.inline_into(module, body, &mut |module, call| {
                is_editable && choose(module, call)
            });
        }
    }
    if inliner.changed {
        crate::edit::unsign_negative_indices(module);
    }
    crate::remove_dead_functions(module) | inliner.changed
}

/// What decides whether a function, which has one `ret` by now, can be copied to a place.
#[derive(Clone, Copy, Default)]
struct Profile {
    instructions: u64,
    nesting: usize,
    /// Some path through it does not come back, which a continuing block cannot hold.
    can_stop: bool,
}

/// Where a walk is.
#[derive(Default)]
struct Position {
    nesting: usize,
    loops: usize,
    continuing_blocks: usize,
    /// Counts the pieces of straight code, which become SPIR-V's blocks.
    stretch: u32,
}

struct Inliner {
    memory: Memory,
    /// The inner `None` is a function that cannot be inlined at all.
    profiles: IdMap<Function, Option<Option<Profile>>>,
    needed: IdMap<Function, bool>,
    substitution: Substitution,
    /// For each `OpSampledImage`, its [`Position::stretch`].
    stretches: IdMap<Value, Option<u32>>,
    budget: Budget,
    changed: bool,
}

impl Inliner {
    fn inline_into(
        &mut self,
        module: &mut Module,
        body: Block,
        choose: &mut impl FnMut(&Module, Inst) -> bool,
    ) {
        let mut at = Position::default();
        let mut step = Some(Step::Enter(body));
        while let Some(current) = step {
            step = module.next_step(current);
            match current {
                Step::Enter(block) => {
                    at.continuing_blocks += usize::from(is_continuing(module, block));
                    at.stretch += 1;
                }
                Step::Leave(block) => {
                    at.continuing_blocks -= usize::from(is_continuing(module, block));
                }
                Step::End(construct) => {
                    at.nesting -= 1;
                    at.loops -= usize::from(is_loop(module, construct));
                    at.stretch += 1;
                }
                Step::Inst(inst) => {
                    self.substitution.apply(module, inst);
                    if module.op(inst) == InstKind::Call.into()
                        && choose(module, inst)
                        && let Some(callee) = self.admit(module, inst, &at)
                    {
                        let first = self.expand(module, inst, callee, body, at.loops > 0);
                        step = first.map(Step::Inst).or(step);
                    } else {
                        self.pass_over(module, inst, &mut at);
                    }
                }
            }
        }
    }

    fn pass_over(&mut self, module: &mut Module, inst: Inst, at: &mut Position) {
        if debug::is_declare(module, inst) && debug::mend_declare(module, inst) {
            return;
        }
        for index in 0..module.operands(inst).len() {
            let operand = module.operands(inst)[index];
            if let Some(function) = operand.function() {
                self.needed[function] = true;
            }
            // An inlined call may have put control flow between a sampled image and its use.
            if let Some(image) = operand.value()
                && self.stretch_of(image).is_some_and(|it| it != at.stretch)
                && module.op(inst).opcode().is_some()
                && let Some(original) = module.def_inst(image)
            {
                let copy = Copier::new().copy(module, original, Place::Before(inst));
                module.set_operand(inst, index, edit::result(module, copy));
            }
        }
        let op = module.op(inst);
        if let Some(construct) = op.construct() {
            at.nesting += 1;
            at.loops += usize::from(is_loop(module, construct));
        } else if op == Opcode::SampledImage.into() {
            self.stretches[edit::result(module, inst)] = Some(at.stretch);
        } else if op.opcode().is_none() {
            at.stretch += 1;
        }
    }

    fn stretch_of(&self, value: Value) -> Option<u32> {
        self.stretches[value]
    }

    /// The callee, if it can be inlined here. Its size then comes off the budget.
    fn admit(&mut self, module: &mut Module, call: Inst, at: &Position) -> Option<Function> {
        let callee = module.operands(call)[0].function()?;
        let mut values = callee.params(module).iter().chain(module.results(call));
        let is_alone = is_pinned(module, callee) || values.any(|&it| is_pinned(module, it));
        (self.budget.allows(callee) && !is_alone).then_some(())?;
        let profile = (*self.profiles[callee].get_or_insert_with(|| {
            returns::keep_one(module, &mut self.memory, callee).map(|body| profile(module, body))
        }))?;
        let drops_volatile = module
            .args(call)
            .zip(callee.params(module))
            .any(|(arg, &param)| {
                is_volatile(module, param) && self.memory.region(module, arg) != Region::Volatile
            });
        if drops_volatile
            || (profile.nesting > 0 && at.nesting + profile.nesting > NESTING)
            || (profile.can_stop && at.continuing_blocks > 0)
        {
            return None;
        }
        self.budget.spend(profile.instructions)?;
        self.changed = true;
        Some(callee)
    }

    /// Replaces `call` with a copy of the callee, and returns the first instruction to visit.
    fn expand(
        &mut self,
        module: &mut Module,
        call: Inst,
        callee: Function,
        top: Block,
        in_loop: bool,
    ) -> Option<Inst> {
        let mut copier = Copier::new();
        // Marks where the copy starts, since variables are put at the start of the same block.
        let start = insert_before(module, call, Opcode::Nop, None, &[]);
        for (index, param) in callee.params(module).to_vec().into_iter().enumerate() {
            let arg = module.arg(call, index + 1);
            let arg = stand_in(module, param, arg, call);
            edit::inherit_purpose(module, param, arg);
            crate::names::name_argument(module, param, arg);
            copier.substitute(param, arg);
        }
        let mut scopes = InlinedScopes::at(module, call);
        let body = callee.body(module).expect("it has a profile");
        for inst in module.insts(body).collect::<Vec<_>>() {
            match module.op(inst) {
                Op::Terminator(_) => {
                    let returned = module.args(inst).next();
                    if let Some(returned) = returned {
                        let old = edit::result(module, call);
                        let new = stand_in(module, old, copier.value(returned), call);
                        self.substitution.set(old, new);
                    }
                }
                Op::Ordinary(_) if debug::is_function_definition(module, inst) => {}
                Op::Ordinary(_) if module.is_variable(inst) => {
                    let copy = copier.copy(module, inst, Place::Start(top));
                    module.set_location(copy, None);
                    self.start_variable(module, copy, call, in_loop);
                }
                Op::Ordinary(_) => {
                    let copy = copier.copy(module, inst, Place::Before(call));
                    if let Some(scopes) = &mut scopes {
                        scopes.relocate(module, copy);
                    }
                }
            }
        }
        let first = module.next_inst(start).filter(|&first| first != call);
        module.remove(start);
        module.remove(call);
        first
    }

    /// A callee's variable starts afresh at each call, so its initializer becomes a store. In a
    /// loop, storing `undef` tells promotion that no value is carried from trip to trip.
    fn start_variable(&mut self, module: &mut Module, inst: Inst, call: Inst, in_loop: bool) {
        let variable = edit::result(module, inst);
        // An untyped variable's first operand is its type.
        let mut operands = module.operands(inst).to_vec();
        let initializer = operands.pop_if(|it| it.value().is_some());
        module.set_operands(inst, &operands);
        let first_value = initializer.or_else(|| {
            let contents = self.memory.plain_variable(module, variable)?;
            let ty = module.pointee(module.type_of(variable))?;
            (in_loop && contents.is_small()).then(|| module.undef(ty).into())
        });
        if let Some(value) = first_value {
            insert_before(
                module,
                call,
                InstKind::Store,
                None,
                &[variable.into(), value],
            );
        }
    }
}

fn profile(module: &Module, body: Block) -> Profile {
    let (mut profile, mut nesting) = (Profile::default(), 0);
    for step in module.steps(body) {
        match step {
            Step::Inst(inst) => {
                profile.instructions += edit::copy_cost(module, inst);
                nesting += usize::from(module.op(inst).construct().is_some());
                profile.nesting = profile.nesting.max(nesting);
                profile.can_stop |= stops(module, inst);
            }
            Step::End(_) => nesting -= 1,
            Step::Enter(_) | Step::Leave(_) => {}
        }
    }
    profile
}

fn stops(module: &Module, inst: Inst) -> bool {
    match module.op(inst) {
        Op::Ordinary(kind) => kind == InstKind::Discard,
        Op::Terminator(Terminator::TerminateInvocation | Terminator::EndInvocation(_)) => true,
        Op::Terminator(Terminator::Unreachable) => {
            let before = module
                .prev_inst(inst)
                .and_then(|it| module.op(it).construct());
            before.is_none_or(|it| module.jumps_to(ir_core::Join::After(it)).next().is_some())
        }
        Op::Terminator(
            Terminator::Return
            | Terminator::Jump(_)
            | Terminator::NextIteration(_)
            | Terminator::BreakIf { .. },
        ) => false,
    }
}
