//! Small modules that stand for very much. Each is written in proportion to its size, or refused.

use std::fmt::Write;

use ir_core::{Builder, Jump, Module, Place, Scalar, Value, Version};
use wgsl_writer::{Error, ErrorKind, write};

const DATA: &str = "!words = runtime_array<u32> @ArrayStride(4)
    !Data = struct @Block { values: !words @Offset(0) }
    %data:ptr<StorageBuffer, !Data> = var @DescriptorSet(0) @Binding(0)";

fn translate(text: &str) -> Result<String, Error> {
    let module = ir_core::parse(&format!("shir 1\n{text}")).unwrap_or_else(|it| panic!("{it}"));
    ir_core::validate(&module).unwrap_or_else(|it| panic!("{it}"));
    write(&module).map(|it| it.into_text())
}

fn is_past_limit(translation: Result<String, Error>, most: &str) {
    let error = translation.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Limit, "{error}");
    assert!(error.feature().contains(most), "{error}");
}

/// Each of 40 functions calls the one before it twice, and passes on its argument.
fn call_tree(ty: &str, leaf: &str, argument: &str) -> String {
    let mut text = format!("{DATA}\n%f0 = func(%a:{ty}):void {{ $B1: {{\n{leaf}\n}} }}\n");
    for level in 1..=40 {
        let call = format!("void = call %f{}, %a", level - 1);
        let body = format!("%b:{call}\n%c:{call}");
        writeln!(
            text,
            "%f{level} = func(%a:{ty}):void {{ $B1: {{\n{body}\n}} }}"
        )
        .unwrap();
    }
    format!(
        "{text}%main = @compute @workgroup_size(1u, 1u, 1u) func():void {{ $B1: {{
           %place:ptr<StorageBuffer, u32> = access %data, 0u, 0u
           %value:u32 = load %place
           %1:void = call %f40, {argument}
         }} }}"
    )
}

#[test]
fn a_tree_of_calls_is_not_inlined() {
    let leaf = "%at:ptr<StorageBuffer, u32> = access %data, 0u, %a\nstore %at, 1u";
    let text = translate(&call_tree("u32", leaf, "%value")).unwrap();
    assert_eq!(text.matches("fn ").count(), 42, "{text}");
}

#[test]
fn a_tree_of_calls_that_must_be_inlined_is_counted_first() {
    let tree = call_tree("ptr<StorageBuffer, u32>", "store %a, 1u", "%place");
    is_past_limit(translate(&tree), "are inlined, is more than 26");
}

/// Copies `!t50`, which holds 2^50 empty structs, out of the variable `%source`.
fn copy_of_empty_structs(source: &str) -> String {
    let mut text = String::from("!t0 = struct { }\n");
    for level in 1..=50 {
        let part = format!("!t{} @Offset(0)", level - 1);
        writeln!(text, "!t{level} = struct {{ a: {part}, b: {part} }}").unwrap();
    }
    format!(
        "{text}%source:{source}
         %copy:ptr<Private, !t50> = var
         %main = @fragment func():void {{ $B1: {{
           %1:!t50 = load %source
           store %copy, %1
         }} }}"
    )
}

#[test]
fn countless_empty_structs_are_refused() {
    for (source, most) in [
        ("ptr<Input, !t50> = var @Location(0)", "200"),
        ("ptr<Private, !t50> = var", "65536"),
    ] {
        is_past_limit(translate(&copy_of_empty_structs(source)), most);
    }
    for source in [
        "ptr<StorageBuffer, !t50> = var @DescriptorSet(0) @Binding(0)",
        "ptr<PushConstant, !t50> = var",
    ] {
        translate(&copy_of_empty_structs(source)).unwrap_err();
    }
}

/// The optimised WGSL of `count` variables, which `change` works on in a loop.
fn with_variables(count: u32, change: fn(&mut Builder<'_>, Jump, Value, &[Value])) -> String {
    let mut module = Module::new(Version::V1_3);
    let mut b = Builder::compute(&mut module, "main", [1, 1, 1]);
    let buffer = b.add_storage_buffer(0, 0, Scalar::U32);
    let places = Vec::from_iter((0..count).map(|index| b.access(buffer, (0, index))));
    let variables = Vec::from_iter(places.iter().map(|&place| {
        let (variable, first) = (b.var(Scalar::U32), b.load(place));
        b.store(variable, first);
        variable
    }));
    b.repeat([0u32], |b, looping, [turn]| {
        let is_done = b.ge(turn, 4u32);
        b.jump_if(is_done, Jump::ExitLoop(looping), turn);
        let place = b.access(buffer, (0, turn));
        let selector = b.load(place);
        change(b, Jump::ExitLoop(looping), selector, &variables);
        [b.add(turn, 1u32)]
    });
    for (place, variable) in places.into_iter().zip(variables) {
        let last = b.load(variable);
        b.store(place, last);
    }
    ir_passes::optimize(&mut module);
    ir_core::validate(&module).unwrap();
    write(&module).unwrap().into_text()
}

fn triple(b: &mut Builder<'_>, variable: Value) {
    let old = b.load(variable);
    let new = b.mul(old, 3u32);
    b.store(variable, new);
}

fn grows_in_proportion(change: fn(&mut Builder<'_>, Jump, Value, &[Value])) {
    let [few, many] = [50, 200].map(|count| with_variables(count, change).lines().count());
    assert!(many < 5 * few, "{few} lines become {many}");
}

#[test]
fn a_case_assigns_only_the_variable_that_it_changes() {
    grows_in_proportion(|b, _, selector, variables| {
        let labels = Vec::from_iter(0..variables.len() as u64);
        b.switch(selector, &Vec::from_iter(labels.chunks(1)), |b, case| {
            case.into_iter().for_each(|it| triple(b, variables[it]));
            []
        });
    });
}

#[test]
fn an_exit_from_a_loop_assigns_only_what_changed_since_the_last() {
    grows_in_proportion(|b, exit, selector, variables| {
        for (label, &variable) in (0u32..).zip(variables) {
            triple(b, variable);
            let is_chosen = b.eq(selector, label);
            b.jump_if(is_chosen, exit, selector);
        }
    });
}

#[test]
fn an_exit_in_the_last_arm_does_not_undo_that() {
    grows_in_proportion(|b, exit, selector, variables| {
        let goes_on = b.ne(selector, u32::MAX);
        let steps = |b: &mut Builder<'_>| {
            for (label, &variable) in (0u32..).zip(variables) {
                triple(b, variable);
                let is_chosen = b.eq(selector, label);
                b.jump_if(is_chosen, exit, selector);
            }
            []
        };
        b.if_else(goes_on, steps, |b| {
            let is_last = b.eq(selector, u32::MAX - 1);
            b.jump_if(is_last, exit, selector);
            []
        });
    });
}

#[test]
fn a_case_that_is_fallen_through_copies_only_what_it_changes() {
    grows_in_proportion(|b, _, selector, variables| {
        let switch = b.create_switch(selector);
        let inst = switch.inst(b);
        b.append(inst);
        let labels = 0..variables.len() as u64;
        let cases = Vec::from_iter(labels.map(|label| switch.add_case(b, &[label])));
        let last = switch.add_case(b, &[]);
        switch.set_default_case(b, last);
        for (index, &variable) in variables.iter().enumerate() {
            let mut b = Builder::new(b, Place::End(cases[index].block()));
            triple(&mut b, variable);
            b.jump(
                Jump::Fallthrough(*cases.get(index + 1).unwrap_or(&last)),
                (),
            );
        }
        Builder::new(b, Place::End(last.block())).jump(Jump::ExitSwitch(switch), ());
    });
}
