//! What a checked run finds in the accesses of a cooperative matrix.

use ir_exec::{Bindings, Checks, CompileOptions, FindingKind, Program};

use super::{matrix, size_of};
use crate::kernel;

/// A 5x8 matrix goes to an array of `unit` that is `missing` elements too short. Then each
/// invocation reads one of the array's first elements.
fn findings(component: &str, unit: &str, missing: usize, barrier: &str) -> Vec<FindingKind> {
    let stride = 8 * size_of(component) / size_of(unit);
    let module = kernel(
        32,
        &format!(
            "%tile:ptr<Workgroup, array<{unit}, {}u>> = var",
            5 * stride - missing
        ),
        &format!(
            "%m:{} = spirv.composite_construct null<{component}>
             %start:ptr<Workgroup, {unit}> = access %tile, 0u
             spirv.cooperative_matrix_store_khr %start, %m, 0u, {stride}u
             {barrier}
             %k:u32 = spirv.u_mod %i, 5u
             %own:ptr<Workgroup, {unit}> = access %tile, %k
             %part:{unit} = load %own
             %y:u32 = spirv.u_convert %part
             store %slot, %y",
            matrix(component, [5, 8], 0)
        ),
    );
    let options = CompileOptions::default().with_checks(Checks::Faults);
    let (program, mut data) = (
        Program::compile_with(&module, &options).unwrap(),
        [0_u32; 32],
    );
    match program.dispatch([1; 3], &Bindings::new().buffer(0, 0, &mut data)) {
        Ok(()) => Vec::new(),
        Err(error) if error.findings().is_empty() => panic!("{error}"),
        Err(error) => error.findings().iter().map(|it| it.kind).collect(),
    }
}

#[test]
fn a_store_sets_its_elements_and_needs_room_and_a_barrier() {
    let barrier = "spirv.control_barrier 3u, 3u, 264u";
    for (component, unit) in [("u8", "u16"), ("u8", "u64"), ("f16", "u16"), ("f32", "u8")] {
        assert_eq!(
            findings(component, unit, 0, barrier),
            [],
            "{component} in {unit}"
        );
    }
    assert_eq!(
        findings("f16", "u16", 1, barrier),
        [FindingKind::OutOfBounds]
    );
    assert_eq!(findings("f16", "u16", 0, ""), [FindingKind::DataRace]);
}
