//! Overrides, and the pass that checks a program as a pipeline with values for them.

use ir_core::hash::{FastMap, FastSet};

use super::attributes::Host;
use super::{Checker, order};
use crate::Options;
use crate::arena::Table;
use crate::diagnostic::{Diagnostic, Report};
use crate::program::{Phase, Program};
use crate::tree::{
    AttributeKind, Function, Global, GlobalKind, Span, Tree, Variable, VariableKind,
};
use crate::types::{Type, TypeKind};

/// What becomes of an override that is given no value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Unset {
    /// It has no value yet.
    Open,
    /// It takes its default, if it has one.
    Default,
    /// It takes its default, and must have one.
    Required,
}

pub(super) struct Pipeline {
    given: Table<Variable, Option<f64>>,
    pub unset: Unset,
    /// The overrides that are `Unset::Required`, whatever the others are.
    frozen: FastSet<Variable>,
    /// The one entry point that matters, if the options name one.
    entry: Option<Function>,
}

fn overrides<'t>(tree: &'t Tree<'_>) -> impl Iterator<Item = Variable> + Clone + 't {
    tree.globals
        .ids()
        .filter_map(|global| match tree[global].kind {
            GlobalKind::Variable(it) if tree[it].kind == VariableKind::Override => Some(it),
            _ => None,
        })
}

/// The id that a key is. WebGPU takes no sign and no leading zero.
fn decimal(key: &str) -> Option<u16> {
    key.parse().ok().filter(|it: &u16| it.to_string() == key)
}

impl Pipeline {
    /// Finds what the options name.
    pub(super) fn new(
        program: &Program<'_>,
        options: &Options,
        report: &mut Report,
    ) -> Option<Self> {
        let tree = program.tree;
        let mut given = Table::default();
        if !options.overrides.is_empty() {
            given = Table::beside(&tree.variables, None);
            let name = |it: Variable| tree.name(tree[it].name.symbol);
            let by_name: FastMap<_, _> = overrides(tree).map(|it| (name(it), it)).collect();
            let by_id: FastMap<_, _> = overrides(tree).map(|it| (program[it].id, it)).collect();
            for (key, value) in &options.overrides {
                match by_name
                    .get(key.as_str())
                    .or_else(|| by_id.get(&Some(decimal(key)?)))
                {
                    Some(&variable) => given[variable] = Some(*value),
                    None => {
                        let error = Diagnostic::error(
                            Span::default(),
                            format!("there is no override `{key}`"),
                        );
                        report.add(error.with_suggestion(key, overrides(tree).map(name)));
                    }
                }
            }
        }
        let mut entry = None;
        if let Some(wanted) = &options.entry_point {
            let entries = tree
                .functions
                .ids()
                .filter(|&it| program[it].stage.is_some());
            let name = |it: Function| tree.name(tree[it].name.symbol);
            entry = entries.clone().find(|&it| name(it) == wanted);
            if entry.is_none() {
                let error = Diagnostic::error(
                    Span::default(),
                    format!("there is no entry point `{wanted}`"),
                );
                report.add(error.with_suggestion(wanted, entries.map(name)));
            }
        }
        (!report.has_errors()).then_some(Self {
            given,
            unset: Unset::Open,
            frozen: FastSet::default(),
            entry,
        })
    }

    /// Fixes these overrides at their defaults, with those that their defaults name.
    pub(super) fn freeze(&mut self, program: &Program<'_>, overrides: &[Variable]) {
        let mut open = overrides.to_vec();
        while let Some(variable) = open.pop() {
            if self.given(variable).is_none() && self.frozen.insert(variable) {
                open.extend(&program[variable].overrides);
            }
        }
    }

    fn given(&self, variable: Variable) -> Option<f64> {
        (self.given.len() > 0).then(|| self.given[variable])?
    }
}

