"""Maps."""

import os
import weakref
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _arguments, _native, _options
from ._arguments import Cell, FlatCell, Path, Place
from ._options import Body, GridOptions, Length, Values

if TYPE_CHECKING:
    from typing_extensions import Unpack

_BODY = ("radius", *Body.__annotations__)
_READING = ("wall", "free", "prices")


class Grid:
    """A map, prepared once for many queries. It never changes, and threads may share it.

    Args:
        cells: An array of any real or boolean type, or nested lists: a flat map with two axes, and
            a volume with three. Zero, negative, infinite, NaN and masked cells are walls. Or the
            rows of a character map, as a list of strings or one string with newlines. The values
            are copied.
        costs: Whether a value is the price of entering its cell. Otherwise free cells cost 1.
        wall: The value or values that are walls in place of 0; for a character map, the characters.
        free: The only values or characters that are free, in place of `wall`.
        prices: A price for some values or characters, such as ``{"~": 3}``. It may be 0.
        gis: Read every value as a price, including 0, and give queries the defaults of a GIS.
        radius: Also block each cell whose centre is within this distance of a wall's.
        size: Keep only the cells that can be the top left cell of a square body with this side.
        inflate, falloff, weight: Raise the prices within a distance of the walls, as Nav2 does.
        spacing, origin: Place it in the world: a cell's size, as one number or ``(dy, dx)``, and
            the x and y of the lower left corner, in metres or in the unit of `crs`. Costs stay in
            cells, unless a query says ``spacing="file"`` or `gis`.
        transform: Place it by rasterio's ``Affine``, in place of those two.
        crs: The reference system of that place, which gives it its unit: rasterio's, pyproj's, or
            ``"EPSG:32633"``.
        format, header, index: How text is read, as for `load`.

    Raises:
        ValueError: If `cells` is not a map.
    """

    _cells: "weakref.ref[NDArray[Any]] | None" = None

    def __init__(
        self,
        cells: ArrayLike,
        *,
        costs: bool = False,
        wall: Values = None,
        radius: Length = None,
        format: str | None = None,
        header: bool | None = None,
        index: bool | None = None,
        spacing: float | Sequence[float] | None = None,
        origin: Sequence[float] | None = None,
        transform: Sequence[float] | None = None,
        crs: object = None,
        **options: "Unpack[GridOptions]",
    ) -> None:
        _refuse_keywords(options.keys() - GridOptions.__annotations__.keys())
        reading = {"costs": costs, "wall": wall, "radius": radius, **options}
        text = cells.encode() if isinstance(cells, str) else _rows(cells)
        if text is not None:
            reading.update(format=format, header=header, index=index)
            native = _native.Map.read(text, _native_reading(reading))
        else:
            native = _from_array(cells, reading)
        if spacing is not None or origin is not None or transform is not None or crs is not None:
            native = native.placed(
                (spacing, _origin(origin), _affine(transform), _arguments.crs_text(crs))
            )
        self._adopt(native, reading)
        if isinstance(cells, np.ndarray):
            self._cells = weakref.ref(cells)

    @classmethod
    def load(
        cls,
        path: Path,
        *,
        costs: bool = False,
        wall: Values = None,
        radius: Length = None,
        unknown: Literal["wall", "free"] = "wall",
        format: str | None = None,
        header: bool | None = None,
        index: bool | None = None,
        encoding: str | None = None,
        **options: "Unpack[GridOptions]",
    ) -> "Grid":
        """Read a map in any format that the command reads. The options match its flags.

        On a ROS map or a placed raster, lengths may be in metres, as ``"0.22m"``. `encoding` also
        holds for files of queries on this map. What the command line would note becomes a
        ``UserWarning``.

        Raises:
            ValueError: If the file is not a map. If it cannot be read, this is an ``OSError`` too.
        """
        if unknown not in ("wall", "free"):
            raise ValueError(f"unknown is {unknown!r}, and must be 'wall' or 'free'")
        reading = {"costs": costs, "wall": wall, "radius": radius, "unknown": unknown, **options}
        reading.update(format=format, header=header, index=index, encoding=encoding)
        grid = cls.__new__(cls)
        grid._adopt(_native.Map.read(os.fsdecode(path), _native_reading(reading)), reading)
        return grid

    def like(self, cells: ArrayLike, **options: Any) -> "Grid":
        """Make a map from other cells of the same shape, with this map's place in the world.

        The options are those of `Grid`, except those that place it. Numbers are prices if this
        map's are, and `gis` is kept.
        """
        _refuse_keywords(options.keys() & {"spacing", "origin", "transform", "crs"})
        if _rows(cells) is None and np.asarray(cells).dtype != bool:
            options.setdefault("costs", self._map.has_prices())
            options.setdefault("gis", self._is_gis and options["costs"])
            has_free_steps = not self._is_gis and not self.prices[self.free].all()
            if has_free_steps and options["costs"] and (np.asarray(cells) == 0).any():
                options.setdefault("prices", {0: 0})
        body = {name: options.pop(name, None) for name in _BODY}
        grid = Grid(cells, **options)
        if grid.shape != self.shape:
            raise ValueError(f"the cells have the shape {grid.shape}, and the map {self.shape}")
        grid._adopt(grid._map.like(self._map.place(), None), {**options, **body})
        return grid

    @property
    def shape(self) -> tuple[int, ...]:
        """The number of rows and of columns, after that of the layers in a volume."""
        return self._shape

    @property
    def free(self) -> NDArray[np.bool_]:
        """A new array that is true where a cell is not a wall."""
        return self._map.free(False).reshape(self.shape)

    @property
    def prices(self) -> NDArray[Any]:
        """A new array of the price of entering each cell. Walls have 0, or NaN on a map where
        0 is a price."""
        prices = self._map.prices(False).reshape(self.shape)
        free = self.free
        return np.where(free, prices, np.nan) if self._is_gis or not prices[free].all() else prices

    @property
    def resolution(self) -> float | None:
        """The side of a cell in metres, on a placed map whose cells are square."""
        return self._map.resolution()

    @property
    def transform(self) -> tuple[float, ...] | None:
        """The six numbers of rasterio's ``Affine``, on a placed map."""
        return self._map.transform()

    @property
    def crs(self) -> str | None:
        """The reference system, as ``"EPSG:32633"`` or as well-known text, if the map has one."""
        return self._map.crs()

    def cell(self, place: Place) -> Cell:
        """The free cell that `place` names, such as ``"1.5m,-2m"`` on a placed map."""
        return self._unflatten([self._map.cell(_arguments.place(place), False)])[0]

    def cells(self, positions: object) -> NDArray[np.intp]:
        """The cell that holds each position, as an array with a cell in each row. It may be a wall.

        `positions` is an array with an x and a y in each row, in the map's own system; the
        ``pathlib.Path`` of a file of points; a data frame with such a file's columns; or anything
        with ``__geo_interface__``, such as a ``GeoDataFrame``, which is converted from its `crs`.
        """
        points = (
            positions if isinstance(positions, os.PathLike) else _arguments.points_text(positions)
        )
        if points is not None:
            cells = self._map.cells(points)
        else:
            array = np.ascontiguousarray(positions, np.float64)
            if array.ndim != 2 or array.shape[1] != 2:
                raise ValueError(
                    f"the positions have the shape {array.shape}\n"
                    "help: give an x and a y in each row"
                )
            cells = self._map.cells_at(array)
        return np.array(self._unflatten(cells), np.intp).reshape(-1, len(self.shape))

    def position(self, cell: Place) -> tuple[float, float]:
        """The centre of a cell of a placed map, as x and y in the map's own unit."""
        position = self._map.position(self._any_cell(cell))
        if position is None:
            raise ValueError("only a ROS map or a placed raster has positions")
        return position

    def __repr__(self) -> str:
        return f"<fewest.Grid of {self._size} cells{' with prices' * self._map.has_prices()}>"

    def __reduce__(self) -> tuple[Any, ...]:
        free = self._map.free(True).reshape(self.shape)
        prices = self._map.prices(True).reshape(self.shape) if self._map.has_prices() else None
        place, marks = self._map.place(), self._map.marks()
        return _restored, (free, prices, place, marks, self._body, self._map.water())

    def _repr_png_(self) -> bytes:
        return self._map.draw((None, [], None, {}), None)

    def _adopt(self, native: _native.Map, given: dict[str, Any]) -> None:
        self._body = {name: given[name] for name in _BODY if given.get(name) is not None}
        self._is_gis = bool(given.get("gis"))
        self._map = native.with_body(self._body) if self._body else native
        self._shape = tuple(self._map.shape())

    @property
    def _size(self) -> str:
        return "×".join(map(str, self.shape))

    def _any_cell(self, place: Place) -> FlatCell:
        return self._map.cell(_arguments.place(place), True)

    def _unflatten(self, cells: list[FlatCell]) -> list[Cell]:
        if len(self.shape) == 2:
            return cells  # type: ignore[return-value]
        return [(*divmod(line, self.shape[1]), col) for line, col in cells]

    def _flatten(self, cells: list[Cell]) -> list[FlatCell]:
        if len(self.shape) == 2:
            return cells  # type: ignore[return-value]
        return [(layer * self.shape[1] + row, col) for layer, row, col in cells]


