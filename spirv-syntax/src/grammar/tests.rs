use super::OperandKind::{Enum, ExtInstruction, Id, Integer, Number, SpecOpcode, String};
use super::*;
use crate::{Decoration, ImageOperands, MemoryAccess};

fn info(opcode: Opcode) -> &'static InstructionInfo {
    Grammar::get().instruction(opcode).unwrap()
}

fn kinds(operands: Operands<'_>) -> Result<Vec<OperandKind>, OperandError> {
    operands.map(|operand| Ok(operand?.kind)).collect()
}

fn decode(opcode: Opcode, words: &[u32]) -> Result<Vec<OperandKind>, OperandError> {
    kinds(info(opcode).decode(words))
}

#[test]
fn named_opcodes_and_described_opcodes_are_the_same() {
    for opcode in (0..=u16::MAX).map(Opcode) {
        let described = Grammar::get().instruction(opcode).map(|info| info.name);
        assert_eq!(opcode.name(), described);
    }
}

#[test]
fn name_lists_are_sorted_and_hold_all_that_rspirv_knows() {
    for &kind in EnumKind::ALL {
        assert!(kind.enumerants().is_sorted_by(|a, b| a.0 < b.0), "{kind:?}");
        let candidates: Vec<u32> = match kind.is_mask() {
            true => (0..32).map(|bit| 1 << bit).collect(),
            false => (0..=0xffff).chain(1_000_490_000..1_000_492_000).collect(),
        };
        for value in candidates {
            let known = kind.to_rspirv(value).is_some();
            assert!(!known || kind.name(value).is_some(), "{kind:?} {value}");
        }
    }
}

#[test]
fn only_the_listed_kinds_have_parameters_and_no_parameter_has_any() {
    for &kind in EnumKind::ALL {
        let parameters: Vec<_> = kind
            .enumerants()
            .flat_map(|(value, name)| kind.import_parameters(value, name))
            .collect();
        assert_eq!(kind.has_parameters(), !parameters.is_empty(), "{kind:?}");
        for parameter in parameters {
            assert!(!matches!(parameter.kind, Enum(kind) if kind.has_parameters()));
        }
    }
}

#[test]
fn every_extended_set_imports() {
    let (other, named) = ext::SETS.split_last().unwrap();
    assert!(named.iter().all(|set| !set.instructions().is_empty()));
    assert!(other.instructions().is_empty());
}

#[test]
fn flat_shapes_agree_with_the_decoder() {
    for info in Grammar::get().instructions() {
        for count in 0..40 {
            let Some(ids) = info.flat.ids_among(count) else {
                continue;
            };
            let mut cursor = info.cursor();
            for index in 0..count {
                assert_eq!(cursor.peek().unwrap().kind == Id, index < ids, "{info:?}");
                let known_or_not = cursor.advance(0);
                assert!(known_or_not.is_ok() || info.flat.has_enumerants);
            }
            assert_eq!(cursor.finish(), Ok(()), "{info:?}");
        }
    }
    let ids = |opcode, count| info(opcode).flat.ids_among(count);
    assert_eq!(ids(Opcode::AccessChain, 5), Some(5));
    assert_eq!(ids(Opcode::VectorShuffle, 5), Some(2));
    assert_eq!(ids(Opcode::Load, 1), Some(1));
    assert_eq!(ids(Opcode::Load, 2), None);
    assert_eq!(ids(Opcode::IAdd, 1), None);
}

#[test]
fn mask_parameters_come_in_ascending_order_of_bit() {
    let access = MemoryAccess::MakePointerVisible | MemoryAccess::Aligned | MemoryAccess::Volatile;
    let mask = Enum(EnumKind::MemoryAccess);
    assert_eq!(
        decode(Opcode::CopyMemory, &[1, 2, access.0, 4, 3, 2, 8]),
        Ok(vec![Id, Id, mask, Integer, Id, mask, Integer])
    );
    let image = ImageOperands::Grad | ImageOperands::MinLod;
    assert_eq!(
        decode(Opcode::ImageSampleExplicitLod, &[1, 2, image.0, 3, 4]),
        Err(OperandError::Missing(Id))
    );
}

#[test]
fn pairs_must_be_whole() {
    let wide = |words| kinds(info(Opcode::Switch).decode(words).with_selector_width(64));
    assert_eq!(wide(&[1, 2, 0, 0, 3]), Ok(vec![Id, Id, Number, Id]));
    assert_eq!(wide(&[1, 2, 0]), Err(OperandError::Missing(Number)));
    assert_eq!(decode(Opcode::Phi, &[1, 2, 3, 4]), Ok(vec![Id; 4]));
    assert_eq!(decode(Opcode::Phi, &[1]), Err(OperandError::Missing(Id)));
}

#[test]
fn inner_instructions_bring_their_operands() {
    let extract = Opcode::CompositeExtract.0.into();
    assert_eq!(
        decode(Opcode::SpecConstantOp, &[extract, 5, 0, 1]),
        Ok(vec![SpecOpcode, Id, Integer, Integer])
    );
    let nested = Opcode::SpecConstantOp.0.into();
    assert_eq!(
        decode(Opcode::SpecConstantOp, &[nested]),
        Err(OperandError::BadSpecOpcode(nested))
    );
    let ext = |name: &str, words| {
        let set = ExtSet::from_import_name(name.as_bytes()).unwrap();
        kinds(info(Opcode::ExtInst).decode(words).with_ext_set(set))
    };
    assert_eq!(
        ext("GLSL.std.450", &[1, 4, 2]),
        Ok(vec![Id, ExtInstruction, Id])
    );
    assert_eq!(
        ext("GLSL.std.450", &[1, 4, 2, 3]),
        Err(OperandError::TooMany)
    );
    assert_eq!(
        ext("NonSemantic.Mine", &[1, 999, 2]),
        Ok(vec![Id, ExtInstruction, Id])
    );
    assert!(ExtSet::from_import_name(b"Mine").is_none());
}

#[test]
fn strings_and_enumerants_are_checked() {
    assert_eq!(
        decode(Opcode::Name, &[1, 0x6161_6161, 0]),
        Ok(vec![Id, String])
    );
    assert_eq!(
        decode(Opcode::Name, &[1, 0x6161_6161]),
        Err(OperandError::UnterminatedString)
    );
    let built_in = decode(Opcode::Decorate, &[1, Decoration::BuiltIn.0, 999]);
    assert_eq!(built_in.unwrap_err().to_string(), "unknown BuiltIn 999");
}
