//! The text form, by itself. What it keeps of SPIR-V is tested in the `tests` crate.

use ir_core::{
    Builder, Module, Opcode, Operand, Place, Scalar, StorageClass, Version, limits, parse,
};

/// Every part of the notation. Stored text has to go on reading, so this file only ever grows.
const FORMAT_1: &str = include_str!("text/format-1.shir");

#[track_caller]
fn reprint(text: &str) -> String {
    parse(text)
        .unwrap_or_else(|error| panic!("{error}\n{text}"))
        .to_string()
}

/// The text of `module`, which has to print the same once it is parsed.
#[track_caller]
fn stable_text(module: &Module) -> String {
    let text = module.to_string();
    assert_eq!(reprint(&text), text);
    text
}

fn on_small_stack(job: impl FnOnce() + Send + 'static) {
    let thread = std::thread::Builder::new().stack_size(1 << 20).spawn(job);
    thread.unwrap().join().unwrap();
}

#[test]
fn the_whole_notation_prints_as_it_is_written() {
    let printed = reprint(FORMAT_1);
    for (printed, written) in printed.lines().zip(FORMAT_1.lines()) {
        assert_eq!(printed, written);
    }
    assert_eq!(printed, FORMAT_1);
}

#[test]
fn text_as_editors_save_it_reads_the_same() {
    let saved = format!("\u{feff}# a comment\n\n{}", FORMAT_1.trim_end());
    for line_end in ["\r\n", "\r"] {
        assert_eq!(
            reprint(&saved.replace('\n', line_end).replace("  ", "\t")),
            FORMAT_1
        );
    }
}

#[test]
fn a_handle_gives_a_name_unless_something_says_otherwise() {
    let module = parse(FORMAT_1).unwrap();
    let names: Vec<_> = module
        .variables()
        .map(|it| module.name(it).unwrap())
        .collect();
    assert_eq!(names, ["nodes", "nodes", "", "texture"]);
    let names: Vec<_> = module
        .functions()
        .iter()
        .map(|&it| module.name(it))
        .collect();
    assert_eq!(names, [Some("imported".into()), None, Some("f(u1;".into())]);
}

#[test]
fn text_by_hand_can_be_short() {
    let text = "shir 1
        !v = vec2<f32>
        %out:ptr<Output, vec2<f32>> = var @Location(0)
        %f = func():u32 { $a: { %1:u32 = spirv.add 0xffu, 1u
            ret %1 } }
        %main = @fragment func():void { $a: { %1:u32 = call %f
            store %out,
                  vec2<f32>(1f, 2f) } }";
    let printed = reprint(text);
    for line in [
        "%out:ptr<Output, !v> = var @Location(0)",
        "entry_point Fragment %main \"main\" [%out]",
        "%2:u32 = spirv.add<u32> 255u, 1u",
        "store %out, !v(1.0f, 2.0f)",
    ] {
        assert!(printed.contains(line), "{line} is not in\n{printed}");
    }
}

#[test]
fn errors_say_what_and_where() {
    let body = |inst: &str| format!("shir 1\n%f = func():void {{ $B1: {{\n{inst}\n}} }}");
    let top = |line: &str| format!("shir 1\n\n{line}");
    for (text, expected) in [
        (
            String::new(),
            "1:1: expected `shir 1`, which starts IR text, found the end of the text",
        ),
        (
            "shir 2".into(),
            "1:6: format `2` is unknown: this reads format 1",
        ),
        (
            top("extension \"é\\q\""),
            r#"3:13: expected one of the escapes \" \\ \n \r \t \xNN \u{N}"#,
        ),
        (
            top("extension \"a"),
            "3:11: expected a string, found a string with no closing quote",
        ),
        (
            top("extension \"\\x00\""),
            "3:11: a SPIR-V string cannot hold a zero byte",
        ),
        (top("declare 4u, 4u"), "3:13: this is listed already"),
        (top("declare 256u8"), "3:9: `256u8` is not a value of u8"),
        (
            top("declare ptr<Privat, f32>"),
            "3:13: expected a value of StorageClass, found `Privat`",
        ),
        (
            top("%a:f32 = spirv.constant 1u"),
            "3:25: `1u` has type u32, and the result does not",
        ),
        (top("!a = f32\n!a = i32"), "4:1: `!a` is defined twice"),
        (top("ret"), "3:1: `ret` stands only in a function"),
        (
            top("\u{1b}[2J"),
            "3:1: expected a declaration, found `\\u{1b}`",
        ),
        (
            top("%1 = @compute func():void"),
            "3:6: an entry point needs a name, or an `entry_point` line",
        ),
        (body("ret %y"), "3:5: `%y` is not defined"),
        (
            body("%x = load %x"),
            "3:1: `%x` needs a type, as in `%1:u32`",
        ),
        (
            body("ret 1"),
            "3:5: expected a number with a suffix, such as `1u`, `-1i` or `1.0f`, found `1`",
        ),
        (
            body("%x:u32 = spirv.add<i32> 1u, 1u"),
            "3:20: this is not the result's type",
        ),
        (body("exit_loop"), "3:1: `exit_loop` belongs in a `loop`"),
        (
            body("spirv.frobnicate"),
            "3:1: expected an instruction, found `spirv.frobnicate`",
        ),
        (
            body("if true [t: $a, f: $b] { $b: {"),
            "3:26: expected the next block that the construct lists, found `$b`",
        ),
    ] {
        assert_eq!(parse(&text).unwrap_err().to_string(), expected);
    }
    let text = body("ret %y");
    assert_eq!(&text[parse(&text).unwrap_err().span()], "%y");
}

