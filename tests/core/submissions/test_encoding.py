import numpy as np
import pytest

from vesselbench.submissions.encoding import Summary, guess


@pytest.mark.parametrize(
    ("low", "middle", "high", "dtype", "expected"),
    [
        (-0.07, 0.01, 1.10, "f4", "probability"),
        (0, 0.001, 0.02, "f4", "probability"),
        (0, 3, 254.2, "f4", "0:255"),
        (-18, 0.4, 280, "f4", "0:255"),
        (-20, -8, 250, "f4", "logit"),
        (-1, -0.98, 1, "f4", "logit"),
        (-100, -98, 100, "f4", "logit"),
        (0, 9, 255, "u2", "0:255"),
        (0, 9, 65535, "i4", "0:65535"),
        (0, 2, 100, "u1", "None"),
        (0, 1, 3, "u1", "None"),
        (0, 9, 4095, "u2", "None"),
        (-7, 0.5, 110, "f4", "None"),
        (0, 0.2, 12, "f4", "None"),
        (-0.6, 0, 1.6, "f4", "None"),
        (-16, -7, 0, "f4", "None"),
    ],
)
def test_what_values_suggest(low, middle, high, dtype, expected):
    assert str(guess([Summary(low, high, middle, False, np.dtype(dtype))])) == expected


@pytest.mark.parametrize("faint", ["04", "06"])
def test_a_faint_map_among_bright_ones_is_no_mask(maps, faint):
    maps.save()
    maps.save(change=lambda levels: levels // 128, ids=[faint])
    result = maps.score()
    assert result.reading["encoding"] == "0:255"
    assert [scores["f1"] > 0 for scores in result.per_image.values()] == [
        id != faint for id in maps.levels
    ]


@pytest.mark.parametrize(
    ("others", "one"),
    [
        (lambda v: v / 255, lambda v: v * 1.0),
        (lambda v: v / 10 - 12, lambda v: v / 255),
        (lambda v: v * np.uint16(257), lambda v: v),
        (lambda v: v // 128, lambda v: v),
    ],
)
def test_files_on_different_scales_are_refused(maps, others, one):
    maps.save("{}.npy", others)
    maps.save("{}.npy", one, ids=["05"])
    assert "not on one scale" in maps.refusal()


@pytest.mark.parametrize(
    ("change", "options"),
    [
        (lambda v: v / 2.55, {"encoding": "0:100"}),
        (lambda v: v * np.uint16(16), {"encoding": "0-4080"}),
        (lambda v: v + 1000.0, {"encoding": "1000..1255"}),
        (lambda v: v + 1000.0, {"encoding": "raw", "threshold": 1128}),
        (lambda v: np.log(np.dstack([256.0 - v, v + 1.0]) / 257), {"encoding": "Logits"}),
    ],
)
def test_another_range_is_refused_until_it_is_declared(maps, change, options):
    maps.save("{}.npy", change)
    assert (
        f"to {max(np.atleast_3d(change(v))[..., -1].max() for v in maps.levels.values()):.4g}"
        in maps.refusal()
    )
    assert "--encoding" in maps.refusal()
    assert maps.found(**options) == maps.expected()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"encoding": "mask"}, "unlike --encoding mask"),
        ({"encoding": "probability"}, "unlike --encoding probability"),
        ({"encoding": "logti"}, "Did you mean 'logit'"),
        ({"encoding": "raw"}, "no default threshold"),
        ({"threshold": 128}, "128/255"),
        ({"threshold": np.nan}, "from 0 to 1"),
        ({"invert": True}, "Leave out --invert"),
        ({"name": "two\nlines"}, "one line"),
    ],
)
def test_declarations_that_do_not_fit(maps, options, cause):
    maps.save()
    assert cause in maps.refusal(**options)


@pytest.mark.parametrize(
    "change",
    [
        lambda v: ~v,
        lambda v: 1 - v / 255,
        lambda v: 255.0 - v,
        lambda v: (127.5 - v) / 9,
        lambda v: v < 128,
    ],
)
def test_dark_vessels_are_refused_until_inverted(maps, change):
    maps.save("{}.npy", change)
    assert "add --invert" in maps.refusal()
    assert maps.found(invert=True) == maps.expected(ranked=change(maps.levels["04"]).dtype != bool)


@pytest.mark.parametrize(
    "change", [lambda v: v, lambda v: v / 255, lambda v: np.log((v + 1e-9) / (255 + 1e-9 - v))]
)
def test_a_given_threshold_is_a_probability_in_any_encoding(maps, change):
    maps.save("{}.npy", change)
    assert maps.found(threshold=0.3) == maps.expected(cut=76.5)
    assert maps.score(threshold=0.3).folds[0].threshold_source == "given"


@pytest.mark.parametrize("change", [lambda v: v / 2550, lambda v: 1 / (1 + np.exp(-(v / 255)))])
def test_a_default_threshold_beside_all_scores_is_refused(maps, change):
    maps.save("{}.npy", change)
    assert "Give --threshold" in maps.refusal()


@pytest.mark.parametrize("change", [lambda v: v, lambda v: v / 2550, lambda v: v - 90.0])
def test_training_maps_set_the_threshold_and_are_not_scored(maps, change):
    train = ["01", "02", "03"]
    maps.save("{}.npy", change, ids=[*train, *maps.levels])
    label, levels = (
        np.concatenate([read(id)[maps.plane(id, "fov")] for id in train])
        for read in (lambda id: maps.plane(id, "label1"), maps.map_of)
    )
    best = max(
        range(130, 70, -1),
        key=lambda cut: 2 * label[levels >= cut].sum() / (label.sum() + (levels >= cut).sum()),
    )
    assert 70 < best < 128
    assert maps.found() == maps.found(trained_on="toy") == maps.expected(cut=best)
    result = maps.score()
    assert (result.images, result.folds[0].threshold_source) == (3, "training images")


def test_training_maps_do_not_count_for_a_model_of_another_database(maps):
    maps.save(ids=["01", *maps.levels])
    assert maps.found() != maps.expected()
    (maps.folder / "01.png").write_bytes(b"never opened")
    assert maps.found(trained_on="drive") == maps.found(threshold=0.5) == maps.expected()
    assert maps.score(trained_on="drive").folds[0].threshold_source == "default"
