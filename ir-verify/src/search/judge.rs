//! Plays one round, and decides whether what differs in it counts.

use ir_data::{Number, NumberType, Tolerance};

use super::pair::{Pair, Run};
use super::{A, B, Stop};
use crate::inputs::{Inputs, Recipe};
use crate::instrument::{FILLS, Jitter, KEPT, Knobs};
use crate::report::Details;
use crate::{Difference, Options, Part, Place};

/// B may be this many times as far from A as the jitter took A from itself.
const MARGIN: f64 = 4.0;
/// A number that moves by more than this share of itself, or of 1, is no longer near.
const NEAR: f64 = 0.01;
/// B may take this many times as many steps as A was given.
const PATIENCE: u64 = 8;

/// A number on which the two differ.
#[derive(Clone, Copy, Debug)]
pub(super) struct Suspect {
    pub(super) part: usize,
    pub(super) index: usize,
    numbers: [Number; 2],
    /// The farthest that rounding has moved A's.
    spread: f64,
}

pub(super) enum Outcome {
    /// A did not end, so there is nothing to hold B to.
    TooLong,
    Agrees(Agreement),
    /// A ended, and B did not.
    Hangs,
    Differs(Vec<Suspect>),
}

#[derive(Default)]
pub(super) struct Agreement {
    /// For each part, the numbers that A wrote and B matched.
    pub(super) matched: Vec<u64>,
    /// Those on which B is far off, as rounding can make A too.
    pub(super) unstable: Vec<Suspect>,
    /// Those that A leaves undefined.
    pub(super) undefined: Vec<Suspect>,
}

pub(super) struct Round {
    pub(super) inputs: Inputs,
    /// A's, and B's if A ended.
    pub(super) runs: Vec<Run>,
    pub(super) outcome: Outcome,
}

pub(super) fn play(pair: &mut Pair, recipe: &Recipe, options: &Options) -> Result<Round, Stop> {
    let (inputs, steps) = (pair.make(recipe)?, pair.steps);
    let mut runs = vec![pair.run(A, &inputs, recipe.fill, steps)?];
    let mut outcome = Outcome::TooLong;
    if runs[A].has_ended {
        runs.push(pair.run(B, &inputs, recipe.fill, steps * PATIENCE)?);
        let mut case = Case {
            pair,
            inputs: &inputs,
            runs: &runs,
            fill: recipe.fill,
            suspects: Vec::new(),
            agreement: Agreement::default(),
        };
        outcome = case.judge(options)?;
    }
    Ok(Round {
        inputs,
        runs,
        outcome,
    })
}

struct Case<'a> {
    pair: &'a mut Pair,
    inputs: &'a Inputs,
    runs: &'a [Run],
    fill: f32,
    suspects: Vec<Suspect>,
    agreement: Agreement,
}

