//! Finds the source line of an instruction, in the text that a module holds.

use ir_core::conventions::function_name;
use ir_core::hash::FastMap;
use ir_core::{Declaration, Inst, Module, Opcode, Operand};

use super::Frame;

/// Instructions of the sets for debug information.
const DEBUG_SOURCE: u32 = 35;
const DEBUG_SOURCE_CONTINUED: u32 = 102;

pub(super) struct Frames<'m> {
    module: &'m Module,
    /// By the file's name. Producers split a text anywhere, even in a character.
    texts: FastMap<&'m [u8], Vec<u8>>,
}

impl<'m> Frames<'m> {
    pub(super) fn new(module: &'m Module) -> Self {
        let (mut texts, mut open) = (FastMap::<_, Vec<u8>>::default(), None);
        for declaration in module.declarations() {
            let &Declaration::Inst(inst) = declaration else {
                continue;
            };
            let number = module
                .extended_inst(inst)
                .filter(|_| module.is_debug_info(inst));
            let (starts, skipped) = match (module.op(inst).opcode(), number.map(|it| it.1)) {
                (Some(Opcode::Source), _) => (true, 0),
                (Some(Opcode::SourceContinued), _) => (false, 0),
                (_, Some(DEBUG_SOURCE)) => (true, 1),
                (_, Some(DEBUG_SOURCE_CONTINUED)) => (false, 1),
                _ => continue,
            };
            let string = |it: &Operand| it.string().or_else(|| module.string_of(it.value()?));
            let mut strings = module.operands(inst)[skipped..]
                .iter()
                .filter_map(string)
                .map(|it| module.bytes(it));
            if starts {
                // A file that is given twice is read once.
                open = strings
                    .next()
                    .filter(|it| texts.get(it).is_none_or(Vec::is_empty));
            }
            if let Some((file, text)) = open.zip(strings.next()) {
                texts.entry(file).or_default().extend(text);
            }
        }
        Self { module, texts }
    }

    pub(super) fn of(&self, inst: Inst) -> Frame {
        let module = self.module;
        let line = module.location(inst).and_then(|it| module.source_line(it));
        let position = line.map(|it| (module.text(it.file).into_owned(), it.line));
        let source = line
            .zip(position.as_ref())
            .and_then(|(line, (file, number))| {
                let text = String::from_utf8_lossy(self.texts.get(module.bytes(line.file))?);
                numbered_line(&text, file, *number).map(str::to_owned)
            });
        let ir = || {
            module
                .display_inst(inst)
                .lines()
                .next()
                .unwrap_or_default()
                .to_owned()
        };
        Frame {
            function: (module.function_of(inst))
                .and_then(|it| function_name(module, it))
                .map(unmangled),
            position,
            ir: source.is_none().then(ir),
            source,
        }
    }
}

/// glslang follows a function's name with the types of its parameters.
pub(super) fn unmangled(mut name: String) -> String {
    name.truncate(name.find('(').unwrap_or(name.len()));
    name
}

/// The last line that has this number, as `#line` counts. What compilers put first comes before one.
fn numbered_line<'t>(text: &'t str, file: &str, wanted: u32) -> Option<&'t str> {
    let (mut number, mut is_in_file, mut found) = (1_u32, true, None);
    for line in text.lines() {
        let directive = line.trim_start().strip_prefix('#').map(str::trim_start);
        let mut words = directive
            .and_then(|it| it.strip_prefix("line"))
            .unwrap_or_default()
            .trim()
            .splitn(2, ' ');
        if let Some(Ok(next)) = words.next().map(str::parse) {
            let name = words.next().and_then(|it| it.split('"').nth(1));
            (number, is_in_file) = (next, name.map_or(is_in_file, |it| it == file));
            continue;
        } else if number == wanted && is_in_file {
            found = Some(line);
        }
        number = number.saturating_add(1);
    }
    found
}

#[cfg(test)]
mod tests {
    use super::numbered_line;

    #[test]
    fn lines_are_counted_as_the_preprocessor_counts_them() {
        let text = "// OpModuleProcessed\n#line 1\none\r\ntwo\n# line 2 \"b.h\"\nother\n#line 9 \"a\"\nnine";
        let line = |number| numbered_line(text, "a", number);
        assert_eq!(
            [1, 2, 9, 3].map(line),
            [Some("one"), Some("two"), Some("nine"), None]
        );
    }
}
