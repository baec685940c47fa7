//! The size of a workgroup, which SPIR-V can say in three ways.

use crate::{
    BuiltIn, Declaration, Decoration, ExecutionMode, Function, Module, Opcode, Operand, Value,
};

/// The size along one axis.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Axis {
    /// A number. One that does not fit is `u32::MAX`, so that it passes every limit.
    Fixed(u32),
    /// A specialization constant, or an expression of some.
    Specialized(Value),
}

impl Axis {
    fn of(module: &Module, operand: Operand) -> Option<Self> {
        let Operand::Value(value) = operand else {
            return operand.literal().map(Self::Fixed);
        };
        let bits = module.constant_bits(value);
        Some(bits.map_or(Self::Specialized(value), |it| Self::Fixed(saturate(it))))
    }

    /// The size if the pipeline sets nothing. An expression has to be specialized to give one.
    pub fn default_size(self, module: &Module) -> Option<u32> {
        match self {
            Self::Fixed(size) => Some(size),
            Self::Specialized(value) => module.spec_default_bits(value).map(saturate),
        }
    }
}

fn saturate(bits: u64) -> u32 {
    bits.try_into().unwrap_or(u32::MAX)
}

/// The size of an entry point's workgroup.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WorkgroupSize {
    /// It is given for x, y and z.
    Axes([Axis; 3]),
    /// It is a vector that only specialization takes apart, such as a shuffle of two others.
    Vector(Value),
}

impl WorkgroupSize {
    /// The size if the pipeline sets nothing. An expression has to be specialized to give one.
    pub fn default_size(self, module: &Module) -> Option<[u32; 3]> {
        let Self::Axes(axes) = self else {
            return None;
        };
        let [x, y, z] = axes.map(|it| it.default_size(module));
        Some([x?, y?, z?])
    }
}

/// Knows the workgroup size of each entry point. Making it reads all the declarations.
#[derive(Clone, Copy, Debug)]
pub struct WorkgroupSizes {
    constant: Option<Value>,
}

impl WorkgroupSizes {
    /// Those of a module.
    pub fn new(module: &Module) -> Self {
        let constant = module.declarations().iter().find_map(|&declaration| {
            let Declaration::Inst(inst) = declaration else {
                return None;
            };
            let value = module.result(inst)?;
            let builtin = module.decoration_literal(value, Decoration::BuiltIn)?;
            (BuiltIn(builtin) == BuiltIn::WorkgroupSize && !module.is_variable(inst))
                .then_some(value)
        });
        Self { constant }
    }

    /// The constant that is the `WorkgroupSize` builtin. It overrides the execution modes of every
    /// entry point, even if no code uses it.
    pub fn constant(self) -> Option<Value> {
        self.constant
    }

    /// The size for the entry points that start at `function`, or `None` if nothing gives one.
    pub fn of(self, module: &Module, function: Function) -> Option<WorkgroupSize> {
        let parts: [Operand; 3] = match self.constant {
            Some(constant) => match module.def_op(constant).map(|it| (it.0.opcode(), it.1))? {
                (Some(Opcode::ConstantComposite | Opcode::SpecConstantComposite), parts) => {
                    parts.try_into().ok()?
                }
                (
                    Some(
                        Opcode::ConstantCompositeReplicateEXT
                        | Opcode::SpecConstantCompositeReplicateEXT,
                    ),
                    &[part],
                ) => [part; 3],
                (Some(Opcode::ConstantNull), _) => [Operand::Literal(0); 3],
                _ => return Some(WorkgroupSize::Vector(constant)),
            },
            None => {
                let mode = |mode| module.execution_mode(function, mode);
                let parts = mode(ExecutionMode::LocalSizeId).or(mode(ExecutionMode::LocalSize));
                parts?.try_into().ok()?
            }
        };
        let [x, y, z] = parts.map(|it| Axis::of(module, it));
        Some(WorkgroupSize::Axes([x?, y?, z?]))
    }
}
