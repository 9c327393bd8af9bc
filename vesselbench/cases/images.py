"""Reading photos, masks and grey levels, however they were saved."""

from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from vesselbench.cases.decoding import decode, decode_deep_photo
from vesselbench.cases.files import read_bytes
from vesselbench.contract.arrays import Array, Mask, Photo
from vesselbench.errors import VesselbenchError

# Part of the key of cached masks: raise it whenever a file could be read differently.
MASK_RULE_VERSION = 1

_MOST_CLASS_COLOURS = 8
_MOST_PALETTE_COLOURS = 256
_DEEP_MODES = ("I", "F", "I;16", "I;16L", "I;16B")
# Lossy formats leave a tint of a few levels in a grey picture.
_GREY_TOLERANCE = 24


def read_photo(path: Path) -> Photo:
    """Return a photo as H×W×3 uint8, turned as a viewer would show it."""
    content = read_bytes(path)
    if (deep := decode_deep_photo(content, path)) is not None:
        return _eight_bits(deep, path)
    image = decode(content, path)
    if image.mode in _DEEP_MODES:
        image = Image.fromarray(_eight_bits(np.asarray(image, dtype=np.float32), path))
    if image.has_transparency_data:  # a clear surround is the dark border, whatever lies under it
        image = Image.alpha_composite(Image.new("RGBA", image.size, "black"), image.convert("RGBA"))
    return np.array(image if image.mode == "RGB" else image.convert("RGB"))


def read_mask(path: Path) -> Mask:
    """Return a label or a field of view as H×W booleans, cut at half of full scale."""
    return _cut(read_levels(path), path)


def read_label_with_ignored(path: Path, ignore: int | None) -> tuple[Mask, Mask | None]:
    """Return a label's vessels and, if it has a value to ignore, the pixels of that value."""
    levels = read_levels(path)
    if ignore is None:
        return _cut(levels, path), None
    ignored = levels == ignore
    return _cut(levels * ~ignored, path), ignored


def read_levels(path: Path) -> Array:
    """Return a picture file's `grey_levels`."""
    return grey_levels(decode(read_bytes(path), path), path)


def grey_levels(image: Image.Image, path: Path) -> Array:
    """Return a grey picture's H×W levels, or the mask in one of two colours. Refuse any other."""
    if image.mode == "1":
        return np.asarray(image.convert("L")) > 0  # Pillow's own booleans are 0 and 255
    if image.mode in ("L", *_DEEP_MODES):
        return np.asarray(image)
    if image.mode == "P":
        return _levels_of_palette(image, path)
    if image.mode != "RGB":
        image = image.convert("RGBA")
        opacity = np.asarray(image.getchannel("A"))
        if opacity.min() < opacity.max() and opacity.min() == 0:
            return _levels_of_cutout(np.asarray(image)[..., :3], opacity, path)
        image = image.convert("RGB")
    return levels_of_colours(np.asarray(image), path)


def levels_of_colours(rgb: Array, path: Path | str) -> Array:
    """Return the levels of a grey H×W×3 picture, or else the mask of the rarer of two colours."""
    if (grey := _grey(rgb)) is not None:
        return grey
    colours = Image.fromarray(rgb).getcolors(_MOST_PALETTE_COLOURS)
    if colours is None or len(colours) > 2:
        raise _in_colour(path, len(colours) if colours else None)
    _, rarer = min(colours)
    return np.asarray((rgb == rarer).all(axis=-1) & (len(colours) == 2))


def _levels_of_palette(image: Image.Image, path: Path) -> Array:
    indices = np.asarray(image)
    used = np.flatnonzero(image.histogram())
    palette = np.resize(np.array(image.getpalette(), dtype=np.uint8), (256, 3))
    if _grey(palette[None, used]) is not None:
        return cv2.LUT(indices, palette.max(axis=1))
    if len(used) > 2:
        raise _in_colour(path, len(used))
    return np.asarray(indices > (used[0] if len(used) == 2 else 0))


def _levels_of_cutout(rgb: Array, opacity: Array, path: Path) -> Array:
    """Read a picture with transparent parts: ink of one colour, or grey with a clear surround."""
    opaque = opacity > opacity.max() // 2
    ink = rgb[opaque]
    return opacity if (ink == ink[:1]).all() else levels_of_colours(rgb * opaque[..., None], path)


def _grey(rgb: Array) -> Array | None:
    """Return a grey picture's levels, or None if it has colour."""
    red, green, blue = cv2.split(rgb)
    tint = max(cv2.norm(red, green, cv2.NORM_INF), cv2.norm(blue, green, cv2.NORM_INF))
    return cv2.max(cv2.max(red, green), blue) if tint <= _GREY_TOLERANCE else None


def _cut(levels: Array, path: Path) -> Mask:
    if levels.dtype == bool:
        return levels
    low, high = levels.min(), levels.max()
    if not np.isfinite([low, high]).all():
        raise VesselbenchError(f"{path} holds NaN or infinity.")
    half = _full_scale(levels) / 2
    if high > half or low == high:
        # A whole number spares converting the picture to floats.
        return levels > (half if levels.dtype.kind == "f" else int(half))
    # Nothing is bright, so the cut would read a mask such as 0/2 as empty.
    if np.isin(levels, [low, high]).all():
        return np.asarray(levels == high)
    raise VesselbenchError(
        f"{path} has several dark levels, from {low} to {high}, so its vessels cannot be told. "
        "Save the mask in black and white."
    )


def _eight_bits(levels: Array, path: Path) -> Photo:
    if not np.isfinite(levels.max()):
        raise VesselbenchError(f"{path} holds NaN or infinity.")
    return np.asarray(cv2.convertScaleAbs(levels, alpha=255 / _full_scale(levels)), np.uint8)


def _full_scale(levels: Array) -> int:
    """Return the value of white: 1, 255, or that of as many more bits as are in use."""
    largest = int(levels.max())
    return 1 if largest <= 1 else (1 << max(largest.bit_length(), 8)) - 1


def _in_colour(path: Path | str, colours: int | None) -> VesselbenchError:
    if colours is None:
        look = "a photo, or an overlay on one"
    elif colours > _MOST_CLASS_COLOURS:
        look = "a colour map, or an overlay on a grey photo"
    else:
        look = f"{colours} classes, such as arteries and veins"
    return VesselbenchError(
        f"{path} is a colour picture that looks like {look}. Its brightness is no measure of "
        "vessel: save the mask or the scores in grey."
    )
