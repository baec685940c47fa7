//! What the options choose for storage buffers and storage textures: their access and format.

use ir_core::conventions::{callee_of, class_of, image_of, pointee_of};
use ir_core::hash::{FastMap, FastSet};
use ir_core::{Dim, ExecutionModel, ImageType, Inst, Module, StorageClass, Value};
use text_writer::bindings::declared_access;
use text_writer::report::{Access, FormatOrigin, Source};
use text_writer::survey::{Survey, Usage};

use super::{Lowered, inlining};
use crate::error::{Error, Result};
use crate::resources::is_storage_buffer;
use crate::{Options, Output, StorageAccess, StorageFormat};

/// The choices, for the variables that they change.
#[derive(Default)]
pub(crate) struct Storage {
    formats: FastMap<Value, StorageFormat>,
    /// What a variable is declared for, though no code does it.
    widened: Vec<(Value, Usage)>,
}

impl Storage {
    /// WGSL goes by a variable's declaration, in its proof of uniformity too. So all that follows
    /// must take the declared access for the one that is used.
    pub(super) fn widen(&self, survey: &mut Survey) {
        for &(variable, usage) in &self.widened {
            survey.add_usage(variable, usage);
        }
    }

    pub(super) fn widens_any(&self) -> bool {
        !self.widened.is_empty()
    }

    /// The format of a storage texture's variable or parameter.
    pub(crate) fn format(
        &self,
        lowered: &Lowered<'_>,
        root: Value,
        image: ImageType,
    ) -> (StorageFormat, FormatOrigin) {
        match (
            declared_format(lowered, root, image),
            self.formats.get(&root),
        ) {
            (Some(declared), _) => (declared, FormatOrigin::Declared),
            (None, Some(&chosen)) => (chosen, FormatOrigin::Chosen),
            (None, None) => (widest_for(&lowered.module, image), FormatOrigin::Guessed),
        }
    }
}

fn declared_format(lowered: &Lowered<'_>, root: Value, image: ImageType) -> Option<StorageFormat> {
    match lowered.survey.usage(root).has(Usage::BGRA) {
        true => StorageFormat::named("bgra8unorm"),
        false => StorageFormat::of(image.format),
    }
}

fn widest_for(module: &Module, image: ImageType) -> StorageFormat {
    let texel = module.numeric(image.texel);
    StorageFormat::widest(texel.map_or(ir_core::ScalarKind::Float, |it| it.scalar.kind))
}

/// The type of the storage image that a value is or points to.
pub(crate) fn storage_image(module: &Module, value: Value) -> Option<ImageType> {
    let image = image_of(module, pointee_of(module, value));
    image.filter(|it| it.sampled == Some(false) && it.dim != Dim::SubpassData)
}

/// Whether a variable is a storage buffer or a storage image.
pub(crate) fn is_storage(module: &Module, variable: Value) -> bool {
    match class_of(module, variable) {
        Some(StorageClass::UniformConstant) => storage_image(module, variable).is_some(),
        _ => is_storage_buffer(module, variable),
    }
}

