"""Each way of saving a map gives scikit-learn's score, or a message that names the cause."""

import io
import zipfile

import cv2
import numpy as np
import pytest
import tifffile
from PIL import Image
from scipy.io import savemat


def paletted(indices, colours):
    image = Image.fromarray(indices.astype(np.uint8))
    image.putpalette(np.ravel(colours).tolist())
    return image


def coloured(mask, background, vessel):
    return np.where(mask[..., None], vessel, background).astype(np.uint8)


def with_opencv(path, array):
    path.write_bytes(cv2.imencode(path.suffix, array)[1].tobytes())


def with_tifffile(path, array):
    tifffile.imwrite(path, array, photometric="minisblack")


MASKS = {
    "0-1.png": lambda m: m.astype(np.uint8),
    "0-255.png": lambda m: m * np.uint8(255),
    "1-bit.png": lambda m: m,
    "rgb.png": lambda m: coloured(m, (0, 0, 0), (255, 255, 255)),
    "rgba.png": lambda m: coloured(m, (0, 0, 0, 255), (255, 255, 255, 255)),
    "plain.gif": lambda m: m * np.uint8(255),
    "16-bit.tif": lambda m: m * np.uint16(65535),
    "red-and-green.png": lambda m: paletted(m, [(128, 0, 0), (0, 128, 0)]),
    "dark-on-yellow.png": lambda m: coloured(m, (253, 231, 37), (68, 1, 84)),
    "bool.npy": lambda m: m,
    "int64.npy": lambda m: m.astype(np.int64),
    "signs.npy": lambda m: 2.0 * m - 1,
}
ORDER = np.random.default_rng(0).permutation(256)
SAME_LEVELS = {
    "grey.png": (lambda v: v, None),
    "grey.bmp": (lambda v: v, None),
    "rgba.png": (lambda v: Image.fromarray(v).convert("RGBA"), None),
    "shuffled-palette.png": (lambda v: paletted(ORDER[v], ORDER.argsort().repeat(3)), None),
    "hw1.npy": (lambda v: v[..., None] / 255, None),
    "1hw.npy": (lambda v: v[None] / 255, None),
    "2hw.npy": (lambda v: np.stack([1 - v / 255, v / 255]), None),
    "21hw.npy": (lambda v: np.stack([1 - v / 255, v / 255])[:, None], None),
    "hw2.npy": (lambda v: np.dstack([1 - v / 255, v / 255]), None),
    "hw3.npy": (lambda v: np.dstack([v / 255] * 3), None),
    "by-column.npy": (lambda v: np.asfortranarray(v / 255), None),
    "big-endian.npy": (lambda v: (v / 255).astype(">f4"), None),
    "half.npy": (lambda v: (v / 255).astype(np.float16), None),
    "int32.npy": (lambda v: v.astype(np.int32), None),
    "float-255.npy": (lambda v: v.astype(np.float32), None),
    "overshoot.npy": (lambda v: (v - 127.5) / 255 * 1.17 + 0.5, None),
    "logits.npy": (lambda v: (v - 127.5) / 10, None),
    "large-logits.npy": (lambda v: (v - 127.5).astype(np.float32), None),
    "two-logits.npy": (lambda v: np.stack([v / 20, v / 20 + (v - 127.5) / 10]), None),
    "two-pages.tif": (lambda v: np.float32([1 - v / 255, v / 255]), with_tifffile),
    "with-extras.npz": (lambda v: v / 255, lambda p, a: np.savez_compressed(p, p=a, size=a.shape)),
    "with-extras.mat": (
        lambda v: v / 255,
        lambda p, a: savemat(p, {"p": a, "name": "x", "t": 0.5}),
    ),
}


def fine(levels):
    """16-bit levels whose order is lost in 8 bits."""
    return np.where(levels >= 128, 32768, 0).astype(np.uint16) + levels


DEEP = {
    "16-bit.png": (fine, None),
    "16-bit.tif": (fine, None),
    "16-bit-lzw.tif": (fine, with_opencv),
    "16-bit-rgb.png": (lambda v: np.dstack([fine(v)] * 3), with_opencv),
    "float32.tif": (lambda v: fine(v) / np.float32(65535), None),
    "float64.tif": (lambda v: (v >= 128) * 0.5 + v * 1e-12, with_tifffile),
    "float64.npy": (lambda v: (v >= 128) * 0.5 + v * 1e-12, None),
}


@pytest.mark.parametrize("name", MASKS)
def test_one_mask_in_many_forms(maps, name):
    maps.save("{}." + name.rpartition(".")[2], lambda levels: MASKS[name](levels >= 128))
    assert maps.found() == maps.expected(ranked=False)


@pytest.mark.parametrize("name", [*SAME_LEVELS, *(f"deep {name}" for name in DEEP)])
def test_one_map_in_many_forms(maps, name):
    maps.save(
        "{}." + name.rpartition(".")[2],
        *(SAME_LEVELS | {f"deep {k}": v for k, v in DEEP.items()})[name],
    )
    assert maps.found() == maps.expected()


