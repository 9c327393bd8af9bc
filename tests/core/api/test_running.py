import json
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import Image
from sklearn import metrics as sk

import vesselbench
from vesselbench import IncompleteRun, VesselbenchError
from vesselbench.cases.images import read_mask

SYNTHETIC = ["synthetic-wide", "synthetic-narrow"]
TWO = ["toy", "synthetic-narrow"]


def stored_maps(out):
    return {path.relative_to(out): np.load(path)["scores"] for path in out.rglob("*.npz")}


def toy_arrays(bench, model, id, observer=1):
    photo = np.asarray(Image.open(bench.toy / f"{id}.png"))
    fov = read_mask(bench.toy / f"{id}_fov.png")
    scores = model.predict(vesselbench.Fundus(photo, fov)) * fov
    return read_mask(bench.toy / f"{id}_label{observer}.png"), np.rint(scores * 65535) / 65535, fov


@pytest.mark.parametrize(
    ("protocol", "fits", "cells"),
    [
        ("official", 2, [(1, 2), (1, 2)]),
        ("loo", 12, [(8, 8), (4, 8)]),
        ("kfold", 6, [(3, 8), (3, 8)]),
        ("cross-db", 2, [(1, 2)] * 4),
        ("hybrid", 1, [(1, 2), (1, 2)]),
        ("hybrid-loo", 9, [(6, 6), (3, 6)]),
        ("unseen-db", 2, [(1, 2), (1, 2)]),
    ],
)
def test_every_protocol_runs_with_no_download(bench, protocol, fits, cells):
    folds = 3 if protocol == "kfold" else None
    run = bench.run(protocol=protocol, dataset=SYNTHETIC, split="val", folds=folds)
    assert run.trained == len(bench.notes()) == fits
    assert [(len(result.folds), result.images) for result in run.results] == cells
    assert all(result.synthetic and result.metrics["auc"] > 0.8 for result in run.results)
    assert "[SYNTHETIC]" in str(run)


@pytest.mark.parametrize("region", ["fov", "image"])
@pytest.mark.parametrize("observer", [1, 2])
def test_scores_equal_those_worked_out_without_the_harness(bench, region, observer):
    (result,) = bench.run(region=region, observer=observer).results
    from toy_methods import load_dark

    model = load_dark(bench.out / "fits" / result.folds[0].fit / "model", None)
    train = [toy_arrays(bench, model, id) for id in ("01", "02", "03")]
    truth, scores = (np.concatenate([each[i][each[2]] for each in train]) for i in (0, 1))
    precision, recall, levels = sk.precision_recall_curve(truth, scores)
    threshold = levels[np.argmax((precision * recall / (precision + recall).clip(min=1e-9))[:-1])]
    assert result.folds[0].threshold == pytest.approx(threshold, abs=1e-7)

    for id in ("04", "05", "06"):
        label, scores, fov = toy_arrays(bench, model, id, observer)
        inside = fov | (region == "image")
        label, scores = label[inside], scores[inside]
        other = read_mask(bench.toy / f"{id}_label{3 - observer}.png")[inside]
        found = result.per_image[id]
        assert found["acc"] == pytest.approx(sk.accuracy_score(label, scores >= threshold))
        assert found["auc"] == pytest.approx(sk.roc_auc_score(label, scores))
        assert result.second_observer.per_image[id]["se"] == pytest.approx(
            sk.recall_score(label, other)
        )


def test_a_repeat_official_and_other_conventions_train_and_predict_nothing(bench):
    first = bench.run(protocol="cross-db", dataset=TWO)
    written = {path: path.stat().st_mtime_ns for path in bench.out.glob("fits/**/*.np?")}
    assert bench.run(protocol="cross-db", dataset=TWO).results == first.results
    official = bench.run(dataset=TWO)
    assert [r.metrics for r in official.results] == [r.metrics for r in first.results[::3]]

    choices = [{}, {"region": "image"}, {"aggregate": "pooled"}, {"observer": 2}, {"scale": 0.5}]
    rescored = [bench.run(**choice).results[0] for choice in choices]
    assert len({r.metrics["mcc"] for r in rescored}) == len({r.identity for r in rescored}) == 5
    assert (first.trained, official.trained, official.reused, len(bench.notes())) == (2, 0, 2, 2)
    assert {path: path.stat().st_mtime_ns for path in written} == written


def test_a_saved_model_is_loaded_for_new_images(bench):
    bench.run(dataset=TWO)
    later = bench.run(protocol="cross-db", dataset=TWO)
    fresh = bench.run(protocol="cross-db", dataset=TWO, out=bench.out / "fresh")
    assert later.trained == 0
    assert [r.per_image for r in later.results] == [r.per_image for r in fresh.results]


def test_an_unsaved_model_is_fitted_again_only_for_new_images(bench):
    assert [bench.run("unsaved").trained for _ in range(2)] == [1, 0]
    before = {path: path.stat().st_mtime_ns for path in bench.out.rglob("*.npz")}
    assert bench.run("unsaved", "cross-db", dataset=TWO).trained == 2
    assert {path: path.stat().st_mtime_ns for path in before} == before