pub(super) fn choose(
    lowered: &mut Lowered<'_>,
    options: &Options,
    output: &mut Output,
) -> Result<()> {
    if options.chooses_storage() {
        inline_texture_calls(lowered)?;
    } else if !lowered.authored.is_wgsl {
        return Ok(());
    }
    let default = lowered.authored.is_wgsl.then_some(StorageAccess::Declared);
    let (module, survey) = (&*lowered.module, &lowered.survey);
    let vertex_entries =
        (module.entry_points().iter()).filter(|it| it.stage == ExecutionModel::Vertex);
    let of_vertices =
        FastSet::from_iter(vertex_entries.flat_map(|it| survey.globals_reached(it.function)));
    let mut storage = Storage::default();
    for &variable in survey.globals.iter().filter(|&&it| is_storage(module, it)) {
        let image = storage_image(module, variable);
        if let Some(image) = image
            && let Some(format) = chosen_format(lowered, options, variable, image, output)?
        {
            storage.formats.insert(variable, format);
        }
        let rule = (options.storage_access).find(&lowered.resource(variable));
        if rule.or(default) != Some(StorageAccess::Declared) {
            continue;
        }
        let origin = lowered.origins.of(variable).variable;
        let declared = match &lowered.source {
            Some(source) => source.access(origin),
            None => Some(declared_access(module, origin)),
        };
        let added = match declared {
            None => continue,
            Some(Access::ReadOnly) => Usage::READ,
            Some(Access::WriteOnly) => Usage::WRITE,
            _ => Usage::READ | Usage::WRITE,
        };
        let usage = survey.usage(variable) | added;
        let access = Access::allowing(usage.has(Usage::READ), usage.has(Usage::WRITE));
        let format = image.map(|it| storage.format(lowered, variable, it).0);
        // WGSL takes any access to any format. It is the pipeline that a device refuses.
        let format = format.filter(|_| !lowered.authored.is_only_wgsl);
        if added.has(Usage::WRITE) && of_vertices.contains(&variable) {
            let what = "a storage resource that a vertex shader uses stays read-only, \
                        since WebGPU allows it no other access";
            output.warn(module, variable, what);
        } else if let Some(format) = format.filter(|it| !it.allows(access)) {
            let what = format!(
                "a storage texture of {format} keeps the access that is used, \
                 since WebGPU has none that is {access}"
            );
            output.warn(module, variable, what);
        } else {
            storage.widened.push((variable, added));
        }
    }
    lowered.storage = storage;
    lowered.widen();
    Ok(())
}

/// A parameter has one format and one access, and its arguments may now differ in those.
fn inline_texture_calls(lowered: &mut Lowered<'_>) -> Result<()> {
    let passes_one = |module: &Module, call: Inst| {
        let mut params = callee_of(module, call).params(module).iter();
        params.any(|&it| storage_image(module, it).is_some())
    };
    let (module, graph) = (&*lowered.module, &lowered.survey.graph);
    if graph.calls().iter().any(|it| passes_one(module, it.inst)) {
        inlining::check(lowered, |call| passes_one(module, call.inst))?;
        lowered.edit(|module, _| ir_passes::inline_calls(module, passes_one))?;
    }
    let (module, graph) = (&*lowered.module, &lowered.survey.graph);
    match graph.calls().iter().find(|it| passes_one(module, it.inst)) {
        Some(call) => {
            let feature = "a call that passes a pointer or resource, and cannot be inlined";
            Err(Error::unsupported(module, call.callee, feature))
        }
        None => Ok(()),
    }
}

fn chosen_format(
    lowered: &Lowered<'_>,
    options: &Options,
    variable: Value,
    image: ImageType,
    output: &mut Output,
) -> Result<Option<StorageFormat>> {
    let (module, rules) = (&*lowered.module, &options.storage_formats);
    let own = rules.own(&lowered.resource(variable));
    if let Some(declared) = declared_format(lowered, variable, image) {
        if let Some(given) = own.filter(|&it| it != declared) {
            let what = format!(
                "a storage texture keeps {declared}, which the shader declares, and is not given {given}"
            );
            output.warn(module, variable, what);
        }
        return Ok(None);
    }
    let widest = widest_for(module, image);
    let fitting = || rules.general().find(|it| it.kind() == widest.kind());
    match own.or_else(fitting).or_else(|| rules.general().next()) {
        Some(given) if given.kind() != widest.kind() => {
            let feature = format!("a storage texture of {given} whose texels are of another type");
            let hint = format!("give it a format like {widest} with --storage-format");
            Err(Error::unsupported(module, variable, feature).with_hint(hint))
        }
        given => Ok(given),
    }
}

impl Lowered<'_> {
    /// The module as it came. Only some options have it taken.
    pub(crate) fn source(&self) -> &Source {
        self.source
            .as_ref()
            .expect("the options that use it ask for it")
    }
}
