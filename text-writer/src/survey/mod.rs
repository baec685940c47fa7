//! One walk over the code that entry points reach. It finds what each variable is used for, what
//! each function does, and which lowerings have work, so that the others cost nothing.

mod calls;
mod images;
mod usage;

use std::iter::successors;
use std::ops::Range;

use ir_core::conventions::{
    Call, CallGraph, Family, ImageAction, ImageOp, MemoryKind, Signs, base_of, callee_of, class_of,
    is_reference, pointee_of, sampler_in,
};
use ir_core::{
    BuiltinFn, ConstructKind, Declaration, Dim, Function, Id, IdMap, Inst, InstKind, Jump, Module,
    Op, Opcode, Operand, Step, StorageClass, Terminator, TypeKind, Value,
};
use ir_passes::guards;
use smallvec::SmallVec;

pub use self::images::{behaviour_of, texture_op};
pub use self::usage::{Behaviour, Usage};
use crate::Refusal;

/// The most conditional exits from one block of an `If` that are written by nesting.
pub const NESTED_EXITS: usize = 4;

/// Whether a language has an instruction with this opcode rewritten as several others.
pub type Expands = fn(&Module, Inst, Opcode) -> bool;

#[derive(Clone, Copy, Default)]
struct ValueFacts {
    /// The variable or parameter that a pointer, image or sampler comes from.
    root: Option<Value>,
    /// The last function that named this global variable.
    user: Option<Function>,
    usage: Usage,
    /// Of a variable or parameter.
    memory: Memory,
}

/// What an access to a root is to the function that makes it.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Memory {
    /// The function's own variable, which nothing outside it sees.
    #[default]
    Local,
    /// Something else that can change while the shader runs.
    Mutable,
    /// A stage's output, which can change too.
    Output,
    ReadOnly,
}

impl ValueFacts {
    /// Those of a global variable or a parameter.
    fn of_outer_root(module: &Module, root: Value) -> Self {
        let memory = match MemoryKind::of(module, root).is_read_only() {
            true => Memory::ReadOnly,
            false if class_of(module, root) == Some(StorageClass::Output) => Memory::Output,
            false => Memory::Mutable,
        };
        Self {
            root: Some(root),
            memory,
            ..Self::default()
        }
    }
}

pub struct FunctionFacts {
    pub function: Function,
    /// Its part of [`Survey::steps`].
    pub steps: Range<usize>,
    pub behaviour: Behaviour,
    /// How many entry points start at it.
    pub entries: u32,
    globals: Range<usize>,
}

/// The work that the survey found for lowerings.
#[derive(Default)]
pub struct Work {
    /// Results and block parameters that are pointers, images or samplers.
    pub carried: Vec<Value>,
    /// Whether a `select` chooses between two of those.
    pub selects_references: bool,
    /// Whether a local variable holds a pointer, image or sampler.
    pub opaque_locals: bool,
    /// Instructions that become several others.
    pub expand: Vec<Inst>,
    pub subpass_reads: Vec<Inst>,
    pub atomics: Vec<Inst>,
    /// Each `OpFmaKHR`.
    pub fused: Vec<Inst>,
    /// Barriers, and the loads, stores, copies and image instructions that have optional operands.
    pub qualified: SmallVec<[Inst; 8]>,
    /// Whether there is a barrier that a language might not take where it stands.
    pub barriers: bool,
    /// The functions with a jump that the tree has no statement for.
    pub jumps: Vec<Function>,
    /// Integer operations, of specialization constants too, whose types lack their opcodes' signs.
    pub wrong_signs: Vec<Inst>,
    /// Whether a resource may be mentioned and not used.
    pub mentions: bool,
    /// Whether a pointer steps to its neighbour, or is compared.
    pub pointer_arithmetic: bool,
    /// Whether there are specialization constants.
    pub specialization: bool,
}

pub struct Survey {
    /// The steps of every function that is reached.
    pub steps: Vec<Step>,
    /// Those functions, each after all that it calls.
    pub functions: Vec<FunctionFacts>,
    /// The global variables that they name.
    pub globals: SmallVec<[Value; 16]>,
    pub work: Work,
    values: IdMap<Value, ValueFacts>,
    /// Each function's place in `functions`.
    places: IdMap<Function, u32>,
    pub graph: CallGraph,
    /// The global variables that each function names itself.
    named: SmallVec<[Value; 16]>,
    /// The members that are named of each output block: one bit each, or all for the whole.
    members: SmallVec<[(Value, u64); 2]>,
}

