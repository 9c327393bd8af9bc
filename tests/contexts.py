from pathlib import Path
from tempfile import mkdtemp

from vesselbench import Context


def smoke_context(method, seed=0, device="cpu", **changes):
    """A context with the method's smoke settings, and a folder of its own."""
    settings = {setting.name: setting.under("smoke") for setting in method.settings} | changes
    return Context.alone(settings, Path(mkdtemp()), seed, device)
