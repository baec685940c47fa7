//! Compares the live instructions of one function.
//!
//! A *step* is an instruction that must survive as it is: not a branch, a phi, or a bitcast that
//! only changes signedness. Each step gets a label from its opcode, type, literals, names and
//! decorations. An operand is then the set of labels that it can come from, and control flow is
//! what can follow each step.
//!
//! Steps that look alike, and branches, are told apart by their order in a depth-first search. Where
//! the writer has added branches on flags, that order may change and the flags add paths that are never
//! taken. There, look-alikes stay alike, and the input's paths need only be among the output's.

use std::collections::{BTreeSet, HashMap, HashSet};

use spirv_syntax::Opcode;

use super::declarations::Signatures;
use super::decode::{Id, Inst, Operand};
use super::flat::{Block, Flat, Function};
use super::{Fact, Loss, Signature, agree, sign};

pub(super) fn compare(
    modules: [&Flat; 2],
    signatures: &[Signatures; 2],
    index: usize,
) -> Result<(), Loss> {
    let mut bodies = [0, 1].map(|side| Body::new(modules[side], &signatures[side], index));
    let (never, always) = (|_: &Inst| false, |_: &Inst| true);
    let [input, output] = &bodies;
    let has_flags = output.decisions().count() > input.decisions().count();
    for exact in [false, true] {
        if exact && has_flags {
            break;
        }
        if exact {
            bodies.iter_mut().for_each(Body::number_look_alikes);
        }
        let both = bodies.each_ref();
        agree("an instruction", modules, both.map(Body::labels), never)?;
        agree("the operands", modules, both.map(Body::operands), never)?;
        agree("a bitcast", modules, both.map(Body::free_bitcasts), never)?;
        agree(
            "a name or decoration",
            modules,
            both.map(Body::annotated_phis),
            always,
        )?;
        agree("a hint", modules, both.map(Body::hints), never)?;
        agree("the condition", modules, both.map(Body::conditions), always)?;
        agree(
            "the line or scope",
            modules,
            both.map(Body::positions),
            always,
        )?;
        if exact {
            agree("the successors", modules, both.map(Body::successors), never)?;
        } else {
            agree("the successors", modules, both.map(Body::edges), always)?;
        }
    }
    Ok(())
}

struct Body<'a> {
    module: &'a Flat,
    declared: &'a Signatures,
    function: &'a Function,
    blocks: HashMap<Id, &'a Block>,
    /// The values that the live blocks define.
    definitions: HashMap<Id, &'a Inst>,
    /// The parameters and steps, in depth-first order.
    steps: Vec<&'a Inst>,
    /// By the step's offset.
    labels: HashMap<usize, Signature>,
    /// Global variables that look alike, numbered by their first use.
    first_uses: HashMap<Id, usize>,
    undefs: HashSet<Id>,
}

impl<'a> Body<'a> {
    fn new(module: &'a Flat, declared: &'a Signatures, index: usize) -> Self {
        let function = &module.functions[index];
        let insts = || {
            let in_blocks = function.blocks.iter().flat_map(|block| &block.insts);
            function.parameters.iter().chain(in_blocks)
        };
        let undefs = module
            .declarations
            .iter()
            .filter(|it| it.opcode == Opcode::Undef);
        let mut body = Self {
            module,
            declared,
            function,
            blocks: function.blocks.iter().map(|it| (it.label, it)).collect(),
            definitions: insts().filter_map(|it| Some((it.result?, it))).collect(),
            steps: Vec::new(),
            labels: HashMap::new(),
            first_uses: HashMap::new(),
            undefs: undefs.filter_map(|it| it.result).collect(),
        };
        body.steps = insts().filter(|inst| body.is_step(inst)).collect();
        body.labels = body
            .steps
            .iter()
            .map(|it| (it.offset, body.label(it)))
            .collect();
        body
    }

    fn insts(&self) -> impl Iterator<Item = &'a Inst> + use<'a> {
        self.function.blocks.iter().flat_map(|block| &block.insts)
    }

    fn is_step(&self, inst: &Inst) -> bool {
        let is_control_flow = matches!(
            inst.opcode,
            Opcode::Branch
                | Opcode::BranchConditional
                | Opcode::Switch
                | Opcode::SelectionMerge
                | Opcode::LoopMerge
                | Opcode::Unreachable
                | Opcode::Phi
        );
        !is_control_flow && !self.changes_only_sign(inst)
    }

    fn changes_only_sign(&self, inst: &Inst) -> bool {
        let shape = |ty: Option<Id>| self.module.tables.integer_shapes.get(&ty?);
        let operand_type = || {
            self.module
                .tables
                .types_of_values
                .get(&inst.ids().next()?)
                .copied()
        };
        inst.opcode == Opcode::Bitcast
            && shape(inst.result_type).is_some_and(|it| Some(it) == shape(operand_type()))
    }

