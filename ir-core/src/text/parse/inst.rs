//! Instructions, in functions and at module level.

use smallvec::{SmallVec, smallvec};
use spirv_syntax::Opcode;

use super::attribute::Definition;
use super::lexer::{Kind, Token};
use super::scope::Operands;
use super::{PARENTHESES, Parser, Result, SQUARE};
use crate::text::nest::labelled_jump;
use crate::text::vocabulary::{
    SPIRV, hints_cursor, ids_cursor, keyword_inst, named_opcode, op_cursor, repeats_type,
};
use crate::{
    Block, BuiltinFn, Construct, Inst, InstKind, Jump, Loop, Op, Terminator, Type, ValueDef,
};

fn plain_op(word: &str) -> Option<Op> {
    Some(match word {
        "ret" => Terminator::Return.into(),
        "unreachable" => Terminator::Unreachable.into(),
        "terminate_invocation" => Terminator::TerminateInvocation.into(),
        _ => match word.strip_prefix(SPIRV).and_then(named_opcode) {
            Some(opcode) if Terminator::ends_invocation(opcode) => {
                Terminator::EndInvocation(opcode).into()
            }
            Some(opcode) => opcode.into(),
            None => keyword_inst(word)
                .or_else(|| BuiltinFn::from_name(word).map(InstKind::Builtin))?
                .into(),
        },
    })
}

/// The construct that a jump needs around it.
fn jump_needs(word: &str) -> Option<&'static str> {
    Some(match word {
        "exit_if" => "an `if`",
        "exit_switch" => "a `switch`",
        "exit_loop" | "continue" | "next_iteration" => "a `loop`",
        "fallthrough" => "a `switch` with a next case",
        _ => return None,
    })
}

