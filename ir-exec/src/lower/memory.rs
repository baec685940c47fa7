//! Pointers, loads and stores.
//!
//! As words, a pointer is its offset and then its region, which is also a buffer's 64-bit address.
//! An offset of all ones is out of bounds for good.

use ir_core::conventions::{MatrixLayout, part_stride};
use ir_core::{Inst, StorageClass, Type, TypeKind, Value};
use smallvec::SmallVec;

use super::layout::Spacing;
use super::{Lowerer, Words};
use crate::alu::Alu;
use crate::batch::PRIVATE_GAP;
use crate::error::{Result, unsupported};
use crate::graph::{Access, Input, Level, Op, Shape, Word};
use crate::machine::regions;

#[derive(Clone)]
pub(super) struct Pointer {
    pub(super) region: Word,
    pub(super) base: Word,
    pub(super) offset: u32,
    /// What is still to be added. One of these goes into the access itself.
    pub(super) terms: SmallVec<[Term; 2]>,
    pub(super) target: Target,
    /// Whether nothing follows in its buffer. An array or vector there goes on as far as the buffer
    /// does, whatever length it declares: the conformance suite relies on that.
    pub(super) is_last: bool,
}

/// `index * stride`, which is out of bounds unless `index < limit`.
#[derive(Clone, Copy)]
pub(super) struct Term {
    pub(super) index: Word,
    pub(super) stride: u32,
    pub(super) limit: u32,
}

/// What is known, before the run, of the memory behind a pointer.
#[derive(Clone)]
pub(super) struct Target {
    pub(super) spacing: Spacing,
    pub(super) kind: Memory,
    /// The need that it is of.
    pub(super) need: Option<u32>,
}

#[derive(Clone)]
pub(super) enum Memory {
    Mutable,
    /// Nothing changes it during the run, so loads may be shared and lifted.
    Constant,
    /// An input, whose words are at hand. They are one byte apart.
    Input(Words),
    /// An array of descriptors, or an image or sampler. The offset counts descriptors.
    Descriptors {
        is_constant: bool,
    },
}

impl Pointer {
    pub(super) fn new(region: Word, base: Word, offset: u32, target: Target) -> Self {
        Self {
            region,
            base,
            offset,
            terms: SmallVec::new(),
            target,
            is_last: false,
        }
    }
}

impl Target {
    pub(super) fn of(spacing: Spacing, kind: Memory) -> Self {
        Self {
            spacing,
            kind,
            need: None,
        }
    }
}

pub(super) const EXPLICIT: Spacing = Spacing::Explicit(MatrixLayout {
    stride: None,
    is_row_major: false,
});

