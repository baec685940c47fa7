//! Resources that an entry point mentions and does not use. An automatic layout has them too.

use ir_core::conventions::{arguments, is_handle, is_reference, pointee_of};
use ir_core::hash::{FastMap, FastSet};
use ir_core::{Function, Inst, InstKind, Op, Value};
use ir_passes::guards::is_mention;
use text_writer::survey::FunctionFacts;

use super::{Printer, put};

/// The variables at module scope that the text of each function names. The survey has more, since
/// it counts code that is not written.
pub(super) type Named = FastMap<Function, FastSet<Value>>;

impl Printer<'_> {
    /// Writes the mentions of a function that is arranged, but for those that its statements or
    /// its callees' make needless.
    pub(super) fn mentions(&mut self, facts: &FunctionFacts) {
        let (module, survey) = (self.module, self.survey);
        // Other producers leave such copies by chance.
        if !survey.work.mentions || !self.lowered.authored.is_wgsl {
            return;
        }
        let (mut named, mut mentioned) = (FastSet::default(), Vec::new());
        for inst in survey.insts_of(facts) {
            if self.arranger.writes(inst) {
                self.note_named(inst, &mut named);
            } else if is_mention(module, inst) {
                mentioned.push(inst);
            }
        }
        if !mentioned.is_empty() {
            let reached = survey.graph.reached_from(facts.function);
            let of_callees = reached.iter().filter_map(|it| self.named.get(it)).flatten();
            named.extend(of_callees);
        }
        for inst in mentioned {
            let variable = module.arg(inst, 0);
            if named.insert(variable) {
                self.site = inst.into();
                self.line(|p| p.mention_resource(variable));
            }
        }
        self.named.insert(facts.function, named);
    }

    fn note_named(&self, inst: Inst, named: &mut FastSet<Value>) {
        let module = self.module;
        let mut note = |value: Value| {
            let roots = [
                self.survey.root(value),
                self.survey.sampler_root(module, value),
            ];
            named.extend(
                roots
                    .into_iter()
                    .flatten()
                    .filter(|&it| module.is_global(it)),
            );
        };
        let is_texture_or_sampler = |it| is_handle(module, pointee_of(module, it));
        match module.result(inst) {
            _ if module.op(inst) == Op::Ordinary(InstKind::Call) => arguments(module, inst)
                .filter(|&(param, _)| !is_texture_or_sampler(param) || self.is_used_handle(param))
                .for_each(|(_, arg)| note(arg)),
            // A reference is written only as part of what uses it.
            Some(result) if is_reference(module, module.type_of(result)) => {}
            _ => module.args(inst).for_each(note),
        }
    }

    fn mention_resource(&mut self, variable: Value) {
        put!(self, "_ = ");
        match is_handle(self.module, pointee_of(self.module, variable)) {
            true => self.handle(variable),
            false => self.address(variable),
        }
        put!(self, ";");
    }
}
