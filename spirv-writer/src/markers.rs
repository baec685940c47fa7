//! Line and scope markers, written where an instruction's location differs from what is in force.

use ir_core::{Inst, Location, Markers, Opcode};
use spirv_syntax::grammar::DebugMarker;

use crate::writer::{Section, Sections, Writer};

/// The markers in force. They end with their block.
#[derive(Default)]
pub(crate) struct Marked {
    /// A location that is known to have just these markers.
    location: Option<Location>,
    markers: Markers,
    /// Whether only the line has followed the last location.
    is_partial: bool,
}

impl Writer<'_> {
    /// Brings all markers in the code up to `location`.
    #[inline]
    pub(crate) fn mark(&mut self, location: Option<Location>) {
        if location != self.marked.location || self.marked.is_partial {
            self.change_markers(location);
        }
    }

    fn change_markers(&mut self, location: Option<Location>) {
        let (old, new) = (self.marked.markers, self.markers_at(location));
        self.change_debug_marker(old.scope, new.scope, DebugMarker::NoScope);
        self.change_debug_marker(old.debug_line, new.debug_line, DebugMarker::NoLine);
        self.change_line(|out| &mut out.code, new.line);
        self.marked = Marked {
            location,
            markers: new,
            is_partial: false,
        };
    }

    /// Brings `OpLine` alone up to `location`, where no `OpExtInst` marker may stand.
    #[inline]
    pub(crate) fn mark_line(
        &mut self,
        section: fn(&mut Sections) -> &mut Section,
        location: Option<Location>,
    ) {
        if location.is_some() || self.marked.markers.line.is_some() {
            self.change_line(section, self.markers_at(location).line);
            self.marked.is_partial = true;
        }
    }

    fn markers_at(&self, location: Option<Location>) -> Markers {
        location
            .map(|location| self.module.markers(location))
            .unwrap_or_default()
    }

    fn differ(&self, old: Option<Inst>, new: Option<Inst>) -> bool {
        let operands = |marker: Option<Inst>| marker.map(|marker| self.module.operands(marker));
        old != new && operands(old) != operands(new)
    }

    fn change_line(&mut self, section: fn(&mut Sections) -> &mut Section, line: Option<Inst>) {
        let old = std::mem::replace(&mut self.marked.markers.line, line);
        if !self.differ(old, line) {
            return;
        }
        let section = section(&mut self.out);
        let Some(line) = line else {
            return section.emit(Opcode::NoLine, []);
        };
        let start = section.begin(Opcode::Line, []);
        section.push_operands(self.module.operands(line), &mut self.ids, self.module);
        section.end(start);
    }

    fn change_debug_marker(&mut self, old: Option<Inst>, new: Option<Inst>, clear: DebugMarker) {
        let Some(marker) = new.or(old).filter(|_| self.differ(old, new)) else {
            return;
        };
        let (module, code) = (self.module, &mut self.out.code);
        let (Some(result), operands @ [set, ..]) = (module.result(marker), module.operands(marker))
        else {
            return;
        };
        let start = code.begin(
            Opcode::ExtInst,
            [self.ids.ty(module.type_of(result)).0, self.ids.fresh().0],
        );
        let cleared = [*set, ir_core::Operand::Literal(clear.number())];
        code.push_operands(
            if new.is_some() { operands } else { &cleared },
            &mut self.ids,
            module,
        );
        code.end(start);
    }
}
