"""Hashing a plugin's source, so that edited code never gets stale results."""

import ast
import hashlib
import sys
import sysconfig
from collections.abc import Iterator
from importlib.metadata import distributions, entry_points
from importlib.util import find_spec
from pathlib import Path

from vesselbench.contract.hookspecs import PROJECT
from vesselbench.registry import Origin

_LIBRARY_FOLDERS = {"site-packages", "dist-packages"}


def source_hash(origin: Origin) -> str:
    """Hash a plugin's package, and every package of the researcher's that it builds on.

    Those are the plugins, the rest of its distribution, and any code that is not an installed
    library. Imports are read from the source, so those inside functions count too.
    """
    start = _top(origin.module)
    plugins = {start, *(_top(point.value) for point in entry_points(group=PROJECT))}
    siblings = {
        _top(file.parts[0])
        for distribution in distributions(name=origin.distribution)
        for file in distribution.files or []
    }
    hashes: dict[str, str] = {}
    seen, waiting = {PROJECT, start}, [start]
    while waiting:
        package = waiting.pop()
        is_plugin = package in plugins or package.startswith(f"{PROJECT}_")
        for place in _places(package):
            if not (is_plugin or package in siblings or _is_local(place)):
                continue
            # A plugin's other files may be weights or settings; elsewhere they may be data.
            for path in _files(place, "*" if is_plugin else "*.py"):
                content = path.read_bytes()
                name = path.relative_to(place.parent).as_posix()
                hashes[name] = hashlib.sha256(content).hexdigest()
                imported = set(_imports(content)) if path.suffix == ".py" else set()
                waiting += imported - seen
                seen |= imported
    return hashlib.sha256(repr(sorted(hashes.items())).encode()).hexdigest()


def _top(module: str) -> str:
    return module.partition(":")[0].partition(".")[0].strip()


def _places(package: str) -> list[Path]:
    """Return a top-level package's folders, or a module's file, without importing it."""
    if package in sys.stdlib_module_names:
        return []
    try:
        spec = find_spec(package)
    except ValueError:  # __main__, and other modules made at run time
        return []
    if spec is None:
        return []
    files = [spec.origin] if spec.has_location and spec.origin else []
    return [Path(place) for place in spec.submodule_search_locations or files]


def _is_local(place: Path) -> bool:
    installed = _LIBRARY_FOLDERS & set(place.parts)
    return not installed and not place.is_relative_to(sysconfig.get_path("stdlib"))


def _files(place: Path, pattern: str) -> Iterator[Path]:
    for path in place.rglob(pattern) if place.is_dir() else [place]:
        parts = path.relative_to(place.parent).parts
        if path.is_file() and not any(part.startswith((".", "__pycache__")) for part in parts):
            yield path


def _imports(source: bytes) -> Iterator[str]:
    try:
        tree = ast.parse(source)
    except (SyntaxError, ValueError):  # the fit reports it, if the file is ever imported
        return
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (_top(alias.name) for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            yield _top(node.module)
