//! The source's name and text in the module, and the line of each instruction.

use std::ops::Range;

use ir_core::{Location, Markers, Module, Opcode, Operand, Value};
use spirv_syntax::SourceLanguage;

use super::code::STRING_BYTES;
use crate::Options;

pub(super) struct Lines<'t> {
    text: &'t str,
    file: Value,
    /// Where each line starts, and its location once an instruction has it.
    starts: Vec<(u32, Option<Location>)>,
    /// The last line that was asked for.
    last: Option<(Range<u32>, Location)>,
}

/// Adds `OpSource`, and gives the lines if the options ask for them.
pub(super) fn declare_source<'t>(
    module: &mut Module,
    text: &'t str,
    options: &Options,
) -> Option<Lines<'t>> {
    let mut operands = vec![
        Operand::Literal(SourceLanguage::WGSL.0),
        Operand::Literal(0),
    ];
    let Some(name) = &options.file_name else {
        module.declare(Opcode::Source, None, &operands);
        return None;
    };
    let name = module.add_symbol(name);
    let file = module.declare(Opcode::String, None, &[name.into()]);
    let file = module.result(file).expect("a string is a value");
    operands.push(file.into());
    let mut rest = if options.embeds_source { text } else { "" };
    let mut opcode = Opcode::Source;
    while opcode == Opcode::Source || !rest.is_empty() {
        let (part, after) = rest.split_at(rest.floor_char_boundary(STRING_BYTES));
        operands.extend((!part.is_empty()).then(|| Operand::from(module.add_symbol(part))));
        module.declare(opcode, None, &operands);
        operands.clear();
        (opcode, rest) = (Opcode::SourceContinued, after);
    }
    Some(Lines {
        text,
        file,
        starts: line_starts(text.as_bytes()),
        last: None,
    })
}

fn line_starts(text: &[u8]) -> Vec<(u32, Option<Location>)> {
    let mut starts = vec![(0, None)];
    for (at, byte) in text.iter().enumerate() {
        let ends_line = match byte {
            b'\n' | 0x0b | 0x0c => true,
            b'\r' => text.get(at + 1) != Some(&b'\n'),
            0x85 => text[..at].ends_with(&[0xc2]),
            0xa8 | 0xa9 => text[..at].ends_with(&[0xe2, 0x80]),
            _ => false,
        };
        if ends_line {
            starts.push((at as u32 + 1, None));
        }
    }
    starts
}

impl Lines<'_> {
    /// The location of the line that holds a byte.
    pub(super) fn location(&mut self, module: &mut Module, byte: u32) -> Location {
        if let Some((range, location)) = &self.last
            && range.contains(&byte)
        {
            return *location;
        }
        let number = self.starts.partition_point(|it| it.0 <= byte);
        let end = (self.starts.get(number)).map_or(self.text.len() as u32, |it| it.0);
        let (start, location) = &mut self.starts[number - 1];
        let location = *location.get_or_insert_with(|| {
            let [line, column] = [number as u32, 0].map(Operand::Literal);
            let operands = [self.file.into(), line, column];
            let mut markers = Markers::default();
            markers.line = Some(module.create_inst(Opcode::Line, None, &operands));
            module.add_location(markers)
        });
        self.last = Some((*start..end, location));
        location
    }
}
