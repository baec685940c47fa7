//! Declarations of values and variables, at module scope and in functions.

use wgsl_lang::AddressSpace;

use super::Checker;
use super::attributes::Host;
use super::spaces::{default_memory, is_handle};
use crate::diagnostic::Diagnostic;
use crate::program::Phase;
use crate::tree::{AttributeKind, Span, Variable, VariableKind, VariableNode};
use crate::types::{Memory, Traits, Type};

impl Checker<'_, '_> {
    pub(super) fn variable(&mut self, variable: Variable) {
        let node = &self.tree[variable];
        match node.kind {
            VariableKind::Var => self.var(variable),
            VariableKind::Override => self.overridable(variable),
            VariableKind::Const => {
                self.attributes(node.attributes, Host::Other);
                let ty = self.declared_type(node);
                let is_sound = self.check_constructible(ty, "a constant", self.type_span(node))
                    && node.initializer.is_some_and(|it| {
                        self.known_by(Phase::Const, it, "the value of a `const`")
                    });
                let value = node.initializer.and_then(|it| self.program[it].value);
                if let (true, Some(value)) = (is_sound, value)
                    && self.program.constants.ty(value) == ty
                {
                    let info = &mut self.program.variables[variable];
                    (info.ty, info.value) = (ty, Some(value));
                }
            }
            VariableKind::Let | VariableKind::Parameter => {
                let ty = self.declared_type(node);
                if self.check_passable(ty, "a `let`", self.type_span(node)) {
                    // A loaded reference has a root too, which its value does not keep.
                    let source = node
                        .initializer
                        .map(|it| self.program[it])
                        .filter(|it| !it.is_loaded);
                    let info = &mut self.program.variables[variable];
                    (info.ty, info.root) = (ty, source.and_then(|it| it.root));
                }
            }
        }
    }

    /// Checks the type and the initializer of a declaration against each other.
    pub(super) fn declared_type(&mut self, node: &VariableNode) -> Type {
        let written = node.ty.map(|it| (self.top_type(it), self.tree[it].span));
        let found = node.initializer.map(|it| (self.top_value(it), it));
        match (written, found) {
            (Some((ty, span)), Some((_, initializer))) => {
                self.expect(initializer, ty, Some((span, "expected because of this")));
                ty
            }
            (Some((ty, _)), None) => ty,
            (None, Some((ty, _))) if node.kind == VariableKind::Const => ty,
            (None, Some((_, initializer))) => self.concretize(initializer),
            (None, None) => {
                let name = self.tree.name(node.name.symbol);
                self.error(
                    node.name.span,
                    format!("`{name}` needs a type or an initializer"),
                );
                Type::ERROR
            }
        }
    }

    /// What gives a declaration its type.
    pub(super) fn type_span(&self, node: &VariableNode) -> Span {
        node.ty
            .or(node.initializer)
            .map_or(node.name.span, |it| self.tree[it].span)
    }

    fn var(&mut self, variable: Variable) {
        use AddressSpace::*;
        let node = &self.tree[variable];
        let ty = self.declared_type(node);
        let Some(memory) = self.memory_of(node, ty) else {
            return;
        };
        let (space, span) = (memory.space, self.type_span(node));
        if space != Handle && !self.check_in_space(ty, memory, span) {
            return;
        }
        if space != Storage && space != Handle && !self.program.types.has(ty, Traits::FIXED) {
            let error = Diagnostic::error(
                span,
                format!("a `var<{space}>` cannot be of type `{}`", self.show(ty)),
            );
            return self
                .report
                .add(error.with_note("only a `var<storage>` takes its size from its binding"));
        }
        match (node.initializer, space) {
            (None, _) | (_, Function) => {}
            (Some(it), Private) => {
                _ = self.known_by(Phase::Override, it, "the initializer of a `var<private>`")
            }
            (Some(it), _) => self.error(
                self.tree[it].span,
                "only `function` and `private` variables have initializers",
            ),
        }
        let binding = self.binding(node, matches!(space, Uniform | Storage | Handle));
        let info = &mut self.program.variables[variable];
        (info.ty, info.memory, info.root, info.binding) =
            (ty, Some(memory), Some(variable), binding);
    }

    fn memory_of(&mut self, node: &VariableNode, ty: Type) -> Option<Memory> {
        let tree = self.tree;
        let template = &tree[node.template];
        template.iter().for_each(|&it| self.expression(it));
        let in_function = self.function.is_some();
        let (span, message) = match *template {
            [] if in_function => return Some(default_memory(AddressSpace::Function)),
            [] if is_handle(self.program.types.kind(ty)) => {
                return Some(default_memory(AddressSpace::Handle));
            }
            [] if ty == Type::ERROR => return None,
            [] => {
                let error = Diagnostic::error(
                    node.name.span,
                    "a `var` at module scope needs an address space",
                );
                self.report.add(error.with_help(
                    "write `var<private>`, `var<workgroup>`, `var<uniform>` or `var<storage>`",
                ));
                return None;
            }
            [_, _, extra, ..] => (
                tree[extra].span,
                "`var` takes an address space and an access mode, and no more",
            ),
            [space, ..] => {
                let memory = self.memory(space, template.get(1).copied())?;
                match (in_function, memory.space == AddressSpace::Function) {
                    (true, false) => (
                        tree[space].span,
                        "a `var` in a function is in `function` memory",
                    ),
                    (false, true) => (
                        tree[space].span,
                        "a `var` at module scope cannot be in `function` memory",
                    ),
                    _ => return Some(memory),
                }
            }
        };
        self.error(span, message);
        None
    }

    /// The group and the binding, which a resource must have and no other variable may.
    fn binding(&mut self, node: &VariableNode, is_resource: bool) -> Option<(u32, u32)> {
        let host = if is_resource { Host::Var } else { Host::Other };
        let (mut group, mut binding) = (None, None);
        for attribute in self.attributes(node.attributes, host)? {
            match attribute.kind {
                AttributeKind::Group(expr) => group = Some(self.attribute_number(expr, "a group")),
                AttributeKind::Binding(expr) => {
                    binding = Some(self.attribute_number(expr, "a binding"))
                }
                _ => {}
            }
        }
        if is_resource && (group.is_none() || binding.is_none()) {
            let name = self.tree.name(node.name.symbol);
            self.error(
                node.name.span,
                format!("`{name}` is a resource, so it needs `@group` and `@binding`"),
            );
        }
        group?.zip(binding?)
    }
}
