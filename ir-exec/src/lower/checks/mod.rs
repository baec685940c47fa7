//! Places the probes of a checked run. Without checks, every method here does nothing.

mod accesses;
mod survey;
mod texels;
mod trail;
mod values;

use std::rc::Rc;

use ir_core::conventions::{Family, MemoryKind, contents_of};
use ir_core::hash::FastMap;
use ir_core::{IdMap, Inst, InstKind, Module, Op, Opcode, Terminator, Value};

use self::survey::{Survey, semantics_of};
use self::trail::Trail;
use super::Lowerer;
use crate::alu::Alu;
use crate::check::plan::{Class, Reach, Sink, SiteId, Source, Unset};
use crate::check::{Plan, Positions, Probe};
use crate::error::Result;
use crate::graph::{self, Planes, ProbeId, Word};
use crate::watch;

/// The most calls that a finding shows for one instruction.
const MOST_CALLS: usize = 16;

pub(super) struct Checking<'a> {
    positions: &'a Positions,
    pub(super) plan: Plan,
    /// The instruction that is being lowered, and its site once it has one.
    current: Option<Inst>,
    site: Option<SiteId>,
    trails: IdMap<Value, Option<Rc<Trail>>>,
    /// The first origin of each variable that starts unset, and that of `OpUndef`.
    origins: FastMap<Option<Value>, u32>,
    /// The variable of each need that is a resource.
    resources: FastMap<u32, Value>,
    survey: Survey,
}

impl<'a> Checking<'a> {
    pub(super) fn new(
        module: &Module,
        code: &[Inst],
        positions: &'a Positions,
        planes: Planes,
    ) -> Self {
        let (survey, mut plan) = (Survey::of(module, code), Plan::new(planes));
        plan.listens = Class::ALL.map(|class| Reach::ALL.map(|reach| survey.listens(class, reach)));
        plan.acquires =
            Class::ALL.map(|class| survey.any(|it| it.acquires(class, Reach::Subgroup)));
        Self {
            positions,
            plan,
            current: None,
            site: None,
            trails: IdMap::new(),
            origins: FastMap::default(),
            resources: FastMap::default(),
            survey,
        }
    }
}

impl<'a> Lowerer<'a> {
    fn checking(&mut self) -> &mut Checking<'a> {
        self.checks.as_mut().expect("the run is checked")
    }

    /// Adds a probe for the invocations in which the condition holds. A helper has no effects,
    /// and so no faults.
    pub(super) fn probe(&mut self, probe: watch::Probe, condition: Word, args: &[Word]) {
        let b = self.b;
        let is_real = b.alu(Alu::Xor, &[self.is_helper(), b.constant(!0)]);
        let condition = b.alu(Alu::And, &[condition, is_real]);
        let id = ProbeId(self.probes.len() as u32);
        self.probes.push(probe);
        b.effect(graph::Op::Probe(id), &[&[condition], args].concat(), 0);
    }

    fn check(&mut self, condition: Word, args: &[Word], probe: impl FnOnce(SiteId) -> Probe) {
        if self.b.as_constant(condition) != Some(0) {
            let probe = probe(self.site());
            self.probe(watch::Probe::Check(probe), condition, args);
        }
    }

    fn site(&mut self) -> SiteId {
        let checks = self.checks.as_mut().expect("the run is checked");
        *checks.site.get_or_insert_with(|| {
            let insts = checks.current.into_iter().chain(self.flow.callers());
            let chain = insts.flat_map(|it| checks.positions.chain(it));
            checks.plan.sites.push(chain.take(1 + MOST_CALLS).collect());
            SiteId(checks.plan.sites.len() as u32 - 1)
        })
    }

    /// After the global variables have their places.
    pub(super) fn check_globals(&mut self) -> Result<()> {
        let module = self.module;
        for variable in self
            .checks
            .as_ref()
            .map_or(Vec::new(), |_| self.variables.globals.clone())
        {
            let pointer = self.pointer(variable)?;
            if let Some(need) = pointer.target.need {
                self.checking().resources.insert(need, variable);
            }
            let ty = contents_of(module, variable);
            let words = match MemoryKind::of(module, variable) {
                MemoryKind::Workgroup => self.layouts.word_count(ty)?,
                MemoryKind::WorkgroupBlock => self.layouts.explicit_size(ty)?.div_ceil(4) as u32,
                _ => continue,
            };
            let plan = &mut self.checking().plan;
            let has_initializer = module
                .def_inst(variable)
                .is_some_and(|it| module.args(it).next().is_some());
            if !has_initializer {
                let first_origin = plan.add_source(Source::Unset(variable), words);
                plan.unset.push(Unset {
                    start: pointer.offset,
                    words,
                    first_origin,
                });
            }
        }
        Ok(())
    }

    pub(super) fn check_before(&mut self, inst: Inst) -> Result<()> {
        let Some(checks) = &mut self.checks else {
            return Ok(());
        };
        (checks.current, checks.site) = (Some(inst), None);
        if let Op::Ordinary(InstKind::If(_) | InstKind::Switch(_) | InstKind::BranchIf { .. })
        | Op::Terminator(Terminator::BreakIf { .. }) = self.module.op(inst)
        {
            let words = self.words(self.module.arg(inst, 0))?;
            self.check_use(&words, Sink::Branch, None);
        }
        Ok(())
    }

    /// After an instruction that is neither control flow nor a call.
    pub(super) fn check_after(&mut self, inst: Inst, kind: InstKind) -> Result<()> {
        let (module, Some(opcode), Some(_)) = (self.module, kind.opcode(), &self.checks) else {
            return Ok(());
        };
        let known = |at| module.constant_bits(module.arg(inst, at));
        let waits_for = match (opcode, Family::of(opcode), module.result(inst)) {
            (Opcode::ControlBarrier, ..) => Reach::of(known(0)),
            (Opcode::MemoryBarrier, ..) => None,
            (_, Family::Atomic, _) => return self.check_atomic(inst, opcode),
            (_, Family::AccessChain, Some(result)) => return self.follow(inst, opcode, result),
            (_, _, Some(result)) if self.values[result].is_some() => {
                return self.check_result(inst, opcode, result);
            }
            _ => return Ok(()),
        };
        let [semantics, _] = semantics_of(module, inst).expect("it is a barrier");
        self.check(self.b.constant(!0), &[], |site| Probe::Barrier {
            site,
            waits_for,
            semantics,
        });
        Ok(())
    }

    /// Before the outputs are read, to be written out.
    pub(super) fn check_end(&mut self) {
        let (module, Some(checks)) = (self.module, &mut self.checks) else {
            return;
        };
        let body = module.entry_points()[0].function.body(module);
        (checks.current, checks.site) = (body.and_then(|it| module.last_inst(it)), None);
        self.site();
        self.checking().current = None;
    }
}
