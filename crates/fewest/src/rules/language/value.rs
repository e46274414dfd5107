//! Values and states as users pass and receive them.

use std::borrow::Cow;
use std::fmt::{self, Write};

use super::data::{Data, MAX_NESTING};
use super::diagnostic::unknown;
use super::program::{Names, Schema};

/// A parameter's or a state variable's value.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Value {
    /// A number.
    Number(i64),
    /// An enum's constant, by its name. Given for anything else, it is an array of its characters.
    Text(String),
    /// An array.
    List(Vec<Value>),
}

impl Value {
    pub(crate) fn from_data(data: &Data, names: Option<&Names>) -> Self {
        match data {
            &Data::Number(number) => match names.zip(usize::try_from(number).ok()) {
                Some((names, index)) if index < names.len() => Self::Text(names[index].clone()),
                _ => Self::Number(number),
            },
            _ => {
                let items = data.items().unwrap_or_default().iter();
                Self::List(items.map(|item| Self::from_data(&item, names)).collect())
            }
        }
    }

    pub(crate) fn to_data(&self, names: Option<&Names>, depth: usize) -> Result<Data, String> {
        match (self, names) {
            (Self::Number(number), _) => Ok(Data::Number(*number)),
            (Self::Text(name), Some(names)) => match names.iter().position(|known| known == name) {
                Some(number) => Ok(Data::Number(number as i64)),
                None => Err(unknown("constant", name, names)),
            },
            (Self::Text(text), None) => {
                Data::check_size(text.chars().count())?;
                Ok(Data::codes(text))
            }
            (Self::List(_), _) if depth >= MAX_NESTING => {
                Err(format!("the array is nested more than {MAX_NESTING} deep"))
            }
            (Self::List(items), _) => {
                let items = items.iter().map(|item| item.to_data(names, depth + 1));
                Data::array(items.collect::<Result<_, _>>()?)
            }
        }
    }
}

/// Prints as the rules language writes it.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => number.fmt(f),
            Self::Text(text) => f.write_str(text),
            Self::List(items) => {
                f.write_str("[")?;
                for (index, item) in items.iter().enumerate() {
                    write!(f, "{}{item}", if index > 0 { ", " } else { "" })?;
                }
                f.write_str("]")
            }
        }
    }
}

macro_rules! from_numbers {
    ($($number:ty),*) => {$(
        impl From<$number> for Value {
            fn from(number: $number) -> Self {
                Self::Number(number.into())
            }
        }
    )*};
}
from_numbers!(bool, u8, u16, u32, i32, i64);

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

impl<T: Into<Value>> From<Vec<T>> for Value {
    fn from(items: Vec<T>) -> Self {
        Self::List(items.into_iter().map(Into::into).collect())
    }
}

impl<T: Into<Value>, const N: usize> From<[T; N]> for Value {
    fn from(items: [T; N]) -> Self {
        Vec::from(items).into()
    }
}

/// Values of state variables, by name. In a result it has them all, as they were declared; as a
/// start or a goal it may name any of them.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct State(pub(crate) Vec<(String, Value)>);

impl State {
    /// A state that names no variable yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Gives one more variable its value.
    #[must_use]
    pub fn with(mut self, name: impl Into<String>, value: impl Into<Value>) -> Self {
        // Batches hold many states of one variable, and `push` alone would allocate for four.
        self.0.reserve_exact(usize::from(self.0.is_empty()));
        self.0.push((name.into(), value.into()));
        self
    }

    /// The value of a variable.
    pub fn get(&self, name: &str) -> Option<&Value> {
        self.iter().find_map(|(known, value)| (known == name).then_some(value))
    }

    /// Each name with its value.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &Value)> {
        self.0.iter().map(|(name, value)| (&name[..], value))
    }
}

/// Prints as `r=0 c=4`.
impl fmt::Display for State {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.iter().enumerate().try_for_each(|(index, (name, value))| {
            write!(f, "{}{name}={value}", if index > 0 { " " } else { "" })
        })
    }
}

/// A move with its arguments, which is how it prints unless it has an `as`.
#[inline]
pub(crate) fn move_text<'a>(schema: &'a Schema, arguments: &[Data]) -> Cow<'a, str> {
    let mut name = Cow::from(&schema.name);
    for (data, names) in arguments.iter().zip(&schema.names) {
        let _ = write!(name.to_mut(), " {}", Value::from_data(data, names.as_ref()));
    }
    name
}
