//! Breaks a long line at its marks, outermost groups first.
//!
//! ```text
//! let light = albedo * diffuse(normal, direction)      let color = mix(
//!     + specular(normal, view, roughness);                 sample(first, uv), sample(second, uv), weight
//!                                                      );
//! ```

use std::iter::{from_fn, successors};
use std::ops::Range;

use super::{Group, INDENT, Mark, WIDTH};

/// A list with more items than this is a table, and has as many on a line as fit.
const FEW_ITEMS: usize = 8;

/// A part of the line, and the marks that lie inside it.
#[derive(Clone, Copy)]
struct Stretch<'a> {
    start: usize,
    end: usize,
    marks: &'a [(u32, Mark)],
}

impl<'a> Stretch<'a> {
    fn len(self) -> usize {
        self.end - self.start
    }

    /// The part before the first such mark outside any group, and the part after it.
    fn split(self, sought: Mark) -> (Self, Option<Self>) {
        let mut depth = 0usize;
        for (index, &(at, mark)) in self.marks.iter().enumerate() {
            match mark {
                _ if depth == 0 && mark == sought => {
                    let (end, marks) = (at as usize, &self.marks[..index]);
                    let before = Self { end, marks, ..self };
                    let (start, marks) = (
                        end + usize::from(mark == Mark::Gap),
                        &self.marks[index + 1..],
                    );
                    return (
                        before,
                        Some(Self {
                            start,
                            marks,
                            ..self
                        }),
                    );
                }
                Mark::Open(_) => depth += 1,
                Mark::Close => depth = depth.saturating_sub(1),
                Mark::Gap => {}
            }
        }
        (self, None)
    }

    /// The parts between its own gaps. There is at least one.
    fn items(self) -> impl Iterator<Item = Self> + Clone {
        let first = self.split(Mark::Gap);
        successors(Some(first), |&(_, rest)| Some(rest?.split(Mark::Gap))).map(|it| it.0)
    }

    /// The groups that lie directly in an item. The item's end closes one that is left open.
    fn groups(self) -> impl Iterator<Item = (Group, Self)> + Clone + 'a {
        let mut rest = Some(self);
        from_fn(move || {
            let Self { end, marks, .. } = rest?;
            let (index, start, group) = (0..).zip(marks).find_map(|(index, mark)| match *mark {
                (at, Mark::Open(group)) => Some((index, at as usize, group)),
                _ => None,
            })?;
            let marks = &marks[index + 1..];
            let (inside, after) = Self { start, end, marks }.split(Mark::Close);
            rest = after;
            Some((group, inside))
        })
    }
}

/// Appends `line`, whose first `indent` bytes are its indent, to `out`.
pub(super) fn wrap(line: &[u8], marks: &[(u32, Mark)], indent: usize, out: &mut Vec<u8>) {
    let mut layout = Layout {
        line,
        out,
        column: 0,
    };
    let whole = Stretch {
        start: 0,
        end: line.len(),
        marks,
    };
    let mut indent_now = indent;
    for (index, clause) in whole.items().enumerate() {
        if index > 0 {
            let length = clause.len();
            let head = clause
                .groups()
                .next()
                .map_or(length, |it| it.1.start - clause.start);
            let spares_breaks = !layout.fits(1 + length) && indent + INDENT + length <= WIDTH;
            if spares_breaks || !layout.fits(1 + head) {
                indent_now = indent + INDENT;
                layout.new_line(indent_now);
            } else {
                layout.space();
            }
        }
        layout.item(clause, indent_now, 0);
    }
}

/// In its methods, `indent` is that of the line that is being written, and `tail` is how many
/// bytes must follow on the last line.
struct Layout<'a> {
    line: &'a [u8],
    out: &'a mut Vec<u8>,
    column: usize,
}

