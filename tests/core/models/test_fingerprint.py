import shutil

import pytest

from vesselbench.models import fingerprint
from vesselbench.models.fingerprint import source_hash
from vesselbench.registry import Origin, load_registry

ORIGIN = Origin("mine", "1.0", "my_plugin")


@pytest.fixture
def site(install):
    sources = {
        "my_plugin": "import json, numpy\ndef fit():\n    from my_helper import x",
        "my_helper": "import vesselbench_base.net",
        "unrelated": "",
    }
    site = install("mine", sources, {"mine": "my_plugin"})
    (site / "vesselbench_base" / "__pycache__").mkdir(parents=True)
    for name in ("__init__.py", "net.py", "weights.bin", "__pycache__/net.pyc"):
        (site / "vesselbench_base" / name).touch()
    return site


@pytest.mark.parametrize(
    ("edited", "counts"),
    [
        ("my_plugin.py", True),
        ("my_helper.py", True),
        ("vesselbench_base/net.py", True),
        ("vesselbench_base/weights.bin", True),
        ("vesselbench_base/__pycache__/net.pyc", False),
        ("unrelated.py", False),
    ],
)
def test_the_hash_covers_what_a_plugin_builds_on(site, edited, counts):
    before = source_hash(ORIGIN)
    with (site / edited).open("a") as file:
        file.write("\n# edited")
    assert (source_hash(ORIGIN) != before) == counts


def test_an_installed_copy_has_the_same_hash(site, tmp_path, monkeypatch):
    before = source_hash(ORIGIN)
    monkeypatch.syspath_prepend(shutil.copytree(site, tmp_path / "elsewhere"))
    assert source_hash(ORIGIN) == before


def test_a_network_covers_the_shared_package_but_no_library(monkeypatch):
    seen, files = set(), fingerprint._files
    monkeypatch.setattr(fingerprint, "_files", lambda p, glob: seen.add(p.name) or files(p, glob))
    source_hash(load_registry().methods.origins["tcddunet"])
    assert seen == {"vesselbench_tcddunet", "vesselbench_neural"}
