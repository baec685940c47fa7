//! Errors and warnings, as data.

mod render;

use std::fmt;
use std::ops::Range;

use crate::limits;
use crate::tree::Span;

/// Whether a character ends a line. CR and LF together end only one.
pub(crate) fn is_line_break(c: char) -> bool {
    matches!(c, '\n'..='\r' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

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
    /// This and the column are set when the report is finished.
    line: u32,
    column: u32,
}

impl Label {
    fn new(span: Span, message: String) -> Self {
        Self {
            span,
            message,
            line: 0,
            column: 0,
        }
    }

    /// The line where it starts, from 1.
    pub fn line(&self) -> usize {
        self.line as usize
    }

    /// The column where it starts, in characters and from 1.
    pub fn column(&self) -> usize {
        self.column as usize
    }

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
    is_about_spirv: bool,
}

impl Diagnostic {
    #[cold]
    pub(crate) fn new(severity: Severity, span: Span, message: impl Into<String>) -> Self {
        Self(Box::new(Parts {
            severity,
            message: message.into(),
            primary: Label::new(span, String::new()),
            related: Vec::new(),
            notes: Vec::new(),
            help: None,
            is_about_spirv: false,
        }))
    }

    pub(crate) fn error(span: Span, message: impl Into<String>) -> Self {
        Self::new(Severity::Error, span, message)
    }

    pub(crate) fn warning(span: Span, message: impl Into<String>) -> Self {
        Self::new(Severity::Warning, span, message)
    }

    /// A warning of what SPIR-V cannot say, and the WGSL writer gives back.
    pub(crate) fn about_spirv(span: Span, message: impl Into<String>) -> Self {
        let mut warning = Self::warning(span, message);
        warning.0.is_about_spirv = true;
        warning
    }

    #[doc(hidden)]
    pub fn is_about_spirv(&self) -> bool {
        self.0.is_about_spirv
    }

    /// Says something under the diagnostic's own span.
    pub(crate) fn with_label(mut self, message: impl Into<String>) -> Self {
        self.0.primary.message = message.into();
        self
    }

    pub(crate) fn with_related(mut self, span: Span, message: impl Into<String>) -> Self {
        self.0.related.push(Label::new(span, message.into()));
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
        name: &str,
        candidates: impl IntoIterator<Item = &'a str>,
    ) -> Self {
        // A distance takes time by the product of the lengths.
        const STEPS: usize = 1 << 20;
        let (most, folded) = (name.chars().count() / 3, name.to_lowercase());
        let closest = (candidates.into_iter())
            .filter(|it| *it != name && it.len().abs_diff(name.len()) <= name.len() / 3)
            .take(STEPS / name.len().saturating_pow(2).max(1))
            .map(|it| (strsim::osa_distance(&folded, &it.to_lowercase()), it))
            .min_by_key(|&(distance, _)| distance);
        match closest {
            Some((distance, it)) if distance <= most => {
                self.with_help(format!("did you mean `{it}`?"))
            }
            _ => self,
        }
    }

    /// Adds "did you mean", or lists the choices if none is close.
    pub(crate) fn with_choices(self, name: &str, choices: &[&str]) -> Self {
        self.with_help(format!("the choices are `{}`", choices.join("`, `")))
            .with_suggestion(name, choices.iter().copied())
    }

    /// Whether it is an error.
    pub fn severity(&self) -> Severity {
        self.0.severity
    }

    /// What is wrong, in one line.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// Where it is wrong. The span is `0..0` if that is in the options, or the text as a whole.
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

/// One line, as `3:14: error: message`.
impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let severity = match self.severity() {
            Severity::Error => "error",
            Severity::Warning => "warning",
            Severity::Info => "info",
        };
        let Label { line, column, .. } = self.primary();
        if self.primary().span() != (0..0) {
            write!(f, "{line}:{column}: ")?;
        }
        write!(f, "{severity}: {}", render::said(self.message()))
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
        if self.is_full() {
            return;
        }
        self.errors += usize::from(diagnostic.severity() == Severity::Error);
        self.diagnostics.push(diagnostic);
    }

    pub(crate) fn has_errors(&self) -> bool {
        self.errors > 0
    }

    /// Whether there are so many errors that a stage should stop. A message can be slow to make.
    pub(crate) fn is_full(&self) -> bool {
        self.errors >= limits::ERRORS
    }

    /// The warnings, or all diagnostics if one is an error.
    pub(crate) fn finish(mut self, text: &str) -> Result<Vec<Diagnostic>, Error> {
        self.diagnostics.sort_by_key(|it| it.0.primary.span.start);
        self.locate(text);
        match self.has_errors() {
            true => Err(Error(self.diagnostics)),
            false => Ok(self.diagnostics),
        }
    }

    /// Gives each label its line and column, in one pass over the text.
    fn locate(&mut self, text: &str) {
        let mut labels: Vec<&mut Label> = (self.diagnostics.iter_mut())
            .flat_map(|it| std::iter::once(&mut it.0.primary).chain(&mut it.0.related))
            .collect();
        labels.sort_by_key(|it| it.span.start);
        let (mut chars, mut line, mut column) = (text.char_indices().peekable(), 1, 1);
        for label in labels {
            while let Some((at, c)) = chars.next_if(|&(at, _)| at < label.span.start as usize) {
                match is_line_break(c) && !text[at..].starts_with("\r\n") {
                    true => (line, column) = (line + 1, 1),
                    false => column += 1,
                }
            }
            (label.line, label.column) = (line, column);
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

/// A line for each diagnostic.
impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lines: Vec<_> = self.0.iter().map(Diagnostic::to_string).collect();
        f.write_str(&lines.join("\n"))
    }
}

impl std::error::Error for Error {}
