//! Loads and stores of cooperative matrices.
//!
//! The pointer leads to a *unit*, a scalar or vector in an array. A *line* is a row or a column, as
//! the layout says. Each line starts `stride` units after the one before, and its elements are the
//! bytes that follow, whatever the unit's own type is.

use ir_core::conventions::{CooperativeLayout, array_element, scalar_bytes};
use ir_core::{InstKind, Op, Opcode, Operand, ScalarKind, StorageClass, Type, TypeKind, Value};

use super::Spread;
use crate::alu::Alu::*;
use crate::error::{Result, unsupported};
use crate::graph::Word;
use crate::lower::layout::Spacing;
use crate::lower::memory::{EXPLICIT, Pointer, Term};
use crate::lower::number::Num;
use crate::lower::{Lowerer, value_at};

/// The array that a pointer leads into.
struct Units {
    start: Pointer,
    /// From there to the pointer's own unit.
    first: Term,
    /// The bytes of a matrix that one unit holds.
    bytes: u32,
    /// The unit's scalar and its bytes, if each such scalar has a word to itself and fills only a
    /// part of it. So it is in workgroup memory that has no layout of its own.
    sparse: Option<(Type, u32)>,
}

/// Where the elements of a lane lie.
struct Places {
    /// What one access moves: an element, or an equal part of one.
    piece: Type,
    /// For each element, the pointers to its pieces and whether it is the lane's own, and no copy.
    elements: Vec<(Vec<Pointer>, Word)>,
}

impl<'a> Lowerer<'a> {
    pub(super) fn load_matrix(&mut self, ty: Type, operands: &[Operand]) -> Result<Vec<Word>> {
        let units = self.units(value_at(operands, 0))?;
        let Places { piece, elements } = self.places(ty, &units, &operands[1..])?;
        let mut words = Vec::new();
        for (pointers, _) in &elements {
            for pointer in pointers {
                words.extend(self.load(pointer, piece)?);
            }
        }
        Ok(self.regroup(&words, self.bits_in_word(piece), self.bits_in_word(ty)))
    }

    pub(in crate::lower) fn store_matrix(&mut self, operands: &[Operand]) -> Result<()> {
        let [target, matrix] = [0, 1].map(|at| value_at(operands, at));
        let (b, ty, words) = (self.b, self.module.type_of(matrix), self.words(matrix)?);
        let mut units = self.units(target)?;
        self.prepare_write(target, &mut units.start);
        let Places { piece, elements } = self.places(ty, &units, &operands[2..])?;
        let words = self.regroup(&words, self.bits_in_word(ty), self.bits_in_word(piece));
        let mut pieces = words.chunks(self.layouts.word_count(piece)? as usize);
        // Two bytes that make a half also clear the rest of its word, so that all of it is set.
        let rest_of_word = (units.sparse.map(|it| it.1)).filter(|&own| 8 * own > self.width(piece));
        for (pointers, is_own) in elements {
            let end = b.as_constant(is_own).is_none().then(|| b.label());
            if let Some(end) = end {
                b.jump(end, Some((is_own, false)), &[]);
            }
            for (pointer, words) in pointers.iter().zip(&mut pieces) {
                self.store(pointer, piece, words)?;
                if let Some(distance) = rest_of_word {
                    let mut rest = pointer.clone();
                    rest.offset = rest.offset.saturating_add(distance);
                    self.store(&rest, piece, &[self.zero()])?;
                }
            }
            if let Some(end) = end {
                b.jump(end, None, &[]);
                b.place(end);
            }
        }
        Ok(())
    }

