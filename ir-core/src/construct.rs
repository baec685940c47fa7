//! `If`, `Loop` and `Switch`: instructions that own blocks and yield results.

use crate::pool::List;
use crate::{
    Block, BlockOwner, Construct, Inst, InstKind, Join, Jump, Module, MultiInBlock, Op, Operand,
    Terminator, Type, Value, ValueDef,
};

#[derive(Clone)]
pub(crate) struct ConstructData {
    pub(crate) inst: Inst,
    pub(crate) blocks: List<Block>,
    pub(crate) results: List<Value>,
    /// Every jump that was ever made out of this construct, removed ones too.
    pub(crate) edges: List<Inst>,
    pub(crate) hints: List<Operand>,
    pub(crate) default: Option<MultiInBlock>,
    /// Of a `Switch`: the case parameter that each operand after the selector is for.
    pub(crate) case_params: List<Value>,
}

macro_rules! constructs {
    ($($(#[$doc:meta])* $name:ident;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub(crate) Construct);

        impl $name {
            /// The construct, for what all three kinds share.
            #[inline]
            pub fn construct(self) -> Construct {
                self.0
            }

            /// Its instruction.
            #[inline]
            pub fn inst(self, module: &Module) -> Inst {
                self.0.inst(module)
            }
        }

        impl From<$name> for Construct {
            #[inline]
            fn from(construct: $name) -> Self {
                construct.0
            }
        }
    )*};
}

constructs! {
    /// Runs one of two blocks.
    If;
    /// Runs its body and its continuing block in turn, until something leaves it.
    Loop;
    /// Runs the case that has the selector's value, or else the default.
    Switch;
}

/// Which of the three a construct is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ConstructKind {
    /// An `If`.
    If(If),
    /// A `Loop`.
    Loop(Loop),
    /// A `Switch`.
    Switch(Switch),
}

impl Construct {
    /// Its instruction.
    #[inline]
    pub fn inst(self, module: &Module) -> Inst {
        module.constructs[self].inst
    }

    /// Which of the three it is.
    #[inline]
    pub fn kind(self, module: &Module) -> ConstructKind {
        match module.op(self.inst(module)) {
            Op::Ordinary(InstKind::If(construct)) => ConstructKind::If(construct),
            Op::Ordinary(InstKind::Loop(construct)) => ConstructKind::Loop(construct),
            Op::Ordinary(InstKind::Switch(construct)) => ConstructKind::Switch(construct),
            Op::Ordinary(_) | Op::Terminator(_) => unreachable!("control flow is never rewritten"),
        }
    }

    /// The jump that leaves it.
    #[inline]
    pub fn exit(self, module: &Module) -> Jump {
        match self.kind(module) {
            ConstructKind::If(construct) => Jump::ExitIf(construct),
            ConstructKind::Loop(construct) => Jump::ExitLoop(construct),
            ConstructKind::Switch(construct) => Jump::ExitSwitch(construct),
        }
    }

    /// Its blocks: true and false, body and continuing, or the cases in order.
    #[inline]
    pub fn blocks(self, module: &Module) -> &[Block] {
        module.block_pool.get(module.constructs[self].blocks)
    }

    /// Its results.
    #[inline]
    pub fn results(self, module: &Module) -> &[Value] {
        module.value_pool.get(module.constructs[self].results)
    }

    /// Appends a result.
    ///
    /// Exits that exist already still need an argument for it: see [`Module::push_arg`], or use
    /// [`Module::add_join_value`], which does both.
    pub fn add_result(self, module: &mut Module, ty: Type) -> Value {
        let position = module.constructs[self].results.len();
        let result = module.new_value(Some(ty), ValueDef::Result(self), position);
        module
            .value_pool
            .push(&mut module.constructs[self].results, result);
        result
    }

    /// The selection or loop control mask and its parameters, as literals. Empty means `None`.
    #[inline]
    pub fn hints(self, module: &Module) -> &[Operand] {
        module.operand_pool.get(module.constructs[self].hints)
    }

    /// Sets [`Construct::hints`].
    pub fn set_hints(self, module: &mut Module, words: &[u32]) {
        let hints = module
            .operand_pool
            .add(words.iter().map(|&word| Operand::Literal(word)));
        module.constructs[self].hints = hints;
    }

    #[inline]
    fn add_block(self, module: &mut Module) -> Block {
        let position = module.constructs[self].blocks.len();
        let block = module.new_block(BlockOwner::Construct(self), position);
        module
            .block_pool
            .push(&mut module.constructs[self].blocks, block);
        block
    }
}

impl If {
    /// The block that runs when the condition holds.
    #[inline]
    pub fn true_block(self, module: &Module) -> Block {
        self.0.blocks(module)[0]
    }

    /// The block that runs otherwise.
    #[inline]
    pub fn false_block(self, module: &Module) -> Block {
        self.0.blocks(module)[1]
    }

