//! Interning of types and constants.
//!
//! The tables catch up only when something is interned, so reading a module hashes nothing.

use std::hash::{BuildHasher, BuildHasherDefault};

use hashbrown::HashTable;
use spirv_syntax::{Decoration, Opcode};

use crate::hash::FastHasher;
use crate::ids::id_at;
use crate::{
    AnnotationKind, Declaration, Id, InstKind, Module, Op, Operand, Type, Value, ValueDef,
};

/// Entries keep the hash that they went in with, and are compared as they are now: one that has
/// since been annotated or changed no longer matches.
#[derive(Clone, Default)]
pub(crate) struct Interner {
    types: HashTable<(u64, Type)>,
    constants: HashTable<(u64, Value)>,
    types_seen: usize,
    values_seen: usize,
}

fn hash(key: impl std::hash::Hash) -> u64 {
    BuildHasherDefault::<FastHasher>::default().hash_one(key)
}

fn is_internable_constant(opcode: Opcode) -> bool {
    matches!(
        opcode,
        Opcode::ConstantTrue
            | Opcode::ConstantFalse
            | Opcode::Constant
            | Opcode::ConstantComposite
            | Opcode::ConstantNull
            | Opcode::Undef
    )
}

/// What makes two types the same: opcode, operands and array stride.
type TypeKey<'a> = (Opcode, &'a [Operand], Option<u32>);

type ConstantKey<'a> = (Opcode, Type, &'a [Operand]);

impl Module {
    /// `None` if the type is one of a kind: a struct, or an array or pointer with more to it than
    /// a stride. SPIR-V allows no twins of other types, so their annotations do not count.
    fn type_key(&self, ty: Type) -> Option<TypeKey<'_>> {
        let opcode = self.type_opcode(ty);
        let stride = match (opcode, self.annotations(ty)) {
            (Opcode::TypeStruct, _) => return None,
            (
                Opcode::TypeArray
                | Opcode::TypeRuntimeArray
                | Opcode::TypePointer
                | Opcode::TypeUntypedPointerKHR,
                [first, rest @ ..],
            ) => {
                let is_stride = first.kind() == AnnotationKind::Decoration(Decoration::ArrayStride);
                let stride = first
                    .operands(self)
                    .first()
                    .filter(|_| is_stride && rest.is_empty());
                Some(stride?.literal()?)
            }
            _ => None,
        };
        Some((opcode, self.type_operands(ty), stride))
    }

    fn constant_key(&self, value: Value) -> Option<ConstantKey<'_>> {
        let ValueDef::Global(inst) = self.def(value) else {
            return None;
        };
        let Op::Ordinary(InstKind::Spirv(opcode)) = self.op(inst) else {
            return None;
        };
        let plain = is_internable_constant(opcode) && self.annotations(value).is_empty();
        Some((
            opcode,
            self.try_type_of(value).filter(|_| plain)?,
            self.operands(inst),
        ))
    }

    fn find_type(&self, key: TypeKey<'_>) -> Option<Type> {
        let found = self
            .interner
            .types
            .find(hash(key), |&(_, ty)| self.type_key(ty) == Some(key));
        found.map(|&(_, ty)| ty)
    }

    fn find_constant(&self, key: ConstantKey<'_>) -> Option<Value> {
        let matches = |&(_, value): &(u64, Value)| self.constant_key(value) == Some(key);
        self.interner
            .constants
            .find(hash(key), matches)
            .map(|&(_, value)| value)
    }

    pub(crate) fn reindex_type(&mut self, ty: Type) {
        if ty.index() < self.interner.types_seen {
            self.index_type(ty);
        }
    }

    /// Lets interning find `ty` as it is now, unless it finds an earlier twin.
    fn index_type(&mut self, ty: Type) {
        if let Some(key) = self.type_key(ty)
            && self.find_type(key).is_none()
        {
            let hash = hash(key);
            self.interner
                .types
                .insert_unique(hash, (hash, ty), |&(hash, _)| hash);
        }
    }

    fn index_constant(&mut self, value: Value) {
        if let Some(key) = self.constant_key(value)
            && self.find_constant(key).is_none()
        {
            let hash = hash(key);
            self.interner
                .constants
                .insert_unique(hash, (hash, value), |&(hash, _)| hash);
        }
    }

    /// The type with this opcode and these operands, and with no name or decoration that would
    /// set it apart. Structs are never shared: each call makes and lists a new one.
    pub fn intern_type(&mut self, opcode: Opcode, operands: &[Operand]) -> Type {
        self.intern_strided_type(opcode, operands, None)
    }

    pub(crate) fn intern_strided_type(
        &mut self,
        opcode: Opcode,
        operands: &[Operand],
        stride: Option<u32>,
    ) -> Type {
        if self.interner.types_seen == 0 {
            let room = 2 * self.types.len();
            self.interner.types.reserve(room, |&(hash, _)| hash);
        }
        for index in self.interner.types_seen..self.types.len() {
            self.index_type(id_at(index));
        }
        self.interner.types_seen = self.types.len();
        self.find_type((opcode, operands, stride))
            .unwrap_or_else(|| {
                let ty = self.new_type(opcode, operands);
                if let Some(stride) = stride {
                    self.decorate(ty, Decoration::ArrayStride, &[stride]);
                }
                if opcode == Opcode::TypeStruct {
                    self.list(Declaration::Type(ty));
                }
                ty
            })
    }

    pub(crate) fn intern_constant(
        &mut self,
        opcode: Opcode,
        ty: Type,
        operands: &[Operand],
    ) -> Value {
        if self.interner.values_seen == 0 {
            let room = self.declarations().len() / 2;
            self.interner.constants.reserve(room, |&(hash, _)| hash);
        }
        for value in (self.interner.values_seen..self.values.len()).map(id_at) {
            if self.is_global(value) {
                self.index_constant(value);
            }
        }
        self.interner.values_seen = self.values.len();
        let key = (opcode, ty, operands);
        self.find_constant(key).unwrap_or_else(|| {
            let inst = self.new_global(opcode.into(), Some(ty), operands);
            let (hash, value) = (hash(key), self.result(inst).expect("it has a type"));
            (self.interner.constants).insert_unique(hash, (hash, value), |&(hash, _)| hash);
            self.interner.values_seen = self.values.len();
            value
        })
    }
}
