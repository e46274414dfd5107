//! Every search for a route, against the generic search.

use fastrand::Rng;

use super::hierarchy::HierarchySearch;
use super::router::Preprocessing;
use super::run::Query;
use super::{Route, Router};
use crate::grid::map::{Cell, Corners, Distance, Grid, Lattice, Moves, Steps, Wrap};
use crate::grid::testing::{
    any_grid, any_lattice, any_square_lattice, any_steps, assert_agrees, cells, free_cell, replay,
    uniform_grid,
};
use crate::{Error, Search, Simd, StopReason, Watch};

fn router(grid: &Grid, steps: Steps, work_limit: Option<usize>) -> Router {
    Router { work_limit, ..grid.router().moves(steps.moves).cut_corners(steps.corners) }
}

fn check(router: &Router, route: Option<Route>, starts: &[Cell], goals: &[Cell], seed: u64) {
    let walk = router.grid.walk(router.steps().moves, router.steps().corners);
    let plain = Search::new(&walk).dijkstra(starts.to_vec(), |cell| goals.contains(cell)).unwrap();
    assert_agrees(
        route.as_ref().map(|route| route.cost),
        plain.plan().map(|plan| plan.cost()),
        seed,
    );
    if let Some(Route { cost, path }) = route {
        assert!(starts.contains(&path[0]) && goals.contains(&path[path.len() - 1]), "seed {seed}");
        assert_agrees(Some(cost), Some(replay(&router.grid, router.steps(), &path)), seed);
    }
}

#[test]
fn each_search_gives_a_legal_route_of_the_least_cost() {
    for seed in 0..1500 {
        let mut rng = Rng::with_seed(seed);
        let grid = if seed % 2 == 0 { uniform_grid(&mut rng) } else { any_grid(&mut rng) };
        let work_limit = [Some(usize::MAX), Some(usize::MAX), Some(0), None][rng.usize(0..4)];
        let router = router(&grid, any_steps(&mut rng), work_limit);
        for _ in 0..4 {
            let (from, to) = (free_cell(&mut rng, &grid), free_cell(&mut rng, &grid));
            check(&router, router.route(from, to).unwrap(), &[from], &[to], seed);
        }
    }
}

#[test]
fn a_hierarchy_and_landmarks_keep_routes_optimal() {
    let mut hierarchies = 0;
    for seed in 0..900 {
        let mut rng = Rng::with_seed(seed);
        let grid = uniform_grid(&mut rng);
        let router = router(&grid, any_steps(&mut rng), Some(usize::MAX));
        let landmarks = router.landmarks().unwrap().filter(|_| seed % 4 > 0);
        let built = Preprocessing { landmarks, ..router.cached_preprocessing() };
        hierarchies += usize::from(built.hierarchy.is_some());
        for _ in 0..8 {
            let (from, to) = (free_cell(&mut rng, &grid), free_cell(&mut rng, &grid));
            let found = router.search(&mut Query::new(&[from], &[to], built, true)).unwrap();
            let plain = router.route(from, to).unwrap();
            assert_eq!(found.as_ref().map(|it| it.cost), plain.map(|it| it.cost), "seed {seed}");
            check(&router, found, &[from], &[to], seed);
        }
    }
    assert!((300..600).contains(&hierarchies), "{hierarchies}");
}

#[test]
fn every_vector_level_crosses_the_core_by_the_same_path() {
    let mut rng = Rng::with_seed(0);
    let free: Vec<bool> = (0..3600).map(|index| index % 3599 == 0 || rng.u32(0..8) > 0).collect();
    let grid = Grid::from_cells(60, 60, &free, |free| free).unwrap();
    let router = grid.router().moves(Moves::Octile);
    let (landmarks, hierarchy) =
        (router.landmarks().unwrap(), router.hierarchy().unwrap().unwrap());
    let found = |simd| {
        let mut search = HierarchySearch::new(hierarchy).unwrap();
        search.simd = simd;
        let found = hierarchy.search(((0, 0), (59, 59)), landmarks, &mut search, true);
        let found = found.unwrap().unwrap().unwrap();
        (found.cost, found.into_path(router.steps()))
    };
    assert!(landmarks.is_some());
    assert!(Simd::supported().all(|simd| found(simd) == found(Simd::Scalar)));
}

