//! The severity that the diagnostic filters give a rule at each place in the text.

use std::cmp::Reverse;

use wgsl_lang::{DiagnosticRule, FilterSeverity};

use crate::arena::List;
use crate::diagnostic::Severity;
use crate::tree::{Attribute, AttributeKind, Block, Filter, RuleName, Span, StmtKind, Tree};

pub(super) struct Filters {
    /// Each offset at which the severity changes, in order. The first is 0.
    changes: Vec<(u32, FilterSeverity)>,
}

impl Filters {
    pub(super) fn new(tree: &Tree<'_>, rule: DiagnosticRule) -> Self {
        let names_rule = |filter: &Filter| filter.rule == RuleName::Known(rule);
        let directive = tree.filters.iter().find(|it| names_rule(it));
        let global = directive.map_or(FilterSeverity::Error, |it| it.severity);
        let severity = |attribute: &Attribute| match attribute.kind {
            AttributeKind::Diagnostic(filter) if names_rule(&filter) => Some(filter.severity),
            _ => None,
        };
        let mut ranges = Vec::new();
        if tree
            .attributes
            .all()
            .iter()
            .any(|it| severity(it).is_some())
        {
            for_each_range(tree, |attributes, end| {
                for attribute in &tree[attributes] {
                    let start = attribute.span.start;
                    ranges.extend(severity(attribute).map(|it| (Span { start, end }, it)));
                }
            });
        }
        ranges.sort_by_key(|(span, _)| (span.start, Reverse(span.end)));

        // Ranges nest, so the end of one brings back the severity of the one around it.
        let mut changes = vec![(0, global)];
        let mut open = Vec::<(u32, FilterSeverity)>::new();
        let mut current = global;
        for (span, severity) in ranges {
            while let Some(change) = open.pop_if(|(end, _)| *end <= span.start) {
                changes.push(change);
                current = change.1;
            }
            open.push((span.end, current));
            changes.push((span.start, severity));
            current = severity;
        }
        changes.extend(open.into_iter().rev());
        Self { changes }
    }

    /// `None` where the rule is off.
    pub(super) fn severity(&self, at: Span) -> Option<Severity> {
        let after = self.changes.partition_point(|it| it.0 <= at.start);
        match self.changes[after - 1].1 {
            FilterSeverity::Error => Some(Severity::Error),
            FilterSeverity::Warning => Some(Severity::Warning),
            FilterSeverity::Info => Some(Severity::Info),
            FilterSeverity::Off => None,
        }
    }

    pub(super) fn is_off_everywhere(&self) -> bool {
        self.changes.iter().all(|it| it.1 == FilterSeverity::Off)
    }
}

/// Visits each list of attributes that can hold a filter, with the end of what it applies to.
fn for_each_range(tree: &Tree<'_>, mut visit: impl FnMut(List<Attribute>, u32)) {
    for (_, function) in tree.functions.iter() {
        visit(function.attributes, function.body.span.end);
        visit(function.body.attributes, function.body.span.end);
    }
    for (_, stmt) in tree.stmts.iter() {
        let mut end = stmt.span.end;
        let mut block = |block: Block| {
            end = end.max(block.span.end);
            visit(block.attributes, block.span.end);
        };
        match stmt.kind {
            StmtKind::Block(body) | StmtKind::For { body, .. } => block(body),
            StmtKind::If { clauses, otherwise } => {
                let bodies = tree[clauses].iter().map(|it| it.body);
                bodies.chain(otherwise).for_each(block);
            }
            StmtKind::Loop { body, continuing } => {
                continuing.into_iter().chain([body]).for_each(block);
            }
            StmtKind::Switch {
                body_attributes,
                cases,
                ..
            } => {
                tree[cases].iter().for_each(|it| block(it.body));
                visit(body_attributes, end);
            }
            _ => {}
        }
        visit(stmt.attributes, end);
    }
}