impl Case<'_> {
    fn judge(&mut self, options: &Options) -> Result<Outcome, Stop> {
        if !self.runs[B].has_ended {
            return Ok(Outcome::Hangs);
        }
        for part in 0..self.inputs.parts.len() {
            let matched = self.compare(part, options.tolerance);
            self.agreement.matched.push(matched);
        }
        self.excuse_undefined()?;
        if options.tolerance.is_none() {
            self.excuse_rounding(options.seed);
            self.excuse_narrow_escapes(options.seed);
        }
        if self.suspects.is_empty() {
            return Ok(Outcome::Agrees(std::mem::take(&mut self.agreement)));
        }
        // A pixel that only one keeps explains all its other outputs.
        let parts = &self.inputs.parts;
        (self.suspects).sort_by_key(|it| parts[it.part].place() != Place::Output(KEPT));
        Ok(Outcome::Differs(std::mem::take(&mut self.suspects)))
    }

    /// Adds the suspects in one part, and counts the numbers that A wrote and B matched.
    fn compare(&mut self, part: usize, tolerance: Option<Tolerance>) -> u64 {
        let before = &self.inputs.parts[part];
        let [a, b] = [A, B].map(|side| &self.runs[side].after.parts[part]);
        let is_kept = before.place() == Place::Output(KEPT);
        if a.bytes() == before.bytes() && b.bytes() == before.bytes() && !is_kept {
            return 0;
        }
        let (old, ours) = (before.numbers(), a.numbers());
        let theirs = (a.bytes() != b.bytes()).then(|| b.numbers());
        let is_port = matches!(before.place(), Place::Output(_));
        let mut matched = 0;
        for (index, &number) in ours.iter().enumerate() {
            let other = theirs.as_ref().map_or(number, |it| it[index]);
            let accepts =
                || (tolerance.unwrap_or(usual_tolerance(number.ty()))).accepts(number, other);
            if number == other || !is_kept && accepts() {
                let is_unset = is_port && is_fill(number, self.fill);
                matched += u64::from(is_kept || number != old[index] && !is_unset);
            } else {
                self.suspects.push(Suspect {
                    part,
                    index,
                    numbers: [number, other],
                    spread: 0.0,
                });
            }
        }
        matched
    }

    /// Sets aside the suspects that change in A with what stands for its undefined values.
    fn excuse_undefined(&mut self) -> Result<(), Stop> {
        for fill in FILLS {
            if fill == self.fill || self.suspects.is_empty() {
                continue;
            }
            let other = self.pair.run(A, self.inputs, fill, self.pair.steps)?;
            let mut numbers = Numbers::of(&other.after);
            let is_undefined = |it: &mut Suspect| {
                !other.has_ended || !Tolerance::EXACT.accepts(it.numbers[A], numbers.at(it))
            };
            (self.agreement.undefined).extend(self.suspects.extract_if(.., is_undefined));
        }
        Ok(())
    }

    /// Sets aside the suspects on which B comes back to A if its own rounding changes. B has then
    /// landed in a range so narrow that no jitter of A's happened to.
    fn excuse_narrow_escapes(&mut self, seed: u64) {
        const TURNS: usize = 4;
        const NEARER: f64 = 10.0;
        for jitter in Jitter::all(seed)
            .filter(|it| !it.moves_short_numbers)
            .take(TURNS)
        {
            let is_far = |it: &Suspect| !is_near(it.numbers[A], it.numbers[B]);
            if !self.suspects.iter().any(is_far) {
                break;
            }
            let knobs = Knobs {
                fill: self.fill,
                jitter: Some(jitter),
            };
            let Some(other) = self.pair.run_jittered(B, self.inputs, knobs, &self.runs[B]) else {
                continue;
            };
            let mut numbers = Numbers::of(&other);
            let comes_back = |it: &mut Suspect| {
                let ([a, b], moved) = (it.numbers, numbers.at(it));
                is_far(it) && is_near(a, moved) && NEARER * distance(a, moved) <= distance(a, b)
            };
            (self.agreement.unstable).extend(self.suspects.extract_if(.., comes_back));
        }
    }

    /// Clears the suspects that rounding moves about as far in A.
    fn excuse_rounding(&mut self, seed: u64) {
        for jitter in Jitter::all(seed) {
            if self.suspects.is_empty() {
                break;
            }
            let knobs = Knobs {
                fill: self.fill,
                jitter: Some(jitter),
            };
            let Some(other) = self.pair.run_jittered(A, self.inputs, knobs, &self.runs[A]) else {
                continue;
            };
            let mut numbers = Numbers::of(&other);
            let is_explained = |it: &mut Suspect| {
                let moved = numbers.at(it);
                if !jitter.moves_short_numbers || is_near(it.numbers[A], moved) {
                    it.spread = it.spread.max(distance(it.numbers[A], moved));
                }
                distance(it.numbers[A], it.numbers[B]) <= MARGIN * it.spread
            };
            for cleared in self.suspects.extract_if(.., is_explained) {
                match is_near(cleared.numbers[A], cleared.numbers[B]) {
                    true => self.agreement.matched[cleared.part] += 1,
                    false => self.agreement.unstable.push(cleared),
                }
            }
        }
    }
}

