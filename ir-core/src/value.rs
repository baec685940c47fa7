//! SSA values and where they come from.

use crate::annotation::Annotation;
use crate::pool::List;
use crate::{Construct, Function, Inst, Module, MultiInBlock, Op, Operand, Type, Value};

#[derive(Clone)]
pub(crate) struct ValueData {
    pub(crate) ty: Option<Type>,
    pub(crate) def: ValueDef,
    pub(crate) position: u32,
    pub(crate) annotations: List<Annotation>,
}

/// What defines a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ValueDef {
    /// A module-level instruction: a constant, a variable, a string, an import or debug
    /// information.
    Global(Inst),
    /// An instruction in a function.
    Inst(Inst),
    /// A result of an `If`, `Loop` or `Switch`.
    Result(Construct),
    /// A parameter of a block.
    BlockParam(MultiInBlock),
    /// A parameter of a function.
    FunctionParam(Function),
}

impl Module {
    #[inline(always)]
    pub(crate) fn new_value(&mut self, ty: Option<Type>, def: ValueDef, position: usize) -> Value {
        let position = position as u32;
        self.values.alloc(ValueData {
            ty,
            def,
            position,
            annotations: List::default(),
        })
    }

    /// A value's type.
    ///
    /// # Panics
    ///
    /// On a string or an import, which have none. In a valid module only `OpExtInst`, `OpLine`,
    /// `OpSource` and annotations refer to those.
    #[inline]
    pub fn type_of(&self, value: Value) -> Type {
        self.values[value]
            .ty
            .expect("strings and imports have no type")
    }

    /// A value's type, or `None` for a string or an import.
    #[inline]
    pub fn try_type_of(&self, value: Value) -> Option<Type> {
        self.values[value].ty
    }

    /// Changes a value's type, and nothing else.
    pub fn set_type(&mut self, value: Value, ty: Type) {
        self.values[value].ty = Some(ty);
    }

    /// What defines a value.
    #[inline]
    pub fn def(&self, value: Value) -> ValueDef {
        self.values[value].def
    }

    /// The instruction whose one result this is, in a function or at module level.
    #[inline]
    pub fn def_inst(&self, value: Value) -> Option<Inst> {
        match self.def(value) {
            ValueDef::Global(inst) | ValueDef::Inst(inst) => Some(inst),
            ValueDef::Result(_) | ValueDef::BlockParam(_) | ValueDef::FunctionParam(_) => None,
        }
    }

    /// The operation and operands of [`Module::def_inst`], for matching patterns.
    #[inline]
    pub fn def_op(&self, value: Value) -> Option<(Op, &[Operand])> {
        self.def_inst(value)
            .map(|inst| (self.op(inst), self.operands(inst)))
    }

    /// Whether a value is defined at module level.
    #[inline]
    pub fn is_global(&self, value: Value) -> bool {
        matches!(self.def(value), ValueDef::Global(_))
    }

    /// A value's place among its owner's results or parameters.
    #[inline]
    pub fn position(&self, value: Value) -> usize {
        self.values[value].position as usize
    }
}
