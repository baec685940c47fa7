//! Moves a subgroup barrier out of the `If`s around it, to where the whole workgroup can wait.
//!
//! ```text
//! if first { a(); subgroup barrier; b(); }    =>    if first { a(); } barrier; if first { b(); }
//! ```

use std::iter::successors;

use ir_core::conventions::is_reference;
use ir_core::hash::{FastMap, FastSet};
use ir_core::{
    Builder, Construct, ConstructKind, Copier, If, Inst, InstKind, Join, Jump, Module, Op, Opcode,
    Place, Terminator, Value,
};

/// Each split walks its `If`, so there is a limit to how many one module gets.
const MAX_SPLITS: usize = 256;

/// `uniform` holds the `If`s that the whole workgroup comes to. The barriers are in their order.
pub(super) fn hoist(module: &mut Module, barriers: &[Inst], uniform: &FastSet<Construct>) {
    let mut budget = MAX_SPLITS;
    for &barrier in barriers {
        let Some(branches) = way_out(module, barrier, uniform, &mut budget) else {
            continue;
        };
        // They go along. Until then they wait after the barrier, where no split takes them.
        let fences = fences_beside(module, barrier);
        let gather = |module: &mut Module| {
            (fences.iter()).for_each(|&it| module.insert(Place::After(barrier), it));
        };
        gather(module);
        for branch in branches {
            split(module, branch, barrier);
        }
        gather(module);
    }
    module.forget_uses();
}

/// The fences just before and just after a barrier.
fn fences_beside(module: &Module, barrier: Inst) -> Vec<Inst> {
    let sides = [Module::prev_inst, Module::next_inst].map(|step| {
        successors(step(module, barrier), move |&it| step(module, it))
            .take_while(|&it| module.op(it) == Opcode::MemoryBarrier.into())
    });
    sides.into_iter().flatten().collect()
}

/// The `If`s to split, from the inside out.
fn way_out(
    module: &Module,
    mut inst: Inst,
    uniform: &FastSet<Construct>,
    budget: &mut usize,
) -> Option<Vec<If>> {
    let mut branches = Vec::new();
    loop {
        let block = module.block_of(inst)?;
        let construct = module.parent_construct(block)?;
        let ConstructKind::If(branch) = construct.kind(module) else {
            return None;
        };
        *budget = budget.checked_sub(1)?;
        let mut earlier = module.insts(block).take_while(|&it| it != inst);
        earlier
            .all(|it| runs_to_its_end(module, it))
            .then_some(())?;
        branches.push(branch);
        if uniform.contains(&construct) {
            return Some(branches);
        }
        inst = branch.inst(module);
    }
}

/// Whether all invocations that start an instruction go on to the next one.
fn runs_to_its_end(module: &Module, outermost: Inst) -> bool {
    let construct = module.op(outermost).construct();
    let blocks = construct.iter().flat_map(|it| it.blocks(module));
    let mut inside = FastSet::default();
    let mut code = [outermost]
        .into_iter()
        .chain(blocks.flat_map(|&it| module.walk(it)));
    code.all(|inst| {
        let op = module.op(inst);
        inside.extend(op.construct());
        match (op, op.jump().map(|it| it.target(module))) {
            (_, Some(Join::After(target))) => inside.contains(&target),
            (_, Some(Join::Start(block))) => inside.contains(&block.construct(module)),
            (Op::Terminator(Terminator::NextIteration(_) | Terminator::BreakIf { .. }), _) => true,
            (Op::Terminator(_) | Op::Ordinary(InstKind::Discard), _) => false,
            (Op::Ordinary(_), _) => true,
        }
    })
}

/// Moves what comes before `barrier` in its block to a new `If` before `branch`, and the barrier
/// between the two.
fn split(module: &mut Module, branch: If, barrier: Inst) {
    let (inst, block) = (
        branch.inst(module),
        module.block_of(barrier).expect("it is in the branch"),
    );
    let earlier = Vec::from_iter(module.insts(block).take_while(|&it| it != barrier));
    if earlier.is_empty() {
        return module.insert(Place::Before(inst), barrier);
    }
    let first = module.create_if(module.arg(inst, 0));
    let (mut runs, mut skips) = (first.true_block(module), first.false_block(module));
    if block != branch.true_block(module) {
        std::mem::swap(&mut runs, &mut skips);
    }
    // No join carries a pointer or a handle, so the rest of the block makes its own.
    let (mut copier, mut moved) = (Copier::new(), FastMap::<Value, Option<Value>>::default());
    for &it in &earlier {
        for value in module.results(it).to_vec() {
            let is_remade =
                is_reference(module, module.type_of(value)) && module.op(it).opcode().is_some();
            let copy = is_remade.then(|| copier.copy(module, it, Place::Before(barrier)));
            moved.insert(value, copy.and_then(|it| module.result(it)));
        }
        module.insert(Place::End(runs), it);
    }
    module.insert(Place::Before(inst), first.inst(module));
    module.insert(Place::Before(inst), barrier);

    let (mut passed, mut unused) = (Vec::new(), Vec::new());
    for user in Vec::from_iter(module.walk(block)) {
        for index in 0..module.operands(user).len() {
            let Some(value) = module.operands(user)[index].value() else {
                continue;
            };
            let Some(stand_in) = moved.get_mut(&value) else {
                continue;
            };
            let stand_in = *stand_in.get_or_insert_with(|| {
                let ty = module.type_of(value);
                passed.push(value);
                unused.push(module.undef(ty));
                first.construct().add_result(module, ty)
            });
            module.set_operand(user, index, stand_in);
        }
    }
    for (block, values) in [(runs, passed), (skips, unused)] {
        Builder::new(module, Place::End(block)).jump(Jump::ExitIf(first), values.as_slice());
    }
}
