//! A module as plain lists, with markers, decoration groups and dead blocks already gone.

use std::collections::{HashMap, HashSet};
use std::fmt::Write;

use anyhow::{Context, Result};
use spirv_syntax::binary::Header;
use spirv_syntax::{Opcode, Version};

use super::decode::{Id, Inst, Operand, Tables, decode};

/// A name or a decoration, as the operands that follow its target.
#[derive(Clone)]
pub(super) struct Annotation {
    pub(super) is_name: bool,
    pub(super) of_member: bool,
    pub(super) operands: Vec<Operand>,
}

pub(super) struct Block {
    pub(super) label: Id,
    pub(super) insts: Vec<Inst>,
}

impl Block {
    /// The labels that the block may go to: true before false, and the default before the cases,
    /// which are in order of their literals.
    pub(super) fn successors(&self) -> Vec<Id> {
        let Some(last) = self.insts.last() else {
            return Vec::new();
        };
        match last.opcode {
            Opcode::Branch => last.ids().collect(),
            Opcode::BranchConditional => last.ids().skip(1).collect(),
            Opcode::Switch => {
                let mut cases: Vec<_> = last.operands[2..].chunks(2).collect();
                cases.sort();
                let cases = cases.into_iter().filter_map(|case| case[1].id());
                last.operands[1].id().into_iter().chain(cases).collect()
            }
            _ => Vec::new(),
        }
    }
}

#[derive(Default)]
pub(super) struct Function {
    pub(super) parameters: Vec<Inst>,
    /// The live blocks, in the order in which a depth-first search finds them.
    pub(super) blocks: Vec<Block>,
}

pub(super) struct Flat {
    pub(super) version: Version,
    /// All that stands outside blocks, with each `OpFunction` and each live `OpUndef`.
    pub(super) declarations: Vec<Inst>,
    pub(super) annotations: HashMap<Id, Vec<Annotation>>,
    pub(super) functions: Vec<Function>,
    pub(super) tables: Tables,
}

#[derive(Default)]
struct Parser {
    markers: [Option<Vec<Operand>>; 3],
    function: Option<Function>,
}

impl Flat {
    pub(super) fn parse(words: &[u32]) -> Result<Self> {
        let (insts, tables) = decode(words)?;
        let mut flat = Self {
            version: Header::parse(words)?.version,
            declarations: Vec::new(),
            annotations: HashMap::new(),
            functions: Vec::new(),
            tables,
        };
        let mut parser = Parser::default();
        for mut inst in insts {
            // The two differ only in the order of declarations that they allow.
            if inst.opcode == Opcode::ExtInstWithForwardRefsKHR {
                inst.opcode = Opcode::ExtInst;
            }
            if !parser.take_marker(&inst, &flat.tables) && !flat.take_annotation(&inst) {
                inst.markers = parser.markers.clone();
                flat.place(inst, &mut parser)?;
            }
        }
        Ok(flat)
    }

    fn take_annotation(&mut self, inst: &Inst) -> bool {
        let Some((Operand::Id(target), rest)) = inst.operands.split_first() else {
            return inst.opcode == Opcode::DecorationGroup;
        };
        let (is_name, of_member) = match inst.opcode {
            Opcode::Name => (true, false),
            Opcode::MemberName => (true, true),
            Opcode::Decorate | Opcode::DecorateId | Opcode::DecorateString => (false, false),
            Opcode::MemberDecorate | Opcode::MemberDecorateIdEXT | Opcode::MemberDecorateString => {
                (false, true)
            }
            Opcode::GroupDecorate | Opcode::GroupMemberDecorate => {
                self.expand_group(*target, rest, inst.opcode == Opcode::GroupMemberDecorate);
                return true;
            }
            _ => return false,
        };
        self.annotations
            .entry(*target)
            .or_default()
            .push(Annotation {
                is_name,
                of_member,
                operands: rest.to_vec(),
            });
        true
    }

    fn expand_group(&mut self, group: Id, targets: &[Operand], of_member: bool) {
        let mut decorations = self.annotations.get(&group).cloned().unwrap_or_default();
        decorations.retain(|annotation| !annotation.is_name);
        for target in targets.chunks(1 + usize::from(of_member)) {
            let Some((Operand::Id(id), member)) = target.split_first() else {
                continue;
            };
            let expanded = decorations.iter().map(|decoration| Annotation {
                is_name: false,
                of_member,
                operands: [member, &decoration.operands].concat(),
            });
            self.annotations.entry(*id).or_default().extend(expanded);
        }
    }

