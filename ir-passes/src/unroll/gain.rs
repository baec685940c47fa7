//! Foresees whether unrolling a loop frees a local array from memory.

use ir_core::{
    Inst, InstKind, Join, Loop, Module, Op, Opcode, Operand, StorageClass, Terminator, Value,
};
use smallvec::{SmallVec, smallvec};

use crate::edit::is_loop;

/// The most values that are followed back from one index.
const TERMS: usize = 32;

/// What a value is computed from, beside constants.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Source {
    /// A counter of this loop, and perhaps those of others.
    OwnCounter,
    OtherCounters,
    /// Nothing, or something that no unrolling makes constant.
    Other,
}

/// Whether the loop's counter indexes a local array, or bounds an inner loop whose counter does.
pub(super) fn fixes_an_index(module: &Module, it: Loop) -> bool {
    let source = |value| source_of(module, it, value);
    let (mut bounds_inner_loop, mut others_index) = (false, false);
    let blocks = it.construct().blocks(module).iter();
    for inst in blocks.flat_map(|&block| module.walk(block)) {
        for index in local_indices(module, inst)
            .iter()
            .filter_map(|it| it.value())
        {
            match source(index) {
                Source::OwnCounter => return true,
                Source::OtherCounters => others_index = true,
                Source::Other => {}
            }
        }
        if let Op::Ordinary(InstKind::Loop(inner)) = module.op(inst) {
            let exits = module.jumps_to(Join::After(inner.into()));
            let tests = exits.filter_map(|exit| condition_of(module, exit));
            let mut bounds = module.args(inst).chain(tests);
            bounds_inner_loop |= bounds.any(|it| source(it) == Source::OwnCounter);
        }
    }
    bounds_inner_loop && others_index
}

/// The indices that `inst` takes into a vector, or into memory that is the invocation's own.
fn local_indices(module: &Module, inst: Inst) -> &[Operand] {
    let operands = module.operands(inst);
    match module.op(inst) {
        Op::Ordinary(InstKind::Access { .. }) => {
            match module.storage_class(module.type_of(module.arg(inst, 0))) {
                Some(StorageClass::Function | StorageClass::Private) => &operands[1..],
                _ => &[],
            }
        }
        Op::Ordinary(InstKind::Spirv(Opcode::VectorExtractDynamic)) => &operands[1..],
        Op::Ordinary(InstKind::Spirv(Opcode::VectorInsertDynamic)) => &operands[2..],
        _ => &[],
    }
}

/// The condition of a jump, or of the `If` that it ends.
fn condition_of(module: &Module, jump: Inst) -> Option<Value> {
    let branch = match module.op(jump) {
        Op::Terminator(Terminator::Jump(_)) => {
            (module.parent_construct(module.block_of(jump)?)?).inst(module)
        }
        _ => jump,
    };
    module.args(branch).next()
}

fn source_of(module: &Module, it: Loop, value: Value) -> Source {
    let mut pending: SmallVec<[Value; 8]> = smallvec![value];
    let mut source = Source::Other;
    for _ in 0..TERMS {
        let Some(value) = pending.pop() else {
            return source;
        };
        match (module.join_of(value), module.def_inst(value)) {
            _ if module.constant(value).is_some() => {}
            (Some(Join::Start(block)), _) if is_loop(module, block.construct(module)) => {
                let first = module.initial_value(value);
                if block.construct(module) != it.construct() {
                    if source == Source::Other {
                        source = Source::OtherCounters;
                    }
                    pending.extend(first);
                } else if first.is_some_and(|it| module.constant_bits(it).is_some()) {
                    source = Source::OwnCounter;
                } else {
                    break;
                }
            }
            (_, Some(inst)) if !module.is_global(value) && module.effects(inst).is_pure() => {
                pending.extend(module.args(inst).take(TERMS));
            }
            _ => break,
        }
    }
    Source::Other
}
