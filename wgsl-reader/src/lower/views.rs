//! `buffer` variables, which are arrays of words, and the typed views of them.
//!
//! A view that leaves its buffer is an invalid reference, which may reach any part of the variable.
//! So the bounds of the words are the only ones that it needs.

use ir_core::{BuiltinFn, InstKind, Opcode, Operand, Value};
use wgsl_lang::{AddressSpace, Scalar};

use super::Lowerer;
use super::code::Helper;
use super::places::{Place, PlaceKind};
use super::twins::UNROLLED_ELEMENTS;
use crate::types::{Count, Traits, Type, TypeKind};

const HALF: Type = Type::scalar(Scalar::F16);
const HALVES: Type = Type::vector(Scalar::F16, 2);

/// Bytes of a `buffer` variable.
#[derive(Clone, Copy)]
pub(super) struct View {
    /// The whole variable.
    pub buffer: Place,
    /// Where the bytes start.
    pub offset: Value,
    /// Where they end, if their type does not say.
    pub end: Option<Value>,
}

impl Lowerer<'_, '_> {
    /// A buffer as a parameter of type `ty` sees it, which may be shorter.
    pub(super) fn shortened(&mut self, buffer: Place, ty: Type) -> Place {
        match self.program.types.kind(ty) {
            TypeKind::Buffer(Count::Fixed(_)) if self.places[buffer].ty != ty => {
                let whole = self.whole_buffer(buffer);
                self.part_of(whole, ty, PlaceKind::Prefix(whole))
            }
            _ => buffer,
        }
    }

    fn whole_buffer(&self, buffer: Place) -> Place {
        match self.places[buffer].kind {
            PlaceKind::Prefix(whole) => whole,
            _ => buffer,
        }
    }

    /// `bufferLength`.
    pub(super) fn buffer_length(&mut self, buffer: Place) -> Value {
        let TypeKind::Buffer(count) = self.program.types.kind(self.places[buffer].ty) else {
            unreachable!("the checker has seen a buffer");
        };
        match self.count(count) {
            Some(bytes) => self.unsigned(bytes),
            None => {
                let words = self.array_length(buffer);
                self.code.build(|b| b.mul(words, 4u32))
            }
        }
    }

    /// `bufferView`, or with a size `bufferArrayView`.
    pub(super) fn view(
        &mut self,
        buffer: Place,
        ty: Type,
        offset: Value,
        size: Option<Value>,
    ) -> Place {
        let (types, offset) = (&self.program.types, self.unsigned(offset));
        let mask = !(types[ty].align - 1);
        let offset = match self.code.constant_bits(offset) {
            Some(known) => self.code.u32(known as u32 & mask),
            None => self.code.build(|b| b.and(offset, mask)),
        };
        let end = (!types.has(ty, Traits::FIXED)).then(|| {
            // The array has one element at least, and no more than the buffer has room for.
            let last = types.members(ty).last();
            let least = last.map_or(types[ty].size, |it| {
                u64::from(it.offset) + types[it.ty].size
            });
            let (length, size) = (self.buffer_length(buffer), size.map(|it| self.unsigned(it)));
            self.code.build(|b| {
                let start = b.builtin(BuiltinFn::Min, (offset, length));
                let room = b.sub(length, start);
                let size = size.map_or(room, |it| b.builtin(BuiltinFn::Min, (it, room)));
                let size = b.builtin(BuiltinFn::Max, (size, least as u32));
                b.add(offset, size)
            })
        });
        let buffer = self.whole_buffer(buffer);
        let view = View {
            buffer,
            offset,
            end,
        };
        self.part_of(buffer, ty, PlaceKind::View(view))
    }

    pub(super) fn view_length(&mut self, view: View, array: Type) -> Value {
        let end = view.end.expect("an array with no count has an end");
        let stride = self.program.types[array].size as u32;
        self.code.build(|b| {
            let bytes = b.sub(end, view.offset);
            b.div(bytes, stride)
        })
    }

