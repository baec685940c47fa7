//! Which lane holds which element of a cooperative matrix.
//!
//! The lanes of a subgroup stand in a grid, and copies of that grid tile the matrix. A lane has one
//! element in each tile. So it shares its rows with the lanes beside it, and its columns with those
//! above and below. The grid's shape follows from the number of columns alone. A lane that a tile
//! leaves below the matrix holds a copy of the last row's element, which it never stores.

use ir_core::conventions::CooperativeMatrix;
use ir_core::{Module, Scope, Type};

use crate::batch::Stage;
use crate::error::{Result, unsupported};

/// A square would take fewer shuffles. But some of ggml's kernels assume that lane `n` holds column
/// `n % 16` of a 16x16 sum, as on AMD's devices.
const MOST_COLUMNS: u32 = 16;

/// The lanes that hold a matrix, row by row. Each side is a power of two.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Grid {
    pub(super) rows: u32,
    pub(super) columns: u32,
}

impl Grid {
    fn of(stage: Stage, subgroup_size: u32, matrix_columns: u32) -> Result<Self> {
        let Stage::Compute { size, .. } = stage else {
            return unsupported("cooperative matrices outside a compute shader");
        };
        let invocations: u32 = size.iter().product();
        let lanes = invocations.min(subgroup_size);
        if !lanes.is_power_of_two() || !invocations.is_multiple_of(lanes) {
            return unsupported(format_args!(
                "cooperative matrices in a workgroup of {invocations} invocations, which is not a whole number of subgroups of {subgroup_size}"
            ));
        }
        let columns = MOST_COLUMNS
            .min(lanes)
            .min(1 << matrix_columns.trailing_zeros());
        Ok(Self {
            rows: lanes / columns,
            columns,
        })
    }

    pub(super) fn lanes(self) -> u32 {
        self.rows * self.columns
    }
}

/// How a type of cooperative matrix is spread over its lanes.
#[derive(Clone, Copy)]
pub(in crate::lower) struct Spread {
    pub(in crate::lower) component: Type,
    pub(super) rows: u32,
    pub(super) columns: u32,
    pub(super) grid: Grid,
}

impl Spread {
    pub(in crate::lower) fn of(
        module: &Module,
        matrix: CooperativeMatrix,
        stage: Stage,
        subgroup_size: u32,
    ) -> Result<Self> {
        let known = |value| u32::try_from(module.constant_bits(value)?).ok();
        match [matrix.scope, matrix.rows, matrix.columns].map(known) {
            [Some(scope), ..] if Scope(scope) != Scope::Subgroup => unsupported(format_args!(
                "cooperative matrices of the scope {}",
                Scope(scope)
            )),
            [Some(_), Some(rows @ 1..), Some(columns @ 1..)] => Ok(Self {
                component: matrix.component,
                rows,
                columns,
                grid: Grid::of(stage, subgroup_size, columns)?,
            }),
            _ => unsupported("a cooperative matrix whose scope or size is zero, or no constant"),
        }
    }

    /// How many tiles there are down and across. A lane keeps its elements row by row.
    pub(super) fn tiles(self) -> [u32; 2] {
        [
            self.rows.div_ceil(self.grid.rows),
            self.columns / self.grid.columns,
        ]
    }

    /// How many elements each lane holds. It stops at `u32::MAX`.
    pub(in crate::lower) fn length(self) -> u32 {
        let [down, across] = self.tiles();
        down.saturating_mul(across)
    }
}
