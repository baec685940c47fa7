//! What reflection says of types. Nothing here is recursive: a struct is an index into one list.

use ir_core::{BuiltIn, Dim, FPEncoding, ImageFormat, Scalar};

#[cfg(feature = "serde")]
use crate::report::json;
use crate::report::part;

part! {
    /// A type with its layout: an element, inside any number of arrays.
    pub struct DataType {
        /// The type for people to read, such as `array<vec4<f32>, 8>`.
        pub name: String,
        /// Its bytes, or `None` if it has no layout. An array with no fixed length counts as empty.
        pub size: Option<u64>,
        /// The arrays around the element, the outermost first.
        pub arrays: Vec<Dimension>,
        /// What is left without the arrays.
        #[cfg_attr(feature = "serde", serde(flatten))]
        pub element: Element,
        /// More about an [`Element::Other`] that is a float not of IEEE 754, or a vector of them.
        #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Option::is_none"))]
        pub encoded: Option<EncodedFloats>,
    }

    /// A float such as `bfloat16`, or a vector of them.
    pub struct EncodedFloats {
        /// What its bits mean.
        #[cfg_attr(feature = "serde", serde(serialize_with = "json::named"))]
        pub encoding: FPEncoding,
        /// How many components it has, or `None` for a scalar.
        pub components: Option<u32>,
    }

    /// One level of an array.
    pub struct Dimension {
        /// How many elements it has, or `None` if the size of the buffer decides.
        pub length: Option<u64>,
        /// The specialization constant that is the length.
        pub length_spec_id: Option<u32>,
        /// The bytes from one element to the next.
        pub stride: Option<u32>,
    }

    /// A type that is not an array.
    #[cfg_attr(feature = "serde", serde(tag = "kind", rename_all = "snake_case"))]
    pub enum Element {
        /// A scalar.
        #[non_exhaustive]
        Scalar {
            /// Its type.
            #[cfg_attr(feature = "serde", serde(serialize_with = "json::named"))]
            scalar: Scalar,
        },
        /// A vector.
        #[non_exhaustive]
        Vector {
            /// The type of a component.
            #[cfg_attr(feature = "serde", serde(serialize_with = "json::named"))]
            scalar: Scalar,
            /// How many components it has.
            components: u32,
        },
        /// A matrix.
        #[non_exhaustive]
        Matrix {
            /// The type of a component.
            #[cfg_attr(feature = "serde", serde(serialize_with = "json::named"))]
            scalar: Scalar,
            /// How many columns it has.
            columns: u32,
            /// How many rows it has.
            rows: u32,
            /// The bytes from one column to the next, or from one row if it is row-major.
            matrix_stride: Option<u32>,
            /// Whether a row's components lie side by side.
            row_major: bool,
        },
        /// A struct.
        #[non_exhaustive]
        Struct {
            /// Its place in [`Reflection::structs`](crate::Reflection::structs).
            index: usize,
        },
        /// A buffer's address.
        #[non_exhaustive]
        Pointer {
            /// The place in [`Reflection::structs`](crate::Reflection::structs) of the struct that
            /// it points to, if it points to one.
            index: Option<usize>,
        },
        /// An image, with or without a sampler.
        #[non_exhaustive]
        Image {
            /// Its dimensions.
            #[cfg_attr(feature = "serde", serde(serialize_with = "json::named"))]
            dim: Dim,
            /// Whether it has layers.
            arrayed: bool,
            /// Whether it has several samples for each texel.
            multisampled: bool,
            /// Whether it holds depth, if the type says.
            depth: Option<bool>,
            /// The format of a storage image.
            #[cfg_attr(feature = "serde", serde(serialize_with = "json::named"))]
            format: ImageFormat,
            /// The type of a texel's components.
            #[cfg_attr(feature = "serde", serde(serialize_with = "json::optional"))]
            scalar: Option<Scalar>,
        },
        /// Any other type, such as a sampler or a float that is not IEEE 754.
        Other,
    }

    /// A struct.
    pub struct Struct {
        /// Its name.
        pub name: Option<String>,
        /// The bytes up to the end of its last member, with no padding after that.
        pub size: Option<u64>,
        /// Its members, in the order of their declaration.
        pub members: Vec<Member>,
    }

    /// A member of a struct.
    pub struct Member {
        /// Its name.
        pub name: Option<String>,
        /// The bytes from the struct's start.
        pub offset: Option<u32>,
        /// Its first location, in a block of inputs or outputs.
        #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Option::is_none"))]
        pub location: Option<u32>,
        /// Its first component in that location.
        #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Option::is_none"))]
        pub component: Option<u32>,
        /// The built-in that it is.
        #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Option::is_none", serialize_with = "json::optional"))]
        pub built_in: Option<BuiltIn>,
        /// Its type.
        #[cfg_attr(feature = "serde", serde(rename = "type"))]
        pub ty: DataType,
    }
}
