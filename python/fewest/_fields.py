"""Distance fields."""

import operator
import sys
import warnings
from collections.abc import Iterator
from functools import reduce
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _arguments, _native, _options
from ._arguments import Cell, Cost, FlatCell, Path, Place, Places
from ._errors import warn
from ._grid import Grid, GridLike, prepare
from ._options import Corners, Layer, Length, Moves, StepOptions, Values

if TYPE_CHECKING:
    from typing_extensions import Unpack

if sys.version_info < (3, 12):
    from ._cache import cached_property
else:
    from functools import cached_property


class Field:
    """Each cell's distance from the nearest source, or to the nearest target; from `field`.

    ``field[row, col]`` is one distance, or ``None`` for a wall or an unreached cell. Slices
    and iteration are those of `distances`. The arrays are made when first asked for, and changing
    one changes nothing else.
    """

    def __init__(self, grid: Grid, native: _native.Field) -> None:
        self.grid = grid
        """The map that the field lies on."""
        self._field = native
        self._request: tuple[Any, ...] = ()
        self._flee_factors: tuple[float, ...] = ()

    @cached_property
    def distances(self) -> NDArray[Any]:
        """Every distance. Where a cost may be fractional or a start negative it is float64, with
        ``inf`` for walls and unreached cells. Otherwise it is int32, or int64 if need be, with -1.
        """
        return self._field.distances().reshape(self.grid.shape)

    @cached_property
    def nearest(self) -> NDArray[Any]:
        """Each cell's nearest source, as its label if all are numbers, and otherwise as its index
        in `sources` and `labels`. The first wins a tie.
        An unreached cell has -1, or ``inf`` if any label is negative or fractional."""
        return self._field.nearest().reshape(self.grid.shape)

    @cached_property
    def directions(self) -> NDArray[np.signedinteger[Any]]:
        """A flow field, shaped rows × cols × 2: the change in row and column of the step towards
        the nearest source. It is 0, 0 at that source and where unreached. A volume has one more
        axis and three changes. A step across a wrapped edge is given as an ordinary short step."""
        return self._field.directions().reshape((*self.grid.shape, -1))

    @property
    def sources(self) -> list[Cell | None]:
        """The sources or targets as listed, with ``None`` where `snap` found no cell."""
        return [self.grid._unflatten([cell])[0] if cell else None for cell in self._field.sources()]

    @property
    def labels(self) -> list[str | None] | None:
        """The label of each of `sources`, if they came with any."""
        return self._field.labels()

    @property
    def reached(self) -> int:
        """How many cells have a distance."""
        return self._summary[0]

    @property
    def farthest(self) -> Cell | None:
        """The first cell with the greatest distance."""
        return self._summary[1] and self.grid._unflatten([self._summary[1]])[0]

    @property
    def max(self) -> Cost | None:
        """The greatest distance."""
        return self._summary[1] and self._field.get(self._summary[1])

    def path(self, cell: Place) -> list[Cell] | None:
        """A best path in the direction of travel, both ends included: from the nearest source to
        `cell`, or from `cell` to the nearest target. ``None`` for a wall or an unreached cell."""
        path = self._field.path(self._cell(cell))
        return None if path is None else self.grid._unflatten(path)

    def paths(self, cells: Places) -> list[NDArray[np.intp] | None]:
        """The `path` of each of many cells, as an array with a cell in each row."""
        indices, ends = self._field.paths(_arguments.places(cells, self.grid.shape))
        rows = indices.reshape(-1, len(self.grid.shape))
        return [rows[start:end] if end > start else None for start, end in pairwise([0, *ends])]

    def direction(self, cell: Place) -> tuple[int, ...] | None:
        """One cell's entry in `directions`, or ``None`` where there is no step to take."""
        offset = self._field.offset(self._cell(cell))
        return None if offset is None else tuple(offset[-len(self.grid.shape) :])

    def flee(self, factor: float = 1.2) -> "Field":
        """The flee map: this field again, with each cell started at its distance times -`factor`.
        Its `directions` lead away from the sources, and out of dead ends."""
        fled = Field(self.grid, self._field.flee(factor))
        fled._request, fled._flee_factors = self._request, (*self._flee_factors, factor)
        return fled

    def save(self, path: Path) -> None:
        """Draw a heat map (``.png``) or the wave spreading (``.gif``), or write the distances:
        ``.tif`` or ``.asc`` in the map's place in the world, ``.npy``, ``.csv`` or ``.txt``."""
        self._field.draw(False, path)

    def save_nearest(self, path: Path) -> None:
        """Like `save`, but writes `nearest`."""
        self._field.draw(True, path)

    def __getitem__(self, cell: Place | slice) -> Any:
        parts = cell if isinstance(cell, tuple) else (cell,)
        is_mask = getattr(cell, "dtype", None) == "bool"
        if is_mask or any(isinstance(part, slice) or part is ... for part in parts):
            return self.distances[cell]  # type: ignore[index]
        return self._field.get(self._cell(cell))

    def __iter__(self) -> Iterator[NDArray[Any]]:
        return iter(self.distances)

    def __reduce__(self) -> tuple[Any, ...]:
        # Searching again is about as quick as reading the distances would be.
        return _again, (self.grid, self._request, self._flee_factors)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return (np.array if copy else np.asarray)(self.distances, dtype)

    def __repr__(self) -> str:
        summary = f"{self.reached} reached, max {self.max} at {self.farthest}"
        return f"<fewest.Field of {self.grid._size} cells: {summary}>"

    def _repr_png_(self) -> bytes:
        return self._field.draw(False, None)

    @cached_property
    def _summary(self) -> tuple[int, FlatCell | None]:
        return self._field.summary()

    def _cell(self, place: Any) -> FlatCell:
        """The cell that `place` names. A wall is not an error here, though it has no distance."""
        try:
            row, col = map(operator.index, place)
            rows, cols = self.grid.shape
        except (TypeError, ValueError):
            return self.grid._any_cell(place)
        return (row, col) if 0 <= row < rows and 0 <= col < cols else self.grid._any_cell(place)


