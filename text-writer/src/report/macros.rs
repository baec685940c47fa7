//! The shapes that the parts of a report share.

/// Declares plain data, which may gain fields.
macro_rules! parts {
    ($($item:item)*) => {$(
        #[derive(Clone, Debug, Default, PartialEq, Eq)]
        #[cfg_attr(feature = "serde", derive(serde::Serialize))]
        #[non_exhaustive]
        $item
    )*};
}

/// Declares enums that are one word in text and in JSON.
macro_rules! words {
    ($($(#[$doc:meta])* $name:ident { $($(#[$note:meta])* $variant:ident = $word:literal,)* })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
        #[cfg_attr(feature = "serde", derive(serde::Serialize))]
        #[non_exhaustive]
        pub enum $name {
            $($(#[$note])* #[cfg_attr(feature = "serde", serde(rename = $word))] $variant,)*
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(match self {
                    $(Self::$variant => $word,)*
                })
            }
        }
    )*};
}

/// A struct expression for a part of a report, which other crates cannot write since the part may
/// gain fields. Those that it leaves out have their defaults.
#[doc(hidden)]
#[macro_export]
macro_rules! part {
    (@value $field:ident) => { $field };
    (@value $field:ident $value:expr) => { $value };
    ($name:ident { $($field:ident $(: $value:expr)?),* $(,)? }) => {{
        let mut part = $name::default();
        $(part.$field = $crate::part!(@value $field $($value)?);)*
        part
    }};
}
