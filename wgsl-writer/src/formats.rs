//! The formats of storage textures, and what a device needs for each.

use std::fmt;

use ir_core::{ImageFormat as F, ScalarKind};
use text_writer::report::Access;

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
pub struct StorageFormat(&'static Row);

/// WGSL's name, SPIR-V's format, what it takes to read or write, and what it takes to do both.
type Row = (&'static str, Option<F>, Tier, Option<Tier>);

#[rustfmt::skip]
static FORMATS: [Row; 40] = [
    ("rgba32float", Some(F::Rgba32f), Core, Some(Two)),
    ("rgba32sint", Some(F::Rgba32i), Core, Some(Two)),
    ("rgba32uint", Some(F::Rgba32ui), Core, Some(Two)),
    ("rgba16float", Some(F::Rgba16f), Core, Some(Two)),
    ("rgba16sint", Some(F::Rgba16i), Core, Some(Two)),
    ("rgba16uint", Some(F::Rgba16ui), Core, Some(Two)),
    ("rgba16unorm", Some(F::Rgba16), One, None),
    ("rgba16snorm", Some(F::Rgba16Snorm), One, None),
    ("rgba8unorm", Some(F::Rgba8), Core, Some(Two)),
    ("rgba8snorm", Some(F::Rgba8Snorm), Core, None),
    ("rgba8sint", Some(F::Rgba8i), Core, Some(Two)),
    ("rgba8uint", Some(F::Rgba8ui), Core, Some(Two)),
    ("bgra8unorm", None, Bgra, None),
    ("rgb10a2unorm", Some(F::Rgb10A2), One, None),
    ("rgb10a2uint", Some(F::Rgb10a2ui), One, None),
    ("rg11b10ufloat", Some(F::R11fG11fB10f), One, None),
    ("rg32float", Some(F::Rg32f), Core, None),
    ("rg32sint", Some(F::Rg32i), Core, None),
    ("rg32uint", Some(F::Rg32ui), Core, None),
    ("rg16float", Some(F::Rg16f), One, None),
    ("rg16sint", Some(F::Rg16i), One, None),
    ("rg16uint", Some(F::Rg16ui), One, None),
    ("rg16unorm", Some(F::Rg16), One, None),
    ("rg16snorm", Some(F::Rg16Snorm), One, None),
    ("rg8unorm", Some(F::Rg8), One, None),
    ("rg8snorm", Some(F::Rg8Snorm), One, None),
    ("rg8sint", Some(F::Rg8i), One, None),
    ("rg8uint", Some(F::Rg8ui), One, None),
    ("r32float", Some(F::R32f), Core, Some(Core)),
    ("r32sint", Some(F::R32i), Core, Some(Core)),
    ("r32uint", Some(F::R32ui), Core, Some(Core)),
    ("r16float", Some(F::R16f), One, Some(Two)),
    ("r16sint", Some(F::R16i), One, Some(Two)),
    ("r16uint", Some(F::R16ui), One, Some(Two)),
    ("r16unorm", Some(F::R16), One, None),
    ("r16snorm", Some(F::R16Snorm), One, None),
    ("r8unorm", Some(F::R8), One, Some(Two)),
    ("r8snorm", Some(F::R8Snorm), One, None),
    ("r8sint", Some(F::R8i), One, Some(Two)),
    ("r8uint", Some(F::R8ui), One, Some(Two)),
];

impl StorageFormat {
    /// Every format.
    pub fn all() -> impl Iterator<Item = Self> {
        FORMATS.iter().map(Self)
    }

    /// The format with this name in WGSL, such as `rgba8unorm`.
    pub fn named(name: &str) -> Option<Self> {
        Self::all().find(|it| it.name() == name)
    }

    /// Its name in WGSL and WebGPU.
    pub fn name(self) -> &'static str {
        self.0.0
    }

    pub(crate) fn of(format: F) -> Option<Self> {
        Self::all().find(|it| it.0.1 == Some(format))
    }

    /// The one that loses nothing of a texel of this kind.
    pub(crate) fn widest(kind: ScalarKind) -> Self {
        Self::all()
            .find(|it| it.kind() == kind)
            .unwrap_or(Self(&FORMATS[0]))
    }

    /// What a shader sees its channels as.
    pub(crate) fn kind(self) -> ScalarKind {
        match self.name() {
            name if name.ends_with("sint") => ScalarKind::Sint,
            name if name.ends_with("uint") => ScalarKind::Uint,
            _ => ScalarKind::Float,
        }
    }

    fn tier(self, access: Access) -> Option<Tier> {
        match (access, self.0.2) {
            (Access::ReadWrite, _) => self.0.3,
            (Access::ReadOnly, Bgra) => None,
            (_, tier) => Some(tier),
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
        (self.0.2 == One).then_some("texture_formats_tier1")
    }
}

impl fmt::Display for StorageFormat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
