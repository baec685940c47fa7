//! Gives a sampler that is used with and without a depth comparison a twin for the comparisons,
//! since WGSL and HLSL have a type for each.
//!
//! ```text
//! %s = var @Binding(1)                  %s = var @Binding(1)
//!                                       %s_comparison = var @Binding(551)
//! sample(%t, load %s)            =>     sample(%t, load %s)
//! sample_dref(%t, load %s)              sample_dref(%t, load %s_comparison)
//! ```

use std::collections::BTreeMap;

use ir_core::conventions::{
    CallGraph, ImageAction, ImageOp, Roots, arguments, base_of, callee_of, class_of, pointee_of,
    root_functions, sampler_in, without_arrays,
};
use ir_core::hash::FastMap;
use ir_core::{
    Copier, Decoration, Function, Inst, InstKind, Module, Opcode, Operand, Place, StorageClass,
    TypeKind, Value, ValueDef,
};

use super::{FreeBindings, Made};
use crate::Binding;
use crate::accounting::is_pinned;
use crate::edit::{decoration_of, operands_of, result};

/// How far from a sampler the pass `split-comparison-samplers` binds its twin by default.
pub const DEFAULT_COMPARISON_OFFSET: u32 = 550;

/// Where the two samplers that one has become are bound.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SamplerTwins {
    /// The one that does not compare, which has the binding that there was.
    pub plain: Binding,
    /// The one that does.
    pub comparison: Binding,
}

/// Gives each sampler, or array of them, that is used with and without comparison a twin for the
/// comparisons, through calls too, and says where the twins are bound.
///
/// A twin is `offset` further on in the same set, or if that is taken at the next binding that is
/// free. Split combined image samplers first. A sampler is not followed through memory or a choice.
pub fn split_comparison_samplers(module: &mut Module, offset: u32) -> Vec<SamplerTwins> {
    let made = twin_samplers_unbound(module);
    let (mut free, mut places) = (FreeBindings::of(module), BTreeMap::new());
    for it in made {
        if let Some(plain) = Binding::of(module, it.source) {
            let binding = plain.binding.saturating_add(offset);
            let place = places
                .entry(plain)
                .or_insert_with(|| free.take(Binding { binding, ..plain }));
            place.assign_to(module, it.variable);
        }
    }
    let twins = |(plain, comparison)| SamplerTwins { plain, comparison };
    places.into_iter().map(twins).collect()
}

/// As [`split_comparison_samplers`], but the twins have no bindings.
pub fn twin_samplers_unbound(module: &mut Module) -> Vec<Made> {
    if !module
        .all_types()
        .any(|it| module.type_kind(it) == TypeKind::Sampler)
    {
        return Vec::new();
    }
    let found = Uses::of(module);
    let mut twins = Twins::default();
    let variables = Vec::from_iter(
        module
            .variables()
            .filter(|&it| found.needs_twin(module, it)),
    );
    let made = Vec::from_iter(variables.into_iter().map(|source| {
        let inst = module.declare(InstKind::Var, Some(module.type_of(source)), &[]);
        let variable = twins.pair(module, source, result(module, inst));
        Made {
            variable,
            source,
            element: None,
        }
    }));
    // For each function that gains parameters, which of the old ones have a twin.
    let mut doubled = FastMap::<Function, Vec<bool>>::default();
    for function in module.functions().to_vec() {
        let old = function.params(module).to_vec();
        let is_exported = module
            .decoration(function, Decoration::LinkageAttributes)
            .is_some();
        let chosen = Vec::from_iter(old.iter().map(|&it| found.needs_twin(module, it)));
        if is_exported || !chosen.contains(&true) {
            continue;
        }
        let mut params = Vec::new();
        for (&param, &is_chosen) in old.iter().zip(&chosen) {
            params.push(param);
            if is_chosen {
                let twin = function.create_param(module, module.type_of(param));
                params.push(twins.pair(module, param, twin));
            }
        }
        function.set_signature(module, function.return_type(module), &params);
        doubled.insert(function, chosen);
    }
    for &(inst, index) in &found.comparisons {
        let twin = twins.of(
            module,
            module.operands(inst)[index]
                .value()
                .expect("it is a handle"),
        );
        module.set_operand(inst, index, twin);
    }
    for &call in &found.calls {
        let Some(chosen) = doubled.get(&callee_of(module, call)) else {
            continue;
        };
        let mut operands = vec![module.operands(call)[0]];
        for (arg, &is_chosen) in Vec::from_iter(module.args(call)).into_iter().zip(chosen) {
            operands.push(arg.into());
            operands.extend(is_chosen.then(|| Operand::Value(twins.of(module, arg))));
        }
        module.set_operands(call, &operands);
    }
    super::list_beside_sources(module, &made);
    made
}

