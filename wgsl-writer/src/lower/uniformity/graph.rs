//! Finds the barriers that WGSL can prove the whole workgroup to reach together.
//!
//! This proves no more than WGSL does. A graph has an edge from each value and each stretch of
//! control flow to what it depends on, and a barrier is uniform unless it reaches [`VARYING`].

use ir_core::conventions::{ImageAction, arguments, callee_of, class_of, is_reference};
use ir_core::hash::FastSet;
use ir_core::{
    BuiltIn, Construct, Decoration, ExecutionModel, Function, IdMap, Inst, InstKind, Join, Jump,
    Module, Op, Opcode, Step, StorageClass, Terminator, Value,
};
use text_writer::survey::{Behaviour, FunctionFacts, Survey, Usage, texture_op};

#[derive(Clone, Copy, PartialEq, Eq)]
struct Node(u32);

/// What differs between invocations.
const VARYING: Node = Node(0);

/// What is known of a module's barriers.
#[derive(Default)]
pub(in crate::lower) struct Proof {
    pub(super) uniform: Vec<Inst>,
    pub(super) varying: Vec<Inst>,
    /// The loads that must be made uniform for the first to be so.
    pub(super) loads: Vec<Inst>,
    /// The `If`s that the whole workgroup comes to. They are found only if some barrier varies.
    pub(super) uniform_branches: FastSet<Construct>,
}

impl Proof {
    pub(super) fn of(module: &Module, survey: &Survey) -> Self {
        Graph::of(module, survey).into_proof()
    }
}

/// For each node, those that one edge leads to, as a chain through the edges' places in their list.
struct Links {
    last: Vec<u32>,
    /// Each edge's end, and the edge before it from the same node.
    edges: Vec<(Node, u32)>,
}

impl Links {
    const END: u32 = u32::MAX;

    fn new(nodes: u32, edges: impl Iterator<Item = (Node, Node)>) -> Self {
        let mut last = vec![Self::END; nodes as usize];
        let link = |(at, (from, to)): (u32, (Node, Node))| {
            (to, std::mem::replace(&mut last[from.0 as usize], at))
        };
        let edges = (0..).zip(edges).map(link).collect();
        Self { last, edges }
    }

    /// Which nodes `pending` lead to, themselves included.
    fn reached_from(&self, mut pending: Vec<Node>) -> Vec<bool> {
        let mut seen = vec![false; self.last.len()];
        while let Some(from) = pending.pop() {
            if !std::mem::replace(&mut seen[from.0 as usize], true) {
                let mut at = self.last[from.0 as usize];
                while let Some(&(to, earlier)) = self.edges.get(at as usize) {
                    pending.push(to);
                    at = earlier;
                }
            }
        }
        seen
    }
}

struct Graph<'a> {
    module: &'a Module,
    survey: &'a Survey,
    nodes: u32,
    edges: Vec<(Node, Node)>,
    /// For each function: the control flow at its start, and what it returns.
    functions: IdMap<Function, Option<[Node; 2]>>,
    barriers: Vec<(Inst, Node)>,
    /// Each `If`, with the control flow before it.
    branches: Vec<(Construct, Node)>,
    /// The loads that are uniform only if they are made so.
    shareable: Vec<Inst>,
    flow: Node,
    open: Vec<Frame>,
    depths: IdMap<Construct, usize>,
}

#[derive(Clone, Copy)]
struct Frame {
    before: Node,
    /// The control flow at the start of each of its blocks, and at the end of any.
    start: Node,
    ends: Node,
    /// The depth of the outermost construct that something inside leaves. A return leaves depth 0.
    reach: usize,
}

/// The node of a variable or pointer parameter also stands for its contents.
fn node(value: Value) -> Node {
    Node(ir_core::Id::index(value) as u32 + 1)
}

impl<'a> Graph<'a> {
    fn of(module: &'a Module, survey: &'a Survey) -> Self {
        let mut graph = Self {
            module,
            survey,
            nodes: module.value_count() as u32 + 1,
            edges: Vec::with_capacity(3 * survey.steps.len()),
            functions: IdMap::new(),
            barriers: Vec::new(),
            branches: Vec::new(),
            shareable: Vec::new(),
            flow: VARYING,
            open: Vec::new(),
            depths: IdMap::new(),
        };
        survey
            .functions
            .iter()
            .for_each(|facts| graph.function(facts));
        // Only a compute shader has a workgroup.
        for entry in module.entry_points() {
            if entry.stage != ExecutionModel::GLCompute
                && let Some([start, _]) = graph.functions[entry.function]
            {
                graph.edges.push((start, VARYING));
            }
        }
        graph
    }

