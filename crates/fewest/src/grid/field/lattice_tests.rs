use std::collections::{BTreeSet, HashSet};

use fastrand::Rng;

use super::verify::prove;
use crate::grid::flood::Tuning;
use crate::grid::testing::*;
use crate::grid::*;
use crate::{Error, Simd};

/// Each cell's steps in the direction of travel: the index landed on, and the cost.
type Arcs = Vec<Vec<(usize, f64)>>;

/// The manual's rules, written out again.
fn offsets(lattice: &Lattice, is_volume: bool, [_, row, col]: [usize; 3]) -> Vec<([i32; 3], f64)> {
    let layers = if is_volume { -1..=1 } else { 0..=0 };
    let all = layers.flat_map(|l| (-2..=2).flat_map(move |r| (-2..=2).map(move |c| [l, r, c])));
    let square = |it: [i32; 3]| it[0] * it[0] + it[1] * it[1] + it[2] * it[2];
    let is_hex_step = |layout, [_, r, c]: [i32; 3]| {
        let sign = |index: usize| if index.is_multiple_of(2) { -1 } else { 1 };
        match layout {
            HexLayout::OddR => r.abs() == 1 && c == sign(row),
            HexLayout::EvenR => r.abs() == 1 && c == -sign(row),
            HexLayout::OddQ => c.abs() == 1 && r == sign(col),
            HexLayout::EvenQ => c.abs() == 1 && r == -sign(col),
            HexLayout::Axial => r * c == -1,
        }
    };
    let length = |offset| {
        let exact = f64::from(square(offset)).sqrt();
        match (lattice.neighbourhood.as_ref().unwrap(), square(offset)) {
            (
                Neighbourhood::Square(Moves::Four) | Neighbourhood::Six | Neighbourhood::Hex(_),
                1,
            )
            | (Neighbourhood::Square(Moves::Eight) | Neighbourhood::Eighteen, 1..=2)
            | (Neighbourhood::TwentySix, 1..=3)
            | (Neighbourhood::Knight, 5) => Some(1.0),
            (&Neighbourhood::Hex(layout), 2) if is_hex_step(layout, offset) => Some(1.0),
            (Neighbourhood::Square(Moves::Octile), 1..=3) | (Neighbourhood::Sixteen, 1 | 2 | 5) => {
                Some(exact)
            }
            _ => None,
        }
    };
    match &lattice.neighbourhood {
        Some(Neighbourhood::Custom(steps)) => {
            steps.iter().map(|it| (it.offset, it.length.to_f64())).collect()
        }
        _ => all.filter_map(|offset| Some((offset, length(offset)?))).collect(),
    }
}

fn arcs(grid: &Grid, lattice: &Lattice) -> Arcs {
    let from_cell = |from: Cell| {
        let voxel = grid.voxel(from);
        let at = |offset: [i32; 3]| {
            let along = |axis: usize| match voxel[axis] as i32 + offset[axis] {
                index if lattice.wrap.axes()[axis] => index.rem_euclid(grid.shape()[axis] as i32),
                index => index,
            };
            grid.cell_at([0, 1, 2].map(|axis| along(axis) as usize))
                .ok()
                .filter(|&it| grid.is_free(it))
        };
        let arc = |(offset @ [l, r, c], mut length): ([i32; 3], f64)| {
            let mut paid = vec![at(offset)?, at([0; 3])?];
            if l.abs().max(r.abs()).max(c.abs()) == 1 && lattice.hex_layout().is_none() {
                let corners =
                    (0..8).map(|bits| [l * (bits & 1), r * (bits >> 1 & 1), c * (bits >> 2)]);
                let walls: HashSet<_> = corners.filter(|&it| at(it).is_none()).collect();
                if walls.len() > [0, 1, 8][lattice.corners as usize] {
                    return None;
                }
            } else if lattice.neighbourhood == Some(Neighbourhood::Sixteen) {
                let crossed = if r.abs() == 2 {
                    [[0, r / 2, 0], [0, r / 2, c]]
                } else {
                    [[0, 0, c / 2], [0, r, c / 2]]
                };
                paid.extend([at(crossed[0])?, at(crossed[1])?]);
            }
            if let Some(sides) = &lattice.spacing {
                let parts = offset.iter().rev().zip(sides.iter().rev());
                let span =
                    parts.map(|(&it, side)| (f64::from(it) * side).powi(2)).sum::<f64>().sqrt();
                length = if lattice.hex_layout().is_some() { sides[0] } else { span };
            }
            let to = grid.index(paid[0]);
            if let Some(sides) = &lattice.row_sides {
                let ([h0, w0], [h1, w1]) = (sides[from.0], sides[paid[0].0]);
                length = (f64::from(r) * (h0 + h1)).hypot(f64::from(c) * (w0 + w1)) / 2.0;
            }
            if lattice.pay == Pay::Enter {
                paid.remove(1);
            }
            let price = paid.iter().map(|&it| grid.price(it).unwrap().to_f64()).sum::<f64>()
                / paid.len() as f64;
            let slope = lattice.climb.as_ref().map_or(0.0, |climb| {
                let rise = climb.heights[to] - climb.heights[grid.index(from)];
                let factor = if rise > 0.0 {
                    6.0
                } else if rise < -0.2125 * length {
                    -1.9998
                } else {
                    1.9998
                };
                0.72 * length + factor * rise
            });
            Some((to, price * length + slope))
        };
        offsets(lattice, grid.layers().is_some(), voxel).into_iter().filter_map(arc).collect()
    };
    cells(grid).map(from_cell).collect()
}

