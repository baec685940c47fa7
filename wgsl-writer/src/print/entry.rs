//! Entry points: their names, their attributes, and what only some stages may do.

use ir_core::conventions::{Axis, WorkgroupSize, WorkgroupSizes};
use ir_core::{EntryPoint, ExecutionModel, ScalarKind, StorageClass};
use smallvec::SmallVec;

use super::function::STAGES;
use super::globals::initializer;
use super::names::{Scope, Span};
use super::value::{Level, Traits};
use super::{Printer, put};
use crate::Change;
use crate::survey::class_of;

/// WGSL counts a workgroup's invocations in an `i32`.
const MAX_INVOCATIONS: u64 = i32::MAX as u64;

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
        match entry.stage {
            ExecutionModel::Vertex => put!(self, "@vertex\n"),
            ExecutionModel::Fragment => put!(self, "@fragment\n"),
            _ => self.workgroup_size(entry),
        }
        let mut reached = self.survey.globals_reached(entry.function);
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
        let sizes = *self
            .workgroup_sizes
            .get_or_insert_with(|| WorkgroupSizes::new(module));
        put!(self, "@compute @workgroup_size(");
        match sizes.of(module, entry.function) {
            Some(WorkgroupSize::Axes(axes)) => self.axes(axes),
            Some(WorkgroupSize::Vector(vector)) => self.list(0..3, |p, axis, _| {
                put!(p, (vector, Level::Postfix));
                p.part(module.type_of(vector), axis);
            }),
            None => self.refuse("a workgroup size that is not three numbers"),
        }
        put!(self, ")\n");
    }

    fn axes(&mut self, axes: [Axis; 3]) {
        let fixed = axes.map(|axis| match axis {
            Axis::Fixed(size) => u64::from(size),
            Axis::Specialized(_) => 1,
        });
        match fixed.into_iter().fold(1, u64::saturating_mul) {
            0 => self.refuse("a workgroup size of zero"),
            1..=MAX_INVOCATIONS => {}
            _ => self.exceed("the workgroup size", MAX_INVOCATIONS),
        }
        let last = axes.iter().rposition(|&it| it != Axis::Fixed(1));
        self.list(&axes[..=last.unwrap_or(0)], |p, &axis, _| match axis {
            Axis::Fixed(size) => put!(p, size),
            Axis::Specialized(value) => p.value_as(value, ScalarKind::Uint, Level::Any),
        });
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
