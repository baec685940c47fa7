//! Specialization constants that share an id, as a workgroup's size and a constant often do.
//!
//! An `@id` belongs to one override, so the others are made from that one. If their defaults
//! differ, it starts as a number that stands for "not set".
//!
//! ```text
//! size = 1 @SpecId(0)            @id(0) override spec_0: u32 = UNSET;
//! width = 8 @SpecId(0)     =>    override size = select(spec_0, 1u, spec_0 == UNSET);
//!                                override width = select(spec_0, 8u, spec_0 == UNSET);
//! ```

use ir_core::conventions::{Axis, WorkgroupSize, WorkgroupSizes};
use ir_core::hash::FastSet;
use ir_core::{Declaration, Decoration, Module, Opcode, Operand, Scalar, ScalarKind, Value};

use wgsl_lang::Fact;

use super::Lowered;
use super::specialization::forget_id;
use crate::Output;
use crate::error::{Error, Result};
use crate::support::scalar_name;

/// The bits that stand for "not set". They are no size of a workgroup, a finite float, and a
/// number that nobody would choose.
const UNSET: u32 = wgsl_lang::UNSET;
const UNSET_HALF: u16 = 0xfbd3;

#[derive(Clone, Copy)]
struct Twin {
    id: u32,
    value: Value,
    scalar: Scalar,
    default: u64,
}

impl Twin {
    /// A constant of a type that WGSL lacks is left to be refused where it is used.
    fn of(module: &Module, declaration: Declaration) -> Option<Self> {
        let Declaration::Inst(inst) = declaration else {
            return None;
        };
        let value = module.result(inst)?;
        let default = module.spec_default_bits(value)?;
        let id = module.decoration_literal(value, Decoration::SpecId)?;
        let scalar = module.numeric(module.type_of(value))?.scalar;
        scalar_name(scalar).is_ok().then_some(Self {
            id,
            value,
            scalar,
            default,
        })
    }
}

pub(super) fn merge(lowered: &mut Lowered<'_>, output: &mut Output) -> Result<()> {
    if !lowered.survey.work.specialization {
        return Ok(());
    }
    let module = &*lowered.module;
    let mut all = Vec::from_iter(
        module
            .declarations()
            .iter()
            .filter_map(|&it| Twin::of(module, it)),
    );
    // Linked texts may give their overrides the same ids, which mean nothing where the name is the key.
    let name = |it: &Twin| {
        let is_key = lowered.authored.has(it.value, Fact::ByName);
        module.name(it.value).filter(|_| is_key).map(String::from)
    };
    all.sort_by_cached_key(|it| (it.id, name(it)));
    let groups = all
        .chunk_by(|a, b| a.id == b.id && name(a) == name(b))
        .filter(|it| it.len() > 1);
    let groups = Vec::from_iter(groups.map(|twins| (twins, name(&twins[0]))));
    if groups.is_empty() {
        return Ok(());
    }
    let sizes = workgroup_axes(module);
    let sources: Result<Vec<_>> = lowered.edit(|module, _| {
        let each = groups.iter().map(|(twins, key)| {
            let source = merge_group(module, twins, &sizes, output)?;
            key.iter().for_each(|it| module.set_name(source, it));
            Ok(source)
        });
        each.collect()
    })?;
    for ((twins, key), source) in groups.iter().zip(sources?) {
        for twin in twins.iter().filter(|it| it.value != source) {
            lowered.authored.forget(twin.value);
        }
        if key.is_some() && twins.iter().all(|it| it.value != source) {
            lowered.authored.key_by_name(source);
        }
    }
    Ok(())
}

/// The constants that are a workgroup's size along an axis.
fn workgroup_axes(module: &Module) -> FastSet<Value> {
    let (sizes, mut constants) = (WorkgroupSizes::new(module), FastSet::default());
    for entry in module.entry_points() {
        if let Some(WorkgroupSize::Axes(axes)) = sizes.of(module, entry.function) {
            constants.extend(axes.into_iter().filter_map(|axis| match axis {
                Axis::Specialized(value) => Some(value),
                Axis::Fixed(_) => None,
            }));
        }
    }
    constants
}

