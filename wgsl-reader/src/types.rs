//! WGSL's types, each with its size and alignment. Equal types have one id.

use std::fmt;
use std::ops::{BitAnd, BitOr, Index};

use ir_core::hash::FastMap;
use wgsl_lang::{Access, AddressSpace, Scalar, Texture};

use crate::arena::{Table, ids};
use crate::limits;
use crate::program::Port;
use crate::tree::{Expr, Span, Variable};

ids! {
    Type;
    /// A struct that the program declares, or that a builtin returns.
    Record;
}

/// Each scalar has an id for each pair of columns and rows, so numeric types need no hashing.
const SHAPES: usize = 16;
const FIRST_NUMERIC: usize = 2;

impl Type {
    /// Stands for what had an error. It passes every later check, so one mistake gets one message.
    pub(crate) const ERROR: Self = Self::at(0);
    pub(crate) const VOID: Self = Self::at(1);
    pub(crate) const BOOL: Self = Self::scalar(Scalar::Bool);
    pub(crate) const I32: Self = Self::scalar(Scalar::I32);
    pub(crate) const U32: Self = Self::scalar(Scalar::U32);
    pub(crate) const F32: Self = Self::scalar(Scalar::F32);

    pub(crate) const fn scalar(scalar: Scalar) -> Self {
        Self::matrix(scalar, 1, 1)
    }

    /// A vector, or with a `size` of 1 the scalar.
    pub(crate) const fn vector(scalar: Scalar, size: u8) -> Self {
        Self::matrix(scalar, 1, size)
    }

    /// A matrix, or with one column a vector.
    pub(crate) const fn matrix(scalar: Scalar, columns: u8, rows: u8) -> Self {
        let shape = (columns as usize - 1) * 4 + rows as usize - 1;
        Self::at(FIRST_NUMERIC + scalar as usize * SHAPES + shape)
    }

    /// The parts of a scalar, vector or matrix type.
    #[inline]
    pub(crate) fn numeric(self) -> Option<Numeric> {
        let index = crate::arena::Id::index(self).checked_sub(FIRST_NUMERIC)?;
        Some(Numeric {
            scalar: *Scalar::ALL.get(index / SHAPES)?,
            columns: (index / 4 % 4) as u8 + 1,
            rows: (index % 4) as u8 + 1,
        })
    }
}

/// A scalar, a vector or a matrix. A vector is one column.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Numeric {
    pub scalar: Scalar,
    pub columns: u8,
    pub rows: u8,
}

impl Numeric {
    pub(crate) fn is_scalar(self) -> bool {
        self.rows == 1
    }

    pub(crate) fn is_vector(self) -> bool {
        self.columns == 1 && self.rows > 1
    }

    pub(crate) fn is_matrix(self) -> bool {
        self.columns > 1
    }

    /// The type of this shape with another scalar.
    pub(crate) fn with(self, scalar: Scalar) -> Type {
        Type::matrix(scalar, self.columns, self.rows)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum TypeKind {
    Error,
    Void,
    Scalar(Scalar),
    Vector(Scalar, u8),
    Matrix {
        scalar: Scalar,
        columns: u8,
        rows: u8,
    },
    /// Of `i32`, `u32` or `vec2<u32>`.
    Atomic(Type),
    Array(Type, Count),
    /// Bytes with no type, which `bufferView` gives one.
    Buffer(Count),
    Struct(Record),
    Pointer(Memory, Type),
    Sampler,
    ComparisonSampler,
    Texture(Texture),
}

/// How many elements an array has, or how many bytes a buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Count {
    Fixed(u32),
    Runtime,
    /// An override's name.
    Override(Variable),
    /// Any other expression of overrides. Such a type equals no other.
    Expression(Expr),
}

/// What a pointer or a reference says about its memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Memory {
    pub space: AddressSpace,
    pub access: Access,
}

#[derive(Debug)]
pub(crate) struct RecordInfo<'t> {
    pub name: &'t str,
    /// Where its name is declared. One that a builtin returns has no place.
    pub span: Option<Span>,
    pub members: Vec<Member<'t>>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Member<'t> {
    pub name: &'t str,
    pub span: Span,
    pub ty: Type,
    pub offset: u32,
    pub port: Port,
}

