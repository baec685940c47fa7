//! Makes the type of each shape.

use ir_core::conventions::class_of;
use ir_core::hash::FastMap;
use ir_core::{
    AnnotationKind, Module, Opcode, Operand, Scalar, ScalarKind, StorageClass, Type, Value,
};
use text_writer::names::member_names;

use super::Layouts;
use super::shape::{Form, Length, ShapeId, Shapes, width_of};
use crate::lower::atomics;
use crate::print::COMPONENTS;
use crate::resources::is_storage_buffer;

pub(super) struct Types<'a> {
    shapes: &'a Shapes,
    layouts: &'a mut Layouts,
    made: FastMap<ShapeId, Type>,
    /// The struct that pads a type to a size.
    wrappers: FastMap<(Type, u64), Type>,
}

/// A member of a new struct.
struct Member {
    name: Vec<u8>,
    ty: Type,
    offset: u64,
    /// Its size, if it has one, and its alignment.
    size: Option<u64>,
    align: u32,
}

impl<'a> Types<'a> {
    pub(super) fn new(shapes: &'a Shapes, layouts: &'a mut Layouts) -> Self {
        Self {
            shapes,
            layouts,
            made: FastMap::default(),
            wrappers: FastMap::default(),
        }
    }

    pub(super) fn retype(&mut self, module: &mut Module, variable: Value, shape: ShapeId) {
        // The new type is no `BufferBlock`.
        let class = if is_storage_buffer(module, variable) {
            StorageClass::StorageBuffer
        } else {
            class_of(module, variable).unwrap_or(StorageClass::Uniform)
        };
        let ty = self.of(module, shape);
        let pointer = module.pointer_type(class, ty);
        module.set_type(variable, pointer);
    }

    fn of(&mut self, module: &mut Module, id: ShapeId) -> Type {
        let shape = &self.shapes[id];
        if let Some(known) = shape.same.or_else(|| self.made.get(&id).copied()) {
            return known;
        }
        let ty = match shape.form {
            Form::Numeric(numeric) => module.numeric_type(numeric.scalar, numeric.count),
            Form::Scattered(numeric) => module.scalar_type(numeric.scalar),
            Form::Matrix { column, count } => {
                let column = module.numeric_type(column.scalar, column.count);
                module.matrix_type(column, count)
            }
            Form::Atomic(scalar) => {
                let is_signed = scalar.kind == ScalarKind::Sint;
                let twin = if scalar.width == 64 {
                    module.numeric_type(Scalar::U32, 2);
                    let word = module.scalar_type(Scalar::U32);
                    module.declare_type(Opcode::TypeVector, &[word.into(), Operand::Literal(2)])
                } else {
                    module.scalar_type(atomics::carrier(scalar));
                    let operands = [32, is_signed.into()].map(Operand::Literal);
                    module.declare_type(Opcode::TypeInt, &operands)
                };
                // A name keeps interning from taking it for the plain type.
                module.set_name(twin, "atomic");
                self.layouts.atomics.insert(twin);
                twin
            }
            Form::Array {
                element, length, ..
            } => {
                let element = self.of(module, element);
                let length = match length {
                    Length::Fixed(count) => Some(module.value(count)),
                    Length::Declared(length) => Some(length),
                    Length::Runtime => None,
                };
                match length {
                    Some(length) => module.array_type(element, length, None),
                    None => module.runtime_array_type(element, None),
                }
            }
            Form::Transposed(parts) | Form::Trimmed { parts, .. } => self.of(module, parts),
            Form::Struct { logical, .. } => self.structure(module, id, logical),
            Form::Empty | Form::Omitted(_) => module.struct_type(&[]),
        };
        self.made.insert(id, ty);
        ty
    }

    /// The members that a struct or a trimmed array makes, in the order of their offsets.
    fn members(&mut self, module: &mut Module, mut id: ShapeId) -> Vec<Member> {
        let shapes = self.shapes;
        if let Form::Trimmed { parts, .. } = shapes[id].form {
            id = parts;
        }
        let logical = match shapes[id].form {
            Form::Struct { logical, .. } => logical,
            _ => None,
        };
        let names: Vec<Vec<u8>> = match logical {
            Some(ty) => member_names(module, ty)
                .into_iter()
                .map(Into::into)
                .collect(),
            None if shapes.fields_of(id).len() > 1 => vec![b"others".into(), b"last".into()],
            None => vec![b"value".into()],
        };
        let mut members = Vec::new();
        for (field, name) in shapes.fields_of(id).iter().zip(names) {
            let (shape, offset) = (&shapes[field.shape], u64::from(field.offset));
            if shape.member_count() == 0 {
                continue;
            } else if shape.spread.is_some() {
                members.extend(
                    self.members(module, field.shape)
                        .into_iter()
                        .map(|it| Member {
                            name: [&name[..], b"_", &it.name].concat(),
                            offset: offset + it.offset,
                            ..it
                        }),
                );
                continue;
            }
            let (ty, align) = (self.of(module, field.shape), shape.align);
            if let Form::Scattered(numeric) = shape.form {
                let width = u64::from(width_of(numeric.scalar));
                members.extend((0..numeric.count.into()).zip(COMPONENTS).map(
                    |(index, component)| {
                        let name = [&name[..], b"_", component.as_bytes()].concat();
                        Member {
                            name,
                            ty,
                            offset: offset + index * width,
                            size: Some(width),
                            align,
                        }
                    },
                ));
            } else {
                let size = (!shape.is_runtime_array()).then_some(shape.size);
                members.push(Member {
                    name,
                    ty,
                    offset,
                    size,
                    align,
                });
            }
        }
        members.sort_by_key(|it| it.offset);
        let first = members.first().map(|it| it.offset);
        if first != Some(0) {
            let is_half = shapes[id].align < 4 || first.is_some_and(|it| it % 4 != 0);
            let scalar = if is_half {
                Scalar {
                    width: 16,
                    ..Scalar::F32
                }
            } else {
                Scalar::U32
            };
            let (ty, align) = (module.scalar_type(scalar), width_of(scalar));
            members.insert(
                0,
                Member {
                    name: b"padding".into(),
                    ty,
                    offset: 0,
                    size: Some(align.into()),
                    align,
                },
            );
        }
        members
    }

    fn structure(&mut self, module: &mut Module, id: ShapeId, logical: Option<Type>) -> Type {
        let (shapes, members) = (self.shapes, self.members(module, id));
        if let Some(&known) = self
            .wrappers
            .get(&(members[0].ty, shapes[id].size))
            .filter(|_| logical.is_none() && members.len() == 1)
        {
            return known;
        }
        let ty = module.struct_type(&members.iter().map(|it| it.ty).collect::<Vec<_>>());
        match logical {
            Some(logical) => module.copy_annotations(logical, ty, |it| {
                it.member().is_none() && matches!(it.kind(), AnnotationKind::Name(_))
            }),
            None => module.set_name(ty, "Padded"),
        }
        if logical.is_none() && members.len() == 1 {
            self.wrappers.insert((members[0].ty, shapes[id].size), ty);
        }
        for (index, member) in (0..).zip(&members) {
            let name = module.add_symbol(&member.name);
            module.annotate(ty, Some(index), AnnotationKind::Name(name), &[]);
            let (next, align) = match members.get(index as usize + 1) {
                Some(next) => (next.offset, next.align),
                None => (shapes[id].size, shapes[id].align),
            };
            if member
                .size
                .is_some_and(|size| (member.offset + size).next_multiple_of(align.into()) != next)
            {
                self.layouts
                    .member_sizes
                    .insert((ty, index), (next - member.offset) as u32);
            }
        }
        ty
    }
}
