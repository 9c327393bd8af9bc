from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import wilcoxon

import vesselbench
from vesselbench import VesselbenchError
from vesselbench.scores.paired import holm


def like(result, name, values, subjects):
    ids = [str(n) for n in range(len(values))]
    scores = {id: {"f1": value} for id, value in zip(ids, values, strict=True)}
    return replace(
        result,
        id=name,
        method=name,
        per_image=scores,
        subjects=dict(zip(ids, map(str, subjects), strict=True)),
    )


def test_differences_are_paired_by_subject(maps):
    random, base = np.random.default_rng(0), maps.score(maps.levels)
    a = random.uniform(0.5, 0.9, 20)
    gain = random.normal(0.01, 0.005, 10).repeat(2)
    by_eye, by_child = (
        vesselbench.compare([like(base, "b", a + gain, who), like(base, "a", a, who)]).differences[
            0
        ]
        for who in (range(20), np.arange(20) // 2)
    )
    assert by_child.difference == by_eye.difference == pytest.approx(gain.mean())
    assert (by_child.subjects, by_child.p) == (10, pytest.approx(wilcoxon(gain[::2]).pvalue))
    assert by_eye.p < by_child.p
    half_width = 1.96 * gain[::2].std() / np.sqrt(10)
    assert by_child.interval == pytest.approx(
        gain.mean() + np.array([-1, 1]) * half_width, abs=3e-4
    )
    assert np.ptp(by_eye.interval) < 0.8 * np.ptp(by_child.interval)


def test_every_pair_is_tested_and_corrected(maps):
    base, a = maps.score(maps.levels), np.linspace(0.5, 0.8, 6)
    results = [
        like(base, name, values, range(6)) for name, values in [("a", a), ("b", a), ("c", a * 1.1)]
    ]
    comparison = vesselbench.compare(results)
    rows = [(d.first, d.second, d.p, d.p_holm) for d in comparison.differences]
    assert rows == [("a", "b", 1, 1), ("a", "c", 2 / 64, 6 / 64), ("b", "c", 2 / 64, 6 / 64)]
    assert str(comparison).count("not shown") == 3


def test_holm_on_paper():
    assert holm([0.01, 0.04, 0.03, 0.005]) == pytest.approx([0.03, 0.06, 0.06, 0.02])


@given(st.lists(st.floats(0, 1), min_size=1, max_size=12))
def test_holm_lies_between_no_correction_and_bonferronis(p_values):
    assert all(
        p <= corrected <= min(1, p * len(p_values))
        for p, corrected in zip(p_values, holm(p_values), strict=True)
    )


def test_a_run_with_seeds_against_scored_maps(maps):
    (run,) = maps.bench.run(seed=[0, 30, 60]).results
    scored = maps.score(maps.levels, name="mine")
    comparison = vesselbench.compare(["dark", "mine"], store=maps.bench.out, metric="AUC")
    own = [seed["metrics"]["auc"] for seed in run.seeds]
    assert [each.sd for each in comparison.spreads] == [pytest.approx(np.std(own, ddof=1)), None]
    assert comparison.differences[0].difference == pytest.approx(
        run.metrics["auc"] - scored.metrics["auc"]
    )
    assert "not known to have the same training images" in str(comparison)


def test_unlike_results_are_refused_with_the_way_to_rescore(maps):
    (run,) = maps.bench.run().results
    everything = {id: np.ones(levels.shape) for id, levels in maps.levels.items()}
    masks = {id: levels > 99 for id, levels in maps.levels.items()}
    for other, cure in [
        (
            maps.score(maps.levels, region="image", scale=0.5),
            "`score` with --region fov --scale 1.0",
        ),
        (maps.score(maps.levels, observer=2), "with --observer 1"),
        (maps.score(maps.levels, aggregate="pooled"), "with --aggregate mean"),
        (maps.score({"03": maps.map_of("03")}, split="val"), "with --split toy=default"),
        (maps.score(maps.levels, fov=everything), "different photos, labels or fields of view"),
        (replace(maps.score(maps.levels), dataset="drive"), "with --dataset toy"),
        (maps.score(masks), "has no auc"),
        (run, "different results"),
        ("dakr", "Did you mean 'dark-official"),
    ]:
        with pytest.raises(VesselbenchError, match=cure):
            vesselbench.compare([run, other], metric="auc", store=maps.bench.out)
    maps.bench.run(region="image")
    with pytest.raises(VesselbenchError, match=r"(?s)could be any of.*--region image"):
        vesselbench.compare([run, "dark"], store=maps.bench.out)
