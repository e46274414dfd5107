//! The built-in functions that search or build a whole array. An error is the text of its message.

use std::ops::Range;

use foldhash::HashSet;

use super::messages::{NOT_AN_ELEMENT, WANTS_ARRAY, WANTS_GRID, WANTS_NUMBER};
use crate::queue::counting_sort;
use crate::rules::language::numbers::with_list;
use crate::rules::language::{Data, Elements, Numbers};

/// Calls `visit` with the indices of each element that equals `wanted`, while it returns true.
pub(super) fn each_match(
    array: &Data,
    wanted: &Data,
    path: &mut Vec<i64>,
    visit: &mut impl FnMut(&[i64]) -> bool,
) -> Result<bool, &'static str> {
    if let (Some((numbers, range)), &Data::Number(wanted)) = (array.dense_numbers(), wanted) {
        let (lengths, outer) = (array.lengths(), path.len());
        path.resize(outer + lengths.len(), 0);
        let (row_len, mut row) = (lengths[lengths.len() - 1], 0..0);
        let continues = numbers.each_match(range, wanted, |offset| {
            // Dividing is slow, so it is done once for each row that has a match.
            if !row.contains(&offset) {
                let mut rest = offset;
                for (index, len) in path[outer..].iter_mut().zip(&lengths).rev() {
                    (*index, rest) = ((rest % len) as i64, rest / len);
                }
                row = offset - offset % row_len..offset - offset % row_len + row_len;
            }
            path[outer + lengths.len() - 1] = (offset - row.start) as i64;
            visit(path)
        });
        path.truncate(outer);
        return Ok(continues);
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
        match array.dense_numbers() {
            Some((numbers, range)) => count = numbers.count(range, wanted) as i64,
            None => array.each_number(|number| count += i64::from(number == wanted)),
        }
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
pub(super) fn positions(indices: Numbers, axes: usize) -> Data {
    match (indices.len(), axes) {
        (0, _) => Data::numbers([]),
        (_, 1) => Data::dense(indices, &[]),
        _ => Data::dense(indices, &[axes]),
    }
}

/// The concatenated indices of all matches, and the number of indices in each.
pub(super) fn find_all(array: &Data, wanted: &Data) -> Result<(Numbers, usize), &'static str> {
    let mut all = Numbers::with_capacity(0);
    let mut axes = None;
    let is_regular = each_match(array, wanted, &mut Vec::new(), &mut |indices| {
        indices.iter().for_each(|&index| all.push(index));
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
        if let Some(key) = items.row(index).and_then(|row| row.number(column as usize))
            && position_of(key) < count
        {
            keys.push(key as u32);
            continue;
        }
        let row = || items.at(index).brief();
        let key = items.row(index).ok_or(WANTS_GRID)?.get(column as usize);
        let key = key.ok_or_else(|| format!("the row {} has no column {column}", row()))?;
        key.number().ok_or(WANTS_NUMBER)?;
        return Err(format!("column {column} of the row {} is outside 0..{count}", row()));
    }
    let mut sorted = vec![0; keys.len()];
    let keyed = || keys.iter().copied().zip(0..);
    let offsets = counting_sort(keyed, count, |at, row| sorted[at] = row);
    let copy = match (rows.depth(), rows.cols()) {
        (2, Some(cols @ 1..)) if !sorted.is_empty() => {
            let (numbers, cols) = (rows.buffer(), cols as usize);
            let gathered = with_list!(&*numbers, list => gather(list, cols, &sorted).into());
            Data::dense(gathered, &[cols])
        }
        _ => Data::array(sorted.iter().map(|&row| items.at(row as usize).into_owned()).collect())?,
    };
    groups(&copy, &offsets)
}

/// Takes `list` as rows of `len`, and copies those that `rows` names.
fn gather<T: Copy + Default>(list: &[T], len: usize, rows: &[u32]) -> Vec<T> {
    let mut gathered = vec![T::default(); len * rows.len()];
    for (copy, &row) in gathered.chunks_exact_mut(len).zip(rows) {
        copy_row(copy, &list[row as usize * len..]);
    }
    gathered
}

/// Fills `to` from the start of `from`. Rows are short, and a copy of a known length needs no call.
#[inline(always)]
pub(super) fn copy_row<T: Copy>(to: &mut [T], from: &[T]) {
    match to.len() {
        2 => to.copy_from_slice(&from[..2]),
        3 => to.copy_from_slice(&from[..3]),
        4 => to.copy_from_slice(&from[..4]),
        len => to.copy_from_slice(&from[..len]),
    }
}

/// Cuts `rows` into groups at `offsets`.
pub(super) fn groups(rows: &Data, offsets: &[u32]) -> Result<Data, String> {
    let (items, empty) = (rows.items().unwrap_or_default(), Data::numbers([]));
    let mut groups = Vec::with_capacity(offsets.len());
    for &[first, end] in offsets.array_windows() {
        let group = items.slice(first as usize..end as usize);
        groups.push(if group.is_empty() { empty.clone() } else { group.to_data()? });
    }
    Data::array(groups)
}

pub(super) fn distinct_rows(array: &Data) -> Result<bool, &'static str> {
    if let Some((numbers, range)) = array.dense_numbers() {
        let (width, count) = (numbers.width(), array.items().unwrap_or_default().len());
        let bytes = &numbers.as_bytes()[range.start * width..range.end * width];
        let mut seen = HashSet::with_capacity_and_hasher(count, Default::default());
        return Ok(bytes.chunks(bytes.len() / count).all(|row| seen.insert(row)));
    }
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
