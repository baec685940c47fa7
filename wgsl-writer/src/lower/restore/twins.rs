//! A struct that is both in a buffer and in workgroup memory. SPIR-V needs two, one with offsets and
//! one with none, and functions that convert between them.

use ir_core::conventions::callee_of;
use ir_core::hash::FastMap;
use ir_core::{Module, Opcode, Type, TypeKind};
use text_writer::names::{member_names, source_name};
use text_writer::survey::Survey;

use super::Restored;
use crate::lower::Layouts;

/// What the reader calls each of those functions.
const CONVERTER: &[u8] = b"convert_layout";

/// All that is written of a type. Its parts are the first types that are written as they are.
#[derive(PartialEq, Eq, Hash)]
enum Spelling<'m> {
    Array(Type, u64),
    Struct(&'m [u8], Vec<(Vec<u8>, Type, Option<u32>)>),
}

pub(super) fn merge(
    module: &mut Module,
    survey: &Survey,
    layouts: &Layouts,
    restored: &mut Restored,
) {
    let mut firsts = FastMap::default();
    // A type is made after its parts.
    for ty in module.all_types() {
        if let Some(spelling) = spelling(module, ty, layouts, restored) {
            let first = *firsts.entry(spelling).or_insert(ty);
            restored
                .namesakes
                .extend((first != ty).then_some((ty, first)));
        }
    }
    for call in survey.graph.calls() {
        let callee = callee_of(module, call.inst);
        let result = callee.return_type(module);
        if let &[param] = callee.params(module)
            && source_name(module, callee) == Some(CONVERTER)
            && module.type_of(param) != result
            && restored.written_type(module.type_of(param)) == restored.written_type(result)
            && let Some(value) = module.args(call.inst).last()
        {
            module.rewrite(call.inst, Opcode::CopyObject, &[value.into()]);
        }
    }
}

fn spelling<'m>(
    module: &'m Module,
    ty: Type,
    layouts: &Layouts,
    restored: &Restored,
) -> Option<Spelling<'m>> {
    Some(match module.type_kind(ty) {
        TypeKind::Array { element, .. } => {
            Spelling::Array(restored.written_type(element), module.part_count(ty)?)
        }
        TypeKind::Struct => {
            let members = (0..).zip(module.members(ty)).zip(member_names(module, ty));
            let members = members.map(|((index, member), name)| {
                let size = layouts.member_sizes.get(&(ty, index)).copied();
                (name.into_owned(), restored.written_type(member), size)
            });
            Spelling::Struct(source_name(module, ty)?, members.collect())
        }
        _ => return None,
    })
}
