//! Entry points: their names, their attributes, and what only some stages may do.

use ir_core::conventions::{Axis, WorkgroupSize, WorkgroupSizes, class_of};
use ir_core::hash::FastSet;
use ir_core::{EntryPoint, ExecutionModel, ScalarKind, StorageClass, Value};
use smallvec::SmallVec;
use text_writer::names::Span;

use wgsl_lang::Fact;

use super::function::STAGES;
use super::globals::initializer;
use super::ports::Inputs;
use super::value::{Level, Traits};
use super::{END, GAP, Printer, put};
use crate::Change;

/// WGSL counts a workgroup's invocations in an `i32`.
const MAX_INVOCATIONS: u64 = i32::MAX as u64;

impl Printer<'_> {
    /// Entry points choose first, since a pipeline asks for them by name. Those that repeat a name
    /// come last, so that their suffix takes no other's own name.
    pub(super) fn name_entry_points(&mut self) -> SmallVec<[Span; 2]> {
        let module = self.module;
        let mut name = |entry: &EntryPoint| {
            let name = self.host_name(module.bytes(entry.name));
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
        let entries = module.entry_points();
        let mut seen = FastSet::default();
        let mut is_first =
            |it: &EntryPoint| entries.len() < 3 || seen.insert(module.bytes(it.name));
        let firsts = entries.iter().map(|it| is_first(it).then(|| name(it)));
        let firsts = SmallVec::<[_; 2]>::from_iter(firsts);
        let all = entries.iter().zip(firsts);
        all.map(|(entry, first)| first.unwrap_or_else(|| name(entry)))
            .collect()
    }

    /// Writes an entry point, whose own statements `write_body` writes.
    pub(super) fn entry_point(
        &mut self,
        entry: &EntryPoint,
        name: Span,
        write_body: impl FnOnce(&mut Self),
    ) {
        self.site = entry.function.into();
        match entry.stage {
            ExecutionModel::Vertex => put!(self, "@vertex", END),
            ExecutionModel::Fragment => put!(self, "@fragment", END),
            _ => self.workgroup_size(entry),
        }
        let mut reached = self.survey.globals_reached(entry.function);
        reached.sort_unstable();
        reached.dedup();
        put!(self, "fn ", name);
        let mut inputs = Inputs::default();
        if let Err(error) = self.signature(entry, &reached, &mut inputs) {
            return self.fail(error);
        }
        self.braces(|p| {
            p.connect_interface(&inputs, &reached);
            p.initialize_late(&reached);
            write_body(p);
        });
    }

    /// Gives the private variables the initializers that WGSL does not take at module scope.
    fn initialize_late(&mut self, reached: &[Value]) {
        let module = self.module;
        for &variable in reached {
            let is_private = matches!(
                class_of(module, variable),
                Some(StorageClass::Private | StorageClass::Output)
            );
            if let Some(first) = initializer(module, variable).filter(|_| is_private)
                && !self.is_entry_local(variable)
                && !self.spellings[variable].traits.has(Traits::SPLIT)
                && !self.is_early(first)
            {
                self.line(|p| put!(p, variable, " =", GAP, first, ";"));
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
        put!(self, ")");
        self.subgroup_size(entry);
        put!(self, END);
    }

    fn subgroup_size(&mut self, entry: &EntryPoint) {
        for &(fact, number) in self.lowered.authored.of_entry(entry, None) {
            let size = match (fact, number) {
                (Fact::SubgroupSize, Some(size)) => Some(self.capture(|p| put!(p, size))),
                (Fact::SubgroupSizeOverride, Some(id)) => self.override_with_id(id),
                _ => None,
            };
            match size {
                Some(size) => {
                    self.enable("subgroups");
                    self.enable("subgroup_size_control");
                    return put!(self, " @subgroup_size(", size, ")");
                }
                None => self.warn(
                    "`@subgroup_size` is dropped, since it is an expression of overrides: \
                     make it a constant or one override, or fix them with `--spec`",
                ),
            }
        }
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
                self.entry_point(entry, name, |p| {
                    p.line(|p| put!(p, shared.name, "();"));
                    p.final_return();
                });
                self.check_stage(entry);
            }
        }
    }

    pub(super) fn check_stage(&mut self, entry: &EntryPoint) {
        let mut stages = STAGES.iter().zip(self.function.printed.forbidden);
        if let Some((_, Some((site, feature)))) = stages.find(|(stage, _)| **stage == entry.stage) {
            self.site = site;
            self.refuse(feature);
        }
    }
}
