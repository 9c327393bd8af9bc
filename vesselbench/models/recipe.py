"""Everything that decides a fit, and the key that it makes."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass

from vesselbench.cases.checked import CheckedCase
from vesselbench.cases.fov import FOV_RULE_VERSION
from vesselbench.contract.method import Method
from vesselbench.contract.settings import BUDGETS, SettingValue
from vesselbench.errors import VesselbenchError, require_choice


@dataclass(frozen=True)
class Recipe:
    """A method as it is to be fitted, on whichever images.

    Attributes:
        method: Its name.
        settings: Every setting's value.
        budget: The budget that they began from.
        seed: The seed of the fit.
        device: The kind of device.
        source: The hash of the plugin's source.
    """

    method: str
    settings: Mapping[str, SettingValue]
    budget: str
    seed: int
    device: str
    source: str

    def key(self, train: Sequence[CheckedCase]) -> str:
        """Return the name of the fit on these images. Protocols that share it share the fit."""
        files = [(case.photo_hash, case.fov_hash, case.label_hashes[0]) for case in train]
        return f"{self.method}-{digest([asdict(self), files, FOV_RULE_VERSION])}"


def digest(value: object) -> str:
    """Return a short hash of anything that JSON can hold."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:20]


def resolve_settings(
    methods: Sequence[Method], budget: str, changes: Mapping[str, SettingValue]
) -> dict[str, dict[str, SettingValue]]:
    """Return each method's settings under a budget, with the user's changes.

    A key changes every method that has it; `method.key` changes one, and wins.
    """
    require_choice("budget", budget, BUDGETS)
    declared = {m.name: {setting.name: setting for setting in m.settings} for m in methods}
    values = {
        method: {name: setting.under(budget) for name, setting in settings.items()}
        for method, settings in declared.items()
    }
    for key, value in sorted(changes.items(), key=lambda change: "." in change[0]):
        owner, _, name = key.strip().rpartition(".")
        if owner:
            require_choice("method of this run", owner, declared)
        owners = [owner] if owner else list(declared)
        known = {_plain(each): each for method in owners for each in declared[method]}
        if not known:
            raise VesselbenchError(
                f"{key!r} cannot be set: {' and '.join(owners)} has no settings."
            )
        name = known.get(_plain(name), name)
        require_choice("setting", name, known.values())
        for method in owners:
            if name in declared[method]:
                values[method][name] = declared[method][name].parse(value)
    return values


def _plain(name: str) -> str:
    return name.casefold().replace("-", "_")
