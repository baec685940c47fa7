//! Signatures, entry points and the call graph.

use std::ops::Range;

use smallvec::{SmallVec, smallvec};

use super::Validator;
use super::error::{Checked, Fault, Site, ensure};
use super::shape::{check_enumerant, one_of};
use crate::conventions::{Call, CallGraph};
use crate::hash::FastSet;
use crate::{EntryPoint, Function, Id, Module, Operand, TypeKind, ValueDef, Version};

#[derive(Clone, Default)]
struct FunctionFacts {
    is_listed: bool,
    is_entry: bool,
    /// Its part of `Functions::calls`.
    calls: Range<u32>,
}

/// What the walk has learnt of each function.
pub(super) struct Functions {
    facts: SmallVec<[FunctionFacts; 8]>,
    calls: SmallVec<[Call; 16]>,
}

impl Functions {
    pub(super) fn new(module: &Module) -> Self {
        let mut functions: SmallVec<[FunctionFacts; 8]> =
            smallvec![FunctionFacts::default(); module.functions.len()];
        for function in module.functions() {
            functions[function.index()].is_listed = true;
        }
        for entry in module.entry_points() {
            if let Some(facts) = functions.get_mut(entry.function.index()) {
                facts.is_entry = true;
            }
        }
        let calls = SmallVec::new();
        Self {
            facts: functions,
            calls,
        }
    }

    pub(super) fn holds(&self, function: Function) -> bool {
        self.facts[function.index()].is_listed
    }

    pub(super) fn is_entry(&self, function: Function) -> bool {
        self.facts[function.index()].is_entry
    }

    /// Notes a call by the function that is being checked.
    pub(super) fn add_call(&mut self, call: Call) {
        self.calls.push(call);
    }

    /// A call that closes a cycle.
    fn find_recursion(&self, roots: &[Function]) -> Option<Call> {
        if self.calls.is_empty() {
            return None;
        }
        let graph = CallGraph::search(roots.iter().copied(), |function, calls| {
            let Range { start, end } = self.facts[function.index()].calls;
            calls.extend_from_slice(&self.calls[start as usize..end as usize]);
        });
        graph.recursion()
    }
}

impl Validator<'_> {
    pub(super) fn check_functions(&mut self) {
        let module = self.module;
        // A call reads its callee's signature, so all of those come first.
        for &function in module.functions() {
            if self.is_done() {
                return;
            }
            let checked = self.check_signature(function);
            self.report(function, checked);
            self.check_annotations(function);
            self.check_location(function, module.location(function));
        }
        for &function in module.functions() {
            if self.is_done() {
                return;
            }
            let start = self.functions.calls.len() as u32;
            self.check_body(module, function);
            self.functions.facts[function.index()].calls = start..self.functions.calls.len() as u32;
        }
        if !self.functions.calls.is_empty()
            && let Some(call) = self.functions.find_recursion(module.functions())
        {
            let fault = Fault::new("the call is recursive, which no shader may be");
            self.record(call.inst.into(), fault);
        }
    }

    fn check_signature(&mut self, function: Function) -> Checked {
        let module = self.module;
        let (ty, params) = (function.ty(module), function.params(module));
        self.check_type_mention(ty)?;
        self.check_type_mention(function.return_type(module))?;
        for &param in params {
            let is_own = module.def(param) == ValueDef::FunctionParam(function);
            ensure(is_own, "a parameter belongs to something else")?;
            self.check_type_mention(module.type_of(param))?;
            self.check_annotations(param);
        }
        let types = params.iter().map(|&param| module.type_of(param));
        let signature = std::iter::once(function.return_type(module)).chain(types);
        ensure(
            matches!(module.type_kind(ty), TypeKind::Function { .. })
                && signature
                    .map(Operand::Type)
                    .eq(module.type_operands(ty).iter().copied()),
            "the function's type must give its return type and its parameters' types",
        )?;
        match function.control(module).0 {
            0 => Ok(()),
            control => check_enumerant(module, one_of!(FunctionControl), control, &[]),
        }
    }

    pub(super) fn check_entry_points(&mut self) {
        let module = self.module;
        let mut names = FastSet::default();
        for (index, entry) in module.entry_points().iter().enumerate() {
            if self.is_done() {
                return;
            }
            let checked = self.check_entry_point(entry).and_then(|()| {
                let is_alone = module.entry_points().len() == 1;
                ensure(
                    is_alone || names.insert((entry.stage, module.bytes(entry.name))),
                    "another entry point has the same name and stage",
                )
            });
            self.report(Site::EntryPoint(index), checked);
        }
    }

    fn check_entry_point(&mut self, entry: &EntryPoint) -> Checked {
        let (module, function) = (self.module, entry.function);
        self.check_id(entry.name.into())?;
        self.check_id(function.into())?;
        ensure(entry.stage.name().is_some(), "unknown stage")?;
        ensure(
            function.body(module).is_some()
                && function.params(module).is_empty()
                && module.type_kind(function.return_type(module)) == TypeKind::Void,
            "an entry point must have a body, no parameters and no result",
        )?;
        for &variable in &entry.interface {
            if !self.is_declared(variable.into()) {
                self.follow(variable.into())?;
            }
            ensure(
                matches!(module.def(variable), ValueDef::Global(it) if module.is_variable(it)),
                "an interface can list only global variables",
            )?;
        }
        self.check_repeated_built_ins(entry)?;
        if module.version() >= Version::V1_4 {
            let mut sorted = SmallVec::<[_; 32]>::from_slice(&entry.interface);
            sorted.sort_unstable();
            let rule = "from SPIR-V 1.4, an interface lists each variable once";
            ensure(sorted.is_sorted_by(|a, b| a < b), rule)?;
        }
        Ok(())
    }
}
