"""An entry: one file that a reviewer can read, and that says all that its row shows."""

import json
import re
from collections import Counter
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, TypeAdapter, ValidationError

from vesselbench.cases.files import read_bytes
from vesselbench.errors import VesselbenchError
from vesselbench.files import require_version
from vesselbench.models.recipe import digest
from vesselbench.scores.convention import Convention
from vesselbench.scores.result import id_words

ENTRY_FORMAT = 1

_MOST_BYTES = 1 << 25
_MOST_REASONS = 5
_LONGEST_NAME = 80

Name = Annotated[str, StringConstraints(pattern=r"^[^\p{C}]+$", max_length=200)]
Text = Annotated[str, StringConstraints(pattern=r"^[^\p{C}]*$", max_length=4000)]
# A page links to it, so it must not run a script or end a Markdown link.
Address = Annotated[str, StringConstraints(pattern=r"""^(https?://[^\s<>()"|\\]+)?$""")]
Score = Annotated[float, Field(ge=-1e15, le=1e15)] | None
Counts = Annotated[list[Annotated[int, Field(ge=0, le=10**9)]], Field(min_length=4, max_length=4)]


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class Scored(_Strict):
    """Each metric's aggregate, and each image's scores."""

    means: dict[Name, Score]
    per_image: dict[Name, dict[Name, Score]] = Field(min_length=1)


class _Common(_Strict):
    format: int = ENTRY_FORMAT
    kind: str
    method: Name
    citation: Text = ""
    url: Address = ""
    note: Text = ""
    protocol: Name
    dataset: Name
    trained_on: list[Name]
    splits: dict[Name, Name]

    @property
    def setting(self) -> list[str]:
        """The words that tell its protocol, databases and splits from all others."""
        source = [] if self.trained_on == [self.dataset] else ["+".join(self.trained_on), "to"]
        splits = [f"{d}-{name}" for d, name in sorted(self.splits.items()) if name != "default"]
        return [self.protocol, *source * (self.protocol != "external"), self.dataset, *splits]


class Claim(_Common):
    """A paper's own figures, as printed, with `audit`'s verdict on them."""

    kind: Literal["claimed"]
    figures: dict[Name, Name] = Field(min_length=1)
    verdict: Literal["fov", "image", "both", "neither", "cannot tell", "not audited"]

    @property
    def file(self) -> str:
        """Where it belongs in the folder of boards."""
        return _file("claims", [self.method, *self.setting])


class Entry(_Common):
    """A result that the harness ran, or rescored from maps."""

    kind: Literal["run", "rescored"]
    region: Literal["fov", "image"]
    aggregate: Literal["mean", "pooled"]
    observer: int = Field(ge=1)
    scale: float = Field(ge=0.01, le=1)
    data_state: Name
    command: Text = Field(min_length=1)
    versions: dict[Name, Name] = Field(min_length=1)
    hardware: Text = ""
    budget: Name | None = None
    changed_settings: dict[Name, bool | int | float | Text] = {}
    seeds: list[int] = []
    source: Text = ""
    tuned_on: list[Name] | None = None
    threshold_source: Literal["training images", "method", "given", "unknown"]
    parameters: int | None = Field(None, ge=0)
    fit_seconds: float | None = Field(None, ge=0)
    predict_seconds: float | None = Field(None, ge=0)
    scores: Scored
    counts: dict[Name, list[Counts]] = {}
    second_observer: Scored | None = None
    subjects: dict[Name, Name]
    train: list[Name]
    folds: list[list[Name]] = Field(min_length=1)

    @property
    def convention(self) -> Convention:
        """The region, aggregate, observer and scale together."""
        return Convention(self.region, self.aggregate, self.observer, self.scale)

    @property
    def board(self) -> str:
        """The name of its board."""
        groups = [f"k{len(self.folds)}"] if self.protocol == "kfold" else []
        return _name([*self.setting, *groups, self.convention.options()])

    @property
    def ranked_by(self) -> str:
        """Without a threshold there is no F1."""
        return "auc" if self.threshold_source == "unknown" else "f1"

    @property
    def variant(self) -> str:
        """The method with any changed settings."""
        changes = ", ".join(f"{key}={value}" for key, value in self.changed_settings.items())
        return f"{self.method} ({changes})" if changes else self.method

    @property
    def file(self) -> str:
        """Where it belongs. Seeds are not in the name, so that each cannot get its own row."""
        changes = digest(self.changed_settings)[:6] if self.changed_settings else ""
        return _file(self.board, [self.method, self.budget or self.kind, changes])


_ANY_ENTRY: TypeAdapter[Entry | Claim] = TypeAdapter(
    Annotated[Entry | Claim, Field(discriminator="kind")]
)


def parse_entry(fields: object) -> Entry | Claim:
    """Return the entry with these fields, or raise an error that names those at fault."""
    try:
        return _ANY_ENTRY.validate_python(fields)
    except ValidationError as error:
        reasons = [
            f"{'.'.join(map(str, each['loc'][1:])) or 'it'}: "
            + ("holds characters that it may not" if "pattern" in each["type"] else each["msg"])
            for each in error.errors()[:_MOST_REASONS]
        ]
        raise VesselbenchError(f"It is malformed. {'; '.join(reasons)}.") from None


def read_entry(path: Path) -> Entry | Claim:
    """Read an entry's file."""
    if len(content := read_bytes(path)) > _MOST_BYTES:
        raise VesselbenchError("It is larger than the limit of 32 MiB.")
    try:
        fields = json.loads(content, object_pairs_hook=_each_once)
    except (ValueError, RecursionError) as error:
        raise VesselbenchError(f"It is not JSON: {error}.") from None
    if not isinstance(fields, dict) or not isinstance(fields.get("format"), int):
        raise VesselbenchError("It is no entry, which is an object with a format number.")
    require_version(path, fields["format"], ENTRY_FORMAT)
    return parse_entry(fields)


def entry_text(entry: Entry | Claim) -> str:
    """Return JSON with a line for each image, so that a change is easy to review."""
    return _laid_out(entry.model_dump(), 0) + "\n"


def _each_once(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(fields := dict(pairs)) < len(pairs):
        ((twice, _),) = Counter(key for key, _ in pairs).most_common(1)
        raise ValueError(f"{twice!r} is given twice")
    return fields


def _laid_out(value: Any, depth: int) -> str:
    line = json.dumps(value, ensure_ascii=False)
    if not isinstance(value, dict) or depth > 2 or all(isinstance(v, str) for v in value.values()):
        return line
    indent = " " * depth
    fields = (f"{indent} {_laid_out(k, 0)}: {_laid_out(v, depth + 1)}" for k, v in value.items())
    return "{\n" + ",\n".join(fields) + f"\n{indent}}}"


def _file(folder: str, words: list[str]) -> str:
    return f"entries/{folder}/{_name(words)}.json"


def _name(words: list[str]) -> str:
    """Return a name that every file system and address takes, and that keeps the words apart."""
    name = id_words("-".join(filter(None, words))).casefold()
    plain = re.sub(r"[^a-z0-9_+-]", "", name)
    fits = plain == name and len(plain) <= _LONGEST_NAME
    return plain if fits else f"{plain[:_LONGEST_NAME]}-{digest(name)[:6]}".lstrip("-")