    fn place(&mut self, inst: Inst, parser: &mut Parser) -> Result<()> {
        match (inst.opcode, &mut parser.function) {
            (Opcode::TypeForwardPointer, _) => {}
            (Opcode::SourceContinued, _) => {
                let before = self.declarations.last_mut();
                match (
                    before.and_then(|it| it.operands.last_mut()),
                    &inst.operands[..],
                ) {
                    (Some(Operand::Text(text)), [Operand::Text(more)]) => text.extend(more),
                    _ => self.declarations.push(inst),
                }
            }
            (Opcode::Function, _) => {
                parser.function = Some(Function::default());
                self.declarations.push(inst);
            }
            (Opcode::FunctionParameter, Some(function)) => function.parameters.push(inst),
            (Opcode::Label, Some(function)) => {
                // Markers end with a block, so those before a function reach into its first.
                if !function.blocks.is_empty() {
                    parser.markers = Default::default();
                }
                function.blocks.push(Block {
                    label: inst.result.context("a label has no id")?,
                    insts: Vec::new(),
                });
            }
            (Opcode::FunctionEnd, Some(function)) => {
                parser.markers = Default::default();
                function.drop_dead_blocks();
                for block in &mut function.blocks {
                    let undefs = block.insts.extract_if(.., |it| it.opcode == Opcode::Undef);
                    self.declarations.extend(undefs);
                }
                self.functions.extend(parser.function.take());
            }
            (_, Some(Function { blocks, .. })) if !blocks.is_empty() => {
                blocks.last_mut().expect("not empty").insts.push(inst);
            }
            _ => self.declarations.push(inst),
        }
        Ok(())
    }

    pub(super) fn annotations_of(&self, inst: &Inst) -> &[Annotation] {
        let found = inst.result.and_then(|id| self.annotations.get(&id));
        found.map_or(&[], Vec::as_slice)
    }

    /// The instruction with its names and decorations, for a person to find it by.
    pub(super) fn describe(&self, inst: &Inst) -> String {
        let list = |operands: &[Operand]| {
            operands.iter().fold(String::new(), |mut text, operand| {
                let _ = match operand {
                    Operand::Id(id) => write!(text, " %{id}"),
                    Operand::Number(words) => write!(text, " {words:?}"),
                    Operand::Text(bytes) => {
                        write!(text, " {:.60}", bytes.escape_ascii().to_string())
                    }
                };
                text
            })
        };
        let mut text = format!("word {}: ", inst.offset);
        text.extend(inst.result.map(|id| format!("%{id} = ")));
        text += &inst.name();
        text.extend(inst.result_type.map(|id| format!(" %{id}")));
        text += &list(&inst.operands);
        for annotation in self.annotations_of(inst) {
            text += &format!(" @({})", list(&annotation.operands).trim_start());
        }
        text
    }
}

impl Parser {
    fn take_marker(&mut self, inst: &Inst, tables: &Tables) -> bool {
        let is_debug_set = |set: &Id| {
            tables.imports.get(set).is_some_and(|name| {
                name.starts_with(b"NonSemantic.Shader.DebugInfo.")
                    || matches!(&name[..], b"OpenCL.DebugInfo.100" | b"DebugInfo")
            })
        };
        let (slot, sets) = match (inst.opcode, &inst.operands[..]) {
            (Opcode::Line, _) => (0, true),
            (Opcode::NoLine, _) => (0, false),
            (Opcode::ExtInst, [Operand::Id(set), Operand::Number(number), ..])
                if is_debug_set(set) =>
            {
                match number[..] {
                    [103] => (1, true), // DebugLine
                    [104] => (1, false),
                    [23] => (2, true), // DebugScope
                    [24] => (2, false),
                    _ => return false,
                }
            }
            _ => return false,
        };
        self.markers[slot] = sets.then(|| inst.operands.clone());
        true
    }
}

impl Function {
    fn drop_dead_blocks(&mut self) {
        let mut pending: Vec<Id> = self.blocks.iter().take(1).map(|it| it.label).collect();
        let mut unseen: HashMap<Id, Block> =
            self.blocks.drain(..).map(|it| (it.label, it)).collect();
        while let Some(label) = pending.pop() {
            if let Some(block) = unseen.remove(&label) {
                pending.extend(block.successors().into_iter().rev());
                self.blocks.push(block);
            }
        }
        let live: HashSet<Id> = self.blocks.iter().map(|block| block.label).collect();
        let insts = self.blocks.iter_mut().flat_map(|block| &mut block.insts);
        for phi in insts.filter(|inst| inst.opcode == Opcode::Phi) {
            let inputs = phi.operands.chunks(2);
            let inputs = inputs.filter(|input| input[1].id().is_some_and(|it| live.contains(&it)));
            phi.operands = inputs.map(|input| input[0].clone()).collect();
        }
    }
}
