import numpy as np
import pytest
from sklearn.metrics import average_precision_score, f1_score, roc_auc_score

from vesselbench import Confusion, Metric, VesselbenchError
from vesselbench.predictions.maps import Maps
from vesselbench.registry import load_registry
from vesselbench.scores.convention import Convention
from vesselbench.scores.measure import Truth, evaluate
from vesselbench.scores.tally import Tally, summarise

METRICS = load_registry().metrics.pick(["f1", "auc", "ap"])


def images(count, seed=0):
    random = np.random.default_rng(seed)
    for _ in range(count):
        label = random.random((30, 30)) < 0.2
        yield label, random.normal(label * random.uniform(1, 3)).astype(np.float32)


def tally(pairs, pooled=False):
    tally = Tally(pooled)
    for number, (label, scores) in enumerate(pairs):
        truth = Truth(
            label, np.ones_like(label), Convention(aggregate="pooled" if pooled else "mean")
        )
        tally.add(str(number), truth.measure(Maps(scores, None), 1.0, METRICS))
    return tally


def scores_of(*tallies, eyes=1):
    subjects = {image: str(int(image) // eyes) for image in tallies[0].values}
    return summarise(tallies, subjects, METRICS)[0]


def test_the_mean_has_the_sample_sd_and_about_the_normal_interval():
    each = [f1_score(label.ravel(), scores.ravel() >= 1) for label, scores in images(40)]
    scores = scores_of(tally(images(40)))
    mean, sd = np.mean(each), np.std(each, ddof=1)
    assert (scores.metrics["f1"], scores.sd["f1"]) == pytest.approx((mean, sd))
    margin = 1.96 * sd / np.sqrt(40)
    assert scores.interval["f1"] == pytest.approx([mean - margin, mean + margin], abs=margin / 8)


def test_a_subjects_second_eye_is_not_new_evidence():
    twice = [pair for pair in images(9) for _ in range(2)]
    once = scores_of(tally(images(9))).interval["f1"]
    assert scores_of(tally(twice), eyes=2).interval["f1"] == pytest.approx(once)


def test_pooled_scores_and_intervals_match_a_naive_bootstrap():
    labels, maps = (np.array(column) for column in zip(*images(12), strict=True))
    maps = maps.astype(float)  # scikit-learn computes in the scores' own precision
    scores = scores_of(tally(images(12), pooled=True))
    naive = {
        "f1": lambda y, s: f1_score(y, s >= 1),
        "auc": roc_auc_score,
        "ap": average_precision_score,
    }
    draws = np.random.default_rng(1).integers(12, size=(300, 12))
    for name, score in naive.items():
        assert scores.metrics[name] == pytest.approx(score(labels.ravel(), maps.ravel()), abs=1e-12)
        ends = np.percentile(
            [score(labels[d].ravel(), maps[d].ravel()) for d in draws], [2.5, 97.5]
        )
        assert scores.interval[name] == pytest.approx(ends, abs=np.ptp(ends) / 7)


def test_seeds_are_averaged():
    first, second = tally(images(5, seed=1)), tally(images(5, seed=2))
    expected = (scores_of(first).metrics["auc"] + scores_of(second).metrics["auc"]) / 2
    assert scores_of(first, second).metrics["auc"] == pytest.approx(expected)


@pytest.mark.parametrize("pooled", [False, True])
def test_what_is_undefined_is_none_and_never_nan(pooled):
    label, maps = next(images(1))
    scores = scores_of(tally([(label & False, maps)], pooled))
    assert scores.metrics == {"f1": 0, "auc": None, "ap": None}
    assert scores.left_out == {"auc": 1, "ap": 1}
    assert set(scores.sd.values()) == set(scores.interval.values()) == {None}


@pytest.mark.parametrize("compute", [lambda c: 1 / 0, lambda c: np.nan, lambda c: "good"])
def test_a_failing_metric_is_named(compute):
    with pytest.raises(VesselbenchError, match="The metric mine failed"):
        evaluate(Metric("mine", "", Confusion, compute), Confusion(1, 1, 1, 1))
