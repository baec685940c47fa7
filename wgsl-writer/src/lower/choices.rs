//! A pointer, image or sampler that is one of several. WGSL has no such value, so the choice is
//! made around each instruction that uses it.
//!
//! ```text
//! sample(textures[i])    =>    switch i { case 0: { sample(textures_0) } default: { sample(textures_1) } }
//! ```

use ir_core::hash::FastSet;
use ir_core::{Builder, Copier, Inst, InstKind, Module, Op, Opcode, Scalar, TypeKind, Value};

use super::expand::replace;
use crate::survey::is_reference;

/// A lowering stops choosing once the module has this many instructions.
const MOST_INSTRUCTIONS: usize = 1 << 20;

/// Whether an instruction only makes one reference from others, so that it can be done again
/// anywhere.
pub(super) fn derives(module: &Module, inst: Inst) -> bool {
    let is_plain = match module.op(inst) {
        Op::Ordinary(InstKind::Access { .. }) => true,
        Op::Ordinary(InstKind::Load) => {
            let class = module.storage_class(module.type_of(module.arg(inst, 0)));
            class == Some(ir_core::StorageClass::UniformConstant)
        }
        Op::Ordinary(InstKind::Spirv(opcode)) => {
            matches!(
                opcode,
                Opcode::CopyObject | Opcode::SampledImage | Opcode::Image | Opcode::Select
            )
        }
        Op::Ordinary(_) | Op::Terminator(_) => false,
    };
    is_plain
        && module
            .result(inst)
            .is_some_and(|it| is_reference(module, module.type_of(it)))
}

/// Makes each use of `reference` choose among `options` by `selector`, which is a `bool` that
/// chooses the first, or an index. It says whether it could.
pub(super) fn choose_at_uses(
    module: &mut Module,
    reference: Value,
    selector: Value,
    options: &[Value],
) -> bool {
    let (mut derived, mut users, mut seen) = (vec![reference], Vec::new(), FastSet::default());
    let mut next = 0;
    while let Some(&value) = derived.get(next) {
        next += 1;
        for user in module
            .uses(value)
            .into_iter()
            .map(|it| it.inst)
            .filter(|&it| seen.insert(it))
        {
            if derives(module, user) {
                derived.extend(module.result(user));
            } else if !module.is_debug_info(user) {
                users.push(user);
            }
        }
    }
    let can_branch = |&user: &Inst| {
        let yields_reference = |it| is_reference(module, module.type_of(it));
        module.op(user).opcode().is_some() && !module.result(user).is_some_and(yields_reference)
    };
    let growth = users.len() * options.len() * 4;
    if !users.iter().all(can_branch) || module.inst_count() + growth > MOST_INSTRUCTIONS {
        return false;
    }
    let is_derived = FastSet::from_iter(derived.iter().copied());
    for user in users {
        let chain = chain_to(module, user, |value| {
            value != reference && is_derived.contains(&value)
        });
        let copy = |b: &mut Builder<'_>, option: Value| {
            let (mut copier, place) = (Copier::new(), b.place());
            copier.substitute(reference, option);
            let copies = chain.iter().map(|&inst| copier.copy(b, inst, place));
            copies.last().expect("the user is in the chain")
        };
        let yielded = module
            .result(user)
            .map(|it| module.type_kind(module.type_of(it)));
        let b = &mut Builder::before(module, user);
        if matches!(yielded, None | Some(TypeKind::Void)) {
            branch(b, selector, options, |b, option| {
                copy(b, option);
                []
            });
            module.remove(user);
        } else {
            let [result] = branch(b, selector, options, |b, option| {
                let copy = copy(b, option);
                [b.result(copy).expect("the original has a result")]
            });
            replace(module, user, result);
        }
    }
    for value in derived {
        let leftover = module
            .uses(value)
            .into_iter()
            .map(|it| it.inst)
            .chain(module.def_inst(value));
        leftover
            .collect::<Vec<_>>()
            .into_iter()
            .for_each(|inst| module.remove(inst));
    }
    true
}

/// `last`, after the instructions of those of its operands, to any depth, that `is_wanted`.
fn chain_to(module: &Module, last: Inst, is_wanted: impl Fn(Value) -> bool) -> Vec<Inst> {
    let (mut chain, mut seen) = (Vec::new(), FastSet::default());
    let mut pending = vec![(last, false)];
    while let Some((inst, has_operands)) = pending.pop() {
        if has_operands {
            chain.push(inst);
        } else if seen.insert(inst) {
            pending.push((inst, true));
            let operands = module.args(inst).filter(|&it| is_wanted(it));
            pending.extend(operands.filter_map(|it| Some((module.def_inst(it)?, false))));
        }
    }
    chain
}

fn branch<const N: usize>(
    b: &mut Builder<'_>,
    selector: Value,
    options: &[Value],
    arm: impl Fn(&mut Builder<'_>, Value) -> [Value; N],
) -> [Value; N] {
    if b.type_kind(b.type_of(selector)) == TypeKind::Scalar(Scalar::BOOL) {
        return b.if_else(selector, |b| arm(b, options[0]), |b| arm(b, options[1]));
    }
    // An index past the end takes the last, as it does in WGSL's own arrays.
    let last = options.len() - 1;
    let labels = Vec::from_iter(0..last as u64);
    let cases = Vec::from_iter(labels.chunks(1));
    b.switch(selector, &cases, |b, case| {
        arm(b, options[case.unwrap_or(last)])
    })
}
