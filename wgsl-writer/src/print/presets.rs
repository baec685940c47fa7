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
use std::collections::BTreeMap;

use ir_core::hash::{FastMap, FastSet};
use ir_core::{ConstructKind, IdMap, Inst, Step, Value, ValueDef};

use super::Printer;
use super::joins::Moves;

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

impl Printer<'_> {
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
        edges.sort_unstable_by_key(|it| (it.value, it.step));
        let alike = edges.chunk_by(|a, b| a.value == b.value);
        let mut groups = Vec::from_iter(alike.filter(|it| it.len() > 1));
        groups.sort_by_key(|it| Reverse(it.len()));
        // The first and last step of each stretch in which the variable holds a preset. No edge
        // lies in an inner loop, so control only goes forward from a preset to its edges.
        let mut stretches = BTreeMap::<u32, u32>::new();
        for group in groups {
            let (first, last) = (group[0], group[group.len() - 1]);
            let place = self.dominator(first.inst, last.step);
            let earlier = stretches.range(..=last.step).next_back();
            if self.is_same_variable(variable, first.value)
                || earlier.is_some_and(|(_, &end)| end >= steps[place])
            {
                continue;
            }
            stretches.insert(steps[place], last.step);
            let presets = &mut self.presets;
            presets
                .before
                .entry(place)
                .or_default()
                .push((variable, first.value));
            presets
                .covered
                .extend(group.iter().map(|it| (it.inst, it.target)));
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
            ConstructKind::If(branch) => self.as_short_circuit(branch).is_none(),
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

    #[inline]
    pub(super) fn write_presets(&mut self, inst: Inst) {
        if !self.presets.before.is_empty()
            && let Some(moves) = self.presets.before.remove(&inst)
        {
            self.assign(&moves);
        }
    }
}
