//! Smooths a route by string pulling: straight segments between the centres of cells replace runs
//! of steps.
//!
//! From each waypoint, a galloping search finds a far cell of the path that a segment may reach. The
//! time is the length of the path times its logarithm. Plain twin: `smooth_tests.rs`.

use super::router::Router;
use super::waypoints::Route;
use crate::base::Error;
use crate::grid::map::{Cell, Corners, Distance, Graph, Moves, Neighbourhood, Voxel};

/// A segment along a run of equal steps must not lose to them through rounding.
const TOLERANCE: f64 = 1.0 + 1e-12;

impl Router {
    /// Replaces runs of a route's steps with straight segments that touch no wall and cost no more.
    /// The result's path lists the ends of the segments. A segment costs the price integrated along
    /// it, and obeys the corner rule where it passes exactly through a corner.
    ///
    /// Set `has_body` if the walls were thickened for a body. Each segment then stays between the
    /// centres of free cells, where the body is known to fit.
    ///
    /// ```
    /// use fewest::grid::Grid;
    ///
    /// let router = Grid::from_rows(&["....."; 4])?.router();
    /// let smooth = router.smooth(&router.route((0, 0), (3, 4))?.expect("a route"), false)?;
    /// assert_eq!((smooth.cost, smooth.path), (5.0.into(), vec![(0, 0), (3, 4)]));
    /// # Ok::<(), fewest::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::Invalid`] for hexes, knights and custom moves, or if the route is not on this map.
    pub fn smooth(&self, route: &Route, has_body: bool) -> Result<Route, Error> {
        let smoother = Smoother::new(self, has_body)?;
        route.path.iter().try_for_each(|&cell| self.grid.check(cell))?;
        let graph = smoother.graph;
        let voxels: Vec<Voxel> =
            route.path.iter().map(|&it| graph.voxel(self.grid.index(it))).collect();
        let mut costs = vec![0.0];
        for &[from, to] in voxels.array_windows() {
            let step = smoother.step_cost(from, to);
            let step =
                step.ok_or_else(|| Error::Invalid("the route is not made of steps".into()))?;
            costs.push(costs[costs.len() - 1] + step);
        }

        // Each waypoint is an index in the path, with the cost of the segment that ends there.
        let mut waypoints = vec![(0, 0.0)];
        let mut start = 0;
        while start + 1 < voxels.len() {
            let cost = |end: usize| {
                smoother.shortcut(voxels[start], voxels[end], costs[end] - costs[start])
            };
            let first = (start + 1, costs[start + 1] - costs[start]);
            let mut end = farthest(first, voxels.len() - 1, cost);
            // The search can stop short at a corner that a later cell of the path is clear of.
            while let [.., (before, _), (_, last)] = waypoints[..]
                && let Some(cost) = smoother.shortcut(voxels[before], voxels[end.0], last + end.1)
            {
                waypoints.pop();
                end.1 = cost;
            }
            waypoints.push(end);
            start = end.0;
        }
        let cost = self.scaled(Distance::Real(waypoints.iter().map(|it| it.1).sum()));
        let path: Vec<Cell> =
            waypoints.iter().filter_map(|it| route.path.get(it.0).copied()).collect();
        Ok(Route { cost: Distance::Real(cost.to_f64().min(route.cost.to_f64())), path })
    }
}

/// Finds an index up to `last` that has a `cost` while the next has none, starting from `found`.
fn farthest(
    mut found: (usize, f64),
    last: usize,
    cost: impl Fn(usize) -> Option<f64>,
) -> (usize, f64) {
    let (mut stride, mut blocked) = (1, None);
    while found.0 + 1 < blocked.unwrap_or(last + 1) {
        let index = blocked.map_or(last.min(found.0 + stride), |end| found.0.midpoint(end));
        match cost(index) {
            Some(cost) => (found, stride) = ((index, cost), 2 * stride),
            None => blocked = Some(index),
        }
    }
    found
}

