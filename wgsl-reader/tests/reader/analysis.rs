//! Uniformity and aliasing. Each verdict in the tables is Dawn's too.

use wgsl_reader::{Options, Severity};

/// What the cases can name.
const GLOBALS: &str = "
    @group(0) @binding(0) var<storage, read_write> writable: array<u32>;
    @group(0) @binding(1) var<storage> readable: array<u32>;
    @group(0) @binding(2) var<storage, read_write> bytes: buffer;
    @group(0) @binding(3) var<uniform> uniform_value: u32;
    @group(0) @binding(4) var writable_image: texture_storage_2d<r32uint, read_write>;
    @group(0) @binding(5) var readable_image: texture_storage_2d<r32uint, read>;
    var<private> private_value: u32;
    var<immediate> immediate_value: u32;
    var<workgroup> shared_array: array<u32, 4>;
    var<workgroup> counter: atomic<u32>;
    override setting = 1u;
";

/// The words in capitals that the cases use, and what they stand for.
const SHORTHANDS: [(&str, &str); 7] = [
    ("BARRIER", "workgroupBarrier();"),
    ("DERIVATIVE", "_ = dpdx(1.0);"),
    ("SUBGROUP", "_ = subgroupElect();"),
    ("VARIES", "(private_value > 0)"),
    ("SAME", "(uniform_value > 0)"),
    ("OFF", "@diagnostic(off, derivative_uniformity)"),
    ("WARN", "@diagnostic(warning, derivative_uniformity)"),
];

/// The gravest finding of the analyses, or `ok`. Any other error fails the test.
fn verdict(text: &str) -> &'static str {
    let diagnostics = match wgsl_reader::check(text, &Options::default()) {
        Ok(warnings) => warnings,
        Err(error) => error.diagnostics().to_vec(),
    };
    let mut verdict = "ok";
    for diagnostic in diagnostics {
        let message = diagnostic.message();
        match diagnostic.severity() {
            Severity::Error if message.contains("uniform") => return "error",
            Severity::Error if message.contains("point") && message.contains(" into ") => {
                return "alias";
            }
            Severity::Error => panic!("{message}: {text}"),
            Severity::Warning if message.contains("uniform") => verdict = "warning",
            Severity::Info if verdict == "ok" => verdict = "info",
            _ => {}
        }
    }
    verdict
}

/// A case is declarations, or else the body of a function.
fn program(case: &str) -> String {
    let case =
        (SHORTHANDS.iter()).fold(case.to_string(), |it, (word, text)| it.replace(word, text));
    match case.contains("fn ") {
        true => format!("enable subgroups; {case} {GLOBALS}"),
        false => format!("enable subgroups; fn f() {{ {case} }} {GLOBALS}"),
    }
}

/// Each case starts with its verdict and a colon. Lines that are indented further go on with it.
#[track_caller]
fn expect(table: &str) {
    for row in table.replace("\n            ", " ").trim().lines() {
        let (expected, case) = row.trim().split_once(": ").unwrap();
        assert_eq!(verdict(&program(case)), expected, "{case}");
    }
}

#[test]
fn sources_of_values() {
    expect(
        "
        error: if private_value > 0 { BARRIER }
        error: if writable[0] > 0 { BARRIER }
        error: if shared_array[0] > 0 { BARRIER }
        ok: if readable[0] + uniform_value + immediate_value + setting > 0 { BARRIER }
        error: if readable[private_value] > 0 { BARRIER }
        error: if atomicLoad(&counter) > 0 { BARRIER }
        ok: if workgroupUniformLoad(&counter) > 0 { BARRIER }
        ok: if arrayLength(&writable) + bufferLength(&bytes) > 0 { BARRIER }
        ok: if arrayLength(bufferView<array<u32>>(&bytes, 0)) > 0 { BARRIER }
        error: if arrayLength(bufferView<array<u32>>(&bytes, private_value)) > 0 { BARRIER }
        error: let p = bufferView<u32>(&bytes, 0); if *p > 0 { BARRIER }
        ok: if *bufferView<u32>(&bytes, 0) > 0 { BARRIER }
        error: if textureLoad(writable_image, vec2(0)).x > 0 { BARRIER }
        ok: if textureLoad(readable_image, vec2(0)).x > 0 { BARRIER }
        ok: let t = writable_image; if textureDimensions(t).x > 0 { BARRIER }
        error: if dpdx(1.0) > 0 { DERIVATIVE }
        error: if max(1, private_value) > 0 { BARRIER }
        error: if false && VARIES { BARRIER }
        error: const c = false && VARIES; if c { BARRIER }
        ",
    );
}