    /// `operands` start with the layout and the stride.
    fn places(&mut self, ty: Type, units: &Units, operands: &[Operand]) -> Result<Places> {
        let (module, b, spread) = (self.module, self.b, self.spread(ty)?);
        self.spend((spread.length() as usize).saturating_mul(16))?;
        let layout = module.constant_bits(value_at(operands, 0));
        let is_row_major = match layout.map(|it| CooperativeLayout(it as u32)) {
            Some(CooperativeLayout::ROW_MAJOR) => true,
            Some(CooperativeLayout::COLUMN_MAJOR) => false,
            Some(other) => return unsupported(format_args!("the matrix layout {other}")),
            None => return unsupported("a matrix layout that is not a constant"),
        };
        let Some(stride) = operands.get(1).and_then(|it| it.value()) else {
            return unsupported("a cooperative matrix in memory with no stride");
        };
        let stride = self.read(stride, ScalarKind::Uint)?[0];
        let stride = match stride.high {
            Some(_) => stride.by(UMin, u32::MAX.into()).resized(32, false),
            None => stride,
        };
        // A later line would start past every array, and its place must not wrap.
        let most_lines = stride.int(-1).apply(UDiv, &[stride]);

        let bytes = self.width(ty) / 8;
        let (piece, piece_bytes) = (units.sparse)
            .filter(|&(_, own)| own < bytes)
            .unwrap_or((spread.component, bytes));
        let mut elements = Vec::new();
        for ([row, column], is_own) in self.elements_of(spread) {
            let (line, along) = match is_row_major {
                true => (row, column),
                false => (column, row),
            };
            let args = [units.first.index, line.low, stride.low, most_lines.low];
            let (line, start) = (b.alu(Offset, &args), along.by(IMul, bytes.into()));
            let pointers = (0..bytes)
                .step_by(piece_bytes as usize)
                .map(|at| self.byte_of(units, line, start.by(IAdd, at.into()), piece_bytes));
            elements.push((pointers.collect(), is_own));
        }
        Ok(Places { piece, elements })
    }

