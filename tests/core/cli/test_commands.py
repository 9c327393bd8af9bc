import json
import os
import subprocess
import sys

import pytest
import torch
from click.testing import CliRunner

from vesselbench.cli.main import main

RUN = ["run", "--method", "dark", "--protocol", "official", "--dataset", "toy"]


def vesselbench(*arguments, python=(), **environment):
    command = [sys.executable, *python, "-m", "vesselbench", *arguments]
    return subprocess.run(
        command, capture_output=True, errors="replace", env=os.environ | environment
    )


def test_json_is_all_of_standard_output(bench):
    done = vesselbench(*RUN, *bench.options, "--json", "--set", "lift=0.2")
    (result,) = json.loads(done.stdout)["results"]
    expected = {"method": "dark", "protocol": "official", "trained_on": ["toy"], "dataset": "toy"}
    expected |= {"images": 3, "region": "fov", "aggregate": "mean", "settings": {"lift": 0.2}}
    assert expected.items() <= result.items()
    assert min(result["fit_seconds"], result["predict_seconds"]) > 0
    assert result["metrics"] == bench.run(settings={"lift": 0.2}).results[0].metrics
    assert "a plugin that prints" in done.stderr
    assert "Training dark on toy" in done.stderr


def test_a_console_without_unicode_still_gets_its_table(bench):
    done = vesselbench(*RUN, *bench.options, PYTHONIOENCODING="latin-1")
    assert (done.returncode, "second observer" in done.stdout) == (0, True)


def test_a_terminal_gets_bars_with_the_time_left(bench):
    terminal = {"TTY_COMPATIBLE": "1", "TTY_INTERACTIVE": "1", "TERM": "xterm"}
    done = vesselbench(*RUN, *bench.options, **terminal)
    assert "━" in done.stderr
    assert " left" in done.stderr


def test_a_failed_fit_prints_the_rest_and_exits_with_an_error(bench):
    done = CliRunner().invoke(main, [*RUN, *bench.options, "--method", "dies"])
    assert done.exit_code == 1
    assert "dark" in done.stdout
    assert "dies on toy failed" in done.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--method", "tcdunet"], "Did you mean 'tcddunet'"),
        (["--dataset", "drvie"], "Did you mean 'drive'"),
        (["--protocol", "cross_db"], "Did you mean 'cross-db'"),
        (["--split", "validation"], "Did you mean 'val'"),
        (["--metric", "F-1"], "Did you mean 'f1'"),
        (["--set", "lfit=1"], "Did you mean 'lift'"),
        (["--set", "lift"], "KEY=VALUE"),
        (["--set", "lift=9"], "at most 0.5"),
        (["--seed", "-1"], "seeds from 0"),
        (["--device", "gpu"], "Choose from: auto, cpu, cuda, mps"),
        (["--device", "cuda"], "dark runs on the CPU only"),
        (["--dataset", "hrf"], "No copy of hrf"),
        (["--out", __file__], "Name another folder with --out"),
    ],
)
def test_a_mistake_gets_one_message_and_trains_nothing(bench, arguments, message):
    done = CliRunner().invoke(main, [*RUN, *bench.options, *arguments], catch_exceptions=False)
    assert (done.exit_code, done.stdout, bench.notes()) == (1, "", [])
    assert done.stderr.count("Error:") == 1
    assert message in done.stderr


@pytest.mark.skipif(torch.cuda.is_available(), reason="needs a machine without CUDA")
def test_cuda_without_a_gpu_is_an_error(bench):
    arguments = ["run", "--method", "unet", *RUN[3:], *bench.options, "--device", "cuda"]
    done = CliRunner().invoke(main, arguments)
    assert (done.exit_code, bench.out.exists()) == (1, False)
    assert "unet finds no such GPU" in done.stderr


def test_with_no_database_the_message_says_how_to_get_one():
    done = CliRunner().invoke(main, [*RUN[:2], "unet", "--protocol", "cross-db"])
    assert done.exit_code == 1
    for cure in (
        "grand-challenge.org",
        "VESSELBENCH_DATA",
        "vesselbench demo",
        "--dataset synthetic-wide",
    ):
        assert cure in done.stderr


def test_without_dataset_a_run_takes_the_default_ones_that_are_present(bench, real):
    (bench.data / "stare").symlink_to(real("stare").folder)
    (bench.data / "HRF").mkdir()
    done = CliRunner().invoke(main, [*RUN[:5], *bench.options, "--split", "val", "--json"])
    (result,) = json.loads(done.stdout)["results"]
    assert (result["dataset"], result["data_state"], result["synthetic"]) == (
        "stare",
        "verified",
        False,
    )
    assert "holds only stare" in done.stderr


@pytest.mark.parametrize("arguments", [["--help"], ["run", "--help"], ["list", "--settings"]])
def test_help_and_list_import_nothing_heavy(arguments):
    done = vesselbench(*arguments, python=["-X", "importtime"])
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert (done.returncode, "click" in imported) == (0, True)
    assert imported.isdisjoint(
        {"torch", "pandas", "scipy", "sklearn", "skimage", "numba", "rich", "numpy", "PIL"}
    )


def test_list_shows_what_is_there_and_what_is_broken(bench, install):
    install("broken-one", {"broken_plugin": "import nothing_like_it"})
    done = CliRunner().invoke(main, ["list", "--data", str(bench.data), "--settings"])
    rows = {line.split()[0]: line for line in done.stdout.splitlines() if line}
    assert done.exit_code == 0
    assert "present; splits: default, val, all" in rows["toy"]
    assert "absent" in rows["drive"]
    assert {"dark", "mcc", "hybrid-loo", "swin_blocks"} <= set(rows)
    assert "broken-one" in done.stderr
    listing = json.loads(CliRunner().invoke(main, ["list", "--json"]).stdout)
    assert len(listing["protocols"]) == 7
