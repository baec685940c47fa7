//! Diagnostics as text, with the lines that they point at.

use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

use super::{Diagnostic, Error, Label, Severity, is_line_break};

/// How much of a line is shown on each side of where a label starts, in bytes.
const REACH: usize = 100;
/// The characters of a message that are shown. One can quote a name of any length.
const MESSAGE_CHARS: usize = 1000;

impl Diagnostic {
    /// The message and the lines that it points at, as rustc shows them, with no newline at the
    /// end. `text` is the text that was read.
    pub fn render(&self, text: &str, file_name: &str) -> String {
        self.render_with(&Renderer::plain(), text, file_name)
    }

    #[doc(hidden)]
    pub fn render_with(&self, renderer: &Renderer, text: &str, file_name: &str) -> String {
        let level = match self.severity() {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
            Severity::Info => Level::INFO,
        };
        let (mut origin, mut excerpts) = (Origin::path(harmless(file_name)), Vec::new());
        // An error about the options, or the text as a whole, has no place.
        if self.primary().span() != (0..0) {
            origin = (origin.line(self.primary().line())).char_column(self.primary().column());
            excerpts = self.excerpts(text);
        }
        let notes = self.notes().iter().map(|it| Level::NOTE.message(said(it)));
        let group = Group::with_title(level.primary_title(said(self.message())))
            .element(origin)
            .elements(excerpts.iter().map(|it| it.snippet(text, self.primary())))
            .elements(notes)
            .elements(self.help().map(|it| Level::HELP.message(said(it))));
        // The excerpts are short already.
        renderer.clone().term_width(8 * REACH).render(&[group])
    }

    fn excerpts(&self, text: &str) -> Vec<Excerpt<'_>> {
        let mut labels: Vec<_> = std::iter::once(self.primary())
            .chain(self.related())
            .collect();
        labels.sort_by_key(|it| it.span.start);
        let mut excerpts: Vec<Excerpt> = Vec::new();
        for label in labels {
            let start = text.floor_char_boundary(label.span().start);
            match excerpts.last_mut() {
                Some(last) if start <= last.bytes.end => last.labels.push(label),
                _ => excerpts.push(Excerpt::around(text, start, label)),
            }
        }
        excerpts
    }
}

impl Error {
    /// Each diagnostic as [`Diagnostic::render`] gives it, with empty lines between.
    pub fn render(&self, text: &str, file_name: &str) -> String {
        let each = self
            .diagnostics()
            .iter()
            .map(|it| it.render(text, file_name));
        each.collect::<Vec<_>>().join("\n\n")
    }
}

/// A line, or a part of a long one, and the labels that start in it.
struct Excerpt<'d> {
    bytes: Range<usize>,
    labels: Vec<&'d Label>,
}

impl<'d> Excerpt<'d> {
    fn around(text: &str, at: usize, label: &'d Label) -> Self {
        let before = &text[text.floor_char_boundary(at.saturating_sub(REACH))..at];
        let after = &text[at..text.floor_char_boundary(at + REACH)];
        let before = before.rsplit(is_line_break).next().map_or(0, str::len);
        let after = after.split(is_line_break).next().map_or(0, str::len);
        Self {
            bytes: at - before..at + after,
            labels: vec![label],
        }
    }

    fn snippet(
        &self,
        text: &str,
        primary: &Label,
    ) -> Snippet<'d, annotate_snippets::Annotation<'d>> {
        let Range { start, end } = self.bytes;
        let cut = |beside: Option<char>| {
            if beside.is_none_or(is_line_break) {
                ""
            } else {
                "..."
            }
        };
        let (head, tail) = (
            cut(text[..start].chars().next_back()),
            cut(text[end..].chars().next()),
        );
        let offset = |at: usize| {
            let at = text.floor_char_boundary(at.clamp(start, end));
            head.len() + harmless(&text[start..at]).len()
        };
        let annotations = self.labels.iter().map(|&label| {
            let kind = match std::ptr::eq(label, primary) {
                true => AnnotationKind::Primary,
                false => AnnotationKind::Context,
            };
            let message = Some(said(label.message())).filter(|it| !it.is_empty());
            kind.span(offset(label.span().start)..offset(label.span().end))
                .label(message)
        });
        Snippet::source(format!("{head}{}{tail}", harmless(&text[start..end])))
            .line_start(self.labels[0].line())
            .annotations(annotations)
    }
}

/// Text that cannot steer a terminal, or turn the direction of what follows.
fn harmless(text: &str) -> String {
    let steers = |it: char| {
        it.is_control() && it != '\t'
            || matches!(it, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    text.replace(steers, "\u{fffd}")
}

/// A message, which may have several lines, made harmless and bounded.
pub(super) fn said(message: &str) -> String {
    let line = |line: &str| match line.char_indices().nth(MESSAGE_CHARS) {
        Some((end, _)) => harmless(&line[..end]) + "...",
        None => harmless(line),
    };
    message.split('\n').map(line).collect::<Vec<_>>().join("\n")
}