impl<'t> Parser<'t> {
    /// Reads an instruction, up to a construct's opening brace. It is in no block yet.
    pub(super) fn inst(&mut self) -> Result<Inst> {
        let mut results = SmallVec::<[Definition<'t>; 1]>::new();
        if self.token.kind == Kind::Value {
            results.push(self.definition()?);
            while self.eat(",") {
                self.skip_newlines();
                results.push(self.definition()?);
            }
            self.expect("=")?;
        }
        let is_construct = matches!(self.token.text, "if" | "loop" | "switch");
        let inst = if is_construct && self.scope.function.is_some() {
            self.construct(&results)?
        } else if let Some(second) = results.get(1) {
            return self.fail(
                second.handle,
                "only `if`, `loop` and `switch` have several results",
            );
        } else {
            self.single(results.pop())?
        };
        self.locate(inst.into());
        Ok(inst)
    }

    /// An instruction that owns no blocks.
    fn single(&mut self, mut result: Option<Definition<'t>>) -> Result<Inst> {
        let (start, is_global) = (self.token, self.scope.function.is_none());
        let (op, operands) = self.operation(result.as_ref().and_then(|it| it.ty))?;
        if op.opcode().is_none() {
            if is_global {
                return self.fail(start, format_args!("{start} stands only in a function"));
            } else if let Some(result) = result {
                return self.fail(result.handle, format_args!("{start} has no result"));
            }
        }
        let has_condition = matches!(
            op,
            Op::Ordinary(InstKind::BranchIf { .. }) | Op::Terminator(Terminator::BreakIf { .. })
        );
        let weights = if has_condition { self.weights()? } else { None };
        if let Some(result) = &mut result {
            self.annotations(None, &mut result.notes)?;
        }

        let inst = self.module.insts.next_id();
        let is_untyped =
            is_global && matches!(op.opcode(), Some(Opcode::String | Opcode::ExtInstImport));
        let def = if is_global {
            ValueDef::Global(inst)
        } else {
            ValueDef::Inst(inst)
        };
        let result = match result {
            Some(result) if is_untyped => Some(self.define_untyped(&result, def, 0)?),
            Some(result) => Some(self.define(&result, def, 0)?),
            None => None,
        };
        self.module.new_inst(op, result, &operands);
        self.module.record_edges(inst, op);
        if weights.is_some() {
            self.module.set_branch_weights(inst, weights);
        }
        Ok(inst)
    }

    fn operation(&mut self, result: Option<Type>) -> Result<(Op, Operands)> {
        let op = match self.token.text {
            "branch_if" => return self.branch_if(),
            "break_if" => return self.break_if(),
            "next_iteration" => Terminator::NextIteration(self.next_iteration()?).into(),
            word if jump_needs(word).is_some() => self.jump()?.into(),
            _ if self.scope.function.is_none() => self.word("a declaration", plain_op)?,
            _ => self.word("an instruction", plain_op)?,
        };
        if repeats_type(op) && self.token.text == "<" {
            let token = self.peek_second();
            if Some(self.type_argument()?) != result {
                return self.fail(token, "this is not the result's type");
            }
        }
        Ok((op, self.operands(op_cursor(op), result)?))
    }

    /// A jump's keyword, and the block that it names if any.
    fn aim(&mut self) -> Result<(Token<'t>, Option<Block>)> {
        let keyword = self.take();
        if !self.eat("[") {
            return Ok((keyword, None));
        }
        let Some(&block) = self.scope.labels.get(self.token.text) else {
            return self.expected("a label that is listed above");
        };
        self.take();
        self.expect("]")?;
        Ok((keyword, Some(block)))
    }

    fn resolve(&self, keyword: Token<'t>, like: &str, label: Option<Block>) -> Result<Jump> {
        let jump = match label {
            Some(block) => labelled_jump(&self.module, like, block),
            None => self.nest.jump(&self.module, like),
        };
        jump.map_or_else(
            || match jump_needs(like) {
                Some(needs) => self.fail(keyword, format_args!("{keyword} belongs in {needs}")),
                None => self.fail(
                    keyword,
                    format_args!("expected a jump such as `exit_loop`, found {keyword}"),
                ),
            },
            Ok,
        )
    }

    fn jump(&mut self) -> Result<Jump> {
        let (keyword, label) = self.aim()?;
        self.resolve(keyword, keyword.text, label)
    }

    fn next_iteration(&mut self) -> Result<Loop> {
        if self.token.text != "next_iteration" {
            return self.expected("`next_iteration`");
        }
        let (keyword, label) = self.aim()?;
        match self.resolve(keyword, "continue", label)? {
            Jump::Continue(target) => Ok(target),
            _ => unreachable!("`continue` resolves to that jump"),
        }
    }

    /// The keyword and `not? value`. Returns the truth that takes the jump.
    fn condition(&mut self) -> Result<(bool, Operands)> {
        self.take();
        let when = !self.eat("not");
        Ok((when, smallvec![self.value()?.into()]))
    }

    fn branch_if(&mut self) -> Result<(Op, Operands)> {
        let (when, mut operands) = self.condition()?;
        let jump = self.jump()?;
        operands.extend(self.operands_in(PARENTHESES, ids_cursor())?);
        Ok((InstKind::BranchIf { when, jump }.into(), operands))
    }

    fn break_if(&mut self) -> Result<(Op, Operands)> {
        let (when, mut operands) = self.condition()?;
        self.expect("exit_loop")?;
        let results = self.operands_in(PARENTHESES, ids_cursor())?;
        let token = self.token;
        let target = self.next_iteration()?;
        let again = self.operands_in(PARENTHESES, ids_cursor())?;
        // The IR has one list, which it splits by the count of the body's parameters.
        let params = target.body(&self.module).params(&self.module).len();
        if again.len() > params || again.len() < params && !results.is_empty() {
            let message = format!(
                "the body has {params} parameters, and this passes {}",
                again.len()
            );
            return self.fail(token, message);
        }
        operands.extend(again.into_iter().chain(results));
        Ok((Terminator::BreakIf { when, target }.into(), operands))
    }

    fn weights(&mut self) -> Result<Option<[u32; 2]>> {
        if !self.eat("@weights") {
            return Ok(None);
        }
        self.expect("(")?;
        let first = self.integer()?;
        self.expect(",")?;
        let second = self.integer()?;
        self.expect(")")?;
        Ok(Some([first, second]))
    }

    fn construct(&mut self, results: &[Definition<'t>]) -> Result<Inst> {
        let keyword = self.take().text;
        let construct = match keyword {
            "if" => {
                let condition = self.value()?;
                let construct = self.module.create_if(condition).into();
                self.block_roles(construct, ["t", "f"])?
            }
            "loop" => {
                let first_values = self.operands(ids_cursor(), None)?;
                let construct = self.module.create_loop();
                self.module
                    .set_operands(construct.inst(&self.module), &first_values);
                self.block_roles(construct.into(), ["b", "c"])?
            }
            _ => self.switch()?,
        };
        let inst = construct.inst(&self.module);
        loop {
            let token = self.token;
            if self.eat("@control") {
                let hints =
                    self.operands_in(PARENTHESES, hints_cursor(construct.kind(&self.module)))?;
                let Some(words) = hints
                    .iter()
                    .map(|it| it.literal())
                    .collect::<Option<Vec<_>>>()
                else {
                    return self.fail(token, "`@control` takes a mask and numbers with no suffix");
                };
                construct.set_hints(&mut self.module, &words);
            } else if keyword == "if" && token.text == "@weights" {
                let weights = self.weights()?;
                self.module.set_branch_weights(inst, weights);
            } else {
                break;
            }
        }
        for (position, definition) in results.iter().enumerate() {
            let result = self.define(definition, ValueDef::Result(construct), position)?;
            let module = &mut self.module;
            module
                .value_pool
                .push(&mut module.constructs[construct].results, result);
        }
        Ok(inst)
    }

    /// `[t: $B2, f: $B3]`
    fn block_roles(&mut self, construct: Construct, roles: [&str; 2]) -> Result<Construct> {
        for (position, before) in ["[", ","].into_iter().enumerate() {
            self.expect(before)?;
            self.expect(roles[position])?;
            self.expect(":")?;
            let label = self.take();
            self.define_label(label, construct.blocks(&self.module)[position])?;
        }
        self.expect("]")?;
        Ok(construct)
    }

    fn switch(&mut self) -> Result<Construct> {
        let selector = self.value()?;
        let switch = self.module.create_switch(selector);
        self.bracketed(SQUARE, |parser| {
            let (mut selectors, mut is_default) = (Vec::new(), false);
            while !parser.eat(":") {
                let token = parser.token;
                if parser.eat("default") {
                    if is_default || switch.default_case(&parser.module).is_some() {
                        return parser.fail(token, "a switch has one default");
                    }
                    is_default = true;
                    continue;
                }
                match parser.number()? {
                    (scalar, bits) if scalar.is_int() => selectors.push(bits),
                    _ => return parser.fail(token, "a case is chosen by an integer"),
                }
            }
            let case = switch.add_case(&mut parser.module, &selectors);
            if is_default {
                switch.set_default_case(&mut parser.module, case);
            }
            let label = parser.take();
            parser.define_label(label, case.block())
        })?;
        Ok(switch.into())
    }
}
