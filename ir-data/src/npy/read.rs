//! From a NumPy array to a buffer or to pixels. The array has no padding, and the buffer may.

use std::sync::Arc;

use ir_exec::{Format, ImageKind};

use super::{Array, Axis, Item, Kind, Npy, Plain, in_numpy, numpy_name, offsets, shape_text};
use crate::error::{Error, Result, refuse};
use crate::layout::{Node, Parts};
use crate::{BufferType, Expected, NumberType, Pixels};

impl Npy<'_> {
    /// The bytes of a buffer that holds this array.
    ///
    /// The dtype must be that of the buffer's numbers. The array is flat, or its last axes are
    /// those of an element, as `(n, 3)` is for `vec3`. A matrix is indexed by its column first. A
    /// struct takes a structured array with a field for each member, or a row of numbers if all
    /// have one type. A float that NumPy lacks is rounded from any other, or given as void bytes.
    ///
    /// # Errors
    ///
    /// If the array does not fit the type.
    pub fn to_buffer(&self, ty: &BufferType) -> Result<Vec<u8>, Error> {
        self.convert(ty, false)
    }

    /// As [`Npy::to_buffer`], for what a buffer should hold. Floats and integers of other widths
    /// are converted, since a reference is often worked out in 64 bits.
    ///
    /// # Errors
    ///
    /// As for that.
    pub fn to_expected(&self, ty: &BufferType) -> Result<Expected, Error> {
        self.convert(ty, true).map(Expected::from)
    }

    /// The pixels for an image of a kind, with the format that the shader declares, if any.
    ///
    /// The axes are the layers or depth, the height, the width and the components, as far as the
    /// image has them. One component needs no axis.
    ///
    /// # Errors
    ///
    /// If the shape or the dtype does not fit.
    pub fn to_pixels(&self, kind: ImageKind, format: Option<Format>) -> Result<Pixels, Error> {
        let (Item::Plain(plain), Some(ty)) = (&self.array.item, self.number_type()) else {
            refuse!("an image takes an array of plain numbers");
        };
        if let Some(format) = format.filter(|&it| !suits(ty, it)) {
            refuse!(
                "the array holds {}, but the image is {format}",
                plain.name()
            );
        }
        let mut bytes = vec![0; self.data.len()];
        for (to, from) in bytes
            .chunks_mut(ty.bytes())
            .zip(offsets(&self.array.axes, 0))
        {
            plain.read(ty, &self.data[from..]).write(to);
        }
        Pixels::from_array(ty, &self.array.shape(), bytes, kind, format)
    }

    fn convert(&self, ty: &BufferType, is_lenient: bool) -> Result<Vec<u8>> {
        ty.len_with(0)?;
        let mut plan = Plan {
            is_lenient,
            elements: 0,
            columns: Vec::new(),
        };
        plan.add(&self.array, &ty.0, Run::default(), Run::default())?;
        let mut buffer = vec![0; ty.len_with(plan.elements)?];
        for column in &plan.columns {
            column.copy(self.data, &mut buffer)?;
        }
        Ok(buffer)
    }
}

/// Integers stand for fractions only in a format of fixed range.
fn suits(ty: NumberType, format: Format) -> bool {
    match ty.is_float() {
        true => !format.is_integer(),
        false if format.is_integer() => true,
        false => {
            !format.is_float() && ty.bytes() <= 2 && ty.is_signed() == format.is_signed_fixed()
        }
    }
}

/// Places in memory: the first, and the axes along which the others lie.
#[derive(Clone, Default)]
struct Run {
    start: u64,
    axes: Vec<Axis>,
}

impl Run {
    fn at(&self, offset: u64) -> Self {
        Self {
            start: self.start.saturating_add(offset),
            axes: self.axes.clone(),
        }
    }
}

/// One plain field of the array, over all its records, and the values of the buffer that it fills.
struct Column {
    plain: Plain,
    /// How the array's bits are read.
    given: NumberType,
    from: Run,
    to: Run,
    value: BufferType,
}

impl Column {
    fn copy(&self, data: &[u8], buffer: &mut [u8]) -> Result<()> {
        let mut sources = offsets(&self.from.axes, self.from.start).peekable();
        let mut unfit = None;
        for start in offsets(&self.to.axes, self.to.start) {
            let Some(rest) = buffer.get_mut(start..).filter(|_| sources.peek().is_some()) else {
                break;
            };
            self.value.walk(rest.len(), |field| {
                let Some(from) = sources.next() else { return };
                let given = self.plain.read(self.given, &data[from..]);
                match field.ty().fit(given) {
                    Some(number) => number.write(&mut rest[field.offset()..]),
                    None => unfit = unfit.or(Some((given, field.ty()))),
                }
            });
        }
        match unfit {
            Some((given, ty)) => refuse!("the array holds {given}, which is no {ty}"),
            None => Ok(()),
        }
    }
}

struct Plan {
    is_lenient: bool,
    /// The length that the array gives to the buffer's list with no count.
    elements: u64,
    columns: Vec<Column>,
}

