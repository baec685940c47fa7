//! `--report`: one JSON document for all the files of a conversion.

use std::path::{Path, PathBuf};

use serde::Serialize;
use wgsl_writer::report::Report;
use wgsl_writer::report::webgpu::DeviceDescriptor;

use crate::clashes;
use crate::failure::{Failure, Remarks, Result, warn};
use crate::output::{self, Contents};

#[derive(Serialize)]
pub(crate) struct Document<'a> {
    files: Vec<File<'a>>,
    /// One that serves every file that converted.
    device: DeviceDescriptor,
    /// About several files together.
    warnings: Vec<String>,
}

/// What became of one output.
#[derive(Serialize)]
pub(crate) struct File<'a> {
    inputs: Vec<String>,
    output: Option<String>,
    error: Option<String>,
    #[serde(flatten)]
    report: Option<&'a Report>,
}

impl<'a> File<'a> {
    pub(crate) fn new(
        inputs: &[&Path],
        output: &Path,
        outcome: std::result::Result<&'a Remarks, &Failure>,
    ) -> Self {
        let text = |path: &Path| path.display().to_string();
        Self {
            inputs: inputs.iter().copied().map(text).collect(),
            output: outcome.is_ok().then(|| text(output)),
            error: outcome.err().map(Failure::plain_text),
            report: outcome.ok().and_then(|it| it.pipelines.as_ref()),
        }
    }
}

impl<'a> Document<'a> {
    /// Prints the warnings about several files.
    pub(crate) fn new(files: Vec<File<'a>>) -> Self {
        let mut device = DeviceDescriptor::default();
        let needs = files.iter().filter_map(|it| it.report?.device.as_ref());
        needs.for_each(|it| device.include(it));
        let converted = files
            .iter()
            .filter_map(|it| Some((&**it.inputs.first()?, it.report?)));
        let warnings = clashes::in_batch(converted);
        warnings.iter().for_each(warn);
        Self {
            files,
            device,
            warnings,
        }
    }

    pub(crate) fn contents(self) -> Contents<'a> {
        Box::new(move |out| {
            serde_json::to_writer_pretty(&mut *out, &self)?;
            out.write_all(b"\n")
        })
    }
}

/// Refuses a place for the report that is also that of one of the inputs or outputs.
pub(crate) fn check_place<P: AsRef<Path>>(
    report: &Path,
    inputs: impl IntoIterator<Item = P>,
    outputs: impl IntoIterator<Item = PathBuf>,
) -> Result<()> {
    let refuse = |what: &str| {
        Err(Failure::wrong_call(format_args!(
            "`--report {}` {what}",
            report.display()
        )))
    };
    if report.is_dir() || report.to_string_lossy().ends_with(std::path::is_separator) {
        return refuse("names a folder; give a file, such as report.json");
    }
    let place = output::identity(report);
    let is_stdin = |path: &Path| crate::load::is_standard_stream(path);
    if (inputs.into_iter())
        .any(|it| !is_stdin(it.as_ref()) && output::identity(it.as_ref()) == place)
    {
        refuse("would overwrite an input")
    } else if outputs.into_iter().any(|it| output::identity(&it) == place) {
        refuse("is where the output goes; give each its own file")
    } else {
        Ok(())
    }
}