    fn label(&self, inst: &Inst) -> Signature {
        let result_type = inst.result_type.map(|ty| {
            match self
                .module
                .tables
                .integer_shapes
                .get(&ty)
                .filter(|_| inst.is_builtin)
            {
                Some(signless) => sign(signless),
                None => sign(self.declared.get(ty)),
            }
        });
        let literals = inst
            .operands
            .iter()
            .map(|it| it.id().is_none().then_some(it));
        sign((
            inst.opcode,
            result_type,
            literals.collect::<Vec<_>>(),
            self.declared.of_annotations(self.module, inst),
        ))
    }

    /// Makes every label unique, and gives one to each decision too.
    fn number_look_alikes(&mut self) {
        for (index, decision) in self.decisions().enumerate() {
            self.labels.insert(decision.offset, sign(index));
        }
        let mut counts: HashMap<Signature, usize> = HashMap::new();
        let mut number = |signature| *counts.entry(signature).and_modify(|n| *n += 1).or_default();
        let variables = self
            .module
            .declarations
            .iter()
            .filter(|it| it.opcode == Opcode::Variable);
        let mut unused: HashSet<Id> = variables.filter_map(|it| it.result).collect();
        for step in &self.steps {
            let label = self
                .labels
                .get_mut(&step.offset)
                .expect("steps have labels");
            *label = sign((*label, number(*label)));
            for id in step
                .ids()
                .flat_map(|id| self.trace(id).0)
                .collect::<Vec<_>>()
            {
                if let Some(signature) = self.declared.get(id).filter(|_| unused.remove(&id)) {
                    self.first_uses.insert(id, number(signature));
                }
            }
        }
    }

    /// The steps and declarations that `id` can come from, and the bitcasts on the way to them.
    fn trace(&self, id: Id) -> (Vec<Id>, Vec<Id>) {
        let (mut sources, mut bitcasts) = (Vec::new(), Vec::new());
        let (mut pending, mut seen) = (vec![id], HashSet::new());
        while let Some(id) = pending.pop() {
            match self.definitions.get(&id) {
                _ if !seen.insert(id) || self.undefs.contains(&id) => {}
                Some(inst) if !self.is_step(inst) => {
                    bitcasts.extend((inst.opcode == Opcode::Bitcast).then_some(id));
                    pending.extend(inst.ids());
                }
                _ => sources.push(id),
            }
        }
        (sources, bitcasts)
    }

    /// Signs the sources of `id` as a set. A value of a dead block is as good as undefined.
    fn value(&self, id: Id) -> Signature {
        let sources =
            self.trace(id)
                .0
                .into_iter()
                .filter_map(|id| match self.definitions.get(&id) {
                    Some(step) => Some(self.labels[&step.offset]),
                    None => Some(sign((self.declared.get(id)?, self.first_uses.get(&id)))),
                });
        sign(sources.collect::<BTreeSet<_>>())
    }

