"""Decoding photos and masks, however they were saved."""

import io
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from vesselbench.cases.files import read_bytes
from vesselbench.contract.arrays import Array, Mask, Photo
from vesselbench.errors import VesselbenchError

MOST_PIXELS = 100_000_000

_FORMATS = ("PNG", "JPEG", "TIFF", "GIF", "PPM", "BMP", "WEBP")
_DEEP_MODES = ("I", "F", "I;16", "I;16L", "I;16B")
# Lossy formats leave a tint of a few levels in a grey picture.
_GREY_TOLERANCE = 24


def read_photo(path: Path) -> Photo:
    """Return a photo as H×W×3 uint8, turned as a viewer would show it."""
    image = _decode(path)
    if image.mode in _DEEP_MODES:
        grey = np.asarray(image, dtype=np.float32)
        image = Image.fromarray(cv2.convertScaleAbs(grey, alpha=255 / _full_scale(grey)))
    return np.array(image if image.mode == "RGB" else image.convert("RGB"))


def read_mask(path: Path) -> Mask:
    """Return a label or a field of view as H×W booleans, cut at half of full scale."""
    image = _decode(path)
    if image.mode in ("1", "L", *_DEEP_MODES):
        return _cut(np.asarray(image), path)
    if image.mode == "P":
        return _mask_from_palette(image, path)
    if image.mode != "RGB":
        image = image.convert("RGBA")
        opacity = np.asarray(image.getchannel("A"))
        if opacity.min() < opacity.max() and opacity.min() == 0:
            return _mask_from_cutout(np.asarray(image)[..., :3], opacity > 127, path)
        image = image.convert("RGB")
    return _mask_from_colours(np.asarray(image), path)


def _mask_from_palette(image: Image.Image, path: Path) -> Mask:
    indices = np.asarray(image)
    used = np.flatnonzero(image.histogram())
    palette = np.resize(np.array(image.getpalette(), dtype=np.uint8), (256, 3))
    if _grey(palette[None, used]) is not None:
        return _cut(cv2.LUT(indices, palette.max(axis=1)), path)
    if len(used) > 2:
        raise _not_a_mask(path)
    return np.asarray(indices > (used[0] if len(used) == 2 else 0))


def _mask_from_cutout(rgb: Array, opaque: Mask, path: Path) -> Mask:
    """Read a picture with transparent parts: ink of one colour, or a mask with a clear surround."""
    ink = rgb[opaque]
    return opaque if (ink == ink[:1]).all() else _mask_from_colours(rgb * opaque[..., None], path)


def _mask_from_colours(rgb: Array, path: Path) -> Mask:
    if (grey := _grey(rgb)) is not None:
        return _cut(grey, path)
    colours = Image.fromarray(rgb).getcolors(maxcolors=2)
    if colours is None or len(colours) < 2:
        raise _not_a_mask(path)
    _, rarer = min(colours)
    return np.asarray((rgb == rarer).all(axis=-1))


def _grey(rgb: Array) -> Array | None:
    """Return a grey picture's levels, or None if it has colour."""
    red, green, blue = cv2.split(rgb)
    tint = max(cv2.norm(red, green, cv2.NORM_INF), cv2.norm(blue, green, cv2.NORM_INF))
    return cv2.max(cv2.max(red, green), blue) if tint <= _GREY_TOLERANCE else None


def _cut(levels: Array, path: Path) -> Mask:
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


def _full_scale(levels: Array) -> int:
    """Return the value of white: 1, 255, or that of as many more bits as are in use."""
    largest = int(levels.max())
    return 1 if largest <= 1 else (1 << max(largest.bit_length(), 8)) - 1


def _not_a_mask(path: Path) -> VesselbenchError:
    return VesselbenchError(
        f"{path} is a colour picture, such as a photo or an overlay, not a mask. "
        "Save the mask in black and white."
    )


def _decode(path: Path) -> Image.Image:
    content = io.BytesIO(read_bytes(path))
    try:
        image = Image.open(content, formats=_FORMATS)
        if image.width * image.height > MOST_PIXELS:
            raise Image.DecompressionBombError
        image.load()
        ImageOps.exif_transpose(image, in_place=True)
    except UnidentifiedImageError:
        raise VesselbenchError(f"{path} is not an image, or its start is damaged.") from None
    except Image.DecompressionBombError:
        raise VesselbenchError(f"{path} is larger than the limit of 100 megapixels.") from None
    except (OSError, EOFError, SyntaxError, ValueError) as error:
        raise VesselbenchError(f"{path} cannot be read: {error}.") from None
    return image
