//! The random tree from which a program is written.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::strategy::Union;

/// How deeply constructs and calls nest.
const DEPTH: u32 = 4;

/// The choices of one step or body. Zero always picks the plainest option.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Dice {
    pub(super) faces: [u8; 24],
    thrown: usize,
}

impl Dice {
    pub(super) fn below(&mut self, count: usize) -> usize {
        let (lap, at) = (
            self.thrown / self.faces.len(),
            self.thrown % self.faces.len(),
        );
        self.thrown += 1;
        usize::from(self.faces[at].rotate_left(3 * lap as u32)) % count
    }

    pub(super) fn one_in(&mut self, count: usize) -> bool {
        self.below(count) == count - 1
    }

    pub(super) fn choose<T: Clone>(&mut self, options: &[T]) -> T {
        options[self.below(options.len())].clone()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    /// Mixes a visible value into the result.
    Observe,
    Arithmetic,
    Builtin,
    Logic,
    Float,
    Composite,
    /// Writes an earlier instruction again.
    Repeat,
    Declare,
    Chain,
    Load,
    Store,
    Image,
    Line,
    /// Calls a function that an earlier step defined.
    CallAgain,
    /// Defines a function from its body, and calls it.
    Call,
    /// A conditional branch with no merge.
    Leave,
    /// A new block, with nothing else changed.
    Split,
    /// An arm that is never taken and ends in `OpUnreachable`.
    Trap,
    If,
    /// A selection whose bodies may branch to later ones.
    Ladder,
    Switch,
    /// Its bodies are the header, the body, the continue construct, and the arm that leaves.
    Loop,
    SingleBlockLoop,
    /// A body that nothing branches to.
    Orphan,
}

impl Kind {
    pub(super) fn ends_block(self) -> bool {
        use Kind::*;
        matches!(
            self,
            Leave | Split | Trap | If | Ladder | Switch | Loop | SingleBlockLoop | Orphan
        )
    }
}

/// Each kind with its weight, and the least and most bodies that it has.
const KINDS: &[(Kind, u32, usize, usize)] = &[
    (Kind::Observe, 14, 0, 0),
    (Kind::Arithmetic, 12, 0, 0),
    (Kind::Builtin, 6, 0, 0),
    (Kind::Logic, 4, 0, 0),
    (Kind::Float, 2, 0, 0),
    (Kind::Composite, 5, 0, 0),
    (Kind::Repeat, 3, 0, 0),
    (Kind::Declare, 3, 0, 0),
    (Kind::Chain, 5, 0, 0),
    (Kind::Load, 4, 0, 0),
    (Kind::Store, 6, 0, 0),
    (Kind::Image, 6, 0, 0),
    (Kind::Line, 1, 0, 0),
    (Kind::CallAgain, 3, 0, 0),
    (Kind::Leave, 12, 0, 0),
    (Kind::Split, 1, 0, 0),
    (Kind::Trap, 1, 0, 0),
    (Kind::Call, 5, 1, 1),
    (Kind::If, 14, 2, 2),
    (Kind::Ladder, 3, 2, 5),
    (Kind::Switch, 6, 1, 4),
    (Kind::Loop, 11, 4, 4),
    (Kind::SingleBlockLoop, 1, 1, 1),
    (Kind::Orphan, 1, 1, 1),
];

#[derive(Clone, Debug)]
pub(super) struct Step {
    pub(super) kind: Kind,
    pub(super) dice: Dice,
    pub(super) bodies: Vec<Body>,
}

impl Step {
    /// A body that shrinking has cut off counts as empty.
    pub(super) fn body(&self, index: usize) -> &Body {
        static EMPTY: Body = Body {
            dice: Dice {
                faces: [0; 24],
                thrown: 0,
            },
            steps: Vec::new(),
        };
        self.bodies.get(index).unwrap_or(&EMPTY)
    }
}

#[derive(Clone, Debug)]
pub(super) struct Body {
    pub(super) dice: Dice,
    pub(super) steps: Vec<Step>,
}

fn dice() -> impl Strategy<Value = Dice> {
    // The tree has its own shrinker, so the faces need none.
    Just(()).prop_perturb(|(), mut random| {
        let mut dice = Dice::default();
        random.fill_bytes(&mut dice.faces);
        dice
    })
}

fn bodies(steps: BoxedStrategy<Step>, least: usize, most: usize) -> BoxedStrategy<Body> {
    (dice(), vec(steps, least..=most))
        .prop_map(|(dice, steps)| Body { dice, steps })
        .boxed()
}

fn steps(depth: u32) -> BoxedStrategy<Step> {
    let inner = depth.checked_sub(1).map(|depth| bodies(steps(depth), 0, 4));
    let options = KINDS.iter().filter_map(|&(kind, weight, least, most)| {
        let bodies = match most {
            0 => Just(Vec::new()).boxed(),
            _ => vec(inner.clone()?, least..=most).boxed(),
        };
        let step = (dice(), bodies).prop_map(move |(dice, bodies)| Step { kind, dice, bodies });
        Some((weight, step))
    });
    Union::new_weighted(options.collect()).boxed()
}

/// The entry point's body.
pub(super) fn sketches() -> BoxedStrategy<Body> {
    bodies(steps(DEPTH), 3, 6)
}
