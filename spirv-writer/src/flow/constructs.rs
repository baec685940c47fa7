//! The headers, inner blocks and merge blocks of `If`, `Loop` and `Switch`.

use ir_core::{
    Block, Construct, ConstructKind, If, Inst, Join, Jump, Loop, Op, Opcode, Switch, Terminator,
    TypeKind,
};

use super::joins::Target;
use crate::Error;
use crate::error::Result;
use crate::ids::Id;
use crate::writer::Writer;

/// The words of a loop header's phi, whose last two are the back edge's.
const HEADER_PHI_WORDS: usize = 7;

/// An open construct.
pub(super) struct Frame {
    pub(super) construct: Construct,
    pub(super) merge: Target,
    /// A loop's continue target, or the next case.
    pub(super) next: Target,
    /// The block that holds the merge instruction.
    pub(super) header: Id,
    /// The labels of an `If`'s or a `Switch`'s blocks run on from this one.
    first_label: Id,
    /// Blocks that only jump, so that the header takes that edge itself.
    elided: [Option<Block>; 2],
    /// Where a loop header's phis start in the code.
    phis_at: usize,
    /// A loop header's own branch has no merge block.
    pub(super) has_merge: bool,
}

impl Writer<'_> {
    #[inline]
    fn push_frame(&mut self, construct: Construct, first_label: Id, merge: Option<Id>) {
        self.flow.depths[construct] = self.flow.frames.len() as u32;
        self.flow.frames.push(Frame {
            construct,
            merge: Target::new(merge.unwrap_or_default()),
            next: Target::default(),
            header: self.flow.label,
            first_label,
            elided: [None; 2],
            phis_at: 0,
            has_merge: merge.is_some(),
        });
    }

    #[inline]
    pub(super) fn top(&mut self) -> &mut Frame {
        self.flow.frames.last_mut().expect("a construct is open")
    }

    /// The jump that is all of `block`, if nothing else is there.
    #[inline]
    fn only_jump(&self, block: Block) -> Option<(Inst, Jump)> {
        let first = self.module.first_inst(block)?;
        match self.module.op(first) {
            Op::Terminator(Terminator::Jump(jump)) => Some((first, jump)),
            Op::Terminator(_) | Op::Ordinary(_) => None,
        }
    }

    fn write_selection_merge(&mut self, construct: Construct, merge: Id) {
        let control = construct
            .hints(self.module)
            .first()
            .and_then(|hint| hint.literal());
        self.out
            .code
            .emit(Opcode::SelectionMerge, [merge.0, control.unwrap_or(0)]);
    }

    pub(super) fn open_if(&mut self, inst: Inst, construct: If) -> Result<()> {
        let module = self.module;
        let is_header = self.flow.in_header && construct.is_loop_header_branch(module);
        if !is_header {
            self.leave_header();
        }
        self.mark(module.location(inst));
        let first_label = self.ids.fresh_run(2);
        let merge = (!is_header).then(|| self.ids.fresh());
        match merge {
            Some(merge) => self.write_selection_merge(construct.into(), merge),
            None => self.write_loop_merge(),
        }
        self.push_frame(construct.into(), first_label, merge);

        // Two edges from one block to another could not differ in a phi, so one keeps its block.
        let mut labels = [first_label, Id(first_label.0 + 1)];
        let mut taken = None;
        for (position, &block) in construct
            .construct()
            .blocks(module)
            .iter()
            .enumerate()
            .rev()
        {
            if let Some((exit, jump)) = self.only_jump(block)
                && (is_header || jump == Jump::ExitIf(construct))
                && taken.replace(jump) != Some(jump)
            {
                labels[position] = self.add_jump(exit, jump)?;
                self.top().elided[position] = Some(block);
            }
        }
        self.write_fork(inst, true, labels[0], labels[1])
    }

    pub(super) fn open_loop(&mut self, inst: Inst, construct: Loop) -> Result<()> {
        let module = self.module;
        let (before, header) = (self.flow.label, self.ids.fresh());
        self.branch_to(header);
        self.begin_block(header);
        let (continuing, merge) = (self.ids.fresh(), self.ids.fresh());
        self.push_frame(construct.into(), header, Some(merge));
        self.top().next = Target::new(continuing);
        self.top().phis_at = self.out.code.words.len();
        self.flow.in_header = true;

        let body = construct.body(module);
        for &param in body.params(module) {
            let initial = self.edge_arg(inst, Join::Start(body), param)?;
            let (ty, id) = (self.ids.ty(module.type_of(param)), self.ids.define(param));
            self.out.code.emit(
                Opcode::Phi,
                [ty.0, id.0, self.ids.value(initial).0, before.0, 0, 0],
            );
            self.annotate(self.module, param, id);
        }
        Ok(())
    }

    fn write_loop_merge(&mut self) {
        self.flow.in_header = false;
        let frame = self.top();
        let (construct, labels) = (frame.construct, [frame.merge.label.0, frame.next.label.0]);
        let start = self.out.code.begin(Opcode::LoopMerge, labels);
        match construct.hints(self.module) {
            [] => self.out.code.words.push(0),
            hints => self
                .out
                .code
                .push_operands(hints, &mut self.ids, self.module),
        }
        self.out.code.end(start);
    }

    /// Ends the block with a branch, after the `OpLoopMerge` if it is a loop's header.
    #[inline]
    pub(super) fn branch_to(&mut self, label: Id) {
        if self.flow.in_header {
            self.write_loop_merge();
        }
        self.out.code.emit(Opcode::Branch, [label.0]);
    }

    /// A header can end only in a plain or conditional branch, so anything else needs a new block.
    #[inline]
    pub(super) fn leave_header(&mut self) {
        if self.flow.in_header {
            let construct = self.top().construct;
            self.mark(self.module.location(construct.inst(self.module)));
            let body = self.ids.fresh();
            self.branch_to(body);
            self.begin_block(body);
        }
    }

    /// Completes the header's phis with what `inst` passes, and returns the header's label.
    pub(super) fn add_back_edge(&mut self, inst: Inst, target: Loop) -> Result<Id> {
        let frame = self
            .flow
            .frames
            .last()
            .filter(|frame| frame.construct == target.into());
        let frame = frame.ok_or(Error::invalid(
            "a back edge stands outside its continuing block",
        ))?;
        let (header, phis_at, body) = (frame.header, frame.phis_at, target.body(self.module));
        for (position, &param) in body.params(self.module).iter().enumerate() {
            let arg = self.edge_arg(inst, Join::Start(body), param)?;
            let end = phis_at + (position + 1) * HEADER_PHI_WORDS;
            self.out.code.words[end - 2..end]
                .copy_from_slice(&[self.ids.value(arg).0, self.flow.label.0]);
        }
        Ok(header)
    }

    pub(super) fn open_switch(&mut self, inst: Inst, construct: Switch) -> Result<()> {
        let module = self.module;
        self.leave_header();
        self.mark(module.location(inst));
        let (first_label, merge) = (
            self.ids.fresh_run(construct.cases(module).len()),
            self.ids.fresh(),
        );
        self.write_selection_merge(construct.into(), merge);
        self.push_frame(construct.into(), first_label, Some(merge));
        self.top().next = Target::new(first_label);

        let exit = Jump::ExitSwitch(construct);
        let elided = construct.cases(module).find_map(|case| {
            let is_bare = case
                .params(module)
                .iter()
                .all(|&param| module.annotations(param).is_empty())
                && module.jumps_to(Join::Start(case)).next().is_none();
            let (inst, _) = self
                .only_jump(case.block())
                .filter(|&(_, jump)| is_bare && jump == exit)?;
            Some((case, inst))
        });
        if let Some((case, jump)) = elided {
            for &param in case.params(module) {
                let initial = self.edge_arg(inst, Join::Start(case), param)?;
                self.ids.alias(param, initial);
            }
            self.add_jump(jump, exit)?;
            self.top().elided[0] = Some(case.block());
        }
        let label = |block| match elided {
            Some((elided, _)) if elided.block() == block => merge.0,
            _ => first_label.0 + module.block_position(block) as u32,
        };

        let selector = self.arg_id(inst, 0)?;
        let ty = module
            .try_type_of(module.arg(inst, 0))
            .map(|ty| module.type_kind(ty));
        let (Some(TypeKind::Scalar(scalar)), Some(default)) = (ty, construct.default_case(module))
        else {
            return Err(Error::invalid(
                "a switch lacks an integer selector or a default case",
            ));
        };
        let code = &mut self.out.code;
        let start = code.begin(Opcode::Switch, [selector.0, label(default.block())]);
        for case in construct.cases(module) {
            for &bits in construct.selectors(module, case) {
                code.words
                    .extend(scalar.literal_words(bits).chain([label(case.block())]));
            }
        }
        code.end(start);
        Ok(())
    }

    #[inline]
    pub(super) fn is_elided(&self, block: Block) -> bool {
        self.flow
            .frames
            .last()
            .is_some_and(|frame| frame.elided.contains(&Some(block)))
    }

    pub(super) fn enter_block(&mut self, block: Block) -> Result<()> {
        let (module, frame) = (self.module, self.top());
        let position = module.block_position(block);
        let label = Id(frame.first_label.0 + position as u32);
        match frame.construct.kind(module) {
            ConstructKind::If(_) => self.begin_block(label),
            // The body starts in the header.
            ConstructKind::Loop(_) if position == 0 => {}
            ConstructKind::Loop(construct) => {
                let target = std::mem::take(&mut frame.next);
                self.flow.continuing += 1;
                self.begin_join(Join::Start(construct.continuing(module)), &target)?;
            }
            ConstructKind::Switch(construct) => {
                let mut target = std::mem::replace(&mut frame.next, Target::new(Id(label.0 + 1)));
                target.label = label;
                if let Some(case) = construct.case(module, position) {
                    let is_chosen = construct.default_case(module) == Some(case)
                        || !construct.selectors(module, case).is_empty();
                    if is_chosen {
                        target.add_edge(frame.header, Some(construct.inst(module)));
                    }
                    self.begin_join(Join::Start(case), &target)?;
                }
            }
        }
        Ok(())
    }

    pub(super) fn close_construct(&mut self) -> Result<()> {
        let frame = self.flow.frames.pop().expect("a construct is open");
        if let ConstructKind::Loop(_) = frame.construct.kind(self.module) {
            self.flow.continuing -= 1;
        }
        if frame.has_merge {
            return self.begin_join(Join::After(frame.construct), &frame.merge);
        }
        // No block follows a loop header's branch, so the `unreachable` there is not written.
        self.flow.label = Id::default();
        Ok(())
    }
}
