//! Compares all that stands outside blocks.
//!
//! Declarations may refer to each other in cycles, so signatures are found by refinement: each
//! round signs a declaration with the last round's signatures of what it refers to, until a round
//! tells no more of them apart. The first round that disagrees names the declaration nearest to
//! the fault.

use std::collections::{BTreeSet, HashMap, HashSet};

use spirv_syntax::Opcode;

use super::decode::{Id, Inst, Operand};
use super::flat::Flat;
use super::{Fact, Loss, Signature, agree, sign};

/// The signature of each declaration that has an id.
#[derive(Default)]
pub(super) struct Signatures(HashMap<Id, Signature>);

impl Signatures {
    pub(super) fn get(&self, id: Id) -> Option<Signature> {
        self.0.get(&id).copied()
    }

    pub(super) fn of_operands(&self, operands: &[Operand]) -> Signature {
        let signed = operands.iter().map(|operand| match *operand {
            Operand::Id(id) => self.get(id),
            _ => Some(sign(operand)),
        });
        sign(signed.collect::<Vec<_>>())
    }

    /// Signs the names and decorations of `inst` as a set.
    pub(super) fn of_annotations(&self, module: &Flat, inst: &Inst) -> Signature {
        let annotations = module.annotations_of(inst).iter();
        let signed =
            annotations.map(|it| (it.is_name, it.of_member, self.of_operands(&it.operands)));
        sign(signed.collect::<BTreeSet<_>>())
    }
}

pub(super) fn compare(modules: [&Flat; 2]) -> Result<[Signatures; 2], Loss> {
    let mut signatures = <[Signatures; 2]>::default();
    let mut classes = 0;
    loop {
        let facts = [0, 1].map(|side| refine(modules[side], &signatures[side]));
        signatures = facts.each_ref().map(|facts| {
            let named = facts
                .iter()
                .filter_map(|it| Some((it.at.result?, it.signature)));
            Signatures(named.collect())
        });
        let distinct: HashSet<_> = facts.iter().flatten().map(|it| it.signature).collect();
        // An early round may pair a needed declaration with an added one, which a later round
        // would tell apart, so what was added is judged only by the last.
        let settled = distinct.len() == classes;
        let may_add = |inst: &Inst| !settled || serves_branches_phis_or_bitcasts(modules[1], inst);
        agree("a declaration", modules, facts, may_add)?;
        if settled {
            return Ok(signatures);
        }
        classes = distinct.len();
    }
}

fn refine<'a>(module: &'a Flat, known: &Signatures) -> Vec<Fact<'a>> {
    let mut functions = 0..;
    let mut stated = HashSet::new();
    let mut facts = Vec::new();
    for inst in &module.declarations {
        let is_repeat = matches!(inst.opcode, Opcode::Capability | Opcode::Extension)
            && !stated.insert(&inst.operands);
        if is_repeat {
            continue;
        }
        let signature = sign((
            inst.opcode,
            (inst.opcode == Opcode::Function).then(|| functions.next()),
            inst.result_type.map(|id| known.get(id)),
            known.of_operands(&inst.operands),
            known.of_annotations(module, inst),
        ));
        facts.push(Fact {
            signature,
            at: inst,
        });
    }
    facts
}

fn serves_branches_phis_or_bitcasts(module: &Flat, inst: &Inst) -> bool {
    let is_integer_type = |id| module.tables.integer_shapes.contains_key(&id);
    let is_plain = matches!(
        inst.opcode,
        Opcode::TypeBool | Opcode::ConstantTrue | Opcode::ConstantFalse | Opcode::Undef
    );
    (is_plain || inst.result.is_some_and(is_integer_type)) && module.annotations_of(inst).is_empty()
}
