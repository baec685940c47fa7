//! Functions, and the statements that are not control flow.

use ir_core::conventions::Site;
use ir_core::{
    Block, ExecutionModel, Inst, InstKind, Op, Opcode, Step, StorageClass, TypeKind, Value,
};
use smallvec::SmallVec;

use super::control::Frame;
use super::lines::{Line, Statement};
use super::names::{Scope, Span, source_name};
use super::value::{Form, Level, Traits};
use super::{Printer, put};
use crate::image::{behaviour_of, texture_op};
use crate::resources::{Part, is_storage_buffer};
use crate::survey::{
    Behaviour, FunctionFacts, Usage, arguments, callee_of, class_of, is_handle, is_mutable,
    is_reference, pointee_of,
};

const MAX_PARAMS: usize = 255;

pub(super) const STAGES: [ExecutionModel; 3] = [
    ExecutionModel::Vertex,
    ExecutionModel::Fragment,
    ExecutionModel::GLCompute,
];

/// What callers need to know of a function that is written.
#[derive(Clone, Copy, Default)]
pub(super) struct Printed {
    pub(super) name: Span,
    /// For each of [`STAGES`], the first thing in it that the stage may not do.
    pub(super) forbidden: [Option<(Site, &'static str)>; 3],
    takes_derivatives: bool,
}

/// The state of the function that is being written.
#[derive(Default)]
pub(super) struct Body {
    pub(super) printed: Printed,
    pub(super) frames: Vec<Frame>,
    pub(super) indent: usize,
    /// How deep a WGSL compiler counts the current statement to be.
    pub(super) nesting: u32,
    pub(super) region: Option<Block>,
    pub(super) pending: SmallVec<[Value; 16]>,
    /// Whether a pending value may have an effect.
    pub(super) effect_pending: bool,
    /// What every `return` gives, in an entry point or where none is reached.
    pub(super) result: Span,
    pub(super) return_type: Option<ir_core::Type>,
    /// How many `return`s are written.
    pub(super) returns: u32,
    /// The last line that was started.
    pub(super) line: Line,
    /// Which of WGSL's barriers were written last, and the number of the last one's line.
    pub(super) last_barriers: ([bool; 3], u32),
}

impl Printer<'_> {
    /// Notes something that only `stages` may do.
    pub(super) fn only_in(&mut self, stages: &[ExecutionModel], feature: &'static str) {
        for (stage, forbidden) in STAGES.iter().zip(&mut self.body.printed.forbidden) {
            if !stages.contains(stage) {
                forbidden.get_or_insert((self.site, feature));
            }
        }
    }

    /// Notes a derivative. WGSL wants proof that neighbours reach it together, and SPIR-V does not.
    pub(super) fn takes_derivative(&mut self) {
        self.only_in(
            &[ExecutionModel::Fragment],
            "derivatives outside a fragment shader",
        );
        self.body.printed.takes_derivatives = true;
        if !self.body.frames.is_empty() || self.body.returns > 0 {
            self.directive("diagnostic(off, ", "derivative_uniformity)");
        }
    }

    pub(super) fn begin_function(&mut self) {
        self.names.begin_function();
        let frames = std::mem::take(&mut self.body.frames);
        self.body = Body {
            frames,
            indent: 1,
            nesting: 1,
            ..Body::default()
        };
    }

    pub(super) fn function(&mut self, facts: &FunctionFacts, entry_names: &[Span]) {
        let (module, function) = (self.module, facts.function);
        self.site = function.into();
        self.begin_function();
        self.plan(facts);
        let mut entries = module.entry_points().iter().zip(entry_names);
        let entry = match facts.entries {
            1 => entries.find(|(entry, _)| entry.function == function),
            _ => None,
        };
        match entry {
            Some((entry, &name)) => self.entry_header(entry, name),
            None => self.header(facts),
        }
        self.check_globals(facts);
        let mut index = facts.steps.start;
        while index < facts.steps.end && self.error.is_none() {
            index = match self.step(self.survey.steps[index]) {
                Some(skipped) => self.block_ends[skipped] as usize,
                None => index + 1,
            };
        }
        put!(self, "}\n\n");
        self.functions[function] = self.body.printed;
        if let Some((entry, _)) = entry {
            self.check_stage(entry);
        }
    }

    fn header(&mut self, facts: &FunctionFacts) {
        let (module, function) = (self.module, facts.function);
        let name = source_name(module, function).unwrap_or(b"func");
        let name = self.names.claim(name, Scope::Module);
        self.body.printed.name = name;
        put!(self, "fn ", name, "(");
        let mut count = 0;
        let mut start = |p: &mut Self, name: Span| {
            put!(p, if count == 0 { "" } else { ", " }, name, ": ");
            count += 1;
        };
        for &param in function.params(module) {
            self.site = param.into();
            let ty = pointee_of(module, param);
            if is_handle(module, ty) {
                for part in Part::needed(self.survey.usage(param)) {
                    let name = self.name_part(param, part, Scope::Function);
                    start(self, name);
                    self.handle_type(param, part);
                }
                continue;
            }
            self.check_sized(ty);
            let name = self.local_name(param);
            start(self, name);
            let by_value = self.survey.is_by_value(module, param);
            let slot = &mut self.slots[param];
            slot.form = Form::Text(name);
            match class_of(module, param) {
                None => put!(self, ty),
                Some(_) if by_value => {
                    slot.traits = Traits::HOLDS_VALUE;
                    put!(self, ty);
                }
                Some(class) => {
                    slot.form = Form::Pointer(name);
                    let is_local = class == StorageClass::Function;
                    put!(
                        self,
                        if is_local {
                            "ptr<function, "
                        } else {
                            "ptr<private, "
                        },
                        ty,
                        ">"
                    );
                }
            }
        }
        self.site = function.into();
        if count > MAX_PARAMS {
            self.exceed("the number of parameters", MAX_PARAMS as u64);
        }
        put!(self, ")");
        let result = function.return_type(module);
        if module.type_kind(result) != TypeKind::Void {
            self.check_sized(result);
            self.body.return_type = Some(result);
            put!(self, " -> ", result);
        }
        put!(self, " {\n");
    }

    /// Notes the variables that not every stage may use.
    fn check_globals(&mut self, facts: &FunctionFacts) {
        for &variable in self.survey.globals_of(facts) {
            self.site = variable.into();
            match class_of(self.module, variable) {
                Some(StorageClass::Workgroup) => {
                    self.only_in(&STAGES[2..], "workgroup memory outside a compute shader");
                }
                Some(class)
                    if self.survey.usage(variable).has(Usage::WRITE)
                        && (class == StorageClass::UniformConstant
                            || is_storage_buffer(self.module, variable)) =>
                {
                    self.only_in(
                        &STAGES[1..],
                        "a vertex shader that uses a resource for writing",
                    );
                }
                _ => {}
            }
        }
    }

    /// Writes one step. It gives a block if the rest of that block is to be left out.
    #[inline]
    fn step(&mut self, step: Step) -> Option<Block> {
        match step {
            Step::Inst(inst) => {
                self.site = inst.into();
                self.write_presets(inst);
                match self.module.op(inst) {
                    Op::Ordinary(kind) => self.statement(inst, kind),
                    Op::Terminator(terminator) => {
                        self.terminator(inst, terminator);
                        None
                    }
                }
            }
            Step::Enter(block) => self.enter(block),
            Step::Leave(block) => {
                self.leave(block);
                None
            }
            Step::End(construct) => self.end(construct),
        }
    }

    #[inline]
    fn statement(&mut self, inst: Inst, kind: InstKind) -> Option<Block> {
        let module = self.module;
        match kind {
            InstKind::If(branch) => self.begin_if(branch),
            InstKind::Loop(looping) => self.begin_loop(looping),
            InstKind::Switch(switch) => self.begin_switch(switch),
            InstKind::BranchIf { when, jump } => self.branch_if(inst, when, jump),
            InstKind::Demote => self.discard(),
            InstKind::Discard => {
                self.discard();
                self.stop();
                return module.block_of(inst);
            }
            InstKind::Var => self.local_variable(inst),
            _ if !self.is_live(inst, kind) => {}
            InstKind::Store => self.store(inst),
            InstKind::Load => self.load(inst, module.result(inst)?),
            InstKind::Access { .. } if module.operands(inst).len() == 1 => {
                self.alias(module.result(inst)?, module.arg(inst, 0));
            }
            InstKind::Access { .. } | InstKind::Builtin(_) => {
                self.define(inst, module.result(inst)?, Behaviour::NONE);
            }
            InstKind::Call => self.call_statement(inst),
            InstKind::Spirv(opcode) => self.other_statement(inst, opcode),
        }
        None
    }

    #[inline]
    fn other_statement(&mut self, inst: Inst, opcode: Opcode) {
        let module = self.module;
        let Some(result) = module.result(inst) else {
            return self.effect(inst, opcode);
        };
        match opcode {
            Opcode::SampledImage | Opcode::Image => {}
            Opcode::CopyObject if is_handle(module, pointee_of(module, result)) => {}
            Opcode::CopyObject | Opcode::ExpectKHR => self.alias(result, module.arg(inst, 0)),
            Opcode::Undef => self.define_zero(result),
            Opcode::CompositeInsert | Opcode::VectorInsertDynamic => self.insert(inst, result),
            Opcode::AtomicCompareExchange => self.compare_exchange(inst, result),
            Opcode::Select if is_reference(module, module.type_of(result)) => {
                self.refuse("variable pointers");
            }
            _ => {
                let own = texture_op(opcode).map_or(Behaviour::of(opcode), behaviour_of);
                self.evaluate(inst, result, own);
            }
        }
    }

    /// Defines a result, or only runs its instruction if nothing uses it.
    #[inline]
    fn evaluate(&mut self, inst: Inst, result: Value, own: Behaviour) {
        if self.slots[result].uses > 0 {
            return self.define(inst, result, own);
        }
        self.prepare(inst, own);
        self.line_of(Statement::Evaluation);
        let is_call = self.module.op(inst) == InstKind::Call.into();
        if !is_call && !own.has(Behaviour::WRITES) {
            put!(self, "_ = ");
        }
        self.expression(result, Level::Any);
        put!(self, ";\n");
    }

    fn call_statement(&mut self, inst: Inst) {
        let module = self.module;
        let mut own = self.survey.facts(callee_of(module, inst)).behaviour;
        for (_, arg) in arguments(module, inst) {
            if let Some(root) = self.survey.root(arg)
                && class_of(module, arg).is_some()
                && is_mutable(module, root)
                && !self.slots[root].traits.has(Traits::HOLDS_VALUE)
            {
                // What is passed by value is read among the arguments, so none may change it.
                own |= Behaviour::READS;
                if self.body.effect_pending {
                    self.flush();
                }
            }
        }
        if let Some(result) = module.result(inst) {
            self.evaluate(inst, result, own);
        }
    }

    pub(super) fn call(&mut self, inst: Inst) {
        let module = self.module;
        let callee = self.functions[callee_of(module, inst)];
        self.inherit(callee);
        let mut parts = SmallVec::<[_; 8]>::new();
        for (param, arg) in arguments(module, inst) {
            if is_handle(module, pointee_of(module, param)) {
                let needed = Part::needed(self.survey.usage(param));
                parts.extend(needed.map(|part| (param, arg, Some(part))));
            } else {
                parts.push((param, arg, None));
            }
        }
        put!(self, callee.name, "(");
        self.list(parts, |p, (param, arg, part), place| match part {
            Some(part) => p.handle(arg, part),
            None if matches!(p.slots[param].form, Form::Pointer(_)) => p.address(arg),
            None => p.value(arg, place),
        });
        put!(self, ")");
    }

    /// Makes the current function do all that a callee does.
    pub(super) fn inherit(&mut self, callee: Printed) {
        if callee.takes_derivatives {
            self.takes_derivative();
        }
        for (own, callee) in self.body.printed.forbidden.iter_mut().zip(callee.forbidden) {
            *own = callee.or(*own);
        }
    }
}
