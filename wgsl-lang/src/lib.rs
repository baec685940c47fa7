//! WGSL's names and builtins as tables, which `wgsl-reader` and `wgsl-writer` share.
//!
//! Nothing here is promised to other crates.

#![allow(missing_docs)]

/// Declares an enum whose variants each have a spelling.
macro_rules! names {
    ($(#[$doc:meta])* $name:ident { $($variant:ident = $text:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum $name {
            $($variant,)*
        }

        impl $name {
            pub const ALL: &[Self] = &[$(Self::$variant,)*];
            /// The spellings, in the order of `ALL`.
            pub const NAMES: &[&str] = &[$($text,)*];

            pub const fn name(self) -> &'static str {
                Self::NAMES[self as usize]
            }

            pub fn from_name(name: &str) -> Option<Self> {
                match name {
                    $($text => Some(Self::$variant),)*
                    _ => None,
                }
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.write_str(self.name())
            }
        }
    };
}

mod enumerants;
mod formats;
mod functions;
mod instructions;
mod notes;
mod predeclared;
mod signatures;
mod types;
mod unicode;
mod words;

#[doc(hidden)]
pub use self::{
    enumerants::*, formats::*, functions::*, notes::*, predeclared::*, signatures::*, types::*,
    unicode::*, words::*,
};
