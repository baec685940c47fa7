//! `shir convert --verify`. Some passes are meant to change the interface, so the original is first
//! made to expect that. All its code stays as it was read.

use std::collections::{BTreeSet, HashSet};
use std::path::Path;

use ir_core::{Decoration, Module};
use ir_passes::Binding;
use ir_verify::Options;

use super::words;
use crate::constants;
use crate::failure::{Failure, Remarks, Result};
use crate::format::Format;
use crate::transform::Transforms;

/// Fails unless `converted`, which `transforms` made of `original`, does what that did.
pub(crate) fn around_passes(
    mut original: Module,
    converted: &Module,
    transforms: &Transforms,
    format: Format,
    path: &Path,
) -> Result<Remarks> {
    let refused = |error: &dyn std::fmt::Display| Failure::in_file(path, error);
    let has = |name| transforms.named(name).next().is_some();
    if has("keep-entry-point") {
        keep_entry_points(&mut original, converted);
    }
    if has("remap-bindings") {
        follow_bindings(&mut original, converted);
    }
    let values =
        constants::resolve(transforms.constants(), &original).map_err(|it| refused(&it))?;
    ir_passes::specialize_only(&mut original, &values).map_err(|it| refused(&it))?;
    for pass in transforms
        .named("specialize")
        .chain(transforms.named("flip-y"))
    {
        pass.run(&mut original).map_err(|it| refused(&it))?;
    }
    let written = match format {
        Format::Spv | Format::Spvasm => Some(read_back(converted).map_err(|it| refused(&it))?),
        Format::Shir | Format::Wgsl => None,
    };
    let options = Options::default().with_split_samplers(has("split-combined-samplers"));
    let converted = written.as_ref().unwrap_or(converted);
    let mut remarks = compare([&original, converted], &options, "the passes", path)?;
    if format == Format::Wgsl {
        remarks.warn(path, "the passes were verified, but the WGSL is not run");
    }
    Ok(remarks)
}

/// Fails unless an entry point does in the linked module what it did in its input.
pub(crate) fn around_link(original: &Module, linked: &Module, path: &Path) -> Result<Remarks> {
    compare([original, linked], &Options::default(), "linking", path)
}

fn compare(
    [old, new]: [&Module; 2],
    options: &Options,
    step: &str,
    path: &Path,
) -> Result<Remarks> {
    let report = ir_verify::verify(old, new, options);
    if !report.agrees() {
        let complaints = Vec::from_iter(report.entry_points().iter().filter_map(words::complaint));
        let cause = match complaints.is_empty() {
            true => "there is no entry point to verify".into(),
            false => {
                complaints.join("\n") + "\nA is the input, and B is what " + step + " made of it"
            }
        };
        return Err(Failure::in_file(
            path,
            format_args!("{cause}; nothing was written"),
        ));
    }
    let mut remarks = Remarks::default();
    for entry in report.entry_points() {
        remarks.note(path, words::agreement(entry));
        words::add_warnings(entry, [path; 2], &mut remarks);
    }
    Ok(remarks)
}

/// The module as its file will give it, so that the writer is judged too.
fn read_back(module: &Module) -> std::result::Result<Module, Box<dyn std::error::Error>> {
    let again = spirv_reader::read(&spirv_writer::write(module)?)?;
    ir_core::validate(&again)?;
    Ok(again)
}

fn keep_entry_points(original: &mut Module, converted: &Module) {
    let key =
        |module: &Module, it: &ir_core::EntryPoint| (module.bytes(it.name).to_vec(), it.stage);
    let kept = Vec::from_iter(converted.entry_points().iter().map(|it| key(converted, it)));
    let (kept, dropped): (Vec<_>, Vec<_>) =
        (original.entry_points().iter().cloned()).partition(|it| kept.contains(&key(original, it)));
    // Only an entry point may have execution modes.
    for entry in dropped
        .iter()
        .filter(|it| kept.iter().all(|kept| kept.function != it.function))
    {
        original.retain_annotations(entry.function, |_| false);
    }
    *original.entry_points_mut() = kept;
}

/// Moves each descriptor to where the passes moved it. They keep a variable's id.
fn follow_bindings(original: &mut Module, converted: &Module) {
    let kept: HashSet<_> = converted.variables().collect();
    let sets = kept
        .iter()
        .filter_map(|&it| Some(Binding::of(converted, it)?.set));
    let sets = BTreeSet::from_iter(sets);
    // One that they removed must be in nobody's way.
    let spare = (0..=u32::MAX)
        .find(|it| !sets.contains(it))
        .unwrap_or(u32::MAX);
    for (index, variable) in (0..).zip(Vec::from_iter(original.variables())) {
        if Binding::of(original, variable).is_some() {
            let moved = kept
                .contains(&variable)
                .then(|| Binding::of(converted, variable));
            let new = moved.flatten().unwrap_or(Binding::new(spare, index));
            original.decorate(variable, Decoration::DescriptorSet, &[new.set]);
            original.decorate(variable, Decoration::Binding, &[new.binding]);
        }
    }
}