/// The ways in which a sampler is used.
#[derive(Clone, Copy, Default)]
struct Ways {
    plain: bool,
    compares: bool,
}

#[derive(Default)]
struct Uses {
    /// Those of each variable and parameter.
    ways: FastMap<Value, Ways>,
    /// The operands that are only for comparing, as an instruction and an index.
    comparisons: Vec<(Inst, usize)>,
    calls: Vec<Inst>,
    roots: Roots,
}

impl Uses {
    fn of(module: &Module) -> Self {
        let mut found = Self::default();
        let needed = CallGraph::of(module, root_functions(module));
        let all = CallGraph::of(module, module.functions().iter().copied());
        for &function in all.callees_first() {
            let can_run = needed.reaches(function);
            for inst in function
                .body(module)
                .into_iter()
                .flat_map(|it| module.walk(it))
            {
                if module.op(inst) == InstKind::Call.into() {
                    found.calls.push(inst);
                    for (index, (param, arg)) in (1..).zip(arguments(module, inst)) {
                        if let Some(&ways) = found.ways.get(&param) {
                            found.note(module, (inst, index), arg, ways, can_run);
                        }
                    }
                } else if let Some(op) = module.op(inst).opcode().and_then(ImageOp::of)
                    && matches!(op.action, ImageAction::Sample | ImageAction::Gather)
                    && let Some(sampler) = sampler_in(module, module.arg(inst, 0))
                {
                    let (plain, compares) = (!op.compares, op.compares);
                    found.note(
                        module,
                        (inst, 0),
                        sampler,
                        Ways { plain, compares },
                        can_run,
                    );
                }
            }
        }
        found
    }

    /// Code that cannot run gives no variable a twin.
    fn note(
        &mut self,
        module: &Module,
        at: (Inst, usize),
        sampler: Value,
        ways: Ways,
        can_run: bool,
    ) {
        let root = self.roots.of(module, sampler);
        if can_run || !module.is_global(root) {
            let known = self.ways.entry(root).or_default();
            known.plain |= ways.plain;
            known.compares |= ways.compares;
        }
        if !ways.plain {
            self.comparisons.push(at);
        }
    }

    fn needs_twin(&self, module: &Module, root: Value) -> bool {
        self.ways
            .get(&root)
            .is_some_and(|it| it.plain && it.compares)
            && module.type_kind(without_arrays(module, pointee_of(module, root)))
                == TypeKind::Sampler
            && matches!(
                class_of(module, root),
                None | Some(StorageClass::UniformConstant)
            )
            && module
                .decoration(root, Decoration::LinkageAttributes)
                .is_none()
            && !is_pinned(module, root)
    }
}

/// What stands for each reference in a comparison: itself, unless its root has a twin.
#[derive(Default)]
struct Twins(FastMap<Value, Value>);

impl Twins {
    fn pair(&mut self, module: &mut Module, root: Value, twin: Value) -> Value {
        module.copy_annotations(root, twin, |it| {
            decoration_of(it) != Some(Decoration::Binding)
        });
        if let Some(name) = module.name(root).filter(|name| !name.is_empty()) {
            let name = format!("{name}_comparison");
            module.set_name(twin, &name);
        }
        self.0.insert(root, twin);
        twin
    }

    /// Makes `reference` again from the twin of its root, each step beside the original.
    fn of(&mut self, module: &mut Module, reference: Value) -> Value {
        let (mut chain, mut link) = (Vec::new(), reference);
        let mut twin = loop {
            if let Some(&known) = self.0.get(&link) {
                break known;
            }
            let base = match operands_of(module, link, Opcode::SampledImage) {
                Some(operands) => operands[1].value(),
                None => base_of(module, link),
            };
            let (Some(base), ValueDef::Inst(inst)) = (base, module.def(link)) else {
                break link;
            };
            chain.push((link, inst));
            link = base;
        };
        for (value, inst) in chain.into_iter().rev() {
            twin = if twin == link {
                value
            } else {
                let mut copier = Copier::new();
                copier.substitute(link, twin);
                let copy = copier.copy(module, inst, Place::After(inst));
                result(module, copy)
            };
            self.0.insert(value, twin);
            link = value;
        }
        twin
    }
}
