//! Types and module-level instructions, each checked after all that it mentions.

use smallvec::SmallVec;

use super::Validator;
use super::error::{Checked, Fault, Site, ensure};
use super::scope::Scope;
use super::shape::{self, Level};
use super::typing::{Typing, check_type};
use crate::{
    Declaration, Id, Inst, Module, Op, Opcode, Operand, StorageClass, Type, TypeKind, ValueDef,
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum TypeState {
    Unseen,
    /// A forward pointer, which others may mention before it is checked.
    Announced,
    /// Waiting for its own operands to be checked.
    Pending,
    Checked,
}

#[derive(Clone, Copy)]
pub(super) enum Node {
    Type(Type),
    Inst(Inst),
}

/// Whether the writer can announce one end of this mention as a forward pointer.
fn may_close_cycle(module: &Module, from: Node, to: Type) -> bool {
    let is_address = |ty| {
        matches!(module.type_kind(ty), TypeKind::Pointer { class, pointee }
            if class == StorageClass::PhysicalStorageBuffer
                && module.type_kind(pointee) == TypeKind::Struct)
    };
    matches!(from, Node::Type(from) if is_address(from) || is_address(to))
}

impl<'m> Validator<'m> {
    pub(super) fn check_declarations(&mut self) {
        let module = self.module;
        for &name in &module.extensions {
            self.report(Site::MODULE, self.check_id(name.into()));
        }
        for &declaration in &module.declarations {
            let checked = match declaration {
                Declaration::Type(ty) => self.check_listed_type(ty),
                Declaration::ForwardPointer(ty) => self.announce(ty),
                Declaration::Inst(inst) => self.check_listed_inst(inst),
            };
            self.report(Site::MODULE, checked);
            if self.is_done() {
                return;
            }
        }
    }

    #[inline]
    fn check_listed_type(&mut self, ty: Type) -> Checked {
        let state = self.types.get(ty.index()).ok_or_else(Fault::foreign_id)?;
        if *state != TypeState::Checked {
            let operands = self.module.type_operands(ty);
            if operands.iter().all(|&operand| self.is_declared(operand)) {
                self.finish_type(ty, Ok(()));
            } else {
                self.visit(Node::Type(ty));
            }
        }
        Ok(())
    }

    #[inline]
    fn check_listed_inst(&mut self, inst: Inst) -> Checked {
        let module = self.module;
        let data = module.insts.get(inst).ok_or_else(Fault::foreign_id)?;
        let scope = data.result.and_then(|result| self.scopes.of(result));
        if scope.is_some_and(|scope| scope != Scope::UNSEEN) {
            return Ok(());
        }
        let is_plain = |&operand: &Operand| match operand {
            Operand::Value(value) => self.scopes.of(value) == Some(Scope::GLOBAL),
            Operand::Literal(_) => true,
            _ => false,
        };
        let (ty, operands) = self.mentions(Node::Inst(inst));
        if ty.is_none_or(|ty| self.is_declared(ty.into())) && operands.iter().all(is_plain) {
            self.finish_inst(inst, Ok(()));
        } else {
            self.visit(Node::Inst(inst));
        }
        Ok(())
    }

    fn announce(&mut self, ty: Type) -> Checked {
        self.check_id(ty.into())?;
        if self.types[ty.index()] == TypeState::Unseen {
            self.types[ty.index()] = TypeState::Announced;
            self.deferred.push((ty.into(), ty.into()));
        }
        let module = self.module;
        let is_sound = match module.pointee(ty) {
            Some(pointee) => {
                self.check_id(pointee.into())?;
                module.type_kind(pointee) == TypeKind::Struct
            }
            None => module.storage_class(ty).is_some(),
        };
        let rule = "a forward pointer must be declared as a pointer to a struct";
        self.report(ty, ensure(is_sound, rule));
        Ok(())
    }

    pub(super) fn check_deferred(&mut self) {
        while !self.is_done()
            && let Some((site, operand)) = self.deferred.pop()
        {
            let checked = match operand {
                Operand::Type(ty) => self.check_listed_type(ty),
                _ => self.check_global_mention(operand),
            };
            self.report(site, checked);
        }
    }

    /// Whether `operand` is a literal or a declaration that has been checked.
    #[inline]
    pub(super) fn is_declared(&self, operand: Operand) -> bool {
        match operand {
            Operand::Value(value) => {
                matches!(self.scopes.of(value), Some(Scope::GLOBAL | Scope::UNTYPED))
            }
            Operand::Type(ty) => self.types.get(ty.index()) == Some(&TypeState::Checked),
            Operand::Literal(_) => true,
            Operand::Function(_) | Operand::String(_) => false,
        }
    }

    pub(super) fn unseen_declaration(&self, operand: Operand) -> Option<Node> {
        match operand {
            Operand::Type(ty) if *self.types.get(ty.index())? == TypeState::Unseen => {
                Some(Node::Type(ty))
            }
            Operand::Value(value) if self.scopes.of(value)? == Scope::UNSEEN => {
                match self.module.def(value) {
                    ValueDef::Global(inst) => Some(Node::Inst(inst)),
                    _ => None,
                }
            }
            _ => None,
        }
    }

    #[inline(always)]
    fn mentions(&self, node: Node) -> (Option<Type>, &'m [Operand]) {
        let module = self.module;
        match node {
            Node::Type(ty) => (None, module.type_operands(ty)),
            Node::Inst(inst) => {
                let ty = module.result(inst).and_then(|it| module.try_type_of(it));
                (ty, module.operands(inst))
            }
        }
    }

    /// Checks `root` after all that it leads to, depth first.
    pub(super) fn visit(&mut self, root: Node) {
        let mut stack = SmallVec::<[(Node, usize); 4]>::new();
        self.mark_pending(root);
        stack.push((root, 0));
        while !self.has_foreign_id
            && let Some((node, next)) = stack.pop()
        {
            let (ty, operands) = self.mentions(node);
            let unseen = |(index, operand)| Some((index, self.unseen_declaration(operand)?));
            let child = ty.and_then(|ty| unseen((next, ty.into()))).or_else(|| {
                (next..)
                    .zip(operands[next..].iter().copied())
                    .find_map(unseen)
            });
            if let Some((index, child)) = child {
                self.mark_pending(child);
                stack.extend([(node, index), (child, 0)]);
                continue;
            }
            let mentions = self.check_declared_mentions(node);
            match node {
                Node::Type(ty) => self.finish_type(ty, mentions),
                Node::Inst(inst) => self.finish_inst(inst, mentions),
            }
        }
    }

    fn mark_pending(&mut self, node: Node) {
        match node {
            Node::Type(ty) if self.types[ty.index()] == TypeState::Announced => {}
            Node::Type(ty) => self.types[ty.index()] = TypeState::Pending,
            Node::Inst(inst) => {
                if let Some(result) = self.module.result(inst) {
                    self.scopes.define(result, Scope::PENDING);
                }
            }
        }
    }

    /// Whatever `node` mentions and is still pending has led to `node`, and so closes a cycle.
    fn check_declared_mentions(&self, node: Node) -> Checked {
        let module = self.module;
        let (ty, operands) = self.mentions(node);
        let op = match node {
            Node::Inst(inst) => Some(module.op(inst)),
            Node::Type(_) => None,
        };
        let is_extended = |op: Option<Op>| {
            let opcode = op.and_then(Op::opcode);
            matches!(
                opcode,
                Some(Opcode::ExtInst | Opcode::ExtInstWithForwardRefsKHR)
            )
        };
        let all = operands.iter().copied().chain(ty.map(Operand::Type));
        for (index, operand) in all.enumerate() {
            self.check_id(operand)?;
            let (is_typed_value, is_cycle) = match operand {
                Operand::Type(ty) => {
                    let is_pending = self.types[ty.index()] == TypeState::Pending;
                    (false, is_pending && !may_close_cycle(module, node, ty))
                }
                Operand::Value(value) => {
                    let outside = "a value of a function is used outside it";
                    ensure(module.is_global(value), outside)?;
                    // Debug information describes types that hold themselves.
                    let is_cycle = self.scopes.of(value) == Some(Scope::PENDING)
                        && !(is_extended(op) && is_extended(module.def_op(value).map(|it| it.0)));
                    (module.try_type_of(value).is_some(), is_cycle)
                }
                Operand::Literal(_) => continue,
                Operand::Function(_) | Operand::String(_) => (false, false),
            };
            ensure(!is_cycle, "the declaration depends on itself")?;
            if let Some(op) = op.filter(|_| !is_typed_value && index < operands.len()) {
                self.check_non_value(op, operands, index)?;
            }
        }
        Ok(())
    }

    #[inline]
    fn finish_type(&mut self, ty: Type, mentions: Checked) {
        self.types[ty.index()] = TypeState::Checked;
        self.report(ty, mentions.and_then(|()| check_type(self.module, ty)));
        self.check_annotations(ty);
        self.check_location(ty, self.module.location(ty));
    }

    #[inline]
    fn finish_inst(&mut self, inst: Inst, mentions: Checked) {
        let module = self.module;
        let data = &module.insts[inst];
        self.report(inst, mentions.and_then(|()| self.check_global(inst)));
        if let Some(result) = data.result {
            let scope = module.try_type_of(result).map(|_| Scope::GLOBAL);
            self.scopes.define(result, scope.unwrap_or(Scope::UNTYPED));
            self.check_annotations(result);
        }
        self.check_location(inst, data.location);
    }

    #[inline]
    fn check_global(&self, inst: Inst) -> Checked {
        let module = self.module;
        let data = &module.insts[inst];
        let is_global = data.block.is_none() && data.result.is_none_or(|it| module.is_global(it));
        match data.op {
            Op::Ordinary(kind) if is_global && shape::may_stand(kind, Level::Module) => {
                Typing::of(module, data).check(kind)
            }
            _ => Err(shape::misplaced(data.op, Level::Module)),
        }
    }
}
