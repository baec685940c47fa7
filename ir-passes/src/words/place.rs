//! What stands for a pointer, and the arithmetic that finds its word.

use ir_core::conventions::MemoryKind;
use ir_core::hash::{FastMap, FastSet};
use ir_core::{
    Builder, Capability, Decoration, Inst, Opcode, Operand, Scalar, ScalarKind, TypeKind, Value,
};
use smallvec::SmallVec;

use super::groups::GroupId;
use super::layout::{Laid, WORD, bytes_of};
use super::plan::{Content, Form, Plan, Root, RunId, Shape, ShapeId};
use super::transfer::Partial;

/// An offset with more terms is summed, so that a long chain of pointers stays linear.
const MOST_TERMS: usize = 6;

/// Indices from a group's variable.
pub(super) type Path = SmallVec<[Value; 4]>;

/// A number of bytes: a constant, and indices with their strides.
#[derive(Clone, Default)]
pub(super) struct Offset {
    pub(super) constant: i64,
    pub(super) terms: SmallVec<[(Value, u32); 2]>,
    /// Whether the terms may have a negative sum.
    pub(super) may_go_back: bool,
}

impl Offset {
    /// The largest of 1, 2 and 4 that divides each stride.
    pub(super) fn grain(&self) -> u32 {
        let strides = self.terms.iter().fold(WORD, |all, it| all | it.1);
        1 << strides.trailing_zeros()
    }

    pub(super) fn is_whole_words(&self) -> bool {
        self.grain() == WORD && self.constant % i64::from(WORD) == 0
    }
}

/// One run of one buffer.
#[derive(Clone)]
pub(super) struct Target {
    pub(super) group: GroupId,
    pub(super) path: Path,
    pub(super) run: RunId,
}

/// A pointer into a run.
#[derive(Clone)]
pub(super) struct Packed {
    pub(super) targets: SmallVec<[Target; 1]>,
    /// The number of the group, if there are several targets.
    pub(super) selector: Option<Value>,
    pub(super) offset: Offset,
}

#[derive(Clone)]
pub(super) enum Spot {
    Shaped(GroupId, Path, ShapeId),
    /// An array of buffers, each of which is one run.
    Buffers(GroupId),
    Packed(Packed),
}

/// What a pointer points to, and where that is now.
#[derive(Clone)]
pub(super) struct Place {
    pub(super) laid: Laid,
    pub(super) spot: Spot,
    pub(super) is_non_uniform: bool,
}

/// What this stretch of straight code has worked out already.
#[derive(Clone, Default)]
pub(super) struct Memo {
    operations: FastMap<(Opcode, Value, Value), Value>,
    pointers: FastMap<(Value, Path, bool), Value>,
    /// The units that one access has read.
    pub(super) loads: FastMap<Value, Value>,
}

/// Writes the code that stands for accesses.
pub(super) struct Emitter {
    pub(super) plan: Plan,
    pub(super) roots: Vec<Root>,
    pub(super) memo: Memo,
    /// The memory operands of the access that is being written.
    pub(super) operands: Vec<Operand>,
    pub(super) partial: Option<Partial>,
    /// The runs in which a store changes only a part of a word.
    pub(super) shared: FastSet<RunId>,
    /// Each plain load and store of a unit.
    pub(super) plain: Vec<(Inst, GroupId, RunId)>,
}

impl Emitter {
    pub(super) fn root(&self, group: GroupId) -> Root {
        self.roots[group.0 as usize]
    }

    /// The one run of a flat group, in the buffer `element` if it has several.
    pub(super) fn flat_target(
        &self,
        b: &mut Builder<'_>,
        group: GroupId,
        element: Option<Value>,
    ) -> Target {
        let root = self.root(group);
        let Content::InRun(run, _) = root.content else {
            unreachable!("the group is flat")
        };
        let mut path = Path::new();
        if root.is_arrayed {
            path.push(element.unwrap_or_else(|| b.value(0u32)));
        }
        if root.kind != MemoryKind::Workgroup {
            path.push(b.value(0u32));
        }
        Target { group, path, run }
    }

