//! Both modules, compiled for one setting of their constants, and the work that running them takes.

use std::num::NonZeroUsize;

use ir_core::Module;
use ir_exec::{Backend, Checks, CompileOptions, ErrorKind, Finding, Program, RunOptions};
use ir_passes::SpecValues;

use super::{A, B, Stop};
use crate::constants::Harvest;
use crate::inputs::{Inputs, Maker, Recipe};
use crate::instrument::{self, Knobs, Map};
use crate::interface::{Interface, Shader, first_change, separate};
use crate::{Difference, Obstacle, Options};

/// Work is counted and not timed, so that a verdict does not depend on the machine. A unit is about a
/// nanosecond.
const WORK_TO_COMPILE: u64 = 600;
const WORK_TO_START: u64 = 30_000;
const WORK_FOR_A_BYTE: u64 = 6;

/// The iterations that a run may take at first.
const FIRST_STEPS: u64 = 1 << 11;

#[derive(Clone, Debug)]
pub(super) struct Setting {
    pub(super) constants: SpecValues,
    pub(super) subgroup_size: u32,
}

pub(super) struct Pair {
    pub(super) setting: Setting,
    pub(super) shaders: [Shader; 2],
    pub(super) maps: [Map; 2],
    pub(super) maker: Maker,
    pub(super) steps: u64,
    pub(super) work: u64,
    programs: [Program; 2],
    /// Each is compiled when it is first needed. `Some(None)` if it cannot be.
    jittered: [Option<Option<Program>>; 2],
    /// The modules as they are, for checked runs, in the same way.
    checked: [Option<Option<Program>>; 2],
    own_set: u32,
}

/// What one module did with some inputs.
pub(super) struct Run {
    pub(super) after: Inputs,
    pub(super) trace: Vec<u32>,
    pub(super) has_ended: bool,
    pub(super) work: u64,
}

impl Pair {
    pub(super) fn new(
        modules: [&Module; 2],
        entry: (&str, ir_core::ExecutionModel),
        setting: Setting,
        options: &Options,
    ) -> Result<Self, Stop> {
        let shader = |side: usize| {
            Shader::new(modules[side], entry, &setting.constants)
                .map_err(|it| Stop::Refused(side, it))
        };
        let mut shaders = [shader(A)?, shader(B)?];
        if let Some(change) = first_change(&shaders[A], &shaders[B], options.splits_samplers) {
            return Err(Stop::Differs(Difference::of_interface(change)));
        }
        let own_set = Interface::free_set(&shaders.each_ref());
        let origins = separate(&mut shaders, own_set).map_err(|it| Stop::Refused(A, it))?;
        let both = shaders.each_ref();
        let traced = |side: usize| {
            let (module, map) = instrument::traced(&shaders[side].module, own_set);
            let program = Program::compile_with(&module, &setting.compile_options());
            Ok((
                program.map_err(|it| Stop::Refused(side, Obstacle::refused(it)))?,
                map,
            ))
        };
        let ((a, map_of_a), (b, map_of_b)) = (traced(A)?, traced(B)?);
        let interface = Interface::of(&both, &origins).map_err(|it| Stop::Refused(A, it))?;
        let mut maker = Maker::new(interface, Harvest::of(both.map(|it| &it.module)));
        maker.has_one_sampler = options.splits_samplers;
        let mut pair = Self {
            setting,
            shaders,
            maps: [map_of_a, map_of_b],
            maker,
            steps: FIRST_STEPS,
            work: 0,
            programs: [a, b],
            jittered: [None, None],
            checked: [None, None],
            own_set,
        };
        pair.work = pair.work_to_compile(A) + pair.work_to_compile(B);
        Ok(pair)
    }

    pub(super) fn work_to_compile(&self, side: usize) -> u64 {
        let costs = self.maps[side].stretches.iter().map(|it| it.cost);
        costs
            .fold(0, u64::saturating_add)
            .saturating_mul(WORK_TO_COMPILE)
    }

    pub(super) fn charge(&mut self, work: u64) {
        self.work = self.work.saturating_add(work);
    }

