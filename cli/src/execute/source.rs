//! Where the contents of a resource come from, as a flag or a test file says it.

use std::path::{Path, PathBuf};

use ir_core::ImageFormat;
use ir_data::{NumberType, Random};
use ir_exec::Format;

use super::raw;

#[derive(Clone)]
pub(super) struct Source {
    /// From `f32:`. The buffer is taken as a list of these, whatever the shader declares.
    pub(super) view: Option<NumberType>,
    /// From `rgba32f:`, for an image whose format the shader leaves open.
    pub(super) format: Option<Format>,
    /// From `64x64x6:`, for a file that does not hold all of an image's size.
    pub(super) size: Option<[u32; 3]>,
    pub(super) origin: Origin,
}

#[derive(Clone)]
pub(super) enum Origin {
    /// What follows `zeros:`, which is a buffer's bytes or an image's size.
    Zeros(String),
    /// A buffer's elements or an image's size, and what fills it if zeros do not.
    Generated(String, Option<Random>),
    Json(String),
    /// JSON that was made from other text, so that a position in it would mean nothing.
    Literal(String),
    Raw(PathBuf),
    /// A file, or for an image several with commas between, and the folder that they start from.
    Files(String, PathBuf),
}

impl Source {
    pub(super) fn new(origin: Origin) -> Self {
        Self {
            view: None,
            format: None,
            size: None,
            origin,
        }
    }

    /// Any text means something, if only a file that is not there.
    pub(super) fn parse(mut text: &str, folder: &Path) -> Self {
        let (mut view, mut format, mut size) = (None, None, None);
        while let Some((head, rest)) = text.split_once(':') {
            if let Ok(ty) = head.parse() {
                view = Some(ty);
            } else if let Some(named) = image_format(head) {
                format = Some(named);
            } else if let Ok(sides) = image_size(head) {
                size = Some(sides);
            } else {
                break;
            }
            text = rest;
        }
        let is_json = text.trim_start().starts_with(['[', '{']) || text.parse::<f64>().is_ok();
        let origin = if let Some(size) = text.strip_prefix("zeros:") {
            Origin::Zeros(size.into())
        } else if let Some(path) = text.strip_prefix(raw::PREFIX) {
            Origin::Raw(folder.join(path))
        } else if text.starts_with('&') {
            Origin::Literal(serde_json::Value::from(text).to_string())
        } else if is_json && !folder.join(text).is_file() || text.parse::<f64>().is_ok() {
            Origin::Json(text.into())
        } else {
            Origin::Files(text.into(), folder.into())
        };
        Self {
            view,
            format,
            size,
            origin,
        }
    }

    /// The file, if it is one that is known by its name or its contents.
    pub(super) fn path(&self) -> Option<PathBuf> {
        match &self.origin {
            Origin::Files(name, folder) => Some(folder.join(name)),
            _ => None,
        }
    }

    pub(super) fn has_extension(&self, extension: &str) -> bool {
        self.path()
            .is_some_and(|it| raw::has_extension(&it, extension))
    }

    pub(super) fn is_json(&self) -> bool {
        matches!(self.origin, Origin::Json(_) | Origin::Literal(_)) || self.has_extension("json")
    }
}

/// A format as GLSL names it, such as `rgba16f` or `rg8_snorm`.
pub(super) fn image_format(name: &str) -> Option<Format> {
    let name = name.replace('_', "");
    let mut all = (0..).map(ImageFormat).take_while(|it| it.name().is_some());
    Format::from_spirv(all.find(|it| it.to_string().eq_ignore_ascii_case(&name))?)
}

/// `WxH`, or `WxHxD` with the layers or the depth.
pub(super) fn image_size(text: &str) -> Result<[u32; 3], &'static str> {
    let sides = text
        .split(['x', 'X'])
        .map(|it| it.trim().parse().ok().filter(|&it| it > 0));
    match sides.collect::<Option<Vec<u32>>>().as_deref() {
        Some(&[width, height]) => Ok([width, height, 1]),
        Some(&[width, height, depth]) => Ok([width, height, depth]),
        _ => Err(
            "give a width and a height of at least 1, as in `640x480`, and any layers, as in `8x8x6`",
        ),
    }
}
