//! Keeps a use of each input whose use makes a fragment shader run once for each sample.
//!
//! Vulkan goes by whether the code names such an input, not by whether the value matters or the
//! code can run. So a pass that removes the last use leaves a load at the entry point's start.

use std::collections::BTreeSet;

use ir_core::conventions::{
    Attributes, CallGraph, Sampling, base_of, contents_of, turns_on_sample_shading,
};
use ir_core::hash::FastSet;
use ir_core::{
    Builder, ExecutionModel, Function, IdMap, Inst, InstKind, Module, Opcode, Operand,
    StorageClass, TypeKind, Value,
};

/// Runs `pass`, and puts back the uses that it took away.
pub(crate) fn keep(module: &mut Module, pass: impl FnOnce(&mut Module) -> bool) -> bool {
    let inputs = Inputs::of(module);
    if inputs.0.is_empty() {
        return pass(module);
    }
    let before = inputs.uses(module);
    if !pass(module) {
        return false;
    }
    let after = inputs.uses(module);
    for function in fragment_functions(module) {
        for &input in before[function].difference(&after[function]) {
            load(module, function, input);
        }
    }
    true
}

/// The loads that stand where [`keep`] puts its own. They stay, or it would never be done.
pub(crate) fn anchors(module: &Module) -> Vec<Inst> {
    let inputs = Inputs::of(module);
    if inputs.0.is_empty() {
        return Vec::new();
    }
    let is_anchor = |&inst: &Inst| {
        module.op(inst) == InstKind::Load.into() && {
            let pointer = module.arg(inst, 0);
            inputs
                .0
                .contains(&base_of(module, pointer).unwrap_or(pointer))
        }
    };
    let functions = fragment_functions(module).into_iter();
    let tops = functions.filter_map(|function| function.body(module));
    tops.flat_map(|top| module.insts(top).filter(is_anchor))
        .collect()
}

fn fragment_functions(module: &Module) -> BTreeSet<Function> {
    let entries = module.entry_points().iter();
    let entries = entries.filter(|it| it.stage == ExecutionModel::Fragment);
    entries.map(|it| it.function).collect()
}

/// The inputs that turn on sample shading.
#[derive(Default)]
struct Inputs(FastSet<Value>);

impl Inputs {
    fn of(module: &Module) -> Self {
        let mut entries = module.entry_points().iter();
        if !entries.any(|it| it.stage == ExecutionModel::Fragment) {
            return Self::default();
        }
        let variables = module.variables();
        Self(
            variables
                .filter(|&it| turns_on_sample_shading(module, it))
                .collect(),
        )
    }

    /// The inputs that each function names, itself or through its calls.
    fn uses(&self, module: &Module) -> IdMap<Function, BTreeSet<Value>> {
        let mut uses = IdMap::<Function, BTreeSet<Value>>::new();
        let graph = CallGraph::of(module, fragment_functions(module));
        for &function in graph.callees_first() {
            let mut named = BTreeSet::new();
            let code = function.body(module).into_iter();
            for inst in code.flat_map(|body| module.walk(body)) {
                if !module.is_debug_info(inst) {
                    named.extend(module.args(inst).filter(|it| self.0.contains(it)));
                }
            }
            for call in graph.calls_of(function) {
                named.extend(&uses[call.callee]);
            }
            uses[function] = named;
        }
        uses
    }
}

/// Loads one scalar or vector, since an aggregate of 16-bit numbers may not be loaded whole.
fn load(module: &mut Module, function: Function, input: Value) {
    let Some(first) = function.body(module).and_then(|top| module.first_inst(top)) else {
        return;
    };
    let (mut ty, mut operands) = (contents_of(module, input), vec![Operand::from(input)]);
    while module.numeric(ty).is_none() {
        let members = (module.type_kind(ty) == TypeKind::Struct)
            .then(|| Attributes::default().of_members(module, ty));
        let index = members.and_then(|it| it.iter().position(|it| it.sampling == Sampling::Sample));
        let index = index.unwrap_or(0) as u32;
        let Some(part) = module.part_type(ty, index) else {
            break;
        };
        operands.push(module.value(index).into());
        ty = part;
    }
    let pointer_type = module.pointer_type(StorageClass::Input, ty);
    let mut b = Builder::before(module, first);
    let pointer = match operands[..] {
        [_] => input,
        _ => b.emit(Opcode::AccessChain, pointer_type, &operands),
    };
    b.emit(InstKind::Load, ty, &[pointer.into()]);
}
