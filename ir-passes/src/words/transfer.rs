//! Loads and stores, a unit at a time.
//!
//! Another invocation may own the other bytes of a word. So a store to a part of one clears its
//! bits and sets them with two atomic operations, which leave the others as they are.

use ir_core::{Builder, InstKind, Numeric, Opcode, Operand, Scalar, ScalarKind, TypeKind, Value};
use smallvec::SmallVec;

use super::groups::GroupId;
use super::layout::{Laid, WORD, bytes_of};
use super::place::{Emitter, Offset, Place, Spot, require_arithmetic};
use super::plan::{RunId, Shape};

/// Bits for one word, which the next store may add to.
pub(super) struct Partial {
    pointer: Value,
    group: GroupId,
    run: RunId,
    mask: Value,
    bits: Value,
    /// Which bytes those are, if that is known.
    footprint: Option<Footprint>,
}

/// Bytes of one word, whose offsets differ only by constants.
struct Footprint {
    terms: SmallVec<[(Value, u32); 2]>,
    /// A bit for each, by its constant's place in a word.
    bytes: u8,
}

impl Footprint {
    fn of(offset: &Offset, scalar: Scalar) -> Self {
        Self {
            terms: offset.terms.clone(),
            bytes: ((1 << bytes_of(scalar).min(WORD)) - 1)
                << offset.constant.rem_euclid(WORD.into()),
        }
    }

    /// The bytes of both, if they are known to share none.
    fn beside(mut self, other: Self) -> Option<Self> {
        let is_apart = self.terms == other.terms && self.bytes & other.bytes == 0;
        self.bytes |= other.bytes;
        is_apart.then_some(self)
    }
}

fn is_half(scalar: Scalar) -> bool {
    scalar.kind == ScalarKind::Float && scalar.width == 16
}

impl Emitter {
    /// A pointer to the place itself, if its type is still there.
    pub(super) fn plain_pointer(&mut self, b: &mut Builder<'_>, place: &Place) -> Option<Value> {
        match &place.spot {
            Spot::Shaped(group, path, shape) if matches!(self.plan.shape(*shape), Shape::Same) => {
                Some(self.pointer(b, *group, path.clone(), place.is_non_uniform))
            }
            _ => None,
        }
    }

    fn with_operands(&self, leading: &[Value]) -> Vec<Operand> {
        let leading = leading.iter().map(|&it| Operand::from(it));
        leading.chain(self.operands.iter().copied()).collect()
    }

    fn part(&mut self, b: &mut Builder<'_>, place: &Place, index: u32) -> Place {
        let index = b.value(index);
        self.step(b, place, index)
    }

    /// The length of an array that a loop copies.
    fn looped_length(&self, b: &Builder<'_>, laid: Laid) -> Option<u32> {
        let is_looped = self.plan.layouts.extent(laid).is_looped;
        b.part_count(laid.ty)
            .filter(|_| is_looped)
            .map(|it| it as u32)
    }

    pub(super) fn load(&mut self, b: &mut Builder<'_>, place: &Place) -> Value {
        let ty = place.laid.ty;
        if let Some(pointer) = self.plain_pointer(b, place) {
            return b.emit(InstKind::Load, ty, &self.with_operands(&[pointer]));
        } else if let Some(numeric) = b.numeric(ty) {
            require_arithmetic(b, numeric.scalar);
            if let Some(words) = self.whole_words(b, place, numeric) {
                let words = Vec::from_iter(words.iter().map(|it| self.load_unit(b, it)));
                let bits = match words[..] {
                    [word] => word,
                    _ => b.vector(words.as_slice()),
                };
                return b.bitcast(ty, bits);
            } else if numeric.count == 1 {
                return self.load_scalar(b, place, numeric.scalar);
            }
        } else if let Some(length) = self.looped_length(b, place.laid) {
            let array = b.var(ty);
            b.for_range(0u32, length, |b, index| {
                let element = self.in_block(|this| {
                    let element = this.step(b, place, index);
                    this.load(b, &element)
                });
                let pointer = b.access(array, index);
                b.store(pointer, element);
            });
            return b.load(array);
        }
        let parts = Vec::from_iter((0..b.part_count(ty).unwrap_or(0) as u32).map(|index| {
            let part = self.part(b, place, index);
            self.load(b, &part)
        }));
        b.construct(ty, parts.as_slice())
    }