impl Layout<'_> {
    fn fits(&self, length: usize) -> bool {
        self.column + length <= WIDTH
    }

    fn copy(&mut self, text: Range<usize>) {
        self.column += text.len();
        self.out.extend_from_slice(&self.line[text]);
    }

    fn space(&mut self) {
        self.column += 1;
        self.out.push(b' ');
    }

    fn new_line(&mut self, indent: usize) {
        self.out.push(b'\n');
        self.out.resize(self.out.len() + indent, b' ');
        self.column = indent;
    }

    /// Writes an item. Of its groups, the longest is the first to be broken.
    fn item(&mut self, item: Stretch<'_>, indent: usize, tail: usize) {
        let (mut done, mut groups) = (item.start, item.groups());
        while !self.fits(item.end - done + tail)
            && let Some((group, inside)) = groups.next()
        {
            self.copy(done..inside.start);
            // What follows must fit up to the next group that would be broken before this one.
            let after = match groups.clone().find(|it| it.1.len() >= inside.len()) {
                Some((_, longer)) => longer.start - inside.end,
                None => item.end - inside.end + tail,
            };
            match group {
                _ if inside.len() == 0 || self.fits(inside.len() + after) => {
                    self.copy(inside.start..inside.end)
                }
                Group::List => self.list(inside, indent, after),
                Group::Chain => self.chain(inside, indent, after),
            }
            done = inside.end;
        }
        self.copy(done..item.end);
    }

    fn list(&mut self, list: Stretch<'_>, indent: usize, tail: usize) {
        let inner = indent + INDENT;
        let fits_one_line = inner + list.len() <= WIDTH;
        let count = list.items().take(FEW_ITEMS + 1).count();
        // A lone argument that is broken anyway keeps the brackets around it on its own lines.
        if count == 1
            && !fits_one_line
            && let Some((Group::List, first)) = list.groups().next()
            && self.fits(first.start - list.start)
        {
            return self.item(list, indent, tail);
        }
        let is_filled = fits_one_line || count > FEW_ITEMS;
        for (index, item) in list.items().enumerate() {
            if index > 0 && is_filled && self.fits(1 + item.len()) {
                self.space();
            } else {
                self.new_line(inner);
            }
            self.item(item, inner, 0);
        }
        self.new_line(indent);
    }

    fn chain(&mut self, chain: Stretch<'_>, indent: usize, tail: usize) {
        let (inner, mut is_whole) = (indent + INDENT, true);
        for (index, operand) in chain.items().enumerate() {
            let tail = if operand.end == chain.end { tail } else { 0 };
            let length = operand.len() + tail;
            if index > 0 && is_whole && self.fits(1 + length) {
                self.space();
            } else if index > 0 {
                self.new_line(inner);
            }
            is_whole = self.fits(length);
            // A list in the first operand hangs from the line that it starts on.
            let hangs = index == 0 && !is_whole && operand.groups().all(|it| it.0 == Group::List);
            self.item(operand, if hangs { indent } else { inner }, tail);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::Page;
    use super::*;

    /// `(…)` is a list, `{…}` a chain with no brackets, and `~` a gap.
    fn wrapped(marked: &str) -> String {
        let mut page = Page::with_capacity(0);
        page.indent();
        page.start_line();
        for character in marked.chars() {
            match character {
                '{' => page.open(Group::Chain),
                '}' | ')' => page.close(),
                _ => {}
            }
            match character {
                '~' => page.gap(),
                '{' | '}' => {}
                _ => page.push(character.encode_utf8(&mut [0; 4])),
            }
            if character == '(' {
                page.open(Group::List);
            }
        }
        page.end_line();
        String::from_utf8(page.text().to_vec()).unwrap()
    }

    #[test]
    fn a_line_is_broken_only_past_the_width() {
        let name = "a".repeat(WIDTH - "    f(, b);".len());
        assert_eq!(
            wrapped(&format!("f({name},~b);")),
            format!("    f({name}, b);\n")
        );
        assert_eq!(
            wrapped(&format!("f({name},~bc);")),
            format!("    f(\n        {name},\n        bc\n    );\n")
        );
    }

    #[test]
    fn the_outermost_group_is_broken_first() {
        let [a, b, c] = ["a", "b", "c"].map(|it| it.repeat(50));
        assert_eq!(
            wrapped(&format!("x =~{{f({a},~{b})~+ {{{c}~* d}}}};")),
            format!("    x = f({a}, {b})\n        + {c} * d;\n")
        );
        assert_eq!(
            wrapped(&format!("x =~g(f({a},~{b},~{c}));")),
            format!("    x = g(f(\n        {a},\n        {b},\n        {c}\n    ));\n")
        );
    }

    #[test]
    fn a_table_fills_its_lines() {
        let text = wrapped(&format!("t({}9);", "1000,~".repeat(100)));
        assert_eq!(text.lines().count(), 8);
        assert!(text.lines().all(|it| it.len() <= WIDTH));
    }

    #[test]
    fn marks_that_do_not_pair_up_lose_nothing() {
        let long = "a".repeat(200);
        for marked in [format!("f({long},~{{b"), format!("}}{long})~c")] {
            let bare = |text: &str| text.replace([' ', '\n', '~', '{', '}'], "");
            assert_eq!(bare(&wrapped(&marked)), bare(&marked));
        }
    }
}
