//! What a run says about itself: its findings, and what the shader printed.

use std::io::Write;
use std::path::Path;

use annotate_snippets::renderer::AnsiColor;
use ir_exec::{Checks, Finding, Printout, limits};

use crate::failure::{Remarks, tell};

#[derive(clap::Args)]
pub(super) struct CheckArgs {
    /// Look for races, accesses out of bounds, divergent barriers and uses of undefined values,
    /// and exit with 1 if there are any
    #[arg(long)]
    check: bool,

    /// As `--check`, and also show where a NaN or an infinity that reaches an output was made
    #[arg(long)]
    check_nan: bool,
}

impl CheckArgs {
    pub(super) fn checks(&self) -> Checks {
        match (self.check_nan, self.check) {
            (true, _) => Checks::FaultsAndNan,
            (_, true) => Checks::Faults,
            _ => Checks::Off,
        }
    }
}

pub(super) fn show_findings(findings: &[Finding]) {
    findings.iter().map(styled).for_each(tell);
}

/// A finding in colour, and the newline that sets it apart from the next.
pub(super) fn styled(finding: &Finding) -> String {
    let (style, text) = (
        AnsiColor::BrightRed.on_default().bold(),
        finding.to_string(),
    );
    let (label, rest) = text.split_at(text.find(':').unwrap_or(0));
    format!("{style}{label}{style:#}{rest}\n")
}

pub(super) fn count_of(findings: &[Finding]) -> String {
    match findings.len() {
        1 => "the checked run found 1 fault".into(),
        limits::FINDINGS => format!("the checked run found {} faults or more", limits::FINDINGS),
        count => format!("the checked run found {count} faults"),
    }
}

/// Each message on lines of its own, with nothing in it that could steer a terminal.
pub(crate) fn printed_text(printout: &Printout) -> String {
    let mut text = String::new();
    for (_, message) in printout.messages() {
        for character in message.strip_suffix('\n').unwrap_or(message).chars() {
            match character {
                '\n' | '\t' => text.push(character),
                _ if character.is_control() => text.extend(character.escape_debug()),
                _ => text.push(character),
            }
        }
        text.push('\n');
    }
    text
}

/// On standard output, unless a saved file takes that.
pub(super) fn show_printout(shader: &Path, printout: &Printout, is_output_taken: bool) {
    let text = printed_text(printout);
    // A reader that has stopped early wants no more.
    let _ = match is_output_taken {
        true => std::io::stderr().write_all(text.as_bytes()),
        false => std::io::stdout().write_all(text.as_bytes()),
    };
    if let Some(omission) = omission(printout) {
        let mut remarks = Remarks::default();
        remarks.warn(shader, omission);
        remarks.report();
    }
}

/// Says what a printout leaves out, if anything.
pub(super) fn omission(printout: &Printout) -> Option<String> {
    let (kept, more) = (limits::PRINTED_MESSAGES, printout.omitted());
    (more > 0).then(|| {
        format!("only the first {kept} messages are printed, and {more} more are left out")
    })
}
