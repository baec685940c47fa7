//! The form in which a resource is written, which the file's name chooses.

use std::path::{Path, PathBuf};

use ir_data::{BufferType, NumberType, write_image_json, write_image_npy};

use super::buffer::Typed;
use super::memory::Data;
use super::picture::{self, Depth};
use super::raw;
use crate::failure::{Failure, Result};
use crate::load::is_standard_stream;
use crate::output::{self, Contents};

/// Before a path, this asks for a PNG of 16 bits.
const DEEP_PREFIX: &str = "png16:";

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Form {
    Raw,
    Json,
    Npy,
    Exr,
    /// With no depth, the image's format chooses.
    Png(Option<Depth>),
}

pub(super) struct Target {
    pub(super) path: PathBuf,
    pub(super) form: Form,
    /// From `f32:`. A buffer is written as a list of these.
    view: Option<NumberType>,
}

impl Target {
    /// For `--save`, where a name that promises no format gets raw bytes, and `-` gets JSON.
    pub(super) fn parse(text: &str) -> Result<Self> {
        let typed = text
            .split_once(':')
            .and_then(|(ty, rest)| Some((ty.parse().ok()?, rest)));
        let (view, text) = typed.map_or((None, text), |(ty, rest)| (Some(ty), rest));
        let usual = |path: &Path| {
            if is_standard_stream(path) {
                Form::Json
            } else {
                Form::Raw
            }
        };
        let advice = "raw bytes are not written to a terminal; `-` prints JSON";
        Ok(Self {
            view,
            ..Self::new(Path::new(text), usual, advice)?
        })
    }

    /// For `draw -o`, where a name that promises no format gets a PNG.
    pub(super) fn for_picture(path: &Path) -> Result<Self> {
        let usual = |path: &Path| {
            if raw::is_named_raw(path) {
                Form::Raw
            } else {
                Form::Png(Some(Depth::Eight))
            }
        };
        Self::new(
            path,
            usual,
            "a picture is not written to a terminal; use `-o FILE.png`",
        )
    }

    /// Refuses a name that promises a format which is not written.
    fn new(text: &Path, usual: fn(&Path) -> Form, terminal_advice: &str) -> Result<Self> {
        let after = |prefix| {
            text.to_str()
                .and_then(|it| it.strip_prefix(prefix))
                .map(Path::new)
        };
        let (forced_raw, deep) = (after(raw::PREFIX), after(DEEP_PREFIX));
        let path = forced_raw.or(deep).unwrap_or(text);
        let form = match raw::format_by_name(path) {
            _ if forced_raw.is_some() => Form::Raw,
            Some(raw::PNG) => Form::Png(deep.map(|_| Depth::Sixteen)),
            None if deep.is_some() && !raw::is_named_raw(path) => Form::Png(Some(Depth::Sixteen)),
            _ if deep.is_some() => {
                return Err(Failure::in_file(path, "a PNG's name ends in `.png`"));
            }
            Some(raw::NUMPY) => Form::Npy,
            _ if raw::has_extension(path, "json") => Form::Json,
            _ if raw::has_extension(path, "exr") => Form::Exr,
            Some(format) => {
                return Err(Failure::in_file(
                    path,
                    format_args!(
                        "the name is that of {format} in a form that is not written; end it in \
                         `.json`, `.npy` or `.bin`, or for an image in `.png` or `.exr`, or give \
                         `{}{}` for raw bytes",
                        raw::PREFIX,
                        path.display()
                    ),
                ));
            }
            None => usual(path),
        };
        if form != Form::Json {
            output::refuse_terminal(path, terminal_advice)?;
        }
        Ok(Self {
            path: path.into(),
            form,
            view: None,
        })
    }

    /// Whether it holds more than an image of 8 bits has.
    pub(super) fn is_finer_than_bytes(&self) -> bool {
        matches!(
            self.form,
            Form::Npy | Form::Exr | Form::Png(Some(Depth::Sixteen))
        )
    }

    /// Nothing is converted until the contents are written.
    pub(super) fn contents<'a>(
        &self,
        data: &'a Data,
        ty: &Typed,
    ) -> std::result::Result<Contents<'a>, String> {
        let name = self.path.display();
        let ty = self
            .view
            .map_or(ty.clone(), |it| Ok(BufferType::list_of(it)));
        Ok(match (data, self.form) {
            (Data::Image(_), _) if self.view.is_some() => {
                return Err("it is an image, and only a buffer takes a type of number".into());
            }
            (Data::Image(image), Form::Exr) if image.layout().format().is_integer() => {
                return Err(format!(
                    "it holds integers, and {name} would hold floats; use `.npy`"
                ));
            }
            (Data::Image(image), Form::Exr) => picture::encode_exr(image),
            (Data::Image(image), Form::Png(depth)) => picture::encode_png(image, depth),
            (Data::Image(image), Form::Json) => Box::new(|out| write_image_json(image, out)),
            (Data::Image(image), Form::Npy) => Box::new(|out| write_image_npy(image, out)),
            (Data::Image(image), Form::Raw) => {
                output::bytes(&image.bytes()[image.layout().level_range(0)])
            }
            (Data::Buffer(_), Form::Png(_) | Form::Exr) => {
                return Err(format!(
                    "a buffer is no picture, so it cannot be saved as {name}"
                ));
            }
            (Data::Buffer(bytes), Form::Json) => {
                let ty = ty?;
                Box::new(move |out| ty.write_json(bytes, out))
            }
            (Data::Buffer(bytes), Form::Npy) => {
                let ty = ty?;
                ty.check_npy(bytes.len()).map_err(|it| {
                    format!(
                        "{it}; to save it as a plain list, put a type first, as in `f32:{name}`"
                    )
                })?;
                Box::new(move |out| ty.write_npy(bytes, out))
            }
            (Data::Buffer(bytes), Form::Raw) => output::bytes(bytes),
        })
    }
}
