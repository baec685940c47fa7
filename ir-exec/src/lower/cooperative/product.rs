//! `A * B + C`. For each column of `A`, a lane fetches the elements in its own rows from a lane
//! beside it, and those of `B` in its own columns from a lane above or below.

use ir_core::conventions::MulAddOperands;
use ir_core::{Operand, ScalarKind, Type, Value};

use super::grid::{Grid, Spread};
use crate::alu::Alu::*;
use crate::error::{Result, unsupported};
use crate::graph::{Across, Word};
use crate::lower::number::{Num, Nums};
use crate::lower::{Lowerer, value_at};

impl<'a> Lowerer<'a> {
    pub(super) fn multiply_and_add(
        &mut self,
        result: Value,
        operands: &[Operand],
    ) -> Result<Vec<Word>> {
        let module = self.module;
        let args = [0, 1, 2].map(|at| value_at(operands, at));
        let types = [args[0], args[1], args[2], result].map(|it| module.type_of(it));
        let factors = [self.spread(types[0])?, self.spread(types[1])?];
        // The work is counted before it is done, since it grows with the cube of a side.
        let [left, right] = factors;
        let each = (self.spread(types[3])?.length()).max(left.tiles()[0]) as usize;
        self.spend(each.saturating_mul(right.rows as usize).saturating_mul(16))?;
        let Some(asked) = MulAddOperands::of(operands) else {
            return unsupported("these operands of OpCooperativeMatrixMulAddKHR");
        };
        match types.map(|it| self.holds_floats(it)) {
            [true, true, true, true] => self.product_of_floats(result, args, factors),
            [false, false, false, false] => {
                self.product_of_integers(types[3], args, factors, asked)
            }
            _ => unsupported("a product of cooperative matrices that mixes integers and floats"),
        }
    }

    /// The sums start from `C`, are kept in singles or doubles, and are narrowed at the end.
    fn product_of_floats(
        &mut self,
        result: Value,
        args: [Value; 3],
        factors: [Spread; 2],
    ) -> Result<Vec<Word>> {
        let ty = self.module.type_of(result);
        let mut rounding = self.rounding_of(result)?;
        rounding.has_half_steps = false;
        let [a, b, c] = args.map(|it| self.read(it, ScalarKind::Float));
        let all = [a?, b?, c?];
        let bits = (all.iter().map(|it| it[0].bits())).fold(self.width(ty), u32::max);
        let [a, b, c] = all.map(|it| {
            Nums::from_iter(it.iter().map(|it| it.converted(bits).rounding_by(rounding)))
        });
        let sums = self.accumulate([&a, &b], factors, c, |x, y, sum| x.apply(Fma, &[y, sum]));
        self.pack(ty, sums)
    }

