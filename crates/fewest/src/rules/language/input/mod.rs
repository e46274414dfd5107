//! A judge's input: the form of each value, and the text that stands for it.

mod read;
mod write;

pub(crate) use read::{EmptyLines, Misread, Reader};
pub(crate) use write::Writer;

use super::data::{Data, MAX_ELEMENTS};
use super::diagnostic::{Fault, Span, plain};
use super::interpret::operations::WANTS_ARRAY;
use super::program::Program;
use super::template::{FormExpr, Style};
use crate::base::limits::Budget;

/// A form whose lengths and ranges are computed.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Form {
    /// Both ends included.
    Number(i64, i64),
    Symbol(Vec<i64>),
    List {
        item: Box<Form>,
        len: Option<usize>,
        style: Style,
    },
    Tuple(Vec<Form>),
}

impl Form {
    pub(crate) fn new(
        written: &FormExpr,
        span: Span,
        program: &Program,
        budget: &Budget,
    ) -> Result<Self, Box<Fault>> {
        let inner = |written| Self::new(written, span, program, budget);
        let form = match written {
            FormExpr::Number(interval) => {
                let (low, high) = program.interval(interval, budget)?;
                return Ok(Self::Number(low, high));
            }
            FormExpr::Symbol(symbols) => match program.value(symbols, budget)? {
                Data::Number(_) => return Err(symbols.span.fault(WANTS_ARRAY)),
                codes => Self::Symbol(codes.flat()),
            },
            FormExpr::Tuple(parts) => {
                Self::Tuple(parts.iter().map(inner).collect::<Result<_, _>>()?)
            }
            FormExpr::List { item, len, style, .. } => {
                let len = len.as_ref().map(|len| program.length(len, 0, budget)).transpose()?;
                let item = match (inner(item)?, style) {
                    (_, Style::Permutation) => {
                        Self::Number(0, len.unwrap_or(MAX_ELEMENTS) as i64 - 1)
                    }
                    (Self::Number(low, high), Style::Digits) => {
                        Self::Number(low.max(0), high.min(9))
                    }
                    (item, _) => item,
                };
                Self::List { item: Box::new(item), len, style: *style }
            }
        };
        Data::check_size(form.least_size()).map_err(|why| span.fault(why))?;
        Ok(form)
    }

    fn least_size(&self) -> usize {
        match self {
            Self::List { item, len, .. } => {
                item.least_size().saturating_mul(len.unwrap_or(0).max(1))
            }
            Self::Tuple(parts) => parts.iter().map(Self::least_size).fold(0, usize::saturating_add),
            _ => 1,
        }
    }

    /// About how much memory the smallest value of this form takes.
    pub(crate) fn least_bytes(&self) -> usize {
        /// What an array takes beside its elements, with the allocator's own words.
        const ARRAY_BYTES: usize = 80;
        size_of::<Data>()
            + match self {
                Self::List { item, len, .. } => ARRAY_BYTES + item.least_bytes() * len.unwrap_or(0),
                Self::Tuple(parts) => {
                    ARRAY_BYTES + parts.iter().map(Self::least_bytes).sum::<usize>()
                }
                _ => 0,
            }
    }

    pub(crate) fn is_number(&self) -> bool {
        matches!(self, Self::Number(..) | Self::Symbol(_))
    }

    /// The form of an element.
    pub(crate) fn part(&self, index: usize) -> &Self {
        match self {
            Self::List { item, .. } => item,
            Self::Tuple(parts) => &parts[index],
            _ => self,
        }
    }

    /// Whether a single number is of this form.
    #[inline]
    pub(crate) fn admits(&self, number: i64) -> bool {
        match self {
            Self::Number(low, high) => (*low..=*high).contains(&number),
            Self::Symbol(codes) => codes.contains(&number),
            _ => false,
        }
    }

    /// Completes "must be".
    fn wanted(&self) -> String {
        match self {
            Self::Number(low, high) => format!("a whole number from {low} to {high}"),
            Self::Symbol(codes) => format!("one of `{}`", spelled(codes.iter().copied())),
            Self::List { len: Some(len), .. } => format!("an array of {len}"),
            Self::List { .. } => "an array".into(),
            Self::Tuple(parts) => format!("an array of {}", parts.len()),
        }
    }

    /// Says why a value that was not read from a text is not of this form.
    pub(crate) fn check(&self, data: &Data) -> Result<(), Misread> {
        let fits = match (self, data.items()) {
            (_, None) => data.number().is_some_and(|number| self.admits(number)),
            (Self::List { len, .. }, Some(items)) => len.is_none_or(|len| len == items.len()),
            (Self::Tuple(parts), Some(items)) => parts.len() == items.len(),
            _ => false,
        };
        if !fits {
            return Err(Misread::new(
                0,
                format!("is {}, and must be {}", data.brief(), self.wanted()),
            ));
        }
        let items = data.items().unwrap_or_default();
        for (index, item) in items.iter().enumerate() {
            self.part(index)
                .check(item)
                .and_then(|()| self.check_row(items, index))
                .map_err(|it| it.within(index))?;
        }
        self.check_order(items)
    }

    fn check_row(&self, items: &[Data], index: usize) -> Result<(), Misread> {
        if matches!(self, Self::Tuple(_)) || items[index].has_shape_of(&items[0]) {
            return Ok(());
        }
        let [this, first] = [&items[index], &items[0]].map(Data::describe);
        Err(Misread::new(0, format!("is {this}, and the first is {first}")))
    }

    fn check_order(&self, items: &[Data]) -> Result<(), Misread> {
        let Self::List { style: Style::Permutation, .. } = self else { return Ok(()) };
        let mut is_seen = vec![false; items.len()];
        for number in items.iter().filter_map(Data::number) {
            if is_seen.get_mut(number as usize).is_none_or(|seen| std::mem::replace(seen, true)) {
                let last = items.len() - 1;
                return Err(Misread::new(
                    0,
                    format!("must have each of 0 to {last} once, and {number} is one too many"),
                ));
            }
        }
        Ok(())
    }
}

/// The character with this code.
pub(crate) fn character(code: i64) -> char {
    u32::try_from(code).ok().and_then(char::from_u32).unwrap_or(char::REPLACEMENT_CHARACTER)
}

/// Codes as short text that is safe on a terminal.
fn spelled(codes: impl Iterator<Item = i64>) -> String {
    codes.map(character).map(plain).take(70).collect()
}
