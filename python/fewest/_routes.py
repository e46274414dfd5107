"""Routes between cells."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from numpy.typing import NDArray

from . import _arguments
from ._arguments import Cell, Cost, Path, Places
from ._grid import Grid, GridLike, prepare
from ._options import Corners, Length, Moves, StepOptions, Values
from ._ways import Way

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from ._native import _FoundPath, _Route


@dataclass(frozen=True)
class Route(Way):
    """A cheapest path between two cells, from `route`."""

    cost: Cost
    """The sum of the steps' costs: by default, each length times the price of the cell entered."""
    path: list[Cell]
    """The cells in order, both ends included. If it was smoothed, straight lines join them."""
    grid: Grid = field(compare=False)
    """The map that it crosses."""
    _steps: dict[str, Any] | None = field(default=None, compare=False)

    def __repr__(self) -> str:
        ends = f"from {self.path[0]} to {self.path[-1]}"
        return f"<fewest.Route of cost {self.cost}: {len(self.path)} cells {ends}>"

    def _native_path(self) -> "_FoundPath":
        return self.cost, self.grid._flatten(self.path), None, self._steps or {}


def _route(parts: "_Route | None", grid: Grid, steps: dict[str, Any]) -> Route | None:
    return parts and Route(parts[0], grid._unflatten(parts[1]), grid, steps)


def route(
    grid: GridLike,
    start: Places | None = None,
    to: Places | None = None,
    *,
    moves: Moves | None = None,
    cut_corners: Corners | None = None,
    costs: bool | None = None,
    wall: Values = None,
    radius: Length = None,
    smooth: bool = False,
    closest: bool = False,
    **options: "Unpack[StepOptions]",
) -> Route | None:
    """Find a shortest route, or return ``None`` if there is no path.

    `start` and `to` are each a cell, or several for the nearest; by default the map's ``S`` and
    ``G``. The options and errors are those of `field`. A `Grid` caches its preprocessing,
    so keep one for repeated queries.

    `smooth` replaces runs of steps with straight segments that are clear and cost no more. With
    `closest`, a route to a goal that cannot be reached ends as near it as it can, with a warning.
    """
    grid, steps = prepare(grid, (moves, cut_corners, costs, wall, radius), options)
    ends = _arguments.places(start, grid.shape), _arguments.places(to, grid.shape)
    return _route(grid._map.route(*ends, steps, (bool(smooth), bool(closest))), grid, steps)


def routes(
    grid: GridLike,
    queries: Iterable[Places] | Path,
    *,
    moves: Moves | None = None,
    cut_corners: Corners | None = None,
    threads: int | None = None,
    costs: bool | None = None,
    wall: Values = None,
    radius: Length = None,
    smooth: bool = False,
    closest: bool = False,
    **options: "Unpack[StepOptions]",
) -> list[Route | None]:
    """The `route` for each query, on all cores or on `threads`.

    `queries` holds pairs of cells or rows of their numbers, or names a file of them. `moves` is
    octile by default for a Moving AI scenario. Many queries with one start or goal share a field.
    A query with an end on a wall has no route, and gives a warning.
    """
    grid, steps = prepare(grid, (moves, cut_corners, costs, wall, radius), options)
    found = grid._map.routes(
        _arguments.queries(queries), steps, (bool(smooth), bool(closest)), threads
    )
    return [_route(parts, grid, steps) for parts in found]


def route_costs(
    grid: GridLike,
    queries: Iterable[Places] | Path,
    *,
    moves: Moves | None = None,
    cut_corners: Corners | None = None,
    threads: int | None = None,
    costs: bool | None = None,
    wall: Values = None,
    radius: Length = None,
    smooth: bool = False,
    closest: bool = False,
    **options: "Unpack[StepOptions]",
) -> list[Cost | None]:
    """Like `routes`, but returns only the costs, which saves time and memory."""
    grid, steps = prepare(grid, (moves, cut_corners, costs, wall, radius), options)
    return grid._map.route_costs(
        _arguments.queries(queries), steps, (bool(smooth), bool(closest)), threads
    )


def matrix(
    grid: GridLike,
    sources: Places | Path,
    targets: Places | Path | None = None,
    *,
    moves: Moves | None = None,
    cut_corners: Corners | None = None,
    threads: int | None = None,
    costs: bool | None = None,
    wall: Values = None,
    radius: Length = None,
    **options: "Unpack[StepOptions]",
) -> NDArray[Any]:
    """The cost from each source to each target, with a row for each source, on all cores.

    The targets are the sources by default. The array is of the type that `Field.distances` would
    have, with -1 or ``inf`` where there is no way, as from a point on a wall.
    """
    grid, steps = prepare(grid, (moves, cut_corners, costs, wall, radius), options)
    ends = _arguments.places(sources, grid.shape), _arguments.places(targets, grid.shape)
    entries, shape = grid._map.matrix(*ends, steps, threads)
    return entries.reshape(shape)
