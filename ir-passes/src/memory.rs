//! What passes need to know of types, and of the memory that a pointer points into.

use ir_core::conventions::{ImageArgs, ImageOp, MemoryKind, MemoryOperands, base_of};
use ir_core::{
    BuiltIn, Capability, Decoration, IdMap, Inst, InstKind, Module, Op, Opcode, Scalar, ScalarKind,
    StorageClass, Type, TypeKind, Value,
};

use crate::accounting::{self, is_pinned, is_volatile};
use crate::guards::Mentions;

/// The most scalars in an aggregate that is taken apart or rebuilt as a value.
const SMALL_AGGREGATE: u32 = 256;

/// What a type holds, at any depth.
#[derive(Clone, Copy)]
pub(crate) struct Contents {
    /// It has no image, logical pointer or other part that a join cannot carry.
    pub(crate) is_data: bool,
    pub(crate) is_volatile: bool,
    scalars: u32,
}

impl Contents {
    pub(crate) fn is_small(self) -> bool {
        self.scalars <= SMALL_AGGREGATE
    }
}

/// Where a pointer points.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Region {
    /// Memory that nothing writes while the shader runs.
    ReadOnly,
    /// A variable that no other variable overlaps.
    Variable(Value),
    /// A buffer, or other memory that several variables may name.
    Shared,
    /// Any memory but the read-only: the pointer is a parameter, or was chosen at run time.
    Unknown,
    /// Memory that may change by itself, or be watched: every access must stay.
    Volatile,
}

/// Answers that are worked out when first asked for.
#[derive(Default)]
pub(crate) struct Memory {
    contents: IdMap<Type, Option<Contents>>,
    regions: IdMap<Value, Option<Region>>,
    has_volatile: Option<bool>,
    pub(crate) mentions: Mentions,
}

/// Without its capability, a narrow type may only be loaded, stored and converted.
pub(crate) fn can_compute(module: &Module, ty: Type) -> bool {
    let needed = match module.numeric(ty).map(|it| it.scalar) {
        Some(Scalar {
            kind: ScalarKind::Float,
            width: 16,
        }) => Capability::Float16,
        Some(Scalar { width: 16, .. }) => Capability::Int16,
        Some(Scalar { width: 8, .. }) => Capability::Int8,
        _ => return true,
    };
    module.capabilities().contains(&needed)
}

impl Memory {
    /// Whether a pointer or image of unknown origin may lead to volatile memory. This goes by all
    /// types and values, since those that are not listed count just as much.
    fn has_volatile(&mut self, module: &Module) -> bool {
        *self.has_volatile.get_or_insert_with(|| {
            let is_pointer = |it| {
                module
                    .try_type_of(it)
                    .and_then(|ty| module.storage_class(ty))
            };
            module.all_types().any(|ty| is_volatile(module, ty))
                || (module.all_values())
                    .any(|it| is_volatile(module, it) && is_pointer(it).is_some())
        })
    }

    pub(crate) fn contents(&mut self, module: &Module, ty: Type) -> Contents {
        if let Some(known) = self.known_contents(ty) {
            return known;
        }
        let mut pending = vec![ty];
        while let Some(&top) = pending.last() {
            let before = pending.len();
            if self.known_contents(top).is_none() {
                pending.extend(parts(module, top).filter(|&it| self.known_contents(it).is_none()));
                if pending.len() > before {
                    continue;
                }
                self.contents[top] = Some(self.sum_parts(module, top));
            }
            pending.pop();
        }
        self.known_contents(ty).expect("it was pending")
    }

    fn known_contents(&self, ty: Type) -> Option<Contents> {
        self.contents[ty]
    }

    fn sum_parts(&self, module: &Module, ty: Type) -> Contents {
        let kind = module.type_kind(ty);
        let mut sum = Contents {
            is_data: match kind {
                TypeKind::Scalar(_)
                | TypeKind::Vector { .. }
                | TypeKind::Matrix { .. }
                | TypeKind::Array { .. }
                | TypeKind::Struct => true,
                TypeKind::Pointer { class, .. } => class == StorageClass::PhysicalStorageBuffer,
                _ => module.type_opcode(ty) == Opcode::TypeCooperativeMatrixKHR,
            },
            is_volatile: is_volatile(module, ty),
            scalars: 0,
        };
        for part in parts(module, ty).filter_map(|part| self.known_contents(part)) {
            sum.is_data &= part.is_data;
            sum.is_volatile |= part.is_volatile;
            sum.scalars = sum.scalars.saturating_add(part.scalars);
        }
        if kind != TypeKind::Struct && sum.scalars > 0 {
            let count = module.part_count(ty).and_then(|it| it.try_into().ok());
            sum.scalars = sum.scalars.saturating_mul(count.unwrap_or(u32::MAX));
        }
        sum.scalars = sum.scalars.max(1);
        sum
    }