#[test]
fn a_path_too_long_for_landmarks_has_its_exact_cost() {
    // A serpent three cells wide, alone or beside a larger room that sets the scale of keys.
    for room in [0, 600] {
        let is_free = |(row, col): Cell| match (row, col) {
            (_, 401..) => col > 401,
            _ => row % 4 < 3 || (col + if row % 8 == 3 { 0 } else { 400 }) / 3 == 400 / 3,
        };
        let cols = 401 + room;
        let free: Vec<bool> = (0..600 * cols).map(|at| is_free((at / cols, at % cols))).collect();
        let grid = Grid::from_cells(600, cols, &free, |free| free).unwrap();
        let router = grid.router().moves(Moves::Octile);
        let expected = router.route((0, 0), (598, 200)).unwrap().unwrap().cost;
        assert!(expected.to_f64() > 50_000.0);
        router.landmarks().unwrap();
        assert!(router.cached_preprocessing().hierarchy.is_some());
        assert_eq!(router.costs(&[((0, 0), (598, 200))]).unwrap(), [Some(expected)]);
        assert_eq!(router.engine().contains("subgoal"), room == 0);
    }
}

#[test]
fn the_nearest_of_several_ends_is_chosen() {
    for seed in 0..400 {
        let mut rng = Rng::with_seed(seed);
        let grid = any_grid(&mut rng);
        let router = router(&grid, any_steps(&mut rng), None);
        let [starts, goals]: [Vec<Cell>; 2] = [4, 30]
            .map(|most| (0..rng.usize(1..most)).map(|_| free_cell(&mut rng, &grid)).collect());
        check(&router, router.nearest(&starts, &goals).unwrap(), &starts, &goals, seed);
        check(&router, router.nearest(&goals, &starts).unwrap(), &goals, &starts, seed);
    }
}

#[test]
fn a_batch_gives_the_same_routes_on_any_number_of_threads() {
    for seed in 0..12 {
        let mut rng = Rng::with_seed(seed);
        let (grid, steps) = (any_grid(&mut rng), any_steps(&mut rng));
        let pairs: Vec<_> =
            (0..300).map(|_| (free_cell(&mut rng, &grid), free_cell(&mut rng, &grid))).collect();
        let [one, three] = [1, 3].map(|threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| router(&grid, steps, None).routes(&pairs).unwrap())
        });
        assert_eq!(one, three, "seed {seed}");
        for (route, (from, to)) in one.into_iter().zip(pairs).take(20) {
            check(&router(&grid, steps, None), route, &[from], &[to], seed);
        }
    }
}

#[test]
fn an_open_route_keeps_within_a_cell_of_the_straight_line() {
    let grid = Grid::from_cells(40, 40, &[true; 1600], |free| free).unwrap();
    let mut rng = Rng::with_seed(0);
    for _ in 0..500 {
        let (from, to) = (free_cell(&mut rng, &grid), free_cell(&mut rng, &grid));
        let route = router(&grid, any_steps(&mut rng), None).route(from, to).unwrap().unwrap();
        let offset = |cell: Cell| (cell.0 as f64 - from.0 as f64, cell.1 as f64 - from.1 as f64);
        let (down, right) = offset(to);
        for (row, col) in route.path.into_iter().map(offset) {
            assert!((row * right - col * down).abs() <= 0.71 * down.hypot(right));
        }
    }
}

#[test]
fn a_cost_past_63_bits_is_an_error() {
    for prices in [[1 << 62; 3], [1, 1 << 62, i64::MAX]] {
        let router = Grid::from_prices(1, 3, &prices).unwrap().router();
        assert_eq!(router.route((0, 0), (0, 1)).unwrap().unwrap().cost, Distance::Whole(1 << 62));
        assert_eq!(router.route((0, 0), (0, 2)), Err(Error::Overflow));
    }
}

#[test]
fn no_answer_depends_on_landmarks_from_an_earlier_batch() {
    for seed in 0..200 {
        let mut rng = Rng::with_seed(seed);
        let mut grid = uniform_grid(&mut rng);
        if seed % 2 == 0 {
            let prices: Vec<f64> =
                cells(&grid).map(|cell| if grid.is_free(cell) { 0.1 } else { 0.0 }).collect();
            grid = Grid::from_prices(grid.rows(), grid.cols(), &prices).unwrap();
        }
        let steps = any_steps(&mut rng);
        let pairs: Vec<_> =
            (0..8).map(|_| (free_cell(&mut rng, &grid), free_cell(&mut rng, &grid))).collect();
        let [fresh, used] = [(); 2].map(|()| router(&grid, steps, None));
        assert!(
            used.landmarks().unwrap().is_some() || used.cached_preprocessing().hierarchy.is_some()
        );
        assert_eq!(used.costs(&pairs), fresh.costs(&pairs), "seed {seed}");
        assert_eq!(used.routes(&pairs), fresh.routes(&pairs), "seed {seed}");
        let (from, to) = pairs[0];
        assert_eq!(used.route(from, to), fresh.route(from, to), "seed {seed}");
    }
}

