//! Checks that each fragment shader can follow a stage that it is linked with.

use std::collections::BTreeMap;

use ir_core::conventions::{
    Descriptor, MemoryKind, StagePorts, contents_of, descriptor_of, without_arrays,
};
use ir_core::{Dim, EntryPoint, ExecutionModel, Module, TypeKind, Value};

use super::{Input, LinkOptions};
use crate::{Error, ErrorKind};

struct Stage {
    /// What a message calls it.
    title: String,
    ports: StagePorts,
    /// The kinds of the resources that it uses at each binding.
    resources: BTreeMap<Descriptor, Vec<&'static str>>,
}

impl Stage {
    fn new(input: &Input, entry: &EntryPoint) -> Self {
        let module = &input.module;
        let used = module.variables_reached_from(entry.function);
        let mut resources = BTreeMap::<_, Vec<_>>::new();
        for &variable in &used {
            if let Some((place, kind)) = descriptor_of(module, variable).zip(kind(module, variable))
            {
                let kinds = resources.entry(place).or_default();
                kinds.extend((!kinds.contains(&kind)).then_some(kind));
            }
        }
        let ports = match entry.stage {
            ExecutionModel::Fragment => StagePorts::inputs(module, used),
            _ => StagePorts::outputs(module, entry.interface.iter().copied().chain(used)),
        };
        let (name, stage) = (module.text(entry.name), entry.stage);
        Self {
            title: format!("{stage} entry point {name:?} of {}", input.name),
            ports,
            resources,
        }
    }

    /// Why `fragment` cannot follow this stage.
    fn mismatch(&self, fragment: &Self, options: &LinkOptions) -> Option<String> {
        let (before, after) = (&self.title, &fragment.title);
        if let Some((read, written)) = fragment.ports.unfed_by(&self.ports) {
            let written = written.map_or("nothing there".into(), |it| it.to_string());
            return Some(format!(
                "the stages do not match at location {}: {after} reads {read}, \
                 and {before} has {written}",
                read.location
            ));
        } else if options.allows_binding_clashes {
            return None;
        }
        fragment.resources.iter().find_map(|(place, theirs)| {
            let ours = self.resources.get(place)?;
            let Descriptor { set, binding } = place;
            ours.iter().all(|it| !theirs.contains(it)).then(|| {
                format!(
                    "the stages do not match at binding {set}:{binding}: it is {} in {before}, \
                     and {} in {after}; move one with the pass remap-bindings before linking",
                    ours[0], theirs[0]
                )
            })
        })
    }
}

/// The resources that one descriptor can be, in words. One combined image sampler serves a texture
/// in one stage and a sampler in another.
fn kind(module: &Module, variable: Value) -> Option<&'static str> {
    let ty = without_arrays(module, contents_of(module, variable));
    Some(
        match (MemoryKind::of(module, variable), module.image_type(ty)) {
            (MemoryKind::UniformBuffer, _) => "a uniform buffer",
            (MemoryKind::StorageBuffer, _) => "a storage buffer",
            (_, Some(image)) if image.dim == Dim::SubpassData => "a subpass input",
            (_, Some(image)) if image.sampled == Some(false) => "a storage image",
            _ => match module.type_kind(ty) {
                TypeKind::Image | TypeKind::Sampler | TypeKind::SampledImage { .. } => {
                    "a texture or sampler"
                }
                _ => return None,
            },
        },
    )
}

/// Which of several vertex shaders goes with a fragment shader is not known, so one is enough.
pub(super) fn check(inputs: &[Input], options: &LinkOptions) -> Result<(), Error> {
    use ExecutionModel as Model;
    let entries_of = |stage| {
        inputs.iter().flat_map(move |input| {
            let entries = input.module.entry_points().iter();
            (entries.filter(move |it| it.stage == stage)).map(move |it| (input, it))
        })
    };
    let has = |stage| entries_of(stage).next().is_some();
    let last = [
        Model::Geometry,
        Model::TessellationEvaluation,
        Model::Vertex,
    ];
    let Some(last) = last.into_iter().find(|&it| has(it)) else {
        return Ok(());
    };
    // A mesh shader, whose outputs are arrays, may be any fragment shader's partner.
    if has(Model::MeshEXT) || has(Model::MeshNV) || !has(Model::Fragment) {
        return Ok(());
    }
    let pairs = entries_of(last)
        .count()
        .saturating_mul(entries_of(Model::Fragment).count());
    if pairs > StagePorts::MOST_PAIRS {
        return Err(ErrorKind::Unsupported.because(format_args!(
            "the stages make {pairs} pairs, and at most {} are matched",
            StagePorts::MOST_PAIRS
        )));
    }
    let [before, fragments] = [last, Model::Fragment]
        .map(|stage| Vec::from_iter(entries_of(stage).map(|(input, it)| Stage::new(input, it))));
    for fragment in &fragments {
        if before
            .iter()
            .all(|it| it.mismatch(fragment, options).is_some())
        {
            let why = before[0].mismatch(fragment, options).unwrap_or_default();
            let others = match before.len() {
                1 => String::new(),
                _ => format!("; no other {last} entry point matches either"),
            };
            return Err(ErrorKind::Unsupported.because(why + &others));
        }
    }
    Ok(())
}