    /// The place of the part at `index`.
    pub(super) fn step(&mut self, b: &mut Builder<'_>, from: &Place, index: Value) -> Place {
        let member = b.constant_bits(index).unwrap_or(0) as u32;
        let ty = b.part_type(from.laid.ty, member).expect("it has parts");
        let mut laid = Laid::new(ty, from.laid.is_explicit);
        let spot = match from.spot.clone() {
            Spot::Buffers(group) => {
                let target = self.flat_target(b, group, Some(index));
                Spot::Packed(Packed::at(target, 0))
            }
            Spot::Shaped(group, mut path, shape) => {
                let (index, content) = match self.plan.shape(shape) {
                    Shape::Same => (index, Content::Shaped(shape)),
                    &Shape::Array(element) => (index, Content::Shaped(element)),
                    Shape::Struct(slots) => {
                        let slot = slots[member as usize];
                        laid = self.plan.layouts.members(from.laid)[member as usize].1;
                        (b.value(slot.index), slot.content)
                    }
                };
                path.push(index);
                match content {
                    Content::Shaped(shape) => Spot::Shaped(group, path, shape),
                    Content::InRun(run, offset) => {
                        Spot::Packed(Packed::at(Target { group, path, run }, offset))
                    }
                }
            }
            Spot::Packed(mut packed) if b.type_kind(from.laid.ty) == TypeKind::Struct => {
                let offset;
                (offset, laid) = self.plan.layouts.members(from.laid)[member as usize];
                packed.offset.constant = packed.offset.constant.wrapping_add(offset.into());
                Spot::Packed(packed)
            }
            Spot::Packed(mut packed) => {
                let stride;
                (stride, laid) = self.plan.layouts.parts(from.laid);
                let is_signed = scalar_of(b, index).kind == ScalarKind::Sint;
                self.advance(b, &mut packed.offset, (index, is_signed), stride);
                Spot::Packed(packed)
            }
        };
        Place {
            laid,
            spot,
            is_non_uniform: from.is_non_uniform,
        }
    }

    /// Adds `index` times `stride` bytes.
    pub(super) fn advance(
        &mut self,
        b: &mut Builder<'_>,
        offset: &mut Offset,
        (mut index, is_signed): (Value, bool),
        stride: u32,
    ) {
        let scalar = scalar_of(b, index);
        if let Some(bits) = b.constant_bits(index) {
            let steps = if is_signed {
                scalar.sign_extend(bits)
            } else {
                bits as i64
            };
            offset.constant = offset
                .constant
                .wrapping_add(steps.wrapping_mul(stride.into()));
            return;
        } else if scalar.width != 32 {
            let opcode = if is_signed {
                Opcode::SConvert
            } else {
                Opcode::UConvert
            };
            index = b.apply(opcode, Scalar::U32, index);
        }
        offset.terms.push((index, stride));
        if offset.terms.len() > MOST_TERMS {
            let (grain, constant) = (offset.grain(), std::mem::take(&mut offset.constant));
            let sum = self.count(b, offset, grain);
            *offset = Offset {
                constant,
                terms: smallvec::smallvec![(sum, grain)],
                ..*offset
            };
        }
    }

    /// An operation on two words.
    pub(super) fn word_op(
        &mut self,
        b: &mut Builder<'_>,
        opcode: Opcode,
        left: Value,
        right: impl ir_core::IntoValue,
    ) -> Value {
        let right = b.value(right);
        let neutral = match opcode {
            Opcode::IMul => Some(1),
            Opcode::BitwiseAnd => None,
            _ => Some(0),
        };
        if neutral.is_some() && b.constant_bits(right) == neutral {
            return left;
        }
        let (ty, operands) = (b.scalar_type(Scalar::U32), [left.into(), right.into()]);
        let known = self.memo.operations.entry((opcode, left, right));
        *known.or_insert_with(|| {
            let folded = crate::fold_constant(b, opcode.into(), ty, &operands);
            folded.unwrap_or_else(|| b.emit(opcode, ty, &operands))
        })
    }

    /// How many whole grains an offset has. The grain divides each stride.
    pub(super) fn count(&mut self, b: &mut Builder<'_>, offset: &Offset, grain: u32) -> Value {
        let mut sum = None;
        for &(index, stride) in &offset.terms {
            let known = self.memo.operations.entry((Opcode::Bitcast, index, index));
            let index = *known.or_insert_with(|| b.bitcast(Scalar::U32, index));
            let term = self.word_op(b, Opcode::IMul, index, stride / grain);
            sum = Some(sum.map_or(term, |sum| self.word_op(b, Opcode::IAdd, sum, term)));
        }
        let constant = offset.constant.div_euclid(grain.into()) as i32;
        match sum {
            None => b.value(constant.cast_unsigned()),
            Some(sum) if constant < 0 => {
                self.word_op(b, Opcode::ISub, sum, constant.unsigned_abs())
            }
            Some(sum) => self.word_op(b, Opcode::IAdd, sum, constant.cast_unsigned()),
        }
    }

    /// An offset as a number of its grains, and the whole words that were left out of that number
    /// so that the parts of one struct share it.
    fn split(&mut self, b: &mut Builder<'_>, offset: &Offset) -> (Value, u32) {
        let words = match offset.may_go_back {
            true => 0,
            false => offset.constant.max(0) / i64::from(WORD),
        };
        let rest = Offset {
            constant: offset.constant - words * i64::from(WORD),
            ..offset.clone()
        };
        (self.count(b, &rest, offset.grain()), words as u32)
    }

    /// How many bits of its word come before an offset.
    pub(super) fn shift(&mut self, b: &mut Builder<'_>, offset: &Offset) -> Value {
        let grain = offset.grain();
        let known = offset.constant.rem_euclid(grain.into()) as u32 * 8;
        if grain == WORD {
            return b.value(known);
        }
        let (count, _) = self.split(b, offset);
        let inside = self.word_op(b, Opcode::BitwiseAnd, count, WORD / grain - 1);
        let bits = self.word_op(b, Opcode::IMul, inside, grain * 8);
        self.word_op(b, Opcode::IAdd, bits, known)
    }

