"""Compares the public Rust and Python interfaces with the release's.

A break passes only if CHANGELOG.md names its item under "Changed interfaces", in backticks and with
its owner, as in `Grid::field` or `fewest.route`. The command's flags and JSON keys are held in the
same way by crates/fewest-cli/tests/cli/released.rs.
"""

import os
import re
import subprocess
import sys
from pathlib import Path

import griffe

RELEASE = "02b4e70"


def named_items(changelog: str) -> list[tuple[str, str]]:
    """The owner and the name of each item whose change the changelog explains."""
    section = changelog.partition("### Changed interfaces\n")[2].partition("\n#")[0]
    return re.findall(r"(\w+)(?:::|\.)(\w+)`", section)


def is_named(breakage: str, items: list[tuple[str, str]]) -> bool:
    words = {"fewest", *re.findall(r"\w+", breakage)}
    return any(owner in words and name in words for owner, name in items)


def python_breakages() -> list[str]:
    old = griffe.load_git("fewest", ref=RELEASE, search_paths=["python"])
    new = griffe.load("fewest", search_paths=["python"])
    changes = griffe.find_breaking_changes(old, new)
    return [f"{change.obj.path}: {change.kind.value}" for change in changes]


def rust_breakages() -> list[str]:
    options = ["--all-features", "--release-type", "minor", "--color", "never"]
    command = ["cargo", "semver-checks", "--package", "fewest", "--baseline-rev", RELEASE, *options]
    run = subprocess.run(command, stdout=subprocess.PIPE, text=True)
    print(run.stdout, end="")
    lists = re.findall(r"^Failed in:\n((?:  .*\n)+)", run.stdout, re.MULTILINE)
    if run.returncode != 0 and not lists:
        sys.exit("cargo semver-checks could not compare the two versions")
    # The words of a file's path name no item.
    return [re.sub(r"\S+\.rs:\d+", "", line).strip() for line in "".join(lists).splitlines()]


def main() -> None:
    os.chdir(Path(__file__).parent.parent)
    lookup = subprocess.run(["git", "cat-file", "-e", RELEASE], capture_output=True)
    if lookup.returncode != 0:
        print(f"Left out: the comparison with release {RELEASE}, which this checkout lacks")
        return
    items = named_items(Path("CHANGELOG.md").read_text(encoding="utf-8"))
    breakages = python_breakages() + rust_breakages()
    unnamed = [breakage for breakage in breakages if not is_named(breakage, items)]
    if unnamed:
        sys.exit("\n".join(["CHANGELOG.md does not name these breaks:", *unnamed]))
    print(f"{len(breakages)} breaks since {RELEASE}, and CHANGELOG.md names each")


main()
