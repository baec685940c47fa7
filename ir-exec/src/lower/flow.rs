//! Constructs, jumps and calls, as labels. The walk keeps its own stack, so depth costs none.

use ir_core::{
    Block, Construct, Function, IdMap, If, Inst, InstKind, Join, Jump, Loop, Op, Step, Switch,
    Terminator, Value,
};

use super::Lowerer;
use crate::alu::Alu;
use crate::error::{Result, unsupported};
use crate::graph::{Label, Word};

#[derive(Default)]
pub(super) struct Flow {
    starts: IdMap<Block, Start>,
    ends: IdMap<Construct, Option<Label>>,
    calls: Vec<Call>,
    is_running: IdMap<Function, bool>,
    /// Each loop so far, by the label that ends it.
    pub(super) loops: Vec<(Label, Inst)>,
}

impl Flow {
    /// The calls that are being lowered, the innermost first.
    pub(super) fn callers(&self) -> impl Iterator<Item = Inst> {
        self.calls.iter().rev().filter_map(|it| it.inst)
    }
}

/// How lanes come to a block.
#[derive(Clone, Copy, Default)]
enum Start {
    /// From the code just before it.
    #[default]
    Here,
    At(Label),
    /// It is only a jump, which its `If` has made itself.
    Skipped,
}

struct Call {
    /// `None` for the entry point.
    inst: Option<Inst>,
    function: Function,
    end: Label,
}

