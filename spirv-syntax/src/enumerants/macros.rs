//! Turns a list of names into a type with constants and a table of spellings.
//!
//! A list is in ascending order of value. A bare name takes its value from the `spirv` crate;
//! `Name = value` is for what that crate lacks or spells in another way.

macro_rules! value_of {
    ($source:ident $name:ident) => {
        spirv::$source::$name
    };
    ($source:ident $name:ident $value:expr) => {
        $value
    };
}

macro_rules! spelling_of {
    ($name:ident) => {
        stringify!($name)
    };
    ($name:ident $spelling:literal) => {
        $spelling
    };
}

/// The constants and the `NAMES` table of a type, with what enumerations and masks share.
macro_rules! newtype {
    (
        $(#[$doc:meta])* $vis:vis $type:ident($repr:ty) from $source:ident
        { $($name:ident $(as $spelling:literal)? $(= $value:expr)?),* $(,)? }
        $(aliases { $($alias:ident = $original:ident),* $(,)? })?
    ) => {
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        $vis struct $type(pub $repr);

        #[allow(non_upper_case_globals, missing_docs, clippy::unnecessary_cast)]
        impl $type {
            $($vis const $name: Self = Self(value_of!($source $name $($value)?) as $repr);)*
            $($($vis const $alias: Self = Self::$original;)*)?

            pub(crate) fn names() -> &'static super::Names {
                static NAMES: super::Names = super::Names::new(
                    &[$(($type::$name.0 as u32, spelling_of!($name $($spelling)?))),*],
                    &[$($(($type::$alias.0 as u32, stringify!($alias))),*)?],
                );
                &NAMES
            }
        }
    };
}

macro_rules! name_methods {
    ($type:ident($repr:ty)) => {
        impl $type {
            /// The specification's name for this value, if it has one.
            pub fn name(self) -> Option<&'static str> {
                Self::names().name(self.0.into())
            }

            /// The value with this name or alias.
            pub fn from_name(name: &str) -> Option<Self> {
                Self::names().value(name).map(|value| Self(value as $repr))
            }
        }

        impl std::fmt::Debug for $type {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                std::fmt::Display::fmt(self, f)
            }
        }
    };
}

macro_rules! enumeration {
    ($(#[$doc:meta])* $type:ident($repr:ty) $($list:tt)*) => {
        newtype! { $(#[$doc])* pub $type($repr) $($list)* }
        name_methods!($type($repr));

        /// The name, or the number where there is none.
        impl std::fmt::Display for $type {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                match self.name() {
                    Some(name) => f.pad(name),
                    None => self.0.fmt(f),
                }
            }
        }
    };
}

macro_rules! mask {
    ($(#[$doc:meta])* $type:ident $($list:tt)*) => {
        newtype! { $(#[$doc])* #[derive(Default)] pub $type(u32) from $type $($list)* }
        name_methods!($type(u32));

        impl $type {
            /// Whether every bit of `other` is set.
            pub const fn contains(self, other: Self) -> bool {
                self.0 & other.0 == other.0
            }
        }

        impl std::ops::BitOr for $type {
            type Output = Self;

            fn bitor(self, other: Self) -> Self {
                Self(self.0 | other.0)
            }
        }

        impl std::ops::BitOrAssign for $type {
            fn bitor_assign(&mut self, other: Self) {
                self.0 |= other.0;
            }
        }

        /// The names of the bits, joined by `|`.
        impl std::fmt::Display for $type {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                Self::names().write_mask(self.0, f)
            }
        }
    };
}

macro_rules! untyped {
    ($type:ident $($list:tt)*) => {
        newtype! { pub(crate) $type(u32) from $type $($list)* }
    };
}