impl Plan {
    fn add(&mut self, array: &Array, node: &Arc<Node>, mut from: Run, mut to: Run) -> Result<()> {
        let fields = match &array.item {
            Item::Record(fields) => &fields[..],
            Item::Plain(_) => &[],
        };
        let (mut element, mut lists, mut offset) = (node, Vec::new(), 0);
        loop {
            match &element.parts {
                Parts::List {
                    part,
                    count,
                    stride,
                } => {
                    lists.push((*count, *stride));
                    element = part;
                }
                Parts::Members(members) if let [only] = &members[..] => {
                    let is_named = matches!(fields, [(name, ..)] if *name == only.name);
                    if is_named && (array.axes.is_empty() || !lists.is_empty()) {
                        break;
                    }
                    (element, offset) = (&only.node, offset + only.offset);
                }
                _ => break,
            }
        }
        from.axes.extend(&array.axes);
        let counts = Vec::from_iter(lists.iter().map(|it| it.0));
        if let Item::Plain(plain) = array.item {
            let (ty, numbers) = only_type(element)?;
            let given = self.reading(plain, ty)?;
            self.match_shape(&array.shape(), &counts, numbers)?;
            let value = BufferType(node.clone());
            self.columns.push(Column {
                plain,
                given,
                from,
                to,
                value,
            });
            return Ok(());
        }
        let Parts::Members(members) = &element.parts else {
            refuse!("the array is structured, but the shader has no struct there");
        };
        let wanted = Vec::from_iter(members.iter().map(|it| &it.name));
        let given = Vec::from_iter(fields.iter().map(|it| &it.0));
        if given.len() != wanted.len() || !wanted.iter().all(|it| given.contains(it)) {
            refuse!("the array has the fields {given:?}, but the struct has {wanted:?}");
        }
        self.match_shape(&array.shape(), &counts, 1)?;
        to.axes.extend(lists.iter().map(|&(count, stride)| Axis {
            count: count.unwrap_or(self.elements),
            stride,
        }));
        for (name, field_offset, field) in fields {
            for member in members.iter().filter(|it| it.name == *name) {
                let (from, to) = (from.at(*field_offset), to.at(offset + member.offset));
                let outcome = self.add(field, &member.node, from, to);
                outcome.map_err(|it| Error::new(format_args!("in {name:?}: {it}")))?;
            }
        }
        Ok(())
    }

    /// The type to read the array's bits as, for numbers of type `wanted`.
    fn reading(&self, plain: Plain, wanted: NumberType) -> Result<NumberType> {
        let is_foreign = in_numpy(wanted) != wanted;
        Ok(match plain.kind {
            Kind::Bits(bytes) if is_foreign && bytes == wanted.bytes() => wanted,
            Kind::Bool if !wanted.is_signed() => NumberType::U8,
            Kind::Number(ty) if ty == wanted || is_foreign && ty.is_float() => ty,
            Kind::Number(ty) if self.is_lenient && ty.is_float() == wanted.is_float() => ty,
            _ => refuse!(
                "the array holds {}, but the shader takes {wanted}; convert it with `astype('{}')`",
                plain.name(),
                numpy_name(wanted)
            ),
        })
    }

    /// `counts` are those of nested lists, around elements of so many `numbers`.
    fn match_shape(&mut self, shape: &[u64], counts: &[Option<u64>], numbers: u64) -> Result<()> {
        let mut wanted = counts.to_vec();
        wanted.extend((numbers != 1).then_some(Some(numbers)));
        let inner = sizes(wanted.iter().skip(1).map(|it| it.unwrap_or(0)));
        let given = sizes(shape.iter().copied().filter(|&it| it != 1));
        let (element, total) = (inner[inner.len() - 1], given[given.len() - 1]);
        let is_flat = given.len() <= 2;
        let mut within = given.iter().filter(|&&it| 0 < it && it < element);
        let axes_agree = is_flat || given.contains(&element) && within.all(|it| inner.contains(it));
        let elements = total
            .checked_div(element)
            .filter(|it| it * element == total);
        let outer = wanted.first().copied().unwrap_or(Some(1));
        match elements.filter(|&it| axes_agree && outer.is_none_or(|count| count == it)) {
            Some(elements) if outer.is_none() => self.elements = elements,
            Some(_) => {}
            None => {
                let wanted = wanted
                    .iter()
                    .map(|it| it.map_or("n".into(), |it| it.to_string()));
                let (shape, wanted) = (shape_text(shape), shape_text(&Vec::from_iter(wanted)));
                refuse!("the array has the shape {shape}, but the shader takes {wanted}");
            }
        }
        Ok(())
    }
}

/// The numbers in no axis, in the last, in the last two, and so on.
fn sizes(counts: impl DoubleEndedIterator<Item = u64>) -> Vec<u64> {
    counts.rev().fold(vec![1], |mut sizes, count| {
        sizes.push(count.saturating_mul(sizes[sizes.len() - 1]));
        sizes
    })
}

/// The one type of all the numbers in an element, and how many they are.
fn only_type(element: &Arc<Node>) -> Result<(NumberType, u64)> {
    let element = BufferType(element.clone());
    let (mut first, mut is_mixed, mut count) = (None, element.open_stride().is_some(), 0);
    element.walk(element.len_with(0)?, |field| {
        is_mixed |= *first.get_or_insert(field.ty()) != field.ty();
        count += 1;
    });
    match (first, &element.0.parts) {
        (Some(ty), _) if !is_mixed => Ok((ty, count)),
        (_, Parts::Members(members)) => {
            let names = Vec::from_iter(members.iter().map(|it| &it.name));
            refuse!(
                "the shader takes a struct, so give a structured array with the fields {names:?}"
            )
        }
        _ => refuse!("the shader takes no numbers there"),
    }
}
