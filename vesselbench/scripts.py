"""`--method FILE.py:NAME`: a method that lies in a file, with no packaging."""

import hashlib
import re
import sys
import traceback
from contextlib import redirect_stdout
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType

from vesselbench.contract.hookspecs import PROJECT
from vesselbench.contract.method import Method
from vesselbench.errors import VesselbenchError, describe, unknown_name

_ADDRESS = re.compile(r"(.+\.py)(?::(.*))?", re.IGNORECASE | re.DOTALL)


def names_file(text: str) -> bool:
    """Say whether this is a file's address, and not a method's name."""
    return bool(_ADDRESS.fullmatch(text))


def load_method(text: str) -> tuple[Method, ModuleType, str]:
    """Run a file. Return the method of this variable or name, its module, and its full address."""
    parts = _ADDRESS.fullmatch(text)
    assert parts
    path, name = Path(parts[1]).expanduser().resolve(), parts[2]
    if not path.is_file():
        raise VesselbenchError(f"{path} does not exist.")
    try:
        with redirect_stdout(sys.stderr):
            module = _execute(path)
            hooked = list(getattr(module, f"{PROJECT}_methods", list)())
    except (Exception, SystemExit) as error:
        frames = [f for f in traceback.extract_tb(error.__traceback__) if f.filename == str(path)]
        line = f", line {frames[-1].lineno}" if frames else ""
        raise VesselbenchError(f"{path}{line}: {describe(error)}") from error
    variables = {key: each for key, each in vars(module).items() if isinstance(each, Method)}
    methods = {m.name: m for m in (*variables.values(), *hooked) if isinstance(m, Method)}
    if not methods or (name in vars(module) and name not in variables | methods):
        raise VesselbenchError(
            f"{text} is no Method. Make one with vesselbench.Method(name, summary, fit), or for a "
            "torch network, add to the file:\n"
            "  from vesselbench_neural import Architecture, neural_method\n"
            f'  METHOD = neural_method("my-net", "", Architecture(lambda _: {name or "Net"}()))'
        )
    if not name and len(methods) > 1:
        raise VesselbenchError(f"{path} has {', '.join(methods)}. Add :NAME to choose one.")
    method = (variables | methods).get(name or next(iter(methods)))
    if method is None:
        raise unknown_name(f"method of {path.name}", name, variables | methods)
    return method, module, f"{path}:{method.name}"


def _execute(path: Path) -> ModuleType:
    """Run a file as Python would, but under a name that no other module has."""
    name = f"{PROJECT}_file_{hashlib.sha256(bytes(path)).hexdigest()[:12]}"
    spec = spec_from_file_location(name, path)
    assert spec
    sys.modules[name] = module = module_from_spec(spec)
    if str(path.parent) not in sys.path:
        sys.path.insert(0, str(path.parent))
    exec(compile(path.read_bytes(), path, "exec"), vars(module))
    return module