    /// Whether a join can carry `value`.
    pub(crate) fn is_data(&mut self, module: &Module, value: Value) -> bool {
        self.contents(module, module.type_of(value)).is_data
    }

    /// What a variable holds, if that is data that nothing but its own loads can observe.
    pub(crate) fn plain_variable(&mut self, module: &Module, variable: Value) -> Option<Contents> {
        let contents = self.contents(module, module.pointee(module.type_of(variable))?);
        let is_plain =
            contents.is_data && self.region(module, variable) == Region::Variable(variable);
        is_plain.then_some(contents)
    }

    pub(crate) fn region(&mut self, module: &Module, pointer: Value) -> Region {
        let mut chain = smallvec::SmallVec::<[Value; 4]>::new();
        let mut link = pointer;
        let mut region = loop {
            if let Some(&known) = self.regions[link].as_ref() {
                break known;
            }
            chain.push(link);
            // A pointer with no type, or to a texel, is not laid out by its variable's type.
            let ty = module.type_of(link);
            let is_part = |&base: &Value| {
                module.pointee(ty).is_some()
                    && module.storage_class(module.type_of(base)) == module.storage_class(ty)
            };
            match base_of(module, link).filter(is_part) {
                Some(base) => link = base,
                None => break self.region_of_root(module, link),
            }
        };
        for &link in chain.iter().rev() {
            if is_volatile(module, link) {
                region = Region::Volatile;
            }
            self.regions[link] = Some(region);
        }
        region
    }

    fn region_of_root(&mut self, module: &Module, root: Value) -> Region {
        let ty = module.type_of(root);
        let is_variable = module
            .def_inst(root)
            .is_some_and(|it| module.is_variable(it));
        let Some(pointee) = module.pointee(ty).filter(|_| is_variable) else {
            return match module.storage_class(ty) {
                _ if self.has_volatile(module) => Region::Volatile,
                Some(StorageClass::UniformConstant) if module.pointee(ty).is_some() => {
                    Region::ReadOnly
                }
                _ => Region::Unknown,
            };
        };
        // Older producers leave `Volatile` off these, though they change as the shader runs.
        let changes = module
            .decoration_literal(root, Decoration::BuiltIn)
            .is_some_and(|it| {
                matches!(BuiltIn(it), BuiltIn::HelperInvocation | BuiltIn::RayTmaxKHR)
            });
        match MemoryKind::of(module, root) {
            _ if changes || self.contents(module, pointee).is_volatile => Region::Volatile,
            _ if module
                .decoration(root, Decoration::LinkageAttributes)
                .is_some() =>
            {
                Region::Unknown
            }
            kind if kind.is_read_only() => Region::ReadOnly,
            MemoryKind::Private | MemoryKind::Workgroup | MemoryKind::Output => {
                Region::Variable(root)
            }
            _ => Region::Shared,
        }
    }

    /// The region of a load or store whose operands ask for nothing but, perhaps, an alignment.
    /// Any other counts as volatile.
    pub(crate) fn accessed_region(&mut self, module: &Module, inst: Inst) -> Region {
        if !MemoryOperands::of(module, inst)
            .flags()
            .all(accounting::is_plain_access)
            || module.result(inst).is_some_and(|it| is_pinned(module, it))
        {
            return Region::Volatile;
        }
        self.region(module, module.arg(inst, 0))
    }

    /// Whether `inst` must run even if nothing uses its result.
    pub(crate) fn must_run(&mut self, module: &Module, inst: Inst) -> bool {
        match module.op(inst) {
            Op::Ordinary(InstKind::Load) => self.accessed_region(module, inst) == Region::Volatile,
            Op::Ordinary(InstKind::Spirv(Opcode::ImageRead | Opcode::ImageSparseRead))
                if self.has_volatile(module) =>
            {
                true
            }
            _ => {
                let effects = module.effects(inst);
                effects.has_effects()
                    || self.mentions.has(module, inst)
                    || module.result(inst).is_some_and(|it| is_pinned(module, it))
                    || effects.reads_memory() && !has_plain_texel_operands(module, inst)
            }
        }
    }
}

fn has_plain_texel_operands(module: &Module, inst: Inst) -> bool {
    let op = module.op(inst).opcode().and_then(ImageOp::of);
    op.is_none_or(|op| accounting::is_plain_texel_access(ImageArgs::of(module, inst, op).mask))
}

/// The types of a composite's parts. All elements of an array count as one.
fn parts(module: &Module, ty: Type) -> impl Iterator<Item = Type> {
    let element = module.part_type(ty, 0);
    let is_struct = module.type_kind(ty) == TypeKind::Struct;
    module.members(ty).chain(element.filter(|_| !is_struct))
}
