//! Tells WGSL that is wrong from WGSL that asks too much of a device.

use std::fmt;

/// Why Dawn made no pipeline.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Rejection {
    /// No device would take it. This holds Dawn's first complaint.
    Invalid(String),
    /// A device with higher limits or more features might. This holds each that it passes.
    BeyondDevice(String),
}

/// What Dawn says only of a device's limits and features.
const OF_THE_DEVICE: &[&str] = &["exceeds the maximum", "use of workgroup storage"];

/// Heads a list of limits, with one on each line.
const LIST: &str = "infringes limits:\n - ";

/// Heads the limits that a report asks for in vain.
const STATED: &str = "the report states limits that the device lacks:\n";

impl Rejection {
    pub(super) fn of_report(complaint: String) -> Self {
        match complaint.strip_prefix(STATED) {
            Some(limits) => Self::BeyondDevice(limits.into()),
            None => Self::Invalid(complaint),
        }
    }

    pub(super) fn new(complaint: String) -> Self {
        let cause = complaint.lines().next().unwrap_or_default();
        match complaint.split_once(LIST) {
            Some((_, limits)) => Self::BeyondDevice(limits.into()),
            None if OF_THE_DEVICE.iter().any(|it| cause.contains(it)) => {
                Self::BeyondDevice(complaint)
            }
            None => Self::Invalid(complaint),
        }
    }

    /// Whether Dawn refused the text itself, and not one of its pipelines. Only such a complaint
    /// ends with a line of the text, after its number.
    pub fn is_of_the_text(&self) -> bool {
        let (Self::Invalid(complaint) | Self::BeyondDevice(complaint)) = self;
        let last = complaint
            .rsplit_once('\n')
            .and_then(|(_, it)| it.split_once(':'));
        last.is_some_and(|(number, _)| number.parse::<u32>().is_ok())
    }
}

impl fmt::Display for Rejection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Self::Invalid(complaint) | Self::BeyondDevice(complaint)) = self;
        f.write_str(complaint)
    }
}
