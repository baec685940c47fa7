//! Finds what a round trip has lost, from the two modules' words alone.
//!
//! A round trip may change ids, the order of declarations, labels and their names, branches, phis,
//! line and scope markers, dead blocks, and the bitcasts around a builtin. Each module is boiled
//! down to facts in which none of those appear, and the two bags of facts must agree.
//!
//! Nothing here knows the IR: it shares only the grammar with the reader. It cannot tell which edge
//! carries which of a phi's inputs. The checks that run a module see to that.

mod body;
mod declarations;
mod decode;
mod flat;
#[cfg(test)]
mod tests;

use std::collections::HashMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};

use decode::{Inst, Operand, decode};
use flat::Flat;

/// The first difference that was found.
#[derive(Debug, thiserror::Error)]
#[error("{cause}\n{detail}")]
pub struct Loss {
    /// The kind of difference, with no id or offset in it.
    pub cause: String,
    /// The instructions in question.
    pub detail: String,
}

/// Compares a valid module with what a round trip made of it.
pub fn compare(input: &[u32], output: &[u32]) -> Result<(), Loss> {
    let input = Flat::parse(input).map_err(undecodable("input"))?;
    let output = Flat::parse(output).map_err(undecodable("output"))?;
    if input.version != output.version {
        return Err(Loss {
            cause: "the version changed".to_owned(),
            detail: format!("{} became {}", input.version, output.version),
        });
    }
    let modules = [&input, &output];
    let signatures = declarations::compare(modules)?;
    (0..input.functions.len()).try_for_each(|index| body::compare(modules, &signatures, index))
}

/// Checks that two modules have the same instructions, in the same order, but for their ids' numbers.
pub fn compare_in_order(input: &[u32], output: &[u32]) -> Result<(), Loss> {
    let renumbered = |words| {
        let mut numbers = HashMap::new();
        let mut renumber = |id: &mut u32| {
            let next = numbers.len() as u32;
            *id = *numbers.entry(*id).or_insert(next);
        };
        let (mut insts, _) = decode(words)?;
        for inst in &mut insts {
            inst.result_type
                .iter_mut()
                .chain(&mut inst.result)
                .for_each(&mut renumber);
            for operand in &mut inst.operands {
                if let Operand::Id(id) = operand {
                    renumber(id);
                }
            }
        }
        Ok(insts)
    };
    let input = renumbered(input).map_err(undecodable("input"))?;
    let output = renumbered(output).map_err(undecodable("output"))?;
    let same = input
        .iter()
        .zip(&output)
        .take_while(|(a, b)| a == b)
        .count();
    match input.get(same).or(output.get(same)) {
        None => Ok(()),
        Some(inst) => Err(Loss {
            cause: format!("changed: {}", inst.name()),
            detail: format!("at word {}", inst.offset),
        }),
    }
}

fn undecodable(side: &str) -> impl Fn(anyhow::Error) -> Loss {
    move |error| Loss {
        cause: format!("the {side} cannot be decoded"),
        detail: format!("{error:#}"),
    }
}

/// A hash of something, in which no id takes part.
type Signature = u64;

fn sign(value: impl Hash) -> Signature {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(value)
}

/// Something that is true of a module, and the instruction that makes it so.
struct Fact<'a> {
    signature: Signature,
    at: &'a Inst,
}

/// Checks that the output has each of the input's facts as often, and no other unless `may_add`.
fn agree(
    aspect: &str,
    modules: [&Flat; 2],
    [input, output]: [Vec<Fact>; 2],
    may_add: impl Fn(&Inst) -> bool,
) -> Result<(), Loss> {
    let lost = unmatched(&input, &output).next();
    let added: Vec<_> = unmatched(&output, &input).collect();
    let (cause, detail) = if let Some(lost) = lost {
        let mut detail = format!("input:  {}", modules[0].describe(lost));
        if let Some(added) = added.iter().find(|added| added.opcode == lost.opcode) {
            detail += &format!("\noutput: {}", modules[1].describe(added));
        }
        (format!("lost: {aspect} of {}", lost.name()), detail)
    } else if let Some(added) = added.iter().find(|added| !may_add(added)) {
        let detail = format!("output: {}", modules[1].describe(added));
        (format!("added: {aspect} of {}", added.name()), detail)
    } else {
        return Ok(());
    };
    Err(Loss { cause, detail })
}

fn unmatched<'a>(facts: &[Fact<'a>], others: &[Fact]) -> impl Iterator<Item = &'a Inst> {
    let mut partners: HashMap<Signature, usize> = HashMap::new();
    for other in others {
        *partners.entry(other.signature).or_default() += 1;
    }
    facts.iter().filter_map(move |fact| {
        let left = partners.entry(fact.signature).or_default();
        let alone = *left == 0;
        *left = left.saturating_sub(1);
        alone.then_some(fact.at)
    })
}
