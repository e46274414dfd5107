"""Like `peers.py`, for hexes, volumes, cost rasters, flee maps and robots."""

import resource
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import dijkstra3d
import fewest
import numpy as np
import skimage.graph
import tcod.path
from peers import Array, print_row, race

KNIGHT = [(r, c) for r in (-2, -1, 1, 2) for c in (-2, -1, 1, 2) if abs(r) != abs(c)]
AXIAL = [(0, 1), (0, -1), (1, 0), (-1, 0), (-1, 1), (1, -1)]
TCOD_UNREACHED = 2**31 - 1
WAREHOUSE = Path("../shared/data/ros/nav2_warehouse/warehouse.yaml")
rng = np.random.default_rng(1)


def distances(cells: Any, source: Any, **options: Any) -> Array:
    return fewest.field(cells, source, **options).distances


def compare(work: str, theirs: Callable[[], Any], ours: Callable[[], Any]) -> None:
    """Both must give the same distances, where anything huge or -1 stands for none."""
    found = [np.asarray(call(), float) for call in (theirs, ours)]
    expected, actual = (np.where((it >= TCOD_UNREACHED) | (it == -1), np.inf, it) for it in found)
    np.testing.assert_allclose(actual, expected, rtol=1e-4, atol=1e-6, err_msg=work)
    print_row(work, *race([theirs, ours]))


def with_tcod(cells: Array, *lengths: int, **options: Any) -> Any:
    found = tcod.path.maxarray(cells.shape, dtype=np.int32)
    found[0, 0] = 0
    return tcod.path.dijkstra2d(found, cells, *lengths, out=found, **options)


def scattered(shape: tuple[int, ...], walls: float) -> Array:
    free = (rng.random(shape) >= walls).astype(np.uint8)
    free[(slice(4),) * len(shape)] = 1
    return free


def flat_lattices() -> None:
    for name, cells in (
        ("open", scattered((1000, 1000), 0)),
        ("25% walls", scattered((1000, 1000), 0.25)),
    ):
        for moves, offsets, layout in ("hex", AXIAL, "axial"), ("knight", KNIGHT, None):
            edges = np.zeros((5, 5), int)
            edges[tuple(np.transpose(offsets) + 2)] = 1
            ours = partial(distances, cells, (0, 0), moves=moves, layout=layout)
            compare(
                f"{moves.title()}, {name} | tcod", partial(with_tcod, cells, edge_map=edges), ours
            )
        for moves in "4", "8", "octile":
            plain = partial(distances, cells, (0, 0), moves=moves)
            print_row(
                f"Wrapped, {moves}, {name} | unwrapped", *race([plain, partial(plain, wrap="both")])
            )


def volumes() -> None:
    corner, shape = (0, 0, 0), (128, 128, 128)
    prices = rng.integers(1, 10, shape, np.uint8)
    for moves in 6, 26:
        theirs = partial(
            dijkstra3d.distance_field, np.asfortranarray(prices), corner, connectivity=moves
        )
        ours = partial(distances, prices, corner, costs=True, moves=moves, cut_corners="both")
        compare(f"128³, prices 1–9, {moves} moves | dijkstra3d", theirs, ours)
    for name, mask in ("open", scattered(shape, 0)), ("25% walls", scattered(shape, 0.25)):
        theirs = partial(
            dijkstra3d.euclidean_distance_field,
            np.asfortranarray(mask),
            corner,
            anisotropy=(4, 4, 40),
        )
        ours = partial(distances, mask, corner, moves=26, cut_corners="both", spacing=(4, 4, 40))
        compare(f"128³, {name}, 26 moves with spacing | dijkstra3d", theirs, ours)