#[test]
fn damaged_text_never_panics_and_what_parses_prints() {
    let check = |text: &str| match parse(text) {
        Ok(module) => assert!(module.to_string().starts_with("shir 1\n")),
        Err(error) => assert!(text.get(error.span()).is_some()),
    };
    let pieces: Vec<_> = FORMAT_1
        .split_inclusive([' ', '\n', '(', '<', ':', '"'])
        .collect();
    for index in 0..pieces.len() {
        let (before, after) = (pieces[..index].concat(), pieces[index + 1..].concat());
        check(&before);
        check(&format!("{before}{after}"));
        for step in [7, 31, 101] {
            check(&format!(
                "{before}{}{after}",
                pieces[index * step % pieces.len()]
            ));
        }
    }
}

fn nested_ifs(depth: usize) -> String {
    let mut text = "shir 1\n%f = func():void { $top: {\n".to_owned();
    text.extend((0..depth).map(|n| format!("if true [t: $t{n}, f: $f{n}] {{ $t{n}: {{\n")));
    text.extend(
        (0..depth)
            .rev()
            .map(|n| format!("exit_if }} $f{n}: {{ exit_if }} }}\n")),
    );
    text + "} }"
}

#[test]
fn nesting_works_up_to_its_limits_and_is_refused_past_them() {
    on_small_stack(|| {
        let text = stable_text(&parse(&nested_ifs(limits::NESTING)).unwrap());
        assert!(text.lines().all(|line| line.len() < 256));
        let error = parse(&nested_ifs(limits::NESTING + 1)).unwrap_err();
        assert_eq!(error.message(), "constructs nest past the limit of 2048");

        for opening in [
            "runtime_array<",
            "vec2<f32>(",
            "null<array<f32, ",
            "fn():",
            "fn(",
        ] {
            let error = parse(&format!("shir 1\ndeclare {}", opening.repeat(100_000))).unwrap_err();
            assert!(
                error
                    .message()
                    .starts_with("brackets nest past the limit of 64"),
                "{error}"
            );
        }
    });
}

#[test]
fn deep_types_and_shared_parts_print_in_linear_space() {
    on_small_stack(|| {
        let mut module = Module::new(Version::V1_3);
        let (two, mut value) = (module.value(2u32), module.value(1.0f32));
        for _ in 0..20_000 {
            let ty = module.array_type(module.type_of(value), two, None);
            value = module.composite_constant(ty, &[value, value]);
        }
        let pointer = module.pointer_type(StorageClass::Private, module.type_of(value));
        module.declare(Opcode::Variable, Some(pointer), &[value.into()]);
        assert!(stable_text(&module).len() < 20_000 * 1000);
    });
}

#[test]
fn twins_that_spirv_forbids_stay_twins() {
    let text = "shir 1\n!1 = f32\n!2 = f32\n^1:!2 = spirv.constant 1.0f\n";
    assert!(reprint(text).ends_with(&text["shir 1".len()..]));
}

#[test]
fn invalid_modules_print() {
    let mut other = Module::new(Version::V1_3);
    let foreign = (0..100u32).map(|it| other.value(it)).last().unwrap();

    let mut module = Module::new(Version::V1_3);
    let float = module.scalar_type(Scalar::F32);
    let cycle = module.runtime_array_type(float, None);
    module.redefine_type(cycle, Opcode::TypeRuntimeArray, &[cycle.into()]);
    let void = module.void_type();
    let ty = module.function_type(void, &[]);
    let body = module.add_function(ty).define(&mut module);
    let mut builder = Builder::new(&mut module, Place::End(body));
    let gone = builder.emit(Opcode::Undef, float, &[]);
    let operands = [gone.into(), Operand::Literal(7), foreign.into()];
    builder.emit(Opcode::FAdd, cycle, &operands);
    module.remove(module.def_inst(gone).unwrap());

    let text = module.to_string();
    assert!(text.contains("unlisted !1 = runtime_array<!1>\n"), "{text}");
    let inst = module.display_inst(module.first_inst(body).unwrap());
    assert_eq!(inst, "%2:!1 = spirv.f_add %?0, 0x7, %?99");
}

#[test]
fn a_jump_that_is_not_to_the_innermost_construct_names_a_block() {
    let text = "shir 1
        %f = func():void { $top: {
          loop [b: $a, c: $b] {
            $a: { loop [b: $c, c: $d] { $c: { exit_loop [$a] } $d: { next_iteration [$b] } } }
            $b: { next_iteration }
          } } }";
    let printed = stable_text(&parse(text).unwrap());
    assert!(printed.contains("exit_loop [$B2]  # loop_1"), "{printed}");
    assert!(
        printed.contains("next_iteration [$B2]  # -> $B2"),
        "{printed}"
    );
}
