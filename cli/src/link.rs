//! `shir convert --link`: one module of all the inputs.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use ir_core::{Decoration, Module};
use ir_passes::{EntryOrigin, LinkOptions, Linked, RenamedResource};
use wgsl_writer::report::Resource;

use crate::constants::Constants;
use crate::failure::{Failure, Remarks, Result, name};
use crate::format::Format;
use crate::load::{Opened, is_standard_stream};
use crate::verify::around_link;
use crate::wgsl_input::{Goal, Pipeline};

/// What messages call the linked module, which has no file.
pub(crate) fn title(inputs: &[PathBuf]) -> PathBuf {
    let names = Vec::from_iter(inputs.iter().map(|it| name(it)));
    names.join(" + ").into()
}

pub(crate) fn check_inputs(paths: &[PathBuf]) -> Result<()> {
    if let Some(folder) = paths.iter().find(|it| it.is_dir()) {
        let message = format!("{} is a folder; `--link` takes files", folder.display());
        return Err(Failure::wrong_call(message));
    } else if paths.iter().filter(|it| is_standard_stream(it)).count() > 1 {
        return Err(Failure::wrong_call("standard input can be read only once"));
    }
    Ok(())
}

/// With `verifies`, each entry point must do what it did in its input.
pub(crate) fn link(
    paths: &[PathBuf],
    modules: Vec<Module>,
    options: &LinkOptions,
    verifies: bool,
) -> Result<(Module, Linking)> {
    let originals = if verifies {
        modules.clone()
    } else {
        Vec::new()
    };
    let names = paths.iter().map(|it| name(it));
    let linked = ir_passes::link_with(names.zip(modules), options).map_err(Failure::refused)?;

    let mut verified = Remarks::default();
    for (input, original) in originals.into_iter().enumerate() {
        verified.extend(verify_input(&linked, input, &original, &paths[input])?);
    }
    let renamed = linked.origins().iter().filter(|it| it.from != it.to);
    let linking = Linking {
        renamed: renamed.cloned().collect(),
        renamed_resources: linked.renamed_resources().to_vec(),
        warnings: linked.warnings().to_vec(),
        verified,
    };
    Ok((linked.into_module(), linking))
}

/// Fixes each constant in the inputs that have it. An id means something only within its input, so
/// after linking a name would also fix the others' constants of that id.
pub(crate) fn specialized(
    paths: &[PathBuf],
    mut inputs: Vec<Opened>,
    pipeline: Pipeline<'_>,
    goal: Goal,
    remarks: &mut Remarks,
) -> Result<Vec<Module>> {
    number_overrides(&mut inputs)?;
    let mut shares = vec![Constants::default(); inputs.len()];
    for pair @ (key, _) in pipeline.constants.iter().flat_map(|it| &it.0) {
        let mut is_taken = false;
        for (input, share) in inputs.iter().zip(&mut shares) {
            if input.constant_id(key)?.is_some() {
                share.0.push(pair.clone());
                is_taken = true;
            }
        }
        if !is_taken {
            let message = format!("no input has the specialization constant {key}");
            return Err(Failure::refused(message));
        }
    }
    let each = inputs.into_iter().zip(paths).zip(shares.chunks(1));
    each.map(|((input, path), constants)| {
        input.specialized(
            path,
            Pipeline {
                constants,
                ..pipeline
            },
            goal,
            remarks,
        )
    })
    .collect()
}

/// Gives the overrides that have no `@id` one id for each name and type, which nothing else has.
fn number_overrides(inputs: &mut [Opened]) -> Result<()> {
    if !inputs.iter().any(Opened::is_wgsl) {
        return Ok(());
    }
    let mut taken = HashSet::new();
    for input in &*inputs {
        match input {
            Opened::Module(module) => {
                let values = module.all_values();
                taken.extend(
                    values.filter_map(|it| module.decoration_literal(it, Decoration::SpecId)),
                );
            }
            Opened::Wgsl(text) => {
                let numbered = text.overrides()?.iter().filter(|it| it.has_id);
                taken.extend(numbered.map(|it| u32::from(it.id)));
            }
        }
    }
    let mut free = (0..=u16::MAX).filter(|&it| !taken.contains(&it.into()));
    let mut ids = HashMap::new();
    for input in inputs {
        if let Opened::Wgsl(text) = input {
            let named = text.overrides()?.iter().filter(|it| !it.has_id);
            let moved = named.map(|it| {
                let id = ids
                    .entry((it.name.clone(), it.scalar))
                    .or_insert_with(|| free.next());
                Some((it.name.clone(), (*id)?))
            });
            let too_many = || Failure::refused("there are more overrides than ids for them");
            text.moved_ids = moved.collect::<Option<_>>().ok_or_else(too_many)?;
        }
    }
    Ok(())
}

/// What there is to say of linking, once the output is made.
#[derive(Default)]
pub(crate) struct Linking {
    renamed: Vec<EntryOrigin>,
    renamed_resources: Vec<RenamedResource>,
    warnings: Vec<String>,
    verified: Remarks,
}

impl Linking {
    pub(crate) fn tell(self, paths: &[PathBuf], format: Format, remarks: &mut Remarks) {
        // They are about what Vulkan asks of a device.
        for warning in self.warnings.iter().filter(|_| format != Format::Wgsl) {
            remarks.warn(&title(paths), warning);
        }
        for origin in &self.renamed {
            remarks.note(&paths[origin.input], origin);
        }
        for resource in &self.renamed_resources {
            remarks.note(&paths[resource.input], resource);
        }
        let first_names =
            HashMap::<_, _>::from_iter(self.renamed.iter().map(|it| (&it.to, &it.from)));
        for entry in remarks
            .pipelines
            .iter_mut()
            .flat_map(|it| &mut it.entry_points)
        {
            if let Some(&name) = first_names.get(&entry.original_name) {
                entry.original_name.clone_from(name);
            }
            for resource in &mut entry.resources {
                add_lost_names(resource, &self.renamed_resources);
            }
        }
        remarks.extend(self.verified);
    }
}

/// Lists under `merged` the names that other inputs had for a resource.
fn add_lost_names(resource: &mut Resource, renamed: &[RenamedResource]) {
    let from = resource.from.map(|it| (it.group, it.binding));
    let name = resource.original_name.as_deref().unwrap_or_default();
    for lost in renamed {
        if lost.to == name && lost.binding.map(|it| (it.set, it.binding)) == from {
            if resource.merged.is_empty() {
                resource.merged.push(lost.to.clone());
            }
            resource.merged.push(lost.from.clone());
        }
    }
}

fn verify_input(linked: &Linked, input: usize, original: &Module, path: &Path) -> Result<Remarks> {
    let mut remarks = Remarks::default();
    for origin in linked.origins().iter().filter(|it| it.input == input) {
        let alone = |module: &Module, name: &str| {
            let mut module = module.clone();
            ir_passes::keep_entry_point(&mut module, name, Some(origin.stage))
                .map_err(|it| Failure::in_file(path, it))?;
            module.entry_points_mut()[0].name = module.add_symbol(&origin.from);
            Ok(module)
        };
        let (before, after) = (
            alone(original, &origin.from)?,
            alone(linked.module(), &origin.to)?,
        );
        remarks.extend(around_link(&before, &after, path)?);
    }
    Ok(remarks)
}
