//! Text that is written a line at a time, and wrapped to fit.
//!
//! A writer marks the lists and chains of operators in a line as it writes them. A line that ends
//! too long is broken at those marks, so nothing needs to read the text to find its structure.

mod wrap;

use crate::names::{Names, Span};

/// The most columns of a line, unless no mark lets it be broken there.
pub const WIDTH: usize = 120;

const INDENT: usize = 4;

/// A part of a line that holds gaps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Group {
    /// The items between two brackets. If it is broken, they start on a line of their own.
    List,
    /// Operands and the operators between them. It is broken at as few gaps as will do.
    Chain,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Mark {
    Open(Group),
    /// The next byte is a space, which may become a line break.
    Gap,
    Close,
}

/// The line that is being written.
#[derive(Clone, Copy, Default)]
struct Line {
    /// Where its text and its marks start.
    start: usize,
    first_mark: usize,
    /// How many blocks it stands in.
    depth: usize,
}

/// Text that is being written. It must be ASCII, since columns are counted in bytes.
pub struct Page {
    text: Vec<u8>,
    /// Each with its offset in the text.
    marks: Vec<(u32, Mark)>,
    line: Line,
}

/// A line that waits while other text is written. See [`Page::begin_aside`].
#[must_use]
pub struct Aside {
    interrupted: Line,
    start: usize,
}

impl Page {
    /// An empty page, with room for so many bytes.
    pub fn with_capacity(bytes: usize) -> Self {
        Self {
            text: Vec::with_capacity(bytes),
            marks: Vec::with_capacity(32),
            line: Line::default(),
        }
    }

    /// Adds to the line.
    #[inline(always)]
    pub fn push(&mut self, text: &str) {
        debug_assert!(!text.contains('\n'), "only `end_line` ends a line");
        self.text.extend_from_slice(text.as_bytes());
    }

    /// Adds a name to the line.
    #[inline]
    pub fn push_span(&mut self, names: &Names, span: Span) {
        names.append_to(&mut self.text, span);
    }

    /// Adds a number to the line.
    #[inline]
    pub fn push_number(&mut self, number: u32) {
        match number {
            ..10 => self.text.push(b'0' + number as u8),
            _ => self.push(itoa::Buffer::new().format(number)),
        }
    }

    #[inline(always)]
    fn mark(&mut self, mark: Mark) {
        self.marks.push((self.text.len() as u32, mark));
    }

    /// Starts a group. That of a list starts just after its bracket.
    #[inline(always)]
    pub fn open(&mut self, group: Group) {
        self.mark(Mark::Open(group));
    }

    /// Adds a space at which the innermost group may be broken. Outside any group, the line is
    /// broken there only if that spares breaking what follows.
    #[inline(always)]
    pub fn gap(&mut self) {
        self.mark(Mark::Gap);
        self.text.push(b' ');
    }

    /// Ends the innermost group.
    #[inline(always)]
    pub fn close(&mut self) {
        self.mark(Mark::Close);
    }

    /// Sets the lines that follow one level deeper.
    #[inline]
    pub fn indent(&mut self) {
        self.line.depth += 1;
    }

    /// Undoes [`Self::indent`].
    #[inline]
    pub fn outdent(&mut self) {
        self.line.depth -= 1;
    }

    /// Starts a line with its indent. One at the left edge needs no start.
    #[inline]
    pub fn start_line(&mut self) {
        let end = self.text.len() + INDENT * self.line.depth;
        // A copy of fixed size needs no call.
        while self.text.len() < end {
            self.text.extend_from_slice(&[b' '; 16]);
        }
        self.text.truncate(end);
    }

    /// Ends the line, as several if it is too long.
    #[inline]
    pub fn end_line(&mut self) {
        if self.text.len() - self.line.start > WIDTH {
            self.wrap();
        }
        self.marks.truncate(self.line.first_mark);
        self.text.push(b'\n');
        self.line.start = self.text.len();
    }

    #[cold]
    fn wrap(&mut self) {
        let Line {
            start,
            first_mark,
            depth,
        } = self.line;
        let line = self.text.split_off(start);
        let marks = &mut self.marks[first_mark..];
        marks
            .iter_mut()
            .for_each(|(at, _)| *at = at.wrapping_sub(start as u32));
        wrap::wrap(&line, marks, INDENT * depth, &mut self.text);
    }

    /// Interrupts the line, to write text that belongs elsewhere: the declaration of something
    /// that the line is the first to mention.
    #[inline]
    pub fn begin_aside(&mut self) -> Aside {
        let start = self.text.len();
        let line = Line {
            start,
            first_mark: self.marks.len(),
            depth: 0,
        };
        let interrupted = std::mem::replace(&mut self.line, line);
        Aside { interrupted, start }
    }

    /// Hands over the text of the innermost aside, and goes back to the line that it interrupted.
    #[inline]
    pub fn end_aside<T>(&mut self, aside: Aside, take: impl FnOnce(&[u8]) -> T) -> T {
        let taken = take(&self.text[aside.start..]);
        self.text.truncate(aside.start);
        self.marks.truncate(self.line.first_mark);
        self.line = aside.interrupted;
        taken
    }

    /// All that has been written.
    #[inline]
    pub fn text(&self) -> &[u8] {
        &self.text
    }
}

/// Joins the sections of a file that are not empty, with an empty line between them.
pub fn join_sections(sections: &[&[u8]]) -> String {
    let mut text = Vec::with_capacity(sections.iter().map(|it| it.len() + 1).sum());
    for section in sections.iter().filter(|it| !it.is_empty()) {
        text.extend_from_slice(section.trim_ascii_end());
        text.extend_from_slice(b"\n\n");
    }
    text.pop();
    String::from_utf8(text).expect("only ASCII is written")
}
