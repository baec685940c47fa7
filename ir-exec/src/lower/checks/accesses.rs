//! Probes for loads, stores and atomics: for their bounds, their races, and what they are given.

use ir_core::conventions::{MemoryOperands, contents_of};
use ir_core::{
    Inst, MemoryAccess, MemoryModel, Module, Opcode, ScalarKind, StorageClass, Type, Value,
};

use super::survey::semantics_of;
use super::trail::Trail;
use crate::alu::Alu::{self, *};
use crate::check::Probe;
use crate::check::plan::{Action, Class, Home, Reach, Semantics, Sink, Touch, TouchId};
use crate::error::Result;
use crate::graph::{Measure, Word};
use crate::lower::Lowerer;
use crate::lower::layout::Spacing;
use crate::lower::memory::{EXPLICIT, Memory, Pointer};
use crate::machine::regions;

/// What the operands of an access say of it, under Vulkan's memory model.
pub(super) struct Visibility {
    pub(super) is_non_private: bool,
    /// The scope to which it makes itself available or visible.
    pub(super) scope: Option<Value>,
}

/// Whether a trail leads to just what an instruction accesses. A matrix goes on from its pointer.
fn is_whole(module: &Module, inst: Inst, trail: &Trail) -> bool {
    let goes_on = matches!(
        module.op(inst).opcode(),
        Some(Opcode::CooperativeMatrixLoadKHR | Opcode::CooperativeMatrixStoreKHR)
    );
    !trail.has_gap && !goes_on
}

