//! Places: a variable, and a path into it.

use ir_core::{InstKind, Opcode, Operand, Value};
use smallvec::SmallVec;
use wgsl_lang::{AddressSpace, Scalar};

use super::Lowerer;
use super::views::View;
use crate::arena::ids;
use crate::program::Swizzle;
use crate::tree::Variable;
use crate::types::Type;

ids! {
    Place;
}

/// The most indexes of one `OpAccessChain`.
const CHAIN_INDEXES: usize = 255;

#[derive(Clone, Copy)]
pub(super) struct PlaceNode {
    /// What it stores.
    pub ty: Type,
    pub space: AddressSpace,
    pub kind: PlaceKind,
}

#[derive(Clone, Copy)]
pub(super) enum PlaceKind {
    /// A whole variable of a kind that a call can pass.
    Whole(Value),
    /// A buffer or a workgroup variable. It may be the one member of a block.
    Shared {
        variable: Variable,
        pointer: Value,
        is_wrapped: bool,
    },
    Member(Place, u32),
    Element(Place, Value),
    /// Several components of a vector.
    Swizzle(Place, Swizzle),
    /// The first bytes of a `buffer` variable, as many as this place's type says.
    Prefix(Place),
    View(View),
}

impl Lowerer<'_, '_> {
    pub(super) fn whole(&mut self, pointer: Value, space: AddressSpace, ty: Type) -> Place {
        let kind = PlaceKind::Whole(pointer);
        self.places.push(PlaceNode { ty, space, kind })
    }

    #[inline]
    pub(super) fn part_of(&mut self, base: Place, ty: Type, kind: PlaceKind) -> Place {
        let space = self.places[base].space;
        self.places.push(PlaceNode { ty, space, kind })
    }

    /// A member, or the component, column or element at an index that is in bounds.
    pub(super) fn member(&mut self, base: Place, index: u32) -> Place {
        let (types, node) = (&self.program.types, self.places[base]);
        let ty = types.part(node.ty, index as usize);
        let ty = ty.expect("the place has that part");
        let kind = match node.kind {
            PlaceKind::Swizzle(vector, swizzle) => {
                return self.member(vector, swizzle.components[index as usize].into());
            }
            PlaceKind::View(view) => PlaceKind::View(self.view_member(view, node.ty, index)),
            _ if types.members(node.ty).is_empty() => {
                PlaceKind::Element(base, self.code.u32(index))
            }
            _ => PlaceKind::Member(base, index),
        };
        self.part_of(base, ty, kind)
    }

    pub(super) fn element(&mut self, base: Place, index: Value) -> Place {
        let node = self.places[base];
        let ty = self.program.types.part(node.ty, 0);
        let ty = ty.expect("the place has elements");
        let kind = match node.kind {
            PlaceKind::Swizzle(vector, swizzle) => {
                let component = self.swizzled_index(swizzle, index);
                return self.element(vector, component);
            }
            PlaceKind::View(view) => PlaceKind::View(self.view_element(view, ty, index)),
            _ => PlaceKind::Element(base, index),
        };
        self.part_of(base, ty, kind)
    }

    fn swizzled_index(&mut self, swizzle: Swizzle, index: Value) -> Value {
        let components = swizzle.components();
        let known = self.code.constant_bits(index);
        if let Some(&component) = known.and_then(|it| components.get(it as usize)) {
            return self.code.u32(component.into());
        }
        let table = Vec::from_iter(components.iter().map(|&it| self.code.u32(it.into())));
        let ty = self.ty(Type::vector(Scalar::U32, swizzle.len));
        let (table, ty) = (self.code.composite_constant(ty, &table), self.ty(Type::U32));
        (self.code).apply(Opcode::VectorExtractDynamic, ty, &[table, index])
    }

    pub(super) fn swizzle(&mut self, mut base: Place, mut swizzle: Swizzle, ty: Type) -> Place {
        if let [component] = *swizzle.components() {
            return self.member(base, component.into());
        }
        if let PlaceKind::Swizzle(vector, inner) = self.places[base].kind {
            for component in &mut swizzle.components[..swizzle.len.into()] {
                *component = inner.components[usize::from(*component)];
            }
            base = vector;
        }
        self.part_of(base, ty, PlaceKind::Swizzle(base, swizzle))
    }