def field(
    grid: GridLike,
    sources: Places | Path | None = None,
    *,
    to: Places | Path | None = None,
    moves: Moves | None = None,
    cut_corners: Corners | None = None,
    within: float | str | None = None,
    verify: bool = False,
    costs: bool | None = None,
    wall: Values = None,
    radius: Length = None,
    starts: Layer = None,
    labels: Layer = None,
    flee: float | None = None,
    corridor: bool = False,
    **options: "Unpack[StepOptions]",
) -> Field:
    """Compute the distance of every cell. Time and memory are linear in the cells.

    Args:
        grid: A `Grid`, or cells from which one is made with `costs`, `wall`, `free`, `prices` and
            `radius`.
        sources: A cell, several, a boolean array that marks them, or the ``pathlib.Path`` of a list
            or a raster; by default the map's ``S``. ``{(3, 7): 5}`` starts that source at 5, and so
            does ``(3, 7, 5)`` on a flat map.
        to: Measure to these cells, in place of `sources`. That differs where there are prices,
            slopes or one-way moves.
        starts: A starting value for each cell, in place of `sources`: ``inf`` for none. It may be
            negative.
        labels: Makes each cell that is not 0 or missing a source, and `Field.nearest` its value.
        background: ``"nodata"`` if 0 is a label too, or 0 if it is not. It is needed only where
            missing cells and zeros could each be the background.
        corridor: Give each cell the cost of the best path through it, from `sources` to `to`.
        flee: Return the flee map with this factor, as `Field.flee` does.
        within: Compute distances up to and including this one.
        verify: Check the result with code that is independent of the search.
        moves: 4 (the default), 8, ``"octile"``, 16, ``"hex"`` or ``"knight"``; in a volume 6 (the
            default), 18, 26 or ``"octile"``. Or a list of offsets, or a dict of offset to length.
        layout: The layout of hexagonal cells; by default ``"odd-r"``.
        cut_corners: How many wall corners a diagonal step may touch; by default ``"no"``.
        wrap: Join the left and right edges (``"x"``), the top and bottom (``"y"``), or ``"both"``.
        pay: Which price a step pays: that of the cell entered (the default), or the mean of both.
        spacing: Measure steps by the size of a cell: one size for each axis, one for all axes, or
            ``"file"`` for the map's own.
        gis: Short for ``costs=True, moves="octile", cut_corners="both", pay="mean",
            spacing="file"``, with 0 as a price.
        elevation, walk: Add the seconds that walking over these heights takes, by these factors.
            If the heights are the map's own file or array, its values are not prices or walls.
        size, inflate, falloff, weight: As for `Grid`, for this call alone.
        snap: Move a source or target on a wall to the nearest free cell within this distance.

    Raises:
        ValueError: For a cell on a wall or off the map, a bad option, or a sum over 64 bits.
    """
    grid, steps = prepare(grid, (moves, cut_corners, costs, wall, radius), options)
    ends = _arguments.sources(sources, grid.shape), _arguments.sources(to, grid.shape)
    places = [place for end in ends if isinstance(end, list) for place in end]
    has_triples = len(grid.shape) == 2 and any(len(place) == 3 for place in places)
    if has_triples and grid._map.as_volume({"moves": 6}):
        warn(
            "this file has an axis of length 1 and was read as flat, so a third number is a head "
            "start; for a volume, pass `moves=6` or `numpy.load(path)`"
        )
    layers = (
        _options.layer("labels", labels, grid._map),
        _options.layer("starts", starts, grid._map),
    )
    return _search(grid, (ends, layers, steps, (within, flee), (bool(corridor), bool(verify))))


def _search(grid: Grid, request: tuple[Any, ...]) -> Field:
    found = Field(grid, grid._map.field(*request))
    found._request = request
    return found


# Pickles name this function.
def _again(grid: Grid, request: tuple[Any, ...], flee_factors: tuple[float, ...]) -> Field:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return reduce(Field.flee, flee_factors, _search(grid, request))