    fn advanced(&mut self, view: View, bytes: u32) -> View {
        let offset = match self.code.constant_bits(view.offset) {
            _ if bytes == 0 => view.offset,
            Some(known) => self.code.u32((known as u32).wrapping_add(bytes)),
            None => self.code.build(|b| b.add(view.offset, bytes)),
        };
        View { offset, ..view }
    }

    pub(super) fn view_member(&mut self, view: View, whole: Type, index: u32) -> View {
        let types = &self.program.types;
        let part = types.part(whole, index as usize).expect("it has that part");
        let bytes = match types.members(whole).get(index as usize) {
            Some(member) => member.offset,
            None => index.wrapping_mul(types.stride(part) as u32),
        };
        let end = view.end.filter(|_| !types.has(part, Traits::FIXED));
        self.advanced(View { end, ..view }, bytes)
    }

    pub(super) fn view_element(&mut self, view: View, element: Type, index: Value) -> View {
        let (view, index) = (View { end: None, ..view }, self.unsigned(index));
        let stride = self.program.types.stride(element) as u32;
        if let Some(known) = self.code.constant_bits(index) {
            return self.advanced(view, stride.wrapping_mul(known as u32));
        }
        let offset = self.code.build(|b| {
            let bytes = b.mul(index, stride);
            b.add(view.offset, bytes)
        });
        View { offset, ..view }
    }

    /// The pointer to the word that holds a view's first byte.
    fn word(&mut self, view: View) -> Value {
        let index = match self.code.constant_bits(view.offset) {
            Some(known) => self.code.u32(known as u32 / 4),
            None => self.code.build(|b| b.shr(view.offset, 2u32)),
        };
        let kind = PlaceKind::Element(view.buffer, index);
        let word = self.part_of(view.buffer, Type::U32, kind);
        self.pointer(word)
    }

    /// Where an `f16` starts in its word, in bits.
    fn half_shift(&mut self, view: View) -> Value {
        match self.code.constant_bits(view.offset) {
            Some(known) => self.code.u32(known as u32 % 4 * 8),
            None => self.code.build(|b| {
                let bytes = b.and(view.offset, 2u32);
                b.shl(bytes, 3u32)
            }),
        }
    }

    fn helper_key(&self, view: View) -> (Value, bool) {
        let PlaceKind::Shared {
            variable, pointer, ..
        } = self.places[view.buffer].kind
        else {
            unreachable!("a view is of a whole variable");
        };
        let access = self.program[variable].memory.map(|it| it.access);
        (pointer, access != Some(wgsl_lang::Access::Read))
    }

    pub(super) fn load_view(&mut self, view: View, ty: Type) -> Value {
        let result = self.ty(ty);
        match ty.numeric() {
            _ if ty == HALF => self.load_half(view),
            Some(numeric) if numeric.is_scalar() || ty == HALVES => {
                let (pointer, word) = (self.word(view), self.ty(Type::U32));
                let word = self.code.emit(InstKind::Load, word, &[pointer.into()]);
                self.code.build(|b| b.bitcast(result, word))
            }
            Some(numeric) if numeric.is_vector() => self.load_parts(view, ty),
            _ => {
                let helper = Helper::Load(self.helper_key(view).0, ty);
                self.call_helper(helper, result, &[view.offset], |this, params| {
                    let offset = params[0];
                    Some(this.load_parts(View { offset, ..view }, ty))
                })
            }
        }
    }

