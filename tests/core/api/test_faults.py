import errno
import json
import os
import resource
import time

import numpy as np
import pytest
from PIL import Image

from vesselbench import IncompleteRun
from vesselbench.api import running
from vesselbench.errors import StoreError


def scores(results):
    return [each["per_image"] if isinstance(each, dict) else each.per_image for each in results]


def test_killed_again_and_again_a_run_ends_with_the_same_scores(bench):
    options = ["--method", "dark", "--method", "noisy", "--protocol", "kfold", "--folds", "3"]
    random, kills = np.random.default_rng(0), 0

    def stored():
        return sum(len(files) for *_, files in os.walk(bench.out / "fits"))

    while True:
        with bench.start(*options) as process:
            enough = stored() + random.integers(3, 8)
            while stored() < enough and process.poll() is None:
                time.sleep(0.001)
            process.kill()
            output, _ = process.communicate()
        if process.returncode == 0:
            break
        kills += 1
    undisturbed = bench.run(["dark", "noisy"], "kfold", folds=3, out=bench.out.with_name("other"))
    assert kills >= 3
    assert scores(json.loads(output)["results"]) == scores(undisturbed.results)
    assert [path.name for path in bench.out.glob("fits/**/.*.*")] == []
    assert not (bench.out / "cache" / "photos").exists()


def test_a_killed_fit_goes_on_from_its_checkpoint_and_keeps_its_time(bench, monkeypatch):
    monkeypatch.setenv("TOY_PAUSE", "2")
    with bench.start("--method", "stepwise", "--protocol", "official") as process:
        while not bench.log.with_name("paused").exists() and process.poll() is None:
            time.sleep(0.02)
        process.kill()
        process.communicate()
    draft = {"format": 1, "recipe": {}, "train": [], "environment": {}, "probe": None}
    (fit,) = bench.out.glob("fits/*")
    (fit / "draft.json").write_text(json.dumps(draft | {"fit_seconds": 1000}))
    assert bench.run("stepwise").results[0].fit_seconds > 1000
    assert [note["step"] for note in bench.notes()] == [0, 1, 2, 2, 3]
    assert not (fit / "checkpoints").exists()


@pytest.mark.parametrize("name", ["*.npz", "fit.json", "threshold.json"])
def test_a_damaged_stored_file_is_named_and_made_again_without_training(bench, caplog, name):
    first = bench.run().results
    for size in (20, 0):
        paths = list(bench.out.rglob(name))[:2]
        for path in paths:
            path.write_bytes(path.read_bytes()[:size])
        caplog.clear()
        again = bench.run()
        assert all(f"{path} was damaged" in caplog.text for path in paths)
        assert (scores(again.results), again.trained) == (scores(first), 0)
        assert again.results[0].fit_seconds == first[0].fit_seconds


def test_a_damaged_model_is_named_and_its_cure_works(bench):
    bench.run()
    next(bench.out.rglob("offset")).write_text("?")
    next(bench.out.rglob("*.npz")).unlink()
    with pytest.raises(IncompleteRun, match=r"model cannot be read.*Delete it"):
        bench.run()
    (model,) = bench.out.glob("fits/*/model")
    model.rename(bench.out / "deleted")
    assert bench.run().trained == 1


def test_damaged_cached_work_is_done_again(bench):
    bench.run("cached")
    next(bench.out.glob("cache/*/*.npy")).write_bytes(b"")
    assert bench.run("cached", seed=1).trained == 1
    assert len(bench.notes()) == 4


def test_a_full_disk_stops_the_run_and_costs_nothing_that_was_finished(bench):
    def room_for_small_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))

    options = ["--method", "dark", "--protocol", "kfold", "--folds", "3"]
    with bench.start(*options, preexec_fn=room_for_small_files) as process:
        output, errors = process.communicate()
    assert (process.returncode, json.loads(output)["results"]) == (1, [])
    assert b"cannot be written" in errors
    assert b"Other fits were not begun" in errors
    assert b"Traceback" not in errors
    assert bench.run(protocol="kfold", folds=3).trained == 2


def test_results_that_cannot_be_stored_are_still_returned(bench, monkeypatch):
    def save_result(result, out):
        raise StoreError(os.strerror(errno.ENOSPC))

    monkeypatch.setattr(running, "save_result", save_result)
    with pytest.raises(IncompleteRun, match="No space") as error:
        bench.run()
    assert len(error.value.run.results) == 1


def test_no_mean_is_taken_over_some_of_the_folds(bench):
    for path in bench.toy.glob("01*"):
        Image.open(path).resize((400, 400), Image.NEAREST).save(path)
    with pytest.raises(IncompleteRun) as error:
        bench.run(["picky", "dark"], "loo")
    assert [result.method for result in error.value.run.results] == ["dark"]
    assert (len(error.value.run.problems), error.value.run.trained) == (5, 7)


def test_a_failing_metric_is_named_and_the_others_are_given(bench, install):
    source = """
from vesselbench import Confusion, Metric, hookimpl

@hookimpl
def vesselbench_metrics():
    return [Metric("broken", "", Confusion, lambda counts: 1 / 0)]
"""
    install("broken", {"broken_metric": source})
    with pytest.raises(IncompleteRun, match=r"metric broken failed. ZeroDivisionError") as error:
        bench.run(metric=["f1", "broken"])
    assert list(error.value.run.results[0].metrics) == ["f1"]


def test_a_photo_that_changes_during_a_run_is_not_stored_under_its_old_hash(bench):
    def edit(progress):
        if progress.stage == "threshold":
            Image.open(bench.toy / "04.png").rotate(1).save(bench.toy / "04.png")

    with pytest.raises(IncompleteRun, match=r"04\.png has changed"):
        bench.run(seed=[0, 1], progress=edit)