    fn into_proof(mut self) -> Proof {
        let mut proof = Proof::default();
        let links = Links::new(self.nodes, self.edges.iter().copied());
        let flows = |barriers: &[(Inst, Node)]| barriers.iter().map(|it| it.1).collect();
        let mut needed = links.reached_from(flows(&self.barriers));
        if needed[VARYING.0 as usize] {
            let backwards = Links::new(self.nodes, self.edges.iter().map(|&(from, to)| (to, from)));
            let varies = backwards.reached_from(vec![VARYING]);
            let varying = self.barriers.extract_if(.., |it| varies[it.1.0 as usize]);
            proof.varying = varying.map(|it| it.0).collect();
            let branches = self.branches.iter().filter(|it| !varies[it.1.0 as usize]);
            proof.uniform_branches = branches.map(|it| it.0).collect();
            needed = links.reached_from(flows(&self.barriers));
        }
        proof.uniform = self.barriers.iter().map(|it| it.0).collect();
        let is_needed = |load: &mut Inst| {
            let result = self.module.result(*load);
            result.is_some_and(|it| needed[node(it).0 as usize])
        };
        proof.loads = self.shareable.extract_if(.., is_needed).collect();
        proof
    }

    fn new_node(&mut self, depends_on: impl IntoIterator<Item = Node>) -> Node {
        let new = Node(self.nodes);
        self.nodes += 1;
        self.edges
            .extend(depends_on.into_iter().map(|it| (new, it)));
        new
    }

    /// Makes `from` depend on `value` as it is worked out here.
    fn flows(&mut self, from: Node, value: Value) {
        self.edges.extend([(from, node(value)), (from, self.flow)]);
    }

    fn function(&mut self, facts: &FunctionFacts) {
        let module = self.module;
        let [start, result] = [(); 2].map(|()| self.new_node([]));
        self.functions[facts.function] = Some([start, result]);
        self.flow = start;
        for &step in &self.survey.steps[facts.steps.clone()] {
            match (step, self.open.last().copied()) {
                (Step::Inst(inst), _) => match module.op(inst) {
                    Op::Ordinary(kind) => self.ordinary(inst, kind, facts),
                    Op::Terminator(terminator) => self.terminator(inst, terminator, result),
                },
                (Step::Enter(_), Some(frame)) => self.flow = frame.start,
                (Step::Leave(_), Some(frame)) => self.edges.push((frame.ends, self.flow)),
                (Step::End(_), _) if let Some(frame) = self.open.pop() => {
                    let is_left = frame.reach <= self.open.len();
                    self.flow = if is_left { frame.ends } else { frame.before };
                    self.leave_to(frame.reach);
                }
                _ => {}
            }
        }
    }

    fn leave_to(&mut self, depth: usize) {
        if let Some(frame) = self.open.last_mut() {
            frame.reach = frame.reach.min(depth);
        }
    }

    fn pass(&mut self, edge: Inst, join: Join) {
        let module = self.module;
        for (&value, arg) in module
            .join_values(join)
            .iter()
            .zip(module.edge_args(edge, join))
        {
            arg.value()
                .into_iter()
                .for_each(|arg| self.flows(node(value), arg));
        }
    }

    fn jump(&mut self, inst: Inst, jump: Jump) {
        let target = jump.target(self.module);
        self.pass(inst, target);
        self.leave_to(
            self.depths[match target {
                Join::After(construct) => construct,
                Join::Start(block) => block.construct(self.module),
            }],
        );
    }

    fn terminator(&mut self, inst: Inst, terminator: Terminator, result: Node) {
        let module = self.module;
        match terminator {
            Terminator::Jump(jump) => self.jump(inst, jump),
            Terminator::NextIteration(looping) => {
                self.pass(inst, Join::Start(looping.body(module)))
            }
            Terminator::BreakIf { target, .. } => {
                self.flow = self.new_node([self.flow, node(module.arg(inst, 0))]);
                self.pass(inst, Join::Start(target.body(module)));
                self.pass(inst, Join::After(target.into()));
            }
            // After a construct that nothing leaves, nothing is written.
            Terminator::Unreachable
                if (module
                    .prev_inst(inst)
                    .and_then(|it| module.op(it).construct()))
                .is_some_and(|it| module.jumps_to(Join::After(it)).next().is_none()) => {}
            Terminator::Return
            | Terminator::TerminateInvocation
            | Terminator::Unreachable
            | Terminator::EndInvocation(_) => {
                self.edges.push((result, self.flow));
                module.args(inst).for_each(|it| self.flows(result, it));
                self.leave_to(0);
            }
        }
    }

