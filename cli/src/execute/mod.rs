//! `shir run`, `shir draw` and `shir test`, and what they share.

mod buffer;
pub(crate) mod checks;
pub(crate) mod draw;
mod expect;
mod images;
mod key;
mod memory;
mod picture;
mod raw;
mod resource_flags;
mod resources;
pub(crate) mod run;
mod save;
mod source;
pub(crate) mod test;

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};
use ir_core::{AddressingModel, ExecutionModel, Module};
use ir_exec::{Backend, Checks, CompileOptions, ErrorKind, Printout, Program, RunOptions};
use ir_reflect::{EntryPoint, Reflection};
use wgsl_lang::Note;

use self::checks::CheckArgs;
use self::resource_flags::ResourceArgs;
use crate::constants::Constants;
use crate::failure::{Failure, Remarks, Result, tell};
use crate::format::Format;
use crate::load::{LoadArgs, Opened, open};
use crate::wgsl_input::{Goal, Pipeline};

/// A shorter run shows no progress.
const PATIENCE: Duration = Duration::from_millis(500);

#[derive(clap::Args)]
struct ShaderArgs {
    /// The shader, or `-` for standard input
    #[arg(value_name = "IN")]
    shader: PathBuf,

    /// The entry point, if the module has several of this stage
    #[arg(long, value_name = "NAME")]
    entry: Option<String>,

    /// Set a specialization constant or a WGSL override, as in `0=64`, `1=true` or `GAIN=0.5`
    #[arg(long, value_name = "ID=VALUE")]
    spec: Vec<Constants>,

    /// The invocations in a subgroup: a power of two from 4 to 128
    #[arg(long, value_name = "N", default_value_t = 32)]
    subgroup_size: u32,

    /// Stop with an error once some invocations have taken so many loop iterations
    #[arg(long, value_name = "N", default_value_t = RunOptions::DEFAULT_STEP_BUDGET)]
    steps: u64,

    /// Use at most so many threads [default: one for each core]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,

    /// What runs the shader. All give the same results
    #[arg(long, value_enum, default_value_t = BackendName::Auto)]
    backend: BackendName,

    /// Print `dispatch_ms: N` on standard error: the run alone, without compiling or files
    #[arg(long)]
    time: bool,

    #[command(flatten)]
    checks: CheckArgs,

    #[command(flatten)]
    load: LoadArgs,

    #[command(flatten)]
    resources: ResourceArgs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum BackendName {
    /// The interpreter at first, and native code if the run proves long
    Auto,
    /// The interpreter alone
    Interpreter,
    /// Native code alone, on x86-64 with AVX2 or AVX-512
    Native,
}

/// A compiled entry point, and the types of what it uses.
struct Shader {
    program: Program,
    reflection: Reflection,
    entry: EntryPoint,
    /// Whether it can reach a buffer by its address.
    has_addresses: bool,
    /// Whether the module was read from WGSL, now or earlier.
    was_wgsl: bool,
    /// Its file, if that is WGSL and a run may save to files.
    wgsl_source: Option<PathBuf>,
}

impl Shader {
    /// The program was compiled from the module, for the entry point of this name or the only one.
    fn new(
        module: &Module,
        program: Program,
        name: Option<&str>,
    ) -> std::result::Result<Self, ir_reflect::Error> {
        let reflection = ir_reflect::reflect(module)?;
        let mut entries = reflection.entry_points.iter();
        let entry = entries
            .find(|it| it.stage == program.stage() && name.is_none_or(|name| name == it.name));
        let entry = entry.expect("the entry point was compiled").clone();
        Ok(Self {
            program,
            reflection,
            entry,
            was_wgsl: Note::all(module).any(|it| it == Note::READ),
            wgsl_source: None,
            has_addresses: module.memory_model().0 != AddressingModel::Logical,
        })
    }
}

/// Which shader is to run, and how.
struct Choice<'a> {
    path: &'a Path,
    stage: ExecutionModel,
    entry: Option<&'a str>,
    constants: &'a [Constants],
    checks: Checks,
}

