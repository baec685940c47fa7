//! Chooses each next recipe from what the earlier ones reached.
//!
//! A recipe is fresh, or varies one that reached rare code, or aims at a comparison that has not yet
//! come out each way. To aim, it looks for one operand among the inputs and puts the other there.

use std::rc::Rc;

use ir_core::ScalarKind;

use super::A;
use super::pair::{Pair, Run};
use crate::Reach;
use crate::inputs::{Class, Recipe, Spot, Style};
use crate::instrument::{Comparison, FILLS, Map, Outcomes};
use crate::random::Random;

/// The rounds that are all fresh.
const OPENING: usize = 10;
/// Code that so many rounds have reached is not rare.
const OFTEN: u32 = 8;
/// A comparison is given up after so many tries that came no nearer.
const TRIES: u32 = 24;
/// The first numbers of each member, among which one is chosen to change.
const LEADING: u32 = 16;
/// The longest that an array grows to meet an index, and the most bytes that it then takes.
const LONGEST: u32 = 1 << 17;
const MOST_ROOM: usize = 1 << 21;
/// The same for a side of an image.
const WIDEST: u32 = 140;

#[derive(Clone, Default)]
struct Visits {
    is_in_unfinished_run: bool,
    rounds: u32,
    latest: Option<Rc<Recipe>>,
}

#[derive(Clone, Default)]
struct Goal {
    seen: Outcomes,
    nearest: Option<(Rc<Recipe>, [f64; 2])>,
    tries: u32,
    is_float: bool,
}

impl Goal {
    fn is_open(&self) -> bool {
        self.nearest.is_some() && self.seen.contains(&false) && self.tries < TRIES
    }
}

pub(super) struct Guide {
    random: Random,
    fresh: usize,
    /// For each stretch of A, and of B.
    visits: [Vec<Visits>; 2],
    goals: [Vec<Goal>; 2],
    /// A recipe that is known to be worth a round.
    waiting: Option<Recipe>,
    /// The farthest index into an array, and column and row of an image, that one was made for.
    farthest: [u32; 3],
}

impl Guide {
    pub(super) fn new(maps: &[Map; 2], seed: u64) -> Self {
        let goal = |it: &Comparison| Goal {
            is_float: it.kind == ScalarKind::Float,
            ..Goal::default()
        };
        Self {
            random: Random::new(seed, 1),
            fresh: 0,
            visits: (maps.each_ref()).map(|it| vec![Visits::default(); it.stretches.len()]),
            goals: (maps.each_ref()).map(|it| it.comparisons.iter().map(goal).collect()),
            waiting: None,
            farthest: [0; 3],
        }
    }

    /// Whether all the code has been reached often.
    pub(super) fn is_content(&self) -> bool {
        self.visits.iter().flatten().all(|it| it.rounds >= OFTEN)
    }

    /// Whether a run reached code that no finished round has.
    pub(super) fn is_news(&self, side: usize, map: &Map, run: &Run) -> bool {
        let mut stretches = map.stretches.iter().zip(&self.visits[side]);
        stretches.any(|(stretch, visits)| visits.rounds == 0 && run.trace[stretch.word] > 0)
    }

    /// Takes note of a run of A that did not end.
    pub(super) fn note_unfinished(&mut self, map: &Map, run: &Run) {
        for (stretch, visits) in map.stretches.iter().zip(&mut self.visits[A]) {
            visits.is_in_unfinished_run |= run.trace[stretch.word] > 0;
        }
    }

    /// Whether some code of A has run, but only in rounds that could not be compared.
    pub(super) fn has_unfinished_code(&self) -> bool {
        (self.visits[A].iter()).any(|it| it.is_in_unfinished_run && it.rounds == 0)
    }

    /// Takes note of a round that agreed, and says whether it did anything new.
    pub(super) fn learn(&mut self, maps: &[Map; 2], recipe: &Rc<Recipe>, runs: &[Run]) -> bool {
        let mut is_new = false;
        for (side, (map, Run { trace, .. })) in maps.iter().zip(runs).enumerate() {
            for (stretch, visits) in map.stretches.iter().zip(&mut self.visits[side]) {
                if trace[stretch.word] > 0 {
                    is_new |= visits.rounds == 0;
                    visits.rounds += 1;
                    visits.latest = Some(recipe.clone());
                }
            }
            for (comparison, goal) in map.comparisons.iter().zip(&mut self.goals[side]) {
                let (outcomes, operands) = (comparison.outcomes(trace), comparison.operands(trace));
                if !outcomes.contains(&true) {
                    continue;
                }
                let seen = [0, 1, 2].map(|it| goal.seen[it] || outcomes[it]);
                let gap = |[left, right]: [f64; 2]| (left - right).abs();
                let best = goal.nearest.as_ref().map(|it| gap(it.1));
                if seen != goal.seen || best.is_none_or(|it| it.is_nan() || gap(operands) <= it) {
                    goal.nearest = Some((recipe.clone(), operands));
                }
                if seen != goal.seen {
                    (goal.seen, goal.tries, is_new) = (seen, 0, true);
                }
            }
        }
        self.waiting = self.grown(recipe, &maps[0], &runs[0].trace);
        is_new
    }

