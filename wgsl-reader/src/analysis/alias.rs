//! Alias analysis: a call may not give a function two ways to one variable if either is written.
//!
//! Each pointer and reference has a *root*, which is the `var` or the parameter that it comes
//! from. Two pointers with one root count as the same memory, whatever parts they point to.

use wgsl_lang::BuiltinFunction;

use crate::arena::Table;
use crate::diagnostic::{Diagnostic, Report};
use crate::program::{Meaning, Program};
use crate::tree::{Expr, Function, StmtKind, Variable};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Action {
    Read,
    /// It may read too: whatever conflicts with a read conflicts with a write.
    Write,
}

impl Action {
    fn conflicts_with(self, other: Self) -> bool {
        self == Self::Write || other == Self::Write
    }

    fn verb(self) -> &'static str {
        match self {
            Self::Read => "reads",
            Self::Write => "writes",
        }
    }

    /// What a builtin does to the memory that its first argument points to.
    fn of_builtin(function: BuiltinFunction) -> Option<Self> {
        use BuiltinFunction::*;
        match function {
            AtomicLoad | WorkgroupUniformLoad => Some(Self::Read),
            AtomicAdd
            | AtomicAnd
            | AtomicCompareExchangeWeak
            | AtomicExchange
            | AtomicMax
            | AtomicMin
            | AtomicOr
            | AtomicStore
            | AtomicStoreMax
            | AtomicStoreMin
            | AtomicSub
            | AtomicXor => Some(Self::Write),
            _ => None,
        }
    }
}

/// A read or a write, at a reference or at a pointer that a call is given.
#[derive(Clone, Copy, Debug)]
struct Use {
    action: Action,
    at: Expr,
}

/// A use of a module-scope variable by its own name, in this function.
#[derive(Clone, Copy, Debug)]
struct DirectUse {
    root: Variable,
    function: Function,
    usage: Use,
}

/// A pointer that a call is given, and that the callee uses.
#[derive(Clone, Copy, Debug)]
struct Loan {
    root: Variable,
    call: Expr,
    callee: Function,
    argument: Expr,
    /// In the callee.
    usage: Use,
}

struct Aliases<'a> {
    program: &'a Program<'a>,
    /// The strongest use of each root that is not lent. Callers ask for those of parameters.
    strongest: Table<Variable, Option<Use>>,
    /// A number for each module-scope variable that is the root of an argument. No other can be
    /// aliased by its name.
    lent: Table<Variable, Option<u32>>,
    direct_uses: Vec<DirectUse>,
    /// Those whose root is a module-scope variable.
    loans: Vec<Loan>,
    /// The latest loan of each root.
    latest: Table<Variable, Option<Loan>>,
}

pub(super) fn check(program: &Program<'_>, report: &mut Report) {
    let tree = program.tree;
    let mut parameters = tree.functions.iter().flat_map(|(_, it)| it.parameters);
    if !parameters.any(|it| program.pointee(program[it].ty).is_some()) {
        return;
    }
    let mut aliases = Aliases {
        program,
        strongest: Table::beside(&tree.variables, None),
        lent: Table::beside(&tree.variables, None),
        direct_uses: Vec::new(),
        loans: Vec::new(),
        latest: Table::beside(&tree.variables, None),
    };
    let mut numbers = 0..;
    for (call, info) in program.exprs.iter() {
        if let Meaning::Call(_) = info.meaning {
            for (_, root) in pointers(program, call).flatten() {
                if program.is_module_var(root) && aliases.lent[root].is_none() {
                    aliases.lent[root] = numbers.next();
                }
            }
        }
    }
    let mut is_target = Table::beside(&tree.exprs, false);
    for (_, stmt) in tree.stmts.iter() {
        if let StmtKind::Assign { target, .. } | StmtKind::Step { target, .. } = stmt.kind {
            is_target[target] = true;
        }
    }
    for (function, exprs) in program.callees_first() {
        for expr in exprs {
            aliases.visit(function, expr, is_target[expr], report);
        }
    }
    aliases.check_loans(report);
}

/// For each argument of a call that is a pointer, itself and its root.
fn pointers(program: &Program<'_>, call: Expr) -> impl Iterator<Item = Option<(Expr, Variable)>> {
    program.arguments(call).iter().map(|&argument| {
        let info = &program[argument];
        program.pointee(info.ty).and(Some(argument).zip(info.root))
    })
}

