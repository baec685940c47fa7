//! Getting the common types by what they are. All but structs are interned.

use spirv_syntax::{Opcode, StorageClass};

use crate::Operand::{self, Literal};
use crate::{Module, Scalar, ScalarKind, Type, Value};

impl Module {
    /// `void`
    pub fn void_type(&mut self) -> Type {
        self.intern_type(Opcode::TypeVoid, &[])
    }

    /// A scalar type. A width other than 32 needs its capability too.
    pub fn scalar_type(&mut self, scalar: Scalar) -> Type {
        let width = Literal(scalar.width.into());
        match scalar.kind {
            ScalarKind::Bool => self.intern_type(Opcode::TypeBool, &[]),
            ScalarKind::Sint => self.intern_type(Opcode::TypeInt, &[width, Literal(1)]),
            ScalarKind::Uint => self.intern_type(Opcode::TypeInt, &[width, Literal(0)]),
            ScalarKind::Float => self.intern_type(Opcode::TypeFloat, &[width]),
        }
    }

    /// A vector of `count` scalars, or the scalar itself if `count` is 1.
    pub fn numeric_type(&mut self, scalar: Scalar, count: u16) -> Type {
        let element = self.scalar_type(scalar);
        if count == 1 {
            element
        } else {
            self.vector_type(element, count.into())
        }
    }

    /// A vector type.
    pub fn vector_type(&mut self, element: Type, count: u32) -> Type {
        self.intern_type(Opcode::TypeVector, &[element.into(), Literal(count)])
    }

    /// A matrix of `count` columns.
    pub fn matrix_type(&mut self, column: Type, count: u32) -> Type {
        self.intern_type(Opcode::TypeMatrix, &[column.into(), Literal(count)])
    }

    /// An array type. Two with different strides are two types.
    pub fn array_type(&mut self, element: Type, length: Value, stride: Option<u32>) -> Type {
        self.intern_strided_type(Opcode::TypeArray, &[element.into(), length.into()], stride)
    }

    /// An array type with no fixed length.
    pub fn runtime_array_type(&mut self, element: Type, stride: Option<u32>) -> Type {
        self.intern_strided_type(Opcode::TypeRuntimeArray, &[element.into()], stride)
    }

    /// A new struct type, which differs from every other.
    pub fn struct_type(&mut self, members: &[Type]) -> Type {
        let operands: Vec<Operand> = members.iter().map(|&member| member.into()).collect();
        self.declare_type(Opcode::TypeStruct, &operands)
    }

    /// A pointer type.
    pub fn pointer_type(&mut self, class: StorageClass, pointee: Type) -> Type {
        self.intern_type(Opcode::TypePointer, &[Literal(class.0), pointee.into()])
    }

    /// A function type.
    pub fn function_type(&mut self, result: Type, params: &[Type]) -> Type {
        let operands: Vec<Operand> = [&result]
            .into_iter()
            .chain(params)
            .map(|&ty| ty.into())
            .collect();
        self.intern_type(Opcode::TypeFunction, &operands)
    }
}