/// Gives the constant that keeps the id.
fn merge_group(
    module: &mut Module,
    twins: &[Twin],
    sizes: &FastSet<Value>,
    output: &mut Output,
) -> Result<Value> {
    let Twin {
        id, value: first, ..
    } = twins[0];
    let halves = twins.iter().filter(|it| it.scalar.width == 16).count();
    if halves != 0 && halves != twins.len() {
        let feature = "specialization constants of one id and different widths";
        return Err(Error::unsupported(module, first, feature));
    }
    // An integer can carry the bits of any other type.
    let is_float = |it: &&Twin| it.scalar.kind == ScalarKind::Float;
    let integer = twins.iter().find(|it| it.scalar.is_int());
    let floats = twins.iter().filter(is_float).count();
    let mut source = *integer.unwrap_or(&twins[0]);
    let has_one_default = twins.iter().all(|it| it.default == source.default);
    let has_one_type = twins.iter().all(|it| it.scalar == source.scalar);
    let mut is_unset = None;
    if !has_one_default || integer.is_none() && !has_one_type {
        if integer.is_none() && floats != twins.len() {
            source.scalar = Scalar::U32;
        }
        let bits = if halves > 0 { UNSET_HALF.into() } else { UNSET };
        is_unset = Some(declare_source(module, &mut source, bits));
        let cannot_be_chosen = |it: &Twin| sizes.contains(&it.value);
        if integer.or(twins.iter().find(is_float)).is_some() && !twins.iter().any(cannot_be_chosen)
        {
            let what = format!(
                "the specialization constants of id {id} have different defaults, \
                 so the value with the bits {bits:#x} now means that it is not set: \
                     `--spec` fixes one value for all"
            );
            output.warn(module, first, what);
        }
    }
    if floats != 0 && floats != twins.len() {
        let what = format!(
            "the specialization constants of id {id} have different types, \
             so its override is an integer that holds their bits"
        );
        output.warn(module, first, what);
    }
    for twin in twins.iter().filter(|it| it.value != source.value) {
        follow(module, twin, &source, is_unset);
    }
    Ok(source.value)
}

/// Makes `source` a new constant that starts as `unset`. It gives the test for that value.
fn declare_source(module: &mut Module, source: &mut Twin, unset: u32) -> Value {
    let ty = module.scalar_type(source.scalar);
    let inst = module.declare(Opcode::SpecConstant, Some(ty), &[Operand::Literal(unset)]);
    source.value = module.result(inst).expect("it has a type");
    module.decorate(source.value, Decoration::SpecId, &[source.id]);
    module.set_name(source.value, &format!("spec_{}", source.id));
    let unset = module.scalar_constant(ty, unset.into());
    let equal = if source.scalar.is_int() {
        Opcode::IEqual
    } else {
        Opcode::FOrdEqual
    };
    let is_unset = derive(module, equal, Scalar::BOOL, &[source.value, unset]);
    module.set_name(is_unset, &format!("spec_{}_is_unset", source.id));
    is_unset
}

/// Makes a constant an expression of `source`.
fn follow(module: &mut Module, twin: &Twin, source: &Twin, is_unset: Option<Value>) {
    let ty = module.type_of(twin.value);
    let (mut opcode, mut args) = (Opcode::Bitcast, vec![source.value]);
    if twin.scalar == Scalar::BOOL && source.scalar != Scalar::BOOL {
        opcode = Opcode::INotEqual;
        args.push(module.zero(module.type_of(source.value)));
    }
    if let Some(is_unset) = is_unset {
        let given = match twin.scalar == source.scalar {
            true => source.value,
            false => derive(module, opcode, twin.scalar, &args),
        };
        (opcode, args) = (
            Opcode::Select,
            vec![is_unset, module.scalar_constant(ty, twin.default), given],
        );
    }
    let inst = module.def_inst(twin.value).expect("it is declared");
    module.rewrite(inst, Opcode::SpecConstantOp, &operation(opcode, &args));
    forget_id(module, twin.value);
}

fn derive(module: &mut Module, opcode: Opcode, scalar: Scalar, args: &[Value]) -> Value {
    let ty = module.scalar_type(scalar);
    let inst = module.declare(Opcode::SpecConstantOp, Some(ty), &operation(opcode, args));
    module.result(inst).expect("it has a type")
}

/// The operands of an `OpSpecConstantOp`.
fn operation(opcode: Opcode, args: &[Value]) -> Vec<Operand> {
    let args = args.iter().map(|&it| Operand::from(it));
    [Operand::Literal(opcode.0.into())]
        .into_iter()
        .chain(args)
        .collect()
}
