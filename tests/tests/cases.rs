//! The cases of hard control flow, on the executor.

use tests::{cases, executor};

#[global_allocator]
static ALLOCATOR: tests::memory::Counting = tests::memory::Counting;

#[test]
fn each_gives_its_expected_words() {
    let mut checked = 0;
    for case in cases::control_flow() {
        let module = spirv_reader::read(&case.words).unwrap();
        let mut others = executor::every_way().into_iter().map(|(way, options)| {
            executor::run(&module, &options)
                .unwrap_or_else(|it| panic!("{} ({way}): {it}", case.name))
        });
        let plain = others.next().unwrap();
        for other in others {
            assert_eq!(plain, other, "{}", case.name);
        }
        if let Some(expected) = case.expected {
            assert_eq!(plain, expected, "{}", case.name);
            checked += 1;
        }
    }
    assert!(checked >= 40, "only {checked} cases have expected words");
}