impl Lowerer<'_> {
    /// The target of a pointer of which only the type is known.
    pub(super) fn usual_target(&self, class: Option<StorageClass>) -> Target {
        let spacing = match class {
            Some(StorageClass::Function | StorageClass::Private | StorageClass::Output) => {
                Spacing::Words(PRIVATE_GAP)
            }
            Some(StorageClass::Workgroup) if !self.variables.has_workgroup_blocks => {
                Spacing::Words(4)
            }
            _ => EXPLICIT,
        };
        Target::of(spacing, Memory::Mutable)
    }

    pub(super) fn pointer(&mut self, value: Value) -> Result<Pointer> {
        let (known, ty) = (self.pointers[value].clone(), self.module.type_of(value));
        if self.values[value].is_none()
            && let Some(pointer) = known
        {
            return Ok(pointer);
        }
        let target = known.map_or_else(
            || self.usual_target(self.module.storage_class(ty)),
            |it| it.target,
        );
        match *self.words(value)? {
            [base, region] if self.module.pointee(ty).is_some() => Ok(Pointer::new(
                self.shadowed_region(ty).unwrap_or(region),
                base,
                0,
                target,
            )),
            _ => unsupported("untyped pointers"),
        }
    }

    /// In a checked run, memory that has shadows is known by its region being a constant.
    fn shadowed_region(&self, pointer: Type) -> Option<Word> {
        let region = match self
            .checks
            .as_ref()
            .and(self.module.storage_class(pointer))?
        {
            StorageClass::Function | StorageClass::Private | StorageClass::Output => {
                regions::PRIVATE
            }
            StorageClass::Workgroup => regions::WORKGROUP,
            _ => return None,
        };
        Some(self.b.constant(region))
    }

    pub(super) fn set_pointer(&mut self, value: Value, pointer: Pointer) {
        (self.values[value], self.pointers[value]) = (None, Some(pointer));
    }

    fn add_term(&self, base: Word, term: Term) -> Word {
        let [stride, limit] = [term.stride, term.limit].map(|it| self.b.constant(it));
        self.b.alu(Alu::Offset, &[base, term.index, stride, limit])
    }

    pub(super) fn flatten(&self, pointer: &Pointer) -> [Word; 2] {
        let offset = (pointer.offset > 0).then(|| Term {
            index: self.b.constant(1),
            stride: pointer.offset,
            limit: 2,
        });
        let terms = pointer.terms.iter().copied().chain(offset);
        [
            terms.fold(pointer.base, |base, term| self.add_term(base, term)),
            pointer.region,
        ]
    }

    pub(super) fn copy(&mut self, to: Value, from: Value) -> Result<()> {
        if self.pointers[from].is_none() {
            self.values[to] = Some(self.words(from)?);
        } else {
            self.values[to] = self.values[from].clone();
        }
        self.pointers[to] = self.pointers[from].clone();
        self.variables.origins[to] = self.variables.origins[from];
        self.share_trail(to, from);
        Ok(())
    }

    /// Notes that the words of `arg` may become those of `receiver`.
    pub(super) fn carry(&mut self, receiver: Value, arg: Value) -> Result<()> {
        if self.variables.origins[arg].is_some() {
            self.variables.origins[receiver] = self.variables.origins[arg];
        }
        let Some(mut pointer) = self.pointers[arg].clone() else {
            return Ok(());
        };
        let earlier = self.pointers[receiver].as_ref().map(|it| &it.target.kind);
        match (&pointer.target.kind, earlier) {
            (Memory::Constant, _) => pointer.target.kind = Memory::Mutable,
            // An input is not in memory, so a pointer's words cannot say which one it is of.
            (Memory::Input(words), Some(Memory::Input(others))) if words != others => {
                return unsupported("a pointer that chooses between two inputs");
            }
            _ => {}
        }
        self.pointers[receiver] = Some(pointer);
        Ok(())
    }

    pub(super) fn select_pointer(&mut self, inst: Inst, result: Value) -> Result<()> {
        let module = self.module;
        (1..=2).try_for_each(|side| self.carry(result, module.arg(inst, side)))?;
        let words = self.operation(ir_core::Opcode::Select, result, module.operands(inst))?;
        self.define(result, words)
    }

    /// An index as one word. One that is negative or too wide is past every limit.
    pub(super) fn index(&mut self, value: Value) -> Result<Word> {
        let (b, number) = (self.b, self.signed(value)?[0]);
        Ok(number.high.map_or(number.low, |high| {
            b.alu(
                Alu::Or,
                &[number.low, b.alu(Alu::Ne, &[high, b.constant(0)])],
            )
        }))
    }

    pub(super) fn access(&mut self, inst: Inst, result: Value, has_element: bool) -> Result<()> {
        let (module, b) = (self.module, self.b);
        let mut indices = module.args(inst);
        let base = indices.next().expect("an access has a base");
        let mut pointer = self.pointer(base)?;
        let mut ty = module
            .pointee(module.type_of(base))
            .expect("the base is a pointer");
        if let Some(element) = has_element.then(|| indices.next()).flatten() {
            let stride = match pointer.target.spacing {
                _ if matches!(pointer.target.kind, Memory::Descriptors { .. }) => 1,
                Spacing::Words(gap) => self.layouts.word_count(ty)?.saturating_mul(gap),
                Spacing::Explicit(_) => {
                    part_stride(module, module.type_of(base), MatrixLayout::default()).unwrap_or(0)
                }
            };
            let ([start, region], element) = (self.flatten(&pointer), self.signed(element)?[0]);
            let mut moved = b.alu(Alu::SignedOffset, &[start, element.low, b.constant(stride)]);
            if element.high.is_some() {
                let cut = element.resized(32, true).resized(64, true);
                moved = b.alu(Alu::Or, &[moved, element.apply(Alu::Ne, &[cut]).low]);
            }
            pointer = Pointer::new(region, moved, 0, pointer.target);
        }
        for index in indices {
            self.enter_buffer(&mut pointer, ty);
            let known = module.constant_bits(index).unwrap_or(0) as u32;
            if module.type_kind(ty) == TypeKind::Struct {
                pointer.is_last &= module.part_count(ty) == Some(u64::from(known) + 1);
                let (offset, spacing) = self.layouts.member(ty, known, pointer.target.spacing)?;
                (pointer.offset, pointer.target.spacing) =
                    (pointer.offset.saturating_add(offset), spacing);
            } else {
                let index = self.index(index)?;
                self.step_into(&mut pointer, ty, index)?;
            }
            ty = module.part_type(ty, known).unwrap_or(ty);
        }
        self.enter_buffer(&mut pointer, ty);
        self.set_pointer(result, pointer);
        Ok(())
    }

    pub(super) fn step_into(&mut self, pointer: &mut Pointer, ty: Type, index: Word) -> Result<()> {
        let module = self.module;
        let stride = match pointer.target.kind {
            Memory::Descriptors { .. } => {
                descriptor_count(module, module.part_type(ty, 0).unwrap_or(ty))
            }
            _ => self.layouts.stride(ty, pointer.target.spacing)?,
        };
        let is_open = std::mem::take(&mut pointer.is_last)
            && matches!(
                module.type_kind(ty),
                TypeKind::Array { .. } | TypeKind::Vector { .. }
            );
        let length = self.layouts.spread(ty)?.map(|it| it.length().into());
        let count = (module.part_count(ty).or(length))
            .filter(|_| !is_open)
            .map_or(u32::MAX, |it| it.min(u32::MAX.into()) as u32);
        let limit = count.min(u32::MAX / stride.max(1));
        match self.b.as_constant(index) {
            Some(known) if known < limit => {
                pointer.offset = pointer.offset.saturating_add(known * stride)
            }
            _ => pointer.terms.push(Term {
                index,
                stride,
                limit,
            }),
        }
        if pointer.terms.len() > 4 {
            let [base, region] = self.flatten(pointer);
            *pointer = Pointer::new(region, base, 0, pointer.target.clone());
        }
        Ok(())
    }

    /// The region of the descriptor that a pointer has chosen.
    pub(super) fn descriptor(&self, pointer: &Pointer) -> Word {
        let (b, [index, first]) = (self.b, self.flatten(pointer));
        if b.as_constant(index) == Some(0) {
            return first;
        }
        let count = pointer.target.need.map_or(self.zero(), |it| {
            b.input(
                Input::RegionCount(it),
                Level::SETUP,
                Shape::Uniform,
                u32::MAX,
            )
        });
        b.alu(
            Alu::Select,
            &[
                b.alu(Alu::ULt, &[index, count]),
                b.alu(Alu::IAdd, &[first, index]),
                b.constant(regions::NULL),
            ],
        )
    }

    /// Turns a pointer to a descriptor into one to its buffer, once `ty` is the block.
    pub(super) fn enter_buffer(&self, pointer: &mut Pointer, ty: Type) {
        if let (Memory::Descriptors { is_constant }, TypeKind::Struct) =
            (&pointer.target.kind, self.module.type_kind(ty))
        {
            let kind = if *is_constant {
                Memory::Constant
            } else {
                Memory::Mutable
            };
            *pointer = Pointer::new(
                self.descriptor(pointer),
                self.zero(),
                0,
                Target {
                    spacing: EXPLICIT,
                    kind,
                    need: pointer.target.need,
                },
            );
            pointer.is_last = true;
        }
    }

    /// The arguments of an access, with at most one of them varying where that can be.
    pub(super) fn address(&self, pointer: &Pointer) -> ([Word; 3], Access) {
        let (b, terms) = (self.b, &pointer.terms);
        let varying = terms.iter().filter(|it| b.varies(it.index)).count();
        let keeps_varying = varying == 1 && !b.varies(pointer.base);
        let kept = terms
            .iter()
            .rposition(|it| b.varies(it.index) == keeps_varying);
        let others = terms.iter().enumerate().filter(|&(at, _)| Some(at) != kept);
        let base = others.fold(pointer.base, |base, (_, &term)| self.add_term(base, term));
        let Term {
            index,
            stride,
            limit,
        } = kept.map_or(
            Term {
                index: self.zero(),
                stride: 0,
                limit: 1,
            },
            |it| terms[it],
        );
        (
            [pointer.region, base, index],
            Access {
                offset: pointer.offset,
                scale: stride,
                limit,
                bytes: 4,
            },
        )
    }

    fn pointee(&self, pointer: Value) -> Type {
        let ty = self.module.type_of(pointer);
        self.module.pointee(ty).unwrap_or(ty)
    }

    pub(super) fn load_from(&mut self, value: Value) -> Result<Vec<Word>> {
        let pointer = self.pointer(value)?;
        if self.variables.is_helper_flag(value) {
            return Ok(vec![self.is_helper()]);
        }
        self.load(&pointer, self.pointee(value))
    }

    pub(super) fn load(&mut self, pointer: &Pointer, ty: Type) -> Result<Vec<Word>> {
        let (b, mut words) = (self.b, self.zeros(ty)?);
        self.spend(16 * words.len())?;
        self.check_access(pointer, ty, None)?;
        match &pointer.target.kind {
            Memory::Input(all) => {
                self.spend(words.len().saturating_mul(all.len()))?;
                words = self.pick(all, self.flatten(pointer)[0], words.len(), 1);
            }
            Memory::Descriptors { .. } => {
                let each = words.len() / descriptor_count(self.module, ty).max(1) as usize;
                for (at, words) in (0..).zip(words.chunks_mut(each.max(1))) {
                    words.fill(self.descriptor(&Pointer {
                        offset: pointer.offset.saturating_add(at),
                        ..pointer.clone()
                    }));
                }
            }
            kind @ (Memory::Mutable | Memory::Constant) => {
                let (args, access) = self.address(pointer);
                words.clear();
                self.layouts.for_each_word(
                    ty,
                    pointer.target.spacing,
                    access.offset,
                    &mut |offset, bytes, is_given_bool| {
                        let op = Op::Load(Access {
                            offset,
                            bytes,
                            ..access
                        });
                        let word = if let Memory::Constant = kind {
                            b.pure(op, &args)
                        } else {
                            b.effect(op, &args, 1)[0]
                        };
                        // Everywhere else, true is all ones.
                        words.push(if is_given_bool {
                            b.alu(Alu::Ne, &[word, b.constant(0)])
                        } else {
                            word
                        });
                    },
                )?;
            }
        }
        Ok(words)
    }

    pub(super) fn store_to(&mut self, value: Value, words: &[Word]) -> Result<()> {
        if self.variables.is_table(value) {
            return Ok(());
        }
        let mut pointer = self.pointer(value)?;
        self.prepare_write(value, &mut pointer);
        self.store(&pointer, self.pointee(value), words)
    }

    /// Notes that a resource is written, and keeps helper invocations from writing it.
    pub(super) fn prepare_write(&mut self, value: Value, pointer: &mut Pointer) {
        if let Some(need) = pointer.target.need {
            self.needs[need as usize].is_written = true;
        }
        let class = self.module.storage_class(self.module.type_of(value));
        if !matches!(
            class,
            Some(StorageClass::Function | StorageClass::Private | StorageClass::Output)
        ) {
            pointer.base = self.b.alu(Alu::Or, &[pointer.base, self.is_helper()]);
        }
    }

    pub(super) fn store(&mut self, pointer: &Pointer, ty: Type, words: &[Word]) -> Result<()> {
        if let Memory::Input(_) | Memory::Descriptors { .. } = pointer.target.kind {
            return unsupported("a store to an input or a descriptor");
        }
        self.spend(16 * words.len())?;
        self.check_access(pointer, ty, Some(words))?;
        let (b, ([region, base, index], access)) = (self.b, self.address(pointer));
        let mut words = words.iter();
        self.layouts.for_each_word(
            ty,
            pointer.target.spacing,
            access.offset,
            &mut |offset, bytes, _| {
                if let Some(&word) = words.next() {
                    b.effect(
                        Op::Store(Access {
                            offset,
                            bytes,
                            ..access
                        }),
                        &[region, base, index, word],
                        0,
                    );
                }
            },
        )
    }

    pub(super) fn array_length(&mut self, inst: Inst) -> Result<Vec<Word>> {
        let (module, b) = (self.module, self.b);
        let (block, member) = (
            module.arg(inst, 0),
            module.operands(inst)[1].literal().unwrap_or(0),
        );
        let (pointer, ty) = (self.pointer(block)?, self.pointee(block));
        let (offset, spacing) = self.layouts.member(ty, member, pointer.target.spacing)?;
        let stride = self
            .layouts
            .stride(module.part_type(ty, member).unwrap_or(ty), spacing)?;
        let [start, region] = self.flatten(&Pointer {
            offset: pointer.offset.saturating_add(offset),
            ..pointer
        });
        let bytes = self.measure(crate::graph::Measure::Bytes, region);
        let rest = b.alu(Alu::ISub, &[b.alu(Alu::UMax, &[bytes, start]), start]);
        let mut words =
            self.zeros(module.type_of(module.result(inst).expect("it has a result")))?;
        words[0] = b.alu(Alu::UDiv, &[rest, b.constant(stride)]);
        Ok(words)
    }
}

/// How many descriptors nested arrays of them hold.
fn descriptor_count(module: &ir_core::Module, mut ty: Type) -> u32 {
    let mut count = 1_u64;
    while let TypeKind::Array { element, .. } = module.type_kind(ty) {
        (count, ty) = (
            count.saturating_mul(module.part_count(ty).unwrap_or(1)),
            element,
        );
    }
    u32::try_from(count).unwrap_or(u32::MAX)
}
