//! The operators and built-in functions on values. An error is the text of its message.

use super::graphs::{Graph, adjacency};
use super::messages::{EMPTY, WANTS_ARRAY, WANTS_GRID, WANTS_NUMBER, mismatch};
use super::{arrays, grids};
use crate::rules::language::{Builtin, Data, Operator};

#[inline(always)]
pub(crate) fn arithmetic(operator: Operator, a: i64, b: i64) -> Result<i64, String> {
    let differ_in_sign = |rest: i64| rest != 0 && (rest < 0) != (b < 0);
    let (result, symbol) = match operator {
        Operator::Divide | Operator::Remainder if b == 0 => {
            return Err(a.to_string() + " is divided by zero");
        }
        Operator::ShiftLeft | Operator::ShiftRight if !(0..64).contains(&b) => {
            return Err(format!("the shift by {b} is outside 0..64"));
        }
        Operator::Multiply => (a.checked_mul(b), "*"),
        Operator::Divide => {
            (a.checked_div(b).map(|quotient| quotient - i64::from(differ_in_sign(a % b))), "/")
        }
        Operator::Add => (a.checked_add(b), "+"),
        Operator::Subtract => (a.checked_sub(b), "-"),
        Operator::ShiftLeft => (Some(a << b).filter(|shifted| shifted >> b == a), "<<"),
        Operator::Remainder => {
            return Ok(a.wrapping_rem(b) + if differ_in_sign(a.wrapping_rem(b)) { b } else { 0 });
        }
        Operator::ShiftRight => return Ok(a >> b),
        Operator::BitAnd => return Ok(a & b),
        Operator::BitXor => return Ok(a ^ b),
        Operator::BitOr => return Ok(a | b),
        Operator::Equal => return Ok((a == b).into()),
        Operator::NotEqual => return Ok((a != b).into()),
        Operator::Less => return Ok((a < b).into()),
        Operator::AtMost => return Ok((a <= b).into()),
        Operator::Greater => return Ok((a > b).into()),
        Operator::AtLeast => return Ok((a >= b).into()),
        Operator::And => return Ok((a != 0 && b != 0).into()),
        Operator::Or => return Ok((a != 0 || b != 0).into()),
    };
    result.ok_or_else(|| overflow(a, symbol, b))
}

#[cold]
fn overflow(a: i64, symbol: &str, b: i64) -> String {
    format!("overflow: {a} {symbol} {b} does not fit 64 bits")
}

pub(super) fn binary(operator: Operator, a: &Data, b: &Data) -> Result<Data, String> {
    match (operator, a, b) {
        (_, &Data::Number(a), &Data::Number(b)) => arithmetic(operator, a, b).map(Data::Number),
        (Operator::Equal | Operator::NotEqual, ..) if a.has_shape_of(b) => {
            Ok(Data::Number(((a == b) == (operator == Operator::Equal)).into()))
        }
        (Operator::Equal | Operator::NotEqual, ..) => Err(mismatch(&a.describe(), &b.describe())),
        _ if !operator.is_arithmetic() => Err(WANTS_NUMBER.into()),
        _ if a.number().or(b.number()).is_some() || a.has_shape_of(b) => match operator {
            // Each of these gets a loop of its own.
            Operator::Add => pairwise(a, b, |a, b| arithmetic(Operator::Add, a, b)),
            Operator::Subtract => pairwise(a, b, |a, b| arithmetic(Operator::Subtract, a, b)),
            Operator::Multiply => pairwise(a, b, |a, b| arithmetic(Operator::Multiply, a, b)),
            _ => pairwise(a, b, |a, b| arithmetic(operator, a, b)),
        },
        _ => Err(mismatch(&a.describe(), &b.describe())),
    }
}

/// Applies `operation` to the numbers of two arrays of one shape, or of an array and a number.
fn pairwise(
    a: &Data,
    b: &Data,
    operation: impl Fn(i64, i64) -> Result<i64, String>,
) -> Result<Data, String> {
    match (a, b) {
        (&Data::Number(a), _) => each(b, |b| operation(a, b)),
        (_, &Data::Number(b)) => each(a, |a| operation(a, b)),
        _ => {
            let mut right = b.flat().into_iter();
            each(a, |a| operation(a, right.next().unwrap_or(0)))
        }
    }
}

/// Applies `operation` to every number.
fn each(
    data: &Data,
    mut operation: impl FnMut(i64) -> Result<i64, String>,
) -> Result<Data, String> {
    let mut error = None;
    let result = data.map(&mut |number| {
        operation(number).unwrap_or_else(|why| {
            error.get_or_insert(why);
            0
        })
    });
    error.map_or(Ok(result), Err)
}

