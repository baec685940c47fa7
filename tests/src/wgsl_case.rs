//! The shaders in `tests/cases/wgsl`, and what their comments ask of their WGSL.
//!
//! `docs/development.md` lists the comments.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use wgsl_writer::{Error, Output};

use crate::properties::{Verdict, during};
use crate::wgsl::naga_accepts;

/// The folder of the shaders.
pub fn folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("cases/wgsl")
}

/// Where the text with this extension is kept for a shader: `wgsl` for its translation, and `shir`
/// for what the outside compiler makes of it.
pub fn stored_path(shader: &Path, extension: &str) -> PathBuf {
    let name = shader.file_name().unwrap_or_default().to_string_lossy();
    shader.with_file_name(format!("stored/{name}.{extension}"))
}

/// The words of buffers, by binding.
pub type Buffers = BTreeMap<u32, Vec<u32>>;

/// What one shader's comments say.
#[derive(Debug, Default)]
pub struct Case {
    has: Vec<String>,
    lacks: Vec<String>,
    warns: Vec<String>,
    reports: Vec<String>,
    refused: Option<String>,
    naga_refuses: Option<String>,
    /// The runs on Dawn.
    pub runs: Vec<Run>,
    /// How far a float may be from the right one, relative to that or to 1.
    pub tolerance: f32,
}

/// One run on Dawn.
#[derive(Debug, Default)]
pub struct Run {
    /// Specialization constants, by id, as decimal text.
    pub spec: BTreeMap<String, String>,
    /// The first words of buffers.
    pub input: Buffers,
    /// The first words of buffers afterwards. If there are none, lavapipe's are right.
    pub expected: Buffers,
}

impl Case {
    /// Reads the comments of a shader's source.
    pub fn parse(source: &str) -> Verdict<Self> {
        let mut case = Self::default();
        for line in source.lines().map(str::trim_start) {
            let comment = line.strip_prefix("//@").or(line.strip_prefix(";@"));
            let Some(comment) = comment.map(str::trim) else {
                continue;
            };
            let (key, text) = comment.split_once(' ').unwrap_or((comment, ""));
            match (key, case.runs.last_mut()) {
                ("run", _) => case.runs.push(Run {
                    spec: assignments(text)?,
                    ..Run::default()
                }),
                // Every text holds the empty one.
                _ if text.is_empty() => return Err(format!("nothing follows `{key}`")),
                ("has", _) => case.has.push(text.into()),
                ("lacks", _) => case.lacks.push(text.into()),
                ("warns", _) => case.warns.push(text.into()),
                ("reports", _) => case.reports.push(text.into()),
                ("refused", _) => case.refused = Some(text.into()),
                ("naga-refuses", _) => case.naga_refuses = Some(text.into()),
                ("tolerance", _) => case.tolerance = text.parse().map_err(during(key))?,
                ("input", Some(run)) => run.input.entry(0).or_default().extend(words(text)?),
                ("expect", Some(run)) => run.expected.entry(0).or_default().extend(words(text)?),
                _ => return Err(format!("`{key}` is unknown, or is before the first `run`")),
            }
        }
        if case.refused.is_some() && (case.asks_of_output() || case.naga_refuses.is_some()) {
            return Err("a case that is refused has no WGSL for other comments to check".into());
        }
        Ok(case)
    }

    fn asks_of_output(&self) -> bool {
        let lists = [&self.has, &self.lacks, &self.warns, &self.reports];
        lists.iter().any(|it| !it.is_empty()) || !self.runs.is_empty()
    }

    /// Whether there is no comment on what the WGSL means.
    pub fn says_nothing(&self) -> bool {
        self.refused.is_none() && !self.asks_of_output()
    }

    /// Checks that the shader is refused just if the case says so, and gives its WGSL if it has any.
    pub fn check_refusal<'a>(
        &self,
        translation: &'a Result<Output, Error>,
    ) -> Verdict<Option<&'a Output>> {
        match (translation, &self.refused) {
            (Err(refusal), Some(text)) if refusal.to_string().contains(text) => Ok(None),
            (Err(refusal), _) => Err(format!("it is refused: {refusal}")),
            (Ok(_), Some(text)) => Err(format!("it is not refused for `{text}`")),
            (Ok(output), None) => Ok(Some(output)),
        }
    }

    /// Checks the comments `has`, `lacks`, `warns` and `reports`.
    pub fn check_text(&self, output: &Output) -> Verdict {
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

    /// Checks that naga takes the WGSL, or refuses it just as the case says.
    pub fn check_with_naga(&self, text: &str) -> Verdict {
        let cause = |complaint: &str| complaint.lines().next().unwrap_or_default().to_owned();
        match (naga_accepts(text), &self.naga_refuses) {
            (Ok(()), None) => Ok(()),
            (Ok(()), Some(_)) => Err("naga takes this, so remove `naga-refuses`".into()),
            (Err(complaint), Some(known)) if cause(&complaint).contains(known) => Ok(()),
            (Err(complaint), _) => Err(format!("naga refuses: {complaint}")),
        }
    }
}

fn assignments(text: &str) -> Verdict<BTreeMap<String, String>> {
    let split = |pair: &str| match pair.split_once('=') {
        Some((id, value)) => Ok((id.to_owned(), value.to_owned())),
        None => Err(format!("`{pair}` is not ID=VALUE")),
    };
    text.split_whitespace().map(split).collect()
}

fn words(text: &str) -> Verdict<Vec<u32>> {
    let word = |text: &str| {
        let word = match (text.strip_prefix("0x"), text.parse::<i64>()) {
            (Some(digits), _) => u32::from_str_radix(digits, 16).ok(),
            (None, Ok(integer)) => Some(integer as u32),
            (None, Err(_)) => text.parse().ok().map(f32::to_bits),
        };
        word.ok_or_else(|| format!("`{text}` is no number"))
    };
    text.split_whitespace().map(word).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_belong_to_the_run_before_them() -> Verdict {
        let case =
            Case::parse("//@ run\n//@ input -1 0x10\n;@ run 3=4\n;@ expect 1.0\n;@ expect 2")?;
        assert_eq!(case.runs[0].input[&0], [u32::MAX, 16]);
        assert_eq!(case.runs[1].spec["3"], "4");
        assert_eq!(case.runs[1].expected[&0], [1f32.to_bits(), 2]);
        Ok(())
    }

    #[test]
    fn a_comment_that_could_not_fail_is_an_error() {
        for source in ["//@ hass x", "//@ has", "//@ refused x\n//@ has y"] {
            assert!(Case::parse(source).is_err(), "{source}");
        }
    }

    #[test]
    fn naga_must_refuse_just_what_the_case_says() -> Verdict {
        let (sound, unsound) = ("fn f() {}", "fn f() { g(); }");
        let [silent, right, wrong] = ["", "//@ naga-refuses `g`", "//@ naga-refuses subgroups"];
        for (comment, text, passes) in [
            (silent, sound, true),
            (silent, unsound, false),
            (right, unsound, true),
            (right, sound, false),
            (wrong, unsound, false),
        ] {
            let verdict = Case::parse(comment)?.check_with_naga(text);
            assert_eq!(verdict.is_ok(), passes, "{comment}: {text}");
        }
        Ok(())
    }
}
