//! What each builtin needs and gives.

use wgsl_lang::{
    Access, BuiltinFunction, BuiltinValue, DiagnosticRule, ShaderStage, Texture, Uniformity,
};

use super::filters::Filters;
use crate::diagnostic::Severity;
use crate::program::{Port, Program};
use crate::tree::{Expr, Span, Variable};
use crate::types::TypeKind;

/// The invocations that must agree.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Scope {
    /// A workgroup, or a draw. Barriers and derivatives need this.
    Group,
    /// Subgroup and quad operations need only this.
    Subgroup,
}

impl Scope {
    pub(super) fn rule(self) -> DiagnosticRule {
        match self {
            Self::Group => DiagnosticRule::DerivativeUniformity,
            Self::Subgroup => DiagnosticRule::SubgroupUniformity,
        }
    }
}

/// How the result of a builtin varies between invocations.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Variation {
    Never,
    WithArguments,
    Always,
}

/// The rules of one scope, under a program's filters.
pub(super) struct Rules<'a> {
    pub program: &'a Program<'a>,
    pub scope: Scope,
    pub filters: Filters,
}

impl<'a> Rules<'a> {
    pub(super) fn new(program: &'a Program<'a>, scope: Scope) -> Self {
        Self {
            program,
            scope,
            filters: Filters::new(program.tree, scope.rule()),
        }
    }

    /// How bad it is if a call is not uniform, where that matters at all.
    pub(super) fn severity(&self, function: BuiltinFunction, call: Span) -> Option<Severity> {
        match (function.uniformity()?, self.scope) {
            (Uniformity::Barrier, Scope::Group) => Some(Severity::Error),
            (Uniformity::Derivative, Scope::Group) | (Uniformity::Subgroup, Scope::Subgroup) => {
                self.filters.severity(call)
            }
            _ => None,
        }
    }

    pub(super) fn variation(&self, function: BuiltinFunction, arguments: &[Expr]) -> Variation {
        use BuiltinFunction::*;
        match function {
            WorkgroupUniformLoad => Variation::Never,
            AtomicAdd
            | AtomicAnd
            | AtomicCompareExchangeWeak
            | AtomicExchange
            | AtomicLoad
            | AtomicMax
            | AtomicMin
            | AtomicOr
            | AtomicSub
            | AtomicXor => Variation::Always,
            TextureLoad => match self.program.types.kind(self.program[arguments[0]].ty) {
                TypeKind::Texture(Texture::Storage(_, _, Access::ReadWrite)) => Variation::Always,
                _ => Variation::WithArguments,
            },
            // A whole subgroup gets one result, but WGSL still counts the arguments.
            SubgroupAdd
            | SubgroupAll
            | SubgroupAnd
            | SubgroupAny
            | SubgroupBallot
            | SubgroupBroadcast
            | SubgroupBroadcastFirst
            | SubgroupMax
            | SubgroupMin
            | SubgroupMul
            | SubgroupOr
            | SubgroupXor
                if self.scope == Scope::Subgroup =>
            {
                Variation::WithArguments
            }
            _ if function.uniformity().is_some() => Variation::Always,
            _ => Variation::WithArguments,
        }
    }

    /// Whether a parameter of an entry point is uniform. A struct is only if all its members are.
    pub(super) fn is_uniform_input(&self, parameter: Variable, stage: ShaderStage) -> bool {
        let info = &self.program[parameter];
        match self.program.types.members(info.ty) {
            [] => self.is_uniform_port(info.port, stage),
            members => members
                .iter()
                .all(|it| self.is_uniform_port(it.port, stage)),
        }
    }

    fn is_uniform_port(&self, port: Port, stage: ShaderStage) -> bool {
        use BuiltinValue::*;
        match port.builtin {
            Some(WorkgroupId | NumWorkgroups | NumSubgroups) => true,
            Some(SubgroupSize) => stage == ShaderStage::Compute,
            Some(SubgroupId) => self.scope == Scope::Subgroup,
            _ => false,
        }
    }
}

/// The index of the argument that must be uniform, and what it is called.
pub(super) fn uniform_argument(function: BuiltinFunction) -> Option<(usize, &'static str)> {
    use BuiltinFunction::*;
    match function {
        WorkgroupUniformLoad => Some((0, "pointer")),
        SubgroupShuffleUp | SubgroupShuffleDown => Some((1, "delta")),
        SubgroupShuffleXor => Some((1, "mask")),
        _ => None,
    }
}