#[test]
fn inputs_of_entry_points() {
    expect(
        "
        ok: @compute @workgroup_size(1) fn f(@builtin(workgroup_id) i: vec3u) { if i.x > 0 {
            BARRIER } }
        ok: @compute @workgroup_size(1) fn f(@builtin(num_workgroups) i: vec3u) { if i.x > 0 {
            BARRIER } }
        error: @compute @workgroup_size(1) fn f(@builtin(workgroup_index) i: u32) { if i > 0 {
            BARRIER } }
        error: @compute @workgroup_size(1) fn f(@builtin(local_invocation_index) i: u32) {
            if i > 0 { BARRIER } }
        ok: @compute @workgroup_size(1) fn f(@builtin(num_subgroups) i: u32) { if i > 0 {
            BARRIER } }
        ok: @compute @workgroup_size(1) fn f(@builtin(subgroup_size) i: u32) { if i > 0 {
            BARRIER } }
        error: @compute @workgroup_size(1) fn f(@builtin(subgroup_id) i: u32) { if i > 0 {
            BARRIER } }
        ok: @compute @workgroup_size(1) fn f(@builtin(subgroup_id) i: u32) { if i > 0 { SUBGROUP } }
        error: @fragment fn f(@builtin(subgroup_size) i: u32) { if i > 0 { SUBGROUP } }
        error: @fragment fn f(@location(0) @interpolate(flat) i: u32) { if i > 0 { DERIVATIVE } }
        ok: struct I { @builtin(subgroup_size) a: u32, @builtin(num_subgroups) b: u32 }
            @compute @workgroup_size(1) fn f(i: I) { if i.a > 0 { BARRIER } }
        error: struct I { @builtin(subgroup_size) a: u32, @builtin(subgroup_id) b: u32 }
            @compute @workgroup_size(1) fn f(i: I) { if i.a > 0 { BARRIER } }
        ",
    );
}

#[test]
fn subgroups_and_arguments() {
    expect(
        "
        ok: if subgroupAdd(1u) > 0 { SUBGROUP }
        error: if subgroupAdd(1u) > 0 { BARRIER }
        error: if subgroupAdd(private_value) > 0 { SUBGROUP }
        error: if subgroupInclusiveAdd(1u) > 0 { SUBGROUP }
        error: if VARIES { _ = quadSwapX(1); }
        ok: _ = subgroupShuffle(1, private_value);
        ok: _ = subgroupShuffleUp(private_value, subgroupAdd(1u));
        error: _ = subgroupShuffleUp(1, private_value);
        error: _ = subgroupShuffleDown(1, private_value);
        error: _ = subgroupShuffleXor(1, private_value);
        ok: _ = workgroupUniformLoad(&shared_array[uniform_value]);
        error: _ = workgroupUniformLoad(&shared_array[private_value]);
        ",
    );
}

#[test]
fn branches() {
    expect(
        "
        ok: if VARIES {} BARRIER
        error: if VARIES { return; } BARRIER
        ok: if VARIES { discard; } DERIVATIVE
        error: if VARIES {} else { BARRIER }
        ok: if SAME { BARRIER } else if VARIES {}
        error: if VARIES {} else if SAME { BARRIER }
        ok: if SAME { return; } else if VARIES {} BARRIER
        error: if VARIES {} else if SAME { return; } BARRIER
        error: switch private_value { default { BARRIER } }
        ok: switch private_value { case 0 { break; } default {} } BARRIER
        error: switch private_value { case 0 { return; } default {} } BARRIER
        error: switch 0 { case 0 { if VARIES { break; } } default { return; } } BARRIER
        error: _ = VARIES && dpdx(1.0) > 0;
        ok: _ = VARIES & (dpdx(1.0) > 0);
        ok: _ = (VARIES || SAME) != (dpdx(1.0) > 0);
        error: if VARIES { _ = false && dpdx(1.0) > 0; }
        error: { if VARIES { return; } } BARRIER
        ok: if VARIES { _ = array<u32, 1 + u32(false && dpdx(1.0) > 0)>(); }
        ",
    );
}

