//! The grammar. Dawn gives each of these texts the same verdict.

use wgsl_reader::{Options, check};

/// Checks that each line is valid. After a line's `=>`, it is instead a part of its only error.
#[track_caller]
fn verdicts(frame: &str, table: &str) {
    for line in table.split('\n').map(str::trim).filter(|it| !it.is_empty()) {
        let (case, part) = line.split_once(" => ").unwrap_or((line, ""));
        match check(&frame.replace('$', case), &Options::default()) {
            Ok(_) => assert!(part.is_empty(), "{case} is taken"),
            Err(error) => assert!(
                !part.is_empty()
                    && error.diagnostics().len() == 1
                    && error.to_string().contains(part),
                "{case}: {error}"
            ),
        }
    }
}

#[test]
fn blankspace_comments_and_names() {
    verdicts(
        "$",
        "const\u{200e}a\u{85}=\u{2028}\u{2029}1\u{200f}\u{b}\u{c};
        // é…\u{b}const a = 1; //\u{2028}const b = a; //\u{85}const c = b; //\rconst d = c;
        /* a /* b */ // */ const a = 1; /**/
        const Δέλτα = 1; const _é = Δέλτα; const _1 = _é;
        const a = 1; /* /* */ => never closed
        const a = 1; // \0 => null character
        \u{feff}const a = 1; => byte-order mark
        const\u{a0}a = 1; => U+00A0
        const a\u{200d} = 1; => U+200D
        const _ = 1; => expected a name
        const __a = 1; => cannot start with `__`
        const class = 1; const b = class; => reserved word
        const enable = 1; => the keyword `enable`",
    );
}

#[test]
fn numbers() {
    verdicts(
        "enable f16; const_assert $;",
        "0x1e+1 == 31 && 0XFFu == 255 && 0x00001i == 1
        01.0 == 1. && 01f == 1 && .5 == 5e-1 && 1.E+1h == 10
        0x1.f == 1.9375 && 0x.8 == 0.5 && 0x1.p1 == 2 && 0x3P-1f == 1.5
        9223372036854775807 > 0 && 2147483647i > 0 && 4294967295u > 0
        1e-400 == 0 && 1e-320 > 0 && 1e-50f == 0 && 1e-45f > 0
        16777219f == 16777220f && 2051h == 2050h && 65504h > 0
        0x1.0000000000000fp0 == 1 && 0x1.8p-1074 == 0x1p-1074 && 0x1p-1075 == 0
        0x1p-149f > 0 && 0x1p-24h > 0 && 0x0p99999999999999 == 0 && 0x1p-2000f == 0
        0x1.0000000000000001p0 == 0x1.00000000000000000000p0
        0x1.00000000000000008p0 > 0 => too many digits
        0x.10000000000000001p0 > 0 => too many digits
        0x1.000001p0f > 0 => exactly
        0x1p-25h > 0 => exactly
        0x1p1024 > 0 => does not fit
        1e400 > 0 => does not fit
        3.4028235e38f > 0 => does not fit `f32`
        65505h > 0 => does not fit `f16`
        -2147483648i < 0 => does not fit `i32`
        4294967296u > 0 => does not fit `u32`
        9223372036854775808 > 0 => does not fit
        01 > 0 => start with `0`
        0x.p1 > 0 => no digits
        1e > 0 => exponent
        1.0u > 0 => cannot end in `u`
        0x1.8h > 0 => cannot end in `h`",
    );
}

#[test]
fn operators_and_template_lists() {
    verdicts(
        "const a = 2; const v = vec2(1, 2); const t = true; const_assert $;",
        "1 + a * 3 - 4 / a - 1 == 4 && a << 1 > a && -a * -a == 4
        a--1 == 3 && --a == a && ~-a == 1 && !!t
        (a & 3 & 6) == (a | 0 | 2)
        a < 3 || a > 1
        a < (8 >> 1) && 1 < a >> 0 && a < a << 1
        all(vec2(v[0] < 2, 2 > v.x))
        array<vec2<i32>, select(1, 2, a > 1),>(v, v,)[1].y == 2
        all(vec2(a < 3, a > 1)) => expected
        a++1 == 3 => found `++`
        a + a << 1 == 8 => `<<` after `+` needs parentheses
        a << 1 << 1 == 8 => needs parentheses
        a & 2 == 2 => needs parentheses
        (a & 2 | 1) == 3 => needs parentheses
        t && t || t => needs parentheses
        t && t & t => needs parentheses
        t == t == t => cannot be chained
        vec2<>(1).x == 1 => expected an expression",
    );
}

