"""Searches over the states and moves that a rules file defines."""

import copy
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any, Literal, TypeAlias

from . import _arguments, _judging, _native
from ._arguments import Path
from ._judging import Case, Verdict

State: TypeAlias = dict[str, Any]
Engine: TypeAlias = Literal["auto", "interpreter", "compiled"]
Estimate: TypeAlias = Literal["auto", "written", "derived", "none"]


@dataclass(frozen=True)
class Solution:
    """A plan. The best is the cheapest, then the one with fewest moves, then the first.

    Any other comes from `Stopped.best`, or from a search with `suboptimal`.
    """

    cost: int
    """The sum of the moves' costs."""
    plan: list[str]
    """Each move's name and arguments, such as ``"flip 3"``."""
    trace: list[State]
    """The start, and the state after each move."""
    ways: int | None
    """How many plans have this cost and this many moves, if `count` was asked for."""
    assumes: Literal["estimate"] | None = field(default=None, compare=False)
    """``"estimate"`` if the proof assumes that the file's ``estimate`` is never too high."""
    lower_bound: int = field(default=0, compare=False)
    """No plan costs less than this."""

    @property
    def optimal(self) -> bool:
        """Whether it is proved that no plan is cheaper."""
        return self.lower_bound == self.cost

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
    cut_by: list[str] = field(default_factory=list, compare=False)
    """The variables whose ranges cut moves off."""
    unsolvable: int | None = field(default=None, compare=False)
    """With `to_goal`, how many reachable states have no plan. The counts leave them out."""

    @property
    def states(self) -> int:
        """The sum of the counts."""
        return sum(self.counts)

    @property
    def eccentricity(self) -> int:
        """The last distance. The space's diameter may be greater, from another start."""
        return self.distances[-1] if self.distances else 0

    def save(self, path: Path) -> None:
        """Write the counts as a bar chart (``.svg``) or a table (``.csv``)."""
        _native.Rules.draw(self.distances, self.counts, path)

    def __repr__(self) -> str:
        return f"<fewest.Exploration of {self.states} states, eccentricity {self.eccentricity}>"

    def _repr_svg_(self) -> str:
        return _native.Rules.draw(self.distances, self.counts, None).decode()