impl Checker<'_, '_> {
    pub(super) fn overridable(&mut self, variable: Variable) {
        let node = &self.tree[variable];
        let given = self.pipeline.and_then(|it| it.given(variable));
        // A default that is replaced is never worked out.
        self.skips += u32::from(given.is_some());
        let ty = self.declared_type(node);
        self.skips -= u32::from(given.is_some());
        if !matches!(
            self.program.types.kind(ty),
            TypeKind::Scalar(_) | TypeKind::Error
        ) {
            let error = Diagnostic::error(
                self.type_span(node),
                format!("an override cannot be of type `{}`", self.show(ty)),
            );
            return self
                .report
                .add(error.with_note("it is a `bool` or a number"));
        }
        if let Some(initializer) = node.initializer {
            self.known_by(Phase::Override, initializer, "the default of an override");
        }
        self.program.variables[variable].ty = ty;
        for attribute in self
            .attributes(node.attributes, Host::Override)
            .unwrap_or_default()
        {
            if let AttributeKind::Id(expr) = attribute.kind
                && let Some(id) = self.attribute_number(expr, "an id")
            {
                self.program.variables[variable].id = id.try_into().ok();
                if id > u16::MAX.into() {
                    self.error(
                        self.tree[expr].span,
                        format!("an id is at most {}, and is {id}", u16::MAX),
                    );
                }
            }
        }
        if let Some(pipeline) = self.pipeline {
            self.set_override(variable, ty, pipeline);
        }
    }

    fn set_override(&mut self, variable: Variable, ty: Type, pipeline: &Pipeline) {
        let node = &self.tree[variable];
        let name = self.tree.name(node.name.symbol);
        let unset = match pipeline.frozen.contains(&variable) {
            true => Unset::Required,
            false => pipeline.unset,
        };
        self.program.variables[variable].value =
            match (pipeline.given(variable), unset, node.initializer) {
                (Some(number), ..) => match self.evaluator().host_number(number, ty) {
                    Ok(value) => Some(value),
                    Err(fault) => {
                        return self
                            .error(node.name.span, format!("cannot set `{name}`: {}", fault.0));
                    }
                },
                (None, Unset::Open, _) | (None, Unset::Default, None) => None,
                (None, _, Some(initializer)) => self.program[initializer].value,
                (None, Unset::Required, None) => {
                    let message =
                        format!("the override `{name}` has no default, so it needs a value");
                    return self.value_error(Diagnostic::error(node.name.span, message));
                }
            };
    }

    /// Checks that no two overrides have one `@id`, and gives an id to each that has none.
    pub(super) fn assign_override_ids(&mut self) {
        let tree = self.tree;
        let mut taken = FastMap::default();
        for variable in overrides(tree) {
            if let Some(id) = self.program[variable].id
                && let Some(first) = taken.insert(id, tree[variable].name.span)
            {
                let error = Diagnostic::error(
                    tree[variable].name.span,
                    format!("two overrides have `@id({id})`"),
                );
                self.report
                    .add(error.with_related(first, "this is the other"));
            }
        }
        let mut free = (0..=u16::MAX).filter(|it| !taken.contains_key(it));
        for variable in overrides(tree) {
            let id = &mut self.program.variables[variable].id;
            *id = id.or_else(|| free.next());
            if id.is_none() {
                return self.error(
                    tree[variable].name.span,
                    "there are more overrides than ids for them",
                );
            }
        }
    }

    /// Reports the errors in what the pipeline's entry points use.
    pub(super) fn report_pipeline_errors(&mut self) {
        let Some(pipeline) = self.pipeline.filter(|_| !self.pipeline_errors.is_empty()) else {
            return;
        };
        let (tree, program) = (self.tree, &self.program);
        let is_root = |&global: &Global| match (tree[global].kind, pipeline.entry) {
            (GlobalKind::Function(function), Some(entry)) => function == entry,
            (GlobalKind::Function(function), None) => program[function].stage.is_some(),
            _ => false,
        };
        let is_used = order::reached(
            tree,
            &self.scope,
            tree.globals.ids().filter(is_root).collect(),
        );
        for (global, error) in self.pipeline_errors.drain(..) {
            if is_used[global] {
                self.report.add(
                    error.with_note("no pipeline can be made with these values of the overrides"),
                );
            }
        }
    }
}
