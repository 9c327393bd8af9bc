import os
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

import vesselbench
from vesselbench import BrokenContract, VesselbenchError
from vesselbench.authoring.scaffold import KINDS
from vesselbench.cli.main import main

EXAMPLES = sorted(path.parent for path in Path(__file__).parents[3].glob("examples/*/*.toml"))

METHOD = """
import os, pickle
import numpy as np
from vesselbench import Method
from helper import LIFT

class Model:
    lift = LIFT
    def predict(self, fundus):
        scores = (1 - fundus.rgb[..., 1] / 255) * self.lift
        {predict}
        return scores
    def save(self, folder):
        {save}

def fit(examples, context):
    model = Model()
    {fit}
    return model

MINE = Method("mine", "", fit, lambda folder, context: Model())
"""


@pytest.fixture
def script(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    (folder := tmp_path / "my code").mkdir()
    (folder / "helper.py").write_text("LIFT = 0.9")

    def write(source=METHOD, **lines):
        (folder / "test.py").write_text(
            source.format(**dict.fromkeys(["predict", "save", "fit"], "pass") | lines)
        )
        return folder / "test.py"

    yield write
    sys.modules.pop("helper", None)


def test_a_file_needs_no_packaging_and_its_edits_are_never_stale(bench, script):
    path = script()
    assert bench.run(f"{path}:MINE").trained == 1
    assert [bench.run(name).trained for name in (f"{path}:mine", str(path))] == [0, 0]
    path.with_name("helper.py").write_text("LIFT = 0.75")
    assert bench.run(str(path)).trained == 1
    (result,) = bench.run(str(script(predict="scores = 1 - scores"))).results
    assert (result.method, result.metrics["auc"] < 0.5) == ("mine", True)
    options = {"model": result.folds[0].fit, "store": bench.out, "method": str(path)}
    assert vesselbench.segment(bench.toy / "01.png", bench.out / "masks", **options).problems == []


@pytest.mark.parametrize(
    ("source", "name", "message"),
    [
        ("import lost", "", r"test\.py, line 1: ModuleNotFoundError"),
        ("class Net: pass", ":Net", r"(?s)is no Method.*Architecture\(lambda _: Net\(\)\)"),
        (METHOD, ":mind", "Did you mean"),
        (METHOD + "TWO = Method('two', '', fit)", "", "Add :NAME"),
        (METHOD + "TWO = Method('unet', '', fit)", ":TWO", "taken by vesselbench"),
    ],
    ids=["import", "class", "misspelt", "several", "taken"],
)
def test_a_files_mistake_gets_its_cure(script, source, name, message):
    with pytest.raises(VesselbenchError, match=message):
        vesselbench.run(f"{script(source)}{name}", "official")


@pytest.mark.parametrize(
    ("lines", "point"),
    [
        ({"fit": "os._exit(3)"}, "fits"),
        ({"predict": "scores = scores.T"}, "predicts probabilities"),
        ({"predict": "scores = scores * 9"}, "predicts probabilities"),
        ({"predict": "scores = scores[: len(scores) // 2 * 2]"}, "takes a photo of 131×97"),
        ({"predict": "scores = scores / np.ptp(scores) / 9"}, "takes a blank photo"),
        ({"predict": "fundus.rgb[:] = 0"}, "leaves the photo"),
        ({"predict": "self.lift *= 0.9"}, "gives a photo the same map"),
        ({"fit": "model.lift = np.random.default_rng().random()"}, "gives the same model"),
        ({"fit": "model.lift = 0.5"}, "predicts the same once loaded"),
        ({"save": "(folder / 'm').write_bytes(pickle.dumps(1))"}, "saves without pickle"),
        ({"save": "np.savez(folder / 'm', a={})"}, "saves without pickle"),
    ],
)
def test_each_breach_of_the_contract_is_named(script, lines, point):
    with pytest.raises(BrokenContract) as caught:
        vesselbench.check_plugin(str(script(**lines)))
    assert next(c.point for c in caught.value.checks if not c.passed).startswith(point)


@pytest.mark.parametrize(
    ("formula", "point"),
    [
        ("c.tp / (c.tp + c.fp) if c.tp + c.fp else None", "scores every prediction"),
        ("c.tp / (c.tp + c.fn)", "takes empty and full truths"),
        ("c.fp + c.fn", "puts no prediction above"),
    ],
)
def test_a_bad_metric_fails_the_command(install, formula, point):
    source = "from vesselbench import *\n@hookimpl\ndef vesselbench_metrics():\n"
    install(
        "mine", {"my_metric": f"{source} return [Metric('m', '', Confusion, lambda c: {formula})]"}
    )
    done = CliRunner().invoke(main, ["plugin", "check"])
    assert done.exit_code == 1
    assert next(line for line in done.stdout.splitlines() if "FAILED" in line).startswith(
        f"m {point}"
    )


def test_the_built_in_metrics_and_a_filter_keep_the_contract():
    names = [metric["name"] for metric in vesselbench.available()["metrics"]]
    checks = vesselbench.check_plugin([*names, "frangi", "synthetic-narrow"])
    assert {check.record for check in checks} == {*names, "frangi", "synthetic-narrow"}


def test_new_packages_and_the_examples_install_and_pass_their_tests(tmp_path):
    new = [vesselbench.new_plugin(f"New_{k}", kind=k, out=tmp_path / k) for k in KINDS]
    with pytest.raises(VesselbenchError, match="not empty"):
        vesselbench.new_plugin("other", out=new[0])
    site, python = tmp_path / "site-packages", [sys.executable, "-m"]
    offline = ["--no-index", "--no-deps", "--no-build-isolation", "--quiet"]
    subprocess.run(
        [*python, "pip", "install", *offline, "--target", site, *new, *EXAMPLES], check=True
    )
    tests = [*python, "pytest", "-c", os.devnull, "-p", "no:cacheprovider", *new, *EXAMPLES]
    environment = os.environ | {"PYTHONPATH": str(site)}
    done = subprocess.run(tests, env=environment, cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, "10 passed" in done.stdout) == (0, True), done.stdout