def _refuse_keywords(keywords: set[str]) -> None:
    if keywords:
        raise TypeError(f"got an unexpected keyword argument {min(keywords)!r}")


# Pickles name this function, and those of earlier releases have no `water`.
def _restored(
    free: NDArray[Any],
    prices: NDArray[Any] | None,
    place: Any,
    marks: Any,
    body: dict[str, Any],
    water: NDArray[Any] | None = None,
) -> Grid:
    if prices is None:
        grid = Grid(free)
    elif prices[free].all():
        grid = Grid(prices, costs=True)
    else:
        grid = Grid(np.ma.array(prices, mask=~free), gis=True)
    if water is not None:
        grid._map = grid._map.with_water(Grid(water.reshape(free.shape))._map)
    grid._adopt(grid._map.like(place, marks), {**body, "gis": marks[-1]})
    return grid


GridLike: TypeAlias = Grid | ArrayLike


def as_grid(grid: GridLike, costs: bool | None, options: dict[str, Any]) -> Grid:
    """Returns the map of a call, and removes from `options` those that were used to make it."""
    costs = None if costs is None else _arguments.flag("costs", costs)
    reading = {name: value for name in _READING if (value := options.pop(name, None)) is not None}
    if not isinstance(grid, Grid):
        if isinstance(grid, os.PathLike) or (isinstance(grid, str) and "\n" not in grid):
            raise ValueError(
                f"{grid!r} is not a map\nhelp: read a file with `Grid.load`, or give a list of rows"
            )
        # Metres need the query's own spacing.
        if not isinstance(options.get("radius"), str):
            reading["radius"] = options.pop("radius", None)
        return Grid(grid, costs=bool(costs), gis=options.get("gis", False), **reading)
    if reading or options.get("radius") is not None or costs not in (None, grid._map.has_prices()):
        raise ValueError(
            "this Grid is already prepared\n"
            "help: give `costs`, `wall`, `free`, `prices` and `radius` to `Grid` or `Grid.load`"
        )
    hints = {name: options.get(name) for name in ("moves", "spacing")}
    if not isinstance(hints["moves"], os.PathLike) and (volume := grid._map.as_volume(hints)):
        grid, flat = Grid.__new__(Grid), grid
        grid._adopt(volume, {**flat._body, "gis": flat._is_gis})
    return grid


