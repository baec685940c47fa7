//! Instructions for jumps, labels and loops.

use super::Emitter;

use crate::graph::{Graph, Label, Level, Node, NodeId, Op, moves};
use crate::machine::arithmetic::{U, V, copy_uniform};
use crate::machine::control::{self, Pass};
use crate::machine::packing::{self, Plan};
use crate::machine::{Code, Instr, Kernel, Register, STOP, Variants, patterns};
use ir_core::hash::FastMap;

/// A loop that uses more registers than this is not worth packing.
const MOST_PACKED_REGISTERS: usize = 64;

struct OpenLoop {
    start: u32,
    /// `None` once it is known that lanes must keep their places.
    plan: Option<Plan>,
}

pub(super) struct State {
    /// The first instruction of each label.
    addresses: Vec<u32>,
    /// The address after the last jump, and its goal, if it was a bare `goto` and no label has followed.
    plain_goto: Option<(u32, Label)>,
    /// The instructions whose first target is a label.
    patches: Vec<(usize, Label)>,
    rooms: Vec<Option<u32>>,
    free_rooms: Vec<u32>,
    room_count: u32,
    loops: Vec<OpenLoop>,
    /// For a loop, by its end: the labels that it jumps to and that no loop around it holds.
    exits: FastMap<Label, Vec<Label>>,
}

impl State {
    pub(super) fn new(graph: &Graph) -> Self {
        let (mut exits, mut open) = (FastMap::<_, Vec<_>>::default(), Vec::new());
        for node in graph.order.iter().map(|&id| &graph[id]) {
            match node.op {
                Op::Loop(end) => {
                    open.push(end);
                    exits.insert(end, vec![end]);
                }
                Op::Label(label) if graph[label].header.is_some() => drop(open.pop()),
                Op::Jump { label, .. } if label != Label::END => {
                    let depth = (graph[label].level.0 - Level::BATCH.0) as usize;
                    if let Some(&outermost) = open.get(depth) {
                        exits.entry(outermost).or_default().push(label);
                    }
                }
                _ => {}
            }
        }
        for labels in exits.values_mut() {
            labels.sort_unstable();
            labels.dedup();
        }
        let mut rooms = vec![None; graph.labels.len()];
        rooms[Label::END.index()] = Some(0);
        Self {
            addresses: vec![STOP; graph.labels.len()],
            plain_goto: None,
            patches: Vec::new(),
            rooms,
            free_rooms: Vec::new(),
            room_count: 1,
            loops: Vec::new(),
            exits,
        }
    }

    /// The open loops that are deeper than `level`.
    fn loops_below(&mut self, level: Level) -> &mut [OpenLoop] {
        let first = level.0.saturating_sub(Level::BATCH.0) as usize;
        self.loops.get_mut(first..).unwrap_or_default()
    }

    /// Keeps lanes in their places in the open loops that are deeper than `level`.
    pub(super) fn pin_lanes(&mut self, level: Level) {
        self.loops_below(level)
            .iter_mut()
            .for_each(|it| it.plan = None);
    }

    /// Notes that a register which is set at `level` is used here.
    pub(super) fn note_read(&mut self, level: Level, register: Register) {
        let Register::Varying(number) = register else {
            return;
        };
        for open in self.loops_below(level) {
            if let Some(plan) = &mut open.plan
                && !plan.registers.contains(&number)
            {
                plan.registers.push(number);
                open.plan
                    .take_if(|plan| plan.registers.len() > MOST_PACKED_REGISTERS);
            }
        }
    }

    pub(super) fn note_instr(&mut self, instr: &Instr) {
        if let Some(plan) = self.loops.last_mut().and_then(|open| open.plan.as_mut()) {
            plan.cost += u32::from(instr.uniform_args.count_ones() < instr.arg_count.into());
        }
    }

    fn room(&mut self, label: Label) -> u32 {
        *self.rooms[label.index()].get_or_insert_with(|| {
            self.free_rooms.pop().unwrap_or_else(|| {
                self.room_count += 1;
                self.room_count - 1
            })
        })
    }
}

