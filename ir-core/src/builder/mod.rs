//! Writing instructions at a place, for people and for passes.

mod arguments;
mod arithmetic;
mod flow;
mod interface;
mod memory;

use std::ops::{Deref, DerefMut};

use smallvec::SmallVec;

pub use self::arguments::{IntoType, IntoValues};
use crate::{
    Block, BlockOwner, Function, Inst, Location, Module, Numeric, Op, Operand, Place, Value,
};

/// Inserts instructions at a place, each after the one before.
///
/// Result types and opcodes follow from the arguments: [`add`](Self::add) is `OpIAdd` or `OpFAdd`.
/// [`emit`](Self::emit) makes any other instruction. New code takes the source location of its
/// place. A builder dereferences to its module.
///
/// ```
/// use ir_core::{Builder, Module, Scalar, Version};
///
/// let mut module = Module::new(Version::V1_3);
/// let mut b = Builder::function(&mut module, "halve", Scalar::F32, &[Scalar::F32]);
/// let x = b.param(0);
/// let half = b.mul(x, 0.5);
/// b.ret(half);
/// ```
///
/// # Panics
///
/// A method panics if it cannot work out an opcode or a result type, as for a load from what is
/// not a pointer. All other mistakes are left for [`validate`](crate::validate()).
#[derive(Debug)]
pub struct Builder<'m> {
    module: &'m mut Module,
    place: Place,
    location: Option<Location>,
}

impl<'m> Builder<'m> {
    /// A builder at `place`.
    pub fn new(module: &'m mut Module, place: Place) -> Self {
        let mut builder = Self {
            module,
            place,
            location: None,
        };
        builder.move_to(place);
        builder
    }

    /// A builder just before an instruction.
    pub fn before(module: &'m mut Module, inst: Inst) -> Self {
        Self::new(module, Place::Before(inst))
    }

    /// A builder just after an instruction.
    pub fn after(module: &'m mut Module, inst: Inst) -> Self {
        Self::new(module, Place::After(inst))
    }

    /// Adds a named function, and starts at its empty body. A `result` of `()` is `void`.
    pub fn function(
        module: &'m mut Module,
        name: &str,
        result: impl IntoType,
        params: &[impl IntoType],
    ) -> Self {
        let result = result.into_type(module);
        let params: Vec<_> = params.iter().map(|ty| ty.into_type(module)).collect();
        let ty = module.function_type(result, &params);
        let function = module.add_function(ty);
        module.set_name(function, name);
        let body = function.define(module);
        Self::new(module, Place::End(body))
    }

    /// Where the next instruction goes.
    pub fn place(&self) -> Place {
        self.place
    }

    /// Goes on at another place, with that place's source location.
    pub fn move_to(&mut self, place: Place) {
        let owner = |block| Some(self.parent_construct(block)?.inst(self));
        let neighbour = match place {
            Place::Before(inst) | Place::After(inst) => Some(inst),
            Place::Start(block) => self.first_inst(block).or_else(|| owner(block)),
            Place::End(block) => self.last_inst(block).or_else(|| owner(block)),
        };
        self.location = neighbour.and_then(|inst| self.module.location(inst));
        self.place = place;
    }

    /// The block that the place is in.
    pub fn current_block(&self) -> Block {
        match self.place {
            Place::Start(block) | Place::End(block) => block,
            Place::Before(inst) | Place::After(inst) => {
                self.block_of(inst).expect("the place is in a block")
            }
        }
    }

    /// The function that the place is in.
    pub fn current_function(&self) -> Function {
        match self.owner(self.current_block()) {
            BlockOwner::Function(function) => function,
            BlockOwner::Construct(construct) => self
                .function_of(construct.inst(self))
                .expect("the place is in a function"),
        }
    }

    /// A parameter of the current function.
    pub fn param(&self, index: usize) -> Value {
        self.current_function().params(self)[index]
    }

    /// Puts an instruction here, and gives it this place's source location.
    pub fn append(&mut self, inst: Inst) {
        self.module.insert(self.place, inst);
        self.module.set_location(inst, self.location);
        if let Place::Start(_) | Place::After(_) = self.place {
            self.place = Place::After(inst);
        }
    }

    /// Any instruction that has a result.
    pub fn emit(&mut self, op: impl Into<Op>, ty: impl IntoType, operands: &[Operand]) -> Value {
        let ty = ty.into_type(self.module);
        let inst = self.module.create_inst(op, Some(ty), operands);
        self.append(inst);
        self.result(inst).expect("it has a type")
    }

    /// Any instruction or terminator that has no result.
    pub fn emit_void(&mut self, op: impl Into<Op>, operands: &[Operand]) -> Inst {
        let inst = self.module.create_inst(op, None, operands);
        self.append(inst);
        inst
    }

    /// Any instruction that has a result, and only values as its operands.
    pub fn apply(&mut self, op: impl Into<Op>, ty: impl IntoType, args: impl IntoValues) -> Value {
        let operands = self.operands_of(None, args);
        self.emit(op, ty, &operands)
    }

    fn operands_of(
        &mut self,
        first: Option<Operand>,
        args: impl IntoValues,
    ) -> SmallVec<[Operand; 4]> {
        let mut operands: SmallVec<_> = first.into_iter().collect();
        args.for_each_value(self.module, |value| operands.push(value.into()));
        operands
    }

    #[track_caller]
    fn numeric_of(&self, value: Value) -> Numeric {
        self.numeric(self.type_of(value))
            .expect("the argument is a scalar or a vector")
    }
}

impl Deref for Builder<'_> {
    type Target = Module;

    fn deref(&self) -> &Module {
        self.module
    }
}

impl DerefMut for Builder<'_> {
    fn deref_mut(&mut self) -> &mut Module {
        self.module
    }
}
