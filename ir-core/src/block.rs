//! Blocks, and the order of instructions in them. Every edit here takes constant time.

use crate::pool::List;
use crate::{Block, Construct, Function, Inst, Module, Op, Terminator, Type, Value, ValueDef};

#[derive(Clone)]
pub(crate) struct BlockData {
    pub(crate) owner: BlockOwner,
    /// Its place among its construct's blocks.
    pub(crate) position: u32,
    pub(crate) first: Option<Inst>,
    pub(crate) last: Option<Inst>,
    pub(crate) params: List<Value>,
    /// Every jump that was ever made to this block, removed ones too.
    pub(crate) edges: List<Inst>,
    pub(crate) selectors: List<u64>,
}

/// What a block belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BlockOwner {
    /// It is this function's top block.
    Function(Function),
    /// It is one of this construct's blocks.
    Construct(Construct),
}

/// A block that more than one edge can enter, and which so has parameters: a loop's body, its
/// continuing block, or a case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct MultiInBlock(pub(crate) Block);

impl MultiInBlock {
    /// The block itself.
    #[inline]
    pub fn block(self) -> Block {
        self.0
    }

    /// Appends a parameter, which records this block as its definition.
    ///
    /// Edges that exist already still need an argument for it: see [`Module::push_arg`], or use
    /// [`Module::add_join_value`], which does both.
    pub fn add_param(self, module: &mut Module, ty: Type) -> Value {
        let position = module.blocks[self.0].params.len();
        let param = module.new_value(Some(ty), ValueDef::BlockParam(self), position);
        module
            .value_pool
            .push(&mut module.blocks[self.0].params, param);
        param
    }

    /// The parameters.
    #[inline]
    pub fn params(self, module: &Module) -> &[Value] {
        module.block_params(self.0)
    }

    /// The `Loop` or `Switch` that owns it.
    #[inline]
    pub fn construct(self, module: &Module) -> Construct {
        module
            .parent_construct(self.0)
            .expect("only constructs make blocks with parameters")
    }
}

impl From<MultiInBlock> for Block {
    #[inline]
    fn from(block: MultiInBlock) -> Self {
        block.0
    }
}

/// A place between instructions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// Before all that a block holds.
    Start(Block),
    /// After all that a block holds, its terminator too.
    End(Block),
    /// Just before an instruction that is in a block.
    Before(Inst),
    /// Just after an instruction that is in a block.
    After(Inst),
}

impl Module {
    #[inline]
    pub(crate) fn new_block(&mut self, owner: BlockOwner, position: usize) -> Block {
        self.blocks.alloc(BlockData {
            owner,
            position: position as u32,
            first: None,
            last: None,
            params: List::default(),
            edges: List::default(),
            selectors: List::default(),
        })
    }

    /// What a block belongs to.
    #[inline]
    pub fn owner(&self, block: Block) -> BlockOwner {
        self.blocks[block].owner
    }

    /// The construct that a block belongs to, or `None` for a function's top block.
    #[inline]
    pub fn parent_construct(&self, block: Block) -> Option<Construct> {
        match self.owner(block) {
            BlockOwner::Construct(construct) => Some(construct),
            BlockOwner::Function(_) => None,
        }
    }

    /// A block's place among its construct's blocks.
    #[inline]
    pub fn block_position(&self, block: Block) -> usize {
        self.blocks[block].position as usize
    }

    /// A block's parameters. Only a [`MultiInBlock`] has any.
    #[inline]
    pub fn block_params(&self, block: Block) -> &[Value] {
        self.value_pool.get(self.blocks[block].params)
    }

    /// The block that an instruction is in.
    #[inline]
    pub fn block_of(&self, inst: Inst) -> Option<Block> {
        self.insts[inst].block
    }

    /// The function that an instruction is in. This takes a step for each level of nesting.
    pub fn function_of(&self, mut inst: Inst) -> Option<Function> {
        loop {
            match self.owner(self.block_of(inst)?) {
                BlockOwner::Function(function) => return Some(function),
                BlockOwner::Construct(construct) => inst = construct.inst(self),
            }
        }
    }

    /// A block's first instruction.
    #[inline]
    pub fn first_inst(&self, block: Block) -> Option<Inst> {
        self.blocks[block].first
    }

    /// A block's last instruction.
    #[inline]
    pub fn last_inst(&self, block: Block) -> Option<Inst> {
        self.blocks[block].last
    }

    /// The next instruction in the same block.
    #[inline]
    pub fn next_inst(&self, inst: Inst) -> Option<Inst> {
        self.insts[inst].next
    }

    /// The previous instruction in the same block.
    #[inline]
    pub fn prev_inst(&self, inst: Inst) -> Option<Inst> {
        self.insts[inst].prev
    }

    /// A block's own instructions in order, its terminator too.
    #[inline]
    pub fn insts(&self, block: Block) -> impl Iterator<Item = Inst> + Clone + '_ {
        std::iter::successors(self.first_inst(block), |&inst| self.next_inst(inst))
    }

    /// A block's terminator. A function's top block may have none.
    #[inline]
    pub fn terminator(&self, block: Block) -> Option<(Inst, Terminator)> {
        let last = self.last_inst(block)?;
        match self.op(last) {
            Op::Terminator(terminator) => Some((last, terminator)),
            Op::Ordinary(_) => None,
        }
    }

    /// Puts an instruction at `place`. One that is in a block already moves, with all it owns.
    #[inline]
    pub fn insert(&mut self, place: Place, inst: Inst) {
        if self.block_of(inst).is_some() {
            if place == Place::Before(inst) || place == Place::After(inst) {
                return;
            }
            self.unlink(inst);
        }
        let anchored = |anchor| self.block_of(anchor).expect("the anchor is in a block");
        let (block, prev, next) = match place {
            Place::Start(block) => (block, None, self.first_inst(block)),
            Place::End(block) => (block, self.last_inst(block), None),
            Place::Before(next) => (anchored(next), self.prev_inst(next), Some(next)),
            Place::After(prev) => (anchored(prev), Some(prev), self.next_inst(prev)),
        };
        let data = &mut self.insts[inst];
        (data.block, data.prev, data.next) = (Some(block), prev, next);
        self.link(block, prev, next, Some(inst), Some(inst));
    }

    /// Removes an instruction for good, with all it owns. Its results must have no uses left.
    pub fn remove(&mut self, inst: Inst) {
        if let Some(construct) = self.op(inst).construct() {
            let blocks = construct.blocks(self).iter();
            let inner: Vec<_> = blocks.flat_map(|&block| self.walk(block)).collect();
            inner.into_iter().for_each(|inner| self.discard(inner));
        }
        self.discard(inst);
    }

    /// Without operands and without a block, it is no longer a use or an edge.
    fn discard(&mut self, inst: Inst) {
        self.unlink(inst);
        self.insts[inst].operands = List::default();
    }

    fn unlink(&mut self, inst: Inst) {
        let data = &mut self.insts[inst];
        if let Some(block) = data.block.take() {
            let (prev, next) = (data.prev.take(), data.next.take());
            self.link(block, prev, next, next, prev);
        }
    }

    /// Points the two sides of a gap at `after_prev` and `before_next`.
    #[inline]
    fn link(
        &mut self,
        block: Block,
        prev: Option<Inst>,
        next: Option<Inst>,
        after_prev: Option<Inst>,
        before_next: Option<Inst>,
    ) {
        match prev {
            Some(prev) => self.insts[prev].next = after_prev,
            None => self.blocks[block].first = after_prev,
        }
        match next {
            Some(next) => self.insts[next].prev = before_next,
            None => self.blocks[block].last = before_next,
        }
    }
}
