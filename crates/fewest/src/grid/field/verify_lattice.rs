//! A proof of a field on any lattice. It takes the list of offsets and lengths from the graph, and
//! works out the rest by itself.
//!
//! Where steps may be free, Bellman's equation has false solutions. So this shows that no step
//! lowers a distance, and that a chain of exact steps from a source leads to every reached cell.

use super::FieldBuilder;
use super::verify::exceeds;
use crate::Error;
use crate::base::memory::filled;
use crate::grid::map::{Cell, Corners, Distance, Edge, Graph, Neighbourhood, Pay};

/// The proof sums in another order than the kernels may.
const SLACK: f64 = 1e-13;

pub(super) fn prove(
    question: &FieldBuilder,
    graph: &Graph,
    distance: impl Fn(Cell) -> Option<Distance>,
) -> Result<(), Error> {
    let grid = &question.grid;
    let wrong = |cell: Cell, why: String| {
        let [layer, row, col] = grid.voxel(cell);
        let layer = grid.layers().map_or(String::new(), |_| format!("{layer},"));
        let found = distance(cell).map_or("unreached".into(), |found| found.to_string());
        Err(Error::Unverified(format!("cell {layer}{row},{col} is {found}, but {why}")))
    };
    let is_beyond = |offer, slack| question.within.is_some_and(|it| exceeds(offer, it, slack));
    let mut is_proved = filled(grid.len(), false)?;
    let mut offers: Vec<_> =
        question.sources.iter().map(|it| (it.cell, it.head_start, 0.0)).collect();
    let mut unscanned = Vec::new();
    loop {
        for (cell, offer, size) in offers.drain(..) {
            let is_above = |one: Distance, other: Distance| match (one, other) {
                (Distance::Whole(one), Distance::Whole(other)) => one > other,
                _ => one.to_f64() - other.to_f64() > SLACK * other.to_f64().abs().max(size),
            };
            match distance(cell) {
                None if is_beyond(offer, -SLACK) => {}
                Some(found) if is_above(offer, found) => {}
                Some(found) if !is_above(found, offer) && !is_beyond(found, 0.0) => {
                    if !std::mem::replace(&mut is_proved[grid.index(cell)], true) {
                        unscanned.push((cell, found));
                    }
                }
                _ => return wrong(cell, format!("its neighbours make it {offer}")),
            }
        }
        let Some((cell, before)) = unscanned.pop() else { break };
        let parity = graph.staggered_axis.map_or(0, |axis| grid.voxel(cell)[axis] % 2);
        for (to, cost) in graph.edges[parity].iter().filter_map(|edge| step(question, cell, edge)) {
            let offer = match (before, cost) {
                (Distance::Whole(before), Distance::Whole(cost)) => {
                    before.saturating_add(cost).into()
                }
                _ => (before.to_f64() + cost.to_f64()).into(),
            };
            offers.push((to, offer, before.to_f64().abs()));
        }
    }
    let mut unproved =
        (0..grid.len()).filter(|&index| !is_proved[index]).map(|index| grid.cell(index));
    match unproved.find(|&cell| distance(cell).is_some()) {
        Some(cell) => wrong(cell, "no way from a source costs that".into()),
        None => Ok(()),
    }
}

/// Where the flood's step lands and what it costs, if it is allowed.
fn step(question: &FieldBuilder, from: Cell, edge: &Edge) -> Option<(Cell, Distance)> {
    let FieldBuilder { grid, lattice, .. } = question;
    let (start, shape, wraps) = (grid.voxel(from), grid.shape(), lattice.wrap.axes());
    let free = |offset: [i32; 3]| {
        let voxel = [0, 1, 2].map(|axis| {
            let index = start[axis] as i64 + i64::from(offset[axis]);
            (if wraps[axis] { index.rem_euclid(shape[axis] as i64) } else { index }) as usize
        });
        let is_inside = (0..3).all(|axis| voxel[axis] < shape[axis]);
        is_inside.then(|| (voxel[0] * shape[1] + voxel[1], voxel[2])).filter(|&it| grid.is_free(it))
    };
    let [deep, down, right] = edge.offset;
    let to = free(edge.offset)?;
    let is_jump = edge.offset.iter().any(|change| change.abs() > 1);
    let mut crossed = None;
    if is_jump && lattice.neighbourhood == Some(Neighbourhood::Sixteen) {
        let far = [0, down - down / 2, right - right / 2];
        crossed = Some([free([0, down / 2, right / 2])?, free(far)?]);
    } else if !is_jump && lattice.hex_layout().is_none() && lattice.corners != Corners::Both {
        let sides = [[0, down, 0], [0, 0, right]];
        let rest = [[deep, 0, 0], [deep, down, 0], [deep, 0, right], [0, down, right]];
        let walls = |cells: &[[i32; 3]]| cells.iter().filter(|&&it| free(it).is_none()).count();
        let allowed = usize::from(lattice.corners == Corners::One);
        if walls(&sides) > allowed || (deep != 0 && walls(&rest) > 0) {
            return None;
        }
    }
    let (left, entered) = if question.backward { (to, from) } else { (from, to) };
    let length = lattice.row_sides.as_ref().map_or(edge.length.to_f64(), |sides| {
        let mean = |axis: usize| f64::midpoint(sides[from.0][axis], sides[to.0][axis]);
        (f64::from(down) * mean(0)).hypot(f64::from(right) * mean(1))
    });
    let mut paid = vec![entered];
    paid.extend((lattice.pay == Pay::Mean).then_some(left));
    paid.extend(crossed.into_iter().flatten());
    if let (&[_], Distance::Whole(price), Distance::Whole(length)) =
        (&paid[..], grid.price(entered)?, edge.length)
    {
        return Some((to, price.saturating_mul(length).into()));
    }
    let prices = paid.iter().filter_map(|&cell| grid.price(cell)).map(Distance::to_f64);
    let cost = prices.sum::<f64>() / paid.len() as f64 * length;
    let Some(climb) = &lattice.climb else { return Some((to, cost.into())) };
    let rise = climb.heights[grid.index(entered)] - climb.heights[grid.index(left)];
    let vertical = match rise / length {
        0.0.. => climb.uphill * rise,
        slope if slope < climb.steep => climb.downhill * -rise,
        _ => climb.downhill * rise,
    };
    Some((to, (cost + (climb.flat * length + vertical).max(0.0)).into()))
}
