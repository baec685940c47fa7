//! What `shir test` prints, in the manner of `cargo test`.

use std::fmt::Display;
use std::io::Write;
use std::time::Instant;

use clap::builder::styling::AnsiColor;

use crate::failure::{Failure, Result};

pub(super) struct Outcome {
    pub(super) result: Result<()>,
    /// What its shaders printed, and what the checks found.
    pub(super) printed: Vec<String>,
}

pub(super) struct Report<'a> {
    names: &'a [&'a str],
    outcomes: Vec<Option<Outcome>>,
    /// How many tests have had their line, which each gets only after those before it.
    shown: usize,
    start: Instant,
}

impl<'a> Report<'a> {
    pub(super) fn start(names: &'a [&'a str]) -> Self {
        let plural = if names.len() == 1 { "" } else { "s" };
        say(format_args!("\nrunning {} test{plural}", names.len()));
        Self {
            names,
            outcomes: names.iter().map(|_| None).collect(),
            shown: 0,
            start: Instant::now(),
        }
    }

    pub(super) fn add(&mut self, index: usize, outcome: Outcome) {
        self.outcomes[index] = Some(outcome);
        while let Some(Some(next)) = self.outcomes.get(self.shown) {
            let (name, verdict) = (self.names[self.shown], verdict(next.result.is_ok()));
            say(format_args!("test {name} ... {verdict}"));
            self.shown += 1;
        }
    }

    pub(super) fn finish(self, filtered_out: usize, shows_all_output: bool) -> Result<()> {
        let tests = self
            .names
            .iter()
            .copied()
            .zip(self.outcomes.iter().flatten());
        let (passed, failed): (Vec<_>, Vec<_>) = tests.partition(|it| it.1.result.is_ok());
        if shows_all_output {
            section("successes", &passed);
        }
        section("failures", &failed);
        let (passed, failed, total) = (passed.len(), failed.len(), self.names.len());
        say(format_args!(
            "\ntest result: {}. {passed} passed; {failed} failed; {filtered_out} filtered out; \
             finished in {:.2}s\n",
            verdict(failed == 0),
            self.start.elapsed().as_secs_f64()
        ));
        match failed {
            0 => Ok(()),
            _ if total == 1 => Err(Failure::refused("the test failed")),
            _ => Err(Failure::refused(format_args!(
                "{failed} of {total} tests failed"
            ))),
        }
    }
}

fn section(heading: &str, tests: &[(&str, &Outcome)]) {
    if tests.is_empty() {
        return;
    }
    say(format_args!("\n{heading}:"));
    for (name, Outcome { result, printed }) in tests {
        if result.is_err() || !printed.is_empty() {
            say(format_args!("\n---- {name} ----"));
        }
        printed.iter().for_each(say);
        result.as_ref().err().into_iter().for_each(say);
    }
    say(format_args!("\n{heading}:"));
    tests
        .iter()
        .for_each(|(name, _)| say(format_args!("    {name}")));
}

fn verdict(is_ok: bool) -> String {
    let (color, word) = if is_ok {
        (AnsiColor::Green, "ok")
    } else {
        (AnsiColor::Red, "FAILED")
    };
    let style = color.on_default();
    format!("{style}{word}{style:#}")
}

fn say(line: impl Display) {
    // The exit status gives the verdict, also to a reader that has stopped early.
    let _ = writeln!(anstream::stdout(), "{line}");
}
