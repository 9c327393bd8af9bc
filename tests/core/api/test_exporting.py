import shutil

import pytest

import vesselbench
from vesselbench import VesselbenchError


def read_back(bench, folder, **options):
    return vesselbench.score(folder, "toy", data=bench.data, **options).results[0]


@pytest.mark.parametrize(
    ("method", "protocol"),
    [
        ("dark", "official"),
        ("dark", "loo"),
        ("unbounded", "official"),
        ("masker", "official"),
        ("everything", "official"),
        ("frangi", "official"),
    ],
)
def test_an_export_scores_as_its_run_under_any_convention(bench, tmp_path, method, protocol):
    (folder,) = vesselbench.export(
        bench.run(method, protocol).results[0], tmp_path / "out", store=bench.out
    )
    for convention in [
        {},
        {"region": "image", "aggregate": "pooled"},
        {"scale": 0.5, "metric": "all"},
    ]:
        (run,), again = (
            bench.run(method, protocol, **convention).results,
            read_back(bench, folder, **convention),
        )
        assert (again.per_image, again.metrics, again.interval) == (
            run.per_image,
            run.metrics,
            run.interval,
        )
        assert (again.method, again.trained_on) == (method, ["toy"])


def test_the_files_stand_alone_and_each_seed_has_a_folder(bench, tmp_path):
    (run,) = bench.run(seed=[3, 4]).results
    folders = vesselbench.export(bench.out / "results" / f"{run.id}.json", tmp_path / "out")
    assert [folder.name for folder in folders] == ["seed-3", "seed-4"]
    for folder, seed in zip(folders, run.seeds, strict=True):
        assert read_back(bench, folder).metrics == seed["metrics"]
        assert read_back(bench, folder, pattern="*.mask.png").metrics["f1"] == seed["metrics"]["f1"]
        assert (
            read_back(bench, folder, pattern="*.prob.png").metrics["auc"] == seed["metrics"]["auc"]
        )
        assert read_back(bench, folder, threshold=0.9).metrics["se"] < seed["metrics"]["se"]
    (folders[0] / "05.prob.png").unlink()
    with pytest.raises(VesselbenchError, match=r"05\.prob\.png is missing"):
        read_back(bench, folders[0])


def test_nothing_is_overwritten_or_left_half_written(bench, tmp_path):
    (run,), out = bench.run().results, tmp_path / "exports" / "out"
    out.mkdir(parents=True)
    vesselbench.export("dark-off", out, store=bench.out)
    with pytest.raises(VesselbenchError, match="not empty"):
        vesselbench.export(run.id, out, store=bench.out)
    shutil.rmtree(bench.out / "fits")
    with pytest.raises(VesselbenchError, match="has no map of 04"):
        vesselbench.export(run.id, out.with_name("other"), store=bench.out)
    assert list(out.parent.iterdir()) == [out]
