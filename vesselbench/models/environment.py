"""The versions and hardware that a fit ran with. Nothing in it names a person or a machine."""

import platform
import re
import sys
from importlib.metadata import version
from pathlib import Path
from typing import Any

from vesselbench.threads import usable_cores

_LIBRARIES = ("numpy", "scipy", "torch", "cv2", "PIL", "skimage", "sklearn", "numba", "jax")


def environment(accelerator: str) -> dict[str, Any]:
    """Describe this process, with the version of each numerical library that it has imported."""
    imported = {name: sys.modules[name] for name in _LIBRARIES if name in sys.modules}
    return {
        "vesselbench": version("vesselbench"),
        "python": platform.python_version(),
        "libraries": {name: str(module.__version__) for name, module in imported.items()},
        "system": f"{platform.system()} {platform.machine()}",
        "processor": _processor(),
        "cores": usable_cores(),
        "accelerator": accelerator or None,
    }


def _processor() -> str:
    # On Linux, platform.processor() gives only the architecture.
    cpuinfo = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", cpuinfo.read_text()) if cpuinfo.exists() else None
    return model[1] if model else platform.processor()