    /// The words that a scalar or a vector fills, if a bitcast makes it of them.
    fn whole_words(
        &mut self,
        b: &mut Builder<'_>,
        place: &Place,
        Numeric { scalar, count }: Numeric,
    ) -> Option<SmallVec<[Place; 4]>> {
        let (packed, bytes) = (place.packed(), bytes_of(scalar) * u32::from(count));
        let fills = scalar != self.plan.run(packed.targets[0].run).unit
            && scalar != Scalar::BOOL
            && (count == 1 || self.plan.layouts.parts(place.laid).0 == bytes_of(scalar))
            && bytes.is_multiple_of(WORD)
            && bytes <= 4 * WORD
            && packed.offset.is_whole_words();
        let word = Laid::new(b.scalar_type(Scalar::U32), true);
        let words = (0..bytes).step_by(WORD as usize).map(|at| {
            let mut packed = packed.clone();
            packed.offset.constant = packed.offset.constant.wrapping_add(at.into());
            Place {
                laid: word,
                spot: Spot::Packed(packed),
                ..*place
            }
        });
        fills.then(|| words.collect())
    }

    fn load_unit(&mut self, b: &mut Builder<'_>, place: &Place) -> Value {
        let pointer = self.unit_pointer(b, place);
        if let Some(&known) = self.memo.loads.get(&pointer) {
            return known;
        }
        let target = &place.packed().targets[0];
        let unit = self.plan.run(target.run).unit;
        let value = b.emit(InstKind::Load, unit, &self.with_operands(&[pointer]));
        let inst = b.def_inst(value).expect("it was just made");
        self.plain.push((inst, target.group, target.run));
        self.memo.loads.insert(pointer, value);
        value
    }

    /// A unit, a `bool`, or a number of less than a word.
    fn load_scalar(&mut self, b: &mut Builder<'_>, place: &Place, scalar: Scalar) -> Value {
        let word = self.load_unit(b, place);
        if b.type_of(word) == place.laid.ty {
            return word;
        } else if scalar == Scalar::BOOL {
            return b.ne(word, 0u32);
        }
        let shift = self.shift(b, &place.packed().offset);
        if is_half(scalar) {
            let (word, half) = match b.constant_bits(shift) {
                Some(shift) => (word, shift as u32 / 16),
                None => (self.word_op(b, Opcode::ShiftRightLogical, word, shift), 0),
            };
            let halves = b.bitcast(scalar.vec(2), word);
            return b.extract(halves, &[half]);
        }
        let bits = self.word_op(b, Opcode::ShiftRightLogical, word, shift);
        match scalar.kind {
            ScalarKind::Sint => b.apply(Opcode::SConvert, scalar, bits),
            _ => b.apply(Opcode::UConvert, scalar, bits),
        }
    }

    /// Writes all of a store.
    pub(super) fn store(&mut self, b: &mut Builder<'_>, place: &Place, value: Value) {
        self.store_parts(b, place, value);
        self.flush(b);
    }

    /// Writes a store, but for a part of a word at its end, which waits for [`Self::flush`].
    pub(super) fn store_parts(&mut self, b: &mut Builder<'_>, place: &Place, value: Value) {
        let ty = place.laid.ty;
        if let Some(pointer) = self.plain_pointer(b, place) {
            b.emit_void(InstKind::Store, &self.with_operands(&[pointer, value]));
            return;
        } else if let Some(numeric) = b.numeric(ty) {
            require_arithmetic(b, numeric.scalar);
            if let Some(words) = self.whole_words(b, place, numeric) {
                let bits = b.bitcast(Scalar::U32.vec(words.len() as u16), value);
                for (index, word) in (0..).zip(&words) {
                    let bits = if words.len() == 1 {
                        bits
                    } else {
                        b.extract(bits, &[index])
                    };
                    self.store_scalar(b, word, Scalar::U32, bits);
                }
                return;
            } else if numeric.count == 1 {
                return self.store_scalar(b, place, numeric.scalar, value);
            }
        } else if let Some(length) = self.looped_length(b, place.laid) {
            self.flush(b);
            let array = b.var(ty);
            b.store(array, value);
            return b.for_range(0u32, length, |b, index| {
                let element = b.access(array, index);
                let value = b.load(element);
                self.in_block(|this| {
                    let element = this.step(b, place, index);
                    this.store(b, &element, value);
                });
            });
        }
        for index in 0..b.part_count(ty).unwrap_or(0) as u32 {
            let part = self.part(b, place, index);
            let value = part_of(b, value, index);
            self.store_parts(b, &part, value);
        }
    }

