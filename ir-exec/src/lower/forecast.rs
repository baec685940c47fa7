//! Foresees that a shader will pass the limit of operations, from the first part of it.
//!
//! Admission counts instructions, but one can come to hundreds of operations, as a matrix's inverse
//! does. So once a shader has proved large, lowering measures what each kind of instruction costs,
//! and multiplies that by how many there are with the calls inlined.

use ir_core::conventions::CallGraph;
use ir_core::hash::FastMap;
use ir_core::{Function, IdMap, Inst, Module, Op, Type};

use crate::admission::code_of;
use crate::limits;

/// A smaller shader pays nothing for the forecast.
const FIRST_MEASURE: usize = limits::OPERATIONS / 64;

/// Fewer instructions of a kind say too little about the rest.
const SAMPLES: u64 = 64;

/// An operation, and the type that it gives or else takes last.
type Kind = (Op, Option<Type>);

fn kind_of(module: &Module, inst: Inst) -> Kind {
    let value = module.result(inst).or_else(|| module.args(inst).last());
    (module.op(inst), value.and_then(|it| module.try_type_of(it)))
}

#[derive(Clone, Copy, Default)]
struct Measure {
    instructions: u64,
    operations: u64,
}

pub(super) struct Forecast {
    measures: FastMap<Kind, Measure>,
    /// The count of operations at which the next forecast is made.
    due: usize,
}

impl Forecast {
    pub(super) fn new() -> Self {
        Self {
            measures: FastMap::default(),
            due: 2 * FIRST_MEASURE,
        }
    }

    /// Notes that `inst` has raised the count of operations from `before` to `after`. Now and then,
    /// gives the least that the whole shader is expected to come to.
    #[inline]
    pub(super) fn note(
        &mut self,
        module: &Module,
        inst: Inst,
        [before, after]: [usize; 2],
    ) -> Option<u64> {
        if before < FIRST_MEASURE {
            return None;
        }
        let measure = self.measures.entry(kind_of(module, inst)).or_default();
        measure.instructions += 1;
        measure.operations += after.saturating_sub(before) as u64;
        (after >= self.due).then(|| {
            self.due = 2 * after;
            // The margin is for instructions that cost less later, as their operands repeat.
            self.total(module) / 5 * 4
        })
    }

    fn total(&self, module: &Module) -> u64 {
        let entry = module.entry_points()[0].function;
        let calls = CallGraph::of(module, [entry]);
        let mut copies = IdMap::<Function, f64>::new();
        copies[entry] = 1.0;
        let mut total = 0.0;
        for &function in calls.callees_first().iter().rev() {
            let own = copies[function];
            for call in calls.calls_of(function) {
                copies[call.callee] += own;
            }
            let measures = code_of(module, function)
                .filter_map(|inst| self.measures.get(&kind_of(module, inst)))
                .filter(|it| it.instructions >= SAMPLES);
            let costs = measures.map(|it| it.operations as f64 / it.instructions as f64);
            total += own * costs.sum::<f64>();
        }
        total as u64
    }
}
