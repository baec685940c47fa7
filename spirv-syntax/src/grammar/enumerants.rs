//! The enumerants of each kind, and the parameters that follow them.

use std::fmt;
use std::sync::OnceLock;

use super::kinds::import_operands;
use super::{EnumKind, OperandInfo, supplement};

impl EnumKind {
    /// The name of an enumerant, or of one bit of a mask.
    pub fn name(self, value: u32) -> Option<&'static str> {
        self.names().name(value)
    }

    /// The enumerant, or the bit of a mask, with this name or alias.
    pub fn value(self, name: &str) -> Option<u32> {
        match self.names().value(name) {
            // Not every mask names its zero `None`, and one does not name it at all.
            None if self.is_mask() && name == "None" => Some(0),
            value => value,
        }
    }

    /// The value that [`display`](Self::display) spells as `text`, where all of it is named.
    pub fn parse(self, text: &str) -> Option<u32> {
        if self.is_mask() {
            text.split('|')
                .try_fold(0, |mask, name| Some(mask | self.value(name)?))
        } else {
            self.value(text)
        }
    }

    /// Spells a value: its name, or a mask's names joined by `|`, with numbers for the unnamed.
    pub fn display(self, value: u32) -> impl fmt::Display {
        fmt::from_fn(move |f| {
            if self.is_mask() {
                self.names().write_mask(value, f)
            } else if let Some(name) = self.name(value) {
                f.write_str(name)
            } else {
                write!(f, "{value}")
            }
        })
    }

    /// Every enumerant's value and name, in ascending order of value.
    pub fn enumerants(self) -> impl Iterator<Item = (u32, &'static str)> {
        self.names().canonical.iter().copied()
    }

    /// The operands that follow an enumerant or one bit of a mask. `None` if it is unknown.
    #[inline]
    pub fn parameters(self, value: u32) -> Option<&'static [OperandInfo]> {
        let position = self.names().position(value)?;
        if !self.has_parameters() {
            return Some(&[]);
        }
        static TABLES: [OnceLock<Vec<Vec<OperandInfo>>>; EnumKind::ALL.len()] =
            [const { OnceLock::new() }; _];
        let table = TABLES[self as usize].get_or_init(|| {
            self.enumerants()
                .map(|(value, name)| self.import_parameters(value, name))
                .collect()
        });
        Some(&table[position])
    }

    /// Whether any enumerant has parameters.
    #[inline]
    pub fn has_parameters(self) -> bool {
        matches!(
            self,
            Self::ImageOperands
                | Self::LoopControl
                | Self::MemoryAccess
                | Self::TensorAddressingOperands
                | Self::TensorOperands
                | Self::ExecutionMode
                | Self::Decoration
                | Self::DebugOperation
        )
    }

    /// Asks rspirv about one bit at a time, since it misorders the parameters of several.
    pub(super) fn import_parameters(self, value: u32, name: &str) -> Vec<OperandInfo> {
        let mut parameters = supplement::parameters(self, name).to_vec();
        if let Some(operand) = self.to_rspirv(value) {
            import_operands(&operand.additional_operands(), &mut parameters);
        }
        parameters
    }
}
