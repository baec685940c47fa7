//! The lowering's warnings, limits and lines. `tests/files/wgsl-reader` tests what its code does.

use ir_core::{Module, Opcode};
use wgsl_reader::{Diagnostic, Options};

const MAIN: &str = "@compute @workgroup_size(1) fn main()";

fn messages(diagnostics: &[Diagnostic]) -> Vec<String> {
    diagnostics.iter().map(|it| it.message().into()).collect()
}

/// A valid module that SPIR-V can hold, and its warnings, or else the diagnostics. All must fit in
/// a small stack.
fn lower_with(text: &str, options: &Options) -> Result<(Module, Vec<String>), Vec<String>> {
    let lower = || {
        wgsl_reader::check(text, options).expect("the text is valid");
        let output = wgsl_reader::read_with(text, options);
        let output = output.map_err(|it| messages(it.diagnostics()))?;
        ir_core::validate(&output.module).unwrap();
        spirv_writer::write(&output.module).unwrap();
        Ok((output.module, messages(&output.warnings)))
    };
    let thread = std::thread::Builder::new().stack_size(1 << 20);
    std::thread::scope(|scope| thread.spawn_scoped(scope, lower).unwrap().join().unwrap())
}

fn lower(text: &str) -> Module {
    lower_with(text, &Options::default()).unwrap().0
}

fn refusal(text: &str) -> String {
    let diagnostics = lower_with(text, &Options::default()).err();
    diagnostics.expect("the text is refused").join("\n")
}

fn repeat(count: usize, part: impl Fn(usize) -> String) -> String {
    (0..count).map(part).collect()
}

#[test]
fn a_host_is_warned_of_what_it_must_do() {
    let at = "@group(0) @binding(0)";
    for (text, expected) in [
        (
            format!("{at} var t: texture_external;"),
            "is now a `texture_2d<f32>`",
        ),
        (
            format!("{at} var t: texture_storage_2d<bgra8unorm, write>;"),
            "has no format now",
        ),
        (
            "override a = 1; override b = a;".into(),
            "the bits 0xf1d3a7c5",
        ),
        (
            "enable f16; override a = 1h; override b = a; @fragment fn main() {}".into(),
            "the bits 0xfbd3",
        ),
        (
            "override a = 2.0; var<workgroup> w: array<u32, u32(a)>;".into(),
            "`a` keeps its default",
        ),
        (
            "override a = 2.0; var<private> p = a * 2;".into(),
            "a call of `initialize_overrides`",
        ),
        ("fn f(p: ptr<workgroup, u32>) {}".into(), "`f` is left out"),
        (
            format!("enable subgroups, subgroup_size_control; @subgroup_size(4) {MAIN} {{}}")
                .replace("size(1)", "size(4)"),
            "a size of subgroup",
        ),
    ] {
        let (_, warnings) = lower_with(&text, &Options::default()).unwrap();
        assert!(
            matches!(&warnings[..], [only] if only.contains(expected)),
            "{text}: {warnings:?}"
        );
    }
}

#[test]
fn a_size_that_cannot_be_specialized_needs_a_value() {
    let text = "override a: f32; @compute @workgroup_size(u32(a)) fn main() {}";
    assert_eq!(refusal(text), "`a` needs a value, and has no default");
    let (module, warnings) = lower_with(text, &Options::default().with_override("a", 3.0)).unwrap();
    assert!(module.to_string().contains("@workgroup_size(3u, 1u, 1u)") && warnings.is_empty());
}

#[test]
fn a_default_that_is_no_size_stays_out_of_the_type() {
    let text = lower("override n = 0; var<workgroup> w: array<u32, n>;").to_string();
    assert!(
        text.contains("spec_constant 0i") && !text.contains("array<u32, %n>"),
        "{text}"
    );
}

#[test]
fn the_deepest_blocks_are_lowered() {
    for open in ["if x > 0 {", "for (; x > 0; x--) {", "loop { break; "] {
        lower(&format!(
            "{MAIN} {{ var x = 1; {} {} }}",
            open.repeat(62),
            "}".repeat(62)
        ));
    }
    lower(&format!(
        "{MAIN} {{ {} {} }}",
        "{".repeat(126),
        "}".repeat(126)
    ));
}

