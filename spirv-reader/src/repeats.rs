//! Decorations that groups repeat. SPIR-V lets groups give a target the same decoration twice, but
//! does not let two `OpDecorate`s do so, and those are what the writer makes of groups.

use ir_core::hash::{FastMap, FastSet};
use ir_core::{Annotated, AnnotationKind, Decoration, Module, Operand};

use crate::error::{Result, invalid};

/// An operand, compared by what it says.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Parameter<'m> {
    Text(&'m [u8]),
    Other(Operand),
}

/// Whether a target can have several of these that differ.
fn adds_up(decoration: Decoration) -> bool {
    matches!(
        decoration,
        Decoration::UserSemantic
            | Decoration::FuncParamAttr
            | Decoration::CacheControlLoadINTEL
            | Decoration::CacheControlStoreINTEL
    )
}

/// Decorations of which a target may have only one.
const RIVALS: [[Decoration; 2]; 4] = [
    [Decoration::RowMajor, Decoration::ColMajor],
    [Decoration::Block, Decoration::BufferBlock],
    [Decoration::Restrict, Decoration::Aliased],
    [Decoration::RestrictPointer, Decoration::AliasedPointer],
];

/// Keeps the first of each set of equal decorations of `target`, and of each of its members.
pub(crate) fn remove_repeats(module: &mut Module, target: Annotated) -> Result<()> {
    let (mut single, mut several) = (FastMap::default(), FastSet::default());
    let mut keeps = Vec::new();
    for annotation in module.annotations(target) {
        let AnnotationKind::Decoration(decoration) = annotation.kind() else {
            keeps.push(true);
            continue;
        };
        let parameters = Vec::from_iter(annotation.operands(module).iter().map(|&it| match it {
            Operand::String(text) => Parameter::Text(module.bytes(text)),
            _ => Parameter::Other(it),
        }));
        let key = (annotation.member(), decoration);
        if let Some([one, other]) = RIVALS.into_iter().find(|it| it.contains(&decoration))
            && single.contains_key(&(key.0, if decoration == one { other } else { one }))
        {
            return Err(invalid!(
                "with its groups, a target is both {one} and {other}"
            ));
        }
        keeps.push(match single.get(&key) {
            _ if adds_up(decoration) => several.insert((key, parameters)),
            None => single.insert(key, parameters).is_none(),
            Some(first) if *first == parameters => false,
            Some(_) => {
                return Err(invalid!(
                    "with its groups, a target has two {decoration} decorations that differ"
                ));
            }
        });
    }
    let mut keeps = keeps.into_iter();
    module.retain_annotations(target, |_| keeps.next().unwrap_or(true));
    Ok(())
}