#[test]
fn the_searches_that_answered_are_the_ones_named() {
    let grid = Grid::from_rows(&[".#.#.", "...#."]).unwrap();
    let router = grid.router();
    router.landmarks().unwrap();
    assert_eq!(router.engine(), "none");
    router.route((0, 0), (0, 2)).unwrap();
    assert_eq!(router.engine(), "jump point search");
    router.costs(&[((0, 0), (0, 2)), ((0, 0), (0, 4)), ((1, 0), (1, 2))]).unwrap();
    let all = "connected components, straight line, jump point search, contracted subgoal graph";
    assert_eq!(router.engine(), all);

    let priced = Grid::from_rows(&[".9.", "..."]).unwrap();
    for (work_limit, name) in [(None, "A*"), (Some(0), "distance field")] {
        let router = Router { work_limit, ..priced.router() };
        router.route((0, 0), (0, 2)).unwrap();
        assert_eq!(router.engine(), name);
    }
}

#[test]
fn a_search_that_declines_says_why() {
    let blocked = "straight line: the line is blocked, or may not be the cheapest path";
    let grid = Grid::from_rows(&[".#....", "......"]).unwrap();
    let router = Router { work_limit: Some(0), ..grid.router() };
    assert!(router.declined().is_empty());
    router.route((0, 0), (0, 2)).unwrap();
    assert_eq!(router.declined(), [blocked, "jump point search: it reached its work limit"]);

    let router = router.lattice(&Lattice::default().wrap(Wrap::X));
    router.route((0, 0), (0, 2)).unwrap();
    assert_eq!(router.declined(), [blocked, "A*: it reached its work limit"]);
    assert_eq!(router.engine(), "distance field");

    let router = grid.router().moves(Moves::Eight).cut_corners(Corners::One);
    assert!(router.hierarchy().unwrap().is_none());
    assert_eq!(router.declined(), ["contracted subgoal graph: the moves cut corners"]);
}

#[test]
fn placing_landmarks_can_be_interrupted_and_tried_again() {
    let grid = Grid::from_cells(300, 300, &vec![true; 90_000], |free| free).unwrap();
    let watch = Watch::new();
    watch.interrupt();
    let router = grid.router().moves(Moves::Eight).cut_corners(Corners::One);
    assert!(router.hierarchy().unwrap().is_none());
    let stopped = router.clone().watch(&watch).landmarks().err();
    assert_eq!(stopped, Some(StopReason::Interrupted.into()));
    assert!((1..90_000).contains(&watch.done()), "it stops within the first field");
    assert!(router.landmarks().unwrap().is_some());
}

#[test]
fn a_matrix_equals_the_single_routes_on_any_number_of_threads() {
    let mut hierarchies = 0;
    for seed in 0..240 {
        let rng = &mut Rng::with_seed(seed);
        let (grid, mut lattice) = match seed % 3 {
            0 => (uniform_grid(rng), any_square_lattice(rng)),
            _ => any_lattice(rng, 20),
        };
        if seed % 9 == 0 {
            lattice = lattice.spacing(&[0.3]);
        }
        let mut list =
            || (0..rng.usize(0..24)).map(|_| grid.cell(rng.usize(0..grid.len()))).collect();
        let sources: Vec<Cell> = list();
        let targets = if seed % 2 == 0 { sources.clone() } else { list() };
        let router = || grid.router().lattice(&lattice);
        let [one, three] = [1, 3].map(|threads| {
            let (pool, router) = (rayon::ThreadPoolBuilder::new().num_threads(threads), router());
            let matrix = pool.build().unwrap().install(|| router.matrix(&sources, &targets));
            hierarchies += usize::from(router.engine().contains("subgoal"));
            matrix.unwrap()
        });
        assert_eq!(one, three, "seed {seed}");
        for (row, &from) in sources.iter().enumerate() {
            let field = grid.field_from([from]).lattice(&lattice).compute().ok();
            for (col, &to) in targets.iter().enumerate() {
                let entry = one.get(row * targets.len() + col);
                assert_agrees(
                    entry,
                    field.as_ref().and_then(|it| Some(it.get(to)?.to_f64())),
                    seed,
                );
                let route = router().route(from, to).ok().flatten();
                assert_agrees(entry, route.map(|route| route.cost.to_f64()), seed);
            }
        }
    }
    assert!(hierarchies > 4, "{hierarchies}");
}
