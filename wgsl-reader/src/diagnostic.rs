//! Errors and warnings, as data.

use std::fmt;
use std::ops::Range;

use crate::tree::Span;

/// How much a [`Diagnostic`] matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Severity {
    /// The text is refused.
    Error,
    /// The text is read, and something in it needs a look.
    Warning,
    /// A finding that a diagnostic filter has lowered to `info`.
    Info,
}

/// A part of the text, and what to say about it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Label {
    span: Span,
    message: String,
}

impl Label {
    /// The bytes of the text.
    pub fn span(&self) -> Range<usize> {
        self.span.range()
    }

    /// What to say there. It may be empty.
    pub fn message(&self) -> &str {
        &self.message
    }
}

/// An error or a warning about a WGSL text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic(Box<Parts>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Parts {
    severity: Severity,
    message: String,
    primary: Label,
    related: Vec<Label>,
    notes: Vec<String>,
    help: Option<String>,
}

impl Diagnostic {
    #[cold]
    pub(crate) fn new(severity: Severity, span: Span, message: impl Into<String>) -> Self {
        Self(Box::new(Parts {
            severity,
            message: message.into(),
            primary: Label {
                span,
                message: String::new(),
            },
            related: Vec::new(),
            notes: Vec::new(),
            help: None,
        }))
    }

    pub(crate) fn error(span: Span, message: impl Into<String>) -> Self {
        Self::new(Severity::Error, span, message)
    }

    pub(crate) fn warning(span: Span, message: impl Into<String>) -> Self {
        Self::new(Severity::Warning, span, message)
    }

    /// Says something under the diagnostic's own span.
    pub(crate) fn with_label(mut self, message: impl Into<String>) -> Self {
        self.0.primary.message = message.into();
        self
    }

    pub(crate) fn with_related(mut self, span: Span, message: impl Into<String>) -> Self {
        let message = message.into();
        self.0.related.push(Label { span, message });
        self
    }

    pub(crate) fn with_note(mut self, note: impl Into<String>) -> Self {
        self.0.notes.push(note.into());
        self
    }

    pub(crate) fn with_help(mut self, help: impl Into<String>) -> Self {
        self.0.help = Some(help.into());
        self
    }

    /// Adds "did you mean", if one of the candidates is close to the name.
    pub(crate) fn with_suggestion<'a>(
        self,
        _name: &str,
        _candidates: impl IntoIterator<Item = &'a str>,
    ) -> Self {
        self // todo!()
    }

    /// Whether it is an error.
    pub fn severity(&self) -> Severity {
        self.0.severity
    }

    /// What is wrong, in one line.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// Where it is wrong.
    pub fn primary(&self) -> &Label {
        &self.0.primary
    }

    /// Other places that bear on it, such as an earlier declaration.
    pub fn related(&self) -> &[Label] {
        &self.0.related
    }

    /// Facts that explain it, such as the overloads of a builtin.
    pub fn notes(&self) -> &[String] {
        &self.0.notes
    }

    /// What to try, such as a name that is close.
    pub fn help(&self) -> Option<&str> {
        self.0.help.as_deref()
    }
}

/// What the stages have found so far.
#[derive(Debug, Default)]
pub(crate) struct Report {
    diagnostics: Vec<Diagnostic>,
    errors: usize,
}

impl Report {
    #[cold]
    pub(crate) fn add(&mut self, diagnostic: Diagnostic) {
        self.errors += usize::from(diagnostic.severity() == Severity::Error);
        self.diagnostics.push(diagnostic);
    }

    pub(crate) fn has_errors(&self) -> bool {
        self.errors > 0
    }

    /// Whether there are so many errors that a stage should stop. A message can be slow to make.
    pub(crate) fn is_full(&self) -> bool {
        self.errors >= crate::limits::ERRORS
    }

    /// The warnings, or all diagnostics if one is an error.
    pub(crate) fn finish(mut self, _text: &str) -> Result<Vec<Diagnostic>, Error> {
        self.diagnostics.sort_by_key(|it| it.0.primary.span.start);
        match self.has_errors() {
            true => Err(Error(self.diagnostics)),
            false => Ok(self.diagnostics),
        }
    }
}

/// Why a text was refused.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(Vec<Diagnostic>);

impl Error {
    /// The errors and the warnings, in the order of the text. At least one is an error.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.0
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|it| writeln!(f, "{it:?}")) // todo!()
    }
}

impl std::error::Error for Error {}