    fn product_of_integers(
        &mut self,
        ty: Type,
        args: [Value; 3],
        factors: [Spread; 2],
        asked: MulAddOperands,
    ) -> Result<Vec<Word>> {
        let width = self.width(ty);
        let bits = width.max(self.width(self.module.type_of(args[2])));
        let [a, b, c] = [0, 1, 2].map(|at| -> Result<Nums<'a>> {
            let is_signed = asked.are_signed[at];
            let kind = match is_signed {
                true => ScalarKind::Sint,
                false => ScalarKind::Uint,
            };
            let numbers = self.read(args[at], kind)?.into_iter();
            Ok(numbers.map(|it| it.resized(bits, is_signed)).collect())
        });
        let (a, b, c) = (a?, b?, c?);
        let step = |x: Num<'a>, y, sum| x.apply(IMul, &[y]).apply(IAdd, &[sum]);
        if !asked.saturates {
            return self.pack(ty, self.accumulate([&a, &b], factors, c, step));
        }
        let zeros = c.iter().map(|it| it.int(0)).collect();
        let products = self.accumulate([&a, &b], factors, zeros, step);
        let sums = (products.into_iter().zip(c))
            .map(|(product, addend)| saturated_sum(product, addend, width, asked));
        self.pack(ty, sums)
    }

    fn accumulate(
        &self,
        [a, b]: [&[Num<'a>]; 2],
        [left, right]: [Spread; 2],
        mut sums: Nums<'a>,
        step: impl Fn(Num<'a>, Num<'a>, Num<'a>) -> Num<'a>,
    ) -> Nums<'a> {
        // The sums have as many columns as `B`, and so its grid.
        let (grid, across) = (right.grid, right.tiles()[1] as usize);
        let [_, own_column] = self.place_in(grid);
        for k in 0..left.columns {
            let row = &b[(k / grid.rows) as usize * across..][..across];
            let above = own_column.by(IAdd, (k % grid.rows * grid.columns).into());
            let row = Nums::from_iter(row.iter().map(|&it| match grid.rows {
                1 => it,
                _ => self.fetch(it, grid.lanes(), above),
            }));
            for (tile, sums) in (0..).zip(sums.chunks_mut(across)) {
                let factor = self.in_own_row((a, left), (grid, tile), k);
                for (sum, &other) in sums.iter_mut().zip(&row) {
                    *sum = step(factor, other, *sum);
                }
            }
        }
        sums
    }

    /// The element of `A` in `column`, and in the row that a lane has in the `tile`th row of tiles
    /// of the sums, whose grid is `grid`.
    fn in_own_row(
        &self,
        (a, spread): (&[Num<'a>], Spread),
        (grid, tile): (Grid, u32),
        column: u32,
    ) -> Num<'a> {
        let (held, [own_row, _]) = (spread.grid, self.place_in(grid));
        let element = |tile: u32| a[(tile * spread.tiles()[1] + column / held.columns) as usize];
        let beside = own_row.int((column % held.columns).into());
        if held == grid {
            return self.fetch(element(tile), held.columns, beside);
        }
        let top = tile * grid.rows;
        let bottom = top.saturating_add(grid.rows).min(spread.rows) - 1;
        let row = own_row.by(IAdd, top.into()).by(UMin, bottom.into());
        let source = (row.by(And, (held.rows - 1).into()))
            .by(IMul, held.columns.into())
            .apply(IAdd, &[beside]);
        // Where the tiles of `A` are lower than those of the sums, the row decides between some.
        let fetched = |tile| self.fetch(element(tile), held.lanes(), source);
        let (first, last) = (top / held.rows, bottom / held.rows);
        (first..last).rev().fold(fetched(last), |later, tile| {
            let is_here = row.by(ULt, ((tile + 1) * held.rows).into());
            is_here.select(fetched(tile), later)
        })
    }

    /// What the lane `source` of each cluster of `size` holds. That lane must be active.
    pub(in crate::lower) fn fetch(&self, number: Num<'a>, size: u32, source: Num<'a>) -> Num<'a> {
        let fetch = |word| match size == 1 || self.b.as_constant(word).is_some() {
            true => word,
            false => self.across(Across::Shuffle, size, &[word, source.low]),
        };
        number.with(fetch(number.low), number.high.map(fetch))
    }
}

/// The exact sum, brought into the range of a result of `width` bits. The product fits in that
/// range, or else SPIR-V leaves the result undefined.
fn saturated_sum<'a>(
    product: Num<'a>,
    addend: Num<'a>,
    width: u32,
    asked: MulAddOperands,
) -> Num<'a> {
    let [_, _, is_addend_signed, is_signed] = asked.are_signed;
    let sum = product.apply(IAdd, &[addend]);
    // A condition that holds is -1, which is also what extends a negative number.
    let extension = |it: Num<'a>, is_signed| it.by(if is_signed { SLt } else { ULt }, 0);
    let excess = extension(product, is_signed || width < sum.bits())
        .apply(IAdd, &[extension(addend, is_addend_signed)])
        .apply(ISub, &[sum.apply(ULt, &[addend])])
        .apply(ISub, &[extension(sum, is_signed)]);
    let (least, most, inside) = if is_signed {
        let (least, most) = (-1 << (width - 1), !(-1 << (width - 1)));
        (least, most, sum.by(SMax, least).by(SMin, most))
    } else {
        let most = (u64::MAX >> (64 - width)).cast_signed();
        (0, most, sum.by(UMin, most))
    };
    let end = excess.by(SLt, 0).select(sum.int(least), sum.int(most));
    excess.by(Eq, 0).select(inside, end)
}