    fn about_steps(&self, signature: impl Fn(&Inst) -> Signature) -> Vec<Fact<'a>> {
        let fact = |&at: &&'a Inst| Fact {
            signature: sign((self.labels[&at.offset], signature(at))),
            at,
        };
        self.steps.iter().map(fact).collect()
    }

    fn labels(&self) -> Vec<Fact<'a>> {
        let parameters = &self.function.parameters;
        self.about_steps(|step| sign(parameters.iter().position(|it| it.offset == step.offset)))
    }

    fn operands(&self) -> Vec<Fact<'a>> {
        self.about_steps(|step| sign(step.ids().map(|id| self.value(id)).collect::<Vec<_>>()))
    }

    /// What a phi or a bitcast is, apart from where it stands.
    fn conduit(&self, at: &'a Inst) -> Fact<'a> {
        let signature = sign((
            at.result_type.map(|ty| self.declared.get(ty)),
            at.result.map(|id| self.value(id)),
            self.declared.of_annotations(self.module, at),
        ));
        Fact { signature, at }
    }

    /// The changes of signedness that no builtin accounts for.
    fn free_bitcasts(&self) -> Vec<Fact<'a>> {
        let arguments = self.insts().filter(|it| it.is_builtin).flat_map(Inst::ids);
        let before_builtins: HashSet<Id> = arguments.flat_map(|id| self.trace(id).1).collect();
        let is_builtin = |id: &Id| self.definitions.get(id).is_some_and(|it| it.is_builtin);
        let is_free =
            |id| !before_builtins.contains(&id) && !self.trace(id).0.iter().any(is_builtin);
        self.insts()
            .filter(|inst| self.changes_only_sign(inst))
            .filter(|inst| inst.result.is_some_and(is_free) || self.is_annotated(inst))
            .map(|inst| self.conduit(inst))
            .collect()
    }

    fn is_annotated(&self, inst: &Inst) -> bool {
        !self.module.annotations_of(inst).is_empty()
    }

    fn annotated_phis(&self) -> Vec<Fact<'a>> {
        let phis = self
            .insts()
            .filter(|it| it.opcode == Opcode::Phi && self.is_annotated(it));
        phis.map(|phi| self.conduit(phi)).collect()
    }

    fn hints(&self) -> Vec<Fact<'a>> {
        let none = [Operand::Number(vec![0])];
        let hint = |block: &'a Block| {
            let [.., at, branch] = &block.insts[..] else {
                return None;
            };
            let (control, condition) = match at.opcode {
                Opcode::SelectionMerge => (&at.operands[1..], branch.ids().next()),
                Opcode::LoopMerge => (&at.operands[2..], None),
                _ => return None,
            };
            let condition = condition.map(|id| self.value(id));
            let signature = sign((at.opcode, self.declared.of_operands(control), condition));
            (control != none).then_some(Fact { signature, at })
        };
        self.function.blocks.iter().filter_map(hint).collect()
    }

    /// The branches that can go more than one way.
    fn decisions(&self) -> impl Iterator<Item = &'a Inst> + use<'a> {
        let blocks = self.function.blocks.iter();
        blocks
            .filter(|it| forks(it))
            .filter_map(|it| it.insts.last())
    }

    fn conditions(&self) -> Vec<Fact<'a>> {
        let fact = |at: &'a Inst| {
            let is_case = |it: &&Operand| at.opcode == Opcode::Switch && it.id().is_none();
            let cases: BTreeSet<_> = at.operands.iter().filter(is_case).collect();
            let condition = at.ids().next().map(|id| self.value(id));
            let signature = sign((self.labels.get(&at.offset), condition, cases));
            Fact { signature, at }
        };
        self.decisions().map(fact).collect()
    }

    fn positions(&self) -> Vec<Fact<'a>> {
        let mut facts = Vec::new();
        for &at in &self.steps[self.function.parameters.len()..] {
            facts.extend(at.markers.iter().flatten().map(|marker| Fact {
                signature: sign((self.labels[&at.offset], self.declared.of_operands(marker))),
                at,
            }));
        }
        facts
    }

    /// Variables may stand anywhere at the function's start, so they take no part in its flow.
    fn runs(&self, inst: &Inst) -> bool {
        self.labels.contains_key(&inst.offset) && inst.opcode != Opcode::Variable
    }

    /// The labels of what can run first from the block `start` on.
    fn first_from(&self, start: Id) -> BTreeSet<Signature> {
        let (mut first, mut seen) = (BTreeSet::new(), HashSet::new());
        let mut pending = vec![start];
        while let Some(label) = pending.pop() {
            if let Some(block) = self.blocks.get(&label).filter(|_| seen.insert(label)) {
                match block.insts.iter().find(|inst| self.runs(inst)) {
                    Some(inst) => _ = first.insert(self.labels[&inst.offset]),
                    None => pending.extend(block.successors()),
                }
            }
        }
        first
    }

    /// Each labelled instruction, with what can run next on each of the ways out of it.
    fn flow(&self) -> Vec<(&'a Inst, Vec<BTreeSet<Signature>>)> {
        let mut flow = Vec::new();
        for block in &self.function.blocks {
            let mut running = block.insts.iter().filter(|it| self.runs(it)).peekable();
            while let Some(inst) = running.next() {
                let ways = match running.peek() {
                    Some(next) => vec![BTreeSet::from([self.labels[&next.offset]])],
                    None => {
                        let ways = block.successors().into_iter();
                        let count = if forks(block) { usize::MAX } else { 1 };
                        ways.take(count).map(|it| self.first_from(it)).collect()
                    }
                };
                flow.push((inst, ways));
            }
        }
        flow
    }

    fn successors(&self) -> Vec<Fact<'a>> {
        let fact = |(at, next): (&'a Inst, _)| Fact {
            signature: sign((self.labels[&at.offset], next)),
            at,
        };
        self.flow().into_iter().map(fact).collect()
    }

    fn edges(&self) -> Vec<Fact<'a>> {
        let edges = self.flow().into_iter().flat_map(|(at, next)| {
            let next: BTreeSet<_> = next.into_iter().flatten().collect();
            next.into_iter().map(move |next| Fact {
                signature: sign((self.labels[&at.offset], next)),
                at,
            })
        });
        edges.collect()
    }
}

fn forks(block: &Block) -> bool {
    block.successors().windows(2).any(|pair| pair[0] != pair[1])
}