impl Lowerer<'_> {
    /// Lowers a function and all that it calls. Its returns go to `end`.
    pub(super) fn run_function(&mut self, function: Function, end: Label) -> Result<()> {
        let module = self.module;
        let mut next = Some(self.begin_call(None, function, end)?);
        while let Some(step) = next {
            self.spend(1)?;
            next = match step {
                Step::Enter(block) => self.enter(block)?,
                Step::Inst(inst) if !self.b.is_reachable() => {
                    module.block_of(inst).map(Step::Leave)
                }
                Step::Inst(inst) => (self.check_before(inst))
                    .and_then(|()| match module.op(inst) {
                        Op::Ordinary(kind) => self.ordinary(inst, kind),
                        Op::Terminator(terminator) => self
                            .terminator(inst, terminator)
                            .map(|()| module.next_step(step)),
                    })
                    .map_err(|error| error.at_site(module, inst))?,
                Step::Leave(block) if module.parent_construct(block).is_none() => {
                    self.end_call()?
                }
                Step::Leave(_) => module.next_step(step),
                Step::End(construct) => {
                    self.place(self.end_of(construct), construct.results(module))?;
                    module.next_step(step)
                }
            };
        }
        Ok(())
    }

    fn end_of(&self, construct: Construct) -> Label {
        self.flow.ends[construct].expect("the construct is open")
    }

    fn enter(&mut self, block: Block) -> Result<Option<Step>> {
        match self.flow.starts[block] {
            Start::Here => {}
            Start::At(label) => self.place(label, self.module.block_params(block))?,
            Start::Skipped => return Ok(Some(Step::Leave(block))),
        }
        Ok(self.module.next_step(Step::Enter(block)))
    }

    fn place(&mut self, label: Label, values: &[Value]) -> Result<()> {
        self.b
            .place(label)
            .map_or(Ok(()), |words| self.receive(values, &words))
    }

    fn receive(&mut self, values: &[Value], mut words: &[Word]) -> Result<()> {
        for &value in values {
            let own;
            (own, words) =
                words.split_at(self.layouts.word_count(self.module.type_of(value))? as usize);
            self.define(value, own)?;
        }
        Ok(())
    }

    /// The words that pass `args` to `receivers`.
    fn pass(
        &mut self,
        receivers: &[Value],
        args: impl IntoIterator<Item = Value> + Clone,
    ) -> Result<Vec<Word>> {
        for (&receiver, arg) in receivers.iter().zip(args.clone()) {
            self.carry(receiver, arg)?;
        }
        self.all_words(args)
    }

    fn edge_words(&mut self, edge: Inst, join: Join) -> Result<Vec<Word>> {
        let module = self.module;
        self.pass(
            module.join_values(join),
            module
                .edge_args(edge, join)
                .iter()
                .filter_map(|it| it.value()),
        )
    }

    fn jump(&mut self, edge: Inst, join: Join, condition: Option<(Word, bool)>) -> Result<()> {
        let label = match join {
            Join::After(construct) => self.end_of(construct),
            Join::Start(block) if let Start::At(label) = self.flow.starts[block.block()] => label,
            Join::Start(_) => unreachable!("a block that is jumped to has a label"),
        };
        let words = self.edge_words(edge, join)?;
        self.b.jump(label, condition, &words);
        Ok(())
    }

    /// Gives the next step.
    fn ordinary(&mut self, inst: Inst, kind: InstKind) -> Result<Option<Step>> {
        let module = self.module;
        match kind {
            InstKind::If(branch) => self.begin_if(inst, branch)?,
            InstKind::Loop(looping) => self.begin_loop(inst, looping)?,
            InstKind::Switch(switch) => self.begin_switch(inst, switch)?,
            InstKind::BranchIf { when, jump } => {
                let condition = self.word(module.arg(inst, 0))?;
                self.jump(inst, jump.target(module), Some((condition, when)))?;
            }
            InstKind::Discard => self.b.jump(Label::END, None, &[]),
            InstKind::Call => {
                let callee = module.operands(inst)[0]
                    .function()
                    .expect("a call starts with its function");
                return self
                    .begin_call(Some(inst), callee, self.b.label())
                    .map(Some);
            }
            InstKind::Demote
            | InstKind::Var
            | InstKind::Load
            | InstKind::Store
            | InstKind::Access { .. }
            | InstKind::Builtin(_)
            | InstKind::Spirv(_) => self.measured_instruction(inst, kind)?,
        }
        Ok(module.next_step(Step::Inst(inst)))
    }

    fn terminator(&mut self, inst: Inst, terminator: Terminator) -> Result<()> {
        let module = self.module;
        match terminator {
            Terminator::Return => {
                let call = self.flow.calls.last().expect("a function is running");
                let (result, end) = (call.inst.and_then(|it| module.result(it)), call.end);
                let words = self.pass(result.as_slice(), module.args(inst))?;
                self.b.jump(end, None, &words);
            }
            Terminator::Jump(jump) => self.jump(inst, jump.target(module), None)?,
            Terminator::NextIteration(looping) => self.repeat(inst, looping)?,
            Terminator::BreakIf { when, target } => {
                let condition = self.word(module.arg(inst, 0))?;
                self.jump(inst, Join::After(target.into()), Some((condition, when)))?;
                self.repeat(inst, target)?;
            }
            Terminator::TerminateInvocation | Terminator::Unreachable => {
                self.b.jump(Label::END, None, &[])
            }
            Terminator::EndInvocation(opcode) => return unsupported(format_args!("Op{opcode}")),
        }
        Ok(())
    }

    fn repeat(&mut self, edge: Inst, looping: Loop) -> Result<()> {
        let words = self.edge_words(edge, Join::Start(looping.body(self.module)))?;
        self.b.repeat(self.end_of(looping.into()), &words);
        Ok(())
    }

    fn begin_if(&mut self, inst: Inst, branch: If) -> Result<()> {
        let module = self.module;
        let condition = self.word(module.arg(inst, 0))?;
        let [yes, no] = [branch.true_block(module), branch.false_block(module)];
        self.flow.ends[branch.construct()] = Some(self.b.label());
        (self.flow.starts[yes], self.flow.starts[no]) = (Start::Here, Start::Here);
        let only_jump = |block| -> Option<(Inst, Jump)> {
            let first = module
                .first_inst(block)
                .filter(|&it| module.next_inst(it).is_none())?;
            Some((first, module.op(first).jump()?))
        };
        for (block, when) in [(yes, true), (no, false)] {
            if let Some((edge, jump)) = only_jump(block) {
                self.flow.starts[block] = Start::Skipped;
                return self.jump(edge, jump.target(module), Some((condition, when)));
            }
        }
        let otherwise = self.b.label();
        self.flow.starts[no] = Start::At(otherwise);
        self.b.jump(otherwise, Some((condition, false)), &[]);
        Ok(())
    }

    fn begin_loop(&mut self, inst: Inst, looping: Loop) -> Result<()> {
        let (body, end) = (looping.body(self.module), self.b.label());
        self.flow.ends[looping.construct()] = Some(end);
        self.flow.loops.push((end, inst));
        let first = self.edge_words(inst, Join::Start(body))?;
        self.receive(body.params(self.module), &self.b.open_loop(end, &first))?;
        self.flow.starts[looping.continuing(self.module).block()] = Start::At(self.b.label());
        Ok(())
    }

    fn begin_switch(&mut self, inst: Inst, switch: Switch) -> Result<()> {
        let (module, b) = (self.module, self.b);
        let selector = self.words(module.arg(inst, 0))?;
        self.flow.ends[switch.construct()] = Some(b.label());
        let default = switch.default_case(module);
        for case in switch
            .cases(module)
            .filter(|&it| Some(it) != default)
            .chain(default)
        {
            let label = b.label();
            self.flow.starts[case.block()] = Start::At(label);
            let matches = |&bits: &u64| {
                let halves = selector.iter().zip([bits as u32, (bits >> 32) as u32]);
                let equal = halves.map(|(&word, half)| b.alu(Alu::Eq, &[word, b.constant(half)]));
                equal.fold(b.constant(!0), |all, it| b.alu(Alu::And, &[it, all]))
            };
            let any = || {
                switch
                    .selectors(module, case)
                    .iter()
                    .map(matches)
                    .fold(b.constant(0), |any, it| b.alu(Alu::Or, &[it, any]))
            };
            let condition = (Some(case) != default).then(|| (any(), true));
            let mut words = Vec::new();
            for &param in case.params(module) {
                words.extend(match module.initial_value(param) {
                    Some(initial) => self.pass(&[param], [initial])?,
                    None => self.zeros(module.type_of(param))?,
                });
            }
            b.jump(label, condition, &words);
        }
        Ok(())
    }

    fn begin_call(&mut self, inst: Option<Inst>, function: Function, end: Label) -> Result<Step> {
        let module = self.module;
        let Some(body) = function.body(module) else {
            return unsupported("imported functions");
        };
        if std::mem::replace(&mut self.flow.is_running[function], true) {
            return unsupported("recursion");
        }
        for (&param, arg) in function
            .params(module)
            .iter()
            .zip(inst.into_iter().flat_map(|it| module.args(it)))
        {
            self.copy(param, arg)?;
        }
        self.flow.calls.push(Call {
            inst,
            function,
            end,
        });
        Ok(Step::Enter(body))
    }

    /// Gives the step after the call.
    fn end_call(&mut self) -> Result<Option<Step>> {
        let module = self.module;
        let Call {
            inst,
            function,
            end,
        } = self.flow.calls.pop().expect("a function is running");
        self.flow.is_running[function] = false;
        self.b.jump(end, None, &[]);
        if end != Label::END {
            self.place(end, inst.and_then(|it| module.result(it)).as_slice())?;
        }
        Ok(inst.and_then(|it| module.step_over(it)))
    }
}
