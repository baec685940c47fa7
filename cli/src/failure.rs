//! Why a command failed, as the user sees it.

use std::fmt::Display;
use std::io::Write;
use std::ops::Range;
use std::path::Path;
use std::process::ExitCode;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use wgsl_reader::Diagnostic;

use crate::load::is_standard_stream;

pub(crate) type Result<T> = std::result::Result<T, Failure>;

#[derive(Clone, Copy)]
enum Status {
    Refused = 1,
    WrongCall = 2,
}

/// A rendered message and its exit status. The renderer disarms control characters in shader text.
#[derive(Clone)]
pub(crate) struct Failure {
    status: Status,
    rendered: String,
}

impl Failure {
    /// The arguments make no sense, whatever the files hold.
    pub(crate) fn wrong_call(message: impl Display) -> Self {
        Self::new(Status::WrongCall, title(message))
    }

    /// The job could not be done.
    pub(crate) fn refused(message: impl Display) -> Self {
        Self::new(Status::Refused, title(message))
    }

    /// A fault of a file as a whole.
    pub(crate) fn in_file(path: &Path, message: impl Display) -> Self {
        Self::refused(format_args!("{}: {message}", name(path)))
    }

    /// A fault at `span` of a file's text, shown with its line, column and source.
    pub(crate) fn in_text(
        path: &Path,
        text: &str,
        span: Range<usize>,
        message: impl Display,
    ) -> Self {
        // The renderer lays out all the text that it is given, and a file may be huge.
        let line_start = text[..span.start].rfind('\n').map_or(0, |at| at + 1);
        let line = text[line_start..].lines().next().unwrap_or_default();
        let within = |offset: usize| (offset - line_start).min(line.len());
        let snippet = Snippet::source(line)
            .path(name(path))
            .line_start(text[..line_start].matches('\n').count() + 1)
            .annotation(AnnotationKind::Primary.span(within(span.start)..within(span.end)));
        Self::new(Status::Refused, title(message).element(snippet))
    }

    /// The errors of a WGSL text, with its warnings.
    pub(crate) fn of_diagnostics(path: &Path, text: &str, all: &[Diagnostic]) -> Self {
        Self {
            status: Status::Refused,
            rendered: render(path, text, all),
        }
    }

    fn new(status: Status, group: Group<'_>) -> Self {
        let rendered = Renderer::styled().render(&[group]);
        Self { status, rendered }
    }

    /// Both messages, with this one's status.
    pub(crate) fn and(mut self, other: Self) -> Self {
        self.rendered = format!("{self}\n{other}");
        self
    }

    pub(crate) fn with_note(mut self, note: impl Display) -> Self {
        self.rendered = format!("{self}\n{}", remark(Level::NOTE, note));
        self
    }

    /// The message, with no colour and no heading.
    pub(crate) fn plain_text(&self) -> String {
        let text = anstream::adapter::strip_str(&self.rendered).to_string();
        let text = text.strip_prefix("error: ").unwrap_or(&text);
        text.into()
    }

    /// Prints the message, and gives the exit status.
    pub(crate) fn report(&self) -> ExitCode {
        tell(&self.rendered);
        ExitCode::from(self.status as u8)
    }
}

impl Display for Failure {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.rendered)
    }
}

/// Rendered warnings and notes about a job that succeeded.
#[derive(Default)]
pub(crate) struct Remarks {
    lines: Vec<String>,
    /// What `--report` has to say of it.
    pub(crate) pipelines: Option<wgsl_writer::report::Report>,
}

impl Remarks {
    pub(crate) fn warn(&mut self, path: &Path, message: impl Display) {
        self.add(Level::WARNING, path, message);
    }

    pub(crate) fn note(&mut self, path: &Path, message: impl Display) {
        self.add(Level::NOTE, path, message);
    }

    /// Adds the warnings of a WGSL text.
    pub(crate) fn add_diagnostics(&mut self, path: &Path, text: &str, all: &[Diagnostic]) {
        if !all.is_empty() {
            self.lines.push(render(path, text, all));
        }
    }

    pub(crate) fn lines(&self) -> &[String] {
        &self.lines
    }

    fn add(&mut self, level: Level<'_>, path: &Path, message: impl Display) {
        self.lines
            .push(remark(level, format_args!("{}: {message}", name(path))));
    }

    pub(crate) fn extend(&mut self, more: Self) {
        self.lines.extend(more.lines);
    }

    pub(crate) fn prepend(&mut self, earlier: Self) {
        self.lines.splice(..0, earlier.lines);
    }

    pub(crate) fn report(&self) {
        self.lines.iter().for_each(tell);
    }
}

fn render(path: &Path, text: &str, all: &[Diagnostic]) -> String {
    let (renderer, name) = (Renderer::styled(), name(path));
    Vec::from_iter(all.iter().map(|it| it.render_with(&renderer, text, &name))).join("\n\n")
}

/// Prints a warning at once.
pub(crate) fn warn(message: impl Display) {
    tell(remark(Level::WARNING, message));
}

fn remark(level: Level<'_>, message: impl Display) -> String {
    let title = level.primary_title(message.to_string());
    Renderer::styled().render(&[Group::with_title(title)])
}

/// Prints a line on standard error, without colour where `NO_COLOR` or a pipe asks for none.
pub(crate) fn tell(line: impl Display) {
    // There is nowhere left to report that this failed.
    let _ = writeln!(anstream::stderr(), "{line}");
}

fn title(message: impl Display) -> Group<'static> {
    Group::with_title(Level::ERROR.primary_title(message.to_string()))
}

/// What a message calls a file.
pub(crate) fn name(path: &Path) -> String {
    if is_standard_stream(path) {
        "<stdin>".into()
    } else {
        path.display().to_string()
    }
}
