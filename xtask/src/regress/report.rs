//! The suite's report: a tally for each check, and findings grouped by cause.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use regex_lite::{Captures, Regex};

use super::{Check, Finding, Outcome, Stop};
use crate::corpus::{Corpus, Suite, Variant};

/// The most lines of one message that are shown.
pub(crate) const MESSAGE_LINES: usize = 8;

/// Returns the report, and whether the run passed. `rows` has a row for each of the shaders.
/// If those are all the standard ones, each check must pass some.
pub(super) fn render(
    corpus: &Corpus,
    checks: &[&Check],
    rows: &[Vec<Outcome>],
    show: usize,
    is_whole: bool,
) -> (String, bool) {
    let [mut unbuilt, mut skipped, mut failed] = <[Groups; 3]>::default();
    // For each check, and then for the modules: how many passed, failed and were skipped.
    let mut tallies = vec![[0; 3]; checks.len()];
    let (mut modules_passed, mut modules_failed) = (0, 0);
    for variant in &corpus.unbuilt {
        let name = format!("{} ({})", variant.name, variant.variant);
        // No check would ever see such a file.
        let is_fault = variant.variant == Variant::Plain && variant.suite != Suite::Given;
        let groups = if is_fault { &mut failed } else { &mut unbuilt };
        groups.add(name, 0, &Finding::new("build", &variant.reason));
        modules_failed += usize::from(is_fault);
    }
    for (shader, row) in corpus.shaders.iter().zip(rows) {
        let name = || format!("{} ({})", shader.name, shader.variant);
        for (outcome, tally) in row.iter().zip(&mut tallies) {
            match outcome {
                Ok(()) => tally[0] += 1,
                Err(Stop::Failed(finding)) => {
                    tally[1] += 1;
                    failed.add(name(), shader.words.len(), finding);
                }
                Err(Stop::Skipped(finding)) => {
                    tally[2] += 1;
                    skipped.add(name(), shader.words.len(), finding);
                }
                Err(Stop::DoesNotApply | Stop::Broken(_)) => {}
            }
        }
        if row.iter().any(|it| matches!(it, Err(Stop::Failed(_)))) {
            modules_failed += 1;
        } else if row.iter().any(Result::is_ok) {
            modules_passed += 1;
        }
    }

    let mut lines = Vec::new();
    unbuilt.render(
        "Variants that the outside tools cannot build",
        show.min(1),
        0,
        &mut lines,
    );
    skipped.render("Skipped", show, 0, &mut lines);
    failed.render("Failed", show, MESSAGE_LINES, &mut lines);
    lines.push(format!(
        "{:14}{:>8}{:>8}{:>8}",
        "check", "passed", "failed", "skipped"
    ));
    let mut has_idle_check = false;
    for (check, [passed, failed, skipped]) in checks.iter().zip(tallies) {
        let is_idle = is_whole && passed == 0;
        let note = if is_idle { "  NONE PASSED" } else { "" };
        lines.push(format!(
            "{:14}{passed:8}{failed:8}{skipped:8}{note}",
            check.name
        ));
        has_idle_check |= is_idle;
    }
    let files: BTreeSet<_> = corpus.shaders.iter().map(|shader| &shader.path).collect();
    lines.push(format!(
        "\n{} modules from {} files; {} more variants could not be built",
        corpus.shaders.len(),
        files.len(),
        corpus.unbuilt.len()
    ));
    lines.push(format!(
        "{modules_passed} passed, {modules_failed} failed\n"
    ));
    let passed = modules_failed == 0 && modules_passed > 0 && !has_idle_check;
    (lines.join("\n"), passed)
}

/// For each cause, its modules by size and name, with the whole message of each.
#[derive(Default)]
pub(crate) struct Groups(BTreeMap<String, BTreeMap<(usize, String), String>>);

impl Groups {
    pub(crate) fn add(&mut self, module: String, size: usize, finding: &Finding) {
        let members = self.0.entry(cause(finding)).or_default();
        members.insert((size, module), finding.message.clone());
    }

