//! What must hold for each row.

use std::cell::OnceCell;

use ir_core::Module;
use wgsl_reader::Options;

use super::Row;
use crate::regress::{Outcome, Stop};
use crate::{dawn, spirv_tools};

pub(super) struct Check {
    pub(super) name: &'static str,
    pub(super) about: &'static str,
    pub(super) misses_in_1000: usize,
    pub(super) run: fn(&Subject) -> Outcome,
}

pub(super) const CHECKS: &[Check] = &[
    Check {
        name: "valid",
        about: "a valid text is taken",
        misses_in_1000: 1,
        run: |it| agrees(it.row.valid, true, it.row, &Options::default()),
    },
    Check {
        name: "invalid",
        about: "an invalid text is refused",
        misses_in_1000: 1,
        run: |it| agrees(!it.row.valid, false, it.row, &Options::default()),
    },
    Check {
        name: "pipeline-valid",
        about: "a text is taken with constants that make a pipeline",
        misses_in_1000: 1,
        run: |it| agrees(it.row.pipeline == Some(true), true, it.row, &it.pipeline()),
    },
    Check {
        name: "pipeline-invalid",
        about: "a text is refused with constants that make none",
        misses_in_1000: 1,
        run: |it| {
            agrees(
                it.row.pipeline == Some(false),
                false,
                it.row,
                &it.pipeline(),
            )
        },
    },
    Check {
        name: "spirv",
        about: "a valid text gives valid IR, and SPIR-V that spirv-val passes",
        misses_in_1000: 0,
        run: |it| gives_valid_spirv(it.module()?),
    },
    Check {
        name: "optimized",
        about: "it does so after -O too",
        misses_in_1000: 0,
        run: is_valid_optimized,
    },
    Check {
        name: "specialized",
        about: "it does so with a pipeline's constants too",
        misses_in_1000: 0,
        run: is_valid_specialized,
    },
    Check {
        name: "wgsl",
        about: "it gives WGSL that Dawn takes, and that reads back",
        misses_in_1000: 0,
        run: is_written_as_wgsl,
    },
];

/// A row, and the module that several checks need.
pub(super) struct Subject<'a> {
    row: &'a Row,
    module: OnceCell<Module>,
}

impl<'a> Subject<'a> {
    pub(super) fn new(row: &'a Row) -> Self {
        let module = OnceCell::new();
        Self { row, module }
    }

    fn pipeline(&self) -> Options {
        let fixed = Options::default().with_fixed_overrides(true);
        let constants = self.row.constants.iter();
        constants.fold(fixed, |options, (key, &value)| {
            options.with_override(key, value)
        })
    }

    /// A wrong verdict counts only in the check of verdicts.
    fn read(&self, options: &Options) -> Outcome<Module> {
        if !self.row.valid || wgsl_reader::check(&self.row.code, options).is_err() {
            return Err(Stop::DoesNotApply);
        }
        let output = wgsl_reader::read_with(&self.row.code, options);
        Ok(output.map_err(Stop::at("read"))?.module)
    }

    fn module(&self) -> Outcome<&Module> {
        let module = match self.module.get() {
            Some(module) => module,
            None => {
                let module = self.read(&Options::default())?;
                self.module.get_or_init(|| module)
            }
        };
        Ok(module)
    }
}

fn agrees(applies: bool, is_valid: bool, row: &Row, options: &Options) -> Outcome {
    if !applies {
        return Err(Stop::DoesNotApply);
    }
    match (wgsl_reader::check(&row.code, options), is_valid) {
        (Ok(_), true) | (Err(_), false) => Ok(()),
        (Err(error), true) => Err(Stop::failed("refused", error)),
        // The test is the best guess at a cause.
        (Ok(_), false) => {
            let test = row.name.split_once(' ').unwrap_or_default().1;
            Err(Stop::failed(
                "taken",
                format!("{test}\n{}", row.code.trim()),
            ))
        }
    }
}

/// Fails unless a module that was read from WGSL validates, as IR and as SPIR-V.
pub(crate) fn gives_valid_spirv(module: &Module) -> Outcome {
    ir_core::validate(module).map_err(Stop::at("validate"))?;
    let words = spirv_writer::write(module).map_err(Stop::at("write"))?;
    // A module with no entry point needs Linkage, which Vulkan lacks.
    let environment = match module.entry_points() {
        [] => "spv1.6",
        _ => "vulkan1.3",
    };
    spirv_tools::validate_standard_layout(&words, environment)?.map_err(Stop::at("spirv-val"))
}

fn is_valid_optimized(subject: &Subject) -> Outcome {
    let mut module = subject.module()?.clone();
    ir_core::validate(&module).map_err(Stop::at("validate"))?;
    ir_passes::optimize(&mut module);
    gives_valid_spirv(&module)
}

fn is_valid_specialized(subject: &Subject) -> Outcome {
    match subject.row.pipeline {
        Some(true) => gives_valid_spirv(&subject.read(&subject.pipeline())?),
        _ => Err(Stop::DoesNotApply),
    }
}

/// Dawn must make the pipelines too, if it makes those of the row's own text.
fn is_written_as_wgsl(subject: &Subject) -> Outcome {
    let module = subject.read(&Options::default().with_bounds_checks(false))?;
    ir_core::validate(&module).map_err(Stop::at("validate"))?;
    let output = wgsl_writer::write_owned(module, &Default::default())
        .map_err(|it| Stop::failed("write WGSL", format!("{}\n{it}", it.feature())))?;
    if let Err(rejection) = dawn::compile(output.text())?
        && (rejection.is_of_the_text() || dawn::compile(&subject.row.code)?.is_ok())
    {
        return Err(Stop::failed("Dawn rejects", rejection));
    }
    let module = wgsl_reader::read(output.text()).map_err(Stop::at("read back"))?;
    ir_core::validate(&module).map_err(Stop::at("validate, read back"))
}