    pub(super) fn make(&mut self, recipe: &Recipe) -> Result<Inputs, Stop> {
        let made = self.maker.make(recipe, &mut |_| {});
        let mut inputs = made.map_err(|it| Stop::Refused(A, it))?;
        inputs.constants = self.setting.constants.clone();
        inputs.subgroup_size = self.setting.subgroup_size;
        let bytes: usize = inputs.parts.iter().map(|it| it.bytes().len()).sum();
        self.charge(bytes as u64 * WORK_FOR_A_BYTE);
        Ok(inputs)
    }

    pub(super) fn run(
        &mut self,
        side: usize,
        inputs: &Inputs,
        fill: f32,
        steps: u64,
    ) -> Result<Run, Stop> {
        let (mut after, mut trace) = (inputs.clone(), vec![0; self.maps[side].words]);
        let knobs = Knobs { fill, jitter: None }.words();
        let outcome = after.run_with(&self.programs[side], &run_options(steps), |it| {
            instrument::bind(it, self.own_set, &mut trace, &knobs)
        });
        let has_ended = match outcome {
            Ok(()) => true,
            Err(error) if error.kind() == ErrorKind::OutOfSteps => false,
            Err(error) => return Err(Stop::Refused(side, Obstacle::refused(error))),
        };
        let factors = inputs
            .extent
            .into_iter()
            .chain(self.maker.interface.workgroup_size);
        let lanes = factors.fold(1, u32::saturating_mul).min(512);
        let stretches = self.maps[side].stretches.iter();
        let operations = stretches.map(|it| u64::from(trace[it.word]).saturating_mul(it.cost));
        let work = (operations.fold(0, u64::saturating_add))
            .saturating_mul(6 + u64::from(lanes / 12))
            .saturating_add(WORK_TO_START);
        self.charge(work);
        Ok(Run {
            after,
            trace,
            has_ended,
            work,
        })
    }

    /// What one module gives if its arithmetic is a little off. `usual` is its run without that.
    pub(super) fn run_jittered(
        &mut self,
        side: usize,
        inputs: &Inputs,
        knobs: Knobs,
        usual: &Run,
    ) -> Option<Inputs> {
        const GROWTH: u64 = 6;
        if self.jittered[side].is_none() {
            let module = instrument::jittered(&self.shaders[side].module, self.own_set);
            self.jittered[side] =
                Some(Program::compile_with(&module, &self.setting.compile_options()).ok());
            self.charge(self.work_to_compile(side).saturating_mul(GROWTH));
        }
        self.charge(usual.work.saturating_mul(GROWTH / 2));
        let (program, mut after) = (self.jittered[side].as_ref()?.as_ref()?, inputs.clone());
        let knobs = knobs.words();
        let outcome = after.run_with(program, &run_options(2 * self.steps), |it| {
            instrument::bind(it, self.own_set, &mut [], &knobs)
        });
        outcome.ok().map(|()| after)
    }

    /// The faults of one module, or `None` if it cannot be checked. `work` is that of its usual run.
    pub(super) fn check(
        &mut self,
        side: usize,
        inputs: &Inputs,
        work: u64,
    ) -> Option<Vec<Finding>> {
        const GROWTH: u64 = 8;
        if self.checked[side].is_none() {
            let options = self.setting.compile_options().with_checks(Checks::Faults);
            self.checked[side] =
                Some(Program::compile_with(&self.shaders[side].module, &options).ok());
            self.charge(self.work_to_compile(side).saturating_mul(2));
        }
        self.charge(work.saturating_mul(GROWTH));
        let program = self.checked[side].as_ref()?.as_ref()?;
        // The round has ended once already, perhaps with more steps than the pair has now.
        let steps = self.steps.saturating_mul(GROWTH * GROWTH);
        match inputs.clone().run(program, &run_options(steps)) {
            Ok(()) => Some(Vec::new()),
            Err(error) => Some(error.findings().to_vec()).filter(|it| !it.is_empty()),
        }
    }
}

impl Setting {
    /// The modules are specialized already.
    pub(super) fn compile_options(&self) -> CompileOptions {
        CompileOptions::default()
            .with_optimization(false)
            .with_backend(Backend::Interpreter)
            .with_subgroup_size(self.subgroup_size)
    }
}

/// On one thread, even a shader that races gives the same result every time.
pub(super) fn run_options(steps: u64) -> RunOptions<'static> {
    RunOptions::default()
        .with_threads(NonZeroUsize::MIN)
        .with_step_budget(steps)
}
