//! Specialization constants, and the sizes that come from them.

use std::cell::OnceCell;

use half::f16;
use ir_core::{
    BuiltIn, Declaration, Decoration, ExecutionMode, ExecutionModel, Function, Module, Opcode,
    Operand, ScalarKind, Type, TypeKind, Value,
};

use crate::Number;

pub(crate) struct Constants<'m> {
    module: &'m Module,
    /// The constant that is the built-in `WorkgroupSize`, which overrides every execution mode.
    workgroup_size: Option<Value>,
    /// A copy with expressions folded at the defaults, made only if a size is an expression.
    frozen: OnceCell<Option<Module>>,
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

fn workgroup_size_constant(module: &Module) -> Option<Value> {
    globals(module).find(|&it| {
        module.decoration_literal(it, Decoration::BuiltIn) == Some(BuiltIn::WorkgroupSize.0)
            && module
                .def_inst(it)
                .is_some_and(|inst| !module.is_variable(inst))
    })
}

fn bits(module: &Module, value: Value) -> Option<u64> {
    module
        .constant_bits(value)
        .or_else(|| module.spec_default_bits(value))
}

/// The size on each axis, as a literal or a constant.
fn workgroup_axes(
    module: &Module,
    function: Function,
    constant: Option<Value>,
) -> Option<[Operand; 3]> {
    let Some(constant) = constant else {
        let mode = |mode| module.execution_mode(function, mode);
        return mode(ExecutionMode::LocalSizeId)
            .or(mode(ExecutionMode::LocalSize))?
            .try_into()
            .ok();
    };
    match module
        .def_op(constant)
        .map(|(op, parts)| (op.opcode(), parts))?
    {
        (Some(Opcode::ConstantComposite | Opcode::SpecConstantComposite), parts) => {
            parts.try_into().ok()
        }
        (
            Some(Opcode::ConstantCompositeReplicateEXT | Opcode::SpecConstantCompositeReplicateEXT),
            &[part],
        ) => Some([part; 3]),
        _ => None,
    }
}

fn workgroup_size(module: &Module, axes: Option<[Operand; 3]>) -> Option<[u32; 3]> {
    let size = |axis: Operand| {
        axis.literal()
            .or_else(|| bits(module, axis.value()?)?.try_into().ok())
    };
    let [x, y, z] = axes?.map(size);
    Some([x?, y?, z?])
}

impl<'m> Constants<'m> {
    pub(crate) fn new(module: &'m Module) -> Self {
        let workgroup_size = workgroup_size_constant(module);
        Self {
            module,
            workgroup_size,
            frozen: OnceCell::new(),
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

    /// The size, and the specialization constant of each axis.
    pub(crate) fn workgroup(
        &self,
        entry: &ir_core::EntryPoint,
    ) -> (Option<[u32; 3]>, [Option<u32>; 3]) {
        use ExecutionModel as Stage;
        let has_workgroup = matches!(
            entry.stage,
            Stage::GLCompute | Stage::TaskEXT | Stage::TaskNV | Stage::MeshEXT | Stage::MeshNV
        );
        if !has_workgroup {
            return Default::default();
        }
        let axes = workgroup_axes(self.module, entry.function, self.workgroup_size);
        let size = workgroup_size(self.module, axes).or_else(|| {
            let frozen = self.frozen()?;
            workgroup_size(
                frozen,
                workgroup_axes(frozen, entry.function, self.workgroup_size),
            )
        });
        let ids = axes.map(|axes| axes.map(|axis| self.spec_id(axis.value()?)));
        (size, ids.unwrap_or_default())
    }

    /// The constants that a pipeline can set, each after its id, in order of that.
    pub(crate) fn settable(&self) -> Vec<(u32, Value)> {
        let mut all: Vec<_> = globals(self.module)
            .filter(|&it| self.module.try_type_of(it).is_some())
            .filter_map(|it| Some((self.spec_id(it)?, it)))
            .collect();
        all.sort_by_key(|&(id, _)| id);
        all
    }

    /// The default of one of those, as a number and as bits.
    pub(crate) fn default(&self, value: Value) -> (Option<Number>, u64) {
        let module = self.module;
        let kind = module.try_type_of(value).map(|ty| module.type_kind(ty));
        let (Some(TypeKind::Scalar(scalar)), Some(bits)) = (kind, bits(module, value)) else {
            let word = module
                .def_op(value)
                .and_then(|(_, words)| words.first()?.literal());
            return (None, word.unwrap_or(0).into());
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
