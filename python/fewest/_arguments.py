"""Converts the many forms of an argument to the plain lists that the native module takes."""

import json
import os
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

from ._errors import warn

if TYPE_CHECKING:
    from numpy.typing import NDArray

Cell: TypeAlias = tuple[int, ...]
"""A row and a column, after a layer in a volume."""
FlatCell: TypeAlias = tuple[int, int]
"""A cell in the native module, where a volume's layers follow each other as rows."""
Cost: TypeAlias = int | float
Path: TypeAlias = str | os.PathLike[str]
Place: TypeAlias = str | Iterable[Any]
"""``(3, 7)``, or as the command line writes it: ``"x=7,y=3"``, ``"1.5m,-2m"``."""
Places: TypeAlias = Place | Iterable[Place]
LocationList: TypeAlias = "list[list[Any]] | NDArray[Any] | Path | bytes | None"
"""The parts of each place, `FlatCell` cells as the rows of an array, a file, or a file's text."""


def shortened(plan: list[str]) -> str:
    """A plan's first moves, for a `repr`."""
    return ", ".join(plan[:12] + ["…"] * (len(plan) > 12)) or "no moves"


def place(given: Any, depth: int = 0) -> list[Any]:
    """The parts of one place, such as ``[3, 7, "E"]``, however they were nested."""
    parts = []
    for item in _items(given):
        if hasattr(item, "__geo_interface__"):
            parts.append(json.dumps(item.__geo_interface__))
        elif isinstance(item, int | str) or _is_part(item) or depth > 2:
            parts.append(item)
        else:
            parts.extend(place(item, depth + 1))
    return parts


def places(given: Any, shape: Cell) -> LocationList:
    """One place, a collection or a file of them, or a mask of `shape` that is true at each."""
    import numpy as np  # It is slow to import, and the command loads this module.

    if given is None or isinstance(given, os.PathLike):
        return given
    refuse_sparse(given)
    if text := points_text(given):
        return text
    if _is_index(given, len(shape)):
        if len(given[0]) - len(shape) not in (0, 1):
            return _listed(np.column_stack(given), shape)
        warn(
            "a tuple of arrays was read as one place for each array, but could be NumPy's index; "
            "pass the mask itself, or a list of places"
        )
    if hasattr(given, "__array__") or _is_table_of_bools(given):
        array = given.filled(0) if hasattr(given, "filled") else np.asarray(given)
        if array.dtype == bool:
            if array.shape != shape:
                raise ValueError(
                    f"the mask has the shape {array.shape}, and the map {shape}\n"
                    "help: pass a boolean array of the map's shape, or a list of cells"
                )
            return _cells(np.column_stack(np.divmod(np.flatnonzero(array), shape[-1])))
        if array.shape == shape:
            raise ValueError(
                f"an array of {array.dtype} with the map's shape is neither a mask nor cells\n"
                "help: pass `array != 0` for a mask, or `array.tolist()` for a list of cells"
            )
        if _are_cells(array) and len(shape) == 2:
            return _cells(array)
        given = array if hasattr(given, "columns") else given
    items = _items(given)
    return [place(items)] if any(map(_is_part, items)) else [place(item) for item in items]


def points_text(given: Any) -> bytes | None:
    """Geometries as GeoJSON, or a data frame whose columns name the coordinates as CSV."""
    if isinstance(given, list | tuple) and given and hasattr(given[0], "__geo_interface__"):
        geometry = {"features": [item.__geo_interface__ for item in given]}
    elif hasattr(given, "__geo_interface__"):
        geometry = dict(given.__geo_interface__)
    else:
        names = {str(name).lower() for name in getattr(given, "columns", ())}
        is_named = not names.isdisjoint({"x", "lon", "lng", "longitude", "name", "id"})
        if not is_named or not hasattr(given, "to_csv"):
            return None
        # With its number in front, no row can be taken for a blank line or a comment.
        return str(given.reset_index(drop=True).to_csv()).encode()
    if crs := getattr(given, "crs", None):
        geometry["crs"] = {"properties": {"name": crs_text(crs)}}  # type: ignore[assignment]
    # A value that JSON cannot hold, such as a date, is only an attribute.
    text = json.dumps(geometry, default=str)
    return json.dumps(json.loads(text, parse_constant=lambda _: None)).encode()


def crs_text(crs: Any) -> str | None:
    if hasattr(crs, "to_wkt"):
        return str(crs.to_wkt())
    return None if crs is None else str(crs)


def sources(given: Any, shape: Cell) -> LocationList:
    """Like `places`, but one more number or a mapping's value is a head start."""
    refuse_sparse(given)
    if isinstance(given, Mapping):
        given = list(given.items())
    return places(given, shape)


def flag(name: str, given: Any) -> bool:
    """Checks a boolean option. Any other value, such as an array, is surely a mistake."""
    if given is None or (getattr(given, "ndim", 0) == 0 and given in (0, 1)):
        return bool(given)
    raise ValueError(
        f"`{name}` is a {type(given).__name__}, and must be True or False\n"
        "help: an array of prices is passed as the map itself"
    )


def refuse_sparse(given: Any) -> None:
    """Refuses a sparse array, which NumPy would take for a single object."""
    if hasattr(given, "nnz"):
        raise ValueError(
            f"a sparse array, such as this {type(given).__name__}, is not read\n"
            "help: if it has a value for each cell, pass `array.toarray()`; "
            "if it is a graph's adjacency matrix, use `scipy.sparse.csgraph`"
        )


def queries(given: Any) -> list[tuple[list[Any], list[Any]]] | Path:
    """A file, or rows that are each a pair of places or the parts of both."""
    if isinstance(given, str | os.PathLike):
        return given
    pairs = []
    for number, row in enumerate(map(_items, _items(given))):
        if len(row) not in (2, 4, 6):
            raise ValueError(f"query {number} is {row!r}\nhelp: give a start and a goal")
        pairs.append((place(row[: len(row) // 2]), place(row[len(row) // 2 :])))
    return pairs


def _items(given: Any) -> Sequence[Any]:
    if isinstance(given, tuple | list):
        return given
    given = given.tolist() if hasattr(given, "tolist") else given
    return [given] if isinstance(given, str) or not isinstance(given, Iterable) else list(given)


def _is_part(item: Any) -> bool:
    if isinstance(item, str):
        return "," not in item
    return isinstance(item, int) or not isinstance(item, Iterable) or getattr(item, "ndim", 1) == 0


def _is_index(given: Any, axes: int) -> bool:
    """Whether it has the form of what `numpy.nonzero` returns."""
    return (
        isinstance(given, tuple)
        and len(given) == axes
        and all(getattr(part, "ndim", 0) == 1 for part in given)
        and len({len(part) for part in given}) == 1
    )


def _is_table_of_bools(given: Any) -> bool:
    row = given[0] if isinstance(given, list | tuple) and given else None
    if getattr(row, "dtype", None) == "bool":
        return True
    return isinstance(row, list | tuple) and bool(row) and isinstance(row[0], bool)


def _listed(array: Any, shape: Cell) -> LocationList:
    if _are_cells(array) and len(shape) == 2:
        return _cells(array)
    return [place(row) for row in array.tolist()]


def _are_cells(array: Any) -> bool:
    return array.dtype.kind in "iu" and array.shape[1:] == (2,) and bool((array >= 0).all())


def _cells(array: Any) -> "NDArray[Any]":
    cells: NDArray[Any] = array.astype("uintp", order="C")
    return cells
