//! Small functions for what a language lacks. Each is a template, and is written once for each
//! type that it is used with.
//!
//! | in a template | stands for |
//! | --- | --- |
//! | `$T` | The type of the first operand |
//! | `$U`, `$I`, `$F`, `$H`, `$B` | Its shape, of `u32`, `i32`, `f32`, halves and booleans |
//! | `$S` | Its scalar |
//! | `$R` | A further type |
//! | `$0`, `$1` | The helpers that it needs, for the same operand |

use ir_core::hash::FastMap;
use ir_core::{Numeric, Scalar, Type};

use crate::names::Span;

/// A function with its types left open.
pub struct Helper {
    /// What its instances' names start with.
    pub name: &'static str,
    /// The lines of its declaration, in the language's own terms.
    pub template: &'static str,
    /// What it calls.
    pub needs: &'static [&'static Helper],
}

/// Declares a static [`Helper`] for each `CONSTANT "name" needs OTHER = "template";`.
#[doc(hidden)]
#[macro_export]
macro_rules! helpers {
    ($($(#[$doc:meta])* $constant:ident $name:literal $(needs $($needs:ident),+)? = $template:literal;)*) => {$(
        $(#[$doc])*
        pub(super) static $constant: $crate::helpers::Helper = $crate::helpers::Helper {
            name: $name,
            template: $template,
            needs: &[$($(&$needs),+)?],
        };
    )*};
}

/// A helper with its types chosen.
#[derive(Clone, Copy)]
pub struct Instance {
    /// Its template.
    pub helper: &'static Helper,
    /// `$T`.
    pub operand: Numeric,
    /// `$R`.
    pub other: Option<Type>,
}

/// A part of a line of an [`Instance`].
#[derive(Clone, Copy)]
pub enum Part {
    /// Text as it stands.
    Text(&'static str),
    /// A scalar or vector type.
    Numeric(Numeric),
    /// Any type.
    Type(Type),
    /// The name of another helper.
    Call(Instance),
}

impl Instance {
    /// The parts of each line.
    pub fn lines(self) -> impl Iterator<Item = impl Iterator<Item = Part>> {
        self.helper.template.lines().map(move |line| {
            let mut pieces = line.split('$');
            let first = pieces.next().map(Part::Text);
            first.into_iter().chain(pieces.flat_map(move |piece| {
                let (placeholder, text) = piece.split_at(1);
                [self.fill(placeholder), Part::Text(text)]
            }))
        })
    }

    fn fill(self, placeholder: &str) -> Part {
        let Self {
            helper,
            operand,
            other,
        } = self;
        let shaped = |scalar: Scalar| Part::Numeric(scalar.vec(operand.count));
        match placeholder {
            "T" => Part::Numeric(operand),
            "S" => Part::Numeric(operand.scalar.vec(1)),
            "U" => shaped(Scalar::U32),
            "I" => shaped(Scalar::I32),
            "F" => shaped(Scalar::F32),
            "B" => shaped(Scalar::BOOL),
            "H" => shaped(Scalar {
                width: 16,
                ..Scalar::F32
            }),
            "R" => other.map_or(Part::Numeric(operand), Part::Type),
            index => Part::Call(Self {
                helper: helper.needs[index.parse::<usize>().expect("the template is sound")],
                operand,
                other: None,
            }),
        }
    }

    /// The type that tells this instance from the helper's others: the first that it mentions.
    pub fn namesake(self) -> Part {
        let mut parts = self.lines().flatten();
        match parts.find(|it| !matches!(it, Part::Text(_))) {
            Some(Part::Type(ty)) => Part::Type(ty),
            _ => Part::Numeric(self.operand),
        }
    }

    fn key(self) -> Key {
        (self.helper.template, self.operand, self.other)
    }
}

type Key = (&'static str, Numeric, Option<Type>);

/// The names of the instances that are declared.
#[derive(Default)]
pub struct Declared(FastMap<Key, Span>);

impl Declared {
    /// The name of an instance, if it is declared.
    pub fn get(&self, instance: Instance) -> Option<Span> {
        self.0.get(&instance.key()).copied()
    }

    /// Notes that an instance is declared.
    pub fn insert(&mut self, instance: Instance, name: Span) {
        self.0.insert(instance.key(), name);
    }
}