def tubes(radius: int) -> tuple[Array, Any, Any]:
    """A tree of tubes in 400×500×200 cells, with its root and the tip of its last branch."""
    shape, own = np.array([400, 500, 200]), np.random.default_rng(2)
    mask = np.zeros(shape, bool)
    offsets = np.argwhere(np.ones((2 * radius + 1,) * 3)) - radius
    ball = offsets[(offsets**2).sum(axis=1) <= radius**2]
    centres = [np.array([radius, 250.0, 100.0])]
    for _ in range(50):
        at, heading = centres[own.integers(len(centres))], own.normal(size=3)
        for _ in range(150):
            heading = heading / np.linalg.norm(heading) + own.normal(size=3) / 12
            heading[(at + heading < radius) | (at + heading > shape - radius - 1)] *= -1
            at = np.clip(at + heading, radius, shape - radius - 1)
            centres.append(at)
    for centre in centres:
        mask[tuple((centre.astype(int) + ball).T)] = True
    return mask, tuple(centres[0].astype(int).tolist()), tuple(centres[-1].astype(int).tolist())


def sparse_volumes() -> None:
    sides = (4, 4, 40)
    options: dict[str, Any] = {"moves": 26, "cut_corners": "both", "spacing": sides}
    for radius in 2, 8:
        mask, root, tip = tubes(radius)
        # dijkstra3d always gets the order that it prefers.
        theirs = np.asfortranarray(mask)
        field = partial(dijkstra3d.euclidean_distance_field, theirs, root, anisotropy=sides)
        path = partial(
            dijkstra3d.binary_dijkstra, theirs, root, tip, anisotropy=sides, euclidean_metric=True
        )
        for order, cells in ("C", mask), ("Fortran", theirs):
            name = f"in tubes that fill {mask.mean():.1%}, {order} order | dijkstra3d"
            compare(f"Field {name}", field, partial(distances, cells, root, **options))
            route = partial(fewest.route, cells, root, tip, **options)
            np.testing.assert_allclose(route().cost, field()[tip], rtol=1e-4)  # type: ignore[union-attr]
            print_row(f"Route {name}", *race([path, route]))


def with_scikit_image(prices: Array) -> Any:
    return skimage.graph.MCP_Geometric(prices, sampling=(20, 30)).find_costs([(0, 0)])[0]


def rasters() -> None:
    y, x = np.mgrid[:1500, :1500]
    hills = 6 + 5 * np.sin(x / 90) * np.cos(y / 70) + rng.random(x.shape)
    for name, prices in ("noise", rng.uniform(1, 9, x.shape)), ("hills", hills):
        ours = partial(distances, prices, (0, 0), gis=True, spacing=(20, 30))
        compare(
            f"`gis`, 1500×1500, {name} | scikit-image", partial(with_scikit_image, prices), ours
        )
    degrees = {"transform": (0.001, 0, 15, 0, -0.001, 45), "crs": "EPSG:4326", "gis": True}
    calls: list[Callable[[], Any]] = [
        partial(with_scikit_image, hills),
        lambda: distances(fewest.Grid(hills, **degrees), (0, 0)),  # type: ignore[arg-type]
    ]
    print_row("`gis`, 1500×1500, hills in degrees | scikit-image, on even cells", *race(calls))


def many_points() -> None:
    if not WAREHOUSE.exists():
        return
    free = fewest.Grid.load(WAREHOUSE).free
    cells = np.argwhere(distances(free, (800, 500)) >= 0)
    points = cells[rng.integers(len(cells), size=96)]
    matrix = partial(fewest.matrix, free, points, moves="octile", threads=1)

    def loop() -> Any:
        grid = fewest.Grid(free)
        fields = (fewest.field(grid, point, moves="octile") for point in points)
        return [[field[point] for point in points.tolist()] for field in fields]

    compare("96×96 matrix on the warehouse | a loop of fields", loop, matrix)
    print_row("The same on two threads | one thread", *race([matrix, partial(matrix, threads=2)]))
    print_row("The same with `spacing` | without", *race([matrix, partial(matrix, spacing=0.03)]))

    def routes(**options: Any) -> list[Any]:
        return [
            fewest.route(free, *pair, moves="octile", **options)
            for pair in points.reshape(-1, 2, 2)
        ]

    print_row(
        "48 routes there with `spacing` | without", *race([routes, partial(routes, spacing=0.03)])
    )
    print_row(
        "48 routes there with `smooth` | without", *race([routes, partial(routes, smooth=True)])
    )
    both = [routes(), routes(smooth=True)]
    lengths = [sum(route.cost for route in found) for found in both]
    bends = [sum(len(route.waypoints) - 2 for route in found) for found in both]
    print(f"\nSmoothing saves {1 - lengths[1] / lengths[0]:.1%} of the length; bends: {bends}.")


