//! The rules that need a whole function: uniformity and aliasing.

mod alias;
mod uniformity;

use crate::arena::Run;
use crate::diagnostic::Report;
use crate::program::Program;
use crate::tree::{Expr, ExprKind, Function, GlobalKind, Variable};
use crate::types::{Memory, Type, TypeKind};

pub(crate) fn analyze(program: &Program<'_>, report: &mut Report) {
    alias::check(program, report);
    uniformity::check(program, report);
}

impl Program<'_> {
    /// Each function and its expressions, after the functions that it calls.
    fn callees_first(&self) -> impl Iterator<Item = (Function, Run<Expr>)> {
        let globals = self.order.iter().map(|&global| &self.tree[global]);
        globals.filter_map(|global| match global.kind {
            GlobalKind::Function(function) => Some((function, global.exprs)),
            _ => None,
        })
    }

    fn arguments(&self, call: Expr) -> &[Expr] {
        match self.tree[call].kind {
            ExprKind::Call { arguments, .. } => &self.tree[arguments],
            _ => &[],
        }
    }

    /// The memory of a pointer type, and the type that it stores.
    fn pointee(&self, ty: Type) -> Option<(Memory, Type)> {
        match self.types.kind(ty) {
            TypeKind::Pointer(memory, store) => Some((memory, store)),
            _ => None,
        }
    }

    fn is_module_var(&self, variable: Variable) -> bool {
        let memory = self[variable].memory;
        memory.is_some_and(|it| it.space != wgsl_lang::AddressSpace::Function)
    }

    fn variable_name(&self, variable: Variable) -> &str {
        self.tree.name(self.tree[variable].name.symbol)
    }

    /// The name of the function that a call calls.
    fn callee_name(&self, call: Expr) -> &str {
        match self.tree[call].kind {
            ExprKind::Call { callee, .. } => match self.tree[callee].kind {
                ExprKind::Name { symbol, .. } => self.tree.name(symbol),
                _ => "",
            },
            _ => "",
        }
    }
}
