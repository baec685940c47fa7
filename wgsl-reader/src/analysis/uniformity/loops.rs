//! Builds the graph of a loop. Its cycles are in control flow, and in each variable that it changes.

use super::statements::{Builder, Exits};
use crate::arena::Run;
use crate::program::{Behavior, Meaning};
use crate::tree::{Block, Expr, Stmt};

/// The parts of a `loop`, a `for` or a `while`.
#[derive(Clone, Copy)]
pub(super) struct Loop {
    pub stmt: Stmt,
    /// The offset from which the text repeats.
    pub start: u32,
    pub condition: Option<Expr>,
    pub body: Block,
    pub tail: Option<Tail>,
}

/// What runs between iterations.
#[derive(Clone, Copy)]
pub(super) enum Tail {
    Update(Stmt),
    /// It is not empty.
    Continuing(Block),
}

impl Builder<'_> {
    /// Counts as a change each use of a variable that is no load. One too many does no harm.
    pub(super) fn find_changes(&mut self, exprs: Run<Expr>) {
        let program = self.program;
        self.changes.clear();
        for expr in exprs {
            let info = &program[expr];
            let Some(root) = info.root else { continue };
            let span = program.tree[expr].span;
            if let Meaning::Variable(_) = info.meaning
                && self.is_tracked(root)
            {
                self.changes.push((span.start, root));
            }
            if info.is_loaded {
                let name = program.tree[program.tree[expr].first].span.start;
                self.changes.pop_if(|change| *change == (name, root));
            }
        }
    }

    pub(super) fn repeat(&mut self, parts: Loop, mut exits: Exits) {
        let tree = self.program.tree;
        let keyword = &tree.text[tree[parts.stmt].span.range()];
        let changes = &self.changes[self.changes.partition_point(|it| it.0 < parts.start)..];
        let changed = (changes.iter())
            .take_while(|it| it.0 < parts.body.span.end)
            .map(|it| it.1)
            .filter(|&it| tree[it].name.span.start < parts.start);
        let carried = self.contents.enter_loop(changed, &mut self.graph);
        let start = self.graph.open_cycle(self.flow);
        self.flow = start;
        exits.on_break = self.contents.open_join();
        if let Some(condition) = parts.condition {
            self.branch(condition);
            self.contents.arrive(exits.on_break);
        }

        exits.on_continue = self.contents.open_continuing_join();
        let behavior = self.block(parts.body, exits);
        let falls_through = behavior.has(Behavior::NEXT);
        let repeats = falls_through || behavior.has(Behavior::CONTINUE);
        // With no `continuing`, Dawn also goes on from an end of the body that cannot be reached.
        if falls_through || (repeats && keyword == "loop" && parts.tail.is_none()) {
            self.contents.arrive(exits.on_continue);
        }
        // After a loop with no `break`, Dawn goes on from the last of its parts that ends normally.
        let has_no_exit = !self.program[parts.stmt].has(Behavior::NEXT);
        let mut left = Vec::new();
        if has_no_exit && falls_through {
            left = self.contents.snapshot(&carried);
        }
        self.contents.close_join(exits.on_continue, &mut self.graph);

        if repeats && let Some(tail) = parts.tail {
            match tail {
                Tail::Update(update) => self.statement(update, exits),
                Tail::Continuing(block) => _ = self.block(block, exits),
            }
            if has_no_exit && (falls_through || keyword == "for") {
                left = self.contents.snapshot(&carried);
            }
        }
        // For Dawn the control flow of a `while` always comes round again.
        if repeats || keyword == "while" {
            self.graph.close_cycle(start, self.flow);
        }
        self.contents.leave_loop(carried, repeats, &mut self.graph);
        self.contents.close_join(exits.on_break, &mut self.graph);
        for (variable, node) in left {
            self.contents.set(variable, node);
        }
    }
}
