//! Smoothed routes, against a sweep that clips each segment to every cell of the map.

use fastrand::Rng;

use crate::grid::testing::{any_lattice, cells, free_cell};
use crate::grid::*;

/// The share of the segment that lies within `reach` of a cell's centre along each axis, if it
/// touches that box at all.
fn share_in(from: [usize; 3], to: [usize; 3], cell: [usize; 3], reach: f64) -> Option<f64> {
    let (mut enters, mut leaves) = (0.0f64, 1.0f64);
    for axis in 0..3 {
        let (gap, change) =
            (cell[axis] as f64 - from[axis] as f64, to[axis] as f64 - from[axis] as f64);
        let [one, other] = [gap - reach, gap + reach].map(|side| side / change);
        (enters, leaves) = (enters.max(one.min(other)), leaves.min(one.max(other)));
    }
    (enters <= leaves).then_some(leaves - enters)
}

#[test]
fn no_segment_touches_a_wall_and_the_cost_never_rises() {
    let (mut shortened, mut integrated) = (0, 0);
    for seed in 0..4000 {
        let rng = &mut Rng::with_seed(seed);
        let (grid, lattice) = any_lattice(rng, 24);
        let (router, has_body) = (grid.router().lattice(&lattice), rng.u32(0..4) == 0);
        let Some(route) = router.route(free_cell(rng, &grid), free_cell(rng, &grid)).unwrap()
        else {
            continue;
        };
        let moves = lattice.neighbourhood.clone().unwrap();
        if matches!(moves, Neighbourhood::Hex(_) | Neighbourhood::Knight | Neighbourhood::Custom(_))
        {
            assert!(router.smooth(&route, has_body).is_err());
            continue;
        }
        let smooth = router.smooth(&route, has_body).unwrap();
        let ends = |path: &[Cell]| (path[0], path[path.len() - 1]);
        assert_eq!(ends(&smooth.path), ends(&route.path), "seed {seed}");
        assert!(smooth.cost.to_f64() <= route.cost.to_f64(), "seed {seed}");
        shortened += usize::from(smooth.cost.to_f64() < 0.999 * route.cost.to_f64());

        // The cost can be checked where a step pays what its line passes over.
        let is_euclidean = lattice.spacing.is_some() || moves == Moves::Octile.into();
        let mut is_integral = is_euclidean && lattice.pay == Pay::Mean && lattice.climb.is_none();
        let mut integral = 0.0;
        for pair in smooth.path.windows(2) {
            let [from, to] = [pair[0], pair[1]].map(|cell| grid.voxel(cell));
            let is_step = route.path.windows(2).any(|step| step == pair);
            is_integral &= !is_step || (lattice.wrap == Wrap::No && lattice.row_sides.is_none());
            let mut touched = Vec::new();
            for cell in cells(&grid) {
                let share = |reach| share_in(from, to, grid.voxel(cell), reach);
                let Some(price) = grid.price(cell) else {
                    let reach = if has_body { 1.0 } else { 0.5 };
                    assert!(is_step || share(reach - 1e-9).is_none(), "seed {seed}");
                    touched.extend((!is_step && share(0.5).is_some()).then_some(cell));
                    continue;
                };
                let mut sides = lattice.sides(grid.layers().is_some()).unwrap().unwrap_or([1.0; 3]);
                if let Some(rows) = &lattice.row_sides {
                    sides[1..].copy_from_slice(&rows[cell.0]);
                }
                let squares =
                    (0..3).map(|it| (from[it].abs_diff(to[it]) as f64 * sides[it]).powi(2));
                integral +=
                    share(0.5).unwrap_or(0.0) * price.to_f64() * squares.sum::<f64>().sqrt();
            }
            // Two walls of one corner lie diagonally across the segment from each other.
            let slope = (to[1] as isize - from[1] as isize).signum()
                * (to[2] as isize - from[2] as isize).signum();
            let squeezes = touched
                .iter()
                .any(|&(row, col)| touched.contains(&(row + 1, col.wrapping_add_signed(-slope))));
            match lattice.corners {
                Corners::No => assert_eq!(touched, [], "seed {seed}"),
                Corners::One => assert!(!squeezes, "seed {seed}"),
                Corners::Both => {}
            }
        }
        if is_integral {
            assert!((integral - smooth.cost.to_f64()).abs() <= 1e-9 * integral, "seed {seed}");
            integrated += 1;
        }
    }
    assert!(shortened > 400 && integrated > 100, "{shortened}, {integrated}");
}

#[test]
fn a_segment_over_an_even_slope_costs_its_length_and_its_rise() {
    let heights: Vec<f64> = (0..20).map(|index| f64::from(index % 5)).collect();
    let lattice = Lattice::new(Moves::Octile).spacing(&[10.0]).climb(Climb::new(heights));
    let router = Grid::from_rows(&["....."; 4]).unwrap().router().lattice(&lattice);
    let smooth = router.smooth(&router.route((0, 0), (3, 4)).unwrap().unwrap(), false).unwrap();
    assert!((smooth.cost.to_f64() - (1.72 * 50.0 + 6.0 * 4.0)).abs() < 1e-9);
}
