//! WGSL at the reader's limits becomes SPIR-V on a small stack. Past a limit, the refusal names it.

use tests::wgsl_scale::Shape;

fn convert(text: &str) -> Result<(), String> {
    let job = || {
        let module = wgsl_reader::read(text).map_err(|it| it.to_string())?;
        ir_core::validate(&module).unwrap();
        spirv_writer::write(&module).unwrap();
        Ok(())
    };
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(1 << 20);
        thread.spawn_scoped(scope, job).unwrap().join().unwrap()
    })
}

/// Checks that a program is read at size `most`, and that one more is refused with `named`.
#[track_caller]
fn has_limit(most: usize, named: usize, program: impl Fn(usize) -> String) {
    convert(&program(most)).unwrap();
    let error = convert(&program(most + 1)).unwrap_err();
    assert!(error.contains(&named.to_string()), "{error}");
}

fn main_with(body: &str) -> String {
    format!("@compute @workgroup_size(1) fn main() {{ var x = 1; {body} }}")
}

fn list(n: usize, item: impl Fn(usize) -> String) -> String {
    (0..n).map(item).collect()
}

#[test]
fn every_shape_is_read_at_a_size_that_no_recursion_would_survive() {
    for shape in Shape::ALL {
        convert(&shape.text(16_000)).unwrap_or_else(|error| panic!("{shape:?}: {error}"));
    }
}

#[test]
fn nested_blocks_with_the_deepest_expression_inside() {
    let deepest = format!("x = {}x{};", "abs(".repeat(127), ")".repeat(127));
    for (open, close) in [
        ("if x > 0 {", "}"),
        ("for (; x > 0; x--) {", "}"),
        ("loop { continuing {", "break if x > 0; } }"),
    ] {
        let braces = close.matches('}').count();
        has_limit(126 / braces, 127, |n| {
            main_with(&format!(
                "{}{deepest} workgroupBarrier(); {}",
                open.repeat(n),
                close.repeat(n)
            ))
        });
    }
}

#[test]
fn nested_expressions() {
    convert(&main_with(&format!(
        "x = {}x{};",
        "(".repeat(127),
        ")".repeat(127)
    )))
    .unwrap();
    let error = convert(&main_with(&format!("x = {}x;", "(".repeat(100_000)))).unwrap_err();
    assert!(error.contains("128"), "{error}");
}

#[test]
fn chains_of_operators_do_not_nest() {
    let n = 30_000;
    convert(&main_with(&format!("x = {}x;", "~ ".repeat(n)))).unwrap();
    convert(&main_with(&format!("{}x = 1;", "*&".repeat(n)))).unwrap();
    convert(&main_with(&format!(
        "var v: vec2i; v{} = v{0};",
        ".yx".repeat(n)
    )))
    .unwrap();
    convert(&main_with(&format!("_ = x > 0{};", " && x > 1".repeat(n)))).unwrap();
}

#[test]
fn a_chain_of_else_if() {
    let chain = |n| {
        main_with(list(n, |i| format!("if x == {i} {{ x++; }} else ")).trim_end_matches("else "))
    };
    convert(&chain(1000)).unwrap();
    let error = convert(&chain(100_000)).unwrap_err();
    assert!(error.contains("nest"), "{error}");
}

#[test]
fn nested_types_and_their_values() {
    has_limit(255, 255, |n| {
        let types = list(n, |i| match i % 2 {
            0 => format!("struct T{} {{ part: T{i} }}\n", i + 1),
            _ => format!("alias T{} = array<T{i}, 1>;\n", i + 1),
        });
        let values = list(n, |i| format!("const c{} = T{0}(c{i});\n", i + 1));
        format!(
            "alias T0 = u32; const c0 = 1u; {types} {values}
            @group(0) @binding(0) var<storage, read_write> a: T{n}; var<workgroup> b: T{n};
            {}",
            main_with(&format!("b = c{n}; a = b; b = a;"))
        )
    });
}

#[test]
fn constants_that_double_are_shared() {
    let chain = |n| list(n, |i| format!("const c{} = array(c{i}, c{i});", i + 1));
    convert(&format!(
        "const c0 = 1; {} const last: array<f32, 2> = c28{};",
        chain(28),
        "[1]".repeat(27)
    ))
    .unwrap();
    let error = convert(&format!("const c0 = 1; {}", chain(40))).unwrap_err();
    assert!(error.contains("4294967295"), "{error}");
}

#[test]
fn members_parameters_cases_and_elements() {
    has_limit(16_383, 16_383, |n| {
        format!(
            "struct S {{ {} }} var<private> s: S;",
            list(n, |i| format!("m{i}: u32,"))
        )
    });
    has_limit(255, 255, |n| {
        format!("fn f({}) {{}}", list(n, |i| format!("p{i}: u32,")))
    });
    has_limit(16_382, 16_383, |n| {
        main_with(&format!(
            "switch x {{ case {} default {{}} }}",
            list(n, |i| format!("{i},"))
        ))
    });
    has_limit(32_767, 32_767, |n| {
        main_with(&format!("x = array({})[x];", "x,".repeat(n)))
    });
}

#[test]
fn errors_stop_at_fifty() {
    let error = convert(&main_with(&list(100_000, |i| format!("x = missing{i};")))).unwrap_err();
    assert!((50..=51).contains(&error.lines().count()), "{error}");
}
