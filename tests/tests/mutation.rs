//! Damaged input never causes a panic. `fuzz/` does the same for longer, guided by coverage.

use std::cell::Cell;
use std::convert::Infallible;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::strategy::ValueTree;
use tests::generator::{check, draw, programs};
use tests::{cases, hostile, memory};

#[global_allocator]
static ALLOCATOR: memory::Counting = memory::Counting;

const MUTANTS: u32 = 4000;

/// Assembly text to start from.
fn originals() -> Vec<String> {
    let strategy = programs();
    let generated = (0..100).map(|index| draw(&strategy, 0, index).current().text().to_owned());
    let small = generated.filter(|text| text.lines().count() < 250);
    cases::control_flow()
        .into_iter()
        .map(|case| case.text)
        .chain(small)
        .collect()
}

/// One change to a list of lines, each a list of words or tokens.
#[derive(Clone, Debug)]
enum Damage<T> {
    Replace(Index, Index, T),
    /// Puts one item in the place of another.
    CopyItem([Index; 4]),
    DropItem(Index, Index),
    DropLine(Index),
    CopyLine(Index, Index),
    SwapLines(Index, Index),
    Truncate(Index),
}

impl<T: Clone> Damage<T> {
    fn apply(&self, lines: &mut Vec<Vec<T>>) {
        lines.retain(|line| !line.is_empty());
        let count = lines.len();
        if count == 0 {
            return;
        }
        match self {
            Self::Replace(line, at, item) => {
                *at.get_mut(&mut lines[line.index(count)]) = item.clone();
            }
            Self::CopyItem([from_line, from, line, at]) => {
                let item = from.get(&lines[from_line.index(count)]).clone();
                *at.get_mut(&mut lines[line.index(count)]) = item;
            }
            Self::DropItem(line, at) => {
                let line = &mut lines[line.index(count)];
                line.remove(at.index(line.len()));
            }
            Self::DropLine(line) => drop(lines.remove(line.index(count))),
            Self::CopyLine(from, to) => lines.insert(to.index(count), from.get(lines).clone()),
            Self::SwapLines(a, b) => lines.swap(a.index(count), b.index(count)),
            Self::Truncate(line) => lines.truncate(line.index(count)),
        }
    }
}

/// Runs `feed` on mutants of `originals`, and checks that they get past the front door often
/// enough, and are refused often enough, to test anything.
fn mutate<T: Clone + std::fmt::Debug>(
    originals: Vec<Vec<Vec<T>>>,
    items: impl Strategy<Value = T>,
    feed: impl Fn(Vec<Vec<T>>) -> bool,
) {
    let at = any::<Index>;
    let damage = prop_oneof![
        4 => (at(), at(), items).prop_map(|(line, at, item)| Damage::Replace(line, at, item)),
        6 => any::<[Index; 4]>().prop_map(Damage::CopyItem),
        2 => (at(), at()).prop_map(|(line, at)| Damage::DropItem(line, at)),
        2 => at().prop_map(Damage::DropLine),
        2 => (at(), at()).prop_map(|(from, to)| Damage::CopyLine(from, to)),
        2 => (at(), at()).prop_map(|(a, b)| Damage::SwapLines(a, b)),
        1 => at().prop_map(Damage::Truncate),
    ];
    let accepted = Cell::new(0);
    check((at(), vec(damage, 1..3)), MUTANTS, |(original, damages)| {
        let mut lines = original.get(&originals).clone();
        damages.iter().for_each(|damage| damage.apply(&mut lines));
        accepted.set(accepted.get() + u32::from(feed(lines)));
        Ok::<(), Infallible>(())
    });
    let accepted = accepted.get();
    assert!(
        (MUTANTS / 50..MUTANTS * 9 / 10).contains(&accepted),
        "{accepted} were accepted"
    );
}

#[test]
fn the_reader_survives_damaged_binaries() {
    let split = |text: &String| {
        let words = spirv_syntax::assemble(text).unwrap();
        let mut lines = vec![words[..5].to_vec()];
        let mut rest = &words[5..];
        while let Some(first) = rest.first() {
            lines.push(rest.split_off(..(first >> 16) as usize).unwrap().to_vec());
        }
        lines
    };
    let words =
        prop_oneof![6 => 0..400u32, 1 => Just(u32::MAX), 1 => Just(1 << 31), 1 => any::<u32>()];
    mutate(
        originals().iter().map(split).collect(),
        words,
        |mut lines| {
            // Right word counts let the damage reach more than the decoder.
            for line in lines.iter_mut().skip(1).filter(|line| !line.is_empty()) {
                line[0] = (line.len() as u32) << 16 | line[0] & 0xffff;
            }
            hostile::binary(&Vec::from_iter(
                lines.concat().into_iter().flat_map(u32::to_le_bytes),
            ))
        },
    );
}

/// Tokens that are nearly those of assembly or of IR text.
const TOKENS: &str = "[%$@!]?-?(0x)?[0-9]{1,21}(\\.[0-9]?)?([eEpP]-?[0-9]{1,4})?[uifh]?";

const WGSL_TOKENS: &str = "-?(0x)?[0-9]{1,11}(\\.[0-9]?)?([eEpP]-?[0-9]{1,3})?[uifh]?|[0-9][uifh]?\
    |(vec[234]|mat[234]x[234])[fhiu]?|[iuf]32|f16|bool|true|array|ptr|atomic\
    |let|var|const|override|return|break|continue|discard|[-+*/%&|^<>]=?|<<|>>|&&|/\\*";

fn mutate_text(originals: &[String], likely: &'static str, feed: fn(&str) -> bool) {
    let tokens = |line: &str| Vec::from_iter(line.split_whitespace().map(String::from));
    let originals = originals
        .iter()
        .map(|text| text.lines().map(tokens).collect())
        .collect();
    let tokens = prop_oneof![likely, "[ -~]{1,3}", "\"?\\PC{1,3}",];
    mutate(originals, tokens, |lines| {
        feed(&String::from_iter(
            lines.iter().map(|line| line.join(" ") + "\n"),
        ))
    });
}

#[test]
fn the_assembler_survives_damaged_text() {
    mutate_text(&originals(), TOKENS, hostile::assembly);
}

#[test]
fn the_parser_survives_damaged_text() {
    let print = |text: &String| {
        let words = spirv_syntax::assemble(text).unwrap();
        spirv_reader::read(&words).unwrap().to_string()
    };
    mutate_text(
        &Vec::from_iter(originals().iter().map(print)),
        TOKENS,
        hostile::ir_text,
    );
}

#[test]
fn the_wgsl_reader_survives_damaged_text() {
    let seeds = cases::wgsl_seeds();
    for seed in &seeds {
        assert!(hostile::wgsl(seed), "{seed}");
    }
    mutate_text(&seeds, WGSL_TOKENS, hostile::wgsl);
}
