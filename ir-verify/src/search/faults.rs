//! What checked runs add: a fault of A can explain a difference, and a new fault of B is one.
//!
//! The executor runs a workgroup in lockstep and drops a store out of bounds. So B can lose a barrier
//! or a guard, and still give A's outputs.

use std::rc::Rc;

use ir_exec::{Finding, FindingKind};

use super::judge::Round;
use super::pair::Pair;
use super::{A, B, Stop};
use crate::Difference;
use crate::inputs::Recipe;
use crate::report::Details;

/// The most rounds that are checked to settle doubts, and to look for B's faults.
const MOST_TO_SETTLE: usize = 32;
const MOST_TO_LOOK: usize = 12;
/// The search for a difference without a fault ends after so many that cannot be set aside.
const MOST_STANDING: u64 = 8;

/// A round that agreed.
struct Agreed {
    recipe: Rc<Recipe>,
    /// For each stretch of A, and then of B.
    reached: Vec<bool>,
    work: u64,
    /// Whether it did what no earlier one had.
    is_new: bool,
}

/// The rounds that differed, on whose inputs A has a fault.
struct Doubts {
    first: (Recipe, Round),
    finding: Finding,
    count: u64,
    reached: Vec<bool>,
    /// How many had only accesses out of bounds. A buffer's are the same for both modules, so those
    /// explain too little to be set aside.
    standing: u64,
}

/// The rounds under one setting.
#[derive(Default)]
pub(super) struct Ledger {
    agreed: Vec<Agreed>,
    doubts: Option<Doubts>,
}

pub(super) enum Settled {
    /// With a warning, if anything was set aside.
    Agrees(Option<String>),
    Stands(Box<(Recipe, Round)>),
}

fn reached(pair: &Pair, round: &Round) -> Vec<bool> {
    let sides = pair.maps.iter().zip(&round.runs);
    let counts = sides.flat_map(|(map, run)| map.stretches.iter().map(|it| run.trace[it.word]));
    counts.map(|it| it > 0).collect()
}

/// One module's findings on a round's inputs. There are none if it cannot be checked.
pub(super) fn of(pair: &mut Pair, side: usize, round: &Round) -> Vec<Finding> {
    (pair.check(side, &round.inputs, round.runs[A].work)).unwrap_or_default()
}

/// As in `data-race at sum.comp:7: …`.
pub(super) fn describe(finding: &Finding) -> String {
    let frame = finding.events.first().and_then(|it| it.frames.first());
    let place = frame.and_then(|it| it.position.as_ref());
    let place = place.map(|(file, line)| format!(" at {}:{line}", file.escape_debug()));
    let message = finding.message.replace(char::is_control, " ");
    format!("{}{}: {message}", finding.kind, place.unwrap_or_default())
}

impl Ledger {
    pub(super) fn add(&mut self, pair: &Pair, recipe: &Rc<Recipe>, round: &Round, is_new: bool) {
        self.agreed.push(Agreed {
            recipe: recipe.clone(),
            reached: reached(pair, round),
            work: round.runs[A].work,
            is_new,
        });
    }

    /// Takes a round that differed. It is given back if A has no fault there.
    pub(super) fn doubt(
        &mut self,
        pair: &mut Pair,
        found: (Recipe, Round),
    ) -> Option<(Recipe, Round)> {
        let findings = of(pair, A, &found.1);
        let is_bounds = |it: &&Finding| it.kind == FindingKind::OutOfBounds;
        let Some(finding) = findings.iter().min_by_key(is_bounds) else {
            return Some(found);
        };
        let (stands, reached) = (is_bounds(&finding), reached(pair, &found.1));
        let doubts = match &mut self.doubts {
            Some(doubts) if stands && doubts.standing == 0 => {
                doubts.first = found;
                doubts
            }
            doubts => doubts.get_or_insert_with(|| Doubts {
                first: found,
                finding: finding.clone(),
                count: 0,
                reached: reached.clone(),
                standing: 0,
            }),
        };
        doubts.count += 1;
        doubts.standing += u64::from(stands);
        (doubts.reached.iter_mut().zip(reached)).for_each(|(all, own)| *all |= own);
        None
    }

    /// Whether more rounds would tell nothing more.
    pub(super) fn is_decided(&self) -> bool {
        (self.doubts.as_ref()).is_some_and(|it| it.standing >= MOST_STANDING)
    }

    /// Sets the doubts aside if rounds with no fault reached all their code, and agreed.
    pub(super) fn settle(&mut self, pair: &mut Pair) -> Result<Settled, Stop> {
        let Some(mut doubts) = self.doubts.take() else {
            return Ok(Settled::Agrees(None));
        };
        let mut checks = if doubts.standing > 0 {
            0
        } else {
            MOST_TO_SETTLE
        };
        for round in &self.agreed {
            let mut both = doubts.reached.iter().zip(&round.reached);
            if checks == 0 || !both.any(|(&needed, &reached)| needed && reached) {
                continue;
            }
            checks -= 1;
            let inputs = pair.make(&round.recipe)?;
            if pair
                .check(A, &inputs, round.work)
                .is_some_and(|it| it.is_empty())
            {
                let both = doubts.reached.iter_mut().zip(&round.reached);
                both.for_each(|(needed, &reached)| *needed &= !reached);
            }
        }
        if doubts.reached.contains(&true) {
            return Ok(Settled::Stands(Box::new(doubts.first)));
        }
        let (count, fault) = (doubts.count, describe(&doubts.finding));
        let sets = if count == 1 { "set" } else { "sets" };
        let warning =
            format!("they differ on {count} {sets} of inputs, but there A has a fault: {fault}");
        Ok(Settled::Agrees(Some(warning)))
    }

    /// Fails if B has a kind of fault on some inputs that A has not. It gives a warning if one could be missed.
    pub(super) fn look_for_new_faults(
        &self,
        pair: &mut Pair,
        work: u64,
    ) -> Result<Option<String>, Stop> {
        let mut rounds = Vec::from_iter(&self.agreed);
        let count = |it: &Agreed| it.reached.iter().filter(|&&it| it).count();
        rounds.sort_by_key(|it| (!it.is_new, std::cmp::Reverse(count(it)), it.work));
        let end = pair.work.saturating_add(work);
        let mut was_checked = rounds.is_empty() || pair.work >= end;
        let mut race = None;
        for round in rounds.into_iter().take(MOST_TO_LOOK) {
            if pair.work >= end {
                break;
            }
            let inputs = pair.make(&round.recipe)?;
            let Some(theirs) = pair.check(B, &inputs, round.work) else {
                continue;
            };
            was_checked = true;
            let ours = (!theirs.is_empty()).then(|| pair.check(A, &inputs, round.work));
            let Some(ours) = ours.flatten() else {
                continue;
            };
            if let Some(new) = theirs
                .iter()
                .find(|it| ours.iter().all(|old| old.kind != it.kind))
            {
                return Err(Stop::Differs(Difference(Box::new(Details {
                    message: format!("B has a fault that A does not: {}", describe(new)),
                    inputs: Some(inputs),
                    needs_checks: true,
                    notes: vec!["the outputs agree here, but need not on a driver".into()],
                    ..Details::default()
                }))));
            }
            let is_race = |it: &&Finding| it.kind == FindingKind::DataRace;
            race = race.or_else(|| theirs.iter().find(is_race).map(describe));
        }
        Ok(match race {
            Some(race) => Some(format!(
                "A and B both have races, so a new one would go unnoticed; B's first is a {race}"
            )),
            None => {
                (!was_checked).then(|| "B could not be checked for races and other faults".into())
            }
        })
    }
}