impl Survey {
    /// Surveys a module. `expands` says which instructions the language writes as several others.
    ///
    /// # Errors
    ///
    /// If an entry point reaches recursion, or a function with no body.
    pub fn of(module: &Module, expands: Expands) -> Result<Self, Refusal> {
        Self::with_exports(module, &[], expands)
    }

    /// As [`Self::of`], and `exports` are reached too.
    ///
    /// # Errors
    ///
    /// The same.
    pub fn with_exports(
        module: &Module,
        exports: &[Function],
        expands: Expands,
    ) -> Result<Self, Refusal> {
        let mut survey = Self {
            steps: Vec::with_capacity(module.inst_count() + module.inst_count() / 4),
            functions: Vec::with_capacity(module.functions().len()),
            globals: SmallVec::new(),
            work: Work::default(),
            values: IdMap::with_len(module.value_count()),
            places: IdMap::new(),
            graph: CallGraph::default(),
            named: SmallVec::new(),
            members: SmallVec::new(),
        };
        for &declaration in module.declarations() {
            let Declaration::Inst(inst) = declaration else {
                continue;
            };
            match (module.op(inst), module.result(inst)) {
                (Op::Ordinary(InstKind::Var), Some(variable)) => {
                    survey.values[variable] = ValueFacts::of_outer_root(module, variable);
                }
                (Op::Ordinary(InstKind::Spirv(opcode)), _)
                    if Family::of(opcode) == Family::SpecConstant =>
                {
                    survey.work.specialization = true;
                    if let (Opcode::SpecConstantOp, &[Operand::Literal(inner), ..]) =
                        (opcode, module.operands(inst))
                    {
                        survey.note_signs(module, inst, Opcode(inner as u16));
                    }
                }
                _ => {}
            }
        }
        survey.walk_call_graph(module, exports, expands)?;
        for &param in exports.iter().flat_map(|it| it.params(module)) {
            survey.add_usage(param, Usage::ADDRESSED);
        }
        Ok(survey)
    }

    #[inline(always)]
    fn note_signs(&mut self, module: &Module, inst: Inst, opcode: Opcode) {
        if let Some(signs) = Signs::of(opcode)
            && let Some(result) = module.result(inst)
            && !signs.are_met(module, module.type_of(result), module.operands(inst))
        {
            self.work.wrong_signs.push(inst);
        }
    }

    /// The variable or parameter that a pointer, image or sampler comes from, if that is known.
    #[inline]
    pub fn root(&self, value: Value) -> Option<Value> {
        self.values[value].root
    }

    /// The root of the sampler in a sampled image, or else of the value itself.
    pub fn sampler_root(&self, module: &Module, value: Value) -> Option<Value> {
        self.root(sampler_in(module, value).unwrap_or(value))
    }

    /// Whether the memory of a variable or pointer parameter can change while the shader runs.
    #[inline]
    pub fn is_mutable(&self, root: Value) -> bool {
        self.values[root].memory != Memory::ReadOnly
    }

    /// Whether a variable or pointer parameter is a stage's output.
    #[inline]
    pub fn is_output(&self, root: Value) -> bool {
        self.values[root].memory == Memory::Output
    }

    /// Adds what a language knows of a variable or parameter by other means than its uses.
    pub fn add_usage(&mut self, root: Value, usage: Usage) {
        self.values[root].usage |= usage;
    }

    #[inline]
    pub fn usage(&self, root: Value) -> Usage {
        self.values[root].usage
    }

    /// A function that names a global variable: the only one, unless it is [`Usage::SHARED`].
    #[inline]
    pub fn user(&self, variable: Value) -> Option<Function> {
        self.values[variable].user
    }

    /// Which members of an output block are named, a bit for each. Using it whole sets all.
    pub fn members_named(&self, variable: Value) -> u64 {
        let found = self.members.iter().find(|(known, _)| *known == variable);
        found.map_or(0, |&(_, mask)| mask)
    }

    /// The facts of a function that is reached.
    #[inline]
    pub fn facts(&self, function: Function) -> &FunctionFacts {
        &self.functions[self.places[function] as usize]
    }

