//! The routines that sample and gather.
//!
//! One loop finds where each plane of each part lies, and lists it as a *task*. A second loop reads
//! and filters the tasks. Each turn of either is short enough for the processor to overlap several.

use super::traced::Traced::{self, Known};
use super::writer::{Held, Part, VECTOR_BYTES, Writer};
use crate::machine::Arithmetic;
use crate::machine::images::channel::Channel;
use crate::machine::images::filtering::{
    Filtering, GATHERED, LAYER, LOD, OFFSET, PLACE, REFERENCE, added, fill_corners, on_grid,
    weighted_sum,
};
use crate::native::listing::ScalarOp::Add;
use crate::native::listing::{Action, Address, Class, Op, Relation, Var};
use crate::native::scalars::Test;
use crate::native::vectors::Floats;

/// What a task holds, a vector apart.
#[derive(Clone, Copy)]
enum Field {
    /// Three words: the two of its [`Part`], and the lanes that have a tap outside the image.
    Lanes,
    /// The offsets of its rows of taps.
    Upper,
    Lower,
    /// The weights of the second column and the second row.
    Across,
    Down,
    /// Its share of the sum.
    Weight,
    /// The first tap, if the code for edges is to do the task.
    X,
    Y,
    Slice,
    Level,
}

const TASK_BYTES: u32 = (Field::Level as u32 + 1) * VECTOR_BYTES;

/// Four parts, with two levels of two slices each.
const MOST_TASKS: u32 = 16;

impl Field {
    fn of(self, task: Var) -> Address {
        Address::at(task, self as u32 * VECTOR_BYTES)
    }
}

struct Sampling<'w, 'a> {
    w: &'w Writer<'a>,
    rules: Filtering<'a>,
    /// How many levels a lane may want, and how many slices of each.
    levels: u32,
    slices: u32,
}

pub(super) fn sample<'a>(w: &Writer<'a>, rules: Filtering<'a>) {
    let sampling = Sampling {
        w,
        rules,
        levels: 1 + u32::from(!rules.has_one_level() && rules.mixes_levels()),
        slices: 1 + u32::from(w.texture.dimensions == 3 && !rules.is_nearest()),
    };
    let (b, tasks) = (w.b, w.scratch(MOST_TASKS * TASK_BYTES));
    let first = b.pointer(Add, tasks.base, b.constant(tasks.offset));
    let [end, task] = [(); 2].map(|()| b.mutable_outside(Class::Scalar, -1));
    let mut rows = None;
    b.copy(end, first);
    w.for_parts(|part| rows = sampling.list_tasks(part, end));
    b.copy(task, first);
    let start = b.open_loop();
    sampling.do_task(task, rows);
    b.copy(task, b.pointer(Add, task, b.constant(TASK_BYTES)));
    b.branch(Test::pointers(task, Relation::Below, end), start);
    b.close_loop();
    if sampling.is_sum()
        && sampling
            .filtered()
            .any(|it| rules.last_scale(it.1).is_some())
    {
        w.for_parts(|part| sampling.scale_sums(part));
    }
}

