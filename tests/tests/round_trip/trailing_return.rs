//! A function's last `ret` is optional, and is never written twice.

use crate::written_body;

fn function(returns: &str, body: &str) -> ir_core::Module {
    ir_core::parse(&format!(
        "shir 1\n%f = func():{returns} {{\n$B1: {{\n{body}\n}}\n}}\n"
    ))
    .unwrap()
}

#[test]
fn an_empty_function_gets_a_return() {
    assert_eq!(written_body(&function("void", "")), "Return");
}

#[test]
fn a_function_that_ends_in_an_ordinary_instruction_gets_a_return() {
    assert_eq!(
        written_body(&function("void", "%x:u32 = spirv.add<u32> 1u, 2u")),
        "IAdd Return"
    );
    assert_eq!(
        written_body(&function("void", "demote")),
        "DemoteToHelperInvocation Return"
    );
}

#[test]
fn a_function_that_ends_in_a_construct_gets_a_return_at_its_merge() {
    let body = "if true [t: $B2, f: $B3] {\n$B2: {\nret\n}\n$B3: {\nexit_if\n}\n}";
    assert_eq!(
        written_body(&function("void", body)),
        "SelectionMerge BranchConditional Label Return Label Return"
    );
}

#[test]
fn a_function_that_has_ended_gets_nothing_more() {
    assert_eq!(written_body(&function("void", "ret")), "Return");
    assert_eq!(written_body(&function("u32", "ret 1u")), "ReturnValue");
    assert_eq!(written_body(&function("void", "discard")), "Kill");
    assert_eq!(written_body(&function("u32", "discard")), "Kill");
}

#[test]
fn a_function_that_owes_a_value_is_refused() {
    let module = function("u32", "");
    assert!(ir_core::validate(&module).is_err());
    assert_eq!(
        spirv_writer::write(&module).unwrap_err().kind(),
        spirv_writer::ErrorKind::Invalid
    );
}