impl Aliases<'_> {
    fn visit(&mut self, function: Function, expr: Expr, is_target: bool, report: &mut Report) {
        let info = &self.program[expr];
        match info.meaning {
            Meaning::Call(callee) => self.call(function, expr, callee, report),
            Meaning::Builtin(builtin) => {
                if let Some(action) = Action::of_builtin(builtin) {
                    self.record(function, action, self.program.arguments(expr)[0]);
                }
            }
            _ if is_target => self.record(function, Action::Write, expr),
            _ if info.is_loaded => self.record(function, Action::Read, expr),
            _ => {}
        }
    }

    fn record(&mut self, function: Function, action: Action, at: Expr) {
        let Some(root) = self.program[at].root else {
            return;
        };
        let usage = Use { action, at };
        if self.lent[root].is_some() {
            self.direct_uses.push(DirectUse {
                root,
                function,
                usage,
            });
        } else if self.strongest[root].is_none_or(|it| it.action < action) {
            self.strongest[root] = Some(usage);
        }
    }

    fn call(&mut self, caller: Function, call: Expr, callee: Function, report: &mut Report) {
        let program = self.program;
        for (pointer, parameter) in pointers(program, call).zip(program.tree[callee].parameters) {
            let (Some((argument, root)), Some(usage)) = (pointer, self.strongest[parameter]) else {
                continue;
            };
            let loan = Loan {
                root,
                call,
                callee,
                argument,
                usage,
            };
            if let Some(earlier) = self.latest[root].replace(loan)
                && earlier.call == call
                && earlier.usage.action.conflicts_with(usage.action)
                && !report.is_full()
            {
                report.add(self.two_arguments(earlier, loan));
            }
            if self.lent[root].is_some() {
                self.loans.push(loan);
            }
            self.record(caller, usage.action, argument);
        }
    }

    /// Checks that no callee also reaches by name the variable that it is lent.
    ///
    /// A set of variables for each function would be quadratic. So one sweep of the call graph
    /// serves as many roots as a word has bits, and only those that are lent.
    fn check_loans(&mut self, report: &mut Report) {
        let program = self.program;
        let number = |root: Variable| self.lent[root].unwrap_or_default();
        let sweep = |root| number(root) / u128::BITS;
        let bit = |root| 1u128 << (number(root) % u128::BITS);
        self.loans.sort_by_key(|it| sweep(it.root));
        self.direct_uses.sort_by_key(|it| sweep(it.root));
        for loans in self.loans.chunk_by(|a, b| sweep(a.root) == sweep(b.root)) {
            let this = sweep(loans[0].root);
            let uses = &self.direct_uses;
            let uses = &uses[uses.partition_point(|it| sweep(it.root) < this)..];
            let uses = &uses[..uses.partition_point(|it| sweep(it.root) == this)];
            let mut reached = Table::beside(&program.functions, Roots::default());
            for direct in uses {
                reached[direct.function].add(bit(direct.root), direct.usage.action);
            }
            for (function, _) in program.callees_first() {
                for &callee in &program[function].calls {
                    let Roots { used, written } = reached[callee];
                    reached[function].used |= used;
                    reached[function].written |= written;
                }
            }
            for &loan in loans {
                if reached[loan.callee].conflicting(loan.usage.action) & bit(loan.root) != 0
                    && !report.is_full()
                {
                    report.add(self.argument_and_name(loan, uses));
                }
            }
        }
    }

    fn two_arguments(&self, earlier: Loan, later: Loan) -> Diagnostic {
        let (program, tree) = (self.program, self.program.tree);
        let (callee, root) = (
            program.callee_name(later.call),
            program.variable_name(later.root),
        );
        let through = |loan: Loan| format!("`{callee}` {} through this", loan.usage.action.verb());
        let write = match later.usage.action {
            Action::Write => later.usage,
            Action::Read => earlier.usage,
        };
        let message =
            format!("two arguments of `{callee}` point into `{root}`, and one is written");
        Diagnostic::error(tree[later.argument].span, message)
            .with_label(through(later))
            .with_related(tree[earlier.argument].span, through(earlier))
            .with_related(tree[write.at].span, "the write is here")
            .with_note("pointers into one variable alias, even if they point to different parts")
            .with_help("copy one of the values to a variable of its own, and pass that")
    }

    fn argument_and_name(&self, loan: Loan, uses: &[DirectUse]) -> Diagnostic {
        let (program, tree) = (self.program, self.program.tree);
        let (callee, root) = (
            program.callee_name(loan.call),
            program.variable_name(loan.root),
        );
        let message =
            format!("`{callee}` is given a pointer into `{root}`, and also uses it by name");
        let label = format!("`{callee}` {} through this", loan.usage.action.verb());
        let mut error = Diagnostic::error(tree[loan.argument].span, message).with_label(label);
        let mut is_called = Table::beside(&tree.functions, false);
        for function in crate::uses::functions(program, [loan.callee]) {
            is_called[function] = true;
        }
        let direct = uses.iter().find(|it| {
            it.root == loan.root
                && is_called[it.function]
                && it.usage.action.conflicts_with(loan.usage.action)
        });
        if let Some(direct) = direct {
            let user = tree.name(tree[direct.function].name.symbol);
            let label = format!("`{user}` {} `{root}` here", direct.usage.action.verb());
            error = error.with_related(tree[direct.usage.at].span, label);
        }
        error
            .with_note("a function may reach a variable in two ways only if both just read")
            .with_help(format!(
                "use `{root}` only through the pointer, or only by name"
            ))
    }
}

/// The roots of one sweep that a function uses by name, itself or through others.
#[derive(Clone, Copy, Debug, Default)]
struct Roots {
    used: u128,
    written: u128,
}

impl Roots {
    fn add(&mut self, bit: u128, action: Action) {
        self.used |= bit;
        if action == Action::Write {
            self.written |= bit;
        }
    }

    fn conflicting(self, action: Action) -> u128 {
        match action {
            Action::Read => self.written,
            Action::Write => self.used,
        }
    }
}
