//! Unrolling of loops that end after a known number of trips.
//!
//! ```text
//! loop 0u {
//!   (%i): branch_if (%i >= 2u) exit_loop            store (access %a, 0u), %x
//!   store (access %a, %i), %x               =>      store (access %a, 1u), %x
//!   next_iteration (%i + 1u)
//! }
//! ```
//!
//! A round unrolls the innermost loops that it can, and then folds. So a loop is judged by its size
//! with its inner loops unrolled, and an inner loop gets another turn once its bounds are constant.

mod expand;
mod gain;
mod tables;
mod trips;

use ir_core::{Block, ConstructKind, Join, Loop, LoopControl, Module, Step};

use self::trips::Simulator;
use crate::edit::{NESTING, PHI_EDGES, copy_cost, editable_bodies, is_continuing, pinned_values};
use crate::memory::Memory;
use crate::sweep::{Rules, sweep};

/// Each level of a nest takes one.
const ROUNDS: usize = 12;

/// A module gains at most this many instructions, plus [`GROWTH`] times its own.
const ALLOWANCE: u64 = 1 << 16;
const GROWTH: u64 = 4;

/// How many instructions may be looked at for each that may be copied.
const EFFORT: u64 = 16;

/// How long a loop is once it is unrolled.
#[derive(Clone, Copy)]
struct Length {
    /// How often the continuing block is reached.
    trips: u64,
    /// Those that do not fold.
    instructions: u64,
}

impl Length {
    /// For a loop that loses only its own tests and jumps.
    const PLAIN: Self = Self::new(16, 256);
    /// For a loop whose counter indexes a local array, which may then become values.
    const INDEXING: Self = Self::new(256, 8_192);
    /// For a loop that is marked `Unroll`.
    const MARKED: Self = Self::new(1_024, 32_768);

    const fn new(trips: u64, instructions: u64) -> Self {
        Self {
            trips,
            instructions,
        }
    }

    fn fits(self, most: Self) -> bool {
        self.trips <= most.trips && self.instructions <= most.instructions
    }
}

/// Replaces each short loop whose trips can be counted with a copy of its body for each trip.
///
/// Counters must be values and not variables, so run [`optimize`](crate::optimize) first. Run it
/// again afterwards to turn into values the arrays that the counters indexed. If any loop is
/// unrolled, constants and branches are folded throughout the module.
///
/// | a loop | is unrolled up to |
/// | --- | --- |
/// | marked `DontUnroll` | never |
/// | marked `Unroll` | 1,024 trips and 32,768 instructions |
/// | whose counter indexes a local or private array, or a vector | 256 and 8,192 |
/// | any other | 16 and 256 |
///
/// The module gains at most 65,536 instructions plus 4 times its own. A loop may also `break`,
/// `continue` or return on conditions that are not known. It stays if it continues from inside a
/// `Switch`, or lies in a continuing block.
pub fn unroll(module: &mut Module) -> bool {
    unroll_by(module, Rules::ALL)
}

/// Unrolls and then optimises, for the executor, which must get the very bits from the result that
/// it gets from the module. So no arithmetic on floats is folded, and what is undefined is zero.
#[doc(hidden)]
pub fn unroll_exactly(module: &mut Module) -> bool {
    let (mut rules, mut memory) = (Rules::ALL, Memory::default());
    (rules.floats, rules.trusts_indexes) = (false, false);
    for value in module.all_values() {
        if crate::fold::is_undef(module, value) && memory.is_data(module, value) {
            let zero = module.null(module.type_of(value));
            module.replace_all_uses(value, zero);
        }
    }
    if !unroll_by(module, rules) {
        return false;
    }
    let is_bare = |&it: &ir_core::Inst| {
        module.op(it) == ir_core::InstKind::Var.into() && module.operands(it).is_empty()
    };
    for inst in Vec::from_iter(module.walk_functions().filter(is_bare)) {
        let ty = module.pointee(module.type_of(crate::edit::result(module, inst)));
        if let Some(ty) = ty.filter(|&it| memory.contents(module, it).is_data) {
            let zero = module.null(ty);
            module.set_operands(inst, &[zero.into()]);
        }
    }
    crate::optimize::optimize_by(module, rules);
    true
}