    /// The row and column of each element that a lane holds, and whether it is no copy.
    fn elements_of(&self, spread: Spread) -> Vec<([Num<'a>; 2], Word)> {
        let [row, column] = self.place_in(spread.grid);
        let mut elements = Vec::new();
        for top in (0..spread.rows).step_by(spread.grid.rows as usize) {
            let row = row.by(IAdd, top.into());
            let is_own = row.by(ULt, spread.rows.into()).low;
            let row = row.by(UMin, (spread.rows - 1).into());
            let lefts = (0..spread.columns).step_by(spread.grid.columns as usize);
            elements.extend(lefts.map(|left| ([row, column.by(IAdd, left.into())], is_own)));
        }
        elements
    }

    /// The pointer to the `size` bytes at `byte` of the line that starts at the unit `line`.
    fn byte_of(&self, units: &Units, line: Word, byte: Num<'a>, size: u32) -> Pointer {
        let (b, mut pointer) = (self.b, units.start.clone());
        let whole = byte.by(UDiv, units.bytes.into());
        let [one, all] = [1, u32::MAX].map(|it| b.constant(it));
        pointer.terms.push(Term {
            index: b.alu(Offset, &[line, whole.low, one, all]),
            limit: (units.first.limit).saturating_sub(size.div_ceil(units.bytes) - 1),
            ..units.first
        });
        if size.is_multiple_of(units.bytes) {
            return pointer;
        }
        let mut rest = byte.apply(ISub, &[whole.by(IMul, units.bytes.into())]);
        if let Some((_, own)) = units.sparse {
            let words = rest.by(UDiv, own.into());
            rest = rest.apply(IAdd, &[words.by(IMul, (4 - own).into())]);
        }
        pointer.terms.push(Term {
            index: rest.low,
            stride: 1,
            limit: units.first.stride,
        });
        // An element that shares a word with others moves alone.
        if size < units.sparse.map_or(4, |it| it.1) {
            pointer.target.spacing = EXPLICIT;
        }
        pointer
    }

    fn units(&mut self, pointer: Value) -> Result<Units> {
        use StorageClass as Class;
        let module = self.module;
        let TypeKind::Pointer { class, pointee } = module.type_kind(module.type_of(pointer)) else {
            return unsupported("untyped pointers");
        };
        if !matches!(
            class,
            Class::Workgroup | Class::StorageBuffer | Class::PhysicalStorageBuffer | Class::Uniform
        ) {
            return unsupported(format_args!("a cooperative matrix in {class} memory"));
        }
        let (scalar, count) = match module.type_kind(pointee) {
            TypeKind::Vector { element, count } => (element, count),
            _ => (pointee, 1),
        };
        let Some(own) = scalar_bytes(module, scalar) else {
            return unsupported("a cooperative matrix in an array that is not of numbers");
        };
        let words = self.layouts.word_count(pointee)?;
        let (start, first) = self.array_around(pointer)?;
        let is_explicit = matches!(start.target.spacing, Spacing::Explicit(_));
        let first = first.unwrap_or_else(|| {
            let stride = if is_explicit { own * count } else { 4 * words };
            Term {
                index: self.zero(),
                stride,
                limit: u32::MAX / stride,
            }
        });
        Ok(Units {
            start,
            first,
            bytes: if is_explicit {
                first.stride.max(1)
            } else {
                own * count
            },
            sparse: (!is_explicit && own < 4).then_some((scalar, own)),
        })
    }

    /// The start of the array that an access has led into, and the step from there. Arrays of
    /// arrays with no gaps count as one, since shaders take the rows of a tile from those.
    fn array_around(&mut self, pointer: Value) -> Result<(Pointer, Option<Term>)> {
        let (module, b) = (self.module, self.b);
        let is_step = |op| {
            matches!(op, Op::Ordinary(InstKind::Access { .. })) || op == Opcode::CopyObject.into()
        };
        let (mut base, mut indexes) = (pointer, Vec::new());
        while let Some(inst) = module.def_inst(base).filter(|&it| is_step(module.op(it))) {
            self.spend(module.operands(inst).len())?;
            let own = module.operands(inst)[1..].iter().rev();
            indexes.extend(own.filter_map(|it| it.value()));
            base = module.arg(inst, 0);
        }
        let member = |index| module.constant_bits(index).unwrap_or(0) as u32;
        let (mut path, mut inner) = (Vec::new(), module.pointee(module.type_of(base)));
        while let Some((ty, index)) = inner.zip(indexes.pop()) {
            path.push((ty, index));
            inner = module.part_type(ty, member(index));
        }

        let mut start = self.pointer(base)?;
        let mut first: Option<Term> = None;
        while let Some(&(ty, index)) = path.last()
            && array_element(module, ty).is_some()
        {
            let stride = self.layouts.stride(ty, start.target.spacing)?;
            let inner = first.map(|it| u64::from(it.limit) * u64::from(it.stride));
            if inner.is_some_and(|it| it != u64::from(stride) || it == 0) {
                break;
            }
            let most = u32::MAX / stride.max(1);
            let count = (module.part_count(ty)).map_or(most, |it| it.min(most.into()) as u32);
            let index = self.index(index)?;
            first = Some(match first {
                None => Term {
                    index,
                    stride,
                    limit: count,
                },
                Some(inner) => {
                    let [each, most] = [inner.limit, most].map(|it| b.constant(it));
                    Term {
                        index: b.alu(Offset, &[inner.index, index, each, most]),
                        limit: inner.limit * count,
                        ..inner
                    }
                }
            });
            path.pop();
        }
        if first.is_none() {
            return Ok((self.pointer(pointer)?, None));
        }
        for (ty, index) in path {
            self.enter_buffer(&mut start, ty);
            if module.type_kind(ty) == TypeKind::Struct {
                start.is_last &= module.part_count(ty) == Some(u64::from(member(index)) + 1);
                let (offset, spacing) =
                    self.layouts
                        .member(ty, member(index), start.target.spacing)?;
                (start.offset, start.target.spacing) =
                    (start.offset.saturating_add(offset), spacing);
            } else {
                let index = self.index(index)?;
                self.step_into(&mut start, ty, index)?;
            }
        }
        if let Some(first) = first.as_mut().filter(|_| start.is_last) {
            first.limit = u32::MAX / first.stride.max(1);
        }
        Ok((start, first))
    }
}
