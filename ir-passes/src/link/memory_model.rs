//! Gives all inputs one addressing model and one memory model.
//!
//! The Vulkan model says on each access what GLSL450 says with a decoration or leaves implicit. So
//! an input that moves to it gets operands on its accesses to memory that invocations share.

use ir_core::conventions::{Family, ImageAction, ImageOp, MemoryKind, Roots, Touch, touch};
use ir_core::{
    AddressingModel, Annotated, Capability, Decoration, ExecutionModel, ImageOperands, Inst,
    InstKind, MemoryAccess, MemoryModel, Module, Op, Opcode, Operand, Scope, StorageClass, Value,
};

use super::Input;
use crate::Error;
use crate::edit::decoration_of;

pub(super) fn agree(inputs: &mut [Input], warnings: &mut Vec<String>) -> Result<(), Error> {
    let models = || inputs.iter().map(|it| it.module.memory_model());
    let first = inputs[0].module.memory_model();
    let addressing = models()
        .map(|it| it.0)
        .find(|&it| it != AddressingModel::Logical);
    let addressing = addressing.unwrap_or(first.0);
    let memory = [MemoryModel::Vulkan, MemoryModel::GLSL450]
        .into_iter()
        .find(|&wanted| models().any(|it| it.1 == wanted));
    let memory = memory.unwrap_or(first.1);
    for input in inputs {
        let (own_addressing, own_memory) = input.module.memory_model();
        let gains_addresses = own_addressing == AddressingModel::Logical
            && addressing == AddressingModel::PhysicalStorageBuffer64;
        let is_for_shaders = matches!(own_memory, MemoryModel::Simple | MemoryModel::GLSL450);
        let fits = own_memory == memory || is_for_shaders && memory != MemoryModel::OpenCL;
        if !fits || own_addressing != addressing && !gains_addresses {
            return Err(input.refuse(format_args!(
                "its memory model is {own_addressing} {own_memory}, \
                 which cannot become the others' {addressing} {memory}"
            )));
        }
        if memory == MemoryModel::Vulkan && own_memory != memory {
            upgrade(&mut input.module).map_err(|feature| {
                input.refuse(format_args!(
                    "it has {feature}, so it cannot move to the others' Vulkan memory model; \
                     compile it for that model"
                ))
            })?;
            warnings.push(format!("{} now has the Vulkan memory model", input.name));
        }
        input.module.set_memory_model(addressing, memory);
    }
    Ok(())
}

/// What some variable or member of a module is decorated with. Treating all buffers and images so
/// only orders more accesses.
#[derive(Clone, Copy)]
struct Qualifiers {
    is_coherent: bool,
    is_volatile: bool,
}

fn take_qualifiers(module: &mut Module) -> Qualifiers {
    let (mut is_coherent, mut is_volatile) = (false, false);
    let types = module.all_types().map(Annotated::from);
    for target in types.chain(module.all_values().map(Annotated::from)) {
        module.retain_annotations(target, |it| {
            let decoration = decoration_of(it);
            is_volatile |= decoration == Some(Decoration::Volatile);
            let goes = matches!(
                decoration,
                Some(Decoration::Coherent | Decoration::Volatile)
            );
            is_coherent |= goes;
            !goes
        });
    }
    Qualifiers {
        is_coherent,
        is_volatile,
    }
}

fn upgrade(module: &mut Module) -> Result<(), &'static str> {
    let qualifiers = take_qualifiers(module);
    let mut entries = module.entry_points().iter();
    let shares_outputs = entries.any(|it| it.stage == ExecutionModel::TessellationControl);
    let mut roots = Roots::default();
    for inst in Vec::from_iter(module.walk_functions()) {
        let Some(opcode) = module.op(inst).opcode() else {
            continue;
        };
        let mut scope_of = |module: &Module, pointer: Value| {
            let class = module.storage_class(module.try_type_of(pointer)?)?;
            let root = roots.of(module, pointer);
            let is_buffer = class == StorageClass::PhysicalStorageBuffer
                || MemoryKind::of(module, root) == MemoryKind::StorageBuffer;
            match class {
                StorageClass::Workgroup => Some(Scope::Workgroup),
                _ => (is_buffer && qualifiers.is_coherent).then_some(Scope::QueueFamily),
            }
        };
        if let Op::Ordinary(InstKind::Load | InstKind::Store) = module.op(inst) {
            let scope = scope_of(module, module.arg(inst, 0));
            mark_access(module, inst, scope, qualifiers)?;
        } else if let Some(op) = ImageOp::of(opcode) {
            mark_texel_access(module, inst, op, qualifiers)?;
        } else if let Some(positions) = ordering_operands(opcode) {
            if shares_outputs && opcode == Opcode::ControlBarrier {
                return Err("a barrier in a tessellation control shader");
            }
            mend_ordering(module, inst, positions, qualifiers)?;
        } else if module.args(inst).enumerate().any(|(position, arg)| {
            scope_of(module, arg).is_some()
                && !matches!(touch(module, inst, position), Touch::None | Touch::Escape)
        }) {
            return Err("a copy or an extension's instruction on shared or coherent memory");
        }
    }
    Ok(())
}

