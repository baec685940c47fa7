//! Gives variables the types of their shapes, and rewrites each use of their memory to suit.

use ir_core::conventions::{Family, pointee_of};
use ir_core::hash::FastMap;
use ir_core::{
    Builder, Inst, InstKind, Module, Numeric, Op, Opcode, Operand, Scalar, Type, TypeKind, Value,
};
use smallvec::SmallVec;
use text_writer::survey::Survey;

use super::shape::{Field, Form, ShapeId, Shapes};
use super::types::Types;
use super::{Layouts, path_to};
use crate::error::{Error, Result};
use crate::lower::atomics;

/// A longer array is converted by a loop.
const MAX_UNROLLED: u64 = 4;

/// The most parts that are converted in one module. Nested structs can have any number.
const MAX_PARTS: u32 = 1 << 18;

const WIDE: &str = "64-bit integers";
const NO_LENGTH: &str = "a copy of an array with no length";

/// The feature to refuse, or the outcome.
type Step<T> = std::result::Result<T, &'static str>;

/// What a pointer of the module points to. WGSL may have no pointer for it.
#[derive(Clone, Copy)]
enum Cursor {
    At(Value, ShapeId),
    /// A vector, or with `index` a component of it, that starts at member `first` of a struct.
    Scattered {
        parent: Value,
        first: u32,
        numeric: Numeric,
        index: Option<Value>,
    },
    /// A struct or trimmed array whose members start at member `first` of another struct.
    Spread {
        parent: Value,
        first: u32,
        shape: ShapeId,
    },
    /// Memory whose type is the module's own.
    Plain(Value),
    /// A column of a row-major matrix.
    Column {
        rows: Value,
        shape: ShapeId,
        column: Value,
    },
    /// One of two places, by its number among the forks.
    Either(usize),
    Empty,
}

pub(super) fn reshape(
    module: &mut Module,
    survey: &Survey,
    shapes: &Shapes,
    variables: &FastMap<Value, ShapeId>,
    layouts: &mut Layouts,
) -> Result<()> {
    let mut types = Types::new(shapes, layouts);
    for &variable in &survey.globals {
        if let Some(&shape) = variables.get(&variable) {
            types.retype(module, variable, shape);
        }
    }
    let mut access = Access {
        shapes,
        parts: 0,
        forks: Vec::new(),
    };
    for inst in survey.insts() {
        let kind = match module.op(inst) {
            Op::Ordinary(
                kind @ (InstKind::Load | InstKind::Store | InstKind::Spirv(Opcode::ArrayLength)),
            ) => kind,
            Op::Ordinary(kind @ InstKind::Spirv(opcode))
                if Family::of(opcode) == Family::Atomic =>
            {
                kind
            }
            _ => continue,
        };
        if let Some(root) = survey.root(module.arg(inst, 0))
            && let Some(&shape) = variables.get(&root)
            && let Err(feature) = access.rewrite(
                &mut Builder::before(module, inst),
                inst,
                kind,
                Cursor::At(root, shape),
            )
        {
            let is_unused = kind == InstKind::Load
                && module
                    .result(inst)
                    .is_some_and(|it| module.uses(it).is_empty());
            if !is_unused {
                return Err(Error::unsupported(module, inst, feature));
            }
            module.remove(inst);
        }
    }
    Ok(())
}

/// Rewrites loads, stores and the like.
struct Access<'a> {
    shapes: &'a Shapes,
    parts: u32,
    /// A condition, and the places for when it holds and when it does not.
    forks: Vec<(Value, [Cursor; 2])>,
}

