//! The search for inputs on which two versions of an entry point differ.

mod faults;
mod guide;
mod judge;
mod pair;
mod simplify;
mod tally;

use std::rc::Rc;

use ir_core::conventions::Family;
use ir_core::{BuiltIn, Decoration, ExecutionModel, Module};

use self::faults::{Ledger, Settled};
use self::guide::Guide;
use self::judge::{Outcome, Round};
use self::pair::{Pair, Setting};
use self::tally::Tally;
use crate::inputs::{Recipe, USUAL_SUBGROUP_SIZE};
use crate::interface::Shader;
use crate::{Difference, EntryReport, Obstacle, Options, Place, Verdict, constants};

/// The two modules, as indexes.
const A: usize = 0;
const B: usize = 1;

/// The work for the usual setting, and for all the others together.
const WORK: u64 = 300_000_000;
const WORK_FOR_OTHERS: u64 = 200_000_000;

/// The most iterations that a run is given, and how fast that grows when too few rounds end.
const MOST_STEPS: u64 = 1 << 20;
const STEP_GROWTH: u64 = 8;
/// The rounds that are played with the first number of steps, if none ends.
const TRIES_TO_END: u64 = 4;

const OTHER_SUBGROUP_SIZES: [u32; 2] = [8, 64];

/// Why the search under one setting ended early.
enum Stop {
    Differs(Difference),
    /// With the module that was refused.
    Refused(usize, Obstacle),
}

/// How long to search under one setting.
#[derive(Clone, Copy)]
struct Budget {
    work: u64,
    /// The rounds that are played unless the work is far overspent.
    least: u64,
    /// The rounds in a row that may do nothing new, if all the code is well tried, and if not.
    patience: [u64; 2],
}

