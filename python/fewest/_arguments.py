"""Arguments in the command line's words, which the native half reads with the same code."""

import operator
import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, TypeAlias

Cell: TypeAlias = tuple[int, int]
Cost: TypeAlias = int | float
Path: TypeAlias = str | os.PathLike[str]
Place: TypeAlias = str | Iterable[Any]
"""``(3, 7)``, or as the command line writes it: ``"x=7,y=3"``, ``"1.5m,-2m"``."""
Places: TypeAlias = Place | Iterable[Place]
Moves: TypeAlias = Literal[4, 8, "4", "8", "octile"]
Corners: TypeAlias = Literal["no", "one", "both"]


def text(value: object) -> str | None:
    return None if value is None else str(value)


def shortened(plan: list[str]) -> str:
    """A plan's first moves, for a `repr`."""
    return ", ".join(plan[:12] + ["…"] * (len(plan) > 12)) or "no moves"


def thread_count(threads: int | None) -> int | None:
    if threads is not None and not 1 <= operator.index(threads) <= 1024:
        raise ValueError(f"threads is {threads}, and must be from 1 to 1024")
    return threads


def place(given: Any) -> str:
    return ",".join(_words(given))


def places(given: Any) -> list[str] | None:
    """One place, a collection of them, or a boolean array that is true at each."""
    if given is None:
        return None
    if getattr(given, "dtype", None) == "bool" and given.ndim == 2:
        given = zip(*given.nonzero(), strict=True)
    items = _items(given)
    return [place(items)] if any(map(_is_word, items)) else [place(item) for item in items]


def sources(given: Any) -> list[str] | None:
    """As `places`, where a third number or a mapping's value is a head start."""
    if isinstance(given, Mapping):
        given = list(given.items())
    listed = places(given)
    return listed and [
        ",+".join(one.rsplit(",", 1)) if one.count(",") == 2 else one for one in listed
    ]


def queries(given: Any) -> list[tuple[str, str]] | Path:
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


def _is_word(item: Any) -> bool:
    if isinstance(item, str):
        return "," not in item
    return isinstance(item, int) or not isinstance(item, Iterable) or getattr(item, "ndim", 1) == 0


def _words(given: Any, depth: int = 0) -> list[str]:
    words = []
    for item in _items(given):
        if isinstance(item, int | str) or _is_word(item) or depth > 2:
            words.append(str(item))
        else:
            words.extend(_words(item, depth + 1))
    return words
