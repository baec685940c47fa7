//! Compares drivers with the evaluator, before and after a conversion.
//!
//! A driver may be wrong itself. That shows on the unconverted module, and the next is then tried.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Mutex;

use anyhow::Result;
use tests::properties::{Subject, Verdict};

use super::some_of;
use crate::driver::{Driver, Job, Kind};

/// What happened to one program.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Event {
    Ran {
        driver: Kind,
        is_wrong_before: bool,
        is_wrong_after: bool,
    },
    /// Every driver was wrong both times, so only the evaluator speaks for this program.
    Unconfirmed,
    /// The reader made a pointer again, as `docs/architecture.md` says that it may have to.
    RepeatsPointer,
}

/// Lends each thread a child process for each driver.
pub(super) struct Drivers {
    kinds: Vec<Kind>,
    idle: Vec<Mutex<Vec<Driver>>>,
    pub(super) has_dawn: bool,
}

impl Drivers {
    pub(super) fn new(kinds: &[Kind], has_dawn: bool) -> Self {
        Self {
            kinds: kinds.to_vec(),
            idle: kinds.iter().map(|_| Mutex::default()).collect(),
            has_dawn,
        }
    }

    /// Fails if some driver is right on the original and none is right on `converted`.
    pub(super) fn compare(
        &self,
        subject: &Subject,
        converted: &[u32],
        events: &mut Vec<Event>,
    ) -> Result<Verdict> {
        let (mut is_confirmed, mut broken) = (false, None);
        for (&kind, idle) in self.kinds.iter().zip(&self.idle) {
            let idle = || idle.lock().expect("nothing panics under this lock");
            let mut driver = idle().pop().unwrap_or_else(|| Driver::new(kind));
            let before = fault(&mut driver, &subject.original, subject)?;
            let after = fault(&mut driver, converted, subject)?;
            idle().push(driver);

            let (is_wrong_before, is_wrong_after) = (before.is_some(), after.is_some());
            events.push(Event::Ran {
                driver: kind,
                is_wrong_before,
                is_wrong_after,
            });
            match (before, after) {
                (None, None) => return Ok(Ok(())),
                (Some(_), None) => is_confirmed = true,
                (None, Some(fault)) => broken = Some(format!("{}: {fault}", kind.name())),
                (Some(_), Some(_)) => {}
            }
        }
        match broken {
            _ if is_confirmed || self.kinds.is_empty() => {}
            Some(message) => return Ok(Err(message)),
            None => events.push(Event::Unconfirmed),
        }
        Ok(Ok(()))
    }
}

/// How the driver departs from the evaluator on `module`, if it does.
fn fault(driver: &mut Driver, module: &[u32], subject: &Subject) -> Result<Option<String>> {
    Ok(match driver.run(&Job::over_64_words(module))? {
        Ok(outcome) if outcome.buffers[0] == subject.outcome.words => None,
        Ok(_) => Some("the result is not the evaluator's".into()),
        Err(failure) => Some(failure.to_string()),
    })
}

/// The numbers of the programs to which each thing happened. It prints as a table.
#[derive(Default)]
pub(super) struct Tally(BTreeMap<Event, Vec<u64>>);

impl Tally {
    /// Whether the drivers were wrong on most programs, so that they checked little.
    pub(super) fn is_mostly_unconfirmed(&self, programs: u64) -> bool {
        let unconfirmed = self.0.get(&Event::Unconfirmed).map_or(0, Vec::len);
        2 * unconfirmed as u64 > programs
    }

    pub(super) fn add(&mut self, number: u64, events: Vec<Event>) {
        for event in events {
            self.0.entry(event).or_default().push(number);
        }
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (&event, numbers) in &self.0 {
            let mut numbers = numbers.clone();
            numbers.sort_unstable();
            write!(f, "{:8}  ", numbers.len())?;
            if event == Event::RepeatsPointer {
                writeln!(
                    f,
                    "repeat an access chain, so `nothing-lost` stops short: {}",
                    some_of(&numbers)
                )?;
                continue;
            }
            let Event::Ran {
                driver,
                is_wrong_before,
                is_wrong_after,
            } = event
            else {
                writeln!(
                    f,
                    "no driver is right, before or after: {}",
                    some_of(&numbers)
                )?;
                continue;
            };
            write!(f, "{} is ", driver.name())?;
            match (is_wrong_before, is_wrong_after) {
                (false, false) => writeln!(f, "right before and after"),
                (true, false) => writeln!(f, "wrong only before: {}", some_of(&numbers)),
                (false, true) => writeln!(f, "wrong only after: {}", some_of(&numbers)),
                (true, true) => writeln!(f, "wrong before and after: {}", some_of(&numbers)),
            }?;
        }
        Ok(())
    }
}
