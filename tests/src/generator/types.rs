//! The types and values that programs compute with.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Scalar {
    Bool,
    Unsigned,
    Signed,
    /// A visible float is always a small whole number, so every implementation agrees on it.
    Float,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Type {
    /// A scalar, or a vector of two to four.
    Lanes(Scalar, usize),
    /// `u32[4]`
    Array,
    /// `{ u32, vec2<i32>, u32[4] }`
    Record,
    Image,
}

pub(super) const BOOL: Type = Type::Lanes(Scalar::Bool, 1);
pub(super) const U32: Type = Type::Lanes(Scalar::Unsigned, 1);
pub(super) const I32: Type = Type::Lanes(Scalar::Signed, 1);
pub(super) const F32: Type = Type::Lanes(Scalar::Float, 1);

pub(super) const COMPOSITES: [Type; 5] = [
    Type::Array,
    Type::Record,
    Type::Lanes(Scalar::Unsigned, 4),
    Type::Lanes(Scalar::Signed, 2),
    Type::Lanes(Scalar::Unsigned, 3),
];

/// What variables, parameters and results hold.
pub(super) const DATA: [Type; 9] = [
    U32,
    U32,
    I32,
    BOOL,
    F32,
    COMPOSITES[0],
    COMPOSITES[1],
    COMPOSITES[2],
    COMPOSITES[3],
];

impl Type {
    /// Empty unless the type is a composite.
    pub(super) fn members(self) -> Vec<Type> {
        match self {
            Type::Lanes(_, 1) | Type::Image => Vec::new(),
            Type::Lanes(scalar, lanes) => vec![Type::Lanes(scalar, 1); lanes],
            Type::Array => vec![U32; 4],
            Type::Record => vec![U32, Type::Lanes(Scalar::Signed, 2), Type::Array],
        }
    }

    pub(super) fn is_composite(self) -> bool {
        !matches!(self, Type::Lanes(_, 1) | Type::Image)
    }

    pub(super) fn name(self) -> String {
        match self {
            Type::Lanes(Scalar::Bool, 1) => "bool".into(),
            Type::Lanes(Scalar::Unsigned, 1) => "u32".into(),
            Type::Lanes(Scalar::Signed, 1) => "i32".into(),
            Type::Lanes(Scalar::Float, 1) => "f32".into(),
            Type::Lanes(scalar, lanes) => format!("{}x{lanes}", Type::Lanes(scalar, 1).name()),
            Type::Array => "Array".into(),
            Type::Record => "Record".into(),
            Type::Image => "Image".into(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Form {
    Plain,
    /// A pointer to a whole variable in this storage class. Only these may be arguments.
    Variable(&'static str),
    /// A pointer into a variable.
    Chain(&'static str),
}

#[derive(Clone, Debug)]
pub(super) struct Value {
    /// With its `%`.
    pub(super) id: String,
    /// For a pointer, what it points to.
    pub(super) ty: Type,
    pub(super) form: Form,
    /// The body that defines it, as an index into the builder's regions.
    pub(super) region: usize,
    /// Its instruction, if that may be written a second time.
    pub(super) recipe: Option<String>,
}

impl Value {
    pub(super) fn storage_class(&self) -> Option<&'static str> {
        match self.form {
            Form::Plain => None,
            Form::Variable(class) | Form::Chain(class) => Some(class),
        }
    }

    /// Whether it may pass through a phi.
    pub(super) fn is_data(&self) -> bool {
        self.form == Form::Plain && self.ty != Type::Image
    }

    pub(super) fn is(&self, ty: Type) -> bool {
        self.form == Form::Plain && self.ty == ty
    }
}
