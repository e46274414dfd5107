//! The cells that a polygon overlaps while it stands, slides or turns.
//!
//! Two shapes that start apart first meet where a corner of one crosses an edge of the other.

use std::f64::consts::TAU;

/// A polygon that only touches a cell does not overlap it, whichever way a sine rounds.
const HALF_CELL: f64 = 0.5 - 1e-9;

/// An offset to the right and down, in cells.
pub(super) type Point = [f64; 2];

pub(super) struct Polygon(pub(super) Vec<Point>);

#[derive(Clone, Copy)]
pub(super) enum Motion {
    Slide(Point),
    /// A clockwise turn about the origin, in radians.
    Turn(f64),
}

fn minus(one: Point, other: Point) -> Point {
    [one[0] - other[0], one[1] - other[1]]
}

fn dot(one: Point, other: Point) -> f64 {
    one[0] * other[0] + one[1] * other[1]
}

/// This is above 0 if `other` points clockwise of `one`.
fn cross(one: Point, other: Point) -> f64 {
    one[0] * other[1] - one[1] * other[0]
}

impl Polygon {
    /// The polygon whose corners lie ahead and to the left, at a bearing clockwise from north.
    pub(super) fn facing(outline: &[(f64, f64)], bearing: f64) -> Self {
        let (sin, cos) = bearing.sin_cos();
        let point =
            |&(ahead, left): &(f64, f64)| [ahead * sin - left * cos, -ahead * cos - left * sin];
        Self(outline.iter().map(point).collect())
    }

    pub(super) fn crosses_itself(&self) -> bool {
        let separates = |[from, to]: [Point; 2], [one, other]: [Point; 2]| {
            let side = |point| cross(minus(to, from), minus(point, from));
            side(one) * side(other) < 0.0
        };
        let crosses = |edge| edges(&self.0).any(|it| separates(edge, it) && separates(it, edge));
        edges(&self.0).any(crosses)
    }

    /// Whether it overlaps the cell with this centre.
    pub(super) fn overlaps(&self, centre: Point) -> bool {
        let is_in_cell =
            |&corner: &Point| minus(corner, centre).iter().all(|gap| gap.abs() < HALF_CELL);
        let square = square(centre);
        let crosses_cell = |[from, to]: [Point; 2]| {
            edges(&square).any(|edge| Motion::Slide(minus(to, from)).crosses(from, edge))
        };
        // A ray to the right of a point inside crosses an odd number of edges.
        let is_crossed_by_ray = |&[from, to]: &[Point; 2]| {
            (from[1] > centre[1]) != (to[1] > centre[1])
                && (cross(minus(to, from), minus(centre, from)) > 0.0) == (to[1] > from[1])
        };
        edges(&self.0).filter(is_crossed_by_ray).count() % 2 == 1
            || self.0.iter().any(is_in_cell)
            || edges(&self.0).any(crosses_cell)
    }

    /// Whether it overlaps the cell with this centre at some time of `motion`.
    pub(super) fn sweeps(&self, motion: Motion, centre: Point) -> bool {
        let square = square(centre);
        let meets = |corners: &[Point], motion: Motion, other: &[Point]| {
            corners.iter().any(|&corner| edges(other).any(|edge| motion.crosses(corner, edge)))
        };
        self.overlaps(centre)
            || meets(&self.0, motion, &square)
            || meets(&square, motion.reversed(), &self.0)
    }
}

fn square([x, y]: Point) -> [Point; 4] {
    [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]]
        .map(|it| [x + it[0] * HALF_CELL, y + it[1] * HALF_CELL])
}

fn edges(corners: &[Point]) -> impl Iterator<Item = [Point; 2]> {
    (0..corners.len()).map(|index| [corners[index], corners[(index + 1) % corners.len()]])
}

impl Motion {
    fn reversed(self) -> Self {
        match self {
            Self::Slide([x, y]) => Self::Slide([-x, -y]),
            Self::Turn(angle) => Self::Turn(-angle),
        }
    }

    /// Whether it takes `point` across an edge.
    fn crosses(self, point: Point, [start, end]: [Point; 2]) -> bool {
        let along = minus(end, start);
        let is_share = |share: f64| (0.0..=1.0).contains(&share);
        match self {
            Self::Slide(shift) => {
                let (gap, area) = (minus(start, point), cross(shift, along));
                is_share(cross(gap, along) / area) && is_share(cross(gap, shift) / area)
            }
            Self::Turn(angle) => {
                // These shares of the edge lie on the point's circle. They are NaN if none does.
                let squared = dot(along, along);
                let middle = -dot(start, along) / squared;
                let half =
                    ((dot(point, point) - cross(start, along).powi(2) / squared) / squared).sqrt();
                [middle - half, middle + half].into_iter().filter(|&it| is_share(it)).any(|share| {
                    let meeting = [0, 1].map(|axis| start[axis] + share * along[axis]);
                    let turned = cross(point, meeting).atan2(dot(point, meeting));
                    (turned * angle.signum()).rem_euclid(TAU) <= angle.abs()
                })
            }
        }
    }
}
