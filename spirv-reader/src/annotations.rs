//! Names, decorations and execution modes. They come before their targets, so each waits as a
//! note on its target's id.

use std::num::NonZeroU32;

use ir_core::hash::FastSet;
use ir_core::{Annotated, AnnotationKind, Decoration, ExecutionMode, Opcode, Operand, limits};
use spirv_syntax::binary::{Instruction, Instructions};
use spirv_syntax::grammar::{EnumKind, OperandKind, Operands};

use crate::Error;
use crate::error::{Result, invalid, unsupported};
use crate::ids::{Id, Scope};
use crate::reader::Reader;
use crate::repeats::remove_repeats;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct NoteId(NonZeroU32);

impl NoteId {
    #[inline]
    fn index(self) -> usize {
        self.0.get() as usize - 1
    }
}

#[derive(Clone, Copy)]
struct Note {
    /// Where the annotation is, or the `OpGroupDecorate` or `OpGroupMemberDecorate`.
    offset: u32,
    target: Id,
    /// The member that an `OpGroupMemberDecorate` names.
    member: Option<u32>,
    /// The target's next note. Its last leads to its first, so the id need only know the last.
    next: NoteId,
}

pub(crate) struct Notes {
    all: Vec<Note>,
    applied: usize,
    from_groups: usize,
    /// Annotations whose operands are ids, which may be defined after the target.
    with_ids: Vec<(Annotated, Option<u32>, usize)>,
    /// Each target of a group, and where its first `OpGroupDecorate` is.
    grouped: Vec<(Annotated, usize)>,
}

impl Notes {
    pub(crate) fn new(words: usize) -> Self {
        let all = Vec::with_capacity((words / 8).min(512));
        Self {
            all,
            applied: 0,
            from_groups: 0,
            with_ids: Vec::new(),
            grouped: Vec::new(),
        }
    }

    /// Steps through a target's notes in the module's order. `at` starts as the last of them.
    #[inline]
    fn step(&self, at: &mut Option<NoteId>, last: Option<NoteId>) -> Option<Note> {
        let id = self.all[(*at)?.index()].next;
        *at = Some(id).filter(|_| Some(id) != last);
        Some(self.all[id.index()])
    }
}

#[inline]
pub(crate) fn is_annotation(opcode: Opcode) -> bool {
    matches!(
        opcode,
        Opcode::Name
            | Opcode::MemberName
            | Opcode::Decorate
            | Opcode::MemberDecorate
            | Opcode::DecorateId
            | Opcode::MemberDecorateIdEXT
            | Opcode::DecorateString
            | Opcode::MemberDecorateString
            | Opcode::GroupDecorate
            | Opcode::GroupMemberDecorate
            | Opcode::ExecutionMode
            | Opcode::ExecutionModeId
    )
}

/// The commonest decorations, which need no look at the grammar.
fn takes_a_number(decoration: Decoration) -> bool {
    use Decoration as D;
    matches!(
        decoration,
        D::Offset
            | D::Binding
            | D::DescriptorSet
            | D::Location
            | D::BuiltIn
            | D::ArrayStride
            | D::MatrixStride
    )
}

fn takes_ids(opcode: Opcode) -> bool {
    matches!(
        opcode,
        Opcode::DecorateId | Opcode::MemberDecorateIdEXT | Opcode::ExecutionModeId
    )
}

impl<'a> Reader<'a> {
    #[inline]
    pub(crate) fn read_annotation(&mut self, inst: Instruction<'a>) -> Result<()> {
        match (inst.opcode, inst.words) {
            (Opcode::GroupDecorate, [_, targets @ ..]) => targets
                .iter()
                .try_for_each(|&target| self.add_note(Id(target), None)),
            (Opcode::GroupMemberDecorate, [_, pairs @ ..]) => match pairs.as_chunks() {
                (pairs, []) => pairs
                    .iter()
                    .try_for_each(|&[target, member]| self.add_note(Id(target), Some(member))),
                _ => Err(Error::operand_count()),
            },
            (_, &[target, _, ..]) => self.add_note(Id(target), None),
            _ => Err(Error::operand_count()),
        }
    }