    /// The recipe with room for what the run reached for, if that was farther than before.
    fn grown(&mut self, recipe: &Recipe, map: &Map, trace: &[u32]) -> Option<Recipe> {
        let mut past = |at: usize, words: &[usize], size: usize, most: u32| {
            let indexes = words.iter().map(|&word| trace[word]);
            let index = indexes.filter(|&it| it < most).max()?;
            (index as usize >= size && index > self.farthest[at] * 3 / 2).then(|| {
                self.farthest[at] = index;
                index + index / 8 + 2
            })
        };
        let mut grown = recipe.clone();
        if let Some(length) = past(0, &map.open_indexes, recipe.length, LONGEST) {
            (grown.length, grown.room) = (length as usize + 16, MOST_ROOM);
        }
        for (axis, side) in grown.image_size[..2].iter_mut().enumerate() {
            *side = past(1 + axis, &map.coordinates[axis], *side as usize, WIDEST).unwrap_or(*side);
        }
        (grown != *recipe).then_some(grown)
    }

    pub(super) fn next(&mut self, pair: &mut Pair) -> Recipe {
        if let Some(recipe) = self.waiting.take() {
            return recipe;
        }
        let guided = match self.random.below(5) {
            _ if self.fresh < OPENING => None,
            0 | 1 => self.aimed(pair).or_else(|| self.varied(pair)),
            2 | 3 => self.varied(pair),
            _ => None,
        };
        guided.unwrap_or_else(|| {
            self.fresh += 1;
            Recipe::fresh(&pair.maker.interface, self.fresh - 1, &mut self.random)
        })
    }

    /// One that reached rare code, with a few changes. `None` if no code is rare.
    fn varied(&mut self, pair: &mut Pair) -> Option<Recipe> {
        let reached = Vec::from_iter(self.visits.iter().flatten().filter(|it| it.rounds > 0));
        let most = reached.iter().map(|it| it.rounds).max()?;
        let rare = Vec::from_iter(reached.iter().filter(|it| 2 * it.rounds < most));
        let drawn = (0..3).filter_map(|_| self.random.among(&rare));
        let mut recipe = Recipe::clone(drawn.min_by_key(|it| it.rounds)?.latest.as_ref()?);
        let spots = spots(pair, &recipe, |it| it.ordinal < LEADING);
        for _ in 0..=self.random.below(4) {
            self.change(&mut recipe, &spots, pair);
        }
        recipe.fill = self.random.pick(FILLS);
        Some(recipe)
    }

    fn change(&mut self, recipe: &mut Recipe, spots: &[Spot], pair: &Pair) {
        let (random, maker) = (&mut self.random, &pair.maker);
        let size = recipe.invocations(&maker.interface);
        match (random.below(10), random.among(spots)) {
            (0, _) | (_, None) => recipe.extent = Recipe::any_extent(&maker.interface, random),
            (1..=6, Some(spot)) => {
                let style = Style::any(spot.class, size, random);
                recipe.styles.insert(spot.member, (style, random.bits()));
                recipe.edits.retain(|key, _| key.0 != spot.member);
            }
            (_, Some(spot)) => {
                let (old, is_float) = (spot.number.to_f64(), spot.number.ty().is_float());
                let harvested = match is_float {
                    true => maker.harvest.float(random),
                    false => maker.harvest.integer(random) as f64,
                };
                let new = random.pick([
                    harvested,
                    harvested,
                    old + 1.0,
                    old - 1.0,
                    old * 2.0,
                    old / 4.0,
                ]);
                recipe.edits.insert((spot.member, spot.ordinal), new);
            }
        }
    }

