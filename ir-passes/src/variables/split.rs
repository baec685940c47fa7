//! Splitting of aggregates.
//!
//! ```text
//! %s:ptr<Function, Pair> = var            %a:ptr<Function, f32> = var
//! store %s, %pair                         %b:ptr<Function, array<f32, 8>> = var
//! %p = access %s, 1u, %i          =>      store %a, (spirv.composite_extract %pair, 0)
//!                                         store %b, (spirv.composite_extract %pair, 1)
//!                                         %p = access %b, %i
//! ```

use std::collections::BTreeMap;

use ir_core::conventions::without_arrays;
use ir_core::{
    Decoration, Inst, InstKind, Module, Op, Opcode, Operand, Place, StorageClass, Type, TypeKind,
    Use, Value,
};

use super::{constant_part, is_plain_access, private};
use crate::accounting::is_volatile;
use crate::edit::{
    decoration_of, editable_bodies, emit_before, insert_before, loses_non_uniform, operands_of,
    result,
};
use crate::fold::constant_part_of;
use crate::memory::Memory;
use crate::{debug, names};

/// Gives each part of a local struct, array or matrix a variable of its own, where every index
/// into it is a constant. Parts are split in turn.
///
/// One that is also loaded or stored whole is split only if it holds at most 256 scalars. `Private`
/// variables that only entry points use count as local.
pub fn split_aggregates(module: &mut Module) -> bool {
    let mut memory = Memory::default();
    let mut changed = private::localize(module, &mut memory);
    for body in editable_bodies(module) {
        let variables = module
            .insts(body)
            .filter(|&it| module.op(it) == InstKind::Var.into());
        let mut pending: Vec<Inst> = variables.collect();
        while let Some(inst) = pending.pop() {
            if let Some((split, uses)) = Split::plan(module, &mut memory, inst) {
                pending.extend(split.run(module, &uses));
                changed = true;
            }
        }
    }
    module.forget_uses();
    changed
}

struct Split {
    inst: Inst,
    variable: Value,
    ty: Type,
    /// The variables for the parts that are used, which may be few of many.
    parts: BTreeMap<u32, Inst>,
}

impl Split {
    fn plan(module: &mut Module, memory: &mut Memory, inst: Inst) -> Option<(Self, Vec<Use>)> {
        let variable = result(module, inst);
        let ty = module.pointee(module.type_of(variable))?;
        let is_aggregate = matches!(
            module.type_kind(ty),
            TypeKind::Struct | TypeKind::Array { .. } | TypeKind::Matrix { .. }
        );
        if !is_aggregate
            || module
                .args(inst)
                .any(|initial| module.constant(initial).is_none())
        {
            return None;
        }
        let contents = memory.plain_variable(module, variable)?;
        let uses = module.uses(variable);
        let mut is_indexed = false;
        for &Use { inst, index } in &uses {
            if matches!(module.op(inst), Op::Ordinary(InstKind::Access { .. })) {
                (!is_volatile(module, result(module, inst))).then_some(())?;
                constant_part(module, ty, *module.operands(inst).get(1)?)?;
                is_indexed = true;
            } else if !(module.is_debug_info(inst)
                || index == 0 && contents.is_small() && is_plain_access(module, memory, inst))
            {
                return None;
            }
        }
        let split = Self {
            inst,
            variable,
            ty,
            parts: BTreeMap::new(),
        };
        is_indexed.then_some((split, uses))
    }

