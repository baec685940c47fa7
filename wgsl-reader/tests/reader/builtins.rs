//! Calls of builtin functions, from `builtins.txt`.
//!
//! A case is an expression, and then `:` and its type, or `!` and a part of its error. Dawn gives
//! the same verdicts and types.

use wgsl_lang::BuiltinFunction;
use wgsl_reader::{Diagnostic, Options, check};

const DECLARATIONS: &str = "
    enable f16; enable subgroups; enable atomic_vec2u_min_max;
    struct Unrelated { a: i32 }
    struct Tail { head: vec4f, rest: array<vec2f> }
    override o = 1;
    var<workgroup> count: atomic<u32>;
    var<workgroup> tile: array<f32, 4>;
    var<workgroup> sized: buffer<64>;
    @group(0) @binding(0) var<storage, read_write> bytes: buffer;
    @group(0) @binding(1) var<storage, read_write> pair: atomic<vec2u>;
    @group(0) @binding(2) var line: texture_1d<f32>;
    @group(0) @binding(3) var plain: texture_2d<f32>;
    @group(0) @binding(4) var cubes: texture_depth_cube_array;
    @group(0) @binding(5) var image: texture_storage_2d_array<r32sint, read>;
    @group(0) @binding(6) var s: sampler;
    @group(0) @binding(7) var less: sampler_comparison;
    fn at_60(p: ptr<workgroup, buffer>) -> u32 { return *bufferView<u32>(p, 60); }
    fn at_64(p: ptr<workgroup, buffer>) -> u32 { return *bufferView<u32>(p, 64); }
    fn through_at_64(p: ptr<workgroup, buffer>) -> u32 { return at_64(p) + at_60(p); }
    fn f(x: f32, h: f16, i: i32, u: u32, v: vec2f, vi: vec2i) { var local = x;
";

/// The first error about a statement.
fn error(statement: &str) -> Option<Diagnostic> {
    let error = check(
        &format!("{DECLARATIONS}{statement}; }}"),
        &Options::default(),
    )
    .err()?;
    error.diagnostics().first().cloned()
}

#[test]
fn each_call_has_its_type_or_its_error() {
    let mut wrong = String::new();
    for case in include_str!("builtins.txt").lines() {
        // The error about another type names the call's own.
        let (statement, expected) = match (case.split_once(" : "), case.split_once(" ! ")) {
            (Some((call, ty)), _) => (
                format!("let a: Unrelated = {call}"),
                format!("expected `Unrelated`, found `{ty}`"),
            ),
            (_, Some((call, words))) => (format!("_ = {call}"), words.into()),
            _ if case.starts_with("//") => continue,
            _ => panic!("{case}"),
        };
        let found = error(&statement).map_or(String::new(), |it| {
            [
                it.message(),
                it.primary().message(),
                it.help().unwrap_or(""),
            ]
            .join("; ")
        });
        if !found.contains(&expected) {
            wrong += &format!("{case}\n  found {found}\n");
        }
    }
    assert!(wrong.is_empty(), "{wrong}");
}

#[test]
fn an_error_lists_the_overloads() {
    let notes = |statement| error(statement).unwrap().notes().to_vec();
    assert_eq!(
        notes("_ = dpdx(i)"),
        ["`dpdx(e: f32) -> f32`", "`dpdx(e: vecN<f32>) -> vecN<f32>`"]
    );
    assert_eq!(
        notes("_ = textureSample(plain, s)"),
        [
            "`textureSample(texture: texture_2d<f32>, sampler: sampler, \
             coords: vec2<f32>[, offset: vec2<i32>]) -> vec4<f32>`"
        ]
    );
    for function in BuiltinFunction::ALL {
        let error = error(&format!("{function}(Unrelated())")).unwrap();
        assert!(!error.notes().is_empty(), "{error:?}");
    }
}

#[test]
fn only_the_result_of_an_atomic_can_be_dropped() {
    assert_eq!(error("atomicLoad(&count)"), None);
    assert_eq!(error("atomicStoreMin(&pair, vec2(1))"), None);
    for call in ["abs(x)", "subgroupAdd(x)", "workgroupUniformLoad(&count)"] {
        assert!(error(call).unwrap().message().contains("must be used"));
    }
}
