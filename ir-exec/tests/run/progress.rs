//! Invocations that wait for one another, and loops that never end.

use std::num::NonZeroUsize;

use ir_core::Module;
use ir_exec::{Bindings, CompileOptions, Error, ErrorKind, Program, RunOptions};

use crate::{kernel, programs};

/// Runs each back end, and the default, on one thread and on all.
fn each_way(
    module: &Module,
    groups: u32,
    input: &[u32],
    budget: u64,
    check: impl Fn(Result<(), Error>, Vec<u32>),
) {
    let mut all = programs(module, &CompileOptions::default());
    all.push(Program::compile(module).unwrap());
    let options = RunOptions::default().with_step_budget(budget);
    for program in all {
        for options in [options.with_threads(NonZeroUsize::MIN), options] {
            let mut data = input.to_vec();
            let outcome = program.dispatch_with(
                [groups, 1, 1],
                &Bindings::new().buffer(0, 0, &mut data),
                &options,
            );
            check(outcome, data);
        }
    }
}

fn expect(module: &Module, groups: u32, input: &[u32], right: &[u32]) {
    each_way(
        module,
        groups,
        input,
        RunOptions::DEFAULT_STEP_BUDGET,
        |outcome, data| {
            assert_eq!((outcome, &data[..]), (Ok(()), right));
        },
    );
}

/// Only the first invocation of each workgroup of 64 runs `body`. `%group` is the workgroup.
fn leaders(body: &str) -> Module {
    kernel(
        64,
        "",
        &format!(
            "%group:u32 = spirv.u_div %i, 64u
             %local:u32 = spirv.u_mod %i, 64u
             %follows:bool = spirv.i_not_equal %local, 0u
             if %follows [t: $B2, f: $B3] {{
               $B2: {{ ret }}
               $B3: {{ exit_if }}
             }}
             %first:ptr<StorageBuffer, u32> = access %data, 0u, 0u
             {body}"
        ),
    )
}

/// Gives `%seen` once the word at `%watched` is `least` or more.
fn wait(least: &str) -> String {
    format!(
        "%seen:u32 = loop [b: $B8, c: $B9] {{
           $B8: {{ continue }}
           $B9: {{
             %now:u32 = spirv.atomic_or %watched, 1u, 0u, 0u
             %there:bool = spirv.u_greater_than_equal %now, {least}
             break_if %there exit_loop(%now) next_iteration()
           }}
         }}"
    )
}

#[test]
fn a_scan_is_chained_through_the_workgroups() {
    // Each takes a ticket, and waits for the total of the one before.
    let module = leaders(&format!(
        "%ticket:u32 = spirv.atomic_i_add %first, 1u, 0u, 1u
         %earlier:u32 = spirv.add %ticket, 1u
         %later:u32 = spirv.add %ticket, 2u
         %watched:ptr<StorageBuffer, u32> = access %data, 0u, %earlier
         {}
         %total:u32 = spirv.add %seen, %earlier
         %own:ptr<StorageBuffer, u32> = access %data, 0u, %later
         %old:u32 = spirv.atomic_exchange %own, 1u, 0u, %total",
        wait("1000u")
    ));
    for groups in [4, 3_000] {
        let mut input = vec![0; groups as usize + 2];
        input[1] = 1000;
        let totals = (0..=groups).map(|count| 1000 + count * (count + 1) / 2);
        expect(
            &module,
            groups,
            &input,
            &Vec::from_iter([groups].into_iter().chain(totals)),
        );
    }
}

#[test]
fn workgroups_take_turns_under_a_lock() {
    let module = leaders(
        "loop [b: $B8, c: $B9] {
           $B8: { continue }
           $B9: {
             %holder:u32 = spirv.atomic_compare_exchange %first, 1u, 66u, 0u, 1u, 0u
             %taken:bool = spirv.i_equal %holder, 0u
             break_if %taken exit_loop() next_iteration()
           }
         }
         %guarded:ptr<StorageBuffer, u32> = access %data, 0u, 1u
         %sum:u32 = load %guarded
         %more:u32 = spirv.add %sum, %group
         store %guarded, %more
         %old:u32 = spirv.atomic_exchange %first, 1u, 68u, 0u",
    );
    expect(&module, 2_000, &[0, 0], &[0, 2_000 * 1_999 / 2]);
}

#[test]
fn a_workgroup_can_wait_for_later_ones() {
    let module = leaders(&format!(
        "%arrived:u32 = spirv.atomic_i_add %first, 1u, 0u, 1u
         %watched:ptr<StorageBuffer, u32> = access %data, 0u, 0u
         {}
         %sum:ptr<StorageBuffer, u32> = access %data, 0u, 1u
         %old:u32 = spirv.atomic_i_add %sum, 1u, 0u, %seen",
        wait("20u")
    ));
    expect(&module, 20, &[0, 0], &[20, 400]);
}

/// Gives `%worked`, after so many steps.
fn work(steps: u32) -> String {
    format!(
        "%worked:u32 = loop 0u [b: $B6, c: $B7] {{
           $B6 (%k:u32): {{ continue }}
           $B7: {{
             %next:u32 = spirv.add %k, 1u
             %done:bool = spirv.i_equal %next, {steps}u
             break_if %done exit_loop(%next) next_iteration(%next)
           }}
         }}"
    )
}

