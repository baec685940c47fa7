//! The forms of a program: one that is quick to compile, and faster ones that are made when a run
//! proves long. All give the same bits, so a run can change from one to another between batches.

use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

use ir_core::Module;

use crate::batch::Grouping;
use crate::error::Result;
use crate::executable::Executable;
use crate::graph::Lockstep;
use crate::machine::Build;
use crate::watch::Watching;
use crate::{Backend, CompileOptions};

/// The interpreter's work, in about 2 ns each, that compiling again takes for any shader and for
/// each of its operations. A few times that is the least that is worth it.
const WORK_TO_COMPILE: (u64, u64) = (1_000_000, 5_000);

/// A form, and the module that its loops are found in.
#[derive(Clone, Copy)]
pub(crate) struct Tier<'a> {
    pub(crate) executable: &'a Executable,
    pub(crate) module: &'a Module,
}

pub(crate) struct Tiers {
    module: Module,
    options: CompileOptions,
    pub(crate) watching: Watching,
    pub(crate) first: Executable,
    /// Each of these is `None` if it cannot be made, or would be no better.
    unrolled: OnceLock<Option<Module>>,
    interpreted: OnceLock<Option<Executable>>,
    /// With whether it is of the unrolled module.
    native: OnceLock<Option<(Executable, bool)>>,
    /// The work that the first form has done in all runs.
    pub(crate) spent: AtomicU64,
    /// The last run that proved long kept most lanes busy, so the next need not find that out.
    pub(crate) is_known_dense: AtomicBool,
}

fn grouping(options: &CompileOptions, lockstep: Lockstep, unit_lanes: Option<u32>) -> Grouping {
    Grouping {
        lockstep,
        subgroup_size: options.subgroup_size,
        unit_lanes,
    }
}

impl Tiers {
    /// Only the interpreter has probes, so a program that is watched has no other form.
    pub(crate) fn new(
        module: Module,
        options: &CompileOptions,
        watching: Watching,
    ) -> Result<Self> {
        let mut options = options.clone();
        if !matches!(watching, Watching::Nothing) {
            options = options
                .with_backend(Backend::Interpreter)
                .with_optimization(false);
        }
        let grouping = grouping(&options, Lockstep::Batch, None);
        let first = Executable::new(&module, grouping, &options, &watching)?;
        let tiers = Self {
            module,
            options,
            watching,
            first,
            unrolled: OnceLock::new(),
            interpreted: OnceLock::new(),
            native: OnceLock::new(),
            spent: AtomicU64::new(0),
            is_known_dense: AtomicBool::new(false),
        };
        if tiers.demands_native() {
            let native = tiers.compile_native()?;
            tiers.native.get_or_init(|| Some(native));
        }
        Ok(tiers)
    }

    /// The same program, with probes where it prints.
    pub(crate) fn printing(&self) -> Result<Self> {
        Self::new(self.module.clone(), &self.options, Watching::Prints)
    }

    pub(crate) fn demands_native(&self) -> bool {
        matches!(self.options.backend, Backend::Native | Backend::NativeAvx2)
    }

    pub(crate) fn first(&self) -> Tier<'_> {
        Tier {
            executable: &self.first,
            module: &self.module,
        }
    }

    /// The work past which a later form pays.
    pub(crate) fn threshold(&self) -> u64 {
        WORK_TO_COMPILE.0 + WORK_TO_COMPILE.1 * self.first.size as u64
    }

    pub(crate) fn is_known_dense(&self) -> bool {
        self.is_known_dense.load(Relaxed)
    }

    fn unrolled(&self) -> Option<&Module> {
        let unroll = || {
            self.options
                .optimize
                .then(|| crate::prepare::unrolled(&self.module))?
        };
        self.unrolled.get_or_init(unroll).as_ref()
    }

    /// Pixels and vertices are counted in batches, so every form must have the same.
    fn compile(&self, module: &Module, lockstep: Lockstep) -> Result<Executable> {
        let lanes = self.first.lowered.batch.lanes;
        Executable::new(
            module,
            grouping(&self.options, lockstep, Some(lanes)),
            &self.options,
            &self.watching,
        )
    }

    fn compile_native(&self) -> Result<(Executable, bool)> {
        let compile = |module| self.compile(module, Lockstep::Block);
        match self.unrolled().map(compile) {
            Some(Ok(executable)) => Ok((executable, true)),
            // Unrolling can take a shader past a limit.
            _ => Ok((compile(&self.module)?, false)),
        }
    }

    /// Native code, if it is wanted and can be had.
    pub(crate) fn native(&self) -> Option<Tier<'_>> {
        let is_wanted = self.options.backend == Backend::Auto
            && self.options.build == Build::Best
            && Backend::Native.is_available();
        let (executable, is_unrolled) = self
            .native
            .get_or_init(|| is_wanted.then(|| self.compile_native().ok())?)
            .as_ref()?;
        Some(Tier {
            executable,
            module: self
                .unrolled()
                .filter(|_| *is_unrolled)
                .unwrap_or(&self.module),
        })
    }

    /// The fastest form for the interpreter.
    pub(crate) fn interpreted(&self) -> Tier<'_> {
        let later = self.unrolled().and_then(|module| {
            let compile = || self.compile(module, Lockstep::Batch).ok();
            Some(Tier {
                executable: self.interpreted.get_or_init(compile).as_ref()?,
                module,
            })
        });
        later.unwrap_or(self.first())
    }
}
