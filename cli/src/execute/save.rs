//! The form in which `--save` writes a resource, which the file's name chooses.

use std::path::Path;

use ir_data::{BufferType, write_image_json};
use ir_reflect::{DataType, Reflection};

use super::resources::Data;
use super::{picture, raw};
use crate::failure::{Failure, Result};
use crate::load::is_standard_stream;
use crate::output::{self, Contents};

#[derive(Clone, Copy, PartialEq)]
enum Form {
    Raw,
    Json,
    Png,
}

pub(super) struct Target<'a> {
    pub(super) path: &'a Path,
    form: Form,
}

impl<'a> Target<'a> {
    /// Refuses a name that promises a format which is not written.
    pub(super) fn parse(text: &'a str) -> Result<Self> {
        let forced = text.strip_prefix(raw::PREFIX);
        let path = Path::new(forced.unwrap_or(text));
        let form = match raw::format_by_name(path) {
            _ if forced.is_some() => Form::Raw,
            _ if is_standard_stream(path) || raw::has_extension(path, "json") => Form::Json,
            Some(raw::PNG) => Form::Png,
            Some(format) => {
                return Err(Failure::in_file(
                    path,
                    format_args!(
                        "the name is that of {format}, but the file would hold raw bytes; end it in \
                     `.json` or `.bin`, or in `.png` for an image, or give `{}{text}`",
                        raw::PREFIX
                    ),
                ));
            }
            None => Form::Raw,
        };
        if form != Form::Json {
            output::refuse_terminal(
                path,
                "raw bytes are not written to a terminal; `-` prints JSON",
            )?;
        }
        Ok(Self { path, form })
    }

    /// `ty` is what the shader takes the resource for, if it uses it.
    pub(super) fn contents(
        &self,
        data: &'a Data,
        reflection: &Reflection,
        ty: Option<&'a DataType>,
    ) -> std::result::Result<Contents<'a>, String> {
        Ok(match (data, self.form) {
            (Data::Image(image), Form::Png) => picture::encode(image),
            (Data::Image(image), Form::Json) => Box::new(|out| write_image_json(image, out)),
            (Data::Image(image), Form::Raw) => {
                output::bytes(&image.bytes()[image.layout().level_range(0)])
            }
            (Data::Buffer(_), Form::Png) => {
                let name = self.path.display();
                return Err(format!(
                    "a buffer is no picture, so it cannot be saved as {name}"
                ));
            }
            (Data::Buffer(bytes), Form::Json) => {
                let ty =
                    ty.ok_or("the shader does not use it, so it has no type to write JSON by")?;
                let ty = BufferType::new(reflection, ty).map_err(|it| it.to_string())?;
                Box::new(move |out| ty.write_json(bytes, out))
            }
            (Data::Buffer(bytes), Form::Raw) => output::bytes(bytes),
        })
    }
}
