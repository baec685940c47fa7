//! A compiled entry point, and the three ways to run one.

use std::fmt;
use std::sync::OnceLock;

use ir_core::{AnnotationKind, EntryPoint, ExecutionModel, Module};

use crate::admission::admit;
use crate::batch::Stage;
use crate::error::{Error, ErrorKind, Result, within};
use crate::print::is_print;
use crate::tiers::Tiers;
use crate::watch::{self, Watching};
use crate::{Bindings, Checks, CompileOptions, RunOptions, check, limits, schedule};

/// One entry point, ready to run. It can be shared between threads.
pub struct Program {
    tiers: Tiers,
    /// For an unchecked shader that prints: its form for runs that have a printer.
    printing: Option<OnceLock<Result<Tiers>>>,
    stage: ExecutionModel,
}

impl Program {
    /// Compiles a module's only entry point.
    ///
    /// # Errors
    ///
    /// If the shader uses what the executor lacks, or passes a limit.
    ///
    /// # Panics
    ///
    /// It may, if the module is one that [`ir_core::validate()`] refuses.
    pub fn compile(module: &Module) -> Result<Self, Error> {
        Self::compile_with(module, &CompileOptions::default())
    }

    /// As [`Program::compile`], with options.
    ///
    /// # Errors
    ///
    /// As for that, and if an option does not fit the module.
    pub fn compile_with(module: &Module, options: &CompileOptions) -> Result<Self, Error> {
        let size = options.subgroup_size;
        if !size.is_power_of_two() || !(4..=128).contains(&size) {
            let message = format!("a subgroup's size is a power of two from 4 to 128, not {size}");
            return Err(ErrorKind::BadArgument.because(message));
        }
        let entry = choose(module, options)?.clone();
        let mut module = module.clone();
        drop_other_entry_points(&mut module, &entry);
        ir_passes::guards::remove_mentions(&mut module);
        ir_passes::specialize(&mut module, &options.constants)
            .map_err(|it| ErrorKind::BadArgument.because(it))?;
        crate::lower::specialize_lengths(&mut module, size)?;
        admit(&module)?;
        let mut watching = Watching::Nothing;
        if options.checks != Checks::Off {
            watching = Watching::Checks(options.checks, check::prepare(&mut module).into());
        } else if options.optimize {
            ir_passes::optimize(&mut module);
        }
        let prints = module.walk_functions().any(|it| is_print(&module, it));
        Ok(Self {
            printing: (prints && options.checks == Checks::Off).then(OnceLock::new),
            tiers: Tiers::new(module, options, watching)?,
            stage: entry.stage,
        })
    }

    /// The entry point's stage.
    pub fn stage(&self) -> ExecutionModel {
        self.stage
    }

    /// Runs a compute shader for so many workgroups.
    ///
    /// # Errors
    ///
    /// If the program is of another stage, if a resource that it uses is missing or does not fit,
    /// if the step budget runs out, or if the program is checked and the run finds a fault.
    pub fn dispatch(&self, groups: [u32; 3], bindings: &Bindings<'_>) -> Result<(), Error> {
        self.dispatch_with(groups, bindings, &RunOptions::default())
    }

    /// As [`Program::dispatch`], with options.
    ///
    /// # Errors
    ///
    /// As for that.
    pub fn dispatch_with(
        &self,
        groups: [u32; 3],
        bindings: &Bindings<'_>,
        options: &RunOptions<'_>,
    ) -> Result<(), Error> {
        self.expect(
            matches!(self.tiers.first.lowered.batch.stage, Stage::Compute { .. }),
            "compute",
        )?;
        let count = groups
            .into_iter()
            .map(u64::from)
            .fold(1, u64::saturating_mul);
        within(count, 1_u64 << 62, "workgroups")?;
        self.run(groups, bindings, options)
    }

    /// Runs a fragment shader for each pixel of a picture, in quads of 2x2.
    ///
    /// `FragCoord` is at pixel centres, from the top left. Its `z` and `w` are 0 and 1, and a
    /// fragment faces the front, unless the builtin is given as an input.
    ///
    /// # Errors
    ///
    /// As for [`Program::dispatch`], and if a side is longer than [`limits::IMAGE_SIDE`].
    pub fn draw(&self, size: [u32; 2], bindings: &Bindings<'_>) -> Result<(), Error> {
        self.draw_with(size, bindings, &RunOptions::default())
    }

