//! The call graph: the order of functions, and the facts that pass from callee to caller.

use ir_core::conventions::{Call, CallGraph, arguments};
use ir_core::{Function, Module, Value};
use smallvec::SmallVec;

use super::{Expands, FunctionFacts, Survey, Usage};
use crate::Refusal;

impl Survey {
    pub(super) fn walk_call_graph(
        &mut self,
        module: &Module,
        exports: &[Function],
        expands: Expands,
    ) -> Result<(), Refusal> {
        let mut walked = SmallVec::<[Option<FunctionFacts>; 4]>::new();
        let roots = module.entry_points().iter().map(|it| it.function);
        let roots = roots.chain(exports.iter().copied());
        let graph = CallGraph::search(roots, |function, calls| {
            self.places[function] = walked.len() as u32;
            walked.push(Some(self.walk_function(module, expands, function, calls)));
        });
        if let Some(call) = graph.recursion() {
            return Err(Refusal::unsupported(module, call.callee, "recursion"));
        }
        for &function in graph.callees_first() {
            if function.body(module).is_none() {
                return Err(Refusal::unsupported(module, function, "imported functions"));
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

    /// The global variables that `entry` and its callees name. Some may come twice.
    pub fn globals_reached(&self, entry: Function) -> Vec<Value> {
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
    pub fn globals_of(&self, facts: &FunctionFacts) -> &[Value] {
        &self.named[facts.globals.clone()]
    }
}
