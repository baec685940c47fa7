//! Which of the IR's blocks are open, and when the others were.

use ir_core::Id as _;
use ir_core::{Block, Inst, Module};

use crate::ids::Scope;

/// A moment of the reading, counted in instructions made.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Time(u32);

impl Time {
    #[inline]
    pub(super) fn now(module: &Module) -> Self {
        Self(module.inst_count() as u32)
    }

    pub(super) fn of(inst: Inst) -> Self {
        Self(inst.index() as u32)
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Span {
    is_open: bool,

    pub(super) opened: Time,
    pub(super) closed: Time,
}

pub(crate) struct Scopes {
    spans: Vec<Span>,
    /// The block that instructions are appended to.
    current: Option<Block>,
}

impl Scopes {
    pub(super) fn new() -> Self {
        let mut spans = Vec::with_capacity(32);
        spans.resize(Scope::GLOBAL.index(), Span::default());
        spans.push(Span {
            is_open: true,
            ..Span::default()
        });
        Self {
            spans,
            current: None,
        }
    }

    #[inline]
    pub(crate) fn is_open(&self, scope: Scope) -> bool {
        self.spans
            .get(scope.index())
            .is_some_and(|span| span.is_open)
    }

    pub(super) fn span(&self, scope: Scope) -> Span {
        self.spans.get(scope.index()).copied().unwrap_or_default()
    }

    #[inline]
    pub(crate) fn block(&self) -> Block {
        self.current.expect("a function's body is being read")
    }

    #[inline]
    pub(crate) fn current(&self) -> Scope {
        Scope::of(self.block())
    }

    #[inline]
    pub(super) fn open(&mut self, block: Block, module: &Module) {
        let index = Scope::of(block).index();
        if index >= self.spans.len() {
            self.spans.resize(index + 1, Span::default());
        }
        let now = Time::now(module);
        self.spans[index] = Span {
            is_open: true,

            opened: now,
            closed: now,
        };
        self.current = Some(block);
    }

    /// Closes the current block, and goes back to the one that holds its construct.
    #[inline]
    pub(super) fn close(&mut self, module: &Module) {
        let block = self.block();
        let span = &mut self.spans[Scope::of(block).index()];
        (span.is_open, span.closed) = (false, Time::now(module));
        self.current = module
            .parent_construct(block)
            .and_then(|it| module.block_of(it.inst(module)));
    }
}
