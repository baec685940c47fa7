//! Leaves a function one `ret`, at the end of its top block.
//!
//! ```text
//! loop {                              %r = switch 0u {
//!   if %c { ret %a }                    %done, %v = loop {
//!   branch_if %d exit_loop                if %c { exit_loop true, %a }
//!   continue                   =>         branch_if %d exit_loop false, undef
//! }                                       continue
//! ret %b                                }
//!                                       branch_if %done exit_switch %v
//!                                       exit_switch %b
//!                                     }
//!                                     ret %r
//! ```
//!
//! No code moves between constructs, so the same invocations still run each instruction together.

use ir_core::hash::FastSet;
use ir_core::{
    Block, Construct, ConstructKind, Function, Inst, InstKind, Join, Module, Operand, Place, Step,
    Terminator, TypeKind, Value,
};

use crate::debug;
use crate::edit::{PHI_EDGES, insert_before, is_loop, replace_inst};
use crate::memory::Memory;

/// Returns the function's top block, or `None` if it has none or cannot be given one `ret`.
pub(super) fn keep_one(
    module: &mut Module,
    memory: &mut Memory,
    function: Function,
) -> Option<Block> {
    let body = function.body(module)?;
    if module.terminator(body).is_none() {
        let ends_in_discard = module.last_inst(body).map(|it| module.op(it));
        let terminator = if ends_in_discard == Some(InstKind::Discard.into()) {
            Terminator::Unreachable
        } else {
            Terminator::Return
        };
        let end = module.create_inst(terminator, None, &[]);
        module.insert(Place::End(body), end);
    }
    let returns = module
        .walk(body)
        .filter(|&it| module.op(it) == Terminator::Return.into());
    let (after_discard, returns): (Vec<Inst>, Vec<Inst>) = returns.partition(|&it| {
        module.prev_inst(it).map(|before| module.op(before)) == Some(InstKind::Discard.into())
    });
    for inst in after_discard {
        replace_inst(module, inst, Terminator::Unreachable, &[]);
    }
    if returns.len() != 1 || module.last_inst(body) != Some(returns[0]) {
        if returns.len() > PHI_EDGES || !can_wrap(module, memory, function, body) {
            return None;
        }
        wrap(module, function, body);
    }
    Some(body)
}

fn can_wrap(module: &Module, memory: &mut Memory, function: Function, body: Block) -> bool {
    let returned = function.return_type(module);
    let mut results = module
        .walk(body)
        .filter_map(|inst| module.op(inst).construct())
        .filter(|it| !matches!(it.kind(module), ConstructKind::If(_)))
        .flat_map(|it| it.results(module));
    (module.type_kind(returned) == TypeKind::Void || memory.contents(module, returned).is_data)
        && results.all(|&result| memory.is_data(module, result))
}

fn wrap(module: &mut Module, function: Function, body: Block) {
    let zero = module.value(0u32);
    let wrapper = module.create_switch(zero);
    let case = wrapper.add_case(module, &[]);
    wrapper.set_default_case(module, case);
    for inst in module.insts(body).collect::<Vec<_>>() {
        if !module.is_variable(inst) && !debug::is_function_definition(module, inst) {
            module.insert(Place::End(case.block()), inst);
        }
    }
    let ty = function.return_type(module);
    let result = (module.type_kind(ty) != TypeKind::Void)
        .then(|| Operand::from(wrapper.construct().add_result(module, ty)));
    let end = module.create_inst(Terminator::Return, None, result.as_slice());
    module.insert(Place::End(body), wrapper.inst(module));
    module.insert(Place::End(body), end);

    let mut exits = Exits {
        wrapper: wrapper.into(),
        targets: vec![wrapper.into()],
        flagged: FastSet::default(),
    };
    let mut step = Some(Step::Enter(case.block()));
    while let Some(current) = step.filter(|&it| it != Step::Leave(case.block())) {
        step = module.next_step(current);
        match current {
            Step::Inst(inst) => exits.visit(module, inst),
            Step::End(construct) => {
                exits.targets.pop();
                if exits.flagged.contains(&construct) {
                    step = exits.pass_on(module, construct, result.is_some());
                }
            }
            Step::Enter(_) | Step::Leave(_) => {}
        }
    }
}

struct Exits {
    wrapper: Construct,
    /// For each open construct, the outermost one that a single jump from inside it can leave.
    targets: Vec<Construct>,
    /// The constructs whose last results say whether the function has returned, and what.
    flagged: FastSet<Construct>,
}

impl Exits {
    fn target(&self) -> Construct {
        *self.targets.last().expect("the wrapper stays open")
    }

    fn visit(&mut self, module: &mut Module, inst: Inst) {
        if let Some(construct) = module.op(inst).construct() {
            let is_crossed = match construct.kind(module) {
                ConstructKind::If(_) => true,
                ConstructKind::Switch(_) => is_loop(module, self.target()),
                ConstructKind::Loop(_) => false,
            };
            self.targets
                .push(if is_crossed { self.target() } else { construct });
        } else if module.op(inst) == Terminator::Return.into() {
            let returned = module.args(inst).next();
            let args = self.arguments(module, returned);
            replace_inst(module, inst, self.target().exit(module), &args);
        }
    }

    /// What a jump that stands for a return passes to the current target.
    fn arguments(&mut self, module: &mut Module, returned: Option<Value>) -> Vec<Operand> {
        let target = self.target();
        let mut last: Vec<Value> = returned.into_iter().collect();
        if target != self.wrapper {
            last.insert(0, module.value(true));
            if self.flagged.insert(target) {
                let mut otherwise = vec![module.value(false)];
                otherwise.extend(returned.map(|it| module.undef(module.type_of(it))));
                for arg in otherwise {
                    module.add_join_value(Join::After(target), module.type_of(arg), |_, _, _| arg);
                }
            }
        }
        let results = target.results(module);
        let own = results[..results.len() - last.len()].to_vec();
        let unused = own.into_iter().map(|it| module.undef(module.type_of(it)));
        unused.chain(last).map(Operand::from).collect()
    }

    /// Jumps on after a construct that a return has left, and gives the step after that.
    fn pass_on(&mut self, module: &mut Module, left: Construct, has_value: bool) -> Option<Step> {
        let results = left.results(module);
        let flag = results[results.len() - 1 - usize::from(has_value)];
        let returned = results.last().copied().filter(|_| has_value);
        let mut args = self.arguments(module, returned);
        let jump = self.target().exit(module);
        let next = module
            .next_inst(left.inst(module))
            .expect("a terminator follows");
        let inst = if module.op(next) == Terminator::Unreachable.into() {
            replace_inst(module, next, jump, &args)
        } else {
            args.insert(0, flag.into());
            insert_before(
                module,
                next,
                InstKind::BranchIf { when: true, jump },
                None,
                &args,
            )
        };
        module.step_over(inst)
    }
}
