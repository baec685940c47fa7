//! Checks a syntax tree: names, types, constant expressions, and each rule that needs no analysis.
//!
//! One pass goes through the declarations, each after those that it names. What has an error gets
//! [`Type::ERROR`], which passes every later check, so the pass goes on and finds the next mistake.
//!
//! WGSL checks expressions of overrides only when a pipeline is made. For that, the same pass runs
//! again with values for the overrides: see `overrides.rs`.

mod access;
mod assignments;
mod attributes;
mod calls;
mod constructors;
mod entry_points;
mod expressions;
mod functions;
mod habits;
mod names;
mod operators;
mod order;
mod overrides;
mod ports;
mod spaces;
mod statements;
mod structs;
mod type_names;
mod variables;
mod views;

use ir_core::hash::FastMap;
use wgsl_lang::Enable;

use self::entry_points::Restrictions;
use self::names::Scope;
use self::overrides::{Pipeline, Unset};
use self::statements::Flow;
use self::views::Reach;
use crate::arena::Table;
use crate::constants::Constants;
use crate::diagnostic::{Diagnostic, Report};
use crate::evaluate::{Evaluator, Work};
use crate::program::{Behavior, ExprInfo, FunctionInfo, Program, VariableInfo};
use crate::tree::{Function, Global, GlobalKind, Span, Symbol, Tree, Variable};
use crate::types::{Type, Types};
use crate::{Options, analysis};

/// The program, unless it or the parser has an error.
pub(crate) fn valid_program<'t>(
    tree: &'t Tree<'t>,
    options: &Options,
    report: &mut Report,
) -> Option<Program<'t>> {
    if report.has_errors() {
        return None;
    }
    let program = Checker::run(tree, None, report)?;
    analysis::analyze(&program, report);
    if report.has_errors() {
        return None;
    }
    let mut pipeline = Pipeline::new(&program, options, report)?;
    if options.fixes_overrides {
        pipeline.unset = Unset::Required;
    } else if options.overrides.is_empty() {
        return Some(program);
    } else {
        // A module whose defaults make no pipeline would fail later, and far from the cause.
        pipeline.unset = Unset::Default;
        Checker::run(tree, Some(&pipeline), report)?;
        pipeline.unset = Unset::Open;
    }
    Checker::run(tree, Some(&pipeline), report)
}

/// Checks a valid program again, with these overrides fixed at their defaults too. It fails if one
/// has no default, or if the defaults make an error in what an entry point uses.
pub(crate) fn with_frozen<'t>(
    tree: &'t Tree<'t>,
    options: &Options,
    frozen: &[Variable],
    report: &mut Report,
) -> Option<Program<'t>> {
    let program = Checker::run(tree, None, &mut Report::default())?;
    let mut pipeline = Pipeline::new(&program, options, report)?;
    pipeline.freeze(&program, frozen);
    Checker::run(tree, Some(&pipeline), report)
}

struct Checker<'a, 't> {
    tree: &'t Tree<'t>,
    program: Program<'t>,
    report: &'a mut Report,
    scope: Scope,
    work: Work,
    /// Whether each extension is enabled.
    enabled: [bool; Enable::ALL.len()],
    /// Set in a pass that has values for overrides.
    pipeline: Option<&'a Pipeline>,
    /// What such a pass has found. Each counts only if an entry point uses its declaration.
    pipeline_errors: Vec<(Global, Diagnostic)>,
    /// The declaration that is being checked.
    global: Global,
    /// The module-scope `var`s and overrides that it has named so far.
    named: Vec<Variable>,
    /// The last declaration that named each of them.
    last_named_by: Table<Variable, Option<Global>>,
    function: Option<Function>,
    flow: Flow,
    /// How many constant `&&` and `||` are skipping their right operands, where no value is wrong.
    skips: u32,
    /// The length of `pipeline_errors` at each open `&&` or `||` that an override has decided.
    errors_before_skips: Vec<usize>,
    restrictions: Table<Function, Restrictions>,
    /// The members of the structs that are too long to search.
    member_indexes: FastMap<(Type, Symbol), u32>,
    /// For each buffer of unknown size, by the variable or parameter that it comes from.
    reaches: FastMap<Variable, Reach>,
}

