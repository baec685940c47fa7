//! From a source to the bytes of a buffer, or to what a buffer should hold.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use ir_data::{Addresses, BufferType, Expected, Npy};
use ir_exec::limits;

use super::source::{Origin, Source};
use super::{blame, raw};
use crate::failure::{Failure, Result};
use crate::input::{self, Limit};

const BUFFER: Limit = Limit {
    bytes: limits::RESOURCE_BYTES,
    of: "a buffer",
};

/// A buffer's type, or why it has none.
pub(super) type Typed = std::result::Result<BufferType, String>;

pub(super) struct Reader<'a> {
    /// What messages call the buffer.
    pub(super) label: &'a str,
    pub(super) ty: Typed,
    pub(super) addresses: Addresses<'a>,
}

impl Reader<'_> {
    pub(super) fn contents(&mut self, source: &Source) -> Result<Vec<u8>> {
        self.read(
            source,
            |ty, text, addresses| ty.read_json_with(text, addresses),
            |array, ty| array.to_buffer(ty),
        )
    }

    pub(super) fn expected(&mut self, source: &Source) -> Result<Expected> {
        self.read(
            source,
            |ty, text, addresses| ty.read_expected_json(text, addresses),
            |array, ty| array.to_expected(ty),
        )
    }

    fn read<T: From<Vec<u8>>>(
        &mut self,
        source: &Source,
        json: fn(
            &BufferType,
            &mut dyn Read,
            Addresses<'_>,
        ) -> std::result::Result<T, ir_data::Error>,
        npy: fn(&Npy<'_>, &BufferType) -> std::result::Result<T, ir_data::Error>,
    ) -> Result<T> {
        let label = self.label;
        if source.format.is_some() || source.size.is_some() {
            return Err(blame(
                label,
                "it is a buffer, and only an image takes a format or a size",
            ));
        } else if let Some(view) = source.view {
            self.ty = Ok(BufferType::list_of(view));
        }
        let typed = |ty: &Typed| ty.clone().map_err(|it| blame(label, it));
        match &source.origin {
            Origin::Zeros(size) => zeros(label, size).map(T::from),
            Origin::Generated(count, random) => {
                let ty = typed(&self.ty)?;
                let count = count
                    .parse()
                    .map_err(|_| blame(label, "give a count of elements"))?;
                if ty.open_stride().is_none() && count != 1 {
                    return Err(blame(label, "its type has a fixed size, so the count is 1"));
                }
                let mut bytes = vec![0; ty.len_with(count).map_err(|it| blame(label, it))?];
                if let Some(mut random) = random.clone() {
                    random.fill_buffer(&ty, &mut bytes);
                }
                Ok(bytes.into())
            }
            Origin::Raw(path) => input::read_file(path, BUFFER).map(T::from),
            Origin::Json(text) | Origin::Literal(text) => {
                let read = json(&typed(&self.ty)?, &mut text.as_bytes(), self.addresses);
                read.map_err(|it| blame(label, json_fault(source, &it)))
            }
            Origin::Files(name, folder) => {
                let path = &folder.join(name);
                let unfit = |error| Failure::in_file(path, format_args!("{label}: {error}"));
                if raw::has_extension(path, "json") {
                    let mut file = File::open(path).map_err(|it| Failure::in_file(path, it))?;
                    json(&typed(&self.ty)?, &mut file, self.addresses).map_err(unfit)
                } else if raw::has_extension(path, "npy") {
                    let file = input::read_file(path, BUFFER)?;
                    let array = Npy::parse(&file).map_err(unfit)?;
                    if let (Err(_), Some(own)) = (&self.ty, array.number_type()) {
                        self.ty = Ok(BufferType::list_of(own));
                    }
                    npy(&array, &typed(&self.ty)?).map_err(unfit)
                } else {
                    read_raw(path).map(T::from)
                }
            }
        }
    }
}

/// What is wrong with some JSON, with its position only if the user wrote it.
pub(super) fn json_fault(source: &Source, error: &ir_data::Error) -> String {
    let message = error.to_string();
    match (&source.origin, message.rsplit_once(" at line ")) {
        (Origin::Literal(_), Some((fault, _))) => fault.into(),
        _ => message,
    }
}

fn zeros(label: &str, size: &str) -> Result<Vec<u8>> {
    let most = limits::RESOURCE_BYTES;
    match size.parse() {
        Ok(size) if size <= most => Ok(vec![0; size]),
        _ => Err(Failure::wrong_call(format_args!(
            "{label}: `zeros:` takes a number of bytes, up to {most}"
        ))),
    }
}

/// Refuses a file that is plainly in some format, since the shader would get nonsense.
fn read_raw(path: &Path) -> Result<Vec<u8>> {
    let refusal = |evidence: &str, format: &str| {
        let instead = match format {
            raw::PNG | raw::PICTURE => "a picture is given with `--image`",
            raw::NUMPY | raw::ARCHIVE => "one array is read from a `.npy` file",
            _ => "JSON is read from a `.json` file",
        };
        let (prefix, name) = (raw::PREFIX, path.display());
        Failure::in_file(
            path,
            format_args!(
                "{evidence} {format}, but a buffer is read as raw little-endian bytes, and {instead}; \
             to take this file's bytes as they are, give `{prefix}{name}`"
            ),
        )
    };
    if let Some(format) = raw::plain_format_by_name(path).filter(|_| path.exists()) {
        return Err(refusal("the name is that of", format));
    }
    let bytes = input::read_file(path, BUFFER)?;
    if let Some(format) = raw::format_by_contents(path, &bytes) {
        return Err(refusal("the file holds", format));
    }
    raw::take_in_doubt(path, &bytes);
    Ok(bytes)
}