/// A struct that a builtin returns, with the type that it was called on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum BuiltinResult {
    /// `fract` and `exp`.
    Frexp(Type),
    /// `fract` and `whole`.
    Modf(Type),
    /// `old_value` and `exchanged`.
    CompareExchange(Type),
}

/// A set of the categories that a type is in, and of what it holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Traits(u16);

impl Traits {
    pub(crate) const NONE: Self = Self(0);
    /// A scalar, an atomic or a composite.
    pub(crate) const PLAIN: Self = Self(1);
    pub(crate) const CONSTRUCTIBLE: Self = Self(2);
    pub(crate) const HOST_SHAREABLE: Self = Self(4);
    /// Its size is known once a pipeline is made.
    pub(crate) const FIXED: Self = Self(8);
    /// Its size is known from the text alone.
    pub(crate) const CREATION_FIXED: Self = Self(16);
    pub(crate) const HOLDS_ATOMIC: Self = Self(32);
    pub(crate) const HOLDS_ABSTRACT: Self = Self(64);
    pub(crate) const HOLDS_F16: Self = Self(128);
    /// An `atomic<vec2<u32>>`.
    pub(crate) const HOLDS_WIDE_ATOMIC: Self = Self(256);
    pub(crate) const HOLDS_ARRAY: Self = Self(512);
    /// An array that only a storage buffer has room for.
    pub(crate) const HOLDS_LONG_ARRAY: Self = Self(1024);

    /// What a composite has only if each of its parts has it.
    const OF_ALL: Self = Self(31);
    const OF_ANY: Self = Self(!Self::OF_ALL.0);

    fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    fn when(self, condition: bool) -> Self {
        if condition { self } else { Self::NONE }
    }

    fn with_part(self, part: Self) -> Self {
        (self & part) | ((self | part) & Self::OF_ANY)
    }
}

impl BitOr for Traits {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitAnd for Traits {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct TypeInfo {
    pub kind: TypeKind,
    pub traits: Traits,
    /// In bytes. An array whose count is not fixed has one element here.
    pub size: u64,
    pub align: u32,
    /// How deep composites nest in it.
    pub depth: u16,
    /// The scalar at the bottom of a numeric type, or of arrays of one.
    pub leaf: Option<Scalar>,
}

#[derive(Debug)]
pub(crate) struct Types<'t> {
    infos: Table<Type, TypeInfo>,
    records: Table<Record, RecordInfo<'t>>,
    interned: FastMap<TypeKind, Type>,
    results: FastMap<BuiltinResult, Type>,
    result_of: FastMap<Type, BuiltinResult>,
    /// How the text spells each count that overrides give.
    counts: FastMap<Count, &'t str>,
}

impl Index<Type> for Types<'_> {
    type Output = TypeInfo;

    #[inline]
    fn index(&self, ty: Type) -> &TypeInfo {
        &self.infos[ty]
    }
}

impl<'t> Index<Record> for Types<'t> {
    type Output = RecordInfo<'t>;

    fn index(&self, record: Record) -> &RecordInfo<'t> {
        &self.records[record]
    }
}

impl TypeInfo {
    fn opaque(kind: TypeKind, traits: Traits) -> Self {
        Self {
            kind,
            traits,
            size: 0,
            align: 1,
            depth: 0,
            leaf: None,
        }
    }

    fn numeric(scalar: Scalar, columns: u8, rows: u8) -> Self {
        let width = if scalar == Scalar::F16 { 2 } else { 4 };
        let align = width * u32::from(rows).next_power_of_two();
        let (kind, size, depth) = match (columns, rows) {
            (1, 1) => (TypeKind::Scalar(scalar), width, 0),
            (1, _) => (TypeKind::Vector(scalar, rows), width * u32::from(rows), 1),
            _ => {
                let kind = TypeKind::Matrix {
                    scalar,
                    columns,
                    rows,
                };
                (kind, align * u32::from(columns), 2)
            }
        };
        let is_shared = scalar != Scalar::Bool && !scalar.is_abstract();
        let traits = Traits::OF_ALL.without(Traits::HOST_SHAREABLE.when(!is_shared))
            | Traits::HOLDS_ABSTRACT.when(scalar.is_abstract())
            | Traits::HOLDS_F16.when(scalar == Scalar::F16);
        Self {
            kind,
            traits,
            size: size.into(),
            align,
            depth,
            leaf: Some(scalar),
        }
    }
}

