"""From a file or an array to the numbers of its vessel plane, at full precision."""

import io
import math
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from vesselbench.cases.decoding import decode, decode_deep, require_within_limit
from vesselbench.cases.files import MOST_BYTES, PICTURE_ENDINGS, ending, read_bytes
from vesselbench.cases.images import grey_levels, levels_of_colours
from vesselbench.contract.arrays import Array
from vesselbench.errors import VesselbenchError

ENDINGS = (*PICTURE_ENDINGS, ".npy", ".npz", ".mat")

# An axis longer than this is a side of the image, not its classes or colours.
_MOST_PLANES = 4


@dataclass(frozen=True, eq=False)
class Planes:
    """H×W numbers for the vessel class, and those for the background if a map has both."""

    vessel: Array
    background: Array | None = None


def read_planes(path: Path) -> Planes:
    """Read a map's file. Nothing is ever unpickled."""
    content = read_bytes(path)
    if ending(path) in (".npy", ".npz", ".mat"):
        return to_planes(_only_image(_arrays(content, path), path), path)
    deep = decode_deep(content, path)
    return to_planes(grey_levels(decode(content, path), path) if deep is None else deep, path)


def to_planes(numbers: object, name: Path | str) -> Planes:
    """Take an array of any usual shape apart."""
    try:
        given = np.asarray(numbers)
    except (TypeError, ValueError, RuntimeError) as error:
        raise VesselbenchError(f"{name} cannot be made an array: {error}") from error
    if given.dtype.kind not in "biuf":
        raise VesselbenchError(f"{name} holds {given.dtype.name} values, not real numbers.")
    array = given.squeeze()
    if array.dtype == np.float16 or not array.dtype.isnative:
        array = array.astype(np.float32 if array.dtype == np.float16 else array.dtype.name)
    if array.ndim == 2 and array.size:
        return Planes(array)
    if array.ndim == 3 and array.size and min(array.shape) <= _MOST_PLANES:
        planes = np.moveaxis(array, int(np.argmin(array.shape)), 0)
        if len(planes) == 2:
            return Planes(planes[1], planes[0])
        if all(np.array_equal(planes[0], plane, equal_nan=True) for plane in planes[1:3]):
            return Planes(planes[0])
        if array.dtype == np.uint8:
            return Planes(levels_of_colours(np.dstack(list(planes[:3])), name))
        raise VesselbenchError(
            f"{name} has {len(planes)} planes that differ, like colours or artery and vein "
            "classes. Save the vessel plane alone."
        )
    raise VesselbenchError(
        f"{name} has the shape {given.shape}, which is not one image's map. Save each image's "
        "as H×W, or 2×H×W with the vessels second."
    )


def _arrays(content: bytes, path: Path) -> Mapping[str, Array]:
    try:
        if ending(path) == ".mat":
            return _matlab_arrays(content, path)
        if zipfile.is_zipfile(io.BytesIO(content)) and not content.startswith(b"\x93NUMPY"):
            with zipfile.ZipFile(io.BytesIO(content)) as archive:
                members = [each for each in archive.infolist() if each.filename.endswith(".npy")]
                if sum(member.file_size for member in members) > MOST_BYTES:
                    raise VesselbenchError(f"{path} unpacks past the limit of 512 MiB a file.")
                return {m.filename[:-4]: _numpy_array(archive.read(m), path) for m in members}
        return {"": _numpy_array(content, path)}
    except VesselbenchError:
        raise
    except Exception as error:  # each format's reader has exceptions of its own
        raise VesselbenchError(f"{path} is cut off or damaged: {error}") from error


def _numpy_array(content: bytes, path: Path) -> Array:
    """Read the header first, so that neither objects nor a huge shape get any further."""
    file, npy = io.BytesIO(content), np.lib.format
    old = npy.read_magic(file) == (1, 0)
    shape, by_column, dtype = (npy.read_array_header_1_0 if old else npy.read_array_header_2_0)(
        file
    )
    if dtype.hasobject:
        raise VesselbenchError(
            f"{path} holds Python objects, and reading them would need pickle, which can run "
            "any code. Save a plain array of numbers."
        )
    require_within_limit(math.prod(sorted(shape)[-2:]), path)
    flat = np.frombuffer(content, dtype, math.prod(shape), file.tell())
    return flat.reshape(shape, order="F" if by_column else "C")


def _matlab_arrays(content: bytes, path: Path) -> dict[str, Array]:
    from scipy.io import loadmat, whosmat

    if content.startswith(b"MATLAB 7.3"):
        raise VesselbenchError(f"{path} is in MATLAB's HDF5 format. Save it with the option -v7.")
    for _, shape, _ in whosmat(io.BytesIO(content)):
        require_within_limit(math.prod(sorted(shape)[-2:]), path)
    variables = loadmat(io.BytesIO(content))
    return {name: array for name, array in variables.items() if isinstance(array, np.ndarray)}


def _only_image(arrays: Mapping[str, Array], path: Path) -> Array:
    images = {
        name: array
        for name, array in arrays.items()
        if len(arrays) == 1 or sum(side > _MOST_PLANES for side in array.shape) >= 2
    }
    if len(images) != 1:
        raise VesselbenchError(
            f"{path} must hold one array that could be a map, not {len(images)} "
            f"({', '.join(images or arrays)}). Save the vessel map alone."
        )
    return next(iter(images.values()))
