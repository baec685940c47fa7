//! The words of a script. A command ends with its line, unless a backslash continues that.

use anyhow::{Context, Result, bail, ensure};

#[derive(Clone)]
pub(super) struct Tokens<'a> {
    text: &'a str,
    rest: &'a str,
}

impl<'a> Tokens<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        Self { text, rest: text }
    }

    pub(super) fn line(&self) -> usize {
        self.text[..self.text.len() - self.rest.len()]
            .matches('\n')
            .count()
            + 1
    }

    /// The next word on this line.
    pub(super) fn next(&mut self) -> Option<&'a str> {
        loop {
            self.rest = self.rest.trim_start_matches([' ', '\t', '\r']);
            match self
                .rest
                .strip_prefix('\\')
                .and_then(|it| it.trim_start_matches([' ', '\t', '\r']).strip_prefix('\n'))
            {
                Some(continued) => self.rest = continued,
                None => break,
            }
        }
        let word;
        if let Some(quoted) = self
            .rest
            .strip_prefix('"')
            .and_then(|it| it.split_once('"'))
        {
            (word, self.rest) = quoted;
            return Some(word);
        }
        (word, self.rest) = self.rest.split_at(
            self.rest
                .find([' ', '\t', '\r', '\n', '#'])
                .unwrap_or(self.rest.len()),
        );
        Some(word).filter(|it| !it.is_empty())
    }

    /// The next word, on any line.
    pub(super) fn next_in_file(&mut self) -> Option<&'a str> {
        loop {
            match self.next() {
                Some(word) => return Some(word),
                None => self.rest = self.rest.split_once('\n')?.1,
            }
        }
    }

    /// The next word of a block, or `None` at its `END`.
    pub(super) fn until_end(&mut self) -> Result<Option<&'a str>> {
        Ok(Some(self.next_in_file().context("`END` is missing")?).filter(|&it| it != "END"))
    }

    pub(super) fn word(&mut self) -> Result<&'a str> {
        self.next().context("the line ends too soon")
    }

    pub(super) fn accept(&mut self, keyword: &str) -> bool {
        let is_there = self.clone().next() == Some(keyword);
        is_there && self.next().is_some()
    }

    /// The word after a keyword that must come next.
    pub(super) fn after(&mut self, keyword: &str) -> Result<&'a str> {
        ensure!(self.accept(keyword), "`{keyword}` is missing");
        self.word()
    }

    pub(super) fn number(&mut self) -> Result<u32> {
        integer(self.word()?)
    }

    pub(super) fn end_of_line(&mut self) -> Result<()> {
        self.next()
            .map_or(Ok(()), |word| bail!("`{word}` is not expected here"))
    }

    /// The lines after this one, as they are, up to one that starts with `END`.
    pub(super) fn block(&mut self) -> Result<&'a str> {
        let body = self.rest.split_once('\n').map_or("", |it| it.1);
        let is_end = |line: &&str| Tokens::new(line).next() == Some("END");
        let len: usize = body
            .split_inclusive('\n')
            .take_while(|it| !is_end(it))
            .map(str::len)
            .sum();
        self.rest = &body[len..];
        ensure!(self.accept("END"), "`END` is missing");
        Ok(&body[..len])
    }
}

/// In decimal, or in hexadecimal after `0x`.
pub(super) fn integer<T: TryFrom<i128>>(word: &str) -> Result<T> {
    let number = word
        .strip_prefix("0x")
        .map_or_else(|| word.parse(), |digits| i128::from_str_radix(digits, 16));
    number
        .ok()
        .and_then(|it| it.try_into().ok())
        .with_context(|| format!("`{word}` is not an integer that fits"))
}
