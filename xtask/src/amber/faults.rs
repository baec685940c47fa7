//! The conformance scripts that do have faults. A checked run must find these, and no others.

use std::path::Path;

use anyhow::{Result, ensure};
use ir_exec::{Finding, FindingKind};

/// By the end of the script's name.
const TRUE_FAULTS: &[(&str, FindingKind)] = &[
    // Its barrier has the semantics `None`, and so orders no memory.
    ("copy_memory_two_invocations", FindingKind::DataRace),
    // It copies a whole block, of which only the second half has an initializer.
    ("zero_ext_block_with_offset", FindingKind::Uninitialized),
    // It reads the payload with a plain load, even where the flag is not yet raised.
    ("release_acquire_atomic_payload", FindingKind::DataRace),
    // It indexes arrays of 4 with the numbers of 15 workgroups.
    ("uint_umulextended", FindingKind::OutOfBounds),
];

pub(super) fn judge(path: &Path, findings: &[Finding]) -> Result<()> {
    let name = path.file_stem().unwrap_or_default().to_string_lossy();
    let known = TRUE_FAULTS
        .iter()
        .filter(|it| name.ends_with(it.0))
        .map(|it| it.1);
    for finding in findings {
        ensure!(known.clone().any(|it| it == finding.kind), "{finding}");
    }
    for kind in known {
        ensure!(
            findings.iter().any(|it| it.kind == kind),
            "its {kind} is not found"
        );
    }
    Ok(())
}
