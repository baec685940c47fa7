//! The writer's state, the sections of a module, and how an instruction is encoded.

use ir_core::{Module, Opcode, Operand, limits};
use spirv_syntax::binary::{Header, MAX_INSTRUCTION_WORDS, pack_string, string_word_count};

use crate::Error;
use crate::declarations::Declarations;
use crate::error::Result;
use crate::flow::Flow;
use crate::ids::{Id, Ids};
use crate::markers::Marked;

/// The words of one part of SPIR-V's logical layout.
#[derive(Default)]
pub(crate) struct Section {
    pub(crate) words: Vec<u32>,
    /// Set by an instruction whose word count does not fit, and reported once at the end.
    overflowed: bool,
}

/// Where an instruction that is being written starts.
#[must_use]
pub(crate) struct Start(usize);

impl Section {
    fn with_capacity(words: usize) -> Self {
        Self {
            words: Vec::with_capacity(words),
            overflowed: false,
        }
    }

    /// Appends a whole instruction.
    #[inline]
    pub(crate) fn emit<const N: usize>(&mut self, opcode: Opcode, operands: [u32; N]) {
        self.words.push((N as u32 + 1) << 16 | u32::from(opcode.0));
        self.words.extend_from_slice(&operands);
    }

    #[inline]
    pub(crate) fn begin<const N: usize>(&mut self, opcode: Opcode, operands: [u32; N]) -> Start {
        let start = Start(self.words.len());
        self.words.push(opcode.0.into());
        self.words.extend_from_slice(&operands);
        start
    }

    /// Writes a whole instruction: its first word, `head`, and then its operands.
    #[inline(always)]
    pub(crate) fn emit_with<const N: usize>(
        &mut self,
        opcode: Opcode,
        head: [u32; N],
        operands: &[Operand],
        ids: &mut Ids<'_>,
        module: &Module,
    ) {
        // Nearly all fit a window of a fixed size, which takes one check of capacity.
        const WINDOW: usize = 8;
        let (start, count) = (self.words.len(), 1 + N + operands.len());
        if count <= WINDOW {
            self.words.extend_from_slice(&[0; WINDOW]);
            let window = &mut self.words[start..][..WINDOW];
            window[0] = (count as u32) << 16 | u32::from(opcode.0);
            window[1..=N].copy_from_slice(&head);
            let mut has_string = false;
            for (word, &operand) in window[1 + N..].iter_mut().zip(operands) {
                match ids.word(operand) {
                    Some(value) => *word = value,
                    None => has_string = true,
                }
            }
            self.words
                .truncate(if has_string { start } else { start + count });
            if !has_string {
                return;
            }
        }
        let start = self.begin(opcode, head);
        self.push_operands(operands, ids, module);
        self.end(start);
    }

    pub(crate) fn push_operands(
        &mut self,
        operands: &[Operand],
        ids: &mut Ids<'_>,
        module: &Module,
    ) {
        for &operand in operands {
            match operand {
                Operand::String(text) => self.push_string(module.bytes(text)),
                _ => self.words.extend(ids.word(operand)),
            }
        }
    }

    /// A string ends at its first zero byte, as a reader will take it.
    #[inline]
    pub(crate) fn push_string(&mut self, bytes: &[u8]) {
        let start = self.words.len();
        pack_string(bytes, &mut self.words);
        // Only an invalid module has a zero inside a string, which then ends there.
        let count = string_word_count(&self.words[start..]).unwrap_or(0);
        self.words.truncate(start + count);
    }

    #[inline]
    pub(crate) fn end(&mut self, Start(start): Start) {
        let count = self.words.len() - start;
        self.overflowed |= count > MAX_INSTRUCTION_WORDS;
        self.words[start] |= (count as u32) << 16;
    }
}

/// The sections that are filled out of order, in the order of the layout.
#[derive(Default)]
pub(crate) struct Sections {
    pub(crate) imports: Section,
    pub(crate) entry_points: Section,
    pub(crate) execution_modes: Section,
    pub(crate) sources: Section,
    pub(crate) names: Section,
    pub(crate) processes: Section,
    pub(crate) decorations: Section,
    pub(crate) globals: Section,
    pub(crate) code: Section,
}

