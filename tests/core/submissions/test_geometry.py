import cv2
import numpy as np
import pytest

CHANGES = {
    "crop-center": lambda v: np.pad(v, [(4, 4), (13, 14)]),
    "crop-corner": lambda v: np.pad(v, [(0, 24), (0, 27)]),
    "resize": lambda v: v.repeat(2, axis=0).repeat(2, axis=1),
    "transpose": lambda v: v.T.copy(),
}


@pytest.mark.parametrize("geometry", CHANGES)
def test_another_size_is_refused_until_it_is_declared(maps, geometry):
    maps.save(change=CHANGES[geometry])
    photo, saved = maps.levels["04"].shape, CHANGES[geometry](maps.levels["04"]).shape
    assert f"{saved[1]}×{saved[0]}, but its photo is {photo[1]}×{photo[0]}" in maps.refusal()
    assert geometry in maps.refusal()
    assert maps.found(geometry=geometry) == maps.expected()
    assert maps.score(geometry=geometry).reading["geometry"] == geometry


@pytest.mark.parametrize("form", [lambda v: v, lambda v: v >= 128, lambda v: v / 255])
def test_smaller_maps_are_enlarged(maps, form):
    native = maps.found(maps.levels)["f1"]
    maps.save("{}.npy", lambda v: form(cv2.resize(v, (200, 200), interpolation=cv2.INTER_AREA)))
    assert maps.found(geometry="resize")["f1"] == pytest.approx(native, abs=0.08)
    assert "--geometry resize" in maps.refusal(geometry="crop-center")


@pytest.mark.parametrize(
    ("true", "declared"), [("crop-corner", "crop-center"), ("transpose", "resize")]
)
def test_a_wrong_declaration_is_noticed(maps, true, declared):
    maps.save(change=CHANGES[true])
    assert f"would with --geometry {true}" in maps.refusal(geometry=declared)


@pytest.mark.parametrize(("flip", "look"), [(np.flipud, "upside down"), (np.fliplr, "mirrored")])
def test_one_flipped_map_is_noticed(maps, flip, look):
    maps.save()
    maps.save(change=flip, ids=["05"])
    assert f"05.png is {look}" in maps.refusal()


def test_swapped_names_are_noticed(maps):
    swapped = maps.levels | {"04": maps.levels["06"], "06": maps.levels["04"]}
    assert "shows the vessels of image 0" in maps.refusal(swapped)


def test_a_map_that_is_merely_bad_gets_its_score(maps):
    noise = np.random.default_rng(0).random(maps.levels["04"].shape)
    assert maps.found(dict.fromkeys(maps.levels, noise))["auc"] == pytest.approx(0.5, abs=0.02)
    assert maps.found(dict.fromkeys(maps.levels, noise * 0)) == {"f1": 0}
