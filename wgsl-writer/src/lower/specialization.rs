//! Freezes the specialization constants that stand where WGSL allows no override.
//!
//! A constant is frozen everywhere or nowhere, so that an array and the loop over it still agree.

use std::collections::BTreeMap;

use ir_core::conventions::{Site, class_of, pointee_of};
use ir_core::hash::FastSet;
use ir_core::{
    AnnotationKind, Declaration, Decoration, IdMap, InstKind, Module, Op, Opcode, Operand,
    StorageClass, Type, TypeKind, Value,
};
use ir_passes::SpecValues;
use text_writer::survey::Survey;

use super::Lowered;
use crate::error::{Error, Result};
use crate::print::is_finite;
use crate::{Change, Output};

pub(super) fn freeze(lowered: &mut Lowered<'_>, output: &mut Output) -> Result<()> {
    if !lowered.survey.work.specialization {
        return Ok(());
    }
    let module = &*lowered.module;
    let mut needed = needed_by_code(module, &lowered.survey);
    needed.extend(inexpressible(module));
    needed.retain(|&it| module.constant(it).is_none());
    if needed.is_empty() {
        return Ok(());
    }
    let parts = settable_parts(module, needed);
    for (&spec_id, &constant) in &parts {
        let what = format!(
            "specialization constant {spec_id} keeps its default, since WGSL allows no override there: \
                 choose its value with `--spec`"
        );
        output.warn(module, constant, what);
        output.report.push(Change::Frozen { spec_id });
    }
    // A constant with no id is fixed at its own default, which two of one id need not share.
    let frozen = lowered.edit(|module, _| {
        for value in module.all_values() {
            let id = module.decoration_literal(value, Decoration::SpecId);
            if id.is_some_and(|it| parts.contains_key(&it)) {
                forget_id(module, value);
            }
        }
        ir_passes::specialize_only(module, &SpecValues::default())
    })?;
    frozen.map_err(|_| {
        let feature = "specialization constants whose defaults make the module invalid";
        Error::unsupported(&lowered.module, Site::Module, feature)
    })
}

pub(super) fn forget_id(module: &mut Module, constant: Value) {
    let id = AnnotationKind::Decoration(Decoration::SpecId);
    module.retain_annotations(constant, |it| it.kind() != id);
}

/// The values that code needs as constants: the lengths of arrays, the component to gather, and
/// the lane of a quad.
fn needed_by_code(module: &Module, survey: &Survey) -> Vec<Value> {
    let (mut needed, mut types) = (Vec::new(), Vec::new());
    for &variable in &survey.globals {
        let ty = pointee_of(module, variable);
        types.push(match module.type_kind(ty) {
            TypeKind::Array { element, .. } if is_workgroup(module, variable) => element,
            _ => ty,
        });
    }
    let has_open_length = module.all_types().any(|ty| {
        matches!(module.type_kind(ty), TypeKind::Array { length, .. } if module.constant(length).is_none())
    });
    for inst in survey.insts() {
        let mut args = module.args(inst);
        match module.op(inst) {
            Op::Ordinary(InstKind::Access { .. } | InstKind::Call) => {}
            Op::Ordinary(InstKind::Spirv(
                Opcode::ImageGather | Opcode::GroupNonUniformQuadBroadcast,
            )) => needed.extend(args.nth(2)),
            _ if !has_open_length || module.is_debug_info(inst) => {}
            Op::Ordinary(InstKind::Spirv(Opcode::CopyMemory)) => {
                types.extend(args.map(|it| pointee_of(module, it)));
            }
            _ => {
                let values = args.chain(module.results(inst).iter().copied());
                let typed = values
                    .filter(|&it| module.try_type_of(it).is_some() && !is_workgroup(module, it));
                types.extend(typed.map(|it| pointee_of(module, it)));
            }
        }
    }
    let mut seen = IdMap::<Type, bool>::with_len(module.type_count());
    while let Some(ty) = types.pop() {
        if std::mem::replace(&mut seen[ty], true) {
            continue;
        }
        match module.type_kind(ty) {
            TypeKind::Array { element, length } => {
                needed.push(length);
                types.push(element);
            }
            TypeKind::RuntimeArray { element } => types.push(element),
            _ => types.extend(module.members(ty)),
        }
    }
    needed
}

fn is_workgroup(module: &Module, pointer: Value) -> bool {
    class_of(module, pointer) == Some(StorageClass::Workgroup)
}

/// The specialization constants that no `override` can stand for, or that nothing can change.
fn inexpressible(module: &Module) -> impl Iterator<Item = Value> + '_ {
    module.declarations().iter().filter_map(|&declaration| {
        let Declaration::Inst(inst) = declaration else {
            return None;
        };
        let value = module.result(inst)?;
        let is_inexpressible = match (module.op(inst).opcode()?, module.operands(inst)) {
            (Opcode::SpecConstantOp, &[Operand::Literal(opcode), ..]) => {
                let is_numeric = module.numeric(module.type_of(value)).is_some();
                opcode == u32::from(Opcode::CompositeInsert.0)
                    || opcode == u32::from(Opcode::Select.0) && !is_numeric
                    || module.args(inst).all(|it| module.constant(it).is_some())
            }
            _ => {
                let bits = module.spec_default_bits(value)?;
                !is_finite(module.numeric(module.type_of(value))?.scalar, bits)
                    || module.decoration(value, Decoration::SpecId).is_none()
            }
        };
        is_inexpressible.then_some(value)
    })
}

/// The constants that a pipeline can set and that `values` are made of, by their ids.
fn settable_parts(module: &Module, mut values: Vec<Value>) -> BTreeMap<u32, Value> {
    let (mut parts, mut seen) = (BTreeMap::new(), FastSet::default());
    while let Some(value) = values.pop() {
        if !module.is_global(value) || !seen.insert(value) {
            continue;
        }
        match module.decoration_literal(value, Decoration::SpecId) {
            Some(spec_id) => _ = parts.insert(spec_id, value),
            None => values.extend(
                module
                    .def_inst(value)
                    .into_iter()
                    .flat_map(|it| module.args(it)),
            ),
        }
    }
    parts
}
