//! WGSL takes a barrier only where it can prove that the whole workgroup gets there together.
//!
//! This proves no more than WGSL does. A graph has an edge from each value and each stretch of
//! control flow to what it depends on, and no barrier may reach [`VARYING`]. WGSL takes any load
//! of writable memory to vary. If all invocations load one place together, it is made uniform:
//!
//! ```text
//! if count > 0 { barrier }     =>     if workgroupUniformLoad(&count) > 0 { barrier }
//! ```

use ir_core::conventions::ImageAction;
use ir_core::hash::FastSet;
use ir_core::{
    Builder, BuiltIn, Construct, Decoration, Function, IdMap, Inst, InstKind, Join, Jump, Module,
    Op, Opcode, Step, StorageClass, Terminator, Value,
};

use super::Lowered;
use super::expand::builtin_input;
use crate::error::{Error, Result};
use crate::image::texture_op;
use crate::survey::{
    Behaviour, FunctionFacts, Survey, Usage, arguments, callee_of, class_of, is_component,
    is_reference,
};

#[derive(Clone, Copy, PartialEq, Eq)]
struct Node(u32);

/// What differs between invocations.
const VARYING: Node = Node(0);

/// The loads that must be made uniform, or else a barrier that nothing can save.
pub(super) type Proof = std::result::Result<Vec<Inst>, Inst>;

pub(super) fn attempt(module: &Module, survey: &Survey) -> Proof {
    Graph::of(module, survey).loads_to_share()
}

/// Makes the loads uniform that the proof needs, and returns them.
pub(super) fn complete(lowered: &mut Lowered<'_>) -> Result<FastSet<Inst>> {
    let known = lowered.proof.take();
    let proof = known.unwrap_or_else(|| attempt(&lowered.module, &lowered.survey));
    let loads = proof.map_err(|barrier| {
        let feature = "a barrier that the whole workgroup may not reach together";
        Error::unsupported(&lowered.module, barrier, feature)
    })?;
    if loads.is_empty() {
        return Ok(FastSet::default());
    }
    lowered.edit(|module, _| loads.into_iter().map(|load| share(module, load)).collect())
}

/// Makes `load` one of workgroup memory, through a new variable if it is not.
fn share(module: &mut Module, load: Inst) -> Inst {
    let pointer = module.arg(load, 0);
    if class_of(module, pointer) == Some(StorageClass::Workgroup) && !is_component(module, pointer)
    {
        return load;
    }
    let ty = module.type_of(module.result(load).expect("a load has a result"));
    let shared = module.add_variable(StorageClass::Workgroup, ty);
    module.set_name(shared, "broadcast");
    let mut b = Builder::before(module, load);
    let index = builtin_input(&mut b, BuiltIn::LocalInvocationIndex);
    let is_first = b.eq(index, 0u32);
    b.if_then(is_first, |b| {
        let value = b.load(pointer);
        b.store(shared, value);
    });
    module.set_operands(load, &[shared.into()]);
    load
}

struct Graph<'a> {
    module: &'a Module,
    survey: &'a Survey,
    nodes: u32,
    edges: Vec<(Node, Node)>,
    /// For each function: the control flow at its start, and what it returns.
    functions: IdMap<Function, Option<[Node; 2]>>,
    barriers: Vec<(Inst, Node)>,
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
            shareable: Vec::new(),
            flow: VARYING,
            open: Vec::new(),
            depths: IdMap::new(),
        };
        survey
            .functions
            .iter()
            .for_each(|facts| graph.function(facts));
        graph
    }

    /// Or else the first barrier that depends on something that varies.
    fn loads_to_share(self) -> Proof {
        // Each node's edges, as a chain through their places in the list.
        const END: u32 = u32::MAX;
        let mut last = vec![END; self.nodes as usize];
        let link = |(at, &(from, _)): (u32, &(Node, Node))| {
            std::mem::replace(&mut last[from.0 as usize], at)
        };
        let earlier = Vec::from_iter((0..).zip(&self.edges).map(link));
        let mut seen = vec![false; self.nodes as usize];
        for &(barrier, flow) in &self.barriers {
            let mut pending = vec![flow];
            while let Some(from) = pending.pop() {
                if from == VARYING {
                    return Err(barrier);
                } else if !std::mem::replace(&mut seen[from.0 as usize], true) {
                    let mut at = last[from.0 as usize];
                    while at != END {
                        pending.push(self.edges[at as usize].1);
                        at = earlier[at as usize];
                    }
                }
            }
        }
        let is_needed = |load: &Inst| {
            self.module
                .result(*load)
                .is_some_and(|it| seen[node(it).0 as usize])
        };
        Ok(self.shareable.iter().copied().filter(is_needed).collect())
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
            InstKind::If(it) => return self.begin(inst, it.into(), false),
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
