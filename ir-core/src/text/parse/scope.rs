//! What handles, labels and spellings in place stand for.

use smallvec::SmallVec;
use spirv_syntax::Opcode;
use spirv_syntax::grammar::ExtSet;

use super::lexer::{Kind, Lexer, Token};
use super::{Parser, Result};
use crate::hash::FastMap;
use crate::ids::id_at;
use crate::text::literal::unescape;
use crate::text::vocabulary::allows_twins;
use crate::{Block, Function, Operand, Symbol, Type, TypeKind, Value, ValueDef};

pub(super) type Operands = SmallVec<[Operand; 4]>;

/// The opcode of a type that is mentioned and not yet defined.
pub(super) const UNDEFINED_TYPE: Opcode = Opcode::Nop;

#[derive(Clone, Copy)]
enum State<'t> {
    /// Not defined yet, and first used here.
    Used(Token<'t>),
    /// Defined at module level or in this function.
    Defined(Option<Function>),
}

#[derive(Default)]
pub(super) struct Scope<'t> {
    values: FastMap<&'t str, (Value, State<'t>)>,
    types: FastMap<&'t str, (Type, State<'t>)>,
    pub(super) functions: FastMap<&'t str, Function>,
    pub(super) ext_sets: FastMap<&'t str, &'static ExtSet>,
    /// Of the function being read.
    pub(super) labels: FastMap<&'t str, Block>,
    pub(super) function: Option<Function>,
    /// The module's own interning would also find the twins that have handles.
    inline_types: FastMap<(Opcode, Operands), Type>,
    inline_constants: FastMap<(Opcode, Type, Operands), Value>,
    /// The types and constants in place that a `declare` line has listed.
    pub(super) listed: crate::hash::FastSet<Operand>,
}

impl<'t> Scope<'t> {
    /// Finds the functions and the imports, since how an operand is read depends on them.
    pub(super) fn scan(text: &'t str) -> Self {
        let (mut scope, mut lexer) = (Self::default(), Lexer::new(text));
        // The last handle that an equals sign followed.
        let (mut previous, mut defined) = (lexer.next_token(), None);
        while previous.kind != Kind::End {
            let token = lexer.next_token();
            match (previous.text, token.text, defined) {
                (handle, "=", _) if previous.kind == Kind::Value => defined = Some(handle),
                (_, "\n", _) => defined = None,
                ("func", "(", Some(handle)) => {
                    let next = id_at(scope.functions.len());
                    scope.functions.entry(handle).or_insert(next);
                }
                ("spirv.ext_inst_import", quoted, Some(handle)) if token.kind == Kind::String => {
                    let name = unescape(&quoted[1..quoted.len() - 1]).unwrap_or_default();
                    scope
                        .ext_sets
                        .extend(ExtSet::from_import_name(&name).map(|set| (handle, set)));
                }
                _ => {}
            }
            previous = token;
        }
        scope
    }
}

impl<'t> Parser<'t> {
    /// The name that a handle gives, unless it is a number.
    pub(super) fn handle_name(&mut self, handle: Token<'t>) -> Result<Option<Symbol>> {
        let text = &handle.text[1..];
        if handle.text.starts_with('^') || text.starts_with(|c: char| c.is_ascii_digit()) {
            return Ok(None);
        }
        Ok(Some(match text.rfind('"') {
            Some(end) => {
                let bytes = self.unquote(handle, &text[..=end])?;
                self.module.add_symbol(bytes)
            }
            None => self
                .module
                .add_symbol(text.split('~').next().unwrap_or(text)),
        }))
    }

    pub(super) fn use_value(&mut self, handle: Token<'t>) -> Value {
        let entry = self.scope.values.entry(handle.text).or_insert_with(|| {
            // Nothing looks through this definition, and either the real one or an error follows.
            let value = self
                .module
                .new_value(None, ValueDef::FunctionParam(id_at(0)), 0);
            (value, State::Used(handle))
        });
        entry.0
    }

    pub(super) fn define_value(
        &mut self,
        handle: Token<'t>,
        ty: Option<Type>,
        def: ValueDef,
        position: usize,
    ) -> Result<Value> {
        let here = self.scope.function;
        let value = match self.scope.values.get(handle.text) {
            _ if self.scope.functions.contains_key(handle.text) => {
                return self.defined_twice(handle);
            }
            Some(&(value, State::Used(_))) => {
                let data = &mut self.module.values[value];
                (data.ty, data.def, data.position) = (ty, def, position as u32);
                value
            }
            Some(&(_, State::Defined(owner))) if owner.is_none() || owner == here => {
                return self.defined_twice(handle);
            }
            // A function may take again a handle that an earlier one had.
            _ => self.module.new_value(ty, def, position),
        };
        self.scope
            .values
            .insert(handle.text, (value, State::Defined(here)));
        Ok(value)
    }

    pub(super) fn use_type(&mut self, handle: Token<'t>) -> Type {
        let placeholder = || {
            (
                self.module.new_type(UNDEFINED_TYPE, &[]),
                State::Used(handle),
            )
        };
        self.scope
            .types
            .entry(handle.text)
            .or_insert_with(placeholder)
            .0
    }

    pub(super) fn define_type(
        &mut self,
        handle: Token<'t>,
        opcode: Opcode,
        operands: Operands,
    ) -> Result<Type> {
        let ty = self.use_type(handle);
        let before = self
            .scope
            .types
            .insert(handle.text, (ty, State::Defined(None)));
        if let Some((_, State::Defined(_))) = before {
            return self.defined_twice(handle);
        }
        self.module.redefine_type(ty, opcode, &operands);
        if !allows_twins(opcode) {
            self.scope
                .inline_types
                .entry((opcode, operands))
                .or_insert(ty);
        }
        Ok(ty)
    }

    pub(super) fn defined_twice<T>(&self, handle: Token<'t>) -> Result<T> {
        self.fail(handle, format_args!("{handle} is defined twice"))
    }

    pub(super) fn inline_type(&mut self, opcode: Opcode, operands: Operands) -> Type {
        let entry = self.scope.inline_types.entry((opcode, operands));
        *entry.or_insert_with_key(|(_, operands)| self.module.new_type(opcode, operands))
    }

    pub(super) fn inline_constant(
        &mut self,
        opcode: Opcode,
        ty: Type,
        operands: Operands,
    ) -> Value {
        let entry = self.scope.inline_constants.entry((opcode, ty, operands));
        *entry.or_insert_with_key(|(_, _, operands)| {
            let inst = self.module.new_global(opcode.into(), Some(ty), operands);
            self.module.result(inst).expect("it has a type")
        })
    }

    pub(super) fn check_all_defined(&mut self) -> Result<()> {
        let values = self.scope.values.values().map(|it| it.1);
        let states = values.chain(self.scope.types.values().map(|it| it.1));
        let undefined = states.filter_map(|state| match state {
            State::Used(handle) => Some(handle),
            State::Defined(_) => None,
        });
        if let Some(handle) = undefined.min_by_key(|handle| handle.start) {
            return self.fail(handle, format_args!("{handle} is not defined"));
        }
        // A vector notes what its element is, and that may have been defined after it.
        for ty in (0..self.module.type_count()).map(id_at) {
            if let TypeKind::Vector { element, count } = self.module.type_kind(ty)
                && self.module.numeric(ty).is_none()
            {
                self.module.redefine_type(
                    ty,
                    Opcode::TypeVector,
                    &[element.into(), Operand::Literal(count)],
                );
            }
        }
        Ok(())
    }
}
