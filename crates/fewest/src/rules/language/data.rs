//! Values as the interpreter holds them. Arrays are shared until one is changed.
//!
//! An array is either a list of values or dense, which is a window on a buffer of narrow numbers.
//! The two behave alike. Inputs and other large arrays are dense until they are changed.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::hash::{Hash, Hasher};
use std::ops::Range;
use std::sync::Arc;

use super::numbers::Numbers;

/// Arrays, brackets, blocks and calls may be nested this deep.
pub(crate) const MAX_NESTING: usize = 128;

/// The most elements in an array, those of inner arrays included.
pub(crate) const MAX_ELEMENTS: usize = 1 << 24;
/// A new array of fewer numbers than this is a list, which is quicker to make and to change.
const MIN_DENSE: usize = 64;

/// It is two whole words. With a third variant the tag would be a byte, and moving values would make
/// the interpreter two to three times as slow.
#[derive(Clone, Debug)]
pub(crate) enum Data {
    Number(i64),
    Array(Arc<Store>, Window),
}

#[derive(Clone, Debug)]
pub(crate) enum Store {
    /// The array is all of it, whatever its window.
    List(List),
    /// No array on it is empty, and neither is any of its elements.
    Dense(Block),
}

/// A value, with its store opened.
enum View<'a> {
    Number(i64),
    List(&'a List),
    Dense(&'a Block, Window),
}

#[derive(Clone, Debug)]
pub(crate) struct List {
    items: Vec<Data>,
    size: u32,
    depth: u32,
    /// The length of its rows, if it is a grid.
    cols: Option<u32>,
}

/// A buffer of numbers, taken as a run of elements of one shape.
#[derive(Clone, Debug)]
pub(crate) struct Block {
    numbers: Arc<Numbers>,
    /// How many numbers an element holds.
    stride: usize,
    /// The depth of an array of such elements.
    depth: usize,
    /// If the elements are arrays, their length, and the same buffer as a run of their elements.
    inner: Option<(usize, Arc<Store>)>,
}

/// A range of a block's elements, with its start in the low half and its length in the high half.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Window(u64);

/// Some consecutive elements of an array.
#[derive(Clone, Copy)]
pub(crate) enum Elements<'a> {
    Listed(&'a [Data]),
    Dense { store: &'a Arc<Store>, start: usize, len: usize },
}

impl Store {
    #[inline]
    fn block(&self) -> &Block {
        let Self::Dense(block) = self else {
            unreachable!("only a dense store is taken as a block")
        };
        block
    }
}

impl From<List> for Data {
    fn from(list: List) -> Self {
        Self::Array(Store::List(list).into(), Window(0))
    }
}

impl Window {
    #[inline]
    fn new(start: usize, len: usize) -> Self {
        debug_assert!((1..=MAX_ELEMENTS).contains(&len));
        Self((len as u64) << 32 | start as u64)
    }

    #[inline]
    fn start(self) -> usize {
        self.0 as u32 as usize
    }

    #[inline]
    fn len(self) -> usize {
        (self.0 >> 32) as usize
    }

    /// The indices of its numbers in the buffer of `block`.
    #[inline]
    fn numbers(self, block: &Block) -> Range<usize> {
        self.start() * block.stride..(self.start() + self.len()) * block.stride
    }
}

impl Data {
    #[inline(always)]
    fn view(&self) -> View<'_> {
        match self {
            Self::Number(number) => View::Number(*number),
            Self::Array(store, window) => match &**store {
                Store::List(list) => View::List(list),
                Store::Dense(block) => View::Dense(block, *window),
            },
        }
    }

    pub(crate) fn is_dense(&self) -> bool {
        matches!(self.view(), View::Dense(..))
    }

    /// Makes an array, or fails if it is too large or too deeply nested.
    pub(crate) fn array(items: Vec<Self>) -> Result<Self, String> {
        let width = |row: &Self| row.items().map(|row| row.len() as u32);
        let mut size = 0;
        let mut depth = 1;
        let mut cols = items.first().map_or(Some(0), width);
        for item in &items {
            size += item.size().max(1);
            depth = depth.max(1 + item.depth());
            cols = cols.filter(|&first| width(item) == Some(first));
        }
        Self::check_size(size)?;
        if depth > MAX_NESTING {
            return Err(format!("this array is nested more than {MAX_NESTING} deep"));
        }
        Ok(List { items, size: size as u32, depth: depth as u32, cols }.into())
    }

    /// The same, but dense if it is a long list of numbers, or of long rows of one length.
    pub(crate) fn compact(items: Vec<Self>) -> Result<Self, String> {
        if items.len() >= MIN_DENSE && items.iter().all(|item| item.number().is_some()) {
            Self::check_size(items.len())?;
            return Ok(Self::numbers(items.iter().map(|item| item.number().unwrap_or(0))));
        }
        let array = Self::array(items)?;
        let is_long_grid =
            array.depth() == 2 && array.cols().is_some_and(|cols| cols >= MIN_DENSE as i64);
        Ok(if is_long_grid {
            Self::dense(array.copy_numbers(), &array.lengths()[1..])
        } else {
            array
        })
    }

    /// Makes a dense array of `numbers`, whose elements have the shape `inner`. The numbers must be
    /// a whole number of elements, at least one, and within the limit.
    pub(crate) fn dense(numbers: Numbers, inner: &[usize]) -> Self {
        let numbers = Arc::new(numbers);
        let mut block = Block { numbers: numbers.clone(), stride: 1, depth: 1, inner: None };
        for &len in inner.iter().rev() {
            let (stride, depth) = (len * block.stride, block.depth + 1);
            block = Block {
                numbers: numbers.clone(),
                stride,
                depth,
                inner: Some((len, Store::Dense(block).into())),
            };
        }
        let window = Window::new(0, numbers.len() / block.stride);
        Self::Array(Store::Dense(block).into(), window)
    }

    /// Joins some runs of elements into one array.
    pub(crate) fn concat(runs: &[Elements]) -> Result<Self, String> {
        match runs {
            [only] => only.to_data(),
            _ => Self::array(runs.iter().flat_map(|run| run.values()).collect()),
        }
    }

    pub(crate) fn check_size(size: usize) -> Result<(), String> {
        if size > MAX_ELEMENTS {
            return Err(format!("this array would have over {MAX_ELEMENTS} elements"));
        }
        Ok(())
    }

    /// The character codes of a text that is known to be within the limit.
    pub(crate) fn codes(text: &str) -> Self {
        Self::numbers(text.chars().map(|c| u32::from(c).into()))
    }

    /// Makes a flat array that is known to be within the limit.
    pub(crate) fn numbers(numbers: impl IntoIterator<Item = i64>) -> Self {
        let numbers = numbers.into_iter();
        if numbers.size_hint().0 >= MIN_DENSE {
            return Self::dense(numbers.collect(), &[]);
        }
        let items: Vec<Self> = numbers.map(Self::Number).collect();
        let (size, cols) = (items.len() as u32, items.is_empty().then_some(0));
        List { items, size, depth: 1, cols }.into()
    }

    /// Fills a `shape` that is known to be within the limit from `numbers`.
    pub(crate) fn shaped(shape: &[usize], numbers: &mut dyn Iterator<Item = i64>) -> Self {
        match *shape {
            [] => Self::Number(numbers.next().unwrap_or(0)),
            [len] => Self::numbers(numbers.take(len)),
            [len, ref inner @ ..] => {
                Self::array((0..len).map(|_| Self::shaped(inner, numbers)).collect())
                    .expect("the shape is within the limit")
            }
        }
    }

    /// How many numbers it holds.
    #[inline]
    pub(crate) fn size(&self) -> usize {
        match self.view() {
            View::Number(_) => 1,
            View::List(list) => list.size as usize,
            View::Dense(block, window) => window.len() * block.stride,
        }
    }

    /// About how much memory its numbers take.
    pub(crate) fn bytes(&self) -> usize {
        match self.view() {
            View::List(list) if list.depth > 1 => {
                list.items.iter().map(|item| size_of::<Self>() + item.bytes()).sum()
            }
            View::Dense(block, _) => self.size() * block.numbers.width(),
            _ => self.size() * size_of::<Self>(),
        }
    }

    /// 0 for a number, 1 for a list, 2 for a grid.
    #[inline]
    pub(crate) fn depth(&self) -> usize {
        match self.view() {
            View::Number(_) => 0,
            View::List(list) => list.depth as usize,
            View::Dense(block, _) => block.depth,
        }
    }

    /// The length that all its rows share.
    pub(crate) fn cols(&self) -> Option<i64> {
        match self.view() {
            View::Number(_) => None,
            View::List(list) => list.cols.map(i64::from),
            View::Dense(block, _) => block.inner.as_ref().map(|inner| inner.0 as i64),
        }
    }

    #[inline]
    pub(crate) fn number(&self) -> Option<i64> {
        if let Self::Number(number) = self { Some(*number) } else { None }
    }

    #[inline]
    pub(crate) fn items(&self) -> Option<Elements<'_>> {
        let Self::Array(store, window) = self else { return None };
        Some(match &**store {
            Store::List(list) => Elements::Listed(&list.items),
            Store::Dense(_) => Elements::Dense { store, start: window.start(), len: window.len() },
        })
    }

    /// The element that `indices` lead to, if each is in bounds.
    #[inline]
    pub(crate) fn element(
        &self,
        indices: impl IntoIterator<Item = usize>,
    ) -> Option<Cow<'_, Self>> {
        let mut indices = indices.into_iter();
        let Some(mut index) = indices.next() else { return Some(Cow::Borrowed(self)) };
        let mut items = self.items()?;
        for next in indices {
            (items, index) = (items.row(index)?, next);
        }
        items.get(index)
    }

    /// Its elements, which may be reordered, or replaced by others of the same shape.
    pub(crate) fn items_mut(&mut self) -> Option<&mut [Self]> {
        if self.is_dense() {
            *self = Self::array(self.items()?.values().collect()).ok()?;
        }
        let Self::Array(store, _) = self else { return None };
        if let Store::List(list) = Arc::make_mut(store) { Some(&mut list.items) } else { None }
    }

    /// Whether `items_mut` copies its elements.
    pub(crate) fn is_shared(&self) -> bool {
        self.is_dense() || matches!(self, Self::Array(store, _) if Arc::strong_count(store) > 1)
    }

    /// Whether the two are one array in memory. Equal arrays may fail this.
    pub(crate) fn is(&self, other: &Self) -> bool {
        matches!((self, other), (Self::Array(one, window), Self::Array(two, other))
            if Arc::ptr_eq(one, two) && window == other)
    }

    /// Visits the numbers in order, for as long as `test` holds.
    pub(crate) fn all_numbers(&self, test: &mut impl FnMut(i64) -> bool) -> bool {
        match self.view() {
            View::Number(number) => test(number),
            View::List(list) => list.items.iter().all(|item| match item {
                Self::Number(number) => test(*number),
                _ => item.all_numbers(test),
            }),
            View::Dense(block, window) => block.numbers.all(window.numbers(block), test),
        }
    }

    pub(crate) fn each_number(&self, mut visit: impl FnMut(i64)) {
        match self.view() {
            View::Dense(block, window) => block.numbers.each(window.numbers(block), visit),
            _ => {
                self.all_numbers(&mut |number| {
                    visit(number);
                    true
                });
            }
        }
    }

    pub(crate) fn flat(&self) -> Vec<i64> {
        let mut words = Vec::with_capacity(self.size());
        self.items().unwrap_or(Elements::Listed(std::slice::from_ref(self))).push_words(&mut words);
        bytemuck::cast_vec(words)
    }

    /// Its numbers in one buffer, which is its own if it fills that.
    pub(crate) fn buffer(&self) -> Arc<Numbers> {
        if let View::Dense(block, _) = self.view()
            && self.size() == block.numbers.len()
        {
            return block.numbers.clone();
        }
        self.copy_numbers().into()
    }

    fn copy_numbers(&self) -> Numbers {
        fn append(data: &Data, all: &mut Numbers) {
            match data.view() {
                View::Number(number) => all.push(number),
                View::List(list) => list.items.iter().for_each(|item| append(item, all)),
                View::Dense(block, window) => {
                    all.extend_from(&block.numbers, window.numbers(block))
                }
            }
        }
        let mut numbers = Numbers::with_capacity(self.size());
        append(self, &mut numbers);
        numbers
    }

    /// Its buffer and its range there, if it is dense.
    pub(crate) fn dense_numbers(&self) -> Option<(&Numbers, Range<usize>)> {
        let View::Dense(block, window) = self.view() else { return None };
        Some((&block.numbers, window.numbers(block)))
    }

    /// The least and the greatest of its numbers, if it has any.
    pub(crate) fn bounds(&self) -> Option<(i64, i64)> {
        match self.view() {
            View::Number(number) => Some((number, number)),
            View::List(list) => list
                .items
                .iter()
                .filter_map(Self::bounds)
                .reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))),
            View::Dense(block, window) => block.numbers.bounds_in(window.numbers(block)),
        }
    }

    /// The same shape, with each number replaced in turn.
    pub(crate) fn map(&self, replace: &mut impl FnMut(i64) -> i64) -> Self {
        match self.view() {
            View::Number(number) => Self::Number(replace(number)),
            View::List(list) => {
                let items = list.items.iter().map(|item| item.map(replace)).collect();
                List { items, ..*list }.into()
            }
            View::Dense(block, _) if block.depth == 1 && self.size() < MIN_DENSE => {
                let numbers = self.items().unwrap_or_default().iter();
                Self::numbers(numbers.map(|item| replace(item.number().unwrap_or(0))))
            }
            View::Dense(block, window) => {
                let mut numbers = Numbers::with_capacity(self.size());
                block.numbers.each_batch(window.numbers(block), |words| {
                    words.iter_mut().for_each(|word| *word = replace(*word as i64) as u64);
                    numbers.extend_from_words(words);
                });
                Self::dense(numbers, &self.lengths()[1..])
            }
        }
    }

    /// The same shape, filled from `numbers`.
    pub(crate) fn refilled(&self, numbers: impl IntoIterator<Item = i64>) -> Self {
        let mut numbers = numbers.into_iter();
        self.map(&mut |old| numbers.next().unwrap_or(old))
    }
}