#[test]
fn the_deepest_types_are_moved_part_by_part() {
    let types = repeat(254, |it| match it % 2 {
        0 => format!("struct T{} {{ a: T{it} }}", it + 1),
        _ => format!("alias T{} = array<T{it}, 1>;", it + 1),
    });
    let path = "[0].a".repeat(127);
    lower(&format!(
        "alias T0 = vec2u; {types}
         @group(0) @binding(0) var<storage, read_write> s: T254;
         var<workgroup> w: T254;
         var<workgroup> b: buffer<8>;
         {MAIN} {{ w = s; *bufferView<T254>(&b, 0) = w; s = *bufferView<T254>(&b, 0); s{path}.x = 1; }}"
    ));
}

#[test]
fn long_chains_of_operators_need_no_stack() {
    let (sum, all) = (" + x".repeat(20_000), " && f()".repeat(20_000));
    lower(&format!(
        "fn f() -> bool {{ return true; }} fn g(x: u32) {{ _ = x{sum}; _ = f(){all}; }}"
    ));
}

#[test]
fn control_flow_nests_no_deeper_than_in_spirv() {
    let nest = |levels: usize| {
        let chain = format!("if x > 0 {{}} {} else {{", "else if x > 1 {}".repeat(19));
        format!(
            "fn f(x: u32) {{ {} {} }}",
            chain.repeat(levels),
            "}".repeat(levels)
        )
    };
    lower(&nest(51));
    assert!(refusal(&nest(52)).starts_with("control flow nests more than 1023 deep"));
}

#[test]
fn instances_do_not_grow_without_end() {
    let text = |depth: usize| {
        let levels = repeat(depth, |it| {
            let next = it + 1;
            format!(
                "struct S{next} {{ a: S{it}, b: S{it} }}
                 fn f{next}(p: ptr<workgroup, S{next}>) {{ f{it}(&p.a); f{it}(&p.b); }}"
            )
        });
        format!(
            "alias S0 = u32; fn f0(p: ptr<workgroup, S0>) {{ /* {} */ }} {levels}
             var<workgroup> w: S{depth}; {MAIN} {{ f{depth}(&w); }}",
            " ".repeat(4000)
        )
    };
    assert_eq!(lower(&text(4)).functions().len(), 32);
    assert!(refusal(&text(12)).contains("too many different pointers"));
}

#[test]
fn the_indexes_of_pointers_count_as_arguments() {
    let params = repeat(128, |it| format!("p{it}: ptr<function, u32>,"));
    let args = "&a[0],".repeat(128);
    let text = format!("fn f({params}) {{}} {MAIN} {{ var a: array<u32, 2>; f({args}); }}");
    assert!(refusal(&text).contains("more than 255 arguments"));
}

#[test]
fn module_scope_variables_are_no_more_than_spirv_takes() {
    let text = |count| repeat(count, |it| format!("var<private> v{it}: u32;"));
    lower(&text(65_535));
    assert!(refusal(&text(65_536)).contains("at most 65535"));
}

#[test]
fn many_values_reach_a_continuing_block_over_many_jumps() {
    let lets = repeat(300, |it| format!("let v{it} = x + {it};"));
    let (jumps, uses) = (
        "if x > 1 { continue; }".repeat(300),
        repeat(300, |it| format!("v{it} +")),
    );
    let module = lower(&format!(
        "fn f(x: u32) {{ loop {{ {lets} {jumps} continuing {{ break if {uses} 1 > 2; }} }} }}"
    ));
    let operands: usize = module
        .walk_functions()
        .map(|it| module.operands(it).len())
        .sum();
    assert!(operands < 10_000, "{operands}");
}

#[test]
fn lines_are_counted_as_wgsl_counts_them() {
    let text = "fn f(x: u32) {\r\n_ = -1 * i32(x);\r\u{b}\u{c}\u{85}\u{2028}\u{2029}\n_ = ~x; }";
    let (module, _) = lower_with(text, &Options::default().with_file_name("a.wgsl")).unwrap();
    let line_of = |opcode: Opcode| {
        let inst = module
            .walk_functions()
            .find(|&it| module.op(it) == opcode.into())?;
        Some(module.source_line(module.location(inst)?)?.line)
    };
    assert_eq!([Opcode::IMul, Opcode::Not].map(line_of), [Some(2), Some(9)]);
}

#[test]
fn a_long_source_is_continued() {
    let text = format!("// {}", "é".repeat(300_000));
    let options = Options::default()
        .with_file_name("a.wgsl")
        .with_embedded_source(true);
    let printed = lower_with(&text, &options).unwrap().0.to_string();
    assert_eq!(printed.matches("spirv.source_continued").count(), 2);
    assert_eq!(printed.matches('é').count(), 300_000);
}
