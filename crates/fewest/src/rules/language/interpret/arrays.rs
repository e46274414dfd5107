//! The built-in functions that search or build a whole array. An error is the text of its message.

use std::ops::Range;

use foldhash::HashSet;

use super::messages::{NOT_AN_ELEMENT, WANTS_ARRAY, WANTS_GRID, WANTS_NUMBER};
use crate::queue::counting_sort;
use crate::rules::language::{Data, Elements};

/// Calls `visit` with the indices of each element that equals `wanted`, while it returns true.
pub(super) fn each_match(
    array: &Data,
    wanted: &Data,
    path: &mut Vec<i64>,
    visit: &mut impl FnMut(&[i64]) -> bool,
) -> Result<bool, &'static str> {
    if let (1, &Data::Number(wanted)) = (array.depth(), wanted) {
        let (items, mut from) = (array.items().unwrap_or_default(), 0);
        while let Some(offset) = items.slice(from..items.len()).position(wanted) {
            path.push((from + offset) as i64);
            if !visit(path) {
                return Ok(false);
            }
            path.pop();
            from += offset + 1;
        }
        return Ok(true);
    }
    for (index, item) in (0..).zip(array.items().ok_or(WANTS_ARRAY)?.iter()) {
        let item = &*item;
        path.push(index);
        let continues = if item.depth() > wanted.depth() {
            each_match(item, wanted, path, visit)?
        } else if item.has_shape_of(wanted) {
            item != wanted || visit(path)
        } else {
            return Err(NOT_AN_ELEMENT);
        };
        if !continues {
            return Ok(false);
        }
        path.pop();
    }
    Ok(true)
}

pub(super) fn count(array: &Data, wanted: &Data) -> Result<i64, &'static str> {
    let mut count = 0;
    if let (Some(_), &Data::Number(wanted)) = (array.items(), wanted) {
        array.each_number(|number| count += i64::from(number == wanted));
        return Ok(count);
    }
    each_match(array, wanted, &mut Vec::new(), &mut |_| {
        count += 1;
        true
    })?;
    Ok(count)
}

/// An index, or an array of several.
pub(super) fn position(indices: &[i64]) -> Data {
    match *indices {
        [index] => Data::Number(index),
        _ => Data::numbers(indices.iter().copied()),
    }
}

/// The array of positions that have `axes` of these indices each.
pub(super) fn positions(indices: Vec<i64>, axes: usize) -> Data {
    match axes {
        2.. if !indices.is_empty() => Data::dense(indices.into_iter().collect(), &[axes]),
        _ => Data::numbers(indices),
    }
}

/// The concatenated indices of all matches, and the number of indices in each.
pub(super) fn find_all(array: &Data, wanted: &Data) -> Result<(Vec<i64>, usize), &'static str> {
    let mut all = Vec::new();
    let mut axes = None;
    let is_regular = each_match(array, wanted, &mut Vec::new(), &mut |indices| {
        all.extend_from_slice(indices);
        *axes.get_or_insert(indices.len()) == indices.len()
    })?;
    if is_regular { Ok((all, axes.unwrap_or(1))) } else { Err(WANTS_GRID) }
}

pub(super) fn distinct(array: &Data) -> Result<bool, &'static str> {
    array.items().ok_or(WANTS_ARRAY)?;
    let mut numbers = array.flat();
    numbers.sort_unstable();
    Ok(numbers.array_windows().all(|[one, next]| one != next))
}

/// Whether `grid` has an element at `cell`.
pub(super) fn inside(grid: &Data, cell: &Data) -> Result<bool, &'static str> {
    let indices = cell.items().unwrap_or(Elements::Listed(std::slice::from_ref(cell)));
    if cell.depth() > 1 || indices.len() > grid.lengths().len() && grid.size() > 0 {
        return Err("the cell has more indices than the array has axes");
    }
    Ok(grid
        .element(indices.iter().map(|index| position_of(index.number().unwrap_or(-1))))
        .is_some())
}

