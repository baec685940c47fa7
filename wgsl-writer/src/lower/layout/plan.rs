//! Chooses the shape of each type, from its decorations and from where it lies.

use ir_core::conventions::{MatrixLayout, MemberLayout, member_layouts, part_stride, pointee_of};
use ir_core::hash::FastMap;
use ir_core::{Module, Numeric, ScalarKind, Type, TypeKind, Value};
use smallvec::{SmallVec, smallvec};
use text_writer::survey::Survey;

use super::path_to;
use super::shape::{Field, Form, Length, Shape, ShapeId, Shapes, width_of};
use crate::support::{MAX_TYPE_DEPTH, feature_of, missing_for};

/// No type is aligned to more, and uniform buffers want their structs and arrays aligned to it.
const MAX_ALIGN: u32 = 16;

const OVERLAP: &str = "members of a buffer that overlap";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Space {
    Uniform,
    Storage,
    /// Its layout cannot be seen, so decorations do not matter.
    Workgroup,
}

/// A part of a variable that is atomic or holds one that is. All elements of an array share one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum AtomicPart {
    Whole(Value),
    Member(u32),
}

/// The parts of variables that atomic operations reach.
#[derive(Default)]
pub(super) struct AtomicPaths {
    variables: SmallVec<[Value; 4]>,
    members: FastMap<(AtomicPart, u32), AtomicPart>,
}

impl AtomicPaths {
    pub(super) fn of(module: &Module, survey: &Survey) -> Self {
        let mut paths = Self::default();
        for &inst in &survey.work.atomics {
            let pointer = module.arg(inst, 0);
            let Some(root) = survey.root(pointer) else {
                continue;
            };
            paths.variables.push(root);
            let (mut part, mut ty) = (AtomicPart::Whole(root), pointee_of(module, root));
            for index in path_to(module, pointer) {
                let index = module.constant_bits(index).unwrap_or(0) as u32;
                if module.type_kind(ty) == TypeKind::Struct {
                    let new = AtomicPart::Member(paths.members.len() as u32);
                    part = *paths.members.entry((part, index)).or_insert(new);
                }
                ty = module.part_type(ty, index).unwrap_or(ty);
            }
        }
        paths.variables.sort_unstable();
        paths
    }
}

/// Where a type lies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Context {
    space: Space,
    /// The largest alignment that its address is sure to have.
    align: u32,
    matrix: MatrixLayout,
    atomic: Option<AtomicPart>,
    /// Whether it must end with its last byte of data.
    is_tight: bool,
    /// Whether not even its alignment may add to its size.
    is_spread: bool,
}

impl Context {
    /// The context of something at a multiple of `offset` from here.
    fn at(self, offset: Option<u32>) -> Self {
        let align = 1 << (offset.unwrap_or(0) | self.align).trailing_zeros();
        Self { align, ..self }
    }
}

/// A member of a struct, with what its decorations say.
#[derive(Clone, Copy)]
struct Member {
    index: u32,
    offset: Option<u32>,
    matrix: MatrixLayout,
}

pub(super) struct Planner<'a> {
    module: &'a Module,
    atomics: &'a AtomicPaths,
    member_sizes: &'a mut FastMap<(Type, u32), u32>,
    pub(super) shapes: Shapes,
    /// The shapes of the structs and arrays of structs that lie in others.
    known: FastMap<(Type, Context), ShapeId>,
    depth: u32,
    /// Whether a 64-bit integer in a storage buffer stands for `atomic<vec2u>`.
    pub(super) has_wide_atomics: bool,
}

impl<'a> Planner<'a> {
    pub(super) fn new(
        module: &'a Module,
        atomics: &'a AtomicPaths,
        member_sizes: &'a mut FastMap<(Type, u32), u32>,
    ) -> Self {
        Self {
            module,
            atomics,
            member_sizes,
            shapes: Shapes::default(),
            known: FastMap::default(),
            depth: 0,
            has_wide_atomics: false,
        }
    }

    pub(super) fn variable(&mut self, variable: Value, ty: Type, space: Space) -> ShapeId {
        let is_atomic = self.atomics.variables.binary_search(&variable).is_ok();
        let atomic = is_atomic.then_some(AtomicPart::Whole(variable));
        let context = Context {
            space,
            align: MAX_ALIGN,
            matrix: MatrixLayout::default(),
            atomic,
            is_tight: false,
            is_spread: false,
        };
        let shape = self.plan(ty, context);
        self.shapes.add(shape)
    }