struct Smoother<'a> {
    graph: &'a Graph,
    corners: Corners,
    has_body: bool,
    /// The sides of a cell.
    sides: [f64; 3],
    /// If diagonal steps have length 1, the most axes that one of them changes.
    unit_diagonals: Option<f64>,
}

impl<'a> Smoother<'a> {
    fn new(router: &'a Router, has_body: bool) -> Result<Self, Error> {
        use Neighbourhood::*;
        let lattice = &router.lattice;
        let unit_diagonals = match lattice.neighbourhood {
            Some(Hex(_) | Knight | Custom(_)) => {
                let why = "only a route on squares or cubes can be smoothed, and not one of hexes, knights or custom moves";
                return Err(Error::Invalid(why.into()));
            }
            Some(Square(Moves::Eight) | Eighteen) => Some(2.0),
            Some(TwentySix) => Some(3.0),
            _ => None,
        };
        let sides = lattice.sides(router.grid.layers().is_some())?;
        Ok(Self {
            graph: &router.lattice_search()?.graph,
            corners: lattice.corners,
            has_body,
            sides: sides.unwrap_or([1.0; 3]),
            unit_diagonals: unit_diagonals.filter(|_| sides.is_none()),
        })
    }

    fn step_cost(&self, from: Voxel, to: Voxel) -> Option<f64> {
        let graph = self.graph;
        let offset = [0, 1, 2].map(|axis| to[axis] as i32 - from[axis] as i32);
        let edges = || graph.edges[0].iter();
        let across_seam = || edges().find(|edge| graph.shifted(from, edge.offset) == Some(to));
        let edge = edges().find(|edge| edge.offset == offset).or_else(across_seam)?;
        Some(graph.cost(graph.index(from), edge, graph.index(to)).to_f64())
    }

    /// The cost of the segment between two cells, if it is allowed and costs at most `limit`.
    fn shortcut(&self, from: Voxel, to: Voxel, limit: f64) -> Option<f64> {
        let (graph, segment) = (self.graph, Segment::new(from, to));
        // A longer segment on a map that wraps would be taken to cross the seam.
        if graph.gaps(from, to) != segment.gaps || !self.is_clear(&segment) {
            return None;
        }
        let prices = &graph.grid.prices;
        let mut cost = self.climb_cost(&segment);
        if prices.are_uniform() && graph.row_sides.is_none() {
            cost += prices.least.to_f64() * self.length(&segment, from);
        } else {
            for (cell, share, _) in segment.pieces(Borders::OfCells) {
                cost +=
                    share * prices.get(graph.index(cell)).to_f64() * self.length(&segment, cell);
            }
        }
        (cost <= limit * TOLERANCE).then_some(cost)
    }

    fn is_clear(&self, segment: &Segment) -> bool {
        let is_free = |cell, axes| self.graph.is_free(segment.advanced(cell, axes));
        if self.has_body {
            let axes = segment.changed_axes();
            let corners = || (0..8).filter(move |corner| corner & !axes == 0);
            return segment
                .pieces(Borders::OfCentres)
                .all(|(cell, ..)| corners().all(|it| is_free(cell, it)));
        }
        segment.pieces(Borders::OfCells).all(|(cell, _, crossed)| {
            let beside = (1..crossed).filter(|axes| axes & !crossed == 0);
            let walls = || beside.filter(|&axes| !is_free(cell, axes)).count();
            let passes_corner = || match self.corners {
                Corners::No => walls() == 0,
                Corners::One => walls() <= 1,
                Corners::Both => true,
            };
            self.graph.is_free(cell) && (crossed.count_ones() < 2 || passes_corner())
        })
    }

    /// The length that the whole segment would have if all its cells had the size of `cell`.
    #[inline]
    fn length(&self, segment: &Segment, [_, row, _]: Voxel) -> f64 {
        let own_sides = self.graph.row_sides.as_ref().map(|all| [0.0, all[row][0], all[row][1]]);
        let sides = own_sides.unwrap_or(self.sides);
        let [deep, down, across] = [0, 1, 2].map(|axis| segment.gaps[axis] as f64 * sides[axis]);
        match self.unit_diagonals {
            Some(axes) => deep.max(down).max(across).max((deep + down + across) / axes),
            None => (deep * deep + down * down + across * across).sqrt(),
        }
    }