#[test]
fn workgroups_that_wait_do_not_starve_those_that_work() {
    // Together they work for several times the budget.
    let module = leaders(&format!(
        "{}
         %arrived:u32 = spirv.atomic_i_add %first, 1u, 0u, %worked
         %watched:ptr<StorageBuffer, u32> = access %data, 0u, 0u
         {}",
        work(30_000),
        wait("1200000u")
    ));
    each_way(&module, 40, &[0], 200_000, |outcome, data| {
        assert_eq!((outcome, data[0]), (Ok(()), 1_200_000))
    });
}

#[test]
fn the_holder_of_a_lock_can_work_inside_the_loop_that_takes_it() {
    // All take the lock after a barrier of the whole grid, so most wait for a later one.
    let module = leaders(&format!(
        "%watched:ptr<StorageBuffer, u32> = access %data, 0u, 1u
         %arrived:u32 = spirv.atomic_i_add %watched, 1u, 0u, 1u
         {}
         loop [b: $B10, c: $B11] {{
           $B10: {{
             %holder:u32 = spirv.atomic_compare_exchange %first, 1u, 66u, 0u, 1u, 0u
             %taken:bool = spirv.i_equal %holder, 0u
             if %taken [t: $B12, f: $B13] {{
               $B12: {{
                 {}
                 %sum:ptr<StorageBuffer, u32> = access %data, 0u, 2u
                 %before:u32 = load %sum
                 %after:u32 = spirv.add %before, %worked
                 store %sum, %after
                 %old:u32 = spirv.atomic_exchange %first, 1u, 68u, 0u
                 exit_loop
               }}
               $B13: {{ exit_if }}
             }}
             continue
           }}
           $B11: {{ next_iteration }}
         }}",
        wait("40u"),
        work(20_000)
    ));
    each_way(&module, 40, &[0; 3], 200_000, |outcome, data| {
        assert_eq!((outcome, data), (Ok(()), vec![0, 40, 800_000]))
    });
}

#[test]
fn an_invocation_can_poll_its_workgroups_memory() {
    let module = kernel(
        64,
        "%flag:ptr<Workgroup, u32> = var",
        "%is_last:bool = spirv.i_equal %i, 63u
         if %is_last [t: $B2, f: $B3] {
           $B2: {
             store %flag, 7u
             exit_if
           }
           $B3: { exit_if }
         }
         %seen:u32 = loop [b: $B4, c: $B5] {
           $B4: { continue }
           $B5: {
             spirv.memory_barrier 2u, 264u
             %now:u32 = load %flag
             %there:bool = spirv.i_not_equal %now, 0u
             break_if %there exit_loop(%now) next_iteration()
           }
         }
         store %slot, %seen",
    );
    expect(&module, 1, &[0; 64], &[7; 64]);
}

#[test]
fn an_endless_loop_is_named_from_a_loop_inside_it() {
    let module = kernel(
        1,
        "^1 = spirv.string \"nest.comp\"",
        &format!(
            "line ^1, 6, 1
             loop [b: $B2, c: $B3] {{
               $B2: {{
                 line ^1, 7, 1
                 {}
                 store %slot, %worked
                 continue
               }}
               $B3: {{ next_iteration }}
             }}",
            work(999)
        ),
    );
    each_way(&module, 1, &[0], 4_321, |outcome, _| {
        let error = outcome.unwrap_err().to_string();
        assert!(
            error.contains("nest.comp:7") && error.contains("nest.comp:6"),
            "{error}"
        );
    });
}

/// Each invocation whose word is not zero counts its iterations there, for ever.
fn endless() -> Module {
    kernel(
        256,
        "^1 = spirv.string \"spin.comp\"",
        "spirv.control_barrier 2u, 2u, 264u
         line ^1, 17, 3
         loop %x [b: $B2, c: $B3] {
           $B2 (%count:u32): {
             store %slot, %count
             continue
           }
           $B3: {
             %next:u32 = spirv.add %count, 1u
             %done:bool = spirv.i_equal %x, 0u
             break_if %done exit_loop() next_iteration(%next)
           }
         }",
    )
}

#[test]
fn an_endless_loop_is_named_with_an_invocation_that_is_in_it() {
    let mut input = vec![0; 5 * 256];
    input[3 * 256 + 77] = 1;
    each_way(&endless(), 5, &input, 50_000, |outcome, _| {
        let error = outcome.unwrap_err();
        assert_eq!(error.kind(), ErrorKind::OutOfSteps);
        for part in [
            "spin.comp:17",
            "invocation [77, 0, 0] of workgroup [3, 0, 0]",
        ] {
            assert!(error.to_string().contains(part), "{error}");
        }
    });
}

#[test]
fn one_block_goes_ahead_to_find_an_endless_loop() {
    let budget = 1 << 19;
    each_way(&endless(), 2, &[1; 512], budget, |outcome, counts| {
        assert_eq!(outcome.unwrap_err().kind(), ErrorKind::OutOfSteps);
        let far = counts
            .iter()
            .filter(|&&it| u64::from(it) > budget / 8)
            .count();
        // Each workgroup may have a thread of its own.
        assert!((32..=64).contains(&far), "{far} invocations went far");
    });
}

#[test]
fn a_wait_that_nothing_ends_uses_up_the_budget() {
    let module = leaders(&format!(
        "%watched:ptr<StorageBuffer, u32> = access %data, 0u, 0u\n{}",
        wait("1u")
    ));
    each_way(&module, 700, &[0], 100_000, |outcome, _| {
        assert_eq!(outcome.unwrap_err().kind(), ErrorKind::OutOfSteps);
    });
}