def prepare(
    grid: GridLike, basics: tuple[Any, ...], options: Mapping[str, Any]
) -> tuple[Grid, dict[str, Any]]:
    """The map of a field or a route, and the keywords of its steps."""
    moves, corners, costs, wall, radius = basics
    moves = _options.offsets(moves)
    steps = {"moves": moves, "cut_corners": corners, "wall": wall, "radius": radius, **options}
    if _is_own_elevation(grid, steps.get("elevation")):
        steps["is_own_elevation"] = True
    grid = as_grid(grid, costs, steps)
    _options.snapshot(steps, grid._map)
    if "is_own_elevation" in steps:
        # A pickled map does not record which walls were listed, so the heights must mark them.
        steps["elevation"][0].flat[grid._map.listed_walls()] = np.nan
    return grid, steps


def _is_own_elevation(grid: GridLike, elevation: _options.Layer) -> bool:
    """Whether the heights are the very file or array that the map was made from."""
    if elevation is None or not isinstance(grid, Grid):
        return elevation is grid
    if isinstance(elevation, str | os.PathLike):
        return grid._map.was_read_from(elevation)
    return grid._cells is not None and grid._cells() is elevation


def _from_array(cells: ArrayLike, reading: dict[str, Any]) -> _native.Map:
    if isinstance(cells, list | tuple) and any(hasattr(row, "mask") for row in cells):
        cells = np.ma.stack(cells)
    given = _array(cells)
    values, mask = _native_values(_row_major(given)), _mask(cells)
    if given.dtype == bool and any(
        reading.get(name) is not None and reading[name] is not False
        for name in (*_READING, "costs", "gis")
    ):
        # Pillow's true is the byte 255, which matters where the values themselves do.
        values = np.minimum(values, 1)
    layers = len(given) if given.ndim == 3 else None
    if layers:
        values = values.reshape(-1, given.shape[-1])
        mask = None if mask is None else mask.reshape(values.shape)
    named = {name: _as_dtype(reading.get(name), given.dtype) for name in ("wall", "free")}
    native_reading = _native_reading({**reading, **named})
    return _native.Map.from_array(values, values.dtype.str[1:], mask, layers, native_reading)