/// Adds bits to the mask at `position`, which may be absent, and appends their scope.
fn extend_mask(
    module: &mut Module,
    inst: Inst,
    position: usize,
    bits: u32,
    scope: Option<Scope>,
) -> Result<(), &'static str> {
    // The parameters of these come before any that is added.
    const EARLIER_BITS: u32 = 0xFFFF;
    let mut operands = module.operands(inst).to_vec();
    let old = operands.get(position).and_then(|it| it.literal());
    if old.unwrap_or(0) & !EARLIER_BITS != 0 {
        return Err("an extension's operand on shared or coherent memory");
    }
    operands.resize(operands.len().max(position + 1), Operand::Literal(0));
    operands[position] = Operand::Literal(old.unwrap_or(0) | bits);
    operands.extend(scope.map(|it| Operand::from(module.value(it.0))));
    module.set_operands(inst, &operands);
    Ok(())
}

fn mark_access(
    module: &mut Module,
    inst: Inst,
    scope: Option<Scope>,
    qualifiers: Qualifiers,
) -> Result<(), &'static str> {
    let (position, flush) = match module.op(inst) {
        Op::Ordinary(InstKind::Load) => (1, MemoryAccess::MakePointerVisible),
        _ => (2, MemoryAccess::MakePointerAvailable),
    };
    // Builtins such as `HelperInvocation` can be volatile too.
    let class = module.storage_class(module.type_of(module.arg(inst, 0)));
    let is_volatile =
        qualifiers.is_volatile && (scope.is_some() || class == Some(StorageClass::Input));
    let mut bits = scope.map_or(0, |_| flush.0 | MemoryAccess::NonPrivatePointer.0);
    if is_volatile {
        bits |= MemoryAccess::Volatile.0;
    }
    match bits {
        0 => Ok(()),
        _ => extend_mask(module, inst, position, bits, scope),
    }
}

fn mark_texel_access(
    module: &mut Module,
    inst: Inst,
    op: ImageOp,
    qualifiers: Qualifiers,
) -> Result<(), &'static str> {
    let (position, flush) = match op.action {
        ImageAction::Read if qualifiers.is_coherent => (2, ImageOperands::MakeTexelVisible),
        ImageAction::Write if qualifiers.is_coherent => (3, ImageOperands::MakeTexelAvailable),
        _ => return Ok(()),
    };
    let mut bits = flush.0 | ImageOperands::NonPrivateTexel.0;
    if qualifiers.is_volatile {
        bits |= ImageOperands::VolatileTexel.0;
    }
    extend_mask(module, inst, position, bits, Some(Scope::QueueFamily))
}

/// Where a barrier or an atomic operation has its memory scope, and its last semantics.
fn ordering_operands(opcode: Opcode) -> Option<[usize; 2]> {
    match opcode {
        Opcode::MemoryBarrier => Some([0, 1]),
        Opcode::AtomicCompareExchange | Opcode::AtomicCompareExchangeWeak => Some([1, 3]),
        Opcode::ControlBarrier => Some([1, 2]),
        _ => (Family::of(opcode) == Family::Atomic).then_some([1, 2]),
    }
}

fn mend_ordering(
    module: &mut Module,
    inst: Inst,
    [scope, last]: [usize; 2],
    qualifiers: Qualifiers,
) -> Result<(), &'static str> {
    const SEQUENTIALLY_CONSISTENT: u64 = 0x10;
    const VOLATILE: u32 = 0x8000;
    match module.constant_bits(module.arg(inst, scope)) {
        // GLSL450's device scope reaches as far as the Vulkan model's queue family.
        Some(bits) if bits == u64::from(Scope::Device.0) => {
            let family = module.value(Scope::QueueFamily.0);
            module.set_operand(inst, scope, family);
        }
        Some(_) => {}
        None => module.require_capability(Capability::VulkanMemoryModelDeviceScope),
    }
    let opcode = module.op(inst).opcode();
    let is_atomic = !matches!(opcode, Some(Opcode::MemoryBarrier | Opcode::ControlBarrier));
    for position in scope + 1..=last {
        let bits = module.constant_bits(module.arg(inst, position));
        let Some(bits) = bits.filter(|it| it & SEQUENTIALLY_CONSISTENT == 0) else {
            return Err("sequentially consistent or specialized memory semantics");
        };
        if is_atomic && qualifiers.is_volatile {
            let semantics = module.value(bits as u32 | VOLATILE);
            module.set_operand(inst, position, semantics);
        }
    }
    Ok(())
}
