"""Runs a solution in Pyodide, with files as its standard streams, as a judge does."""

import contextlib
import json
import linecache
import os
import sys
import traceback
from pathlib import Path

NAME = "main.py"
STREAMS = [Path("/tmp/input"), Path("/tmp/output"), Path("/tmp/errors")]
ERROR_BYTES = 4096


def check(source: str) -> str | None:
    """The syntax error of a program, if it has one."""
    try:
        compile(source, NAME, "exec")
    except (SyntaxError, ValueError) as error:
        return "".join(traceback.format_exception_only(error))
    return None


def unsupported(error: BaseException) -> str | None:
    """What the program needed, if a judge would have had it."""
    if isinstance(error, ModuleNotFoundError):
        return f"the module `{error.name}`"
    if isinstance(error, MemoryError):
        return "more memory"
    return "threads" if "start new thread" in str(error) else None


def run(source: str, text: str, max_output: int) -> str:
    """Runs a program on an input, and returns how it ended as JSON."""
    for number, path in enumerate(STREAMS):
        path.write_text("" if number else text)
        # A program may have closed its stream, whose number is then free.
        opened = os.open(path, os.O_WRONLY if number else os.O_RDONLY)
        if opened != number:
            os.dup2(opened, number)
            os.close(opened)
    sys.stdin, sys.stdout, sys.stderr = (
        os.fdopen(number, mode, closefd=False) for number, mode in enumerate("rww")
    )
    linecache.cache[NAME] = (len(source), None, source.splitlines(keepends=True), NAME)
    sys.setrecursionlimit(1000)
    ended: dict[str, object] = {"crashed": False}
    trace = ""
    try:
        exec(compile(source, NAME, "exec"), {"__name__": "__main__"})
    except SystemExit as error:
        ended["crashed"] = bool(error.code)
    except BaseException as error:
        frames = error.__traceback__ and error.__traceback__.tb_next
        trace = "".join(traceback.format_exception(type(error), error, frames))
        ended.update(crashed=True, unsupported=unsupported(error))
    for stream in sys.stdout, sys.stderr:
        with contextlib.suppress(ValueError, OSError):
            stream.flush()
    output, errors = (path.read_bytes() for path in STREAMS[1:])
    ended["output"] = output[: max_output + 1].decode(errors="replace")
    ended["errors"] = errors[-ERROR_BYTES:].decode(errors="replace") + trace
    return json.dumps(ended)
