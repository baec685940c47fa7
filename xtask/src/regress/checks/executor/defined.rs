//! Rewrites that give a module one right result where SPIR-V allows many.

use ir_core::{
    Builder, Declaration, ExecutionMode, Inst, InstKind, Module, Opcode, Scalar, StorageClass,
    TypeKind, Value,
};
use ir_verify::Inputs;

/// The module with zero for all that it leaves undefined, which `-O` may take to be anything.
pub(super) fn without_undefined_values(module: &Module) -> Module {
    let mut module = module.clone();
    let listed = module.declarations().iter().filter_map(|&it| match it {
        Declaration::Inst(inst) => Some(inst),
        _ => None,
    });
    let interned = module
        .all_values()
        .filter(|&it| module.is_global(it))
        .filter_map(|it| module.def_inst(it));
    for inst in Vec::from_iter(listed.chain(interned).chain(module.walk_functions())) {
        let Some((result, ty)) = module
            .result(inst)
            .and_then(|it| Some((it, module.try_type_of(it)?)))
        else {
            continue;
        };
        let is_own = matches!(
            module.storage_class(ty),
            Some(StorageClass::Function | StorageClass::Private | StorageClass::Output)
        );
        if module.op(inst) == InstKind::Var.into() && is_own && module.operands(inst).is_empty() {
            let zero = module.null(module.pointee(ty).unwrap_or(ty));
            module.set_operands(inst, &[zero.into()]);
        } else if module.op(inst) == Opcode::Undef.into() && module.is_global(result) {
            module.rewrite(inst, Opcode::ConstantNull, &[]);
        } else if module.op(inst) == Opcode::Undef.into() {
            let zero = module.null(ty);
            module.rewrite(inst, Opcode::CopyObject, &[zero.into()]);
        }
    }
    module
}

/// As [`without_undefined_values`], and with zeros in workgroup memory, no integer division by zero,
/// no shift past a number's width, and no index past a known length or an image's side.
pub(super) fn for_any_driver(module: &Module) -> Module {
    let mut module = without_undefined_values(module);
    for variable in Vec::from_iter(module.variables()) {
        let pointer = module.type_of(variable);
        if module.storage_class(pointer) == Some(StorageClass::Workgroup)
            && let Some((inst, contents)) = module.def_inst(variable).zip(module.pointee(pointer))
            && module.op(inst) == InstKind::Var.into()
        {
            let zero = module.null(contents);
            module.set_operands(inst, &[zero.into()]);
        }
    }
    for inst in Vec::from_iter(module.walk_functions()) {
        use Opcode as O;
        let own_type = |module: &Module| module.type_of(module.arg(inst, 0));
        match module.op(inst).opcode() {
            Some(O::UDiv | O::SDiv | O::UMod | O::SMod | O::SRem) => {
                replace_if(&mut module, inst, 1, (O::IEqual, 0), 1);
            }
            Some(O::ShiftLeftLogical | O::ShiftRightLogical | O::ShiftRightArithmetic) => {
                let width = module.numeric(own_type(&module)).map(|it| it.scalar.width);
                keep_below(&mut module, inst, 1, width.map(u64::from));
            }
            Some(O::VectorExtractDynamic | O::VectorInsertDynamic) => {
                let (last, count) = (
                    module.operands(inst).len() - 1,
                    module.part_count(own_type(&module)),
                );
                keep_below(&mut module, inst, last, count);
            }
            Some(O::ImageRead | O::ImageFetch) => {
                keep_below(&mut module, inst, 1, Some(Inputs::GENTLE_IMAGE_SIDE.into()));
            }
            Some(O::AccessChain | O::InBoundsAccessChain) => bound_indexes(&mut module, inst),
            _ => {}
        }
    }
    module
}

/// The module with the mode that flushes denormal singles, where it asks for no other.
pub(super) fn without_denormals(module: &Module) -> Module {
    let mut module = module.clone();
    for function in Vec::from_iter(module.entry_points().iter().map(|it| it.function)) {
        if (module.execution_mode(function, ExecutionMode::DenormPreserve)).is_none() {
            module.set_execution_mode(function, ExecutionMode::DenormFlushToZero, &[32]);
        }
    }
    module
}

fn bound_indexes(module: &mut Module, access: Inst) {
    let mut outer = module.pointee(module.type_of(module.arg(access, 0)));
    for at in 1..module.operands(access).len() {
        let Some(ty) = outer else { return };
        let known = module.constant_bits(module.arg(access, at));
        outer = module.part_type(ty, known.unwrap_or(0) as u32);
        let count = module.part_count(ty);
        if module.type_kind(ty) != TypeKind::Struct && known.is_none_or(|it| Some(it) >= count) {
            keep_below(module, access, at, count);
        }
    }
}

fn keep_below(module: &mut Module, inst: Inst, at: usize, end: Option<u64>) {
    if let Some(end) = end {
        replace_if(module, inst, at, (Opcode::UGreaterThanEqual, end), 0);
    }
}

/// Makes an integer operand `other` in each component that compares so with `bound`.
fn replace_if(
    module: &mut Module,
    inst: Inst,
    at: usize,
    (comparison, bound): (Opcode, u64),
    other: u64,
) {
    let operand = module.arg(inst, at);
    let ty = module.type_of(operand);
    let Some(shape) = module
        .numeric(ty)
        .filter(|it| it.scalar.truncate(bound) == bound)
    else {
        return;
    };
    let [bound, other]: [Value; 2] = [bound, other].map(|bits| {
        let scalar = module.part_type(ty, 0).unwrap_or(ty);
        let constant = module.scalar_constant(scalar, bits);
        match scalar == ty {
            true => constant,
            false => module.composite_constant(ty, &vec![constant; shape.count.into()]),
        }
    });
    let truths = module.numeric_type(Scalar::BOOL, shape.count);
    let mut b = Builder::before(module, inst);
    let is_undefined = b.apply(comparison, truths, (operand, bound));
    let defined = b.select(is_undefined, other, operand);
    module.set_operand(inst, at, defined);
}
