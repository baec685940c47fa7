//! Explains a failure: the call, the branch that steers it, and the value that may differ.

use wgsl_lang::{AddressSpace, BuiltinFunction, Uniformity};

use super::Failure;
use super::rules::{Rules, Scope, uniform_argument};
use crate::diagnostic::Diagnostic;
use crate::program::{Meaning, Program};
use crate::tree::{Expr, Variable};

#[cold]
pub(super) fn explain(rules: &Rules<'_>, failure: &Failure) -> Diagnostic {
    let program = rules.program;
    let span = |expr: Expr| program.tree[expr].span;
    let (demand, need, source) = (failure.demand, failure.demand.need, failure.source);
    let Meaning::Builtin(builtin) = program[need.builtin].meaning else {
        unreachable!("a need starts from a builtin");
    };
    let within = match rules.scope {
        Scope::Group => "",
        Scope::Subgroup => " within a subgroup",
    };
    let argument = uniform_argument(builtin).filter(|_| need.is_for_argument);
    let mut diagnostic = match argument {
        Some((index, name)) => {
            let message = format!("the {name} of `{builtin}` must be uniform{within}");
            let argument = program.arguments(need.builtin)[index];
            Diagnostic::new(need.severity, span(argument), message)
                .with_label("this may differ between invocations")
        }
        None => {
            let message = format!("`{builtin}` must be called in uniform control flow{within}");
            Diagnostic::new(need.severity, span(need.builtin), message)
                .with_label("some invocations may not make this call with the others")
        }
    };

    let mut related = Vec::new();
    let nearest = need.branch.or(failure.trail.first_branch);
    if let Some(branch) = nearest {
        related.push((branch, "control flow depends on this".into()));
    }
    if demand.call != need.builtin {
        let callee = program.callee_name(demand.call);
        related.push(match demand.argument {
            Some(argument) => (argument, format!("`{callee}` needs this to be uniform")),
            None => (
                demand.call,
                format!("`{builtin}` is reached through this call"),
            ),
        });
    }
    if let Some(branch) = failure.trail.last_branch.filter(|&it| Some(it) != nearest) {
        related.push((branch, "that in turn depends on this branch".into()));
    }
    if let Some(call) = source.through {
        let callee = program.callee_name(call);
        related.push((call, format!("the value comes out of `{callee}`")));
    }
    related.push((source.origin, describe(rules, source.origin)));
    for (expr, label) in related {
        diagnostic = diagnostic.with_related(span(expr), label);
    }

    if let Some(note) = note(program, source.origin) {
        diagnostic = diagnostic.with_note(note);
    }
    if builtin.uniformity() != Some(Uniformity::Barrier) {
        let rule = rules.scope.rule();
        let note = format!("`@diagnostic(off, {rule})` around the call of `{builtin}` allows this");
        diagnostic = diagnostic.with_note(note);
    }
    diagnostic.with_help(match argument {
        Some(_) if rules.scope == Scope::Subgroup => {
            "`subgroupShuffle` takes an index that may differ between invocations"
        }
        Some(_) => "index with a value that is the same for the whole workgroup",
        None => remedy(builtin),
    })
}

fn remedy(builtin: BuiltinFunction) -> &'static str {
    match builtin {
        BuiltinFunction::TextureSample | BuiltinFunction::TextureSampleBias => {
            "sample before the branch, or use `textureSampleLevel` or `textureSampleGrad`"
        }
        BuiltinFunction::TextureSampleCompare => {
            "sample before the branch, or use `textureSampleCompareLevel`"
        }
        _ => "move the call to where every invocation reaches it",
    }
}

/// The variable whose value or contents a source reads.
fn variable(program: &Program<'_>, origin: Expr) -> Option<Variable> {
    match program[origin].meaning {
        Meaning::Variable(named) => Some(program[origin].root.unwrap_or(named)),
        _ => None,
    }
}

fn space(program: &Program<'_>, variable: Variable) -> Option<AddressSpace> {
    let info = &program[variable];
    let memory = info.memory.or(program.pointee(info.ty).map(|it| it.0));
    memory.map(|it| it.space)
}

fn describe(rules: &Rules<'_>, origin: Expr) -> String {
    let program = rules.program;
    let Some(variable) = variable(program, origin) else {
        let builtin = program.callee_name(origin);
        return format!("the result of `{builtin}` may differ between invocations");
    };
    let name = program.variable_name(variable);
    let verb = match program[variable].memory {
        Some(_) => "is in",
        None => "points to",
    };
    match space(program, variable) {
        Some(AddressSpace::Private) => {
            format!("`{name}` {verb} `private` memory, which each invocation has for itself")
        }
        Some(space) => format!("`{name}` {verb} `{space}` memory that invocations can write"),
        None => format!("the input `{name}` may differ between invocations"),
    }
}

fn note(program: &Program<'_>, origin: Expr) -> Option<&'static str> {
    let variable = variable(program, origin)?;
    match space(program, variable) {
        Some(AddressSpace::Workgroup) => Some("`workgroupUniformLoad` gives a uniform value"),
        Some(AddressSpace::Storage) => Some("a buffer with `read` access gives uniform values"),
        Some(_) => None,
        None => (program.types.members(program[variable].ty).len() > 1)
            .then_some("a struct is uniform only if all its members are"),
    }
}
