//! Counts a loop's trips by running it on what is constant.
//!
//! A branch whose condition is not known goes both ways, so the count is the most that any
//! invocation can make.

use ir_core::hash::FastMap;
use ir_core::{
    Block, ConstructKind, Inst, InstKind, Join, Loop, Module, Op, Scalar, Step, Terminator,
    TypeKind, Value,
};
use smallvec::SmallVec;

use super::Length;
use crate::accounting::{Role, is_pinned, roles};
use crate::fold::{FloatModes, fold_scalar, is_float};
use crate::memory::can_compute;

/// The bits of a scalar, if they are known.
type Known = Option<u64>;

pub(super) struct Simulator {
    /// `None` if no arithmetic on floats is folded.
    floats: Option<FloatModes>,
    /// How many more instructions may be looked at, in all loops together.
    fuel: u64,
    values: FastMap<Value, Known>,
    /// For each join that this trip has jumped to, what all those jumps agree on.
    arrivals: FastMap<Join, SmallVec<[Known; 8]>>,
    /// The instructions so far that will not fold.
    instructions: u64,
    /// This trip has met a branch whose way is known.
    has_decided: bool,
}

impl Simulator {
    pub(super) fn new(module: &Module, fuel: u64, folds_floats: bool) -> Self {
        Self {
            floats: folds_floats.then(|| FloatModes::of(module)),
            fuel,
            values: FastMap::default(),
            arrivals: FastMap::default(),
            instructions: 0,
            has_decided: false,
        }
    }

    /// Accounts for a look at so many instructions, unless the fuel has run out.
    pub(super) fn spend(&mut self, instructions: u64) -> Option<()> {
        self.fuel = self.fuel.checked_sub(instructions)?;
        Some(())
    }

    /// The length of a loop of `size` instructions, if it surely ends within `most`.
    pub(super) fn measure(
        &mut self,
        module: &Module,
        it: Loop,
        size: u64,
        most: Length,
    ) -> Option<Length> {
        let (body, continuing) = (it.body(module), it.continuing(module));
        (self.values, self.arrivals) = Default::default();
        self.instructions = 0;
        self.arrive(module, it.inst(module), Join::Start(body));
        let mut trips = 0;
        self.has_decided = true;
        while self.enter(module, Join::Start(body)) {
            // A trip that decides nothing shows a bound that is not constant.
            std::mem::take(&mut self.has_decided).then_some(())?;
            self.spend(size)?;
            self.run(module, body.block());
            if self.enter(module, Join::Start(continuing)) {
                self.run(module, continuing.block());
                trips += 1;
            }
            (Length::new(trips, self.instructions).fits(most)).then_some(())?;
        }
        Some(Length::new(trips, self.instructions))
    }

    fn known(&self, module: &Module, value: Value) -> Known {
        let computed = self.values.get(&value).copied();
        computed.unwrap_or_else(|| module.constant_bits(value))
    }

    fn arrive(&mut self, module: &Module, edge: Inst, join: Join) {
        let args = module.edge_args(edge, join).iter();
        let args: SmallVec<_> = args.map(|it| self.known(module, it.value()?)).collect();
        let agreed = self.arrivals.entry(join).or_insert_with(|| args.clone());
        for (agreed, arg) in agreed.iter_mut().zip(args) {
            *agreed = agreed.filter(|&bits| Some(bits) == arg);
        }
    }

    /// Gives a join its values, and returns whether anything has jumped to it.
    fn enter(&mut self, module: &Module, join: Join) -> bool {
        let Some(args) = self.arrivals.remove(&join) else {
            return false;
        };
        for (&value, arg) in module.join_values(join).iter().zip(args) {
            let arg = arg.filter(|_| !is_pinned(module, value));
            self.values.insert(value, arg);
        }
        true
    }

