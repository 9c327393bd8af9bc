import numpy as np
import pytest
import torch
from scipy.ndimage import gaussian_filter

from vesselbench import Fundus
from vesselbench_leanunet.adaptation import Experience
from vesselbench_leanunet.augmentation import Augmenter
from vesselbench_leanunet.calibre import calibre
from vesselbench_leanunet.contrast import local_contrast
from vesselbench_leanunet.muon import Muon, orthogonalised
from vesselbench_leanunet.ridges import apparent_calibre
from vesselbench_neural.sampling import PatchBank


def bars(width, side=500):
    vessels = np.zeros((side, side))
    for left in range(side // 10, side, side // 5):
        vessels[:, left : left + width] = 1
    return vessels


@pytest.mark.parametrize(("width", "side"), [(10, 500), (20, 500), (40, 2000)])
def test_the_calibre_is_the_thick_vessels_share_of_the_side(width, side):
    fov, vessels = np.ones((side, side), bool), bars(width, side)
    assert calibre(vessels, fov) == pytest.approx(width / side, rel=0.1)
    vessels[:: side // 10] = 1
    assert calibre(vessels, fov) == pytest.approx(width / side, rel=0.1)
    assert calibre(0 * vessels, fov) == 0


def test_the_contrast_hardly_depends_on_the_light_and_not_on_the_surround():
    rgb = np.dstack([200 - 60 * bars(6)] * 3)
    fov = np.hypot(*(np.indices(rgb.shape[:2]) - 250)) < 240
    plain = local_contrast(Fundus(rgb.astype(np.uint8), fov))
    shaded = np.where(fov[..., None], rgb * np.linspace(0.6, 1.2, 500)[:, None, None], 255)
    assert np.abs(local_contrast(Fundus(shaded.astype(np.uint8), fov)) - plain).mean() < 0.05
    assert plain.min() < -2


def test_orthogonalising_keeps_the_singular_vectors_and_evens_their_values():
    matrices = torch.randn(3, 8, 40, generator=torch.Generator().manual_seed(0))
    matrices *= torch.logspace(-1, 0, 8)[:, None]
    u, _, v = torch.linalg.svd(matrices, full_matrices=False)
    values = u.mT @ orthogonalised(matrices) @ v.mT
    assert (values - torch.eye(8)).abs().max() < 0.35
    assert (values * (1 - torch.eye(8))).abs().max() < 1e-3


def test_muon_steps_as_torchs_own_does_on_a_flattened_weight():
    torch.manual_seed(0)
    ours = torch.nn.Parameter(torch.randn(8, 4, 3, 3))
    theirs = torch.nn.Parameter(ours.detach().flatten(1).clone())
    start = theirs.detach().clone()
    optimisers = Muon([ours], 0.1, 0.2), torch.optim.Muon([theirs], 0.1, 0.2, momentum=0.85)
    for _ in range(3):
        ours.grad = torch.randn_like(ours)
        theirs.grad = ours.grad.flatten(1).clone()
        for optimiser in optimisers:
            optimiser.step()
    assert (ours.flatten(1) - theirs).norm() < 0.05 * (start - theirs).norm()


@pytest.fixture
def bank():
    label = bars(9, 200)
    image = np.dstack([-30 * label] * 3 + [0 * label]), label, np.ones(label.shape, bool)
    return PatchBank([image], 1, 64, "cpu", reach=2.2)


def test_augmented_labels_stay_on_their_vessels(bank):
    places = bank.draw(40, True, np.random.default_rng(0))
    torch.manual_seed(0)
    inputs, labels = Augmenter(bank, 0.5, 1.5)(places)
    plain = bank.cut(places[20:])[0]
    gains = inputs[20:].amin((1, 2, 3), keepdim=True) / plain.amin((1, 2, 3), keepdim=True)
    assert torch.allclose(inputs[20:], gains * plain)
    assert gains.log().abs().max() <= 0.25
    assert (inputs[:20, 2].any(), inputs[:20, 3].any()) == (False, True)
    assert (labels[:20] != bank.cut(places[:20])[1]).flatten(1).any(dim=1).all()
    assert ((inputs[:, 1:2] < -10) == (labels > 0.5)).float().mean() > 0.96


@pytest.mark.parametrize(("varied", "last_plain"), [(0.5, 20), (1, 10)])
def test_varied_patches_are_turned_and_tinted_but_not_strange(bank, varied, last_plain):
    places = bank.draw(40, True, np.random.default_rng(0))
    torch.manual_seed(0)
    inputs, labels = Augmenter(bank, 0.25, 1.5, varied)(places)
    turned = (labels != bank.cut(places)[1]).flatten(1).any(dim=1)
    tinted = (inputs[:, 0] != inputs[:, 1]).flatten(1).any(dim=1)
    assert turned[10:].tolist() == tinted[10:].tolist() == [n >= last_plain for n in range(10, 40)]
    assert inputs[:, 3].flatten(1).any(dim=1).tolist() == [n < 10 for n in range(40)]
    assert ((inputs[10:, :3] < -15) == (labels[10:] > 0.5)).float().mean() > 0.98


@pytest.mark.parametrize("power", [3, 14])
def test_evening_keeps_the_order_and_marks_nearer_the_usual_share(power):
    before = np.linspace(0, 1, 10_000).reshape(100, 100) ** power
    after = Experience({}, 7, 0.1, 1).evened(before, np.ones(before.shape, bool), 900)
    assert (np.diff(after.ravel()) >= 0).all()
    assert abs((after >= 0.4).mean() - 0.102) < 0.5 * abs((before >= 0.4).mean() - 0.102)


def test_evening_makes_no_vessels_of_a_hazy_photos_noise():
    hazy = np.random.default_rng(0).uniform(0, 0.35, (100, 100))
    hazy[:2] = 0.9
    assert Experience({}, 7, 0.1, 1).evened(
        hazy**2, np.ones(hazy.shape, bool), 900
    ) == pytest.approx(hazy**2)


def test_few_visible_vessels_do_not_pass_for_thin_ones():
    fov, vessels = np.ones((500, 500), bool), bars(10)
    vessels[:400] = 0
    assert calibre(vessels, fov) == pytest.approx(calibre(bars(10), fov), rel=0.15)


def test_the_apparent_calibre_follows_the_vessels_width_whatever_the_photos_size():
    def measured(width, side):
        rounded = gaussian_filter(bars(width, side), width / 5)
        rgb = np.dstack([200 - 60 * rounded] * 3).astype(np.uint8)
        return apparent_calibre(Fundus(rgb, np.ones((side, side), bool)))

    assert measured(7, 640) == pytest.approx(7 / 640, rel=0.3)
    assert measured(14, 1280) == pytest.approx(measured(7, 640), rel=0.05)
    assert measured(12, 640) > 1.4 * measured(7, 640)
    assert measured(0, 640) == 0
