//! The lines of a function, counted as they are started.
//!
//! Text is cut and moved to give a construct a plainer form, so its length says nothing of what
//! was written. Whether a block is empty, or two statements are neighbours, goes by this count.

use ir_core::Value;

use super::Printer;

/// What a line does, where that lets a loop's head hold it.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Statement {
    /// It declares this variable, with a first value.
    Declaration(Value),
    /// It assigns to this variable, or to a part of it.
    Assignment(Value),
    /// It calls a function, or works out a value that nothing uses.
    Evaluation,
    #[default]
    Other,
}

/// A line that has been started.
#[derive(Clone, Copy, Default)]
pub(super) struct Line {
    /// How many lines of the function come before it, plus one.
    pub(super) number: u32,
    /// Where its indent starts, and where its statement does.
    pub(super) start: usize,
    pub(super) text: usize,
    pub(super) statement: Statement,
}

/// A place between two lines.
#[derive(Clone, Copy, Default)]
pub(super) struct Mark {
    pub(super) offset: usize,
    pub(super) before: Line,
}

impl Printer<'_> {
    /// Starts a line.
    #[inline]
    pub(super) fn line(&mut self) {
        self.line_of(Statement::Other);
    }

    /// Starts a line that holds one whole statement.
    #[inline]
    pub(super) fn line_of(&mut self, statement: Statement) {
        let start = self.out.len();
        let text = start + 4 * self.body.indent;
        // A copy of fixed size needs no call.
        while self.out.len() < text {
            self.out.extend_from_slice(&[b' '; 16]);
        }
        self.out.truncate(text);
        let number = self.body.line.number + 1;
        self.body.line = Line {
            number,
            start,
            text,
            statement,
        };
    }

    #[inline]
    pub(super) fn mark(&self) -> Mark {
        Mark {
            offset: self.out.len(),
            before: self.body.line,
        }
    }

    #[inline]
    pub(super) fn lines_since(&self, mark: Mark) -> u32 {
        self.body.line.number - mark.before.number
    }

    /// Takes back all that was written since `mark`.
    pub(super) fn rewind(&mut self, mark: Mark) {
        self.out.truncate(mark.offset);
        self.body.line = mark.before;
    }
}
