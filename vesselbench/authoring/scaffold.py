"""The files of a new plugin's package."""

import re
from pathlib import Path
from string import Template

_RUN = "vesselbench run --protocol official"
_USAGES = {
    "network": _RUN + " --method {} --dataset drive --split val",
    "method": _RUN + " --method {} --dataset drive --split val",
    "dataset": _RUN + " --method frangi --dataset {}",
    "metric": _RUN + " --method frangi --dataset drive --metric {}",
}
KINDS = tuple(_USAGES)


def package_name(name: str) -> str:
    """Return the name of a record's package, which can shadow no other module."""
    return "_".join(["vesselbench", *re.findall(r"[a-z0-9]+", name.lower())])


def package_files(name: str, kind: str) -> dict[str, str]:
    """Return each file's text by its path."""
    module = package_name(name)
    templates = {
        "pyproject.toml": "pyproject.toml",
        "README.md": "README.md",
        f"{module}/__init__.py": f"{kind}.py",
        f"tests/test_{module}.py": "dataset-test.py" if kind == "dataset" else "test.py",
    }
    values = {"name": name, "noun": kind, "module": module, "usage": _USAGES[kind].format(name)}
    values["distribution"] = module.replace("_", "-")
    folder = Path(__file__).with_name("templates")
    return {
        path: Template((folder / f"{template}.in").read_text("utf-8")).substitute(values)
        for path, template in templates.items()
    }
