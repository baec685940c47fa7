//! B may make anything of what A leaves undefined, and may leave nothing more so.

use ir_verify::ObstacleKind;

use crate::{agree, differ, kernel, obstacle};

const ADD: &str = "%1:f32 = load %local; %2:f32 = spirv.f_add %1, %a; store %real, %2";

#[test]
fn a_lost_store_of_zero_is_caught() {
    let set = kernel("", &format!("store %local, 0.0f; {ADD}"));
    differ(&set, &kernel("", ADD), "B uses a value that it never set");
}

#[test]
fn so_is_one_to_workgroup_memory() {
    let shared = "%shared:ptr<Workgroup, array<u32, 200u>> = var";
    let code = |store| {
        format!(
            "%x:u32 = spirv.bitwise_and %i, 127u; %p:ptr<Workgroup, u32> = access %shared, %x; {store}; %1:u32 = load %p; store %whole, %1"
        )
    };
    differ(
        &kernel(shared, &code("store %p, 0u")),
        &kernel(shared, &code("")),
        "whole: A gives 0",
    );
}

#[test]
fn an_undefined_result_may_become_anything_but_that_is_said() {
    let rest = "store %whole, %n; %3:ptr<StorageBuffer, f32> = access %own, 1u; store %3, %c";
    let (unset, set) = (
        format!("{rest}; {ADD}"),
        format!("{rest}; store %real, 42.0f"),
    );
    let entry = agree(&kernel("", &unset), &kernel("", &set));
    assert!(
        entry.warnings()[0].contains("never set"),
        "{:?}",
        entry.warnings()
    );
}

#[test]
fn a_shader_whose_results_are_all_undefined_is_not_passed() {
    let set = kernel("", "store %real, 42.0f");
    assert_eq!(obstacle(&kernel("", ADD), &set), ObstacleKind::Undefined);
}