def _native_reading(reading: dict[str, Any]) -> dict[str, Any]:
    native = {name: value for name, value in reading.items() if value is not None}
    for name in native.keys() & ("costs", "gis"):
        native[name] = _arguments.flag(name, native[name])
    for name in native.keys() & ("wall", "free"):
        native[name] = _values_text(native[name])
    return native


def _origin(origin: Sequence[float] | None) -> tuple[float, ...] | None:
    """The x and y of `origin`. ROS adds a yaw, which it ignores, as this does."""
    numbers = tuple(origin) if isinstance(origin, Iterable) else ()
    if origin is not None and len(numbers) not in (2, 3):
        raise ValueError("`origin` must be the x and y of the lower left corner")
    return numbers[:2] or None


def _affine(transform: Sequence[float] | None) -> tuple[float, ...] | None:
    numbers = tuple(transform) if isinstance(transform, Iterable) else ()
    is_gdal = len(numbers) == 6 and numbers[2] == numbers[4] == 0
    if transform is not None and (len(numbers) not in (6, 9) or is_gdal):
        raise ValueError(
            "`transform` must be rasterio's Affine, or its six numbers a to f\n"
            "help: `Affine.from_gdal` takes them in GDAL's order"
        )
    return numbers[:6] or None


def _values_text(values: Values) -> str:
    if isinstance(values, Iterable) and not isinstance(values, str):
        words = list(map(str, values))
        are_symbols = all(len(word) == 1 for word in words) and not "".join(words).isdigit()
        return ("" if are_symbols else ",").join(words)
    return str(values)


def _rows(cells: Any) -> list[str] | None:
    """The rows of a character map, if each is a string or a list of single characters."""
    if isinstance(cells, np.ndarray) and cells.dtype.kind == "U":
        cells = cells.tolist()
    if not isinstance(cells, list | tuple) or not cells:
        return None
    rows = []
    for row in cells:
        is_listed = isinstance(row, list | tuple) and len(row) > 0
        if is_listed and all(isinstance(cell, str) and len(cell) == 1 for cell in row):
            row = "".join(row)
        if not isinstance(row, str):
            return None
        rows.append(row)
    return rows


def _array(cells: ArrayLike) -> NDArray[Any]:
    _arguments.refuse_sparse(cells)
    try:
        values = np.asarray(cells)
    except ValueError as error:
        raise ValueError("the map's rows differ in length") from error
    if values.ndim not in (2, 3):
        raise ValueError(f"the array has the shape {values.shape}, and a map has two or three axes")
    # A view can be far larger than its memory, so this comes before any copy.
    _native.Map.check_size(values.shape)
    return values


def _row_major(values: NDArray[Any]) -> NDArray[Any]:
    """Transposes a sparse mask in Fortran's order, for which NumPy takes ten times as long."""
    is_mask = values.ndim == 3 and values.itemsize == 1 and values.dtype.kind in "biu"
    if not (is_mask and values.flags.fnc) or np.count_nonzero(values) > values.size // 16:
        return values
    ordered = np.zeros(values.shape, values.dtype)
    _native.transpose_sparse(values.T.view(np.uint8), ordered.view(np.uint8))
    return ordered


def _native_values(values: NDArray[Any]) -> NDArray[Any]:
    kind, size = values.dtype.kind, values.dtype.itemsize
    if kind not in "biuf":
        raise ValueError(
            f"the array's type is {values.dtype}, and a map needs real numbers or booleans"
        )
    if kind == "b":
        return np.ascontiguousarray(values).view(np.uint8)
    return np.require(
        values, f"f{4 if size <= 4 else 8}" if kind == "f" else f"{kind}{size}", ["C", "A"]
    )


def _mask(cells: ArrayLike) -> NDArray[np.uint8] | None:
    # A plain array has no mask, and asking `numpy.ma` would import it.
    if type(cells) is np.ndarray or not np.ma.is_masked(cells):
        return None
    return np.ascontiguousarray(np.ma.getmaskarray(np.ma.asarray(cells))).view(np.uint8)


def _as_dtype(wall: Values, dtype: np.dtype[Any]) -> Values:
    """Rounds the values to the array's type, since 0.1 as a float32 is not 0.1 as a float64."""
    if wall is None or dtype.kind != "f":
        return wall
    if isinstance(wall, str):
        wall = [float(word) for word in wall.replace(",", " ").split()]
    walls = np.asarray(list(wall) if isinstance(wall, Iterable) else [wall], dtype)
    return [float(value) for value in walls]
