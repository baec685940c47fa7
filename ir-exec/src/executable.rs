//! A shader as one back end has compiled it.

use ir_core::Module;

use crate::batch::{Batch, Grouping};
use crate::error::{Result, within};
use crate::graph::{Analysis, Graph, Lockstep};
use crate::lower::{Lowered, lower};
use crate::machine::runner::Interpreter;
use crate::machine::{self, Build, regions};
use crate::runner::{Runner, Setting};
use crate::watch::Watching;
use crate::{Backend, Bindings, CompileOptions, Resource, emit, limits, native};

/// The bytes in a line of the cache.
const LINE: usize = 64;

pub(crate) struct Executable {
    pub(crate) lowered: Lowered,
    /// How many operations on single words it has.
    pub(crate) size: usize,
    code: Code,
}

enum Code {
    Interpreted(machine::Code),
    Native(Box<native::Code>),
}

impl Executable {
    /// The grouping decides whether it is native code.
    pub(crate) fn new(
        module: &Module,
        grouping: Grouping,
        options: &CompileOptions,
        watching: &Watching,
    ) -> Result<Self> {
        let (graph, analysis, lowered) = lower(module, grouping, watching)?;
        Self::of((&graph, &analysis, lowered), options.backend, options.build)
    }

    pub(crate) fn of(
        (graph, analysis, lowered): (&Graph, &Analysis, Lowered),
        backend: Backend,
        build: Build,
    ) -> Result<Self> {
        let code = match graph.lockstep {
            Lockstep::Batch => Code::Interpreted(emit::emit(graph, analysis, build)),
            Lockstep::Block => {
                Code::Native(native::compile(graph, analysis, &lowered, backend)?.into())
            }
        };
        let executable = Self {
            lowered,
            size: analysis.order.len(),
            code,
        };
        let registers = executable.register_bytes(executable.lowered.batch);
        within(
            registers,
            limits::THREAD_BYTES,
            "bytes of registers for a thread",
        )?;
        Ok(executable)
    }

    /// Finds all that it needs among the bindings.
    pub(crate) fn setting<'a>(
        &'a self,
        extent: [u32; 3],
        bindings: &'a Bindings<'a>,
    ) -> Result<Setting<'a>> {
        let mut resources = vec![Resource::NONE; regions::FIRST_BUFFER as usize];
        resources[regions::TABLES as usize] = Resource::read_only_buffer(&self.lowered.tables);
        resources.extend_from_slice(&bindings.addressed);
        let mut spans = Vec::new();
        for need in &self.lowered.needs {
            let found = need.find(bindings, extent)?;
            spans.push([resources.len() as u32, found.len() as u32]);
            resources.extend(found);
        }
        if let Code::Native(_) = self.code {
            // Native code adds an offset to a pointer as a signed word.
            let longest = bindings
                .addressed
                .iter()
                .filter_map(|it| Some(it.memory?.len()))
                .max();
            within(
                longest.unwrap_or(0) as u64,
                limits::RESOURCE_BYTES,
                "bytes in a buffer",
            )?;
        }
        Ok(Setting {
            extent,
            resources,
            spans,
            observer: None,
        })
    }

    /// The batch that is best for running one unit at a time.
    pub(crate) fn narrowest_batch(&self) -> Batch {
        match self.code {
            Code::Interpreted(_) => self.lowered.batch.narrowed(),
            Code::Native(_) => self.lowered.batch,
        }
    }

    /// The bytes of memory that a runner is to be given.
    pub(crate) fn memory_bytes(batch: Batch) -> usize {
        batch.memory_bytes().into_iter().map(|it| it + LINE).sum()
    }

    /// The other bytes that a runner holds.
    pub(crate) fn register_bytes(&self, batch: Batch) -> u64 {
        match &self.code {
            Code::Interpreted(code) => {
                4 * (code.varying_count as u64 * u64::from(batch.lanes)
                    + code.uniforms.len() as u64)
            }
            Code::Native(code) => code.frame_bytes() as u64,
        }
    }

    /// `batch` is its own, or for the interpreter a narrower or a wider one.
    pub(crate) fn runner<'a>(
        &'a self,
        batch: Batch,
        setting: &Setting<'a>,
        mut memory: &'a mut [u8],
    ) -> Box<dyn Runner + 'a> {
        let resources = setting.resources_with(batch.memory_bytes().map(|len| {
            let skipped = memory.as_ptr().addr().wrapping_neg() % LINE;
            let taken = memory
                .split_off_mut(..skipped + len)
                .expect("the memory is large enough");
            &mut taken[skipped..]
        }));
        match &self.code {
            Code::Interpreted(code) => Box::new(Interpreter::new(
                code,
                batch,
                setting,
                resources,
                &self.lowered.loops,
            )),
            Code::Native(code) => code.runner(batch, setting, resources),
        }
    }
}
