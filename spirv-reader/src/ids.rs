//! What each SPIR-V id has come to mean.

use std::fmt;

use ir_core::hash::FastMap;
use ir_core::{Block, Id as _, Operand};

use crate::annotations::NoteId;
use crate::error::{Result, invalid};

/// An id as the module spells it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Id(pub(crate) u32);

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "%{}", self.0)
    }
}

/// Where an id may be used as an operand: a block of the IR, or one of the constants here. It
/// indexes one table of flags, so that an operand costs a single test.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Scope(u32);

impl Scope {
    pub(crate) const UNDEFINED: Self = Self(0);
    /// The operand is a literal: the label's place among its function's blocks.
    pub(crate) const LABEL: Self = Self(1);
    /// A decoration group or a debug marker, which no operand may name.
    pub(crate) const NOWHERE: Self = Self(2);
    pub(crate) const GLOBAL: Self = Self(3);

    #[inline]
    pub(crate) fn of(block: Block) -> Self {
        Self(Self::GLOBAL.0 + 1 + block.index() as u32)
    }

    #[inline]
    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Entry {
    pub(crate) operand: Operand,
    pub(crate) scope: Scope,
    /// The last of the annotations that wait for the definition.
    pub(crate) notes: Option<NoteId>,
}

const UNDEFINED: Entry = Entry {
    operand: Operand::Literal(0),
    scope: Scope::UNDEFINED,
    notes: None,
};

/// The bound is only a claim, so the dense part is no longer than the module.
pub(crate) struct IdTable {
    dense: Vec<Entry>,
    sparse: FastMap<Id, Entry>,
    bound: u32,
}

impl IdTable {
    pub(crate) fn new(bound: u32, words: usize) -> Self {
        let dense = vec![UNDEFINED; words.min(bound as usize)];
        Self {
            dense,
            sparse: FastMap::default(),
            bound,
        }
    }

    #[inline]
    pub(crate) fn get(&self, id: Id) -> &Entry {
        self.dense
            .get(id.0 as usize)
            .unwrap_or_else(|| self.get_sparse(id))
    }

    #[cold]
    fn get_sparse(&self, id: Id) -> &Entry {
        self.sparse.get(&id).unwrap_or(&UNDEFINED)
    }

    #[inline]
    pub(crate) fn get_mut(&mut self, id: Id) -> Result<&mut Entry> {
        if id.0 != 0 && (id.0 as usize) < self.dense.len() {
            return Ok(&mut self.dense[id.0 as usize]);
        }
        self.get_sparse_mut(id)
    }

    #[cold]
    fn get_sparse_mut(&mut self, id: Id) -> Result<&mut Entry> {
        if id.0 == 0 || id.0 >= self.bound {
            return Err(invalid!(
                "id {id} is not between 0 and the bound, {}",
                self.bound
            ));
        }
        Ok(self.sparse.entry(id).or_insert(UNDEFINED))
    }

    /// Gives `id` its meaning, and returns the annotations that waited for it.
    #[inline(always)]
    pub(crate) fn define(
        &mut self,
        id: Id,
        operand: Operand,
        scope: Scope,
    ) -> Result<Option<NoteId>> {
        let entry = self.get_mut(id)?;
        if entry.scope != Scope::UNDEFINED {
            return Err(defined_twice(id));
        }
        (entry.operand, entry.scope) = (operand, scope);
        Ok(entry.notes)
    }
}

#[cold]
fn defined_twice(id: Id) -> crate::Error {
    invalid!("id {id} is defined twice")
}
