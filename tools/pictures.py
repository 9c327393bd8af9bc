"""Draw the manual's pictures, from synthetic images alone.

Usage: python tools/pictures.py
"""

from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from vesselbench import Array, Context, Example, Fundus
from vesselbench_lcksvd.blocks import BLOCK
from vesselbench_lcksvd.features import feature_maps
from vesselbench_lcksvd.model import fit_model
from vesselbench_lcksvd.settings import FEATURES, settings_with
from vesselbench_synthetic.cameras import WIDE
from vesselbench_synthetic.painting import paint_eye

FOLDER = Path(__file__).parents[1] / "docs" / "pictures"
ATOMS_SHOWN = 24


def features_picture(example: Example) -> Image.Image:
    """Return the photo, its six feature maps and its label, with their names."""
    maps = feature_maps(example.fundus) * example.fundus.fov[..., None]
    panels = {"photo": example.fundus.rgb}
    panels |= {name: maps[..., index] for index, name in enumerate(FEATURES)}
    panels["label"] = example.label * np.uint8(255)
    height, width = example.label.shape
    sheet = Image.new("RGB", (4 * width, 2 * height))
    for index, (name, panel) in enumerate(panels.items()):
        left, top = index % 4 * width, index // 4 * height
        sheet.paste(Image.fromarray(panel), (left, top))
        ImageDraw.Draw(sheet).text((left + 3, top + 2), name, "yellow", font_size=13)
    return sheet


def atoms_picture(examples: list[Example]) -> Image.Image:
    """Return some atoms, one in each column: its six feature blocks above its label block."""
    settings = {setting.name: setting.default for setting in settings_with()}
    context = Context.alone(settings, Path())
    coder = fit_model(examples, context).coder
    atoms = coder.pursuit.dictionary[:ATOMS_SHOWN].reshape(-1, BLOCK, BLOCK, len(FEATURES))
    labels = coder.label_rows[:ATOMS_SHOWN].reshape(-1, BLOCK, BLOCK, 1)
    blocks = np.concatenate([_stretched(atoms), _stretched(labels)], axis=3)
    framed = np.pad(blocks, [(0, 0), (1, 0), (1, 0), (0, 0)], constant_values=96)
    grid = framed.transpose(3, 1, 0, 2).reshape(-1, ATOMS_SHOWN * (BLOCK + 1))
    return Image.fromarray(grid.repeat(4, axis=0).repeat(4, axis=1))


def _stretched(blocks: Array) -> Array:
    shares = blocks.clip(min=0) / np.abs(blocks).max(axis=(1, 2, 3), keepdims=True)
    return np.asarray(255 * shares, np.uint8)


def main() -> None:
    """Write the pictures."""
    eyes = [paint_eye(WIDE, number) for number in range(6)]
    examples = [Example(Fundus(eye.photo, eye.fov), eye.labels[0]) for eye in eyes]
    FOLDER.mkdir(exist_ok=True)
    features_picture(examples[0]).save(FOLDER / "features.jpg", quality=85)
    atoms_picture(examples).save(FOLDER / "atoms.png", optimize=True)


if __name__ == "__main__":
    main()
