//! The call graph: the order of functions, and the facts that pass from callee to caller.

use ir_core::conventions::{Call, CallGraph};
use ir_core::{
    ExecutionModel, Function, Inst, InstKind, Module, Op, StorageClass, TypeKind, Value,
};
use smallvec::SmallVec;

use super::{FunctionFacts, Survey, Usage, class_of, is_handle, is_reference, pointee_of};
use crate::error::{Error, Result};

/// The function that a call runs.
#[inline]
pub(crate) fn callee_of(module: &Module, call: Inst) -> Function {
    let callee = module.operands(call)[0].function();
    callee.expect("a call starts with its function")
}

/// Each argument of a call, after the parameter that takes it.
#[inline]
pub(crate) fn arguments(module: &Module, call: Inst) -> impl Iterator<Item = (Value, Value)> + '_ {
    let params = callee_of(module, call).params(module);
    params.iter().copied().zip(module.args(call))
}

impl Survey {
    pub(super) fn walk_call_graph(&mut self, module: &Module) -> Result<()> {
        for entry in module.entry_points() {
            if !matches!(
                entry.stage,
                ExecutionModel::Vertex | ExecutionModel::Fragment | ExecutionModel::GLCompute
            ) {
                let feature = format!("the {} stage", entry.stage);
                return Err(Error::unsupported(module, entry.function, feature));
            }
        }
        let mut walked = SmallVec::<[Option<FunctionFacts>; 4]>::new();
        let roots = module.entry_points().iter().map(|it| it.function);
        let graph = CallGraph::search(roots, |function, calls| {
            self.places[function] = walked.len() as u32;
            walked.push(Some(self.walk_function(module, function, calls)));
        });
        if let Some(call) = graph.recursion() {
            return Err(Error::unsupported(module, call.callee, "recursion"));
        }
        for &function in graph.callees_first() {
            if function.body(module).is_none() {
                return Err(Error::unsupported(module, function, "imported functions"));
            }
            let facts = walked[self.places[function] as usize].take();
            self.close(
                module,
                facts.expect("a function is listed once"),
                graph.calls_of(function),
            );
        }
        for entry in module.entry_points() {
            self.functions[self.places[entry.function] as usize].entries += 1;
        }
        for call in graph.calls() {
            if !self.can_call(module, call.inst) {
                self.work.inline.push(call.callee);
            }
        }
        self.graph = graph;
        Ok(())
    }

    /// Adds what a function's callees do to its own facts, and lists it.
    fn close(&mut self, module: &Module, mut facts: FunctionFacts, calls: &[Call]) {
        let samplers = Usage::SAMPLER | Usage::COMPARISON;
        for call in calls {
            facts.behaviour |= self.facts(call.callee).behaviour;
            for (param, arg) in arguments(module, call.inst) {
                let Some(root) = self.root(arg) else {
                    continue;
                };
                let usage = self.usage(param);
                self.values[root].usage |= usage - samplers;
                if let Some(root) = self.sampler_root(module, arg) {
                    self.values[root].usage |= usage & samplers;
                }
            }
        }
        self.places[facts.function] = self.functions.len() as u32;
        self.functions.push(facts);
    }

    /// Whether WGSL can pass a call's arguments and result, without optional language features
    /// and within its rules on aliasing.
    fn can_call(&self, module: &Module, call: Inst) -> bool {
        let mut written = SmallVec::<[(Value, bool); 8]>::new();
        let passable = |(param, arg): (Value, Value)| {
            let Some(root) = self.root(arg) else {
                return !is_reference(module, module.type_of(arg));
            };
            let usage = self.usage(param);
            let class = class_of(module, arg);
            if matches!(class, None | Some(StorageClass::UniformConstant)) {
                // These decide a texture's type, which must be the same on both sides.
                let kind = Usage::DEPTH | Usage::READ | Usage::WRITE;
                // naga stores only to a texture that is named as a global.
                return is_handle(module, pointee_of(module, arg))
                    && !usage.has(Usage::WRITE)
                    && (!usage.has(Usage::TEXTURE) || usage & kind == self.usage(root) & kind);
            }
            written.push((root, usage.has(Usage::WRITE)));
            match class {
                _ if is_reference(module, pointee_of(module, arg)) => false,
                Some(StorageClass::Function) if self.is_by_value(module, param) => true,
                Some(StorageClass::Function) => !is_component(module, arg),
                Some(StorageClass::Private) => {
                    !is_component(module, arg) && !self.usage(root).has(Usage::SHARED)
                }
                _ => false,
            }
        };
        if !arguments(module, call).all(passable) {
            return false;
        }
        written.sort_unstable();
        !written
            .windows(2)
            .any(|pair| pair[0].0 == pair[1].0 && pair[1].1)
            && !is_reference(module, callee_of(module, call).return_type(module))
    }

    /// The global variables that `entry` and its callees name. Some may come twice.
    pub(crate) fn globals_reached(&self, entry: Function) -> Vec<Value> {
        if self.graph.calls_of(entry).is_empty() {
            return self.globals_of(self.facts(entry)).to_vec();
        }
        let functions = self.graph.reached_from(entry).into_iter();
        functions
            .flat_map(|it| self.globals_of(self.facts(it)))
            .copied()
            .collect()
    }

    /// The global variables that one function names itself.
    pub(crate) fn globals_of(&self, facts: &FunctionFacts) -> &[Value] {
        &self.named[facts.globals.clone()]
    }
}

/// Whether a pointer is to a component of a vector, whose address WGSL cannot take.
pub(crate) fn is_component(module: &Module, mut pointer: Value) -> bool {
    while let Some(inst) = module.def_inst(pointer) {
        match (module.op(inst), module.operands(inst)) {
            (Op::Ordinary(InstKind::Access { .. }), [_, path @ .., _]) => {
                let base = pointee_of(module, module.arg(inst, 0));
                let parent = path.iter().try_fold(base, |ty, index| {
                    let known = index.value().and_then(|it| module.constant_bits(it));
                    module.part_type(ty, known.unwrap_or(0) as u32)
                });
                return matches!(
                    parent.map(|it| module.type_kind(it)),
                    Some(TypeKind::Vector { .. })
                );
            }
            (Op::Ordinary(InstKind::Access { .. } | InstKind::Spirv(_)), [_]) => {
                pointer = module.arg(inst, 0);
            }
            _ => break,
        }
    }
    false
}
