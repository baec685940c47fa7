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
    let checker = (lowered.checks.as_ref()).map(|plan| Checker::new(plan, lowered, &setting));
    let observer = Observer {
        lowered,
        extent,
        printer: options.printer.map(|_| Printer::default()),
        checker: checker.transpose()?,
    };
    // One order of events gives one verdict, however many threads there are.
    let options = match observer.checker {
        Some(_) => options.with_threads(NonZeroUsize::MIN),
        None => *options,
    };
    let outcome = schedule::run(tiers, extent, bindings, &options, Some(&observer));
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
