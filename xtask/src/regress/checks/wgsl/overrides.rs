//! Pipelines whose overrides take extreme values.
//!
//! Vulkan makes a pipeline whatever the specialization constants are. WebGPU refuses one if an
//! expression of overrides overflows or divides by zero, even in code that never runs.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex_lite::Regex;

use super::{BEYOND_DEVICE, translated};
use crate::dawn::{self, Overrides, Rejection};
use crate::regress::{Outcome, Stop, Subject};

pub(in crate::regress) fn take_any_value(subject: &Subject) -> Outcome {
    let text = translated(subject)?.text();
    let free = free_overrides(text);
    // The check `wgsl` reports a pipeline that even the defaults do not give.
    if free.is_empty() || dawn::compile(text)?.is_err() {
        return Err(Stop::DoesNotApply);
    }
    for (at, which) in ["zero", "least", "greatest"].into_iter().enumerate() {
        let values = free
            .iter()
            .map(|(key, values)| (key.to_string(), values[at]));
        let values = Overrides::from_iter(values);
        dawn::compile_with(text, &values)?.map_err(|rejection| match rejection {
            Rejection::BeyondDevice(limit) => Stop::skipped(BEYOND_DEVICE, limit),
            Rejection::Invalid(complaint) => {
                let complaint = complaint.trim_end();
                Stop::failed("Dawn rejects", format!("{which}: {complaint}\n{values:?}"))
            }
        })?;
    }
    Ok(())
}

/// The id and the extreme values of each override that sizes no workgroup and no array. Vulkan
/// bounds those that do.
fn free_overrides(text: &str) -> Vec<(&str, [f64; 3])> {
    static PATTERNS: LazyLock<[Regex; 3]> = LazyLock::new(|| {
        [
            r"(?:@id\((\d+)\)\s*)?\boverride (\w+)(?:\s*:\s*(\w+))?([^;]*);",
            r"@workgroup_size\([^{]*|var<workgroup>[^;]*",
            r"\w+",
        ]
        .map(|it| Regex::new(it).expect("the pattern is valid"))
    });
    let [declaration, size, word] = &*PATTERNS;
    let declarations = Vec::from_iter(declaration.captures_iter(text));
    let mut pending = Vec::from_iter(size.find_iter(text).map(|it| it.as_str()));
    let mut in_sizes = BTreeSet::new();
    while let Some(expression) = pending.pop() {
        for name in word.find_iter(expression).map(|it| it.as_str()) {
            if in_sizes.insert(name) {
                let own = declarations.iter().filter(|it| it[2] == *name);
                pending.extend(own.map(|it| &it[4]));
            }
        }
    }
    let free = declarations.iter().filter(|it| !in_sizes.contains(&it[2]));
    let with_values = free.filter_map(|it| {
        let values = match it.get(3)?.as_str() {
            "i32" => [0.0, i32::MIN.into(), i32::MAX.into()],
            "u32" => [0.0, 0.0, u32::MAX.into()],
            "f32" => [0.0, f32::MIN.into(), f32::MAX.into()],
            "f16" => [0.0, half::f16::MIN.into(), half::f16::MAX.into()],
            _ => [0.0, 0.0, 1.0],
        };
        Some((it.get(1)?.as_str(), values))
    });
    with_values.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_override_that_gives_a_size_is_not_free() {
        let text = "@id(1) override a: u32 = 1; @id(2) override b: u32 = 1; override c = b + 1;
            @id(3) override d: i32 = 1; var<workgroup> w: array<u32, c>;
            @compute @workgroup_size(a, 1) fn main() { w[d] = 0; }";
        assert_eq!(
            Vec::from_iter(free_overrides(text).iter().map(|it| it.0)),
            ["3"]
        );
    }
}