impl Lowerer<'_> {
    /// Before a load or store that the present instruction makes. A store comes with its words.
    pub(in crate::lower) fn check_access(
        &mut self,
        pointer: &Pointer,
        ty: Type,
        stored: Option<&[Word]>,
    ) -> Result<()> {
        let (module, Some(checks)) = (self.module, &self.checks) else {
            return Ok(());
        };
        let Some(inst) = checks
            .current
            .filter(|&it| checks.positions.unset_by(it).is_none())
        else {
            return Ok(());
        };
        let is_source = stored.is_none() && module.op(inst) == Opcode::CopyMemory.into();
        let mut pointers = module.args(inst).filter(|&it| {
            module
                .try_type_of(it)
                .is_some_and(|it| module.pointee(it).is_some())
        });
        match pointers
            .nth(is_source.into())
            .filter(|_| !module.is_variable(inst))
        {
            Some(value) if let Some(words) = stored => {
                self.check_through(inst, value, pointer, ty, Action::Store, words)
            }
            Some(value) => self.check_through(inst, value, pointer, ty, Action::Load, &[]),
            None => Ok(()),
        }
    }

    /// After an atomic, when it is known whether it wrote.
    pub(super) fn check_atomic(&mut self, inst: Inst, opcode: Opcode) -> Result<()> {
        let (module, b, target) = (self.module, self.b, self.module.arg(inst, 0));
        let compares = matches!(
            opcode,
            Opcode::AtomicCompareExchange | Opcode::AtomicCompareExchangeWeak
        );
        let semantics = semantics_of(module, inst).expect("it is an atomic");
        let (reads, may_write) = (opcode != Opcode::AtomicStore, opcode != Opcode::AtomicLoad);
        let mut wrote = b.constant(u32::from(may_write).wrapping_neg());
        let given = self.all_words(module.args(inst).skip(3 + usize::from(compares)))?;
        if let Some(result) = module.result(inst).filter(|_| compares) {
            for (&old, &expected) in self.words(result)?.iter().zip(&given[given.len() / 2..]) {
                wrote = b.alu(And, &[wrote, b.alu(Eq, &[old, expected])]);
            }
        }
        let (pointer, ty) = (self.pointer(target)?, contents_of(module, target));
        let is_shared =
            module.storage_class(module.type_of(target)) != Some(StorageClass::Workgroup);
        if let (Opcode::AtomicFAddEXT, Some(old), true) = (opcode, module.result(inst), is_shared) {
            let sum = self.map([old, module.arg(inst, 3)], ScalarKind::Float, |x| {
                x[0] + x[1]
            })?;
            let (blame, variable) = (
                self.blame_of(ty, &self.pack(ty, sum)?)?,
                self.trail(target).variable,
            );
            self.check_origin(blame, Sink::Buffer, variable);
        }
        let action = Action::Atomic {
            reads,
            is_used: self.checking().survey.is_used(inst),
            may_write,
            semantics,
        };
        self.check_through(
            inst,
            target,
            &pointer,
            ty,
            action,
            &[&[wrote], &given[..]].concat(),
        )
    }

    /// `words` are those that a store stores, or whether an atomic wrote and then its operands.
    fn check_through(
        &mut self,
        inst: Inst,
        value: Value,
        pointer: &Pointer,
        ty: Type,
        action: Action,
        words: &[Word],
    ) -> Result<()> {
        use StorageClass as S;
        let (module, b, trail) = (self.module, self.b, self.trail(value));
        let storage = module.storage_class(module.type_of(value));
        let class = match (storage, &pointer.target.kind) {
            (_, Memory::Descriptors { .. }) => None,
            (
                Some(S::StorageBuffer | S::Uniform | S::PhysicalStorageBuffer | S::PushConstant),
                _,
            ) => Some(Class::Buffer),
            (Some(S::Workgroup), _) => Some(Class::Workgroup),
            (Some(S::Image), _) => Some(Class::Image),
            _ => None,
        };
        let variable = trail.variable.or_else(|| {
            self.resource_of(pointer.target.need)
                .filter(|_| class == Some(Class::Image))
        });
        let mut pieces = Vec::new();
        if class.is_some() {
            let mut add = |offset, bytes, _| pieces.push((offset, bytes));
            self.layouts
                .for_each_word(ty, pointer.target.spacing, 0, &mut add)?;
        }
        let [offset, region] = self.flatten(pointer);
        let extent = pieces
            .iter()
            .map(|it| it.0.saturating_add(it.1.into()))
            .max();
        let end = b.alu(
            Offset,
            &[
                offset,
                b.constant(1),
                b.constant(extent.unwrap_or(0)),
                b.constant(2),
            ],
        );
        let is_outside = self.is_outside(inst, &trail, pointer, class, [offset, end])?;
        let is_unknown = match class {
            // The texel pointer has been checked.
            Some(Class::Image) => self.zero(),
            _ => self.check_use(&[offset, region], Sink::Address, variable),
        };
        let unless = |condition, exception| {
            b.alu(And, &[condition, b.alu(Xor, &[exception, b.constant(!0)])])
        };
        let writes = matches!(
            action,
            Action::Store
                | Action::Atomic {
                    may_write: true,
                    ..
                }
        );
        if class != Some(Class::Image) {
            let args = [&[region, offset, end], &trail.indexes[..]].concat();
            self.check(unless(is_outside, is_unknown), &args, |site| {
                Probe::Bounds {
                    site,
                    variable,
                    path: trail.steps.as_slice().into(),
                    writes,
                    is_in_buffer: class == Some(Class::Buffer),
                    is_whole: is_whole(module, inst, &trail),
                }
            });
        }
        let (args, given) = match action {
            Action::Atomic { .. } => words.split_at(1),
            Action::Load | Action::Store => (words, words),
        };
        match (class, storage) {
            _ if given.is_empty() => {}
            (Some(Class::Buffer), _) => self.check_stored(ty, given, Sink::Buffer, variable)?,
            (Some(Class::Image), _) => self.check_stored(ty, given, Sink::Image, variable)?,
            (_, Some(S::Output)) => self.note_output(ty, given)?,
            _ => {}
        }
        let Some(class) = class.filter(|_| storage != Some(S::PushConstant)) else {
            return Ok(());
        };
        let (is_shared, is_coherent) = match action {
            Action::Atomic { semantics, .. } => (true, semantics[0].reach == Some(Reach::Device)),
            _ => self.coherence(
                class,
                trail.is_coherent,
                self.visibility(inst, writes),
                writes,
            ),
        };
        let touch = Touch {
            site: self.site(),
            class,
            action,
            home: variable.map(|it| self.home(it)).transpose()?,
            pieces: pieces.into(),
            is_shared,
            is_coherent,
        };
        let is_made = unless(unless(b.constant(!0), is_outside), is_unknown);
        self.check_touch(touch, is_made, &[&[region, offset], args].concat());
        Ok(())
    }

    fn is_outside(
        &mut self,
        inst: Inst,
        trail: &Trail,
        pointer: &Pointer,
        class: Option<Class>,
        [offset, end]: [Word; 2],
    ) -> Result<Word> {
        let (module, b) = (self.module, self.b);
        let test = |alu: Alu, x, y| b.alu(alu, &[x, y]);
        let more = match (class, &pointer.target.kind, trail.variable) {
            (_, Memory::Descriptors { .. }, _) => {
                test(Eq, self.descriptor(pointer), b.constant(regions::NULL))
            }
            (Some(Class::Buffer), ..) => {
                test(ULt, self.measure(Measure::Bytes, pointer.region), end)
            }
            _ if is_whole(module, inst, trail) => self.zero(),
            (Some(Class::Workgroup), _, Some(variable)) => {
                let (whole, ty) = (self.pointer(variable)?, contents_of(module, variable));
                let bytes = match whole.target.spacing {
                    Spacing::Words(_) => 4 * self.layouts.word_count(ty)?,
                    Spacing::Explicit(_) => self.layouts.explicit_size(ty)? as u32,
                };
                let start = self.flatten(&whole)[0];
                test(
                    Or,
                    test(ULt, offset, start),
                    test(ULt, test(IAdd, start, b.constant(bytes)), end),
                )
            }
            _ => test(Eq, offset, b.constant(!0)),
        };
        Ok(test(Or, trail.is_outside, more))
    }

    pub(super) fn resource_of(&mut self, need: Option<u32>) -> Option<Value> {
        self.checking().resources.get(&need?).copied()
    }

    pub(super) fn home(&mut self, variable: Value) -> Result<Home> {
        let pointer = self.pointer(variable)?;
        let need = pointer.target.need;
        Ok(Home {
            variable,
            need,
            start: need.map_or(pointer.offset, |_| 0),
            spacing: need.map_or(pointer.target.spacing, |_| EXPLICIT),
        })
    }

    pub(super) fn check_touch(&mut self, touch: Touch, condition: Word, args: &[Word]) {
        let touches = &mut self.checking().plan.touches;
        touches.push(touch);
        let id = TouchId(touches.len() as u32 - 1);
        self.check(condition, args, |_| Probe::Touch(id));
    }

    fn visibility(&self, inst: Inst, writes: bool) -> Visibility {
        let (module, operands) = (self.module, MemoryOperands::of(self.module, inst));
        let (mask, own) = match writes {
            true => (operands.written, MemoryAccess::MakePointerAvailable),
            false => (operands.read, MemoryAccess::MakePointerVisible),
        };
        Visibility {
            is_non_private: mask.contains(MemoryAccess::NonPrivatePointer),
            scope: module.args(inst).last().filter(|_| mask.contains(own)),
        }
    }

    /// [`Touch::is_shared`] and [`Touch::is_coherent`], for an access that is not atomic.
    pub(super) fn coherence(
        &mut self,
        class: Class,
        is_declared: bool,
        visibility: Visibility,
        writes: bool,
    ) -> (bool, bool) {
        if self.module.memory_model().1 != MemoryModel::Vulkan {
            return (is_declared, is_declared);
        }
        let reach = visibility
            .scope
            .and_then(|it| Reach::of(self.module.constant_bits(it)));
        let delivers = |it: Semantics| match writes {
            true => it.bits & Semantics::MAKE_AVAILABLE != 0 && it.releases(class, Reach::Device),
            false => it.bits & Semantics::MAKE_VISIBLE != 0 && it.acquires(class, Reach::Device),
        };
        let is_coherent = reach == Some(Reach::Device) || self.checking().survey.any(delivers);
        (visibility.is_non_private, is_coherent)
    }
}