    fn shape_of(&mut self, ty: Type, context: Context) -> ShapeId {
        let is_leaf = self.module.numeric(ty).is_some()
            || matches!(self.module.type_kind(ty), TypeKind::Matrix { .. });
        if !is_leaf && let Some(&known) = self.known.get(&(ty, context)) {
            return known;
        }
        self.depth += 1;
        let shape = self.plan(ty, context);
        self.depth -= 1;
        let shape = self.shapes.add(shape);
        if !is_leaf {
            self.known.insert((ty, context), shape);
        }
        shape
    }

    fn plan(&mut self, ty: Type, context: Context) -> Shape {
        let module = self.module;
        let stride = || {
            part_stride(module, ty, context.matrix).filter(|_| context.space != Space::Workgroup)
        };
        let (mut shape, is_same);
        match (module.numeric(ty), module.type_kind(ty)) {
            _ if self.depth > MAX_TYPE_DEPTH => {
                return omitted("types that nest more than 64 deep");
            }
            (Some(numeric), _) => {
                shape = self.numeric(numeric, context);
                is_same = matches!(shape.form, Form::Numeric(_));
            }
            (_, TypeKind::Matrix { column, count })
                if let Some(column) = module.numeric(column) =>
            {
                shape = self.matrix(column, count, context);
                is_same = matches!(shape.form, Form::Matrix { .. });
            }
            (_, TypeKind::RuntimeArray { .. }) if context.space != Space::Storage => {
                return omitted("an array with no length outside a storage buffer");
            }
            (_, kind @ (TypeKind::Array { element, .. } | TypeKind::RuntimeArray { element })) => {
                let length = match kind {
                    TypeKind::Array { length, .. } => Length::Declared(length),
                    _ => Length::Runtime,
                };
                shape = self.array(length, stride(), context, |p, context| {
                    p.shape_of(element, context)
                });
                is_same = matches!(shape.form, Form::Array { element, .. } if self.shapes[element].same.is_some());
            }
            (_, TypeKind::Struct) => return self.structure(ty, context),
            _ => return omitted(feature_of(module, ty)),
        }
        shape.same = is_same.then_some(ty);
        shape
    }

    fn numeric(&mut self, numeric: Numeric, context: Context) -> Shape {
        let Numeric { scalar, count } = numeric;
        let width = width_of(scalar);
        let (size, align) = (
            u64::from(width) * u64::from(count),
            width * u32::from(count).next_power_of_two(),
        );
        let is_wide = (scalar.kind, scalar.width, count) == (ScalarKind::Uint, 64, 1);
        if is_wide && self.has_wide_atomics && context.space == Space::Storage {
            Shape::new(Form::Atomic(scalar), 8, 8)
        } else if let Some(feature) = missing_for(numeric) {
            omitted(feature)
        } else if scalar.kind == ScalarKind::Bool && context.space != Space::Workgroup {
            omitted("a bool in a buffer")
        } else if width > context.align {
            omitted("a misaligned scalar in a buffer")
        } else if context.atomic.is_none() && align <= context.align {
            Shape::new(Form::Numeric(numeric), size, align)
        } else if context.atomic.is_some() && (width != 4 || context.space == Space::Uniform) {
            omitted("atomic operations on 16-bit floats or uniform buffers")
        } else if count == 1 {
            Shape::new(Form::Atomic(scalar), size, width)
        } else if context.space == Space::Uniform {
            Shape::new(Form::Scattered(numeric), size, width)
        } else {
            self.array(Length::Fixed(count.into()), None, context, |p, context| {
                let shape = p.numeric(scalar.vec(1), context);
                p.shapes.add(shape)
            })
        }
    }

    fn matrix(&mut self, column: Numeric, count: u32, context: Context) -> Shape {
        if context.matrix.is_row_major {
            let row = column.scalar.vec(count as u16);
            let rows = self.matrix(
                row,
                column.count.into(),
                Context {
                    matrix: MatrixLayout {
                        is_row_major: false,
                        ..context.matrix
                    },
                    ..context
                },
            );
            return match rows.form {
                Form::Omitted(_) => rows,
                _ => Shape {
                    form: Form::Transposed(self.shapes.add(rows.clone())),
                    ..rows
                },
            };
        }
        let first = self.numeric(column, context);
        if matches!(first.form, Form::Numeric(_))
            && !context.is_tight
            && context.matrix.stride.is_none_or(|it| it == first.align)
        {
            return Shape::new(
                Form::Matrix { column, count },
                u64::from(first.align) * u64::from(count),
                first.align,
            );
        }
        self.array(
            Length::Fixed(count),
            context.matrix.stride,
            context,
            |p, context| {
                let shape = p.numeric(column, context);
                p.shapes.add(shape)
            },
        )
    }