    /// The pointer to a place that is no swizzle and no view.
    pub(super) fn pointer(&mut self, place: Place) -> Value {
        let mut operands = SmallVec::<[Operand; 8]>::new();
        let mut at = place;
        let root = loop {
            let (base, index) = match self.places[at].kind {
                // One index is kept for a block around the variable.
                _ if operands.len() == CHAIN_INDEXES - 1 => break self.pointer(at),
                PlaceKind::Whole(pointer) => break pointer,
                PlaceKind::Shared {
                    pointer,
                    is_wrapped,
                    ..
                } => {
                    operands.extend(is_wrapped.then(|| self.code.u32(0).into()));
                    break pointer;
                }
                PlaceKind::Member(base, index) => (base, self.code.u32(index)),
                PlaceKind::Element(base, index) => (base, index),
                PlaceKind::Swizzle(..) | PlaceKind::Prefix(_) | PlaceKind::View(_) => {
                    unreachable!("no pointer says where these are")
                }
            };
            operands.push(index.into());
            at = base;
        };
        if operands.is_empty() {
            return root;
        }
        operands.push(root.into());
        operands.reverse();
        let PlaceNode { ty, space, .. } = self.places[place];
        let ty = self.pointer_type(space, ty);
        (self.code).emit(InstKind::Access { in_bounds: false }, ty, &operands)
    }

    /// The same place, with its pointer made now, for a read and a write to share.
    pub(super) fn pinned(&mut self, place: Place) -> Place {
        let PlaceNode { ty, space, kind } = self.places[place];
        match kind {
            PlaceKind::Whole(_) | PlaceKind::View(_) => place,
            PlaceKind::Swizzle(vector, swizzle) => {
                let vector = self.pinned(vector);
                self.part_of(vector, ty, PlaceKind::Swizzle(vector, swizzle))
            }
            _ => {
                let pointer = self.pointer(place);
                self.whole(pointer, space, ty)
            }
        }
    }

    pub(super) fn load(&mut self, place: Place) -> Value {
        let PlaceNode { ty, space, kind } = self.places[place];
        match kind {
            PlaceKind::View(view) => self.load_view(view, ty),
            PlaceKind::Swizzle(vector, swizzle) => {
                let vector = self.load(vector);
                self.swizzle_value(vector, swizzle, ty)
            }
            _ => {
                let (pointer, stored) = (self.pointer(place), self.stored(space, ty));
                let value = self.code.emit(InstKind::Load, stored, &[pointer.into()]);
                match space {
                    AddressSpace::Workgroup => self.convert_twin(value, ty, false),
                    _ => value,
                }
            }
        }
    }

    pub(super) fn store(&mut self, place: Place, mut value: Value) {
        let PlaceNode { ty, space, kind } = self.places[place];
        match kind {
            PlaceKind::View(view) => self.store_view(view, ty, value),
            PlaceKind::Swizzle(vector, swizzle) => self.store_swizzle(vector, swizzle, value),
            _ => {
                if space == AddressSpace::Workgroup {
                    value = self.convert_twin(value, ty, true);
                }
                let pointer = self.pointer(place);
                self.code.store(pointer, value);
            }
        }
    }

    /// WGSL reads and writes the whole vector, once, after the new components are worked out.
    fn store_swizzle(&mut self, vector: Place, swizzle: Swizzle, value: Value) {
        let (vector, ty) = (self.pinned(vector), self.places[vector].ty);
        let size = ty.numeric().map_or(0, |it| it.rows);
        let mut operands = vec![self.load(vector).into(), value.into()];
        operands.extend((0..size).map(|component| {
            let source = swizzle.components().iter().position(|&it| it == component);
            Operand::Literal(source.map_or(component, |it| size + it as u8).into())
        }));
        let ty = self.ty(ty);
        let changed = self.code.emit(Opcode::VectorShuffle, ty, &operands);
        self.store(vector, changed);
    }

    /// `arrayLength`.
    pub(super) fn array_length(&mut self, array: Place) -> Value {
        let PlaceNode { ty, kind, .. } = self.places[array];
        let (block, member) = match kind {
            PlaceKind::View(view) => return self.view_length(view, ty),
            PlaceKind::Member(block, member) => (self.pointer(block), member),
            PlaceKind::Shared { pointer, .. } => (pointer, 0),
            _ => unreachable!("only a buffer ends in an array with no count"),
        };
        let (ty, operands) = (self.ty(Type::U32), [block.into(), Operand::Literal(member)]);
        self.code.emit(Opcode::ArrayLength, ty, &operands)
    }
}
