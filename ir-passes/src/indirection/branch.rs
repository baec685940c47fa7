//! A pointer, image or sampler that is one of several. The choice is made around
//! each instruction that uses it.
//!
//! ```text
//! sample(textures[i])    =>    switch i { case 0: { sample(textures_0) } default: { sample(textures_1) } }
//! ```

use ir_core::conventions::{Family, is_reference};
use ir_core::hash::FastSet;
use ir_core::{
    Builder, Constant, Copier, Decoration, Inst, InstKind, Module, Op, Opcode, Scalar, TypeKind,
    Value,
};
use smallvec::SmallVec;

use crate::accounting::is_pinned;
use crate::edit::{decoration_of, has_decoration};
use crate::lower::replace;

/// No choice is lowered that would leave the module with more instructions than this.
pub const MOST_INSTRUCTIONS: usize = 1 << 20;

/// How much of the making of a reference is searched for a sign that it diverges.
const MOST_STEPS: usize = 64;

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
                Opcode::CopyObject
                    | Opcode::SampledImage
                    | Opcode::Image
                    | Opcode::ImageTexelPointer
                    | Opcode::Select
            )
        }
        Op::Ordinary(_) | Op::Terminator(_) => false,
    };
    is_plain
        && module
            .result(inst)
            .is_some_and(|it| is_reference(module, module.type_of(it)))
}

/// Whether invocations that run together may differ in which resource `reference` is.
pub fn may_diverge(module: &Module, reference: Value) -> bool {
    let mut pending = SmallVec::<[Value; 8]>::from_slice(&[reference]);
    for _ in 0..MOST_STEPS {
        let Some(value) = pending.pop() else {
            return false;
        };
        let maker = module.def_inst(value).filter(|&it| derives(module, it));
        if has_decoration(module, value, Decoration::NonUniform)
            || maker.is_some_and(|it| module.op(it) == Opcode::Select.into())
        {
            return true;
        }
        pending.extend(maker.into_iter().flat_map(|it| module.args(it)));
    }
    true
}

/// All that is done with a reference.
pub(super) struct Uses {
    reference: Value,
    /// It, and the references that are made from it.
    derived: Vec<Value>,
    /// The other instructions that take one of those.
    users: Vec<Inst>,
}

impl Uses {
    /// `None` if one of them cannot be put under a branch.
    pub(super) fn of(module: &mut Module, reference: Value) -> Option<Self> {
        let (mut derived, mut users, mut seen) = (vec![reference], Vec::new(), FastSet::default());
        let mut next = 0;
        while let Some(&value) = derived.get(next) {
            next += 1;
            let all = module.uses(value).into_iter().map(|it| it.inst);
            for user in all.filter(|&it| seen.insert(it)) {
                if derives(module, user) {
                    derived.extend(module.result(user));
                } else if !module.is_debug_info(user) {
                    users.push(user);
                }
            }
        }
        let can_branch = |&user: &Inst| {
            let is_of_reference = |it| is_reference(module, module.type_of(it));
            let diverges = |it| is_of_reference(it) && may_diverge(module, it);
            // A callee may have a barrier or a subgroup operation, where the invocations meet.
            let parts_invocations =
                module.op(user) == InstKind::Call.into() && module.args(user).any(diverges);
            module.op(user).opcode().is_some()
                && module.op(user) != InstKind::Var.into()
                && !module.result(user).is_some_and(is_of_reference)
                && !parts_invocations
        };
        let is_known = !derived.iter().any(|&it| is_pinned(module, it));
        (is_known && users.iter().all(can_branch)).then_some(Self {
            reference,
            derived,
            users,
        })
    }

    /// Makes each use choose among `options` by `selector`, which is a `bool` that chooses the
    /// first, or an index. It does nothing, and says so, if the module would grow too large.
    pub(super) fn branch(self, module: &mut Module, selector: Value, options: &[Value]) -> bool {
        let Self {
            reference,
            derived,
            users,
        } = self;
        let is_derived = FastSet::from_iter(derived.iter().copied());
        let mut size = module.inst_count();
        let mut chains = Vec::new();
        for user in users {
            let chain = chain_to(module, user, |it| {
                it != reference && is_derived.contains(&it)
            });
            size += options.len() * (chain.len() + 1);
            if size > MOST_INSTRUCTIONS {
                return false;
            }
            chains.push((user, chain));
        }
        for (user, chain) in chains {
            let copy = |b: &mut Builder<'_>, option: Value| {
                let (mut copier, place) = (Copier::new(), b.place());
                copier.substitute(reference, option);
                let copies = chain.iter().map(|&inst| copier.copy(b, inst, place));
                copies.last().expect("the user is in the chain")
            };
            let only = only_target(module, user, options, |it| is_derived.contains(&it));
            if let Some(only) = only {
                let copy = copy(&mut Builder::before(module, user), only);
                match module.result(copy) {
                    Some(result) => replace(module, user, result),
                    None => module.remove(user),
                }
                continue;
            }
            let yielded = module
                .result(user)
                .map(|it| module.type_kind(module.type_of(it)));
            let b = &mut Builder::before(module, user);
            if matches!(yielded, None | Some(TypeKind::Void)) {
                choose(b, selector, options, |b, option| {
                    copy(b, option);
                    []
                });
                module.remove(user);
            } else {
                let [result] = choose(b, selector, options, |b, option| {
                    let copy = copy(b, option);
                    let result = b.result(copy).expect("the original has a result");
                    // The name is for the value that the arms yield.
                    b.retain_annotations(result, |it| decoration_of(it).is_some());
                    [result]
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
}

/// The option that `user` must have, if it goes through the pointer and the other one points nowhere.
/// An access through a constant null is valid where it never runs, but lavapipe refuses the shader.
fn only_target(
    module: &Module,
    user: Inst,
    options: &[Value],
    is_derived: impl Fn(Value) -> bool,
) -> Option<Value> {
    let goes_through = match module.op(user).opcode()? {
        Opcode::Load | Opcode::CopyMemory | Opcode::ArrayLength => true,
        Opcode::Store => !is_derived(module.arg(user, 1)),
        opcode => Family::of(opcode) == Family::Atomic,
    };
    let is_nowhere = |it| matches!(module.constant(it), Some(Constant::Null | Constant::Undef));
    match *options {
        [only, other] | [other, only] if goes_through && is_nowhere(other) => Some(only),
        _ => None,
    }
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

fn choose<const N: usize>(
    b: &mut Builder<'_>,
    selector: Value,
    options: &[Value],
    arm: impl Fn(&mut Builder<'_>, Value) -> [Value; N],
) -> [Value; N] {
    if b.type_kind(b.type_of(selector)) == TypeKind::Scalar(Scalar::BOOL) {
        return b.if_else(selector, |b| arm(b, options[0]), |b| arm(b, options[1]));
    }
    // An index past the end takes the last, so no index is undefined.
    let last = options.len() - 1;
    let labels = Vec::from_iter(0..last as u64);
    let cases = Vec::from_iter(labels.chunks(1));
    b.switch(selector, &cases, |b, case| {
        arm(b, options[case.unwrap_or(last)])
    })
}