class Rules:
    """A checked rules file with its parameters, from `load` or `parse`. Threads may share one.

    A state is a dict that names any of the variables, or the value of the only one.

    Searches take the limits `max_cost`, `max_states`, `time` (seconds, or ``"10m"``) and
    `memory` (bytes, or ``"4G"``; by default most of what is free), and raise `Stopped` at one. They
    use all cores, or `threads`. A move that fails in a reachable state raises ``ValueError``.
    """

    def __init__(
        self,
        text: str,
        name: str,
        parameters: list[tuple[str, Any]],
        engine: str,
        reading: "_native._RulesReading" = (None, None, None, None),
    ) -> None:
        self._rules = _native.Rules(text, name, parameters, engine, reading)
        files = {name: given for name, given in parameters if isinstance(given, os.PathLike)}
        self._inputs = [os.path.abspath(path) for path in files.values()]
        # The values are copied, since the caller may change an array before this is pickled.
        kept = [(name, None if name in files else copy.deepcopy(it)) for name, it in parameters]
        self._parts = (text, name, kept, engine)

    @classmethod
    def load(
        cls,
        path: Path,
        /,
        *,
        set: Mapping[str, Any] | None = None,
        engine: Engine = "auto",
        options: Mapping[str, Any] | None = None,
        **parameters: Any,
    ) -> "Rules":
        """Read a ``.few`` file. The other arguments are those of `parse`."""
        settings, reading = list({**(set or {}), **parameters}.items()), _reading(options)
        text = _native.Rules.text(path, encoding=reading[0])
        rules = cls(text, os.fspath(path), settings, engine, reading)
        rules._inputs.append(os.path.abspath(path))
        return rules

    @classmethod
    def parse(
        cls,
        text: str,
        /,
        *,
        set: Mapping[str, Any] | None = None,
        engine: Engine = "auto",
        options: Mapping[str, Any] | None = None,
        **parameters: Any,
    ) -> "Rules":
        """Read rules from text.

        Args:
            text: The rules.
            set: Parameters by name, for names that cannot be keywords here.
            engine: ``"interpreter"`` generates no code, and ``"compiled"`` compiles from the start.
            options: How files are read: ``"encoding"``, ``"header"``, ``"index"``, and
                ``"format"``, which is ``"chars"`` or ``"digits"``.
            parameters: A value for each ``param``, or ``input``: a whole number, a string, nested
                lists or an array of those, or a ``pathlib.Path`` to read as ``@FILE`` is.

        Raises:
            ValueError: With the line and the cause of an error.
        """
        settings, reading = list({**(set or {}), **parameters}.items()), _reading(options)
        return cls(text, "rules", settings, engine, reading)

    @classmethod
    def built_in(cls, problem: int | str) -> "Rules":
        """The rules of a problem that ``fewest judge --list`` names, such as 1726."""
        name, text = _native.Rules.built_in(str(problem))
        return cls(text, name, [], "auto")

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
        suboptimal: float | None = None,
        table: Path | None = None,
        after: str | Iterable[str] | None = None,
        estimate: Estimate = "auto",
        work_dir: Path | None = None,
        max_cost: int | None = None,
        max_states: int | None = None,
        time: float | str | None = None,
        memory: int | str | None = None,
        threads: int | None = None,
    ) -> Solution | None:
        """Find a best plan, or return ``None`` if it is proved that there is none.

        If a variable's range may have hidden a plan, a warning says which.

        Args:
            start: A start in place of the file's.
            to: A goal in place of the file's. Variables that it leaves out may be anything.
            count: Also count the best plans, in `Solution.ways`.
            suboptimal: End with any plan that is proved to cost at most this many times the least.
            table: A file from `Rules.table`, which answers for the states that it holds.
            after: Moves to play from the start first, as `Solution.plan` names them.
            estimate: The heuristic that guides the search: the file's own (``"written"``), one
                that is ``"derived"`` from the rules, or ``"none"``.
            work_dir: A folder that keeps the tables of a derived estimate for the next call.
        """
        options = _options(count, table, after, estimate, work_dir, suboptimal)
        return self._solve([(start, to)], options, (max_cost, max_states, time, memory), threads)[0]

    def solve_all(
        self,
        queries: Iterable[tuple[Any, Any]],
        *,
        count: bool = False,
        suboptimal: float | None = None,
        table: Path | None = None,
        after: str | Iterable[str] | None = None,
        estimate: Estimate = "auto",
        work_dir: Path | None = None,
        max_cost: int | None = None,
        max_states: int | None = None,
        time: float | str | None = None,
        memory: int | str | None = None,
        threads: int | None = None,
    ) -> list[Solution | None]:
        """`solve` for each pair of a start and a goal, either of which may be ``None``.

        This is far quicker than a call for each. `time` and `memory` are for the whole batch.
        """
        options = _options(count, table, after, estimate, work_dir, suboptimal)
        return self._solve(queries, options, (max_cost, max_states, time, memory), threads)

    @staticmethod
    def solve_each(
        path: Path,
        parameter: str,
        levels: Path,
        *,
        lines: bool = False,
        set: Mapping[str, Any] | None = None,
        options: Mapping[str, Any] | None = None,
        count: bool = False,
        suboptimal: float | None = None,
        estimate: Estimate = "auto",
        max_cost: int | None = None,
        max_states: int | None = None,
        time: float | str | None = None,
        memory: int | str | None = None,
        threads: int | None = None,
    ) -> list[tuple[str, Solution | Exception | None]]:
        """Solve the rules in `path` with `parameter` set to each level of the file `levels`.

        A level is a paragraph, or with `lines` a line, and a line that starts with ``;`` is its
        title. Each title comes with what `solve` would return or raise. Limits are for each level.
        """
        reading = _reading(options)
        text = _native.Rules.text(path, encoding=reading[0])
        solved = _native.Rules.solve_each(
            (text, os.fspath(path), list((set or {}).items()), "auto", reading),
            (parameter, os.fspath(levels), bool(lines)),
            _options(count, None, None, estimate, None, suboptimal),
            (max_cost, max_states, time, memory),
            threads,
        )
        return [(title, _solution(*plan) if plan else error) for title, plan, error in solved]

    def plans(
        self,
        start: Any = None,
        to: Any = None,
        *,
        limit: int | None = None,
        after: str | Iterable[str] | None = None,
        estimate: Estimate = "auto",
        work_dir: Path | None = None,
        max_cost: int | None = None,
        max_states: int | None = None,
        time: float | str | None = None,
        memory: int | str | None = None,
        threads: int | None = None,
    ) -> list[Solution]:
        """Every best plan in order, or the first `limit` of them."""
        if limit is not None and limit < 1:
            raise ValueError(f"limit is {limit!r}, and must be 1 or more")
        options = _options(False, None, after, estimate, work_dir, None)
        limits = (max_cost, max_states, time, memory)
        plans = self._rules.plans((start, to), options, limit, limits, threads)
        return [_solution(*plan) for plan in plans]

    def explore(
        self,
        start: Any = None,
        *,
        work_dir: Path | None = None,
        verify: bool = False,
        to_goal: bool = False,
        max_cost: int | None = None,
        max_states: int | None = None,
        time: float | str | None = None,
        memory: int | str | None = None,
        threads: int | None = None,
    ) -> Exploration:
        """Count the states at each distance from the start, and find the farthest.

        With `work_dir` it keeps a checkpoint there, resumes from it, and uses the disk for what
        exceeds `memory`. With `verify` it raises ``ValueError`` for a state in which the file's
        ``estimate`` is more than the cost to the goal. With `to_goal` the distances are to the
        goal, so the farthest states are the hardest starts.
        """
        limits = (max_cost, max_states, time, memory)
        options = (bool(verify), bool(to_goal))
        return Exploration(*self._rules.explore(start, work_dir, options, limits, threads))

    def states(
        self,
        start: Any = None,
        *,
        to_goal: bool = False,
        max_states: int | None = None,
        time: float | str | None = None,
        threads: int | None = None,
    ) -> list[tuple[int, State]]:
        """Every reachable state with its distance as `explore` counts it, in order."""
        return self._rules.states(start, bool(to_goal), (None, max_states, time, None), threads)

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
        limits = (None, max_states, time, memory)
        return self._rules.table((path, self._inputs), start, to, limits, threads)

    def judge(
        self,
        text: str,
        *,
        time: float | str | None = None,
        memory: int | str | None = None,
        threads: int | None = None,
    ) -> str:
        """A contest problem's output for the input `text`, as its ``input`` and ``output`` say.

        Raises:
            ValueError: For an input that is not valid, with its line and column.
        """
        return self._rules.judge(text, (None, None, time, memory), threads)

    def generate(
        self,
        seed: int = 0,
        size: Literal["small", "max"] = "small",
        *,
        shape: str | None = None,
        time: float | str | None = None,
        memory: int | str | None = None,
    ) -> str:
        """A valid input for `judge`: the one that ``fewest generate`` prints for this seed.

        With one of the `shapes`, the input is large whatever `size` is.
        """
        if size not in ("small", "max"):
            raise ValueError(f"size is {size!r}, and must be 'small' or 'max'")
        _judging.check_seed(seed)
        limits = (None, None, time, memory)
        return self._rules.generate(seed, None if shape else size, shape, limits)

    def suite(self, seed: int = 0, *, against: Path | None = None) -> list[Case]:
        """The tests that `test` runs, smallest first.

        With `against`, the outputs are those of that source file, and not of the rules.
        """
        return [Case(*test) for test in self._rules.suite(_judging.suite_options(seed, against))]

    def test(
        self,
        file: Path,
        *,
        seed: int = 0,
        against: Path | None = None,
        compile: str | None = None,
        run: str | None = None,
        time_limit: float | str | None = None,
        memory_limit: int | str | None = None,
    ) -> Verdict:
        """Judge a source file on the `suite`, as ``fewest test`` does. It runs with your rights.

        Args:
            file: A solution in C, C++, Java, Kotlin, Python, Rust, Go or JavaScript.
            seed: Another seed gives another suite.
            against: A source file that is known to be right, whose answers replace the rules'.
            compile: A command in place of the language's, with ``{source}`` and ``{program}``.
            run: The same for running, such as ``"pypy3 {source}"``.
            time_limit: CPU seconds for one test, in place of the problem's limit.
            memory_limit: Bytes, or such as ``"256M"``, in place of the problem's limit.

        Raises:
            ValueError: If the file cannot be read, or its compiler is missing.
        """
        suite = _judging.suite_options(seed, against)
        options = (compile, run, time_limit, memory_limit)
        return _judging.verdict(self._rules.test(file, suite, options))

    @property
    def shapes(self) -> list[str]:
        """The shapes that `generate` can give a large input, such as ``"chain"`` or ``"snake"``."""
        return self._rules.shapes()

    def __repr__(self) -> str:
        count = self._rules.move_count()
        moves = "moves" if count is None else f"{count} moves"
        return f"<fewest.Rules {self._parts[1]!r}: {moves} on {', '.join(self.variables)}>"

    def __reduce__(self) -> tuple[Any, ...]:
        text, name, kept, engine = self._parts
        values = [(key, self._rules.parameter(key) if it is None else it) for key, it in kept]
        return Rules, (text, name, values, engine)

    def _solve(
        self,
        queries: Iterable[tuple[Any, Any]],
        options: "_native._SolveOptions",
        limits: "_native._Limits",
        threads: int | None,
    ) -> list[Solution | None]:
        pairs = [(start, to) for start, to in queries]
        plans = self._rules.solve(pairs, options, limits, threads)
        return [plan and _solution(*plan) for plan in plans]


def _options(
    count: bool,
    table: Path | None,
    after: str | Iterable[str] | None,
    estimate: str,
    work_dir: Path | None,
    suboptimal: float | None,
) -> "_native._SolveOptions":
    moves = after if after is None or isinstance(after, str) else ", ".join(after)
    return bool(count), table, moves, estimate, work_dir, suboptimal


def _solution(
    cost: int, plan: list[str], trace: list[State], ways: str | None, assumes: bool, bound: int
) -> Solution:
    # A count can have any length, and `int` refuses a string of over 4,300 digits.
    counted = int(Decimal(ways)) if ways else None
    return Solution(cost, plan, trace, counted, "estimate" if assumes else None, bound)


def _reading(options: Mapping[str, Any] | None) -> "_native._RulesReading":
    if not isinstance(options, Mapping | None):
        raise ValueError("`options` must be a dict\nhelp: give a parameter of that name in `set`")
    names = ("encoding", "header", "index", "format")
    for name in options or ():
        if name not in names:
            raise ValueError(
                f"{name!r} is not an option\nhelp: choose encoding, header, index or format"
            )
    return tuple((options or {}).get(name) for name in names)