/// An index as a `usize`. A negative one is out of bounds for any array.
pub(super) fn position_of(index: i64) -> usize {
    usize::try_from(index).unwrap_or(usize::MAX)
}

pub(super) fn steps(count: i64) -> Result<Data, String> {
    let (axes, offsets): (_, &[i64]) = match count {
        4 => (2, &[-1, 0, 0, 1, 1, 0, 0, -1]),
        8 => (2, &[-1, 0, -1, 1, 0, 1, 1, 1, 1, 0, 1, -1, 0, -1, -1, -1]),
        6 => (3, &[-1, 0, 0, 0, -1, 0, 0, 0, 1, 0, 1, 0, 0, 0, -1, 1, 0, 0]),
        _ => return Err(format!("`steps` takes 4, 8 or 6, and this is {count}")),
    };
    Data::array(offsets.chunks(axes).map(position).collect())
}

pub(super) fn group(rows: &Data, column: i64, count: i64) -> Result<Data, String> {
    let count = usize::try_from(count).map_err(|_| format!("the length is negative: {count}"))?;
    Data::check_size(count)?;
    let items = rows.items().ok_or(WANTS_ARRAY)?;
    let mut keys = Vec::with_capacity(items.len());
    for index in 0..items.len() {
        let row = || items.at(index).brief();
        let key = items.row(index).ok_or(WANTS_GRID)?.get(column as usize);
        let key = key.ok_or_else(|| format!("the row {} has no column {column}", row()))?;
        match position_of(key.number().ok_or(WANTS_NUMBER)?) {
            key if key < count => keys.push(key as u32),
            _ => return Err(format!("column {column} of the row {} is outside 0..{count}", row())),
        }
    }
    let mut sorted = vec![(0, false); keys.len()];
    let keyed = || keys.iter().copied().zip(0..);
    let offsets = counting_sort(keyed, count, |at, row| sorted[at].0 = row);
    grouped(rows, &sorted, &offsets)
}

/// Copies the `rows` that `sorted` names, and cuts them into groups at `offsets`. Only edges may have
/// the flag of [`Numbers::gather`](crate::rules::language::Numbers::gather).
pub(super) fn grouped(
    rows: &Data,
    sorted: &[(u32, bool)],
    offsets: &[u32],
) -> Result<Data, String> {
    let copy = match (rows.depth(), rows.cols()) {
        (2, Some(cols @ 1..)) if !sorted.is_empty() => {
            Data::check_size(sorted.len() * cols as usize)?;
            Data::dense(rows.buffer().gather(cols as usize, sorted), &[cols as usize])
        }
        _ => {
            let items = rows.items().unwrap_or_default();
            Data::array(
                sorted.iter().map(|&(row, _)| items.at(row as usize).into_owned()).collect(),
            )?
        }
    };
    let (items, empty) = (copy.items().unwrap_or_default(), Data::numbers([]));
    let mut groups = Vec::with_capacity(offsets.len());
    for &[first, end] in offsets.array_windows() {
        let group = items.slice(first as usize..end as usize);
        groups.push(if group.is_empty() { empty.clone() } else { group.to_data()? });
    }
    Data::array(groups)
}

pub(super) fn distinct_rows(array: &Data) -> Result<bool, &'static str> {
    let mut seen = HashSet::default();
    Ok(array.items().ok_or(WANTS_ARRAY)?.iter().all(|row| seen.insert(row)))
}

pub(super) fn concat(first: &Data, second: &Data) -> Result<Data, String> {
    Data::concat(&[first.items().ok_or(WANTS_ARRAY)?, second.items().ok_or(WANTS_ARRAY)?])
}

/// The indices `from..to` of an array of `len` elements, where `to` is by default its end.
pub(crate) fn slice(len: usize, from: i64, to: Option<i64>) -> Result<Range<usize>, String> {
    let to = to.unwrap_or(len as i64);
    if 0 <= from && from <= to && to <= len as i64 {
        return Ok(from as usize..to as usize);
    }
    Err(format!("the slice {from}..{to} is out of bounds for an array of {len}"))
}
