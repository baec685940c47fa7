//! The node for what each variable holds, at the point that the walk of a function has reached.
//!
//! Paths meet at a *join*: the end of an `if`, a `switch`, a loop or the function, or the start of
//! a `continuing` block. There a variable depends on what it held on each path that arrived.
//!
//! To copy the variables at each arrival would be quadratic. So an arrival only notes the time.
//! When a variable later changes, it hands its old node to each join that had an arrival while it
//! held that node. A variable that does not change costs nothing.

use super::graph::{Graph, Node};
use crate::arena::Table;
use crate::tree::{Tree, Variable};

/// It goes up at each event whose order matters.
type Time = u64;

#[derive(Clone, Copy, Debug)]
struct Slot {
    node: Node,
    declared: Time,
    changed: Time,
}

/// An open join, by how many are open around it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Join(usize);

/// A state that [`Contents::rewind`] can bring back.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Checkpoint(usize);

#[derive(Debug, Default)]
struct JoinState {
    start: Checkpoint,
    /// Variables declared from this time on are out of scope after the join.
    scope_start: Time,
    /// Nodes that variables held at an arrival, and have since lost.
    handed: Vec<(Variable, Node)>,
}

#[derive(Debug)]
pub(super) struct Contents {
    slots: Table<Variable, Slot>,
    now: Time,
    /// Each change, with the node that it replaced.
    undo: Vec<(Variable, Node)>,
    /// Those from `open` on are kept only for their allocations.
    joins: Vec<JoinState>,
    open: usize,
    /// The latest arrival at each open join that has had one, in order of time.
    arrivals: Vec<(Join, Time)>,
    /// The variables that the open loops change, with their nodes at the start of an iteration.
    carried: Vec<(Variable, Node)>,
}

/// The variables that one loop changes.
pub(super) struct Carried(usize);

impl Contents {
    pub(super) fn new(tree: &Tree<'_>) -> Self {
        let slot = Slot {
            node: Node::UNIFORM,
            declared: 0,
            changed: 0,
        };
        Self {
            slots: Table::beside(&tree.variables, slot),
            now: 0,
            undo: Vec::new(),
            joins: Vec::new(),
            open: 0,
            arrivals: Vec::new(),
            carried: Vec::new(),
        }
    }

    /// Makes ready for another function.
    pub(super) fn clear(&mut self) {
        self.undo.clear();
    }

    fn tick(&mut self) -> Time {
        self.now += 1;
        self.now
    }

    pub(super) fn declare(&mut self, variable: Variable, node: Node) {
        self.slots[variable] = Slot {
            node,
            declared: self.now,
            changed: self.now,
        };
    }

    #[inline]
    pub(super) fn get(&self, variable: Variable) -> Node {
        self.slots[variable].node
    }

    pub(super) fn set(&mut self, variable: Variable, node: Node) {
        self.undo.push((variable, self.get(variable)));
        self.replace(variable, node);
    }

    fn replace(&mut self, variable: Variable, node: Node) {
        let slot = &mut self.slots[variable];
        let arrivals = self.arrivals.iter().rev();
        for &(join, _) in arrivals.take_while(|(_, time)| *time > slot.changed) {
            let join = &mut self.joins[join.0];
            if slot.declared < join.scope_start {
                join.handed.push((variable, slot.node));
            }
        }
        (slot.node, slot.changed) = (node, self.now);
    }

    pub(super) fn checkpoint(&self) -> Checkpoint {
        Checkpoint(self.undo.len())
    }

    pub(super) fn rewind(&mut self, to: Checkpoint) {
        while self.undo.len() > to.0
            && let Some((variable, node)) = self.undo.pop()
        {
            self.replace(variable, node);
        }
    }

    pub(super) fn open_join(&mut self) -> Join {
        if self.open == self.joins.len() {
            self.joins.push(JoinState::default());
        }
        self.joins[self.open].start = self.checkpoint();
        self.joins[self.open].scope_start = self.tick();
        self.open += 1;
        Join(self.open - 1)
    }

    /// Opens the join before a `continuing` block, which sees the variables of the loop's body.
    pub(super) fn open_continuing_join(&mut self) -> Join {
        let join = self.open_join();
        self.joins[join.0].scope_start = Time::MAX;
        join
    }

    /// Notes that a path goes from here to the join.
    pub(super) fn arrive(&mut self, join: Join) {
        self.take_arrival(join);
        let now = self.tick();
        self.arrivals.push((join, now));
    }

    fn take_arrival(&mut self, join: Join) -> Option<Time> {
        let index = self.arrivals.iter().rposition(|it| it.0 == join)?;
        Some(self.arrivals.remove(index).1)
    }

    /// Moves to the innermost open join. If no path arrives, all is as it was when that opened.
    pub(super) fn close_join(&mut self, join: Join, graph: &mut Graph) {
        self.rewind(self.joins[join.0].start);
        self.open = join.0;
        let Some(last_arrival) = self.take_arrival(join) else {
            return;
        };
        let now = self.tick();
        let mut handed = std::mem::take(&mut self.joins[join.0].handed);
        for (variable, node) in handed.drain(..) {
            let slot = self.slots[variable];
            if slot.changed == now {
                self.slots[variable].node = graph.both(slot.node, node);
            } else if slot.changed < last_arrival {
                self.set(variable, graph.both(slot.node, node));
            } else {
                self.set(variable, node);
            }
        }
        self.joins[join.0].handed = handed;
    }

    /// Starts a loop that may change these variables. They may repeat.
    pub(super) fn enter_loop(
        &mut self,
        changed: impl Iterator<Item = Variable>,
        graph: &mut Graph,
    ) -> Carried {
        let (first, now) = (self.carried.len(), self.tick());
        for variable in changed {
            if self.slots[variable].changed != now {
                let start = graph.open_cycle(self.get(variable));
                self.set(variable, start);
                self.carried.push((variable, start));
            }
        }
        Carried(first)
    }

    /// What the variables that the innermost loop changes hold now.
    pub(super) fn snapshot(&self, carried: &Carried) -> Vec<(Variable, Node)> {
        let variables = self.carried[carried.0..].iter();
        variables.map(|&(it, _)| (it, self.get(it))).collect()
    }

    /// Ends a loop. If it repeats, what the variables hold now reaches the next iteration.
    pub(super) fn leave_loop(&mut self, carried: Carried, repeats: bool, graph: &mut Graph) {
        for (variable, start) in self.carried.drain(carried.0..) {
            if repeats {
                graph.close_cycle(start, self.slots[variable].node);
            }
        }
    }
}
