//! The reader's state, and its one pass over a module.

use ir_core::conventions::{Whereabouts, function_name};
use ir_core::{Function, Module, Opcode, Operand, Type, Value, limits};
use spirv_syntax::binary::{Header, Instruction, Instructions};
use spirv_syntax::grammar::Grammar;

use crate::Error;
use crate::annotations::Notes;
use crate::declarations::Declarations;
use crate::error::{Result, invalid};
use crate::extended::Imports;
use crate::flow::Flow;
use crate::ids::{Id, IdTable, Scope};
use crate::instruction::ForwardUse;
use crate::markers::Position;

pub(crate) struct Reader<'a> {
    pub(crate) words: &'a [u32],
    pub(crate) grammar: &'static Grammar,
    pub(crate) module: Module,
    pub(crate) ids: IdTable,
    pub(crate) notes: Notes,
    pub(crate) declarations: Declarations,
    pub(crate) imports: Imports,
    pub(crate) position: Position,
    pub(crate) flow: Flow,
    /// The operands of the instruction that is being read.
    pub(crate) operands: Vec<Operand>,
    pub(crate) forward_uses: Vec<ForwardUse>,
    /// Where the instruction that is being read starts, for errors.
    pub(crate) offset: usize,
    pub(crate) function: Option<(Id, Function)>,
}

pub(crate) fn read(words: &[u32]) -> Result<Module> {
    let header = Header::parse(words)?;
    if header.bound > limits::ID_BOUND {
        return Err(Error::limit("the id bound", limits::ID_BOUND as usize).at(3, None));
    }
    if words.len() > limits::MODULE_WORDS {
        return Err(Error::limit(
            "the module's size in words",
            limits::MODULE_WORDS,
        ));
    }
    let mut reader = Reader {
        words,
        grammar: Grammar::get(),
        module: Module::with_capacity(header.version, words.len()),
        ids: IdTable::new(header.bound, words.len()),
        notes: Notes::new(words.len()),
        declarations: Declarations::default(),
        imports: Imports::default(),
        position: Position::default(),
        flow: Flow::new(),
        operands: Vec::with_capacity(32),
        forward_uses: Vec::new(),
        offset: Header::WORDS,
        function: None,
    };
    match reader.read_module() {
        Ok(()) => {
            reader.module.mark_as_read();
            Ok(reader.module)
        }
        Err(error) => Err(reader.locate(error)),
    }
}

impl<'a> Reader<'a> {
    fn read_module(&mut self) -> Result<()> {
        let mut stream = Instructions::new(self.words);
        while let Some(inst) = stream.next() {
            let inst = inst?;
            self.offset = inst.offset;
            if inst.opcode == Opcode::Function {
                self.read_function(inst, &mut stream)?;
            } else {
                self.read_declaration(inst)?;
            }
        }
        self.finish_declarations()?;
        self.resolve_forward_uses()?;
        self.finish_annotations()
    }

    #[cold]
    fn locate(&self, error: Error) -> Error {
        let module = &self.module;
        let function = self.function.map(|(id, function)| {
            // Entry points are read last, so the module does not have them yet.
            function_name(module, function)
                .or_else(|| self.entry_point_name(id))
                .unwrap_or_else(|| id.to_string())
        });
        let whereabouts = Whereabouts {
            subject: None,
            function,
            source: Whereabouts::source_of(module, self.position.location()),
        };
        let opcode = self.words.get(self.offset).map(|&word| Opcode(word as u16));
        error.at(self.offset, opcode).within(whereabouts)
    }

    /// The instruction at an offset where one has been seen whole.
    #[inline]
    pub(crate) fn instruction_at(&self, offset: usize) -> Instruction<'a> {
        let first = self.words[offset];
        let words = &self.words[offset + 1..offset + (first >> 16) as usize];
        Instruction {
            opcode: Opcode(first as u16),
            offset,
            words,
        }
    }

    /// Gives `id` its meaning, and its annotations to what it means.
    #[inline(always)]
    pub(crate) fn define(&mut self, id: Id, operand: Operand, scope: Scope) -> Result<()> {
        match self.ids.define(id, operand, scope)? {
            Some(notes) => self.apply_notes(notes, operand),
            None => Ok(()),
        }
    }

    #[inline]
    pub(crate) fn ty(&self, id: Id) -> Result<Type> {
        self.ids
            .get(id)
            .operand
            .ty()
            .ok_or_else(|| self.not_a(id, "type"))
    }

    /// What `id` means here, carried out of constructs if need be, or `None` if it is not defined.
    #[inline(always)]
    pub(crate) fn try_operand(&mut self, id: Id) -> Result<Option<Operand>> {
        let entry = self.ids.get(id);
        if self.flow.scopes.is_open(entry.scope) {
            return Ok(Some(entry.operand));
        }
        self.hidden_operand(id)
    }

    #[inline(never)]
    fn hidden_operand(&mut self, id: Id) -> Result<Option<Operand>> {
        match self.ids.get(id).scope {
            Scope::UNDEFINED => Ok(None),
            Scope::LABEL | Scope::NOWHERE => Err(self.not_a(id, "value")),
            _ => Ok(Some(self.carry(id)?.into())),
        }
    }

    /// The value that `id` means here. It has a type.
    #[inline]
    pub(crate) fn value(&mut self, id: Id) -> Result<Value> {
        match self.try_operand(id)? {
            Some(Operand::Value(value)) if self.module.try_type_of(value).is_some() => Ok(value),
            _ => Err(self.not_a(id, "value")),
        }
    }

    #[cold]
    pub(crate) fn not_a(&self, id: Id, wanted: &str) -> Error {
        match self.ids.get(id).scope {
            Scope::UNDEFINED => invalid!("id {id} is undefined here"),
            _ => invalid!("id {id} is not a {wanted}"),
        }
    }
}
