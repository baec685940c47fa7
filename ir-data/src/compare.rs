//! Finds where two buffers or two images differ.

use std::fmt;

use ir_exec::{Image, ImageKind, ImageLayout};

use crate::formats::component_type;
use crate::{BufferType, Expected, Number, NumberType, Tolerance};

/// How many differences are kept.
const KEPT: usize = 8;

/// One number that is not as expected. It prints as `values[2]: expected 8, found 9`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Difference {
    /// Its [members and indices](crate::Field::path), or its texel and component.
    pub path: String,
    /// The bytes before it, or before its texel.
    pub offset: usize,
    /// What it should be.
    pub expected: Number,
    /// What it is.
    pub found: Number,
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (path, expected, found) = (&self.path, self.expected, self.found);
        write!(f, "{path}: expected {expected}, found {found}")
    }
}

/// How some data differs from what was expected. It prints as a summary, and then a line for each
/// of the first differences.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[must_use]
pub struct Comparison {
    first: Vec<Difference>,
    differing: u64,
    compared: u64,
    mismatch: Option<String>,
}

impl Comparison {
    /// Whether the sizes are the same, and no number differs.
    pub fn agrees(&self) -> bool {
        self.differing == 0 && self.mismatch.is_none()
    }

    /// The first few differences.
    pub fn first(&self) -> &[Difference] {
        &self.first
    }

    /// How many numbers differ.
    pub fn differing(&self) -> u64 {
        self.differing
    }

    /// How many numbers were compared.
    pub fn compared(&self) -> u64 {
        self.compared
    }

    fn add(
        &mut self,
        [expected, found]: [Number; 2],
        tolerance: Tolerance,
        offset: usize,
        path: impl FnOnce() -> String,
    ) {
        self.compared += 1;
        if expected == found || tolerance.accepts(expected, found) {
            return;
        }
        self.differing += 1;
        if self.first.len() < KEPT {
            self.first.push(Difference {
                path: path(),
                offset,
                expected,
                found,
            });
        }
    }
}

impl fmt::Display for Comparison {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (differing, compared) = (self.differing, self.compared);
        let summary = match differing {
            1 if compared == 1 => "its number differs".into(),
            1 => format!("1 of {compared} numbers differs"),
            _ => format!("{differing} of {compared} numbers differ"),
        };
        match &self.mismatch {
            Some(mismatch) if differing == 0 => f.write_str(mismatch)?,
            Some(mismatch) => write!(f, "{mismatch}, and {summary}")?,
            None => f.write_str(&summary)?,
        }
        self.first.iter().try_for_each(|it| write!(f, "\n  {it}"))?;
        match differing - self.first.len() as u64 {
            0 => Ok(()),
            more => write!(f, "\n  and {more} more"),
        }
    }
}

impl BufferType {
    /// Compares each number of two buffers, and not their padding. Bytes past the end of the type
    /// must be the same, since a shader can reach them through its last array.
    pub fn compare(&self, expected: &[u8], found: &[u8], tolerance: Tolerance) -> Comparison {
        self.compare_where(expected, found, tolerance, None)
    }

    /// As [`BufferType::compare`], for the numbers that are not left open.
    pub fn check(&self, expected: &Expected, found: &[u8], tolerance: Tolerance) -> Comparison {
        let partial = expected.given.is_some().then_some(expected);
        self.compare_where(&expected.bytes, found, tolerance, partial)
    }