impl<'t> Types<'t> {
    pub(crate) fn new() -> Self {
        let mut infos = Table::with_capacity(FIRST_NUMERIC + Scalar::ALL.len() * SHAPES + 64);
        infos.push(TypeInfo::opaque(TypeKind::Error, Traits::OF_ALL));
        infos.push(TypeInfo::opaque(TypeKind::Void, Traits::NONE));
        for &scalar in Scalar::ALL {
            for shape in 0..SHAPES as u8 {
                infos.push(TypeInfo::numeric(scalar, shape / 4 + 1, shape % 4 + 1));
            }
        }
        Self {
            infos,
            records: Table::default(),
            interned: FastMap::default(),
            results: FastMap::default(),
            result_of: FastMap::default(),
            counts: FastMap::default(),
        }
    }

    /// Every type so far, each after its parts.
    pub(crate) fn table(&self) -> &Table<Type, TypeInfo> {
        &self.infos
    }

    #[inline]
    pub(crate) fn kind(&self, ty: Type) -> TypeKind {
        self[ty].kind
    }

    /// Whether the type has all of these traits.
    #[inline]
    pub(crate) fn has(&self, ty: Type, traits: Traits) -> bool {
        self[ty].traits & traits == traits
    }

    /// The bytes from one element of an array to the next.
    pub(crate) fn stride(&self, element: Type) -> u64 {
        self[element]
            .size
            .next_multiple_of(self[element].align.into())
    }

    /// The id of any type but a struct, which has one from the start.
    pub(crate) fn intern(&mut self, kind: TypeKind) -> Type {
        if let Some(&ty) = self.interned.get(&kind) {
            return ty;
        }
        let sized = |count| match count {
            Count::Fixed(_) => Traits::OF_ALL,
            Count::Runtime => Traits::PLAIN | Traits::HOST_SHAREABLE,
            Count::Override(_) | Count::Expression(_) => Traits::PLAIN | Traits::FIXED,
        };
        let times = |count| match count {
            Count::Fixed(count) => u64::from(count),
            _ => 1,
        };
        let info = match kind {
            TypeKind::Error => return Type::ERROR,
            TypeKind::Void => return Type::VOID,
            TypeKind::Scalar(scalar) => return Type::scalar(scalar),
            TypeKind::Vector(scalar, size) => return Type::vector(scalar, size),
            TypeKind::Matrix {
                scalar,
                columns,
                rows,
            } => {
                return Type::matrix(scalar, columns, rows);
            }
            TypeKind::Atomic(value) => TypeInfo {
                kind,
                traits: Traits::OF_ALL.without(Traits::CONSTRUCTIBLE)
                    | Traits::HOLDS_ATOMIC
                    | Traits::HOLDS_WIDE_ATOMIC.when(self[value].size > 4),
                depth: 0,
                leaf: None,
                ..self[value]
            },
            TypeKind::Array(element, count) => TypeInfo {
                kind,
                traits: sized(count).with_part(self[element].traits)
                    | Traits::HOLDS_ARRAY
                    | Traits::HOLDS_LONG_ARRAY.when(times(count) > limits::ARRAY_ELEMENTS.into()),
                size: self.stride(element).saturating_mul(times(count)),
                depth: self[element].depth + 1,
                ..self[element]
            },
            TypeKind::Buffer(count) => TypeInfo {
                size: times(count),
                align: 4,
                ..TypeInfo::opaque(
                    kind,
                    sized(count).without(Traits::PLAIN | Traits::CONSTRUCTIBLE),
                )
            },
            _ => TypeInfo::opaque(kind, Traits::NONE),
        };
        let ty = self.infos.push(info);
        self.interned.insert(kind, ty);
        ty
    }

    /// Records how a count is spelled, for messages.
    pub(crate) fn name_count(&mut self, count: Count, text: &'t str) {
        self.counts.insert(count, text);
    }

