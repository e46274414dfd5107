"""Any states and moves, from a few lines of rules."""

import json
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, Literal, TypeAlias

from . import _arguments, _native
from ._arguments import Path

State: TypeAlias = dict[str, Any]
Engine: TypeAlias = Literal["auto", "interpreter", "compiled"]


@dataclass(frozen=True)
class Solution:
    """The cheapest plan; among those, the one with fewest moves; among those, the first."""

    cost: int
    """The sum of the moves' costs."""
    plan: list[str]
    """Each move's name and arguments, such as ``"flip 3"``."""
    trace: list[State]
    """The start, and the state after each move."""
    ways: int | None
    """How many plans have this cost and this many moves, if `count` was asked for."""

    @property
    def start(self) -> State:
        """The first state."""
        return self.trace[0]

    @property
    def end(self) -> State:
        """The last state."""
        return self.trace[-1]

    def __repr__(self) -> str:
        return f"<fewest.Solution of cost {self.cost}: {_arguments.shortened(self.plan)}>"


@dataclass(frozen=True)
class Exploration:
    """How many states lie at each distance from the start."""

    distances: list[int]
    """The costs at which there are states, in order."""
    counts: list[int]
    """How many states lie at each of those."""
    farthest: list[State]
    """The first ten states at the last distance."""

    @property
    def states(self) -> int:
        """The sum of the counts."""
        return sum(self.counts)

    @property
    def diameter(self) -> int:
        """The last distance."""
        return self.distances[-1]

    def save(self, path: Path) -> None:
        """Write the counts as a bar chart (``.svg``) or a table (``.csv``)."""
        _native.Rules.draw(self.distances, self.counts, path)

    def __repr__(self) -> str:
        return f"<fewest.Exploration of {self.states} states, diameter {self.diameter}>"

    def _repr_svg_(self) -> str:
        return _native.Rules.draw(self.distances, self.counts, None).decode()


