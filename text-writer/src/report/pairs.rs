//! Which textures are sampled with which samplers.

use std::collections::BTreeSet;

use ir_core::conventions::{ImageAction, arguments};
use ir_core::hash::FastMap;
use ir_core::{Function, Module, Value};

use crate::survey::{Survey, texture_op};

/// The variables, or within a function the parameters, that one instruction samples through.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Pair {
    /// The root of the image.
    pub texture: Value,
    /// The root of the sampler, which for a combined one is the same.
    pub sampler: Value,
    /// Whether it compares with a depth.
    pub compares: bool,
}

#[derive(Default)]
struct OfFunction {
    /// The pairs of two global variables.
    settled: BTreeSet<Pair>,
    /// The pairs with a parameter, which each caller settles in its own way.
    open: BTreeSet<Pair>,
}

/// The pairs of each function that a survey reaches.
pub struct SampledPairs(FastMap<Function, OfFunction>);

impl SampledPairs {
    /// Finds them, from callee to caller.
    pub fn new(module: &Module, survey: &Survey) -> Self {
        let mut functions = FastMap::<Function, OfFunction>::default();
        for facts in &survey.functions {
            let mut own = OfFunction::default();
            let mut add = |texture: Value, sampler: Value, compares: bool| {
                let roots = (survey.root(texture), survey.sampler_root(module, sampler));
                if let (Some(texture), Some(sampler)) = roots {
                    let is_settled = module.is_global(texture) && module.is_global(sampler);
                    let pairs = if is_settled {
                        &mut own.settled
                    } else {
                        &mut own.open
                    };
                    pairs.insert(Pair {
                        texture,
                        sampler,
                        compares,
                    });
                }
            };
            for inst in survey.insts_of(facts) {
                if let Some(op) = module.op(inst).opcode().and_then(texture_op)
                    && matches!(op.action, ImageAction::Sample | ImageAction::Gather)
                {
                    let image = module.arg(inst, 0);
                    add(image, image, op.compares);
                }
            }
            for call in survey.graph.calls_of(facts.function) {
                let passed = |root| {
                    let mut arguments = arguments(module, call.inst);
                    arguments.find(|it| it.0 == root).map_or(root, |it| it.1)
                };
                for pair in &functions[&call.callee].open {
                    add(passed(pair.texture), passed(pair.sampler), pair.compares);
                }
            }
            functions.insert(facts.function, own);
        }
        Self(functions)
    }

    /// The pairs of global variables that `entry` and its callees sample through.
    pub fn of_entry(&self, survey: &Survey, entry: Function) -> BTreeSet<Pair> {
        let reached = survey.graph.reached_from(entry).into_iter();
        reached
            .flat_map(|it| &self.0[&it].settled)
            .copied()
            .collect()
    }
}