#[test]
fn statements() {
    verdicts(
        "fn g() {} fn f(p: i32) { var a = 1; $ }",
        ";; (a) = 1; (a)++; *&a--; a >>= 1; _ = a; g(); return;;
        let v: vec2<i32>=vec2(1); var<function,> w: array<vec2<i32>, 1>=array(v);
        for (g(); ; _ = 1) { break; } for (const c = 1; a < c; a >>= 1) {}
        loop { continuing { ; break if true;; } }
        switch a { case 1, default, : {} case 2, {} }
        @diagnostic(off, a.b) loop @diagnostic(off, a.b) { break; continuing @diagnostic(off, a.b) {} }
        a + 1 = 1; => expected an assignment
        (g()); => not a statement
        _ += 1; => expected `=`
        let b; => needs a value
        const b: i32; => needs a value
        let b: (i32) = 1; => expected a type
        override b = 1; => expected a statement
        var<function, read, read> b = 1; => takes only
        for (; ; var b = 1) { break; } => expected a statement
        loop { break if true; } => can only end
        loop { continuing { { break if true; } } } => can only end
        loop { continuing { break if true; a++; } } => expected `}`
        loop { break; continuing {}; } => expected `}`
        if true {}; else {} => expected a statement
        if true {} else @diagnostic(off, a.b) if true {} => expected `{`
        switch a { default {}; } => expected `case`
        switch a { default, 1 {} } => expected `{`
        @diagnostic(off, a.b) return; => takes no attributes",
    );
}

#[test]
fn scopes() {
    verdicts(
        "const c = 1; $",
        "fn f(i32: i32) -> i32 { return i32; }
        fn f() { const c = c + 1; { const c = c + 1; const_assert c == 3; } const_assert c == 2; }
        fn f() { for (var c = 0; c < 1; c++) { let c = 1.0; } const_assert c == 1; }
        fn f() { loop { let c = true; continuing { let c = !c; break if c; } } }
        fn f(c: bool) {} const_assert c == 1;
        fn f(a: i32) { let a = 1; } => declared twice
        fn f(a: i32, a: i32) {} => declared twice
        fn f() { let a = 1; { let a = 2; } var a = 3; } => declared twice",
    );
}

#[test]
fn directives_declarations_and_attributes() {
    verdicts(
        "$",
        "enable f16, f16,; requires pointer_composite_access,; diagnostic(off, a.b,);;
        struct S { a: i32, };; @ compute @workgroup_size(1, 1, 1,) fn f() {}
        @fragment fn f(@location(0) @interpolate(flat, either,) a: u32,) -> @builtin(frag_depth, less,) f32 { return 1; }
        ; enable f16; => before every declaration
        enable; => expected an extension
        enable chromium_disable_uniformity_analysis; => does not take
        requires f16; => does not take
        diagnostic(never, a.b); => not a severity
        diagnostic(off, a.b.c); => expected `)`
        let a = 1; => only stand in a function
        struct S { , } => expected a member
        @align(4) struct S { a: i32 } => takes no attributes
        @id(0) const a = 1; => takes no attributes
        @const fn f() {} => no attribute
        @fragment() fn f() {} => no parentheses
        @id(1, 2) override a = 1; => one argument
        @compute @workgroup_size(1, 1, 1, 1) fn f() {} => one to three
        @fragment fn f(@builtin(position, less) p: vec4f) {} => no depth mode
        @fragment fn f(@builtin((position)) p: vec4f) {} => expected a builtin value",
    );
}