impl PartialEq for Data {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        match (self.view(), other.view()) {
            (View::Number(one), View::Number(two)) => one == two,
            (View::List(one), View::List(two)) => std::ptr::eq(one, two) || one.items == two.items,
            _ => self.size() == other.size() && self.cmp(other).is_eq(),
        }
    }
}

impl Eq for Data {}

impl PartialOrd for Data {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// Numbers come before arrays, and arrays are ordered as in a dictionary.
impl Ord for Data {
    fn cmp(&self, other: &Self) -> Ordering {
        match (self.items(), other.items()) {
            (None, None) => self.number().cmp(&other.number()),
            (Some(_), Some(_)) if self.is(other) => Ordering::Equal,
            (Some(one), Some(two)) => one.iter().cmp(two.iter()),
            (one, two) => one.is_some().cmp(&two.is_some()),
        }
    }
}

impl Hash for Data {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        hasher.write_usize(self.size());
        self.each_number(|number| hasher.write_i64(number));
    }
}

impl Default for Elements<'_> {
    fn default() -> Self {
        Self::Listed(&[])
    }
}

impl<'a> Elements<'a> {
    #[inline]
    pub(crate) fn len(self) -> usize {
        match self {
            Self::Listed(items) => items.len(),
            Self::Dense { len, .. } => len,
        }
    }

