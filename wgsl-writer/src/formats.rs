//! The formats of storage textures, and what a device needs for each.

use std::fmt;

use ir_core::{ImageFormat, ScalarKind};
use text_writer::report::Access;
use wgsl_lang::{Scalar, TexelFormat};

use self::Tier::{Bgra, Core, One, Two};

/// What a device must have to use a format in some way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Tier {
    Core,
    One,
    Two,
    Bgra,
}

/// A format that a storage texture can have in WGSL.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StorageFormat(TexelFormat);

impl StorageFormat {
    /// Every format.
    pub fn all() -> impl Iterator<Item = Self> {
        TexelFormat::ALL.iter().copied().map(Self)
    }

    /// The format with this name in WGSL, such as `rgba8unorm`.
    pub fn named(name: &str) -> Option<Self> {
        TexelFormat::from_name(name).map(Self)
    }

    /// Its name in WGSL and WebGPU.
    pub fn name(self) -> &'static str {
        self.0.name()
    }

    pub(crate) fn of(format: ImageFormat) -> Option<Self> {
        Self::all().find(|it| it.0.spirv() == Some(format))
    }

    /// The one that loses nothing of a texel of this kind.
    pub(crate) fn widest(kind: ScalarKind) -> Self {
        Self(match kind {
            ScalarKind::Sint => TexelFormat::Rgba32sint,
            ScalarKind::Uint => TexelFormat::Rgba32uint,
            _ => TexelFormat::Rgba32float,
        })
    }

    /// What a shader sees its channels as.
    pub(crate) fn kind(self) -> ScalarKind {
        match self.0.channel() {
            Scalar::I32 => ScalarKind::Sint,
            Scalar::U32 => ScalarKind::Uint,
            _ => ScalarKind::Float,
        }
    }

    /// What it takes to read or to write, and what it takes to do both.
    fn tiers(self) -> (Tier, Option<Tier>) {
        use TexelFormat::*;
        match self.0 {
            R32float | R32sint | R32uint => (Core, Some(Core)),
            Rgba32float | Rgba32sint | Rgba32uint | Rgba16float | Rgba16sint | Rgba16uint
            | Rgba8unorm | Rgba8sint | Rgba8uint => (Core, Some(Two)),
            Rgba8snorm | Rg32float | Rg32sint | Rg32uint => (Core, None),
            R16float | R16sint | R16uint | R8unorm | R8sint | R8uint => (One, Some(Two)),
            Rgba16unorm | Rgba16snorm | Rgb10a2unorm | Rgb10a2uint | Rg11b10ufloat | Rg16float
            | Rg16sint | Rg16uint | Rg16unorm | Rg16snorm | Rg8unorm | Rg8snorm | Rg8sint
            | Rg8uint | R16unorm | R16snorm | R8snorm => (One, None),
            Bgra8unorm => (Bgra, None),
        }
    }

    fn tier(self, access: Access) -> Option<Tier> {
        match (access, self.tiers()) {
            (Access::ReadWrite, (_, both)) => both,
            (Access::ReadOnly, (Bgra, _)) => None,
            (_, (either, _)) => Some(either),
        }
    }

    /// Whether any WebGPU device lets one binding do this with it.
    pub(crate) fn allows(self, access: Access) -> bool {
        self.tier(access).is_some()
    }

    /// The feature that a device needs to let it.
    pub(crate) fn device_feature(self, access: Access) -> Option<&'static str> {
        match self.tier(access)? {
            Core => None,
            One => Some("texture-formats-tier1"),
            Two => Some("texture-formats-tier2"),
            Bgra => Some("bgra8unorm-storage"),
        }
    }

    /// The feature that a compiler needs to know its name.
    pub(crate) fn language_feature(self) -> Option<&'static str> {
        (self.tiers().0 == One).then_some("texture_formats_tier1")
    }
}

impl fmt::Display for StorageFormat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
