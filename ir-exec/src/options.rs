//! The choices that a caller can make.

use std::fmt;
use std::num::NonZeroUsize;

use ir_core::ExecutionModel;
use ir_passes::SpecValues;

use crate::Printout;
use crate::machine::Build;

/// What runs a program. All give the same bits for a shader that does not race with itself, but for
/// which NaN a result is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Backend {
    /// The interpreter at first, and native code once the work is worth compiling it.
    #[default]
    Auto,
    /// The interpreter alone, which every processor has.
    Interpreter,
    /// Native code alone, for x86-64 with AVX-512 or else AVX2. It needs the feature `native`.
    Native,
    /// Native code for AVX2, even where the processor has AVX-512.
    NativeAvx2,
}

impl Backend {
    /// Whether this build of the library has it for this processor.
    pub fn is_available(self) -> bool {
        matches!(self, Self::Auto | Self::Interpreter) || crate::native::is_available()
    }
}

/// What a run looks for. See [`Finding`](crate::Finding).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Checks {
    /// Nothing.
    #[default]
    Off,
    /// Races, accesses out of bounds, barriers that only some reach, and uses of undefined values.
    Faults,
    /// Those, and a NaN or an infinity that reaches a buffer, an image or an output.
    FaultsAndNan,
}

/// How to compile a module.
#[derive(Clone, Debug)]
pub struct CompileOptions {
    pub(crate) entry_point: Option<String>,
    pub(crate) stage: Option<ExecutionModel>,
    pub(crate) constants: SpecValues,
    pub(crate) subgroup_size: u32,
    pub(crate) optimize: bool,
    pub(crate) build: Build,
    pub(crate) backend: Backend,
    pub(crate) checks: Checks,
}

impl Default for CompileOptions {
    fn default() -> Self {
        Self {
            entry_point: None,
            stage: None,
            constants: SpecValues::new(),
            subgroup_size: 32,
            optimize: true,
            build: Build::Best,
            backend: Backend::Auto,
            checks: Checks::Off,
        }
    }
}

impl CompileOptions {
    /// Chooses the entry point by its name. A module with only one needs no choice.
    #[must_use]
    pub fn with_entry_point(mut self, name: impl Into<String>) -> Self {
        self.entry_point = Some(name.into());
        self
    }

    /// Chooses the entry point by its stage, alone or beside its name.
    #[must_use]
    pub fn with_stage(mut self, stage: ExecutionModel) -> Self {
        self.stage = Some(stage);
        self
    }

    /// Sets specialization constants. The others keep their defaults.
    #[must_use]
    pub fn with_constants(mut self, constants: SpecValues) -> Self {
        self.constants = constants;
        self
    }

    /// Sets the size of a subgroup: a power of two from 4 to 128. The default is 32.
    #[must_use]
    pub fn with_subgroup_size(mut self, size: u32) -> Self {
        self.subgroup_size = size;
        self
    }

    /// Whether [`ir_passes::optimize`] runs first, as it does by default. Turn it off to test a
    /// transform with nothing in between.
    #[must_use]
    pub fn with_optimization(mut self, optimize: bool) -> Self {
        self.optimize = optimize;
        self
    }

    /// Chooses what runs the program. Where native code is demanded and cannot be had, compiling
    /// fails and says why.
    #[must_use]
    pub fn with_backend(mut self, backend: Backend) -> Self {
        self.backend = backend;
        self
    }

    /// Makes every run a checked one. It goes on past a fault, and then fails with
    /// [`ErrorKind::Fault`](crate::ErrorKind::Fault) and its [findings](crate::Error::findings).
    ///
    /// Such a run is interpreted and unoptimised, whatever else is chosen. Its findings are the same
    /// with any number of threads.
    #[must_use]
    pub fn with_checks(mut self, checks: Checks) -> Self {
        self.checks = checks;
        self
    }

    /// Whether to run the code that every processor has, even where this one has wider vectors.
    /// It is slower and gives the same numbers, so it is for checking the executor itself.
    /// [`Backend::Auto`] then makes no native code.
    #[must_use]
    pub fn with_portable_kernels(mut self, portable: bool) -> Self {
        self.build = if portable {
            Build::Portable
        } else {
            Build::Best
        };
        self
    }
}

/// How to run a program.
#[derive(Clone, Copy)]
pub struct RunOptions<'a> {
    pub(crate) step_budget: u64,
    pub(crate) threads: Option<NonZeroUsize>,
    pub(crate) progress: Option<&'a (dyn Fn(u64, u64) + Sync)>,
    pub(crate) printer: Option<&'a (dyn Fn(&Printout) + Sync)>,
}

impl Default for RunOptions<'_> {
    fn default() -> Self {
        Self {
            step_budget: Self::DEFAULT_STEP_BUDGET,
            threads: None,
            progress: None,
            printer: None,
        }
    }
}

impl<'a> RunOptions<'a> {
    /// The budget unless one is set. Most endless loops use it up in seconds.
    pub const DEFAULT_STEP_BUDGET: u64 = 1 << 24;

    /// Sets how many loop iterations a batch of invocations may take. An iteration that several
    /// invocations take together counts once.
    #[must_use]
    pub fn with_step_budget(mut self, steps: u64) -> Self {
        self.step_budget = steps;
        self
    }

    /// Uses at most so many threads of rayon's current pool. With one, a shader that races with
    /// itself gives the same result every time.
    #[must_use]
    pub fn with_threads(mut self, threads: NonZeroUsize) -> Self {
        self.threads = Some(threads);
        self
    }

    /// Has `progress` called, from any thread, with the work done so far and the whole of it.
    #[must_use]
    pub fn with_progress(mut self, progress: &'a (dyn Fn(u64, u64) + Sync)) -> Self {
        self.progress = Some(progress);
        self
    }

    /// Gives `printer` what the shader's `debugPrintfEXT` printed, once the run has ended or been
    /// stopped. A shader that has any is then interpreted, whichever back end was chosen.
    #[must_use]
    pub fn with_printer(mut self, printer: &'a (dyn Fn(&Printout) + Sync)) -> Self {
        self.printer = Some(printer);
        self
    }
}

impl fmt::Debug for RunOptions<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RunOptions")
            .field("step_budget", &self.step_budget)
            .field("threads", &self.threads)
            .finish_non_exhaustive()
    }
}
