//! What a program needs from its caller, and the check that it gets it.

use ir_core::{Dim, ImageFormat, ImageType};

use crate::bindings::Slot;
use crate::error::{ErrorKind, Result, within};
use crate::{Bindings, Format, ImageKind, ImageLayout, Plane, Resource, limits};

#[derive(Clone, Debug)]
pub(crate) struct Need {
    pub(crate) slot: Slot,
    pub(crate) name: Option<String>,
    pub(crate) kind: Kind,
    pub(crate) is_written: bool,
    pub(crate) is_atomic: bool,
}

#[derive(Clone, Debug)]
pub(crate) enum Kind {
    Buffer,
    Sampler,
    Image {
        ty: ImageType,
        is_integer: bool,
        has_sampler: bool,
    },
    /// An input with no default must be given.
    Port {
        is_integer: bool,
        default: Option<Plane>,
    },
}

impl Need {
    pub(crate) fn new(slot: Slot, name: Option<String>, kind: Kind) -> Self {
        Self {
            slot,
            name,
            kind,
            is_written: false,
            is_atomic: false,
        }
    }

    /// The resources for it. `extent` is that of the picture, or the number of vertices and 1.
    pub(crate) fn find<'a>(
        &'a self,
        bindings: &'a Bindings<'a>,
        extent: [u32; 3],
    ) -> Result<Vec<Resource<'a>>> {
        let name = self
            .name
            .as_ref()
            .map(|it| format!(" ({it:?})"))
            .unwrap_or_default();
        let refuse =
            |fault: &str| ErrorKind::Binding.because(format_args!("{}{name} {fault}", self.slot));
        let given = bindings
            .resources
            .get(&self.slot)
            .filter(|it| !it.is_empty());
        let Some(given) = given else {
            return match (self.slot, &self.kind) {
                (Slot::Output(_), _) => Ok(vec![Resource::NONE]),
                (Slot::Input(port), Kind::Port { default, .. })
                    if let Some(plane) = bindings.planes.get(&port).or(default.as_ref()) =>
                {
                    Ok(vec![Resource::read_only_buffer(&plane.0)])
                }
                _ => Err(refuse("is not given")),
            };
        };
        for resource in given {
            let bytes = resource.memory.map_or(0, |it| it.len() as u64);
            within(bytes, limits::RESOURCE_BYTES, "bytes in a buffer")
                .map_err(|it| it.at(self.slot))?;
            self.fits(resource, extent)
                .map_err(|fault| refuse(&fault))?;
        }
        Ok(given.clone())
    }

    fn fits(&self, resource: &Resource<'_>, extent: [u32; 3]) -> Result<(), String> {
        match (&self.kind, resource.layout) {
            (
                Kind::Sampler
                | Kind::Image {
                    has_sampler: true, ..
                },
                _,
            ) if resource.sampler.is_none() => {
                return Err("needs a sampler".into());
            }
            (Kind::Sampler, _) => {}
            (Kind::Buffer, None) if resource.memory.is_some() => {}
            (Kind::Buffer, _) => return Err("needs a buffer".into()),
            (_, None) => return Err("needs an image".into()),
            (&Kind::Image { ty, is_integer, .. }, Some(layout)) => {
                holds(layout, is_integer)?;
                self.image_fits(ty, layout)?;
            }
            (&Kind::Port { is_integer, .. }, Some(layout)) => {
                holds(layout, is_integer)?;
                let ([width, height, _], [across, down, _]) = (layout.size(), extent);
                if [width, height] != [across, down] {
                    return Err(format!(
                        "needs {across}x{down} texels, and has {width}x{height}"
                    ));
                }
            }
        }
        if self.is_written && !resource.memory.is_some_and(|it| it.is_writable()) {
            return Err("is written, but is given read-only".into());
        }
        Ok(())
    }

    fn image_fits(&self, ty: ImageType, layout: ImageLayout) -> Result<(), String> {
        let dim = if ty.dim == Dim::SubpassData {
            Dim::Dim2D
        } else {
            ty.dim
        };
        let (given, format) = (layout.kind(), layout.format());
        let wanted = Format::from_spirv(ty.format).filter(|_| ty.sampled != Some(true));
        match ImageKind::from_spirv(dim, ty.arrayed) {
            Some(kind) if kind != given => {
                Err(format!("needs a {kind} image, and has a {given} one"))
            }
            _ if ty.multisampled && layout.samples() == 1 => {
                Err("needs a multisampled image".into())
            }
            _ if !ty.multisampled && layout.samples() > 1 => {
                Err("needs an image with one sample".into())
            }
            _ if let Some(wanted) = wanted.filter(|&it| it != format) => {
                Err(format!("needs the format {wanted}, and has {format}"))
            }
            _ if self.is_atomic && ty.format == ImageFormat::Unknown && !format.is_one_word() => {
                Err(format!(
                    "needs one 32-bit component for its atomic operations, and has {format}"
                ))
            }
            _ => Ok(()),
        }
    }
}

fn holds(layout: ImageLayout, is_integer: bool) -> Result<(), String> {
    match layout.format() {
        format if format.is_integer() == is_integer => Ok(()),
        format if is_integer => Err(format!("needs an integer format, and has {format}")),
        format => Err(format!(
            "needs a float or normalised format, and has {format}"
        )),
    }
}
