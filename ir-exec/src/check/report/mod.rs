//! Turns the faults of a run into findings: one for each thing to mend.

mod messages;

use ir_core::hash::{FastMap, FastSet};
use ir_core::{Inst, Module, Value};

use super::frames::Frames;
use super::log::{Fault, Log, Side};
use super::order::Id;
use super::plan::{Action, Probe, SiteId, Source};
use super::{Checker, Event, Finding, FindingKind};
use crate::graph::ProbeId;
use crate::{Invocation, limits, watch};

/// The most events in a finding.
const MOST_EVENTS: usize = 5;

/// A source line, or an instruction that has none.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Line<'m> {
    Source(&'m [u8], u32),
    Inst(Option<Inst>),
}

/// What one edit would mend.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Cause<'m> {
    Unset(Value),
    At(FindingKind, Line<'m>, Option<Value>),
}

pub(super) struct Reporter<'a> {
    checker: &'a Checker<'a>,
    /// The module that ran. It has all the types and global variables of the original.
    module: &'a Module,
    original: &'a Module,
}

/// An event whose frames are still to be looked up.
type Mention = (String, Option<Id>, SiteId);

fn verb(writes: bool) -> &'static str {
    if writes { "written" } else { "read" }
}

impl<'a> Reporter<'a> {
    pub(super) fn new(checker: &'a Checker<'a>, module: &'a Module, original: &'a Module) -> Self {
        Self {
            checker,
            module,
            original,
        }
    }

    pub(super) fn findings(&self, log: &Log) -> Vec<Finding> {
        // What is read too soon may well be unset, and that is no second fault.
        let raced = log.faults.iter().filter_map(|(fault, _)| match fault {
            Fault::Race { sides, .. } => self.variable_of(*sides).map(Cause::Unset),
            _ => None,
        });
        let raced = FastSet::from_iter(raced);
        let (mut all, mut places) = (Vec::<(Finding, Vec<Mention>)>::new(), FastMap::default());
        let mut by_element = FastMap::default();
        for (fault, count) in &log.faults {
            let mut cause = self.cause(fault);
            // One bad index is one fault, on however many lines it is used.
            if let Fault::Bounds {
                probe,
                invocation,
                args,
                ..
            } = fault
            {
                cause = *by_element
                    .entry((self.access(*probe).1, invocation, args))
                    .or_insert(cause);
            }
            if raced.contains(&cause)
                || all.len() == limits::FINDINGS && !places.contains_key(&cause)
            {
                continue;
            }
            let mentions = self.mentions(fault);
            let place = *places.entry(cause).or_insert_with(|| {
                all.push((self.describe(fault), mentions.clone()));
                all.len() - 1
            });
            let (finding, known) = &mut all[place];
            finding.count += count;
            for (action, invocation, site) in mentions {
                if known.len() < MOST_EVENTS
                    && known.iter().all(|it| self.line(it.2) != self.line(site))
                {
                    known.push((format!("also {action}"), invocation, site));
                }
            }
        }
        if all.is_empty() {
            return Vec::new();
        }
        let frames = Frames::new(self.original);
        let event = |(action, invocation, site): Mention| Event {
            action,
            invocation: invocation.map(|it| self.invocation(it)),
            frames: self.chain(site).iter().map(|&it| frames.of(it)).collect(),
        };
        let complete = |(finding, mentions): (Finding, Vec<Mention>)| Finding {
            events: mentions.into_iter().map(event).collect(),
            ..finding
        };
        all.into_iter().map(complete).collect()
    }

