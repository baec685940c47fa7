//! Makes a listing shorter, and easier to give registers to.

use super::Isa;
use super::listing::{Action, Inst, Listing, Op, Var};
use super::spans::Spans;
use super::vector_ops::VectorOp;

pub(super) fn tidy(listing: &mut Listing, isa: Isa) {
    let uses = drop_unused(listing);
    load_repeated_words(&mut listing.body, &uses);
    order_by_parts(listing, isa);
    merge_copies(listing);
}

/// Gives how often each variable is read.
fn drop_unused(listing: &mut Listing) -> Vec<u32> {
    let mut uses = vec![0; listing.vars.len()];
    listing.body.reverse();
    listing.body.retain(|inst| {
        let is_needed = !inst.is_definition || inst.result.is_some_and(|it| uses[it.index()] > 0);
        inst.action
            .reads()
            .filter(|_| is_needed)
            .for_each(|var| uses[var.index()] += 1);
        is_needed
    });
    listing.body.reverse();
    uses
}

/// A word that is loaded only to be repeated goes straight to the vector.
fn load_repeated_words(body: &mut Vec<Inst>, uses: &[u32]) {
    let mut loads = vec![None; uses.len()];
    let mut is_dropped = vec![false; body.len()];
    for at in 0..body.len() {
        match (body[at].action.op, body[at].action.args[0], body[at].result) {
            (Op::Load(4), _, Some(word)) if uses[word.index()] == 1 => {
                loads[word.index()] = Some(at)
            }
            (Op::Repeat, Some(word), result)
                if let Some(load) = loads[word.index()].filter(|_| !body[at].is_cold) =>
            {
                (body[load].action.op, body[load].result) =
                    (Op::Vector(VectorOp::LoadWord), result);
                is_dropped[at] = true;
            }
            _ => {}
        }
    }
    let mut is_dropped = is_dropped.into_iter();
    body.retain(|_| is_dropped.next() == Some(false));
}

/// Within a stretch of definitions, does all of one part before the next, so that fewer values are
/// alive at once. The stretch is short enough for the processor to overlap the parts again.
fn order_by_parts(listing: &mut Listing, isa: Isa) {
    let stretch = match isa {
        Isa::Avx512 => 16,
        Isa::Avx2 => 96,
    };

    let mut parts = vec![0; listing.vars.len()];
    let runs = listing
        .body
        .chunk_by_mut(|a, b| a.is_definition && b.is_definition && a.is_cold == b.is_cold);
    for insts in runs
        .flat_map(|run| run.chunks_mut(stretch))
        .filter(|it| it.len() > 1)
    {
        for inst in insts.iter_mut() {
            inst.part = inst
                .action
                .reads()
                .map(|it| parts[it.index()])
                .fold(inst.part, u8::max);
            inst.result
                .into_iter()
                .for_each(|it| parts[it.index()] = inst.part);
        }
        insts.sort_by_key(|it| it.part);
        insts
            .iter()
            .filter_map(|it| it.result)
            .for_each(|it| parts[it.index()] = 0);
    }
}

/// A value that is made only to be copied is made in place, if that place is unused meanwhile.
fn merge_copies(listing: &mut Listing) {
    let mut spans = Spans::of(listing);
    let mut names = Vec::from_iter((0..listing.vars.len() as u32).map(Var));
    let mut last_mentions = vec![0; listing.vars.len()];
    for (at, inst) in (0..).zip(&listing.body) {
        if let (
            Action {
                op: Op::Copy,
                args: [Some(from), ..],
                ..
            },
            Some(to),
            false,
        ) = (inst.action, inst.result, inst.is_definition)
            && from.index() >= Var::PINNED
            && listing.vars[from.index()].home == super::listing::Home::None
            && let Some(span) = spans.of_var(from)
            && span.end == Spans::reading(at)
            && last_mentions[to.index()] < span.start
            && spans.is_in_same_loop(span.start, at)
        {
            names[from.index()] = to;
            spans.cover(to, span.start);
        }
        inst.action
            .reads()
            .for_each(|it| last_mentions[it.index()] = Spans::reading(at));
        inst.result
            .into_iter()
            .for_each(|it| last_mentions[it.index()] = Spans::writing(at));
    }
    let name = |var: Var| {
        std::iter::successors(Some(var), |it| {
            Some(names[it.index()]).filter(|new| new != it)
        })
        .last()
        .unwrap_or(var)
    };
    for inst in &mut listing.body {
        inst.action.rename(name);
        inst.result = inst.result.map(name);
    }
    listing
        .body
        .retain(|it| it.action.op != Op::Copy || it.action.args[0] != it.result);
}