    /// The shape that `plan` gives, with less alignment if its end must be rounded up less to fit.
    fn fit(
        &mut self,
        room: Option<u32>,
        mut context: Context,
        plan: impl Fn(&mut Self, Context) -> ShapeId,
    ) -> ShapeId {
        let align = context.align;
        loop {
            let id = plan(self, context);
            let shape = &self.shapes[id];
            if room.is_none_or(|room| shape.size <= room.into() && !shape.is_runtime_array()) {
                return id;
            } else if shape.align > 4 {
                context.align = shape.align / 2;
            } else if context.is_spread {
                return self.shapes.add(omitted(OVERLAP));
            } else if context.is_tight {
                context.is_spread = true;
            } else {
                (context.is_tight, context.align) = (true, align);
            }
        }
    }

    fn array(
        &mut self,
        length: Length,
        stride: Option<u32>,
        context: Context,
        plan: impl Fn(&mut Self, Context) -> ShapeId,
    ) -> Shape {
        let loose = Context {
            is_tight: false,
            is_spread: false,
            ..context
        };
        let count = match length {
            Length::Fixed(count) => Some(count),
            Length::Declared(length) => self.module.constant_bits(length).map(|it| it as u32),
            Length::Runtime => None,
        };
        let last = count
            .and_then(|it| it.checked_sub(1))
            .filter(|_| context.is_tight);
        let Some((last, offset)) = last.and_then(|it| Some((it, it.checked_mul(stride?)?))) else {
            return self.padded_array(length, stride, loose, plan);
        };
        let head = self.padded_array(Length::Fixed(last), stride, loose, &plan);
        let tail = plan(self, context.at(stride));
        if matches!(head.form, Form::Omitted(_)) {
            return head;
        }
        let align = head.align.max(self.shapes[tail].align);
        let end = u64::from(offset) + self.shapes[tail].size;
        let spread = context
            .is_spread
            .then(|| last.min(1) + self.shapes[tail].member_count());
        let size = if context.is_spread {
            end
        } else {
            end.next_multiple_of(align.into())
        };
        let start = self.shapes.fields.len();
        if last > 0 {
            let shape = self.shapes.add(head);
            self.shapes.fields.push(Field {
                shape,
                offset: 0,
                position: 0,
            });
        }
        self.shapes.fields.push(Field {
            shape: tail,
            offset,
            position: last.min(1),
        });
        let fields = start..self.shapes.fields.len();
        let parts = self.shapes.add(Shape::new(
            Form::Struct {
                logical: None,
                fields,
            },
            size,
            align,
        ));
        Shape {
            is_loose: true,
            spread,
            ..Shape::new(Form::Trimmed { parts, last }, size, align)
        }
    }

    fn padded_array(
        &mut self,
        length: Length,
        stride: Option<u32>,
        context: Context,
        plan: impl Fn(&mut Self, Context) -> ShapeId,
    ) -> Shape {
        let mut element = self.fit(stride, context.at(stride), plan);
        let part = self.shapes[element].clone();
        let natural = part.size.next_multiple_of(part.align.into());
        let stride = stride.map_or(natural, u64::from);
        let mut wrapped = false;
        match part.form {
            Form::Omitted(_) => return part,
            Form::Empty => return omitted("an array of empty structs in a buffer"),
            _ if part.spread.is_some() => return omitted(OVERLAP),
            Form::Struct { .. } if stride != natural => {
                element = self.shapes.add(Shape {
                    size: stride,
                    same: None,
                    ..part
                });
            }
            _ if stride != natural || matches!(part.form, Form::Scattered(_)) => {
                let start = self.shapes.fields.len();
                self.shapes.fields.push(Field {
                    shape: element,
                    offset: 0,
                    position: 0,
                });
                let form = Form::Struct {
                    logical: None,
                    fields: start..start + 1,
                };
                element = self.shapes.add(Shape::new(form, stride, part.align));
                wrapped = true;
            }
            _ => {}
        }
        let count = match length {
            Length::Fixed(count) => count.into(),
            Length::Declared(length) => self.module.constant_bits(length).unwrap_or(1),
            Length::Runtime => 1,
        };
        let size = count.saturating_mul(stride);
        if size > u32::MAX.into() {
            return omitted("an array of 4 GiB or more");
        }
        let is_loose = part.is_loose || !stride.is_multiple_of(MAX_ALIGN.into());
        Shape {
            is_loose,
            ..Shape::new(
                Form::Array {
                    element,
                    length,
                    wrapped,
                },
                size,
                part.align,
            )
        }
    }

