//! Debug positions, which are data on instructions and not instructions in blocks.

use spirv_syntax::Opcode;

use crate::op::wraps;
use crate::{Function, Inst, Location, Module, Operand, Symbol, Type, Value};

/// The markers in force at a [`Location`]. Each is an instruction that is in no block.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Markers {
    /// An `OpLine`.
    pub line: Option<Inst>,
    /// An `OpExtInst` for `DebugLine`.
    pub debug_line: Option<Inst>,
    /// An `OpExtInst` for `DebugScope`.
    pub scope: Option<Inst>,
}

/// Something that can have a [`Location`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Located {
    /// An instruction, in a block or at module level.
    Inst(Inst),
    /// A type's declaration.
    Type(Type),
    /// A function's declaration.
    Function(Function),
}

wraps!(Located: Inst(Inst), Type(Type), Function(Function));

/// A line of a shader's source.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SourceLine {
    /// The file's name.
    pub file: Symbol,
    /// The line, counted as the producer counts.
    pub line: u32,
}

impl Module {
    /// Makes a location that any number of things can share.
    #[inline]
    pub fn add_location(&mut self, markers: Markers) -> Location {
        self.locations.alloc(markers)
    }

    /// The markers of a location.
    #[inline]
    pub fn markers(&self, location: Location) -> Markers {
        self.locations[location]
    }

    /// Where something is in the source.
    #[inline]
    pub fn location(&self, of: impl Into<Located>) -> Option<Location> {
        match of.into() {
            Located::Inst(inst) => self.insts[inst].location,
            Located::Type(ty) => self.types[ty].location,
            Located::Function(function) => self.functions[function].location,
        }
    }

    /// Sets or clears [`Module::location`].
    #[inline]
    pub fn set_location(&mut self, of: impl Into<Located>, location: Option<Location>) {
        match of.into() {
            Located::Inst(inst) => self.insts[inst].location = location,
            Located::Type(ty) => self.types[ty].location = location,
            Located::Function(function) => self.functions[function].location = location,
        }
    }

    /// The file and line of a location, for messages.
    pub fn source_line(&self, location: Location) -> Option<SourceLine> {
        let Markers {
            line, debug_line, ..
        } = self.markers(location);
        let from_debug_line = || {
            let &[_, _, Operand::Value(source), Operand::Value(line), ..] =
                self.operands(debug_line?)
            else {
                return None;
            };
            let file = self.def_op(source)?.1.get(2)?.value()?;
            Some(SourceLine {
                file: self.string_of(file)?,
                line: self.constant_bits(line)? as u32,
            })
        };
        from_debug_line().or_else(|| {
            let &[Operand::Value(file), Operand::Literal(line), ..] = self.operands(line?) else {
                return None;
            };
            Some(SourceLine {
                file: self.string_of(file)?,
                line,
            })
        })
    }

    /// The text of an `OpString`, or the name of an `OpExtInstImport`.
    pub fn string_of(&self, value: Value) -> Option<Symbol> {
        let (op, operands) = self.def_op(value)?;
        let has_text = matches!(op.opcode()?, Opcode::String | Opcode::ExtInstImport);
        operands.first()?.string().filter(|_| has_text)
    }
}