    /// Returns the new variables.
    fn run(mut self, module: &mut Module, uses: &[Use]) -> impl Iterator<Item = Inst> + use<> {
        let mut descriptions = Vec::new();
        for &Use { inst, .. } in uses {
            match module.op(inst) {
                Op::Ordinary(InstKind::Access { .. }) => self.split_access(module, inst),
                Op::Ordinary(InstKind::Load) => self.split_load(module, inst),
                Op::Ordinary(InstKind::Store) => self.split_store(module, inst),
                _ => descriptions.push(inst),
            }
        }
        for inst in descriptions {
            if debug::is_plain_declare(module, inst) {
                for (&index, &part) in &self.parts {
                    debug::declare_part(module, inst, index, result(module, part));
                }
            }
            module.remove(inst);
        }
        for member in module.annotations(self.ty).to_vec() {
            if decoration_of(&member) == Some(Decoration::RelaxedPrecision)
                && let Some(&part) = member.member().and_then(|it| self.parts.get(&it))
            {
                module.decorate(result(module, part), Decoration::RelaxedPrecision, &[]);
            }
        }
        let parts = (self.parts.iter()).map(|(&index, &part)| (index, result(module, part)));
        let parts = Vec::from_iter(parts).into_iter();
        names::name_parts(module, self.variable, self.ty, parts);
        module.remove(self.inst);
        self.parts.into_values()
    }

    /// The variable for one part, and the type that it holds.
    fn part(&mut self, module: &mut Module, index: u32) -> (Value, Type) {
        let ty = module.part_type(self.ty, index).expect("it is in range");
        let inst = *self.parts.entry(index).or_insert_with(|| {
            let whole = module.args(self.inst).next();
            let initial = whole.and_then(|whole| constant_part_of(module, whole, index));
            let initial = initial.filter(|&it| !crate::fold::is_undef(module, it));
            let pointer = module.pointer_type(StorageClass::Function, ty);
            let operands = initial.map(Operand::from);
            let inst = module.create_inst(InstKind::Var, Some(pointer), operands.as_slice());
            module.insert(Place::Before(self.inst), inst);
            let part = result(module, inst);
            // What is said of the addresses in a variable is valid only where there are some.
            module.copy_annotations(self.variable, part, |it| {
                !matches!(
                    decoration_of(it),
                    Some(Decoration::AliasedPointer | Decoration::RestrictPointer)
                )
            });
            if holds_addresses(module, ty) {
                module.decorate(part, Decoration::AliasedPointer, &[]);
            }
            inst
        });
        (result(module, inst), ty)
    }

    fn part_count(&self, module: &Module) -> u32 {
        module.part_count(self.ty).expect("the type is small") as u32
    }

    fn split_access(&mut self, module: &mut Module, inst: Inst) {
        let mut operands = module.operands(inst)[1..].to_vec();
        let (index, _) = constant_part(module, self.ty, operands[0]).expect("it was checked");
        let (part, _) = self.part(module, index);
        let old = result(module, inst);
        if module.type_of(old) == module.type_of(part) && !loses_non_uniform(module, old, part) {
            module.replace_all_uses(old, part);
            module.remove(inst);
        } else {
            operands[0] = part.into();
            module.set_operands(inst, &operands);
        }
    }

    fn split_load(&mut self, module: &mut Module, inst: Inst) {
        let count = self.part_count(module);
        let load = |index| {
            let (part, ty) = self.part(module, index);
            emit_before(module, inst, InstKind::Load, ty, &[part.into()]).into()
        };
        let parts: Vec<Operand> = (0..count).map(load).collect();
        module.rewrite(inst, Opcode::CompositeConstruct, &parts);
    }

    fn split_store(&mut self, module: &mut Module, inst: Inst) {
        let whole = module.arg(inst, 1);
        // A composite that is made here will go, so the names of the parts must go to its operands.
        if operands_of(module, whole, Opcode::CompositeConstruct).is_none() {
            names::pass_on(module, self.variable, whole);
        }
        for index in 0..self.part_count(module) {
            let (part, ty) = self.part(module, index);
            let value = constant_part_of(module, whole, index).unwrap_or_else(|| {
                let operands = [whole.into(), Operand::Literal(index)];
                emit_before(module, inst, Opcode::CompositeExtract, ty, &operands)
            });
            insert_before(
                module,
                inst,
                InstKind::Store,
                None,
                &[part.into(), value.into()],
            );
        }
        module.remove(inst);
    }
}

/// Whether `ty` is a buffer address, or an array of them.
fn holds_addresses(module: &Module, ty: Type) -> bool {
    module.storage_class(without_arrays(module, ty)).is_some()
}
