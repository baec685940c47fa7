//! One walk over the code that entry points reach. It finds what each variable is used for, what
//! each function does, and which lowerings have work, so that the others cost nothing.

mod calls;
mod usage;

use std::ops::Range;

use ir_core::conventions::{Call, CallGraph, Family, ImageAction, ImageOp, MemoryKind, base_of};
use ir_core::{
    BuiltinFn, ConstructKind, Declaration, Dim, Function, IdMap, Inst, InstKind, Jump, Module, Op,
    Opcode, Step, StorageClass, Terminator, Type, TypeKind, Value,
};
use smallvec::SmallVec;

pub(crate) use self::calls::{arguments, callee_of, is_component};
pub(crate) use self::usage::{Behaviour, Usage, flags};
use crate::error::Result;
use crate::image::{behaviour_of, texture_op};

/// The most conditional exits from one block of an `If` that are written by nesting.
pub(crate) const NESTED_EXITS: usize = 4;

#[derive(Clone, Copy, Default)]
struct ValueFacts {
    /// The variable or parameter that a pointer, image or sampler comes from.
    root: Option<Value>,
    /// The last function that named this global variable.
    user: Option<Function>,
    usage: Usage,
}

pub(crate) struct FunctionFacts {
    pub(crate) function: Function,
    /// Its part of [`Survey::steps`].
    pub(crate) steps: Range<usize>,
    pub(crate) behaviour: Behaviour,
    /// How many entry points start at it.
    pub(crate) entries: u32,
    globals: Range<usize>,
}

/// The work that the survey found for lowerings.
#[derive(Default)]
pub(crate) struct Work {
    /// Results and block parameters that are pointers, images or samplers.
    pub(crate) carried: Vec<Value>,
    /// Whether a `select` chooses between two of those.
    pub(crate) selects_references: bool,
    /// Functions whose parameters or result WGSL cannot pass.
    pub(crate) inline: Vec<Function>,
    /// Whether a local variable holds a pointer, image or sampler.
    pub(crate) opaque_locals: bool,
    /// Instructions that become several others.
    pub(crate) expand: Vec<Inst>,
    pub(crate) subpass_reads: Vec<Inst>,
    pub(crate) atomics: Vec<Inst>,
    /// Each `OpFmaKHR`.
    pub(crate) fused: Vec<Inst>,
    /// Barriers, and the loads, stores, copies and image instructions that have optional operands.
    pub(crate) qualified: SmallVec<[Inst; 8]>,
    /// Whether there is a barrier that WGSL might not take where it stands.
    pub(crate) barriers: bool,
    /// Whether there is a jump that WGSL has no statement for.
    pub(crate) jumps: bool,
    /// Whether there are specialization constants.
    pub(crate) specialization: bool,
}

pub(crate) struct Survey {
    /// The steps of every function that is reached.
    pub(crate) steps: Vec<Step>,
    /// Those functions, each after all that it calls.
    pub(crate) functions: Vec<FunctionFacts>,
    /// The global variables that they name.
    pub(crate) globals: SmallVec<[Value; 16]>,
    pub(crate) work: Work,
    values: IdMap<Value, ValueFacts>,
    /// Each function's place in `functions`.
    places: IdMap<Function, u32>,
    pub(crate) graph: CallGraph,
    /// The global variables that each function names itself.
    named: SmallVec<[Value; 16]>,
    /// The members that are named of each output block: one bit each, or all for the whole.
    members: SmallVec<[(Value, u64); 2]>,
}

/// Whether values of a type cannot be held in WGSL's variables.
#[inline(always)]
pub(crate) fn is_reference(module: &Module, ty: Type) -> bool {
    matches!(module.type_kind(ty), TypeKind::Pointer { .. }) || is_handle(module, ty)
}

#[inline]
pub(crate) fn is_handle(module: &Module, ty: Type) -> bool {
    matches!(
        module.type_kind(ty),
        TypeKind::Image | TypeKind::Sampler | TypeKind::SampledImage { .. }
    )
}

/// The storage class of a pointer value.
#[inline(always)]
pub(crate) fn class_of(module: &Module, pointer: Value) -> Option<StorageClass> {
    match module.type_kind(module.type_of(pointer)) {
        TypeKind::Pointer { class, .. } => Some(class),
        _ => None,
    }
}

/// The type that a pointer value points to. Any other value gives its own type.
#[inline(always)]
pub(crate) fn pointee_of(module: &Module, pointer: Value) -> Type {
    let ty = module.type_of(pointer);
    module.pointee(ty).unwrap_or(ty)
}

