import cv2
import numpy as np
import pytest

from vesselbench.cases.fov import derive_fov
from vesselbench.cases.images import read_mask, read_photo

YS, XS = np.indices((300, 360))
DISC = np.hypot(YS - 150, XS - 180) < 160


def iou(a, b):
    return (a & b).sum() / (a | b).sum()


def photo(border=3, retina=180):
    noise = np.random.default_rng(0).normal(0, 1.5, (*DISC.shape, 3))
    levels = np.where(DISC[..., None], np.multiply(retina, [1, 0.5, 0.2]), border) + noise
    return levels.clip(0, 255).astype(np.uint8)


@pytest.mark.parametrize(("border", "retina"), [(0, 25), (3, 250), (40, 120), (60, 250)])
def test_the_level_follows_the_camera(border, retina):
    assert iou(derive_fov(photo(border, retina)), DISC) > 0.99


def test_text_in_the_corners_is_left_out():
    rgb = photo()
    rgb[:25, :45] = 255
    cv2.putText(rgb, "DOE 1970", (4, 290), cv2.FONT_HERSHEY_SIMPLEX, 0.6, (255, 255, 255), 2)
    assert iou(derive_fov(rgb), DISC) > 0.99


def test_dark_lesions_and_shadows_stay_inside():
    rgb = photo()
    rgb[100:160, 150:200] = rgb[130:170, 270:] = 3
    assert iou(derive_fov(rgb), DISC) > 0.99


def test_black_bars_round_a_paler_border():
    bars = [(0, 0), (80, 80)]
    assert iou(derive_fov(np.pad(photo(border=35), [*bars, (0, 0)])), np.pad(DISC, bars)) > 0.99


def test_a_photo_with_no_dark_border_is_all_field_of_view():
    assert derive_fov(photo()[80:220, 100:260]).all()


def test_an_unlit_photo_has_none():
    assert derive_fov(photo(retina=3)) is None


@pytest.mark.parametrize(("name", "folder"), [("stare", "STARE"), ("chase", "CHASE_DB1")])
def test_it_matches_independent_masks_on_every_image(real, shared, name, folder):
    for case in real(name).cases.values():
        expected = read_mask(shared / "fov" / folder / f"{case.id}.png")
        assert iou(derive_fov(read_photo(case.photo)), expected) >= 0.98, case.id


@pytest.mark.parametrize(("name", "every"), [("drive", 1), ("hrf", 9)])
def test_it_matches_the_makers_masks(real, name, every):
    for case in list(real(name).cases.values())[::every]:
        assert iou(derive_fov(read_photo(case.photo)), read_mask(case.fov)) >= 0.98, case.id
