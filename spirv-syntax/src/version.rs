//! The version of SPIR-V that a module targets.

use std::fmt;
use std::str::FromStr;

/// A SPIR-V version, such as 1.3.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Version {
    /// The number before the dot.
    pub major: u8,
    /// The number after the dot.
    pub minor: u8,
}

impl Version {
    /// SPIR-V 1.0, which Vulkan 1.0 takes.
    pub const V1_0: Self = Self::new(1, 0);
    /// SPIR-V 1.1.
    pub const V1_1: Self = Self::new(1, 1);
    /// SPIR-V 1.2.
    pub const V1_2: Self = Self::new(1, 2);
    /// SPIR-V 1.3, which Vulkan 1.1 takes.
    pub const V1_3: Self = Self::new(1, 3);
    /// SPIR-V 1.4.
    pub const V1_4: Self = Self::new(1, 4);
    /// SPIR-V 1.5, which Vulkan 1.2 takes.
    pub const V1_5: Self = Self::new(1, 5);
    /// SPIR-V 1.6, which Vulkan 1.3 takes.
    pub const V1_6: Self = Self::new(1, 6);

    /// The version `major.minor`.
    pub const fn new(major: u8, minor: u8) -> Self {
        Self { major, minor }
    }

    /// The version in the second word of a module's header.
    pub const fn from_word(word: u32) -> Self {
        Self::new((word >> 16) as u8, (word >> 8) as u8)
    }

    /// The second word of a module's header.
    pub const fn to_word(self) -> u32 {
        (self.major as u32) << 16 | (self.minor as u32) << 8
    }

    /// Whether this is one of 1.0 to 1.6, the versions that the grammar describes.
    pub fn is_known(self) -> bool {
        (Self::V1_0..=Self::V1_6).contains(&self)
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.major, self.minor)
    }
}

/// The text was not a known SPIR-V version.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("expected a SPIR-V version from 1.0 to 1.6")]
#[non_exhaustive]
pub struct ParseVersionError;

impl FromStr for Version {
    type Err = ParseVersionError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        text.split_once('.')
            .and_then(|(major, minor)| Some(Self::new(major.parse().ok()?, minor.parse().ok()?)))
            .filter(|version| version.is_known())
            .ok_or(ParseVersionError)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn goes_through_words_and_text() {
        assert_eq!(Version::V1_3.to_word(), 0x0001_0300);
        assert_eq!(Version::from_word(0x0001_0500).to_string(), "1.5");
        assert_eq!("1.4".parse(), Ok(Version::V1_4));
        for text in ["1.7", "2.0", "1", "1.", "vulkan1.1"] {
            assert_eq!(text.parse::<Version>(), Err(ParseVersionError));
        }
    }
}
