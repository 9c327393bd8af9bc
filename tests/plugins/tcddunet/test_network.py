import cv2
import numpy as np
import pytest
import torch
from torch.nn.functional import binary_cross_entropy, interpolate
from torch.testing import assert_close

from vesselbench_neural.training import vessel_loss
from vesselbench_synthetic.cameras import WIDE
from vesselbench_synthetic.painting import paint_eye
from vesselbench_tcddunet import ARCHITECTURE
from vesselbench_tcddunet.deformable import DeformableConv
from vesselbench_tcddunet.preprocessing import preprocess
from vesselbench_tcddunet.swin import SelectBlock, SwinBlock

PATCHES = torch.rand(3, 1, 48, 48, generator=torch.Generator().manual_seed(0))
LABELS = (PATCHES > 0.8).float()


def build(swin_blocks=3, background_decoder=True):
    torch.manual_seed(0)
    return ARCHITECTURE.build(
        {"width": 8, "swin_blocks": swin_blocks, "background_decoder": background_decoder}
    )


def test_preprocessing_is_the_papers_five_steps():
    rgb = paint_eye(WIDE, 0).photo
    grey = 0.299 * rgb[..., 0] + 0.587 * rgb[..., 1] + 0.114 * rgb[..., 2]
    z = (grey - grey.mean()) / grey.std()
    stretched = np.rint(255 * (z - z.min()) / (z.max() - z.min())).astype(np.uint8)
    equalised = cv2.createCLAHE(clipLimit=2.0, tileGridSize=(8, 8)).apply(stretched)
    expected = 255 * (equalised / 255) ** (1 / 1.2) / 255
    # A grey level that lies halfway may round either way.
    assert np.isclose(preprocess(rgb)[..., 0], expected, atol=1e-6).mean() > 0.99
    assert np.isfinite(preprocess(np.zeros_like(rgb))).all()


def test_the_decoders_and_their_fusion():
    network = build()
    x1, x2, x3, deepest = network.encoder(PATCHES)
    assert [x.shape[-1] for x in (x1, x2, x3, deepest)] == [48, 24, 12, 6]
    x = bottom = network.bottleneck(deepest.movedim(1, -1)).movedim(-1, 1)
    for (deform, norm, _, widen, _), skip in zip(
        network.background.levels, (x3, x2, x1), strict=True
    ):
        assert widen.kernel_size == (1, 1)
        assert widen.out_channels > widen.in_channels
        x = interpolate(widen(norm(deform(x)).relu()), scale_factor=2, mode="bilinear") + skip
    background, vessel = network.background.head(x), network.foreground([x1, x2, x3, bottom])
    fused = (vessel - background) / 2
    logits = network(PATCHES)
    assert_close(logits[:, :1], fused)

    losses = [(fused, LABELS), (vessel, LABELS), (background, 1 - LABELS)]
    expected = sum(binary_cross_entropy(x.sigmoid(), target) for x, target in losses) / 3
    assert_close(vessel_loss(logits, LABELS), expected)


@pytest.mark.parametrize("swin_blocks", [0, 1, 2, 3])
@pytest.mark.parametrize("background_decoder", [False, True])
def test_each_ablation_has_its_parts_and_trains_them_all(swin_blocks, background_decoder):
    network = build(swin_blocks, background_decoder)
    kinds = [type(module) for module in network.modules()]
    assert kinds.count(SwinBlock) == kinds.count(SelectBlock) == swin_blocks
    assert kinds.count(DeformableConv) == 3 * background_decoder
    vessel_loss(network(PATCHES), LABELS).backward()
    assert [name for name, p in network.named_parameters() if not p.grad.any()] == []
