//! naga as a second reader. It refuses some of what Dawn takes, and each such cause is listed.

use ::tests::wgsl::naga_accepts;

use super::translated;
use crate::regress::{Outcome, Stop, Subject};

/// Something that is WGSL, and that naga refuses.
struct Known {
    /// As the table in `docs/wgsl.md` has it.
    name: &'static str,
    /// Part of the first line of naga's complaint.
    complaint: &'static str,
    /// What the text must hold for this to be the cause.
    sign: &'static str,
}

const KNOWN: &[Known] = &[
    Known {
        name: "`enable subgroups`",
        complaint: "the `subgroups` enable-extension",
        sign: "enable subgroups;",
    },
    Known {
        name: "`requires uniform_buffer_standard_layout`",
        complaint: "extension `uniform_buffer_standard_layout`",
        sign: "var<uniform>",
    },
    Known {
        name: "A constant array of more than 2,047 elements",
        complaint: "array constructor exceeds the maximum",
        sign: "",
    },
    Known {
        name: "A division of a variable by a float zero",
        complaint: "Division by zero",
        sign: "",
    },
    Known {
        name: "The exponent of `frexp` on `f16`, which naga types as `i16`",
        complaint: "i16",
        sign: "frexp(",
    },
];

pub(in crate::regress) fn agrees(subject: &Subject) -> Outcome {
    takes(translated(subject)?.text())
}

pub(super) fn takes(text: &str) -> Outcome {
    naga_accepts(text).map_err(|complaint| match known_cause(text, &complaint) {
        Some(known) => Stop::skipped("naga refuses", known.name.replace('`', "")),
        None => Stop::failed("naga refuses", complaint),
    })
}

fn known_cause(text: &str, complaint: &str) -> Option<&'static Known> {
    let cause = complaint.lines().next()?;
    let mut known = KNOWN.iter();
    known.find(|it| cause.contains(it.complaint) && text.contains(it.sign))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_manual_lists_each_known_cause() {
        let manual = include_str!("../../../../../docs/wgsl.md");
        for Known { name, .. } in KNOWN {
            assert!(manual.contains(&format!("| {name} |")), "{name}");
        }
    }

    #[test]
    fn another_fault_is_not_excused() {
        let cause = |text| known_cause(text, &naga_accepts(text).unwrap_err());
        assert!(cause("enable subgroups;").is_some());
        assert!(cause("fn f() -> u32 { return 1.5f; }").is_none());
    }
}
