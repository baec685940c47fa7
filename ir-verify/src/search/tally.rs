//! Adds up the rounds that agreed, and says whether they are enough.

use std::collections::BTreeMap;

use super::judge::Agreement;
use crate::inputs::Inputs;
use crate::{EntryReport, Obstacle, ObstacleKind, Place, Verdict};

/// The most of one output's numbers that may be put down to rounding though they are far apart.
const MOST_UNSTABLE: f64 = 0.1;

#[derive(Default)]
pub(super) struct Tally {
    pub(super) rounds: u64,
    pub(super) too_long: u64,
    /// The most steps that any of those was given.
    pub(super) most_steps: u64,
    pub(super) has_outputs: bool,
    /// Some code of A ran only in those rounds.
    pub(super) has_unfinished_code: bool,
    places: BTreeMap<Place, OfPlace>,
    undefined: SetAside,
}

#[derive(Default)]
struct OfPlace {
    matched: u64,
    unstable: SetAside,
}

#[derive(Default)]
struct SetAside {
    count: u64,
    first: String,
}

impl SetAside {
    fn add(&mut self, describe: impl FnOnce() -> String) {
        if self.count == 0 {
            self.first = describe();
        }
        self.count += 1;
    }
}

impl Tally {
    pub(super) fn add(&mut self, inputs: &Inputs, agreement: &Agreement) {
        self.rounds += 1;
        for (part, matched) in inputs.parts.iter().zip(&agreement.matched) {
            self.places.entry(part.place()).or_default().matched += matched;
        }
        for suspect in &agreement.unstable {
            let of_place = self.places.entry(inputs.parts[suspect.part].place());
            of_place
                .or_default()
                .unstable
                .add(|| suspect.describe(inputs));
        }
        for suspect in &agreement.undefined {
            self.undefined.add(|| suspect.describe(inputs));
        }
    }

    pub(super) fn has_compared(&self) -> bool {
        self.matched() > 0
    }

    fn matched(&self) -> u64 {
        self.places.values().map(|it| it.matched).sum()
    }

    /// The verdict if no round has differed.
    pub(super) fn verdict(&self) -> Verdict {
        let is_unstable = |it: &&OfPlace| {
            it.unstable.count as f64 > MOST_UNSTABLE * (it.matched + it.unstable.count) as f64
        };
        let (kind, message) = if self.rounds == 0 {
            let message = format!(
                "A did not end on any of {} sets of inputs, in up to {} loop iterations",
                self.too_long, self.most_steps
            );
            (ObstacleKind::OutOfSteps, message)
        } else if self.has_unfinished_code {
            let message = format!(
                "a part of A ran only on inputs where it did not end, in up to {} loop iterations",
                self.most_steps
            );
            (ObstacleKind::OutOfSteps, message)
        } else if let Some(OfPlace { matched, unstable }) = self.places.values().find(is_unstable) {
            let message = format!(
                "{} of an output's {} numbers differ, but rounding alone changes them as much; \
                 the first is {}",
                unstable.count,
                unstable.count + matched,
                unstable.first
            );
            (ObstacleKind::Unstable, message)
        } else if self.undefined.count > self.matched() {
            let message = format!(
                "most of the numbers differ, but A makes them from a value that it never set; the first is {}",
                self.undefined.first
            );
            (ObstacleKind::Undefined, message)
        } else if self.has_compared() || !self.has_outputs {
            return Verdict::Agrees;
        } else {
            let message = format!(
                "nothing was compared: on {} sets of inputs, A gave no output a new and defined value",
                self.rounds
            );
            (ObstacleKind::NothingWritten, message)
        };
        Verdict::Unknown(Obstacle::new(kind, message))
    }

    pub(super) fn fill_in(&self, report: &mut EntryReport) {
        (report.rounds, report.numbers) = (self.rounds, self.matched());
        if !matches!(report.verdict, Verdict::Agrees) {
            return;
        } else if !self.has_outputs && !self.has_compared() {
            let warning = "both ran, but neither has an instruction that writes a buffer, an image or an output";
            report.warnings.push(warning.into());
        }
        let mut set_aside = |SetAside { count, first }: &SetAside, cause: &str| match count {
            0 => {}
            1 => report
                .warnings
                .push(format!("a number differs, but {cause}: {first}")),
            _ => (report.warnings).push(format!(
                "{count} numbers differ, but {cause}; the first is {first}"
            )),
        };
        set_aside(
            &self.undefined,
            "A's is made from a value that was never set",
        );
        for of_place in self.places.values() {
            set_aside(&of_place.unstable, "rounding alone can do as much");
        }
        if self.too_long > 0 {
            report.warnings.push(format!(
                "{} of {} sets of inputs were not compared, since A did not end on them in up to {} loop iterations",
                self.too_long,
                self.too_long + self.rounds,
                self.most_steps
            ));
        }
    }
}
