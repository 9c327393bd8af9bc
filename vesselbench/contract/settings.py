"""A method's settings, and their values under each budget."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from vesselbench.errors import VesselbenchError, require_choice

BUDGETS = ("smoke", "quick", "full")

type SettingValue = bool | int | float | str
type Settings = Mapping[str, Any]

_BOOLEANS = {
    **dict.fromkeys(["true", "yes", "on", "1"], True),
    **dict.fromkeys(["false", "no", "off", "0"], False),
}


@dataclass(frozen=True)
class Setting:
    """One value that `--set NAME=VALUE` can change.

    Attributes:
        name: The key in `context.settings`.
        default: The value under the `quick` budget. Its type is the setting's type.
        help: One line for `vesselbench list`.
        smoke: The value under `--budget smoke`, if it differs.
        full: The value under `--budget full`, if it differs.
        minimum: The smallest number allowed.
        maximum: The largest number allowed.
        choices: The only strings allowed. Empty allows any.
        several: Whether the value is a list of the choices, which the method gets with commas
            between them and in the order of `choices`.
    """

    name: str
    default: SettingValue
    help: str = ""
    smoke: SettingValue | None = None
    full: SettingValue | None = None
    minimum: float = -math.inf
    maximum: float = math.inf
    choices: tuple[str, ...] = ()
    several: bool = False

    def __post_init__(self) -> None:
        for budget in BUDGETS:
            self.under(budget)  # a value that does not fit fails its plugin, not a later command

    def under(self, budget: str) -> SettingValue:
        """Return the value that this setting has under a budget."""
        value = {"smoke": self.smoke, "full": self.full}.get(budget)
        return self.parse(self.default if value is None else value)

    def parse(self, value: SettingValue) -> SettingValue:
        """Convert text or a value to this setting's type, or say why it does not fit."""
        text = str(value).strip()
        if isinstance(self.default, bool):
            if text.lower() not in _BOOLEANS:
                raise self._misfit(text, "true or false")
            return _BOOLEANS[text.lower()]
        if isinstance(self.default, str):
            return self._parse_choices(text) if self.choices else text
        return self._parse_number(text)

    def _parse_choices(self, text: str) -> str:
        by_folded = {choice.casefold(): choice for choice in self.choices}
        words = (re.findall(r"[\w.-]+", text) if self.several else []) or [text]
        chosen = [by_folded.get(word.casefold(), word) for word in words]
        for word in chosen:
            require_choice(f"value of {self.name}", word, self.choices)
        return ",".join(choice for choice in self.choices if choice in chosen)

    def _parse_number(self, text: str) -> int | float:
        whole = isinstance(self.default, int)
        try:
            number = float(text)
        except ValueError:
            number = math.nan
        if not math.isfinite(number) or (whole and not number.is_integer()):
            raise self._misfit(text, "a whole number" if whole else "a number")
        if number < self.minimum:
            raise self._misfit(text, f"at least {self.minimum:.12g}")
        if number > self.maximum:
            raise self._misfit(text, f"at most {self.maximum:.12g}")
        return int(number) if whole else number

    def _misfit(self, text: str, wanted: str) -> VesselbenchError:
        return VesselbenchError(f"The setting {self.name} must be {wanted}, not {text!r}.")
