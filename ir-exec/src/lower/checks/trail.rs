//! The way from a variable to what a pointer points to, which the pointer's own words forget.

use std::rc::Rc;

use ir_core::conventions::without_arrays;
use ir_core::{
    Annotated, AnnotationKind, Decoration, Inst, Module, Opcode, ScalarKind, StorageClass, Type,
    TypeKind, Value,
};

use crate::alu::Alu;
use crate::check::plan::PathStep;
use crate::error::Result;
use crate::graph::Word;
use crate::lower::Lowerer;

#[derive(Clone)]
pub(super) struct Trail {
    pub(super) variable: Option<Value>,
    pub(super) steps: Vec<PathStep>,
    pub(super) indexes: Vec<Word>,
    /// Whether any index is past its array.
    pub(super) is_outside: Word,
    /// The steps are not the whole way.
    pub(super) has_gap: bool,
    /// Something on the way is declared to be.
    pub(super) is_coherent: bool,
}

/// With a member, only that one counts. With none, any does.
pub(super) fn is_coherent(
    module: &Module,
    target: impl Into<Annotated>,
    member: Option<u32>,
) -> bool {
    module.annotations(target).iter().any(|it| {
        matches!(
            it.kind(),
            AnnotationKind::Decoration(Decoration::Coherent | Decoration::Volatile)
        ) && member.is_none_or(|_| it.member() == member)
    })
}

impl Lowerer<'_> {
    pub(super) fn trail(&mut self, pointer: Value) -> Rc<Trail> {
        let (module, zero) = (self.module, self.zero());
        let own = || {
            let is_variable = module
                .def_inst(pointer)
                .is_some_and(|it| module.is_variable(it));
            let is_address = module.storage_class(module.type_of(pointer))
                == Some(StorageClass::PhysicalStorageBuffer);
            Rc::new(Trail {
                variable: is_variable.then_some(pointer),
                steps: Vec::new(),
                indexes: Vec::new(),
                is_outside: zero,
                has_gap: !is_variable,
                // A pointer that was chosen at run time gets the benefit of the doubt.
                is_coherent: is_coherent(module, pointer, None) || !is_variable && !is_address,
            })
        };
        self.checking().trails[pointer].clone().unwrap_or_else(own)
    }

    pub(in crate::lower) fn share_trail(&mut self, to: Value, from: Value) {
        if self.checks.is_some() && self.module.pointee(self.module.type_of(to)).is_some() {
            self.checking().trails[to] = Some(self.trail(from));
        }
    }

    /// Gives the result of an access chain its trail.
    pub(super) fn follow(&mut self, inst: Inst, opcode: Opcode, result: Value) -> Result<()> {
        let (module, base) = (self.module, self.module.arg(inst, 0));
        let mut trail = Trail::clone(&self.trail(base));
        let has_element = matches!(
            opcode,
            Opcode::PtrAccessChain | Opcode::InBoundsPtrAccessChain
        );
        if has_element {
            (trail.steps, trail.indexes, trail.has_gap) = (Vec::new(), Vec::new(), true);
        }
        let mut ty = module.pointee(module.type_of(base));
        for index in module.args(inst).skip(1 + usize::from(has_element)) {
            let (Some(outer), known) = (ty, module.constant_bits(index).unwrap_or(0) as u32) else {
                break;
            };
            if module.type_kind(outer) == TypeKind::Struct {
                trail.steps.push(PathStep::Member(outer, known));
                trail.is_coherent |= is_coherent(module, outer, Some(known));
                ty = module.part_type(outer, known);
            } else {
                self.step(&mut trail, outer, index)?;
                ty = module.part_type(outer, 0);
            }
        }
        trail.is_coherent |=
            ty.is_some_and(|it| is_coherent(module, without_arrays(module, it), None));
        self.checking().trails[result] = Some(trail.into());
        Ok(())
    }

    /// Adds a step into an array, a matrix or a vector.
    pub(super) fn step(&mut self, trail: &mut Trail, ty: Type, index: Value) -> Result<()> {
        let (module, b, word) = (self.module, self.b, self.index(index)?);
        let count = module.part_count(ty).and_then(|it| u32::try_from(it).ok());
        let count = count.or(self.layouts.spread(ty)?.map(|it| it.length()));
        if let Some(count) = count {
            let is_past = b.alu(
                Alu::Xor,
                &[b.alu(Alu::ULt, &[word, b.constant(count)]), b.constant(!0)],
            );
            trail.is_outside = b.alu(Alu::Or, &[trail.is_outside, is_past]);
        }
        let is_signed = self.scalar(module.type_of(index))?.kind == ScalarKind::Sint;
        trail.steps.push(PathStep::Index { count, is_signed });
        trail.indexes.push(word);
        Ok(())
    }
}