fn unroll_by(module: &mut Module, rules: Rules) -> bool {
    let code = module.walk_functions();
    let size: u64 = code.map(|inst| copy_cost(module, inst)).sum();
    let free_ids = u64::from(ir_core::limits::ID_BOUND / 2).saturating_sub(size);
    let budget = free_ids.min(ALLOWANCE + GROWTH * size);
    let mut unroller = Unroller {
        memory: Memory::default(),
        simulator: Simulator::new(module, EFFORT * budget, rules.floats),
        budget,
    };
    let mut changed = false;
    for _ in 0..ROUNDS {
        let mut progress = false;
        for body in editable_bodies(module) {
            progress |= unroller.unroll_innermost(module, body);
        }
        if !progress {
            break;
        }
        sweep(module, rules);
        changed = true;
    }
    if changed {
        tables::initialize(module, &mut unroller.memory);
    }
    changed
}

struct Unroller {
    memory: Memory,
    simulator: Simulator,
    /// The instructions that may still be added.
    budget: u64,
}

/// What a walk has passed.
#[derive(Clone, Copy, Default)]
struct Tally {
    instructions: u64,
    unrolled: usize,
}

impl Unroller {
    fn unroll_innermost(&mut self, module: &mut Module, body: Block) -> bool {
        let (mut tally, mut open) = (Tally::default(), Vec::new());
        let (mut deepest, mut continuing_blocks) = (0, 0);
        let mut step = Some(Step::Enter(body));
        while let Some(current) = step {
            step = module.next_step(current);
            match current {
                Step::Enter(block) => continuing_blocks += u32::from(is_continuing(module, block)),
                Step::Leave(block) => continuing_blocks -= u32::from(is_continuing(module, block)),
                Step::Inst(inst) => {
                    tally.instructions += copy_cost(module, inst);
                    if module.op(inst).construct().is_some() {
                        open.push(tally);
                        deepest = deepest.max(open.len());
                    }
                }
                Step::End(construct) => {
                    let start = open.pop().expect("the construct has begun");
                    if let ConstructKind::Loop(it) = construct.kind(module)
                        && start.unrolled == tally.unrolled
                        && continuing_blocks == 0
                        && deepest < NESTING
                        && let size = tally.instructions - start.instructions
                        && let Some(copies) = self.admit(module, it, size)
                    {
                        expand::expand(module, it, copies);
                        tally.unrolled += 1;
                    }
                }
            }
        }
        tally.unrolled > 0
    }

    /// How many copies stand for the loop, if it is to be unrolled. They then come off the budget.
    fn admit(&mut self, module: &Module, it: Loop, size: u64) -> Option<u64> {
        let hints = it.construct().hints(module);
        let control = hints.first().and_then(|it| it.literal()).unwrap_or(0);
        let is_marked = |with: LoopControl| control & with.0 != 0;
        let (continuing, end) = (it.continuing(module), Join::After(it.into()));
        let repeats = module.jumps_to(Join::Start(continuing)).next().is_some();
        // Only data can differ from one edge of a join to the next.
        let mut carried = (continuing.params(module).iter()).chain(module.join_values(end));
        if is_marked(LoopControl::DontUnroll)
            || !repeats
            || pinned_values(module, it.into()).next().is_some()
            || !carried.all(|&value| self.memory.is_data(module, value))
        {
            return None;
        }
        self.simulator.spend(size)?;
        let most = if is_marked(LoopControl::Unroll) {
            Length::MARKED
        } else if gain::fixes_an_index(module, it) {
            Length::INDEXING
        } else {
            Length::PLAIN
        };
        let length = self.simulator.measure(module, it, size, most)?;
        // The last copy is there for the test that leaves.
        let copies = length.trips + 1;
        let left = self.budget.checked_sub(length.trips * size)?;
        let exits = module.jumps_to(end).count() as u64;
        let is_admitted = exits * copies <= PHI_EDGES as u64 && expand::can_expand(module, it);
        is_admitted.then(|| {
            self.budget = left;
            copies
        })
    }
}