    /// The members of a struct, in the order of their offsets.
    fn members(&self, ty: Type, space: Space) -> SmallVec<[Member; 16]> {
        let mut layouts = member_layouts(self.module, ty);
        if space == Space::Workgroup {
            layouts.fill(MemberLayout::default());
        }
        let member = |(index, MemberLayout { offset, matrix })| Member {
            index,
            offset,
            matrix,
        };
        let mut members: SmallVec<[_; 16]> = (0..).zip(layouts).map(member).collect();
        if !members.is_sorted_by_key(|it| it.offset) {
            members.sort_by_key(|it| it.offset);
        }
        members
    }

    fn structure(&mut self, ty: Type, context: Context) -> Shape {
        let members = self.members(ty, context.space);
        if members.is_empty() {
            return Shape::new(Form::Empty, 0, 1);
        } else if members[0].offset.is_some() != members[members.len() - 1].offset.is_some() {
            return omitted("a struct in which only some members have an offset");
        }
        let mut fields: SmallVec<[Option<Field>; 16]> = smallvec![None; members.len()];
        let (mut end, mut align, mut position) = (0u64, 2, 0);
        let (mut is_same, mut is_loose, mut loose_before) = (true, false, 0);
        for (rank, member) in members.iter().enumerate() {
            let part = self.module.part_type(ty, member.index).unwrap_or(ty);
            let inner = Context {
                matrix: member.matrix,
                is_tight: context.is_tight && rank + 1 == members.len(),
                is_spread: context.is_spread && rank + 1 == members.len(),
                atomic: context
                    .atomic
                    .and_then(|it| self.atomics.members.get(&(it, member.index)).copied()),
                ..context.at(member.offset)
            };
            let next = members.get(rank + 1).and_then(|it| it.offset);
            let room = next.zip(member.offset).map(|(next, offset)| next - offset);
            let id = self.fit(room, inner, |p, context| p.shape_of(part, context));
            let shape = &self.shapes[id];
            let offset = member
                .offset
                .map_or(end.next_multiple_of(shape.align.into()), u64::from);
            if offset + shape.size > u64::from(u32::MAX - MAX_ALIGN) {
                return omitted("a struct of 4 GiB or more");
            }
            if shape.member_count() > 0 {
                // Bytes before the first member need a member of their own.
                if position == 0 && offset > 0 {
                    position = 1;
                    align = if offset % 4 == 0 && context.align >= 4 {
                        4
                    } else {
                        2
                    };
                }
                is_loose |= shape.is_loose || offset < loose_before;
                (end, align) = (offset + shape.size, align.max(shape.align));
                if self.is_aggregate(id) {
                    is_loose |= !offset.is_multiple_of(MAX_ALIGN.into());
                    loose_before = end.next_multiple_of(MAX_ALIGN.into());
                }
            }
            is_same &= shape.same.is_some() && position == member.index;
            fields[member.index as usize] = Some(Field {
                shape: id,
                offset: offset as u32,
                position,
            });
            position += shape.member_count();
        }
        let start = self.shapes.fields.len();
        self.shapes.fields.extend(fields.into_iter().flatten());
        let fields = start..self.shapes.fields.len();
        is_same &= !context.is_spread;
        if position == 0 && !context.is_spread {
            (end, align) = (4, 4);
        } else if is_same {
            self.pad_members(ty, start);
        }
        let form = Form::Struct {
            logical: Some(ty),
            fields,
        };
        Shape {
            form,
            size: if context.is_spread {
                end
            } else {
                end.next_multiple_of(align.into())
            },
            align,
            spread: context.is_spread.then_some(position),
            same: is_same.then_some(ty),
            is_loose,
        }
    }

    fn is_aggregate(&self, shape: ShapeId) -> bool {
        match self.shapes[shape].form {
            Form::Transposed(rows) => self.is_aggregate(rows),
            ref form => matches!(
                form,
                Form::Array { .. } | Form::Struct { .. } | Form::Trimmed { .. }
            ),
        }
    }

    /// Gives `@size` to the members of `ty` that a gap follows. Its fields are the last planned.
    fn pad_members(&mut self, ty: Type, start: usize) {
        for pair in self.shapes.fields[start..].windows(2) {
            let [field, next] = [pair[0], pair[1]];
            let end = u64::from(field.offset) + self.shapes[field.shape].size;
            if end.next_multiple_of(self.shapes[next.shape].align.into()) != u64::from(next.offset)
            {
                self.member_sizes
                    .insert((ty, field.position), next.offset - field.offset);
            }
        }
    }
}

fn omitted(feature: &'static str) -> Shape {
    Shape::new(Form::Omitted(feature), 0, 1)
}
