//! `enable`, `requires` and `diagnostic`.

use wgsl_lang::{DiagnosticRule, Enable, FilterSeverity, LanguageFeature};

use super::token::Kind;
use super::{Parsed, Parser};
use crate::diagnostic::Diagnostic;
use crate::tree::{Filter, RuleName, Span};

impl Parser<'_, '_> {
    pub(super) fn directive(&mut self, first_declaration: Option<Span>) -> Parsed<()> {
        let (keyword, span) = (self.peek(), self.take());
        if let Some(first) = first_declaration {
            let message = format!(
                "`{}` must come before every declaration",
                keyword.spelling()
            );
            let error = Diagnostic::error(span, message);
            self.report
                .add(error.with_related(first, "move it above this"));
        }
        if keyword == Kind::Diagnostic {
            let filter = self.filter()?;
            self.tree.filters.push(filter);
            return self.semicolon();
        }
        loop {
            self.extension(keyword)?;
            if !self.eat(Kind::Comma) || self.peek() == Kind::Semicolon {
                return self.semicolon();
            }
        }
    }

    fn extension(&mut self, keyword: Kind) -> Parsed<()> {
        let span = self.ident("an extension's name")?.span;
        let name = self.text(span);
        let (enable, feature) = (Enable::from_name(name), LanguageFeature::from_name(name));
        match (keyword, enable, feature) {
            (Kind::Enable, Some(enable), _) => self.tree.enables.push((enable, span)),
            (Kind::Requires, _, Some(_)) => {}
            _ => {
                let (names, other) = match keyword {
                    Kind::Enable => (Enable::NAMES, "requires"),
                    _ => (LanguageFeature::NAMES, "enable"),
                };
                let message = format!("`{}` does not take `{name}`", keyword.spelling());
                let error = Diagnostic::error(span, message);
                self.report.add(if enable.is_some() || feature.is_some() {
                    error.with_help(format!("write `{other} {name};`"))
                } else if name.starts_with("chromium_") {
                    error.with_note("that is an experiment of Chromium's, and no part of WGSL")
                } else {
                    error.with_choices(name, names)
                });
            }
        }
        Ok(())
    }

    /// The parentheses after `diagnostic`, in a directive or an attribute.
    pub(super) fn filter(&mut self) -> Parsed<Filter> {
        let open = self.expect(Kind::OpenParen)?;
        let severity = self.choice("a severity", FilterSeverity::NAMES, FilterSeverity::ALL)?;
        self.expect(Kind::Comma)?;
        let first = self.ident("a rule's name")?;
        let rule = match self.eat(Kind::Dot) {
            true => RuleName::Unknown(Some(first.symbol), self.ident("a rule's name")?.symbol),
            false => DiagnosticRule::from_name(self.text(first.span))
                .map_or(RuleName::Unknown(None, first.symbol), RuleName::Known),
        };
        let span = self.since(first.span);
        self.eat(Kind::Comma);
        self.close(Kind::CloseParen, open)?;
        Ok(Filter {
            severity,
            rule,
            span,
        })
    }
}
