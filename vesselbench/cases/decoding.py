"""Decoding picture files, at the depth that they were saved in."""

import io
from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from vesselbench.contract.arrays import Array
from vesselbench.errors import VesselbenchError

MOST_PIXELS = 100_000_000

_FORMATS = ("PNG", "JPEG", "TIFF", "GIF", "PPM", "BMP", "WEBP")
_TIFF_STARTS = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
_TIFF_BITS_TAG = 258
_PNG_BITS_OFFSET = 24

# Our own errors name a damaged file; libtiff's remarks would only add noise.
cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)


def decode(content: bytes, path: Path) -> Image.Image:
    """Return a picture, turned as a viewer would show it."""
    image = _header(content, path)
    if image is None:
        raise VesselbenchError(f"{path} is not an image, or its start is damaged.")
    try:
        image.load()
        ImageOps.exif_transpose(image, in_place=True)
    except (OSError, EOFError, SyntaxError, ValueError) as error:
        raise VesselbenchError(f"{path} cannot be read: {error}.") from None
    return image


def decode_deep(content: bytes, path: Path) -> Array | None:
    """Return the pages of a file that Pillow would cut short or refuse, or None for any other."""
    if not (pages := _deep_pages(content, path, cv2.IMREAD_UNCHANGED)):
        return None
    # Smaller pages are thumbnails.
    whole = [page for page in pages if page.shape == pages[0].shape]
    return np.stack(whole)[..., :3] if whole[0].ndim == 3 else np.stack(whole)


def decode_deep_photo(content: bytes, path: Path) -> Array | None:
    """Return such a file's first page as H×W×3 RGB, turned as a viewer would show it."""
    pages = _deep_pages(content, path, cv2.IMREAD_ANYDEPTH | cv2.IMREAD_ANYCOLOR)
    if not pages:
        return None
    bgr = np.atleast_3d(pages[0])[..., :3]
    return np.broadcast_to(bgr[..., ::-1], (*bgr.shape[:2], 3)).copy()


def _deep_pages(content: bytes, path: Path, flags: int) -> Sequence[Array]:
    """Pillow keeps only 8 bits of each colour, and knows neither float64 nor two float planes."""
    image, is_tiff = _header(content, path), content.startswith(_TIFF_STARTS)
    if image is None:
        deep = is_tiff
    elif image.format == "PNG":
        deep = image.mode != "I;16" and content[_PNG_BITS_OFFSET] > 8
    else:
        deep = is_tiff and max(np.atleast_1d(image.getexif().get(_TIFF_BITS_TAG, 1))) > 8
    if not deep:
        return []
    try:
        read, pages = cv2.imdecodemulti(np.frombuffer(content, np.uint8), flags)
    except cv2.error:
        read = False
    if not read:
        raise VesselbenchError(f"{path} cannot be read: it is cut off, damaged or of a rare kind.")
    require_within_limit(pages[0].shape[0] * pages[0].shape[1], path)
    return pages


def require_within_limit(pixels: int, path: Path) -> None:
    """Refuse a picture or an array that is too large."""
    if pixels > MOST_PIXELS:
        raise _too_large(path)


def _too_large(path: Path) -> VesselbenchError:
    return VesselbenchError(f"{path} is larger than the limit of 100 megapixels.")


def _header(content: bytes, path: Path) -> Image.Image | None:
    try:
        image = Image.open(io.BytesIO(content), formats=_FORMATS)
    except UnidentifiedImageError:
        return None
    except Image.DecompressionBombError:
        raise _too_large(path) from None
    except (OSError, EOFError, SyntaxError, ValueError) as error:
        raise VesselbenchError(f"{path} cannot be read: {error}.") from None
    require_within_limit(image.width * image.height, path)
    return image
