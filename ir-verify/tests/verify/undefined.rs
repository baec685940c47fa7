//! B may make anything of what A leaves undefined, and may leave nothing more so.

use ir_verify::ObstacleKind;

use crate::{agree, differ, kernel, obstacle, when};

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

#[test]
fn a_lost_barrier_is_caught_though_the_outputs_agree() {
    let exchange = |barrier| {
        let code = format!(
            "%x:u32 = spirv.bitwise_and %i, 7u; %p:ptr<Workgroup, u32> = access %shared, %x; store %p, %n
             {barrier}
             %y:u32 = spirv.bitwise_xor %x, 1u; %q:ptr<Workgroup, u32> = access %shared, %y
             %1:u32 = load %q; store %whole, %1"
        );
        kernel("%shared:ptr<Workgroup, array<u32, 8u>> = var", &code)
    };
    let (sound, racing) = (exchange("spirv.control_barrier 2u, 2u, 264u"), exchange(""));
    assert!(differ(&sound, &racing, "B has a fault that A does not: data-race").needs_checks());
    agree(&racing, &sound);
    let entry = agree(&racing, &racing);
    assert!(
        entry
            .warnings()
            .iter()
            .any(|it| it.contains("both have races"))
    );
}

#[test]
fn so_is_a_lost_guard() {
    let length = "%length:u32 = spirv.array_length %data, 0; %next:u32 = spirv.add %i, 4u";
    let store = "%p:ptr<StorageBuffer, f32> = access %data, 0u, %next, 4u; store %p, 9.0f";
    // The kernel's own load would be out of bounds first.
    let shader =
        |code: String| kernel("", &format!("{length}; {code}")).replace("0u, %i", "0u, 0u");
    let shader = |code| shader(code).replace("load %own", "spirv.copy_object null<!Record>");
    let guarded = shader(when("spirv.u_less_than %next, %length", store));
    differ(&guarded, &shader(store.into()), "out-of-bounds");
}

#[test]
fn inputs_on_which_a_has_a_fault_are_set_aside_only_beside_sound_ones() {
    let quotient = |divisor: &str| {
        kernel(
            "",
            &format!("{divisor}; %r:u32 = spirv.u_div 1000u, %d; store %whole, %r"),
        )
    };
    let bare = quotient("%d:u32 = spirv.copy_object %count");
    let mended = "%z:bool = spirv.i_equal %count, 0u; %d:u32 = spirv.select %z, 7u, %count";
    let entry = agree(&bare, &quotient(mended));
    assert!(
        entry.warnings()[0].contains("undefined-result"),
        "{:?}",
        entry.warnings()
    );
    differ(
        &bare,
        &quotient("%d:u32 = max %count, 2u"),
        "A gives 1000, and B gives 500",
    );
    let (always, never) = (
        "%d:u32 = spirv.bitwise_and %count, 0u",
        "%d:u32 = spirv.copy_object 7u",
    );
    differ(
        &quotient(always),
        &quotient(never),
        "A has a fault, which may be the cause",
    );
}
