//! Where each attribute may stand, the numbers that attributes take, and diagnostic filters.

use ir_core::hash::FastMap;
use wgsl_lang::DiagnosticRule;

use super::Checker;
use crate::arena::List;
use crate::diagnostic::Diagnostic;
use crate::program::Phase;
use crate::tree::{Attribute, AttributeKind, Expr, Filter, RuleName};

/// What attributes stand on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Host {
    Function,
    Statement,
    Member,
    /// A parameter or the result of an entry point.
    Port,
    /// The same of any other function.
    Parameter,
    Var,
    Override,
    /// A declaration that takes none.
    Other,
}

fn name(kind: AttributeKind) -> &'static str {
    use AttributeKind::*;
    match kind {
        Align(_) => "align",
        Binding(_) => "binding",
        BlendSrc(_) => "blend_src",
        Builtin(..) => "builtin",
        Diagnostic(_) => "diagnostic",
        Group(_) => "group",
        Id(_) => "id",
        Interpolate(..) => "interpolate",
        Invariant => "invariant",
        Location(_) => "location",
        MustUse => "must_use",
        Size(_) => "size",
        Stage(stage) => stage.name(),
        SubgroupSize(_) => "subgroup_size",
        WorkgroupSize(_) => "workgroup_size",
    }
}

/// What an attribute may stand on, and that in words.
fn hosts(kind: AttributeKind) -> (&'static [Host], &'static str) {
    use AttributeKind::*;
    match kind {
        Align(_) | Size(_) | BlendSrc(_) => (&[Host::Member], "a member of a struct"),
        Binding(_) | Group(_) => (&[Host::Var], "a buffer, a texture or a sampler"),
        Builtin(..) | Interpolate(..) | Invariant | Location(_) => (
            &[Host::Member, Host::Port],
            "an input or output of an entry point, or a member of a struct",
        ),
        Diagnostic(_) => (
            &[Host::Function, Host::Statement],
            "a function, a block, or a statement that has one",
        ),
        Id(_) => (&[Host::Override], "an override"),
        MustUse | Stage(_) | SubgroupSize(_) | WorkgroupSize(_) => {
            (&[Host::Function], "a function")
        }
    }
}

impl<'t> Checker<'_, 't> {
    /// The attributes of a list, if each belongs there and none repeats. Otherwise there are none.
    #[inline]
    pub(super) fn attributes(
        &mut self,
        list: List<Attribute>,
        host: Host,
    ) -> Option<&'t [Attribute]> {
        let attributes = &self.tree[list];
        (attributes.is_empty() || self.check_places(attributes, host)).then_some(attributes)
    }

    fn check_places(&mut self, attributes: &[Attribute], host: Host) -> bool {
        let mut seen = smallvec::SmallVec::<[Attribute; 8]>::new();
        for &attribute in attributes {
            let Attribute { kind, span } = attribute;
            let (hosts, words) = hosts(kind);
            if !hosts.contains(&host) {
                let error = Diagnostic::error(span, format!("`@{}` cannot stand here", name(kind)));
                self.report
                    .add(error.with_label(format!("it is for {words}")));
                return false;
            }
            let is_twin =
                |it: &&Attribute| std::mem::discriminant(&it.kind) == std::mem::discriminant(&kind);
            if let Some(first) = seen.iter().find(is_twin) {
                let message = match name(first.kind) == name(kind) {
                    true => format!("`@{}` is given twice", name(kind)),
                    false => "an entry point has one stage".into(),
                };
                self.report.add(
                    Diagnostic::error(span, message).with_related(first.span, "first given here"),
                );
                return false;
            }
            if !matches!(kind, AttributeKind::Diagnostic(_)) {
                seen.push(attribute);
            }
        }
        let filters = attributes.iter().filter_map(|it| match it.kind {
            AttributeKind::Diagnostic(filter) => Some(filter),
            _ => None,
        });
        self.filters(filters, false);
        true
    }

    /// Checks the filters of one range. Directives may repeat each other, and attributes may not.
    pub(super) fn filters(&mut self, filters: impl Iterator<Item = Filter>, may_repeat: bool) {
        let mut seen = FastMap::default();
        for filter in filters {
            if let RuleName::Unknown(None, symbol) = filter.rule {
                let name = self.tree.name(symbol);
                let warning =
                    Diagnostic::warning(filter.span, format!("there is no rule `{name}`"));
                self.warn(warning.with_suggestion(name, DiagnosticRule::NAMES.iter().copied()));
            }
            if let Some(earlier) = seen.insert(filter.rule, filter)
                && !(may_repeat && earlier.severity == filter.severity)
            {
                let error = Diagnostic::error(filter.span, "this rule has two filters");
                self.report.add(
                    error.with_related(earlier.span, format!("it is `{}` here", earlier.severity)),
                );
            }
        }
    }

    /// The argument of an attribute: a constant integer that is not negative.
    pub(super) fn attribute_number(&mut self, expr: Expr, what: &str) -> Option<u32> {
        self.expression(expr);
        if !self.integer(expr, what) || !self.known_by(Phase::Const, expr, what) {
            return None;
        }
        let value = self.int(expr)?;
        if value < 0 {
            self.error(
                self.tree[expr].span,
                format!("{what} cannot be negative, and is {value}"),
            );
        }
        value.try_into().ok()
    }
}
