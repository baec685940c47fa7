//! Rules for the instructions that only move parts of composites about.
//!
//! Each part is traced back to where it was computed, and the instruction is rebuilt from there.
//! One instruction always becomes one, so the ones in between can only become dead.

use ir_core::conventions::Family;
use ir_core::{Module, Op, Opcode, Operand, Type, TypeKind, Value};
use smallvec::{SmallVec, smallvec};

use super::{Operands, Simpler};
use crate::accounting::{Role, roles};
use crate::edit::operands_of;
use crate::fold::{constant_part_of, fold_constant, is_undef};

/// How many instructions a part is traced through.
const TRACE_STEPS: usize = 64;

/// A part of a value. With an empty path it is the value itself.
#[derive(Clone, PartialEq)]
struct Part {
    whole: Value,
    path: SmallVec<[u32; 4]>,
}

pub(super) fn only_moves(op: Op) -> bool {
    // These two change the type or the number of the parts, which no rule here follows.
    let is_followed = |it| {
        !matches!(
            it,
            Opcode::CopyLogical | Opcode::CompositeConstructReplicateEXT
        )
    };
    op.opcode()
        .is_some_and(|it| Family::of(it) == Family::Composite && is_followed(it))
}

fn literals(operands: &[Operand]) -> impl Iterator<Item = u32> + Clone {
    operands.iter().filter_map(|operand| operand.literal())
}

fn lane_count(module: &Module, ty: Type) -> Option<u32> {
    match module.type_kind(ty) {
        TypeKind::Vector { count, .. } => Some(count),
        _ => None,
    }
}

pub(super) fn simplify(
    module: &mut Module,
    op: Op,
    ty: Type,
    operands: &[Operand],
) -> Option<Simpler> {
    let opcode = op.opcode()?;
    let first = operands.first()?.value()?;
    let constant_lane = |module: &Module| {
        let lane = module.constant_bits(operands.last()?.value()?)?;
        let count = lane_count(module, module.type_of(first))?;
        (lane < count.into()).then_some(Operand::Literal(lane as u32))
    };
    match opcode {
        Opcode::CopyObject => Some(Simpler::Value(first)),
        Opcode::VectorExtractDynamic => {
            let operands = smallvec![operands[0], constant_lane(module)?];
            Some(Simpler::Inst(Opcode::CompositeExtract.into(), operands))
        }
        Opcode::VectorInsertDynamic => {
            let operands = smallvec![operands[1], operands[0], constant_lane(module)?];
            Some(Simpler::Inst(Opcode::CompositeInsert.into(), operands))
        }
        Opcode::CompositeExtract => {
            let path = literals(operands).collect();
            Some(extract(trace(module, Part { whole: first, path }).0))
        }
        _ if lane_count(module, ty).is_some() => rebuild_vector(module, opcode, ty, operands),
        Opcode::CompositeConstruct => reunite(module, ty, operands),
        Opcode::CompositeInsert => {
            let whole = operands[1].value()?;
            let there = Part {
                whole,
                path: literals(operands).collect(),
            };
            let put = Part {
                whole: first,
                path: SmallVec::new(),
            };
            (is_undef(module, first) || trace(module, there).0 == trace(module, put).0)
                .then_some(Simpler::Value(whole))
        }
        _ => None,
    }
}

fn extract(part: Part) -> Simpler {
    if part.path.is_empty() {
        return Simpler::Value(part.whole);
    }
    let indices = part.path.into_iter().map(Operand::Literal);
    let operands = [part.whole.into()].into_iter().chain(indices);
    Simpler::Inst(Opcode::CompositeExtract.into(), operands.collect())
}

/// Where the part at `path` of an instruction's result comes from, among its operands.
fn source(
    module: &Module,
    opcode: Opcode,
    ty: Type,
    operands: &[Operand],
    path: &[u32],
) -> Option<Part> {
    let part = |operand: Operand, path: &[u32]| {
        Some(Part {
            whole: operand.value()?,
            path: path.into(),
        })
    };
    let lanes_of = |operand: &Operand| lane_count(module, module.type_of(operand.value()?));
    match (opcode, path) {
        (Opcode::CompositeExtract, _) => {
            let path = literals(operands)
                .chain(path.iter().copied())
                .collect::<SmallVec<[_; 4]>>();
            part(operands[0], &path).filter(|_| path.len() <= TRACE_STEPS)
        }
        (Opcode::CompositeInsert, _) => {
            let place: SmallVec<[u32; 4]> = literals(operands).collect();
            match path.strip_prefix(&place[..]) {
                Some(rest) => part(operands[0], rest),
                None if place.starts_with(path) => None,
                None => part(operands[1], path),
            }
        }
        (Opcode::VectorShuffle, &[lane]) => {
            let chosen = operands.get(2 + lane as usize)?.literal()?;
            match chosen.checked_sub(lanes_of(&operands[0])?) {
                None => part(operands[0], &[chosen]),
                Some(lane) if lane < lanes_of(&operands[1])? => part(operands[1], &[lane]),
                Some(_) => part(operands[0], &[0]),
            }
        }
        (Opcode::CompositeConstruct, &[mut lane]) if lane_count(module, ty).is_some() => {
            for operand in operands {
                match lanes_of(operand) {
                    None if lane == 0 => return part(*operand, &[]),
                    Some(count) if lane < count => return part(*operand, &[lane]),
                    count => lane -= count.unwrap_or(1),
                }
            }
            None
        }
        (Opcode::CompositeConstruct, &[index, ref rest @ ..]) => {
            module.part_type(ty, index)?;
            part(*operands.get(index as usize)?, rest)
        }
        _ => None,
    }
}

