//! Uniformity analysis: some builtins work only if a group of invocations calls them together.
//!
//! A function becomes a [`graph`] of what its values and its control flow depend on. Each call
//! that must be uniform is a *demand* on a node. If a search from there finds a *source*, such as
//! an input that differs between invocations, the call is reported. If it finds an input of the
//! function, that becomes a *need*, which each caller demands in turn.
//!
//! The *effects* of a function say what its result, and what it leaves behind pointers, depend
//! on. Most never bear on a demand, so they are worked out only once a search meets them.
//!
//! All this is done for each [`Scope`] in which the program has a demand.

mod contents;
mod expressions;
mod filters;
mod graph;
mod loops;
mod message;
mod rules;
mod statements;
mod summary;
mod survey;

use wgsl_lang::Enable;

use self::graph::{Input, Mark, Source, Trail};
use self::rules::{Rules, Scope};
use self::statements::{Builder, Demand};
use self::summary::{Effect, Need};
use self::survey::Survey;
use crate::arena::{Run, Table};
use crate::diagnostic::{Report, Severity};
use crate::program::Program;
use crate::tree::{Expr, Function};
use crate::types::Type;

/// From the gravest.
const SEVERITIES: [Severity; 3] = [Severity::Error, Severity::Warning, Severity::Info];

pub(super) fn check(program: &Program<'_>, report: &mut Report) {
    let mut functions = program.functions.iter();
    let Some((first, _)) = functions.find(|(_, it)| it.needs_uniformity) else {
        return;
    };
    for scope in [Scope::Group, Scope::Subgroup] {
        let rules = Rules::new(program, scope);
        if scope == Scope::Subgroup
            && (!program.tree.enables(Enable::Subgroups) || rules.filters.is_off_everywhere())
        {
            continue;
        }
        let mut analysis = Analysis::new(Builder::new(rules, first));
        for (function, _) in program.callees_first() {
            if program[function].needs_uniformity && !report.is_full() {
                analysis.check_function(function, report);
            }
        }
    }
}

/// A demand that depends on a source.
struct Failure {
    demand: Demand,
    trail: Trail,
    source: Source,
}

struct Analysis<'a> {
    builder: Builder<'a>,
    exprs: Table<Function, Run<Expr>>,
    /// Of the function in hand.
    needs: Vec<(Input, Need)>,
    /// The functions whose effects are wanted. The last comes first.
    wanted: Vec<Function>,
    effects: Vec<Effect>,
    inputs: Vec<Input>,
}

impl<'a> Analysis<'a> {
    fn new(builder: Builder<'a>) -> Self {
        let program = builder.program;
        let none = program.tree.exprs.next_id();
        let mut exprs = Table::beside(&program.functions, Run::between(none, none));
        for (function, run) in program.callees_first() {
            exprs[function] = run;
        }
        Self {
            builder,
            exprs,
            needs: Vec::new(),
            wanted: Vec::new(),
            effects: Vec::new(),
            inputs: Vec::new(),
        }
    }

    /// Finds the needs of a function, and reports its gravest failure. Others often share its cause.
    fn check_function(&mut self, function: Function, report: &mut Report) {
        self.needs.clear();
        match survey::survey(&self.builder, function, self.exprs[function]) {
            Survey::NoDemand => return,
            Survey::OnlyFlow(need) => self.needs.push((Input::Flow, need)),
            Survey::NeedsGraph => {
                let mut failure = self.search_demands(function);
                while !self.wanted.is_empty() {
                    self.find_wanted_effects();
                    failure = self.search_demands(function);
                }
                if let Some(failure) = failure {
                    report.add(message::explain(&self.builder.rules, &failure));
                }
            }
        }
        self.builder.summaries.set_needs(function, &self.needs);
    }

    /// The answer and `needs` hold only if no effects are `wanted` afterwards.
    fn search_demands(&mut self, function: Function) -> Option<Failure> {
        let Self { builder, needs, .. } = self;
        builder.build(function, self.exprs[function]);
        needs.clear();
        let (mut failure, mut settled) = (None, 0);
        for severity in SEVERITIES {
            let graver = needs.len();
            for &demand in &builder.demands {
                if demand.need.severity != severity {
                    continue;
                }
                builder.graph.search(demand.node, |mark, trail| match mark {
                    // An input has one severity, for its value and its contents together.
                    Mark::Input(input)
                        if (needs[..graver].iter())
                            .all(|it| it.0.parameter() != input.parameter()) =>
                    {
                        let branch = demand.need.branch.or(trail.first_branch);
                        needs.push((
                            input,
                            Need {
                                branch,
                                ..demand.need
                            },
                        ));
                    }
                    Mark::Source(source) if failure.is_none() => {
                        failure = Some(Failure {
                            demand,
                            trail,
                            source,
                        });
                    }
                    Mark::Unknown(callee) => self.wanted.push(callee),
                    _ => {}
                });
            }
            if failure.is_none() {
                settled = needs.len();
            }
        }
        // Callers are not blamed again for what has failed here.
        needs.truncate(settled);
        failure
    }

    fn find_wanted_effects(&mut self) {
        let program = self.builder.program;
        while let Some(&function) = self.wanted.last() {
            let summaries = &self.builder.summaries;
            let is_unknown = |&it: &Function| summaries.effects(it).is_none();
            let waiting = self.wanted.len();
            if is_unknown(&function) {
                let callees = program[function].calls.iter().copied();
                self.wanted.extend(callees.filter(is_unknown));
                if self.wanted.len() > waiting {
                    continue;
                }
                self.find_effects(function);
            }
            self.wanted.pop();
        }
    }

    /// The effects of the function's callees are known.
    fn find_effects(&mut self, function: Function) {
        let Self {
            builder, inputs, ..
        } = self;
        let program = builder.program;
        let result = (program[function].result != Type::VOID).then_some(None);
        let pointers = (program.tree[function].parameters.zip(0..=u8::MAX))
            .filter(|&(it, _)| program.pointee(program[it].ty).is_some());
        self.effects.clear();
        for pointer in result.into_iter().chain(pointers.map(Some)) {
            if self.effects.is_empty() {
                builder.build(function, self.exprs[function]);
            }
            let node = pointer.map_or(builder.result, |(it, _)| builder.contents.get(it));
            let mut origin = None;
            builder.graph.forget_searches();
            builder.graph.search(node, |mark, _| match mark {
                Mark::Input(input) if input != Input::Flow => inputs.push(input),
                Mark::Source(source) => _ = origin.get_or_insert(source.origin),
                _ => {}
            });
            self.effects.push(Effect {
                pointer: pointer.map(|(_, index)| index),
                origin,
                inputs: builder.summaries.inputs.add(inputs.drain(..)),
            });
        }
        builder.summaries.set_effects(function, &self.effects);
    }
}