impl<'a> Sampling<'_, 'a> {
    fn is_sum(&self) -> bool {
        self.levels * self.slices > 1
    }

    /// The components that are used, and differ between texels.
    fn filtered(&self) -> impl Iterator<Item = (usize, &'a Channel)> {
        let channels = self
            .rules
            .components()
            .map(|it| (it, &self.w.texture.channels[it]));
        channels.filter(|(at, channel)| {
            channel.constant().is_none() && self.w.form.results[*at].is_some()
        })
    }

    fn size(&self, level: Traced<'a>) -> [Traced<'a>; 3] {
        let (finest, last) = (self.w.texture.mips[0].size, self.w.texture.mips.len() - 1);
        finest.map(|side| match side >> last {
            _ if side == 1 => Known(1),
            0 => (Known(side) >> level).signed_max(Known(1)),
            _ => Known(side) >> level,
        })
    }

    /// The first byte of a texel.
    fn offset(&self, [x, y, slice]: [Traced<'a>; 3], level: Traced<'a>) -> Traced<'a> {
        let (texture, [width, height, _]) = (self.w.texture, self.size(level));
        let starts = Vec::from_iter(texture.mips.iter().map(|it| it.start));
        ((slice * height + y) * width + x) * texture.bytes + level.entry_of(&starts)
    }

    /// Adds the part's tasks at `end`, and moves that on. Says where a task has its rows, unless the
    /// image is too short to have any.
    fn list_tasks(&self, part: Part, end: Var) -> Option<[Held; 2]> {
        let (w, b, texture) = (self.w, self.w.b, self.w.texture);
        for component in self
            .rules
            .components()
            .filter(|_| self.rules.gathers.is_none())
        {
            let start = texture.channels[component].constant().map(Known);
            let start = start.or(self.is_sum().then_some(Traced::float(-0.0)));
            if let Some((result, start)) = w.result(component, part).zip(start) {
                w.write(result, start);
            }
        }
        let lod = w.arg(LOD, part);
        let (level, later) = match self.rules.has_one_level() {
            true => (Known(0), Known(0)),
            false => self.rules.level(lod),
        };
        let places = [0, 1, 2].map(|axis| w.arg(PLACE + axis, part));
        let rows = self.list_level(
            part,
            end,
            (places, lod),
            level,
            Traced::float(1.0).fsub(later),
        );
        if self.levels == 2 {
            let done = b.mark();
            b.branch(
                b.is_zero(w.lanes_where(part, !later.equals(Known(0)))),
                done,
            );
            self.list_level(part, end, (places, lod), level + 1, later);
            b.place(done);
        }
        rows
    }

    fn list_level(
        &self,
        part: Part,
        end: Var,
        (places, lod): ([Traced<'a>; 3], Traced<'a>),
        level: Traced<'a>,
        weight: Traced<'a>,
    ) -> Option<[Held; 2]> {
        let (w, b, texture, size) = (self.w, self.w.b, self.w.texture, self.size(level));
        let [(x, across), (y, down), (z, deep)] = [0, 1, 2].map(|axis| {
            if axis >= texture.dimensions {
                return (Known(0), Known(0));
            }
            let (first, weight) =
                self.rules
                    .locate(axis, places[axis], size[axis].signed_to_float(), lod);
            (
                if texture.is_cube {
                    first
                } else {
                    first + w.arg(OFFSET + axis, part)
                },
                weight,
            )
        });
        let is_square = !self.rules.is_nearest();
        let has_rows = is_square && texture.dimensions > 1;
        let is_outside = (size[0] - u32::from(is_square)).at_most(x)
            | (size[1] - u32::from(has_rows)).at_most(y);
        let far = if self.slices == 2 {
            on_grid(weight, deep, texture.grid)
        } else {
            Known(0)
        };
        let near = if self.slices == 2 {
            weight.fsub(far)
        } else {
            weight
        };
        let mut rows = None;
        for (step, weight) in (0..self.slices).zip([near, far]) {
            let (slice, is_outside) = match texture.dimensions {
                3 => (z + step, is_outside | size[2].at_most(z + step)),
                _ if texture.layers > 1 => (w.arg(LAYER, part), is_outside),
                _ => (Known(0), is_outside),
            };
            let task = b.read(Class::Scalar, Action::new(Op::Copy, &[end]));
            let upper = self.offset([x, y, slice], level);
            let lower_by = size[0] * (u32::from(has_rows) * texture.bytes);
            let lower = upper + lower_by;
            // A row is loaded at once, or by texels if it has more than four words.
            let bytes = if is_square && texture.bytes <= 8 {
                2 * texture.bytes
            } else {
                texture.bytes
            };
            let hold = |offsets, field: Field| w.hold(offsets, bytes.max(4), field.of(task));
            rows = match lower_by {
                Known(distance) => {
                    w.hold_rows(upper, bytes.max(4), distance, Field::Upper.of(task))
                }
                _ => hold(upper, Field::Upper)
                    .zip(hold(lower, Field::Lower))
                    .map(Into::into),
            };
            // A row in the last bytes of the image is left to the code for edges.
            let is_outside = if bytes < 4 {
                is_outside | !w.moved_bits(lower).equals(Known(0))
            } else {
                is_outside
            };
            let vectors = [
                (Field::Across, across, is_square),
                (Field::Down, down, has_rows),
                (Field::Weight, weight, self.is_sum()),
            ];
            let write = |(field, value, is_needed): (Field, _, bool)| {
                if is_needed {
                    w.write(field.of(task), value);
                }
            };
            vectors.into_iter().for_each(write);
            let lanes = if self.is_sum() {
                w.lanes_where(part, !weight.equals(Known(0)))
            } else {
                part.lanes
            };
            let (outside, edge) = (w.lanes_where(Part { lanes, ..part }, is_outside), b.mark());
            for (offset, word) in (0..).step_by(4).zip([part.first, lanes, outside]) {
                b.store_scalar(Field::Lanes.of(task).plus(offset), 4, word);
            }
            match rows {
                Some(_) => b.branch(b.is_zero(outside).negated(), edge),
                None => b.jump(edge),
            }
            let first_tap = [
                (Field::X, x, true),
                (Field::Y, y, true),
                (Field::Slice, slice, self.has_slices()),
                (Field::Level, level, !self.rules.has_one_level()),
            ];
            b.or_do(edge, true, || first_tap.into_iter().for_each(write));
            let next = b.pointer(Add, task, b.constant(TASK_BYTES));
            b.copy(
                end,
                if self.is_sum() {
                    b.choose(b.is_zero(lanes), task, next)
                } else {
                    next
                },
            );
        }
        rows
    }

    fn has_slices(&self) -> bool {
        self.w.texture.dimensions == 3 || self.w.texture.layers > 1
    }

    fn do_task(&self, task: Var, rows: Option<[Held; 2]>) {
        let (w, b, bytes) = (self.w, self.w.b, self.w.texture.bytes);
        let [first, lanes, outside] =
            [0, 4, 8].map(|at| b.load_scalar(Field::Lanes.of(task).plus(at), 4));
        let part = Part { first, lanes };
        let at_edges = || match self.rules.is_nearest() {
            true => self.filter_at_edges::<1>(task, part),
            false => self.filter_at_edges::<4>(task, part),
        };
        let Some(rows) = rows else {
            return at_edges();
        };
        let (edge, rows) = (b.mark(), rows.map(|it| it.moved_to(task)));
        b.branch(b.is_zero(outside).negated(), edge);
        let texel = |words: &[Traced<'a>]| {
            std::array::from_fn(|at| words.get(at).copied().unwrap_or(Known(0)))
        };
        if self.rules.is_nearest() {
            self.filter(task, part, &[texel(&w.load(rows[0]))], None);
        } else {
            let [[a, b], [c, d]] = rows.map(|row| {
                let words = w.load(row);
                match bytes {
                    ..4 => [texel(&words), texel(&[words[0] >> (8 * bytes)])],
                    4 | 8 => [
                        texel(&words[..words.len() / 2]),
                        texel(&words[words.len() / 2..]),
                    ],
                    _ => [texel(&words), w.texels(w.offsets(row) + bytes)],
                }
            });
            self.filter(task, part, &[a, b, c, d], None);
        }
        // The small levels of a cube are mostly edge.
        b.or_do(edge, !w.texture.is_cube, at_edges);
    }

    fn filter_at_edges<const TAPS: usize>(&self, task: Var, part: Part) {
        let (w, b, texture) = (self.w, self.w.b, self.w.texture);
        let field = |field: Field, is_kept| {
            if is_kept {
                w.read(field.of(task))
            } else {
                Known(0)
            }
        };
        let level = field(Field::Level, !self.rules.has_one_level());
        let first = [
            field(Field::X, true),
            field(Field::Y, true),
            field(Field::Slice, self.has_slices()),
        ];
        let taps = self.rules.taps::<_, TAPS>(first, self.size(level));
        let border = texture.border(self.rules.sampler.border);
        let texels = taps.map(|tap| {
            let words = w.texels(self.offset(tap.at, level));
            std::array::from_fn(|at| match at < texture.bytes.div_ceil(4) as usize {
                true => tap.is_border.select(Known(border[at]), words[at]),
                false => Known(0),
            })
        });
        let (missing, corner) = (taps.map(|it| it.is_missing), b.mark());
        if TAPS == 4 && texture.is_cube && texture.can_mix {
            let is_corner = missing.into_iter().fold(Known(0), |any, it| any | it);
            b.branch(b.is_zero(w.lanes_where(part, is_corner)).negated(), corner);
        }
        self.filter(task, part, &texels, None);
        b.or_do(corner, true, || {
            self.filter(task, part, &texels, Some(&missing))
        });
    }

    /// Gives the results, or adds to them.
    fn filter<const TAPS: usize>(
        &self,
        task: Var,
        part: Part,
        texels: &[[Traced<'a>; 4]; TAPS],
        missing: Option<&[Traced<'a>]>,
    ) {
        let (w, b, rules) = (self.w, self.w.b, self.rules);
        let values = |channel| {
            let mut values = rules.values(channel, texels, w.arg(REFERENCE, part));
            fill_corners(&mut values, missing.unwrap_or_default());
            values
        };
        if rules.gathers.is_some() {
            let channel = &w.texture.channels[rules.components().start];
            let values = values(channel);
            for (result, tap) in GATHERED.into_iter().enumerate() {
                if let Some(result) = w.result(result, part) {
                    w.write(
                        result,
                        Channel::scaled(values[tap], rules.last_scale(channel)),
                    );
                }
            }
            return;
        }
        let down = if w.texture.dimensions > 1 {
            w.read(Field::Down.of(task))
        } else {
            Known(0)
        };
        let (weights, weight) = (
            rules.weights(w.read(Field::Across.of(task)), down),
            w.read(Field::Weight.of(task)),
        );
        // It is a NaN if any of the values is, and seldom otherwise.
        let mut total: Option<Traced<'a>> = None;
        for (component, channel) in self.filtered() {
            let is_finite = rules.compares || !channel.is_float();
            let value = match values(channel)[..] {
                [a, b, c, d] => weighted_sum([a, b, c, d], weights),
                ref one => one[0],
            };
            if TAPS == 4 && !is_finite {
                total = Some(total.map_or(value, |it| it.fadd(value)));
            }
            let result = w.result(component, part).expect("it is used");
            w.write(
                result,
                match self.is_sum() {
                    // Such a value is never -0 either, so no weight needs a case of its own.
                    true if is_finite => value.fma(weight, w.read(result)),
                    true => added(value, weight, w.read(result)),
                    false => Channel::scaled(value, rules.last_scale(channel)),
                },
            );
        }
        // The kernel leaves out an infinite tap that has no weight.
        if let Some(total) = total {
            let is_nan = Traced::Computed(
                total
                    .vector(b)
                    .is(Floats::Unordered, total.vector(b))
                    .words(),
            );
            b.branch(b.is_zero(w.lanes_where(part, is_nan)).negated(), w.failure);
        }
    }

    fn scale_sums(&self, part: Part) {
        for (component, channel) in self.filtered() {
            if let Some((result, scale)) = self
                .w
                .result(component, part)
                .zip(self.rules.last_scale(channel))
            {
                self.w
                    .write(result, Channel::scaled(self.w.read(result), Some(scale)));
            }
        }
    }
}
