//! WGSL compute shaders of a given shape and any size, for tests of limits and of growth.

use std::fmt::Write;

/// What a program has many of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// `let`s in one block, each made from the one before.
    Straight,
    /// Terms of one sum.
    Sum,
    /// Variables, and after them as many branches that change one each, and a barrier.
    Branches,
    /// Loops in sequence, each with a barrier.
    Loops,
    /// Cases of one `switch`.
    Cases,
    /// Functions in a chain of calls, each before its callee, down to a barrier.
    Functions,
    /// The same, passing a pointer into an array, and each with a variable of its own.
    Pointers,
    /// Constants in a chain, each before the one that it names.
    Constants,
    /// Overrides whose defaults form a chain.
    Overrides,
    /// Structs, all of them used.
    Structs,
    /// Members of one struct, each of them read.
    Members,
    /// Elements of a constant array, and as many reads at an index that is not constant.
    Table,
    /// Entry points, each with a buffer of its own at one binding.
    EntryPoints,
    /// Entry points that all call one chain of as many functions.
    SharedCalls,
}

impl Shape {
    /// Every shape.
    pub const ALL: [Self; 14] = [
        Self::Straight,
        Self::Sum,
        Self::Branches,
        Self::Loops,
        Self::Cases,
        Self::Functions,
        Self::Pointers,
        Self::Constants,
        Self::Overrides,
        Self::Structs,
        Self::Members,
        Self::Table,
        Self::EntryPoints,
        Self::SharedCalls,
    ];

    /// A program with `n` of its parts. WGSL allows every shape 16,000.
    pub fn text(self, n: usize) -> String {
        let each = |line: &dyn Fn(usize, usize) -> String| {
            (0..n).fold(String::new(), |mut text, i| {
                writeln!(text, "{}", line(i, i + 1)).unwrap();
                text
            })
        };
        let (declarations, body) = match self {
            Self::Straight => (
                String::new(),
                format!(
                    "let v0 = x;\n{}x = v{n};",
                    each(&|i, j| format!("let v{j} = v{i} * 3 + {i};"))
                ),
            ),
            Self::Sum => (
                String::new(),
                format!("x = x\n{};", each(&|i, _| format!("+ x * {i}"))),
            ),
            Self::Branches => (
                String::new(),
                each(&|i, _| format!("var v{i} = group.x;"))
                    + &each(&|i, _| format!("if v{i} < 9 {{ v{} += 1; }}", (i + 1) % n))
                    + "if v0 > 1 { workgroupBarrier(); }",
            ),
            Self::Loops => (
                String::new(),
                each(&|i, _| {
                    format!(
                        "for (var i = 0u; i < group.x; i++) {{ x += {i}; workgroupBarrier(); }}"
                    )
                }),
            ),
            Self::Cases => (
                String::new(),
                format!(
                    "switch x {{\n{}default {{}} }}",
                    each(&|i, j| format!("case {i} {{ x += {j}; }}"))
                ),
            ),
            Self::Functions => (
                each(&|i, j| format!("fn f{i}(x: u32) -> u32 {{ return f{j}(x + {i}); }}"))
                    + &format!("fn f{n}(x: u32) -> u32 {{ workgroupBarrier(); return x; }}"),
                "x = f0(x);".into(),
            ),
            Self::Pointers => (
                each(&|i, j| {
                    format!(
                        "var<private> g{i}: u32; fn f{i}(p: ptr<function, u32>) {{ g{i} += *p; f{j}(p); }}"
                    )
                }) + &format!("fn f{n}(p: ptr<function, u32>) {{ *p += 1; }}"),
                "var a: array<u32, 4>; f0(&a[x]); x = a[1];".into(),
            ),
            Self::Constants => (
                each(&|i, j| format!("const c{i} = c{j}.yx + {i};"))
                    + &format!("const c{n} = vec2(1, 2);"),
                "x += c0.x;".into(),
            ),
            Self::Overrides => (
                each(&|i, j| format!("override o{i} = o{j} + {i};"))
                    + &format!("override o{n} = 1u;"),
                "x += o0;".into(),
            ),
            Self::Structs => (
                each(&|i, j| format!("struct S{i} {{ a: u32, b: array<f32, {j}> }}")),
                each(&|i, _| format!("{{ var s: S{i}; s.a = x; x += s.a; }}")),
            ),
            Self::Members => (
                format!(
                    "struct S {{\n{}}}\nvar<private> s: S;",
                    each(&|i, _| format!("m{i}: u32,"))
                ),
                each(&|i, _| format!("x += s.m{i};")),
            ),
            Self::Table => (
                format!("const table = array(\n{});", each(&|i, _| format!("{i},"))),
                each(&|_, _| "x = u32(table[x]);".into()),
            ),
            Self::EntryPoints => (
                each(&|i, _| {
                    format!(
                        "@group(0) @binding(0) var<storage, read_write> b{i}: u32;
                        @compute @workgroup_size(1) fn e{i}() {{ b{i} = {i}; }}"
                    )
                }),
                String::new(),
            ),
            Self::SharedCalls => (
                each(&|i, j| {
                    format!(
                        "fn f{j}() {{ data[1] += 1; f{i}(); }} @compute @workgroup_size(1) fn e{i}() {{ f{n}(); }}"
                    )
                }) + "fn f0() {}",
                String::new(),
            ),
        };
        format!(
            "@group(0) @binding(0) var<storage, read_write> data: array<u32>;
            {declarations}
            @compute @workgroup_size(1) fn main(@builtin(workgroup_id) group: vec3u) {{
            var x = data[0];
            {body}
            data[0] = x;
            }}"
        )
    }
}
