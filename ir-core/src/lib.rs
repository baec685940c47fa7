//! A structured SSA intermediate representation for shaders.
//!
//! A [`Module`] owns everything, and four-byte ids name its parts. A [`Block`] is a list of
//! instructions that ends in a [`Terminator`]. [`If`], [`Loop`] and [`Switch`] are instructions
//! that own blocks and yield results. There are no phis: a jump carries arguments to a [`Join`].
//! A value is visible after its definition, in its block and the blocks nested there.
//!
//! This crate knows SPIR-V's opcodes, but not its binary layout or its control-flow graphs.
//!
//! A [`Builder`] writes code, in a new function or in the middle of an old one:
//!
//! ```
//! use ir_core::{Builder, BuiltIn, Module, Scalar, Version, validate};
//!
//! let mut module = Module::new(Version::V1_3);
//! let mut b = Builder::compute(&mut module, "square_odd", [64, 1, 1]);
//! let buffer = b.add_storage_buffer(0, 0, Scalar::U32);
//! let id = b.builtin_input(BuiltIn::GlobalInvocationId, Scalar::U32.vec(3));
//! let index = b.extract(id, &[0]);
//! let element = b.access(buffer, (0, index));
//! let value = b.load(element);
//! let low_bit = b.and(value, 1u32);
//! let is_odd = b.eq(low_bit, 1u32);
//! b.if_then(is_odd, |b| {
//!     let square = b.mul(value, value);
//!     b.store(element, square);
//! });
//!
//! validate(&module)?;
//! # Ok::<(), ir_core::ValidationErrors>(())
//! ```

mod annotation;
mod append;
mod block;
mod builder;
mod builtin;
mod constant;
mod construct;
// For the workspace's own crates, and not promised.
#[doc(hidden)]
pub mod conventions;
mod copy;
mod declaration;
mod effects;
mod function;
// For the workspace's own crates, and not promised.
#[doc(hidden)]
pub mod hash;
mod ids;
mod inst;
mod intern;
mod join;
pub mod limits;
mod location;
mod module;
mod op;
mod pool;
mod reach;
mod requirements;
mod text;
mod types;
mod uses;
mod validate;
mod value;
mod walk;

pub use spirv_syntax::{
    AddressingModel, BuiltIn, Capability, Decoration, Dim, ExecutionMode, ExecutionModel,
    FPEncoding, FunctionControl, GroupOperation, ImageFormat, ImageOperands, LoopControl,
    MemoryAccess, MemoryModel, Opcode, Scope, SelectionControl, StorageClass, Version,
};

pub use crate::annotation::{Annotated, Annotation, AnnotationKind};
pub use crate::block::{BlockOwner, MultiInBlock, Place};
pub use crate::builder::{Builder, IntoType, IntoValues};
pub use crate::builtin::BuiltinFn;
pub use crate::constant::{Constant, IntoValue};
pub use crate::construct::{ConstructKind, If, Loop, Switch};
pub use crate::copy::Copier;
pub use crate::declaration::Declaration;
pub use crate::effects::Effects;
pub use crate::ids::{Block, Construct, Function, Id, IdMap, Inst, Location, Symbol, Type, Value};
pub use crate::join::Join;
pub use crate::location::{Located, Markers, SourceLine};
pub use crate::module::{EntryPoint, Module};
pub use crate::op::{InstKind, Jump, Op, Operand, Terminator};
pub use crate::requirements::Requirements;
pub use crate::text::{ParseError, parse};
pub use crate::types::{ImageType, Numeric, Scalar, ScalarKind, TypeKind};
pub use crate::uses::Use;
pub use crate::validate::{ValidationError, ValidationErrors, validate};
pub use crate::value::ValueDef;
pub use crate::walk::Step;
