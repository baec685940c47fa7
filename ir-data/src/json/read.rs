//! From JSON to bytes. Each number is stored as it is parsed, so only the bytes take memory.

use std::fmt;
use std::io::Read;

use serde::de::{DeserializeSeed, Error, IgnoredAny, MapAccess, SeqAccess, Visitor};

use super::{Addresses, text};
use crate::error::buffer_len;
use crate::layout::{Node, Parts};
use crate::{BufferType, Expected, Number, NumberType};

/// As the last of an expected list, this leaves the rest open.
const REST: &str = "...";

/// The same as `null`, for languages that lack it.
const ANY: &str = "_";

impl BufferType {
    /// The bytes that some JSON stands for. It may be UTF-8, or UTF-16 with a byte-order mark.
    ///
    /// A struct is an object, and a vector, a matrix's columns or an array is a list. A struct of
    /// one member may be given as that member, and what is left out is zero. A float that is not
    /// finite is the string `inf`, `-inf` or `NaN`.
    ///
    /// # Errors
    ///
    /// If the text is no JSON, or does not fit the type.
    pub fn read_json(&self, text: impl Read) -> Result<Vec<u8>, crate::Error> {
        self.read_json_with(text, &mut |_, _| Err("no buffer has an address".into()))
    }

    /// As [`BufferType::read_json`], where a pointer, a `u64` or a `vec2<u32>` may be `"&NAME"`.
    ///
    /// # Errors
    ///
    /// As for that, and if `addresses` fails.
    pub fn read_json_with(
        &self,
        text: impl Read,
        addresses: Addresses<'_>,
    ) -> Result<Vec<u8>, crate::Error> {
        Ok(self.read(text, Expected::default(), addresses)?.bytes)
    }

    /// As [`BufferType::read_json_with`], for what a buffer should hold. A member that is left out
    /// may be anything. So may what is `null` or `"_"`, and the rest of a list that ends in `"..."`.
    ///
    /// # Errors
    ///
    /// As for that.
    pub fn read_expected_json(
        &self,
        text: impl Read,
        addresses: Addresses<'_>,
    ) -> Result<Expected, crate::Error> {
        let nothing = Expected {
            bytes: Vec::new(),
            given: Some(Vec::new()),
            is_open_ended: true,
        };
        self.read(text, nothing, addresses)
    }

    fn read(
        &self,
        text: impl Read,
        contents: Expected,
        addresses: Addresses<'_>,
    ) -> Result<Expected, crate::Error> {
        let mut buffer = Buffer {
            contents,
            addresses,
            open_keys: Vec::new(),
        };
        buffer.grow(self.0.size)?;
        let whole = Slot {
            node: &self.0,
            at: 0,
            buffer: &mut buffer,
        };
        match text::parse(text, whole) {
            Ok(_) => Ok(buffer.contents),
            Err(error) => {
                let within = buffer.open_keys.iter().map(|key| format!("in {key:?}: "));
                let message: String = within.chain([error.to_string()]).collect();
                Err(crate::Error::new(message))
            }
        }
    }
}

struct Buffer<'a> {
    contents: Expected,
    addresses: Addresses<'a>,
    /// The members that are being read, outermost first. After an error, they say where it is.
    open_keys: Vec<String>,
}

impl Buffer<'_> {
    fn grow(&mut self, len: u64) -> Result<(), crate::Error> {
        let bytes = &mut self.contents.bytes;
        bytes.resize(bytes.len().max(buffer_len(len)?), 0);
        Ok(())
    }

    fn put<E: Error>(&mut self, at: u64, number: Number) -> Result<Given, E> {
        let end = at.saturating_add(number.ty().bytes() as u64);
        self.grow(end).map_err(E::custom)?;
        number.write(&mut self.contents.bytes[at as usize..]);
        self.contents.mark(at as usize);
        Ok(Given::Value)
    }

    fn may_be_open(&self) -> bool {
        self.contents.given.is_some()
    }
}

#[derive(PartialEq)]
enum Given {
    Value,
    Rest,
}

/// The part of the buffer that the next JSON value fills.
struct Slot<'a, 'b> {
    node: &'a Node,
    at: u64,
    buffer: &'a mut Buffer<'b>,
}

impl<'b> Slot<'_, 'b> {
    fn part<'c>(&'c mut self, node: &'c Node, offset: u64) -> Slot<'c, 'b> {
        Slot {
            node,
            at: self.at.saturating_add(offset),
            buffer: self.buffer,
        }
    }

    /// Goes into each struct of one member, which may be given as that member.
    fn unwrap_structs(&mut self) {
        let (node, offset) = self.node.unwrapped();
        (self.node, self.at) = (node, self.at + offset);
    }

    fn number<E: Error>(
        mut self,
        given: Option<Number>,
        text: &dyn fmt::Debug,
    ) -> Result<Given, E> {
        self.unwrap_structs();
        let fitting = self.node.number().and_then(|ty| ty.fit(given?));
        let unfit = || mismatch(self.node, &format!("{:.40}", format!("{text:?}")));
        self.buffer.put(self.at, fitting.ok_or_else(unfit)?)
    }

    fn address<E: Error>(mut self, name: &str) -> Result<Given, E> {
        self.unwrap_structs();
        let (pointee, is_split) = match &self.node.parts {
            Parts::Address(pointee) => (*pointee, false),
            Parts::Number(ty) if ty.bytes() == 8 && !ty.is_float() => (None, false),
            Parts::List {
                part,
                count: Some(2),
                stride: 4,
            } if part.number() == Some(NumberType::U32) => (None, true),
            _ => {
                return Err(E::custom(
                    "an address goes in a pointer, a u64 or a vec2<u32>",
                ));
            }
        };
        let address = (self.buffer.addresses)(name, pointee).map_err(E::custom)?;
        let given = self.buffer.put(self.at, address.into())?;
        if is_split {
            self.buffer.contents.mark(self.at as usize + 4);
        }
        Ok(given)
    }

    /// Has the numbers of a part that a list left out count, as zeros.
    fn expect_zeros(&mut self, part: &std::sync::Arc<Node>, offset: u64) {
        let (contents, start) = (&mut self.buffer.contents, (self.at + offset) as usize);
        let room = contents.bytes.len().saturating_sub(start);
        BufferType(part.clone()).walk(room, |it| contents.mark(start + it.offset()));
    }
}

