//! Answers "did this change alter my shader?" by running both versions on the same generated inputs.
//!
//! ```
//! use ir_verify::{Options, Verdict, verify};
//!
//! let scale_by = |factor: &str| {
//!     ir_core::parse(&format!(
//!         "shir 1
//!          !Data = struct @Block {{ value: f32 @Offset(0) }}
//!          %data:ptr<StorageBuffer, !Data> = var @DescriptorSet(0) @Binding(0)
//!          %main = @compute @workgroup_size(1u, 1u, 1u) func():void {{ $B1: {{
//!            %1:ptr<StorageBuffer, f32> = access %data, 0u
//!            %2:f32 = load %1
//!            %3:f32 = {factor}
//!            store %1, %3
//!          }} }}"
//!     ))
//! };
//! let original = scale_by("spirv.f_div %2, 10.0f")?;
//! assert!(verify(&original, &scale_by("spirv.f_mul %2, 0.1f")?, &Options::default()).agrees());
//!
//! let report = verify(&original, &scale_by("spirv.f_mul %2, 0.11f")?, &Options::default());
//! assert!(matches!(report.entry_points()[0].verdict(), Verdict::Differs(_)));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! The first module, *A*, is the one that is taken to be right. *B* may give anything where A's result
//! is undefined, and may round otherwise. Agreement is evidence and not proof, so a report says how
//! much of each module the inputs [reached](EntryReport::reach).
//!
//! Nothing is optimised on the way, so the optimiser can be judged too.

// A *round* is one set of inputs, run by both modules. Its *recipe* is the choices that made it.
mod constants;
mod inputs;
mod instrument;
mod interface;
mod options;
mod random;
mod report;
mod search;

use ir_core::{ExecutionModel, Module};

pub use crate::inputs::{Inputs, Part};
pub use crate::interface::Place;
pub use crate::options::Options;
pub use crate::report::{Difference, EntryReport, Obstacle, ObstacleKind, Reach, Report, Verdict};

/// Compares each entry point of `a` with the one of its name and stage in `b`.
///
/// The same modules and options always give the same report.
///
/// # Panics
///
/// It may, if a module is one that [`ir_core::validate()`] refuses.
pub fn verify(a: &Module, b: &Module, options: &Options) -> Report {
    let [old, new] = [a, b].map(|it| entry_points(it, options));
    let added = new.iter().filter(|it| !old.contains(it));
    let compare = |entry @ (name, stage): &(String, ExecutionModel)| {
        let lack = match (old.contains(entry), new.contains(entry)) {
            (true, true) => return search::compare([a, b], (name, *stage), options),
            (true, false) => "A has this entry point, and B does not",
            (false, _) => "B has this entry point, and A does not",
        };
        EntryReport::new(
            name,
            *stage,
            Verdict::Differs(Difference::of_interface(lack)),
        )
    };
    Report(old.iter().chain(added).map(compare).collect())
}

fn entry_points(module: &Module, options: &Options) -> Vec<(String, ExecutionModel)> {
    let all = module.entry_points().iter();
    let all = all.map(|it| (module.text(it.name).into_owned(), it.stage));
    let is_chosen = |name: &String| options.entry_point.as_ref().is_none_or(|it| it == name);
    all.filter(|it| is_chosen(&it.0)).collect()
}
