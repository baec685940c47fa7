//! The causes for which a valid row may fail a check. Any other cause fails the run.

use crate::regress::Finding;

pub(super) struct Exception {
    stage: &'static str,
    /// A part of the finding's first line.
    words: &'static str,
    pub(super) reason: &'static str,
}

pub(super) const ALL: &[Exception] = &[];

pub(super) fn reason_for(finding: &Finding) -> Option<&'static str> {
    let line = finding.message.lines().next()?;
    let covers = |it: &&Exception| it.stage == finding.stage && line.contains(it.words);
    Some(ALL.iter().find(covers)?.reason)
}