def test_a_second_fit_that_differs_is_not_mixed_with_the_first(bench):
    first = bench.run("restless").results[0]
    before = stored_maps(bench.out)
    second = bench.run("restless", "cross-db", dataset=TWO).results[0]
    after = stored_maps(bench.out)
    assert second.folds[0].threshold != first.folds[0].threshold
    assert not any(np.array_equal(scores, after[path]) for path, scores in before.items())


def test_edited_code_settings_or_training_files_train_again(bench):
    assert bench.run().trained == 1
    assert bench.run(settings={"lift": "0.10"}).trained == 0
    assert bench.run(settings={"lift": 0.2}).trained == 1
    with (bench.site / "toy_methods.py").open("a") as plugin:
        plugin.write("# edited\n")
    assert bench.run().trained == 1
    Image.fromarray(~read_mask(bench.toy / "01_label1.png")).save(bench.toy / "01_label1.png")
    assert bench.run().trained == 1


def test_code_that_is_edited_during_a_run_is_not_stored_under_the_old_key(bench):
    def edit(progress):
        if progress.stage == "predicting":
            with (bench.site / "toy_methods.py").open("a") as plugin:
                plugin.write("# edited\n")

    with pytest.raises(IncompleteRun, match="source changed"):
        bench.run(seed=[0, 1], progress=edit)


def test_an_edited_test_photo_is_predicted_again(bench):
    first = bench.run().results[0].per_image
    Image.open(bench.toy / "04.png").rotate(180).save(bench.toy / "04.png")
    second = bench.run()
    assert second.trained == 0
    assert [id for id in first if first[id] != second.results[0].per_image[id]] == ["04"]


def test_inverted_test_labels_change_no_prediction(bench):
    honest = bench.run().results[0]
    before = stored_maps(bench.out)
    for path in bench.toy.glob("0[456]_label?.png"):
        Image.fromarray(~read_mask(path)).save(path)
    inverted = bench.run(out=bench.out.with_name("other")).results[0]
    np.testing.assert_equal(stored_maps(bench.out.with_name("other")), before)
    assert len(before) == 3
    assert inverted.folds[0].threshold == honest.folds[0].threshold
    assert inverted.metrics["auc"] == pytest.approx(1 - honest.metrics["auc"])


def test_val_does_not_touch_the_test_part(bench):
    for path in bench.toy.glob("0[456]*"):
        path.write_text("not to be opened")
    assert list(bench.run(split="val").results[0].per_image) == ["03"]


def test_withheld_test_labels_still_train_and_predict(bench):
    for path in bench.toy.glob("0[456]_label?.png"):
        path.unlink()
    with pytest.raises(IncompleteRun, match=r"toy has no labels.*The makers keep them") as error:
        bench.run(protocol="cross-db", dataset=TWO)
    assert [result.dataset for result in error.value.run.results] == ["synthetic-narrow"] * 2
    assert len(stored_maps(bench.out)) == 2 * (3 + 8)
    with pytest.raises(VesselbenchError, match="would train on toy/04"):
        bench.run(protocol="loo")


def test_an_observer_that_no_database_has_is_refused_before_training(bench):
    with pytest.raises(VesselbenchError, match="no labels by observer 3"):
        bench.run(observer=3)
    assert bench.notes() == []


def test_seeds_make_one_result(bench):
    (result,) = bench.run(seed=[3, 4, 3]).results
    assert [each["seed"] for each in result.seeds] == [3, 4]
    first, second = (each["metrics"]["auc"] for each in result.seeds)
    assert first != second
    assert result.metrics["auc"] == pytest.approx((first + second) / 2)


def test_unbounded_scores_and_own_masks(bench):
    unbounded, masker = bench.run(["unbounded", "masker"]).results
    assert unbounded.folds[0].threshold > 1000
    assert min(unbounded.metrics["f1"], masker.metrics["f1"]) > 0.6
    assert (masker.folds[0].threshold, masker.folds[0].threshold_source) == (None, "method")
    assert {"auc", "ap"}.isdisjoint(masker.metrics)


def test_nothing_outside_the_field_of_view_is_vessel_even_at_threshold_zero(bench):
    (result,) = bench.run("everything", region="image", metric=["area", "se"]).results
    assert result.metrics == {"area": read_mask(bench.toy / "04_fov.png").sum(), "se": 1}


def test_the_default_metrics_and_all(bench):
    default, every = (set(bench.run(metric=names).results[0].metrics) for names in ([], "all"))
    assert (len(default), len(every)) == (11, 20)
    assert {"area", "cldice"} <= every - default


def test_per_image_work_is_shared_between_folds(bench):
    assert bench.run("cached", "kfold", folds=3).trained == 3
    assert len(bench.notes()) == 6


def test_two_commands_that_share_a_store_share_a_fit(bench):
    with ThreadPoolExecutor() as pool:
        first, second = pool.map(lambda _: bench.run(), range(2))
    assert first.results == second.results
    assert len(bench.notes()) == 1


def test_a_result_is_stored_whole_and_names_no_path(bench):
    run = bench.run()
    (path,) = bench.out.glob("results/*")
    assert vesselbench.load_result(path) == run.results[0]
    assert str(bench.out.parent) not in json.dumps(run.to_dict())
    assert run.results[0].environments[0]["libraries"]["numpy"] == np.__version__
    assert run.to_frame().loc[0, "f1"] == run.results[0].metrics["f1"]