    fn begin(&mut self, inst: Inst, construct: Construct, is_loop: bool) {
        let module = self.module;
        let ends = self.new_node([]);
        let decider = if is_loop {
            ends
        } else {
            node(module.arg(inst, 0))
        };
        let start = self.new_node([self.flow, decider]);
        for &param in construct
            .blocks(module)
            .iter()
            .flat_map(|&it| module.block_params(it))
        {
            module
                .initial_value(param)
                .into_iter()
                .for_each(|it| self.flows(node(param), it));
        }
        self.open.push(Frame {
            before: self.flow,
            start,
            ends,
            reach: usize::MAX,
        });
        self.depths[construct] = self.open.len();
    }

    fn ordinary(&mut self, inst: Inst, kind: InstKind, facts: &FunctionFacts) {
        let (module, survey) = (self.module, self.survey);
        let mut extra = None;
        match kind {
            InstKind::If(it) => {
                self.branches.push((it.into(), self.flow));
                return self.begin(inst, it.into(), false);
            }
            InstKind::Switch(it) => return self.begin(inst, it.into(), false),
            InstKind::Loop(it) => return self.begin(inst, it.into(), true),
            InstKind::BranchIf { jump, .. } => {
                self.flow = self.new_node([self.flow, node(module.arg(inst, 0))]);
                return self.jump(inst, jump);
            }
            InstKind::Store => {
                if let Some(root) = survey
                    .root(module.arg(inst, 0))
                    .filter(|&it| !module.is_global(it))
                {
                    module.args(inst).for_each(|it| self.flows(node(root), it));
                }
            }
            InstKind::Load => extra = self.varies(inst, facts).then_some(VARYING),
            InstKind::Call
                if let Some([start, result]) = self.functions[callee_of(module, inst)] =>
            {
                self.edges.push((start, self.flow));
                for (param, arg) in arguments(module, inst) {
                    self.flows(node(param), arg);
                    if let Some(root) = survey
                        .root(arg)
                        .filter(|_| survey.usage(param).has(Usage::WRITE))
                    {
                        self.flows(node(root), param);
                    }
                }
                extra = Some(result);
            }
            InstKind::Spirv(Opcode::ControlBarrier | Opcode::MemoryBarrier) => {
                self.barriers.push((inst, self.flow))
            }
            InstKind::Spirv(Opcode::AtomicLoad) => self.shareable.push(inst),
            InstKind::Spirv(opcode) => {
                let is_plain = match texture_op(opcode) {
                    Some(op) => op.action != ImageAction::Read,
                    None => Behaviour::of(opcode) == Behaviour::NONE,
                };
                extra = (!is_plain).then_some(VARYING);
            }
            _ => {}
        }
        if let Some(result) = module.result(inst).map(node) {
            module
                .args(inst)
                .for_each(|it| self.edges.push((result, node(it))));
            self.edges.push((result, extra.unwrap_or(self.flow)));
            if extra.is_some() {
                self.edges.push((result, self.flow));
            }
        }
    }

    /// Whether a load varies, whatever its pointer and its place.
    fn varies(&mut self, load: Inst, facts: &FunctionFacts) -> bool {
        let (module, survey) = (self.module, self.survey);
        let Some(root) = survey.root(module.arg(load, 0)) else {
            return true;
        };
        let usage = survey.usage(root);
        match class_of(module, root) {
            Some(StorageClass::Function | StorageClass::UniformConstant) => false,
            // One that another function names too is copied to a private variable.
            Some(StorageClass::Input) => {
                let builtin = module
                    .decoration_literal(root, Decoration::BuiltIn)
                    .map(BuiltIn);
                usage.has(Usage::SHARED)
                    || facts.entries != 1
                    || !matches!(
                        builtin,
                        Some(
                            BuiltIn::WorkgroupId
                                | BuiltIn::NumWorkgroups
                                | BuiltIn::SubgroupSize
                                | BuiltIn::NumSubgroups
                        )
                    )
            }
            Some(StorageClass::Private | StorageClass::Output) => true,
            class if class != Some(StorageClass::Workgroup) && !usage.has(Usage::WRITE) => false,
            _ if module
                .result(load)
                .is_some_and(|it| is_reference(module, module.type_of(it))) =>
            {
                true
            }
            _ => {
                self.shareable.push(load);
                false
            }
        }
    }
}