fn reversed(arcs: &Arcs) -> Arcs {
    let mut back = vec![Vec::new(); arcs.len()];
    for (from, steps) in arcs.iter().enumerate() {
        steps.iter().for_each(|&(to, cost)| back[to].push((from, cost)));
    }
    back
}

fn dijkstra(arcs: &Arcs, starts: impl IntoIterator<Item = (usize, f64)>) -> Vec<Option<f64>> {
    let order = |value: f64| if value < 0.0 { !value.to_bits() } else { value.to_bits() | 1 << 63 };
    let entry = |index: usize, value: f64| (order(value), index, value.to_bits());
    let mut open: BTreeSet<_> =
        starts.into_iter().map(|(index, value)| entry(index, value)).collect();
    let mut found = vec![None; arcs.len()];
    while let Some((_, index, bits)) = open.pop_first() {
        if found[index].is_none() {
            found[index] = Some(f64::from_bits(bits));
            open.extend(
                arcs[index].iter().map(|&(to, cost)| entry(to, f64::from_bits(bits) + cost)),
            );
        }
    }
    found
}

fn replay(grid: &Grid, arcs: &Arcs, path: &[Cell]) -> f64 {
    let step = |pair: &[Cell]| {
        let between = arcs[grid.index(pair[0])].iter().filter(|arc| arc.0 == grid.index(pair[1]));
        between.map(|arc| arc.1).reduce(f64::min).expect("a legal step")
    };
    path.windows(2).map(step).sum()
}

#[track_caller]
fn assert_near(found: Option<Distance>, expected: Option<f64>, seed: u64) {
    match (found, expected) {
        (Some(Distance::Real(found)), Some(expected)) => {
            assert!(
                (found - expected).abs() <= 1e-10 * (1.0 + expected.abs()),
                "seed {seed}: {found}, {expected}"
            );
        }
        _ => assert_agrees(found, expected, seed),
    }
}

fn any_question(rng: &mut Rng) -> FieldBuilder {
    let (grid, lattice) = any_lattice(rng, 35);
    let sources: Vec<Source> = (0..rng.u32(1..5))
        .map(|_| match (free_cell(rng, &grid), rng.u32(0..20)) {
            (cell, 0) => Source::new(cell, rng.f64() * 9.0),
            (cell, 1) => Source::new(cell, rng.u64(0..1 << 33)),
            (cell, 2..8) => Source::new(cell, rng.u64(0..12)),
            (cell, _) => cell.into(),
        })
        .collect();
    let question = match rng.u32(0..7) {
        0 => {
            let start = |_| if rng.u32(0..9) == 0 { rng.i32(-30..9).into() } else { f64::INFINITY };
            let mut starts: Vec<f64> = (0..grid.len()).map(start).collect();
            starts[grid.index(sources[0].cell)] = -0.5;
            grid.field_with_starts(&starts).unwrap()
        }
        1..4 => grid.field_from(sources),
        _ => grid.field_to(sources),
    };
    match rng.u32(0..5) {
        0 => question.lattice(&lattice).within(f64::from(rng.u32(0..20)) + 0.123),
        _ => question.lattice(&lattice),
    }
}