impl Emitter<'_> {
    fn here(&self) -> u32 {
        self.code.instrs.len() as u32
    }

    /// Makes a label the first target of the last instruction.
    fn aim_at(&mut self, label: Label) {
        self.flow.patches.push((self.code.instrs.len() - 1, label));
    }

    pub(super) fn jump(&mut self, id: NodeId, label: Label, test: Option<(Instr, bool)>) {
        let node = &self.graph[id];
        let (direct, next_stop) = (self.analysis.is_direct(id), self.analysis.next_stop(id));
        let room = if direct { 0 } else { self.flow.room(label) };
        let target = &self.graph[label];
        if label != Label::END {
            let own_loop = u32::from(target.header.is_some());
            self.flow.pin_lanes(Level(target.level.0 + own_loop));
        }
        let splits = test.is_some() && !self.analysis.is_uniform(node.args[0]);
        let test = test.map(|(test, when)| {
            self.push(Instr { when, room, ..test });
            self.code.instrs.len() - 1
        });
        let after_test = self.here();
        // No lane waits at the label yet, with values that a whole copy would spoil.
        let is_first = target.jumps.first() == Some(&id) && target.level == node.level;
        for (param, value) in moves(self.graph, self.analysis, node) {
            let (to, from) = (self.read(param), self.read(value));
            if self.analysis.come_together(label) || is_first && !splits {
                self.copy_whole(to, from);
                continue;
            }
            let kernel = match (to, from) {
                (Register::Uniform(_), _) => Kernel::plain(copy_uniform),
                (_, Register::Uniform(_)) => Variants::of::<Pass<U<0>>>().built(self.build),
                (_, Register::Varying(_)) => Variants::of::<Pass<V<0>>>().built(self.build),
            };
            self.copy(kernel, to, from).when = splits;
        }
        let goal = if direct { label } else { next_stop };
        if test.is_none() || self.here() > after_test || !(direct || splits) {
            self.control(match (direct, splits) {
                (true, _) => control::goto,
                (_, true) => control::skip_if_idle,
                _ => control::park,
            })
            .room = room;
        }
        self.aim_at(goal);
        self.flow.plain_goto = (direct && test.is_none()).then_some((self.here(), label));
        if let Some(test) = test {
            self.code.instrs[test].targets = [after_test, self.here()];
        }
    }

    pub(super) fn label(&mut self, id: NodeId, label: Label) {
        // A `goto` that would only step to here is left out.
        if self.flow.plain_goto.take() == Some((self.here(), label)) {
            self.flow.patches.pop();
            self.code.instrs.pop();
        }
        self.flow.addresses[label.index()] = self.here();
        let ended = self.graph[label].header.and_then(|_| self.flow.loops.pop());
        let plan = ended.and_then(|open| open.plan);
        if plan.is_some() || self.analysis.is_stop(label) {
            let (room, index) = (self.flow.room(label), self.code.loops.len() as u32);
            let instr = self.control(if plan.is_some() {
                packing::rejoin
            } else {
                control::rejoin
            });
            (instr.room, instr.targets[1]) = (room, index);
            self.aim_at(self.analysis.next_stop(id));
        }
        if let (Some(inner), Some(outer)) = (&plan, self.flow.loops.last_mut())
            && let Some(outer) = &mut outer.plan
        {
            outer.cost = outer.cost.saturating_add(inner.cost);
        }
        self.code.loops.extend(plan);
        self.flow.free_rooms.extend(self.flow.rooms[label.index()]);
    }

    pub(super) fn open_loop(&mut self, node: &Node, end: Label) {
        let mut params = Vec::new();
        for (param, first) in moves(self.graph, self.analysis, node) {
            let (to, from) = (self.register(param), self.read(first));
            self.copy_whole(to, from);
            params.push(to);
        }
        // What an iteration leaves for a label outside must outlast the later iterations.
        for label in self.flow.exits.remove(&end).unwrap_or_default() {
            if label == end || self.analysis.is_stop(label) {
                self.flow.room(label);
            }
            for param in self
                .graph
                .params(label)
                .filter(|&it| self.analysis.uses(it) > 0)
                .collect::<Vec<_>>()
            {
                self.register(param);
            }
        }
        let (start, plan) = (self.here(), Some(Plan::default()));
        self.flow.loops.push(OpenLoop { start, plan });
        let outside = Level(node.level.0 - 1);
        params
            .into_iter()
            .for_each(|it| self.flow.note_read(outside, it));
    }

    pub(super) fn repeat(&mut self, node: &Node, end: Label) {
        let moves = moves(self.graph, self.analysis, node).into_iter();
        let mut moves: Vec<_> = moves
            .map(|(to, from)| (self.register(to), self.read(from)))
            .collect();
        moves.retain(|(to, from)| to != from);
        // The moves happen at once, so a variable that an earlier one replaces is saved first.
        let order: FastMap<Register, usize> = moves.iter().map(|it| it.0).zip(0..).collect();
        for (index, (_, from)) in moves.iter_mut().enumerate() {
            if order.get(from).is_some_and(|&replaced| replaced < index) {
                let saved = match from {
                    Register::Uniform(_) => self.new_uniform(),
                    Register::Varying(_) => self.varying_until(self.place),
                };
                self.copy_whole(saved, std::mem::replace(from, saved));
            }
        }
        moves
            .into_iter()
            .for_each(|(to, from)| self.copy_whole(to, from));

        // This is the loop's last node, so its plan is whole, and will be the next in the list.
        let open = self.flow.loops.last().expect("the loop is open");
        let (targets, packs) = (
            [open.start, self.code.loops.len() as u32],
            open.plan.is_some(),
        );
        let room = self.flow.room(end);
        let instr = self.control(if packs {
            packing::repeat
        } else {
            control::repeat
        });
        (instr.targets, instr.room, instr.op) = (targets, room, node.op);
    }

    fn copy_whole(&mut self, to: Register, from: Register) {
        let kernel = match (to, from) {
            (Register::Uniform(_), _) => Kernel::plain(copy_uniform),
            (_, Register::Uniform(_)) => patterns::SPLAT.built(self.build),
            (_, Register::Varying(_)) => patterns::COPY.built(self.build),
        };
        self.copy(kernel, to, from);
    }

    pub(super) fn finish(mut self) -> Code {
        for (instr, label) in self.flow.patches {
            self.code.instrs[instr].targets[0] = self.flow.addresses[label.index()];
        }
        self.code.room_count = self.flow.room_count as usize;
        self.code
    }
}
