//! The stretch of a listing's body over which each variable must be kept.
//!
//! Code only goes forward, except to repeat a loop. So a span from a variable's first mention to
//! its last is enough, once it takes in the whole of each loop that it enters or leaves.

use super::listing::{Listing, Op, Var};

/// Each instruction has two moments: it reads, and then it writes. Both ends belong to a span.
#[derive(Clone, Copy)]
pub(super) struct Span {
    pub(super) start: u32,
    pub(super) end: u32,
}

#[derive(Clone, Copy)]
struct Loop {
    span: Span,
    outer: Option<usize>,
}

pub(super) struct Spans {
    spans: Vec<Option<Span>>,
    /// For each instruction, the loop that it is in.
    innermost: Vec<Option<usize>>,
}

impl Spans {
    pub(super) fn reading(inst: u32) -> u32 {
        2 * inst
    }

    pub(super) fn writing(inst: u32) -> u32 {
        2 * inst + 1
    }

    pub(super) fn of(listing: &Listing) -> Self {
        let mut all = Self {
            spans: vec![None; listing.vars.len()],
            innermost: Vec::new(),
        };
        let (mut loops, mut open) = (Vec::<Loop>::new(), None);
        for (at, inst) in (0..).zip(&listing.body) {
            inst.action
                .reads()
                .for_each(|var| all.cover(var, Self::reading(at)));
            inst.result
                .into_iter()
                .for_each(|var| all.cover(var, Self::writing(at)));
            match (inst.action.op, open) {
                (Op::LoopStart, outer) => {
                    loops.push(Loop {
                        span: Span {
                            start: Self::reading(at),
                            end: 0,
                        },
                        outer,
                    });
                    open = Some(loops.len() - 1);
                }
                (Op::LoopEnd, Some(ended)) => {
                    (loops[ended].span.end, open) = (Self::writing(at), loops[ended].outer)
                }
                _ => {}
            }
            all.innermost.push(open);
        }
        for span in all.spans.iter_mut().flatten() {
            let Span { start, end } = *span;
            let around = |moment: u32| {
                std::iter::successors(all.innermost[moment as usize / 2], |&it| loops[it].outer)
                    .map(|it| loops[it].span)
            };
            span.end = around(end)
                .take_while(|it| start < it.start)
                .last()
                .map_or(end, |it| it.end);
            span.start = around(start)
                .take_while(|it| end > it.end)
                .last()
                .map_or(start, |it| it.start - 1);
        }
        all
    }

    pub(super) fn cover(&mut self, var: Var, moment: u32) {
        let span = self.spans[var.index()].get_or_insert(Span {
            start: moment,
            end: moment,
        });
        (span.start, span.end) = (span.start.min(moment), span.end.max(moment));
    }

    pub(super) fn of_var(&self, var: Var) -> Option<Span> {
        self.spans[var.index()]
    }

    pub(super) fn is_in_same_loop(&self, moment: u32, inst: u32) -> bool {
        self.innermost[moment as usize / 2] == self.innermost[inst as usize]
    }
}