    fn load_parts(&mut self, view: View, ty: Type) -> Value {
        let types = &self.program.types;
        let count = types.part_count(ty).expect("a value has a fixed size");
        let part_type = |index| types.part(ty, index as usize).expect("it is in bounds");
        if count > UNROLLED_ELEMENTS && types.members(ty).is_empty() {
            let array = self.local(ty, None);
            self.for_each_index(count, |this, index| {
                let part = this.view_element(view, part_type(0), index);
                let (part, to) = (
                    this.load_view(part, part_type(0)),
                    this.element(array, index),
                );
                this.store(to, part);
            });
            return self.load(array);
        }
        let mut parts = Vec::with_capacity(count as usize);
        for index in 0..count {
            let part = self.view_member(view, ty, index);
            parts.push(self.load_view(part, part_type(index)));
        }
        let result = self.ty(ty);
        self.code.apply(Opcode::CompositeConstruct, result, &parts)
    }

    /// Another invocation may be storing to the other half of the word, so both use atomics.
    fn load_half(&mut self, view: View) -> Value {
        let (pointer, shift) = (self.word(view), self.half_shift(view));
        let word = match self.helper_key(view).1 {
            true => self.word_atomic(Opcode::AtomicLoad, view, pointer, None),
            false => self.code.build(|b| b.load(pointer)),
        };
        let halves = self.ty(HALVES);
        self.code.build(|b| {
            let low = b.shr(word, shift);
            let low = b.and(low, 0xffffu32);
            let both = b.bitcast(halves, low);
            b.extract(both, &[0])
        })
    }

    fn word_atomic(
        &mut self,
        opcode: Opcode,
        view: View,
        pointer: Value,
        value: Option<Value>,
    ) -> Value {
        let (space, ty): (AddressSpace, _) = (self.places[view.buffer].space, self.ty(Type::U32));
        let mut operands = self.atomic_operands(pointer, space);
        operands.extend(value.map(Operand::from));
        self.code.emit(opcode, ty, &operands)
    }

    pub(super) fn store_view(&mut self, view: View, ty: Type, value: Value) {
        match ty.numeric() {
            _ if ty == HALF => self.store_half(view, value),
            Some(numeric) if numeric.is_scalar() || ty == HALVES => {
                let (pointer, word) = (self.word(view), self.ty(Type::U32));
                let word = self.code.build(|b| b.bitcast(word, value));
                self.code.store(pointer, word);
            }
            Some(numeric) if numeric.is_vector() => self.store_parts(view, ty, value),
            _ => {
                let (helper, void) = (Helper::Store(self.helper_key(view).0, ty), Type::VOID);
                let void = self.ty(void);
                self.call_helper(helper, void, &[view.offset, value], |this, params| {
                    let offset = params[0];
                    this.store_parts(View { offset, ..view }, ty, params[1]);
                    None
                });
            }
        }
    }

    fn store_parts(&mut self, view: View, ty: Type, value: Value) {
        let types = &self.program.types;
        let count = types.part_count(ty).expect("a value has a fixed size");
        let part_type = |index| types.part(ty, index as usize).expect("it is in bounds");
        if count > UNROLLED_ELEMENTS && types.members(ty).is_empty() {
            let array = self.local(ty, None);
            self.store(array, value);
            return self.for_each_index(count, |this, index| {
                let from = this.element(array, index);
                let (part, to) = (
                    this.load(from),
                    this.view_element(view, part_type(0), index),
                );
                this.store_view(to, part_type(0), part);
            });
        }
        for index in 0..count {
            let part = self.extract(value, index, part_type(index));
            let to = self.view_member(view, ty, index);
            self.store_view(to, part_type(index), part);
        }
    }

    fn store_half(&mut self, view: View, value: Value) {
        let (pointer, shift) = (self.word(view), self.half_shift(view));
        let (halves, zero, word) = (self.ty(HALVES), self.zero(HALF), self.ty(Type::U32));
        let (kept, bits) = self.code.build(|b| {
            let both = b.construct(halves, (value, zero));
            let low = b.bitcast(word, both);
            let mask = b.shl(0xffffu32, shift);
            (b.not(mask), b.shl(low, shift))
        });
        self.word_atomic(Opcode::AtomicAnd, view, pointer, Some(kept));
        self.word_atomic(Opcode::AtomicOr, view, pointer, Some(bits));
    }
}
