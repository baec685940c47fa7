//! WGSL as input: what the flags mean to its reader, and what that has to tell.
//!
//! Overrides and the entry point go to the reader, and not to passes after it. Only the reader
//! knows what WebGPU refuses when a pipeline is made, and where that is in the text.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use ir_core::{ExecutionModel, Module};
use ir_exec::Checks;
use ir_passes::SpecValue;
use wgsl_reader::{Options, Outline, Override};

use crate::constants::Constants;
use crate::failure::{Failure, Remarks, Result, name};
use crate::format::Format;

/// What a pipeline chooses.
#[derive(Clone, Copy, Default)]
pub(crate) struct Pipeline<'a> {
    pub(crate) constants: &'a [Constants],
    /// Whether the other overrides are fixed too, at their defaults.
    pub(crate) fixes_all: bool,
    pub(crate) entry: Option<&'a str>,
}

/// What a module is read for.
#[derive(Clone, Copy)]
pub(crate) enum Goal {
    Write(Format),
    Run(Checks),
}

pub(crate) struct WgslText {
    path: PathBuf,
    text: String,
    /// Whether the flags leave indexes to be bounded.
    may_bound: bool,
    outline: OnceCell<Result<Outline>>,
    /// The overrides that take other ids, for linking.
    pub(crate) moved_ids: BTreeMap<String, u16>,
}

impl WgslText {
    pub(crate) fn new(path: &Path, text: String, may_bound: bool) -> Self {
        Self {
            path: path.into(),
            text,
            may_bound,
            outline: OnceCell::new(),
            moved_ids: BTreeMap::new(),
        }
    }

    pub(crate) fn read(
        &self,
        pipeline: Pipeline<'_>,
        goal: Goal,
        remarks: &mut Remarks,
    ) -> Result<Module> {
        let options = self.options(pipeline)?;
        let options = match goal {
            // A file must not depend on where its source lay. WGSL bounds its indexes by itself.
            Goal::Write(format) => options
                .with_file_name(name(self.path.file_name().map_or(&self.path, Path::new)))
                .with_bounds_checks(self.may_bound && format != Format::Wgsl),
            // A checked run reports the index that a bound would hide.
            Goal::Run(checks) => options
                .with_file_name(name(&self.path))
                .with_embedded_source(true)
                .with_bounds_checks(self.may_bound && checks == Checks::Off),
        };
        let mut output =
            wgsl_reader::read_with(&self.text, &options).map_err(|it| self.refused(&it))?;
        if matches!(goal, Goal::Write(Format::Wgsl)) {
            output.warnings.retain(|it| !it.is_about_spirv());
        }
        remarks.add_diagnostics(&self.path, &self.text, &output.warnings);
        Ok(output.module)
    }

    /// Judges the text as WebGPU does, whether or not the IR can hold it.
    pub(crate) fn check(&self, pipeline: Pipeline<'_>, remarks: &mut Remarks) -> Result<()> {
        let warnings = wgsl_reader::check(&self.text, &self.options(pipeline)?);
        let warnings = warnings.map_err(|it| self.refused(&it))?;
        remarks.add_diagnostics(&self.path, &self.text, &warnings);
        Ok(())
    }

    pub(crate) fn overrides(&self) -> Result<&[Override]> {
        Ok(&self.outline()?.overrides)
    }

    /// The override with this name or id.
    pub(crate) fn find(&self, key: &str) -> Result<Option<&Override>> {
        let mut overrides = self.overrides()?.iter();
        Ok(overrides.find(|it| {
            it.name == key || key.parse() == Ok(*self.moved_ids.get(&it.name).unwrap_or(&it.id))
        }))
    }

    /// The entry point of a stage, if there is just one.
    pub(crate) fn only_entry_point(&self, stage: ExecutionModel) -> Result<Option<&str>> {
        let entries = self.outline()?.entry_points.iter();
        let mut names = entries.filter(|it| it.1 == stage).map(|it| it.0.as_str());
        Ok(names.next().filter(|_| names.next().is_none()))
    }

    fn outline(&self) -> Result<&Outline> {
        let outline = || Outline::of(&self.text).map_err(|it| self.refused(&it));
        let outline = self.outline.get_or_init(outline);
        outline.as_ref().map_err(Failure::clone)
    }

    fn options(&self, pipeline: Pipeline<'_>) -> Result<Options> {
        let mut options = Options::default().with_fixed_overrides(pipeline.fixes_all);
        if let Some(name) = pipeline.entry {
            options = options.with_entry_point(name);
        }
        for (key, value) in pipeline.constants.iter().flat_map(|it| &it.0) {
            // The reader knows an override by the id that it has in its own text.
            let moved = self.moved_ids.iter().find(|it| key.parse() == Ok(*it.1));
            options =
                options.with_override(moved.map_or(key, |it| it.0), self.number(key, *value)?);
        }
        for (name, id) in &self.moved_ids {
            options = options.with_override_id(name, *id);
        }
        Ok(options)
    }

    /// A value as a host gives it to WebGPU, for which a bool is a number too.
    fn number(&self, key: &str, value: SpecValue) -> Result<f64> {
        let text = value.to_string();
        let Some(Ok(bits)) = text
            .strip_prefix("0x")
            .map(|it| u64::from_str_radix(it, 16))
        else {
            return Ok(text.parse().unwrap_or(f64::from(text == "true")));
        };
        let Some(target) = self.find(key)? else {
            // The reader refuses the key, and names one that is close.
            return Ok(0.0);
        };
        target.with_bits(bits).ok_or_else(|| {
            let message = format!("cannot set `{}`: {text} has too many bits", target.name);
            Failure::in_text(&self.path, &self.text, target.span.clone(), message)
        })
    }

    fn refused(&self, error: &wgsl_reader::Error) -> Failure {
        Failure::of_diagnostics(&self.path, &self.text, error.diagnostics())
    }
}

/// A binary may be converted in place. WGSL is a source, whose comments and form no output keeps.
pub(crate) fn would_replace(source: &Path) -> Failure {
    Failure::in_file(
        source,
        "an output would replace this WGSL source; write it elsewhere",
    )
}
