//! Finds what cannot be widened, before anything is.

use ir_core::conventions::{Family, ImageAction, ImageOp, class_of};
use ir_core::{
    BuiltinFn, Capability, Declaration, Inst, InstKind, Module, Op, Opcode, Operand, ScalarKind,
    StorageClass, Terminator, Type, Value,
};

use super::types::{Holding, NarrowTypes, can_grow};
use crate::Obstacle;

/// Whether narrow integers may still be read from buffers, and written to them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Buffers {
    Allowed,
    Refused,
}

/// Says whether any value has narrow integers.
pub(super) fn check(
    module: &Module,
    types: &mut NarrowTypes,
    buffers: Buffers,
) -> Result<bool, Obstacle> {
    if !types.are_declared(module) {
        return Ok(false);
    }
    let globals = module.declarations().iter().filter_map(|&it| match it {
        Declaration::Inst(inst) => Some(inst),
        _ => None,
    });
    let globals = globals.chain(module.unlisted_in_use());
    let mut has_any = false;
    for inst in module.walk_functions().chain(globals) {
        let values = module
            .args(inst)
            .chain(module.results(inst).iter().copied());
        let holdings = values.filter_map(|it| Some(types.holding(module, module.try_type_of(it)?)));
        let holding = holdings.max().unwrap_or(Holding::None);
        if holding == Holding::None || module.is_debug_info(inst) {
            continue;
        }
        has_any |= holding == Holding::Plain || module.block_of(inst).is_some();
        let mut checker = Checker {
            module,
            types,
            buffers,
        };
        let feature = match holding {
            Holding::Opaque => {
                Some("8- or 16-bit integers in an image or a type from an extension")
            }
            _ => checker.fault(inst, holding),
        };
        if let Some(feature) = feature {
            return Err(Obstacle::new(inst, feature));
        }
    }
    Ok(has_any)
}

struct Checker<'a> {
    module: &'a Module,
    types: &'a mut NarrowTypes,
    buffers: Buffers,
}

const UNKNOWN: &str = "8- or 16-bit integers in an instruction from an extension";

impl Checker<'_> {
    fn holds(&mut self, value: Value) -> bool {
        let ty = self.module.try_type_of(value);
        ty.is_some_and(|it| self.types.holds_any(self.module, it))
    }

    /// What is wrong with moving narrow integers through a pointer.
    fn access(&self, pointer: Value) -> Option<&'static str> {
        use StorageClass as Class;
        let module = self.module;
        match class_of(module, pointer) {
            None => Some("untyped pointers"),
            Some(class) if can_grow(class) => None,
            Some(Class::PhysicalStorageBuffer) => Some("buffer addresses"),
            Some(Class::StorageBuffer | Class::Uniform | Class::PushConstant) => {
                (self.buffers == Buffers::Refused).then_some("variable pointers")
            }
            Some(_) => Some("8- or 16-bit integers in memory from an extension"),
        }
    }

    fn fault(&mut self, inst: Inst, holding: Holding) -> Option<&'static str> {
        let module = self.module;
        let (result, operands) = (module.result(inst), module.operands(inst));
        let mut opcode = match module.op(inst) {
            Op::Terminator(Terminator::EndInvocation(_)) => return Some(UNKNOWN),
            Op::Ordinary(InstKind::Builtin(function)) => return self.builtin(inst, function),
            op => op.opcode()?,
        };
        if let (Opcode::SpecConstantOp, &[Operand::Literal(inner), ..]) = (opcode, operands) {
            opcode = Opcode(inner as u16);
            let shapes = module.args(inst).chain(result).map(|it| {
                let numeric = module.numeric(module.type_of(it));
                numeric.filter(|it| it.scalar.is_int()).map(|it| it.count)
            });
            if opcode == Opcode::Bitcast && !is_constant_shape(shapes) {
                return Some("a bitcast of 8- or 16-bit specialization constants");
            }
        }
        let pointers = match opcode {
            Opcode::Load => result.is_some_and(|it| self.holds(it)).then_some(1),
            Opcode::Store => self.holds(module.arg(inst, 1)).then_some(1),
            Opcode::CopyMemory => Some(2),
            _ => None,
        };
        if let Some(count) = pointers {
            return module.args(inst).take(count).find_map(|it| self.access(it));
        }
        let is_known = match (Family::of(opcode), opcode) {
            (_, Opcode::Variable) => {
                // Transform feedback would capture more bytes.
                class_of(module, result?) != Some(StorageClass::Output)
                    || !module
                        .capabilities()
                        .contains(&Capability::TransformFeedback)
            }
            (Family::Atomic, _) if holding == Holding::Plain => {
                return Some("atomic operations on 8- or 16-bit integers");
            }
            (Family::Cast, _) => {
                let mut values = module.args(inst).chain(result);
                values.all(|it| is_short_vector(module, module.type_of(it)))
            }
            (Family::AccessChain, _) => module.pointee(module.type_of(result?)).is_some(),
            (_, Opcode::ExtInst) => {
                let set = module.extended_inst(inst);
                set.is_some_and(|(name, _)| name.starts_with(b"NonSemantic."))
            }
            (_, Opcode::Load | Opcode::Store | Opcode::FunctionCall | Opcode::Undef)
            | (_, Opcode::ExpectKHR)
            | (_, Opcode::PtrEqual | Opcode::PtrNotEqual | Opcode::PtrDiff | Opcode::ArrayLength)
            | (Family::Constant | Family::SpecConstant | Family::Composite, _) => true,
            (family, _) if family.sees_subgroups() || opcode == Opcode::Select => true,
            (family, _) if family.is_computation() => {
                let result = result.filter(|_| family != Family::WideArithmetic);
                let mut values = module.args(inst).chain(result);
                values.all(|it| module.numeric(module.type_of(it)).is_some())
            }
            _ => ImageOp::of(opcode).is_some_and(|op| {
                let texel = module
                    .args(inst)
                    .nth(2)
                    .filter(|_| op.action == ImageAction::Write);
                let is_query = !matches!(
                    op.action,
                    ImageAction::Sample
                        | ImageAction::Gather
                        | ImageAction::Fetch
                        | ImageAction::Read
                );
                !texel
                    .into_iter()
                    .chain(result.filter(|_| !is_query))
                    .any(|it| self.holds(it))
            }),
        };
        (!is_known).then_some(UNKNOWN)
    }

    /// An exponent that is stored must be normal, and so signed.
    fn builtin(&mut self, inst: Inst, function: BuiltinFn) -> Option<&'static str> {
        let module = self.module;
        let exponent = match function {
            BuiltinFn::Frexp => module.pointee(module.type_of(module.arg(inst, 1))),
            BuiltinFn::FrexpStruct => module.part_type(module.type_of(module.result(inst)?), 1),
            _ => None,
        };
        let exponent = self.types.narrow(module, exponent?)?;
        (exponent.kind == ScalarKind::Uint).then_some("an unsigned exponent of 8 or 16 bits")
    }
}

fn is_constant_shape(mut counts: impl Iterator<Item = Option<u16>>) -> bool {
    let first = counts.next().flatten();
    first.is_some() && counts.all(|it| it == first)
}

fn is_short_vector(module: &Module, ty: Type) -> bool {
    module.numeric(ty).is_some_and(|it| it.count <= 4)
}
