//! Small sets of facts.

/// A set of named bits.
#[doc(hidden)]
#[macro_export]
macro_rules! flags {
    ($(#[$doc:meta])* $visibility:vis $name:ident { $($(#[$flag_doc:meta])* $flag:ident = $bit:expr,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
        $visibility struct $name(u16);

        impl $name {
            $visibility const NONE: Self = Self(0);
            $($(#[$flag_doc])* $visibility const $flag: Self = Self(1 << $bit);)*

            /// Whether any flag of `other` is set.
            #[inline]
            $visibility fn has(self, other: Self) -> bool {
                self & other != Self::NONE
            }
        }

        impl std::ops::BitOr for $name {
            type Output = Self;

            #[inline]
            fn bitor(self, other: Self) -> Self {
                Self(self.0 | other.0)
            }
        }

        impl std::ops::BitOrAssign for $name {
            #[inline]
            fn bitor_assign(&mut self, other: Self) {
                self.0 |= other.0;
            }
        }

        impl std::ops::BitAnd for $name {
            type Output = Self;

            #[inline]
            fn bitand(self, other: Self) -> Self {
                Self(self.0 & other.0)
            }
        }

        impl std::ops::Sub for $name {
            type Output = Self;

            #[inline]
            fn sub(self, other: Self) -> Self {
                Self(self.0 & !other.0)
            }
        }
    };
}