    /// Whether this `If` is the conditional branch that ends a loop's header, and so is written
    /// with no selection merge.
    ///
    /// Such an `If` is the first control flow in a loop's body, one of its blocks only jumps to
    /// the loop's end or its continuing block, nothing exits it, and `unreachable` follows it. A
    /// hint, even `None`, makes an `If` of that shape a selection like any other.
    pub fn is_loop_header_branch(self, module: &Module) -> bool {
        let inst = self.inst(module);
        let only_jumps = |&block: &Block| {
            let first = module.first_inst(block).map(|first| module.op(first));
            matches!(
                first,
                Some(Op::Terminator(Terminator::Jump(
                    Jump::ExitLoop(_) | Jump::Continue(_)
                )))
            )
        };
        let is_body = |block| {
            let parent = module
                .parent_construct(block)
                .map(|parent| parent.kind(module));
            matches!(parent, Some(ConstructKind::Loop(_))) && module.block_position(block) == 0
        };
        let mut before = std::iter::successors(module.prev_inst(inst), |&it| module.prev_inst(it));
        module
            .next_inst(inst)
            .is_some_and(|next| module.op(next) == Terminator::Unreachable.into())
            && module.block_of(inst).is_some_and(is_body)
            && self.0.hints(module).is_empty()
            && self.0.blocks(module).iter().any(only_jumps)
            && module.jumps_to(Join::After(self.0)).next().is_none()
            && before.all(|earlier| module.op(earlier).opcode().is_some())
    }
}

impl Loop {
    /// The block that each iteration starts with.
    #[inline]
    pub fn body(self, module: &Module) -> MultiInBlock {
        MultiInBlock(self.0.blocks(module)[0])
    }

    /// The block that runs between iterations. It also sees the body's parameters.
    #[inline]
    pub fn continuing(self, module: &Module) -> MultiInBlock {
        MultiInBlock(self.0.blocks(module)[1])
    }
}

impl Switch {
    /// The cases, in the order in which one falls into the next.
    pub fn cases(self, module: &Module) -> impl ExactSizeIterator<Item = MultiInBlock> + '_ {
        self.0
            .blocks(module)
            .iter()
            .map(|&block| MultiInBlock(block))
    }

    /// The case at `position`.
    #[inline]
    pub fn case(self, module: &Module, position: usize) -> Option<MultiInBlock> {
        self.0
            .blocks(module)
            .get(position)
            .map(|&block| MultiInBlock(block))
    }

    /// Appends a case for the given values of the selector, each zero-extended from its width.
    pub fn add_case(self, module: &mut Module, selectors: &[u64]) -> MultiInBlock {
        let block = self.0.add_block(module);
        module.blocks[block].selectors = module.selector_pool.add_slice(selectors);
        MultiInBlock(block)
    }

    /// Removes the cases that `keep` refuses, with their instructions. The default must stay, and
    /// no case that stays may fall into one that goes.
    pub fn retain_cases(self, module: &mut Module, mut keep: impl FnMut(MultiInBlock) -> bool) {
        let (kept, removed): (Vec<_>, Vec<_>) = self.cases(module).partition(|&case| keep(case));
        for case in removed {
            while let Some(inst) = module.last_inst(case.0) {
                module.remove(inst);
            }
            module.retain_join_values(Join::Start(case), |_| false);
        }
        for (position, case) in kept.iter().enumerate() {
            module.blocks[case.0].position = position as u32;
        }
        module.constructs[self.0].blocks = module.block_pool.add(kept.iter().map(|case| case.0));
    }

    /// The values of the selector that choose `case`.
    #[inline]
    pub fn selectors(self, module: &Module, case: MultiInBlock) -> &[u64] {
        module.selector_pool.get(module.blocks[case.0].selectors)
    }

    /// The case that runs when no other is chosen. Every valid `Switch` has one.
    #[inline]
    pub fn default_case(self, module: &Module) -> Option<MultiInBlock> {
        module.constructs[self.0].default
    }

    /// Makes one of the cases the default.
    pub fn set_default_case(self, module: &mut Module, case: MultiInBlock) {
        module.constructs[self.0].default = Some(case);
    }
}

impl Module {
    /// Makes an `If` with two empty blocks. Its instruction is in no block yet.
    pub fn create_if(&mut self, condition: Value) -> If {
        If(self.new_construct(|id| InstKind::If(If(id)), &[condition.into()], 2))
    }

    /// Makes a `Loop` with an empty body and continuing block.
    pub fn create_loop(&mut self) -> Loop {
        Loop(self.new_construct(|id| InstKind::Loop(Loop(id)), &[], 2))
    }

    /// Makes a `Switch` with no cases.
    pub fn create_switch(&mut self, selector: Value) -> Switch {
        Switch(self.new_construct(|id| InstKind::Switch(Switch(id)), &[selector.into()], 0))
    }

    #[inline]
    fn new_construct(
        &mut self,
        kind: impl FnOnce(Construct) -> InstKind,
        operands: &[Operand],
        blocks: usize,
    ) -> Construct {
        let inst = self.new_inst(kind(self.constructs.next_id()).into(), None, operands);
        let construct = self.constructs.alloc(ConstructData {
            inst,
            blocks: List::default(),
            results: List::default(),
            edges: List::default(),
            hints: List::default(),
            default: None,
            case_params: List::default(),
        });
        for _ in 0..blocks {
            construct.add_block(self);
        }
        construct
    }
}