    #[inline]
    fn add_note(&mut self, target: Id, member: Option<u32>) -> Result<()> {
        let entry = self.ids.get_mut(target)?;
        if !matches!(entry.scope, Scope::UNDEFINED | Scope::NOWHERE) {
            return Err(invalid!("id {target} is annotated after its definition"));
        }
        let (all, offset) = (&mut self.notes.all, self.offset as u32);
        let id = NoteId(NonZeroU32::MIN.saturating_add(all.len() as u32));
        let last = entry.notes.replace(id);
        let next = last.map_or(id, |last| {
            std::mem::replace(&mut all[last.index()].next, id)
        });
        all.push(Note {
            offset,
            target,
            member,
            next,
        });
        Ok(())
    }

    /// Annotates what an id has come to mean. The IR has nothing for a label to annotate.
    pub(crate) fn apply_notes(&mut self, last: NoteId, meaning: Operand) -> Result<()> {
        let target = match meaning {
            Operand::Value(value) => Some(Annotated::Value(value)),
            Operand::Type(ty) => Some(Annotated::Type(ty)),
            Operand::Function(function) => Some(Annotated::Function(function)),
            Operand::Literal(_) | Operand::String(_) => None,
        };
        let definition = self.offset;
        let mut at = Some(last);
        while let Some(note) = self.notes.step(&mut at, Some(last)) {
            self.notes.applied += 1;
            self.offset = note.offset as usize;
            let (Some(target), inst) = (target, self.instruction_at(self.offset)) else {
                continue;
            };
            match inst.opcode {
                Opcode::GroupDecorate | Opcode::GroupMemberDecorate => {
                    self.apply_group(Id(inst.words[0]), target, note.member)?;
                }
                _ => self.apply_or_defer(inst, target, None)?,
            }
        }
        self.offset = definition;
        Ok(())
    }

    fn apply_group(&mut self, group: Id, target: Annotated, member: Option<u32>) -> Result<()> {
        let entry = self.ids.get(group);
        if entry.scope != Scope::NOWHERE {
            return Err(self.not_a(group, "decoration group"));
        }
        let (mut at, last) = (entry.notes, entry.notes);
        // All the notes of one target are applied in a row.
        if self.notes.grouped.last().is_none_or(|it| it.0 != target) {
            self.notes.grouped.push((target, self.offset));
        }
        while let Some(note) = self.notes.step(&mut at, last) {
            self.notes.from_groups += 1;
            if self.notes.from_groups > limits::GROUP_DECORATIONS {
                return Err(Error::limit(
                    "what decoration groups expand to",
                    limits::GROUP_DECORATIONS,
                ));
            }
            let inst = self.instruction_at(note.offset as usize);
            // A long decoration is copied to each target, so it counts by its length.
            self.notes.from_groups += inst.words.len() / 4;
            match inst.opcode {
                Opcode::Name => {}
                Opcode::Decorate | Opcode::DecorateId | Opcode::DecorateString => {
                    self.apply_or_defer(inst, target, member)?;
                }
                _ => {
                    return Err(invalid!(
                        "decoration group {group} holds more than decorations"
                    ));
                }
            }
        }
        Ok(())
    }

    #[inline]
    fn apply_or_defer(
        &mut self,
        inst: Instruction<'a>,
        target: Annotated,
        member: Option<u32>,
    ) -> Result<()> {
        if takes_ids(inst.opcode) {
            self.notes.with_ids.push((target, member, inst.offset));
            return Ok(());
        }
        self.apply(inst, target, member)
    }