    /// The commonest cause comes first, and its smallest module, which is the easiest to study.
    pub(crate) fn render(
        &self,
        title: &str,
        show: usize,
        message_lines: usize,
        lines: &mut Vec<String>,
    ) {
        if self.0.is_empty() {
            return;
        }
        lines.push(format!("{title}:"));
        let mut groups: Vec<_> = self.0.iter().collect();
        groups.sort_by_key(|(_, members)| std::cmp::Reverse(members.len()));
        for (cause, members) in groups {
            lines.push(format!("{:6}  {cause}", members.len()));
            for (index, ((_, module), message)) in members.iter().take(show).enumerate() {
                lines.push(format!("          {module}"));
                let shown = message
                    .lines()
                    .take(if index == 0 { message_lines } else { 0 });
                lines.extend(shown.map(|line| format!("            | {line:.200}")));
            }
        }
        lines.push(String::new());
    }
}

/// The stage and the message's first line, without what is particular to one module.
fn cause(finding: &Finding) -> String {
    static PARTICULAR: LazyLock<Regex> = LazyLock::new(|| {
        let pattern =
            r#"\B'[^']*'|"[^"]*"|`[^`]*`|[%$][\w.]+|\b\d+(-bit)?\b|in function [^)]*|\bat \S+:\d+"#;
        Regex::new(pattern).expect("the pattern is valid")
    });
    let line = finding.message.lines().next().unwrap_or_default();
    format!(
        "{}: {:.160}",
        finding.stage,
        PARTICULAR.replace_all(line.trim(), |found: &Captures| {
            // A width tells causes apart.
            if found.get(1).is_some() {
                &found[0]
            } else {
                "_"
            }
            .to_owned()
        })
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::corpus::{Language, Shader, Unbuilt};

    fn report(rows: &[Vec<Outcome>]) -> (String, bool) {
        report_with(rows, Vec::new(), false)
    }

    fn report_with(rows: &[Vec<Outcome>], unbuilt: Vec<Unbuilt>, is_whole: bool) -> (String, bool) {
        let shader = |index| Shader {
            name: format!("shader{index}"),
            variant: Variant::Plain,
            suite: Suite::Given,
            path: format!("{index}").into(),
            language: Language::Binary,
            target: String::new(),
            valid_in: String::new(),
            bytes: Vec::new(),
            words: Vec::new(),
        };
        let corpus = Corpus {
            shaders: (0..rows.len()).map(shader).collect(),
            unbuilt,
        };
        let check = Check {
            name: "check",
            about: "",
            run: |_| Ok(()),
        };
        render(&corpus, &[&check, &check], rows, 3, is_whole)
    }

    #[test]
    fn a_module_fails_once_and_like_failures_are_grouped() {
        let failure = |id| {
            Err(Stop::failed(
                "read",
                format!("%{id} is undefined at word {id}"),
            ))
        };
        let rows = [
            vec![failure(1), failure(1)],
            vec![Ok(()), failure(2)],
            vec![Ok(()), Ok(())],
        ];
        let (text, passed) = report(&rows);
        assert!(!passed);
        assert!(
            text.contains("2  read: _ is undefined at word _\n"),
            "{text}"
        );
        assert!(text.ends_with("\n1 passed, 2 failed\n"), "{text}");
    }

    #[test]
    fn a_run_that_checked_nothing_does_not_pass() {
        let skipped = || Err(Stop::skipped("driver", "no driver"));
        assert!(!report(&[vec![Err(Stop::DoesNotApply), skipped()]]).1);
        assert!(report(&[vec![Ok(()), skipped()]]).1);
        assert!(!report_with(&[vec![Ok(()), skipped()]], Vec::new(), true).1);
    }

    #[test]
    fn a_standard_file_must_build_as_it_is() {
        let passes = |suite, variant| {
            let (name, reason) = Default::default();
            let unbuilt = Unbuilt {
                name,
                variant,
                suite,
                reason,
            };
            report_with(&[vec![Ok(()), Ok(())]], vec![unbuilt], true).1
        };
        assert!(!passes(Suite::Wgsl, Variant::Plain));
        assert!(passes(Suite::Wgsl, Variant::Opt) && passes(Suite::Given, Variant::Plain));
    }
}
