//! Spells the statement tree.

use ir_core::conventions::{class_of, is_reference, pointee_of};
use ir_core::{ExecutionModel, Inst, InstKind, Opcode, Scalar, Switch, Value};
use text_writer::names::namesake_of;
use text_writer::page::Group;
use text_writer::survey::Behaviour;
use text_writer::tree::{Body, Case, Cases, Condition, Head, Node, NodeId, Source, Statement};

use super::sync::Barriers;
use super::value::Level;
use super::{CLOSE, END, GAP, OPEN, Printer, put};
use crate::support::feature_of;

/// Tint allows statements 127 deep, counting a block as one. A few are kept for the innermost.
pub(super) const MAX_NESTING: u32 = 123;

/// How many levels deeper a compiler counts the statements inside one.
#[derive(Clone, Copy)]
pub(super) enum Cost {
    /// For a switch around its cases, a continuing block, and each `else if`.
    One = 1,
    /// For a statement and its block.
    Two = 2,
}

impl Printer<'_> {
    /// Writes the statements of a function. One with no result needs no `return` at its end.
    pub(super) fn function_body(&mut self, body: Body) {
        match body.split_last() {
            Some((last, rest))
                if self.is_void()
                    && matches!(self.tree()[last].statement, Statement::Return(None)) =>
            {
                self.statements(rest)
            }
            _ => self.statements(body),
        }
    }

    /// Ends a function whose statements are not those of the module.
    pub(super) fn final_return(&mut self) {
        if !self.is_void() {
            self.line(|p| {
                p.stop();
                put!(p, ";");
            });
        }
    }

    fn statements(&mut self, body: Body) {
        let mut barriers = Barriers::default();
        for id in body.nodes() {
            if self.error.is_some() {
                return;
            }
            let Node { statement, site } = self.tree()[id];
            self.site = site;
            if let Statement::Barrier(inst) = statement {
                self.barrier(inst, &mut barriers);
                continue;
            }
            barriers = Barriers::default();
            self.page.start_line();
            match statement {
                Statement::If { .. } => self.branches(id),
                Statement::Switch(switch, cases) => self.switch(switch, cases),
                Statement::While(condition, body) => {
                    self.conditionally(|p| put!(p, "while ", condition));
                    self.block(Cost::Two, |p| p.statements(body));
                }
                Statement::For {
                    first,
                    condition,
                    update,
                    body,
                } => {
                    self.for_head(first, condition, update);
                    self.block(Cost::Two, |p| p.statements(body));
                }
                Statement::Loop {
                    head,
                    body,
                    continuing,
                } => self.looping(head, body, continuing),
                Statement::CompareExchange(result) => self.compare_exchange(result),
                _ => {
                    self.simple_statement(statement);
                    put!(self, ";");
                }
            }
            put!(self, END);
        }
    }

    /// Writes a statement that holds no other, without its semicolon.
    #[inline]
    fn simple_statement(&mut self, statement: Statement) {
        match statement {
            Statement::Let { value, namesake } => {
                let keyword = self.keyword_for(value);
                put!(self, keyword, self.name_local(value, namesake), " =", GAP);
                self.expression(value, Level::Any);
            }
            Statement::Copy { value, source } => {
                let keyword = self.keyword_for(source);
                put!(
                    self,
                    keyword,
                    self.name_local(value, value),
                    " =",
                    GAP,
                    source
                );
            }
            Statement::Save(temporary, value) => {
                let name = self.names.temporary();
                self.function.temporaries.insert(temporary, name);
                let keyword = self.keyword_for(value);
                put!(self, keyword, name, " =", GAP, value);
            }
            Statement::Var { variable, first } => {
                let ty = match self.survey.root(variable) == Some(variable) {
                    true => pointee_of(self.module, variable),
                    false => self.module.type_of(variable),
                };
                if is_reference(self.module, ty) {
                    return self.refuse(feature_of(self.module, ty));
                }
                let name = self.name_local(variable, namesake_of(self.module, variable));
                self.declare_local(name, ty, first);
            }
            Statement::Assign(target, Source::Value(value)) => self.assign(target, value),
            Statement::Assign(target, Source::Saved(it)) => {
                put!(self, target, " = ", self.function.temporaries[&it]);
            }
            Statement::Insert(result) => self.insert(result),
            Statement::Evaluate(inst) => self.evaluate(inst),
            Statement::Break => put!(self, "break"),
            Statement::BreakIf(Source::Value(value), when) => {
                put!(self, "break if ", Condition { value, when });
            }
            Statement::BreakIf(Source::Saved(it), when) => {
                let keywords = if when { "break if " } else { "break if !" };
                put!(self, keywords, self.function.temporaries[&it]);
            }
            Statement::Continue => put!(self, "continue"),
            Statement::Return(Some(value)) => {
                put!(self, "return ", value);
                self.function.may_diverge = true;
            }
            Statement::Return(None) => self.stop(),
            Statement::Discard => {
                self.only_in(
                    &[ExecutionModel::Fragment],
                    "discard outside a fragment shader",
                );
                put!(self, "discard");
            }
            Statement::If { .. }
            | Statement::Switch(..)
            | Statement::While(..)
            | Statement::For { .. }
            | Statement::Loop { .. }
            | Statement::CompareExchange(_)
            | Statement::Barrier(_) => unreachable!("it takes lines of its own"),
        }
    }

    fn assign(&mut self, target: Value, value: Value) {
        let module = self.module;
        if class_of(module, target).is_none() {
            put!(self, target);
            return self.assignment(value, |p, old| p.tree().is_same_variable(target, old));
        } else if is_reference(module, module.type_of(value)) {
            return self.refuse_pointer(value);
        }
        self.memory(target, Level::Any);
        self.assignment(value, |p, old| {
            p.inline_inst(old).is_some_and(|load| {
                module.op(load) == InstKind::Load.into() && module.arg(load, 0) == target
            })
        });
    }

    fn evaluate(&mut self, inst: Inst) {
        let opcode = self.module.op(inst).opcode();
        let Some(result) = self.module.result(inst) else {
            return self.effect(inst);
        };
        if opcode.is_some_and(|it| !has_effect(it)) || self.lowered.uniform_loads.contains(&inst) {
            put!(self, "_ =", GAP);
        }
        self.expression(result, Level::Any);
    }

    /// Writes braces, and between them the lines that `write` does.
    pub(super) fn block(&mut self, cost: Cost, write: impl FnOnce(&mut Self)) {
        put!(self, " {", END);
        self.page.indent();
        self.nested(cost, write);
        self.page.outdent();
        self.page.start_line();
        put!(self, "}");
    }

    fn nested(&mut self, cost: Cost, write: impl FnOnce(&mut Self)) {
        self.function.nesting += cost as u32;
        match self.function.nesting {
            ..=MAX_NESTING => self.conditionally(write),
            _ => self.exceed("the nesting of control flow", MAX_NESTING.into()),
        }
        self.function.nesting -= cost as u32;
    }

    /// Writes what only some invocations may run.
    #[inline]
    pub(super) fn conditionally(&mut self, write: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.function.is_conditional, true);
        write(self);
        self.function.is_conditional = outer;
    }

    /// Writes an `if`, with any `else if`s and `else`.
    fn branches(&mut self, id: NodeId) {
        let Node {
            statement:
                Statement::If {
                    condition,
                    then,
                    otherwise,
                },
            site,
        } = self.tree()[id]
        else {
            return;
        };
        self.site = site;
        put!(self, "if ", condition);
        self.block(Cost::Two, |p| p.statements(then));
        let is_branch = |&it: &NodeId| matches!(self.tree()[it].statement, Statement::If { .. });
        if let Some(next) = otherwise.only().filter(is_branch) {
            put!(self, " else ");
            self.nested(Cost::One, |p| p.branches(next));
        } else if !otherwise.is_empty() {
            put!(self, " else");
            self.block(Cost::Two, |p| p.statements(otherwise));
        }
    }

    fn switch(&mut self, switch: Switch, cases: Cases) {
        let selector = self.module.arg(switch.inst(self.module), 0);
        let scalar = self.numeric(selector).map_or(Scalar::U32, |it| it.scalar);
        put!(self, "switch ", selector);
        self.block(Cost::One, |p| {
            for index in 0..p.tree().cases(cases).len() {
                p.case(switch, p.tree().cases(cases)[index], scalar);
            }
        });
    }

    fn case(&mut self, switch: Switch, Case { block, body }: Case, scalar: Scalar) {
        let selectors = switch.selectors(self.module, block);
        self.page.start_line();
        put!(self, if selectors.is_empty() { "" } else { "case " });
        self.page.open(Group::Chain);
        for (index, &bits) in selectors.iter().enumerate() {
            if index > 0 {
                put!(self, ",", GAP);
            }
            self.literal(scalar, bits);
        }
        self.page.close();
        if switch.default_case(self.module) == Some(block) {
            put!(
                self,
                if selectors.is_empty() {
                    "default"
                } else {
                    ", default"
                }
            );
        }
        put!(self, ":");
        match body.is_empty() {
            true => put!(self, " {}"),
            false => self.block(Cost::Two, |p| p.statements(body)),
        }
        put!(self, END);
    }

    fn for_head(&mut self, first: Option<NodeId>, condition: Condition, update: NodeId) {
        let clause = |p: &mut Self, id: NodeId| {
            let Node { statement, site } = p.tree()[id];
            let outer = std::mem::replace(&mut p.site, site);
            // The gap after an `=` is the clause's own, and not one between clauses.
            p.page.open(Group::Chain);
            p.simple_statement(statement);
            p.page.close();
            p.site = outer;
        };
        put!(self, "for ", OPEN);
        first.into_iter().for_each(|it| clause(self, it));
        self.conditionally(|p| {
            put!(p, ";", GAP, condition, ";", GAP);
            clause(p, update);
        });
        put!(self, CLOSE);
    }

    fn looping(&mut self, head: Head, body: Body, continuing: Body) {
        put!(self, "loop");
        self.block(Cost::Two, |p| {
            match head {
                Head::Plain => {}
                Head::Test(condition) => p.line(|p| put!(p, "if ", !condition, " { break; }")),
                // WGSL rejects a loop with no way out.
                Head::Endless => p.line(|p| put!(p, "if false { break; }")),
            }
            p.statements(body);
            if !continuing.is_empty() {
                p.line(|p| {
                    put!(p, "continuing");
                    p.block(Cost::One, |p| p.statements(continuing));
                });
            }
        });
    }

    fn is_void(&self) -> bool {
        self.function.outputs.is_none() && self.function.return_type.is_none()
    }

    /// Returns with no value of the module's: with an entry point's outputs, or with anything.
    fn stop(&mut self) {
        put!(self, if self.is_void() { "return" } else { "return " });
        self.send_outputs();
        if let Some(ty) = self.function.return_type {
            self.zero(ty);
        }
        self.function.may_diverge = true;
    }
}

/// Whether WGSL takes an operation as a statement, and does not insist that its result is used.
fn has_effect(opcode: Opcode) -> bool {
    text_writer::survey::texture_op(opcode).is_none()
        && Behaviour::of(opcode).has(Behaviour::WRITES)
}