#[test]
fn fields_equal_a_plain_dijkstra_and_their_paths_replay() {
    let mut engines = HashSet::new();
    for seed in 0..2500 {
        let rng = &mut Rng::with_seed(seed);
        let mut question = any_question(rng);
        let grid = question.grid.clone();
        let arcs = arcs(&grid, &question.lattice);
        let outward = if question.backward { reversed(&arcs) } else { arcs.clone() };
        let start = |source: &Source| (grid.index(source.cell), source.head_start.to_f64());
        let expected = dijkstra(&outward, question.sources.iter().map(start));
        let within = question.within.map_or(f64::MAX, Distance::to_f64);

        question.tuning = Tuning { simd: Simd::Scalar, ..Tuning::default() };
        let field = question.clone().compute().unwrap();
        engines.insert(field.engine());
        assert_eq!(field.verify(), Ok(()), "seed {seed}");
        for (cell, expected) in cells(&grid).zip(&expected) {
            assert_near(field.get(cell), expected.filter(|&it| it <= within), seed);
        }
        for simd in Simd::supported() {
            let tiles = rng.choice([None, Some(3), Some(1 << 40), Some(1 << 40)]).unwrap();
            question.tuning = Tuning { simd, tiles, ..Tuning::default() };
            let other = question.clone().compute().unwrap();
            engines.insert(other.engine());
            assert!(other.distances() == field.distances(), "seed {seed}, {simd:?}");
        }

        let each: Vec<_> =
            question.sources.iter().take(5).map(|it| dijkstra(&outward, [start(it)])).collect();
        for cell in (0..12).map(|_| free_cell(rng, &grid)) {
            let Some(path) = field.path(cell) else {
                assert_eq!(field.get(cell), None);
                continue;
            };
            let nearest = field.nearest(cell).unwrap();
            let source = question.sources[nearest];
            let ends = if question.backward { (cell, source.cell) } else { (source.cell, cell) };
            assert_eq!((path[0], path[path.len() - 1]), ends, "seed {seed}");
            assert_near(
                field.get(cell),
                Some(source.head_start.to_f64() + replay(&grid, &arcs, &path)),
                seed,
            );
            let index = grid.index(cell);
            let ties = |one: &Vec<Option<f64>>| one[index] == expected[index];
            assert!(
                !each[..nearest.min(5)].iter().any(ties),
                "seed {seed}: an earlier source ties"
            );
        }
    }
    for engine in ["tile sweeps", "BFS", "Dijkstra's algorithm"] {
        assert!(engines.contains(engine), "{engines:?}");
    }
}

#[test]
fn bricks_give_the_fields_that_queues_do() {
    let mut engines = HashSet::new();
    for seed in 0..120 {
        let rng = &mut Rng::with_seed(seed);
        let [layers, rows, cols] = [0; 3].map(|_| rng.choice([1, 9, 16, 17, 31, 33]).unwrap());
        let (density, most) =
            (rng.choice([0.0, 0.3, 0.62]).unwrap(), rng.choice([1, 9, 255]).unwrap());
        let mut prices: Vec<u8> = (0..layers * rows * cols)
            .map(|_| rng.u8(1..=most) * u8::from(rng.f64() >= density))
            .collect();
        prices[0] = 1;
        let grid =
            Grid::from_prices(layers * rows, cols, &prices).unwrap().in_layers(layers).unwrap();
        let late = rng.choice([0, 7, 59_000]).unwrap();
        let sources =
            [0, 40].map(|more| Source::new(free_cell(rng, &grid), late + rng.u32(0..=more)));
        let question = if rng.bool() { grid.field_from(sources) } else { grid.field_to(sources) };
        let moves = rng.choice([Neighbourhood::Six, Neighbourhood::TwentySix]).unwrap();
        let lattice = Lattice::new(moves).cut_corners(Corners::Both);
        let mut question = question.lattice(&if seed % 3 == 0 {
            lattice.spacing(&[2.5, 1.0, 0.7])
        } else {
            lattice
        });
        question.within = rng.choice([None, None, Some((late + 50).into())]).unwrap();
        question.tuning.simd = Simd::Scalar;
        let expected = question.clone().compute().unwrap().into_distances();
        for simd in Simd::supported().skip(1) {
            question.tuning = Tuning {
                simd,
                tiles: rng.choice([None, Some(1 << 40)]).unwrap(),
                ..question.tuning
            };
            let field = question.clone().compute().unwrap();
            engines.insert(field.engine());
            assert!(field.into_distances() == expected, "seed {seed}, {simd:?}");
        }
    }
    assert!(engines.contains("brick sweeps"), "{engines:?}");
}

