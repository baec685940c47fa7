//! Modules at the limits go through every stage on a small stack. Past a limit, the refusal names it.

use std::fmt::Write;

use ir_core::limits;
use spirv_syntax::{AssembleOptions, assemble, assemble_with};
use tests::scale::{ESCAPE_DEPTH, Shape};

/// Far more frames than fit the stack, for what SPIR-V limits only by its id bound.
const MANY: usize = 30_000;

fn on_small_stack<T: Send>(job: impl FnOnce() -> T + Send) -> T {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(1 << 20);
        thread.spawn_scoped(scope, job).unwrap().join().unwrap()
    })
}

fn passes_every_stage(words: &[u32]) {
    on_small_stack(|| {
        let module = spirv_reader::read(words).unwrap();
        ir_core::validate(&module).unwrap();
        let output = spirv_writer::write(&module.clone()).unwrap();
        let parsed = ir_core::parse(&module.to_string()).unwrap();
        // Not `assert_eq`, which would print millions of words.
        let through_text = spirv_writer::write(&parsed).unwrap();
        assert!(through_text == output, "going through text changes it");
        let second = spirv_writer::write(&spirv_reader::read(&output).unwrap()).unwrap();
        assert!(second == output, "a second trip changes it");

        ir_reflect::reflect(&module).unwrap();
        // These two have lower limits of their own, so they may refuse.
        if let Err(error) = wgsl_writer::write(&module) {
            assert_eq!(error.kind(), wgsl_writer::ErrorKind::Limit, "{error}");
        }
        if let Err(error) = ir_exec::Program::compile(&module) {
            assert_eq!(error.kind(), ir_exec::ErrorKind::Limit, "{error}");
        }
        let mut optimized = module;
        ir_passes::optimize(&mut optimized);
        ir_core::validate(&optimized).unwrap();
    });
}

fn is_refused_by(limit: usize, words: &[u32]) {
    let error = on_small_stack(|| spirv_reader::read(words).map(drop).unwrap_err());
    let message = error.to_string();
    let names_it = message.replace(',', "").contains(&limit.to_string());
    assert!(names_it, "no word of {limit}: {message}");
}

/// A small module with more declarations and, before those, more annotations.
fn small_module_with(annotations: &str, declarations: &str) -> String {
    let text = Shape::Straight.assembly(1);
    let text = text.replace("%void = ", &format!("{annotations}%void = "));
    text.replace("%main = ", &format!("{declarations}%main = "))
}

/// `first`, then `link(i - 1, i)` for each `i` from 1 to `length`.
fn chain(first: &str, length: usize, link: impl Fn(usize, usize) -> String) -> String {
    (1..=length).fold(format!("{first}\n"), |mut text, i| {
        writeln!(text, "{}", link(i - 1, i)).unwrap();
        text
    })
}

fn declares(declarations: &str) -> Vec<u32> {
    assemble(&small_module_with("", declarations)).unwrap()
}

macro_rules! shapes_at_their_limits {
    ($($test:ident: $shape:ident,)*) => {$(
        #[test]
        fn $test() {
            let shape = Shape::$shape;
            passes_every_stage(&shape.words(shape.limit().unwrap_or(MANY)));
        }
    )*};
}

shapes_at_their_limits! {
    many_ifs_in_a_row: Chain,
    deepest_ifs: Nest,
    deepest_loops: Loops,
    most_cases: Cases,
    most_cases_that_fall_through: Fallthrough,
    most_breaks: Breaks,
    long_call_chain: Functions,
    many_types: Types,
    long_block: Straight,
}

#[test]
fn four_million_carried_values() {
    let words = Shape::Escape.words(4_000_000 / ESCAPE_DEPTH);
    on_small_stack(|| {
        let module = spirv_reader::read(&words).unwrap();
        ir_core::validate(&module).unwrap();
        // No phi is needed, so none of them reaches the output.
        assert!(spirv_writer::write(&module).unwrap().len() < 2 * words.len());
    });
    // The text of all four million would take hundreds of megabytes.
    passes_every_stage(&Shape::Escape.words(2_000));
}

#[test]
fn deep_arrays_and_their_constants() {
    let first = "%t0 = OpTypeArray %u32 %one\n%c0 = OpConstantComposite %t0 %three";
    passes_every_stage(&declares(&chain(first, MANY, |inner, i| {
        format!("%t{i} = OpTypeArray %t{inner} %one\n%c{i} = OpConstantComposite %t{i} %c{inner}")
    })));
}

#[test]
fn deep_structs_and_pointers() {
    let text = small_module_with(
        "",
        &chain("%t0 = OpTypeStruct %u32", MANY, |inner, i| {
            // SPIR-V lets structs nest 255 deep, and a pointer starts the count again.
            match i % 255 {
                0 => format!("%t{i} = OpTypePointer PhysicalStorageBuffer %t{inner}"),
                _ => format!("%t{i} = OpTypeStruct %t{inner}"),
            }
        }),
    );
    let model =
        "OpCapability PhysicalStorageBufferAddresses\nOpMemoryModel PhysicalStorageBuffer64";
    passes_every_stage(&assemble(&text.replace("OpMemoryModel Logical", model)).unwrap());
}

#[test]
fn deep_specialization_expression() {
    passes_every_stage(&declares(&chain(
        "%s0 = OpSpecConstant %u32 1",
        MANY,
        |inner, i| format!("%s{i} = OpSpecConstantOp %u32 IAdd %s{inner} %s{inner}"),
    )));
}

fn with_id_bound(bound: u32) -> Vec<u32> {
    let text = small_module_with("", &format!("%{} = OpConstant %u32 7\n", bound - 1));
    let options = AssembleOptions::default().with_preserved_numeric_ids();
    let words = assemble_with(&text, &options).unwrap();
    assert_eq!(words[3], bound);
    words
}

#[test]
fn largest_id_bound() {
    passes_every_stage(&with_id_bound(4_194_303));
}

#[test]
fn past_the_id_bound() {
    is_refused_by(
        limits::ID_BOUND as usize,
        &with_id_bound(limits::ID_BOUND + 1),
    );
}

#[test]
fn past_the_size_of_a_module() {
    let small = Shape::Straight.words(1);
    // The system lends zeroed pages only as they are touched.
    let mut words = vec![0; limits::MODULE_WORDS + 1];
    words[..small.len()].copy_from_slice(&small);
    is_refused_by(limits::MODULE_WORDS, &words);
}

#[test]
fn past_the_deepest_nesting() {
    for shape in [Shape::Nest, Shape::Loops] {
        for depth in [limits::NESTING + 1, MANY] {
            is_refused_by(limits::NESTING, &shape.words(depth));
        }
    }
}

#[test]
fn past_the_most_carried_values() {
    let count = limits::CARRIED_VALUES / ESCAPE_DEPTH + 1;
    is_refused_by(limits::CARRIED_VALUES, &Shape::Escape.words(count));
}

#[test]
fn past_the_most_decorations_from_groups() {
    let side = limits::GROUP_DECORATIONS.isqrt() + 1;
    let each = |line: fn(usize) -> String| (0..side).map(line).collect::<String>();
    let annotations = format!(
        "{}%group = OpDecorationGroup\nOpGroupDecorate %group{}\n",
        each(|i| format!("OpDecorate %group UserSemantic \"{i}\"\n")),
        each(|i| format!(" %s{i}")),
    );
    let targets = each(|i| format!("%s{i} = OpSpecConstant %u32 {i}\n"));
    let words = assemble(&small_module_with(&annotations, &targets)).unwrap();
    is_refused_by(limits::GROUP_DECORATIONS, &words);
}
