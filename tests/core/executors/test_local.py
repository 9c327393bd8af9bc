import json
import os

import pytest

from vesselbench import VesselbenchError
from vesselbench.executors import shares
from vesselbench.executors.cluster import make_cluster

needs_two_cores = pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="one core")


def test_jobs_give_the_scores_of_one_at_a_time(bench):
    together = bench.run(protocol="loo", jobs=3)
    alone = bench.run(protocol="loo", out=bench.out.with_name("other"))
    assert together.trained == 6
    assert together.results[0].per_image == alone.results[0].per_image


@needs_two_cores
@pytest.mark.parametrize(("device", "gpus"), [("cpu", {"5,7"}), ("cuda", {"5", "7"})])
def test_fits_side_by_side_share_no_core_or_gpu(bench, monkeypatch, device, gpus):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "5,7")
    before = os.sched_getaffinity(0)
    bench.run("sociable", seed=[0, 1], jobs=2, device=device)
    first, second = bench.notes()
    assert set(first["cores"]).isdisjoint(second["cores"])
    assert int(first["OMP_NUM_THREADS"]) == len(first["cores"]) == len(before) // 2
    assert {note["CUDA_VISIBLE_DEVICES"] for note in (first, second)} == gpus
    assert os.sched_getaffinity(0) == before


@pytest.mark.parametrize(
    ("wanted", "device", "sizes"),
    [
        (1, "cpu", [0]),
        (3, "cpu", [2] * 3),
        (99, "cpu", [1] * 8),
        (3, "cuda", [4] * 2),
        (3, "mps", [8]),
    ],
)
def test_there_are_no_more_shares_than_cores_or_gpus(monkeypatch, wanted, device, sizes):
    monkeypatch.setattr(shares, "core_numbers", lambda: list(range(8)))
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "0, 1")
    assert [len(share.cores) for share in shares.divide(wanted, device)] == sizes


def test_two_commands_that_share_a_store_work_on_different_fits(bench):
    options = ["--method", "sociable", "--protocol", "kfold", "--folds", "2", "--device", "cpu"]
    with bench.start(*options) as one, bench.start(*options) as other:
        first, second = (json.loads(each.communicate()[0]) for each in (one, other))
    assert (first["trained"], second["trained"], len(bench.notes())) == (1, 1, 2)
    assert first["results"] == second["results"] != []


@pytest.mark.parametrize(
    ("time", "minutes"),
    [(90, 90), ("2:30", 3), ("4:00:00", 240), ("1-12", 2160), ("1-0:30", 1470), (None, 60)],
)
def test_times_are_read_as_sbatch_reads_them(time, minutes):
    assert make_cluster("slurm", "auto", None, time, None, None, "8gb").minutes == minutes


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"jobs": 0}, "at least 1"),
        ({"executor": "slrum"}, "Did you mean 'slurm'"),
        ({"partition": "gpu"}, "belong to --executor slurm"),
        ({"executor": "slurm", "partition": "a\nrm x"}, "--partition takes"),
        ({"executor": "slurm", "time": "2h"}, "--time takes"),
        ({"executor": "slurm", "memory": "lots"}, "--memory takes"),
        ({"executor": "slurm"}, "finds no sbatch"),
    ],
)
def test_mistakes_are_named_before_any_work(bench, monkeypatch, options, message):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(VesselbenchError, match=message):
        bench.run(**options)
    assert not bench.out.exists()