#[test]
fn loops() {
    expect(
        "
        error: loop { BARRIER if VARIES { break; } }
        ok: loop { if VARIES { break; } } BARRIER
        ok: loop { BARRIER if VARIES { break; } else { return; } }
        error: loop { if VARIES { break; } if SAME { return; } } BARRIER
        error: loop { BARRIER continuing { break if VARIES; } }
        error: loop { if SAME { return; } continuing { break if VARIES; } } BARRIER
        error: loop { if VARIES { continue; } continuing { BARRIER break if SAME; } }
        error: while VARIES { BARRIER }
        error: for (; VARIES; workgroupBarrier()) {}
        ok: for (workgroupBarrier(); VARIES;) {}
        ok: for (var i = 0u; i < 4; i++) { BARRIER }
        error: for (var i = 0u; i < 4; i += private_value) { BARRIER }
        ",
    );
}

#[test]
fn unreachable_code() {
    expect(
        "
        ok: return; if VARIES { BARRIER }
        ok: loop { break; continuing { if VARIES { BARRIER } } }
        ok: var x = 0u; if SAME { x = private_value; return; } if x > 0 { BARRIER }
        ok: var x = 0u; loop { if x > 0 { BARRIER } x = private_value; break; }
        ",
    );
}

#[test]
fn paths_that_only_dawn_follows() {
    expect(
        "
        error: while SAME { BARRIER if VARIES { break; } break; }
        ok: for (; SAME;) { BARRIER if VARIES { break; } break; }
        error: var x = 0u; loop { if x > 0 { BARRIER } if SAME { continue; } x = private_value;
            break; }
        ok: var x = 0u; for (;;) { if x > 0 { BARRIER } if SAME { continue;
            } x = private_value; break; }
        error: fn g(p: ptr<function, u32>) { { *p = 0; return; } }
            fn f() { var x = private_value; g(&x); if x > 0 { BARRIER } }
        error: fn g(p: ptr<function, u32>) { loop { *p = 0; return; } }
            fn f() { var x = private_value; g(&x); if x > 0 { BARRIER } }
        ok: fn g(p: ptr<function, u32>) { loop { *p = 0; if SAME { return; } } }
            fn f() { var x = private_value; g(&x); if x > 0 { BARRIER } }
        error: fn g(p: ptr<function, u32>) { for (;; *p = private_value) { *p = 0; if SAME {
            return; } } }
            fn f() { var x = 0u; g(&x); if x > 0 { BARRIER } }
        ",
    );
}

#[test]
fn variables() {
    expect(
        "
        ok: var x = private_value; x = 0; if x > 0 { BARRIER }
        error: var x = private_value; x *= 0; if x > 0 { BARRIER }
        error: var x = 0; if VARIES { x++; } if x > 0 { BARRIER }
        error: var x = private_value; if SAME { x = 0; } if x > 0 { BARRIER }
        ok: var x = private_value; if SAME { x = 0; } else { x = 1; } if x > 0 { BARRIER }
        ok: var x = private_value; if SAME { x = 0; } else { return; } if x > 0 { BARRIER }
        error: var x = private_value; if SAME {} else { x = 0; } if x > 0 { BARRIER }
        ok: var x = 0u; if SAME { x = private_value; } else if x > 0 { BARRIER }
        error: var x = 0u; switch 0 { default { x = private_value; if SAME { break; } x = 0;
            } } if x > 0 { BARRIER }
        error: var x = 0u; while SAME { if x > 0 { BARRIER } x = private_value; }
        ok: var x = 0u; while SAME { x = private_value; x = 0; } if x > 0 { BARRIER }
        error: var x = 0u; while SAME { x = private_value; if SAME { continue; } x = 0;
            } if x > 0 { BARRIER }
        error: var x = 0u; while SAME { x = private_value; if SAME { break; } x = 0;
            } if x > 0 { BARRIER }
        ok: var x = private_value; loop { x = 0; if SAME { break; } x = private_value;
            } if x > 0 { BARRIER }
        error: loop { var x = private_value; if SAME { continue; } x = 0; continuing {
            if x > 0 { BARRIER } break if SAME; } }
        ",
    );
}

