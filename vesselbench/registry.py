"""Loading plugins. One that is broken, misspelt or a duplicate is named, and the rest go on."""

import inspect
import re
import sys
from collections.abc import Iterable
from contextlib import redirect_stdout
from dataclasses import dataclass, field
from functools import cache
from importlib.metadata import Distribution, entry_points
from pathlib import Path
from typing import Any

import pluggy

from vesselbench.contract import hookspecs
from vesselbench.contract.dataset import Dataset
from vesselbench.contract.hookspecs import PROJECT
from vesselbench.contract.method import Method
from vesselbench.contract.metric import Metric
from vesselbench.errors import VesselbenchError, describe, require_choice, unknown_name
from vesselbench.scripts import load_method, names_file

# Names become folder names and parts of `--set method.key=value`.
_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_+-]{0,63}")


@dataclass(frozen=True)
class Origin:
    """Where a record came from."""

    distribution: str
    version: str
    module: str


@dataclass
class Catalogue[Record: (Dataset, Method, Metric[Any])]:
    """The records of one kind, by name."""

    kind: str
    record_type: type[Record]
    records: dict[str, Record] = field(default_factory=dict)
    origins: dict[str, Origin] = field(default_factory=dict)

    def __getitem__(self, name: str) -> Record:
        """Return the record of this name in any letter case, or an error with the nearest."""
        for known, record in self.records.items():
            if known.casefold() == name.casefold():
                return record
        raise unknown_name(self.kind, name, self.records)

    def pick(self, names: Iterable[str]) -> list[Record]:
        """Return the named records in order, each once."""
        return list({self[name].name: self[name] for name in names}.values())

    def add(self, record: object, origin: Origin) -> None:
        """Add a record, unless it is no such record or its name is bad or taken."""
        if not isinstance(record, self.record_type):
            raise VesselbenchError(
                f"it gave a {type(record).__name__} where a {self.record_type.__name__} belongs"
            )
        self.require_free(record.name)
        self.records[record.name], self.origins[record.name] = record, origin

    def require_free(self, name: str) -> None:
        """Raise an error if a name is bad or taken."""
        if not _NAME.fullmatch(str(name)):
            raise VesselbenchError(
                f"the {self.kind} name {name!r} may hold only letters, digits, _, + and -"
            )
        for known, owner in self.origins.items():
            if known.casefold() == name.casefold():
                raise VesselbenchError(
                    f"the {self.kind} name {name!r} is taken by {owner.distribution}"
                )


@dataclass
class Registry:
    """Everything that the installed plugins offer, and what was wrong with any of them."""

    datasets: Catalogue[Dataset] = field(default_factory=lambda: Catalogue("dataset", Dataset))
    methods: Catalogue[Method] = field(default_factory=lambda: Catalogue("method", Method))
    metrics: Catalogue[Metric[Any]] = field(default_factory=lambda: Catalogue("metric", Metric))
    problems: list[str] = field(default_factory=list)
    files: list[str] = field(default_factory=list)

    def resolve_method(self, text: str) -> str:
        """Return the name of an installed method, or load and add that of "FILE.py:NAME"."""
        if not names_file(text):
            return self.methods[text].name
        method, module, address = load_method(text)
        if address not in self.files:
            try:
                self.methods.add(
                    method, Origin(Path(str(module.__file__)).name, "", module.__name__)
                )
            except VesselbenchError as refusal:
                raise VesselbenchError(f"{text} cannot be used: {refusal}.") from None
            self.files.append(address)
        return method.name

    @property
    def by_hook(self) -> dict[str, Catalogue[Any]]:
        """The catalogue that each hook fills."""
        return {f"{PROJECT}_{c.kind}s": c for c in (self.datasets, self.methods, self.metrics)}


def load_registry(files: Iterable[str] = ()) -> Registry:
    """Load every installed plugin, ours first so that names hold, and then methods in files."""
    registry = Registry()
    named = cache(_name_and_version)
    points = [
        (Origin(*named(point.dist), point.value.partition(":")[0].strip()), point)
        for point in entry_points(group=PROJECT)
    ]
    points.sort(key=lambda pair: (pair[0].distribution != PROJECT, pair[0].distribution))
    owners: dict[str, str] = {}
    for origin, point in points:
        plugin = f"The plugin {point.name!r} of {origin.distribution}"
        if point.name in owners:
            registry.problems.append(
                f"{plugin} has the same entry point name as one of {owners[point.name]}. "
                "Both are loaded; rename one."
            )
        owners.setdefault(point.name, origin.distribution)
        try:
            # What a plugin prints must not end up in the output of --json.
            with redirect_stdout(sys.stderr):
                refusals = _register(point.load(), origin, registry)
        except (Exception, SystemExit) as error:
            registry.problems.append(f"{plugin} was not loaded. {describe(error)}")
        else:
            registry.problems += [f"{plugin} was partly left out: {why}." for why in refusals]
    for address in files:
        registry.resolve_method(address)
    return registry


def _name_and_version(distribution: Distribution | None) -> tuple[str, str]:
    return (distribution.name, distribution.version) if distribution else ("unknown", "")


def _register(plugin: object, origin: Origin, registry: Registry) -> list[str]:
    """Add a plugin's records, and return why any were refused."""
    # A manager of its own lets us tell which plugin a record or a failure comes from.
    manager = pluggy.PluginManager(PROJECT)
    manager.add_hookspecs(hookspecs)
    manager.register(plugin)
    hooks = {caller.name: caller for caller in manager.get_hookcallers(plugin) or []}
    for name in hooks:
        require_choice("hook", name, registry.by_hook)
    for name, _ in inspect.getmembers(plugin, inspect.isroutine):
        if name.startswith(f"{PROJECT}_") and manager.parse_hookimpl_opts(plugin, name) is None:
            raise VesselbenchError(f"Its function {name} lacks the @hookimpl decorator.")
    if not hooks:
        raise VesselbenchError(f"It implements none of {', '.join(registry.by_hook)}.")

    offered = [
        (registry.by_hook[name], record)
        for name, caller in hooks.items()
        for records in caller()
        for record in (records if isinstance(records, Iterable) else [records])
    ]
    refusals = []
    for catalogue, record in offered:
        try:
            catalogue.add(record, origin)
        except VesselbenchError as refusal:
            refusals.append(str(refusal))
    return refusals
