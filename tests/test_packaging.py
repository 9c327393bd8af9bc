import json
import os
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

ROOT = Path(__file__).parents[1]
PACKAGES = {"vesselbench", *(path.name for path in (ROOT / "plugins").glob("vesselbench_*"))}


def test_the_demo_runs_from_a_wheel_outside_the_checkout(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    site = tmp_path / "site-packages"
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(site)
    assert {path.name for path in site.iterdir() if path.suffix != ".dist-info"} == PACKAGES
    assert len(list(site.glob("*/checksums.csv"))) == 5
    assert (site / "vesselbench/models/shipped/model/weights.safetensors").exists()

    # -S leaves out the editable install's .pth file, and so the checkout.
    libraries = [path for path in sys.path if path.endswith("-packages")]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(site), *libraries])}
    demo = [sys.executable, "-S", "-m", "vesselbench", "demo", "--json"]
    done = subprocess.run(demo, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    results = json.loads(done.stdout)["results"]
    assert len(results) == 8
    assert all(result["synthetic"] for result in results)
    assert all(r["metrics"]["f1"] > 0.8 for r in results if r["trained_on"] == [r["dataset"]])


def test_the_import_rules_cover_every_package():
    linter = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["importlinter"]
    assert set(linter["root_packages"]) == PACKAGES
    assert set(linter["contracts"][1]["forbidden_modules"]) == PACKAGES - {"vesselbench"} | {
        "torch"
    }