impl<'a, 't> Checker<'a, 't> {
    fn run(
        tree: &'t Tree<'t>,
        pipeline: Option<&'a Pipeline>,
        report: &'a mut Report,
    ) -> Option<Program<'t>> {
        let scope = Scope::new(tree, report);
        let order = order::by_dependency(tree, &scope, report);
        let mut checker = Checker {
            tree,
            program: Program {
                tree,
                types: Types::new(),
                constants: Constants::with_capacity(tree.exprs.len()),
                order: Vec::new(),
                exprs: Table::beside(&tree.exprs, ExprInfo::ERROR),
                behaviors: Table::beside(&tree.stmts, Behavior::NEXT),
                variables: Table::beside(&tree.variables, VariableInfo::unchecked()),
                functions: Table::beside(&tree.functions, FunctionInfo::unchecked()),
            },
            report,
            scope,
            work: Work::new(tree.text.len()),
            enabled: std::array::from_fn(|index| tree.enables(Enable::ALL[index])),
            pipeline,
            pipeline_errors: Vec::new(),
            global: tree.globals.next_id(),
            named: Vec::new(),
            last_named_by: Table::beside(&tree.variables, None),
            function: None,
            flow: Flow::default(),
            skips: 0,
            errors_before_skips: Vec::new(),
            restrictions: Table::beside(&tree.functions, Restrictions::default()),
            member_indexes: FastMap::default(),
            reaches: FastMap::default(),
        };
        checker.filters(tree.filters.iter().copied(), true);
        for &global in &order {
            if checker.report.is_full() {
                return None;
            }
            checker.declaration(global);
        }
        checker.program.order = order;
        checker.assign_override_ids();
        checker.check_resources_of_entry_points();
        checker.report_pipeline_errors();
        (!checker.report.has_errors()).then_some(checker.program)
    }

    fn declaration(&mut self, global: Global) {
        self.global = global;
        self.named.clear();
        match self.tree[global].kind {
            GlobalKind::Variable(variable) => {
                self.variable(variable);
                self.program.variables[variable].overrides = self.named.clone();
            }
            GlobalKind::Function(function) => self.function(function),
            GlobalKind::Struct(declared) => self.scope.types[global] = self.structure(declared),
            GlobalKind::Alias(_, ty) => self.scope.types[global] = self.top_type(ty),
            GlobalKind::ConstAssert(condition) => self.const_assert(condition),
        }
    }

    #[cold]
    fn error(&mut self, span: Span, message: impl Into<String>) {
        self.report.add(Diagnostic::error(span, message));
    }

    /// Reports what the value of an expression, rather than its type, has made wrong.
    #[cold]
    fn value_error(&mut self, diagnostic: Diagnostic) {
        match (self.skips, self.pipeline) {
            (0, None) => self.report.add(diagnostic),
            (0, Some(_)) => {
                // The first is the cause, and one for each declaration bounds the list.
                let last = self.pipeline_errors.last();
                if last.is_none_or(|&(global, _)| global != self.global) {
                    self.pipeline_errors.push((self.global, diagnostic));
                }
            }
            _ => {}
        }
    }

    /// Warnings come only from the first pass, so that each comes once.
    fn warn(&mut self, diagnostic: Diagnostic) {
        if self.pipeline.is_none() {
            self.report.add(diagnostic);
        }
    }

    fn evaluator(&mut self) -> Evaluator<'_, 't> {
        Evaluator {
            types: &self.program.types,
            constants: &mut self.program.constants,
            work: &mut self.work,
        }
    }

    fn show(&self, ty: Type) -> String {
        self.program.types.show(ty).to_string()
    }
}
