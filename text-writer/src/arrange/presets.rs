//! Keeps the assignments to a wide join in proportion to what changes.
//!
//! Where many edges pass one value, the join's variable gets it once, before all of them. Any
//! other edge assigns only on its way out, so it does not disturb that.
//!
//! ```text
//! switch k {                                var a = x;  var b = y;
//!   case 0: { a = x + 1; b = y; }     =>    switch k {
//!   case 1: { a = x; b = y + 1; }             case 0: { a = x + 1; }
//!   default: { a = x; b = y; }                case 1: { b = y + 1; }
//! ```

use std::cmp::Reverse;

use ir_core::hash::{FastMap, FastSet};
use ir_core::{ConstructKind, IdMap, Inst, InstKind, Op, Step, Value, ValueDef};

use super::joins::Moves;
use super::{Arranger, Dialect};

/// A join with more values than this is wide. Narrower ones cost at most this much for each edge.
pub(super) const WIDE: usize = 8;

#[derive(Default)]
pub(super) struct Presets {
    /// For a result that goes on to a wide join, its position among that one's values.
    pub(super) positions: FastMap<Value, usize>,
    /// The assignments to write before each instruction.
    before: FastMap<Inst, Moves>,
    /// The edges that find a join's value assigned already.
    covered: FastSet<(Inst, Value)>,
    /// Each instruction's place among the survey's steps, once that is needed.
    steps: Option<IdMap<Inst, u32>>,
}

impl Presets {
    #[inline]
    pub(super) fn covers(&self, edge: Inst, target: Value) -> bool {
        !self.covered.is_empty() && self.covered.contains(&(edge, target))
    }
}

/// A jump that gives a variable a value, by way of `target`.
#[derive(Clone, Copy)]
struct Edge {
    step: u32,
    inst: Inst,
    target: Value,
    value: Value,
}

/// An assignment of `value` before the instruction `place`.
#[derive(Clone, Copy)]
struct Preset {
    step: u32,
    place: Inst,
    value: Value,
}

