import numpy as np
import pytest
import torch

from vesselbench_neural import sampling
from vesselbench_neural.sampling import PatchBank, training_places

PATCH = 6


def image(height, width, mark):
    """Its planes hold each pixel's own row, column and image."""
    ys, xs = np.indices((height, width))
    return np.dstack([ys, xs, np.full_like(ys, mark)]), (ys + 2 * xs) % 3 == 0, (ys + xs) % 7 < 4


IMAGES = [image(9, 14, 0), image(40, 31, 1), image(2, 3, 2)]
BANK = PatchBank(IMAGES, len(IMAGES), PATCH, "cpu")


def cut(number, flips):
    inputs, labels = BANK.cut(BANK.draw(number, flips, np.random.default_rng(0)))
    return torch.cat([inputs, labels], dim=1).permute(0, 2, 3, 1).numpy()


def all_plain_patches():
    for planes, label, fov in IMAGES:
        padded = np.pad(np.dstack([planes, label]), [(3, 3), (3, 3), (0, 0)], "reflect")
        for y, x in np.argwhere(fov):
            yield padded[y : y + PATCH, x : x + PATCH].astype(np.float32)


def test_patches_are_slices_centred_inside_the_field_of_view():
    assert {p.tobytes() for p in cut(40_000, flips=False)} == {
        p.tobytes() for p in all_plain_patches()
    }


def test_each_image_is_as_likely_whatever_its_size():
    assert np.bincount(cut(6000, flips=False)[:, 0, 0, 2].astype(int)) == pytest.approx(
        2000, rel=0.06
    )


def test_flips_give_all_eight_orientations_with_their_labels():
    orientation = {
        np.rot90(p[::step], turns).tobytes(): (step, turns)
        for p in all_plain_patches()
        for step in (1, -1)
        for turns in range(4)
    }
    patches = cut(600, flips=True)
    assert all(p.tobytes() in orientation for p in patches)
    assert len({orientation[p.tobytes()] for p in patches if p[0, 0, 2] == 1}) == 8


def test_a_pool_is_gone_through_once_an_epoch_in_a_new_order():
    settings = {"batch": 4, "flips": False, "patches": 20, "steps": 12}
    batches = list(training_places(BANK, settings, np.random.default_rng(0)))
    first, second = (torch.cat(batches[start : start + 5]).tolist() for start in (0, 5))
    assert len(batches) == 12
    assert first != second
    assert sorted(first) == sorted(second)


@pytest.mark.parametrize("flips", [False, True])
def test_a_warp_by_the_identity_is_the_plain_patch(flips):
    bank = PatchBank(IMAGES, len(IMAGES), PATCH, "cpu", reach=2)
    places = bank.draw(300, flips, np.random.default_rng(0))
    plain = BANK.cut(BANK.draw(300, flips, np.random.default_rng(0)))
    assert all(map(torch.equal, bank.warp(places, torch.eye(2).expand(300, 2, 2)), plain))


def test_a_warp_samples_where_its_matrix_says():
    planes, label, fov = image(40, 31, 1)
    centre = np.zeros_like(fov)
    centre[20, 15] = True
    bank = PatchBank([(planes, label, centre)], 1, PATCH, "cpu", reach=2)
    matrix = torch.tensor([[0.9, -1.1], [0.4, 1.3]])
    inputs, _ = bank.warp(bank.draw(1, False, np.random.default_rng(0)), matrix[None])
    expected = np.einsum("ij,jyx->iyx", matrix, np.indices((PATCH, PATCH)) - PATCH // 2)
    assert inputs[0, :2].numpy() == pytest.approx(np.add(expected, [[[20]], [[15]]]), abs=1e-4)


def test_a_warp_never_blends_an_unlabelled_pixel_into_a_label():
    planes, _, fov = image(40, 31, 1)
    label = np.ones(fov.shape)
    label[::5] = -1
    bank = PatchBank([(planes, label, fov)], 1, PATCH, "cpu", reach=2)
    places = bank.draw(50, True, np.random.default_rng(0))
    _, labels = bank.warp(places, 0.7 * torch.eye(2).expand(50, 2, 2))
    assert labels.round(decimals=4).unique().tolist() == [-1, 1]


def test_past_the_memory_limit_each_image_gives_a_band_and_the_bands_cover_the_rows(monkeypatch):
    monkeypatch.setattr(sampling, "MOST_BYTES", 100_000)
    images = [image(60, 20, mark) for mark in range(20)]
    bank = PatchBank(images, len(images), PATCH, "cpu")
    inputs, labels = bank.cut(bank.draw(9000, False, np.random.default_rng(0)))
    ys, xs, marks = inputs[..., PATCH // 2, PATCH // 2].T
    assert 90_000 < bank.table.nbytes <= 100_000
    assert (len(marks.unique()), len(ys.unique()) > 55) == (20, True)
    assert ((ys + xs) % 7 < 4).all()
    assert torch.equal(labels[:, 0] == 1, (inputs[:, 0] + 2 * inputs[:, 1]) % 3 == 0)
