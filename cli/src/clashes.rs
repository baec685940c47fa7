//! Bindings and locations at which a vertex and a fragment shader need things that no one pipeline
//! allows.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use wgsl_writer::Binding;
use wgsl_writer::report::webgpu::{BindingType, PipelineLayout};
use wgsl_writer::report::{EntryPoint, Port, Report, Resource, ResourceKind, Stage};

/// What two stages have at one binding.
struct Clash<'a>([&'a Resource; 2]);

impl<'a> Clash<'a> {
    fn between(stages: [&'a EntryPoint; 2]) -> Vec<Self> {
        let at = |place: Binding| {
            let [a, b] = stages.map(|it| it.resources.iter().find(|it| it.to == place));
            Some(Self([a?, b?]))
        };
        let conflicts = PipelineLayout::shared_by(stages).conflicts;
        conflicts.into_iter().filter_map(at).collect()
    }

    /// Such as `at @group(0) @binding(1): A has the sampler "s", and B the 2d texture "t"; ...`.
    fn describe(&self, [first, second]: [&str; 2]) -> String {
        let (at, [a, b], remedy) = (self.0[0].to, self.0.map(describe), self.remedy());
        format!("at {at}: {first} has the {a}, and {second} the {b}; {remedy}")
    }

    fn remedy(&self) -> &'static str {
        use ResourceKind as K;
        match self.0.map(|it| it.kind) {
            [K::Texture, K::DepthTexture] | [K::DepthTexture, K::Texture] => {
                "if they are one texture, `--link` the two stages alone, or else place one with `--bind NAME=SET:BINDING`"
            }
            [K::Sampler, K::ComparisonSampler] | [K::ComparisonSampler, K::Sampler] => {
                "part them with `--bind @comparison=+550`"
            }
            [a, b] if a != b => {
                "part the kinds, as with `--bind @uniform=+200,@readonly=+100,@storage=+300,@image=+400,@sampler=+500`"
            }
            _ if self.0[0].access != self.0[1].access => {
                "one draw cannot have a resource both read-only and writable, and if they are two, \
                 place one with `--bind NAME=SET:BINDING`"
            }
            _ => "place one with `--bind NAME=SET:BINDING`",
        }
    }
}

fn describe(resource: &Resource) -> String {
    let detail = match resource.layout.as_ref().map(|it| &it.ty) {
        Some(BindingType::Texture(it)) => format!("{} {} ", it.view_dimension, it.sample_type),
        Some(BindingType::StorageTexture(it)) => format!("{} {} ", it.view_dimension, it.format),
        _ => String::new(),
    };
    let access = resource.access.map(|it| format!("{it} "));
    let kind = match resource.kind {
        ResourceKind::DepthTexture => ResourceKind::Texture,
        kind => kind,
    };
    let kind = kind.to_string().replace('-', " ");
    let name = resource.original_name.as_ref().unwrap_or(&resource.name);
    format!("{}{detail}{kind} {name:?}", access.unwrap_or_default())
}

/// Why a fragment shader of a linked module shares a layout with none of its vertex shaders.
pub(crate) fn in_linked(report: &Report) -> Option<String> {
    let of = |stage| (report.entry_points.iter()).filter(move |it| it.stage == stage);
    let first = of(Stage::Vertex).next()?;
    let fits = |fragment| of(Stage::Vertex).any(|it| Clash::between([it, fragment]).is_empty());
    let fragment = of(Stage::Fragment).find(|it| !fits(it))?;
    let [a, b] =
        [first, fragment].map(|it| format!("the {} shader {:?}", it.stage, it.original_name));
    let clash = Clash::between([first, fragment])
        .first()?
        .describe([&a, &b]);
    Some(format!("the stages do not match {clash}"))
}

/// Each input of a fragment shader that a vertex shader does not give as WebGPU wants it.
fn unmatched([(first, vertex), (second, fragment)]: [(&str, &EntryPoint); 2]) -> Vec<String> {
    let describe = |port: &Port| {
        let words = [
            port.interpolation.map(|it| it.to_string()),
            port.sampling.map(|it| it.to_string()),
        ];
        let words = Vec::from_iter(words.into_iter().flatten());
        format!("a {} ({})", port.ty, words.join(", "))
    };
    let unmatched = fragment.inputs.iter().filter_map(|input| {
        let (at, taken) = (input.location, describe(input));
        let output = vertex.outputs.iter().find(|it| it.location == at);
        let (given, remedy) = match output.map(describe) {
            Some(given) if given == taken => return None,
            Some(given) => (given, "; `--link` makes them match, where Vulkan does"),
            None => ("nothing".into(), ""),
        };
        Some(format!(
            "at location {at}: {first} gives {given}, and {second} takes {taken}{remedy}"
        ))
    });
    unmatched.collect()
}

/// A file's path up to the first dot of its name, less any word for a stage.
fn without_stage(input: &Path) -> Option<PathBuf> {
    const STAGES: [&str; 8] = [
        "vs", "vert", "vertex", "fs", "frag", "fragment", "ps", "pixel",
    ];
    let name = input.file_prefix()?.to_string_lossy();
    let words = name.split(['_', '-']);
    let words = words.filter(|word| !STAGES.iter().any(|it| it.eq_ignore_ascii_case(word)));
    Some(input.parent()?.join(Vec::from_iter(words).join("_")))
}

/// The warnings about files that were converted apart, each given with its input.
///
/// Unrelated shaders use one binding for different things all the time. So only a vertex and a
/// fragment shader that alone share a folder and a name, such as `sky.vert` and `sky.frag` or `vs_sky`
/// and `fs_sky`, count.
pub(crate) fn in_batch<'a>(files: impl Iterator<Item = (&'a str, &'a Report)>) -> Vec<String> {
    let mut families = BTreeMap::<PathBuf, Vec<(&str, &EntryPoint)>>::new();
    for (input, report) in files {
        if let [entry] = &report.entry_points[..]
            && entry.stage != Stage::Compute
            && let Some(name) = Path::new(input).file_prefix()
        {
            let family = families.entry(Path::new(input).with_file_name(name));
            family.or_default().push((input, entry));
        }
    }
    let mut cousins = BTreeMap::<PathBuf, Vec<_>>::new();
    for (path, family) in &families {
        if let ([single], Some(name)) = (&family[..], without_stage(path)) {
            cousins.entry(name).or_default().push(*single);
        }
    }
    let mut warnings = Vec::new();
    for family in families.values_mut().chain(cousins.values_mut()) {
        family.sort_by_key(|it| it.1.stage != Stage::Vertex);
        if let [(first, a), (second, b)] = family[..]
            && a.stage != b.stage
        {
            let clashes = Clash::between([a, b]).into_iter();
            let texts = clashes.map(|it| it.describe([first, second]));
            let texts = texts.chain(unmatched([(first, a), (second, b)]));
            warnings.extend(texts.map(|it| format!("two stages fit no one pipeline {it}")));
        }
    }
    warnings
}
