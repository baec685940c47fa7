//! The flags for WGSL output, and what its writer has to tell.

use std::path::Path;

use ir_core::Module;
use wgsl_writer::{
    BindingSelector, Options, Output, PushConstants, StorageAccess, StorageFormat, Target,
};

use crate::bindings::BindingArgs;
use crate::failure::{Failure, Remarks, Result};
use crate::format::Wishes;
use crate::remedies;
use crate::target::TargetArg;

#[derive(clap::Args)]
#[command(next_help_heading = "WGSL output")]
pub(crate) struct WgslArgs {
    #[command(flatten)]
    target: TargetArg,

    /// What push constants become: `immediate`, or a uniform buffer at GROUP:BINDING
    /// [default: a uniform buffer at 0:999]
    #[arg(long, value_name = "WHERE", value_parser = push_constants)]
    push_constants: Option<PushConstants>,

    #[command(flatten)]
    bindings: BindingArgs,

    /// The access of storage buffers and textures: what is `used` (the default), or what is `declared`.
    /// WHICH is as FROM in --bind, such as SET:BINDING or a name, and without it the rule is for all. May be repeated
    #[arg(long, value_name = "[WHICH=]ACCESS", value_parser = storage_access)]
    storage_access: Vec<(BindingSelector, StorageAccess)>,

    /// The format of storage textures that declare none, as in `rgba8unorm` or `0:2=r32uint`. May be repeated
    #[arg(long, value_name = "[WHICH=]FORMAT", value_parser = storage_format)]
    storage_format: Vec<(BindingSelector, StorageFormat)>,

    /// The length of arrays of resources that have none, as in `8` or `1:0=16`. May be repeated
    #[arg(long, value_name = "[WHICH=]LENGTH", value_parser = array_length)]
    array_length: Vec<(BindingSelector, u32)>,

    /// Drop a PointSize other than 1 with a warning, so that each point is one pixel
    #[arg(long)]
    drop_point_size: bool,
}

/// Splits `[WHICH=]VALUE`.
fn rule(text: &str) -> std::result::Result<(BindingSelector, &str), String> {
    let (which, value) = text.rsplit_once('=').unwrap_or(("", text));
    Ok((
        which
            .parse::<BindingSelector>()
            .map_err(|it| it.to_string())?,
        value,
    ))
}

fn storage_access(text: &str) -> std::result::Result<(BindingSelector, StorageAccess), String> {
    match rule(text)? {
        (which, "used") => Ok((which, StorageAccess::Used)),
        (which, "declared") => Ok((which, StorageAccess::Declared)),
        _ => Err("the access is `used` or `declared`".into()),
    }
}

fn storage_format(text: &str) -> std::result::Result<(BindingSelector, StorageFormat), String> {
    let (which, name) = rule(text)?;
    let format = StorageFormat::named(name).ok_or_else(|| {
        let known = Vec::from_iter(StorageFormat::all().map(StorageFormat::name));
        format!("the formats are {}", known.join(", "))
    })?;
    Ok((which, format))
}

fn array_length(text: &str) -> std::result::Result<(BindingSelector, u32), String> {
    let (which, length) = rule(text)?;
    let length = length.parse().ok().filter(|it| (1..=1000).contains(it));
    Ok((
        which,
        length.ok_or("the length is a number from 1 to 1000")?,
    ))
}

fn push_constants(text: &str) -> std::result::Result<PushConstants, &'static str> {
    let place = || {
        let (group, binding) = text.split_once(':')?;
        let (group, binding) = (group.parse().ok()?, binding.parse().ok()?);
        Some(PushConstants::UniformAt { group, binding })
    };
    match text {
        "immediate" => Ok(PushConstants::Immediate),
        _ => place().ok_or("give `immediate`, or a group and a binding such as `3:0`"),
    }
}

impl WgslArgs {
    pub(crate) fn are_given(&self) -> bool {
        self.target.is_given()
            || self.push_constants.is_some()
            || self.bindings.are_given()
            || !self.storage_access.is_empty()
            || !self.storage_format.is_empty()
            || !self.array_length.is_empty()
            || self.drop_point_size
    }

    pub(crate) fn target(&self) -> Result<Target> {
        self.target.among("WGSL", Target::all())
    }

    /// What these flags choose, but for the target.
    pub(crate) fn options(&self) -> Options {
        let mut options = self.bindings.apply(Options::default());
        if let Some(place) = self.push_constants {
            options = options.with_push_constants(place);
        }
        for (which, access) in &self.storage_access {
            options = options.with_storage_access(which.clone(), *access);
        }
        for (which, format) in &self.storage_format {
            options = options.with_storage_format(which.clone(), *format);
        }
        for (which, length) in &self.array_length {
            options = options.with_array_length(which.clone(), *length);
        }
        options.with_point_size_dropped(self.drop_point_size)
    }

    /// The text of the module that was read from `path`, with the warnings and the report.
    pub(crate) fn write(
        &self,
        module: Module,
        path: &Path,
        wishes: Wishes,
    ) -> Result<(Vec<u8>, Remarks)> {
        let options = self
            .options()
            .with_y_flipped(wishes.flips_y)
            .with_target(self.target()?)
            .with_report(wishes.wants_report);
        let output = write(module, &options).map_err(|message| Failure::in_file(path, message))?;
        let mut remarks = Remarks::default();
        output
            .warnings()
            .iter()
            .for_each(|it| remarks.warn(path, it));
        output.report().iter().for_each(|it| remarks.note(path, it));
        remarks.pipelines = output.pipeline_report().cloned();
        Ok((output.into_text().into_bytes(), remarks))
    }
}

/// The WGSL, or else a message that also names what would mend the refusal.
fn write(module: Module, options: &Options) -> std::result::Result<Output, String> {
    // No flag gives a module another stage.
    let has_known_stage = module.entry_points().iter().any(|it| {
        use ir_core::ExecutionModel as Stage;
        matches!(it.stage, Stage::Vertex | Stage::Fragment | Stage::GLCompute)
    });
    if !has_known_stage || module.inst_count() > remedies::MAX_INSTRUCTIONS {
        return wgsl_writer::write_owned(module, options).map_err(|it| it.to_string());
    }
    wgsl_writer::write_with(&module, options).map_err(|error| {
        let converts = |module| wgsl_writer::write_owned(module, options).is_ok();
        match error
            .hint()
            .is_none()
            .then(|| remedies::find(&module, converts))
            .flatten()
        {
            Some(remedy) => format!("{error}; {remedy}"),
            None => error.to_string(),
        }
    })
}
