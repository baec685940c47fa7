//! Gives each `%name` of assembly text its number.

use std::collections::{HashMap, HashSet};

use super::lexer::Lexer;

/// Names are numbered from 1 in order of first appearance, around any that keep their own number.
#[derive(Debug, Default)]
pub(super) struct Ids<'a> {
    by_name: HashMap<&'a str, u32>,
    preserved: HashSet<u32>,
    last: u32,
    highest: u32,
}

impl<'a> Ids<'a> {
    /// Reserves the number of every id in `text` that is spelled as one.
    pub(super) fn preserve_numbers(&mut self, text: &'a str) {
        let mut lexer = Lexer::new(text);
        while !lexer.is_at_end() {
            // One spelling for each number, and room left for the bound.
            if let Some(name) = lexer.take().text.strip_prefix('%')
                && !name.starts_with(['0', '+'])
                && let Ok(id) = name.parse()
                && id < u32::MAX
            {
                self.by_name.insert(name, id);
                self.preserved.insert(id);
                self.highest = self.highest.max(id);
            }
        }
    }

    pub(super) fn number(&mut self, name: &'a str) -> u32 {
        *self.by_name.entry(name).or_insert_with(|| {
            self.last += 1;
            while self.preserved.contains(&self.last) {
                self.last += 1;
            }
            self.last
        })
    }

    pub(super) fn name(&self, id: u32) -> Option<&'a str> {
        let found = self.by_name.iter().find(|&(_, &number)| number == id);
        found.map(|(&name, _)| name)
    }

    pub(super) fn bound(&self) -> u32 {
        self.highest.max(self.last) + 1
    }
}
