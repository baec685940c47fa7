//! An error in IR text.

use std::fmt;
use std::ops::Range;

/// What is wrong with IR text, and where.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}:{}: {}", .0.line, .0.column, .0.message)]
pub struct ParseError(Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Details {
    message: String,
    span: Range<usize>,
    line: usize,
    column: usize,
}

impl ParseError {
    #[cold]
    pub(super) fn new(text: &str, span: Range<usize>, message: impl fmt::Display) -> Self {
        let before = &text[..span.start];
        let last_line = before.rsplit('\n').next().unwrap_or_default();
        Self(Box::new(Details {
            message: message.to_string(),
            span,
            line: before.matches('\n').count() + 1,
            column: last_line.trim_start_matches('\u{feff}').chars().count() + 1,
        }))
    }

    /// What is wrong, without the position.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The bytes of the text that are at fault.
    pub fn span(&self) -> Range<usize> {
        self.0.span.clone()
    }

    /// The line, counted from 1.
    pub fn line(&self) -> usize {
        self.0.line
    }

    /// The column in characters, counted from 1.
    pub fn column(&self) -> usize {
        self.0.column
    }
}