impl Choice<'_> {
    /// The module, with every constant fixed as in a pipeline.
    fn load(&self, args: &LoadArgs, remarks: &mut Remarks) -> Result<Module> {
        let goal = Goal::Run(self.checks);
        let pipeline = Pipeline {
            constants: self.constants,
            fixes_all: true,
            entry: self.entry,
        };
        match open(self.path, args)? {
            // What only other entry points use needs no value. Where there is no one entry point to
            // run, compiling says so.
            Opened::Wgsl(text) if self.entry.is_none() => {
                let entry = text.only_entry_point(self.stage)?;
                let fixes_all = entry.is_some();
                text.read(
                    Pipeline {
                        entry,
                        fixes_all,
                        ..pipeline
                    },
                    goal,
                    remarks,
                )
            }
            opened => opened.specialized(self.path, pipeline, goal, remarks),
        }
    }
}

/// A fault of a resource, or of another thing that a label names.
fn blame(label: &str, fault: impl std::fmt::Display) -> Failure {
    Failure::refused(format_args!("{label}: {fault}"))
}

impl ShaderArgs {
    fn compile(&self, stage: ExecutionModel) -> Result<Shader> {
        let choice = Choice {
            path: &self.shader,
            stage,
            entry: self.entry.as_deref(),
            constants: &self.spec,
            checks: self.checks.checks(),
        };
        let mut remarks = Remarks::default();
        let module = choice.load(&self.load, &mut remarks)?;
        remarks.report();
        let mut options = CompileOptions::default()
            .with_stage(stage)
            .with_checks(self.checks.checks())
            .with_subgroup_size(self.subgroup_size)
            .with_backend(match self.backend {
                BackendName::Auto => Backend::Auto,
                BackendName::Interpreter => Backend::Interpreter,
                BackendName::Native => Backend::Native,
            });
        if let Some(name) = &self.entry {
            options = options.with_entry_point(name);
        }
        let program = Program::compile_with(&module, &options).map_err(|it| self.refused(it))?;
        let shader = Shader::new(&module, program, self.entry.as_deref());
        let is_wgsl = Format::of_path(&self.shader) == Some(Format::Wgsl);
        Ok(Shader {
            wgsl_source: is_wgsl.then(|| self.shader.clone()),
            ..shader.map_err(|it| self.refused(it))?
        })
    }

    fn refused(&self, error: impl std::fmt::Display) -> Failure {
        Failure::in_file(&self.shader, error)
    }

    /// Calls `run` with the options that the flags give, and shows its progress, what it printed and
    /// found, and its time.
    fn execute(
        &self,
        is_output_taken: bool,
        run: impl FnOnce(&RunOptions<'_>) -> std::result::Result<(), ir_exec::Error>,
    ) -> Result<()> {
        if self.time {
            rayon::broadcast(|_| ());
        }
        // The bar hides itself where standard error is not a terminal.
        let style = ProgressStyle::with_template("{wide_bar} {percent}% {eta}")
            .expect("the template is valid");
        let (bar, start) = (ProgressBar::no_length().with_style(style), Instant::now());
        let progress = |done, total| {
            if start.elapsed() > PATIENCE {
                bar.set_length(total);
                bar.set_position(done);
            }
        };
        let printer = |printout: &Printout| {
            bar.finish_and_clear();
            checks::show_printout(&self.shader, printout, is_output_taken);
        };
        let mut options = RunOptions::default()
            .with_printer(&printer)
            .with_step_budget(self.steps)
            .with_progress(&progress);
        if let Some(threads) = self.threads {
            options = options.with_threads(threads);
        }
        let (outcome, time) = (run(&options), start.elapsed());
        bar.finish_and_clear();
        if self.time
            && outcome
                .as_ref()
                .err()
                .is_none_or(|it| it.kind() == ErrorKind::Fault)
        {
            tell(format_args!("dispatch_ms: {:.3}", time.as_secs_f64() * 1e3));
        }
        let outcome = outcome.inspect_err(|it| checks::show_findings(it.findings()));
        outcome.map_err(|error| match error.kind() {
            ErrorKind::Fault => self.refused(checks::count_of(error.findings())),
            ErrorKind::OutOfSteps => self.refused(format_args!("{error}; raise it with `--steps`")),
            ErrorKind::Binding => {
                self.refused(format_args!("{error}; `--help` shows how to give it"))
            }
            _ => self.refused(error),
        })
    }
}