#[test]
fn parts_of_variables() {
    expect(
        "
        error: var a = array(private_value); a[0] = 0; if a[0] > 0 { BARRIER }
        error: var a = array(0, 0); a[private_value] = 0; if a[0] > 0 { BARRIER }
        ok: var v = vec2(private_value); v.yx = vec2u(); if v.x > 0 { BARRIER }
        error: var v = vec3(private_value); v.yx = vec2u(); if v.x > 0 { BARRIER }
        ok: var v = vec2(private_value); let p = &v; *p = vec2u(); if v.x > 0 { BARRIER }
        error: var a = array(0, 0); var i = private_value; let p = &a[i]; i = 0; if *p > 0 {
            BARRIER }
        ok: var a = array(0, 0); var i = 0u; let p = &a[i]; i = private_value; if *p > 0 { BARRIER }
        error: var x = 0u; let p = &x; x = private_value; if *p > 0 { BARRIER }
        error: var v = vec2(private_value); v.xyx.xy = vec2u(); if v.x > 0 { BARRIER }
        ",
    );
}

#[test]
fn calls() {
    expect(
        "
        ok: fn g() { BARRIER } fn f() { g(); }
        error: fn g() { BARRIER } fn h() { g(); } fn f() { if VARIES { h(); } }
        ok: fn g(a: bool, b: bool) { if a { BARRIER } } fn f() { g(SAME, VARIES); }
        error: fn g(a: bool, b: bool) { if a { BARRIER } } fn f() { g(VARIES, SAME); }
        ok: fn g(a: bool, b: bool) -> bool { return a; } fn f() { if g(SAME, VARIES) { BARRIER } }
        error: fn g(a: bool, b: bool) -> bool { return a; }
            fn f() { if g(VARIES, SAME) { BARRIER } }
        error: fn g() -> bool { if VARIES { return true; } return false; }
            fn h() -> bool { return g(); }
            fn f() { if h() { BARRIER } }
        ok: fn g() { if VARIES { return; } } fn f() { g(); BARRIER }
        ",
    );
}

#[test]
fn pointer_parameters() {
    expect(
        "
        ok: fn g(p: ptr<function, u32>) { *p = 0; }
            fn f() { var x = private_value; g(&x); if x > 0 { BARRIER } }
        error: fn g(p: ptr<function, u32>) { if SAME { return; } *p = 0; }
            fn f() { var x = private_value; g(&x); if x > 0 { BARRIER } }
        error: fn g(p: ptr<function, u32>) { *p = 0; }
            fn f() { var a = array(private_value); g(&a[0]); if a[0] > 0 { BARRIER } }
        error: fn g(p: ptr<function, u32>) { *p = private_value; }
            fn f() { var x = 0u; while SAME { if x > 0 { BARRIER } g(&x); } }
        error: fn g(p: ptr<function, u32>) {}
            fn f() { var x = 0u; if VARIES { g(&x); } if x > 0 { BARRIER } }
        error: fn g(p: ptr<function, u32>, q: ptr<function, u32>) { *p = *q; }
            fn f() { var x = 0u; var y = private_value; g(&x, &y); if x > 0 { BARRIER } }
        error: fn g(p: ptr<function, u32>) { if *p > 0 { BARRIER } }
            fn f() { var x = private_value; g(&x); }
        ok: fn g(p: ptr<function, u32>) { *p = 0; if *p > 0 { BARRIER } }
            fn f() { var x = private_value; g(&x); }
        error: fn g(p: ptr<private, u32>) { if *p > 0 { BARRIER } }
        ok: fn g(p: ptr<storage, u32>) { if *p > 0 { BARRIER } } fn f() { g(&readable[0]); }
        error: fn g(p: ptr<storage, u32>) { if *p > 0 { BARRIER } }
            fn f() { g(&readable[private_value]); }
        ok: fn g(p: ptr<workgroup, u32>) { _ = workgroupUniformLoad(p); }
            fn f() { g(&shared_array[0]); }
        error: fn g(p: ptr<workgroup, u32>) { _ = workgroupUniformLoad(p); }
            fn f() { g(&shared_array[private_value]); }
        error: fn g(p: ptr<function, vec2u>) -> u32 { p.x = private_value; return 0; }
            fn f() { var v = vec2u(); if v[g(&v) * 0] > 0 { BARRIER } }
        error: fn g(p: ptr<function, u32>) -> bool { *p = 0; return true; }
            fn f(b: bool) { var a = private_value; _ = b && g(&a); if a == 0 { BARRIER } }
        ok: fn g(p: ptr<function, u32>) -> bool { *p = 0; return true; }
            fn f(b: bool) { var a = private_value; if b && (g(&a) && a == 0) { BARRIER } }
        ok: fn g(p: ptr<function, vec2u>) -> u32 { *p = vec2u(); return 0; }
            fn f() { var v = vec2u(private_value); v[g(&v)] = 1; if v[0] > 0 { BARRIER } }
        ",
    );
}

