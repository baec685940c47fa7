//! The open blocks at a point of the text, which say where a jump with no label goes.

use crate::{Block, ConstructKind, If, Jump, Loop, Module, Switch};

/// The innermost construct of each kind around a block.
#[derive(Clone, Copy, Default)]
struct Around {
    r#if: Option<If>,
    r#loop: Option<Loop>,
    /// With the position of the open case.
    switch: Option<(Switch, usize)>,
}

impl Around {
    fn within(mut self, module: &Module, block: Block) -> Self {
        match module.parent_construct(block).map(|it| it.kind(module)) {
            Some(ConstructKind::If(it)) => self.r#if = Some(it),
            Some(ConstructKind::Loop(it)) => self.r#loop = Some(it),
            Some(ConstructKind::Switch(it)) => {
                self.switch = Some((it, module.block_position(block)))
            }
            None => {}
        }
        self
    }

    /// `cases_ahead` is how far past the open case a `fallthrough` goes.
    fn jump(self, module: &Module, keyword: &str, cases_ahead: usize) -> Option<Jump> {
        Some(match keyword {
            "exit_if" => Jump::ExitIf(self.r#if?),
            "exit_loop" => Jump::ExitLoop(self.r#loop?),
            "continue" => Jump::Continue(self.r#loop?),
            "exit_switch" => Jump::ExitSwitch(self.switch?.0),
            "fallthrough" => {
                let (switch, position) = self.switch?;
                Jump::Fallthrough(switch.case(module, position + cases_ahead)?)
            }
            _ => return None,
        })
    }
}

#[derive(Default)]
pub(super) struct Nest(Vec<(Block, Around)>);

impl Nest {
    pub(super) fn enter(&mut self, module: &Module, block: Block) {
        self.0.push((block, self.around().within(module, block)));
    }

    pub(super) fn leave(&mut self) {
        self.0.pop();
    }

    /// The innermost open block.
    pub(super) fn block(&self) -> Option<Block> {
        self.0.last().map(|&(block, _)| block)
    }

    /// How many blocks are open, the function's top block too.
    pub(super) fn depth(&self) -> usize {
        self.0.len()
    }

    fn around(&self) -> Around {
        self.0.last().map(|&(_, around)| around).unwrap_or_default()
    }

    pub(super) fn innermost_loop(&self) -> Option<Loop> {
        self.around().r#loop
    }

    /// What `keyword` means here.
    pub(super) fn jump(&self, module: &Module, keyword: &str) -> Option<Jump> {
        self.around().jump(module, keyword, 1)
    }
}

/// What `keyword` means when it names a block: that case, or that block's construct.
pub(super) fn labelled_jump(module: &Module, keyword: &str, block: Block) -> Option<Jump> {
    Around::default()
        .within(module, block)
        .jump(module, keyword, 0)
}