impl<D: Dialect> Arranger<'_, D> {
    /// `targets` are values of one join, whose variables are declared.
    pub(super) fn plan_presets(&mut self, targets: &[Value]) {
        if targets.is_empty() {
            return;
        }
        let steps = self.presets.steps.take().unwrap_or_else(|| {
            let mut steps = IdMap::new();
            for (index, &step) in (0..).zip(&self.survey.steps) {
                if let Step::Inst(inst) = step {
                    steps[inst] = index;
                }
            }
            steps
        });
        for &target in targets {
            if self.is_carried(target) {
                self.plan_variable_presets(target, &steps);
            }
        }
        self.presets.steps = Some(steps);
    }

    fn plan_variable_presets(&mut self, variable: Value, steps: &IdMap<Inst, u32>) {
        let mut edges = self.edges_into(variable, steps);
        edges.retain(|it| !self.tree.is_same_variable(variable, it.value));
        let proposed = self.propose_presets(&mut edges, steps);
        let mut presets = Vec::<Preset>::with_capacity(proposed.len());
        for preset in proposed {
            let held = self.preset_at(&presets, preset.step, steps);
            if held.is_none_or(|it| presets[it].value != preset.value) {
                presets.push(preset);
            }
        }
        let mut is_needed = vec![false; presets.len()];
        for edge in edges {
            if let Some(index) = self.preset_at(&presets, edge.step, steps)
                && presets[index].value == edge.value
            {
                is_needed[index] = true;
                self.presets.covered.insert((edge.inst, edge.target));
            }
        }
        for (preset, _) in presets.iter().zip(is_needed).filter(|it| it.1) {
            let moves = self.presets.before.entry(preset.place).or_default();
            moves.push((variable, preset.value));
        }
    }

    /// A preset before all the edges that pass one value, and one before the rest of each run of
    /// them, in case another value's has come between. They are in order, with one at each place.
    /// It leaves in `edges` only those that share their value.
    fn propose_presets(&self, edges: &mut Vec<Edge>, steps: &IdMap<Inst, u32>) -> Vec<Preset> {
        let is_alike = |a: &Edge, b: &Edge| a.value == b.value;
        let mut proposed = Vec::new();
        let mut propose = |group: &[Edge]| {
            if let [first, .., last] = group {
                let place = self.dominator(first.inst, last.step);
                let preset = Preset {
                    step: steps[place],
                    place,
                    value: first.value,
                };
                proposed.push((preset, group.len()));
            }
        };
        edges.sort_unstable_by_key(|it| (it.value, it.step));
        let groups = edges.chunk_by(is_alike).filter(|it| it.len() > 1);
        groups.clone().for_each(&mut propose);
        *edges = groups.flatten().copied().collect();
        edges.sort_unstable_by_key(|it| it.step);
        for run in edges.chunk_by(is_alike) {
            (0..run.len()).for_each(|start| propose(&run[start..]));
        }
        // One before a loop would not hold in its second turn.
        proposed
            .retain(|it| !matches!(self.module.op(it.0.place), Op::Ordinary(InstKind::Loop(_))));
        proposed.sort_by_key(|&(preset, count)| (preset.step, Reverse(count)));
        proposed.dedup_by_key(|it| it.0.step);
        proposed.into_iter().map(|it| it.0).collect()
    }

    /// Which of `presets` is the last to run on every way to `step`. No edge lies in an inner
    /// loop, so control only goes forward from a preset to its edges.
    fn preset_at(&self, presets: &[Preset], step: u32, steps: &IdMap<Inst, u32>) -> Option<usize> {
        let (module, mut latest) = (self.module, step);
        loop {
            let index = presets
                .partition_point(|it| it.step <= latest)
                .checked_sub(1)?;
            let place = presets[index].place;
            let around = self.dominator(place, step);
            if around == place {
                return Some(index);
            }
            // One in another arm of an `If` or `Switch` has not run. Any other may have.
            let construct = module.op(around).construct()?;
            if matches!(construct.kind(module), ConstructKind::Loop(_))
                || self.block_ends[*construct.blocks(module).last()?] < step
            {
                return None;
            }
            latest = steps[around];
        }
    }

    /// The jumps that assign to a variable, also as the result of an inner `If` or `Switch`.
    fn edges_into(&self, variable: Value, steps: &IdMap<Inst, u32>) -> Vec<Edge> {
        let module = self.module;
        let (mut edges, mut targets) = (Vec::new(), vec![variable]);
        while let Some(target) = targets.pop() {
            // A `break if` assigns before its test, and it is no jump.
            for edge in module
                .incoming(target)
                .filter(|it| module.op(it.inst).jump().is_some())
            {
                let (inst, value) = (edge.inst, module.arg(edge.inst, edge.index));
                if self.shares_variable(value, target) {
                    targets.push(value);
                } else if module.constant(value) != Some(ir_core::Constant::Undef) {
                    edges.push(Edge {
                        step: steps[inst],
                        inst,
                        target,
                        value,
                    });
                }
            }
        }
        edges
    }

    fn shares_variable(&self, value: Value, target: Value) -> bool {
        let ValueDef::Result(construct) = self.module.def(value) else {
            return false;
        };
        let has_variables = match construct.kind(self.module) {
            ConstructKind::If(branch) => self.tree.short_circuit(self.module, branch).is_none(),
            ConstructKind::Switch(_) => true,
            ConstructKind::Loop(_) => false,
        };
        has_variables && self.only_destination(construct, value) == Some(target)
    }

    /// `inst`, or the construct around it, in the innermost block that also holds the step `last`.
    fn dominator(&self, mut inst: Inst, last: u32) -> Inst {
        while let Some(block) = self.module.block_of(inst)
            && self.block_ends[block] < last
            && let Some(construct) = self.module.parent_construct(block)
        {
            inst = construct.inst(self.module);
        }
        inst
    }

    #[inline(always)]
    pub(super) fn write_presets(&mut self, inst: Inst) {
        if !self.presets.before.is_empty() {
            self.write_any_presets(inst);
        }
    }

    #[cold]
    fn write_any_presets(&mut self, inst: Inst) {
        if let Some(moves) = self.presets.before.remove(&inst) {
            self.assign(&moves);
        }
    }
}