    /// The pointer to the unit that holds a place, which has one target.
    pub(super) fn unit_pointer(&mut self, b: &mut Builder<'_>, place: &Place) -> Value {
        let Packed {
            targets, offset, ..
        } = place.packed();
        let (target, run) = (&targets[0], self.plan.run(targets[0].run));
        let mut path = target.path.clone();
        if run.form != Form::Single {
            let (unit, grain) = (bytes_of(run.unit), offset.grain());
            let index = if grain >= unit {
                self.count(b, offset, unit)
            } else {
                let (count, words) = self.split(b, offset);
                let more =
                    self.word_op(b, Opcode::ShiftRightLogical, count, (WORD / grain).ilog2());
                self.word_op(b, Opcode::IAdd, more, words)
            };
            if run.form == Form::Quads {
                path.extend(self.in_quads(b, offset, index));
            } else {
                path.push(index);
            }
        }
        self.pointer(b, target.group, path, place.is_non_uniform)
    }

    /// The quad and the component of the word `index`, which `offset` lies in.
    fn in_quads(&mut self, b: &mut Builder<'_>, offset: &Offset, index: Value) -> [Value; 2] {
        if offset.terms.iter().all(|it| it.1.is_multiple_of(4 * WORD)) {
            let word = offset.constant.div_euclid(WORD.into()).rem_euclid(4);
            return [self.count(b, offset, 4 * WORD), b.value(word as u32)];
        }
        [(Opcode::ShiftRightLogical, 2u32), (Opcode::BitwiseAnd, 3)]
            .map(|(opcode, operand)| self.word_op(b, opcode, index, operand))
    }

    pub(super) fn pointer(
        &mut self,
        b: &mut Builder<'_>,
        group: GroupId,
        path: Path,
        is_non_uniform: bool,
    ) -> Value {
        let variable = self.root(group).variable;
        if path.is_empty() {
            return variable;
        }
        let known = self
            .memo
            .pointers
            .entry((variable, path.clone(), is_non_uniform));
        *known.or_insert_with(|| {
            let pointer = b.access(variable, path.as_slice());
            if is_non_uniform {
                b.decorate(pointer, Decoration::NonUniform, &[]);
            }
            pointer
        })
    }

    /// Runs `each` for the target that a place has in a run, and yields what it gives.
    pub(super) fn for_target<const N: usize>(
        &mut self,
        b: &mut Builder<'_>,
        place: &Place,
        mut each: impl FnMut(&mut Self, &mut Builder<'_>, &Place) -> [Value; N],
    ) -> [Value; N] {
        let Spot::Packed(Packed {
            targets,
            selector: Some(selector),
            offset,
        }) = &place.spot
        else {
            return each(self, b, place);
        };
        let last = targets.len() - 1;
        let labels = Vec::from_iter(targets[..last].iter().map(|it| u64::from(it.group.0)));
        let cases = Vec::from_iter(labels.chunks(1));
        b.switch(*selector, &cases, |b, case| {
            let mut packed = Packed::at(targets[case.unwrap_or(last)].clone(), 0);
            packed.offset = offset.clone();
            let spot = Spot::Packed(packed);
            self.in_block(|this| each(this, b, &Place { spot, ..*place }))
        })
    }

    /// Runs `fill`, whose values no later code can see.
    pub(super) fn in_block<T>(&mut self, fill: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::take(&mut self.memo);
        let outcome = fill(self);
        self.memo = outer;
        outcome
    }
}

impl Packed {
    pub(super) fn at(target: Target, offset: u32) -> Self {
        Self {
            targets: smallvec::smallvec![target],
            selector: None,
            offset: Offset {
                constant: offset.into(),
                ..Offset::default()
            },
        }
    }
}

impl Place {
    pub(super) fn packed(&self) -> &Packed {
        match &self.spot {
            Spot::Packed(packed) => packed,
            Spot::Shaped(..) | Spot::Buffers(..) => unreachable!("the place is in a run"),
        }
    }

    pub(super) fn group(&self) -> GroupId {
        match &self.spot {
            Spot::Packed(packed) => packed.targets[0].group,
            &(Spot::Shaped(group, ..) | Spot::Buffers(group)) => group,
        }
    }
}

pub(super) fn scalar_of(b: &Builder<'_>, value: Value) -> Scalar {
    b.numeric(b.type_of(value)).expect("it is a number").scalar
}

/// The capabilities for narrow storage allow no bitcast, and no vector that is put together.
pub(super) fn require_arithmetic(b: &mut Builder<'_>, scalar: Scalar) {
    match (scalar.kind, scalar.width) {
        (ScalarKind::Float, 16) => b.require_capability(Capability::Float16),
        (_, 16) => b.require_capability(Capability::Int16),
        (_, 8) => b.require_capability(Capability::Int8),
        _ => {}
    }
}