    /// Adds a struct, which equals no other.
    pub(crate) fn add_struct(&mut self, record: RecordInfo<'t>, size: u64, align: u32) -> Type {
        let parts = || record.members.iter().map(|member| self[member.ty]);
        let traits = parts().fold(Traits::OF_ALL, |all, part| all.with_part(part.traits));
        let depth = parts().map(|part| part.depth).max().unwrap_or(0) + 1;
        let kind = TypeKind::Struct(self.records.push(record));
        let ty = self.infos.push(TypeInfo {
            kind,
            traits,
            size,
            align,
            depth,
            leaf: None,
        });
        self.interned.insert(kind, ty);
        ty
    }

    pub(crate) fn builtin_result(&mut self, result: BuiltinResult) -> Type {
        if let Some(&ty) = self.results.get(&result) {
            return ty;
        }
        let (name, parts) = match result {
            BuiltinResult::Frexp(ty) => {
                let exponent = match self.has(ty, Traits::HOLDS_ABSTRACT) {
                    true => Scalar::AbstractInt,
                    false => Scalar::I32,
                };
                let exponent = self.with_leaf(ty, exponent);
                ("frexp_result", [("fract", ty), ("exp", exponent)])
            }
            BuiltinResult::Modf(ty) => ("modf_result", [("fract", ty), ("whole", ty)]),
            BuiltinResult::CompareExchange(ty) => (
                "atomic_compare_exchange_result",
                [("old_value", ty), ("exchanged", Type::BOOL)],
            ),
        };
        let (mut end, mut align) = (0u64, 1);
        let members = parts.map(|(name, ty)| {
            let offset = end.next_multiple_of(self[ty].align.into());
            (end, align) = (offset + self[ty].size, align.max(self[ty].align));
            Member {
                name,
                span: Span::default(),
                ty,
                offset: offset as u32,
                port: Port::default(),
            }
        });
        let record = RecordInfo {
            name,
            span: None,
            members: members.into(),
        };
        let ty = self.add_struct(record, end.next_multiple_of(align.into()), align);
        self.results.insert(result, ty);
        self.result_of.insert(ty, result);
        ty
    }

    /// The members of a struct. Any other type has none.
    pub(crate) fn members(&self, ty: Type) -> &[Member<'t>] {
        match self.kind(ty) {
            TypeKind::Struct(record) => &self[record].members,
            _ => &[],
        }
    }

    /// The type of a component, column, element or member.
    pub(crate) fn part(&self, ty: Type, index: usize) -> Option<Type> {
        match self.kind(ty) {
            TypeKind::Vector(scalar, _) => Some(Type::scalar(scalar)),
            TypeKind::Matrix { scalar, rows, .. } => Some(Type::vector(scalar, rows)),
            TypeKind::Array(element, _) => Some(element),
            TypeKind::Struct(record) => Some(self[record].members.get(index)?.ty),
            _ => None,
        }
    }

    /// How many parts a composite has, if the text alone says.
    pub(crate) fn part_count(&self, ty: Type) -> Option<u32> {
        match self.kind(ty) {
            TypeKind::Vector(_, count) | TypeKind::Matrix { columns: count, .. } => {
                Some(count.into())
            }
            TypeKind::Array(_, Count::Fixed(count)) => Some(count),
            TypeKind::Struct(record) => Some(self[record].members.len() as u32),
            _ => None,
        }
    }

    /// A numeric type, or arrays of one, with another scalar at the bottom.
    pub(crate) fn with_leaf(&mut self, ty: Type, scalar: Scalar) -> Type {
        match (ty.numeric(), self.kind(ty)) {
            (Some(numeric), _) => numeric.with(scalar),
            (_, TypeKind::Array(element, count)) => {
                let element = self.with_leaf(element, scalar);
                self.intern(TypeKind::Array(element, count))
            }
            _ => ty,
        }
    }

    /// The type that a value takes where nothing asks for another.
    #[inline]
    pub(crate) fn concrete(&mut self, ty: Type) -> Type {
        if !self.has(ty, Traits::HOLDS_ABSTRACT) {
            return ty;
        }
        if let Some(numeric) = ty.numeric() {
            return numeric.with(numeric.scalar.concrete());
        }
        self.concrete_composite(ty)
    }