    fn probe(&self, id: ProbeId) -> &'a Probe {
        match &self.checker.lowered.probes[id.index()] {
            watch::Probe::Check(probe) => probe,
            watch::Probe::Print(_) => unreachable!("printing is no fault"),
        }
    }

    fn chain(&self, site: SiteId) -> &'a [Inst] {
        &self.checker.plan.sites[site.0 as usize]
    }

    fn line(&self, site: SiteId) -> Line<'a> {
        let (module, inst) = (self.original, self.chain(site).first().copied());
        let line = inst.and_then(|it| module.source_line(module.location(it)?));
        line.map_or(Line::Inst(inst), |it| {
            Line::Source(module.bytes(it.file), it.line)
        })
    }

    fn invocation(&self, id: Id) -> Invocation {
        let bits = self.checker.numbering.unit_bits;
        let lane = (id & !(u64::MAX << bits)) as u32;
        (self.checker.lowered.batch).invocation(self.checker.extent, id >> bits, lane)
    }

    fn variable_of(&self, sides: [Side; 2]) -> Option<Value> {
        let mut homes = sides
            .iter()
            .rev()
            .filter_map(|it| self.checker.plan.touch(it.touch).home);
        homes.next().map(|it| it.variable)
    }

    fn source(&self, origin: u32) -> (Source, u32) {
        self.checker
            .plan
            .source_of(origin)
            .unwrap_or((Source::Undef, 0))
    }

    fn cause(&self, fault: &Fault) -> Cause<'a> {
        // Each inlined call has its own copy of a local variable.
        let global = |variable: Option<Value>| variable.filter(|&it| self.module.is_global(it));
        let (kind, site, variable) = match *fault {
            Fault::Bounds { probe, .. } => {
                let (site, variable, _) = self.access(probe);
                (FindingKind::OutOfBounds, site, global(variable))
            }
            Fault::Barrier { site, .. } => (FindingKind::DivergentBarrier, site, None),
            Fault::Race { sides, .. } => {
                let writers = sides.iter().filter(|it| it.writes).map(|it| it.touch.0);
                let first = &self.checker.plan.touches[writers.min().unwrap_or(0) as usize];
                (FindingKind::DataRace, first.site, self.variable_of(sides))
            }
            Fault::Use { site, origin, .. } => match self.source(origin).0 {
                Source::Unset(variable) => return Cause::Unset(variable),
                source => (
                    kind_of(source),
                    made_at(source).map_or(site, |it| it.1),
                    None,
                ),
            },
        };
        Cause::At(kind, self.line(site), variable)
    }

    /// The site and variable of a probe of bounds, and whether it writes.
    fn access(&self, probe: ProbeId) -> (SiteId, Option<Value>, bool) {
        match *self.probe(probe) {
            Probe::Bounds {
                site,
                variable,
                writes,
                ..
            }
            | Probe::Texel {
                site,
                variable,
                writes,
            } => (site, variable, writes),
            _ => unreachable!("the probe is one of bounds"),
        }
    }

    fn mentions(&self, fault: &Fault) -> Vec<Mention> {
        match *fault {
            Fault::Bounds {
                probe, invocation, ..
            } => {
                let (site, _, writes) = self.access(probe);
                vec![(verb(writes).into(), Some(invocation), site)]
            }
            Fault::Barrier { site, present, .. } => vec![("reached".into(), Some(present), site)],
            Fault::Race { sides, .. } => Vec::from_iter(sides.map(|side| {
                let touch = self.checker.plan.touch(side.touch);
                let manner = match touch.action {
                    Action::Atomic { .. } => " atomically",
                    _ if side.is_strict && sides.iter().all(|it| it.writes) => {
                        ", and also read or set to another value,"
                    }
                    _ => "",
                };
                (
                    format!("{}{manner}", verb(side.writes)),
                    Some(side.invocation),
                    touch.site,
                )
            })),
            Fault::Use {
                site,
                invocation,
                origin,
                ..
            } => {
                let made = made_at(self.source(origin).0)
                    .map(|(action, site)| (action.into(), None, site));
                [("used".into(), Some(invocation), site)]
                    .into_iter()
                    .chain(made)
                    .collect()
            }
        }
    }
}

fn kind_of(source: Source) -> FindingKind {
    match source {
        Source::Unset(_) | Source::Undef => FindingKind::Uninitialized,
        Source::Division(_) | Source::Shift(..) | Source::BitField(_) | Source::Conversion(..) => {
            FindingKind::UndefinedResult
        }
        Source::InactiveLane(_) => FindingKind::InactiveLane,
        Source::NotFinite(..) => FindingKind::Nan,
    }
}

/// What an instruction did to be a source, and which it was.
fn made_at(source: Source) -> Option<(&'static str, SiteId)> {
    match source {
        Source::Unset(_) | Source::Undef => None,
        Source::Division(site) => Some(("divided", site)),
        Source::Shift(site, _) => Some(("shifted", site)),
        Source::Conversion(site, ..) => Some(("converted", site)),
        Source::InactiveLane(site) => Some(("shuffled", site)),
        Source::NotFinite(site, true) => Some(("first read", site)),
        Source::BitField(site) | Source::NotFinite(site, false) => Some(("made", site)),
    }
}