/// The earliest place where a part is found, and the last value on the way that is just that part.
fn trace(module: &mut Module, mut part: Part) -> (Part, Option<Value>) {
    let mut alone = None;
    for _ in 0..TRACE_STEPS {
        if part.path.is_empty() {
            alone = Some(part.whole);
        }
        if roles(module, part.whole).any(|it| matches!(it, Role::NonUniform | Role::Unknown)) {
            break;
        }
        if let Some(&index) = part.path.first()
            && let Some(inner) = constant_part_of(module, part.whole, index)
        {
            part.whole = inner;
            part.path.remove(0);
            continue;
        }
        let earlier = module.def_op(part.whole).and_then(|(op, operands)| {
            source(
                module,
                op.opcode()?,
                module.type_of(part.whole),
                operands,
                &part.path,
            )
        });
        let Some(earlier) = earlier else {
            break;
        };
        part = earlier;
    }
    (part, alone)
}

/// A struct, array or matrix that is built from all the parts of another, in order, is that one.
fn reunite(module: &Module, ty: Type, operands: &[Operand]) -> Option<Simpler> {
    let extracted = |operand: &Operand| {
        operands_of(module, operand.value()?, Opcode::CompositeExtract)?.split_last()
    };
    let (_, parent) = extracted(operands.first()?)?;
    let in_order = (0..)
        .zip(operands)
        .all(|(index, operand)| extracted(operand) == Some((&Operand::Literal(index), parent)));
    let whole = parent.first()?.value()?;
    let found = literals(parent).try_fold(module.type_of(whole), |it, index| {
        module.part_type(it, index)
    })?;
    let is_whole = in_order && found == ty && module.part_count(ty)? == operands.len() as u64;
    is_whole.then(|| {
        extract(Part {
            whole,
            path: literals(parent).collect(),
        })
    })
}

fn rebuild_vector(
    module: &mut Module,
    opcode: Opcode,
    ty: Type,
    operands: &[Operand],
) -> Option<Simpler> {
    module.numeric(ty)?;
    let mut lanes = SmallVec::<[(Part, Option<Value>); 4]>::new();
    for lane in 0..lane_count(module, ty)? {
        let part = source(module, opcode, ty, operands, &[lane])?;
        lanes.push(trace(module, part));
    }
    let scalars: Option<Operands> = lanes
        .iter()
        .map(|(_, alone)| alone.map(Operand::from))
        .collect();
    let construct = Opcode::CompositeConstruct.into();
    let constant = scalars
        .as_ref()
        .and_then(|it| fold_constant(module, construct, ty, it));
    let parts: SmallVec<[&Part; 4]> = lanes.iter().map(|(part, _)| part).collect();
    constant
        .map(Simpler::Value)
        .or_else(|| one_vector(module, ty, &parts))
        .or_else(|| shuffle(module, &parts))
        .or_else(|| join_runs(module, &lanes).map(|it| Simpler::Inst(construct, it)))
}

/// The vector whose components these are, in order. An undefined one matches any.
fn one_vector(module: &Module, ty: Type, lanes: &[&Part]) -> Option<Simpler> {
    let mut defined = (0..)
        .zip(lanes)
        .filter(|(_, part)| !is_undef(module, part.whole));
    let (_, &first) = defined.clone().next()?;
    let (_, path) = first.path.split_last()?;
    let in_order = defined.all(|(lane, part)| {
        part.whole == first.whole && part.path.split_last() == Some((&lane, path))
    });
    let found = path
        .iter()
        .try_fold(module.type_of(first.whole), |it, &index| {
            module.part_type(it, index)
        })?;
    (in_order && found == ty).then(|| {
        extract(Part {
            whole: first.whole,
            path: path.into(),
        })
    })
}

/// A shuffle, if the components come from at most two vectors.
fn shuffle(module: &Module, lanes: &[&Part]) -> Option<Simpler> {
    let mut vectors = SmallVec::<[Value; 2]>::new();
    let mut indices = Operands::new();
    for part in lanes {
        if is_undef(module, part.whole) {
            indices.push(Operand::Literal(0));
            continue;
        }
        let &[lane] = &part.path[..] else {
            return None;
        };
        lane_count(module, module.type_of(part.whole))?;
        if !vectors.contains(&part.whole) {
            (vectors.len() < 2).then_some(())?;
            vectors.push(part.whole);
        }
        let skipped = if part.whole == vectors[0] {
            0
        } else {
            lane_count(module, module.type_of(vectors[0]))?
        };
        indices.push(Operand::Literal(skipped + lane));
    }
    indices.insert_many(0, [(*vectors.first()?).into(), (*vectors.last()?).into()]);
    Some(Simpler::Inst(Opcode::VectorShuffle.into(), indices))
}

/// The operands of a construct, if each component is a scalar at hand or one of a whole vector.
fn join_runs(module: &Module, mut lanes: &[(Part, Option<Value>)]) -> Option<Operands> {
    let mut operands = Operands::new();
    while let Some((first, alone)) = lanes.first() {
        let run = lane_count(module, module.type_of(first.whole)).map(|count| count as usize);
        let run = run.and_then(|count| lanes.get(..count)).filter(|run| {
            (0..)
                .zip(*run)
                .all(|(lane, (part, _))| part.whole == first.whole && part.path[..] == [lane])
        });
        operands.push(
            if run.is_some() {
                first.whole
            } else {
                (*alone)?
            }
            .into(),
        );
        lanes = &lanes[run.map_or(1, <[_]>::len)..];
    }
    (operands.len() > 1).then_some(operands)
}
