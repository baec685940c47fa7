//! Arrays too long for naga's constructors, whose WGSL is too long to store.

use ir_core::{Builder, Module, Scalar, Value, Version};
use tests::wgsl::naga_accepts;
use wgsl_writer::{Error, ErrorKind, Options, Output, Target};

const LENGTH: u32 = 2048;

/// Looks up the buffer's first word in a table of squares, which `make` is given with that word.
fn lookup(
    make: impl FnOnce(&mut Builder<'_>, ir_core::Type, Vec<Value>, Value) -> Value,
) -> Module {
    let mut module = Module::new(Version::V1_3);
    let b = &mut Builder::compute(&mut module, "main", [1, 1, 1]);
    let buffer = b.add_storage_buffer(0, 0, Scalar::U32);
    let word = b.access(buffer, (0, 0));
    let index = b.load(word);
    let (element, length) = (b.scalar_type(Scalar::U32), b.value(LENGTH));
    let ty = b.array_type(element, length, None);
    let squares = Vec::from_iter((0..LENGTH).map(|it| b.value(it * it)));
    let (table, copy) = (make(b, ty, squares, index), b.var(ty));
    b.store(copy, table);
    let found = b.access(copy, index);
    let found = b.load(found);
    b.store(word, found);
    ir_core::validate(&module).unwrap();
    module
}

fn for_wgpu(module: &Module) -> Result<Output, Error> {
    wgsl_writer::write_with(module, &Options::default().with_target(Target::Wgpu))
}

#[test]
fn a_long_constant_is_filled() {
    let module = lookup(|b, ty, squares, _| b.composite_constant(ty, &squares));
    assert!(naga_accepts(wgsl_writer::write(&module).unwrap().text()).is_err());
    let text = for_wgpu(&module).unwrap().into_text();
    naga_accepts(&text).unwrap();
    assert!((0..LENGTH).all(|it| text.contains(&format!("elements[{it}] = {}u;", it * it))));
}

#[test]
fn a_long_array_of_other_values_is_refused() {
    let module = lookup(|b, ty, mut squares, index| {
        squares[0] = index;
        b.construct(ty, squares.as_slice())
    });
    wgsl_writer::write(&module).unwrap();
    let refusal = for_wgpu(&module).unwrap_err();
    assert_eq!(refusal.kind(), ErrorKind::Limit);
    assert!(refusal.hint().unwrap().contains("--target webgpu"));
}
