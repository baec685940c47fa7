//! Functions and their blocks. Open blocks are kept on a stack of their own.

use spirv_syntax::grammar::EnumKind;
use spirv_syntax::{ExecutionMode, ExecutionModel, FunctionControl, Opcode};

use super::attribute::Note;
use super::lexer::{Kind, Token};
use super::scope::Operands;
use super::{PARENTHESES, Parser, Result, parse_word};
use crate::function::FunctionData;
use crate::hash::FastSet;
use crate::pool::List;
use crate::text::vocabulary::word_stage;
use crate::{
    AnnotationKind, Block, Construct, ConstructKind, EntryPoint, Function, Markers, MultiInBlock,
    Operand, Place, Type, TypeKind, ValueDef, limits,
};

/// What the text says of a function, in its own line and in others, gathered until the end.
#[derive(Clone, Default)]
pub(super) struct FunctionNotes<'t> {
    handle: Option<Token<'t>>,
    pub(super) notes: Vec<Note>,
    /// Its handle is only its entry point's name.
    pub(super) is_unnamed: bool,
    pub(super) listed_stages: FastSet<ExecutionModel>,
    stages: Vec<(Token<'t>, ExecutionModel)>,
    workgroup_size: Option<(Token<'t>, Operands)>,
}

impl<'t> Parser<'t> {
    pub(super) fn function(&mut self, function: Function) -> Result<()> {
        let handle = self.take();
        if function != self.module.functions.next_id() {
            return self.defined_twice(handle);
        }
        self.functions[function].handle = Some(handle);
        self.scope.function = Some(function);
        self.expect("=")?;
        self.signature(function)?;
        self.locate(function.into());
        if self.eat("{") {
            self.body(function)?;
        }
        self.scope.function = None;
        // A new map, since clearing one costs as much as it once held.
        self.scope.labels = Default::default();
        (self.markers, self.location) = (Markers::default(), None);
        Ok(())
    }

    fn signature(&mut self, function: Function) -> Result<()> {
        let (mut control, mut stated) = (0, None);
        while self.token.kind == Kind::Attribute {
            let token = self.token;
            if self.eat("@control") {
                self.expect("(")?;
                control = self.enumerant(EnumKind::FunctionControl)?;
                self.expect(")")?;
            } else if self.eat("@type") {
                self.expect("(")?;
                stated = Some((self.token, self.ty()?));
                self.expect(")")?;
            } else if self.eat("@workgroup_size") {
                self.functions[function].workgroup_size =
                    Some((token, self.workgroup_size(token)?));
            } else if let Some(stage) = word_stage(&token.text[1..]) {
                self.take();
                self.functions[function].stages.push((token, stage));
            } else {
                let note = self.annotation(None)?;
                self.functions[function].notes.push(note);
            }
        }
        self.expect("func")?;
        let (mut params, mut types) = (Vec::new(), Operands::new());
        self.bracketed(PARENTHESES, |parser| {
            let definition = parser.definition()?;
            params.push(parser.define(
                &definition,
                ValueDef::FunctionParam(function),
                params.len(),
            )?);
            types.extend(definition.ty.map(Operand::Type));
            Ok(())
        })?;
        self.expect(":")?;
        let return_type = self.ty()?;
        types.insert(0, return_type.into());
        let data = FunctionData {
            ty: self.function_type(stated, types)?,
            return_type,
            control: FunctionControl(control),
            params: self.module.value_pool.add_slice(&params),
            body: None,
            location: None,
            annotations: List::default(),
        };
        self.module.functions.alloc(data);
        self.module.function_order.push(function);
        Ok(())
    }

    fn function_type(
        &mut self,
        stated: Option<(Token<'t>, Type)>,
        types: Operands,
    ) -> Result<Type> {
        let Some((token, ty)) = stated else {
            return Ok(self.inline_type(Opcode::TypeFunction, types));
        };
        match self.module.type_kind(ty) {
            TypeKind::Function { .. } => Ok(ty),
            _ => self.fail(token, "expected a function type that is defined above"),
        }
    }

    fn workgroup_size(&mut self, attribute: Token<'t>) -> Result<Operands> {
        let mut size = Operands::new();
        self.bracketed(PARENTHESES, |parser| {
            let what = "a size such as `8u`";
            let word = parser.word(what, |it| parse_word(it.strip_suffix('u').unwrap_or(it)))?;
            size.push(Operand::Literal(word));
            Ok(())
        })?;
        if size.len() != 3 {
            return self.fail(attribute, "`@workgroup_size` takes three sizes");
        }
        Ok(size)
    }

    fn body(&mut self, function: Function) -> Result<()> {
        let top = function.define(&mut self.module);
        self.skip_newlines();
        self.define_label(self.token, top)?;
        self.open_block(top)?;
        while let Some(block) = self.nest.block() {
            let token = self.skip_newlines();
            if self.eat("}") {
                self.nest.leave();
                let next = self.module.block_position(block) + 1;
                match self.module.parent_construct(block) {
                    Some(construct) => self.go_on_in(construct, next)?,
                    None => self.close_brace()?,
                }
            } else if token.kind == Kind::End {
                return self.expected("`}`");
            } else if self.marker_line()? {
                self.end_line()?;
            } else {
                let inst = self.inst()?;
                self.module.insert(Place::End(block), inst);
                match self.module.op(inst).construct() {
                    Some(_) if self.nest.depth() > limits::NESTING => {
                        let limit = limits::NESTING;
                        return self.fail(
                            token,
                            format_args!("constructs nest past the limit of {limit}"),
                        );
                    }
                    Some(construct) => {
                        self.expect("{")?;
                        self.go_on_in(construct, 0)?;
                    }
                    None => self.end_line()?,
                }
            }
        }
        Ok(())
    }

    /// Opens a construct's block at `position`, or ends the construct if that was all.
    fn go_on_in(&mut self, construct: Construct, position: usize) -> Result<()> {
        match construct.blocks(&self.module).get(position) {
            Some(&block) => self.open_block(block),
            None => self.close_brace(),
        }
    }

    fn close_brace(&mut self) -> Result<()> {
        self.skip_newlines();
        self.expect("}")
    }

    pub(super) fn define_label(&mut self, label: Token<'t>, block: Block) -> Result<()> {
        if label.kind != Kind::Label {
            return self.fail(
                label,
                format_args!("expected a label such as `$B1`, found {label}"),
            );
        }
        match self.scope.labels.insert(label.text, block) {
            Some(_) => self.defined_twice(label),
            None => Ok(()),
        }
    }

    fn open_block(&mut self, block: Block) -> Result<()> {
        let label = self.skip_newlines();
        if self.scope.labels.get(label.text) != Some(&block) {
            return self.expected("the next block that the construct lists");
        }
        self.take();
        if self.token.text == "(" {
            let kind = self
                .module
                .parent_construct(block)
                .map(|it| it.kind(&self.module));
            if let None | Some(ConstructKind::If(_)) = kind {
                return self.fail(
                    self.token,
                    "only the blocks of a loop or switch have parameters",
                );
            }
            self.bracketed(PARENTHESES, |parser| parser.block_param(block, kind))?;
        }
        self.expect(":")?;
        self.expect("{")?;
        self.nest.enter(&self.module, block);
        Ok(())
    }

    fn block_param(&mut self, block: Block, kind: Option<ConstructKind>) -> Result<()> {
        let definition = self.definition()?;
        let position = self.module.block_params(block).len();
        let param = self.define(
            &definition,
            ValueDef::BlockParam(MultiInBlock(block)),
            position,
        )?;
        let module = &mut self.module;
        module
            .value_pool
            .push(&mut module.blocks[block].params, param);
        if let Some(ConstructKind::Switch(switch)) = kind
            && self.eat("=")
        {
            let first = self.value()?;
            self.module
                .push_arg(switch.inst(&self.module), param, first);
        }
        Ok(())
    }

    /// Annotates each function, and checks its attributes against the lines that say the same.
    pub(super) fn finish_functions(&mut self) -> Result<()> {
        // These keep the interfaces that they state, so they stand aside while others get theirs.
        let stated = std::mem::take(self.module.entry_points_mut());
        for function in self.module.functions().to_vec() {
            let mut it = std::mem::take(&mut self.functions[function]);
            if let Some((token, operands)) = it.workgroup_size {
                let kind = AnnotationKind::ExecutionMode(ExecutionMode::LocalSize);
                match it.notes.iter().find(|note| note.kind == kind) {
                    None => it.notes.insert(
                        0,
                        Note {
                            member: None,
                            kind,
                            operands,
                        },
                    ),
                    Some(note) if note.operands == operands => {}
                    Some(_) => {
                        return self.fail(token, "an `execution_mode` line gives another size");
                    }
                }
            }
            self.annotate(function, it.handle.filter(|_| !it.is_unnamed), &it.notes)?;
            for (token, stage) in it.stages {
                if it.listed_stages.is_empty() {
                    self.implied_entry_point(function, it.handle, (token, stage))?;
                } else if !it.listed_stages.contains(&stage) {
                    return self.fail(
                        token,
                        "the function's `entry_point` lines give another stage",
                    );
                }
            }
        }
        self.module.complete_interfaces();
        self.module.entry_points_mut().splice(..0, stated);
        Ok(())
    }

    fn implied_entry_point(
        &mut self,
        function: Function,
        handle: Option<Token<'t>>,
        (attribute, stage): (Token<'t>, ExecutionModel),
    ) -> Result<()> {
        let limit = limits::IMPLIED_ENTRY_POINTS;
        if self.module.entry_points().len() == limit {
            let message =
                format!("past the limit of {limit}, entry points need `entry_point` lines");
            return self.fail(attribute, message);
        }
        let Some(name) = handle.map(|it| self.handle_name(it)).transpose()?.flatten() else {
            return self.fail(
                attribute,
                "an entry point needs a name, or an `entry_point` line",
            );
        };
        self.module
            .entry_points_mut()
            .push(EntryPoint::new(stage, function, name));
        Ok(())
    }
}
