"""The keyword arguments that several calls on maps share."""

import os
from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from numbers import Integral
from typing import Any, Literal, TypeAlias, TypedDict

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._arguments import Path, flag, refuse_sparse
from ._native import Map

Values: TypeAlias = str | float | Iterable[float] | None
Length: TypeAlias = float | str | None
"""Cells, or metres as ``"0.22m"``. On a map with a scale, a fraction needs its unit, as in
``"2.5cells"``."""
Layer: TypeAlias = ArrayLike | Path | None
"""A number for each cell: an array of the map's shape, or a raster's file."""
Moves: TypeAlias = int | Path | Iterable[Sequence[int]] | Mapping[Any, float]
Corners: TypeAlias = Literal["no", "one", "both"]


class Reading(TypedDict, total=False):
    """The options, other than `costs` and `wall`, that say what a map's values mean."""

    free: Values
    prices: Mapping[Any, float] | str | None


class Body(TypedDict, total=False):
    """The options, other than `radius`, that describe the body that moves over a map."""

    size: int | None
    inflate: Length
    falloff: float | None
    weight: float | None


class GridOptions(Reading, Body, total=False):
    """The options of `Grid`."""

    gis: bool


class StepOptions(GridOptions, total=False):
    """The options of `field`, `route`, `routes`, `route_costs` and `matrix`."""

    layout: Literal["odd-r", "even-r", "odd-q", "even-q", "axial"] | None
    wrap: Literal["x", "y", "both"] | None
    pay: Literal["enter", "mean"] | None
    spacing: float | Sequence[float] | str | None
    elevation: Layer
    walk: Sequence[float] | None
    snap: Length
    background: Literal[0, "nodata"] | None


class DriveOptions(Reading, Body, total=False):
    """The options of `drive`, `drives` and `cost_to_go`."""

    costs: bool | None
    headings: Literal[4, 8] | None
    reverse_cost: float | None
    footprint: str | tuple[Length, Length] | Sequence[Sequence[Length]] | None
    snap: Length
    background: Literal[0, "nodata"] | None


def layer(
    name: str, given: Layer, native: Map
) -> tuple[NDArray[np.float64], list[tuple[int, int]]] | None:
    """Copies a layer to floats, since a result may need it again. It also returns the index and
    the exact value of each whole number that a float may round."""
    if given is None:
        return None
    if isinstance(given, str | os.PathLike):
        numbers, large = native.layer(name, given)
        return numbers.reshape(native.shape()), large
    refuse_sparse(given)
    values = np.ma.asarray(given) if hasattr(given, "mask") else np.asarray(given)
    if values.dtype.kind not in "biuf" or not 1 <= values.ndim <= 3:
        raise ValueError(
            f"`{name}` has the type {values.dtype} and the shape {values.shape}\n"
            "help: give a number for each cell of the map"
        )
    values = values.astype(np.float64, order="C")
    missing = np.inf if name == "starts" else np.nan
    numbers = values.filled(missing) if hasattr(values, "filled") else values
    indices = np.flatnonzero((numbers >= 2.0**53) & (numbers < 2.0**64)).tolist()
    exact: Iterable[object] = np.asarray(given, dtype=object).ravel()[indices] if indices else []
    pairs = zip(indices, exact, strict=True)
    return numbers, [(index, int(value)) for index, value in pairs if isinstance(value, Integral)]


def offsets(given: Moves | None) -> Any:
    """Converts a list or a dict of moves to (offset, length) pairs. Other values pass through."""
    if isinstance(given, str) or not isinstance(given, Iterable):
        return given if isinstance(given, int | str | os.PathLike | None) else str(given)
    pairs = given.items() if isinstance(given, Mapping) else ((offset, 1) for offset in given)
    return [(copy(offset), length) for offset, length in pairs]


def snapshot(options: dict[str, Any], native: Map) -> None:
    """Replaces each file and list by a copy of its contents, so later changes affect no result."""
    for name, value in options.items():
        if name == "elevation":
            options[name] = layer(name, value, native)
        elif name == "moves" and isinstance(value, os.PathLike):
            options[name] = native.moves(value)
        elif name == "moves" and isinstance(value, str) and value.startswith("@"):
            options[name] = native.moves(value[1:])
        elif name == "gis":
            options[name] = flag(name, value)
        elif isinstance(value, list | np.ndarray):
            options[name] = copy(value)
