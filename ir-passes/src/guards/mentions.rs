//! Resources that are in an entry point's interface, though no code may use them.

use ir_core::hash::FastSet;
use ir_core::{Builder, Inst, InstKind, Module, Opcode, StorageClass, Value};

/// Says that a resource is in the interface of the entry point that `builder` is at the start of,
/// even if no code uses it. A mention is a copy of the variable's pointer that nothing uses.
pub fn mention(builder: &mut Builder, variable: Value) {
    let ty = builder.type_of(variable);
    builder.apply(Opcode::CopyObject, ty, variable);
}

/// Whether an instruction has the shape of a [`mention`]. The caller sees that nothing uses it.
#[inline]
pub fn is_mention(module: &Module, inst: Inst) -> bool {
    module.op(inst) == Opcode::CopyObject.into() && is_resource(module, module.arg(inst, 0))
}

/// Removes every mention, for a consumer that needs only the resources that code uses.
pub fn remove_mentions(module: &mut Module) {
    let mut mentions = Mentions::default();
    let found = module
        .walk_functions()
        .filter(|&it| mentions.has(module, it));
    for inst in Vec::from_iter(found) {
        module.remove(inst);
    }
}

fn is_resource(module: &Module, value: Value) -> bool {
    module.is_global(value)
        && module.def_op(value).map(|it| it.0) == Some(InstKind::Var.into())
        && matches!(
            module.storage_class(module.type_of(value)),
            Some(
                StorageClass::UniformConstant
                    | StorageClass::Uniform
                    | StorageClass::StorageBuffer
                    | StorageClass::PushConstant
            )
        )
}

/// Tells mentions from the copies that code uses. Only a module that has either pays for a walk.
#[derive(Default)]
pub struct Mentions(Option<FastSet<Inst>>);

impl Mentions {
    /// Whether an instruction was a mention when the first of that shape was asked about.
    #[inline]
    pub fn has(&mut self, module: &Module, inst: Inst) -> bool {
        is_mention(module, inst) && self.0.get_or_insert_with(|| find(module)).contains(&inst)
    }
}

fn find(module: &Module) -> FastSet<Inst> {
    let mut unused = ir_core::IdMap::<Value, Option<Inst>>::with_len(module.value_count());
    let mut copies = Vec::new();
    for inst in module.walk_functions() {
        module.args(inst).for_each(|arg| unused[arg] = None);
        if let Some(copy) = module.result(inst).filter(|_| is_mention(module, inst)) {
            unused[copy] = Some(inst);
            copies.push(copy);
        }
    }
    copies.into_iter().filter_map(|it| unused[it]).collect()
}