impl Survey {
    pub(crate) fn of(module: &Module) -> Result<Self> {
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
                    survey.values[variable].root = Some(variable);
                }
                (Op::Ordinary(InstKind::Spirv(opcode)), _) => {
                    survey.work.specialization |= Family::of(opcode) == Family::SpecConstant;
                }
                _ => {}
            }
        }
        survey.walk_call_graph(module)?;
        Ok(survey)
    }

    /// The variable or parameter that a pointer, image or sampler comes from, if that is known.
    #[inline]
    pub(crate) fn root(&self, value: Value) -> Option<Value> {
        self.values[value].root
    }

    /// The root of the sampler in a sampled image.
    pub(crate) fn sampler_root(&self, module: &Module, mut value: Value) -> Option<Value> {
        while let Some(inst) = module.def_inst(value) {
            match module.op(inst).opcode() {
                Some(Opcode::CopyObject) => value = module.arg(inst, 0),
                Some(Opcode::SampledImage) => return self.root(module.arg(inst, 1)),
                _ => break,
            }
        }
        self.root(value)
    }

    #[inline]
    pub(crate) fn usage(&self, root: Value) -> Usage {
        self.values[root].usage
    }

    /// A function that names a global variable: the only one, unless it is [`Usage::SHARED`].
    #[inline]
    pub(crate) fn user(&self, variable: Value) -> Option<Function> {
        self.values[variable].user
    }

    /// Which members of an output block are named, a bit for each. Using it whole sets all.
    pub(crate) fn members_named(&self, variable: Value) -> u64 {
        let found = self.members.iter().find(|(known, _)| *known == variable);
        found.map_or(0, |&(_, mask)| mask)
    }

    /// The facts of a function that is reached.
    #[inline]
    pub(crate) fn facts(&self, function: Function) -> &FunctionFacts {
        &self.functions[self.places[function] as usize]
    }

    /// The instructions of one function.
    pub(crate) fn insts_of(&self, facts: &FunctionFacts) -> impl Iterator<Item = Inst> + '_ {
        insts_among(&self.steps[facts.steps.clone()])
    }

    /// The instructions of all functions that are reached.
    pub(crate) fn insts(&self) -> impl Iterator<Item = Inst> + '_ {
        insts_among(&self.steps)
    }

    /// Whether a pointer parameter is only read, so that WGSL can take its value.
    #[inline]
    pub(crate) fn is_by_value(&self, module: &Module, param: Value) -> bool {
        class_of(module, param) == Some(StorageClass::Function)
            && !self.usage(param).has(Usage::WRITE)
    }

    fn walk_function(
        &mut self,
        module: &Module,
        function: Function,
        calls: &mut Vec<Call>,
    ) -> FunctionFacts {
        let (steps, globals) = (self.steps.len(), self.named.len());
        let mut walk = Walk {
            module,
            survey: self,
            calls,
            function,
            behaviour: Behaviour::NONE,
            in_switch: SmallVec::new(),
            exits: 0,
        };
        walk.run();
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
    survey: &'a mut Survey,
    calls: &'a mut Vec<Call>,
    function: Function,
    behaviour: Behaviour,
    /// For each open loop or switch, whether it is a switch.
    in_switch: SmallVec<[bool; 16]>,
    /// How many conditional exits from an `If` the function has.
    exits: usize,
}

impl Walk<'_> {
    fn run(&mut self) {
        let module = self.module;
        for &param in self.function.params(module) {
            if is_reference(module, module.type_of(param)) {
                self.survey.values[param].root = Some(param);
            }
        }
        let mut next = self.function.body(module).map(Step::Enter);
        while let Some(step) = next {
            self.survey.steps.push(step);
            match step {
                Step::Inst(inst) => self.inst(inst),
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
    fn inst(&mut self, inst: Inst) {
        let module = self.module;
        let kind = match module.op(inst) {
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
                self.survey.work.jumps |= self.exits > NESTED_EXITS;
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
                if module
                    .result(inst)
                    .is_some_and(|it| is_reference(module, module.type_of(it)))
                {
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
            InstKind::Access { .. } => self.derive(inst),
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
        self.survey.work.jumps |= match jump {
            Jump::Fallthrough(_) => true,
            Jump::ExitLoop(_) => self.in_switch.last() == Some(&true),
            Jump::ExitIf(_) | Jump::ExitSwitch(_) | Jump::Continue(_) => false,
        };
    }

    #[inline]
    fn other(&mut self, inst: Inst, opcode: Opcode) {
        let module = self.module;
        let family = Family::of(opcode);
        if opcode == Opcode::FmaKHR {
            return self.survey.work.fused.push(inst);
        } else if opcode == Opcode::Select {
            let ty = module.type_of(module.arg(inst, 1));
            return self.survey.work.selects_references |= is_reference(module, ty);
        } else if family.is_computation() && family != Family::IntegerDot {
            return;
        }
        if family != Family::Composite && may_be_qualified(module, inst, opcode) {
            self.survey.work.qualified.push(inst);
        }
        match opcode {
            Opcode::CompositeExtract | Opcode::CompositeConstruct | Opcode::VectorShuffle => {}
            Opcode::CopyObject | Opcode::SampledImage | Opcode::Image => self.derive(inst),
            Opcode::ArrayLength => self.name(module.arg(inst, 0), None),
            Opcode::ControlBarrier | Opcode::MemoryBarrier => {
                self.behaviour |= Behaviour::WRITES;
                self.survey.work.barriers = true;
            }
            Opcode::ExtInst => {}
            _ if crate::lower::expands(module, inst, opcode) => self.survey.work.expand.push(inst),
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
            let is_access = matches!(self.module.op(inst), Op::Ordinary(InstKind::Access { .. }));
            self.name(base, self.module.args(inst).nth(1).filter(|_| is_access));
        }
    }

    #[inline]
    fn touch(&mut self, pointer: Value, usage: Usage) {
        let Some(root) = self.survey.root(pointer) else {
            return;
        };
        self.survey.values[root].usage |= usage;
        if self.module.is_global(root) {
            self.name(pointer, None);
        } else if self.module.def_inst(root).is_some() {
            return;
        }
        if usage.has(Usage::WRITE) {
            self.behaviour |= Behaviour::WRITES;
        } else if is_mutable(self.module, root) {
            self.behaviour |= Behaviour::READS;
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
        if class_of(module, value) == Some(StorageClass::Output)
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

/// Whether the memory of a variable or pointer parameter can change while the shader runs.
#[inline]
pub(crate) fn is_mutable(module: &Module, root: Value) -> bool {
    !MemoryKind::of(module, root).is_read_only()
}

impl Behaviour {
    /// What an opcode does that touches no variable.
    #[inline]
    pub(crate) fn of(opcode: Opcode) -> Self {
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
