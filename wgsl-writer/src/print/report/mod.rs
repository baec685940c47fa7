//! The report, from what the printer decided. Nothing here runs unless the options ask for one.

mod device;
mod ports;
mod resources;

use std::collections::BTreeSet;

use ir_core::conventions::{arguments, class_of, pointee_of};
use ir_core::hash::{FastMap, FastSet};
use ir_core::{Decoration, ExecutionModel, StorageClass, TypeKind, Value};
use text_writer::names::Span;
use text_writer::part;
use text_writer::report::webgpu::{DeviceDescriptor, PipelineLayout};
use text_writer::report::{EntryPoint, Override, Report, SampledPairs, Stage};

use wgsl_lang::Fact;

use self::ports::Interface;
use self::resources::Declared;
use super::overrides::MAX_ID;
use super::{Printer, put};
use crate::PushConstants;

/// What the printer notes as it writes.
#[derive(Default)]
pub(super) struct Ledger {
    resources: Vec<Declared>,
    /// The variables in workgroup memory and immediate data.
    unbound: FastSet<Value>,
    /// By the entry point's place in the module.
    interfaces: FastMap<usize, Interface>,
    /// The language features that need no `requires`.
    features: BTreeSet<&'static str>,
}

impl Printer<'_> {
    /// Notes a language feature that the text uses with no directive.
    #[inline]
    pub(super) fn note_feature(&mut self, feature: &'static str) {
        if let Some(ledger) = &mut self.ledger {
            ledger.features.insert(feature);
        }
    }

    #[inline]
    pub(super) fn note_unbound(&mut self, variable: Value) {
        if let Some(ledger) = &mut self.ledger {
            ledger.unbound.insert(variable);
        }
    }

    /// Makes the report, once all is declared.
    #[inline]
    pub(super) fn report(&mut self, entry_names: &[Span]) {
        if let Some(ledger) = self.ledger.take().filter(|_| self.error.is_none()) {
            self.output.pipelines = Some(Box::new(self.make_report(*ledger, entry_names)));
        }
    }

    #[cold]
    fn make_report(&mut self, mut ledger: Ledger, entry_names: &[Span]) -> Report {
        let pairs = SampledPairs::new(self.module, self.survey);
        let mut entry_points = Vec::new();
        let mut device = self.enabled_features();
        for (index, &name) in entry_names.iter().enumerate() {
            let entry = self.entry_report(&mut ledger, &pairs, index, name);
            entry.device.iter().for_each(|it| device.include(it));
            entry_points.push(entry);
        }
        let shared = |is_compute: bool| {
            let mut own = (entry_points.iter())
                .filter(|it| (it.stage == Stage::Compute) == is_compute)
                .peekable();
            own.peek().is_some().then(|| PipelineLayout::shared_by(own))
        };
        let required = self
            .sections
            .directives
            .iter()
            .filter(|it| it.0 == "requires ");
        ledger.features.extend(required.map(|it| it.1));
        if self.passes_pointer_to_part() {
            ledger.features.insert("unrestricted_pointer_parameters");
        }
        part!(Report {
            language: "wgsl".into(),
            render_layout: shared(false),
            compute_layout: shared(true),
            entry_points,
            overrides: self.override_reports(),
            language_features: ledger.features.into_iter().map(Into::into).collect(),
            choices: self.options.choices(),
            warnings: self.output.warnings().to_vec(),
            device: Some(device),
        })
    }

    fn entry_report(
        &mut self,
        ledger: &mut Ledger,
        pairs: &SampledPairs,
        index: usize,
        name: Span,
    ) -> EntryPoint {
        let module = self.module;
        let entry = &module.entry_points()[index];
        let stage = match entry.stage {
            ExecutionModel::Vertex => Stage::Vertex,
            ExecutionModel::Fragment => Stage::Fragment,
            _ => Stage::Compute,
        };
        let interface = ledger.interfaces.remove(&index).unwrap_or_default();
        let (size, ids) = self.lowered.source().workgroups[index];
        let mut report = part!(EntryPoint {
            name: self.names.string(name),
            original_name: module.text(entry.name).into(),
            stage,
            inputs: interface.inputs,
            outputs: interface.outputs,
            builtin_inputs: interface.builtin_inputs,
            builtin_outputs: interface.builtin_outputs,
        });
        if stage == Stage::Compute {
            let is_settable = |id: &u32| {
                self.overrides
                    .named
                    .iter()
                    .any(|it| self.id_of(it.0) == Some(*id))
            };
            report.workgroup_size = size;
            report.workgroup_size_ids = ids.map(|id| id.filter(is_settable));
        }
        let reached = FastSet::from_iter(self.survey.globals_reached(entry.function));
        for &variable in reached.iter().filter(|it| ledger.unbound.contains(it)) {
            match class_of(module, variable) {
                // WebGPU counts each variable in whole units of 16 bytes.
                Some(StorageClass::Workgroup) => {
                    report.workgroup_memory += self.bytes_of(variable).next_multiple_of(16)
                }
                Some(StorageClass::PushConstant)
                    if self.options.push_constants == PushConstants::Immediate =>
                {
                    report.immediate_size = report
                        .immediate_size
                        .max(self.bytes_of(variable).next_multiple_of(4));
                }
                _ => {}
            }
        }
        let pairs = pairs.of_entry(self.survey, entry.function);
        let has_mentions = self.lowered.authored.is_wgsl;
        resources::add_to(
            &mut report,
            &ledger.resources,
            &reached,
            &pairs,
            has_mentions,
        );
        let layout = PipelineLayout::shared_by([&report]);
        let mut device = self.enabled_features();
        device.include(&part!(DeviceDescriptor {
            required_limits: layout.limits.clone()
        }));
        device::add_needs(&mut device, &report, interface.clip_distances);
        (report.layout, report.device) = (Some(layout), Some(device));
        report
    }

    /// The size of a variable if the pipeline sets no override.
    fn bytes_of(&mut self, variable: Value) -> u64 {
        let module = self.module;
        let ty = self.lowered.layouts.declared_type(module, variable);
        let count = match module.type_kind(ty) {
            TypeKind::Array { length, .. } if module.constant(length).is_none() => {
                self.lowered.source().lengths.get(&length).copied()
            }
            _ => None,
        };
        self.extent(ty).size * count.unwrap_or(1).min(u32::MAX.into())
    }

    fn id_of(&self, constant: Value) -> Option<u32> {
        self.module.decoration_literal(constant, Decoration::SpecId)
    }

    fn override_reports(&mut self) -> Vec<Override> {
        let mut all = self.lowered.source().overrides.clone();
        for (value, _) in self.overrides.named.clone() {
            let place = |id| all.binary_search_by_key(&id, |it| it.id).ok();
            let Some(place) = self.id_of(value).and_then(place) else {
                continue;
            };
            let own = &mut all[place];
            let name = self.capture(|p| put!(p, value));
            let ty = self.capture(|p| put!(p, p.module.type_of(value)));
            own.key = Some(match own.id {
                ..=MAX_ID if !self.lowered.authored.has(value, Fact::ByName) => own.id.to_string(),
                _ => self.names.string(name),
            });
            if self.lowered.authored.has(value, Fact::NoDefault)
                || self.module.spec_default_bits(value).is_none()
            {
                own.default = None;
            }
            (own.frozen, own.ty) = (false, self.names.string(ty));
        }
        all
    }

    /// Plain WGSL passes a pointer only to the whole of a variable.
    fn passes_pointer_to_part(&self) -> bool {
        let (module, survey) = (self.module, self.survey);
        let calls = survey.graph.calls().iter();
        calls
            .flat_map(|it| arguments(module, it.inst))
            .any(|(param, arg)| {
                matches!(
                    class_of(module, param),
                    Some(StorageClass::Function | StorageClass::Private)
                ) && !survey.is_by_value(module, param)
                    && survey
                        .root(arg)
                        .is_some_and(|it| pointee_of(module, it) != pointee_of(module, arg))
            })
    }
}
