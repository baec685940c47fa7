//! How a test file gives the contents of a resource.

use std::fmt;
use std::path::Path;

use ir_data::{NumberType, Random, Tolerance};
use ir_exec::Format;
use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{Error, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use toml::Value;

use super::file::Bounds;
use crate::execute::source::{Origin, Source, image_format};

/// A list or a number is literal values, a string is what a flag would take, and a table says more.
pub(super) struct Contents {
    form: Form,
    view: Option<NumberType>,
    format: Option<Format>,
    tolerance: Option<Tolerance>,
}

enum Form {
    Text(String),
    Origin(Origin),
    /// One for each resource of an array of them.
    Elements(Vec<Contents>),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Table {
    values: Option<Value>,
    file: Option<String>,
    zeros: Option<Value>,
    random: Option<Value>,
    elements: Option<Vec<Contents>>,
    seed: Option<u64>,
    range: Option<[f64; 2]>,
    #[serde(rename = "type")]
    view: Option<String>,
    format: Option<String>,
    tolerance: Option<Bounds>,
}

impl Contents {
    /// The source of each element. Files are found from `folder`.
    pub(super) fn sources(&self, folder: &Path) -> Vec<Source> {
        let mut sources = match &self.form {
            Form::Text(text) => vec![Source::parse(text, folder)],
            Form::Origin(origin) => vec![Source::new(origin.clone())],
            Form::Elements(all) => all.iter().flat_map(|it| it.sources(folder)).collect(),
        };
        for source in &mut sources {
            source.view = source.view.or(self.view);
            source.format = source.format.or(self.format);
        }
        sources
    }

    pub(super) fn tolerance(&self) -> Option<Tolerance> {
        self.tolerance
    }

    fn new(form: Form) -> Self {
        Self {
            form,
            view: None,
            format: None,
            tolerance: None,
        }
    }
}

impl TryFrom<Table> for Contents {
    type Error = String;

    fn try_from(table: Table) -> Result<Self, String> {
        let extent = |value: &Value| match value {
            Value::Integer(count) if *count >= 0 => Ok(count.to_string()),
            Value::String(size) => Ok(size.clone()),
            _ => Err("give a buffer's count of elements, or an image's size, as in \"8x8\""),
        };
        let mut forms = Vec::new();
        forms.extend(table.values.map(|it| Form::Origin(literal(&it))));
        forms.extend(table.file.map(Form::Text));
        if let Some(zeros) = &table.zeros {
            forms.push(Form::Origin(Origin::Generated(extent(zeros)?, None)));
        }
        if let Some(count) = &table.random {
            let seed = table.seed.ok_or("`random` needs a `seed`, such as 1")?;
            let random = match table.range {
                Some([least, most]) => Random::new(seed).with_range(least, most),
                None => Ok(Random::new(seed)),
            };
            let random = random.map_err(|it| it.to_string())?;
            forms.push(Form::Origin(Origin::Generated(
                extent(count)?,
                Some(random),
            )));
        } else if table.seed.is_some() || table.range.is_some() {
            return Err("`seed` and `range` go with `random`".into());
        }
        if let Some(elements) = table.elements {
            if elements.is_empty() || elements.iter().any(|it| it.tolerance.is_some()) {
                return Err(
                    "`elements` has at least one, and their `tolerance` stands beside it".into(),
                );
            }
            forms.push(Form::Elements(elements));
        }
        let Ok([form]) = <[Form; 1]>::try_from(forms) else {
            return Err("give one of `values`, `file`, `zeros`, `random` and `elements`".into());
        };
        let format = |name: String| {
            image_format(&name).ok_or(format!("{name:?} is no format, such as \"rgba32f\""))
        };
        let view = table.view.map(|it| it.parse::<NumberType>()).transpose();
        Ok(Self {
            form,
            view: view.map_err(|it| it.to_string())?,
            format: table.format.map(format).transpose()?,
            tolerance: table.tolerance.map(|it| it.0),
        })
    }
}

/// The same values as JSON.
pub(super) fn literal(value: &Value) -> Origin {
    fn json(value: &Value) -> serde_json::Value {
        match value {
            Value::Float(number) if number.is_finite() => (*number).into(),
            Value::Float(number) => number.to_string().into(),
            Value::Integer(number) => (*number).into(),
            Value::Boolean(truth) => (*truth).into(),
            Value::String(text) => text.as_str().into(),
            Value::Datetime(time) => time.to_string().into(),
            Value::Array(values) => values.iter().map(json).collect(),
            Value::Table(table) => table.iter().map(|(key, it)| (key, json(it))).collect(),
        }
    }
    Origin::Literal(json(value).to_string())
}

impl<'de> Deserialize<'de> for Contents {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_any(AnyForm)
    }
}

struct AnyForm;

impl<'de> Visitor<'de> for AnyForm {
    type Value = Contents;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list of values, a file's name, or a table such as { zeros = 64 }")
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Contents, E> {
        Ok(Contents::new(Form::Text(text.into())))
    }

    fn visit_i64<E: Error>(self, number: i64) -> Result<Contents, E> {
        Ok(Contents::new(Form::Origin(literal(&number.into()))))
    }

    fn visit_f64<E: Error>(self, number: f64) -> Result<Contents, E> {
        Ok(Contents::new(Form::Origin(literal(&number.into()))))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Contents, A::Error> {
        let values = Value::deserialize(SeqAccessDeserializer::new(list))?;
        Ok(Contents::new(Form::Origin(literal(&values))))
    }

    fn visit_map<A: MapAccess<'de>>(self, table: A) -> Result<Contents, A::Error> {
        let table = Table::deserialize(MapAccessDeserializer::new(table))?;
        table.try_into().map_err(Error::custom)
    }
}
