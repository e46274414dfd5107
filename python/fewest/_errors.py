"""The exceptions and warnings, which the native module raises too."""

import sys
import warnings
from types import FrameType
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ._rules import Solution


def warn(note: str) -> None:
    """Give a note as a warning at the caller's own line."""
    frame: FrameType | None = sys._getframe()
    level = 1
    while frame and frame.f_globals.get("__package__") == __package__:
        frame = frame.f_back
        level += 1
    warnings.warn(note, stacklevel=level)


class Stopped(Exception):
    """A limit ended a search. There may still be a solution.

    Attributes:
        reason: ``"max-cost"``, ``"max-states"``, ``"time"``, ``"memory"``, ``"overflow"`` or
            ``"disk"``.
        lower_bound: From `Rules.solve`: no plan costs less.
        best: From `Rules.solve`: the best `Solution` that was found, if any.
        distances: From `Rules.explore`: the distances that were finished.
        counts: From `Rules.explore`: the exact number of states at each of those.
    """

    def __init__(
        self,
        message: str,
        reason: str,
        lower_bound: int | None = None,
        distances: list[int] | None = None,
        counts: list[int] | None = None,
    ) -> None:
        super().__init__(message, reason, lower_bound, distances, counts)
        self.reason = reason
        self.lower_bound = lower_bound
        self.best: Solution | None = None
        self.distances = distances
        self.counts = counts

    def __str__(self) -> str:
        bound = "" if self.lower_bound is None else f"; no plan costs less than {self.lower_bound}"
        return f"{self.args[0]}{bound}"


class FileError(OSError, ValueError):
    """A file that cannot be read or written. It is both bad input and an error of the system."""


class MissingFile(FileNotFoundError, ValueError):
    """A file or folder that does not exist."""
