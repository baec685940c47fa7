//! What an entry point uses statically: what it names, and all that those name in turn.

use ir_core::hash::FastSet;

use crate::arena::Table;
use crate::program::Program;
use crate::tree::{Function, GlobalKind, Variable};

/// With no more entry points than this, a walk for each is the cheapest way.
const FEW_ENTRY_POINTS: usize = 8;
/// Longer lists would take memory by the square of a chain of calls.
const MOST_LISTED: usize = 32;

/// Spares many entry points a walk through the calls that they share.
pub(crate) struct Uses {
    /// All that a function and its callees name, where that is little.
    lists: Option<Table<Function, Option<Vec<Variable>>>>,
}

impl Uses {
    pub(crate) fn new(program: &Program<'_>) -> Self {
        let mut entry_points = program.functions.iter().filter(|it| it.1.stage.is_some());
        if entry_points.nth(FEW_ENTRY_POINTS).is_none() {
            return Self { lists: None };
        }
        let mut lists = Table::beside(&program.functions, None::<Vec<Variable>>);
        for &global in &program.order {
            if let GlobalKind::Function(function) = program.tree[global].kind {
                let info = &program[function];
                let own = Some(info.globals.clone()).filter(|it| it.len() <= MOST_LISTED);
                lists[function] = info.calls.iter().fold(own, |all, &callee| {
                    let mut all = all?;
                    all.extend(lists[callee].as_ref()?);
                    all.sort_unstable();
                    all.dedup();
                    (all.len() <= MOST_LISTED).then_some(all)
                });
            }
        }
        Self { lists: Some(lists) }
    }

    /// The module-scope `var`s and overrides.
    pub(crate) fn variables(&self, program: &Program<'_>, entry: Function) -> Vec<Variable> {
        let listed = |function| self.lists.as_ref()?[function].as_ref();
        let (mut variables, mut seen) = (Vec::<Variable>::new(), FastSet::default());
        for function in walk(program, vec![entry], |it| listed(it).is_none()) {
            let named = listed(function).unwrap_or(&program[function].globals);
            variables.extend(named.iter().filter(|&&it| seen.insert(it)));
        }
        let mut next = 0;
        while let Some(&variable) = variables.get(next) {
            let named = program[variable].overrides.iter();
            variables.extend(named.filter(|&&it| seen.insert(it)));
            next += 1;
        }
        variables
    }
}

/// These functions, and each that they can call.
pub(crate) fn functions(
    program: &Program<'_>,
    roots: impl IntoIterator<Item = Function>,
) -> Vec<Function> {
    walk(program, Vec::from_iter(roots), |_| true)
}

fn walk(
    program: &Program<'_>,
    mut functions: Vec<Function>,
    enters: impl Fn(Function) -> bool,
) -> Vec<Function> {
    let (mut seen, mut next) = (FastSet::default(), 0);
    while let Some(&function) = functions.get(next) {
        if enters(function) {
            functions.extend(
                program[function]
                    .calls
                    .iter()
                    .filter(|&&it| seen.insert(it)),
            );
        }
        next += 1;
    }
    functions
}