    fn store_scalar(&mut self, b: &mut Builder<'_>, place: &Place, scalar: Scalar, value: Value) {
        let (pointer, packed) = (self.unit_pointer(b, place), place.packed());
        let (group, run) = (packed.targets[0].group, packed.targets[0].run);
        let (mut mask, mut bits) = (b.value(u32::MAX), value);
        if scalar == Scalar::BOOL {
            bits = b.convert(Scalar::U32, value);
        } else if scalar != self.plan.run(run).unit {
            let low = match is_half(scalar) {
                true => {
                    let zero = b.zero(place.laid.ty);
                    let halves = b.construct(scalar.vec(2), (value, zero));
                    b.bitcast(Scalar::U32, halves)
                }
                false => b.apply(Opcode::UConvert, Scalar::U32, value),
            };
            let (shift, ones) = (self.shift(b, &packed.offset), scalar.truncate(u64::MAX));
            [mask, bits] = [b.value(ones as u32), low]
                .map(|it| self.word_op(b, Opcode::ShiftLeftLogical, it, shift));
        }
        let mut footprint = Some(Footprint::of(&packed.offset, scalar));
        let before = self.partial.take_if(|it| it.pointer == pointer);
        if let Some(mut before) = before.filter(|_| !is_whole(b, mask)) {
            footprint = before
                .footprint
                .zip(footprint)
                .and_then(|(a, b)| a.beside(b));
            // The later store wins the bytes that both write.
            if footprint.is_none() {
                let kept = complement(b, mask);
                before.bits = self.word_op(b, Opcode::BitwiseAnd, before.bits, kept);
            }
            mask = self.word_op(b, Opcode::BitwiseOr, before.mask, mask);
            bits = self.word_op(b, Opcode::BitwiseOr, before.bits, bits);
        }
        self.flush(b);
        self.partial = Some(Partial {
            pointer,
            group,
            run,
            mask,
            bits,
            footprint,
        });
        if is_whole(b, mask) {
            self.flush(b);
        }
    }

    pub(super) fn flush(&mut self, b: &mut Builder<'_>) {
        let Some(partial) = self.partial.take() else {
            return;
        };
        let (pointer, group, run) = (partial.pointer, partial.group, partial.run);
        if is_whole(b, partial.mask) {
            let operands = self.with_operands(&[pointer, partial.bits]);
            let inst = b.emit_void(InstKind::Store, &operands);
            return self.plain.push((inst, group, run));
        }
        let kept = complement(b, partial.mask);
        self.shared.insert(run);
        let [scope, semantics] = self.relaxed(b, group, &self.operands);
        for (opcode, bits) in [(Opcode::AtomicAnd, kept), (Opcode::AtomicOr, partial.bits)] {
            b.apply(opcode, Scalar::U32, (pointer, scope, semantics, bits));
        }
    }
}

fn is_whole(b: &Builder<'_>, mask: Value) -> bool {
    b.constant_bits(mask) == Some(u32::MAX.into())
}

fn complement(b: &mut Builder<'_>, mask: Value) -> Value {
    match b.constant_bits(mask) {
        Some(bits) => b.value(!(bits as u32)),
        None => b.not(mask),
    }
}

/// The part of a composite, from where it was put together if that is known.
fn part_of(b: &mut Builder<'_>, whole: Value, index: u32) -> Value {
    let ty = b.type_of(whole);
    let built = crate::edit::look_through(b, whole, Opcode::CompositeConstruct);
    let is_vector = matches!(b.type_kind(ty), TypeKind::Vector { .. });
    let built = built.filter(|it| !is_vector || Some(it.len() as u64) == b.part_count(ty));
    let known = built.and_then(|it| it[index as usize].value());
    known
        .or_else(|| crate::fold::constant_part_of(b, whole, index))
        .unwrap_or_else(|| b.extract(whole, &[index]))
}