#[test]
fn filters() {
    expect(
        "
        ok: diagnostic(off, derivative_uniformity); fn f() { if VARIES { DERIVATIVE } }
        error: diagnostic(off, derivative_uniformity); fn f() { if VARIES { SUBGROUP } }
        error: diagnostic(off, derivative_uniformity); fn f() { if VARIES { BARRIER } }
        info: diagnostic(info, subgroup_uniformity); fn f() {
            _ = subgroupShuffleUp(1, private_value); }
        warning: diagnostic(off, subgroup_uniformity);
            @diagnostic(warning, subgroup_uniformity) fn f() { if VARIES { SUBGROUP } }
        ok: fn f() OFF { if VARIES { DERIVATIVE } }
        ok: OFF if VARIES {} else if dpdx(1.0) > 0 {}
        error: if VARIES OFF {} else { DERIVATIVE }
        error: if VARIES { OFF {} DERIVATIVE }
        ok: if VARIES { OFF { WARN {} DERIVATIVE } }
        warning: if VARIES { OFF { WARN { DERIVATIVE } } }
        ok: if VARIES { OFF switch i32(dpdx(1.0)) { default {} } }
        error: if VARIES { switch i32(dpdx(1.0)) OFF { default {} } }
        ok: switch private_value OFF { case 0 {} default { DERIVATIVE } }
        ok: OFF while dpdx(1.0) > 0 {}
        error: while dpdx(1.0) > 0 OFF {}
        ok: loop OFF { continuing { break if dpdx(1.0) > 0; } }
        warning: loop { continuing WARN { break if dpdx(1.0) > 0; } }
        error: fn g() { DERIVATIVE } OFF fn f() { if VARIES { g(); } }
        warning: WARN fn g() { DERIVATIVE } fn f() { if VARIES { g(); } }
        error: fn g() { WARN { DERIVATIVE } BARRIER } fn f() { if VARIES { g(); } }
        error: fn g() { WARN if VARIES { DERIVATIVE } BARRIER } fn f() { if VARIES { g(); } }
        ",
    );
}

#[test]
fn aliased_arguments() {
    expect(
        "
        ok: fn g(p: ptr<function, u32>, q: ptr<function, u32>) { *p = *q; }
            fn f() { var x = 0u; var y = 0u; g(&x, &y); }
        alias: fn g(p: ptr<function, u32>, q: ptr<function, u32>) { *p = *q; }
            fn f() { var x = 0u; g(&x, &x); }
        alias: fn g(p: ptr<function, u32>, q: ptr<function, u32>) { _ = *p; (*q)++; }
            fn f() { var a = array(0u, 0u); let p = &a[1]; g(&a[0], p); }
        ok: fn g(p: ptr<function, u32>, q: ptr<function, u32>) { _ = *p + *q; }
            fn f() { var x = 0u; g(&x, &x); }
        ok: fn g(p: ptr<function, u32>, q: ptr<function, u32>) { *p = 0; _ = q; }
            fn f() { var x = 0u; g(&x, &x); }
        alias: fn g(p: ptr<function, u32>, q: ptr<function, u32>) { *p = *q; }
            fn h(p: ptr<function, u32>) { g(p, p); }
        alias: fn g(p: ptr<function, u32>) { *p = 0; }
            fn h(p: ptr<function, u32>, q: ptr<function, u32>) { g(p); g(q); }
            fn f() { var x = 0u; h(&x, &x); }
        ok: fn g(p: ptr<function, u32>) -> u32 { *p = 0; return 0; }
            fn h(p: ptr<function, u32>, i: u32) { *p = i; }
            fn f() { var x = 0u; h(&x, g(&x)); }
        ",
    );
}

