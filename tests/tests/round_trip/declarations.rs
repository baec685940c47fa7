//! What stands outside functions survives a round trip.

use ir_core::{Decoration, Opcode, Operand, StorageClass};

use crate::{assemble, read, shader, write, written};

#[test]
fn either_byte_order_gives_the_same_module() {
    let words = assemble(&shader(r#"OpName %main "a name" --"#, "OpReturn"));
    let big: Vec<u8> = words.iter().flat_map(|word| word.to_be_bytes()).collect();
    assert_eq!(
        write(&spirv_reader::read_bytes(&big).unwrap()),
        write(&spirv_reader::read(&words).unwrap())
    );
}

#[test]
fn twins_and_unused_declarations_stay() {
    let module = read(
        "%a = OpTypeArray %u32 %two %b = OpTypeArray %u32 %two %null = OpConstantNull %u32",
        "OpReturn",
    );
    assert_eq!(written(&module, Opcode::TypeArray).len(), 2);
    assert_eq!(written(&module, Opcode::ConstantNull).len(), 1);
}

#[test]
fn interning_finds_what_was_read_and_adds_nothing_that_is_unused() {
    let mut module = read(
        "OpDecorate %strided ArrayStride 16 -- %strided = OpTypeArray %u32 %two",
        "OpReturn",
    );
    let before = write(&module);
    let (values, types) = (module.value_count(), module.type_count());
    let two = module.value(2u32);
    let strided = module.array_type(module.type_of(two), two, Some(16));
    assert_eq!((module.value_count(), module.type_count()), (values, types));

    assert_ne!(
        module.array_type(module.type_of(two), two, Some(4)),
        strided
    );
    assert_ne!(module.array_type(module.type_of(two), two, None), strided);
    assert_ne!(module.value(0u32), module.null(module.type_of(two)));
    assert_eq!(write(&module), before);
}

#[test]
fn decoration_groups_become_decorations() {
    let module = read(
        "OpDecorate %group RelaxedPrecision %group = OpDecorationGroup
         OpGroupDecorate %group %a %b OpGroupMemberDecorate %group %S 1
         -- %S = OpTypeStruct %u32 %u32",
        "%a = OpIAdd %u32 %one %one %b = OpIAdd %u32 %a %a OpReturn",
    );
    let relaxed = Decoration::RelaxedPrecision.0;
    let sums = written(&module, Opcode::IAdd);
    assert_eq!(
        written(&module, Opcode::Decorate),
        [[sums[0][1], relaxed], [sums[1][1], relaxed]]
    );
    assert_eq!(
        written(&module, Opcode::MemberDecorate)[0][1..],
        [1, relaxed]
    );
}

#[test]
fn a_struct_that_points_to_itself_is_announced_even_if_nothing_lists_it() {
    let mut module = read(
        "OpTypeForwardPointer %link PhysicalStorageBuffer %Node = OpTypeStruct %link
         %link = OpTypePointer PhysicalStorageBuffer %Node",
        "%p = OpUndef %link OpReturn",
    );
    module.retain_declarations(|_, _| false);
    let [announced] = &written(&module, Opcode::TypeForwardPointer)[..] else {
        panic!("{module}")
    };
    assert_eq!(announced[1], StorageClass::PhysicalStorageBuffer.0);
    spirv_reader::read(&write(&module)).unwrap();
}

#[test]
fn text_that_is_not_utf8_keeps_its_bytes() {
    let mut module = read("", "OpReturn");
    let latin1 = module.add_symbol(b"caf\xE9");
    module.declare(Opcode::SourceExtension, None, &[Operand::String(latin1)]);
    let again = spirv_reader::read(&write(&module)).unwrap();
    assert_eq!(
        written(&again, Opcode::SourceExtension),
        [[u32::from_le_bytes(*b"caf\xE9"), 0]]
    );
}

#[test]
fn lines_are_data_on_instructions() {
    let module = read(
        r#"%file = OpString "a.frag" --"#,
        "OpLine %file 7 1 %a = OpIAdd %u32 %one %one OpNoLine %b = OpIAdd %u32 %a %a OpBranch %next
         OpLine %file 9 1 %next = OpLabel OpReturn",
    );
    let body = module.functions()[0].body(&module).unwrap();
    let line = |inst| Some(module.source_line(module.location(inst)?)?.line);
    assert_eq!(
        module.insts(body).map(line).collect::<Vec<_>>(),
        [Some(7), None, Some(9)]
    );
    assert_eq!(
        crate::written_body(&module),
        "Line IAdd NoLine IAdd Line Return"
    );
}