def test_an_empty_mask_among_coloured_ones_is_empty(maps):
    maps.save(change=lambda levels: coloured(levels >= 128, (68, 1, 84), (253, 231, 37)))
    maps.save(change=lambda levels: coloured(levels < 0, (68, 1, 84), (253, 231, 37)), ids=["05"])
    assert maps.score().per_image["05"]["sp"] == 1


@pytest.mark.parametrize(
    ("look", "paint"),
    [
        ("a colour map", lambda v, photo: cv2.applyColorMap(v, cv2.COLORMAP_VIRIDIS)),
        ("a colour map", lambda v, photo: paletted(v, ORDER.repeat(3) * np.tile([1, 0, 0], 256))),
        ("an overlay", lambda v, photo: coloured(v >= 128, photo, (0, 255, 0))),
        (
            "arteries and veins",
            lambda v, photo: np.uint8([(0, 0, 0), (255, 0, 0), (0, 0, 255)])[v // 100],
        ),
    ],
)
def test_colour_pictures_are_described_and_never_read_by_brightness(maps, look, paint):
    photo = np.array(Image.open(maps.bench.toy / "04.png"))
    maps.save(change=lambda levels: paint(levels, photo))
    assert look in maps.refusal()


@pytest.mark.parametrize("value", [np.nan, np.inf, -np.inf])
def test_nan_and_infinity_name_their_file(maps, value):
    maps.save("{}.npy", lambda v: v / 255)
    maps.save("{}.npy", lambda v: np.where(v == 77, value, v / 255), ids=["05"])
    assert maps.refusal().splitlines()[1:] == ["  - 05.npy holds NaN or infinity."]


class Trap:
    def __reduce__(self):
        return pytest.fail, ("a file was unpickled",)


@pytest.mark.parametrize("name", ["{}.npy", "{}.npz"])
def test_nothing_is_unpickled(maps, name):
    maps.save(name, lambda _: np.array([Trap()]), np.save if name.endswith("y") else np.savez)
    assert "would need pickle" in maps.refusal()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (lambda v: np.stack([v, v // 2, v // 3]) / 255, "3 planes that differ"),
        (lambda v: np.stack([v] * 20), "not one image's map"),
        (lambda v: v.ravel(), "not one image's map"),
        (lambda v: v * 1j, "complex128"),
    ],
)
def test_arrays_that_are_no_map(maps, content, cause):
    maps.save("{}.npy", content)
    assert cause in maps.refusal()


def test_an_archive_of_two_maps_is_not_guessed_at(maps):
    maps.save("{}.npz", write=lambda path, v: np.savez(path, prob=v, truth=v > 9))
    assert "(prob, truth)" in maps.refusal()


def test_every_bad_file_is_named_in_one_message(maps):
    maps.save(ids=["01", "02", "03", "04"])
    maps.save(change=lambda levels: levels[1:], ids=["05"])
    whole = (maps.folder / "04.png").read_bytes()
    (maps.folder / "04.png").write_bytes(whole[: len(whole) // 2])
    (maps.folder / "01.png").write_bytes(b"")
    (maps.folder / "02.png").write_bytes(b"P5 30000 30000 255 ")
    message = maps.refusal()
    for fault in [
        "01.png is empty",
        "02.png is larger",
        "04.png cannot be read",
        "05.png is",
        ": 06.",
    ]:
        assert fault in message
    assert "03.png" not in message


@pytest.mark.parametrize("name", ["{}.npy", "{}.npz", "{}.mat", "{}.tif"])
@pytest.mark.parametrize("kept", [0.0001, 0.5])
@pytest.mark.filterwarnings("ignore:Corrupt EXIF")
def test_cut_off_arrays_are_named(maps, name, kept):
    writers = {
        "y": np.save,
        "z": np.savez,
        "t": lambda p, a: savemat(p, {"p": a}),
        "f": with_tifffile,
    }
    maps.save(name, lambda v: v / 255, writers[name[-1]])
    path = maps.folder / name.format("06")
    path.write_bytes(path.read_bytes()[: int(kept * path.stat().st_size)])
    assert path.name in maps.refusal()


def test_a_huge_array_is_refused_from_its_header(maps):
    header = io.BytesIO()
    np.lib.format.write_array_header_1_0(
        header, {"descr": "<f8", "fortran_order": False, "shape": (10**6, 10**6)}
    )
    maps.save("{}.npy", ids=["04"])
    (maps.folder / "05.npy").write_bytes(header.getvalue())
    with zipfile.ZipFile(maps.folder / "06.npz", "w") as archive:
        archive.writestr("p.npy", header.getvalue())
    assert maps.refusal().count("100 megapixels") == 2
