//! Diagnostics as text, with the lines that they point at.

use annotate_snippets::{Annotation, AnnotationKind, Group, Level, Origin, Renderer, Snippet};

use super::{Diagnostic, Error, Label, Severity, is_line_break};

/// How much of a line is shown on each side of where a label starts, in bytes.
const REACH: usize = 100;
/// Labels within so many lines share an excerpt, which costs a byte for each line that it skips.
const NEAR_LINES: usize = 2000;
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
        let (path, primary) = (harmless(file_name), self.primary());
        let mut group = Group::with_title(level.primary_title(said(self.message())));
        let is_near = |it: &&Label| it.line().abs_diff(primary.line()) <= NEAR_LINES;
        let (near, far): (Vec<_>, _) = self.related().iter().partition(is_near);
        let mut excerpts = Vec::from_iter(far.into_iter().map(|it| Excerpt::new(text, it, &[])));
        // An error about the options, or the text as a whole, has no place.
        match primary.span() == (0..0) {
            true => group = group.element(Origin::path(&path)),
            false => excerpts.insert(0, Excerpt::new(text, primary, &near)),
        }
        let notes = self.notes().iter().map(|it| Level::NOTE.message(said(it)));
        let group = group
            .elements(excerpts.iter().map(|it| it.snippet(&path, primary)))
            .elements(notes)
            .elements(self.help().map(|it| Level::HELP.message(said(it))));
        // The excerpts are short already.
        let rendered = renderer.clone().term_width(8 * REACH).render(&[group]);
        (excerpts.iter()).fold(rendered, |rendered, it| {
            it.with_true_column(rendered, &path)
        })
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

/// The lines that some labels start on, cut short around them, with empty lines between.
struct Excerpt<'d> {
    source: String,
    first_line: usize,
    /// The one whose place heads the excerpt.
    main: &'d Label,
    /// Each label, and its start and end in `source`.
    marks: Vec<(&'d Label, usize, usize)>,
}

impl<'d> Excerpt<'d> {
    fn new(text: &str, main: &'d Label, others: &[&'d Label]) -> Self {
        let mut labels = [&[main], others].concat();
        labels.sort_by_key(|it| it.span.start);
        let first_line = labels[0].line();
        let (mut source, mut marks, mut line) = (String::new(), Vec::new(), first_line);
        let mut rest = &labels[..];
        while let Some(first) = rest.first() {
            let (start, end) = window(text, first.span().start);
            if first.line() == line + 2 {
                // The renderer shows one line between two others, so it must be the true one.
                let before = text[..start].strip_suffix("\r\n");
                let before = before.or(text[..start].strip_suffix(is_line_break));
                let (from, to) = before.map_or((start, start), |it| window(text, it.len()));
                source.extend(["\n", &shown(text, from, to)]);
                line += 1;
            }
            source += &"\n".repeat(first.line() - line);
            line = first.line();

            let base = source.len() + ellipsis(text[..start].chars().next_back()).len();
            let offset = |at: usize| {
                let at = text.floor_char_boundary(at.clamp(start, end));
                base + harmless(&text[start..at]).len()
            };
            let count = rest.partition_point(|it| it.span().start <= end).max(1);
            let mark = |&it: &&'d Label| (it, offset(it.span().start), offset(it.span().end));
            marks.extend(rest[..count].iter().map(mark));
            source += &shown(text, start, end);
            rest = &rest[count..];
        }
        Self {
            source,
            first_line,
            main,
            marks,
        }
    }

    fn snippet<'a>(&'a self, path: &'a str, primary: &Label) -> Snippet<'a, Annotation<'a>> {
        let annotations = self.marks.iter().map(|&(label, start, end)| {
            let kind = match std::ptr::eq(label, primary) {
                true => AnnotationKind::Primary,
                false => AnnotationKind::Context,
            };
            let message = Some(said(label.message())).filter(|it| !it.is_empty());
            kind.span(start..end).label(message)
        });
        let snippet = Snippet::source(&self.source).path(path);
        snippet.line_start(self.first_line).annotations(annotations)
    }

    /// The renderer counts the column in the excerpt, which may lack the start of the line.
    fn with_true_column(&self, rendered: String, path: &str) -> String {
        let mark = self.marks.iter().find(|it| std::ptr::eq(it.0, self.main));
        let before = self.source[..mark.map_or(0, |it| it.1)].chars().rev();
        let counted = 1 + before.take_while(|&it| it != '\n').count();
        let place = |column| format!("{path}:{}:{column}\n", self.main.line());
        rendered.replacen(&place(counted), &place(self.main.column()), 1)
    }
}

/// The start and the end of what is shown of the line around a byte.
fn window(text: &str, at: usize) -> (usize, usize) {
    let at = text.floor_char_boundary(at);
    let before = &text[text.floor_char_boundary(at.saturating_sub(REACH))..at];
    let after = &text[at..text.floor_char_boundary(at + REACH)];
    let before = before.rsplit(is_line_break).next().map_or(0, str::len);
    let after = after.split(is_line_break).next().map_or(0, str::len);
    (at - before, at + after)
}

fn shown(text: &str, start: usize, end: usize) -> String {
    let head = ellipsis(text[..start].chars().next_back());
    let tail = ellipsis(text[end..].chars().next());
    [head, &harmless(&text[start..end]), tail].concat()
}

/// What stands for the rest of a line, given the character beside what is shown.
fn ellipsis(beside: Option<char>) -> &'static str {
    if beside.is_none_or(is_line_break) {
        ""
    } else {
        "..."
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
