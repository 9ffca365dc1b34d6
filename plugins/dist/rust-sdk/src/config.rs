//! Reads a plugin from its config. The command line has only text, so text may stand for any value.

use serde::de::value::{MapDeserializer, SeqDeserializer};
use serde::de::{
    DeserializeOwned, DeserializeSeed, Deserializer, Error as _, IntoDeserializer, MapAccess, Visitor,
};
use serde_json::{Error, Map, Value};

/// The host adds this key, so a plugin need not have a field for it.
pub const START_URLS: &str = "start-urls";

pub fn read<T: DeserializeOwned>(config: Map<String, Value>) -> Result<T, Error> {
    T::deserialize(Lenient(config.into()))
}

struct Lenient(Value);

impl Lenient {
    /// Text that spells a number, a switch or a list becomes that.
    fn parsed(self) -> Value {
        let spelled = |text: &str| match text {
            "True" | "False" => Some((text == "True").into()),
            _ => serde_json::from_str(text).ok(),
        };
        self.0.as_str().and_then(|text| spelled(text.trim())).unwrap_or(self.0)
    }

    /// Pairs each key with its field, whether it was written with `-` or `_`.
    fn fields(self, fields: &'static [&'static str]) -> Result<Fields, Error> {
        let Value::Object(entries) = self.parsed() else { return Err(Error::custom("expected a table")) };
        let mut known = Vec::new();
        for (key, value) in entries {
            match fields.iter().find(|field| field.replace('_', "-") == key.replace('_', "-")) {
                Some(field) => known.push((*field, value)),
                None if key == START_URLS => {}
                None if fields.is_empty() => {
                    return Err(Error::custom(format!("unknown key {key}; it takes none")));
                }
                None => {
                    return Err(Error::custom(format!("unknown key {key}; it takes {}", fields.join(", "))));
                }
            }
        }
        Ok(Fields(known))
    }
}

struct Fields(Vec<(&'static str, Value)>);

impl<'de> MapAccess<'de> for Fields {
    type Error = Error;

    fn next_key_seed<K: DeserializeSeed<'de>>(&mut self, seed: K) -> Result<Option<K::Value>, Error> {
        self.0.last().map(|(key, _)| seed.deserialize(key.into_deserializer())).transpose()
    }

    fn next_value_seed<V: DeserializeSeed<'de>>(&mut self, seed: V) -> Result<V::Value, Error> {
        let (key, value) = self.0.pop().unwrap_or_default();
        seed.deserialize(Lenient(value)).map_err(|cause| Error::custom(format!("{key}: {cause}")))
    }
}

impl IntoDeserializer<'_, Error> for Lenient {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

macro_rules! from_parsed {
    ($($method:ident)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
            self.parsed().$method(visitor)
        }
    )*};
}

impl<'de> Deserializer<'de> for Lenient {
    type Error = Error;

    from_parsed! {
        deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i64 deserialize_f32 deserialize_f64
        deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64
    }

    serde::forward_to_deserialize_any! {
        char str string bytes byte_buf unit tuple tuple_struct identifier ignored_any
    }

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        self.0.deserialize_any(visitor)
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.parsed() {
            number if number == 0 || number == 1 => visitor.visit_bool(number == 1),
            other => other.deserialize_bool(visitor),
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        if self.0.is_null() { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        let entries = match Lenient(self.0.clone()).parsed() {
            Value::Array(entries) => entries,
            _ => vec![self.0],
        };
        visitor.visit_seq(SeqDeserializer::new(entries.into_iter().map(Lenient)))
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.parsed() {
            Value::Object(entries) => visitor.visit_map(MapDeserializer::new(
                entries.into_iter().map(|(key, value)| (key, Lenient(value))),
            )),
            other => other.deserialize_map(visitor),
        }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_unit_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Result<V::Value, Error> {
        self.fields(&[])?;
        visitor.visit_unit()
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        visitor.visit_map(self.fields(fields)?)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        name: &'static str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        self.0.deserialize_enum(name, variants, visitor)
    }
}
