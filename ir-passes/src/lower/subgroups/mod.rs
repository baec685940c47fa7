//! Subgroup operations and builtins that a language lacks, in terms of ballots and shuffles.

mod ballots;
mod masks;
mod scans;

use ir_core::conventions::Family;
use ir_core::{
    Builder, BuiltIn, GroupOperation, Inst, Module, Opcode, Operand, Scalar, Scope, Value, Version,
};

use self::scans::Scans;
use super::{inputs, replace};
use crate::edit::result;

/// What [`lower_subgroups`] removes. The default is nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct SubgroupOptions(u16);

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Old,
    Elect,
    AllEqual,
    BallotQueries,
    Masks,
    Scans,
    Clusters,
    Rotate,
    QuadIndexes,
}

impl SubgroupOptions {
    /// The default, for a constant to start from.
    pub const fn new() -> Self {
        Self(0)
    }

    /// The operations of `SPV_KHR_shader_ballot` and `SPV_KHR_subgroup_vote` become SPIR-V 1.3's.
    #[must_use]
    pub const fn without_old_operations(self) -> Self {
        self.without(Kind::Old)
    }

    /// `Elect` becomes a count of the active lanes before this one.
    #[must_use]
    pub const fn without_elect(self) -> Self {
        self.without(Kind::Elect)
    }

    /// `AllEqual` becomes a broadcast and a vote.
    #[must_use]
    pub const fn without_all_equal(self) -> Self {
        self.without(Kind::AllEqual)
    }

    /// The operations that count, find or pick a ballot's bits become arithmetic.
    #[must_use]
    pub const fn without_ballot_queries(self) -> Self {
        self.without(Kind::BallotQueries)
    }

    /// `SubgroupEqMask` and its four siblings are worked out from the lane.
    #[must_use]
    pub const fn without_masks(self) -> Self {
        self.without(Kind::Masks)
    }

    /// Scans other than sums and products become shuffles.
    #[must_use]
    pub const fn without_scans(self) -> Self {
        self.without(Kind::Scans)
    }

    /// Clustered reductions become shuffles.
    #[must_use]
    pub const fn without_clusters(self) -> Self {
        self.without(Kind::Clusters)
    }

    /// A rotation becomes a shuffle.
    #[must_use]
    pub const fn without_rotate(self) -> Self {
        self.without(Kind::Rotate)
    }

    /// A quad broadcast whose index is not a constant from 0 to 3 chooses among all four.
    #[must_use]
    pub const fn without_quad_indexes(self) -> Self {
        self.without(Kind::QuadIndexes)
    }

    const fn without(self, kind: Kind) -> Self {
        Self(self.0 | 1 << kind as u8)
    }

    fn lacks(self, kind: Kind) -> bool {
        self.without(kind) == self
    }

    /// Whether [`lower_subgroups`] would rewrite an instruction.
    #[doc(hidden)]
    #[inline]
    pub fn rewrites(self, module: &Module, inst: Inst, opcode: Opcode) -> bool {
        // The builder cannot work on the numbers of extensions.
        let mut values = module.args(inst).chain(module.result(inst));
        kind_of(module, inst, opcode).is_some_and(|it| self.lacks(it))
            && values.all(|it| module.numeric(module.type_of(it)).is_some())
    }

    /// Whether [`lower_subgroups`] would work out a variable.
    #[doc(hidden)]
    pub fn computes(self, module: &Module, variable: Value) -> bool {
        self.lacks(Kind::Masks) && masks::mask_builtin(module, variable).is_some()
    }
}

#[inline]
fn kind_of(module: &Module, inst: Inst, opcode: Opcode) -> Option<Kind> {
    use {GroupOperation as G, Opcode as O};
    let kind = match opcode {
        O::SubgroupBallotKHR
        | O::SubgroupFirstInvocationKHR
        | O::SubgroupReadInvocationKHR
        | O::SubgroupAllKHR
        | O::SubgroupAnyKHR
        | O::SubgroupAllEqualKHR => return Some(Kind::Old),
        O::GroupNonUniformElect => Kind::Elect,
        O::GroupNonUniformAllEqual => Kind::AllEqual,
        O::GroupNonUniformRotateKHR => Kind::Rotate,
        O::GroupNonUniformQuadBroadcast => match module.constant_bits(module.arg(inst, 2)) {
            Some(0..4) => return None,
            _ => Kind::QuadIndexes,
        },
        _ if Family::of(opcode) == Family::BallotQuery => Kind::BallotQueries,
        _ => match (
            scans::Operator::of(opcode)?,
            scans::operation_of(module, inst)?,
        ) {
            (_, G::ClusteredReduce) if module.args(inst).count() == 3 => Kind::Clusters,
            (it, G::InclusiveScan | G::ExclusiveScan) if !it.is_sum_or_product() => Kind::Scans,
            _ => return None,
        },
    };
    let scope = module.constant_bits(module.arg(inst, 0));
    (scope == Some(Scope::Subgroup.0.into())).then_some(kind)
}

