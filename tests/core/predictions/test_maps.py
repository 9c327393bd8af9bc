import numpy as np
import pytest

from vesselbench import Prediction, VesselbenchError
from vesselbench.predictions.maps import Maps, read_maps, to_maps, write_maps

FOV = np.tri(20, 30, 5, dtype=bool)
PROBABILITIES = np.random.default_rng(0).random(FOV.shape)


def test_probabilities_keep_sixteen_bits_on_disk(tmp_path):
    write_maps(tmp_path / "m.npz", to_maps(PROBABILITIES, FOV), 1.5)
    maps, seconds = read_maps(tmp_path / "m.npz")
    assert np.abs(maps.scores / 65535 - PROBABILITIES * FOV).max() < 2**-16
    assert (maps.mask, seconds) == (None, 1.5)


def test_outside_the_field_of_view_is_background():
    maps = to_maps(Prediction(PROBABILITIES - 5, np.ones_like(FOV)), FOV)
    assert np.array_equal(maps.mask, FOV)
    assert maps.scores[~FOV].max() <= maps.scores[FOV].min()


def test_a_score_equal_to_the_threshold_is_vessel():
    levels = np.arange(65536, dtype=np.uint16)
    for level in range(0, 65536, 997):
        assert Maps(levels, None).decide(level / 65535).argmax() == level
    scores = np.array([0.1, 0.3, 0.7], dtype=np.float32)
    assert Maps(scores, None).decide(float(scores[1])).tolist() == [False, True, True]


@pytest.mark.parametrize(
    ("output", "message"),
    [
        (None, "NoneType, not a map"),
        (PROBABILITIES.T, r"shape \(30, 20\) for a photo of shape \(20, 30\)"),
        (PROBABILITIES * 255, "not probabilities"),
        (np.where(FOV, np.nan, 0), "NaN"),
        (Prediction(np.where(FOV, np.inf, 0)), "infinity"),
        (Prediction(), "neither"),
        (Prediction(mask=PROBABILITIES), "other values"),
    ],
)
def test_what_breaks_the_contract_is_refused(output, message):
    with pytest.raises(VesselbenchError, match=message):
        to_maps(output, FOV)


def test_a_stored_pickle_is_never_loaded(tmp_path):
    np.savez(tmp_path / "m.npz", format=1, seconds=0, scores=np.array([{}]))
    with pytest.raises(VesselbenchError, match=r"m\.npz cannot be read"):
        read_maps(tmp_path / "m.npz")
