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

use self::graph::{Input, Mark, Output, Source, Trail};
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
    /// The outputs whose effects are wanted.
    wanted: Vec<Output>,
    /// Whether a function's effects are all known.
    is_summed_up: Table<Function, bool>,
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
            is_summed_up: Table::beside(&program.functions, false),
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
                    Mark::Unknown(output) => self.wanted.push(output),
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
        let mut wanted = std::mem::take(&mut self.wanted);
        wanted.sort_unstable();
        wanted.dedup();
        for outputs in wanted.chunk_by(|a, b| a.function == b.function) {
            self.sum_up_callees(outputs[0].function);
            self.find_effects(outputs.iter().copied());
        }
    }

    /// Finds every effect of the functions that this one calls, directly or not.
    fn sum_up_callees(&mut self, caller: Function) {
        let program = self.builder.program;
        let mut pending = program[caller].calls.clone();
        while let Some(&function) = pending.last() {
            let waiting = pending.len();
            if !self.is_summed_up[function] {
                pending.extend(
                    program[function]
                        .calls
                        .iter()
                        .filter(|&&it| !self.is_summed_up[it]),
                );
                if pending.len() > waiting {
                    continue;
                }
                let result = (program[function].result != Type::VOID).then_some(None);
                let pointers = (program.tree[function].parameters)
                    .filter(|&it| program.pointee(program[it].ty).is_some());
                let outputs = result.into_iter().chain(pointers.map(Some));
                self.find_effects(outputs.map(|pointer| Output { function, pointer }));
                self.is_summed_up[function] = true;
            }
            pending.pop();
        }
    }

    /// The outputs are of one function, whose callees are summed up.
    fn find_effects(&mut self, outputs: impl Iterator<Item = Output>) {
        let Self {
            builder, inputs, ..
        } = self;
        let mut is_built = false;
        for output in outputs {
            if builder.summaries.effect(output).is_some() {
                continue;
            } else if !std::mem::replace(&mut is_built, true) {
                builder.build(output.function, self.exprs[output.function]);
            }
            let node = output
                .pointer
                .map_or(builder.result, |it| builder.contents.get(it));
            let mut origin = None;
            builder.graph.forget_searches();
            builder.graph.search(node, |mark, _| match mark {
                Mark::Input(input) if input != Input::Flow => inputs.push(input),
                Mark::Source(source) => _ = origin.get_or_insert(source.origin),
                _ => {}
            });
            let inputs = builder.summaries.inputs.add(inputs.drain(..));
            builder
                .summaries
                .set_effect(output, Effect { origin, inputs });
        }
    }
}
