//! Hands out SPIR-V ids, each when it is first mentioned.
//!
//! So the numbering follows the output alone, and not the IR's own ids or what it lists.

use ir_core::{Declaration, Function, IdMap, Module, Operand, Type, Value, ValueDef};

/// An id as the output spells it, or 0 before it is handed out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Id(pub(crate) u32);

impl Id {
    const NONE: Self = Self(0);
}

pub(crate) struct Ids<'m> {
    module: &'m Module,
    next: u32,
    values: IdMap<Value, Id>,
    types: IdMap<Type, Id>,
    functions: IdMap<Function, Id>,
    /// A join's values that need no phi, each with the value that all its edges carry.
    aliases: IdMap<Value, Option<Value>>,
    /// Types and module-level values in the order of their first mention. All must be written.
    pub(crate) mentioned: Vec<Declaration>,
}

impl<'m> Ids<'m> {
    pub(crate) fn new(module: &'m Module) -> Self {
        Self {
            module,
            next: 1,
            values: IdMap::with_len(module.value_count()),
            types: IdMap::with_len(module.type_count()),
            functions: IdMap::new(),
            aliases: IdMap::new(),
            mentioned: Vec::with_capacity(module.declarations().len()),
        }
    }

    pub(crate) fn bound(&self) -> u32 {
        self.next
    }

    #[inline]
    pub(crate) fn fresh(&mut self) -> Id {
        self.fresh_run(1)
    }

    /// The first of `count` ids in a row.
    #[inline]
    pub(crate) fn fresh_run(&mut self, count: usize) -> Id {
        let first = Id(self.next);
        self.next += count as u32;
        first
    }

    /// The id for a value that is being defined.
    #[inline]
    pub(crate) fn define(&mut self, value: Value) -> Id {
        let slot = &mut self.values[value];
        if *slot == Id::NONE {
            *slot = Id(self.next);
            self.next += 1;
        }
        *slot
    }

    #[inline]
    pub(crate) fn value(&mut self, value: Value) -> Id {
        match self.values[value] {
            Id::NONE => self.first_mention(value),
            id => id,
        }
    }

    /// The one word of any operand but a string.
    #[inline(always)]
    pub(crate) fn word(&mut self, operand: Operand) -> Option<u32> {
        match operand {
            Operand::Value(value) => Some(self.value(value).0),
            Operand::Literal(word) => Some(word),
            _ => self.rare_word(operand),
        }
    }

    /// Apart, so that the two common kinds take a plain branch and not a jump through a table.
    #[inline(never)]
    fn rare_word(&mut self, operand: Operand) -> Option<u32> {
        match operand {
            Operand::Type(ty) => Some(self.ty(ty).0),
            Operand::Function(function) => Some(self.function(function).0),
            Operand::Value(_) | Operand::Literal(_) | Operand::String(_) => None,
        }
    }

    #[inline(never)]
    fn first_mention(&mut self, value: Value) -> Id {
        let original = self.original(value);
        if self.values[original] == Id::NONE
            && let ValueDef::Global(inst) = self.module.def(original)
        {
            self.mentioned.push(Declaration::Inst(inst));
        }
        let id = self.define(original);
        self.values[value] = id;
        id
    }

    /// The value that `value` stands for, seen through joins that need no phi.
    #[inline]
    pub(crate) fn original(&self, value: Value) -> Value {
        self.aliases[value].unwrap_or(value)
    }

    pub(crate) fn alias(&mut self, value: Value, original: Value) {
        self.aliases[value] = Some(original);
    }

    #[inline]
    pub(crate) fn ty(&mut self, ty: Type) -> Id {
        match self.types[ty] {
            Id::NONE => self.first_mention_of_type(ty),
            id => id,
        }
    }

    #[inline(never)]
    fn first_mention_of_type(&mut self, ty: Type) -> Id {
        self.mentioned.push(Declaration::Type(ty));
        let id = self.fresh();
        self.types[ty] = id;
        id
    }

    pub(crate) fn function(&mut self, function: Function) -> Id {
        if self.functions[function] == Id::NONE {
            self.functions[function] = self.fresh();
        }
        self.functions[function]
    }
}