fn mismatch<E: Error>(wanted: &Node, given: &str) -> E {
    match (&wanted.parts, wanted.number()) {
        (_, Some(ty)) => E::custom(format_args!("{given} is no {ty}")),
        (Parts::Members(_), _) => E::custom("a struct is given as an object"),
        _ => E::custom("a vector, matrix or array is given as a list"),
    }
}

impl<'de> DeserializeSeed<'de> for Slot<'_, '_> {
    type Value = Given;

    fn deserialize<D: serde::Deserializer<'de>>(self, json: D) -> Result<Given, D::Error> {
        json.deserialize_any(self)
    }
}

macro_rules! visit_numbers {
    ($($method:ident: $rust:ty),*) => {$(
        fn $method<E: Error>(self, value: $rust) -> Result<Given, E> {
            self.number(Some(value.into()), &value)
        }
    )*};
}

impl<'de> Visitor<'de> for Slot<'_, '_> {
    type Value = Given;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a number, a list or an object")
    }

    visit_numbers!(visit_i64: i64, visit_u64: u64, visit_f64: f64);

    /// A `bool` in a block has become an unsigned integer.
    fn visit_bool<E: Error>(self, value: bool) -> Result<Given, E> {
        let ty = self.node.unwrapped().0.number();
        let number = ty
            .filter(|it| !it.is_signed())
            .map(|_| u32::from(value).into());
        self.number(number, &value)
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Given, E> {
        if let Some(name) = text.strip_prefix('&') {
            return self.address(name);
        } else if text == REST && self.buffer.may_be_open() {
            return Ok(Given::Rest);
        } else if text == ANY && self.buffer.may_be_open() {
            return Ok(Given::Value);
        }
        let ty = self.node.unwrapped().0.number();
        let number = match ty.is_some_and(NumberType::is_float) {
            true => text.parse::<f64>().ok().map(Number::from),
            false => text.parse::<u64>().ok().map(Number::from),
        };
        self.number(number, &text)
    }

    fn visit_unit<E: Error>(self) -> Result<Given, E> {
        match self.buffer.may_be_open() {
            true => Ok(Given::Value),
            false => Err(E::custom("null is no number")),
        }
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut list: A) -> Result<Given, A::Error> {
        self.unwrap_structs();
        let &Parts::List {
            ref part,
            count,
            stride,
        } = &self.node.parts
        else {
            return Err(mismatch(self.node, "a list"));
        };
        let (mut given, mut last) = (0, Some(Given::Value));
        while count != Some(given) && last == Some(Given::Value) {
            last = list.next_element_seed(self.part(part, given * stride))?;
            given += u64::from(last == Some(Given::Value));
        }
        let mut surplus = 0_u64;
        while last.is_some() && list.next_element::<IgnoredAny>()?.is_some() {
            surplus += 1;
        }
        match (last, count) {
            (Some(Given::Rest), _) if surplus > 0 => {
                return Err(Error::custom(format_args!("{REST:?} must end its list")));
            }
            _ if surplus > 0 => {
                let all = given + surplus;
                let message = format_args!("there is room for {given} values, not {all}");
                return Err(Error::custom(message));
            }
            (last, None) => {
                // An array with no length ends after the padding of its last element.
                let end = self.at + given * stride;
                self.buffer.grow(end).map_err(Error::custom)?;
                self.buffer.contents.is_open_ended = last.is_some();
            }
            (None, Some(count)) if self.buffer.may_be_open() => {
                (given..count).for_each(|index| self.expect_zeros(part, index * stride));
            }
            _ => {}
        }
        Ok(Given::Value)
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut object: A) -> Result<Given, A::Error> {
        let Parts::Members(members) = &self.node.parts else {
            return Err(mismatch(self.node, "an object"));
        };
        while let Some(key) = object.next_key::<String>()? {
            let member = members.iter().find(|it| it.name == key).ok_or_else(|| {
                let names = Vec::from_iter(members.iter().map(|it| &it.name));
                Error::custom(format_args!("there is no member {key:?}, only {names:?}"))
            })?;
            self.buffer.open_keys.push(key);
            object.next_value_seed(self.part(&member.node, member.offset))?;
            self.buffer.open_keys.pop();
        }
        Ok(Given::Value)
    }
}
