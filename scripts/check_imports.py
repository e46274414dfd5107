"""Checks the direction of imports between crates and layers, and that files form no cycle."""

import json
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

Module = tuple[str, ...]
Graph = dict[Module, set[Module]]

# Each crate may depend on those listed for it, and on any that they may depend on.
CRATES = {
    "fewest": [],
    "fewest-io": ["fewest"],
    "fewest-cluster": ["fewest"],
    "fewest-app": ["fewest-io"],
    "fewest-runner": ["fewest-app"],
    "fewest-cli": ["fewest-runner", "fewest-cluster"],
    "fewest-py": ["fewest-cli"],
    "fewest-web": ["fewest-app"],
    "fewest-bindgen": [],
    "fewest-bench": ["fewest-app"],
    "fewest-fuzz": ["fewest-app"],
}

# The same holds for the layers of the crate `fewest`.
LAYERS = {
    "base": [],
    "simd": ["base"],
    "queue": ["base"],
    "search": ["simd", "queue"],
    "grid/map": ["search"],
    "grid/cost": ["grid/map"],
    "grid/flood": ["grid/cost"],
    "grid/field": ["grid/flood"],
    "grid/route": ["grid/field"],
    "grid/drive": ["grid/route"],
    "packed": ["search"],
    "packed/rank": ["packed"],
    "packed/heuristic": ["packed"],
    "packed/solve": ["packed/rank", "packed/heuristic"],
    "packed/explore": ["packed/solve"],
    "rules/language": ["grid/field"],
    "rules/compile": ["rules/language", "packed/explore"],
    "rules/instance": ["rules/compile"],
    "rules/query": ["rules/instance"],
    "rules/contest": ["rules/query"],
}


def paths(code: str) -> Iterator[list[str]]:
    """Yields every path in `code`, with the braces of `use` multiplied out."""
    prefixes: list[list[str]] = [[]]
    for path, end in re.findall(r"(\w+(?:::\w+)*)?(::\{|\{|\})?", code):
        whole = prefixes[-1] + (path.split("::") if path else [])
        if end == "::{":
            prefixes.append(whole)
            continue
        if path and len(whole) > 1:
            yield whole
        if end == "}" and len(prefixes) > 1:
            prefixes.pop()


class Crate:
    """The code of each module of a crate, without its tests and comments."""

    def __init__(self, source: Path) -> None:
        self.code: dict[Module, str] = {}
        for file in sorted(source.rglob("*.rs")):
            parts = file.relative_to(source).with_suffix("").parts
            if parts[-1] not in ("main", "testing") and not parts[-1].endswith("tests"):
                code = re.split(r"#\[cfg\(test\)\]\nmod \w+ \{", file.read_text("utf-8"))[0]
                module = parts[:-1] if parts[-1] in ("lib", "mod") else parts
                self.code[module] = re.sub(r"//.*", "", code)

    def resolve(self, module: Module, path: list[str]) -> Module:
        """Returns the module that defines what `path` names in `module`, through re-exports."""
        for name in path:
            if name in ("crate", "super"):
                module = module[:-1] if name == "super" else ()
            elif (*module, name) in self.code:
                module = (*module, name)
            elif name != "self":
                uses = " ".join(re.findall(r"\buse [^;]*;", self.code.get(module, "")))
                origins = [it for it in paths(uses) if it[-1] == name and it != path]
                return self.resolve(module, origins[0]) if origins else module
        return module

    def imports(self) -> Graph:
        """Returns the modules that each module uses. To re-export an item is not to use it."""
        graph: Graph = {}
        for module, code in self.code.items():
            own_code = re.sub(r"\bpub(\([^)]*\))? use [^;]*;", "", code)
            graph[module] = {
                self.resolve(module, path)
                for path in paths(own_code)
                if path[0] in ("crate", "super") or (*module, path[0]) in self.code
            } - {module}
        return graph


def rings(graph: Graph) -> set[str]:
    """Returns each group of modules that all reach each other by their imports."""
    reached = {module: set(used) for module, used in graph.items()}
    for middle in graph:
        for used in reached.values():
            if middle in used:
                used |= reached[middle]
    return {
        ", ".join("::".join(it) or "lib" for it in sorted(used) if module in reached.get(it, ()))
        for module, used in reached.items()
        if module in used
    }


def may_import(order: dict[str, list[str]], user: str, used: str | None) -> bool:
    return user == used or any(may_import(order, lower, used) for lower in order[user])


def layer(module: Module) -> str | None:
    return next((it for it in ("/".join(module[:2]), "/".join(module[:1])) if it in LAYERS), None)


def layer_faults(graph: Graph) -> Iterator[str]:
    for user, modules in graph.items():
        own = layer(user)
        if not own and user not in ((), ("grid",), ("rules",)):
            yield f"{'::'.join(user)} is in no layer"
        for used in modules:
            if own and not may_import(LAYERS, own, layer(used)):
                yield f"{'::'.join(user)} imports {'::'.join(used)}, which is not below it"


def faults() -> Iterator[str]:
    command = ["cargo", "metadata", "--no-deps", "--format-version=1"]
    for package in json.loads(subprocess.check_output(command))["packages"]:
        name = package["name"]
        for dependency in package["dependencies"]:
            if "path" in dependency and not may_import(CRATES, name, dependency["name"]):
                yield f"{name} depends on {dependency['name']}, which is not below it"
        graph = Crate(Path(package["manifest_path"]).with_name("src")).imports()
        yield from (f"{name}: these import each other: {ring}" for ring in rings(graph))
        if name == "fewest":
            yield from layer_faults(graph)


if __name__ == "__main__":
    sys.exit("\n".join(sorted(faults())) or None)