    pub(crate) fn is_empty(self) -> bool {
        self.len() == 0
    }

    /// The element at an index that is in bounds.
    #[inline(always)]
    pub(crate) fn at(self, index: usize) -> Cow<'a, Data> {
        match self {
            Self::Listed(items) => Cow::Borrowed(&items[index]),
            Self::Dense { store, start, len } => {
                assert!(index < len);
                let block = store.block();
                Cow::Owned(match &block.inner {
                    None => Data::Number(block.numbers.at(start + index)),
                    Some((len, inner)) => {
                        Data::Array(inner.clone(), Window::new((start + index) * len, *len))
                    }
                })
            }
        }
    }

    #[inline(always)]
    pub(crate) fn get(self, index: usize) -> Option<Cow<'a, Data>> {
        if index < self.len() { Some(self.at(index)) } else { None }
    }

    /// The element at `index`, if there is one and it is a number.
    #[inline(always)]
    pub(crate) fn number(self, index: usize) -> Option<i64> {
        match self {
            Self::Listed(items) => items.get(index)?.number(),
            Self::Dense { store, start, len } => {
                let block = store.block();
                (index < len && block.depth == 1).then(|| block.numbers.at(start + index))
            }
        }
    }

    /// The elements of the element at `index`, if there is one and it is an array.
    #[inline]
    pub(crate) fn row(self, index: usize) -> Option<Self> {
        match self {
            Self::Listed(items) => items.get(index)?.items(),
            Self::Dense { store, start, len } => {
                let (len, store) = store.block().inner.as_ref().filter(|_| index < len)?;
                Some(Self::Dense { store, start: (start + index) * len, len: *len })
            }
        }
    }

    /// Those in a `range` that is in bounds.
    pub(crate) fn slice(self, range: Range<usize>) -> Self {
        match self {
            Self::Listed(items) => Self::Listed(&items[range]),
            Self::Dense { store, start, len } => {
                assert!(range.start <= range.end && range.end <= len);
                Self::Dense { store, start: start + range.start, len: range.len() }
            }
        }
    }

    #[inline]
    pub(crate) fn iter(self) -> impl ExactSizeIterator<Item = Cow<'a, Data>> + Clone {
        (0..self.len()).map(move |index| self.at(index))
    }

    pub(crate) fn values(self) -> impl ExactSizeIterator<Item = Data> {
        self.iter().map(Cow::into_owned)
    }

    /// Appends the bits of their numbers.
    pub(crate) fn push_words(self, words: &mut Vec<u64>) {
        match self {
            Self::Listed(items) => {
                items.iter().for_each(|item| item.each_number(|number| words.push(number as u64)))
            }
            Self::Dense { store, start, len } => {
                let Block { numbers, stride, .. } = store.block();
                numbers.push_words(start * stride..(start + len) * stride, words);
            }
        }
    }

    /// Makes them an array of their own, which shares their buffer if they are dense.
    pub(crate) fn to_data(self) -> Result<Data, String> {
        match self {
            Self::Dense { store, start, len: len @ 1.. } => {
                Ok(Data::Array(store.clone(), Window::new(start, len)))
            }
            _ => Data::array(self.values().collect()),
        }
    }

    /// These and the `next`, if those follow them in the same buffer.
    pub(crate) fn join(self, next: Self) -> Option<Self> {
        match (self, next) {
            (
                Self::Dense { store, start, len },
                Self::Dense { store: other, start: end, len: more },
            ) if Arc::ptr_eq(store, other) && start + len == end => {
                Some(Self::Dense { store, start, len: len + more })
            }
            _ => None,
        }
    }
}
