//! What a builder takes where it needs a type, or a list of values.

use crate::{IntoValue, Module, Numeric, Scalar, Type, Value};

/// Something that can stand where a type is needed: a [`Type`], a [`Scalar`], a [`Numeric`], or
/// `()` for `void`.
pub trait IntoType: Copy {
    /// The type.
    fn into_type(self, module: &mut Module) -> Type;
}

impl IntoType for Type {
    fn into_type(self, _: &mut Module) -> Type {
        self
    }
}

impl IntoType for Scalar {
    fn into_type(self, module: &mut Module) -> Type {
        module.scalar_type(self)
    }
}

impl IntoType for Numeric {
    fn into_type(self, module: &mut Module) -> Type {
        module.numeric_type(self.scalar, self.count)
    }
}

impl IntoType for () {
    fn into_type(self, module: &mut Module) -> Type {
        module.void_type()
    }
}

impl Scalar {
    /// A vector of `count` of these.
    pub const fn vec(self, count: u16) -> Numeric {
        Numeric {
            scalar: self,
            count,
        }
    }
}

/// Any number of values: one [`IntoValue`], or a tuple, array or slice of them. `()` is none.
pub trait IntoValues {
    /// Gives each value to `take`, in order.
    fn for_each_value(self, module: &mut Module, take: impl FnMut(Value));
}

impl<T: IntoValue> IntoValues for T {
    fn for_each_value(self, module: &mut Module, mut take: impl FnMut(Value)) {
        take(self.into_value(module));
    }
}

impl<T: IntoValue + Copy> IntoValues for &[T] {
    fn for_each_value(self, module: &mut Module, mut take: impl FnMut(Value)) {
        self.iter().for_each(|item| take(item.into_value(module)));
    }
}

impl<T: IntoValue + Copy, const N: usize> IntoValues for [T; N] {
    fn for_each_value(self, module: &mut Module, take: impl FnMut(Value)) {
        self.as_slice().for_each_value(module, take);
    }
}

impl IntoValues for () {
    fn for_each_value(self, _: &mut Module, _: impl FnMut(Value)) {}
}

macro_rules! tuples {
    ($(($($item:ident $index:tt),*))*) => {$(
        impl<$($item: IntoValue),*> IntoValues for ($($item,)*) {
            fn for_each_value(self, module: &mut Module, mut take: impl FnMut(Value)) {
                $(take(self.$index.into_value(module));)*
            }
        }
    )*};
}

tuples! {
    (A 0, B 1)
    (A 0, B 1, C 2)
    (A 0, B 1, C 2, D 3)
    (A 0, B 1, C 2, D 3, E 4)
    (A 0, B 1, C 2, D 3, E 4, F 5)
}