fn sum(array: &Data) -> Result<i64, String> {
    let (mut total, mut last) = (0i64, 0);
    let fits = array.all_numbers(&mut |next| {
        last = next;
        total.checked_add(next).map(|sum| total = sum).is_some()
    });
    if fits { Ok(total) } else { arithmetic(Operator::Add, total, last) }
}

pub(crate) fn gcd(a: i64, b: i64) -> Result<i64, String> {
    let (mut x, mut y) = (a.unsigned_abs(), b.unsigned_abs());
    while y != 0 {
        (x, y) = (y, x % y);
    }
    x.try_into().map_err(|_| format!("overflow: gcd({a}, {b}) does not fit 64 bits"))
}

pub(crate) fn builtin(builtin: Builtin, arguments: &[Data]) -> Result<Data, String> {
    let number = |index: usize| arguments[index].number().ok_or(WANTS_NUMBER);
    let items = || arguments[0].items().ok_or(WANTS_ARRAY);
    Ok(Data::Number(match (builtin, arguments.len()) {
        (Builtin::Len, _) => items()?.len() as i64,
        (Builtin::Cols, _) => arguments[0].cols().ok_or(WANTS_GRID)?,
        (Builtin::Abs, _) => {
            return each(&arguments[0], |it| Ok(it.max(arithmetic(Operator::Subtract, 0, it)?)));
        }
        (Builtin::Min, 2) => number(0)?.min(number(1)?),
        (Builtin::Max, 2) => number(0)?.max(number(1)?),
        (Builtin::Min, _) => items().map(|_| arguments[0].bounds())?.ok_or(EMPTY)?.0,
        (Builtin::Max, _) => items().map(|_| arguments[0].bounds())?.ok_or(EMPTY)?.1,
        (Builtin::Sum, _) => items().map(|_| sum(&arguments[0]))??,
        (Builtin::Any, _) => {
            items().map(|_| !arguments[0].all_numbers(&mut |number| number == 0))?.into()
        }
        (Builtin::All, _) => {
            items().map(|_| arguments[0].all_numbers(&mut |number| number != 0))?.into()
        }
        (Builtin::Inside, 2) => arrays::inside(&arguments[0], &arguments[1])?.into(),
        (Builtin::Inside, _) => {
            let cols = arguments[0].cols().ok_or(WANTS_GRID)?;
            let (row, col) = (number(1)?, number(2)?);
            ((0..items()?.len() as i64).contains(&row) && (0..cols).contains(&col)).into()
        }
        (Builtin::Contains, _) => find(&arguments[0], &arguments[1])?.is_some().into(),
        (Builtin::Find, _) => {
            let absent = || format!("`find` looked for {}, which is absent", arguments[1].brief());
            return find(&arguments[0], &arguments[1])?.ok_or_else(absent);
        }
        (Builtin::FindAll, _) => {
            let (indices, axes) = arrays::find_all(&arguments[0], &arguments[1])?;
            Data::check_size(indices.len())?;
            return Ok(arrays::positions(indices, axes));
        }
        (Builtin::Count, _) => arrays::count(&arguments[0], &arguments[1])?,
        (Builtin::Distinct, _) => arrays::distinct(&arguments[0])?.into(),
        (Builtin::Popcount, _) => number(0)?.count_ones().into(),
        (Builtin::Gcd, _) => gcd(number(0)?, number(1)?)?,
        (Builtin::Steps, _) => return arrays::steps(number(0)?),
        (Builtin::Distances | Builtin::Components, _) => {
            return grids::search(builtin, arguments, None).map_err(|error| error.to_string());
        }
        (Builtin::GraphDistances(orientation), _) => {
            let graph = Graph::new(&arguments[0], &arguments[1], orientation);
            let distances = graph.and_then(|mut graph| graph.distances(&arguments[2]));
            return distances.map_err(|error| error.to_string());
        }
        (Builtin::Adjacency(orientation), _) => {
            return adjacency(&arguments[0], &arguments[1], orientation);
        }
        (Builtin::DistinctRows, _) => arrays::distinct_rows(&arguments[0])?.into(),
        (Builtin::Concat, _) => return arrays::concat(&arguments[0], &arguments[1]),
        (Builtin::Slice, count) => {
            let to = (count > 2).then(|| number(2)).transpose()?;
            let part = arrays::slice(items()?.len(), number(1)?, to)?;
            return items()?.slice(part).to_data();
        }
        (Builtin::Group, _) => return arrays::group(&arguments[0], number(1)?, number(2)?),
        (Builtin::Text, _) => return Ok(arguments[0].clone()),
    }))
}

/// The position of the first element that equals `wanted`.
fn find(array: &Data, wanted: &Data) -> Result<Option<Data>, &'static str> {
    let mut found = None;
    arrays::each_match(array, wanted, &mut Vec::new(), &mut |indices| {
        found = Some(arrays::position(indices));
        false
    })?;
    Ok(found)
}
