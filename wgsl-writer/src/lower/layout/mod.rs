//! Gives each buffer a WGSL type that has the module's offsets and strides, and gives atomic
//! memory its atomic types.
//!
//! Most types need only `@size` on some members, and stay as they are. Any other gets a *shape*:
//! a second type for the memory, with padded elements, transposed matrices or vectors taken apart.
//! Then each load and store converts between the two.

mod access;
mod flatten;
mod plan;
mod shape;
mod types;

use ir_core::conventions::{MemoryKind, class_of, pointee_of};
use ir_core::hash::{FastMap, FastSet};
use ir_core::{Inst, InstKind, Module, Op, Opcode, StorageClass, Type, TypeKind, Value};
use smallvec::SmallVec;
use text_writer::names::source_name;
use text_writer::survey::Usage;

pub(super) use self::flatten::small_uniforms;
use self::plan::{AtomicPaths, Planner, Space};
use self::shape::Form;
use super::{Lowered, ONLY_WEBGPU, refuse_array};
use crate::error::{Error, Result};
use crate::resources::is_storage_buffer;
use crate::{Options, PushConstants, Target};

const MAX_NAGA_BYTES: u64 = i32::MAX as u64;

/// What the printer must add to the module's types.
#[derive(Default)]
pub(crate) struct Layouts {
    /// The `@size` of each member of a struct that has one.
    pub(crate) member_sizes: FastMap<(Type, u32), u32>,
    /// The twins of integer types that are written as `atomic<…>`.
    pub(crate) atomics: FastSet<Type>,
    /// Whether a uniform buffer breaks WGSL's original rules for them.
    pub(crate) needs_standard_layout: bool,
    /// The buffers that are declared as the one member of their block.
    pub(crate) bare: FastSet<Value>,
}

impl Layouts {
    /// The type that a variable is declared with.
    #[inline]
    pub(crate) fn declared_type(&self, module: &Module, variable: Value) -> Type {
        let ty = pointee_of(module, variable);
        match self.bare.contains(&variable) {
            true => module.part_type(ty, 0).unwrap_or(ty),
            false => ty,
        }
    }
}

/// SPIR-V wants every buffer to be a struct, so WGSL's reader wraps any other type in one that has
/// no name. That would round the size of a `vec3f` up, past what its host may bind.
pub(super) fn unwrap_blocks(lowered: &mut Lowered<'_>) {
    let (module, survey) = (&*lowered.module, &lowered.survey);
    let is_wrapper = |&it: &Value| {
        use MemoryKind::{PushConstants, StorageBuffer, UniformBuffer};
        let ty = pointee_of(module, it);
        matches!(
            MemoryKind::of(module, it),
            StorageBuffer | UniformBuffer | PushConstants
        ) && source_name(module, ty).is_none()
            && module.members(ty).count() == 1
            && !lowered.layouts.member_sizes.contains_key(&(ty, 0))
    };
    let mut bare = FastSet::from_iter(survey.globals.iter().copied().filter(is_wrapper));
    for inst in survey.insts() {
        if let Op::Ordinary(InstKind::Load | InstKind::Store) = module.op(inst)
            && let Some(root) = survey.root(module.arg(inst, 0))
            && module.type_of(root) == module.type_of(module.arg(inst, 0))
        {
            bare.remove(&root);
        }
    }
    lowered.layouts.bare = bare;
}

pub(super) fn lay_out(lowered: &mut Lowered<'_>, options: &Options) -> Result<()> {
    let is_immediate = options.push_constants == PushConstants::Immediate;
    let is_for_naga = options.target == Target::Wgpu;
    flatten::push_constants(lowered, is_immediate)?;
    let (module, survey) = (&*lowered.module, &lowered.survey);
    let atomic_paths = AtomicPaths::of(module, survey);
    let mut planner = Planner::new(module, &atomic_paths, &mut lowered.layouts.member_sizes);
    planner.has_wide_atomics = lowered.authored.is_only_wgsl;
    let mut reshaped = FastMap::default();
    let mut workgroup_blocks = 0;
    for &variable in &survey.globals {
        let ty = pointee_of(module, variable);
        let refuse = |feature| Err(Error::unsupported(module, variable, feature));
        let class = class_of(module, variable);
        let space = match class {
            _ if is_storage_buffer(module, variable) => Space::Storage,
            Some(StorageClass::Uniform | StorageClass::PushConstant) => Space::Uniform,
            Some(StorageClass::Workgroup) => {
                workgroup_blocks +=
                    u32::from(MemoryKind::of(module, variable) == MemoryKind::WorkgroupBlock);
                if workgroup_blocks > 1 {
                    return refuse("blocks that alias in workgroup memory");
                } else if !survey.usage(variable).has(Usage::ATOMIC) {
                    continue;
                }
                Space::Workgroup
            }
            _ => continue,
        };
        if space != Space::Workgroup && module.type_kind(ty) != TypeKind::Struct {
            return Err(refuse_array(module, variable, variable));
        }
        let shape = planner.variable(variable, ty, space);
        let found = &planner.shapes[shape];
        let is_immediate = is_immediate && class == Some(StorageClass::PushConstant);
        lowered.layouts.needs_standard_layout |=
            found.is_loose && space == Space::Uniform && !is_immediate;
        match found.form {
            _ if is_for_naga && lowered.layouts.needs_standard_layout => {
                let feature = "a uniform buffer that is packed closer than std140, and cannot be read as words";
                return Err(Error::unsupported(module, variable, feature).with_hint(ONLY_WEBGPU));
            }
            _ if is_for_naga && found.size > MAX_NAGA_BYTES => {
                let refusal = Error::limit(
                    module,
                    variable,
                    "the number of bytes in a buffer's type",
                    MAX_NAGA_BYTES,
                );
                return Err(refusal.with_hint(ONLY_WEBGPU));
            }
            Form::Omitted(feature) => return refuse(feature),
            _ if found.same.is_none() => _ = reshaped.insert(variable, shape),
            _ => {}
        }
    }
    if reshaped.is_empty() {
        return Ok(());
    }
    let shapes = planner.shapes;
    let mut layouts = std::mem::take(&mut lowered.layouts);
    lowered.edit(|module, survey| {
        access::reshape(module, survey, &shapes, &reshaped, &mut layouts)
    })??;
    lowered.layouts = layouts;
    Ok(())
}

/// The indices that lead from its variable to a pointer.
fn path_to(module: &Module, mut pointer: Value) -> SmallVec<[Value; 8]> {
    let mut path = SmallVec::new();
    while let Some(inst) = module
        .def_inst(pointer)
        .filter(|&it| derives_pointer(module, it))
    {
        path.extend(
            module.operands(inst)[1..]
                .iter()
                .rev()
                .filter_map(|it| it.value()),
        );
        pointer = module.arg(inst, 0);
    }
    path.reverse();
    path
}

fn derives_pointer(module: &Module, inst: Inst) -> bool {
    matches!(
        module.op(inst),
        Op::Ordinary(InstKind::Access { .. } | InstKind::Spirv(Opcode::CopyObject))
    )
}
