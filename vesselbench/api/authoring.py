"""`plugin`: starting a plugin, and holding one to the contract."""

from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path

from vesselbench.api.arguments import Place, absolute, several
from vesselbench.authoring.checks import Check
from vesselbench.authoring.methods import check_method
from vesselbench.authoring.records import check_dataset, check_metric
from vesselbench.authoring.scaffold import KINDS, package_files, package_name
from vesselbench.cases.database import data_root, open_databases
from vesselbench.cases.reading import read_example
from vesselbench.contract.hookspecs import PROJECT
from vesselbench.errors import VesselbenchError, bulleted, require_choice, unknown_name
from vesselbench.files import written_whole
from vesselbench.registry import Origin, Registry, load_registry
from vesselbench.scripts import names_file

_TRIAL_DATASET, _TRIAL_IMAGES = "synthetic-wide", 6


class BrokenContract(VesselbenchError):  # noqa: N818
    """A plugin has failed some of its `checks`."""

    def __init__(self, checks: list[Check]) -> None:
        """Word the failures."""
        failures = [str(check) for check in checks if not check.passed]
        super().__init__(f"The contract is broken:\n{bulleted(failures)}")
        self.checks = checks


def new_plugin(name: str, *, kind: str = "network", out: Place | None = None) -> Path:
    """Write an installable package with a passing test, and return its folder.

    Args:
        name: What `--method`, `--dataset` or `--metric` will call it.
        kind: network, method, dataset or metric.
        out: A new or empty folder. By default it has the name.
    """
    require_choice("kind", kind, KINDS)
    registry, module = load_registry(), package_name(name)
    catalogue = registry.by_hook.get(f"{PROJECT}_{kind}s", registry.methods)
    try:
        catalogue.require_free(name)
    except VesselbenchError as refusal:
        raise VesselbenchError(f"Choose another name: {refusal}.") from None
    taken = {
        origin.module for each in registry.by_hook.values() for origin in each.origins.values()
    }
    if module in {*taken, f"{PROJECT}_neural"}:
        raise VesselbenchError(f"Choose another name: the package {module} is installed.")
    folder = absolute(name if out is None else out)
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise VesselbenchError(f"{folder} is not empty. Name a new folder as --out.")
    for path, text in package_files(name, kind).items():
        with written_whole(folder / path) as draft:
            draft.write_text(text, "utf-8")
    return folder


def check_plugin(name: str | Iterable[str] = (), *, data: Place | None = None) -> list[Check]:
    """Hold methods, datasets and metrics to the contract. A test need only call this.

    Args:
        name: A record's name, a distribution's, or "FILE.py:NAME". By default, every installed
            plugin that is not built in.
        data: The folder of databases, which only a dataset needs.

    Raises:
        BrokenContract: If any check fails.
    """
    registry, root = load_registry(), data_root(data)
    names = [registry.resolve_method(each) if names_file(each) else each for each in several(name)]
    wanted = list(dict.fromkeys(_named(registry, names)))
    problems = [
        p for p in registry.problems if not names or any(_plain(n) in _plain(p) for n in names)
    ]
    checks = [Check("A plugin", "loads", problem) for problem in problems]
    (trial,) = open_databases(registry.datasets, [_TRIAL_DATASET], root)
    cases = list(trial.cases.values())[:_TRIAL_IMAGES]
    checkers = {
        "method": partial(check_method, files=registry.files, cases=cases),
        "dataset": lambda each: check_dataset(registry.datasets[each], root),
        "metric": lambda each: check_metric(registry.metrics[each], read_example(cases[0])),
    }
    for kind, record in wanted:
        checks += [Check(record, *each) for each in checkers[kind](record).items()]  # type: ignore[operator]
    if not checks:
        raise VesselbenchError("No plugin is installed but the built-in ones. Name what to check.")
    if not all(check.passed for check in checks):
        raise BrokenContract(checks)
    return checks


def _named(registry: Registry, names: list[str]) -> Iterator[tuple[str, str]]:
    """Yield the kind and name of each record that is meant."""
    records: list[tuple[str, str, Origin]] = [
        (each.kind, *pair) for each in registry.by_hook.values() for pair in each.origins.items()
    ]
    if not names:
        yield from ((kind, own) for kind, own, origin in records if origin.distribution != PROJECT)
    for name in names:
        found = [
            (k, own) for k, own, o in records if _plain(name) in map(_plain, (own, o.distribution))
        ]
        if not found and not any(_plain(name) in _plain(each) for each in registry.problems):
            error = unknown_name("record", name, (own for _, own, _ in records))
            raise VesselbenchError(" ".join([str(error), "Is it installed?", *registry.problems]))
        yield from found


def _plain(name: str) -> str:
    return name.casefold().replace("_", "-")