    /// As [`Program::draw`], with options.
    ///
    /// # Errors
    ///
    /// As for that.
    pub fn draw_with(
        &self,
        [width, height]: [u32; 2],
        bindings: &Bindings<'_>,
        options: &RunOptions<'_>,
    ) -> Result<(), Error> {
        self.expect(
            self.tiers.first.lowered.batch.stage == Stage::Fragment,
            "fragment",
        )?;
        within(
            width.max(height).into(),
            limits::IMAGE_SIDE,
            "pixels along a side",
        )?;
        self.run([width, height, 1], bindings, options)
    }

    /// Runs a vertex shader for the vertices from 0 up to `count`.
    ///
    /// `InstanceIndex` and its like are 0, unless the builtin is given as an input.
    ///
    /// # Errors
    ///
    /// As for [`Program::dispatch`].
    pub fn shade_vertices(&self, count: u32, bindings: &Bindings<'_>) -> Result<(), Error> {
        self.shade_vertices_with(count, bindings, &RunOptions::default())
    }

    /// As [`Program::shade_vertices`], with options.
    ///
    /// # Errors
    ///
    /// As for that.
    pub fn shade_vertices_with(
        &self,
        count: u32,
        bindings: &Bindings<'_>,
        options: &RunOptions<'_>,
    ) -> Result<(), Error> {
        self.expect(
            self.tiers.first.lowered.batch.stage == Stage::Vertex,
            "vertex",
        )?;
        self.run([count, 1, 1], bindings, options)
    }

    fn run(
        &self,
        extent: [u32; 3],
        bindings: &Bindings<'_>,
        options: &RunOptions<'_>,
    ) -> Result<()> {
        match (&self.tiers.watching, &self.printing, options.printer) {
            (Watching::Checks(..), ..) => watch::run(&self.tiers, extent, bindings, options),
            (_, Some(printing), Some(_)) => {
                let tiers = printing.get_or_init(|| self.tiers.printing());
                watch::run(
                    tiers.as_ref().map_err(Error::clone)?,
                    extent,
                    bindings,
                    options,
                )
            }
            _ => schedule::run(&self.tiers, extent, bindings, options, None),
        }
    }

    fn expect(&self, is_right: bool, stage: &str) -> Result<()> {
        let refusal = || {
            format!(
                "this needs a {stage} shader, and the entry point's stage is {}",
                self.stage
            )
        };
        is_right
            .then_some(())
            .ok_or_else(|| ErrorKind::BadArgument.because(refusal()))
    }
}

/// Their modes must not reach the constants. All else stays, so any constant can still be set.
fn drop_other_entry_points(module: &mut Module, entry: &EntryPoint) {
    let all = std::mem::replace(module.entry_points_mut(), vec![entry.clone()]);
    for other in all.iter().filter(|it| it.function != entry.function) {
        module.retain_annotations(other.function, |it| {
            !matches!(it.kind(), AnnotationKind::ExecutionMode(_))
        });
    }
}

fn choose<'m>(module: &'m Module, options: &CompileOptions) -> Result<&'m EntryPoint> {
    let mut chosen = module.entry_points().iter().filter(|entry| {
        options.stage.is_none_or(|it| it == entry.stage)
            && options
                .entry_point
                .as_ref()
                .is_none_or(|it| it.as_bytes() == module.bytes(entry.name))
    });
    let fault = match (chosen.next(), chosen.next()) {
        (Some(only), None) => return Ok(only),
        (Some(_), Some(_)) => "choose one entry point",
        (None, _) => "no entry point is of that name and stage",
    };
    let all = module
        .entry_points()
        .iter()
        .map(|it| format!("{:?} ({})", module.text(it.name), it.stage));
    let all = Some(Vec::from_iter(all.take(20)).join(", ")).filter(|it| !it.is_empty());
    Err(ErrorKind::BadArgument.because(format_args!(
        "{fault}; the module has {}",
        all.as_deref().unwrap_or("none")
    )))
}

impl fmt::Debug for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Program")
            .field("stage", &self.stage)
            .finish_non_exhaustive()
    }
}