    fn run(&mut self, module: &Module, block: Block) {
        let leave = |inst| module.block_of(inst).map(Step::Leave);
        let mut step = Some(Step::Enter(block));
        while let Some(current) = step.filter(|&it| it != Step::Leave(block)) {
            step = match current {
                Step::Enter(inner) if self.is_untaken(module, inner) => Some(Step::Leave(inner)),
                Step::Inst(inst) if matches!(module.op(inst), Op::Ordinary(InstKind::Loop(_))) => {
                    // Nothing jumps out of an inner loop but to its end, and its results stay unknown.
                    let blocks = module.op(inst).construct().map(|it| it.blocks(module));
                    let code = blocks.into_iter().flatten().flat_map(|&it| module.walk(it));
                    self.instructions += code.count() as u64;
                    module.step_over(inst)
                }
                Step::Inst(inst) if !self.goes_on_after(module, inst) => leave(inst),
                Step::End(construct) if !self.enter(module, Join::After(construct)) => {
                    leave(construct.inst(module))
                }
                _ => module.next_step(current),
            };
        }
    }

    /// Whether `block` is the arm of an `If` that its condition rules out.
    fn is_untaken(&self, module: &Module, block: Block) -> bool {
        let parent = module.parent_construct(block).map(|it| it.kind(module));
        let Some(ConstructKind::If(it)) = parent else {
            return false;
        };
        let condition = self.known(module, module.arg(it.inst(module), 0));
        condition == Some(u64::from(block != it.true_block(module)))
    }

    /// Runs one instruction, and returns whether the rest of its block may be reached.
    fn goes_on_after(&mut self, module: &Module, inst: Inst) -> bool {
        match module.op(inst) {
            Op::Ordinary(InstKind::If(_)) => _ = self.decide(module, inst, true),
            Op::Ordinary(InstKind::BranchIf { when, jump }) => {
                let is_taken = self.decide(module, inst, when);
                if is_taken != Some(false) {
                    self.arrive(module, inst, jump.target(module));
                }
                return is_taken != Some(true);
            }
            Op::Terminator(Terminator::Jump(jump)) => {
                self.arrive(module, inst, jump.target(module))
            }
            Op::Terminator(Terminator::NextIteration(it)) => {
                self.arrive(module, inst, Join::Start(it.body(module)));
            }
            Op::Terminator(Terminator::BreakIf { when, target }) => {
                if self.decide(module, inst, when) != Some(true) {
                    self.arrive(module, inst, Join::Start(target.body(module)));
                }
            }
            _ => {
                let bits = self.fold(module, inst);
                if let Some(result) = module.result(inst) {
                    self.values.insert(result, bits);
                }
                // Debug information must not change which loops are unrolled.
                self.instructions += u64::from(bits.is_none() && !module.is_debug_info(inst));
            }
        }
        true
    }

    /// Whether the condition of a branch equals `when`, if that is known.
    fn decide(&mut self, module: &Module, branch: Inst, when: bool) -> Option<bool> {
        let condition = self.known(module, module.arg(branch, 0));
        self.has_decided |= condition.is_some();
        self.instructions += u64::from(condition.is_none());
        condition.map(|bits| (bits != 0) == when)
    }

    /// Folds only what `simplify` folds too, so the copies go the ways that were foreseen.
    fn fold(&self, module: &Module, inst: Inst) -> Known {
        let result = module.result(inst)?;
        let known = |arg| self.known(module, arg).filter(|_| !is_pinned(module, arg));
        let args: SmallVec<[u64; 3]> = module.args(inst).map(known).collect::<Option<_>>()?;
        let scalar = |value| -> Option<Scalar> {
            let ty = module.type_of(value);
            let is_folded = self
                .floats
                .map_or(!is_float(module, ty), |it| it.are_default_for(module, ty));
            let is_plain = is_folded && can_compute(module, ty);
            match module.type_kind(ty) {
                TypeKind::Scalar(scalar) if is_plain => Some(scalar),
                _ => None,
            }
        };
        let (op, first) = (module.op(inst), module.args(inst).next()?);
        let is_inexact = matches!(op, Op::Ordinary(InstKind::Builtin(_)))
            && is_float(module, module.type_of(first));
        (!is_inexact && roles(module, result).all(Role::survives_rewriting)).then_some(())?;
        fold_scalar(op, scalar(first)?, scalar(result)?, &args)
    }
}
