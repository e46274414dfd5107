//! What a loop runs over.

use std::borrow::Cow;

use crate::rules::language::Data;

#[derive(Clone)]
pub(crate) enum Items {
    Numbers(std::ops::RangeInclusive<i64>),
    /// An array, and the index of its next element.
    Elements(Data, usize),
}

impl Iterator for Items {
    type Item = Data;

    fn next(&mut self) -> Option<Data> {
        match self {
            Self::Numbers(numbers) => numbers.next().map(Data::Number),
            Self::Elements(array, next) => {
                let item = array.items()?.get(*next).map(Cow::into_owned)?;
                *next += 1;
                Some(item)
            }
        }
    }
}

impl Items {
    /// How many are left, or `usize::MAX` if they are more.
    pub(crate) fn left(&self) -> usize {
        match self {
            Self::Numbers(numbers) => numbers.size_hint().0,
            Self::Elements(array, next) => array.items().unwrap_or_default().len() - next,
        }
    }

    /// Whether all have the same shape.
    pub(crate) fn are_alike(&self) -> bool {
        match self {
            Self::Numbers(_) => true,
            Self::Elements(array, _) => array.axes().is_some(),
        }
    }

    /// Takes up to `count` items, and replaces `words` with their numbers.
    pub(crate) fn take_words(&mut self, count: usize, words: &mut Vec<u64>) {
        let count = count.min(self.left());
        words.clear();
        match self {
            Self::Numbers(numbers) => {
                let first = *numbers.start() as u64;
                words.extend((0..count as u64).map(|index| first.wrapping_add(index)));
                numbers.nth(count.saturating_sub(1));
            }
            Self::Elements(array, next) => {
                array.items().unwrap_or_default().slice(*next..*next + count).push_words(words);
                *next += count;
            }
        }
    }
}
