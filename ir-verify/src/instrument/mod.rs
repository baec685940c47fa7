//! Copies of a module that tell more than the module does. With its knobs at rest, a copy computes
//! what the module computes.
//!
//! A copy has two buffers of its own, in a set that neither module uses. It writes what it reached
//! to the *trace*, and reads from the *knobs* what undefined values are and how floats are rounded.

mod rounding;
mod trace;
mod undefined;

use ir_core::conventions::CallGraph;
use ir_core::{
    Builder, ExecutionModel, Function, Inst, IntoValue, Module, Place, Scalar, StorageClass, Value,
};
use ir_exec::{Bindings, Port};

pub(crate) use self::rounding::Jitter;
pub(crate) use self::trace::{Comparison, Map, Outcomes};
pub(crate) use self::undefined::FILLS;

/// The output of a fragment shader's copy that is 1 for each pixel that is not discarded.
pub(crate) const KEPT: Port = Port::Location(KEPT_LOCATION);
const KEPT_LOCATION: u32 = 1 << 30;

const TRACE_BINDING: u32 = 0;
const KNOBS_BINDING: u32 = 1;
pub(crate) const FIRST_FREE_BINDING: u32 = 2;

/// What a copy reads from its knobs.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Knobs {
    /// Stands for each number that the module leaves undefined.
    pub(crate) fill: f32,
    pub(crate) jitter: Option<Jitter>,
}

impl Knobs {
    const FILL_WORD: u32 = 0;
    const FIRST_JITTER_WORD: u32 = 1;

    pub(crate) fn words(self) -> Vec<u32> {
        let jitter = self.jitter.into_iter().flat_map(Jitter::words);
        [self.fill.to_bits()].into_iter().chain(jitter).collect()
    }
}

/// Adds a copy's own buffers.
pub(crate) fn bind<'a>(
    bindings: Bindings<'a>,
    set: u32,
    trace: &'a mut [u32],
    knobs: &'a [u32],
) -> Bindings<'a> {
    (bindings.buffer(set, TRACE_BINDING, trace)).read_only_buffer(set, KNOBS_BINDING, knobs)
}

/// The copy that writes a trace, and what each word of the trace means.
///
/// `module` is specialized, and has one entry point.
pub(crate) fn traced(module: &Module, set: u32) -> (Module, Map) {
    let (mut copy, code) = (module.clone(), code_of(module));
    let trace = Words::declare(&mut copy, set, TRACE_BINDING);
    let map = trace::add(&mut copy, &code, trace);
    let knobs = Words::declare(&mut copy, set, KNOBS_BINDING);
    (finish(copy, &code, knobs), map)
}

/// The copy whose float arithmetic is a little off, as the knobs say.
pub(crate) fn jittered(module: &Module, set: u32) -> Module {
    let (mut copy, code) = (module.clone(), code_of(module));
    let knobs = Words::declare(&mut copy, set, KNOBS_BINDING);
    rounding::add(&mut copy, &code, knobs);
    finish(copy, &code, knobs)
}

fn finish(mut copy: Module, code: &[Inst], knobs: Words) -> Module {
    undefined::add(&mut copy, code, knobs);
    if copy.entry_points()[0].stage == ExecutionModel::Fragment {
        let mut b = at_entry(&mut copy);
        let kept = b.output(KEPT_LOCATION, Scalar::U32);
        b.store(kept, 1_u32);
    }
    debug_assert_eq!(
        ir_core::validate(&copy).map_err(|it| it.to_string()),
        Ok(())
    );
    copy
}

/// The functions that the one entry point can run.
pub(crate) fn functions_of(module: &Module) -> Vec<Function> {
    let calls = CallGraph::of(module, [module.entry_points()[0].function]);
    calls.callees_first().to_vec()
}

/// The instructions that the one entry point can run.
pub(crate) fn code_of(module: &Module) -> Vec<Inst> {
    let bodies = functions_of(module).into_iter();
    let all = (bodies.filter_map(|it| it.body(module))).flat_map(|it| module.walk(it));
    all.filter(|&it| !module.is_debug_info(it)).collect()
}

fn at_entry(module: &mut Module) -> Builder<'_> {
    let body = module.entry_points()[0].function.define(module);
    Builder::new(module, Place::Start(body))
}

/// A buffer of words that a copy has for itself.
#[derive(Clone, Copy)]
struct Words(Value);

impl Words {
    fn declare(module: &mut Module, set: u32, binding: u32) -> Self {
        Self(module.add_storage_buffer(set, binding, Scalar::U32))
    }

    fn load(self, b: &mut Builder<'_>, index: u32) -> Value {
        let word = b.access(self.0, (0_u32, index));
        b.load(word)
    }

    fn load_float(self, b: &mut Builder<'_>, index: u32) -> Value {
        let word = self.load(b, index);
        b.bitcast(Scalar::F32, word)
    }

    fn store(self, b: &mut Builder<'_>, index: impl IntoValue, value: impl IntoValue) {
        let word = b.access(self.0, (0_u32, index));
        b.store(word, value);
    }
}

fn class_of(module: &Module, pointer: Value) -> Option<StorageClass> {
    module.storage_class(module.try_type_of(pointer)?)
}
