//! Opcodes and enumerants as open newtypes.
//!
//! The `spirv` crate's enums are closed and lag the specification, so they stay out of the API.

#[macro_use]
mod macros;

mod masks;
mod opcode;
#[allow(dead_code)]
pub(crate) mod untyped;
mod values;

use std::collections::HashMap;
use std::fmt;
use std::sync::OnceLock;

pub use masks::*;
pub use opcode::Opcode;
pub use values::*;

type Spellings = &'static [(u32, &'static str)];

/// The spellings of one kind's values.
#[derive(Debug)]
pub(crate) struct Names {
    /// In ascending order of value.
    pub(crate) canonical: Spellings,
    pub(crate) aliases: Spellings,
    by_name: OnceLock<HashMap<&'static str, u32>>,
}

impl Names {
    const fn new(canonical: Spellings, aliases: Spellings) -> Self {
        Self {
            canonical,
            aliases,
            by_name: OnceLock::new(),
        }
    }

    /// The position of `value` in `canonical`.
    #[inline]
    pub(crate) fn position(&self, value: u32) -> Option<usize> {
        // Most lists start densely from zero.
        match self.canonical.get(value as usize) {
            Some(entry) if entry.0 == value => Some(value as usize),
            _ => self.canonical.binary_search_by_key(&value, |e| e.0).ok(),
        }
    }

    pub(crate) fn name(&self, value: u32) -> Option<&'static str> {
        Some(self.canonical[self.position(value)?].1)
    }

    pub(crate) fn value(&self, name: &str) -> Option<u32> {
        let by_name = self.by_name.get_or_init(|| {
            let spellings = self.canonical.iter().chain(self.aliases);
            spellings.map(|&(value, name)| (name, value)).collect()
        });
        by_name.get(name).copied()
    }

    pub(crate) fn write_mask(&self, mask: u32, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if mask == 0 {
            return f.write_str(self.name(0).unwrap_or("None"));
        }
        for (index, bit) in bits(mask).enumerate() {
            let separator = if index == 0 { "" } else { "|" };
            match self.name(bit) {
                Some(name) => write!(f, "{separator}{name}")?,
                None => write!(f, "{separator}{bit:#x}")?,
            }
        }
        Ok(())
    }
}

/// The set bits of `mask`, ascending.
pub(crate) fn bits(mut mask: u32) -> impl Iterator<Item = u32> {
    std::iter::from_fn(move || {
        let bit = mask & mask.wrapping_neg();
        mask ^= bit;
        (bit != 0).then_some(bit)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_go_both_ways() {
        assert_eq!(Opcode::IAdd.name(), Some("IAdd"));
        assert_eq!(Opcode::from_name("IAdd"), Some(Opcode(128)));
        assert_eq!(Opcode::from_name("SDotKHR"), Some(Opcode::SDot));
        assert_eq!(Opcode(9).to_string(), "9");
        assert_eq!(Dim::from_name("2D"), Some(Dim::Dim2D));
        assert_eq!(Dim::Cube.to_string(), "Cube");
    }

    #[test]
    fn masks_print_bit_by_bit() {
        let mask = MemoryAccess::Aligned | MemoryAccess::Volatile | MemoryAccess(1 << 31);
        assert_eq!(mask.to_string(), "Volatile|Aligned|0x80000000");
        assert!(mask.contains(MemoryAccess::Aligned));
        assert!(!mask.contains(MemoryAccess::Aligned | MemoryAccess::Nontemporal));
        assert_eq!(LoopControl::None.to_string(), "None");
    }
}