    /// The cost of the slopes. The height is interpolated wherever the segment passes between the
    /// centres of two cells. It is NaN if one of them has no height.
    fn climb_cost(&self, segment: &Segment) -> f64 {
        let (graph, Segment { from, gaps, signs }) = (self.graph, segment);
        let Some(climb) = &graph.climb else { return 0.0 };
        let (long, short) = if gaps[1] >= gaps[2] { (1, 2) } else { (2, 1) };
        let steps = gaps[long];
        let (mut cost, mut last) = (0.0, climb.heights[graph.index(*from)]);
        for step in 1..=steps {
            let (aside, rest) = (step * gaps[short] / steps, step * gaps[short] % steps);
            let mut cell = *from;
            cell[long] = from[long].wrapping_add_signed(signs[long] * step as isize);
            cell[short] = from[short].wrapping_add_signed(signs[short] * aside as isize);
            let near = climb.heights[graph.index(cell)];
            let far =
                climb.heights[graph.index(segment.advanced(cell, u8::from(rest > 0) << short))];
            let height = near + (far - near) * rest as f64 / steps as f64;
            if !height.is_finite() {
                return f64::NAN;
            }
            cost += climb.cost(height - last, self.length(segment, cell) / steps as f64);
            last = height;
        }
        cost
    }
}

/// A straight line between the centres of two cells.
struct Segment {
    from: Voxel,
    gaps: Voxel,
    signs: [isize; 3],
}

/// The planes at which a segment is cut into pieces.
#[derive(Clone, Copy)]
enum Borders {
    /// Those between cells. A piece lies in one cell.
    OfCells = 1,
    /// Those through the centres. A piece lies between one cell's centre and those ahead of it.
    OfCentres = 2,
}

impl Segment {
    fn new(from: Voxel, to: Voxel) -> Self {
        let signs = [0, 1, 2].map(|axis| to[axis].cmp(&from[axis]) as isize);
        Self { from, gaps: [0, 1, 2].map(|axis| from[axis].abs_diff(to[axis])), signs }
    }

    fn changed_axes(&self) -> u8 {
        (0..3).map(|axis| u8::from(self.gaps[axis] > 0) << axis).sum()
    }

    /// The cell that is one further along each of the axes whose bits are set.
    #[inline(always)]
    fn advanced(&self, cell: Voxel, axes: u8) -> Voxel {
        let step = |axis: usize| self.signs[axis] * isize::from(axes >> axis & 1);
        [0, 1, 2].map(|axis| cell[axis].wrapping_add_signed(step(axis)))
    }

    /// Each piece's cell, its share of the length, and the axes whose borders it ends on.
    #[inline(always)]
    fn pieces(&self, borders: Borders) -> impl Iterator<Item = (Voxel, f64, u8)> {
        // Time is counted in whole units, so that passing through a corner is detected exactly.
        let end = 2 * self.gaps.iter().map(|&gap| gap.max(1) as u64).product::<u64>();
        let periods = self.gaps.map(|gap| end.checked_div(gap as u64).unwrap_or(4 * end));
        let mut next = periods.map(|period| period / 2 * borders as u64);
        let (mut cell, mut now, unit) = (self.from, 0, 1.0 / end as f64);
        std::iter::from_fn(move || {
            let then = next[0].min(next[1]).min(next[2]).min(end);
            let crossed = (0..3).map(|axis| u8::from(next[axis] == then) << axis).sum();
            let piece = (now < end).then(|| (cell, (then - now) as f64 * unit, crossed));
            (0..3).for_each(|axis| next[axis] += u64::from(next[axis] == then) * periods[axis]);
            (cell, now) = (self.advanced(cell, crossed), then);
            piece
        })
    }
}
