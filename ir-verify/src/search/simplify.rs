//! Makes the inputs that show a difference easier to read and to run again.

use super::judge::{self, Outcome, Round};
use super::pair::Pair;
use crate::Options;
use crate::inputs::Recipe;

type Step = fn(&mut Recipe, &Round);

const STEPS: [Step; 5] = [
    |recipe, _| recipe.fill = 0.0,
    |recipe, _| recipe.sets_builtins = false,
    |recipe, round| {
        if let Outcome::Differs(suspects) = &round.outcome {
            let part = &round.inputs.parts[suspects[0].part];
            recipe.model = part.invocation_of(suspects[0].index);
        }
    },
    |recipe, _| {
        if recipe.model.is_none() {
            recipe.extent = [1; 3];
        }
    },
    |recipe, round| {
        let extent = round.inputs.extent.into_iter().product::<u32>() as usize;
        recipe.length = recipe.length.min(extent.max(64));
    },
];

/// Takes each step after which the two still differ, and `counts` says that the difference does.
pub(super) fn simplify(
    pair: &mut Pair,
    (mut recipe, mut round): (Recipe, Round),
    options: &Options,
    mut counts: impl FnMut(&mut Pair, &Round) -> bool,
) -> (Recipe, Round) {
    for step in STEPS {
        let mut simpler = recipe.clone();
        step(&mut simpler, &round);
        if simpler != recipe
            && let Ok(again) = judge::play(pair, &simpler, options)
            && matches!(again.outcome, Outcome::Differs(_) | Outcome::Hangs)
            && counts(pair, &again)
        {
            (recipe, round) = (simpler, again);
        }
    }
    (recipe, round)
}
