//! Entry points: their names, their attributes, and what only some stages may do.

use ir_core::{
    AnnotationKind, BuiltIn, Declaration, Decoration, EntryPoint, ExecutionMode, ExecutionModel,
    Module, Operand, ScalarKind, StorageClass, Value,
};
use smallvec::SmallVec;

use super::function::STAGES;
use super::globals::initializer;
use super::names::{Scope, Span};
use super::value::{Level, Traits};
use super::{Printer, put};
use crate::Change;
use crate::survey::class_of;

/// The constant that is the `WorkgroupSize` builtin, which overrides every execution mode.
fn workgroup_size_constant(module: &Module) -> Option<Value> {
    module.declarations().iter().find_map(|&declaration| {
        let Declaration::Inst(inst) = declaration else {
            return None;
        };
        let value = module.result(inst).filter(|_| !module.is_variable(inst))?;
        (module.decoration_literal(value, Decoration::BuiltIn)? == BuiltIn::WorkgroupSize.0)
            .then_some(value)
    })
}

/// The warning for an execution mode that can change a result, and that WGSL cannot ask for.
fn lost_mode(mode: ExecutionMode) -> Option<&'static str> {
    use ExecutionMode as M;
    Some(match mode {
        M::EarlyFragmentTests | M::PostDepthCoverage | M::EarlyAndLateFragmentTestsAMD => {
            "early fragment tests are not asked for, so the tests may follow the shader"
        }
        M::DenormPreserve
        | M::DenormFlushToZero
        | M::SignedZeroInfNanPreserve
        | M::RoundingModeRTE
        | M::RoundingModeRTZ => "rounding, denormals, infinities and NaNs are left to the device",
        M::Xfb => "transform feedback is left out, since WebGPU has none",
        M::MaximallyReconvergesKHR
        | M::SubgroupUniformControlFlowKHR
        | M::RequireFullQuadsKHR
        | M::QuadDerivativesKHR => "which invocations run together is left to the device",
        _ => return None,
    })
}

impl Printer<'_> {
    /// Entry points choose first, since a pipeline asks for them by name.
    pub(super) fn name_entry_points(&mut self) -> SmallVec<[Span; 2]> {
        let module = self.module;
        let name = |entry: &EntryPoint| {
            let name = self.names.claim(module.bytes(entry.name), Scope::Module);
            if self.names.get(name) != module.bytes(entry.name) {
                let (from, to) = (
                    module.text(entry.name).into_owned(),
                    self.names.string(name),
                );
                self.output.report.push(Change::EntryPoint {
                    from,
                    stage: entry.stage,
                    to,
                });
            }
            name
        };
        module.entry_points().iter().map(name).collect()
    }

    /// Writes all of an entry point that comes before its own code.
    pub(super) fn entry_header(&mut self, entry: &EntryPoint, name: Span) {
        let module = self.module;
        self.site = entry.function.into();
        for annotation in module.annotations(entry.function) {
            if let AnnotationKind::ExecutionMode(mode) = annotation.kind()
                && let Some(warning) = lost_mode(mode)
            {
                self.warn(warning);
            }
        }
        match entry.stage {
            ExecutionModel::Vertex => put!(self, "@vertex\n"),
            ExecutionModel::Fragment => put!(self, "@fragment\n"),
            _ => self.workgroup_size(entry),
        }
        let mut reached = self.survey.globals_reached(module, entry.function);
        reached.sort_unstable();
        reached.dedup();
        put!(self, "fn ", name);
        self.stage_interface(entry, &reached);
        for variable in reached {
            let is_private = matches!(
                class_of(module, variable),
                Some(StorageClass::Private | StorageClass::Output)
            );
            if let Some(first) = initializer(module, variable).filter(|_| is_private)
                && !self.is_entry_local(variable)
                && !self.slots[variable].traits.has(Traits::SPLIT)
                && !self.is_early(first)
            {
                self.line();
                put!(self, variable, " = ", first, ";\n");
            }
        }
    }

    fn workgroup_size(&mut self, entry: &EntryPoint) {
        let module = self.module;
        let mode = |mode| module.execution_mode(entry.function, mode);
        let constant = workgroup_size_constant(module).and_then(|it| Some(module.def_op(it)?.1));
        let parts = constant
            .or(mode(ExecutionMode::LocalSizeId))
            .or(mode(ExecutionMode::LocalSize));
        let Some(parts) = parts.filter(|parts| {
            parts.len() == 3 && !matches!(parts, [Operand::Literal(_), Operand::Value(_), _])
        }) else {
            return self.refuse("a workgroup size that is not three numbers");
        };
        let known = |part: &Operand| {
            part.literal()
                .map(u64::from)
                .or_else(|| module.constant_bits(part.value()?))
        };
        let product = parts.iter().filter_map(known).fold(1, u64::saturating_mul);
        if !(1..=i32::MAX as u64).contains(&product) {
            self.exceed("the workgroup size");
        }
        let count = parts
            .iter()
            .rposition(|it| known(it) != Some(1))
            .unwrap_or(0)
            + 1;
        put!(self, "@compute @workgroup_size(");
        self.list(&parts[..count], |p, part, _| {
            match (known(part), part.value()) {
                (None, Some(value)) => p.value_as(value, ScalarKind::Uint, Level::Any),
                (size, _) => put!(p, size.unwrap_or(1) as u32),
            }
        });
        put!(self, ")\n");
    }

    /// Writes the entry points that share their function, as calls of it.
    pub(super) fn entry_wrappers(&mut self, names: &[Span]) {
        for (entry, &name) in self.module.entry_points().iter().zip(names) {
            if self.survey.facts(entry.function).entries > 1 {
                let shared = self.functions[entry.function];
                self.begin_function();
                self.inherit(shared);
                self.entry_header(entry, name);
                self.line();
                put!(self, shared.name, "();\n");
                self.stop();
                put!(self, "}\n\n");
                self.check_stage(entry);
            }
        }
    }

    pub(super) fn check_stage(&mut self, entry: &EntryPoint) {
        let mut stages = STAGES.iter().zip(self.body.printed.forbidden);
        if let Some((_, Some((site, feature)))) = stages.find(|(stage, _)| **stage == entry.stage) {
            self.site = site;
            self.refuse(feature);
        }
    }
}