impl Access<'_> {
    fn rewrite(
        &mut self,
        b: &mut Builder<'_>,
        inst: Inst,
        kind: InstKind,
        root: Cursor,
    ) -> Step<()> {
        let path = path_to(b, b.arg(inst, 0));
        let cursor = path
            .into_iter()
            .try_fold(root, |cursor, index| self.step(b, cursor, index))?;
        match (kind, b.result(inst), cursor) {
            (InstKind::Load, Some(result), _) => {
                let value = self.load(b, cursor, b.type_of(result))?;
                b.rewrite(inst, Opcode::CopyObject, &[value.into()]);
            }
            (InstKind::Store, ..) => {
                self.store(b, cursor, b.arg(inst, 1))?;
                b.remove(inst);
            }
            (InstKind::Spirv(Opcode::ArrayLength), _, Cursor::At(block, shape)) => {
                let member = b.operands(inst)[1].literal().unwrap_or(0);
                let field = self.shapes.fields_of(shape)[member as usize];
                self.field(b, (block, 0), field)?;
                b.set_operands(inst, &[block.into(), Operand::Literal(field.position)]);
            }
            (_, _, Cursor::At(pointer, shape))
                if let Form::Atomic(scalar) = self.shapes[shape].form =>
            {
                match scalar.width {
                    64 => atomics::retarget_wide(b, inst, pointer).ok_or(WIDE)?,
                    _ => atomics::retarget(b, inst, pointer, scalar),
                }
            }
            _ => return Err("atomic operations on vectors"),
        }
        Ok(())
    }

    /// Goes to a field of a shape whose members start at member `first` of `parent`.
    fn field(
        &self,
        b: &mut Builder<'_>,
        (parent, first): (Value, u32),
        field: Field,
    ) -> Step<Cursor> {
        let first = first + field.position;
        Ok(match self.shapes[field.shape].form {
            Form::Omitted(feature) => return Err(feature),
            Form::Empty => Cursor::Empty,
            Form::Scattered(numeric) => Cursor::Scattered {
                parent,
                first,
                numeric,
                index: None,
            },
            _ if self.shapes[field.shape].spread.is_some() => Cursor::Spread {
                parent,
                first,
                shape: field.shape,
            },
            _ => Cursor::At(b.access(parent, first), field.shape),
        })
    }

    /// Goes to the part at `index`.
    fn step(&mut self, b: &mut Builder<'_>, cursor: Cursor, index: Value) -> Step<Cursor> {
        let known = b.constant_bits(index);
        let first = match cursor {
            Cursor::Spread { first, .. } => first,
            _ => 0,
        };
        Ok(match cursor {
            Cursor::At(pointer, shape)
            | Cursor::Spread {
                parent: pointer,
                shape,
                ..
            } => match self.shapes[shape].form {
                Form::Struct { .. } => {
                    let field = self.shapes.fields_of(shape)[known.unwrap_or(0) as usize];
                    self.field(b, (pointer, first), field)?
                }
                Form::Array {
                    element, wrapped, ..
                } => {
                    let part = b.access(pointer, index);
                    match self.shapes.fields_of(element) {
                        &[field] if wrapped => self.field(b, (part, 0), field)?,
                        _ => Cursor::At(part, element),
                    }
                }
                Form::Trimmed { parts, last } => {
                    let fields = self.shapes.fields_of(parts);
                    let tail = self.field(b, (pointer, first), fields[fields.len() - 1])?;
                    if last == 0 || known.is_some_and(|it| it >= last.into()) {
                        return Ok(tail);
                    }
                    let head = self.field(b, (pointer, first), fields[0])?;
                    let head = self.step(b, head, index)?;
                    if known.is_some() {
                        return Ok(head);
                    }
                    let is_head = b.apply(Opcode::ULessThan, Scalar::BOOL, (index, last));
                    self.fork(is_head, [head, tail])
                }
                Form::Transposed(shape) => Cursor::Column {
                    rows: pointer,
                    shape,
                    column: index,
                },
                _ => Cursor::Plain(b.access(pointer, index)),
            },
            Cursor::Plain(pointer) => Cursor::Plain(b.access(pointer, index)),
            Cursor::Scattered {
                parent,
                first,
                numeric,
                ..
            } => match known {
                Some(known) if known < numeric.count.into() => {
                    Cursor::Plain(b.access(parent, first + known as u32))
                }
                _ => Cursor::Scattered {
                    parent,
                    first,
                    numeric,
                    index: Some(index),
                },
            },
            Cursor::Column {
                rows,
                shape,
                column,
            } => {
                let row = self.step(b, Cursor::At(rows, shape), index)?;
                self.step(b, row, column)?
            }
            Cursor::Either(fork) => {
                let (condition, [yes, no]) = self.forks[fork];
                let places = [self.step(b, yes, index)?, self.step(b, no, index)?];
                self.fork(condition, places)
            }
            Cursor::Empty => Cursor::Empty,
        })
    }

    fn fork(&mut self, condition: Value, places: [Cursor; 2]) -> Cursor {
        self.forks.push((condition, places));
        Cursor::Either(self.forks.len() - 1)
    }

    /// How one instruction can move all that is at a cursor.
    fn direct(&mut self, cursor: Cursor) -> Step<Option<Direct>> {
        self.parts += 1;
        Ok(match cursor {
            _ if self.parts > MAX_PARTS => {
                return Err("copies of more than 262144 parts of buffers");
            }
            Cursor::Plain(pointer) => Some(Direct::Plain(pointer)),
            Cursor::Either(fork) => Some(Direct::Either(self.forks[fork])),
            Cursor::At(pointer, shape) => match self.shapes[shape].form {
                _ if self.shapes[shape].same.is_some() => Some(Direct::Plain(pointer)),
                Form::Numeric(_) | Form::Matrix { .. } => Some(Direct::Plain(pointer)),
                Form::Atomic(scalar) if scalar.width == 64 => return Err(WIDE),
                Form::Atomic(scalar) => Some(Direct::Atomic(pointer, scalar)),
                Form::Transposed(rows) if matches!(self.shapes[rows].form, Form::Matrix { .. }) => {
                    Some(Direct::Transposed(pointer))
                }
                _ => None,
            },
            Cursor::Scattered { .. }
            | Cursor::Spread { .. }
            | Cursor::Column { .. }
            | Cursor::Empty => None,
        })
    }

    fn load(&mut self, b: &mut Builder<'_>, cursor: Cursor, ty: Type) -> Step<Value> {
        match self.direct(cursor)? {
            Some(Direct::Plain(pointer)) => return Ok(b.load(pointer)),
            Some(Direct::Atomic(pointer, scalar)) => return Ok(atomics::load(b, pointer, scalar)),
            Some(Direct::Transposed(pointer)) => {
                let rows = b.load(pointer);
                return Ok(b.apply(Opcode::Transpose, ty, rows));
            }
            Some(Direct::Either((condition, [yes, no]))) => {
                let values = [self.load(b, yes, ty)?, self.load(b, no, ty)?];
                return Ok(b.apply(Opcode::Select, ty, (condition, values[0], values[1])));
            }
            None => {}
        }
        if let Cursor::Scattered {
            parent,
            first,
            numeric,
            index: Some(index),
        } = cursor
        {
            let whole = b.numeric_type(numeric.scalar, numeric.count);
            let vector = self.load(
                b,
                Cursor::Scattered {
                    parent,
                    first,
                    numeric,
                    index: None,
                },
                whole,
            )?;
            return Ok(b.apply(Opcode::VectorExtractDynamic, ty, (vector, index)));
        }
        let count = b.part_count(ty).ok_or(NO_LENGTH)?;
        if let Some(element) = long_array_element(b, ty) {
            let copy = b.var(ty);
            self.for_each_element(b, cursor, copy, count, |this, b, from, to| {
                let value = this.load(b, from, element)?;
                b.store(to, value);
                Ok(())
            })?;
            return Ok(b.load(copy));
        }
        let mut parts = SmallVec::<[Value; 8]>::new();
        for index in 0..count as u32 {
            let (part, index) = (b.part_type(ty, index).unwrap_or(ty), b.value(index));
            let from = self.step(b, cursor, index)?;
            parts.push(self.load(b, from, part)?);
        }
        Ok(b.construct(ty, &parts[..]))
    }

    fn store(&mut self, b: &mut Builder<'_>, cursor: Cursor, value: Value) -> Step<()> {
        let ty = b.type_of(value);
        match self.direct(cursor)? {
            Some(Direct::Plain(pointer)) => _ = b.store(pointer, value),
            Some(Direct::Atomic(pointer, scalar)) => atomics::store(b, pointer, scalar, value),
            Some(Direct::Transposed(pointer)) => {
                let rows = b.apply(Opcode::Transpose, pointee_of(b, pointer), value);
                b.store(pointer, rows);
            }
            Some(Direct::Either((condition, places))) => {
                for (condition, place) in [condition, b.not(condition)].into_iter().zip(places) {
                    let mut outcome = Ok(());
                    b.if_then(condition, |b| outcome = self.store(b, place, value));
                    outcome?;
                }
            }
            None if long_array_element(b, ty).is_some() => {
                let (copy, count) = (b.var(ty), b.part_count(ty).ok_or(NO_LENGTH)?);
                b.store(copy, value);
                self.for_each_element(b, cursor, copy, count, |this, b, to, from| {
                    let element = b.load(from);
                    this.store(b, to, element)
                })?;
            }
            None => {
                for index in 0..b.part_count(ty).ok_or(NO_LENGTH)? as u32 {
                    let (part, index) = (b.extract(value, &[index]), b.value(index));
                    let to = self.step(b, cursor, index)?;
                    self.store(b, to, part)?;
                }
            }
        }
        Ok(())
    }

    /// Makes a loop that gives `each` an element at `cursor`, and the same element of `copy`.
    fn for_each_element(
        &mut self,
        b: &mut Builder<'_>,
        cursor: Cursor,
        copy: Value,
        count: u64,
        each: impl FnOnce(&mut Self, &mut Builder<'_>, Cursor, Value) -> Step<()>,
    ) -> Step<()> {
        let mut outcome = Ok(());
        b.for_range(0u32, count as u32, |b, index| {
            let twin = b.access(copy, index);
            outcome = self
                .step(b, cursor, index)
                .and_then(|element| each(self, b, element, twin));
        });
        outcome
    }
}

enum Direct {
    Plain(Value),
    Atomic(Value, Scalar),
    Transposed(Value),
    Either((Value, [Cursor; 2])),
}

fn long_array_element(module: &Module, ty: Type) -> Option<Type> {
    match module.type_kind(ty) {
        TypeKind::Array { element, .. } if module.part_count(ty)? > MAX_UNROLLED => Some(element),
        _ => None,
    }
}