#[test]
fn routes_equal_a_plain_dijkstra() {
    let mut engines = HashSet::new();
    for seed in 0..1500 {
        let rng = &mut Rng::with_seed(seed);
        let (grid, lattice) = any_lattice(rng, 30);
        let arcs = arcs(&grid, &lattice);
        let hub = free_cell(rng, &grid);
        let others: Vec<Cell> = (0..rng.usize(1..20)).map(|_| free_cell(rng, &grid)).collect();
        let is_start = rng.bool();
        let expected = dijkstra(
            &if is_start { arcs.clone() } else { reversed(&arcs) },
            [(grid.index(hub), 0.0)],
        );
        let pairs: Vec<_> =
            others.iter().map(|&it| if is_start { (hub, it) } else { (it, hub) }).collect();
        let router = grid.router().lattice(&lattice);
        let (batch, costs) = (router.routes(&pairs).unwrap(), router.costs(&pairs).unwrap());
        for (pair, &(from, to)) in pairs.iter().enumerate().take(6) {
            let expected = expected[grid.index(others[pair])];
            assert_near(costs[pair], expected, seed);
            let alone = grid.router().lattice(&lattice);
            for route in [alone.route(from, to).unwrap(), batch[pair].clone()] {
                assert_near(route.as_ref().map(|route| route.cost), expected, seed);
                let Some(Route { cost, path }) = route else { continue };
                assert_eq!((path[0], path[path.len() - 1]), (from, to), "seed {seed}");
                assert_near(Some(cost), Some(replay(&grid, &arcs, &path)), seed);
            }
            engines.insert(alone.engine());
        }
        let nearest = if is_start {
            router.nearest(&[hub], &others)
        } else {
            router.nearest(&others, &[hub])
        };
        let least = others.iter().filter_map(|&it| expected[grid.index(it)]).reduce(f64::min);
        assert_near(nearest.unwrap().map(|route| route.cost), least, seed);
    }
    for engine in ["straight line", "A*", "distance field"] {
        assert!(engines.contains(engine), "{engines:?}");
    }
}

#[test]
fn sparse_volumes_equal_a_plain_dijkstra() {
    let mut engines = HashSet::new();
    for seed in 0..300 {
        let rng = &mut Rng::with_seed(seed);
        let shape = [0; 3].map(|_| rng.choice([1, 2, 9, 17, 24]).unwrap());
        let mut prices = vec![0u8; shape.iter().product()];
        let (mut at, most) = ([0usize; 3], rng.choice([1, 9]).unwrap());
        for _ in 0..=prices.len() / 16 {
            prices[(at[0] * shape[1] + at[1]) * shape[2] + at[2]] = rng.u8(1..=most);
            let axis = rng.usize(0..3);
            at[axis] = (at[axis] + rng.choice([1, shape[axis] - 1]).unwrap()) % shape[axis];
        }
        let grid = Grid::from_prices(shape[0] * shape[1], shape[2], &prices).unwrap();
        let grid = grid.in_layers(shape[0]).unwrap();
        let moves: Neighbourhood =
            rng.choice(["6", "18", "26", "octile"]).unwrap().parse().unwrap();
        let mut lattice = Lattice::new(moves)
            .cut_corners(rng.choice([Corners::No, Corners::Both]).unwrap())
            .pay(rng.choice([Pay::Enter, Pay::Mean]).unwrap());
        if rng.bool() {
            lattice = lattice.spacing(&[4.0, 1.0, 0.7]);
        }
        let arcs = arcs(&grid, &lattice);
        let [hub, one, other] = [0; 3].map(|_| free_cell(rng, &grid));
        for (question, arcs) in
            [(grid.field_from([hub]), arcs.clone()), (grid.field_to([hub]), reversed(&arcs))]
        {
            let field = question.lattice(&lattice).compute().unwrap();
            let expected = dijkstra(&arcs, [(grid.index(hub), 0.0)]);
            cells(&grid)
                .zip(expected)
                .for_each(|(cell, cost)| assert_near(field.get(cell), cost, seed));
            engines.insert(format!("field: {}", field.engine()));
        }
        let router = grid.router().lattice(&lattice);
        let route = router.nearest(&[hub], &[one, other]).unwrap();
        let expected = dijkstra(&arcs, [(grid.index(hub), 0.0)]);
        let least = [one, other].iter().filter_map(|&it| expected[grid.index(it)]).reduce(f64::min);
        assert_near(route.as_ref().map(|route| route.cost), least, seed);
        assert_near(route.map(|route| replay(&grid, &arcs, &route.path).into()), least, seed);
        engines.insert(format!("route: {}", router.engine()));
    }
    assert_eq!(engines.iter().filter(|name| name.contains("free cells")).count(), 2, "{engines:?}");
}