#[test]
fn aliased_module_variables() {
    expect(
        "
        ok: fn g(p: ptr<private, u32>) { _ = *p + private_value; } fn f() { g(&private_value); }
        alias: fn g(p: ptr<private, u32>) { *p = private_value; } fn f() { g(&private_value); }
        alias: fn g(p: ptr<private, u32>) { private_value = *p; } fn f() { g(&private_value); }
        ok: fn g(p: ptr<private, u32>) { *p = 0; } fn f() { g(&private_value); private_value = 1; }
        alias: fn g(p: ptr<private, u32>) { *p = 0; }
            fn h() { g(&private_value); }
            fn i(p: ptr<private, u32>) { _ = *p; h(); }
            fn f() { i(&private_value); }
        ok: fn g(p: ptr<workgroup, atomic<u32>>) {
            _ = atomicLoad(p) + workgroupUniformLoad(&counter); }
            fn f() { g(&counter); }
        alias: fn g(p: ptr<workgroup, atomic<u32>>) {
            atomicAdd(p, workgroupUniformLoad(&counter)); }
            fn f() { g(&counter); }
        ok: fn g(p: ptr<storage, u32, read_write>) { *p = arrayLength(&writable); }
            fn f() { g(&writable[0]); }
        alias: fn g(p: ptr<storage, buffer, read_write>) {
            *bufferView<u32>(p, 0) = *bufferView<u32>(&bytes, 4); }
            fn f() { g(&bytes); }
        ",
    );
}

/// With copies of every variable at each branch, or recursion along calls, these would not end.
#[test]
fn large_programs() {
    const COUNT: usize = 5000;
    let each = |part: &str| -> String {
        let numbered =
            |i: usize| (part.replace('#', &i.to_string())).replace('$', &(i + 1).to_string());
        (0..COUNT).map(numbered).collect()
    };
    let bodies = [
        each("if SAME { v# = v$; }"),
        each("while SAME { v# = v$; }"),
        format!("{} {{}}", each("if SAME { v# = v$; } else ")),
        format!(
            "switch 0 {{ {} default {{}} }}",
            each("case # { v# = v$; }")
        ),
        format!("loop {{ {} }}", each("v# = v$; if SAME { break; }")),
        format!(
            "while SAME {{ {} }}",
            each("v# = v$; if SAME { continue; }")
        ),
    ];
    let variables = each("var v# = 0u;");
    for body in bodies {
        let last = COUNT - 1;
        let case = format!(
            "{variables} var v{COUNT} = private_value; {body} if v{last} > 0 {{ BARRIER }}"
        );
        assert_eq!(verdict(&program(&case)), "error");
    }

    let chain = each("fn f#() -> bool { return f$(); }");
    let case = format!(
        "{chain} fn f{COUNT}() -> bool {{ return VARIES; }} fn f() {{ if f0() {{ BARRIER }} }}"
    );
    assert_eq!(verdict(&program(&case)), "error");

    let chain = each("var<private> g#: u32; fn f#(p: ptr<private, u32>) { *p = 0; f$(&g#); }");
    let case = format!("{chain} fn f{COUNT}(p: ptr<private, u32>) {{ *p = g3000; }}");
    assert_eq!(verdict(&program(&case)), "alias");
}

#[test]
fn deepest_nesting_on_a_small_stack() {
    let (open, close) = ("while SAME { if SAME { ".repeat(63), "} } ".repeat(63));
    let case = format!("var x = 0u; {open} x = private_value; {close} if x > 0 {{ BARRIER }}");
    let thread = std::thread::Builder::new().stack_size(1 << 20);
    let found = thread.spawn(move || verdict(&program(&case))).unwrap();
    assert_eq!(found.join().unwrap(), "error");
}

/// A case is a text, a line of dashes, and its message.
#[test]
fn messages() {
    for case in include_str!("analysis.txt").split("\n=====\n") {
        let (text, expected) = case.split_once("\n-----\n").unwrap();
        let error = wgsl_reader::check(text, &Options::default()).unwrap_err();
        let found = error.render(text, "test.wgsl");
        assert!(found.trim() == expected.trim(), "{found}");
    }
}