pub(crate) struct Writer<'m> {
    pub(crate) module: &'m Module,
    pub(crate) ids: Ids<'m>,
    pub(crate) out: Sections,
    pub(crate) declarations: Declarations,
    pub(crate) flow: Flow,
    pub(crate) marked: Marked,
    /// The import that builtins are written with, once one has been.
    pub(crate) glsl: Option<Id>,
}

impl<'m> Writer<'m> {
    pub(crate) fn new(module: &'m Module) -> Self {
        let declarations = module.declarations().len();
        let out = Sections {
            imports: Section::with_capacity(16),
            entry_points: Section::with_capacity(32),
            execution_modes: Section::with_capacity(16),
            sources: Section::with_capacity(32),
            names: Section::with_capacity(6 * declarations),
            decorations: Section::with_capacity(4 * declarations),
            globals: Section::with_capacity(5 * declarations),
            code: Section::with_capacity(5 * module.inst_count()),
            ..Sections::default()
        };
        Self {
            module,
            ids: Ids::new(module),
            out,
            declarations: Declarations::new(module),
            flow: Flow::default(),
            marked: Marked::default(),
            glsl: None,
        }
    }

    /// Functions go first, since they decide which unlisted declarations are needed.
    pub(crate) fn write(mut self) -> Result<Vec<u32>> {
        for &function in self.module.functions() {
            self.write_function(function)?;
        }
        self.write_declarations(self.module);
        self.write_entry_points();
        self.write_mentioned();
        self.concatenate()
    }

    fn write_entry_points(&mut self) {
        let section = &mut self.out.entry_points;
        for entry in self.module.entry_points() {
            let start = section.begin(
                Opcode::EntryPoint,
                [entry.stage.0, self.ids.function(entry.function).0],
            );
            section.push_string(self.module.bytes(entry.name));
            section.words.extend(
                entry
                    .interface
                    .iter()
                    .map(|&variable| self.ids.value(variable).0),
            );
            section.end(start);
        }
    }

    fn concatenate(self) -> Result<Vec<u32>> {
        let (module, out) = (self.module, &self.out);
        if self.ids.bound() > limits::ID_BOUND {
            return Err(Error::limit(
                "the module needs more than SPIR-V's limit of 4,194,303 ids",
            ));
        }
        let rest = [
            &out.entry_points,
            &out.execution_modes,
            &out.sources,
            &out.names,
            &out.processes,
            &out.decorations,
            &out.globals,
            &out.code,
        ];
        let length = rest
            .iter()
            .map(|section| section.words.len())
            .sum::<usize>()
            + out.imports.words.len();
        let settings = 8 + 2 * module.capabilities().len() + 16 * module.extensions().len();
        let mut all = Section::with_capacity(length + settings);

        all.words.extend(
            Header {
                version: module.version(),
                generator: 0,
                bound: self.ids.bound(),
            }
            .to_words(),
        );
        // Inference trusts the types of operands, and an invalid module must not cause a panic.
        let missing = match module.is_as_read() || ir_core::validate(module).is_err() {
            true => ir_core::Requirements::default(),
            false => module.missing_requirements(),
        };
        for capability in module.capabilities().iter().chain(&missing.capabilities) {
            all.emit(Opcode::Capability, [capability.0]);
        }
        let declared = module.extensions().iter().map(|&it| module.bytes(it));
        for extension in declared.chain(missing.extensions.iter().map(|it| it.as_bytes())) {
            let start = all.begin(Opcode::Extension, []);
            all.push_string(extension);
            all.end(start);
        }
        all.words.extend_from_slice(&out.imports.words);
        let (addressing, memory) = module.memory_model();
        all.emit(Opcode::MemoryModel, [addressing.0, memory.0]);
        for section in rest {
            all.words.extend_from_slice(&section.words);
        }
        if [&all, &out.imports]
            .into_iter()
            .chain(rest)
            .any(|section| section.overflowed)
        {
            return Err(Error::limit(
                "an instruction needs more than SPIR-V's limit of 65,535 words",
            ));
        }
        Ok(all.words)
    }
}
