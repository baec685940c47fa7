//! Runs that are watched: those that print, and those that are checked.

use std::num::NonZeroUsize;

use crate::batch::Batch;
use crate::check::{self, Checker, Positions};
use crate::error::Result;
use crate::graph::ProbeId;
use crate::lower::Lowered;
use crate::machine::probe::{self, View};
use crate::print::{Printer, Template};
use crate::tiers::Tiers;
use crate::{Bindings, Checks, RunOptions, schedule};

/// What a program gets probes for.
pub(crate) enum Watching {
    Nothing,
    Prints,
    /// And prints too.
    Checks(Checks, Box<Positions>),
}

/// What a probe is for.
pub(crate) enum Probe {
    /// Its arguments are the words of what it prints.
    Print(Template),
    Check(check::Probe),
}

/// What the watchers of a run share.
pub(crate) struct Observer<'a> {
    lowered: &'a Lowered,
    extent: [u32; 3],
    /// The run is to stop at its first fault.
    is_trial: bool,
    printer: Option<Printer>,
    checker: Option<Checker<'a>>,
}

/// Runs a program that has probes.
pub(crate) fn run(
    tiers: &Tiers,
    extent: [u32; 3],
    bindings: &Bindings<'_>,
    options: &RunOptions<'_>,
) -> Result<()> {
    let (lowered, setting) = (&tiers.first.lowered, tiers.first.setting(extent, bindings)?);
    let observe = |is_trial| -> Result<Observer<'_>> {
        let checker = (lowered.checks.as_ref()).map(|plan| Checker::new(plan, lowered, &setting));
        Ok(Observer {
            lowered,
            extent,
            is_trial,
            printer: options.printer.map(|_| Printer::default()),
            checker: checker.transpose()?,
        })
    };
    let run = |observer: &Observer<'_>, options| {
        schedule::run(tiers, extent, bindings, &options, Some(observer))
    };
    let (mut observer, mut outcome) = (observe(true)?, None);
    // Findings must be the same on any machine, so they come from a run on one thread. Most runs
    // have none, and a trial on all cores shows that sooner.
    let has_threads = lowered.batch.unit_count(extent) > lowered.batch.units.into()
        && options.threads != Some(NonZeroUsize::MIN)
        && rayon::current_num_threads() > 1;
    match &observer.checker {
        None => outcome = Some(run(&observer, *options)),
        Some(checker) if has_threads && let Some(regions) = checker.regions_to_copy() => {
            let memories = regions
                .into_iter()
                .filter_map(|it| setting.resources[it].memory);
            let copies = Vec::from_iter(memories.map(|it| (it, it.to_vec())));
            outcome = Some(run(&observer, *options)).filter(|_| !checker.has_faults());
            if outcome.is_none() {
                copies
                    .into_iter()
                    .for_each(|(memory, copy)| memory.restore(&copy));
            }
        }
        Some(_) => {}
    }
    let outcome = match outcome {
        Some(outcome) => outcome,
        None => {
            observer = observe(false)?;
            run(&observer, options.with_threads(NonZeroUsize::MIN))
        }
    };
    if let Some((printer, receive)) = observer.printer.zip(options.printer) {
        receive(&printer.finish());
    }
    match (observer.checker, &tiers.watching) {
        (Some(checker), Watching::Checks(_, positions)) => {
            checker.verdict(outcome, tiers.first().module, positions)
        }
        _ => outcome,
    }
}

impl Observer<'_> {
    pub(crate) fn has_seen_enough(&self) -> bool {
        self.is_trial && self.checker.as_ref().is_some_and(Checker::has_faults)
    }

    pub(crate) fn watcher(&self, batch: Batch) -> Box<dyn probe::Watcher + '_> {
        Box::new(Watcher {
            observer: self,
            batch,
            first: 0,
            checks: self.checker.as_ref().map(|it| it.watch(batch)),
        })
    }
}

struct Watcher<'a> {
    observer: &'a Observer<'a>,
    batch: Batch,
    /// The first unit of the batch that is running.
    first: u64,
    checks: Option<check::Watch<'a>>,
}

impl probe::Watcher for Watcher<'_> {
    fn begin(&mut self, first: u64, view: &View<'_, '_>) {
        self.first = first;
        if let Some(checks) = &mut self.checks {
            checks.begin(first, view);
        }
    }

    fn probe(&mut self, id: ProbeId, view: &View<'_, '_>) {
        let observer = self.observer;
        match (
            &observer.lowered.probes[id.index()],
            &observer.printer,
            &mut self.checks,
        ) {
            (Probe::Print(template), Some(printer), _) => {
                let invocation = |lane| {
                    self.batch
                        .invocation(observer.extent, self.first, lane as u32)
                };
                let lanes = view.lanes().map(|lane| (lane, invocation(lane)));
                printer.print(lanes, |lane| template.fill(&view.args(lane)));
            }
            (Probe::Check(probe), _, Some(checks)) => checks.probe(id, probe, view),
            _ => {}
        }
    }
}