    fn apply(
        &mut self,
        inst: Instruction<'a>,
        target: Annotated,
        member: Option<u32>,
    ) -> Result<()> {
        let (member, rest) = match inst.opcode {
            Opcode::MemberName
            | Opcode::MemberDecorate
            | Opcode::MemberDecorateString
            | Opcode::MemberDecorateIdEXT => (Some(inst.words[1]), &inst.words[2..]),
            _ => (member, &inst.words[1..]),
        };
        self.operands.clear();
        let kind = match (inst.opcode, rest) {
            (Opcode::Name | Opcode::MemberName, _) => match self.string(rest)? {
                (name, []) => AnnotationKind::Name(name),
                _ => return Err(Error::operand_count()),
            },
            (Opcode::ExecutionMode | Opcode::ExecutionModeId, &[mode, ref rest @ ..]) => {
                if !matches!(target, Annotated::Function(_)) {
                    return Err(invalid!("an execution mode needs a function"));
                }
                self.push_parameters(inst.opcode, EnumKind::ExecutionMode, mode, rest)?;
                AnnotationKind::ExecutionMode(ExecutionMode(mode))
            }
            (Opcode::Decorate | Opcode::MemberDecorate, &[decoration, word])
                if takes_a_number(Decoration(decoration)) =>
            {
                self.operands.push(Operand::Literal(word));
                AnnotationKind::Decoration(Decoration(decoration))
            }
            (_, &[decoration, ref rest @ ..]) => {
                self.push_parameters(inst.opcode, EnumKind::Decoration, decoration, rest)?;
                AnnotationKind::Decoration(Decoration(decoration))
            }
            _ => return Err(Error::operand_count()),
        };
        self.module.annotate(target, member, kind, &self.operands);
        Ok(())
    }

    /// The kinds of operand that go in decide which opcode is written back. The plain opcodes hold
    /// no ids, so their words are carried as they are, also for enumerants newer than the grammar.
    #[inline]
    fn push_parameters(
        &mut self,
        opcode: Opcode,
        kind: EnumKind,
        value: u32,
        words: &[u32],
    ) -> Result<()> {
        let parameters = kind.parameters(value);
        if matches!(
            opcode,
            Opcode::Decorate | Opcode::MemberDecorate | Opcode::ExecutionMode
        ) {
            if parameters.is_some_and(|all| all.iter().any(|it| it.kind == OperandKind::Id)) {
                return Err(invalid!(
                    "{} takes ids, and this opcode holds none",
                    kind.display(value)
                ));
            }
            self.push_literals(words);
            return Ok(());
        }
        let parameters = parameters.ok_or_else(|| unsupported!("unknown {kind:?} {value}"))?;
        self.push_decoded(Operands::new(parameters, words))?;
        self.refuse_forward_uses()
    }

    pub(crate) fn finish_annotations(&mut self) -> Result<()> {
        for (target, member, offset) in std::mem::take(&mut self.notes.with_ids) {
            self.offset = offset;
            self.apply(self.instruction_at(offset), target, member)?;
        }
        for (target, offset) in std::mem::take(&mut self.notes.grouped) {
            self.offset = offset;
            remove_repeats(&mut self.module, target)?;
        }
        if self.notes.applied == self.notes.all.len() {
            Ok(())
        } else {
            self.check_unapplied_notes()
        }
    }

    /// A note may be left over only if its target is in a dead block.
    #[cold]
    fn check_unapplied_notes(&mut self) -> Result<()> {
        let results = Instructions::new(self.words).flatten().filter_map(|inst| {
            let info = self
                .grammar
                .instruction(inst.opcode)
                .filter(|info| info.has_result)?;
            inst.words
                .get(usize::from(info.has_result_type))
                .map(|&id| Id(id))
        });
        let defined: FastSet<Id> = results.collect();
        match self
            .notes
            .all
            .iter()
            .find(|note| !defined.contains(&note.target))
        {
            Some(note) => {
                self.offset = note.offset as usize;
                Err(invalid!("id {} is undefined", note.target))
            }
            None => Ok(()),
        }
    }
}
