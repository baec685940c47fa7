//! A buffer's words, from JSON and the layout that a shader declares.

use anyhow::{Context, Result, bail};
use ir_core::{Scalar, ScalarKind};
use ir_reflect::{DataType, Dimension, Element, Reflection};
use serde_json::Value;

/// A struct is an object, which may have more members, or else the value of its only member. A
/// matrix is a list of columns. An array may be short.
pub(super) fn words(reflection: &Reflection, ty: &DataType, value: &Value) -> Result<Vec<u32>> {
    let mut block = Block {
        reflection,
        words: vec![0; ty.size.unwrap_or(0) as usize / 4],
    };
    block.put(0, &ty.arrays, &ty.element, value)?;
    let mut words = block.words;
    words.resize(words.len().next_multiple_of(4), 0);
    Ok(words)
}

/// A name as the three languages share it.
pub(super) fn plain_name(name: &str) -> String {
    name.replace('_', "").to_lowercase()
}

struct Block<'a> {
    reflection: &'a Reflection,
    words: Vec<u32>,
}

fn parts(value: &Value) -> Result<impl Iterator<Item = (u32, &Value)>> {
    Ok((0..).zip(
        value
            .as_array()
            .with_context(|| format!("{value} is no list"))?,
    ))
}

impl Block<'_> {
    fn put(
        &mut self,
        at: u32,
        arrays: &[Dimension],
        element: &Element,
        value: &Value,
    ) -> Result<()> {
        if let [array, inner @ ..] = arrays {
            let stride = array.stride.context("an array has no stride")?;
            return parts(value)?
                .try_for_each(|(index, it)| self.put(at + index * stride, inner, element, it));
        }
        match *element {
            Element::Scalar { scalar, .. } => self.number(at, scalar, value),
            Element::Vector { scalar, .. } => self.vector(at, 4, scalar, value),
            Element::Matrix {
                scalar,
                matrix_stride: Some(stride),
                row_major,
                ..
            } => {
                let (across, down) = if row_major { (4, stride) } else { (stride, 4) };
                parts(value)?.try_for_each(|(column, it)| {
                    self.vector(at + column * across, down, scalar, it)
                })
            }
            Element::Struct { index, .. } => {
                let members = &self.reflection.structs[index].members;
                for member in members {
                    let name = plain_name(member.name.as_deref().unwrap_or_default());
                    let mut given = value.as_object().into_iter().flatten();
                    let given = given.find(|it| plain_name(it.0) == name).map(|it| it.1);
                    let given = given.or((members.len() == 1).then_some(value));
                    let (at, ty) = (at + member.offset.unwrap_or(0), &member.ty);
                    self.put(
                        at,
                        &ty.arrays,
                        &ty.element,
                        given.with_context(|| format!("no value for {name}"))?,
                    )?;
                }
                Ok(())
            }
            _ => bail!("a block holds {element:?}"),
        }
    }

    fn vector(&mut self, at: u32, step: u32, scalar: Scalar, value: &Value) -> Result<()> {
        parts(value)?.try_for_each(|(index, it)| self.number(at + index * step, scalar, it))
    }

    fn number(&mut self, at: u32, scalar: Scalar, value: &Value) -> Result<()> {
        let number = value
            .as_f64()
            .with_context(|| format!("{value} is no number"))?;
        let at = at as usize / 4;
        self.words.resize(self.words.len().max(at + 1), 0);
        self.words[at] = match scalar.kind {
            ScalarKind::Float => (number as f32).to_bits(),
            _ => number as i64 as u32,
        };
        Ok(())
    }
}
