//! The examples of `docs/ir.md` are true.

fn examples() -> Vec<String> {
    let manual = include_str!("../../docs/ir.md").replace("\r\n", "\n");
    let blocks = manual.split("```shir\n").skip(1);
    let examples: Vec<_> = blocks
        .map(|rest| rest.split_once("```").unwrap().0.to_owned())
        .collect();
    assert_eq!(manual.matches("```").count(), 2 * examples.len());
    examples
}

#[test]
fn every_example_is_valid_and_survives_spirv() {
    for example in examples() {
        let header = if example.starts_with("shir ") {
            ""
        } else {
            "shir 1\ncapability Linkage\n"
        };
        let text = format!("{header}{example}");
        let module = ir_core::parse(&text).unwrap_or_else(|it| panic!("{it}, in\n{text}"));
        ir_core::validate(&module).unwrap_or_else(|it| panic!("{it}, in\n{text}"));
        let words = spirv_writer::write(&module).unwrap();
        ir_core::validate(&spirv_reader::read(&words).unwrap()).unwrap();
    }
}

/// Outside tools rely on this notation, so unlike a file test's output it cannot be refreshed.
#[test]
fn the_first_example_is_exactly_what_its_spirv_prints() {
    let file = include_str!("../files/reader/loop-and-discard.test");
    let (assembly, _) = file.split_once("====").unwrap();
    let module = spirv_reader::read(&spirv_syntax::assemble(assembly).unwrap()).unwrap();
    let text = module.to_string();
    let (_, functions) = text.rsplit_once("\n\n").unwrap();
    assert_eq!(functions, examples()[0]);
}
