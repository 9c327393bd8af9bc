"""Choosing a method's device, without importing its libraries into this process."""

from collections.abc import Mapping, Sequence
from functools import partial

from vesselbench.contract.method import DEVICES, Method
from vesselbench.errors import VesselbenchError, require_choice
from vesselbench.predictions.process import Report, run_in_process
from vesselbench.registry import load_registry


def choose_devices(
    methods: Sequence[Method], wanted: str, gpus: int | None = None, files: Sequence[str] = ()
) -> list[str]:
    """Return the kind of device that each method will run on.

    `gpus` is what a cluster's jobs will get. This machine's own devices then say nothing.
    """
    require_choice("device", wanted, DEVICES)
    asked = [method.name for method in methods if method.accelerators and wanted != "cpu"]
    offers: dict[str, dict[str, str]] = {name: {"cuda": ""} for name in asked if gpus}
    if asked and gpus is None:
        try:
            offers = run_in_process(partial(_accelerators, asked, files))
        except VesselbenchError as error:
            raise VesselbenchError(f"{' and '.join(asked)} cannot list devices. {error}") from error
    return [choose_device(method, wanted, offers.get(method.name, {}))[0] for method in methods]


def choose_device(method: Method, wanted: str, offers: Mapping[str, str]) -> tuple[str, str]:
    """Return the kind and name of the device, among the CPU and the method's offers."""
    usable = {**offers, "cpu": ""}
    kind = next(iter(usable)) if wanted == "auto" else wanted
    if kind not in usable:
        cause = (
            f"{method.name} finds no such GPU here. Check the driver and that the installed "
            "libraries support it, or"
            if method.accelerators
            else f"{method.name} runs on the CPU only. Leave out --device, or"
        )
        raise VesselbenchError(f"--device {wanted} cannot be used: {cause} use --device cpu.")
    return kind, usable[kind]


def usable_accelerators(method: Method) -> dict[str, str]:
    """Ask a method for its devices, which may import its libraries."""
    return dict(method.accelerators()) if method.accelerators else {}


def _accelerators(
    names: Sequence[str], files: Sequence[str], _: Report
) -> dict[str, dict[str, str]]:
    return {m.name: usable_accelerators(m) for m in load_registry(files).methods.pick(names)}