/// The numbers of one run, decoded a part at a time.
struct Numbers<'a> {
    parts: &'a [Part],
    decoded: Option<(usize, Vec<Number>)>,
}

impl<'a> Numbers<'a> {
    fn of(memory: &'a Inputs) -> Self {
        Self {
            parts: &memory.parts,
            decoded: None,
        }
    }

    fn at(&mut self, suspect: &Suspect) -> Number {
        self.decoded.take_if(|it| it.0 != suspect.part);
        let decode = || (suspect.part, self.parts[suspect.part].numbers());
        self.decoded.get_or_insert_with(decode).1[suspect.index]
    }
}

/// What any float may be off by, with no more questions asked.
fn usual_tolerance(ty: NumberType) -> Tolerance {
    match ty.bytes() {
        // Not in units of the last place, since the bits of a small integer are a denormal.
        8 => Tolerance::EXACT.with_relative(32.0 * f64::EPSILON),
        4 => Tolerance::EXACT.with_relative(32.0 * f64::from(f32::EPSILON)),
        2 => Tolerance::EXACT.with_ulps(2),
        _ => Tolerance::EXACT,
    }
}

fn is_fill(number: Number, fill: f32) -> bool {
    let ty = number.ty();
    match ty.is_float() {
        true => number == ty.nearest(fill.into()),
        false => number == ty.read(&(fill as i64).to_le_bytes()),
    }
}

fn distance(a: Number, b: Number) -> f64 {
    match (
        a.to_integer(),
        b.to_integer(),
        (a.to_f64() - b.to_f64()).abs(),
    ) {
        (Some(a), Some(b), _) => a.abs_diff(b) as f64,
        _ if Tolerance::EXACT.accepts(a, b) => 0.0,
        (_, _, distance) if distance.is_finite() && a.ty() == b.ty() => distance,
        _ => f64::INFINITY,
    }
}

fn is_near(a: Number, b: Number) -> bool {
    let distance = distance(a, b);
    distance.is_finite() && distance <= NEAR * a.to_f64().abs().max(1.0)
}

impl Suspect {
    /// As in `binding 0:1 ("sums"), values[3]: A gives 8, and B gives 9`.
    pub(super) fn describe(&self, inputs: &Inputs) -> String {
        let (part, [a, b]) = (&inputs.parts[self.part], self.numbers);
        let discarder = [(a, "A"), (b, "B")]
            .into_iter()
            .find(|it| part.is_untouched(it.0));
        if let Some((_, side)) = discarder {
            let pixel = part.invocation(self.index, inputs.stage);
            return format!("only {side} discards {pixel}");
        }
        let name = part
            .name()
            .map(|it| format!(" ({it:?})"))
            .unwrap_or_default();
        let (place, path) = (part.place(), part.path(self.index, inputs.stage));
        format!("{place}{name}, {path}: A gives {a}, and B gives {b}")
    }
}

impl Round {
    /// The difference that it shows, if it shows one.
    pub(super) fn difference(&self, steps: u64) -> Option<Difference> {
        let mut details = Details::default();
        match &self.outcome {
            Outcome::TooLong | Outcome::Agrees(_) => return None,
            Outcome::Hangs => {
                let most = steps * PATIENCE;
                details.message =
                    format!("A ends within {steps} loop iterations, and B not within {most}");
            }
            Outcome::Differs(suspects) => {
                let first = suspects[0];
                let place = self.inputs.parts[first.part].place();
                details.message = first.describe(&self.inputs);
                details.found = (place != Place::Output(KEPT)).then_some((place, first.numbers));
                if suspects.len() > 1 {
                    let count = suspects.len();
                    details
                        .notes
                        .push(format!("{count} numbers differ on these inputs"));
                }
            }
        }
        details.inputs = Some(self.inputs.clone());
        Some(Difference(Box::new(details)))
    }
}