    /// The instructions of one function.
    pub fn insts_of(&self, facts: &FunctionFacts) -> impl Iterator<Item = Inst> + '_ {
        insts_among(&self.steps[facts.steps.clone()])
    }

    /// The instructions of all functions that are reached.
    pub fn insts(&self) -> impl Iterator<Item = Inst> + '_ {
        insts_among(&self.steps)
    }

    /// Whether a pointer parameter is only read, so that its value can be passed.
    #[inline]
    pub fn is_by_value(&self, module: &Module, param: Value) -> bool {
        class_of(module, param) == Some(StorageClass::Function)
            && !self.usage(param).has(Usage::WRITE | Usage::ADDRESSED)
    }

    /// Takes in the casts that now stand just before the instructions of [`Work::wrong_signs`].
    /// They are the instructions from number `first_new` on, and change no other fact.
    pub fn add_casts(&mut self, module: &Module, first_new: usize) {
        let rectified = std::mem::take(&mut self.work.wrong_signs);
        let is_new = |it: &Inst| it.index() >= first_new;
        let casts_before = |inst| {
            successors(module.prev_inst(inst), |&it| module.prev_inst(it)).take_while(is_new)
        };
        let mut cast = rectified
            .into_iter()
            .filter(|&it| casts_before(it).next().is_some())
            .peekable();
        if cast.peek().is_none() {
            return;
        }
        let mut steps = Vec::with_capacity(self.steps.len() + module.inst_count() - first_new);
        // For each new step, the place of the old one that it comes before.
        let mut places = Vec::new();
        let mut done = 0;
        for inst in cast {
            let found = self.steps[done..]
                .iter()
                .position(|&it| it == Step::Inst(inst));
            let place = done + found.expect("the list is in the order of the steps");
            steps.extend_from_slice(&self.steps[done..place]);
            let start = steps.len();
            steps.extend(casts_before(inst).map(Step::Inst));
            steps[start..].reverse();
            places.resize(places.len() + steps.len() - start, place);
            done = place;
        }
        steps.extend_from_slice(&self.steps[done..]);
        self.steps = steps;
        let moved = |old: usize| old + places.partition_point(|&it| it < old);
        for facts in &mut self.functions {
            facts.steps = moved(facts.steps.start)..moved(facts.steps.end);
        }
    }

    fn walk_function(
        &mut self,
        module: &Module,
        expands: Expands,
        function: Function,
        calls: &mut Vec<Call>,
    ) -> FunctionFacts {
        let (steps, globals) = (self.steps.len(), self.named.len());
        let mut walk = Walk {
            module,
            expands,
            survey: self,
            calls,
            function,
            behaviour: Behaviour::NONE,
            in_switch: SmallVec::new(),
            exits: 0,
            has_foreign_jump: false,
        };
        walk.run();
        if walk.has_foreign_jump {
            walk.survey.work.jumps.push(function);
        }
        FunctionFacts {
            function,
            behaviour: walk.behaviour,
            entries: 0,
            steps: steps..self.steps.len(),
            globals: globals..self.named.len(),
        }
    }
}

fn insts_among(steps: &[Step]) -> impl Iterator<Item = Inst> + '_ {
    steps.iter().filter_map(|&step| match step {
        Step::Inst(inst) => Some(inst),
        Step::Enter(_) | Step::Leave(_) | Step::End(_) => None,
    })
}

/// The walk over one function.
struct Walk<'a> {
    module: &'a Module,
    expands: Expands,
    survey: &'a mut Survey,
    calls: &'a mut Vec<Call>,
    function: Function,
    behaviour: Behaviour,
    /// For each open loop or switch, whether it is a switch.
    in_switch: SmallVec<[bool; 16]>,
    /// How many conditional exits from an `If` the function has.
    exits: usize,
    has_foreign_jump: bool,
}