    fn compare_where(
        &self,
        expected: &[u8],
        found: &[u8],
        tolerance: Tolerance,
        partial: Option<&Expected>,
    ) -> Comparison {
        let mut comparison = Comparison::default();
        let (mut wanted, mut held) = (0_u64, 0_u64);
        self.walk(expected.len().max(found.len()), |field| {
            let (offset, end) = (field.offset(), field.offset() + field.ty().bytes());
            let is_expected = end <= expected.len();
            let counts = is_expected && partial.is_none_or(|it| it.counts(offset));
            // A number that may be anything still belongs to the length of its list.
            let is_in_length = counts || partial.is_none_or(|it| !it.is_open_ended);
            wanted += u64::from(is_in_length && is_expected);
            held += u64::from(is_in_length && end <= found.len());
            if counts && end <= found.len() {
                let numbers = [field.get(expected), field.get(found)];
                comparison.add(numbers, tolerance, offset, || field.path());
            }
        });
        if wanted != held {
            let plural = if wanted == 1 { "" } else { "s" };
            comparison.mismatch = Some(format!("expected {wanted} number{plural}, found {held}"));
        } else if partial.is_none() && self.open_stride().is_none() {
            let typed = usize::try_from(self.0.size).unwrap_or(usize::MAX);
            if expected.len() > found.len().max(typed) {
                let (wanted, held) = (expected.len(), found.len());
                comparison.mismatch = Some(format!("expected {wanted} bytes, found {held}"));
            }
            for at in typed..expected.len().min(found.len()) {
                let bytes = [expected, found].map(|it| NumberType::U8.read(&it[at..]));
                comparison.add(bytes, Tolerance::EXACT, at, || format!("byte {at}"));
            }
        }
        comparison
    }
}

/// Compares the first level of two images, by the components that the format of `found` stores.
pub fn compare_images(expected: &Image, found: &Image, tolerance: Tolerance) -> Comparison {
    let mut comparison = Comparison::default();
    let (layout, format) = (found.layout(), found.layout().format());
    if extent(expected.layout()) != extent(layout) {
        let [expected, found] = [expected.layout(), layout].map(describe);
        comparison.mismatch = Some(format!("expected {expected} texels, found {found}"));
        return comparison;
    }
    let ty = component_type(format);
    let tolerances = Vec::from_iter(format.component_bits().iter().map(|&bits| {
        if format.is_float() || format.is_integer() {
            return tolerance;
        }
        let steps = (1_u32 << (bits - u32::from(format.is_signed_fixed()))) - 1;
        tolerance.in_steps_of(1.0 / f64::from(steps))
    }));
    let count = layout.level_range(0).len() / format.bytes();
    for (index, texels) in expected
        .texels()
        .zip(found.texels())
        .take(count)
        .enumerate()
    {
        for (at, &tolerance) in tolerances.iter().enumerate() {
            let numbers = [texels.0[at], texels.1[at]].map(|it| ty.nearest(it));
            let path = || format!("{}.{}", texel_name(layout, index), &"rgba"[at..=at]);
            comparison.add(numbers, tolerance, index * format.bytes(), path);
        }
    }
    comparison
}

fn extent(layout: ImageLayout) -> [u32; 4] {
    let [width, height, depth] = layout.size();
    [width, height, depth * layout.layers(), layout.samples()]
}

fn describe(layout: ImageLayout) -> String {
    match extent(layout) {
        [width, height, 1, 1] => format!("{width}x{height}"),
        [width, height, depth, 1] => format!("{width}x{height}x{depth}"),
        [width, height, depth, samples] => format!("{width}x{height}x{depth}x{samples}"),
    }
}

/// As in `texel (3, 4)`, with the coordinates that a shader would give.
fn texel_name(layout: ImageLayout, index: usize) -> String {
    let [width, height, _, samples] = extent(layout).map(|it| it as usize);
    let (texel, sample) = (index / samples, index % samples);
    let (x, y, z) = (
        texel % width,
        texel / width % height,
        texel / width / height,
    );
    let place = match layout.kind() {
        ImageKind::D1 | ImageKind::Buffer => format!("{x}"),
        ImageKind::D1Array => format!("{x}, {z}"),
        ImageKind::D2 => format!("{x}, {y}"),
        _ => format!("{x}, {y}, {z}"),
    };
    match samples {
        1 => format!("texel ({place})"),
        _ => format!("texel ({place}; sample {sample})"),
    }
}
