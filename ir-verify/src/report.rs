//! What a comparison found.

use std::fmt;

use ir_core::ExecutionModel;
use ir_data::Number;

use crate::{Inputs, Place};

/// What came of comparing two modules.
#[derive(Clone, Debug)]
#[must_use]
pub struct Report(pub(crate) Vec<EntryReport>);

impl Report {
    /// Whether there is an entry point, and each one ran and agreed.
    pub fn agrees(&self) -> bool {
        let agrees = |it: &EntryReport| matches!(it.verdict, Verdict::Agrees);
        !self.0.is_empty() && self.0.iter().all(agrees)
    }

    /// A's entry points, and then those that only B has.
    pub fn entry_points(&self) -> &[EntryReport] {
        &self.0
    }
}

/// What came of comparing one entry point.
#[derive(Clone, Debug)]
pub struct EntryReport {
    name: String,
    stage: ExecutionModel,
    pub(crate) verdict: Verdict,
    pub(crate) rounds: u64,
    pub(crate) numbers: u64,
    pub(crate) reach: [Reach; 2],
    pub(crate) warnings: Vec<String>,
}

impl EntryReport {
    pub(crate) fn new(name: &str, stage: ExecutionModel, verdict: Verdict) -> Self {
        Self {
            name: name.into(),
            stage,
            verdict,
            rounds: 0,
            numbers: 0,
            reach: Default::default(),
            warnings: Vec::new(),
        }
    }

    /// The entry point's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its stage.
    pub fn stage(&self) -> ExecutionModel {
        self.stage
    }

    /// Whether the two agree.
    pub fn verdict(&self) -> &Verdict {
        &self.verdict
    }

    /// On how many sets of inputs both ran to their end, and agreed.
    pub fn rounds(&self) -> u64 {
        self.rounds
    }

    /// How many numbers A wrote in those rounds, on which B agreed.
    pub fn numbers_compared(&self) -> u64 {
        self.numbers
    }

    /// How much of A those rounds reached, and how much of B.
    pub fn reach(&self) -> &[Reach; 2] {
        &self.reach
    }

    /// What was set aside and why, in sentences.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }
}

/// Whether two versions of an entry point agree.
#[derive(Clone, Debug)]
pub enum Verdict {
    /// Outputs were compared, and none differed.
    Agrees,
    /// B does not do what A does.
    Differs(Difference),
    /// They could not be compared.
    Unknown(Obstacle),
}

/// How much of an entry point ran, with the functions that it calls.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Reach {
    /// The instructions that ran.
    pub reached: usize,
    /// All the instructions.
    pub instructions: usize,
    /// Where those that did not run are, as in `in function "main" at blur.comp:12`, if the module says.
    pub missed: Vec<String>,
}

/// The first way in which B was seen to depart from A. It prints as a sentence.
#[derive(Clone, Debug)]
pub struct Difference(pub(crate) Box<Details>);

#[derive(Clone, Debug, Default)]
pub(crate) struct Details {
    pub(crate) message: String,
    pub(crate) found: Option<(Place, [Number; 2])>,
    pub(crate) inputs: Option<Inputs>,
    pub(crate) notes: Vec<String>,
    pub(crate) needs_checks: bool,
}

impl Difference {
    pub(crate) fn of_interface(message: impl fmt::Display) -> Self {
        Self(Box::new(Details {
            message: message.to_string(),
            ..Details::default()
        }))
    }

    /// The resource or output that differs, if that is the difference.
    pub fn place(&self) -> Option<Place> {
        self.0.found.map(|it| it.0)
    }

    /// The first number there that differs: A's, and B's.
    pub fn numbers(&self) -> Option<[Number; 2]> {
        self.0.found.map(|it| it.1)
    }

    /// The memory before the run that shows it. A changed interface needs none.
    pub fn inputs(&self) -> Option<&Inputs> {
        self.0.inputs.as_ref()
    }

    /// Whether only a checked run of those inputs shows it, as when B uses a value that it never set.
    pub fn needs_checks(&self) -> bool {
        self.0.needs_checks
    }

    /// What else is known of its cause, in sentences.
    pub fn notes(&self) -> &[String] {
        &self.0.notes
    }
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.message)
    }
}

/// Why two modules could not be compared.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Obstacle {
    kind: ObstacleKind,
    message: String,
}

/// What kind of thing stood in the way.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ObstacleKind {
    /// The executor cannot run a module, or its inputs cannot be made.
    Refused,
    /// A ran out of steps on all the inputs.
    OutOfSteps,
    /// A has outputs, and no inputs led it to write one.
    NothingWritten,
    /// The two differ where rounding alone changes the result as much, too often to set that aside.
    Unstable,
    /// The two differ where A's result is undefined, too often to set that aside.
    Undefined,
}

impl Obstacle {
    pub(crate) fn new(kind: ObstacleKind, message: impl fmt::Display) -> Self {
        let message = message.to_string();
        Self { kind, message }
    }

    pub(crate) fn refused(message: impl fmt::Display) -> Self {
        Self::new(ObstacleKind::Refused, message)
    }

    /// What kind of thing it is.
    pub fn kind(&self) -> ObstacleKind {
        self.kind
    }
}