class Rules:
    """A checked rules file with its parameters, from `load` or `parse`. Threads may share one.

    A state is a dict that names any of the variables, or the value of the only one.

    Every search takes the limits `max_cost`, `max_states`, `time` (seconds, or ``"10m"``) and
    `memory` (bytes, or ``"4G"``; by default most of what is free), and raises `Stopped` at one. It
    uses all cores, or `threads`. A move that fails in a reachable state raises ``ValueError``.
    """

    def __init__(
        self, text: str, name: str, parameters: list[tuple[str, str]], engine: str
    ) -> None:
        self._parts = (text, name, parameters, engine)
        self._rules = _native.Rules(*self._parts)

    @classmethod
    def load(
        cls,
        path: Path,
        /,
        *,
        set: Mapping[str, Any] | None = None,
        engine: Engine = "auto",
        **parameters: Any,
    ) -> "Rules":
        """Read a ``.few`` file. The other arguments are those of `parse`."""
        return cls(_native.Rules.text(path), os.fspath(path), _settings(set, parameters), engine)

    @classmethod
    def parse(
        cls,
        text: str,
        /,
        *,
        set: Mapping[str, Any] | None = None,
        engine: Engine = "auto",
        **parameters: Any,
    ) -> "Rules":
        """Read rules from text.

        Args:
            text: The rules.
            set: Parameters by name, for names that cannot be keywords here.
            engine: ``"interpreter"`` generates no code, and ``"compiled"`` does so from the start.
            parameters: A value for each ``param``: a whole number, a string, nested lists or an
                array of those, or a ``pathlib.Path`` to read as ``@FILE`` is.

        Raises:
            ValueError: With the line and the cause of a fault.
        """
        return cls(text, "rules", _settings(set, parameters), engine)

    @property
    def variables(self) -> list[str]:
        """The names of the state variables."""
        return self._rules.variables()

    def solve(
        self,
        start: Any = None,
        to: Any = None,
        *,
        count: bool = False,
        table: Path | None = None,
        max_cost: int | None = None,
        max_states: int | None = None,
        time: float | str | None = None,
        memory: int | str | None = None,
        threads: int | None = None,
    ) -> Solution | None:
        """Which moves reach the goal? ``None`` if it is proved that none do.

        Args:
            start: Replaces the file's start.
            to: Replaces its goal. Variables that it leaves out may be anything.
            count: Also count the best plans, in `Solution.ways`.
            table: A file from `Rules.table`, to answer from where it can.
        """
        bounds = _bounds(threads, max_cost, max_states, time, memory)
        return self._solve([(start, to)], count, table, bounds)[0]

    def solve_all(
        self,
        queries: Iterable[tuple[Any, Any]],
        *,
        count: bool = False,
        table: Path | None = None,
        max_cost: int | None = None,
        max_states: int | None = None,
        time: float | str | None = None,
        memory: int | str | None = None,
        threads: int | None = None,
    ) -> list[Solution | None]:
        """`solve` for each pair of a start and a goal, either of which may be ``None``.

        This is far quicker than a call for each. `time` and `memory` are for the whole batch.
        """
        return self._solve(
            queries, count, table, _bounds(threads, max_cost, max_states, time, memory)
        )

    def explore(
        self,
        start: Any = None,
        *,
        work_dir: Path | None = None,
        max_cost: int | None = None,
        max_states: int | None = None,
        time: float | str | None = None,
        memory: int | str | None = None,
        threads: int | None = None,
    ) -> Exploration:
        """How many states lie at each distance, and which are farthest?

        With `work_dir` it keeps a checkpoint there, resumes from it, and uses the disk for what
        exceeds `memory`.
        """
        bounds = _bounds(threads, max_cost, max_states, time, memory)
        return Exploration(*self._rules.explore(_state(start), work_dir, bounds))

    def states(
        self,
        start: Any = None,
        *,
        max_states: int | None = None,
        time: float | str | None = None,
        threads: int | None = None,
    ) -> list[tuple[int, State]]:
        """Every reachable state with its distance, by distance and then by value."""
        return self._rules.states(_state(start), _bounds(threads, None, max_states, time, None))

    def table(
        self,
        path: Path,
        start: Any = None,
        to: Any = None,
        *,
        max_states: int | None = None,
        time: float | str | None = None,
        memory: int | str | None = None,
        threads: int | None = None,
    ) -> int:
        """Store each reachable state's distance to the goal, and return how many there are."""
        bounds = _bounds(threads, None, max_states, time, memory)
        return self._rules.table(path, (_state(start), _state(to)), bounds)

    def __repr__(self) -> str:
        moves, variables = self._rules.move_count(), ", ".join(self.variables)
        return f"<fewest.Rules {self._parts[1]!r}: {moves} moves on {variables}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return Rules, self._parts

    def _solve(
        self,
        queries: Iterable[tuple[Any, Any]],
        count: bool,
        table: Path | None,
        bounds: "_native._Bounds",
    ) -> list[Solution | None]:
        ends = [(_state(start), _state(to)) for start, to in queries]
        # `int` refuses a string of over 4,300 digits.
        return [
            plan and Solution(*plan[:3], ways=int(Decimal(plan[3])) if plan[3] else None)
            for plan in self._rules.solve(ends, bool(count), table, bounds)
        ]


def _bounds(threads: int | None, *limits: object) -> "_native._Bounds":
    return [_arguments.text(limit) for limit in limits], _arguments.thread_count(threads)


def _settings(listed: Mapping[str, Any] | None, named: Mapping[str, Any]) -> list[tuple[str, str]]:
    return [
        (name, f"@{os.fspath(value)}" if isinstance(value, os.PathLike) else _json(value))
        for name, value in {**(listed or {}), **named}.items()
    ]


def _state(value: Any) -> str | None:
    return value if value is None or (isinstance(value, str) and "=" in value) else _json(value)


def _json(value: Any) -> str:
    def plain(value: Any) -> Any:
        if hasattr(value, "tolist"):
            return value.tolist()
        if isinstance(value, Mapping | range):
            return dict(value) if isinstance(value, Mapping) else list(value)
        raise ValueError(
            f"{value!r} is not a value\nhelp: give a whole number, a string or an array"
        )

    return json.dumps(value, default=plain, allow_nan=False)