    fn aimed(&mut self, pair: &mut Pair) -> Option<Recipe> {
        let mut open = Vec::from_iter(self.goals.iter_mut().flatten().filter(|it| it.is_open()));
        let random = &mut self.random;
        let drawn = (0..2).map(|_| random.below(open.len()));
        let drawn = drawn.filter(|&it| it < open.len());
        // To be exactly equal is the least likely to open new code.
        let chosen = drawn.max_by_key(|&it| !open[it].seen[0] || !open[it].seen[2])?;
        let goal = &mut *open[chosen];
        goal.tries += 1;
        let (recipe, operands @ [left, right]) = goal.nearest.clone()?;
        let unseen = Vec::from_iter((0..3).filter(|&it| !goal.seen[it]));
        let step = match goal.is_float {
            true => left.abs().max(right.abs()).max(0.1) * random.pick([0.01, 0.3, 1.0]),
            false => random.pick([1.0, 1.0, 1.0, 5.0]),
        };
        // What must be added to the left operand.
        let shift = right - left + step * (*random.among(&unseen)? as f64 - 1.0);
        let mut recipe = Recipe::clone(&recipe);
        let matches = |it: &Spot| operands.contains(&it.number.to_f64());
        let spots = spots(pair, &recipe, |it| {
            it.ordinal < LEADING || it.ordinal < 1_024 && matches(it)
        });
        let (matching, others): (Vec<Spot>, _) = spots.iter().partition(|it| matches(it));
        if let Some(spot) = random.among(&matching).filter(|_| !random.one_in(4)) {
            let value = spot.number.to_f64();
            let is_left = value == left && (value != right || random.one_in(2));
            set(
                &mut recipe,
                spot,
                if is_left {
                    value + shift
                } else {
                    value - shift
                },
                random,
            );
        } else if random.one_in(4) && widen(&mut recipe, right.max(left), pair, random) {
            // One operand may be a coordinate.
        } else if let Some(spot) = random.among(&others).filter(|_| random.one_in(2)) {
            let value = spot.number.to_f64();
            let scaled = [
                value * (left + shift) / left,
                value * (right - shift) / right,
            ];
            let new = random.pick([
                value + shift,
                value - shift,
                scaled[0],
                scaled[1],
                left + shift,
            ]);
            set(&mut recipe, spot, new, random);
        } else {
            self.change(&mut recipe, &spots, pair);
        }
        Some(recipe)
    }

    pub(super) fn reach(&self, side: usize, map: &Map) -> Reach {
        let mut reach = Reach::default();
        let mut missed = Vec::new();
        for (stretch, visits) in map.stretches.iter().zip(&self.visits[side]) {
            reach.instructions += stretch.instructions;
            if visits.rounds > 0 {
                reach.reached += stretch.instructions;
            } else if stretch.instructions > 0 {
                missed.push(&stretch.place);
            }
        }
        missed.sort_by_key(|it| (&it.source, &it.function));
        missed.dedup();
        reach.missed = missed.iter().map(|it| it.to_string()).collect();
        reach.missed.retain(|it| !it.is_empty());
        reach
    }
}

fn spots(pair: &mut Pair, recipe: &Recipe, is_wanted: impl Fn(&Spot) -> bool) -> Vec<Spot> {
    let (mut spots, mut count) = (Vec::new(), 0);
    // If it cannot be made, its round will say so.
    _ = pair.maker.make(recipe, &mut |spot| {
        count += 1;
        if is_wanted(&spot) {
            spots.push(spot);
        }
    });
    pair.charge(count * 16);
    spots
}

/// Sets one number, or all of its member.
fn set(recipe: &mut Recipe, spot: &Spot, value: f64, random: &mut Random) {
    let is_data = !matches!(spot.class, Class::Count | Class::Parameter);
    if !value.is_finite() || value.abs() > 1e12 {
        recipe.seed = random.bits();
    } else if random.one_in(if is_data { 2 } else { 6 }) {
        recipe.styles.insert(spot.member, (Style::Same(value), 0));
        recipe.edits.retain(|key, _| key.0 != spot.member);
    } else {
        recipe.edits.insert((spot.member, spot.ordinal), value);
    }
}

/// Makes the run go past a coordinate on one axis, if that is not too far.
fn widen(recipe: &mut Recipe, coordinate: f64, pair: &Pair, random: &mut Random) -> bool {
    const FARTHEST: f64 = 1_100.0;
    let interface = &pair.maker.interface;
    let axes = match interface.stage {
        ir_core::ExecutionModel::Vertex => 1,
        ir_core::ExecutionModel::Fragment => 2,
        _ => 3,
    };
    let is_in_reach = (2.0..FARTHEST).contains(&coordinate);
    if is_in_reach {
        let axis = random.below(axes);
        let count = (coordinate * random.pick([1.0, 1.25])) as u32 + 2;
        recipe.extent = [1; 3];
        recipe.extent[axis] = count.div_ceil(interface.workgroup_size[axis].max(1));
        recipe.length = recipe.length.max(count as usize + 16);
    }
    is_in_reach
}
