//! What a shader's comments, and a `runs.json` beside it, say of its WGSL.
//!
//! `docs/development.md` lists the comments.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail};
use serde::Deserialize;
use wgsl_writer::Output;

use crate::corpus::{Language, Shader, Suite};
use crate::dawn::Buffers;

#[derive(Default)]
pub(super) struct Case {
    has: Vec<String>,
    lacks: Vec<String>,
    warns: Vec<String>,
    reports: Vec<String>,
    pub(super) refused: Option<String>,
    pub(super) runs: Vec<Run>,
    /// How far a float may be from the right one, relative to that or to 1.
    pub(super) tolerance: f32,
}

#[derive(Default)]
pub(super) struct Run {
    /// Specialization constants, by id, as decimal text.
    pub(super) spec: BTreeMap<String, String>,
    /// The first words of buffers.
    pub(super) input: Buffers,
    /// The first words of buffers afterwards. If there are none, lavapipe's are right.
    pub(super) expected: Buffers,
}

impl Case {
    pub(super) fn of(shader: &Shader) -> Result<Self> {
        let mut case = Self::default();
        if matches!(shader.suite, Suite::Wgsl | Suite::Given) {
            if shader.language != Language::Binary {
                case.read_comments(&String::from_utf8_lossy(&fs::read(&shader.path)?))?;
            }
            case.read_table(&shader.path)?;
        }
        Ok(case)
    }

    fn read_comments(&mut self, source: &str) -> Result<()> {
        for line in source.lines() {
            let comment = line.strip_prefix("//@").or(line.strip_prefix(";@"));
            let Some(comment) = comment.map(str::trim) else {
                continue;
            };
            let (key, text) = comment.split_once(' ').unwrap_or((comment, ""));
            match (key, self.runs.last_mut()) {
                ("has", _) => self.has.push(text.into()),
                ("lacks", _) => self.lacks.push(text.into()),
                ("warns", _) => self.warns.push(text.into()),
                ("reports", _) => self.reports.push(text.into()),
                ("refused", _) => self.refused = Some(text.into()),
                ("tolerance", _) => self.tolerance = text.parse()?,
                ("run", _) => self.runs.push(Run {
                    spec: assignments(text)?,
                    ..Run::default()
                }),
                ("input", Some(run)) => run.input.entry(0).or_default().extend(words(text)?),
                ("expect", Some(run)) => run.expected.entry(0).or_default().extend(words(text)?),
                _ => bail!("`{key}` is unknown, or stands before the first `run`"),
            }
        }
        Ok(())
    }

    fn read_table(&mut self, path: &Path) -> Result<()> {
        #[derive(Deserialize)]
        struct Row {
            case: String,
            spec: BTreeMap<String, serde_json::Number>,
            buffers: Vec<Buffer>,
            /// The last buffer's words.
            expected: Vec<u32>,
        }
        #[derive(Deserialize)]
        struct Buffer {
            words: Vec<u32>,
        }

        let table = path.with_file_name("runs.json");
        if !table.exists() {
            return Ok(());
        }
        let rows: Vec<Row> = serde_json::from_slice(&fs::read(table)?)?;
        let is_ours = |row: &Row| path.file_stem().is_some_and(|name| *name == *row.case);
        for row in rows.into_iter().filter(is_ours) {
            let input: Buffers = (0..)
                .zip(row.buffers.into_iter().map(|it| it.words))
                .collect();
            let last = *input.keys().last().context("a run has no buffer")?;
            self.runs.push(Run {
                spec: (row.spec.into_iter().map(|(id, it)| (id, it.to_string()))).collect(),
                input,
                expected: [(last, row.expected)].into(),
            });
        }
        Ok(())
    }

    pub(super) fn says_nothing(&self) -> bool {
        let lists = [&self.has, &self.lacks, &self.warns, &self.reports];
        lists.iter().all(|it| it.is_empty()) && self.refused.is_none() && self.runs.is_empty()
    }

    pub(super) fn check_text(&self, output: &Output) -> Result<(), String> {
        let warnings = String::from_iter(output.warnings().iter().map(|it| format!("{it}\n")));
        let report = String::from_iter(output.report().iter().map(|it| format!("{it}\n")));
        for (fault, text, parts, is_wanted) in [
            ("the WGSL lacks", output.text(), &self.has, true),
            ("the WGSL has", output.text(), &self.lacks, false),
            ("the warnings lack", &warnings, &self.warns, true),
            ("the report lacks", &report, &self.reports, true),
        ] {
            if let Some(part) = parts.iter().find(|it| text.contains(*it) != is_wanted) {
                return Err(format!("{fault} `{part}`\n{text}"));
            }
        }
        Ok(())
    }
}

fn assignments(text: &str) -> Result<BTreeMap<String, String>> {
    let split = |pair: &str| {
        let (id, value) = pair.split_once('=').context("not ID=VALUE")?;
        Ok((id.to_owned(), value.to_owned()))
    };
    text.split_whitespace().map(split).collect()
}

fn words(text: &str) -> Result<Vec<u32>> {
    let word = |text: &str| {
        let word = match (text.strip_prefix("0x"), text.parse::<i64>()) {
            (Some(digits), _) => u32::from_str_radix(digits, 16).ok(),
            (None, Ok(integer)) => Some(integer as u32),
            (None, Err(_)) => text.parse().ok().map(f32::to_bits),
        };
        word.with_context(|| format!("`{text}` is no number"))
    };
    text.split_whitespace().map(word).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_belong_to_the_run_before_them() -> Result<()> {
        let mut case = Case::default();
        case.read_comments("//@ run\n//@ input -1 0x10\n;@ run 3=4\n;@ expect 1.0\n;@ expect 2")?;
        assert_eq!(case.runs[0].input[&0], [u32::MAX, 16]);
        assert_eq!(case.runs[1].spec["3"], "4");
        assert_eq!(case.runs[1].expected[&0], [1f32.to_bits(), 2]);
        assert!(case.read_comments("//@ hass x").is_err());
        Ok(())
    }
}