struct Search<'a> {
    modules: [&'a Module; 2],
    entry: (&'a str, ExecutionModel),
    options: &'a Options,
    tally: Tally,
    report: EntryReport,
}

pub(crate) fn compare(
    modules: [&Module; 2],
    entry: (&str, ExecutionModel),
    options: &Options,
) -> EntryReport {
    let mut search = Search {
        modules,
        entry,
        options,
        tally: Tally::default(),
        report: EntryReport::new(entry.0, entry.1, Verdict::Agrees),
    };
    search.report.verdict = match search.run() {
        Ok(()) => search.tally.verdict(),
        Err(Stop::Differs(difference)) => Verdict::Differs(difference),
        Err(Stop::Refused(side, obstacle)) => {
            let message = format_args!("{}: {obstacle}", ["A", "B"][side]);
            Verdict::Unknown(Obstacle::new(obstacle.kind(), message))
        }
    };
    search.tally.fill_in(&mut search.report);
    search.report
}

impl Search<'_> {
    fn run(&mut self) -> Result<(), Stop> {
        let usual = Setting {
            constants: self.options.constants.clone(),
            subgroup_size: USUAL_SUBGROUP_SIZE,
        };
        let mut pair = Pair::new(self.modules, self.entry, usual, self.options)?;
        let mut guide = Guide::new(&pair.maps, self.options.seed);
        let has_ports =
            (pair.maker.interface.slots.iter()).any(|it| matches!(it.place, Place::Output(_)));
        let mut stretches = pair.maps.iter().flat_map(|it| &it.stretches);
        self.tally.has_outputs = has_ports || stretches.any(|it| it.writes);
        let effort = u64::from(self.options.effort.get());
        let budget = Budget {
            work: WORK.saturating_mul(effort),
            least: 8,
            patience: [100 * effort, 400 * effort],
        };
        let mut outcome = self.explore(&mut pair, &mut guide, budget);
        if outcome.is_ok() && self.tally.rounds > 0 {
            outcome = self.try_other_settings(&pair, &mut guide, effort);
        }
        self.tally.has_unfinished_code = guide.has_unfinished_code();
        self.report.reach = [A, B].map(|side| guide.reach(side, &pair.maps[side]));
        outcome
    }

    fn try_other_settings(
        &mut self,
        usual: &Pair,
        guide: &mut Guide,
        effort: u64,
    ) -> Result<(), Stop> {
        let all = constants::settings(self.modules[A], &self.options.constants, self.options.seed);
        let mut settings = Vec::from_iter(all.into_iter().map(|constants| Setting {
            constants,
            ..usual.setting
        }));
        // The first few change each thing once.
        let mut least = 3;
        if usual.shaders.iter().any(sees_subgroups) {
            let resized = |subgroup_size| Setting {
                subgroup_size,
                ..usual.setting.clone()
            };
            settings.splice(..0, OTHER_SUBGROUP_SIZES.map(resized));
            least += 1;
        }
        let (count, mut left) = (
            settings.len() as u64,
            WORK_FOR_OTHERS.saturating_mul(effort),
        );
        for (turn, setting) in (0..).zip(settings) {
            if left == 0 && turn >= least {
                break;
            }
            let budget = Budget {
                work: left / (count - turn).min(3),
                least: 4,
                patience: [24 * effort, 64 * effort],
            };
            let pair = Pair::new(self.modules, self.entry, setting.clone(), self.options);
            let outcome = pair.and_then(|mut pair| {
                pair.steps = usual.steps;
                self.explore(&mut pair, guide, budget).map(|()| pair.work)
            });
            match outcome {
                Ok(work) => left = left.saturating_sub(work),
                // Not every value suits a constant.
                Err(Stop::Refused(A, _)) => {}
                Err(Stop::Refused(_, obstacle)) => {
                    let message = format_args!("A runs, and B does not: {obstacle}");
                    return Err(self.under(&setting, Difference::of_interface(message)));
                }
                Err(Stop::Differs(difference)) => return Err(self.under(&setting, difference)),
            }
        }
        Ok(())
    }

    /// Adds to a difference the setting that it needs.
    fn under(&self, setting: &Setting, mut difference: Difference) -> Stop {
        let notes = &mut difference.0.notes;
        if setting.subgroup_size != USUAL_SUBGROUP_SIZE {
            notes.push(format!(
                "this is with subgroups of {}",
                setting.subgroup_size
            ));
        }
        let of_b = constants::declared(self.modules[B]);
        let varied = setting.constants.iter();
        let varied = varied.filter(|it| self.options.constants.get(it.0).is_none());
        let varied = Vec::from_iter(varied.map(|(id, value)| match of_b.contains_key(&id) {
            true => format!("{id}={value}"),
            false => format!("{id}={value} (which B lacks)"),
        }));
        if !varied.is_empty() {
            notes.push(format!(
                "this is with the specialization constants {}",
                varied.join(", ")
            ));
        }
        Stop::Differs(difference)
    }

    fn explore(&mut self, pair: &mut Pair, guide: &mut Guide, budget: Budget) -> Result<(), Stop> {
        let (mut played, mut stale, mut first) = (0, 0, None);
        let mut ledger = Ledger::default();
        while !ledger.is_decided() && !self.is_done(pair, guide, budget, [played, stale]) {
            (played, stale) = (played + 1, stale + 1);
            let mut recipe = Rc::new(guide.next(pair));
            let mut allowed = if played > budget.least {
                budget.work
            } else {
                0
            };
            // If nothing ends, the whole verdict hangs on it. So the mildest inputs get more time.
            let mildest = first.get_or_insert_with(|| recipe.clone());
            let is_stuck = self.tally.rounds == 0 && played == TRIES_TO_END;
            if is_stuck {
                (recipe, allowed) = (mildest.clone(), budget.work.saturating_mul(STEP_GROWTH));
            }
            let usual_steps = pair.steps;
            let round = self.play_to_the_end(pair, guide, &recipe, allowed)?;
            match &round.outcome {
                Outcome::TooLong => {
                    guide.note_unfinished(&pair.maps[A], &round.runs[A]);
                    self.tally.too_long += 1;
                    self.tally.most_steps = self.tally.most_steps.max(pair.steps);
                }
                Outcome::Agrees(agreement) => {
                    self.tally.add(&round.inputs, agreement);
                    let is_new = guide.learn(&pair.maps, &recipe, &round.runs);
                    ledger.add(pair, &recipe, &round, is_new);
                    if is_new {
                        stale = 0;
                    }
                }
                Outcome::Hangs | Outcome::Differs(_) => {
                    let found = (Rc::unwrap_or_clone(recipe), round);
                    if let Some(found) = ledger.doubt(pair, found) {
                        return Err(Stop::Differs(self.explain(pair, found)));
                    }
                }
            }
            if !is_stuck || self.tally.rounds == 0 {
                pair.steps = usual_steps;
            }
        }
        match ledger.settle(pair)? {
            Settled::Stands(found) => return Err(Stop::Differs(self.explain(pair, *found))),
            Settled::Agrees(warning) => self.warn(warning),
        }
        let warning = ledger.look_for_new_faults(pair, budget.work / 2)?;
        self.warn(warning);
        Ok(())
    }

    fn warn(&mut self, warning: Option<String>) {
        let warnings = &mut self.report.warnings;
        warnings.extend(warning.filter(|it| !warnings.contains(it)));
    }

    /// `stale` is the latest rounds that did nothing new.
    fn is_done(
        &self,
        pair: &Pair,
        guide: &Guide,
        budget: Budget,
        [played, stale]: [u64; 2],
    ) -> bool {
        let mut slots = pair.maker.interface.slots.iter();
        let has_inputs = slots.any(|it| !matches!(it.place, Place::Output(_)));
        let is_content = guide.is_content() && self.tally.has_compared();
        let patience = match (has_inputs, self.tally.has_outputs) {
            (true, true) => budget.patience[usize::from(!is_content)],
            (false, true) => budget.patience[0] / 4,
            (_, false) => 0,
        };
        let is_overspent = self.tally.has_compared() && pair.work / STEP_GROWTH >= budget.work;
        played >= budget.least && (stale >= patience || pair.work >= budget.work)
            || played > 0 && is_overspent
    }

    /// Plays a round, and again with more steps if it was cut short in code that no other has tried,
    /// as long as the pair's work stays within what is `allowed`.
    fn play_to_the_end(
        &self,
        pair: &mut Pair,
        guide: &Guide,
        recipe: &Recipe,
        allowed: u64,
    ) -> Result<Round, Stop> {
        let most = MOST_STEPS.saturating_mul(self.options.effort.get().into());
        loop {
            let round = judge::play(pair, recipe, self.options)?;
            let next = round.runs[A].work.saturating_mul(STEP_GROWTH);
            let is_worth_it = matches!(round.outcome, Outcome::TooLong)
                && guide.is_news(A, &pair.maps[A], &round.runs[A]);
            if !is_worth_it || pair.steps >= most || pair.work.saturating_add(next) > allowed {
                return Ok(round);
            }
            pair.steps = (pair.steps * STEP_GROWTH).min(most);
        }
    }

    fn explain(&self, pair: &mut Pair, found: (Recipe, Round)) -> Difference {
        // Simpler inputs must not bring in a fault of A.
        let has_fault = !faults::of(pair, A, &found.1).is_empty();
        let counts =
            |pair: &mut Pair, round: &Round| has_fault || faults::of(pair, A, round).is_empty();
        let (recipe, round) = simplify::simplify(pair, found, self.options, counts);
        let mut difference = round.difference(pair.steps).expect("it still differs");
        if recipe.fill != 0.0 {
            let note = "B uses a value that it never set, and they agree if that is zero";
            difference.0.notes.push(note.into());
            difference.0.needs_checks = true;
        }
        if let Some(finding) = faults::of(pair, A, &round).first() {
            let fault = faults::describe(finding);
            let note = format!("on these inputs A has a fault, which may be the cause: {fault}");
            difference.0.notes.push(note);
        } else if matches!(round.outcome, Outcome::Differs(_))
            && let Some(finding) = faults::of(pair, B, &round).first()
        {
            let note = format!(
                "on these inputs B has a fault: {}",
                faults::describe(finding)
            );
            difference.0.notes.push(note);
        }
        difference
    }
}

fn sees_subgroups(shader: &Shader) -> bool {
    let module = &shader.module;
    let builtins = [
        BuiltIn::SubgroupSize,
        BuiltIn::SubgroupId,
        BuiltIn::NumSubgroups,
        BuiltIn::SubgroupLocalInvocationId,
    ];
    let mut declared =
        (module.variables()).filter_map(|it| module.decoration_literal(it, Decoration::BuiltIn));
    declared.any(|it| builtins.contains(&BuiltIn(it)))
        || shader.has(|op| {
            op.opcode()
                .is_some_and(|it| Family::of(it).sees_subgroups())
        })
}
