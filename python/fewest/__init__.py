"""The fewest moves from here to there, and which they are: exact and fast.

>>> import fewest
>>> fewest.field([[1, 1, 0], [0, 1, 1]], [(0, 0)]).distances.tolist()
[[0, 1, -1], [-1, 2, 3]]

A cell is ``(row, col)``, counted from 0 at the top left. Bad input raises ``ValueError``, and a
limit raises `Stopped`. Searches release the GIL, and Ctrl-C stops them.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from ._errors import Stopped
from ._judging import Case, Verdict
from ._native import VERSION
from ._rules import Exploration, Rules, Solution

__version__: str = VERSION
__all__ = [
    "Case",
    "Drive",
    "Exploration",
    "Field",
    "Grid",
    "Route",
    "Rules",
    "Solution",
    "Stopped",
    "Verdict",
    "cost_to_go",
    "drive",
    "drives",
    "field",
    "matrix",
    "route",
    "route_costs",
    "routes",
]

if TYPE_CHECKING:
    from ._drives import Drive, cost_to_go, drive, drives
    from ._fields import Field, field
    from ._grid import Grid
    from ._routes import Route, matrix, route, route_costs, routes
else:
    # Importing NumPy would take longer than most runs of the `fewest` command do.
    def __getattr__(name: str) -> object:
        for part in ("_grid", "_fields", "_routes", "_drives") if name in __all__ else ():
            if found := getattr(import_module(f".{part}", __name__), name, None):
                return globals().setdefault(name, found)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
