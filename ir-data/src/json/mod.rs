//! A buffer's bytes as JSON, by the shader's own types.

mod read;
mod texels;
mod text;
mod write;

pub use self::write::write_image_json;

/// Gives the address for a string such as `"&nodes"`, or says why there is none. It gets what
/// follows the `&`, and the index in [`Reflection::structs`](ir_reflect::Reflection::structs) of
/// the struct that the shader takes the address to point to.
pub type Addresses<'a> = &'a mut dyn FnMut(&str, Option<usize>) -> Result<u64, String>;