def games() -> None:
    cells = scattered((50, 80), 0.25)
    options: dict[str, Any] = {"moves": 8, "cut_corners": "both"}

    def their_flee() -> Any:
        found = with_tcod(cells, 5, 5)
        found[found < TCOD_UNREACHED] = found[found < TCOD_UNREACHED] * -6 // 5
        return tcod.path.dijkstra2d(found, cells, 5, 5, out=found)

    def our_flee() -> Array:
        return fewest.field(cells, (0, 0), **options).flee(1.2).distances

    expected = np.where(their_flee() < TCOD_UNREACHED, their_flee() / 5, np.inf)
    np.testing.assert_allclose(our_flee(), expected, atol=1e-9)
    print_row("Flee map, 80×50 | tcod", *race([their_flee, our_flee]))
    flow = race(
        [partial(with_tcod, cells, 1, 1), lambda: fewest.field(cells, (0, 0), **options).directions]
    )
    print_row("Field with `directions`, 80×50 | tcod, without them", *flow)

    large = scattered((1000, 1000), 0.25)
    units = rng.permutation(np.argwhere(distances(large, (0, 0), moves=8) >= 0))[:1000]
    for part, targets in ("directions", units[:1]), ("nearest", units[:20]):
        for moves in "8", "octile":
            flood = partial(fewest.field, large, to=targets, moves=moves)
            calls: list[Callable[[], Any]] = [
                lambda flood=flood: flood().distances,  # type: ignore[misc]
                lambda flood=flood, part=part: getattr(flood(), part),  # type: ignore[misc]
            ]
            print_row(f"Field with `{part}`, {moves}, 25% walls | the field alone", *race(calls))
    flood = partial(fewest.field, fewest.Grid(large), to=(0, 0), moves=8)
    pairs = [(unit, (0, 0)) for unit in units.tolist()]
    alone, walked, batch = race(
        [
            flood,
            lambda: flood().paths(units),
            partial(fewest.route_costs, large, pairs, moves=8, threads=1),
        ]
    )
    print_row("Costs of 1,000 routes to one goal | its field", alone, batch)
    steps = sum(len(path) for path in flood().paths(units) if path is not None)
    print(f"\n`paths` for 1,000 units: {(walked - alone) * 1e6 / steps:.1f} ns a step.")


def inflation() -> None:
    if WAREHOUSE.exists():
        grid = fewest.Grid.load(WAREHOUSE)
        placed = partial(fewest.Grid, grid.free, spacing=grid.resolution, inflate="0.7m")
        source = tuple(np.argwhere(grid.free)[len(np.argwhere(grid.free)) // 2])
        field = partial(distances, placed(), source, moves="octile")
        print_row("Inflating the warehouse | a priced octile field on it", *race([field, placed]))


def memory() -> None:
    code = "import fewest, numpy; fewest.field(numpy.ones((512,) * 3, bool), (0, 0, 0)).distances"
    subprocess.run([sys.executable, "-c", code], check=True)
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024
    print(f"A field of 512³ peaks at {peak / 512**3:.1f} bytes a cell, with its input.")


if __name__ == "__main__":
    print("| Work | Against | Baseline, ms | fewest, ms | Ratio |\n" + "|---" * 5 + "|")
    for suite in (
        memory,
        flat_lattices,
        volumes,
        sparse_volumes,
        rasters,
        many_points,
        inflation,
        games,
    ):
        if suite.__name__ in sys.argv[1:] or not sys.argv[1:]:
            suite()
