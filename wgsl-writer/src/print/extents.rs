//! The sizes of types, which WGSL's compilers limit.

use ir_core::{Type, TypeKind};

use super::Printer;
use crate::support::MAX_TYPE_DEPTH;

/// The most bytes of any type.
const MAX_BYTES: u64 = u32::MAX as u64;

/// The most bytes of a value, or of a variable that is no buffer. Dawn compiles a module with
/// more, and then makes no pipeline of it.
const MAX_VALUE_BYTES: u64 = 1 << 16;

/// The most elements of an array outside a storage buffer.
const MAX_LENGTH: u64 = 65_535;

/// How WGSL lays a type out.
#[derive(Clone, Copy)]
pub(super) struct Extent {
    pub(super) size: u64,
    align: u64,
    /// The length of the longest array in it.
    longest: u64,
    has_runtime_array: bool,
}

impl Extent {
    /// That of an empty struct, and of what is refused for other reasons.
    const WORD: Self = Self::plain(4, 4);

    const fn plain(size: u64, align: u64) -> Self {
        Self {
            size,
            align,
            longest: 0,
            has_runtime_array: false,
        }
    }

    fn stride(self) -> u64 {
        round_up(self.size, self.align)
    }
}

fn round_up(size: u64, align: u64) -> u64 {
    size.checked_next_multiple_of(align).unwrap_or(u64::MAX)
}

impl Printer<'_> {
    pub(super) fn extent(&mut self, ty: Type) -> Extent {
        self.extent_at(ty, 0)
    }

    fn extent_at(&mut self, ty: Type, depth: u32) -> Extent {
        let module = self.module;
        if let Some(numeric) = module.numeric(ty) {
            let (width, count) = (
                if numeric.scalar.width == 16 { 2 } else { 4 },
                u64::from(numeric.count),
            );
            return Extent::plain(width * count, width * count.next_power_of_two());
        } else if let Some(known) = self.types.extents[ty] {
            return known;
        } else if depth > MAX_TYPE_DEPTH {
            self.exceed("the nesting of types", MAX_TYPE_DEPTH.into());
            return Extent::WORD;
        }
        let extent = match module.type_kind(ty) {
            TypeKind::Matrix {
                column: element, ..
            }
            | TypeKind::Array { element, .. } => {
                let part = self.extent_at(element, depth + 1);
                let count = module.part_count(ty).unwrap_or(1);
                Extent {
                    size: part.stride().saturating_mul(count),
                    longest: part.longest.max(count),
                    ..part
                }
            }
            TypeKind::RuntimeArray { element } => Extent {
                has_runtime_array: true,
                ..self.extent_at(element, depth + 1)
            },
            TypeKind::Struct if module.members(ty).next().is_some() => {
                self.struct_extent(ty, depth)
            }
            _ => Extent::WORD,
        };
        self.types.extents[ty] = Some(extent);
        extent
    }

    fn struct_extent(&mut self, ty: Type, depth: u32) -> Extent {
        let mut whole = Extent::plain(0, 1);
        for (index, member) in (0..).zip(self.module.members(ty)) {
            let part = self.extent_at(member, depth + 1);
            let padded = self.lowered.layouts.member_sizes.get(&(ty, index));
            whole = Extent {
                size: round_up(whole.size, part.align)
                    .saturating_add(padded.map_or(part.size, |&it| it.into())),
                align: whole.align.max(part.align),
                longest: whole.longest.max(part.longest),
                has_runtime_array: whole.has_runtime_array || part.has_runtime_array,
            };
        }
        Extent {
            size: whole.stride(),
            ..whole
        }
    }

    /// Refuses a type that not even a storage buffer can have.
    pub(super) fn check_addressable(&mut self, ty: Type) {
        if self.extent(ty).size > MAX_BYTES {
            self.exceed("the number of bytes in a type", MAX_BYTES);
        }
    }

    /// Refuses an array that only a storage buffer can hold.
    pub(super) fn check_array_lengths(&mut self, ty: Type) {
        let extent = self.extent(ty);
        if extent.has_runtime_array {
            self.refuse("an array with no length outside a storage buffer");
        } else if extent.longest > MAX_LENGTH {
            self.exceed(
                "the length of an array outside a storage buffer",
                MAX_LENGTH,
            );
        }
    }

    /// Refuses a type that no value can have, and no variable outside a buffer.
    #[inline]
    pub(super) fn check_sized(&mut self, ty: Type) {
        // What WGSL declared is no larger for being written again.
        if self.module.numeric(ty).is_none() && !self.lowered.authored.is_only_wgsl {
            self.check_array_lengths(ty);
            if self.extent(ty).size > MAX_VALUE_BYTES {
                self.exceed(
                    "the number of bytes in a value or variable",
                    MAX_VALUE_BYTES,
                );
            }
        }
    }
}
