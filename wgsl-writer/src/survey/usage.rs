//! Small sets of facts about variables and functions.

/// A set of named bits.
macro_rules! flags {
    ($(#[$doc:meta])* $name:ident { $($(#[$flag_doc:meta])* $flag:ident = $bit:expr,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
        pub(crate) struct $name(u16);

        impl $name {
            pub(crate) const NONE: Self = Self(0);
            $($(#[$flag_doc])* pub(crate) const $flag: Self = Self(1 << $bit);)*

            /// Whether any flag of `other` is set.
            #[inline]
            pub(crate) fn has(self, other: Self) -> bool {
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
pub(crate) use flags;

flags! {
    /// What is done with a variable or parameter, by its function and all that this calls.
    Usage {
        /// Its memory is read, or for a storage image its texels.
        READ = 0,
        /// Its memory or texels are written.
        WRITE = 1,
        ATOMIC = 2,
        /// Its image is used.
        TEXTURE = 3,
        /// Its image is compared with a depth.
        DEPTH = 4,
        /// Its sampler is used without a comparison.
        SAMPLER = 5,
        /// Its sampler is used with a comparison.
        COMPARISON = 6,
        /// More than one function names it.
        SHARED = 7,
    }
}

flags! {
    /// What running an expression or a function depends on and does.
    Behaviour {
        /// It reads memory that can change.
        READS = 0,
        /// It must run, and in its turn.
        WRITES = 1,
        /// It matters which invocations run it together.
        CONVERGENT = 2,
        /// It may end the invocation.
        KILLS = 3,
    }
}
