"""Choosing a method's device, without importing its libraries into this process."""

from collections.abc import Sequence
from functools import partial

from vesselbench.contract.method import DEVICES, Method
from vesselbench.errors import VesselbenchError, require_choice
from vesselbench.predictions.process import Report, run_in_process
from vesselbench.registry import load_registry


def choose_devices(methods: Sequence[Method], wanted: str) -> list[tuple[str, str]]:
    """Return the kind of device that each method will run on, and its name if it is not the CPU."""
    require_choice("device", wanted, DEVICES)
    asked = [method.name for method in methods if method.accelerators and wanted != "cpu"]
    try:
        offers = run_in_process(partial(_accelerators, asked)) if asked else {}
    except VesselbenchError as error:
        raise VesselbenchError(f"{' and '.join(asked)} cannot list devices. {error}") from error
    return [_choose(method, wanted, offers.get(method.name, {})) for method in methods]


def _choose(method: Method, wanted: str, usable: dict[str, str]) -> tuple[str, str]:
    usable["cpu"] = ""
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


def _accelerators(names: Sequence[str], _: Report) -> dict[str, dict[str, str]]:
    methods = load_registry().methods.pick(names)
    return {m.name: dict(m.accelerators()) for m in methods if m.accelerators}