#[test]
fn flee_maps_and_corridors_equal_a_plain_dijkstra() {
    for seed in 0..400 {
        let rng = &mut Rng::with_seed(seed);
        let (grid, lattice) = any_lattice(rng, 20);
        let arcs = arcs(&grid, &lattice);
        let (from, to) = (free_cell(rng, &grid), free_cell(rng, &grid));
        let before = dijkstra(&arcs, [(grid.index(from), 0.0)]);
        let after = dijkstra(&reversed(&arcs), [(grid.index(to), 0.0)]);
        let starts =
            before.iter().enumerate().filter_map(|(index, it)| Some((index, (*it)? * -1.2)));
        let scale = before.iter().flatten().fold(1.0, |most: f64, &it| most.max(it));
        let fled = dijkstra(&arcs, starts);

        let field = grid.field_from([from]).lattice(&lattice).compute().unwrap();
        let flee = field.flee(1.2).unwrap().compute().unwrap();
        let onward = grid.field_to([to]).lattice(&lattice).compute().unwrap();
        let corridor = field.corridor(onward, None).unwrap();
        assert_eq!((flee.verify(), corridor.verify()), (Ok(()), Ok(())), "seed {seed}");
        for (index, cell) in cells(&grid).enumerate() {
            let found = flee.get(cell).map(Distance::to_f64);
            assert_eq!(found.is_some(), fled[index].is_some(), "seed {seed}");
            assert!(
                found.zip(fled[index]).is_none_or(|(a, b)| (a - b).abs() < 1e-10 * scale),
                "seed {seed}"
            );
            let through = before[index].zip(after[index]).map(|(before, after)| before + after);
            assert_near(corridor.get(cell), through, seed);
            assert_near(
                corridor.get(cell),
                corridor.path(cell).map(|it| replay(&grid, &arcs, &it)),
                seed,
            );
        }
    }
}

#[test]
fn the_proof_is_not_fooled_by_free_steps() {
    let grid = Grid::from_rows(&["1111"]).unwrap().with_prices(&[1u8, 5, 0, 0]).unwrap();
    let field = grid.field_from([(0, 0)]).compute().unwrap();
    let proof = |all: [i32; 4]| {
        prove(&field.question, None, &|(_, col)| (all[col] >= 0).then(|| all[col].into()))
    };
    assert_eq!(proof([0, 5, 5, 5]), Ok(()));
    for wrong in [[0, 5, 2, 2], [0, 5, 5, 6], [0, 5, 5, -1], [1, 6, 6, 6], [0, 4, 4, 4]] {
        assert!(matches!(proof(wrong), Err(Error::Unverified(_))), "{wrong:?}");
    }
}

#[test]
fn the_proof_needs_a_cell_that_is_exactly_at_the_cutoff() {
    let grid = Grid::from_rows(&["111"]).unwrap();
    let question = grid.field_from([(0, 0)]).lattice(&Lattice::default().wrap(Wrap::Y)).within(2);
    let proof =
        |last| prove(&question, None, &|(_, col)| (col <= last).then(|| (col as u64).into()));
    assert_eq!(proof(2), Ok(()));
    assert!(matches!(proof(1), Err(Error::Unverified(_))));
}

#[test]
fn sums_that_pass_63_bits_are_errors() {
    let lattice = Lattice::new(Neighbourhood::Hex(HexLayout::Axial));
    for (price, last) in
        [(1 << 30, Ok(3 << 30)), (1 << 61, Ok(3 << 61)), (1u64 << 62, Err(Error::Overflow))]
    {
        let grid = Grid::from_prices(1, 4, &[price; 4]).unwrap();
        let field = grid.field_from([(0, 0)]).lattice(&lattice).compute();
        let route = grid.router().lattice(&lattice).route((0, 0), (0, 3));
        let expected = last.map(|last| Some(Distance::Whole(last)));
        assert_eq!(field.map(|field| field.get((0, 3))), expected);
        assert_eq!(route.map(|route| Some(route?.cost)), expected);
    }
    let grid = Grid::from_prices(1, 30, &[1e307; 30]).unwrap();
    assert_eq!(grid.field_from([(0, 0)]).lattice(&lattice).compute().err(), Some(Error::Overflow));
}
