//! Makes one module of several.
//!
//! Each input is first brought to the version and the memory model that all will share. They are
//! then put end to end, and what they declare alike becomes one.

mod entry_points;
mod exclusions;
mod memory_model;
mod merge;
mod notes;
mod resources;
mod stages;
mod twins;
mod version;
mod workgroup;

use std::fmt::{self, Display};

use ir_core::{ExecutionModel, Module};

use crate::{Binding, Error, ErrorKind};

/// One of the modules that are linked.
struct Input {
    name: String,
    module: Module,
}

impl Input {
    fn refuse(&self, why: impl Display) -> Error {
        ErrorKind::Unsupported.because(format_args!("{}: {why}", self.name))
    }
}

/// The choices of [`link_with`].
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct LinkOptions {
    allows_binding_clashes: bool,
    kept_names: Vec<String>,
}

impl LinkOptions {
    /// Lets two stages use one binding for different kinds of resource, as HLSL's `b0` and `t0` do.
    /// No pipeline takes that, so it is for a caller that places the resources afterwards.
    #[must_use]
    pub fn with_binding_clashes_allowed(mut self, are_allowed: bool) -> Self {
        self.allows_binding_clashes = are_allowed;
        self
    }

    /// Keeps a resource that has one of these names, or whose block does, apart from any that lacks
    /// it, though they are of one pipeline. It is for a caller that selects by name afterwards.
    #[must_use]
    pub fn with_names_kept(mut self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.kept_names = names.into_iter().map(Into::into).collect();
        self
    }
}

/// What [`link`] made.
#[derive(Clone, Debug)]
pub struct Linked {
    module: Module,
    origins: Vec<EntryOrigin>,
    renamed_resources: Vec<RenamedResource>,
    warnings: Vec<String>,
}

impl Linked {
    /// The module.
    pub fn module(&self) -> &Module {
        &self.module
    }

    /// The module, to keep.
    pub fn into_module(self) -> Module {
        self.module
    }

    /// Where each of the module's entry points came from, in their order.
    pub fn origins(&self) -> &[EntryOrigin] {
        &self.origins
    }

    /// The resources that became one with an earlier input's of another name.
    pub fn renamed_resources(&self) -> &[RenamedResource] {
        &self.renamed_resources
    }

    /// What the module asks of a device that its inputs did not, apart from its version.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }
}

/// Where an entry point of a linked module came from.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct EntryOrigin {
    /// The place of its module among the inputs, from 0.
    pub input: usize,
    /// Its stage.
    pub stage: ExecutionModel,
    /// Its name in that module.
    pub from: String,
    /// Its name in the linked module.
    pub to: String,
}

impl Display for EntryOrigin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (stage, from, to) = (self.stage, &self.from, &self.to);
        write!(f, "{stage} entry point {from:?} is now {to:?}")
    }
}

/// A resource of one input that has another's name in a linked module.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RenamedResource {
    /// The place of its module among the inputs, from 0.
    pub input: usize,
    /// The binding of both, unless they are push constants.
    pub binding: Option<Binding>,
    /// Its name in that module, or else its block's.
    pub from: String,
    /// The same in the linked module.
    pub to: String,
}

impl Display for RenamedResource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} is now {:?}, since both are ", self.from, self.to)?;
        match self.binding {
            Some(binding) => write!(f, "at {binding}"),
            None => f.write_str("the push constants"),
        }
    }
}

/// Makes one module with the entry points of all `inputs`, each of which comes with a name such as
/// its file's.
///
/// - Resources that have one binding, and differ only in names and precision, become one variable.
///   Unless they are of the stages of one pipeline, they must also agree in name, and in whether they
///   compare depths. Others at one binding stay apart, each with its own entry points.
/// - The module has the highest of the versions, and the Vulkan memory model if any input has it.
/// - Entry points are sorted by stage. Those that share a name and a stage each get their input's
///   name as a suffix, so `main` of `post/blur.comp.spv` becomes `main_blur`.
/// - `LinkageAttributes` are kept, and not resolved.
///
/// ```
/// use ir_core::{Builder, Module, Scalar, Version};
///
/// let kernel = |version| {
///     let mut module = Module::new(version);
///     let mut b = Builder::compute(&mut module, "main", [64, 1, 1]);
///     let buffer = b.add_storage_buffer(0, 0, Scalar::U32);
///     let first = b.access(buffer, (0, 0));
///     b.store(first, 1u32);
///     module
/// };
/// let linked = ir_passes::link([("fill", kernel(Version::V1_3)), ("sort", kernel(Version::V1_5))])?;
/// assert_eq!(linked.module().variables().count(), 1);
/// assert_eq!(linked.origins()[1].to, "main_sort");
/// # Ok::<(), ir_passes::Error>(())
/// ```
///
/// # Errors
///
/// If there is no input, if a fragment shader fits no stage before it, in its inputs or in the kind
/// of a resource, or if an input cannot have the version or the memory model of the rest.
pub fn link<N: Into<String>>(
    inputs: impl IntoIterator<Item = (N, Module)>,
) -> Result<Linked, Error> {
    link_with(inputs, &LinkOptions::default())
}

/// As [`link`], with options.
///
/// # Errors
///
/// Those of [`link`], but for what the options allow.
pub fn link_with<N: Into<String>>(
    inputs: impl IntoIterator<Item = (N, Module)>,
    options: &LinkOptions,
) -> Result<Linked, Error> {
    let mut inputs = Vec::from_iter(inputs.into_iter().map(|(name, module)| Input {
        name: name.into(),
        module,
    }));
    if inputs.is_empty() {
        return Err(ErrorKind::BadArgument.because("there is no module to link"));
    }
    exclusions::check(&inputs)?;
    stages::check(&inputs, options)?;
    let mut warnings = Vec::new();
    workgroup::keep_sizes(&mut inputs, &mut warnings);
    memory_model::agree(&mut inputs, &mut warnings)?;
    version::agree(&mut inputs)?;
    notes::settle(&mut inputs);
    let mut origins = entry_points::name_apart(&mut inputs);
    let (mut module, renamed_resources) = merge::merge(inputs, options);
    // So that no name depends on the order of the inputs where a language has one scope for all stages.
    module.entry_points_mut().sort_by_key(|it| it.stage.0);
    origins.sort_by_key(|it| it.stage.0);
    ir_core::validate(&module).map_err(|it| ErrorKind::Unsupported.for_invalid_result(&it))?;
    Ok(Linked {
        module,
        origins,
        renamed_resources,
        warnings,
    })
}
