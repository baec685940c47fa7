//! Specialization constants, and the sizes that come from them.

use std::cell::OnceCell;

use half::f16;
use ir_core::conventions::{Axis, Encoding, WorkgroupSize, WorkgroupSizes};
use ir_core::{Declaration, Decoration, Function, Module, ScalarKind, Type, TypeKind, Value};

use crate::Number;

pub(crate) struct Constants<'m> {
    module: &'m Module,
    workgroup_sizes: WorkgroupSizes,
    /// A copy with expressions folded at the defaults, made only if a size is an expression.
    frozen: OnceCell<Option<Module>>,
    frozen_sizes: OnceCell<WorkgroupSizes>,
}

fn globals(module: &Module) -> impl Iterator<Item = Value> {
    module
        .declarations()
        .iter()
        .filter_map(|&declaration| match declaration {
            Declaration::Inst(inst) => module.result(inst),
            Declaration::Type(_) | Declaration::ForwardPointer(_) => None,
        })
}

fn bits(module: &Module, value: Value) -> Option<u64> {
    module
        .constant_bits(value)
        .or_else(|| module.spec_default_bits(value))
}

/// The size of a workgroup, and the specialization constant of each axis.
pub(crate) type Workgroup = (Option<[u32; 3]>, [Option<u32>; 3]);

/// An id that a pipeline can set.
pub(crate) struct Settable {
    pub(crate) id: u32,
    /// The first constant with the id and a name, or else the first with the id.
    pub(crate) constant: Value,
    pub(crate) defaults_differ: bool,
}

impl<'m> Constants<'m> {
    pub(crate) fn new(module: &'m Module) -> Self {
        Self {
            module,
            workgroup_sizes: WorkgroupSizes::new(module),
            frozen: OnceCell::new(),
            frozen_sizes: OnceCell::new(),
        }
    }

    fn frozen(&self) -> Option<&Module> {
        let freeze = || {
            let mut copy = self.module.clone();
            ir_passes::specialize(&mut copy, &ir_passes::SpecValues::new()).ok()?;
            Some(copy)
        };
        self.frozen.get_or_init(freeze).as_ref()
    }

    pub(crate) fn spec_id(&self, value: Value) -> Option<u32> {
        self.module.decoration_literal(value, Decoration::SpecId)
    }

    /// The length of the array `ty`, which is the constant `length`.
    pub(crate) fn array_length(&self, ty: Type, length: Value) -> Option<u64> {
        bits(self.module, length).or_else(|| self.frozen()?.part_count(ty))
    }

    pub(crate) fn workgroup(&self, entry: Function) -> Workgroup {
        let Some(declared) = self.workgroup_sizes.of(self.module, entry) else {
            return Workgroup::default();
        };
        let size = declared.default_size(self.module).or_else(|| {
            let frozen = self.frozen()?;
            let sizes = self
                .frozen_sizes
                .get_or_init(|| WorkgroupSizes::new(frozen));
            sizes.of(frozen, entry)?.default_size(frozen)
        });
        let ids = match declared {
            WorkgroupSize::Axes(axes) => axes.map(|axis| match axis {
                Axis::Fixed(_) => None,
                Axis::Specialized(value) => self.spec_id(value),
            }),
            WorkgroupSize::Vector(_) => [None; 3],
        };
        (size, ids)
    }

    /// Each id once, in order. Several constants can share an id, and a pipeline sets them all.
    pub(crate) fn settable(&self) -> Vec<Settable> {
        let module = self.module;
        let mut all: Vec<_> = globals(module)
            .filter(|&it| module.try_type_of(it).is_some())
            .filter_map(|it| Some((self.spec_id(it)?, it)))
            .collect();
        all.sort_by_cached_key(|&(id, it)| (id, module.name(it).is_none_or(|it| it.is_empty())));
        let merge = |twins: &[(u32, Value)]| {
            let (id, constant) = twins[0];
            let bits = self.default(constant).1;
            Settable {
                id,
                constant,
                defaults_differ: twins.iter().any(|&(_, it)| self.default(it).1 != bits),
            }
        };
        all.chunk_by(|a, b| a.0 == b.0).map(merge).collect()
    }

    /// The default of one of those, as a number and as bits.
    pub(crate) fn default(&self, value: Value) -> (Option<Number>, u64) {
        let module = self.module;
        let kind = module.try_type_of(value).map(|ty| module.type_kind(ty));
        let (Some(TypeKind::Scalar(scalar)), Some(bits)) = (kind, bits(module, value)) else {
            let word = module
                .def_op(value)
                .and_then(|(_, words)| words.first()?.literal());
            let encoding = (module.try_type_of(value)).and_then(|ty| Encoding::of(module, ty));
            let number = encoding
                .zip(word)
                .map(|(it, bits)| Number::F32(it.decode(bits)));
            return (number, word.unwrap_or(0).into());
        };
        let number = match (scalar.kind, scalar.width) {
            (ScalarKind::Bool, _) => Number::Bool(bits != 0),
            (ScalarKind::Sint, _) => Number::Sint(scalar.sign_extend(bits)),
            (ScalarKind::Uint, _) => Number::Uint(bits),
            (ScalarKind::Float, 16) => Number::F32(f16::from_bits(bits as u16).into()),
            (ScalarKind::Float, 32) => Number::F32(f32::from_bits(bits as u32)),
            (ScalarKind::Float, _) => Number::F64(f64::from_bits(bits)),
        };
        (Some(number), bits)
    }
}
