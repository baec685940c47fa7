//! The source position and debug scope that are in force.

use ir_core::{Inst, Located, Location, Markers, Opcode};
use spirv_syntax::binary::Instruction;

use crate::error::Result;
use crate::reader::Reader;

#[derive(Default)]
pub(crate) struct Position {
    markers: Markers,
    location: Option<Location>,
}

impl Position {
    pub(crate) fn location(&self) -> Option<Location> {
        self.location
    }

    /// Markers last only to the end of their block.
    #[inline]
    pub(crate) fn reset(&mut self) {
        *self = Self::default();
    }

    pub(crate) fn recall(&mut self, location: Option<Location>) {
        self.location = location;
    }
}

impl<'a> Reader<'a> {
    pub(crate) fn read_line(&mut self, inst: Instruction<'a>) -> Result<()> {
        self.read_operands(self.info(inst.opcode)?, inst.words)?;
        let line = match inst.opcode {
            Opcode::Line => Some(self.create_marker(Opcode::Line, None)?),
            _ => None,
        };
        self.change_markers(|markers| markers.line = line);
        Ok(())
    }

    /// Makes a marker of `self.operands`. It is written afresh in other blocks, so it may name
    /// only what is at module level.
    pub(crate) fn create_marker(
        &mut self,
        opcode: Opcode,
        ty: Option<ir_core::Type>,
    ) -> Result<Inst> {
        self.refuse_forward_uses()?;
        let mut values = self.operands.iter().filter_map(|operand| operand.value());
        if !values.all(|value| self.module.is_global(value)) {
            return Err(crate::error::invalid!(
                "a debug marker names a value of a function"
            ));
        }
        Ok(self.module.create_inst(opcode, ty, &self.operands))
    }

    #[inline]
    pub(crate) fn change_markers(&mut self, change: impl FnOnce(&mut Markers)) {
        change(&mut self.position.markers);
        let markers = self.position.markers;
        self.position.location =
            (markers != Markers::default()).then(|| self.module.add_location(markers));
    }

    #[inline]
    pub(crate) fn locate_here(&mut self, what: impl Into<Located>) {
        if self.position.location.is_some() {
            self.module.set_location(what, self.position.location);
        }
    }
}