impl Walk<'_> {
    fn run(&mut self) {
        let module = self.module;
        for &param in self.function.params(module) {
            if is_reference(module, module.type_of(param)) {
                self.survey.values[param] = ValueFacts::of_outer_root(module, param);
            }
        }
        let mut next = self.function.body(module).map(Step::Enter);
        while let Some(step) = next {
            self.survey.steps.push(step);
            match step {
                Step::Inst(inst) => {
                    let op = module.op(inst);
                    self.inst(inst, op);
                    if op.construct().is_none() {
                        next = module.step_over(inst);
                        continue;
                    }
                }
                Step::Enter(block) => self.join(module.block_params(block)),
                Step::Leave(_) => {}
                Step::End(construct) => {
                    self.join(construct.results(module));
                    if !matches!(construct.kind(module), ConstructKind::If(_)) {
                        self.in_switch.pop();
                    }
                }
            }
            next = module.next_step(step);
        }
    }

    #[inline]
    fn join(&mut self, values: &[Value]) {
        for &value in values {
            if is_reference(self.module, self.module.type_of(value)) {
                self.survey.work.carried.push(value);
            }
        }
    }

    #[inline]
    fn inst(&mut self, inst: Inst, op: Op) {
        let module = self.module;
        let kind = match op {
            Op::Ordinary(kind) => kind,
            Op::Terminator(Terminator::Jump(jump)) => return self.jump(jump),
            Op::Terminator(Terminator::TerminateInvocation) => InstKind::Discard,
            Op::Terminator(
                Terminator::Return
                | Terminator::NextIteration(_)
                | Terminator::BreakIf { .. }
                | Terminator::Unreachable
                | Terminator::EndInvocation(_),
            ) => return,
        };
        match kind {
            InstKind::If(_) => {}
            InstKind::Loop(_) => self.in_switch.push(false),
            InstKind::Switch(_) => self.in_switch.push(true),
            InstKind::BranchIf { jump, .. } => {
                self.exits += usize::from(matches!(jump, Jump::ExitIf(_)));
                self.has_foreign_jump |= self.exits > NESTED_EXITS;
                self.jump(jump);
            }
            InstKind::Discard => self.behaviour |= Behaviour::WRITES | Behaviour::KILLS,
            InstKind::Demote => self.behaviour |= Behaviour::WRITES,
            InstKind::Var => {
                if let Some(variable) = module.result(inst) {
                    self.survey.values[variable].root = Some(variable);
                }
            }
            InstKind::Load => {
                self.note_optional_operands(inst, 1);
                let ty = module.result(inst).map(|it| module.type_of(it));
                if ty.is_some_and(|it| module.numeric(it).is_none() && is_reference(module, it)) {
                    self.derive(inst);
                } else {
                    self.touch(module.arg(inst, 0), Usage::READ);
                }
            }
            InstKind::Store => {
                self.note_optional_operands(inst, 2);
                let is_opaque = is_reference(module, module.type_of(module.arg(inst, 1)));
                self.survey.work.opaque_locals |= is_opaque;
                self.touch(module.arg(inst, 0), Usage::WRITE);
            }
            InstKind::Access { .. } => self.access(inst),
            InstKind::Call => {
                let callee = callee_of(module, inst);
                self.calls.push(Call { inst, callee });
                module.args(inst).for_each(|arg| self.name(arg, None));
            }
            InstKind::Builtin(BuiltinFn::Modf | BuiltinFn::Frexp) => {
                self.survey.work.expand.push(inst);
            }
            InstKind::Builtin(_) => {}
            InstKind::Spirv(opcode) => self.other(inst, opcode),
        }
    }

    #[inline]
    fn note_optional_operands(&mut self, inst: Inst, required: usize) {
        if self.module.operands(inst).len() > required {
            self.survey.work.qualified.push(inst);
        }
    }

    #[inline]
    fn jump(&mut self, jump: Jump) {
        self.has_foreign_jump |= match jump {
            Jump::Fallthrough(_) => true,
            Jump::ExitLoop(_) => self.in_switch.last() == Some(&true),
            Jump::ExitIf(_) | Jump::ExitSwitch(_) | Jump::Continue(_) => false,
        };
    }

    #[inline]
    fn other(&mut self, inst: Inst, opcode: Opcode) {
        let module = self.module;
        let family = Family::of(opcode);
        self.survey.note_signs(module, inst, opcode);
        if opcode == Opcode::FmaKHR {
            return self.survey.work.fused.push(inst);
        } else if opcode == Opcode::Select {
            let ty = module.type_of(module.arg(inst, 1));
            return self.survey.work.selects_references |= is_reference(module, ty);
        } else if family.is_computation() && family != Family::IntegerDot {
            return;
        }
        if let Opcode::CompositeExtract | Opcode::CompositeConstruct | Opcode::VectorShuffle =
            opcode
        {
            return;
        } else if family != Family::Composite && may_be_qualified(module, inst, opcode) {
            self.survey.work.qualified.push(inst);
        }
        match opcode {
            Opcode::CopyObject | Opcode::SampledImage | Opcode::Image => {
                self.survey.work.mentions |= guards::is_mention(module, inst);
                self.derive(inst);
            }
            Opcode::ArrayLength => self.name(module.arg(inst, 0), None),
            Opcode::ControlBarrier | Opcode::MemoryBarrier => {
                self.behaviour |= Behaviour::WRITES;
                self.survey.work.barriers = true;
            }
            Opcode::PtrAccessChain
            | Opcode::InBoundsPtrAccessChain
            | Opcode::PtrEqual
            | Opcode::PtrNotEqual
            | Opcode::PtrDiff => self.survey.work.pointer_arithmetic = true,
            Opcode::ExtInst => {}
            _ if (self.expands)(module, inst, opcode) => self.survey.work.expand.push(inst),
            _ if family == Family::Atomic => {
                let usage = Usage::ATOMIC | Usage::READ | Usage::WRITE;
                self.survey.work.atomics.push(inst);
                self.touch(module.arg(inst, 0), usage);
            }
            _ => match texture_op(opcode) {
                Some(op) => self.image(inst, op),
                None => self.behaviour |= Behaviour::of(opcode),
            },
        }
    }

    fn image(&mut self, inst: Inst, op: ImageOp) {
        let image = self.module.arg(inst, 0);
        let is_storage = || {
            let image = self.module.image_type(self.module.type_of(image));
            image.is_some_and(|image| image.dim != Dim::SubpassData)
        };
        let mut usage = Usage::TEXTURE;
        match op.action {
            ImageAction::Read if is_storage() => usage |= Usage::READ,
            ImageAction::Read => self.survey.work.subpass_reads.push(inst),
            ImageAction::Write => usage |= Usage::WRITE,
            ImageAction::Sample | ImageAction::Gather => {
                let mut sampler = Usage::SAMPLER;
                if op.compares {
                    usage |= Usage::DEPTH;
                    sampler = Usage::COMPARISON;
                }
                if let Some(root) = self.survey.sampler_root(self.module, image) {
                    self.survey.values[root].usage |= sampler;
                }
            }
            _ => {}
        }
        self.behaviour |= behaviour_of(op);
        if let Some(root) = self.survey.root(image) {
            self.survey.values[root].usage |= usage;
        }
    }

    /// Gives the instruction's result the root of the reference that it is derived from.
    #[inline]
    fn derive(&mut self, inst: Inst) {
        if let Some(result) = self.module.result(inst)
            && let Some(base) = base_of(self.module, result)
            && let Some(root) = self.survey.root(base)
        {
            self.survey.values[result].root = Some(root);
            self.name(base, None);
        }
    }

    /// As [`Self::derive`], for an access chain.
    #[inline]
    fn access(&mut self, inst: Inst) {
        if let [Operand::Value(base), path @ ..] = self.module.operands(inst)
            && let Some(root) = self.survey.root(*base)
            && let Some(result) = self.module.result(inst)
        {
            self.survey.values[result].root = Some(root);
            self.name(*base, path.first().and_then(|it| it.value()));
        }
    }

    #[inline]
    fn touch(&mut self, pointer: Value, usage: Usage) {
        let Some(root) = self.survey.root(pointer) else {
            return;
        };
        let facts = &mut self.survey.values[root];
        facts.usage |= usage;
        if facts.memory == Memory::Local {
            return;
        } else if usage.has(Usage::WRITE) {
            self.behaviour |= Behaviour::WRITES;
        } else if facts.memory != Memory::ReadOnly {
            self.behaviour |= Behaviour::READS;
        }
        if pointer == root {
            self.name(pointer, None);
        }
    }

    /// Notes that the function names `value`, if that is a global variable.
    #[inline]
    fn name(&mut self, value: Value, first_index: Option<Value>) {
        let module = self.module;
        if self.survey.root(value) != Some(value) || !module.is_global(value) {
            return;
        }
        let survey = &mut *self.survey;
        let facts = &mut survey.values[value];
        match facts.user.replace(self.function) {
            Some(user) if user == self.function => {}
            Some(_) => {
                facts.usage |= Usage::SHARED;
                survey.named.push(value);
            }
            None => {
                survey.globals.push(value);
                survey.named.push(value);
            }
        }
        if survey.is_output(value)
            && module.type_kind(pointee_of(module, value)) == TypeKind::Struct
        {
            let member = first_index.and_then(|index| module.constant_bits(index));
            let mask = member.map_or(u64::MAX, |member| 1 << member.min(63));
            match survey.members.iter_mut().find(|(known, _)| *known == value) {
                Some((_, known)) => *known |= mask,
                None => survey.members.push((value, mask)),
            }
        }
    }
}

fn may_be_qualified(module: &Module, inst: Inst, opcode: Opcode) -> bool {
    let has_mask = || {
        module
            .operands(inst)
            .iter()
            .any(|it| it.literal().is_some())
    };
    Family::of(opcode) == Family::Barrier
        || (opcode == Opcode::CopyMemory || texture_op(opcode).is_some()) && has_mask()
}

impl Behaviour {
    /// What an opcode does that touches no variable.
    #[inline]
    pub fn of(opcode: Opcode) -> Self {
        let effects = ir_core::Effects::of(opcode);
        if effects.has_effects() {
            Self::WRITES
        } else if effects.depends_on_active_set() {
            Self::CONVERGENT
        } else {
            Self::NONE
        }
    }
}