/// Rewrites the operations and builtins that `options` names, and says whether there were any.
///
/// The results are right whichever invocations are active. A module from before SPIR-V 1.3 that
/// needs its operations becomes one of that version. A mask stays if its pointer is passed on or
/// chosen.
pub fn lower_subgroups(module: &mut Module, options: &SubgroupOptions) -> bool {
    let chosen = Vec::from_iter(module.walk_functions().filter_map(|inst| {
        let opcode = module.op(inst).opcode()?;
        options
            .rewrites(module, inst, opcode)
            .then_some((inst, opcode))
    }));
    let mut scans = Scans::default();
    for &(inst, opcode) in &chosen {
        let b = &mut Builder::before(module, inst);
        let value = match kind_of(b, inst, opcode) {
            Some(Kind::Scans | Kind::Clusters) => scans.call(b, inst, opcode),
            Some(Kind::Elect) => elect(b),
            Some(Kind::Rotate) => rotate(b, inst),
            Some(Kind::QuadIndexes) => choose_in_quad(b, inst),
            _ => ballots::expand(b, inst, opcode),
        };
        replace(module, inst, value);
    }
    if !chosen.is_empty() {
        module.set_version(module.version().max(Version::V1_3));
    }
    let has_masks = options.lacks(Kind::Masks) && masks::compute_masks(module);
    let changed = has_masks || !chosen.is_empty();
    if changed {
        inputs::complete_interfaces(module);
        module.forget_uses();
    }
    changed
}

fn builtin_input(b: &mut Builder<'_>, builtin: BuiltIn) -> Value {
    inputs::load_builtin(b, builtin, Scalar::U32.vec(1))
}

fn shuffle(b: &mut Builder<'_>, value: Value, lane: Value) -> Value {
    let ty = b.type_of(value);
    b.apply(
        Opcode::GroupNonUniformShuffle,
        ty,
        (Scope::Subgroup.0, value, lane),
    )
}

fn elect(b: &mut Builder<'_>) -> Value {
    let scan = Operand::Literal(GroupOperation::ExclusiveScan.0);
    let operands = [
        b.value(Scope::Subgroup.0).into(),
        scan,
        b.value(1u32).into(),
    ];
    let before = b.emit(Opcode::GroupNonUniformIAdd, Scalar::U32, &operands);
    b.eq(before, 0u32)
}

/// The size of a cluster or of a subgroup is a power of two.
fn rotate(b: &mut Builder<'_>, inst: Inst) -> Value {
    let (value, delta, cluster) = (b.arg(inst, 1), b.arg(inst, 2), b.args(inst).nth(3));
    let lane = builtin_input(b, BuiltIn::SubgroupLocalInvocationId);
    let size = match cluster {
        Some(size) => b.convert(Scalar::U32, size),
        None => builtin_input(b, BuiltIn::SubgroupSize),
    };
    let (delta, low) = (b.convert(Scalar::U32, delta), b.sub(size, 1u32));
    let moved = b.add(lane, delta);
    let mut source = b.and(moved, low);
    if cluster.is_some() {
        let high = b.not(low);
        let start = b.and(lane, high);
        source = b.or(start, source);
    }
    shuffle(b, value, source)
}

/// A shuffle would not do, since helper invocations need not take part in one.
fn choose_in_quad(b: &mut Builder<'_>, inst: Inst) -> Value {
    let (ty, value, index) = (b.type_of(result(b, inst)), b.arg(inst, 1), b.arg(inst, 2));
    let index = b.convert(Scalar::U32, index);
    let from = |b: &mut Builder<'_>, lane: u32| {
        b.apply(
            Opcode::GroupNonUniformQuadBroadcast,
            ty,
            (Scope::Subgroup.0, value, lane),
        )
    };
    let first = from(b, 0);
    (1..4).fold(first, |chosen, lane| {
        let (other, is_it) = (from(b, lane), b.eq(index, lane));
        b.select(is_it, other, chosen)
    })
}
