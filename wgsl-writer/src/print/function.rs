//! Functions and calls.

use ir_core::conventions::{Site, arguments, callee_of, class_of, is_handle, pointee_of};
use ir_core::hash::FastMap;
use ir_core::{ExecutionModel, Inst, StorageClass, Type, TypeKind};
use smallvec::SmallVec;
use text_writer::names::{Scope, Span, source_name};
use text_writer::survey::{FunctionFacts, Usage};
use text_writer::tree::Temporary;

use super::ports::Outputs;
use super::value::Traits;
use super::{CLOSE, COMMA, OPEN, Printer, put};
use crate::resources::is_storage_buffer;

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
pub(super) struct Current {
    pub(super) printed: Printed,
    pub(super) return_type: Option<Type>,
    /// What every `return` of an entry point gives.
    pub(super) outputs: Option<Box<Outputs>>,
    pub(super) temporaries: FastMap<Temporary, Span>,
    /// How deep a WGSL compiler counts the current statement to be.
    pub(super) nesting: u32,
    /// Whether a condition decides if the current expression runs.
    pub(super) is_conditional: bool,
    /// Whether some invocations may have returned by now.
    pub(super) may_diverge: bool,
}

impl Printer<'_> {
    /// Notes something that only `stages` may do.
    pub(super) fn only_in(&mut self, stages: &[ExecutionModel], feature: &'static str) {
        for (stage, forbidden) in STAGES.iter().zip(&mut self.function.printed.forbidden) {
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
        self.function.printed.takes_derivatives = true;
        if self.function.is_conditional || self.function.may_diverge {
            self.directive("diagnostic(off, ", "derivative_uniformity)");
        }
    }

    pub(super) fn begin_function(&mut self) {
        self.names.begin_function();
        self.function = Current {
            nesting: 1,
            ..Current::default()
        };
    }

    pub(super) fn function(&mut self, facts: &FunctionFacts, entry_names: &[Span]) {
        let (module, function) = (self.module, facts.function);
        self.site = function.into();
        self.begin_function();
        let body = match self.arranger.arrange(facts) {
            Ok(body) => body,
            Err(refusal) => return self.fail(refusal),
        };
        self.check_point_sizes();
        self.site = function.into();
        let mut entries = module.entry_points().iter().zip(entry_names);
        let entry = match facts.entries {
            1 => entries.find(|(entry, _)| entry.function == function),
            _ => None,
        };
        let write_body = |p: &mut Self| {
            p.check_globals(facts);
            p.mentions(facts);
            p.function_body(body);
        };
        match entry {
            Some((entry, &name)) => self.entry_point(entry, name, write_body),
            None => {
                self.header(facts);
                self.braces(write_body);
            }
        }
        self.functions[function] = self.function.printed;
        if let Some((entry, _)) = entry {
            self.check_stage(entry);
        }
    }

    fn header(&mut self, facts: &FunctionFacts) {
        let (module, function) = (self.module, facts.function);
        let mut name = self.functions[function].name;
        if name.is_empty() {
            let wanted = source_name(module, function).unwrap_or(b"func");
            name = self.names.claim(wanted, Scope::Module);
        }
        self.function.printed.name = name;
        put!(self, "fn ", name, OPEN);
        let mut count = 0;
        let mut start = |p: &mut Self, name: Span| {
            if count > 0 {
                put!(p, COMMA);
            }
            put!(p, name, ": ");
            count += 1;
        };
        for &param in function.params(module) {
            self.site = param.into();
            let ty = pointee_of(module, param);
            if is_handle(module, ty) {
                if self.is_used_handle(param) {
                    let name = self.name_handle(param, Scope::Function);
                    start(self, name);
                    self.handle_type(param);
                }
                continue;
            }
            self.check_sized(ty);
            let name = self.name_local(param, param);
            start(self, name);
            match class_of(module, param).filter(|_| !self.survey.is_by_value(module, param)) {
                None => put!(self, ty),
                Some(class) => {
                    self.spellings[param].traits = Traits::POINTER;
                    let is_local = class == StorageClass::Function;
                    let space = if is_local { "function" } else { "private" };
                    put!(self, "ptr<", space, ", ", ty, ">");
                }
            }
        }
        self.site = function.into();
        if count > MAX_PARAMS {
            self.exceed("the number of parameters", MAX_PARAMS as u64);
        }
        put!(self, CLOSE);
        let result = function.return_type(module);
        if module.type_kind(result) != TypeKind::Void {
            self.check_sized(result);
            self.function.return_type = Some(result);
            put!(self, " -> ", result);
        }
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

    pub(super) fn call(&mut self, inst: Inst) {
        let module = self.module;
        let callee = self.functions[callee_of(module, inst)];
        self.inherit(callee);
        let is_texture_or_sampler = |param| is_handle(module, pointee_of(module, param));
        let passed: SmallVec<[_; 8]> = arguments(module, inst)
            .filter(|&(param, _)| !is_texture_or_sampler(param) || self.is_used_handle(param))
            .collect();
        put!(self, callee.name, "(");
        self.list(passed, |p, (param, arg), place| {
            if is_texture_or_sampler(param) {
                p.handle(arg);
            } else if p.spellings[param].traits.has(Traits::POINTER) {
                p.address(arg);
            } else {
                p.value(arg, place);
            }
        });
        put!(self, ")");
    }

    /// Makes the current function do all that a callee does.
    pub(super) fn inherit(&mut self, callee: Printed) {
        if callee.takes_derivatives {
            self.takes_derivative();
        }
        for (own, callee) in self
            .function
            .printed
            .forbidden
            .iter_mut()
            .zip(callee.forbidden)
        {
            *own = callee.or(*own);
        }
    }
}
