//! The lines outside functions.

use spirv_syntax::grammar::EnumKind;
use spirv_syntax::{
    AddressingModel, Capability, ExecutionMode, ExecutionModel, MemoryModel, Opcode,
};

use super::attribute::Note;
use super::lexer::Kind;
use super::scope::Operands;
use super::{PARENTHESES, Parser, Result, SQUARE};
use crate::text::vocabulary::{MARKERS, opcode_cursor, parameters_cursor};
use crate::{
    AnnotationKind, Declaration, EntryPoint, Function, Located, Markers, Operand, ValueDef,
};

impl Parser<'_> {
    pub(super) fn module_line(&mut self) -> Result<()> {
        if self.eat("spirv") {
            let version = self.word("a SPIR-V version from 1.0 to 1.6", |it| it.parse().ok())?;
            self.module.set_version(version);
        } else if self.eat("capability") {
            let capability = Capability(self.enumerant(EnumKind::Capability)?);
            self.module.capabilities_mut().push(capability);
        } else if self.eat("extension") {
            let name = self.string()?;
            self.module.extensions_mut().push(name);
        } else if self.eat("memory_model") {
            let addressing = AddressingModel(self.enumerant(EnumKind::AddressingModel)?);
            let memory = MemoryModel(self.enumerant(EnumKind::MemoryModel)?);
            self.module.set_memory_model(addressing, memory);
        } else if self.eat("entry_point") {
            self.entry_point()?;
        } else if self.eat("execution_mode") {
            self.execution_mode()?;
        } else if self.eat("declare") {
            self.declare()?;
        } else if self.eat("forward_pointer") {
            let handle = self.expect_kind(Kind::Type, "a type's handle, such as `!1`")?;
            let ty = self.use_type(handle);
            self.module.list(Declaration::ForwardPointer(ty));
        } else if self.eat("unlisted") {
            self.declaration()?;
        } else if let Some(&function) = self.scope.functions.get(self.token.text) {
            self.function(function)?;
        } else if !self.marker_line()? {
            let declaration = self.declaration()?;
            self.module.list(declaration);
        }
        Ok(())
    }

    fn function_handle(&mut self) -> Result<Function> {
        let Some(&function) = self.scope.functions.get(self.token.text) else {
            return self.expected("a function that the text defines");
        };
        self.take();
        Ok(function)
    }

    fn entry_point(&mut self) -> Result<()> {
        let stage = ExecutionModel(self.enumerant(EnumKind::ExecutionModel)?);
        let mut entry = EntryPoint::new(stage, self.function_handle()?, self.string()?);
        if self.token.text == "[" {
            self.bracketed(SQUARE, |parser| {
                parser.value().map(|it| entry.interface.push(it))
            })?;
        }
        let is_unnamed = self.eat("@unnamed");
        let notes = &mut self.functions[entry.function];
        notes.is_unnamed |= is_unnamed;
        notes.listed_stages.insert(stage);
        self.module.entry_points_mut().push(entry);
        Ok(())
    }

    fn execution_mode(&mut self) -> Result<()> {
        let function = self.function_handle()?;
        let mode = self.enumerant(EnumKind::ExecutionMode)?;
        let operands = self.operands_in(
            PARENTHESES,
            parameters_cursor(EnumKind::ExecutionMode, mode),
        )?;
        let kind = AnnotationKind::ExecutionMode(ExecutionMode(mode));
        self.functions[function].notes.push(Note {
            member: None,
            kind,
            operands,
        });
        Ok(())
    }

    /// Lists types and constants that are spelled in place.
    fn declare(&mut self) -> Result<()> {
        loop {
            let token = self.token;
            let item = self.operand()?;
            // A composite of a named type starts with that type's handle.
            let is_handle =
                token.kind == Kind::Value || token.kind == Kind::Type && item.ty().is_some();
            let (declaration, located) = match item {
                Operand::Type(ty) if !is_handle => (Declaration::Type(ty), Located::Type(ty)),
                Operand::Value(value) if !is_handle => {
                    let inst = self
                        .module
                        .def_inst(value)
                        .expect("a constant is an instruction");
                    (Declaration::Inst(inst), Located::Inst(inst))
                }
                _ => {
                    return self.fail(
                        token,
                        "`declare` lists types and constants that are spelled out",
                    );
                }
            };
            if !self.scope.listed.insert(item) {
                return self.fail(token, "this is listed already");
            }
            self.module.list(declaration);
            self.locate(located);
            if !self.eat(",") {
                return Ok(());
            }
            self.skip_newlines();
        }
    }

    fn declaration(&mut self) -> Result<Declaration> {
        if self.token.kind != Kind::Type {
            return self.inst().map(Declaration::Inst);
        }
        let handle = self.take();
        self.expect("=")?;
        let mut notes = Vec::new();
        let (opcode, operands) = if self.eat("struct") {
            (Opcode::TypeStruct, self.struct_members(&mut notes)?)
        } else {
            self.type_body("`struct`, or a type that is spelled out")?
        };
        self.annotations(None, &mut notes)?;
        let ty = self.define_type(handle, opcode, operands)?;
        self.annotate(ty, Some(handle), &notes)?;
        self.locate(ty.into());
        self.scope.listed.insert(ty.into());
        Ok(Declaration::Type(ty))
    }

    fn struct_members(&mut self, notes: &mut Vec<Note>) -> Result<Operands> {
        self.annotations(None, notes)?;
        let mut members = Operands::new();
        self.bracketed(["{", "}"], |parser| {
            let member = Some(members.len() as u32);
            if parser.peek_second().text == ":" {
                let name = match parser.token.kind {
                    Kind::String => parser.string()?,
                    _ => {
                        let word = parser.expect_kind(Kind::Word, "a member's name")?;
                        parser.module.add_symbol(word.text)
                    }
                };
                parser.expect(":")?;
                notes.push(Note::name(member, name));
            }
            members.push(parser.ty()?.into());
            parser.annotations(member, notes)
        })?;
        Ok(members)
    }

    /// Reads a line that sets one of the markers in force, if one comes next.
    pub(super) fn marker_line(&mut self) -> Result<bool> {
        let Some(index) = MARKERS.iter().position(|&(word, _)| self.eat(word)) else {
            return Ok(false);
        };
        let opcode = MARKERS[index].1;
        let marker = if self.eat("none") {
            None
        } else {
            let operands = self.operands(opcode_cursor(opcode), None)?;
            let result = (opcode == Opcode::ExtInst).then(|| {
                let void = self.inline_type(Opcode::TypeVoid, Operands::new());
                let def = ValueDef::Inst(self.module.insts.next_id());
                self.module.new_value(Some(void), def, 0)
            });
            Some(self.module.new_inst(opcode.into(), result, &operands))
        };
        let Markers {
            scope,
            debug_line,
            line,
        } = &mut self.markers;
        *[scope, debug_line, line][index] = marker;
        self.location = None;
        Ok(true)
    }

    /// Gives something the markers in force.
    pub(super) fn locate(&mut self, of: Located) {
        if self.location.is_none() && self.markers != Markers::default() {
            self.location = Some(self.module.add_location(self.markers));
        }
        self.module.set_location(of, self.location);
    }
}