fn on_a_small_stack(text: String) -> Result<(), String> {
    let read = move || {
        check(&text, &Options::default())
            .map(drop)
            .map_err(|it| it.to_string())
    };
    let thread = std::thread::Builder::new().stack_size(1 << 20).spawn(read);
    thread.unwrap().join().unwrap()
}

#[test]
fn nesting_is_limited_and_fits_a_small_stack() {
    let nested = |blocks: usize, levels: usize| {
        let open = "t || 1 < 1 + 1 * i32(".repeat(levels);
        let (enter, leave) = ("for (; t;) {".repeat(blocks - 1), "}".repeat(blocks));
        on_a_small_stack(format!(
            "fn f(t: bool) {{ {enter} _ = {open}t{}; {leave}",
            ")".repeat(levels)
        ))
    };
    assert_eq!(nested(127, 128), Ok(()));
    for (blocks, levels, part) in [
        (128, 1, "127 deep"),
        (1, 129, "128 deep"),
        (9999, 9999, "127 deep"),
    ] {
        let error = nested(blocks, levels).unwrap_err();
        assert!(
            error.contains(part) && error.lines().count() == 1,
            "{error}"
        );
    }
}

#[test]
fn chains_do_not_nest() {
    for (start, link, end) in [
        ("_ = 1", " + v.x", ";"),
        ("_ = ", "~", "v;"),
        ("_ = v", ".yx", ";"),
        ("if v.x == 0 {}", " else if v.x == 1 {}", ""),
    ] {
        let text = format!("fn f(v: vec2i) {{ {start}{}{end} }}", link.repeat(20_000));
        assert_eq!(on_a_small_stack(text), Ok(()));
    }
}

#[test]
fn no_damage_makes_the_parser_or_a_message_panic() {
    let text = "enable f16; struct S { @size(16) a: array<vec2<f32>, 0x2>, } /* é */
        @id(0) override o = -1.5e3h; @fragment fn f(@builtin(position) p: vec4f) { for (var i = 0; i < 2; i++) {
        switch i { case 1, default: { loop { continuing { break if !(p[i] > 0 && true); } } } } } }";
    check(text, &Options::default()).unwrap();
    for (at, character) in text.char_indices() {
        let (head, tail) = (&text[..at], &text[at + character.len_utf8()..]);
        let others =
            ["", "{", "}", "(", "@", "#", "fn ", "\r"].map(|it| format!("{head}{it}{tail}"));
        for damaged in others.into_iter().chain([head.into()]) {
            if let Err(error) = check(&damaged, &Options::default()) {
                assert!(error.render(&damaged, "a.wgsl").contains("a.wgsl"));
            }
        }
    }
}

#[test]
fn habits_of_other_languages_get_help() {
    for (body, help) in [
        ("if a > 0 and a < 1 {}", "`&&`"),
        ("if a > 0 {} elseif a < 1 {}", "`else if`"),
        ("for i in 0..10 {}", "for (var i"),
        ("let b = if a > 0 { 1 } else { 2 };", "select"),
        ("let b = S { a: 1 };", "in order"),
        ("let b: &f32 = &a;", "ptr<"),
        ("let b = (i32)a;", "`f32(x)`"),
        ("match a {}", "switch"),
        ("a = mod(a, 2.0);", "floor"),
        ("a * 2.0", "`return`"),
        ("var<push_constant> b: f32;", "`immediate`"),
        ("a = gl_FragCoord.x;", "@builtin"),
        ("_ = vec2i() * 0.5;", "left operand with `vec2<f32>"),
        ("_ = mat4x4f() * vec3f();", "4 components"),
        ("_ = !1u;", "`~`"),
        ("if vec2(true) {}", "`all("),
    ] {
        let text = format!("fn f() {{ var a = 1.0; {body} }}");
        let error = check(&text, &Options::default()).unwrap_err();
        let given = error.diagnostics()[0].help().unwrap_or_default();
        assert!(given.contains(help), "{body}: {error}: {given}");
    }
}