    fn concrete_composite(&mut self, ty: Type) -> Type {
        let result = match (self.kind(ty), self.result_of.get(&ty)) {
            (TypeKind::Array(element, count), _) => {
                let element = self.concrete(element);
                return self.intern(TypeKind::Array(element, count));
            }
            (_, Some(&BuiltinResult::Frexp(of))) => BuiltinResult::Frexp(self.concrete(of)),
            (_, Some(&BuiltinResult::Modf(of))) => BuiltinResult::Modf(self.concrete(of)),
            _ => return ty,
        };
        self.builtin_result(result)
    }

    /// Whether a value of one type becomes the other with no conversion written.
    #[inline]
    pub(crate) fn converts(&self, from: Type, to: Type) -> bool {
        from == to || (self.has(from, Traits::HOLDS_ABSTRACT) && self.abstract_converts(from, to))
    }

    fn abstract_converts(&self, from: Type, to: Type) -> bool {
        if let (Some(a), Some(b)) = (from.numeric(), to.numeric()) {
            return a.with(b.scalar) == to && a.scalar.conversion_rank(b.scalar).is_some();
        }
        if let (TypeKind::Array(a, m), TypeKind::Array(b, n)) = (self.kind(from), self.kind(to)) {
            return m == n && self.converts(a, b);
        }
        use BuiltinResult::{Frexp, Modf};
        match (self.result_of.get(&from), self.result_of.get(&to)) {
            (Some(&Frexp(a)), Some(&Frexp(b))) | (Some(&Modf(a)), Some(&Modf(b))) => {
                self.converts(a, b)
            }
            _ => false,
        }
    }

    /// Whichever of the two the other converts to.
    pub(crate) fn common(&self, a: Type, b: Type) -> Option<Type> {
        (self.converts(a, b).then_some(b)).or_else(|| self.converts(b, a).then_some(a))
    }

    /// The type as WGSL spells it.
    pub(crate) fn show(&self, ty: Type) -> impl fmt::Display {
        fmt::from_fn(move |f| self.spell(ty, f))
    }

    fn spell(&self, ty: Type, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let count = |count| {
            fmt::from_fn(move |f| match count {
                Count::Fixed(count) => write!(f, "{count}"),
                _ => f.write_str(self.counts.get(&count).unwrap_or(&"")),
            })
        };
        match self.kind(ty) {
            TypeKind::Error => f.write_str("{unknown}"),
            TypeKind::Void => f.write_str("no value"),
            TypeKind::Scalar(scalar) => write!(f, "{scalar}"),
            TypeKind::Vector(scalar, size) => write!(f, "vec{size}<{scalar}>"),
            TypeKind::Matrix {
                scalar,
                columns,
                rows,
            } => write!(f, "mat{columns}x{rows}<{scalar}>"),
            TypeKind::Atomic(value) => write!(f, "atomic<{}>", self.show(value)),
            TypeKind::Array(element, Count::Runtime) => write!(f, "array<{}>", self.show(element)),
            TypeKind::Array(element, n) => write!(f, "array<{}, {}>", self.show(element), count(n)),
            TypeKind::Buffer(Count::Runtime) => f.write_str("buffer"),
            TypeKind::Buffer(n) => write!(f, "buffer<{}>", count(n)),
            TypeKind::Struct(record) => match &self[record] {
                RecordInfo {
                    name,
                    span: None,
                    members,
                } => {
                    write!(f, "__{name}<{}>", self.show(members[0].ty))
                }
                declared => f.write_str(declared.name),
            },
            TypeKind::Pointer(Memory { space, access }, store) => match space {
                AddressSpace::Storage => write!(f, "ptr<{space}, {}, {access}>", self.show(store)),
                _ => write!(f, "ptr<{space}, {}>", self.show(store)),
            },
            TypeKind::Sampler => f.write_str("sampler"),
            TypeKind::ComparisonSampler => f.write_str("sampler_comparison"),
            TypeKind::Texture(texture) => write!(f, "{texture}"),
        }
    }
}
